//! What verification says.

use recount_base::json::{self, Limits};
use recount_base::text::shorten;
use recount_base::{Digest, Time, canonical};
use recount_method::ProviderId;
use recount_publication::{ReadError, Unavailable};
use recount_wording::visible;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const MAX_FAILURES: usize = 50;
const MAX_DIFFERENCES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Digests,
    Edition,
    Evidence,
    Assessment,
    Rank,
}

impl Step {
    pub const ALL: [Self; 5] =
        [Self::Digests, Self::Edition, Self::Evidence, Self::Assessment, Self::Rank];

    /// What passing it shows.
    pub fn title(self) -> &'static str {
        match self {
            Self::Digests => "Every file matches its digest",
            Self::Edition => "The edition is one that this verifier knows",
            Self::Evidence => "The receipts are bound and whole, and the evidence follows",
            Self::Assessment => "Score, confidence, eligibility and findings follow",
            Self::Rank => "The rank agrees with the published table",
        }
    }
}

/// In rising order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Verified,
    /// A file could not be fetched, or is of another kind, which says nothing either way.
    Unavailable,
    /// A newer Recount made it. That is not forgery.
    Upgrade,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Passed,
    Failed,
    NotChecked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StepResult {
    pub step: Step,
    pub status: StepStatus,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Verification {
    pub verdict: Verdict,
    pub steps: Vec<StepResult>,
    /// The first 50.
    pub failures: Vec<Failure>,
    /// Things to know that are no failure.
    pub notes: Vec<String>,
    pub scope: Scope,
    /// Provenance that [`Self::settle`] has yet to check. Until then, a note says so.
    #[serde(skip)]
    pub unsettled: Option<Box<crate::Unsettled>>,
}

/// What was verified, as far as it could be read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Scope {
    pub root: Option<Digest>,
    pub published_at: Option<Time>,
    pub edition: Option<Digest>,
    pub edition_id: Option<String>,
    /// False for an operator's own edition, which the user supplied.
    pub edition_released: bool,
    pub sample: bool,
    pub providers: u32,
    /// Thousandths of a point, over all those providers, that rest on the operator's word.
    pub asserted: u64,
    /// How many releases' attestations were checked again.
    #[serde(default, skip_serializing_if = "recount_base::is_default")]
    pub attestations: u32,
    /// The build of the site, if each of its files was served as the publication lists it.
    #[serde(default, skip_serializing_if = "recount_base::is_default")]
    pub site: Option<Digest>,
}

/// All of its text is safe to display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Failure {
    pub verdict: Verdict,
    pub step: Step,
    pub file: String,
    pub provider: Option<ProviderId>,
    pub message: String,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Difference {
    pub field: String,
    pub published: String,
    pub recomputed: String,
}

impl Failure {
    pub fn new(step: Step, file: impl AsRef<str>, message: impl AsRef<str>) -> Self {
        Self {
            verdict: Verdict::Failed,
            step,
            file: visible(file.as_ref()).into_owned(),
            provider: None,
            message: visible(&shorten(message.as_ref(), 600)).into_owned(),
            differences: Vec::new(),
        }
    }

    /// For something that never was what it was taken for, which says nothing against anyone.
    pub(super) fn mistaken(file: &str, message: impl AsRef<str>) -> Self {
        Self { verdict: Verdict::Unavailable, ..Self::new(Step::Digests, file, message) }
    }

    pub(super) fn about(self, provider: &ProviderId) -> Self {
        Self { provider: Some(provider.clone()), ..self }
    }

    pub(super) fn showing<T: Serialize>(mut self, published: &T, recomputed: &T) -> Self {
        // Through text, so that the site compiles one writer for each type.
        let [published, recomputed] = [published, recomputed]
            .map(|it| json::parse(&canonical::serialize(it), Limits::FILE).unwrap_or_default());
        compare("", &published, &recomputed, &mut self.differences);
        self
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        let (verdict, step) = match &error {
            ReadError::Unavailable { cause: Unavailable::Failed(_), .. } => {
                (Verdict::Unavailable, Step::Digests)
            }
            ReadError::Newer { .. } => (Verdict::Upgrade, Step::Edition),
            _ => (Verdict::Failed, Step::Digests),
        };
        Self { verdict, ..Self::new(step, error.file(), error.to_string()) }
    }
}

