//! Seeing through `recount guard` to the launch that it guards.

use super::Launch;
use crate::installed::installed_name;

pub(crate) enum Guarded {
    /// Where the command begins among the guard's arguments.
    Command(usize),
    Url {
        url: String,
        /// Each header, what its value starts with, and the variable that holds the rest.
        headers: Vec<(String, &'static str, String)>,
    },
}

impl Guarded {
    /// From the arguments after `recount`.
    pub fn read(arguments: &[String]) -> Option<Self> {
        arguments.first().filter(|verb| *verb == "guard")?;
        if let Some(dashes) = arguments.iter().position(|word| word == "--") {
            return Some(Self::Command(dashes + 1));
        }
        let (mut url, mut headers, mut words) = (None, Vec::new(), arguments[1..].iter());
        while let Some(word) = words.next() {
            let (option, value) = match word.split_once('=') {
                _ if !word.starts_with('-') => ("--url", word.as_str()),
                _ if SWITCHES.contains(&word.as_str()) => continue,
                Some(pair) => pair,
                None => (word.as_str(), words.next()?.as_str()),
            };
            match option {
                "--url" if url.is_none() => url = Some(value.to_owned()),
                "--token-env" => headers.push(("Authorization".into(), "Bearer ", value.into())),
                "--header" | "--header-env" => {
                    let (name, variable) = value.split_once('=')?;
                    headers.push((name.into(), "", variable.into()));
                }
                // Any other, such as `--resolve`, could change where it leads.
                _ => OWN.contains(&option).then_some(())?,
            }
        }
        Some(Self::Url { url: url?, headers })
    }
}

/// The guard's options that say only what it enforces.
const OWN: [&str; 7] =
    ["--allowlist", "--server", "--key", "--max-age", "--agent", "--log", "--recheck"];
const SWITCHES: [&str; 2] = ["--loopback-only", "--allow-private"];

pub(super) fn unwrap(launch: &mut Launch) {
    let Some((program, arguments)) = launch.command.split_first() else { return };
    if installed_name(program).is_none_or(|name| name != "recount") {
        return;
    }
    match Guarded::read(arguments) {
        Some(Guarded::Command(at)) => launch.command = arguments[at..].to_vec(),
        Some(Guarded::Url { url, headers }) if launch.url.is_none() => {
            (launch.command, launch.url) = (Vec::new(), Some(url));
            let mut inherited: Vec<String> = launch
                .settings
                .remove("env_vars")
                .map(|list| serde_json::from_str(&list).unwrap_or(vec![list]))
                .unwrap_or_default();
            for (name, start, variable) in headers {
                inherited.retain(|it| *it != variable);
                let value = launch.env.remove(&variable).unwrap_or(format!("${{{variable}}}"));
                add_header(launch, &name, format!("{start}{value}"));
            }
            if !inherited.is_empty() {
                launch.settings.insert("env_vars".into(), serde_json::json!(inherited).to_string());
            }
        }
        _ => {}
    }
}

/// Codex names the variable that holds a header, as the guard does. Both are then one spelling.
pub(super) fn headers_from_variables(launch: &mut Launch) {
    for (setting, variable) in launch.settings.clone() {
        let (name, start) = match setting.strip_prefix("env_http_headers.") {
            Some(name) => (name, ""),
            None if setting == "bearer_token_env_var" => ("Authorization", "Bearer "),
            None => continue,
        };
        // What is no variable's name may be a pasted secret, which stays where it is masked.
        if variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
            && !recount_secrets::has_key(&variable)
        {
            launch.settings.remove(&setting);
            add_header(launch, name, format!("{start}${{{variable}}}"));
        }
    }
}

fn add_header(launch: &mut Launch, name: &str, value: String) {
    let joined = launch.headers.entry(name.to_owned()).or_default();
    *joined = if joined.is_empty() { value } else { format!("{joined}, {value}") };
}
