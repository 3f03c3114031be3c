//! Runtime tests, from the public evidence or of the reviewer's own.

use std::fmt;

use recount_dossier::entry::{ScopedTest, TestArtifact};
use recount_runtime::Artifact;
use recount_wording::{ASSERTED, visible};
use serde::{Deserialize, Serialize};

use super::{Review, Snapshot};
use crate::error::Error;

/// The kind of finding.
pub(crate) const FAILED_TEST: &str = "failed_test";
const MAX_ARTIFACTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tested {
    pub source: TestSource,
    pub test: ScopedTest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TestSource {
    /// An entry has its digest, and nothing more.
    Asserted,
    Published,
    /// The review holds its artifact.
    Own,
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ScopedTest { check, passed, action, configuration, by, at, .. } = &self.test;
        let result = match (passed, self.source) {
            (true, TestSource::Asserted) => ASSERTED.to_owned(),
            (false, TestSource::Asserted) => format!("failed ({ASSERTED})"),
            (true, _) => "passed".to_owned(),
            (false, _) => "failed".to_owned(),
        };
        let [action, configuration, by] =
            [action, configuration, by].map(|text| visible(text.trim_end_matches('.')));
        write!(f, "{check}: {result}. {action}. {configuration}. By {by}, {}.", at.date())
    }
}

impl Tested {
    /// Whether it is the same test, no older, and no less well shown.
    pub(crate) fn replaces(&self, other: &Self) -> bool {
        let (new, old) = (&self.test, &other.test);
        (&new.check, &new.action, &new.configuration)
            == (&old.check, &old.action, &old.configuration)
            && new.at >= old.at
            && (self.source != TestSource::Asserted || other.source == TestSource::Asserted)
    }
}

impl Snapshot {
    pub(crate) fn failed_tests(&self) -> impl Iterator<Item = &Tested> {
        self.tests.iter().filter(|it| !it.test.passed)
    }
}

impl Review {
    /// The results that follow from its artifacts, for the snapshot's version. A repeat of the same
    /// test replaces the earlier result.
    pub(crate) fn own_tests(&self) -> Result<Vec<Tested>, Error> {
        if self.artifacts.len() > MAX_ARTIFACTS {
            return Err(Error::file(
                "it holds more than 64 artifacts; remove some that were repeated",
            ));
        }
        let verified = |(held, number): (&TestArtifact, u32)| {
            held.verified().map_err(|why| {
                Error::file(format!("artifact {number}: {}; restore the file", visible(&why)))
            })
        };
        let artifacts = self.artifacts.iter().zip(1..).map(verified);
        let artifacts: Vec<_> = artifacts.collect::<Result<_, _>>()?;
        let mut latest = Vec::<Tested>::new();
        for test in artifacts.iter().filter(|it| self.is_subject_of(it)).flat_map(ScopedTest::of) {
            let tested = Tested { source: TestSource::Own, test };
            latest.retain(|earlier| !tested.replaces(earlier));
            if !latest.iter().any(|later| later.replaces(&tested)) {
                latest.push(tested);
            }
        }
        Ok(latest)
    }

    pub(crate) fn is_subject_of(&self, artifact: &Artifact) -> bool {
        let subject = &self.snapshot.subject;
        (subject.is_exact() || subject.is_local_program())
            && artifact.origin.subject.parse().is_ok_and(|tested| subject.same_as(&tested))
    }

    pub(super) fn check_tests(&self) -> Result<(), Error> {
        let listed = self.snapshot.tests.iter().filter(|it| it.source == TestSource::Own);
        match listed.eq(&self.own_tests()?) {
            true => Ok(()),
            false => Err(Error::file(
                "its own tests are not those that follow from its artifacts; restore the file",
            )),
        }
    }
}
