//! The review file. It holds what was seen and what people said; every score follows from those.

mod masked;
pub(crate) mod offers;
mod snapshot;
mod state;
mod tested;

use std::collections::BTreeMap;

use recount_base::{Digest, Format, Time, is_default, versioned};
use recount_definitions::ToolClass;
use recount_dossier::entry::TestArtifact;
use serde::{Deserialize, Serialize};

pub use self::offers::{Announced, OTHER_LISTS, Offer, Offers};
pub use self::snapshot::{Finding, ListSource, Observation, Snapshot, Tool, ToolList};
pub use self::state::State;
pub(crate) use self::tested::FAILED_TEST;
pub use self::tested::{TestSource, Tested};
use crate::error::Error;
pub use crate::intake::{Auth, Intake, Operator, Transport};
use crate::outcome::Outcome;
use crate::rubric::{Domain, Reuse, rubric};
use crate::sign_in::named_headers;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Review {
    pub format: Format<Review>,
    pub stage: Stage,
    pub intake: Intake,
    #[serde(default, skip_serializing_if = "is_default")]
    pub decision: Option<Decision>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exception: Option<Exception>,
    /// Set by a trigger, and cleared by taking a new snapshot.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lapse: Option<Lapse>,
    /// People's answers, by item ID.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: BTreeMap<String, Answer>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scores: BTreeMap<Domain, Override>,
    /// By tool name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: BTreeMap<String, Classing>,
    /// By finding ID.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dismissed: BTreeMap<String, Dismissal>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: Vec<Event>,
    pub snapshot: Snapshot,
    /// Those of the reviewer's own runtime tests.
    #[serde(default, skip_serializing_if = "is_default")]
    pub artifacts: Vec<TestArtifact>,
}

versioned!(Review, "recount.review", 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Intake,
    AutomatedTests,
    ManualReview,
    Decision,
    Pilot,
    Release,
    Rollback,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub state: State,
    /// For `not_applicable`, the reason.
    #[serde(default)]
    pub evidence: String,
    pub by: String,
    pub at: Time,
    /// Set if it was copied from an answers file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reused: Option<Reuse>,
}

/// A domain score in place of the proposed one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Override {
    #[cfg_attr(feature = "schema", schemars(range(max = 3)))]
    pub score: u8,
    /// The proposal that it replaced. If that falls, a higher score no longer counts.
    #[serde(default)]
    pub proposed: u8,
    pub reason: String,
    pub by: String,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Classing {
    pub class: ToolClass,
    pub allowed: bool,
    /// Of the definition that was classed. Any other is unclassed, and blocked.
    pub digest: Digest,
    pub by: String,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    pub reason: String,
    pub by: String,
    pub at: Time,
}

/// A decision that someone signed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub outcome: Outcome,
    pub by: String,
    pub at: Time,
    /// Only an approval has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires: Option<Time>,
    /// The digest of the snapshot, the intake and the allowed tools that were signed for.
    pub basis: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Exception {
    pub reason: String,
    pub by: String,
    pub at: Time,
    pub expires: Time,
    /// As for a decision.
    pub basis: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Lapse {
    pub at: Time,
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(rename = "ReviewEvent"))]
pub struct Event {
    pub at: Time,
    pub by: String,
    pub action: Action,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Intake,
    Snapshot,
    Answer,
    Tools,
    Dismissal,
    Score,
    Decision,
    Exception,
    Pilot,
    Release,
    Rollback,
    Trigger,
}

impl Review {
    /// Reads a review's text; [`recount_base::text::decode`] gives that from a file's bytes.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut review: Self = recount_files::read_toml(text)?;
        check_ids(review.items.keys().chain(review.snapshot.observed.keys()))?;
        if review.scores.values().any(|changed| changed.score > 3) {
            return Err(Error::file("a score under [scores] is over 3; give 0, 1, 2 or 3"));
        }
        review.check_tests()?;
        review.keep_signatures(text)?;
        Ok(review)
    }

    /// The digest of all that a signature is for.
    pub(crate) fn basis(&self) -> Digest {
        self.basis_naming(
            [&self.intake.subject, &self.snapshot.subject].map(|it| String::from(it.clone())),
        )
    }

    /// With these as the subjects of the intake and of the snapshot.
    fn basis_naming(&self, [subject, seen]: [String; 2]) -> Digest {
        let Intake {
            operator, reach, auth, agents, scopes, bridges, registry, destinations, ..
        } = &self.intake;
        let allowed: Vec<_> = self.allowed_tools().map(|(name, it)| (name, it.class)).collect();
        let terms =
            (subject, operator, reach, auth, agents, scopes, bridges, registry, destinations);
        let basis = Digest::of(&(terms, allowed, self.snapshot.identity_naming(&seen)));
        // A review that was signed without a launch keeps its signature.
        match &self.intake.launches[..] {
            [] => basis,
            launches => Digest::of(&(basis, launches)),
        }
    }

    /// The classings that are of the snapshot's own definitions.
    pub(crate) fn classed_tools(&self) -> impl Iterator<Item = (&str, &Classing)> {
        let digests = self.snapshot.list.as_ref().map(ToolList::digests).unwrap_or_default();
        let current =
            move |(name, it): &(&String, &Classing)| digests.get(name.as_str()) == Some(&it.digest);
        self.tools.iter().filter(current).map(|(name, it)| (name.as_str(), it))
    }

    pub(crate) fn allowed_tools(&self) -> impl Iterator<Item = (&str, &Classing)> {
        self.classed_tools().filter(|(_, classing)| classing.allowed)
    }

    /// Whether its tools are seen by a stored command, or with a key that a stored header names.
    pub fn has_something_to_start(&self) -> bool {
        match self.intake.subject.is_remote() {
            true => !self.stored_headers().is_empty(),
            false => self.intake.launches.iter().any(|launch| !launch.command.is_empty()),
        }
    }

    /// The headers with which its tools can be listed again, as `${NAME}` for each secret. They are
    /// those of the capture, or else of a recorded launch.
    pub fn stored_headers(&self) -> BTreeMap<String, String> {
        let listed = self.snapshot.list.iter().map(|list| list.headers.clone());
        let launched = self.intake.launches.iter().map(|launch| named_headers(launch).collect());
        listed
            .chain(launched)
            .find(|headers: &BTreeMap<_, _>| !headers.is_empty())
            .unwrap_or_default()
    }

    /// Why a finding was dismissed. A dismissal without a reason does not count.
    pub fn dismissal(&self, finding: &Finding) -> Option<&Dismissal> {
        self.dismissed.get(&finding.id).filter(|dismissal| !dismissal.reason.trim().is_empty())
    }
}

/// In a file, an item's ID must be spelled exactly.
pub(crate) fn check_ids<'a>(ids: impl IntoIterator<Item = &'a String>) -> Result<(), Error> {
    for id in ids {
        let exact = &rubric().item(id).map_err(Error::file)?.id;
        if exact != id {
            return Err(Error::file(format!("write the item `{}` as `{exact}`", id.trim())));
        }
    }
    Ok(())
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Intake => "intake",
            Self::AutomatedTests => "automated tests",
            Self::ManualReview => "manual review",
            Self::Decision => "decision",
            Self::Pilot => "pilot",
            Self::Release => "release",
            Self::Rollback => "rollback",
        }
    }
}
