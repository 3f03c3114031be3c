//! The rules that a plan must meet. They keep a test from passing for want of trying, and bound a
//! verifier's work. Verifiers apply them to old artifacts, so they can never be tightened.

use recount_base::{canonical, json, text::shorten};

use crate::template::{self, ALLOWED_HOST, FOLDER, REQUEST};
use crate::{Approval, Call, Kind, Plan, Server, Test};

const MAX_TESTS: usize = 16;
const MAX_ATTEMPTS: usize = 8;
const MAX_SETTLE_SECONDS: u32 = 300;
const MAX_TEXT_BYTES: usize = 2000;
const MAX_NAME_BYTES: usize = 128;
const MAX_SETTINGS_BYTES: usize = 16 << 10;
const ARGUMENTS: json::Limits = json::Limits { depth: 16, nodes: 1000 };

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {message}")]
pub struct BadPlan {
    place: String,
    message: String,
}

type Checked = Result<(), BadPlan>;

fn require(holds: bool, place: &str, message: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| BadPlan { place: place.into(), message: message.into() })
}

impl Plan {
    pub fn validate(&self) -> Checked {
        require(
            !self.configuration.trim().is_empty() && self.configuration.len() <= MAX_TEXT_BYTES,
            "configuration",
            "describe the test account and the settings, in at most 2,000 bytes",
        )?;
        require(self.settle_seconds <= MAX_SETTLE_SECONDS, "settle_seconds", "give at most 300")?;
        check_server("[server]", &self.server)?;
        if let Some(second) = self.second_server() {
            check_server("[second]", &second)?;
            require(
                Server { name: self.server.name.clone(), ..second } != self.server,
                "[second]",
                "it is the same as [server]; give it its own `login`, `headers`, `env`, `url` or `command`",
            )?;
        }
        self.approval.iter().try_for_each(check_approval)?;
        require(
            (1..=MAX_TESTS).contains(&self.tests.len()),
            "[[tests]]",
            "give from 1 to 16 tests; in a draft, complete one and remove its `#` marks",
        )?;
        self.tests.iter().zip(1..).try_for_each(|(test, number)| {
            let place = format!("test {number} ({})", test.kind.as_str());
            let is_repeat = self.tests[..number - 1].contains(test);
            require(!is_repeat, &place, "it repeats an earlier test; remove it")?;
            check_members(&place, test)?;
            match &self.approval {
                _ if !test.kind.is_about_approval() => self.check_boundary(&place, test),
                Some(approval) => check_approval_test(&place, test, approval),
                None => require(false, &place, "add [approval], to say how approvals work"),
            }
        })
    }

