//! One subject's entry, receipts, evidence and assessment, as one self-contained document.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::{Digest, Format, Time, canonical, versioned};
use recount_definitions::ListKind;
use recount_method::edition::Method;
use recount_method::score::{Assessment, Case, Judge, Scenario, ScenarioCheck, Unranked};
use recount_method::{Evidence, Rulebook, State, score};
use serde::{Deserialize, Serialize};

use crate::Subject;
use crate::advisory::{AdvisoryMatch, TreeMatch};
use crate::collection::Collection;
use crate::derive::{self, RequiredStep};
use crate::entry::ScopedTest;
use crate::findings::{self, CatchAllStatus, Finding};
use crate::receipt::{ListReading, ListStatus};

/// All but `collection` follows from it, under `edition` and at `at`. It holds no prose of ours, so
/// a verifier compares all of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Dossier {
    pub format: Format<Dossier>,
    /// In a file, the digest of the document without this member.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    pub engine: u32,
    /// The edition's fingerprint.
    pub edition: Digest,
    pub at: Time,
    pub collection: Collection,
    pub subject: Subject,
    pub evidence: Vec<Evidence>,
    pub steps: BTreeMap<RequiredStep, bool>,
    /// The advisories that affect this subject or an earlier release.
    pub advisories: Vec<AdvisoryMatch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dependencies: Option<TreeMatch>,
    pub documentation: PagesRead,
    pub catch_all: CatchAllStatus,
    pub findings: Vec<Finding>,
    pub assessment: Assessment,
}

versioned!(Dossier, "recount.dossier", 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PagesRead {
    pub tried: u32,
    /// With none, "documentation not read" belongs beside the score.
    pub read: u32,
}

impl Dossier {
    /// The whole pure half for one subject: receipts to evidence, findings and an assessment.
    pub fn assess(rulebook: &Rulebook, collection: Collection, at: Time) -> Self {
        let subject = collection.subject();
        let derived = derive::derive(rulebook, &collection, &subject, at);
        let case = Case {
            cohort: collection.entry.cohort,
            at,
            assessed_at: collection.times.assessed_at,
            blocked_by: &derived.blocked_by,
            evidence: &derived.evidence,
        };
        let assessment = score::assess(rulebook.method(), &case);

        let definitions = collection.definitions.iter();
        let mut found: Vec<_> =
            definitions.flat_map(|d| findings::in_definitions(rulebook.scanner(), d)).collect();
        found.extend(findings::in_receipts(rulebook, &collection, &derived, at));
        let tools = list(&collection, ListKind::Tools);
        let pages = collection.receipts.pages().map(|(_, _, outcome)| outcome.content().is_some());

        Self {
            format: Format::default(),
            digest: None,
            engine: rulebook.method().engine,
            edition: rulebook.fingerprint(),
            at,
            subject,
            evidence: derived.evidence,
            steps: derived.steps,
            advisories: derived.advisories.map(|judgement| judgement.matches).unwrap_or_default(),
            dependencies: derived.dependencies,
            documentation: pages.fold(PagesRead { tried: 0, read: 0 }, |sum, read| PagesRead {
                tried: sum.tried + 1,
                read: sum.read + u32::from(read),
            }),
            catch_all: CatchAllStatus::of(
                &found,
                tools.is_some_and(|t| t.status == ListStatus::Complete),
            ),
            findings: findings::bounded(found),
            assessment,
            collection,
        }
    }

    /// The bytes of the download: canonical, with its digest inside.
    pub fn to_file(&self) -> Vec<u8> {
        let mut document = Self { digest: None, ..self.clone() };
        document.digest = Some(Digest::of(&document));
        canonical::serialize(&document)
    }

    /// How a list was read; nothing if the opening exchange never got that far.
    pub fn list(&self, kind: ListKind) -> Option<&ListReading> {
        list(&self.collection, kind)
    }

    pub fn incomplete_steps(&self) -> impl Iterator<Item = RequiredStep> {
        self.steps.iter().filter(|(_, is_done)| !**is_done).map(|(step, _)| *step)
    }

    /// The evidence that decided a check. `method` is that of the dossier's edition.
    pub fn counted(&self, method: &Method, check: &str) -> Option<&Evidence> {
        let cohort = self.collection.entry.cohort;
        let (control, check) = method.check(cohort, check)?;
        Judge { method, cohort, at: self.at }.decide(control, check, &self.evidence).1
    }

    /// The tests behind its runtime assurance, each with whether it is only asserted.
    pub fn current_tests(&self) -> impl Iterator<Item = (&ScopedTest, bool)> {
        self.collection.entry.tests.iter().filter_map(|test| {
            let state = if test.passed { State::Verified } else { State::Failed };
            let evidence = self.evidence.iter().find(|it| {
                (&it.check, it.state, it.observed_at) == (&test.check, state, test.at)
                    && it.quote.as_ref() == Some(&test.action)
            })?;
            let counts = self.assessment.runtime.get(&test.check) == Some(&test.passed);
            counts.then_some((test, evidence.asserted))
        })
    }

    /// A scenario that gives this dossier's assessment, as a start for "what if".
    pub fn scenario(&self, method: &Method) -> Scenario {
        let counted =
            self.assessment.checks.keys().filter_map(|id| self.counted(method, id.as_str()));
        let not_from_states = BTreeSet::from([
            Unranked::ActiveCompromise,
            Unranked::AffectedRelease,
            Unranked::AssessmentIncomplete,
        ]);
        Scenario {
            assessed_at: Some(self.collection.times.assessed_at),
            blocked_by: &self.assessment.unranked & &not_from_states,
            checks: counted
                .filter(|item| item.state != State::Unknown)
                .map(|item| (item.check.clone(), ScenarioCheck::from_evidence(item)))
                .collect(),
            ..Scenario::blank(self.collection.entry.cohort, self.at)
        }
    }
}

fn list(collection: &Collection, kind: ListKind) -> Option<&ListReading> {
    collection.receipts.endpoint.as_ref()?.observed.lists.get(&kind)
}
