//! No edit approves a server, or drops a failure, by accident.

use recount_review::decision::{Outcome, Standing};

use super::*;

fn without_credential(text: &str) -> String {
    let intake = Intake { auth: Some(Auth::None), ..parsed(text).intake };
    edited(text, &[Edit::Intake(Box::new(intake))])
}

#[test]
fn a_failure_outlasts_the_intake_that_called_for_its_item() {
    let complete = completed(&started(intake(ENDPOINT, Reach::Public)));
    let applies = |text: &str| status(text).items.iter().any(|it| it.id == "audience_binding");
    assert!(!applies(&without_credential(&complete)));
    let failed = without_credential(&edited(&complete, &[answer("audience_binding", State::Fail)]));
    assert_eq!(status(&failed).outcome, Outcome::Rejected);
    assert_eq!(state(&failed, "audience_binding"), State::Fail);
}

#[test]
fn lifting_a_later_failure_does_not_bring_the_approval_back() {
    let approved = released(intake(PACKAGE, Reach::Internal));
    assert_eq!(status(&approved).standing, Standing::Current);
    let failed = edited(&approved, &[answer("right_publisher", State::Fail)]);
    let lifted = edited(&failed, &[answer("right_publisher", State::Pass)]);
    assert_eq!(status(&lifted).standing, Standing::Unsigned);
}

#[test]
fn only_a_package_without_a_version_can_be_given_one() {
    let open = started(intake("npm:@tides/mcp", Reach::Internal));
    assert!(tried(&open, Edit::Pin("^1.2".into())).is_err());
    let pinned = edited(&open, &[Edit::Pin("1.2.0".into())]);
    assert_eq!(parsed(&pinned).intake.subject.to_string(), PACKAGE);
    assert!(tried(&pinned, Edit::Pin("1.3.0".into())).is_err());
    assert!(tried(&started(intake(ENDPOINT, Reach::Public)), Edit::Pin("1.2.0".into())).is_err());
}

#[test]
fn plain_http_is_warned_of_unless_it_stays_on_this_machine() {
    let warnings = |url| status(&started(intake(url, Reach::Public))).warnings.len();
    let urls = ["http://mcp.tides.example/mcp", "http://localhost:3000/mcp", ENDPOINT];
    assert_eq!(urls.map(warnings), [1, 0, 0]);
}

#[test]
fn a_signature_outlasts_the_masking_of_its_url_but_no_other_change() {
    let text = include_str!("signed_unmasked.toml");
    assert!(!parsed(text).intake.subject.to_string().contains("q7Zx2Lm9Rt4Vb8Nc"));
    for text in [text, &edited(text, &[answer("kill_path", State::Pass)])] {
        assert_eq!(status(text).exception_until, Some(day("2027-01-15")));
    }
    assert_eq!(status(&text.replace("q7Zx", "q8Zx")).exception_until, None);
}
