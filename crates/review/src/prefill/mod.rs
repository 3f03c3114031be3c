//! From a dossier or a private capture to a snapshot. An item is settled only by evidence that
//! shows all of it; less than that is left as a lead.

mod belonging;
mod entries;
mod inside;
mod public;
mod tested;
mod tools;

use std::collections::BTreeSet;

use recount_base::Time;
use recount_dossier::Dossier;
use recount_identity::ServerId;

use crate::capture::Capture;
use crate::error::{Error, require};
use crate::record::{Intake, Snapshot};

/// What is known of a server. With neither source, a review starts blank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sources<'a> {
    pub dossier: Option<&'a Dossier>,
    /// Its list takes the place of the dossier's.
    pub capture: Option<&'a Capture>,
}

impl Sources<'_> {
    /// The hashes that the registry lists for the release, as a snapshot would keep them.
    pub fn integrity(&self) -> BTreeSet<String> {
        let receipt = self.dossier.and_then(|it| it.collection.receipts.release.as_ref());
        receipt
            .and_then(|it| it.observed.outcome.content())
            .map(public::integrity)
            .unwrap_or_default()
    }

    /// What these sources alone show. They may be of another version of the subject, and then the
    /// snapshot is too; of another server they may not.
    pub(crate) fn snapshot(&self, intake: &Intake, at: Time) -> Result<Snapshot, Error> {
        let subject = &intake.subject;
        let assessed = self.dossier.map(|it| ServerId::try_from(&it.subject)).transpose()?;
        let captured = self.capture.and_then(|capture| capture.subject.as_ref());
        let named: Vec<&ServerId> = assessed.iter().chain(captured).collect();
        for other in &named {
            require!(
                other.same_family(subject) || subject.is_local_program(),
                "the evidence is about {other}, and the review is of {subject}; give that server's own, or start another review"
            );
        }
        let exact: Vec<_> =
            named.into_iter().filter(|id| id.is_exact() && id.same_family(subject)).collect();
        if let [assessed, captured] = exact[..] {
            require!(
                assessed.same_as(captured),
                "the public evidence is about {assessed}, and the capture is of {captured}; use one version for both"
            );
        }
        let seen = exact.first().copied().filter(|id| !id.same_as(subject)).unwrap_or(subject);
        let mut snapshot = Snapshot::blank(seen.clone(), at);
        if let Some(dossier) = self.dossier {
            public::read(dossier, &mut snapshot);
        }
        if let Some(capture) = self.capture {
            belonging::check(capture, seen, intake)?;
            tools::read(capture, &mut snapshot);
        }
        Ok(snapshot)
    }

    /// The tools that are reviewed must be those of the bytes that are pinned.
    pub(crate) fn check_installed(&self, snapshot: &Snapshot) -> Result<(), Error> {
        let installed = self.capture.and_then(|capture| capture.integrity.as_ref());
        match installed.filter(|hash| snapshot.excludes(hash)) {
            Some(_) => Err(Error::Refused(format!(
                "the capture is of other bytes than the registry now lists for {}; find out why, then capture it again",
                snapshot.subject
            ))),
            None => Ok(()),
        }
    }
}
