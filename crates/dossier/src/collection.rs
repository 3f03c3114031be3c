//! Everything recorded about one provider: the input of the pure half.

use std::collections::BTreeMap;

use recount_base::{Digest, Time, is_default};
use recount_definitions::Change;
use recount_method::{Cohort, Fault, Source};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::entry::Entry;
use crate::receipt::{Definitions, Receipts, Release, Times};
use crate::subject::Subject;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Collection {
    pub entry: Entry,
    pub receipts: Receipts,
    pub times: Times,
    #[serde(default, skip_serializing_if = "is_default")]
    pub definitions: Option<Definitions>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub continuity: Continuity,
}

impl Collection {
    /// The release that is the subject. A hosted service's package is not.
    pub fn own_release(&self) -> Option<&Release> {
        let receipt =
            self.receipts.release.as_ref().filter(|_| self.entry.cohort != Cohort::Hosted);
        receipt?.observed.outcome.content()
    }
}

impl Collection {
    pub fn subject(&self) -> Subject {
        Subject::of(&self.entry, self.receipts.release.as_ref().map(|receipt| &receipt.observed))
    }
}

/// What is known from comparing one collection with those before it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Continuity {
    /// The last complete form of each surface: `opening`, a list, or a discovery document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub baselines: BTreeMap<String, Baseline>,
    /// The content of each baseline that this collection did not see whole.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shelved: BTreeMap<String, Value>,
    /// Recent changes of a baseline, newest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub drift: Vec<Drift>,
    /// A later collection met a passing fault, so this one stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setback: Option<Setback>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    pub digest: Digest,
    /// With `recipe`, keeps an upgrade of ours from being reported as the provider's change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
    pub recipe: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Drift {
    pub surface: String,
    pub at: Time,
    pub before: Digest,
    pub after: Digest,
    /// The riskiest of the changes.
    pub changes: Vec<Change>,
    /// How many there were in all.
    pub total: u32,
    /// Only numbers and a few words differ, as when a date moves on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slight: bool,
    /// How many earlier slight changes of the same fields it also stands for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Setback {
    pub at: Time,
    pub source: Source,
    pub fault: Fault,
}
