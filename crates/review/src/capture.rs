//! A private capture: what a server listed for a reviewer. No index reads this format.

use std::collections::BTreeMap;

use recount_allowlist::Launch;
use recount_base::{Digest, Format, Time, is_default, json, text, versioned};
use recount_definitions::{ListError, ListKind, read_tool_list};
use recount_identity::ServerId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Error;
use crate::record::{Announced, ListSource, State};
use crate::sign_in::{AUDIENCE, Shown, SignIn};

/// As for a saved list.
const MAX_TOOLS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Capture {
    pub format: Format<Capture>,
    pub source: ListSource,
    pub at: Time,
    /// Absent if nothing says which server the list is from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<ServerId>,
    /// The command that was started or the URL that was reached, without secrets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub launch: Option<Launch>,
    /// The hash of the archive that the sandbox installed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub integrity: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub announced: Option<Announced>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
    /// What the server tells the model when it connects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    /// The digest of the complete list on each new connection.
    #[serde(default, skip_serializing_if = "is_default")]
    pub readings: Vec<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub audience: Option<TokenTest>,
    /// What the server answered in that test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub audience_answer: Option<String>,
    /// What was seen of the stored login with which it was listed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sign_in: Option<SignIn>,
    pub complete: bool,
    pub tools: Vec<Value>,
    /// Absent if the list was not seen whole, and empty if the server has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prompts: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Option<Vec<Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resource_templates: Option<Vec<Value>>,
}

versioned!(Capture, "recount.private-capture", 1);

/// What became of a valid token that a server must refuse, once the right one had been accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TokenTest {
    Refused,
    Accepted,
    /// Another status, no reply, or a server that lists its tools without any token.
    Inconclusive,
}

impl Capture {
    pub fn new(source: ListSource, tools: Vec<Value>, complete: bool, at: Time) -> Self {
        let (format, readings) = (Format::default(), Vec::new());
        let (subject, protocol, instructions, audience) = (None, None, None, None);
        Self {
            format,
            source,
            at,
            subject,
            protocol,
            instructions,
            readings,
            audience,
            complete,
            tools,
            audience_answer: None,
            sign_in: None,
            launch: None,
            integrity: None,
            announced: None,
            prompts: None,
            resources: None,
            resource_templates: None,
        }
    }

    /// The lists beside that of the tools, as far as they were seen.
    pub fn others(&self) -> BTreeMap<ListKind, &[Value]> {
        let all = [
            (ListKind::Prompts, &self.prompts),
            (ListKind::Resources, &self.resources),
            (ListKind::ResourceTemplates, &self.resource_templates),
        ];
        all.into_iter().filter_map(|(kind, list)| Some((kind, list.as_deref()?))).collect()
    }

    /// Reads a capture, or any saved tool list, which is then dated `at`.
    pub fn read(bytes: &[u8], at: Time) -> Result<Self, Error> {
        let source = text::decode(bytes).map_err(Error::file)?;
        let document = json::parse(source.as_bytes(), json::Limits::FILE);
        if document.is_ok_and(|document| document["format"].is_string()) {
            let capture: Self = recount_files::read_json(bytes)?;
            let longest = capture.others().values().map(|list| list.len()).max().unwrap_or(0);
            let fits = capture.tools.len().max(longest) <= MAX_TOOLS;
            return fits.then_some(capture).ok_or_else(|| Error::file(ListError::TooManyTools));
        }
        let list = read_tool_list(bytes).map_err(Error::file)?;
        Ok(Self::new(ListSource::SavedList, list.tools, list.complete, at))
    }

    pub fn to_file(&self) -> String {
        recount_files::to_json(self)
    }

    /// What it shows of the identity items. A token that the reviewer gave is the later test of the
    /// audience, so it decides unless it proved nothing.
    pub fn identity(&self) -> Vec<Shown> {
        let mut all = self.sign_in.as_ref().map(SignIn::shown).unwrap_or_default();
        let Some(test) = self.audience else { return all };
        let (state, result) = match test {
            TokenTest::Refused => (State::Pass, "got 401"),
            TokenTest::Accepted => (State::Fail, "was accepted too"),
            TokenTest::Inconclusive => (State::Open, "proved nothing either way"),
        };
        let answer = self.audience_answer.as_ref().filter(|_| state == State::Open);
        let evidence = format!(
            "The test account's token was accepted; the token given as valid for another resource {result}{}.",
            answer.map(|it| format!(": {it}")).unwrap_or_default()
        );
        all.retain(|it| it.item != AUDIENCE || state == State::Open && it.state != State::Open);
        if all.iter().all(|it| it.item != AUDIENCE) {
            all.push(Shown { item: AUDIENCE, state, evidence, at: self.at });
        }
        all
    }

    /// Whether every connection gave the same list. One connection cannot tell.
    pub fn is_stable(&self) -> Option<bool> {
        (self.readings.len() > 1).then(|| self.readings.windows(2).all(|pair| pair[0] == pair[1]))
    }
}
