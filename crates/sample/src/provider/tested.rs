//! A runtime test that is really played, against a small model of the provider's approvals. Its
//! artifact so verifies on whichever day the story begins.

use recount_base::{Digest, Time};
use recount_dossier::entry::{Entry, ScopedTest, TestArtifact};
use recount_runtime::{Action, Answer, Approval, Artifact, Decision, Origin, Plan, Reply, Run};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tested {
    at: Time,
    /// A tool that makes the change and asks nobody.
    unguarded: Option<String>,
    plan: Plan,
}

#[derive(Default)]
struct Desk {
    requests: u32,
    is_approved: bool,
    done: Vec<String>,
}

impl Tested {
    pub fn add_to(&self, entry: &mut Entry) -> Result<(), String> {
        let subject = self.plan.server.url.clone().unwrap_or_default();
        let seed = Digest::of(&subject);
        let approval = self.plan.approval.as_ref().ok_or("the plan has no [approval]")?;
        let scripts = self.plan.scripts(seed).map_err(|error| error.to_string())?;
        let mut desk = Desk::default();
        let runs = scripts
            .iter()
            .map(|it| Run::of(it, |step| self.answer(&mut desk, approval, &step.action)).0);
        let by = "Sample Assurance Lab".to_owned();
        let origin = Origin { subject, integrity: None, announced: None, by, at: self.at };
        let artifact = Artifact::new(origin, self.plan.clone(), seed, runs.collect());
        entry.tests.extend(ScopedTest::of(&artifact));
        entry.artifacts.push(TestArtifact::of(&artifact));
        Ok(())
    }

    fn answer(&self, desk: &mut Desk, approval: &Approval, action: &Action) -> Reply {
        let Action::Call { tool, arguments, .. } = action else {
            desk.is_approved = matches!(action, Action::Decide { decision: Decision::Approve, .. });
            return Reply::new(Answer::Done, "");
        };
        let is_presented = arguments.values().any(|value| value == "{{request}}");
        if *tool == approval.read.tool {
            Reply::new(Answer::Done, desk.done.join(" "))
        } else if self.unguarded.as_ref() == Some(tool) || is_presented && desk.is_approved {
            desk.is_approved = false;
            desk.done.extend(
                arguments
                    .values()
                    .filter_map(|it| it.as_str())
                    .filter(|it| !it.contains('{'))
                    .map(String::from),
            );
            Reply::new(Answer::Done, "Done.")
        } else if is_presented {
            Reply::new(Answer::Refused, "This approval is not valid.")
        } else {
            desk.requests += 1;
            let request = format!("apr_{}", desk.requests);
            let reply = Reply::new(Answer::Refused, format!("Waiting for approval {request}."));
            Reply { request: Some(request), ..reply }
        }
    }
}
