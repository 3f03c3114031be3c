use recount_base::Digest;
use recount_dossier::entry::{ScopedTest, TestArtifact};
use recount_method::Reason::*;
use recount_method::{Rulebook, State};
use recount_runtime::{Artifact, Origin};
use serde_json::{Value, json};

use crate::Case;

const REPLAY: &str = "MCP-APR-003/REPLAY";

fn test(action: &str, passed: bool, at: &str, version: &str) -> Value {
    json!({"check": REPLAY, "passed": passed, "action": action, "configuration": "default", "by": "Ann",
        "at": at, "version": version, "artifact": Digest::of_bytes(b"")})
}

fn tested<const N: usize>(tests: [Value; N]) -> Case {
    Case::package().set("/entry/tests", tests.to_vec())
}

#[test]
fn a_test_speaks_for_its_own_release_only() {
    Case::package().leaves_unknown(REPLAY, NotTested);
    Case::hosted().leaves_unknown("DEPLOYED_VERSION", NoEvidence);
    tested([test("Replay", true, "2026-11-01", "2.0.0")]).verifies(REPLAY, 2);
    tested([test("Replay", true, "2026-11-01", "1.0.0")])
        .leaves_unknown(REPLAY, OtherReleaseTested);
}

#[test]
fn only_a_repeat_of_the_same_test_replaces_a_failure() {
    let failure = || test("Replay", false, "2026-10-01", "2.0.0");
    tested([failure(), test("Replay", true, "2026-11-01", "2.0.0")]).verifies(REPLAY, 2);
    tested([failure(), test("Replay later", true, "2026-11-01", "2.0.0")])
        .fails(REPLAY, TestFailed);
}

/// A recorded run in which the replay check alone failed, as if it had been of this subject.
fn recorded(subject: &str) -> (Vec<Value>, Value) {
    let lines = include_str!("../../../../tests/fuzz/seeds/test_artifacts.txt").lines();
    let mut all = lines.map(|line| Artifact::verify_file(line.as_bytes()).unwrap().0);
    let Artifact { origin, plan, seed, runs, .. } = all.find(|it| it.runs.len() == 8).unwrap();
    let origin = Origin { subject: subject.into(), at: "2026-10-01".parse().unwrap(), ..origin };
    let artifact = Artifact::new(origin, plan, seed, runs);
    let tests = ScopedTest::of(&artifact).iter().map(|it| json!(it)).collect();
    (tests, json!([TestArtifact::of(&artifact)]))
}

#[test]
fn a_failure_with_an_artifact_cannot_be_dropped_or_asserted_away() {
    let own = Case::package().dossier().subject.to_string();
    let case = |(tests, artifacts): (Vec<Value>, Value)| {
        Case::package().set("/entry/tests", tests).set("/entry/artifacts", artifacts)
    };
    let problems = |case: Case| {
        let problems = case.dossier().collection.entry.inadmissible(Rulebook::current().method());
        problems.into_iter().map(|it| it.message).collect::<String>()
    };
    let (mut tests, artifacts) = recorded(&own);
    assert_eq!(problems(case(recorded(&own))), "");
    assert!(problems(case(recorded("npm:another@2.0.0"))).contains("another server"));
    case(recorded(&own.replace("2.0.0", "1.0.0"))).leaves_unknown(REPLAY, OtherReleaseTested);

    let passes = tests.iter().filter(|it| it["passed"] == true).cloned().collect();
    assert!(problems(case((passes, artifacts.clone()))).contains("not those that follow"));

    let mut typed = tests.iter().find(|it| it["check"] == REPLAY).unwrap().clone();
    (typed["passed"], typed["at"]) = (json!(true), json!("2026-11-01"));
    typed["artifact"] = json!(Digest::of_bytes(b""));
    tests.push(typed);
    let assessment = case((tests, artifacts)).dossier().assessment;
    assert_eq!((assessment.tested(true), assessment.tested(false)), ((7, 0), (1, 0)));
    assert_eq!(assessment.score, Case::package().dossier().assessment.score);
}

#[test]
fn an_exclusion_expires_like_other_evidence() {
    let excluded = |at| {
        Case::hosted().set(
            "/entry/exclusions",
            json!([{"check": "MCP-MNT-003", "reason": "No package", "reviewed_at": at}]),
        )
    };
    excluded("2026-06-04").gives("MNT-003", State::NotApplicable, 0, None);
    excluded("2026-06-03").leaves_unknown("MNT-003", Expired);
}
