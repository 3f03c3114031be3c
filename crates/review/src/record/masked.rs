//! The first release kept parts of a URL that are masked now, and signed the URL as it kept it.

use recount_base::versioned;
use recount_identity::ServerId;
use serde::Deserialize;

use super::Review;
use crate::error::Error;

#[derive(Deserialize)]
struct Written {
    intake: Part,
    snapshot: Part,
}

#[derive(Deserialize)]
struct Part {
    subject: String,
}

versioned!(Written, "recount.review", 1);

impl Review {
    /// What was signed for the subject as `text` spells it counts for its masked form.
    pub(super) fn keep_signatures(&mut self, text: &str) -> Result<(), Error> {
        if !matches!(&self.intake.subject, ServerId::Endpoint(it) if it.hides_a_part()) {
            return Ok(());
        }
        let Written { intake, snapshot } = recount_files::read_toml(text)?;
        let (then, now) = (self.basis_naming([intake.subject, snapshot.subject]), self.basis());
        let decision = self.decision.iter_mut().map(|it| &mut it.basis);
        let signed = decision.chain(self.exception.iter_mut().map(|it| &mut it.basis));
        signed.filter(|basis| **basis == then).for_each(|basis| *basis = now);
        Ok(())
    }
}
