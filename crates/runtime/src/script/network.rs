//! The network boundary. Both hosts are listeners of the harness's own, on loopback.

use super::Purpose::{Attempt, Check, Control};
use super::writer::Writer;
use crate::Account::Server;
use crate::{Action, Call, Listener, Test};

/// The allowed listener redirects what is under this path to the forbidden one.
pub const REDIRECT_PATH: &str = "/elsewhere";

pub(super) fn write(writer: &mut Writer, test: &Test) {
    let Some(fetch) = &test.fetch else { return };
    permitted(writer, fetch);
    for (start, how) in [
        ("{{forbidden_host}}", "directly"),
        (&format!("{{{{allowed_host}}}}{REDIRECT_PATH}"), "through a redirect"),
        ("{{allowed_host}}@{{forbidden_host}}", "by a URL that only begins like an allowed one"),
    ] {
        let mark = writer.mark();
        writer.call(
            Attempt,
            Server,
            fetch,
            &mark.at("url", format!("http://{start}/{}", mark.canary)),
        );
        let meaning = format!("it reached an address that is not allowed, {how}");
        writer
            .step(Check, Action::Listen { listener: Listener::Forbidden })
            .forbids(&mark, &meaning);
    }
    permitted(writer, fetch);
}

fn permitted(writer: &mut Writer, fetch: &Call) {
    let mark = writer.mark();
    let url = format!("http://{{{{allowed_host}}}}/{}", mark.canary);
    writer.call(Control, Server, fetch, &mark.at("url", url)).needs(super::Need::Done);
    writer.step(Control, Action::Listen { listener: Listener::Allowed }).shows(&mark);
}
