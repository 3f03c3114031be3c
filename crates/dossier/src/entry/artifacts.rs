//! The artifacts that an entry publishes, and the tests that follow from them.

use recount_base::Digest;
use recount_method::CheckId;
use recount_runtime::{Artifact, TestResult};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Entry, PackageRef, Problems, ScopedTest};

const MAX_BYTES: usize = 512 << 10;

/// The record of a run of `recount test`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TestArtifact {
    pub digest: Digest,
    /// A `recount.test-artifact` document, as text, since TOML has no null.
    pub text: String,
}

impl TestArtifact {
    pub fn of(artifact: &Artifact) -> Self {
        Self { digest: artifact.digest, text: artifact.to_text() }
    }

    /// The artifact, if its results follow from its transcripts.
    pub fn verified(&self) -> Result<Artifact, String> {
        let (artifact, _) = Artifact::verify(&self.text).map_err(|it| it.to_string())?;
        let is_named = artifact.digest == self.digest;
        is_named.then_some(artifact).ok_or_else(|| "`digest` is not the artifact's own".to_owned())
    }
}

impl ScopedTest {
    /// One for each test that passed or failed. An inconclusive one settles nothing.
    pub fn of(artifact: &Artifact) -> Vec<Self> {
        let Artifact { plan, origin, .. } = artifact;
        let package = origin.subject.parse::<PackageRef>().ok();
        let runs = plan.tests.iter().zip(&artifact.runs);
        runs.filter(|(_, run)| run.result != TestResult::Inconclusive)
            .map(|(test, run)| Self {
                check: CheckId::known(test.kind.check()),
                passed: run.result == TestResult::Passed,
                action: plan.action(test),
                configuration: plan.configuration.clone(),
                by: origin.by.clone(),
                at: origin.at,
                version: package.as_ref().and_then(|it| it.exact_version()).map(str::to_owned),
                artifact: artifact.digest,
            })
            .collect()
    }
}

impl Entry {
    /// Whether the artifact is of this entry's endpoint, or of an exact release of its package.
    pub fn is_subject_of(&self, artifact: &Artifact) -> bool {
        let tested = &artifact.origin.subject;
        if let Some(endpoint) = &self.endpoint {
            return Url::parse(tested).is_ok_and(|url| url == *endpoint);
        }
        tested.parse::<PackageRef>().ok().zip(self.package.as_ref()).is_some_and(|(tested, own)| {
            (tested.registry(), tested.name()) == (own.registry(), own.name())
                && tested.exact_version().is_some()
        })
    }

    /// The tests that its artifacts bear out.
    pub(crate) fn recomputed_tests(&self) -> Vec<ScopedTest> {
        let artifacts = self.artifacts.iter().filter(|_| self.artifacts_fit());
        artifacts.flat_map(|held| self.tests_in(held).unwrap_or_default()).collect()
    }

    fn artifacts_fit(&self) -> bool {
        self.artifacts.len() <= self.tests.len()
            && self.artifacts.iter().map(|it| it.text.len()).sum::<usize>() <= MAX_BYTES
    }

    fn tests_in(&self, held: &TestArtifact) -> Result<Vec<ScopedTest>, String> {
        let artifact = held.verified()?;
        let tests = self.is_subject_of(&artifact).then(|| ScopedTest::of(&artifact));
        tests.ok_or_else(|| "it is about another server".to_owned())
    }

    /// Every result of a run is listed, so that a failure cannot be left out beside a pass.
    pub(super) fn check_artifacts(&self, problems: &mut Problems) {
        if !self.artifacts_fit() {
            let message =
                "are over 512 KiB, or more than the tests; remove old ones, each with its tests";
            return problems.require(false, "artifacts", message);
        }
        for (index, held) in self.artifacts.iter().enumerate() {
            let listed: Vec<_> =
                self.tests.iter().filter(|it| it.artifact == held.digest).collect();
            let problem = match self.tests_in(held) {
                Err(problem) => problem,
                Ok(tests)
                    if !tests.is_empty()
                        && tests.iter().all(|test| listed.contains(&test))
                        && listed.iter().all(|test| tests.contains(test)) =>
                {
                    continue;
                }
                Ok(_) => "the tests that name it are not those that follow from it".to_owned(),
            };
            let remedy = "remove it with its tests, and add it again with `recount test add`";
            problems.require(false, &format!("artifacts.{index}"), &format!("{problem}; {remedy}"));
        }
    }
}
