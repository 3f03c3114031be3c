//! A provider's score over time.

use std::collections::BTreeSet;

use recount_base::{Digest, Time, is_default};
use recount_dossier::movement::{Cause, CheckChange, Movement, RiskyChange};
use recount_dossier::{Dossier, RequiredStep};
use recount_method::Behaviour;
use recount_method::score::{Confidence, Total, Unranked};
use serde::{Deserialize, Serialize};

const MAX_POINTS: usize = 2000;
const FIRST_EDITION_POINTS: usize = 120;
/// Older points keep their causes, and drop the check-by-check detail.
const DETAILED_POINTS: usize = 12;

const MAX_POINT_ITEMS: usize = 500;
const MAX_NAME_BYTES: usize = 200;

/// Where a provider stood from one publication on. A point is added only when something changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HistoryPoint {
    pub at: Time,
    /// That of the publication that added it. Unlike the time, it never goes back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sequence: u64,
    /// The edition's ID.
    pub edition: String,
    /// Its score does not compare with earlier points: the edition or the cohort is another kind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_baseline: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<String>,
    pub score: u32,
    /// How the checks gave that score. The first edition leaves it out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub total: Option<Total>,
    pub confidence: Confidence,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unranked: BTreeSet<Unranked>,
    /// What those reasons are about, as in a row.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_controls: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub incomplete_steps: Vec<RequiredStep>,
    /// Empty for a first listing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub causes: BTreeSet<Cause>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Vec<CheckChange>,
    /// The surfaces whose definitions changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub surfaces: Vec<String>,
    /// The first few of the tools, or other entries, that changed in them. Untrusted text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entries: Vec<String>,
    /// The advisories that match for the first time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisories: Vec<String>,
    /// The first few risky changes of a new release.
    #[serde(default, skip_serializing_if = "is_default")]
    pub release: Vec<RiskyChange>,
    /// On the oldest point of a full history, the seal of the points that have gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub earlier: Option<Digest>,
}

impl HistoryPoint {
    pub(crate) fn new(
        (edition, sequence): (&str, u64),
        dossier: &Dossier,
        movement: Movement,
        new_baseline: bool,
    ) -> Self {
        Self {
            at: dossier.at,
            sequence,
            edition: edition.to_owned(),
            new_baseline,
            version: dossier.subject.version().map(str::to_owned),
            score: dossier.assessment.score,
            total: total_of(dossier),
            confidence: dossier.assessment.confidence,
            unranked: dossier.assessment.unranked.clone(),
            missing_controls: dossier.assessment.missing_controls.clone(),
            incomplete_steps: named_steps(dossier),
            causes: movement.causes,
            checks: movement.checks,
            surfaces: movement.surfaces,
            entries: movement.entries,
            advisories: movement.advisories,
            release: movement.release,
            earlier: None,
        }
    }

    /// The point that follows this one when the provider is no longer listed.
    pub(crate) fn left(&self, at: Time, sequence: u64) -> Self {
        Self {
            at,
            sequence,
            new_baseline: false,
            causes: BTreeSet::from([Cause::Left]),
            checks: Vec::new(),
            surfaces: Vec::new(),
            entries: Vec::new(),
            advisories: Vec::new(),
            release: Vec::new(),
            earlier: None,
            ..self.clone()
        }
    }

    /// Extends a seal by this point. The checks are left out, because older points drop them.
    pub(crate) fn seal(&self, before: Option<Digest>) -> Digest {
        Digest::of(&Self { checks: Vec::new(), earlier: before, ..self.clone() })
    }

    /// Whether this is where the dossier stands.
    pub fn describes(&self, dossier: &Dossier) -> bool {
        let assessment = &dossier.assessment;
        (self.score, self.confidence, &self.unranked)
            == (assessment.score, assessment.confidence, &assessment.unranked)
            && (self.total, &self.missing_controls)
                == (total_of(dossier), &assessment.missing_controls)
            && self.version.as_deref() == dossier.subject.version()
            && self.at <= dossier.at
    }
}

fn total_of(dossier: &Dossier) -> Option<Total> {
    Behaviour::of(dossier.engine).explains_results.then(|| Total::of(&dossier.assessment.budgets))
}

/// The incomplete steps, under an edition that publishes them.
pub(crate) fn named_steps(dossier: &Dossier) -> Vec<RequiredStep> {
    dossier.incomplete_steps().filter(|_| Behaviour::of(dossier.engine).explains_results).collect()
}

/// Whether it is no larger than a publisher's own can be, so that a reader may hold on to it.
pub fn is_within_limits(history: &[HistoryPoint]) -> bool {
    let is_small = |point: &HistoryPoint| {
        let lists = [&point.surfaces, &point.entries, &point.advisories, &point.missing_controls];
        let changes = point.release.iter().map(|change| &change.subject);
        let mut names = lists
            .into_iter()
            .flatten()
            .chain(changes)
            .chain(&point.version)
            .chain([&point.edition]);
        lists.map(Vec::len).into_iter().fold(
            point.checks.len().max(point.release.len()).max(point.incomplete_steps.len()),
            usize::max,
        ) <= MAX_POINT_ITEMS
            && names.all(|name| name.len() <= MAX_NAME_BYTES)
    };
    history.len() <= MAX_POINTS && history.iter().all(is_small)
}

/// Leaves out the points that were dated by a clock which was later set back past them.
pub fn in_order_of_time(history: &[HistoryPoint]) -> Vec<HistoryPoint> {
    let mut points: Vec<HistoryPoint> = Vec::new();
    for point in history {
        points.truncate(points.partition_point(|earlier| earlier.at <= point.at));
        points.push(point.clone());
    }
    points
}

pub(crate) fn append(behaviour: Behaviour, history: &mut Vec<HistoryPoint>, point: HistoryPoint) {
    history.push(point);
    let most = if behaviour.keeps_whole_history { MAX_POINTS } else { FIRST_EDITION_POINTS };
    while history.len() > most {
        let gone = history.remove(0);
        history[0].earlier = behaviour.keeps_whole_history.then(|| gone.seal(gone.earlier));
    }
    history.iter_mut().rev().skip(DETAILED_POINTS).for_each(|old| old.checks.clear());
}