fn compare(field: &str, published: &Value, recomputed: &Value, differences: &mut Vec<Difference>) {
    let inside = |key: &dyn std::fmt::Display| {
        if field.is_empty() { key.to_string() } else { format!("{field}.{key}") }
    };
    let shown_whole =
        |items: &[Value]| items.len() <= 8 && items.iter().all(|item| !item.is_object());
    match (published, recomputed) {
        _ if published == recomputed || differences.len() >= MAX_DIFFERENCES => {}
        (Value::Object(left), Value::Object(right)) => {
            for key in left.keys().chain(right.keys().filter(|key| !left.contains_key(*key))) {
                compare(&inside(key), &published[key], &recomputed[key], differences);
            }
        }
        (Value::Array(left), Value::Array(right))
            if left.len() == right.len() && !shown_whole(left) =>
        {
            for (index, (left, right)) in left.iter().zip(right).enumerate() {
                compare(&inside(&index), left, right, differences);
            }
        }
        _ => {
            let show = |value: &Value| match value {
                Value::Null => "nothing".to_owned(),
                Value::String(text) => visible(&shorten(text, 160)).into_owned(),
                other => visible(&shorten(&other.to_string(), 160)).into_owned(),
            };
            let field = visible(&shorten(field, 200)).into_owned();
            differences.push(Difference {
                field,
                published: show(published),
                recomputed: show(recomputed),
            });
        }
    }
}

impl Verification {
    /// `last` is the last step that applies. Steps after a failed one are not called passed, since
    /// they did not run on everything.
    pub(super) fn new(scope: Scope, mut failures: Vec<Failure>, last: Step) -> Self {
        failures.sort_by_key(|failure| (std::cmp::Reverse(failure.verdict), failure.step));
        let first_trouble = failures.iter().map(|failure| failure.step).min();
        let status = |step| {
            if failures
                .iter()
                .any(|failure| failure.step == step && failure.verdict == Verdict::Failed)
            {
                StepStatus::Failed
            } else if step > last || first_trouble.is_some_and(|first| step >= first) {
                StepStatus::NotChecked
            } else {
                StepStatus::Passed
            }
        };
        let steps = Step::ALL.map(|step| StepResult { step, status: status(step) }).to_vec();
        let verdict = failures.first().map_or(Verdict::Verified, |failure| failure.verdict);
        failures.truncate(MAX_FAILURES);
        Self { verdict, steps, failures, notes: Vec::new(), scope, unsettled: None }
    }

    /// Stopped before anything could be recomputed.
    pub fn stopped(failure: impl Into<Failure>) -> Self {
        let mut stopped = Self::new(Scope::default(), vec![failure.into()], Step::Digests);
        let passed = stopped.steps.iter_mut().filter(|result| result.status == StepStatus::Passed);
        passed.for_each(|result| result.status = StepStatus::NotChecked);
        stopped
    }

    /// Adds what a caller found by checks of its own.
    pub fn add_failures(&mut self, more: impl IntoIterator<Item = Failure>) {
        for failure in more {
            self.verdict = self.verdict.max(failure.verdict);
            let status = if failure.verdict == Verdict::Failed {
                StepStatus::Failed
            } else {
                StepStatus::NotChecked
            };
            let step = self
                .steps
                .iter_mut()
                .filter(|r| r.step == failure.step && r.status != StepStatus::Failed);
            step.for_each(|result| result.status = status);
            if self.failures.len() < MAX_FAILURES && !self.failures.contains(&failure) {
                self.failures.push(failure);
            }
        }
    }
}
