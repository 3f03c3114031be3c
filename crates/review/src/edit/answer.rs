//! Answers, dismissals and changed scores.

use recount_config::{Note, Server};
use recount_wording::listing;

use super::editor::{Editor, written};
use crate::answers::Answers;
use crate::error::{Error, require};
use crate::record::{Action, Answer, Dismissal, Override, Review, Stage, State};
use crate::rubric::{Domain, Weight, rubric};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub item: String,
    /// `open` without evidence withdraws an answer.
    pub state: State,
    /// For `not_applicable`, the reason.
    pub evidence: String,
}

impl Reply {
    /// The failure that a URL shows by holding a credential, if this one does.
    pub fn for_url(url: &str) -> Option<Self> {
        let url = recount_secrets::redact_url(url);
        (url.had_secret && url.host.is_some()).then(Self::secret_in_url)
    }

    /// The same, for a config's entry.
    pub fn for_entry(entry: &Server) -> Option<Self> {
        let leaks = |(_, note): &(u32, Note)| matches!(note, Note::Secret { in_url: true, .. });
        entry.notes.iter().any(leaks).then(Self::secret_in_url)
    }

    fn secret_in_url() -> Self {
        Self {
            item: "tokens_in_headers".into(),
            state: State::Fail,
            evidence:
                "The URL that was given for review held a credential, which is not stored here."
                    .into(),
        }
    }
}

impl Editor<'_> {
    pub(super) fn answer(&mut self, replies: &[Reply]) -> Result<(), Error> {
        let (items, mut done) = (self.status().items, Vec::new());
        for Reply { item, state, evidence } in replies {
            let id = &rubric().item(item)?.id;
            let Some(status) = items.iter().find(|status| status.id == id) else {
                return Err(Error::Request(format!(
                    "`{id}` does not apply to this server, given its transport, operator and credential"
                )));
            };
            done.push(format!("{id} = {}", state.label()));
            if status.state == State::Fail && *state != State::Fail {
                self.lift_failure(id);
            }
            if *state == State::Open && evidence.trim().is_empty() {
                self.review.items.remove(id);
                continue;
            }
            if let Some(why) = status.locked.filter(|_| *state != State::Fail) {
                return Err(Error::Request(format!("`{id}` cannot be answered: {why}")));
            }
            require!(
                *state != State::NotApplicable || status.weight != Weight::Critical,
                "`{id}` is critical, so it cannot be set aside; answer pass or fail"
            );
            let evidence = written(&format!("the evidence for `{id}`"), evidence)?;
            let answer =
                Answer { state: *state, evidence, by: self.by.clone(), at: self.at, reused: None };
            self.review.items.insert(id.clone(), answer);
        }
        self.log_review(Action::Answer, done.join(", "));
        Ok(())
    }

    /// An approval that was signed before a failure does not come back when that is lifted.
    fn lift_failure(&mut self, id: &str) {
        let Review { items, decision, history, stage, .. } = &mut *self.review;
        let mut since_signing = history.iter().rev().take_while(|it| it.action != Action::Decision);
        let is_later = items.get(id).zip(decision.as_ref()).is_some_and(|(failure, signed)| {
            let answered = format!("{id} = {}", State::Fail.label());
            signed.outcome.is_approval()
                && (failure.at > signed.at || since_signing.any(|it| it.detail.contains(&answered)))
        });
        if is_later {
            *decision = None;
            if *stage != Stage::Rollback {
                *stage = Stage::ManualReview;
            }
        }
    }

    pub(super) fn reuse(&mut self, answers: &Answers) -> Result<(), Error> {
        let mut done = Vec::new();
        for status in self.status().items {
            let own = self.review.items.get(status.id);
            let shared = answers.find(status.item, &self.review.intake.vendor);
            let is_free = own.is_none_or(|own| own.reused.is_some());
            if let Some(shared) = shared.filter(|shared| is_free && own != Some(shared)) {
                done.push(format!("{} = {}", status.id, shared.state.label()));
                self.review.items.insert(status.id.to_owned(), shared);
            }
        }
        if !done.is_empty() {
            self.log(Action::Answer, format!("reused: {}", done.join(", ")));
        }
        Ok(())
    }

    /// With no reason, restores.
    pub(super) fn dismiss(
        &mut self,
        starts: &[String],
        reason: Option<&String>,
    ) -> Result<(), Error> {
        let reason = reason.map(|reason| written("the reason", reason)).transpose()?;
        for start in starts {
            let ids = self.review.snapshot.all_findings().map(|finding| finding.id.clone());
            let mut ids: std::collections::BTreeSet<_> =
                ids.filter(|id| id.starts_with(start)).collect();
            let (Some(id), None) = (ids.pop_first().filter(|_| !start.is_empty()), ids.first())
            else {
                return Err(Error::Request(format!(
                    "`{}` is not the ID of exactly one finding; copy it from the review's status",
                    recount_secrets::shown(start)
                )));
            };
            match reason.clone() {
                Some(reason) => self
                    .review
                    .dismissed
                    .insert(id, Dismissal { reason, by: self.by.clone(), at: self.at }),
                None => self.review.dismissed.remove(&id),
            };
        }
        let verb = if reason.is_some() { "dismissed" } else { "restored" };
        self.log_review(Action::Dismissal, format!("{verb} {}", listing(starts)));
        Ok(())
    }

    pub(super) fn score(
        &mut self,
        domain: Domain,
        score: Option<u8>,
        reason: &str,
    ) -> Result<(), Error> {
        let Some(score) = score else {
            self.review.scores.remove(&domain);
            self.log_review(Action::Score, format!("{} as proposed", domain.label()));
            return Ok(());
        };
        require!(score <= 3, "a domain's score is 0, 1, 2 or 3");
        let reason = written("the reason", reason)?;
        let now = &self.status().domains[domain as usize];
        if now.critical && score > 0 {
            return Err(Error::Refused(format!(
                "{} is 0 because a critical item is failed or open, and no reason lifts that; settle the item",
                domain.label()
            )));
        }
        self.log_review(
            Action::Score,
            format!("{} = {score}, proposed {}: {reason}", domain.label(), now.proposed),
        );
        let changed =
            Override { score, proposed: now.proposed, reason, by: self.by.clone(), at: self.at };
        self.review.scores.insert(domain, changed);
        Ok(())
    }
}
