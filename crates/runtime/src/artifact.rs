//! The record of one run of a plan, from which anyone can recompute its results.

use recount_base::json::{self, Limits};
use recount_base::{
    Digest, Format, FormatError, Time, Versioned as _, canonical, is_default, text, typed,
    versioned,
};
use serde::{Deserialize, Serialize};

use crate::{Answer, BadPlan, Exchange, Judgement, Kind, Plan, Reply, Script, Step, TestResult};

pub const MAX_ARTIFACT_BYTES: usize = 8 << 20;
const LIMITS: Limits = Limits { depth: 32, nodes: 1_000_000 };

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    pub format: Format<Artifact>,
    /// Of the document without this member.
    pub digest: Digest,
    pub origin: Origin,
    /// Without secrets.
    pub plan: Plan,
    /// The canaries follow from it.
    pub seed: Digest,
    /// One for each of the plan's tests.
    pub runs: Vec<Run>,
}

versioned!(Artifact, "recount.test-artifact", 1);

/// What was tested, by whom and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// A URL, `npm:NAME@VERSION`, `pypi:NAME@VERSION` or `local:NAME`.
    pub subject: String,
    /// The hash of the release, where Recount installed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub integrity: Option<String>,
    /// The name and version that the server gave itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub announced: Option<String>,
    pub by: String,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub kind: Kind,
    pub result: TestResult,
    pub transcript: Vec<Exchange>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadArtifact {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("it is not a test artifact: {0}")]
    Malformed(String),
    #[error("it does not match its digest, so it was changed after the run")]
    Altered,
    #[error("its plan is not valid: {0}")]
    Plan(#[from] BadPlan),
    #[error("it does not hold one run for each test of its plan")]
    Runs,
    #[error("test {test}: step {step} of the transcript is missing, or is not the plan's")]
    Step { test: usize, step: usize },
    #[error("test {test} is recorded as {}, but its transcript gives {}", .recorded.as_str(), .follows.as_str())]
    Result { test: usize, recorded: TestResult, follows: TestResult },
}

impl BadArtifact {
    /// A later Recount made it, which is not forgery.
    pub fn is_newer(&self) -> bool {
        matches!(self, Self::Format(FormatError::Newer { .. }))
    }
}

impl Run {
    pub fn of(script: &Script, perform: impl FnMut(&Step) -> Reply) -> (Self, Judgement) {
        let (transcript, judgement) = script.play(perform);
        (Self { kind: script.kind, result: judgement.result, transcript }, judgement)
    }
}

impl Artifact {
    pub fn new(origin: Origin, plan: Plan, seed: Digest, runs: Vec<Run>) -> Self {
        let unsealed = Self { format: Format::default(), digest: seed, origin, plan, seed, runs };
        Self { digest: digest_of(canonical::to_value(&unsealed)), ..unsealed }
    }

    /// Even a damaged one. A dossier may hold artifacts, but as strings, whose quotes are escaped.
    pub fn is_resembled_by(bytes: &[u8]) -> bool {
        let text = text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
        let mut names = text.match_indices("\"recount.test-artifact/");
        names.any(|(at, _)| !text[..at].ends_with('\\')) && text.trim_start().starts_with('{')
    }

    /// As [`Self::verify`], for a file, whose encoding may have changed on the way.
    pub fn verify_file(bytes: &[u8]) -> Result<(Self, Vec<Judgement>), BadArtifact> {
        Self::verify(&text::decode(bytes).map_err(|error| malformed(&error))?)
    }

    /// Reads one, however it is indented, and recomputes its results.
    pub fn verify(text: &str) -> Result<(Self, Vec<Judgement>), BadArtifact> {
        if text.len() > MAX_ARTIFACT_BYTES {
            return Err(malformed(&"it is over 8 MiB"));
        }
        let parse = |bytes: &[u8]| json::parse(bytes, LIMITS).map_err(|error| malformed(&error));
        // Through the canonical form, `1.0` and `1` are one number.
        let document = parse(&canonical::to_bytes(&parse(text.as_bytes())?))?;
        Self::accept_format(document["format"].as_str().unwrap_or_default())?;
        let artifact: Self = typed::read(&document).map_err(|error| malformed(&error))?;
        // The second digest is of what would be written again, where a default is left out.
        if [document, canonical::to_value(&artifact)].map(digest_of) != [artifact.digest; 2] {
            return Err(BadArtifact::Altered);
        }
        let judgements = artifact.replay()?;
        Ok((artifact, judgements))
    }

    fn replay(&self) -> Result<Vec<Judgement>, BadArtifact> {
        let scripts = self.plan.scripts(self.seed)?;
        if !scripts.iter().map(|script| script.kind).eq(self.runs.iter().map(|run| run.kind)) {
            return Err(BadArtifact::Runs);
        }
        let replay = |((script, run), test): ((&Script, &Run), usize)| {
            let mut replies = run.transcript.iter().map(|exchange| exchange.reply.clone());
            let (transcript, judgement) =
                script.play(|_| replies.next().unwrap_or_else(|| Reply::new(Answer::None, "")));
            if transcript != run.transcript {
                let same = transcript.iter().zip(&run.transcript).take_while(|(a, b)| a == b);
                return Err(BadArtifact::Step { test, step: same.count() + 1 });
            }
            let (recorded, follows) = (run.result, judgement.result);
            (recorded == follows).then_some(judgement).ok_or(BadArtifact::Result {
                test,
                recorded,
                follows,
            })
        };
        scripts.iter().zip(&self.runs).zip(1..).map(replay).collect()
    }

    /// On one line, as entries and reviews hold it.
    pub fn to_text(&self) -> String {
        String::from_utf8_lossy(&canonical::serialize(self)).into_owned()
    }
}

fn malformed(why: &dyn ToString) -> BadArtifact {
    BadArtifact::Malformed(text::shorten(&why.to_string(), 300).into())
}

fn digest_of(mut document: serde_json::Value) -> Digest {
    document.as_object_mut().and_then(|members| members.remove("digest"));
    Digest::of_value(&document)
}
