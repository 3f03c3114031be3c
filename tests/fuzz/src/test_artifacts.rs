//! The input as an artifact of `recount test`, with its digest made right so that it is replayed.

use recount_dossier::entry::ScopedTest;
use recount_runtime::{Artifact, TestResult};

pub fn run(input: &[u8]) {
    let _ = Artifact::verify_file(input);
    let Ok(Artifact { origin, plan, seed, runs, .. }) = serde_json::from_slice(input) else {
        return;
    };
    let text = Artifact::new(origin, plan, seed, runs).to_text();
    let Ok((artifact, judgements)) = Artifact::verify_file(text.as_bytes()) else { return };
    assert_eq!(artifact.to_text(), text);
    assert!(judgements.iter().all(|it| it.reasons.is_empty() == (it.result == TestResult::Passed)));
    assert!(ScopedTest::of(&artifact).len() <= judgements.len());
}
