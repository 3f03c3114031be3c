//! Finding the secrets in an entry. Only where they stand is kept.

use recount_secrets::{LONGEST_NAME, has_key, is_secret, names_secret, redact_url, with_defaults};

use crate::server::Note;
use crate::shell::Word;
use crate::tree::{self, Node};

/// These hold prose, tool names or the names of variables.
const NOT_VALUES: [&str; 8] = [
    "description",
    "env_http_headers",
    "env_vars",
    "autoApprove",
    "alwaysAllow",
    "tools",
    "enabled_tools",
    "disabled_tools",
];
/// How many times a value may be wrapped in another: a header in JSON in a command line, say.
const MAX_WRAPPING: u32 = 6;

pub(super) fn find(entry: &Node, notes: &mut Vec<(u32, Note)>) {
    in_node("", entry, 0, notes);
}

/// The ID of an input whose default is a secret, and where that stands.
pub(super) fn in_input(input: &Node) -> Option<(&str, (u32, Note))> {
    let (id, default) =
        (input.get("id").and_then(Node::text).unwrap_or_default(), input.get("default")?);
    let names = [Some(id), input.is("password", true).then_some("password")];
    let text = default.text()?;
    let note = names.into_iter().flatten().find_map(|name| in_text(name, text, 0))?;
    Some((id, (default.line, note)))
}

/// Whether `text`, stored under `name`, has a secret anywhere in it.
pub(crate) fn holds_secret(name: &str, text: &str) -> bool {
    in_text(name, text, 0).is_some()
}

fn in_node(name: &str, node: &Node, depth: u32, notes: &mut Vec<(u32, Note)>) {
    // It is looked at again for each item of a list, and its last words say the most.
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
    if let Some(text) = node.text() {
        notes.extend(in_text(name, text, depth).map(|note| (node.line, note)));
    }
    // As in `{"name": "API_KEY", "value": …}`.
    let label = node.get("name").or(node.get("key")).and_then(Node::text);
    for field in node.fields().iter().filter(|field| !NOT_VALUES.contains(&&*field.key)) {
        let name = if field.key == "value" { label.unwrap_or(name) } else { &field.key };
        in_node(name, &field.node, depth, notes);
    }
    let mut previous = "";
    for item in node.items() {
        let text = item.text().unwrap_or_default();
        in_node(option_before(previous, text).unwrap_or(name), item, depth, notes);
        previous = text;
    }
}

/// The option whose value `word` is.
pub(crate) fn option_before<'a>(previous: &'a str, word: &str) -> Option<&'a str> {
    (previous.starts_with('-') && is_name(previous) && !word.starts_with('-')).then_some(previous)
}

fn is_name(text: &str) -> bool {
    (1..=80).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn in_text(name: &str, text: &str, depth: u32) -> Option<Note> {
    let text = with_defaults(text.trim());
    let mut note = in_value(name, &text, depth)?;
    // Inside a value, what reads as a name may be a secret's first half, as in `id:key`.
    let is_sure = depth == 0 || names_secret(name) && !name.contains(|c: char| c.is_ascii_digit());
    if let Note::Secret { name: place @ None, .. } = &mut note
        && is_sure
        && is_name(name)
        && !has_key(name)
    {
        *place = Some(name.to_owned());
    }
    Some(note)
}

fn in_value(name: &str, text: &str, depth: u32) -> Option<Note> {
    if depth < MAX_WRAPPING {
        // Without quotes, `{env:KEY}` is a reference.
        if text.starts_with(['{', '['])
            && text.contains(['"', '\''])
            && let Ok(node) = tree::parse_json(text)
        {
            let mut notes = Vec::new();
            in_node(name, &node, depth + 1, &mut notes);
            return notes.into_iter().next().map(|(_, note)| note);
        }
        if let Some(note) = in_parts(text, depth + 1) {
            return Some(note);
        }
    }
    if let Some((before, _)) = text.split_once("://") {
        let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        if redact_url(&text[before.len() - scheme.len()..]).had_secret {
            // A connection string is sent to no web server, so it reaches no access log.
            let in_url = ["http", "https", "ws", "wss"].contains(&&*scheme.to_lowercase());
            return Some(Note::Secret { in_url, name: None });
        }
    }
    // Go's connection strings have no scheme.
    let login = text.split_once("@tcp(").and_then(|(login, _)| login.split_once(':'));
    let has_password = login.is_some_and(|(_, password)| is_secret("password", password));
    (has_password || is_secret(name, text)).then_some(Note::Secret { in_url: false, name: None })
}

/// In `TOKEN= npx -y x`, the value ends at the first space; in `Authorization: Bearer x` it does not.
fn is_command_line(value: &str) -> bool {
    value.split_whitespace().count() > 2 && !value.trim_start().starts_with('{')
}

/// Looks into `NAME=value`, `Header: value`, `a=1;b=2` and command lines.
fn in_parts(text: &str, depth: u32) -> Option<Note> {
    if text.contains(';') {
        let mut pairs = text.split(';').filter_map(|pair| pair.split_once('='));
        let found = pairs.find_map(|(name, value)| match name.trim() {
            name if name.eq_ignore_ascii_case("pwd") => in_text("password", value, depth),
            name => in_text(name, value, depth),
        });
        if found.is_some() {
            return found;
        }
    }
    if let Some((name, value)) = text.split_once(['=', ':'])
        && is_name(name)
        && !value.starts_with("//")
        && !is_command_line(value)
        && let Some(note) = in_text(name, value, depth)
    {
        return Some(note);
    }
    if !text.contains(char::is_whitespace) {
        return None;
    }
    let words = Word { text: text.replace(" = ", "="), line: 0 }.split();
    let mut previous = "";
    words.iter().find_map(|word| {
        let name = option_before(previous, &word.text).unwrap_or_default();
        previous = &word.text;
        in_text(name, word.text.trim_start_matches("$env:"), depth)
    })
}
