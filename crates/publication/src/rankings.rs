//! The ranking table: one row for each provider, in pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use recount_base::{Digest, Format, is_default, versioned};
use recount_dossier::findings::FindingKind;
use recount_dossier::{Dossier, RequiredStep};
use recount_method::score::{Confidence, Unranked};
use recount_method::{Behaviour, Cohort, ProviderId};
use serde::{Deserialize, Serialize};

pub const PAGE_ROWS: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub id: ProviderId,
    pub name: String,
    pub cohort: Cohort,
    #[serde(default, skip_serializing_if = "is_default")]
    pub publisher: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<String>,
    /// The endpoint, or the exact release.
    pub subject: String,
    /// The UTC date of the last full collection.
    pub assessed_on: String,
    /// Within the cohort. Equal scores share a rank.
    pub rank: Option<u32>,
    /// At the root's `movement_since`, if it had another rank then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous_rank: Option<u32>,
    /// It has a rank, and had none in this cohort at the root's `movement_since`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub newly_ranked: bool,
    pub score: u32,
    pub ceiling: u32,
    pub confidence: Confidence,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unranked: BTreeSet<Unranked>,
    /// The required controls of which nothing is known. The first edition leaves this out, with
    /// `incomplete_steps` and `reviewed`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_controls: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub incomplete_steps: Vec<RequiredStep>,
    /// Thousandths of a point that rest on the operator's word.
    #[serde(default, skip_serializing_if = "is_default")]
    pub asserted: u32,
    /// Those that the collector saw for itself. The first edition leaves this and `stated` out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed: Option<u32>,
    /// Those that are only the provider's own statement.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stated: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: BTreeSet<FindingKind>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub documentation_not_read: bool,
    /// How many checks have a current runtime test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime_tests: u32,
    /// How many of those failed. The first edition leaves this and `runtime_asserted` out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime_failed: u32,
    /// How many, passed or failed, have no published artifact.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime_asserted: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sample: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub badge: bool,
    /// The operator has reviewed that the subject is its publisher's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reviewed: bool,
}

impl Row {
    /// The row, before it has been ranked.
    pub fn of(dossier: &Dossier) -> Self {
        let (entry, assessment) = (&dossier.collection.entry, &dossier.assessment);
        let behaviour = Behaviour::of(dossier.engine);
        let tells = behaviour.publishes_test_artifacts;
        let [(_, asserted_passes), (failed, asserted_failures)] =
            [true, false].map(|passed| if tells { assessment.tested(passed) } else { (0, 0) });
        Self {
            id: entry.id.clone(),
            name: entry.name.clone(),
            cohort: entry.cohort,
            publisher: entry.publisher.as_ref().map(|publisher| publisher.name.clone()),
            category: entry.category.clone(),
            subject: dossier.subject.to_string(),
            assessed_on: dossier.collection.times.assessed_at.date(),
            rank: None,
            previous_rank: None,
            newly_ranked: false,
            score: assessment.score,
            ceiling: assessment.ceiling,
            confidence: assessment.confidence,
            unranked: assessment.unranked.clone(),
            missing_controls: assessment.missing_controls.clone(),
            incomplete_steps: crate::history::named_steps(dossier),
            asserted: assessment.asserted,
            observed: assessment.observed,
            stated: assessment.stated,
            findings: dossier.findings.iter().map(|finding| finding.kind).collect(),
            documentation_not_read: dossier.documentation.read == 0,
            runtime_tests: count(assessment.runtime.len()),
            runtime_failed: failed,
            runtime_asserted: asserted_passes + asserted_failures,
            sample: entry.sample,
            badge: entry.badge,
            reviewed: behaviour.publishes_pages && entry.attributed_publisher().is_some(),
        }
    }

    /// Its rank at the root's `movement_since`, if the root has one.
    pub fn rank_before(&self) -> Option<u32> {
        self.previous_rank.or(self.rank.filter(|_| !self.newly_ranked))
    }

    /// A row that has not moved says nothing, so that a new day leaves its page as it is.
    pub fn move_from(&mut self, before: Option<u32>) {
        self.previous_rank = before.filter(|_| before != self.rank);
        self.newly_ranked = before.is_none() && self.rank.is_some();
    }

    /// For a verifier that lacks the publication before.
    pub fn take_movement(&mut self, published: &Self) {
        (self.previous_rank, self.newly_ranked) = (published.previous_rank, published.newly_ranked);
    }

