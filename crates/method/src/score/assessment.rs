//! What scoring gives. Shares are thousandths, rounded down; points earned are thousandths too.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::{Time, is_default};
use serde::{Deserialize, Serialize};

use crate::{CheckId, Reason, State};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    pub score: u32,
    /// The score if every unknown baseline check were verified in full.
    pub ceiling: u32,
    pub confidence: Confidence,
    pub coverage: Coverage,
    /// Captured as a share of known.
    pub capture_completeness: u32,
    /// The known share of the whole catalog, advanced checks included.
    pub catalog_known: u32,
    /// Thousandths of a baseline point that rest on the operator's word.
    pub asserted: u32,
    /// Those that the collector saw for itself. The first edition leaves this and `stated` out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed: Option<u32>,
    /// Those that are only the provider's own statement.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stated: Option<u32>,
    /// Empty if the subject may rank.
    pub unranked: BTreeSet<Unranked>,
    /// The required controls of which nothing is known. The first edition leaves them out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_controls: Vec<String>,
    /// Runtime assurance: each tested check, and whether it passed. Empty means "Not tested".
    pub runtime: BTreeMap<CheckId, bool>,
    pub budgets: Vec<BudgetResult>,
    /// Every check of the cohort, advanced ones too.
    pub checks: BTreeMap<CheckId, CheckResult>,
}

/// What the earned baseline points rest on, in thousandths of a point. The three add up to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    pub observed: u32,
    pub stated: u32,
    pub asserted: u32,
}

/// How the baseline checks add up. The score is 100 × `counted` ÷ `weight`, rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Total {
    /// Thousandths of a point.
    pub earned: u32,
    /// The points that are not excluded.
    pub applicable: u32,
    /// The thousandths that are left once each budget is scaled to its weight, rounded down.
    pub counted: u32,
    pub weight: u32,
}

impl Total {
    pub fn of(budgets: &[BudgetResult]) -> Self {
        let sum = |part: fn(&BudgetResult) -> u32| budgets.iter().map(part).sum();
        let (above, below) = super::weighted_sum(budgets, |budget| budget.earned);
        Self {
            earned: sum(|budget| budget.earned),
            applicable: sum(|budget| budget.applicable),
            counted: (above / below).try_into().unwrap_or(u32::MAX),
            weight: sum(|budget| budget.weight),
        }
    }

    /// The score before it is rounded, in thousandths. Rounded down, so that it never shows a half
    /// that the score did not reach.
    pub fn unrounded(self) -> u32 {
        self.counted.saturating_mul(100).checked_div(self.weight).unwrap_or(0)
    }
}

impl Assessment {
    /// How many checks a runtime test has passed, or failed, and how many of those tests are only
    /// asserted.
    pub fn tested(&self, passed: bool) -> (u32, u32) {
        let checks = self.runtime.iter().filter(|(_, result)| **result == passed);
        checks.fold((0, 0), |(all, asserted), (id, _)| {
            (all + 1, asserted + u32::from(self.checks.get(id).is_none_or(|it| it.asserted)))
        })
    }

    /// Under any edition.
    pub fn support(&self) -> Support {
        let earned_as = |state| {
            let baseline =
                self.checks.values().filter(|result| !result.advanced && !result.asserted);
            baseline.filter(|result| result.state == state).map(|result| result.earned).sum()
        };
        Support {
            observed: earned_as(State::Verified),
            stated: earned_as(State::Documented),
            asserted: self.asserted,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// Shares of the applicable baseline points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Coverage {
    /// Verified, documented or failed.
    pub known: u32,
    /// Known, and backed by a qualified receipt.
    pub captured: u32,
    pub verified: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unranked {
    ActiveCompromise,
    AffectedRelease,
    AssessmentExpired,
    AssessmentIncomplete,
    BelowEvidenceFloor,
    MissingRequiredEvidence,
}

impl Unranked {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ActiveCompromise => "active_compromise",
            Self::AffectedRelease => "affected_release",
            Self::AssessmentExpired => "assessment_expired",
            Self::AssessmentIncomplete => "assessment_incomplete",
            Self::BelowEvidenceFloor => "below_evidence_floor",
            Self::MissingRequiredEvidence => "missing_required_evidence",
        }
    }
}

/// One budget's baseline checks, added up. All but `earned` are whole points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct BudgetResult {
    pub id: String,
    /// The lesser of the budget and `applicable`.
    pub weight: u32,
    pub applicable: u32,
    pub earned: u32,
    pub failed: u32,
    pub unknown: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CheckResult {
    /// The state that counted.
    pub state: State,
    pub points: u32,
    pub earned: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<Reason>,
    /// Beside the score, not in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advanced: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub captured: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asserted: bool,
    /// The last moment at which the evidence counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
}

/// Thousandths as a short decimal: 1500 is `1.5`, and 8000 is `8`.
pub fn decimal(thousandths: u32) -> String {
    let written = format!("{}.{:03}", thousandths / 1000, thousandths % 1000);
    written.trim_end_matches('0').trim_end_matches('.').to_owned()
}
