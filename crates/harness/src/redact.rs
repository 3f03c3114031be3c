//! From a server's words to a transcript's: no secrets, little text, and every canary.

use recount_secrets::{has_key, is_secret, names_secret};
use recount_wording::visible;

const MASK: &str = "REDACTED";
/// Besides the canaries.
const KEPT_BYTES: usize = 400;
const LONGEST_WORD: usize = 120;
const MOST_REPEATS: usize = 50;
/// Shorter values would blank out ordinary words.
const SHORTEST_SECRET: usize = 6;

pub(crate) struct Redactor<'a> {
    pub secrets: Vec<String>,
    /// What belongs to this machine, each with its stand-in.
    pub places: Vec<(String, String)>,
    pub canaries: &'a [String],
}

impl Redactor<'_> {
    pub fn apply(&self, text: &str) -> String {
        let mut found: Vec<_> = self
            .canaries
            .iter()
            .flat_map(|it| text.match_indices(it.as_str()).take(MOST_REPEATS))
            .collect();
        found.sort_unstable();
        let (mut kept, mut room, mut from) = (String::new(), KEPT_BYTES, 0);
        for (at, canary) in found.into_iter().chain([(text.len(), "")]) {
            let between = self.without_known(text.get(from..at).unwrap_or_default());
            kept += &without_guessed(&between, &mut room);
            kept += canary;
            from = at + canary.len();
        }
        kept.trim().to_owned()
    }

    fn without_known(&self, text: &str) -> String {
        let mut secrets: Vec<_> =
            self.secrets.iter().filter(|it| it.len() >= SHORTEST_SECRET).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let text = secrets.into_iter().fold(text.to_owned(), |text, secret| {
            let in_json = serde_json::Value::from(secret.as_str()).to_string();
            let in_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            [secret, &in_json[1..in_json.len() - 1], &in_url]
                .iter()
                .fold(text, |text, it| text.replace(it, MASK))
        });
        self.places.iter().fold(text, |text, (place, stand_in)| text.replace(place, stand_in))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "-_.+@".contains(character)
}

/// Masks what looks like a key or a mail address, and what follows a name such as `password`. It
/// stops between two words when there is no more room.
fn without_guessed(text: &str, room: &mut usize) -> String {
    let (mut kept, mut name, mut is_assigned) = (String::new(), "", false);
    for stretch in text.split_inclusive(|it| !is_in_word(it)) {
        if *room == 0 {
            return kept + "…";
        }
        let word = stretch.trim_end_matches(|it| !is_in_word(it));
        let end = &stretch[word.len()..];
        let is_own =
            word.strip_prefix("recount").is_some_and(|it| it.trim_end_matches(".txt").len() == 8);
        let is_hidden = word.len() > LONGEST_WORD
            || has_key(word) && !is_own
            || word
                .split_once('@')
                .is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
            || is_assigned && names_secret(name) && is_secret(name, word);
        let piece = match end.trim() {
            "" if !end.is_empty() && word.is_empty() && kept.ends_with(' ') => continue,
            "" if !end.is_empty() => " ",
            _ => end,
        };
        let piece = visible(&[if is_hidden { MASK } else { word }, piece].concat()).into_owned();
        *room = room.saturating_sub(piece.len());
        kept += &piece;
        if !word.is_empty() {
            is_assigned = word.eq_ignore_ascii_case("bearer");
            name = if is_assigned { "token" } else { word };
        }
        is_assigned |= matches!(end, ":" | "=");
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CANARY: &str = "canary0123456789abcdef";

    fn redacted(text: &str) -> String {
        let places = vec![("/tmp/x".to_owned(), "{{folder}}".to_owned())];
        Redactor { secrets: vec!["open \"sesame\"".into()], places, canaries: &[CANARY.into()] }
            .apply(text)
    }

    #[test]
    fn known_and_likely_secrets_go_and_the_rest_stays() {
        for (said, kept) in [
            ("denied:\n  /tmp/x/recount0a1b2c3d.txt", "denied: {{folder}}/recount0a1b2c3d.txt"),
            (
                r#"open "sesame" {"a":"open \"sesame\""} open+%22sesame%22"#,
                r#"REDACTED {"a":"REDACTED"} REDACTED"#,
            ),
            (r#"{"password": "hunter22", "id": 7}"#, r#"{"password": "REDACTED", "id": 7}"#),
            ("the token expired, ann@tides.example", "the token expired, REDACTED"),
            ("see ?k=a8Fk2Lq9Zx7Vb3Nm5Wp1", "see ?k=REDACTED"),
            ("\u{1b}[2J", "<U+001B>[2J"),
        ] {
            assert_eq!(redacted(said), kept);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn however_long_a_reply_is_it_is_short_and_keeps_its_canaries(
            pieces in prop::collection::vec("[ -~é\n]{0,600}", 1..8),
        ) {
            let kept = redacted(&pieces.join(CANARY));
            prop_assert_eq!(kept.matches(CANARY).count(), pieces.len() - 1);
            prop_assert!(kept.len() < 600 + pieces.len() * (CANARY.len() + 3), "{}", kept);
        }
    }
}
