//! Starting a review's local server: by a typed command, or by its stored launch if the user asks.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, anyhow};
use recount_base::Time;
use recount_config::Launch;
use recount_identity::ServerId;
use recount_review::record::Snapshot;

use super::evidence::{Evidence, EvidenceArgs};
use crate::local::{self, Start};
use crate::output;

/// What the capture is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    New,
    /// It takes the release as the registry now lists it.
    Refresh(&'a Snapshot),
    /// It takes only the bytes that were reviewed.
    Recheck(&'a Snapshot),
}

impl EvidenceArgs {
    /// Adds a local server's capture to the evidence, if the flags ask for one.
    pub fn capture_local(
        &self,
        evidence: &mut Evidence,
        (stored, purpose): (&[Launch], Purpose),
        at: Time,
    ) -> Result<()> {
        let release = evidence.release();
        let start = match self.live.typed()? {
            // A review from before launches were stored is re-checked as it always was.
            Some(typed) => Ok(Start {
                is_sandboxed: matches!(purpose, Purpose::New) || !stored.is_empty(),
                ..typed
            }),
            None if self.start && !release.is_remote() => from_stored(stored, &release),
            None => return Ok(()),
        };
        let capture = start.and_then(|mut start| {
            if start.launch.subject().is_some_and(|runs| runs.same_as(&release)) {
                start.integrity = expected(evidence, &release, purpose);
            }
            start.capture(&self.live, &self.collector.settings()?, at)
        });
        match capture {
            Ok(Ok(capture)) => evidence.capture = Some(capture),
            Ok(Err(fault)) => output::note(&local::explain(&fault)),
            // What else was read may still hold a trigger.
            Err(error) if matches!(purpose, Purpose::Recheck(_)) => {
                if let Some(recount_sandbox::Error::Integrity { found, .. }) = error.downcast_ref()
                {
                    evidence.refused_hash = Some(found.clone());
                }
                output::note(&format!("Could not list the tools: {error:#}"));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// The first launch that can be started, moved to `release` if it names another.
fn from_stored(stored: &[Launch], release: &ServerId) -> Result<Start> {
    let start = |launch: &Launch| {
        let launch = match launch.subject() {
            Some(runs) if release.is_exact() && !runs.same_as(release) => {
                launch.moved_to(release).with_context(|| {
                    format!("the stored launch does not run {release}; give the command after `--`")
                })?
            }
            _ => launch.clone(),
        };
        let filled = launch.filled(|name| std::env::var(name).ok());
        let filled = filled.context("the stored launch cannot be started")?;
        Ok(Start { launch, filled, is_sandboxed: true, integrity: BTreeSet::new() })
    };
    let starts = stored.iter().filter(|it| !it.command.is_empty()).map(start);
    starts.reduce(|first, next| if first.is_err() && next.is_ok() { next } else { first }).unwrap_or_else(|| {
        Err(anyhow!(
            "no command is stored; give one after `--`, or store one with `review set --launch CONFIG#NAME`"
        ))
    })
}

fn expected(evidence: &Evidence, release: &ServerId, purpose: Purpose) -> BTreeSet<String> {
    let reviewed = |it: &Snapshot| {
        if it.subject.same_as(release) { it.integrity.clone() } else { BTreeSet::new() }
    };
    let listed = evidence.sources().integrity();
    let choices = match purpose {
        Purpose::New => [listed, BTreeSet::new()],
        Purpose::Refresh(snapshot) => [listed, reviewed(snapshot)],
        Purpose::Recheck(snapshot) => [reviewed(snapshot), listed],
    };
    choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
}
