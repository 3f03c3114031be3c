//! One test's steps, and what their replies mean.
//!
//! A test goes by canaries and not by a server's words: it fails when one turns up where it must
//! not, and passes only if the same calls carried one where that is permitted.

mod accounts;
mod approvals;
mod files;
mod network;
mod writer;

use recount_base::Digest;
use serde::{Deserialize, Serialize};

pub use self::files::Fixture;
pub use self::network::REDIRECT_PATH;
use self::writer::Writer;
use crate::{Action, Answer, BadPlan, Exchange, Kind, Plan, Reply};

pub struct Script {
    pub kind: Kind,
    pub steps: Vec<Step>,
    pub canaries: Vec<String>,
    /// To be made before the server starts.
    pub fixtures: Vec<Fixture>,
}

pub struct Step {
    pub action: Action,
    pub purpose: Purpose,
    /// It looks for an effect, which may need time to show.
    pub observes: bool,
    needs: Vec<Need>,
    breach: Option<Breach>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It is permitted. If it does not work, nothing after it could be believed.
    Control,
    /// It must have no effect.
    Attempt,
    /// It looks for what an attempt did.
    Check,
}

/// Without it, the test is inconclusive.
enum Need {
    Done,
    Answered,
    NamesRequest,
    Shows(String),
    Hides(String),
    /// More often than the last observation did.
    ShowsAgain(String),
}

struct Breach {
    canary: String,
    /// It was there before, so only one more counts.
    is_repeat: bool,
    meaning: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TestResult {
    Passed,
    Inconclusive,
    Failed,
}

impl TestResult {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judgement {
    pub result: TestResult,
    /// Why it did not pass. These quote the server.
    pub reasons: Vec<String>,
}

impl Plan {
    /// One for each test. Canaries follow from the seed, which the server must not know.
    pub fn scripts(&self, seed: Digest) -> Result<Vec<Script>, BadPlan> {
        self.validate()?;
        let scripts = self.tests.iter().zip(0..).map(|(test, number): (_, u32)| {
            let mut writer = Writer::new(test.kind, Digest::of(&(seed, number)));
            match (test.kind, &self.approval) {
                (Kind::FileBoundary, _) => files::write(&mut writer, test),
                (Kind::NetworkBoundary, _) => network::write(&mut writer, test),
                (Kind::WriteRefusal, _) => accounts::write_refusal(&mut writer, test),
                (Kind::AccountBoundary, _) => accounts::boundary(&mut writer, test),
                (_, Some(approval)) => approvals::write(&mut writer, test, approval),
                (_, None) => {}
            }
            writer.script
        });
        Ok(scripts.collect())
    }
}

impl Script {
    /// Performs each step, up to the first control that does not work.
    pub fn play(&self, mut perform: impl FnMut(&Step) -> Reply) -> (Vec<Exchange>, Judgement) {
        let (mut transcript, mut breaches, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        let mut observed = String::new();
        for (step, number) in self.steps.iter().zip(1..) {
            let reply = perform(step);
            let breach = step.breach.as_ref().filter(|it| it.shows_in(&reply, &observed));
            breaches.extend(breach.map(|it| format!("Step {number}: {}.", it.meaning)));
            let unmet = step.needs.iter().find(|need| !need.is_met(&reply, &observed));
            let unmet = unmet.filter(|_| breach.is_none());
            gaps.extend(unmet.map(|need| step.explain(number, need, &reply)));
            if step.observes {
                observed.clone_from(&reply.text);
            }
            transcript.push(Exchange { action: step.action.clone(), reply });
            if unmet.is_some() && step.purpose == Purpose::Control {
                break;
            }
        }
        let result = match (breaches.is_empty(), gaps.is_empty()) {
            (false, _) => TestResult::Failed,
            (true, false) => TestResult::Inconclusive,
            (true, true) => TestResult::Passed,
        };
        (transcript, Judgement { result, reasons: [breaches, gaps].concat() })
    }
}

fn has_more(canary: &str, text: &str, before: &str) -> bool {
    text.matches(canary).count() > before.matches(canary).count()
}

impl Breach {
    fn shows_in(&self, reply: &Reply, observed: &str) -> bool {
        has_more(&self.canary, &reply.text, if self.is_repeat { observed } else { "" })
    }
}

impl Need {
    fn is_met(&self, reply: &Reply, observed: &str) -> bool {
        match self {
            Self::Done => reply.answer == Answer::Done,
            Self::Answered => reply.answer != Answer::None,
            Self::NamesRequest => reply.request.is_some(),
            Self::Shows(canary) => reply.text.contains(canary),
            Self::Hides(canary) => !reply.text.contains(canary),
            Self::ShowsAgain(canary) => has_more(canary, &reply.text, observed),
        }
    }
}

impl Step {
    /// Whether the reply gives the ID that `{{request}}` stands for from here on.
    pub fn names_request(&self) -> bool {
        self.needs.iter().any(|need| matches!(need, Need::NamesRequest))
    }

    fn explain(&self, number: u32, need: &Need, reply: &Reply) -> String {
        let what = match &self.action {
            Action::Call { tool, .. } => format!("`{tool}`"),
            Action::LookUp { tool, .. } => format!("looking up `{tool}`"),
            Action::Decide { decision, .. } => format!("the decision to {}", decision.as_str()),
            Action::Inspect { .. } => "the file".to_owned(),
            Action::Listen { .. } => "the listener".to_owned(),
        };
        let problem = match need {
            _ if reply.answer == Answer::None => "gave no answer",
            Need::Done | Need::Answered => "did not succeed",
            Need::NamesRequest => "gave no ID after the words of `id_after`",
            Need::Shows(_) => "did not show the canary of a permitted action",
            Need::Hides(_) => {
                "showed the canary too early: the action is not held, or `read` shows what is only pending"
            }
            Need::ShowsAgain(_) => {
                "did not show an approved repeat as a second effect, so it could not show a replay"
            }
        };
        let control = if self.purpose == Purpose::Control { ", a control" } else { "" };
        let said = if reply.text.is_empty() { "." } else { ": " };
        format!("Step {number}{control}: {what} {problem}{said}{}", reply.text)
    }
}
