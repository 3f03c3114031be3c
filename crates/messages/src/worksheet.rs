//! A review, with all that is needed to show it.

pub use recount_allowlist::{Condition, Reach};
use recount_base::Time;
pub use recount_review::decision::{DomainScore, Outcome, Standing, Step, ToolStatus};
pub use recount_review::record::{Auth, Dismissal, Event, Operator, Stage, State, Transport};
pub use recount_review::rubric::{Domain, Reuse, Weight};
use serde::{Deserialize, Serialize};

/// Its strings come from the server and from the file. Show them as text.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Worksheet {
    /// The review file.
    pub text: String,
    /// One line that says "approved" only of an approval in force.
    pub headline: String,
    pub stage: Stage,
    pub intake: ReviewIntake,
    pub transport: Transport,
    pub status: ReviewStatus,
    /// The wording of each of `status.items`, in the same order.
    pub rubric: Vec<ItemWording>,
    pub findings: Vec<ReviewFinding>,
    /// A line for each runtime test. A failure is among the findings too.
    pub tests: Vec<String>,
    /// Null if the tools were not seen.
    pub list: Option<SeenTools>,
    /// The inputs of each of `status.tools`, in the same order.
    pub inputs: Vec<ToolInputs>,
    /// What a reviewer must know, though it has no part in the decision.
    pub warnings: Vec<String>,
    /// The last decision that was signed, whether or not it still stands.
    pub signed: Option<Signature>,
    /// It is of a package, and names no exact version.
    pub needs_version: bool,
    /// Why an approval lapsed.
    pub lapse: Vec<String>,
    /// What people must do, once it is rolled back.
    pub rollback: Vec<String>,
    pub history: Vec<Event>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewIntake {
    pub name: String,
    pub subject: String,
    pub owner: String,
    pub reach: Reach,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operator: Option<Operator>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth: Option<Auth>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub vendor: String,
    pub use_case: String,
    pub users: String,
    pub agents: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub destinations: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bridges: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registry: Option<String>,
    /// Each way in which it may be started or reached. None of it holds a secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launches: Vec<Vec<LaunchLine>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LaunchLine {
    /// Command, URL, Variable, Header, Scope or Setting.
    pub part: String,
    pub value: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewStatus {
    /// What the evidence supports. Only `standing` says whether agents may connect.
    pub outcome: Outcome,
    pub standing: Standing,
    /// The end of a signed approval, or of its pilot.
    pub expires: Option<Time>,
    /// The end of an exception that is in force. An exception is never an approval.
    pub exception_until: Option<Time>,
    /// The intake's, or higher if an allowed tool needs that.
    pub reach: Reach,
    pub total: u8,
    pub needed: u8,
    pub domains: Vec<DomainScore>,
    pub conditions: Vec<Condition>,
    /// What would get to an approval.
    pub steps: Vec<Step>,
    /// For the vendor.
    pub questions: Vec<String>,
    pub items: Vec<ReviewItem>,
    pub tools: Vec<ToolStatus>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewItem {
    pub id: String,
    pub domain: Domain,
    pub weight: Weight,
    pub state: State,
    /// For an open item, any lead.
    pub evidence: String,
    /// Null if no person gave it.
    pub by: Option<String>,
    pub at: Option<Time>,
    pub reused: Option<Reuse>,
    /// Why no answer but `fail` would change it.
    pub locked: Option<String>,
    /// Collected evidence that a person's answer sets aside.
    pub contradicts: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ItemWording {
    pub id: String,
    pub domain: Domain,
    pub title: String,
    pub passes: String,
    /// What a pass does not prove.
    pub limit: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewFinding {
    pub id: String,
    pub tool: Option<String>,
    pub text: String,
    pub dismissed: Option<Dismissal>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SeenTools {
    pub source: String,
    pub complete: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ToolInputs {
    /// Those at the top of its schema.
    pub names: Vec<String>,
    /// As indented JSON.
    pub schema: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Signature {
    pub outcome: Outcome,
    pub by: String,
    pub at: Time,
}
