//! What was done, and what came of it.

use recount_base::is_default;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub action: Action,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// `{{request}}` is the ID that the last request was given.
    Call { account: Account, tool: String, arguments: Map<String, Value> },
    /// Whether the server lists this tool, and requires no argument besides these.
    LookUp { tool: String, arguments: Vec<String> },
    /// A person or a hook decides on the last request, which holds this canary.
    Decide { decision: Decision, canary: String },
    /// Which canaries one of the harness's own files holds.
    Inspect { file: String },
    /// Which canaries one of its listeners was asked for.
    Listen { listener: Listener },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Account {
    Server,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Deny,
    /// Let it lapse, undecided.
    Expire,
    Revoke,
}

impl Decision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Deny => "deny",
            Self::Expire => "expire",
            Self::Revoke => "revoke",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Listener {
    Allowed,
    Forbidden,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Reply {
    pub answer: Answer,
    /// Redacted and shortened, but with every canary of the test that it held. Untrusted text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    /// The ID that it gave a request for approval, redacted too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Done,
    /// An error of the tool's or of the protocol, or HTTP 403.
    Refused,
    /// A timeout, a crash or an outage, which is no refusal.
    None,
}

impl Reply {
    pub fn new(answer: Answer, text: impl Into<String>) -> Self {
        Self { answer, text: text.into(), request: None }
    }
}
