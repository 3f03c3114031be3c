//! Putting the entries of a client's config behind the guard, and leaving the rest of it as it is.

mod json;
mod toml;

use std::collections::BTreeMap;

use recount_allowlist::{Allowlist, Launch};
use recount_files::FileError;
use recount_secrets::{shown, words};
use serde_json::{Value, json};

use crate::guard::Guard;

const URL_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
const HEADER_KEYS: [&str; 2] = ["headers", "http_headers"];
/// The client does these itself, and only for a URL.
const CLIENT_LOGINS: [&str; 5] = ["oauth", "auth", "headersHelper", "authProviderType", "scopes"];

#[derive(Debug, Default)]
pub struct Wrapped {
    pub text: String,
    /// The entries that are now behind the guard, or already were.
    pub guarded: Vec<String>,
    /// Why each other entry is not.
    pub unguarded: Vec<String>,
    pub warnings: Vec<String>,
}

/// A member of an entry to set, or with nothing to remove.
type Edit = (&'static str, Option<Value>);

struct Wrapper<'a> {
    guard: &'a Guard,
    allowlist: Option<&'a Allowlist>,
    report: Wrapped,
}

/// With the allowlist at hand, an entry finds its approval even under another name.
pub fn wrap(
    config: &str,
    guard: &Guard,
    allowlist: Option<&Allowlist>,
) -> Result<Wrapped, FileError> {
    // This also holds the file to a config's limits.
    let servers = recount_config::read(config.as_bytes()).map_err(FileError::new)?.servers;
    let mut wrapper = Wrapper { guard, allowlist, report: Wrapped::default() };
    let text = json::rewrite(config, &mut wrapper).or_else(|| toml::rewrite(config, &mut wrapper));
    let text = text.ok_or_else(|| {
        FileError::new("only JSON and TOML can be rewritten; edit this one by hand")
    })?;
    let mut report = Wrapped { text, ..wrapper.report };
    if let missed @ 1.. =
        servers.len().saturating_sub(report.guarded.len() + report.unguarded.len())
    {
        report
            .unguarded
            .push(format!("{missed} more: their form is not one that can be rewritten"));
    }
    Ok(report)
}

fn is_section(key: &str) -> bool {
    let key = words(key).concat();
    key.ends_with("mcpservers") || ["contextservers", "servers", "mcp"].contains(&key.as_str())
}

fn is_entry(value: &Value) -> bool {
    URL_KEYS.iter().any(|key| value[key].is_string())
        || value["command"].is_string()
        || value["command"].is_array()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn texts(value: &Value) -> BTreeMap<String, String> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value))).collect()
}

impl Wrapper<'_> {
    fn edits(&mut self, name: &str, entry: &Value) -> Vec<Edit> {
        let edits = self.plan(name, entry);
        match &edits {
            Ok(_) => self.report.guarded.push(shown(name)),
            Err(why) => self.report.unguarded.push(format!("{}: {why}", shown(name))),
        }
        edits.unwrap_or_default()
    }

    fn plan(&mut self, name: &str, entry: &Value) -> Result<Vec<Edit>, &'static str> {
        let list = |key| entry[key].as_array().into_iter().flatten().map(text);
        let program = entry["command"].as_str().map(str::to_owned);
        let command: Vec<_> =
            program.into_iter().chain(list("command")).chain(list("args")).collect();
        if self.guard.is_in(&command) {
            return Ok(Vec::new());
        }
        let url = URL_KEYS.iter().find_map(|key| entry[key].as_str()).map(str::to_owned);
        if url.is_some() != command.is_empty() {
            return Err("it has both a command and a URL");
        }
        if command.len() == 1 && command[0].contains(' ') && entry["args"].is_null() {
            return Err("its whole command line is one string; split it into `command` and `args`");
        }
        if url.is_some() && CLIENT_LOGINS.iter().any(|key| !entry[key].is_null()) {
            return Err(
                "the client logs in to it, and the guard cannot use that login; remove its settings from the entry, and sign in with `recount login URL`",
            );
        }
        let (mut flags, mut inherited) = (Vec::new(), Vec::from_iter(list("env_vars")));
        if let Some(variable) = entry["bearer_token_env_var"].as_str() {
            flags.extend(["--token-env".to_owned(), variable.to_owned()]);
            inherited.push(variable.to_owned());
        }
        for (header, variable) in texts(&entry["env_http_headers"]) {
            flags.extend(["--header-env".to_owned(), format!("{header}={variable}")]);
            inherited.push(variable);
        }
        let headers = HEADER_KEYS.iter().flat_map(|key| texts(&entry[key])).collect();
        let launch =
            Launch { command, url, headers, env: texts(&entry["env"]), ..Launch::default() };
        let guarded = self.guard.around(&self.approved_name(name, entry), &launch, &flags);
        // OpenCode writes a whole command as one list, and has words of its own for the rest.
        let is_one_list = entry["command"].is_array() || entry["type"] == "remote";
        let mut edits = match is_one_list {
            true => vec![("command", Some(json!(guarded.command)))],
            false => vec![
                ("command", Some(json!(guarded.command[0]))),
                ("args", Some(json!(guarded.command[1..]))),
            ],
        };
        if launch.url.is_none() {
            return Ok(edits);
        }
        if launch.headers.is_empty() && flags.is_empty() {
            self.report.warnings.push(format!("{} is sent no credential. If it needs a login, run `recount login URL` as the client's user.", shown(name)));
        }
        let gone = ["bearer_token_env_var", "env_http_headers"]
            .into_iter()
            .chain(URL_KEYS)
            .chain(HEADER_KEYS);
        edits.extend(gone.map(|key| (key, None)));
        let kind = if is_one_list { "local" } else { "stdio" };
        let kinds =
            ["type", "transport", "transportType"].into_iter().filter(|key| entry[key].is_string());
        edits.extend(kinds.map(|key| (key, Some(json!(kind)))));
        let env = if is_one_list { "environment" } else { "env" };
        edits.extend((!guarded.env.is_empty()).then(|| (env, Some(json!(guarded.env)))));
        edits.extend((!inherited.is_empty()).then(|| ("env_vars", Some(json!(inherited)))));
        Ok(edits)
    }

    fn approved_name(&mut self, name: &str, entry: &Value) -> String {
        let Some(list) = self.allowlist else { return name.to_owned() };
        let config = json!({"mcpServers": {name: entry}}).to_string();
        let config = recount_config::read(config.as_bytes()).unwrap_or_default();
        let subject = config.servers.first().and_then(recount_config::Server::subject);
        let runs =
            |it: &&recount_allowlist::Allowed| subject.is_some_and(|id| id.same_as(&it.subject));
        let found = list
            .named(name)
            .find(runs)
            .or(list.servers.iter().find(runs))
            .or(list.named(name).next());
        if found.is_none() {
            self.report.warnings.push(format!(
                "{} is not on the allowlist, so the guard will refuse it.",
                shown(name)
            ));
        }
        found.map_or(name, |it| &it.name).to_owned()
    }
}
