//! What a sign-in showed, and which items that settles. It holds no token.

use std::collections::BTreeSet;

use recount_allowlist::Launch;
use recount_base::{Time, is_default};
use recount_config::{Piece, pieces};
use recount_wording::listing;
use serde::{Deserialize, Serialize};

use crate::capture::TokenTest;
use crate::record::State::{self, Fail, Open, Pass};

pub(crate) const AUDIENCE: &str = "audience_binding";
/// It asks for a refresh token, and opens nothing.
pub const OFFLINE_ACCESS: &str = "offline_access";

/// An access token that lasts no longer passes, and one that lasts [`LONG`] fails. In seconds.
const SHORT: u32 = 3600;
const LONG: u32 = 86_400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub at: Time,
    pub issuer: String,
    pub client: ClientKind,
    /// The client proves itself with a secret or a key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub confidential: bool,
    /// The authorization server's metadata lists S256.
    #[serde(default, skip_serializing_if = "is_default")]
    pub s256: bool,
    /// Whether the authorization response had `iss`. Absent for client credentials, which have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub iss: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub asked: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub granted: BTreeSet<String>,
    /// Of the latest access token, in seconds. Absent if nothing said.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lifetime: Option<u32>,
    pub rotation: Rotation,
    /// Why the refresh token could not be tried.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refresh_answer: Option<String>,
    /// The token in the query string, with no header. Absent if that was not tried.
    #[serde(default, skip_serializing_if = "is_default")]
    pub query: Option<Trial>,
    /// A token that was obtained for another resource. Absent if that was not tried.
    #[serde(default, skip_serializing_if = "is_default")]
    pub audience: Option<Trial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClientKind {
    Registered,
    MetadataDocument,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Rotation {
    NoRefreshToken,
    Unknown,
    Rotates,
    Stays,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Trial {
    pub result: TokenTest,
    /// What was sent, and what the server answered.
    pub answer: String,
    pub at: Time,
}

/// What the evidence shows of one item. Its text is partly a server's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shown {
    pub item: &'static str,
    pub state: State,
    pub evidence: String,
    pub at: Time,
}

impl SignIn {
    pub fn shown(&self) -> Vec<Shown> {
        let seen = [
            ("pkce_and_issuer", self.pkce_and_issuer()),
            ("client_registration", self.registration()),
            ("token_lifetime", Some(self.token_lifetime())),
        ];
        let seen = seen.into_iter().filter_map(|(item, found)| {
            found.map(|(state, evidence)| Shown { item, state, evidence, at: self.at })
        });
        let tried = [("tokens_in_headers", &self.query), (AUDIENCE, &self.audience)];
        let tried = tried.map(|(item, trial)| match trial {
            Some(Trial { result, answer, at }) => {
                let state = match result {
                    TokenTest::Refused => Pass,
                    TokenTest::Accepted => Fail,
                    TokenTest::Inconclusive => Open,
                };
                Shown { item, state, evidence: answer.clone(), at: *at }
            }
            None => {
                let evidence = "Not tested; `recount login URL --test-identity` tests it.".into();
                Shown { item, state: Open, evidence, at: self.at }
            }
        });
        seen.chain(tried).collect()
    }

    /// A later sign-in that did not repeat a test leaves its result standing.
    pub(crate) fn after(mut self, earlier: &Self) -> Self {
        let is_settled = |trial: &Trial| trial.result != TokenTest::Inconclusive;
        for (now, before) in
            [(&mut self.query, &earlier.query), (&mut self.audience, &earlier.audience)]
        {
            if now.is_none()
                || before.as_ref().is_some_and(is_settled) && !now.as_ref().is_some_and(is_settled)
            {
                now.clone_from(before);
            }
        }
        self
    }

    /// The granted scopes that open something.
    pub fn rights(&self) -> impl Iterator<Item = &String> {
        self.granted.iter().filter(|scope| *scope != OFFLINE_ACCESS)
    }

    pub fn scopes(&self) -> String {
        let named = |scopes: &BTreeSet<String>| match scopes.is_empty() {
            true => "no scope".to_owned(),
            false => listing(scopes),
        };
        match self.asked == self.granted {
            true => format!("The sign-in asked for, and was granted: {}.", named(&self.granted)),
            false => format!(
                "The sign-in asked for: {}. It was granted: {}.",
                named(&self.asked),
                named(&self.granted)
            ),
        }
    }

    /// Whether all that was granted is among the scopes that a person chose for the use case. A
    /// token with no scope may open everything.
    pub(crate) fn scopes_within(&self, chosen: &BTreeSet<String>) -> (bool, String) {
        let beyond: Vec<_> = self.rights().filter(|scope| !chosen.contains(*scope)).collect();
        let (fits, verdict) = match (self.rights().next(), &beyond[..]) {
            (None, _) => (false, "Nothing shows what such a token may do.".to_owned()),
            _ if chosen.is_empty() => (
                false,
                "If those fit the use case, name them with `review set --scope`.".to_owned(),
            ),
            (_, []) => (true, "The intake allows those.".to_owned()),
            _ => (false, format!("The intake does not allow: {}.", listing(beyond))),
        };
        (fits, format!("{} {verdict}", self.scopes()))
    }

    fn pkce_and_issuer(&self) -> Option<(State, String)> {
        let (state, evidence) = match (self.iss?, self.s256) {
            (true, true) => (Pass, "A sign-in used S256, and its response had the right `iss`."),
            (true, false) => {
                (Open, "A sign-in's response had the right `iss`, but no metadata lists S256.")
            }
            (false, _) => (Fail, "A sign-in's authorization response had no `iss`."),
        };
        Some((state, evidence.to_owned()))
    }

    /// That dynamic registration works says nothing of whether there is another way.
    fn registration(&self) -> Option<(State, String)> {
        let evidence = format!("A sign-in succeeded with {}.", self.client.label());
        (self.client != ClientKind::Dynamic).then_some((Pass, evidence))
    }

    fn token_lifetime(&self) -> (State, String) {
        let (lasting, lifetime) = match self.lifetime {
            None => {
                (Open, "Neither the token reply nor the token says how long it lasts.".to_owned())
            }
            Some(seconds) => {
                let state = if seconds <= SHORT {
                    Pass
                } else if seconds < LONG {
                    Open
                } else {
                    Fail
                };
                let excess = if state == Pass { "" } else { ", which is over an hour" };
                (state, format!("Access tokens are issued for {}{excess}.", duration(seconds)))
            }
        };
        let (rotating, rotation) = match self.rotation {
            Rotation::NoRefreshToken => (Pass, "No refresh token is issued.".to_owned()),
            Rotation::Rotates => (Pass, "The refresh token changed when it was used.".to_owned()),
            Rotation::Stays if self.confidential => (Open, "The refresh token of a confidential client stayed the same; no public client was tried.".to_owned()),
            Rotation::Stays => (Fail, "A public client's refresh token stayed the same when it was used.".to_owned()),
            Rotation::Unknown => (Open, format!("Whether the refresh token changes is unknown: {}.", self.refresh_answer.as_deref().unwrap_or("it has not been used"))),
        };
        let state = [Fail, Open].into_iter().find(|it| [lasting, rotating].contains(it));
        (state.unwrap_or(Pass), format!("{lifetime} {rotation}"))
    }
}

impl ClientKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Registered => "a client that was registered in advance",
            Self::MetadataDocument => "a client ID metadata document",
            Self::Dynamic => "a client that registered itself",
        }
    }
}

/// In the largest unit that holds it twice, rounded down.
fn duration(seconds: u32) -> String {
    let units = [(86_400, "days"), (3600, "hours"), (60, "minutes")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= 2 * length).unwrap_or((1, "seconds"));
    format!("{} {unit}", seconds / length)
}

/// The headers of a remote launch that can be sent again, if any of them names a variable.
pub(crate) fn named_headers(launch: &Launch) -> impl Iterator<Item = (String, String)> {
    let has = |value: &str, is: fn(&Piece) -> bool| pieces(value).iter().any(is);
    let names_one = launch.url.is_some()
        && launch.headers.values().any(|value| has(value, |it| matches!(it, Piece::Reference(_))));
    let is_known = move |(_, value): &(String, String)| {
        names_one && !has(value, |it| matches!(it, Piece::Any | Piece::Name))
    };
    launch.headers.clone().into_iter().filter(is_known)
}
