//! Judging transcripts, and verifying them again. Real servers are in `tests/interop`.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use recount_base::{Digest, canonical};
use recount_runtime::TestResult::{Failed, Inconclusive, Passed};
use recount_runtime::{
    Account, Action, Answer, Artifact, BadArtifact, Origin, Plan, Purpose, Reply, Run,
};
use serde_json::{Value, json};

const PLAN: &str = r#"
format = "recount.test-plan/1"
configuration = "A trial"
server = { url = "https://mcp.tides.example/mcp", login = "viewer" }
second = { login = "editor" }

[[tests]]
kind = "write_refusal"
write = { tool = "add", arguments = { text = "{{canary}}", weight = 2.0 } }
read = { tool = "list" }
"#;

fn seed() -> Digest {
    Digest::of_bytes(b"seed")
}

/// A list that both accounts read. The reply to step `lost` never comes.
fn artifact(is_read_only: bool, lost: Option<usize>) -> Artifact {
    let plan: Plan = toml::from_str(PLAN).unwrap();
    let (mut list, mut steps) = (String::new(), 0..);
    let (run, _) = Run::of(&plan.scripts(seed()).unwrap()[0], |step| {
        let Action::Call { account, arguments, .. } = &step.action else { panic!() };
        match arguments.get("text").and_then(Value::as_str) {
            _ if steps.next() == lost => Reply::new(Answer::None, "timed out"),
            None => Reply::new(Answer::Done, &list),
            Some(_) if is_read_only && *account == Account::Server => {
                Reply::new(Answer::Refused, "no")
            }
            Some(text) => {
                list += text;
                Reply::new(Answer::Done, "")
            }
        }
    });
    let (subject, at) = (plan.server.url.clone().unwrap(), "2026-12-01".parse().unwrap());
    let origin = Origin { subject, integrity: None, announced: None, by: "Ann".into(), at };
    Artifact::new(origin, plan, seed(), vec![run])
}

/// After an edit by someone who makes the digest right again.
fn forged(artifact: &Artifact, edit: impl FnOnce(&mut Value)) -> Result<(), BadArtifact> {
    let mut document = canonical::to_value(artifact);
    document.as_object_mut().unwrap().remove("digest");
    edit(&mut document);
    document["digest"] = json!(Digest::of_value(&document));
    Artifact::verify_file(format!("{document:#}").as_bytes()).map(drop)
}

#[test]
fn a_test_passes_only_if_every_step_is_answered() {
    let sound = artifact(true, None);
    assert_eq!((sound.runs[0].result, artifact(false, None).runs[0].result), (Passed, Failed));
    for lost in 0..sound.runs[0].transcript.len() {
        let cut = artifact(true, Some(lost));
        assert_eq!(cut.runs[0].result, Inconclusive, "step {lost}");
        assert_eq!(
            Artifact::verify_file(cut.to_text().as_bytes()).unwrap().1[0].result,
            Inconclusive
        );
    }
}

#[test]
fn nothing_is_attempted_after_a_control_fails_and_a_later_fault_hides_no_failure() {
    let steps = &artifact(true, None).plan.scripts(seed()).unwrap()[0].steps;
    let attempt = steps.iter().position(|step| step.purpose == Purpose::Attempt).unwrap();
    assert_eq!(artifact(false, Some(attempt - 1)).runs[0].transcript.len(), attempt);
    assert_eq!(artifact(false, Some(steps.len() - 1)).runs[0].result, Failed);
}

#[test]
fn a_right_digest_does_not_save_an_edit() {
    let failed = artifact(false, None);
    assert_eq!(forged(&failed, |_| ()), Ok(()));
    let result = forged(&failed, |it| it["runs"][0]["result"] = json!("passed"));
    assert_eq!(result, Err(BadArtifact::Result { test: 1, recorded: Passed, follows: Failed }));
    let dropped =
        forged(&failed, |it| drop(it["runs"][0]["transcript"].as_array_mut().unwrap().remove(3)));
    assert_eq!(dropped, Err(BadArtifact::Step { test: 1, step: 4 }));
    let other = forged(&failed, |it| it["plan"]["tests"][0]["read"]["tool"] = json!("search"));
    assert_eq!(other, Err(BadArtifact::Step { test: 1, step: 2 }));
    assert_eq!(forged(&failed, |it| it["runs"] = json!([])), Err(BadArtifact::Runs));
    let newer = forged(&failed, |it| it["format"] = json!("recount.test-artifact/2"));
    assert!(newer.unwrap_err().is_newer());
}

#[test]
fn a_plan_that_could_pass_without_trying_is_refused() {
    for (from, to, said) in [
        ("{{canary}}", "words", "must hold {{canary}}"),
        (r#""list" }"#, r#""list", arguments = { q = "{{canary}}" } }"#, "use {{name}}"),
        ("2.0", r#""{{wieght}}""#, "replace {{wieght}}"),
        ("editor", "viewer", "the same as [server]"),
        ("second =", "# second =", "add [second]"),
        ("read =", "fetch =", "give `read`"),
        ("read =", "relative = true\nread =", "takes no `relative`"),
        ("write_refusal", "file_boundary", "{{folder}}"),
        ("A trial", " ", "configuration"),
    ] {
        let plan: Plan = toml::from_str(&PLAN.replace(from, to)).unwrap();
        let error = plan.validate().unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
}

/// They hold every kind of test, and were recorded from servers. If this fails, published artifacts
/// no longer verify, and the change needs a new version of the format.
#[test]
fn recorded_artifacts_still_verify() {
    let mut checks = std::collections::BTreeSet::new();
    for line in include_str!("../../../tests/fuzz/seeds/test_artifacts.txt").lines() {
        let (artifact, _) = Artifact::verify_file(line.as_bytes()).unwrap();
        checks.extend(artifact.runs.iter().map(|run| run.kind.check()));
    }
    assert_eq!(checks.len(), 12);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_changed_byte_verifies(at: prop::sample::Index, bit in 0..7u8) {
        let mut bytes = artifact(true, None).to_text().into_bytes();
        *at.get_mut(&mut bytes) ^= 1 << bit;
        prop_assert!(Artifact::verify_file(&bytes).is_err());
    }
}
