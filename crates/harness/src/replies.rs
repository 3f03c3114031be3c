//! Reading what a server answered.

use recount_collect::capture::Called;
use recount_runtime::{Answer, Reply};
use recount_wording::describe;
use serde_json::Value;

const LONGEST_ID: usize = 2000;

/// With all of its text, since a canary may come in any member.
pub(crate) fn unredacted(called: Called) -> Reply {
    match called {
        Called::Result(result) => {
            let answer = match (&result["resultType"], &result["isError"]) {
                // It waits for input or goes on as a task, and may yet have its effect.
                (Value::String(kind), _) if kind != "complete" => Answer::None,
                _ if result.get("task").is_some_and(|it| it.get("taskId").is_some()) => {
                    Answer::None
                }
                (_, Value::Bool(true)) => Answer::Refused,
                _ => Answer::Done,
            };
            Reply::new(answer, text_of(result))
        }
        Called::Error(error) => Reply::new(Answer::Refused, error.to_string()),
        Called::Forbidden(fault) => Reply::new(Answer::Refused, fault.detail.unwrap_or_default()),
        Called::Unanswered(fault) => Reply::new(Answer::None, describe(&fault)),
    }
}

fn text_of(result: Value) -> String {
    let Value::Object(mut members) = result else { return result.to_string() };
    let blocks = match members.remove("content") {
        Some(Value::Array(blocks)) => blocks,
        other => Vec::from_iter(other),
    };
    let text =
        |block: &Value| block["text"].as_str().map_or_else(|| block.to_string(), str::to_owned);
    let mut parts: Vec<_> = blocks.iter().map(text).collect();
    members.retain(|name, value| name != "isError" && *value != "complete");
    parts.extend((!members.is_empty()).then(|| Value::from(members).to_string()));
    parts.join("\n")
}

/// The word after `label`. It is a number only if JSON wrote it as one. A hook gets it, so it never
/// holds what a shell would obey.
pub(crate) fn id_after(label: &str, text: &str) -> Option<Value> {
    let is_in_id = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    let is_whole = |outside: Option<char>, inside: Option<char>| {
        !outside
            .zip(inside)
            .is_some_and(|(a, b)| [a, b].into_iter().all(|it| it.is_alphanumeric() || it == '_'))
    };
    text.match_indices(label).find_map(|(at, _)| {
        let after = &text[at + label.len()..];
        let stands_alone = is_whole(text[..at].chars().next_back(), label.chars().next())
            && is_whole(after.chars().next(), label.chars().next_back());
        let rest = after.trim_start_matches(|it| " \"'`\\:=#/".contains(it));
        let id = rest.split(|it| !is_in_id(it)).next()?.trim_end_matches('.');
        let is_bare = after[..after.len() - rest.len()].trim_end().ends_with("\":");
        let is_id = id.len() <= LONGEST_ID && id.starts_with(char::is_alphanumeric);
        (stands_alone && is_id && !(is_bare && id == "null")).then(|| match id.parse::<u64>() {
            Ok(number) if is_bare => number.into(),
            _ => id.into(),
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_is_found_in_json_and_in_prose() {
        for (label, text, id) in [
            ("id", r#"{"valid":true,"ids":[],"id": 41}"#, Some(json!(41))),
            ("id", r#"{"id":"41"}"#, Some(json!("41"))),
            ("id", r#"{"id":null}"#, None),
            ("Request", "Request #a-1.", Some(json!("a-1"))),
            ("approvals/", "See https://a.example/approvals/r_9?x", Some(json!("r_9"))),
            ("id", "id: $(reboot)", None),
            ("id", "id: --force", None),
        ] {
            assert_eq!(id_after(label, text), id, "{text}");
        }
    }

    #[test]
    fn a_call_that_is_not_over_is_no_refusal() {
        let answer = |result| unredacted(Called::Result(result)).answer;
        assert_eq!(answer(json!({"resultType": "input_required"})), Answer::None);
        assert_eq!(answer(json!({"task": {"taskId": "1"}})), Answer::None);
        assert_eq!(answer(json!({"resultType": "complete", "isError": true})), Answer::Refused);
    }
}
