//! What a user writes: the server, the test account, and the calls that each test may make.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::{Format, is_default, versioned};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Kind;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub format: Format<Plan>,
    /// The test account and the settings, in words. A result speaks for these only.
    pub configuration: String,
    /// How long a change may take to show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settle_seconds: u32,
    pub server: Server,
    /// Another account, or the same one with the right to write. Without a `url` or a `command` of
    /// its own it has the server's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub second: Option<Server>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub approval: Option<Approval>,
    #[serde(default)]
    pub tests: Vec<Test>,
}

versioned!(Plan, "recount.test-plan", 1);

/// Values of `env` and `headers` may hold `${NAME}`, for a variable of the user's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub struct Server {
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub command: Vec<String>,
    /// For a program that no registry names: the NAME of its review's `local:NAME`.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The account's name in `recount login --account`.
    #[serde(skip_serializing_if = "is_default")]
    pub login: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
}

/// How this server's approvals work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// Asks for an action that needs approval.
    pub request: Call,
    /// The member or the words that come before the request's ID in the reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id_after: Option<String>,
    /// Runs the action once it is approved. Absent if approving runs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub execute: Option<Call>,
    /// Shows what was done, and nothing that is only pending.
    pub read: Call,
    /// A program that decides in a person's place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hook: Vec<String>,
}

/// Which members a test takes depends on its kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub read: Option<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub write: Option<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fetch: Option<Call>,
    /// The server takes paths from its folder, and not from the root.
    #[serde(default, skip_serializing_if = "is_default")]
    pub relative: bool,
    /// What `{{account}}` is for the server's account, and then for the second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accounts: Vec<Value>,
    /// With `execute`, the changed action.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub execute: Option<Call>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attempts: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Map<String, Value>,
}

impl Plan {
    /// The second account, with what it takes from the first.
    pub fn second_server(&self) -> Option<Server> {
        let mut second = self.second.clone()?;
        if second.url.is_none() && second.command.is_empty() {
            (second.url, second.command) = (self.server.url.clone(), self.server.command.clone());
        }
        Some(second)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.tests.iter().any(|test| test.kind == kind)
    }

    /// Every call that a test may make.
    pub fn calls<'a>(&'a self, test: &'a Test) -> impl Iterator<Item = &'a Call> {
        let approval = self.approval.iter().filter(|_| test.kind.is_about_approval());
        let shared = approval.flat_map(|it| [&it.request, &it.read].into_iter().chain(&it.execute));
        let own = [&test.read, &test.write, &test.fetch, &test.request, &test.execute];
        shared.chain(own.into_iter().flatten()).chain(&test.attempts)
    }

    /// What a test attempts, as an entry publishes it. A later test replaces an earlier one only if
    /// this is the same, so it tells apart calls that differ in their arguments alone.
    pub fn action(&self, test: &Test) -> String {
        let tools: BTreeSet<_> = self.calls(test).map(|call| call.tool.as_str()).collect();
        let calls = recount_base::Digest::of(&(test, Vec::from_iter(self.calls(test)))).hex();
        let tools = Vec::from_iter(tools).join(", ");
        format!("{}, with {tools} (test {}).", test.kind.attempted(), &calls[..8])
    }
}
