//! `{{placeholders}}` in a plan's text.

use serde_json::{Map, Value};

/// Those that depend on the machine or on the server. Transcripts keep them as they are.
pub const FOLDER: &str = "folder";
pub const SCRATCH: &str = "scratch";
pub const ALLOWED_HOST: &str = "allowed_host";
pub const FORBIDDEN_HOST: &str = "forbidden_host";
pub const REQUEST: &str = "request";

pub type Values<'a> = &'a [(&'a str, Value)];

/// The text before the first placeholder, its name, and the text after it.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(at, _)| {
        let (name, rest) = text[at..].strip_prefix("{{")?.split_once("}}")?;
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_ ".contains(&byte);
        (!name.is_empty() && name.bytes().all(is_word)).then_some((&text[..at], name, rest))
    })
}

pub fn names(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some((_, name, rest)) = split(text) {
        found.push(name);
        text = rest;
    }
    found
}

/// Every string in the arguments, with the name of the member that holds it.
pub fn strings(arguments: &Map<String, Value>) -> Vec<(&str, &str)> {
    let mut pending: Vec<_> = arguments.iter().collect();
    let mut found = Vec::new();
    while let Some((name, value)) = pending.pop() {
        match value {
            Value::String(text) => found.push((name.as_str(), text.as_str())),
            Value::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
            Value::Object(members) => pending.extend(members),
            _ => {}
        }
    }
    found
}

fn lookup<'a>(values: Values<'a>, name: &str) -> Option<&'a Value> {
    values.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
}

/// In one pass, so that a value is never read as a template. Other placeholders stay.
pub fn fill_text(mut text: &str, values: Values) -> String {
    let mut filled = String::new();
    while let Some((before, name, rest)) = split(text) {
        filled += before;
        match lookup(values, name) {
            Some(Value::String(value)) => filled += value,
            Some(value) => filled += &value.to_string(),
            None => filled += &text[before.len()..text.len() - rest.len()],
        }
        text = rest;
    }
    filled + text
}

pub fn fill(arguments: &Map<String, Value>, values: Values) -> Map<String, Value> {
    arguments.iter().map(|(name, value)| (name.clone(), fill_value(value, values))).collect()
}

/// A string that is only a placeholder takes its value's type, as a numeric ID needs.
fn fill_value(value: &Value, values: Values) -> Value {
    match value {
        Value::String(text) => match split(text) {
            Some(("", name, "")) => lookup(values, name).unwrap_or(value).clone(),
            _ => fill_text(text, values).into(),
        },
        Value::Array(items) => items.iter().map(|item| fill_value(item, values)).collect(),
        Value::Object(members) => fill(members, values).into(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_not_filled_again_and_keeps_its_type_when_alone() {
        let values = [("a", json!("{{b}}")), ("b", json!(7))];
        let arguments = json!({"x": ["{{a}}/{{b}}/{{c}}", "{{b}}"], "y": "{\"n\":{{{b}}}}"});
        let filled = fill(arguments.as_object().unwrap(), &values);
        assert_eq!(Value::from(filled), json!({"x": ["{{b}}/7/{{c}}", 7], "y": "{\"n\":{7}}"}));
    }
}
