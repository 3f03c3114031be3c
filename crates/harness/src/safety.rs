//! What keeps a plan from being run, and its secrets from being written down. No verifier applies
//! these rules, so they may be tightened.

use recount_base::canonical;
use recount_config::Launch;
use recount_runtime::template::{self, ALLOWED_HOST, FOLDER};
use recount_runtime::{Kind, Plan, Server};
use recount_secrets::{holds_secret, is_secret, words};
use serde_json::Value;
use url::{Host, Url};

/// A sandbox must then give the server this machine's network.
pub fn needs_listeners(plan: &Plan) -> bool {
    let text = String::from_utf8_lossy(&canonical::serialize(plan)).into_owned();
    plan.has(Kind::NetworkBoundary) || template::names(&text).contains(&ALLOWED_HOST)
}

fn is_on_this_machine(server: &Server) -> bool {
    server.url.iter().all(|url| {
        Url::parse(url).is_ok_and(|url| match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        })
    })
}

/// The error names the cause and the remedy.
pub fn check_plan(plan: &Plan) -> Result<(), String> {
    plan.validate().map_err(|error| error.to_string())?;
    let servers = || std::iter::once(&plan.server).chain(&plan.second);
    if needs_listeners(plan) && !servers().all(is_on_this_machine) {
        return Err("the network's canaries are on loopback, where a remote server would find services of its own; run the server on this machine, or remove that test".into());
    }
    let settings = servers().flat_map(|server| {
        server
            .command
            .iter()
            .chain(server.env.values())
            .map(|text| (text, true))
            .chain(server.url.iter().chain(server.headers.values()).map(|text| (text, false)))
    });
    let hook = plan.approval.iter().flat_map(|it| &it.hook).map(|text| (text, true));
    for (text, is_filled) in settings.chain(hook) {
        let is_known = |name: &&str| is_filled && [FOLDER, ALLOWED_HOST].contains(name);
        if let Some(name) = template::names(text).iter().find(|name| !is_known(name)) {
            return Err(format!(
                "replace {{{{{name}}}}} with a value; in `env` and `headers`, ${{NAME}} stands for a variable of yours"
            ));
        }
    }
    if holds_secret(&plan.configuration) {
        return Err("`configuration` seems to hold a secret, and the artifact repeats it; leave the secret out".into());
    }
    for call in plan.tests.iter().flat_map(|test| plan.calls(test)) {
        if template::strings(&call.arguments).into_iter().any(is_credential) {
            return Err(format!(
                "an argument of `{}` seems to be a secret, and the artifact repeats it; give it to the server in `env` or `headers`",
                call.tool
            ));
        }
        if Value::from(call.arguments.clone()).to_string().contains("$__toml_private_datetime") {
            return Err(format!("an argument of `{}` is a date; put it in quotes", call.tool));
        }
    }
    Ok(())
}

/// An argument that is only called `key` is more often a record's name.
fn is_credential((name, text): (&str, &str)) -> bool {
    let is_named =
        words(name).iter().any(|it| ["password", "secret", "token", "api"].contains(&&**it));
    holds_secret(text) || is_named && template::names(text).is_empty() && is_secret(name, text)
}

/// The plan as an artifact holds it, and the secrets that were written into it.
pub fn without_secrets(plan: &Plan) -> (Plan, Vec<String>) {
    let mut masked = plan.clone();
    for server in std::iter::once(&mut masked.server).chain(&mut masked.second) {
        let Server { command, url, env, headers, .. } = server.clone();
        let Launch { command, url, env, headers, .. } =
            Launch { command, url, env, headers, ..Launch::default() }.without_secrets();
        *server = Server { command, url, env, headers, ..server.clone() };
    }
    // Two keys must not become one account.
    if let Some(second) = &mut masked.second {
        let values = second.env.values_mut().chain(second.headers.values_mut());
        for text in values.chain(&mut second.command).chain(&mut second.url) {
            *text = text.replace("{{secret}}", "{{second_secret}}");
        }
    }
    if let Some(approval) = &mut masked.approval {
        let command = approval.hook.clone();
        approval.hook = Launch { command, ..Launch::default() }.without_secrets().command;
    }
    let [before, after] = [plan, &masked].map(|it| canonical::to_value(it).to_string());
    let pieces = before.split(|c: char| c.is_whitespace() || "\"/:=?&@,;".contains(c));
    let secrets = pieces.filter(|it| !after.contains(it)).map(str::to_owned).collect();
    (masked, secrets)
}
