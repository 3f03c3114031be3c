//! Adding the reviewer's own runtime tests.

use recount_dossier::entry::{ScopedTest, TestArtifact};
use recount_runtime::Artifact;
use recount_wording::{listing, visible};

use super::editor::Editor;
use crate::error::{Error, require};
use crate::record::{Action, TestSource};

impl Editor<'_> {
    pub(super) fn add_tests(&mut self, artifact: &Artifact) -> Result<(), Error> {
        let (snapshot, origin) = (&self.review.snapshot, &artifact.origin);
        require!(
            self.review.is_subject_of(artifact),
            "the artifact is about {}, and the review is of {}; test that very version, or for a local program give its `name` in the plan",
            visible(&origin.subject),
            snapshot.subject
        );
        require!(
            !origin.integrity.iter().any(|hash| snapshot.excludes(hash)),
            "the release that was tested has another integrity hash than the reviewed one; check the review again, and repeat the test"
        );
        if self.review.artifacts.iter().any(|held| held.digest == artifact.digest) {
            return Ok(());
        }
        self.review.artifacts.push(TestArtifact::of(artifact));
        self.note_own_tests()?;
        let results = ScopedTest::of(artifact).into_iter().map(|test| {
            format!("{} {}", test.check, if test.passed { "passed" } else { "failed" })
        });
        self.log(Action::Snapshot, format!("runtime tests: {}", listing(results)));
        Ok(())
    }

    pub(super) fn note_own_tests(&mut self) -> Result<(), Error> {
        let public = self.review.snapshot.tests.iter().filter(|it| it.source != TestSource::Own);
        let tests = public.cloned().chain(self.review.own_tests()?).collect();
        self.review.snapshot.set_tests(tests);
        Ok(())
    }
}