    pub fn position(&self) -> Position {
        Position { ranked: self.unranked.is_empty(), score: self.score, id: self.id.clone() }
    }
}

/// Where a row stands in its table: the ranked first, then by falling score, then by ID.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Position {
    pub ranked: bool,
    pub score: u32,
    pub id: ProviderId,
}

impl Position {
    fn order(&self) -> impl Ord + '_ {
        (Reverse((self.ranked, self.score)), &self.id)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub format: Format<Page>,
    pub rows: Vec<Row>,
}

versioned!(Page, "recount.rankings", 1);

/// One cohort's table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub ranked: u32,
    pub unranked: u32,
    /// How many ranked providers have each score, from 0 to 100.
    pub distribution: Vec<u32>,
    /// Of 250 rows each, but for the last.
    pub pages: Vec<PageRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PageRef {
    pub digest: Digest,
    pub first: Position,
}

impl Table {
    /// The rank that a score has, or would have, among the ranked.
    pub fn rank_of(&self, score: u32) -> u32 {
        let higher = self.distribution.iter().skip((score as usize).saturating_add(1));
        higher.fold(1, |rank, &count| rank.saturating_add(count))
    }

    /// Which page would hold a row.
    pub fn page_of(&self, position: &Position) -> usize {
        self.pages.partition_point(|page| page.first.order() <= position.order()).saturating_sub(1)
    }
}

/// In both, `own` is the subject's published score if it is ranked: it does not compete with itself.
impl Table {
    pub fn would_rank(&self, score: u32, own: Option<u32>) -> u32 {
        self.rank_of(score).saturating_sub(own.is_some_and(|own| own > score).into()).max(1)
    }

    /// The lowest score that has this rank or a better one.
    pub fn score_for_rank(&self, rank: u32, own: Option<u32>) -> u32 {
        (0..100).find(|&score| self.would_rank(score, own) <= rank).unwrap_or(100)
    }
}

fn count(length: usize) -> u32 {
    length.try_into().unwrap_or(u32::MAX)
}

/// Puts rows in the published order, cohort by cohort, and gives each its rank: 1, 2, 2, 4.
pub fn rank(rows: &mut [Row]) {
    let key = |row: &Row| (row.cohort, Reverse((row.unranked.is_empty(), row.score)));
    rows.sort_unstable_by(|a, b| (key(a), &a.id).cmp(&(key(b), &b.id)));
    for cohort in rows.chunk_by_mut(|a, b| a.cohort == b.cohort) {
        let mut above = 0;
        for tied in cohort.chunk_by_mut(|a, b| key(a) == key(b)) {
            tied.iter_mut().for_each(|row| row.rank = row.unranked.is_empty().then_some(above + 1));
            above += count(tied.len());
        }
    }
}

/// Every cohort's table, asking for the digest of each page in order. `rows` are ranked.
pub fn tables(
    rows: &[Row],
    digest_of: &mut dyn FnMut(&[Row]) -> Digest,
) -> BTreeMap<Cohort, Table> {
    let empty = Table { distribution: vec![0; 101], ..Table::default() };
    let mut tables = BTreeMap::from(Cohort::ALL.map(|cohort| (cohort, empty.clone())));
    for cohort in rows.chunk_by(|a, b| a.cohort == b.cohort) {
        let table = tables.entry(cohort[0].cohort).or_default();
        for row in cohort {
            match table.distribution.get_mut(row.score as usize).filter(|_| row.rank.is_some()) {
                Some(tally) => (*tally, table.ranked) = (*tally + 1, table.ranked + 1),
                None => table.unranked += 1,
            }
        }
        for rows in cohort.chunks(PAGE_ROWS) {
            table.pages.push(PageRef { digest: digest_of(rows), first: rows[0].position() });
        }
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_does_not_compete_with_itself() {
        let mut table = Table { distribution: vec![0; 101], ..Table::default() };
        [90, 70, 70, 40].into_iter().for_each(|score| table.distribution[score] += 1);
        assert_eq!([95, 70, 50, 10].map(|score| table.would_rank(score, None)), [1, 2, 4, 5]);
        assert_eq!([95, 70, 50, 10].map(|score| table.would_rank(score, Some(90))), [1, 1, 3, 4]);
        assert_eq!(
            [1, 2, 3, 4, 5].map(|rank| table.score_for_rank(rank, None)),
            [90, 70, 70, 40, 0]
        );
        assert_eq!(table.score_for_rank(1, Some(90)), 70);
    }
}
