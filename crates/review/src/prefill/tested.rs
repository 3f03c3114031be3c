//! Runtime tests in a snapshot.

use recount_dossier::Dossier;

use super::entries::finding;
use crate::record::{FAILED_TEST, Snapshot, TestSource, Tested};

pub(super) fn read(dossier: &Dossier, snapshot: &mut Snapshot) {
    let tests = dossier.current_tests().map(|(test, is_asserted)| Tested {
        source: if is_asserted { TestSource::Asserted } else { TestSource::Published },
        test: test.clone(),
    });
    snapshot.set_tests(tests.collect());
}

impl Snapshot {
    /// With a finding for each failure, ahead of the other findings.
    pub(crate) fn set_tests(&mut self, tests: Vec<Tested>) {
        self.tests = tests;
        let found = |it: &Tested| finding(FAILED_TEST, None, &format!("Runtime test {it}"), it);
        let failures: Vec<_> = self.failed_tests().map(found).collect();
        self.findings.retain(|it| it.kind != FAILED_TEST);
        self.findings.splice(..0, failures);
    }
}
