//! From evidence to a score, a confidence and the right to rank. Integers only.

mod assessment;
mod check;
mod gate;
mod scenario;
mod timeline;
mod what_if;

use std::collections::{BTreeMap, BTreeSet};

use recount_base::{DAY, Time};

pub use self::assessment::*;
pub use self::check::Judge;
pub use self::gate::Gate;
pub use self::scenario::{Scenario, ScenarioCheck, ScenarioError};
pub use self::timeline::Timeline;
pub use self::what_if::{Goal, Supposition};
use crate::edition::{Basis, Check, Control, FULL_CREDIT, Method};
use crate::{Cohort, Evidence, State};

/// Everything that a score depends on, besides the method.
pub struct Case<'a> {
    pub cohort: Cohort,
    pub at: Time,
    pub assessed_at: Time,
    /// The ranking reasons that check states cannot express.
    pub blocked_by: &'a BTreeSet<Unranked>,
    pub evidence: &'a [Evidence],
}

struct Decided<'a> {
    control: &'a Control,
    check: &'a Check,
    result: CheckResult,
}

/// `method` must have passed [`Method::validate`].
pub fn assess(method: &Method, case: &Case) -> Assessment {
    let judge = Judge { method, cohort: case.cohort, at: case.at };
    let decided: Vec<_> = method
        .checks(case.cohort)
        .map(|(control, check)| Decided {
            control,
            check,
            result: judge.decide(control, check, case.evidence).0,
        })
        .collect();
    let baseline = || decided.iter().map(|d| &d.result).filter(|result| !result.advanced);
    let catalog = || decided.iter().map(|d| &d.result);

    let budgets = add_up_budgets(method, &decided);
    let applicable = points(baseline(), applies);
    let known = points(baseline(), |result| result.state.is_known());
    let captured = points(baseline(), |result| result.captured);
    let verified = points(baseline(), |result| result.state == State::Verified);
    let catalog_known = points(catalog(), |result| result.state.is_known());

    let mut assessment = Assessment {
        observed: None,
        stated: None,
        score: percent(&budgets, |budget| budget.earned),
        ceiling: percent(&budgets, |budget| budget.earned + budget.unknown * FULL_CREDIT),
        confidence: confidence(method, known.min(captured), applicable),
        coverage: Coverage {
            known: share(known, applicable),
            captured: share(captured, applicable),
            verified: share(verified, applicable),
        },
        capture_completeness: share(captured, known),
        catalog_known: share(catalog_known, points(catalog(), applies)),
        asserted: baseline().filter(|result| result.asserted).map(|result| result.earned).sum(),
        unranked: unranked(method, case, &budgets),
        missing_controls: Vec::new(),
        runtime: runtime_tests(&decided),
        budgets,
        checks: decided.into_iter().map(|d| (d.check.id.clone(), d.result)).collect(),
    };
    let missing = method.missing_controls(case.cohort, &assessment);
    assessment.unranked.extend(missing.first().map(|_| Unranked::MissingRequiredEvidence));
    if method.behaviour().explains_results {
        assessment.missing_controls = missing;
    }
    let support = method.behaviour().tells_observed_from_stated.then(|| assessment.support());
    Assessment {
        observed: support.map(|it| it.observed),
        stated: support.map(|it| it.stated),
        ..assessment
    }
}

fn applies(result: &CheckResult) -> bool {
    result.state != State::NotApplicable
}

fn points<'a>(
    results: impl Iterator<Item = &'a CheckResult>,
    counts: impl Fn(&CheckResult) -> bool,
) -> u32 {
    results.filter(|result| counts(result)).map(|result| result.points).sum()
}

fn share(part: u32, whole: u32) -> u32 {
    let share = (u64::from(part) * 1000).checked_div(whole.into()).unwrap_or(0);
    share.try_into().unwrap_or(1000)
}

