#![cfg(test)]

mod common;

use common::{CURRENT, EDITIONS, matcher, rules};
use proptest::prelude::*;
use recount_phrases::{Matcher, Page, PageKind, Passage, PhraseRules};

fn markdown(text: &str) -> Page {
    common::matcher(common::FIRST).read(text, PageKind::Markdown).unwrap()
}

/// Rules with one pattern, and `words` added to the vocabularies.
fn one_rule(pattern: &str, words: &str) -> PhraseRules {
    let source = format!(
        "vetoes = {{}}\ntopics = {{}}\n[words]\nnegation = ['not']\nclause-break = [',']\n{words}\n\
        [[rules]]\nid = 'r'\ncheck = 'C'\nmeans = 'm'\nsays = [{pattern:?}]\nmatches = ['Keys rotate.']\nmisses = ['Keys stay.']"
    );
    toml::from_str(&source).unwrap()
}

#[test]
fn every_example_holds() {
    for edition in EDITIONS {
        assert_eq!(rules(edition).check_examples().map_err(|error| error.to_string()), Ok(()));
    }
}

#[test]
fn a_wrong_example_is_reported() {
    assert_eq!(one_rule("rotate", "").check_examples(), Ok(()));
    let error = |pattern| one_rule(pattern, "").check_examples().unwrap_err().to_string();
    assert!(error("turn").contains(r#"should match its example "Keys rotate.""#));
    assert!(error("keys").contains(r#"should miss its example "Keys stay.""#));
}

#[test]
fn every_check_has_topics_and_nothing_is_unused() {
    let rules = rules(CURRENT);
    let checks = rules.checks();
    assert!(
        rules
            .topics
            .keys()
            .map(String::as_str)
            .eq(checks.into_iter().filter(|check| check.starts_with("MCP-")))
    );
    for name in rules.vetoes.keys() {
        assert!(rules.rules.iter().any(|rule| rule.unless.contains(name)), "{name}");
    }
    let used: Vec<&str> = CURRENT
        .split([' ', '|', '"', '[', ']', '!', '=', '^'])
        .filter_map(|word| word.strip_prefix('@'))
        .collect();
    for name in
        rules.words.keys().filter(|name| !["negation", "clause-break"].contains(&name.as_str()))
    {
        let is_concept = rules.reader.as_ref().unwrap().concepts.contains(name);
        assert!(is_concept || used.contains(&name.as_str()), "{name}");
    }
}

#[test]
fn each_kind_of_step_matches_as_documented() {
    for (pattern, matching, other) in [
        ("red|blue key", "A blue key.", "A green key."),
        ("revoke~ it", "Revoking it.", "Revocation it."),
        ("sign~-in|login now", "Signed in now.", "Sign now."),
        ("a ..2 z", "a b c z", "a b c d z"),
        ("a [b] z", "a z", "a c z"),
        ("a !b", "a c", "a b"),
        ("^b z", "a z", "b z"),
        ("=#code key", "the `key`", "the key"),
        ("@colour key", "A dark red key.", "A dark key."),
        ("'Don''t' ask", "They don't ask.", "They do ask."),
        ("in #duration", "in half an hour", "in half a cup"),
        ("use #setting", "use --force", "use force"),
        ("keys ..3 rotate", "Not tokens, keys do rotate.", "Keys do not rotate."),
        ("rotate", "They rotate.", "They do not often rotate."),
        ("not rotate", "They don't rotate.", "They rotate."),
    ] {
        let matcher = Matcher::new(&one_rule(pattern, "colour = ['dark red']")).unwrap();
        let holds = |text: &str| {
            !matcher
                .matches(&Passage { heading: String::new(), text: text.into(), setting: None })
                .is_empty()
        };
        assert!(holds(matching) && !holds(other), "{pattern}");
    }
}

#[test]
fn the_rules_say_which_characters_are_invisible() {
    let passage =
        Passage { heading: String::new(), text: "Keys ro\u{2800}tate.".into(), setting: None };
    let mut rules = one_rule("rotate", "");
    assert_eq!(Matcher::new(&rules).unwrap().matches(&passage), []);
    rules.invisible = Some(vec!["2800".to_owned()].try_into().unwrap());
    assert_eq!(Matcher::new(&rules).unwrap().matches(&passage).len(), 1);
}

#[test]
fn a_bad_pattern_is_named_with_its_fault() {
    for (pattern, fault) in [
        ("@missing", "[words] lacks"),
        ("@loop", "in a circle"),
        ("a ..99 b", "up to 40"),
        ("Key", "not one lower-case word"),
        ("a||b", "not one lower-case word"),
        ("a [b", "not one lower-case word"),
        ("v2", "between letters and digits"),
        ("'two hours'", "#duration"),
        ("#colour", "unknown shape"),
        ("[a] ..2", "needs a required word"),
    ] {
        let error =
            Matcher::new(&one_rule(pattern, "loop = ['a @loop']")).err().unwrap().to_string();
        assert!(error.contains(pattern) && error.contains(fault), "{error}");
    }
}

#[test]
fn keeps_the_best_passage_and_falls_back_when_it_is_rejected() {
    let matcher = matcher(CURRENT);
    let page = markdown(
        "# Access\nA browser opens so that you can sign in and authorize the connection.\n\nIt is quick.\n\nThe server uses OAuth.\n\nThe server uses OAuth.",
    );
    let texts =
        |kept: Vec<Passage>| kept.into_iter().map(|passage| passage.text).collect::<Vec<_>>();
    assert_eq!(texts(matcher.keep(&page, &|_, _| false)), ["The server uses OAuth."]);
    assert_eq!(
        texts(matcher.keep(&page, &|passage, _| passage.contains("uses oauth"))),
        ["A browser opens so that you can sign in and authorize the connection."]
    );
    assert!(matcher.keep(&page, &|_, _| true).is_empty());
}

#[test]
fn a_kept_passage_carries_the_context_that_it_needs() {
    let matcher = matcher(CURRENT);
    let page =
        markdown("Welcome along. Some calls need approval. They expire after an hour. Good luck.");
    let kept: Vec<_> =
        matcher.keep(&page, &|_, _| false).into_iter().map(|passage| passage.text).collect();
    assert_eq!(kept, ["Some calls need approval.\nThey expire after an hour."]);
}

#[test]
fn a_near_miss_says_what_stopped_it() {
    let matcher = matcher(CURRENT);
    for (text, check, why) in [
        ("Refunds do not require approval.", "COVERED_ACTIONS", "negated"),
        ("You should require approval for refunds.", "COVERED_ACTIONS", "advises the reader"),
        ("Some of them require approval.", "COVERED_ACTIONS", "did not find the actions"),
        ("OAuth sign-in is coming soon.", "DELEGATED_AUTHENTICATION", "a plan"),
        ("Access tokens expire after an hour.", "PENDING_EXPIRY", "did not find a decision"),
        ("You approve the connection request in the dashboard.", "HUMAN_REVIEW", "consenting"),
        ("You can revoke access.", "REVOCATION_PROCEDURE", "did not find where or how"),
    ] {
        let misses = matcher.near_misses(&markdown(&format!("Hello there.\n\n# More\n{text}")));
        let miss = misses.iter().find(|miss| miss.check.ends_with(check)).unwrap();
        assert!(miss.passage.text == text && miss.why.contains(why), "{miss:?}");
    }
    assert_eq!(matcher.near_misses(&markdown("Hello there.")), []);
}

#[test]
fn any_passage_can_be_judged() {
    let matcher = matcher(CURRENT);
    let text = "(approval |expires |after |not |[0-9]{1,22}|\\.|,|h |days |default |and a half |`|'|n't|é|İ|—|\u{200B}|://|\\?|:|\n| ){0,150}";
    let config = ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(heading in text, text in text)| {
        let passage = Passage { heading, text, setting: None };
        let mut found = matcher.matches(&passage);
        let count = found.len();
        found.dedup_by(|a, b| (&a.check, a.verdict) == (&b.check, b.verdict));
        prop_assert_eq!(found.len(), count);
    });
}
