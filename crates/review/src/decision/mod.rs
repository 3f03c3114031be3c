//! From a review to its scores, its decision, and whether an approval is in force.

mod items;
mod scores;
mod steps;

use recount_allowlist::{Condition, Reach};
use recount_base::{DAY, Digest, Time};
use recount_definitions::ToolClass;
use recount_secrets::redact_url;
use serde::{Deserialize, Serialize};

pub use self::items::ItemStatus;
pub use self::scores::DomainScore;
use self::scores::{best_scores, numbers};
use self::steps::could_pass;
pub use self::steps::{Step, StepKind};
pub use crate::outcome::Outcome;
use crate::record::{Action, Review, Stage, State};
use crate::rubric::{Weight, rubric};

const PILOT_DAYS: i64 = 14;

/// Whether the evidence's outcome is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", schemars(rename = "ReviewStanding"))]
pub enum Standing {
    /// Signed, unchanged and in date.
    Current,
    /// The outcome is no approval.
    NotApproved,
    /// The evidence is enough, and nobody has signed for the review as it now is.
    Unsigned,
    Expired,
    /// A trigger has fired since the snapshot.
    Lapsed,
    RolledBack,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "ReviewStatus"))]
#[non_exhaustive]
pub struct Status {
    /// What the evidence supports. Only `standing` says whether agents may connect.
    pub outcome: Outcome,
    pub standing: Standing,
    /// The end of a signed approval, or of its pilot.
    pub expires: Option<Time>,
    /// The end of an exception that is in force. An exception is never an approval.
    pub exception_until: Option<Time>,
    /// The intake's, or higher if an allowed tool needs that.
    pub reach: Reach,
    pub total: u8,
    pub needed: u8,
    pub domains: [DomainScore; 4],
    pub conditions: Vec<Condition>,
    /// What would get to an approval.
    pub steps: Vec<Step>,
    /// For the vendor, one for each open item that it can answer.
    pub questions: Vec<&'static str>,
    /// What a reviewer must know, though it has no part in the decision.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Those that apply, and any other that a person has failed.
    pub items: Vec<ItemStatus>,
    pub tools: Vec<ToolStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ToolStatus {
    /// Untrusted text, as is the description.
    pub name: String,
    pub description: String,
    pub digest: Digest,
    pub suggested: ToolClass,
    /// Absent until a person has classed this very definition.
    pub class: Option<ToolClass>,
    pub allowed: bool,
}

pub fn assess(review: &Review, at: Time) -> Status {
    let needed = review.allowed_tools().map(|(_, tool)| Reach::needed_by(tool.class));
    let reach = needed.fold(review.intake.reach, Reach::max);
    let items = items::statuses(review, reach);
    let domains = scores::scores(review, &items, reach);
    let (outcome, steps) = decide(review, &items, &domains, reach);
    let months = rubric().threshold(reach).months;
    let basis = review.basis();

    let signed =
        review.decision.as_ref().filter(|it| it.outcome.is_approval() && it.basis == basis);
    let expires = signed.and_then(|signed| {
        // However the file is edited, an approval lasts no longer than its reach allows.
        let end = signed.expires?.min(signed.at.plus_months(months));
        Some(pilot_end(review).map_or(end, |pilot| pilot.min(end)))
    });
    let standing = match expires {
        _ if review.stage == Stage::Rollback => Standing::RolledBack,
        _ if review.lapse.is_some() => Standing::Lapsed,
        _ if !outcome.is_approval() => Standing::NotApproved,
        None => Standing::Unsigned,
        Some(end) if at >= end => Standing::Expired,
        Some(_) => Standing::Current,
    };
    let exception = review.exception.as_ref().filter(|exception| {
        let is_owned =
            !review.intake.owner.trim().is_empty() && !exception.reason.trim().is_empty();
        is_owned
            && exception.basis == basis
            && !matches!(standing, Standing::RolledBack | Standing::Lapsed)
    });
    let open = items.iter().filter(|item| item.state == State::Open);
    Status {
        outcome,
        standing,
        expires,
        exception_until: exception
            .map(|it| it.expires.min(it.at.plus_months(months)))
            .filter(|&end| at < end),
        reach,
        total: domains.iter().map(|domain| domain.score).sum(),
        needed: rubric().threshold(reach).total,
        domains,
        conditions: rubric().conditions(reach, review.intake.transport()),
        steps,
        questions: open.filter_map(|item| item.item.question.as_deref()).collect(),
        tools: tools(review),
        warnings: warnings(review, &items),
        items,
    }
}

fn decide(
    review: &Review,
    items: &[ItemStatus],
    domains: &[DomainScore; 4],
    reach: Reach,
) -> (Outcome, Vec<Step>) {
    let (bars, gaps) = (steps::bars(review, items, reach), steps::gaps(review, items, reach));
    let is_rejected =
        items.iter().any(|item| item.weight == Weight::Critical && item.state == State::Fail);
    let threshold = rubric().threshold(reach);
    if bars.is_empty() && gaps.is_empty() && threshold.is_met(numbers(domains)) {
        return (threshold.outcome, Vec::new());
    }
    let pending = [gaps, steps::open_items(review, items)].concat();
    if could_pass(review, reach) {
        return (Outcome::AwaitingEvidence, pending);
    }
    let best = best_scores(review, items, reach);
    let only_unowned =
        threshold.is_met(numbers(&best)) && bars.iter().all(|bar| bar.kind == StepKind::NameOwner);
    let remedies =
        if only_unowned { Vec::new() } else { steps::remedies(review, items, &best, reach) };
    match is_rejected {
        true => (Outcome::Rejected, [bars, remedies].concat()),
        false => (Outcome::BelowThreshold, [bars, remedies, pending].concat()),
    }
}

fn warnings(review: &Review, items: &[ItemStatus]) -> Vec<String> {
    let Review { intake, snapshot, .. } = review;
    let is_plain =
        intake.subject.is_remote() && redact_url(&intake.subject.to_string()).is_plain_http();
    let plain = is_plain.then(|| {
        "The server is reached over plain HTTP, so anyone on the way can read or change its tools, its results and any credential. Ask for an https address.".to_owned()
    });
    let set_aside = rubric().items.iter().filter(|item| items.iter().all(|it| it.id != item.id));
    let failed = set_aside.filter_map(|item| {
        let seen = snapshot.observed.get(&item.id).filter(|seen| seen.state == State::Fail)?;
        Some(format!(
            "{} ({}) fails by the evidence, and does not count only because of the intake's operator or credential. {}",
            item.title,
            item.weight.label(),
            seen.evidence
        ))
    });
    plain.into_iter().chain(failed).collect()
}

fn pilot_end(review: &Review) -> Option<Time> {
    let began = review.history.iter().rfind(|event| event.action == Action::Pilot);
    let began =
        began.map(|event| event.at).or(review.decision.as_ref().map(|decision| decision.at));
    began.filter(|_| review.stage == Stage::Pilot).map(|began| began.plus(PILOT_DAYS * DAY))
}

fn tools(review: &Review) -> Vec<ToolStatus> {
    let Some(list) = &review.snapshot.list else { return Vec::new() };
    let digests = list.digests();
    let mut by_name = std::collections::BTreeMap::<&str, ToolStatus>::new();
    for tool in &list.tools {
        let (name, digest) = (tool.name(), digests[tool.name()]);
        let classing = review.tools.get(name).filter(|classing| classing.digest == digest);
        let status = by_name.entry(name).or_insert_with(|| ToolStatus {
            name: name.to_owned(),
            description: tool.definition["description"].as_str().unwrap_or_default().to_owned(),
            digest,
            suggested: tool.suggested,
            class: classing.map(|classing| classing.class),
            allowed: classing.is_some_and(|classing| classing.allowed),
        });
        status.suggested = status.suggested.max(tool.suggested);
    }
    by_name.into_values().collect()
}

impl Status {
    /// One line that says "approved" only of an approval in force.
    pub fn headline(&self) -> String {
        let date = self.expires.map(Time::date).unwrap_or_default();
        let standing = match self.standing {
            Standing::Current => return format!("{} until {date}", self.outcome.label()),
            Standing::NotApproved => self.outcome.label().to_owned(),
            Standing::Unsigned => "ready for sign-off".to_owned(),
            Standing::Expired => format!("expired on {date}"),
            Standing::Lapsed => "lapsed: review it again".to_owned(),
            Standing::RolledBack => "rolled back".to_owned(),
        };
        match self.exception_until {
            Some(end) => format!("{standing}; exception until {}", end.date()),
            None => standing,
        }
    }
}
