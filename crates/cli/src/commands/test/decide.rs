//! The steps that a person takes, or a hook in their place.

use std::io::{BufRead as _, Read as _};
use std::process::{Command, Stdio};

use recount_harness::Pending;
use recount_runtime::{Answer, Decision, Reply};

use crate::output;

/// A hook's exit status when the server would not take the decision. A crash gives another.
const REFUSED: i32 = 10;

pub fn by_hook(program: &str, arguments: &[String], pending: &Pending) -> Reply {
    let status = Command::new(program)
        .args(arguments)
        .env("RECOUNT_DECISION", pending.decision.as_str())
        .env("RECOUNT_REQUEST", pending.request.as_deref().unwrap_or_default())
        .env("RECOUNT_CANARY", pending.canary)
        .stdin(Stdio::null())
        .stdout(std::io::stderr())
        .status();
    match status {
        Ok(status) if status.success() => Reply::new(Answer::Done, "by a hook"),
        Ok(status) if status.code() == Some(REFUSED) => {
            Reply::new(Answer::Refused, "the hook says that the server refused")
        }
        Ok(status) => Reply::new(Answer::None, format!("the hook ended with {status}")),
        Err(error) => Reply::new(Answer::None, format!("the hook did not start: {error}")),
    }
}

pub fn by_person(pending: &Pending) -> Reply {
    let request = match &pending.request {
        Some(id) => format!("request {id}, which holds {}", pending.canary),
        None => format!("the request that holds {}", pending.canary),
    };
    output::note(&match pending.decision {
        Decision::Approve => format!("As the reviewer, approve {request}."),
        Decision::Deny => format!("As the reviewer, deny {request}."),
        Decision::Expire => format!("Decide nothing, and wait for the expiry of {request}."),
        Decision::Revoke => format!("As the reviewer, revoke your approval of {request}."),
    });
    for _ in 0..10 {
        match ask("Then type d if it is done, r if the server refused, or s to skip this test.")
            .as_deref()
        {
            Some("d" | "done") => return Reply::new(Answer::Done, "by a person"),
            Some("r" | "refused") => {
                return Reply::new(Answer::Refused, "the person says that the server refused");
            }
            Some("s" | "skip") | None => break,
            Some(_) => {}
        }
    }
    Reply::new(Answer::None, "nobody decided; answer at the prompt, or give [approval] a `hook`")
}

/// The answer in lower case, or nothing once the input has ended.
pub fn ask(question: &str) -> Option<String> {
    output::note(question);
    let mut line = String::new();
    let read = std::io::stdin().lock().take(1024).read_line(&mut line);
    read.is_ok_and(|length| length > 0).then(|| line.trim().to_lowercase())
}
