//! What was seen of the server when it was reviewed. All its text is the server's, and untrusted.

use std::collections::{BTreeMap, BTreeSet};

use recount_allowlist::Listing;
use recount_base::{Digest, Time, is_default};
use recount_definitions::{ListKind, ToolClass, list_digest};
use recount_identity::ServerId;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::offers::{self, Announced, Offers, as_text, from_text};
use super::state::State;
use super::tested::Tested;
use crate::sign_in::SignIn;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Snapshot {
    pub subject: ServerId,
    pub at: Time,
    /// The public score. It has no part in the decision.
    #[serde(default, skip_serializing_if = "is_default")]
    pub score: Option<u32>,
    /// The registry's digest of each of the release's files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub integrity: BTreeSet<String>,
    /// Who uploaded the release, by the registry's word.
    #[serde(default, skip_serializing_if = "is_default")]
    pub publisher: Option<String>,
    /// The source that the release names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repository: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
    /// An anonymous request got 401.
    #[serde(default, skip_serializing_if = "is_default")]
    pub login_required: bool,
    /// The scopes that it asks for or lists. Absent if they were not seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scopes: Option<BTreeSet<String>>,
    /// What a sign-in showed. Absent if there was none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sign_in: Option<SignIn>,
    /// The advisories and incidents that concern it. Absent if no source was read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisories: Option<BTreeSet<String>>,
    /// What the evidence shows, by item ID.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed: BTreeMap<String, Observation>,
    /// Findings in the public evidence.
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: Vec<Finding>,
    /// Runtime tests of this version. Each failure is a finding too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Vec<Tested>,
    /// Absent if the tools were not seen, which is not the same as having none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub list: Option<ToolList>,
}

/// An `open` one is a lead for the person who answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub state: State,
    pub evidence: String,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "ReviewFinding"))]
pub struct Finding {
    /// It follows from the text in question, so changed text is a new finding.
    pub id: String,
    /// A dossier's kind of finding, `advisory`, `annotation_disagrees` or `failed_test`.
    pub kind: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolList {
    pub source: ListSource,
    pub at: Time,
    pub complete: bool,
    /// Empty if the server gave none, and absent if its opening reply was not seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub announced: Option<Announced>,
    /// The headers that it was listed with. Each names the variable that held its value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
    /// Its prompts, resources and resource templates. A list that was not seen whole is absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offers: Offers,
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Vec<Tool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ListSource {
    /// Listed without a credential.
    Public,
    SavedList,
    TestAccount,
    Command,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub suggested: ToolClass,
    /// As JSON text, since TOML has no null.
    #[serde(serialize_with = "as_text", deserialize_with = "from_text")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub definition: Value,
}

impl Snapshot {
    pub(crate) fn blank(subject: ServerId, at: Time) -> Self {
        Self {
            subject,
            at,
            score: None,
            integrity: BTreeSet::new(),
            publisher: None,
            repository: None,
            protocol: None,
            login_required: false,
            scopes: None,
            sign_in: None,
            advisories: None,
            observed: BTreeMap::new(),
            findings: Vec::new(),
            tests: Vec::new(),
            list: None,
        }
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.list.iter().flat_map(|list| &list.findings))
    }

    /// Whether the release's hashes are known, and this is none of them.
    pub(crate) fn excludes(&self, hash: &str) -> bool {
        !self.integrity.is_empty() && !self.integrity.contains(hash)
    }

    /// The digest of the tool list, if it is complete.
    pub fn list_hash(&self) -> Option<Digest> {
        let list = self.list.as_ref().filter(|list| list.complete)?;
        Some(list_digest(&list.definitions()))
    }

    /// What must stay the same for an approval to stand. Times are no part of it.
    pub(crate) fn identity(&self) -> Digest {
        self.identity_naming(&String::from(self.subject.clone()))
    }

    pub(super) fn identity_naming(&self, subject: &str) -> Digest {
        let instructions = self.list.as_ref().and_then(|list| list.instructions.as_ref());
        let Self { integrity, scopes, advisories, .. } = self;
        let identity =
            Digest::of(&(subject, integrity, scopes, advisories, self.list_hash(), instructions));
        // With nothing offered beside its tools, it is what it was before those were kept.
        match self.offer_hashes() {
            hashes if hashes.is_empty() => identity,
            hashes => Digest::of(&(identity, hashes)),
        }
    }

    /// The digest of each list beside the tools' that has entries.
    pub(crate) fn offer_hashes(&self) -> Vec<(ListKind, Digest)> {
        let lists = self.list.iter().flat_map(|list| &list.offers).filter(|(_, it)| !it.is_empty());
        lists.map(|(kind, list)| (*kind, list_digest(&offers::definitions(list)))).collect()
    }
}

impl ToolList {
    pub(crate) fn definitions(&self) -> Vec<Value> {
        self.tools.iter().map(|tool| tool.definition.clone()).collect()
    }

    /// By name. Tools that share one share a digest, since a client may call either.
    pub(crate) fn digests(&self) -> BTreeMap<&str, Digest> {
        Listing::Tools.digests(self.tools.iter().map(|tool| &tool.definition))
    }
}

impl Tool {
    pub fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or("(unnamed)")
    }
}

impl ListSource {
    pub fn label(self) -> &'static str {
        match self {
            Self::Public => "listed without a credential",
            Self::SavedList => "private capture: a saved list",
            Self::TestAccount => "private capture: a test account",
            Self::Command => "private capture: a local command",
        }
    }
}
