//! Gathering what a snapshot is made from.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use recount_base::Time;
use recount_collect::{Cache, ReleaseDiff};
use recount_config::Server;
use recount_definitions::ListKind;
use recount_dossier::advisory::IncidentList;
use recount_dossier::entry::Entry;
use recount_dossier::{Completeness, Dossier, Subject};
use recount_identity::{Endpoint, ServerId};
use recount_method::Rulebook;
use recount_review::Sources;
use recount_review::capture::Capture;
use recount_verify::verify_dossier;
use recount_wording::describe;

use crate::commands::audit::configs;
use crate::commands::capture::LiveArgs;
use crate::options::{CollectorArgs, runtime};
use crate::target::TargetArgs;
use crate::{input, output, releases};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Evidence")]
pub struct EvidenceArgs {
    /// A file from `recount capture`, or a saved reply to tools/list
    #[arg(long, visible_alias = "tools", value_name = "FILE", conflicts_with_all = ["command", "token_env", "header"])]
    capture: Option<PathBuf>,
    /// A saved dossier, in place of collecting the public evidence
    #[arg(long, value_name = "FILE")]
    dossier: Option<PathBuf>,
    /// Start the stored command, in the sandbox, or send the keys that the stored headers name
    #[arg(long, conflicts_with_all = ["capture", "command"])]
    pub start: bool,
    #[command(flatten)]
    lookup: TargetArgs,
    #[command(flatten)]
    pub live: LiveArgs,
    #[command(flatten)]
    pub collector: CollectorArgs,
}

pub struct Evidence {
    pub subject: ServerId,
    dossier: Option<Dossier>,
    pub capture: Option<Capture>,
    /// That of an archive which was not started, as it was not the expected one.
    pub refused_hash: Option<String>,
}

impl Evidence {
    /// The subject, with the version that the registry gave if it names none.
    pub fn release(&self) -> ServerId {
        let assessed = self.dossier.as_ref().and_then(|it| ServerId::try_from(&it.subject).ok());
        assessed.filter(|_| !self.subject.is_exact()).unwrap_or_else(|| self.subject.clone())
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources { dossier: self.dossier.as_ref(), capture: self.capture.as_ref() }
    }
}

/// How the server was named, where that tells more than its identity.
enum Naming<'a> {
    /// A URL may hold a secret here that the identity leaves out.
    Typed(&'a str),
    /// A catalog's entry, with the pages to read, and the catalog's incidents.
    Listed(Box<(Entry, IncidentList)>),
    Stored,
}

impl EvidenceArgs {
    pub fn names_one_server(&self) -> bool {
        self.capture.is_some()
            || self.dossier.is_some()
            || self.live.gives_credential()
            || !self.live.command.is_empty()
    }

    /// Of the server that a user names: by its identity, a config's entry, a dossier, a catalog ID or a provider file.
    pub fn gather(&self, target: &str, at: Time) -> Result<Evidence> {
        if configs::split_entry(target).is_some() {
            return Ok(self.gather_entry(target, at)?.0);
        }
        let is_file = Path::new(target).is_file();
        if let Some((file, _)) =
            target.split_once('#').filter(|_| !is_file && !target.contains(':'))
        {
            bail!(
                "there is no config {}; check the path before the `#`",
                input::name(file.as_ref())
            );
        }
        let is_dossier = is_file && target.ends_with(".json");
        let saved = self.dossier.as_deref().or(is_dossier.then_some(Path::new(target)));
        let dossier = saved.map(read_dossier).transpose()?;
        let (subject, naming) = match &dossier {
            _ if target.contains(':') && !is_file => {
                (target.parse().context("the target")?, Naming::Typed(target))
            }
            Some(dossier) => (ServerId::try_from(&dossier.subject)?, Naming::Stored),
            None => {
                let listed = self.lookup.entry(Rulebook::current(), target)?;
                (
                    ServerId::try_from(&Subject::of(&listed.0, None))?,
                    Naming::Listed(Box::new(listed)),
                )
            }
        };
        self.complete(subject, naming, dossier, at)
    }

    /// Of the server that a config's entry runs. Nothing in the entry is started, and none of its
    /// secrets is sent.
    pub fn gather_entry(&self, target: &str, at: Time) -> Result<(Evidence, Server)> {
        let entry = configs::entry(target, |it| self.collector.sources.default_registries(it))?;
        let subject = entry.subject().context("that entry has no command or URL; give it one")?;
        // Only what can be written down can be read from the review again.
        let subject = subject.to_string().parse().ok().with_context(|| {
            format!(
                "{} names no server that can be reviewed; correct the entry",
                subject.redacted()
            )
        })?;
        Ok((self.gather_again(&subject, at)?, entry))
    }

