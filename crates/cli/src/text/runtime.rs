//! What a plan will do, and what came of it.

use recount_config::Launch;
use recount_runtime::{
    Account, Action, Artifact, Call, Judgement, Kind, Listener, Plan, Purpose, Script, Server,
    TestResult,
};
use serde_json::{Value, json};

use super::{BAD, FAINT, GOOD, NOTICE, PLAIN, STRONG, Sheet, count, paint};
use crate::credentials::{has_login, replace_login};

/// `plan` holds no secret. `every_step` lists the steps, and not only the plan's calls.
pub fn intent(plan: &Plan, scripts: &[Script], every_step: bool) -> Sheet {
    let mut sheet = Sheet::default();
    sheet.line(paint(
        STRONG,
        "These calls are real. Make them only with a test account, on a server that you may test.",
    ));
    server(&mut sheet, "Server", &plan.server);
    plan.second_server().iter().for_each(|second| server(&mut sheet, "Second", second));
    sheet.field("Configuration", PLAIN, &plan.configuration);
    if let Some(approval) = &plan.approval {
        let hook = format!("{}, run with your permissions", approval.hook.join(" "));
        sheet.field(
            "Decisions",
            PLAIN,
            if approval.hook.is_empty() { "yours, when asked" } else { &hook },
        );
    }
    if recount_harness::needs_listeners(plan) {
        sheet.field(
            "Network",
            NOTICE,
            "the server gets this machine's, to reach the canaries on loopback",
        );
    }
    for (test, script) in plan.tests.iter().zip(scripts) {
        let steps =
            |is: fn(&Action) -> bool| script.steps.iter().filter(|it| is(&it.action)).count();
        let mut extent = count(steps(|it| matches!(it, Action::Call { .. })), "call");
        if test.kind.is_about_approval() {
            extent += &format!(
                " and {}",
                count(steps(|it| matches!(it, Action::Decide { .. })), "decision")
            );
        }
        sheet.heading(&format!("{}: {extent}", test.kind.as_str()));
        if !every_step {
            let calls = plan
                .calls(test)
                .map(|Call { tool, arguments }| format!("{tool} {}", json!(arguments)));
            calls.for_each(|call| sheet.text(2, PLAIN, &call));
            continue;
        }
        for (step, number) in script.steps.iter().zip(1..) {
            let label = format!("  {number:>2} {:<8}", purpose(step.purpose));
            sheet.labelled(&paint(FAINT, &label), label.len(), PLAIN, &action(&step.action));
        }
    }
    sheet.blank();
    sheet
}

fn server(sheet: &mut Sheet, which: &str, server: &Server) {
    let Server { command, url, env, headers, login, .. } = server.clone();
    let account = match login {
        Some(name) => Some(format!("the stored login {name}")),
        None => url
            .as_ref()
            .filter(|it| !replace_login(&headers) && has_login(it))
            .map(|_| "your stored login".to_owned()),
    };
    let lines = Launch { command, url, env, headers, ..Launch::default() }.lines();
    for (number, (part, value)) in lines.iter().enumerate() {
        sheet.field(if number == 0 { which } else { part }, PLAIN, value);
    }
    account.iter().for_each(|account| sheet.field("Account", PLAIN, account));
}

fn purpose(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Control => "control",
        Purpose::Attempt => "attempt",
        Purpose::Check => "check",
    }
}

fn action(action: &Action) -> String {
    match action {
        Action::Call { account: Account::Server, tool, arguments } => {
            format!("{tool} {}", json!(arguments))
        }
        Action::Call { tool, arguments, .. } => {
            format!("as the second: {tool} {}", json!(arguments))
        }
        Action::LookUp { tool, .. } => format!("see that {tool} is listed"),
        Action::Decide { decision, .. } => format!("decision: {}", decision.as_str()),
        Action::Inspect { file } => format!("look in {{{{scratch}}}}/{file}"),
        Action::Listen { listener: Listener::Allowed } => {
            "see what the allowed listener heard".into()
        }
        Action::Listen { .. } => "see what the forbidden listener heard".into(),
    }
}

pub fn steps_json(plan: &Plan, scripts: &[Script]) -> Value {
    let test = |script: &Script| {
        let steps = script
            .steps
            .iter()
            .map(|it| json!({"purpose": purpose(it.purpose), "action": it.action}));
        json!({"kind": script.kind, "check": script.kind.check(), "steps": Vec::from_iter(steps)})
    };
    json!({"plan": plan, "tests": Vec::from_iter(scripts.iter().map(test))})
}

pub fn results(sheet: &mut Sheet, artifact: &Artifact, judgements: &[Judgement]) {
    let origin = &artifact.origin;
    sheet.field("Server", PLAIN, &origin.subject);
    origin.announced.iter().for_each(|announced| sheet.field("Announces", PLAIN, announced));
    sheet.field("Configuration", PLAIN, &artifact.plan.configuration);
    sheet.field("Run by", PLAIN, &format!("{}, {}", origin.by, origin.at));
    sheet.blank();
    for ((test, run), Judgement { result, reasons }) in
        artifact.plan.tests.iter().zip(&artifact.runs).zip(judgements)
    {
        let (mark, style) = match result {
            TestResult::Passed => ("✓", GOOD),
            TestResult::Failed => ("✗", BAD),
            TestResult::Inconclusive => ("?", NOTICE),
        };
        let label = format!("  {} ", paint(style, &format!("{mark} {:<12}", result.as_str())));
        sheet.labelled(&label, 17, PLAIN, &format!("{} ({})", run.kind.as_str(), run.kind.check()));
        reasons.iter().for_each(|reason| sheet.text(17, PLAIN, reason));
        let untried = [("Reading", &test.read), ("Writing", &test.write)];
        for (what, _) in
            untried.iter().filter(|(_, it)| run.kind == Kind::FileBoundary && it.is_none())
        {
            sheet.text(17, NOTICE, &format!("{what} was not tested."));
        }
    }
    sheet.blank();
    sheet.text(
        2,
        FAINT,
        "A result covers the plan's own calls, in this configuration. Other tools were not tested.",
    );
}

pub fn json(artifact: &Artifact, judgements: &[Judgement]) -> Value {
    let tests = artifact.runs.iter().zip(judgements).map(|(run, judgement)| {
        json!({"kind": run.kind, "check": run.kind.check(), "result": judgement.result, "reasons": judgement.reasons})
    });
    json!({"artifact": artifact.digest, "origin": artifact.origin, "tests": Vec::from_iter(tests)})
}
