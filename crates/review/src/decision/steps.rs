//! What stands between a review and an approval.

use recount_allowlist::Reach;
use recount_wording::listing;
use serde::{Deserialize, Serialize};

use super::items::{ItemStatus, statuses};
use super::scores::{DomainScore, best_scores, numbers};
use crate::record::{Auth, Operator, Review, State};
use crate::rubric::{Weight, rubric};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
#[cfg_attr(feature = "schema", schemars(rename = "ReviewStep"))]
pub struct Step {
    pub kind: StepKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepKind {
    NameOwner,
    NameOperator,
    NameAuth,
    NameAgents,
    TakeSnapshot,
    Pin,
    SeeTools,
    ClassTools,
    ResolveFindings,
    AnswerItems,
    ChangeOperator,
    FixItem,
    ReviewScore,
    LowerReach,
    SelfHost,
}

fn step(kind: StepKind, text: impl Into<String>) -> Step {
    Step { kind, text: text.into() }
}

fn steps<const N: usize>(all: [(bool, StepKind, &str); N]) -> Vec<Step> {
    all.into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, kind, text)| step(kind, text))
        .collect()
}

/// What blocks an approval whatever the scores, and that no further evidence would mend.
pub(super) fn bars(review: &Review, items: &[ItemStatus], reach: Reach) -> Vec<Step> {
    let intake = &review.intake;
    let is_unpinned = items.iter().any(|item| item.id == "pinned" && item.state == State::Fail);
    steps([
        (intake.owner.trim().is_empty(), StepKind::NameOwner, "Name an owner."),
        (is_unpinned, StepKind::Pin, "Pin it: every approval is of one version or URL."),
        (
            reach == Reach::Admin && intake.operator() == Some(Operator::ThirdParty),
            StepKind::ChangeOperator,
            "Use the vendor's own endpoint, or self-host it: a third-party host cannot have this reach.",
        ),
    ])
}

/// What must be known before any approval, whatever the scores.
pub(super) fn gaps(review: &Review, items: &[ItemStatus], reach: Reach) -> Vec<Step> {
    let (intake, snapshot) = (&review.intake, &review.snapshot);
    let is_pinned = intake.subject.is_exact()
        || items
            .iter()
            .any(|item| item.id == "pinned" && matches!(item.state, State::Pass | State::Fail));
    let list = snapshot.list.as_ref().filter(|list| list.complete);
    let has_open =
        |kind| snapshot.all_findings().any(|f| f.kind == kind && review.dismissal(f).is_none());
    steps([
        (
            !intake.subject.same_as(&snapshot.subject),
            StepKind::TakeSnapshot,
            "Take a new snapshot: the stored one is of another version or URL.",
        ),
        (
            intake.operator().is_none(),
            StepKind::NameOperator,
            "Say who runs it: the vendor, a third-party host, or you.",
        ),
        (
            intake.subject.is_remote() && intake.auth.is_none(),
            StepKind::NameAuth,
            "Say what credential it takes: OAuth, a key, or none at all.",
        ),
        (
            intake.auth == Some(Auth::None) && snapshot.login_required,
            StepKind::NameAuth,
            "Correct the intake: it says no credential, but the server answered 401.",
        ),
        (
            reach == Reach::Admin && intake.agents.is_empty(),
            StepKind::NameAgents,
            "Name the agents that may use it.",
        ),
        (!is_pinned, StepKind::Pin, "Pin an exact version."),
        (
            list.is_none(),
            StepKind::SeeTools,
            "Obtain the complete tool list; without it the reach is unknown.",
        ),
        (
            list.is_some_and(|list| !list.tools.is_empty())
                && review.allowed_tools().next().is_none(),
            StepKind::ClassTools,
            "Class the tools, and allow those that the use case needs.",
        ),
        (
            has_open("advisory"),
            StepKind::ResolveFindings,
            "Read the advisories that cover it: move to a fixed version, or dismiss each with a reason.",
        ),
        (
            has_open(crate::record::FAILED_TEST),
            StepKind::ResolveFindings,
            "A runtime test failed: repeat it once that is fixed, or dismiss it with a reason.",
        ),
    ])
}

pub(super) fn open_items(review: &Review, items: &[ItemStatus]) -> Vec<Step> {
    let open = || items.iter().filter(|item| item.state == State::Open);
    let is_open = |id| open().any(|item| item.id == id) && review.snapshot.list_hash().is_some();
    let answerable: Vec<_> = open().filter(|item| item.locked.is_none()).collect();
    let critical: Vec<_> = answerable
        .iter()
        .filter(|item| item.weight == Weight::Critical)
        .map(|item| item.id)
        .collect();
    let first = if critical.is_empty() {
        String::new()
    } else {
        format!(", above all {}", listing(critical))
    };
    steps([
        (
            is_open("tools_classified") && review.allowed_tools().next().is_some(),
            StepKind::ClassTools,
            "Class the remaining tools.",
        ),
        (
            is_open("descriptions_read"),
            StepKind::ResolveFindings,
            "Read each text signal: dismiss it with a reason, or fail descriptions_read.",
        ),
        (
            !answerable.is_empty(),
            StepKind::AnswerItems,
            &format!("Answer the open items ({}){first}.", answerable.len()),
        ),
    ])
}

/// What to change where evidence alone would not be enough. `best` has every open item passed.
pub(super) fn remedies(
    review: &Review,
    items: &[ItemStatus],
    best: &[DomainScore; 4],
    reach: Reach,
) -> Vec<Step> {
    let any_short = best.iter().any(|domain| domain.score < domain.least);
    let mut remedies = Vec::new();
    for domain in
        best.iter().filter(|domain| domain.score < if any_short { domain.least } else { 3 })
    {
        let failed =
            items.iter().filter(|item| item.domain == domain.domain && item.state == State::Fail);
        remedies.extend(failed.map(|item| {
            step(StepKind::FixItem, format!("{} failed. {}", item.item.title, item.item.remedy))
        }));
        if domain.score < domain.proposed {
            let text = format!(
                "Settle the reason for which {} was lowered to {}.",
                domain.domain.label(),
                domain.score
            );
            remedies.push(step(StepKind::ReviewScore, text));
        }
    }
    let mut lower = Reach::ALL.into_iter().rev().filter(|&lower| lower < reach);
    if let Some(lower) = lower.find(|&lower| could_pass(review, lower)) {
        let beyond =
            review.allowed_tools().filter(|(_, tool)| Reach::needed_by(tool.class) > lower);
        let beyond: Vec<_> = beyond.map(|(name, _)| name).collect();
        let drop = if beyond.is_empty() {
            String::new()
        } else {
            format!(", and drop these tools: {}", listing(beyond))
        };
        remedies
            .push(step(StepKind::LowerReach, format!("Keep it to {} reach{drop}.", lower.label())));
    }
    let is_impostor =
        items.iter().any(|item| item.id == "right_publisher" && item.state == State::Fail);
    if review.intake.operator() != Some(Operator::SelfHosted) && !is_impostor {
        remedies.push(step(
            StepKind::SelfHost,
            "Or self-host a reviewed version, behind your own authorization.",
        ));
    }
    remedies
}

/// Whether it would be approved at this reach if every open item passed.
pub(super) fn could_pass(review: &Review, reach: Reach) -> bool {
    let items = statuses(review, reach);
    bars(review, &items, reach).is_empty()
        && rubric().threshold(reach).is_met(numbers(&best_scores(review, &items, reach)))
}
