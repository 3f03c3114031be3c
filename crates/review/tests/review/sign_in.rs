//! The items that a sign-in settles.

use recount_review::record::State::{Fail, Open, Pass};

use super::*;

/// A capture with a sound sign-in, but for these members.
fn signed_in(changes: Value) -> Capture {
    let mut seen = json!({"at": "2026-12-01T00:00:00Z", "issuer": "https://id.tides.example", "client": "dynamic",
        "s256": true, "iss": true, "asked": ["read"], "granted": ["read"], "lifetime": 600, "rotation": "rotates"});
    seen.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Capture { sign_in: Some(serde_json::from_value(seen).unwrap()), ..capture(tools()) }
}

fn trial(result: &str, answer: &str) -> Value {
    json!({"result": result, "answer": answer, "at": "2026-12-01T00:00:00Z"})
}

fn review(capture: &Capture) -> String {
    let intake = Intake { scopes: ["read".to_owned()].into(), ..intake(ENDPOINT, Reach::Write) };
    edit::start(intake, from(capture), ann()).unwrap()
}

#[test]
fn only_what_was_seen_whole_is_settled() {
    for (item, changes, expected) in [
        ("token_lifetime", json!({"lifetime": 3600}), Pass),
        ("token_lifetime", json!({"lifetime": 3601}), Open),
        ("token_lifetime", json!({"lifetime": 86_399}), Open),
        ("token_lifetime", json!({"lifetime": 86_400}), Fail),
        ("token_lifetime", json!({"lifetime": null}), Open),
        ("token_lifetime", json!({"lifetime": null, "rotation": "stays"}), Fail),
        ("token_lifetime", json!({"rotation": "stays", "confidential": true}), Open),
        ("token_lifetime", json!({"rotation": "unknown"}), Open),
        ("token_lifetime", json!({"rotation": "no_refresh_token"}), Pass),
        ("pkce_and_issuer", json!({}), Pass),
        ("pkce_and_issuer", json!({"iss": false}), Fail),
        ("pkce_and_issuer", json!({"iss": null}), Open),
        ("pkce_and_issuer", json!({"s256": false}), Open),
        ("client_registration", json!({}), Open),
        ("client_registration", json!({"client": "registered"}), Pass),
        ("scopes", json!({"granted": ["read", "offline_access"]}), Pass),
        ("scopes", json!({"granted": ["read", "admin"]}), Open),
        ("scopes", json!({"granted": []}), Open),
        ("tokens_in_headers", json!({}), Open),
        ("tokens_in_headers", json!({"query": trial("accepted", "")}), Fail),
        ("audience_binding", json!({}), Open),
        ("audience_binding", json!({"audience": trial("inconclusive", "")}), Open),
        ("audience_binding", json!({"audience": trial("refused", "")}), Pass),
    ] {
        assert_eq!(state(&review(&signed_in(changes.clone())), item), expected, "{item} {changes}");
    }
}

#[test]
fn only_a_conclusive_test_replaces_a_result() {
    for (item, test) in [("audience_binding", "audience"), ("tokens_in_headers", "query")] {
        let mut text = review(&signed_in(json!({})));
        for (changes, expected) in [
            (json!({test: trial("inconclusive", "HTTP 418")}), "open HTTP 418"),
            (json!({test: trial("accepted", "Taken")}), "fail Taken"),
            (json!({}), "fail Taken"),
            (json!({test: trial("inconclusive", "HTTP 500")}), "fail Taken"),
            (json!({test: trial("refused", "HTTP 401")}), "pass HTTP 401"),
            (json!({}), "pass HTTP 401"),
        ] {
            text = edited(&text, &[Edit::Refresh(from(&signed_in(changes)))]);
            let found = status(&text).items.into_iter().find(|it| it.id == item).unwrap();
            assert_eq!(format!("{} {}", found.state.label(), found.evidence), expected, "{item}");
        }
    }
}

#[test]
fn a_review_keeps_only_headers_that_can_be_sent_again() {
    let stored = |headers: Value| {
        let launch = serde_json::from_value(json!({"url": ENDPOINT, "headers": headers})).unwrap();
        json!(parsed(&review(&Capture { launch, ..capture(tools()) })).stored_headers())
    };
    let named = json!({"X-Key": "${TIDES}", "X-Region": "eu"});
    assert_eq!(stored(named.clone()), named);
    assert_eq!(stored(json!({"Authorization": "{{secret}}", "X-Region": "eu"})), json!({}));
}
