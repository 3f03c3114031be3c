//! Holding new evidence against the snapshot that was reviewed.

use std::collections::BTreeSet;

use recount_base::Time;
use recount_definitions::{Change, ListKind};
use recount_method::Rulebook;
use recount_wording::listing;
use serde::Serialize;
use serde_json::json;

use crate::decision::{Standing, assess};
use crate::error::Error;
use crate::prefill::Sources;
use crate::record::{ListSource, OTHER_LISTS, Review, Snapshot, State, ToolList, offers};
use crate::rubric::rubric;

/// Only what changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Recheck {
    pub verdict: RecheckVerdict,
    pub triggers: Vec<Trigger>,
    /// In the tools, the server's instructions, its prompts and its resources.
    pub changes: Vec<Change>,
    /// What could not be compared.
    pub not_checked: Vec<TriggerKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RecheckVerdict {
    /// Show `not_checked` beside it.
    Unchanged,
    Triggered,
    /// Nothing fired, but the tools were not seen, or a source that was asked did not answer.
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Trigger {
    pub kind: TriggerKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TriggerKind {
    Version,
    Integrity,
    Tools,
    /// Or resources, or resource templates.
    Prompts,
    Scopes,
    /// Or an operator's incident.
    Advisories,
    /// An item that the collected evidence now fails, or a runtime test that has failed.
    Evidence,
    Expiry,
    /// One that the review already records.
    Recorded,
}

pub fn recheck(review: &Review, sources: Sources, at: Time) -> Result<Recheck, Error> {
    let (old, status) = (&review.snapshot, assess(review, at));
    let mut found = compare(old, &sources.snapshot(&review.intake, at)?);
    let installed = sources.capture.and_then(|it| it.integrity.as_ref().zip(it.subject.as_ref()));
    if let Some((hash, _)) = installed.filter(|(_, release)| release.same_as(&old.subject)) {
        found.installed(review, hash);
    }
    let ended = match status.standing {
        Standing::Current => None,
        Standing::Expired => status.expires,
        _ => review.exception.as_ref().map(|it| it.expires).filter(|&end| end <= at),
    };
    if let Some(end) = ended.filter(|_| status.exception_until.is_none()) {
        found.fire(TriggerKind::Expiry, format!("it expired on {}", end.date()));
    }
    for reason in review.lapse.iter().flat_map(|lapse| &lapse.reasons) {
        if found.triggers.iter().all(|trigger| trigger.text != *reason) {
            found.fire(TriggerKind::Recorded, recount_wording::visible(reason).into_owned());
        }
    }
    let is_needed = |kind: &TriggerKind| match kind {
        TriggerKind::Tools => true,
        TriggerKind::Prompts => !old.offer_hashes().is_empty(),
        TriggerKind::Integrity => sources.dossier.is_some() && !old.integrity.is_empty(),
        TriggerKind::Scopes => sources.dossier.is_some() && old.scopes.is_some(),
        _ => sources.dossier.is_some() && old.advisories.is_some(),
    };
    if found.verdict == RecheckVerdict::Unchanged && found.not_checked.iter().any(is_needed) {
        found.verdict = RecheckVerdict::Incomplete;
    }
    Ok(found)
}

pub(crate) fn compare(old: &Snapshot, new: &Snapshot) -> Recheck {
    let mut found = Recheck {
        verdict: RecheckVerdict::Unchanged,
        triggers: Vec::new(),
        changes: Vec::new(),
        not_checked: Vec::new(),
    };
    if !old.subject.same_as(&new.subject) {
        found.fire(
            TriggerKind::Version,
            format!("{} was reviewed, and this is {}", old.subject, new.subject),
        );
    } else if old.integrity.is_empty() || new.integrity.is_empty() {
        found.not_checked.extend((!old.subject.is_remote()).then_some(TriggerKind::Integrity));
    } else if old.integrity != new.integrity {
        found.fire(
            TriggerKind::Integrity,
            "the registry has other files for the same version".into(),
        );
    }
    let announced = |it: &Snapshot| it.list.as_ref()?.announced.clone();
    if let Some((before, after)) = announced(old).zip(announced(new))
        && old.subject.same_as(&new.subject)
        // A hosted server's version changes with each deployment.
        && (before.name != after.name || before != after && !old.subject.is_remote())
    {
        found.fire(
            TriggerKind::Version,
            format!("it announced {before}, and now announces {after}"),
        );
    }
    found.compare_tools(old, new);
    match (&old.scopes, &new.scopes) {
        (Some(before), Some(after)) if before != after => {
            let part = |verb, a: &BTreeSet<String>, b| {
                (!a.is_subset(b)).then(|| format!("{verb} {}", listing(a.difference(b))))
            };
            let parts: Vec<_> = [part("added", after, before), part("removed", before, after)]
                .into_iter()
                .flatten()
                .collect();
            found.fire(TriggerKind::Scopes, format!("the scopes changed: {}", parts.join("; ")));
        }
        (Some(_), Some(_)) => {}
        _ => found.not_checked.extend(old.subject.is_remote().then_some(TriggerKind::Scopes)),
    }
    match &new.advisories {
        Some(now) => {
            let is_new =
                |id: &&String| old.advisories.as_ref().is_none_or(|known| !known.contains(*id));
            for id in now.iter().filter(is_new) {
                found.fire(TriggerKind::Advisories, format!("new advisory or incident: {id}"));
            }
        }
        None => found.not_checked.push(TriggerKind::Advisories),
    }
    for failed in new.failed_tests().filter(|it| !old.tests.contains(it)) {
        found.fire(TriggerKind::Evidence, format!("runtime test {failed}"));
    }
    for item in &rubric().items {
        let fails = |snapshot: &Snapshot| {
            snapshot.observed.get(&item.id).is_some_and(|it| it.state == State::Fail)
        };
        if fails(new) && !fails(old) {
            found.fire(
                TriggerKind::Evidence,
                format!("{} now fails: {}", item.id, new.observed[&item.id].evidence),
            );
        }
    }
    found
}

impl Recheck {
    /// The reasons for an [`Edit::Trigger`](crate::edit::Edit::Trigger): what the review does not
    /// already know.
    pub fn news(&self) -> Vec<String> {
        let is_news =
            |it: &&Trigger| !matches!(it.kind, TriggerKind::Expiry | TriggerKind::Recorded);
        self.triggers.iter().filter(is_news).map(|trigger| trigger.text.clone()).collect()
    }

    /// Holds the hash of what came as the reviewed release against the review.
    pub fn installed(&mut self, review: &Review, hash: &str) {
        let is_known = self.triggers.iter().any(|it| it.kind == TriggerKind::Integrity);
        if review.snapshot.excludes(hash) && !is_known {
            self.not_checked.retain(|kind| *kind != TriggerKind::Integrity);
            self.fire(
                TriggerKind::Integrity,
                "the archive that came is not the reviewed one".into(),
            );
        }
    }

    fn fire(&mut self, kind: TriggerKind, text: String) {
        self.verdict = RecheckVerdict::Triggered;
        // It may be stored, and a server could put something like a key in a name.
        let text =
            if recount_secrets::holds_secret(&text) { recount_secrets::shown(&text) } else { text };
        self.triggers.push(Trigger { kind, text });
    }

    fn compare_tools(&mut self, old: &Snapshot, new: &Snapshot) {
        let lists = old.list.as_ref().zip(new.list.as_ref()).filter(|(old, new)| {
            // What anyone may list says nothing of what an account is shown.
            old.complete
                && (old.source, new.source) != (ListSource::TestAccount, ListSource::Public)
        });
        let Some((old, new)) = lists else { return self.not_checked.push(TriggerKind::Tools) };
        let scanner = || Rulebook::current().scanner();
        let (mut before, after) = (old.definitions(), new.definitions());
        if !new.complete {
            // A partial list can show a change, but neither a removal nor that all is the same.
            self.not_checked.push(TriggerKind::Tools);
            before.retain(|tool| after.iter().any(|seen| seen["name"] == tool["name"]));
        }
        self.changes = scanner().diff_lists(ListKind::Tools, &before, &after);
        let names: BTreeSet<_> =
            self.changes.iter().map(|it| it.entry.as_deref().unwrap_or("(unnamed)")).collect();
        if !names.is_empty() {
            self.fire(TriggerKind::Tools, format!("the tool list changed: {}", listing(names)));
        }
        if let (Some(before), Some(after)) = (&old.instructions, &new.instructions)
            && before != after
        {
            let [before, after] = [before, after].map(|text| json!({"instructions": text}));
            self.changes.extend(scanner().diff_values(&before, &after));
            self.fire(TriggerKind::Tools, "the server's instructions changed".into());
        }
        self.compare_offers(old, new);
    }

    fn compare_offers(&mut self, old: &ToolList, new: &ToolList) {
        let mut is_unseen = false;
        for (kind, listing) in OTHER_LISTS {
            let (before, after) = match (old.offers.get(&kind), new.offers.get(&kind)) {
                (Some(before), Some(after)) => {
                    (offers::definitions(before), offers::definitions(after))
                }
                (_, after) => {
                    is_unseen |= after.is_none_or(|after| !after.is_empty());
                    continue;
                }
            };
            let changes = Rulebook::current().scanner().diff_lists(kind, &before, &after);
            let names: BTreeSet<_> =
                changes.iter().map(|it| it.entry.as_deref().unwrap_or("(unnamed)")).collect();
            if !names.is_empty() {
                let text = format!(
                    "the {} list changed: {}",
                    listing.noun(),
                    recount_wording::listing(names)
                );
                self.fire(TriggerKind::Prompts, text);
            }
            self.changes.extend(changes);
        }
        self.not_checked.extend(is_unseen.then_some(TriggerKind::Prompts));
    }
}

impl TriggerKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Integrity => "integrity hash",
            Self::Tools => "tools",
            Self::Prompts => "prompts and resources",
            Self::Scopes => "scopes",
            Self::Advisories => "advisories and incidents",
            Self::Evidence => "evidence",
            Self::Expiry => "expiry",
            Self::Recorded => "recorded earlier",
        }
    }
}
