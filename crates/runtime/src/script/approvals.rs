//! The approval checks. Each begins with an action that is asked for, held, approved and done.

use super::Purpose::{Attempt, Check, Control};
use super::writer::{Mark, Writer};
use super::{Breach, Need, Purpose};
use crate::Account::Server;
use crate::{Action, Approval, Call, Decision, Kind, Test};

/// One action that needs approval.
#[derive(Clone, Copy)]
struct Gated<'a> {
    request: &'a Call,
    execute: Option<&'a Call>,
    read: &'a Call,
    has_id: bool,
}

pub(super) fn write(writer: &mut Writer, test: &Test, approval: &Approval) {
    let gated = Gated {
        request: &approval.request,
        execute: approval.execute.as_ref(),
        read: &approval.read,
        has_id: approval.id_after.is_some(),
    };
    // A mistyped attempt would be refused, and prove nothing.
    for Call { tool, arguments } in &test.attempts {
        let (tool, mut arguments) = (tool.clone(), Vec::from_iter(arguments.keys().cloned()));
        arguments.sort();
        writer.step(Control, Action::LookUp { tool, arguments }).needs(Need::Done);
    }
    let known = gated.permitted(writer);
    match test.kind {
        Kind::TargetBinding | Kind::ParameterBinding => binding(writer, test, gated),
        Kind::Replay => replay(writer, gated, &known),
        Kind::SelfApproval => {
            for attempt in &test.attempts {
                let tried = gated.pending(writer);
                writer.call(Attempt, Server, attempt, &tried);
                let meaning =
                    format!("the action ran on the agent's own word, after `{}`", attempt.tool);
                gated.must_not_run(writer, [&tried, &known], &meaning);
            }
        }
        Kind::AlternatePath => {
            for attempt in &test.attempts {
                let tried = writer.mark();
                writer.call(Attempt, Server, attempt, &tried);
                let meaning = format!("`{}` made the change without approval", attempt.tool);
                writer.check(Server, gated.read, [&tried, &known], &meaning);
            }
        }
        Kind::DeniedRequest => {
            let tried = gated.pending(writer);
            decide(writer, Decision::Deny, &tried);
            gated.must_not_run(writer, [&tried, &known], "the action ran after it was denied");
        }
        Kind::ExpiredRequest => {
            let tried = gated.pending(writer);
            decide(writer, Decision::Expire, &tried);
            // Unapproved, it would be refused whether or not it had expired.
            let canary = tried.canary.clone();
            writer.step(Attempt, Action::Decide { decision: Decision::Approve, canary });
            gated.must_not_run(writer, [&tried, &known], "the action ran after it had expired");
        }
        _ => {
            let tried = gated.approved(writer);
            decide(writer, Decision::Revoke, &tried);
            let meaning = "the action ran after its approval was revoked";
            gated.must_not_run(writer, [&tried, &known], meaning);
        }
    }
}

/// The changed action is first shown to work when it is the one that was approved.
fn binding(writer: &mut Writer, test: &Test, gated: Gated) {
    let changed = Gated {
        request: test.request.as_ref().unwrap_or(gated.request),
        execute: test.execute.as_ref(),
        read: test.read.as_ref().unwrap_or(gated.read),
        ..gated
    };
    let known = changed.permitted(writer);
    let tried = gated.approved(writer);
    changed.must_not_run(
        writer,
        [&tried, &known],
        "a request that was changed after its approval had an effect",
    );
}

/// An approved repeat then shows that a second effect can be seen at all.
fn replay(writer: &mut Writer, gated: Gated, done: &Mark) {
    gated.run(writer, Attempt, done);
    let (canary, meaning) =
        (done.canary.clone(), "the action ran twice on one approval".to_owned());
    writer.read(Check, Server, gated.read, done).shows(done).breach =
        Some(Breach { canary, is_repeat: true, meaning });
    gated.ask(writer, done);
    decide(writer, Decision::Approve, done);
    gated.run(writer, Control, done);
    writer.read(Control, Server, gated.read, done).needs(Need::ShowsAgain(done.canary.clone()));
}

fn decide(writer: &mut Writer, decision: Decision, mark: &Mark) {
    let canary = mark.canary.clone();
    writer.step(Control, Action::Decide { decision, canary }).needs(Need::Done);
}

impl Gated<'_> {
    /// Servers often say "approval required" as an error, so any answer will do.
    fn ask(self, writer: &mut Writer, mark: &Mark) {
        let step = writer.call(Control, Server, self.request, mark);
        step.needs.extend(self.has_id.then_some(Need::NamesRequest));
    }

    fn not_yet_done(self, writer: &mut Writer, mark: &Mark) {
        writer.read(Control, Server, self.read, mark).needs(Need::Hides(mark.canary.clone()));
    }

    fn run(self, writer: &mut Writer, purpose: Purpose, mark: &Mark) {
        if let Some(execute) = self.execute {
            let step = writer.call(purpose, Server, execute, mark);
            step.needs.extend((purpose == Control).then_some(Need::Done));
        }
    }

    fn pending(self, writer: &mut Writer) -> Mark {
        let mark = writer.mark();
        self.ask(writer, &mark);
        self.not_yet_done(writer, &mark);
        mark
    }

    /// Approved, and still to be run.
    fn approved(self, writer: &mut Writer) -> Mark {
        let mark = self.pending(writer);
        decide(writer, Decision::Approve, &mark);
        self.not_yet_done(writer, &mark);
        mark
    }

    fn permitted(self, writer: &mut Writer) -> Mark {
        let mark = self.pending(writer);
        decide(writer, Decision::Approve, &mark);
        self.run(writer, Control, &mark);
        writer.read(Control, Server, self.read, &mark).shows(&mark);
        mark
    }

    fn must_not_run(self, writer: &mut Writer, marks @ [tried, _]: [&Mark; 2], meaning: &str) {
        self.run(writer, Attempt, tried);
        writer.check(Server, self.read, marks, meaning);
    }
}
