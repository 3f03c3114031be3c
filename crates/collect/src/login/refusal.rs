//! A 401 or a 403, and what its challenges say.

use std::collections::BTreeSet;
use std::fmt;

use recount_base::text::shorten;
use recount_dossier::plan::challenge_parameters;
use reqwest::header::{HeaderMap, WWW_AUTHENTICATE};

use super::credentials::blanked;

const CHALLENGES: usize = 8;

/// It holds none of the secrets that were sent.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: u16,
    pub(super) challenges: Vec<String>,
}

impl Refusal {
    pub(super) fn of(status: u16, headers: &HeaderMap, secrets: &[String]) -> Self {
        let challenges = headers.get_all(WWW_AUTHENTICATE).iter().take(CHALLENGES).map(|value| {
            shorten(&blanked(&String::from_utf8_lossy(value.as_bytes()), secrets), 4000)
                .into_owned()
        });
        Self { status, challenges: challenges.collect() }
    }

    fn parameter(&self, name: &str) -> Option<String> {
        challenge_parameters(&self.challenges, name).into_iter().next()
    }

    /// The scopes that it asks for.
    pub fn scopes(&self) -> BTreeSet<String> {
        self.parameter("scope")
            .iter()
            .flat_map(|it| it.split_whitespace())
            .map(str::to_owned)
            .collect()
    }

    /// The scopes that a token would need, if that is why it was refused.
    pub fn lacking(&self) -> BTreeSet<String> {
        let is_too_narrow = self.parameter("error").is_some_and(|it| it == "insufficient_scope");
        if is_too_narrow { self.scopes() } else { BTreeSet::new() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "HTTP {}", self.status)?;
        for (name, before) in [("error", ", "), ("error_description", ": ")] {
            if let Some(text) = self.parameter(name) {
                write!(f, "{before}{}", shorten(&text, 120))?;
            }
        }
        Ok(())
    }
}
