//! Starting, changing and reporting on a review.

use recount_allowlist::Reach;
use recount_base::Time;
use recount_definitions::ToolClass;
use recount_review::record::{Auth, Operator, State};
use recount_review::rubric::Domain;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NewReview {
    /// A URL, npm:NAME@VERSION, pypi:NAME@VERSION or local:NAME. The default is the evidence's own.
    #[serde(default)]
    pub subject: String,
    pub owner: String,
    pub reach: Reach,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "edit", rename_all = "snake_case", deny_unknown_fields)]
pub enum ReviewEdit {
    Intake {
        changes: Box<IntakeChanges>,
    },
    /// Gives an exact version to a package that was named without one.
    Pin {
        version: String,
    },
    /// `open` without evidence withdraws an answer.
    Answer {
        items: Vec<String>,
        state: State,
        evidence: Option<String>,
    },
    /// Without `tool`, every unclassed one; without `class`, the suggested one.
    Class {
        tool: Option<String>,
        class: Option<ToolClass>,
    },
    Allow {
        tool: String,
        allowed: bool,
    },
    Dismiss {
        finding: String,
        reason: Option<String>,
    },
    Restore {
        finding: String,
    },
    /// From 0 to 3. Without `score`, goes back to the proposal.
    Score {
        domain: Domain,
        score: Option<u8>,
        reason: Option<String>,
    },
    Decide {
        expires: Option<Time>,
    },
    Pilot,
    Release,
    Rollback {
        reason: Option<String>,
    },
    Exception {
        reason: Option<String>,
        expires: Time,
    },
}

/// What is left out stays as it is. Null withdraws `operator`, `auth` or `registry`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct IntakeChanges {
    pub name: Option<String>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub subject: Option<String>,
    pub owner: Option<String>,
    pub reach: Option<Reach>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub operator: Option<Option<Operator>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub auth: Option<Option<Auth>>,
    pub vendor: Option<String>,
    pub use_case: Option<String>,
    pub users: Option<String>,
    pub agents: Option<Vec<String>>,
    pub scopes: Option<Vec<String>>,
    pub aliases: Option<Vec<String>>,
    pub destinations: Option<Vec<String>>,
    pub bridges: Option<Vec<String>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub registry: Option<Option<String>>,
}

/// Tells a member that is null from one that is left out.
fn present<'a, T: Deserialize<'a>, D: Deserializer<'a>>(member: D) -> Result<Option<T>, D::Error> {
    T::deserialize(member).map(Some)
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum ReportFormat {
    Markdown,
    Html,
}
