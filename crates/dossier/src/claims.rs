//! A dossier's results, without its times.

use std::collections::{BTreeMap, BTreeSet};

use recount_method::score::{Confidence, Coverage, Unranked};
use recount_method::{CheckId, State};
use serde::{Deserialize, Serialize};

use crate::findings::Finding;
use crate::{Dossier, Subject};

/// What the publisher says follows from a provider's receipts. It holds no time, so it stays the
/// same from hour to hour; the whole [`Dossier`] is recomputed by whoever reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Claims {
    pub subject: Subject,
    /// The state and the thousandths earned of each check that is not unknown.
    pub checks: BTreeMap<CheckId, (State, u32)>,
    pub score: u32,
    pub ceiling: u32,
    pub confidence: Confidence,
    pub coverage: Coverage,
    pub asserted: u32,
    pub unranked: BTreeSet<Unranked>,
    pub findings: Vec<Finding>,
}

impl Claims {
    pub fn of(dossier: &Dossier) -> Self {
        let assessment = &dossier.assessment;
        let counted = assessment.checks.iter().filter(|(_, result)| result.state != State::Unknown);
        Self {
            subject: dossier.subject.clone(),
            checks: counted
                .map(|(id, result)| (id.clone(), (result.state, result.earned)))
                .collect(),
            score: assessment.score,
            ceiling: assessment.ceiling,
            confidence: assessment.confidence,
            coverage: assessment.coverage,
            asserted: assessment.asserted,
            unranked: assessment.unranked.clone(),
            findings: dossier.findings.clone(),
        }
    }
}
