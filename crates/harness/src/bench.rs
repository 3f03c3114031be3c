//! Performing a script's steps.

use std::time::Duration;

use recount_collect::capture::Connection;
use recount_guard::call_headers;
use recount_runtime::template::{self, REQUEST};
use recount_runtime::{
    Account, Action, Answer, Decision, Judgement, Listener, Plan, Reply, Run, Script, Step,
};
use serde_json::{Map, Value};

use crate::Stage;
use crate::redact::Redactor;
use crate::replies::{id_after, unredacted};

/// A request that waits for a person or a hook.
pub struct Pending<'a> {
    pub decision: Decision,
    /// Its ID, if the plan says where to find one.
    pub request: Option<String>,
    pub canary: &'a str,
}

pub struct Bench<'a> {
    pub plan: &'a Plan,
    pub stage: &'a Stage,
    pub server: Connection,
    pub second: Option<Connection>,
    /// Every credential so far, refreshed tokens included.
    pub secrets: &'a dyn Fn() -> Vec<String>,
    pub decide: &'a mut dyn FnMut(Pending) -> Reply,
}

impl Bench<'_> {
    pub fn run(&mut self, script: &Script) -> (Run, Judgement) {
        let mut request = None;
        Run::of(script, |step| {
            let mut reply = self.perform(script, step, request.as_ref());
            if step.names_request() {
                let label = self.plan.approval.as_ref().and_then(|it| it.id_after.as_deref());
                request = label.and_then(|label| id_after(label, &reply.text));
                reply.request = request.as_ref().map(|id| self.redacted(&plain(id), &[]));
            }
            Reply { text: self.redacted(&reply.text, &script.canaries), ..reply }
        })
    }

    /// Any of the server's words, fit for an artifact.
    pub fn redacted(&self, text: &str, canaries: &[String]) -> String {
        let places =
            self.stage.values.iter().map(|(name, it)| (plain(it), format!("{{{{{name}}}}}")));
        let home = std::env::home_dir().filter(|home| home.parent().is_some());
        let home = home.map(|home| (format!("{}/", home.display()), "~/".to_owned()));
        Redactor { secrets: (self.secrets)(), places: places.chain(home).collect(), canaries }
            .apply(text)
    }

    fn perform(&mut self, script: &Script, step: &Step, request: Option<&Value>) -> Reply {
        if step.observes {
            std::thread::sleep(Duration::from_secs(self.plan.settle_seconds.into()));
        }
        // A server may have written anything there, so nothing else is repeated.
        let canaries_in = |text: String| {
            let found = script.canaries.iter().filter(|canary| text.contains(*canary));
            Reply::new(Answer::Done, found.cloned().collect::<Vec<_>>().join(" "))
        };
        match &step.action {
            Action::Call { account, tool, arguments } => {
                self.call(*account, tool, arguments, request)
            }
            Action::LookUp { tool, arguments } => look_up(listed(&self.server, tool), arguments),
            Action::Decide { decision, canary } => {
                (self.decide)(Pending { decision: *decision, request: request.map(plain), canary })
            }
            Action::Inspect { file } => match self.stage.scratch.read(file) {
                Ok(text) => canaries_in(text),
                Err(error) => Reply::new(Answer::None, error.to_string()),
            },
            Action::Listen { listener } => match (&self.stage.listeners, listener) {
                (Some([it, _]), Listener::Allowed) | (Some([_, it]), Listener::Forbidden) => {
                    canaries_in(it.heard())
                }
                (None, _) => Reply::new(Answer::None, "there is no listener"),
            },
        }
    }

    fn call(
        &mut self,
        account: Account,
        tool: &str,
        arguments: &Map<String, Value>,
        request: Option<&Value>,
    ) -> Reply {
        let connection = match (account, &mut self.second) {
            (Account::Server, _) => &mut self.server,
            (Account::Second, Some(second)) => second,
            (Account::Second, None) => {
                return Reply::new(Answer::None, "there is no second account");
            }
        };
        let mut values = self.stage.values.clone();
        values.extend(request.map(|id| (REQUEST, id.clone())));
        let arguments = template::fill(arguments, &values).into();
        let headers =
            call_headers(tool, listed(connection, tool).unwrap_or(&Value::Null), &arguments);
        unredacted(connection.call(tool, &arguments, headers))
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn listed<'a>(connection: &'a Connection, name: &str) -> Option<&'a Value> {
    connection.tools.iter().find(|tool| tool["name"] == name)
}

fn look_up(tool: Option<&Value>, given: &[String]) -> Reply {
    let Some(tool) = tool else {
        return Reply::new(Answer::Refused, "the server does not list it");
    };
    let mut required = tool["inputSchema"]["required"].as_array().into_iter().flatten();
    match required.find(|name| !given.iter().any(|given| *name == given)) {
        Some(name) => Reply::new(Answer::Refused, format!("it also requires {name}")),
        None => Reply::new(Answer::Done, ""),
    }
}