    /// What changed since the release that was `reviewed`, if the evidence is of another one.
    pub fn upgrade(
        &self,
        reviewed: &ServerId,
        evidence: &Evidence,
        at: Time,
    ) -> Result<Option<ReleaseDiff>> {
        let assessed = evidence.dossier.as_ref().filter(|it| it.subject.version().is_some());
        let Some(now) = assessed.map(|it| ServerId::try_from(&it.subject)).transpose()? else {
            return Ok(None);
        };
        // With a saved dossier nothing is collected.
        let is_upgrade = reviewed.is_exact() && !reviewed.same_as(&now) && self.dossier.is_none();
        Ok(match (reviewed, &now) {
            (ServerId::Package(before), ServerId::Package(after)) if is_upgrade => {
                releases::compare(&self.collector, [before, after], releases::HUNKS, at)?.ok()
            }
            _ => None,
        })
    }

    /// A later version of the package whose evidence was just collected.
    pub fn newer_release(&self, evidence: &Evidence) -> Result<Option<String>> {
        let was_reached = self.dossier.is_none() && !evidence.sources().integrity().is_empty();
        let Some(package) = evidence.subject.package().filter(|_| was_reached) else {
            return Ok(None);
        };
        let collector = self.collector.collector(Rulebook::current(), Cache::none())?;
        Ok(runtime()?.block_on(collector.newer_release(package)).unwrap_or_else(|fault| {
            output::note(&format!("Could not look for a newer release: {}", describe(&fault)));
            None
        }))
    }

    /// Of the server that a review is about.
    pub fn gather_again(&self, subject: &ServerId, at: Time) -> Result<Evidence> {
        let dossier = self.dossier.as_deref().map(read_dossier).transpose()?;
        self.complete(subject.clone(), Naming::Stored, dossier, at)
    }

    /// A source that cannot be reached is noted, and leaves its items open.
    fn complete(
        &self,
        subject: ServerId,
        naming: Naming,
        mut dossier: Option<Dossier>,
        at: Time,
    ) -> Result<Evidence> {
        let (rulebook, is_saved) = (Rulebook::current(), dossier.is_some());
        let read = |path: &Path| {
            Capture::read(&input::bytes(path)?, at).with_context(|| input::name(path))
        };
        let mut capture = self.capture.as_deref().map(read).transpose()?;
        let endpoint = if let ServerId::Endpoint(it) = &subject { Some(it) } else { None };
        let hides_a_part = endpoint.is_some_and(Endpoint::hides_a_part);
        let secret_url = match naming {
            Naming::Typed(url) if hides_a_part && !url.contains("REDACTED") => Some(url),
            _ => None,
        };
        let entry = match naming {
            _ if is_saved || hides_a_part || self.collector.network.offline => None,
            Naming::Listed(listed) => Some(*listed),
            Naming::Typed(_) | Naming::Stored => self.lookup.entry_of(rulebook, &subject)?,
        };
        if let Some(entry) = entry {
            let found = TargetArgs::assess_entry(rulebook, entry, None, &self.collector, at)?;
            if let (Completeness::Unreachable, Some((_, fault))) =
                found.collection.receipts.completeness()
            {
                output::note(&format!("Could not read the public evidence: {}", describe(fault)));
            }
            let query = found.collection.receipts.advisories.as_ref();
            if let Some(fault) = query.and_then(|query| query.observed.outcome.fault()) {
                output::note(&format!("Could not read the advisories: {}", describe(fault)));
            }
            dossier = Some(found);
        }
        let lists_publicly =
            !is_saved && dossier.as_ref().and_then(|it| it.list(ListKind::Tools)).is_some();
        let is_private = self.live.has_credential(
            endpoint.map(Endpoint::url).filter(|_| !self.collector.network.offline),
        ) || secret_url.is_some();
        if capture.is_none() && self.live.command.is_empty() && (is_private || lists_publicly) {
            let url = secret_url.or(endpoint.map(Endpoint::url));
            match self.live.capture(url, &self.collector.network, at)? {
                Ok(taken) => capture = Some(taken),
                Err(fault) => output::note(&self.live.explain(&fault)),
            }
        }
        // A saved list does not say what it is of; the target does.
        if let Some(capture) =
            capture.as_mut().filter(|it| it.subject.is_none() && it.launch.is_none())
        {
            capture.subject = Some(subject.clone());
        }
        Ok(Evidence { subject, dossier, capture, refused_hash: None })
    }
}

fn read_dossier(path: &Path) -> Result<Dossier> {
    let name = input::name(path);
    let (mut verification, dossier) = verify_dossier(&name, &input::bytes(path)?, &[]);
    recount_index::verify::check_provenance(&mut verification);
    match dossier {
        Some(dossier) if verification.failures.is_empty() => Ok(dossier),
        _ => bail!(
            "{name} is not a dossier that verifies; `recount verify` says why, and a tool list goes after --capture"
        ),
    }
}
