//! Each item's state, from the record.

use recount_allowlist::Reach;
use recount_base::Time;
use recount_identity::{ArtifactKind, ServerId};
use recount_wording::listing;
use serde::Serialize;

use crate::record::{Auth, Observation, Review, State, Transport};
use crate::rubric::{Domain, Item, Reuse, Weight, rubric};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemStatus {
    #[serde(skip)]
    pub item: &'static Item,
    pub id: &'static str,
    pub domain: Domain,
    pub weight: Weight,
    pub state: State,
    /// For an open item, any lead.
    pub evidence: String,
    /// Absent if no person gave it.
    pub by: Option<String>,
    pub at: Option<Time>,
    pub reused: Option<Reuse>,
    /// Why no answer but `fail` would change it.
    pub locked: Option<&'static str>,
    /// Collected evidence that a person's answer sets aside.
    pub contradicts: Option<String>,
}

pub(super) fn statuses(review: &Review, reach: Reach) -> Vec<ItemStatus> {
    // A person's failure stands until a person lifts it, whatever the intake comes to say.
    let is_failed =
        |item: &Item| review.items.get(&item.id).is_some_and(|it| it.state == State::Fail);
    let applicable =
        rubric().items.iter().filter(|item| item.applies_to(&review.intake) || is_failed(item));
    applicable.map(|item| status(review, item, item.weight_for(&review.intake, reach))).collect()
}

fn status(review: &Review, item: &'static Item, weight: Weight) -> ItemStatus {
    let seen =
        derived(review, &item.id).or_else(|| review.snapshot.observed.get(&item.id).cloned());
    let state = seen.as_ref().map_or(State::Open, |seen| seen.state);
    let locked = match item.id.as_str() {
        "tools_classified" => Some("it passes once every tool of the complete list has a class"),
        "definition_baseline" => Some("it passes once the review holds the complete tool list"),
        "descriptions_read" if state != State::Pass => {
            Some("it passes once the list is complete and every text signal is dismissed")
        }
        "pinned"
            if !review.intake.subject.is_exact() && !review.intake.subject.is_local_program() =>
        {
            Some("the review's subject names no exact version")
        }
        _ if weight == Weight::Critical && state == State::Fail => {
            Some("the collected evidence fails it, and only new evidence can change that")
        }
        _ => None,
    };
    let collected = ItemStatus {
        item,
        id: &item.id,
        domain: item.domain,
        weight,
        state,
        at: seen.as_ref().map(|seen| seen.at),
        evidence: seen.map(|seen| seen.evidence).unwrap_or_default(),
        by: None,
        reused: None,
        locked,
        contradicts: None,
    };
    // The file may have been edited by hand, so what an edit would refuse is set aside here too.
    let answer = review.items.get(&item.id).filter(|answer| match answer.state {
        State::Fail => true,
        _ if locked.is_some() || answer.evidence.trim().is_empty() => false,
        _ if state == State::Fail && answer.reused.is_some() => false,
        State::Open => state != State::Fail,
        State::NotApplicable => weight != Weight::Critical,
        State::Pass => true,
    });
    let Some(answer) = answer else { return collected };
    ItemStatus {
        state: answer.state,
        evidence: answer.evidence.clone(),
        by: Some(answer.by.clone()),
        at: Some(answer.at),
        reused: answer.reused,
        contradicts: (state == State::Fail && answer.state != State::Fail)
            .then(|| collected.evidence.clone()),
        ..collected
    }
}

/// The items that follow from the rest of the record.
fn derived(review: &Review, id: &str) -> Option<Observation> {
    let (intake, snapshot) = (&review.intake, &review.snapshot);
    let list = snapshot.list.as_ref().filter(|list| list.complete);
    let (passes, evidence) = match (id, list) {
        ("tools_classified" | "descriptions_read" | "definition_baseline", None) => {
            let extent = if snapshot.list.is_some() { "is partial" } else { "has not been seen" };
            (false, format!("The tool list {extent}."))
        }
        ("tools_classified", Some(list)) => {
            let (classed, all) = (review.classed_tools().count(), list.digests().len());
            (classed == all, format!("{classed} of {all} tools have been classed."))
        }
        ("descriptions_read", Some(_)) => {
            let signals: Vec<_> =
                snapshot.all_findings().filter(|f| f.kind == "text_signal").collect();
            let open = signals.iter().filter(|signal| review.dismissal(signal).is_none()).count();
            let evidence = match signals.len() {
                0 => "No text matches the signal rules, which find known patterns only.".to_owned(),
                all => format!("Text signals unresolved: {open} of {all}."),
            };
            (open == 0, evidence)
        }
        ("definition_baseline", Some(list)) => {
            (true, format!("{} ({}).", snapshot.list_hash()?, list.source.label()))
        }
        ("pinned", _) if intake.subject.is_remote() => {
            (true, format!("{}, protocol {}.", intake.subject, snapshot.protocol.as_ref()?))
        }
        ("pinned", _) if !intake.subject.is_exact() => {
            (false, "No exact version is named.".to_owned())
        }
        ("pinned", _) if !snapshot.integrity.is_empty() => {
            (true, format!("{}, {}.", intake.subject, listing(&snapshot.integrity)))
        }
        ("pinned", _) if matches!(&intake.subject, ServerId::Artifact(it) if it.kind() != ArtifactKind::Archive) => {
            (true, format!("{} is named by its own hash.", intake.subject))
        }
        ("pinned", _) => {
            (false, "The version is exact, but its integrity hash was not read.".to_owned())
        }
        ("no_broad_static_key" | "credentials_from_environment", _)
            if intake.transport() == Transport::Local && intake.auth == Some(Auth::None) =>
        {
            (true, "The intake attests that it needs no credential.".to_owned())
        }
        ("scopes", _) => {
            let (fits, granted) = snapshot.sign_in.as_ref()?.scopes_within(&intake.scopes);
            let listed = snapshot.observed.get(id).map(|it| format!(" {}", it.evidence));
            (fits, granted + &listed.unwrap_or_default())
        }
        ("resource_metadata", _)
            if intake.auth == Some(Auth::Key) && !snapshot.observed.contains_key(id) =>
        {
            (
                false,
                "The intake says that it takes a static key. If that is all it takes, this fails."
                    .to_owned(),
            )
        }
        _ => return None,
    };
    let state = if passes { State::Pass } else { State::Open };
    Some(Observation { state, evidence, at: snapshot.at })
}