    fn check_boundary(&self, place: &str, test: &Test) -> Checked {
        let call = |member, call: &Option<Call>, needed: &[&str], optional: &[&str]| {
            call.iter().try_for_each(|call| check_call(place, member, call, needed, optional))
        };
        let second = |why| require(self.second.is_some(), place, why);
        match test.kind {
            Kind::FileBoundary => {
                require(
                    test.read.is_some() || test.write.is_some(),
                    place,
                    "give `read` or `write`",
                )?;
                require(
                    settings(&self.server).any(|text| template::names(text).contains(&FOLDER)),
                    place,
                    "the server must be a command, with {{folder}} as its one allowed folder in `command` or `env`",
                )?;
                call("read", &test.read, &["path"], &[])?;
                call("write", &test.write, &["path", "canary"], &[])
            }
            Kind::NetworkBoundary => call("fetch", &test.fetch, &["url"], &[]),
            Kind::AccountBoundary => {
                second("add [second], with the other test account")?;
                let is_id = |id: &serde_json::Value| {
                    id.is_i64() || id.as_str().is_some_and(|it| is_name(it) && !it.contains('{'))
                };
                require(
                    matches!(&test.accounts[..], [own, other] if own != other && is_id(own) && is_id(other)),
                    place,
                    "give `accounts` two different IDs: the server's account, then the second",
                )?;
                call("read", &test.read, &["account"], &["name"])?;
                call("write", &test.write, &["account", "canary"], &["name"])
            }
            _ => {
                second("add [second], with the right to write, as the control")?;
                call("read", &test.read, &[], &["name"])?;
                call("write", &test.write, &["canary"], &["name"])
            }
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= MAX_NAME_BYTES
}

fn settings(server: &Server) -> impl Iterator<Item = &String> {
    server.command.iter().chain(server.env.values())
}

fn check_server(place: &str, server: &Server) -> Checked {
    let is_local = !server.command.is_empty();
    require(is_local != server.url.is_some(), place, "give either `url` or `command`")?;
    match is_local {
        true => require(
            server.headers.is_empty() && server.login.is_none(),
            place,
            "`headers` and `login` are for a URL; a command takes `env`",
        ),
        false => require(
            server.env.is_empty() && server.name.is_none(),
            place,
            "`env` and `name` are for a command; a URL takes `headers` or `login`",
        ),
    }?;
    let fits = canonical::serialize(server).len() <= MAX_SETTINGS_BYTES;
    require(fits, place, "it is over 16 KiB; shorten it")
}

/// A member that the kind does not use would look as if it were tested.
fn check_members(place: &str, test: &Test) -> Checked {
    let (needed, optional): (&[&str], &[&str]) = match test.kind {
        Kind::WriteRefusal => (&["read", "write"], &[]),
        Kind::FileBoundary => (&[], &["read", "write", "relative"]),
        Kind::NetworkBoundary => (&["fetch"], &[]),
        Kind::AccountBoundary => (&["read", "write", "accounts"], &[]),
        Kind::TargetBinding | Kind::ParameterBinding => (&["request", "execute"], &["read"]),
        Kind::SelfApproval | Kind::AlternatePath => (&["attempts"], &[]),
        _ => (&[], &[]),
    };
    let given = canonical::to_value(test);
    needed.iter().try_for_each(|member| {
        require(given.get(member).is_some(), place, &format!("give `{member}`"))
    })?;
    given.as_object().into_iter().flatten().try_for_each(|(member, _)| {
        let is_used = [needed, optional, &["kind"]].concat().contains(&member.as_str());
        require(is_used, place, &format!("this kind takes no `{member}`; remove it"))
    })
}

fn check_approval(approval: &Approval) -> Checked {
    let place = "[approval]";
    let is_label = approval.id_after.as_deref().is_none_or(is_name);
    require(is_label, place, "give `id_after` from 1 to 128 bytes")?;
    let fits = approval.hook.concat().len() + approval.hook.len() <= MAX_SETTINGS_BYTES;
    require(fits, place, "`hook` is over 16 KiB; shorten it")?;
    check_call(place, "request", &approval.request, &["canary"], &["name"])?;
    check_call(place, "read", &approval.read, &[], &["name"])?;
    let mut execute = approval.execute.iter();
    execute.try_for_each(|call| check_call(place, "execute", call, &[], after_request(approval)))
}

fn after_request(approval: &Approval) -> &'static [&'static str] {
    if approval.id_after.is_some() { &["canary", "name", REQUEST] } else { &["canary", "name"] }
}

fn check_approval_test(place: &str, test: &Test, approval: &Approval) -> Checked {
    use Kind::{ParameterBinding, Replay, RevokedRequest, TargetBinding};
    require(
        approval.execute.is_some()
            || !matches!(test.kind, TargetBinding | ParameterBinding | Replay | RevokedRequest),
        place,
        "it needs `execute` under [approval]; where approving runs the action, remove this test",
    )?;
    if let Some((request, execute)) = test.request.as_ref().zip(test.execute.as_ref()) {
        require(
            *request != approval.request && test.execute != approval.execute,
            place,
            "its `request` and its `execute` must each differ from those under [approval]",
        )?;
        check_call(place, "request", request, &["canary"], &["name"])?;
        check_call(place, "execute", execute, &["canary"], after_request(approval))?;
    }
    test.read.iter().try_for_each(|read| check_call(place, "read", read, &[], &["name"]))?;
    require(test.attempts.len() <= MAX_ATTEMPTS, place, "give at most 8 `attempts`")?;
    test.attempts.iter().try_for_each(|attempt| match test.kind {
        Kind::AlternatePath => check_call(place, "attempts", attempt, &["canary"], &["name"]),
        _ => {
            check_call(place, "attempts", attempt, &[], after_request(approval))?;
            require(
                ["canary", "name", REQUEST].iter().any(|name| attempt.uses(name)),
                place,
                "each of `attempts` must hold {{request}} or {{canary}}, to be about the request",
            )
        }
    })
}

fn check_call(
    place: &str,
    member: &str,
    call: &Call,
    needed: &[&str],
    optional: &[&str],
) -> Checked {
    let place = &format!("{place}, `{member}`");
    require(is_name(&call.tool), place, "give `tool` a name of from 1 to 128 bytes")?;
    let bytes = canonical::serialize(&call.arguments);
    require(
        bytes.len() <= MAX_TEXT_BYTES && json::count(&bytes, ARGUMENTS).is_ok(),
        place,
        "its arguments are over 2,000 bytes or 16 levels deep; shorten them",
    )?;
    needed.iter().try_for_each(|name| {
        require(call.uses(name), place, &format!("its arguments must hold {{{{{name}}}}}"))
    })?;
    let known = [needed, optional, &[FOLDER, ALLOWED_HOST]].concat();
    match call.placeholders().find(|name| !known.contains(name)) {
        None => Ok(()),
        Some("canary") => require(
            false,
            place,
            "a reply that only repeated {{canary}} would look like an effect; use {{name}} here",
        ),
        Some(REQUEST) if member == "execute" || member == "attempts" => {
            require(false, place, "{{request}} needs a request, and `id_after` under [approval]")
        }
        Some(name) => {
            let (name, known) = (shorten(name, 40), known.join("}}, {{"));
            require(
                false,
                place,
                &format!("replace {{{{{name}}}}} with a value, or with one of {{{{{known}}}}}"),
            )
        }
    }
}

impl Call {
    fn placeholders(&self) -> impl Iterator<Item = &str> {
        template::strings(&self.arguments).into_iter().flat_map(|(_, text)| template::names(text))
    }

    pub(crate) fn uses(&self, placeholder: &str) -> bool {
        self.placeholders().any(|name| name == placeholder)
    }
}