fn add_up_budgets(method: &Method, decided: &[Decided]) -> Vec<BudgetResult> {
    let add_up = |budget: &crate::edition::Budget| {
        let results = || {
            let inside =
                decided.iter().filter(|d| !d.control.advanced && d.control.budget == budget.id);
            inside.map(|d| &d.result)
        };
        let applicable = points(results(), applies);
        BudgetResult {
            id: budget.id.clone(),
            weight: budget.points.min(applicable),
            applicable,
            earned: results().map(|result| result.earned).sum(),
            failed: points(results(), |result| result.state == State::Failed),
            unknown: points(results(), |result| result.state == State::Unknown),
        }
    };
    method.budgets.iter().map(add_up).collect()
}

/// Σ weight × amount / applicable, as an exact fraction. A budget with nothing applicable drops out.
fn weighted_sum(budgets: &[BudgetResult], amount: impl Fn(&BudgetResult) -> u32) -> (u128, u128) {
    budgets.iter().filter(|budget| budget.applicable > 0).fold((0, 1), |(above, below), budget| {
        let term = u128::from(budget.weight) * u128::from(amount(budget));
        let applicable = u128::from(budget.applicable);
        (above * applicable + term * below, below * applicable)
    })
}

/// The score for so many thousandths of a point in each budget, rounded once, halves up.
fn percent(budgets: &[BudgetResult], thousandths: impl Fn(&BudgetResult) -> u32) -> u32 {
    let (above, below) = weighted_sum(budgets, thousandths);
    let weights: u128 = budgets.iter().map(|budget| u128::from(budget.weight)).sum();
    let (above, below) = (100 * above, below * weights * u128::from(FULL_CREDIT));
    (2 * above + below).checked_div(2 * below).unwrap_or(0).try_into().unwrap_or(100)
}

fn confidence(method: &Method, covered: u32, applicable: u32) -> Confidence {
    let reaches = |percent: u32| applicable > 0 && covered * 100 >= percent * applicable;
    if reaches(method.thresholds.high_confidence_percent) {
        Confidence::High
    } else if reaches(method.thresholds.medium_confidence_percent) {
        Confidence::Medium
    } else {
        Confidence::Low
    }
}

impl Method {
    /// The controls that a rank requires, and of which nothing is known.
    pub fn missing_controls(&self, cohort: Cohort, assessment: &Assessment) -> Vec<String> {
        let is_known = |id: &String| {
            let own = self.checks(cohort).filter(|(control, _)| control.id == *id);
            own.filter_map(|(_, check)| assessment.checks.get(&check.id))
                .any(|result| result.state.is_known())
        };
        let required = self.cohorts.get(&cohort).into_iter().flat_map(|it| &it.required_controls);
        required.filter(|id| !is_known(id)).cloned().collect()
    }
}

fn unranked(method: &Method, case: &Case, budgets: &[BudgetResult]) -> BTreeSet<Unranked> {
    let (known, below) = weighted_sum(budgets, |budget| budget.applicable - budget.unknown);
    let floor = u128::from(method.thresholds.evidence_floor_points);
    let lifetime = 0..=i64::from(method.clocks.assessment_days) * DAY;
    [
        (Unranked::BelowEvidenceFloor, known < floor * below),
        (Unranked::AssessmentExpired, !lifetime.contains(&case.at.seconds_since(case.assessed_at))),
    ]
    .into_iter()
    .filter_map(|(reason, holds)| holds.then_some(reason))
    .chain(case.blocked_by.iter().copied())
    .collect()
}

/// Only a test can verify or fail a test check, or an advanced one that documentation can half earn.
fn is_tested(control: &Control, check: &Check, state: State) -> bool {
    state >= State::Verified
        && (check.basis == Basis::RuntimeTest
            || control.advanced && check.basis == Basis::Documentation)
}

fn runtime_tests(decided: &[Decided]) -> BTreeMap<crate::CheckId, bool> {
    decided
        .iter()
        .filter(|d| is_tested(d.control, d.check, d.result.state))
        .map(|d| (d.check.id.clone(), d.result.state == State::Verified))
        .collect()
}
