//! Taking a new snapshot.

use recount_wording::listing;

use super::editor::Editor;
use crate::error::{Error, require};
use crate::prefill::Sources;
use crate::recheck::compare;
use crate::record::{Action, ListSource, OTHER_LISTS, Snapshot, Stage, State};
use crate::rubric::{Renewal, rubric};
use crate::sign_in::AUDIENCE;

impl Editor<'_> {
    pub(super) fn refresh(&mut self, sources: &Sources) -> Result<(), Error> {
        require!(
            sources.dossier.is_some() || sources.capture.is_some(),
            "a new snapshot needs new evidence: a dossier, a capture or a saved list"
        );
        let old = self.review.snapshot.clone();
        let seen = sources.snapshot(&self.review.intake, self.at)?;
        sources.check_installed(&seen)?;
        let triggers = compare(&old, &seen).triggers;
        let was_signed = self.review.decision.is_some() || self.review.exception.is_some();
        if was_signed && self.review.lapse.is_none() {
            triggers.iter().for_each(|trigger| self.log(Action::Trigger, trigger.text.clone()));
        }
        let new = merged(&old, seen);
        let had_lapsed = self.review.lapse.take().is_some();
        if had_lapsed || new.identity() != old.identity() {
            (self.review.decision, self.review.exception) = (None, None);
            if self.review.stage != Stage::Rollback {
                self.review.stage = self.review.stage.min(Stage::ManualReview);
            }
        }
        self.review.intake.move_to(new.subject.clone());
        self.review.snapshot = new;
        self.note_own_tests()?;
        self.note_snapshot();
        self.reopen(&old);
        Ok(())
    }

    /// Withdraws what was said of things that have changed. A failure stands until a person lifts it.
    fn reopen(&mut self, old: &Snapshot) {
        let new = &self.review.snapshot;
        let has_changed = |renewal: &Renewal| match renewal {
            Renewal::Version => {
                old.subject.is_exact() && !old.subject.same_as(&new.subject)
                    || !old.integrity.is_empty() && old.integrity != new.integrity
            }
            Renewal::Tools => {
                old.list_hash().is_some()
                    && (old.list_hash() != new.list_hash()
                        || old.offer_hashes() != new.offer_hashes())
            }
            Renewal::Publisher => {
                old.publisher.is_some() && old.publisher != new.publisher
                    || old.repository.is_some() && old.repository != new.repository
            }
            Renewal::Scopes => old.scopes.is_some() && old.scopes != new.scopes,
        };
        let mut reopened = Vec::new();
        for item in &rubric().items {
            let state =
                |snapshot: &Snapshot| snapshot.observed.get(&item.id).map(|seen| seen.state);
            let is_overtaken = state(new) != state(old) && matches!(state(new), Some(State::Fail));
            let is_void = is_overtaken || item.renew.iter().any(has_changed);
            if is_void && self.review.items.get(&item.id).is_some_and(|it| it.state != State::Fail)
            {
                self.review.items.remove(&item.id);
                reopened.push(item.id.as_str());
            }
        }
        if [Renewal::Version, Renewal::Tools, Renewal::Scopes].iter().any(has_changed) {
            self.review.scores.retain(|_, changed| changed.score <= changed.proposed);
        }
        if !reopened.is_empty() {
            self.log(
                Action::Answer,
                format!("reopened by the new snapshot: {}", listing(reopened)),
            );
        }
    }
}

/// What was not seen this time stays as it was, unless it is about another version.
fn merged(old: &Snapshot, mut new: Snapshot) -> Snapshot {
    if old.subject.is_exact() && !old.subject.same_as(&new.subject) {
        return new;
    }
    let is_poorer = match (&old.list, &new.list) {
        (_, None) => true,
        (Some(old), Some(new)) => {
            old.complete && !new.complete
                || (old.source, new.source) == (ListSource::TestAccount, ListSource::Public)
        }
        (None, Some(_)) => false,
    };
    if is_poorer {
        new.list.clone_from(&old.list);
    }
    if let Some((old, new)) = old.list.as_ref().zip(new.list.as_mut()) {
        new.announced = new.announced.take().or_else(|| old.announced.clone());
        for (kind, listing) in OTHER_LISTS {
            let Some(kept) = old.offers.get(&kind).filter(|_| !new.offers.contains_key(&kind))
            else {
                continue;
            };
            new.offers.insert(kind, kept.clone());
            let place = format!(") in the {} ", listing.noun());
            let about =
                old.findings.iter().filter(|it| it.tool.is_none() && it.text.contains(&place));
            let about: Vec<_> = about.filter(|it| !new.findings.contains(it)).cloned().collect();
            new.findings.extend(about);
        }
    }
    if let Some(earlier) = &old.sign_in {
        let known = new.sign_in.take().map_or_else(|| earlier.clone(), |it| it.after(earlier));
        // The audience may have been tested since, with a token that the reviewer gave.
        known.shown().iter().filter(|it| it.item != AUDIENCE).for_each(|it| new.settle(it));
        new.sign_in = Some(known);
    }
    let was_reached = new.score.is_some();
    let same_tools = old.list_hash() == new.list_hash();
    for (id, seen) in &old.observed {
        let stands = match id.as_str() {
            "no_name_collisions" => same_tools,
            "stable_list" => same_tools || seen.state == State::Fail,
            AUDIENCE => true,
            "right_publisher" if seen.state == State::Fail => new.advisories.is_none(),
            _ => !was_reached,
        };
        let is_settled = new
            .observed
            .get(id)
            .is_some_and(|now| now.state != State::Open || seen.state == State::Open);
        if stands && !is_settled {
            new.observed.insert(id.clone(), seen.clone());
        }
    }
    if !was_reached {
        (new.at, new.score, new.login_required) = (old.at, old.score, old.login_required);
        (new.publisher, new.repository) = (old.publisher.clone(), old.repository.clone());
    }
    // Evidence that was collected without the catalog has no tests, which clears no failure.
    let unrepeated = old.tests.iter().filter(|it| !new.tests.iter().any(|now| now.replaces(it)));
    let unrepeated: Vec<_> = unrepeated.cloned().collect();
    new.tests.splice(..0, unrepeated);
    let has_advisories = new.advisories.is_some();
    let kept = old.findings.iter().filter(|finding| match finding.kind.as_str() {
        "advisory" => !has_advisories,
        _ => !was_reached,
    });
    let kept: Vec<_> = kept.filter(|finding| !new.findings.contains(finding)).cloned().collect();
    new.findings.extend(kept);
    if new.integrity.is_empty() {
        new.integrity.clone_from(&old.integrity);
    }
    new.protocol = new.protocol.or_else(|| old.protocol.clone());
    new.scopes = new.scopes.or_else(|| old.scopes.clone());
    new.advisories = new.advisories.or_else(|| old.advisories.clone());
    new
}
