//! The parts of a request that revision 2026-07-28 repeats in HTTP headers.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

const MARK: &str = "x-mcp-header";

/// An argument that a tool's schema wants in a header.
#[derive(Clone, Debug)]
pub(crate) struct Mirror {
    name: String,
    path: Vec<String>,
}

/// Nothing if a mark breaks the protocol's rules, which makes the tool unusable over HTTP.
pub(crate) fn mirrors(schema: &Value) -> Option<Vec<Mirror>> {
    let mut found = Vec::new();
    collect(schema, &mut Vec::new(), &mut found)?;
    let names: BTreeSet<_> = found.iter().map(|it| it.name.to_ascii_lowercase()).collect();
    (names.len() == found.len()).then_some(found)
}

fn collect(schema: &Value, path: &mut Vec<String>, found: &mut Vec<Mirror>) -> Option<()> {
    for (key, value) in schema.as_object().into_iter().flatten() {
        match key.as_str() {
            MARK => {
                let is_token = |b: u8| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b);
                let name =
                    value.as_str().filter(|it| !it.is_empty() && it.bytes().all(is_token))?;
                matches!(schema["type"].as_str()?, "string" | "integer" | "boolean")
                    .then_some(())?;
                found.push(Mirror { name: name.to_owned(), path: path.clone() });
            }
            "properties" => {
                for (name, property) in value.as_object().into_iter().flatten() {
                    path.push(name.clone());
                    collect(property, path, found)?;
                    path.pop();
                }
            }
            "default" | "const" | "enum" | "examples" => {}
            _ if has_mark(value) => return None,
            _ => {}
        }
    }
    Some(())
}

fn has_mark(value: &Value) -> bool {
    match value {
        Value::Object(members) => {
            members.get(MARK).is_some_and(Value::is_string) || members.values().any(has_mark)
        }
        Value::Array(items) => items.iter().any(has_mark),
        _ => false,
    }
}

impl Mirror {
    pub fn header(&self, arguments: &Value) -> Option<(String, String)> {
        let text = match self.path.iter().fold(arguments, |value, key| &value[key]) {
            Value::String(text) => encoded(text),
            value @ (Value::Bool(_) | Value::Number(_)) => value.to_string(),
            _ => return None,
        };
        Some((format!("Mcp-Param-{}", self.name), text))
    }
}

/// Those of one call, besides the revision and the method. `tool` is null if it is not listed.
pub fn call_headers(name: &str, tool: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mirrors = mirrors(&tool["inputSchema"]).unwrap_or_default();
    let mirrored = mirrors.iter().filter_map(|mirror| mirror.header(arguments));
    mirrored.chain([("Mcp-Name".to_owned(), encoded(name))]).collect()
}

pub(crate) fn encoded(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if is_plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}
