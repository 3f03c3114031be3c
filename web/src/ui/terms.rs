//! Words that say what they mean where they stand, and mentions that lead to the methodology.

use std::cell::Cell;

use leptos::prelude::*;
use recount_method::edition::Method;
use recount_wording::visible;

use super::{join, text};

pub const CEILING: &str = "The score if every check that is unknown were met in full.";
pub const OPERATOR_ASSERTED: &str = "Points that rest on the word of this index's operator, such as a passage that they accepted. No rule or observation bears them out.";
pub const OBSERVED: &str = "Points for what the collector saw for itself.";
pub const STATED: &str =
    "Points for what the provider's own documentation says. Nobody has tested it.";
pub const SAMPLE: &str = "A made-up provider, which shows how Recount works.";
const CONFIDENCE: &str = "How much of the baseline is known and has a recent receipt. It says nothing of how good the result is.";
const ASSURANCE: &str =
    "Whether anyone has tested how the server behaves. It never changes the score.";

thread_local! {
    static NEXT_ID: Cell<u32> = const { Cell::new(0) };
}

/// A press, a tap or the keyboard opens the meaning, and a pointer that rests on it shows it too.
fn opener(class: String, label: &str, meaning: &'static str, id: String) -> AnyView {
    let label = visible(label).into_owned();
    view! { <button type="button" class=class title=meaning popovertarget=id>{label}</button> }
        .into_any()
}

fn popover(meaning: &'static str, id: String) -> AnyView {
    view! { <span class="meaning" popover="auto" id=id>{meaning}</span> }.into_any()
}

fn next_id() -> String {
    format!("meaning-{}", NEXT_ID.replace(NEXT_ID.get().wrapping_add(1)))
}

fn explained(class: String, label: &str, meaning: &'static str) -> AnyView {
    let id = next_id();
    join([opener(class, label, meaning, id.clone()), popover(meaning, id)])
}

/// A term that stands in every row of a table, and has one meaning for them all.
pub struct RepeatedTerm {
    label: &'static str,
    meaning: &'static str,
    id: String,
}

impl RepeatedTerm {
    pub fn new((label, meaning): (&'static str, &'static str)) -> Self {
        Self { label, meaning, id: next_id() }
    }

    pub fn mention(&self) -> AnyView {
        opener("term".to_owned(), self.label, self.meaning, self.id.clone())
    }

    pub fn meaning(self) -> AnyView {
        popover(self.meaning, self.id)
    }
}

pub fn term(label: &str, meaning: &'static str) -> AnyView {
    explained("term".to_owned(), label, meaning)
}

/// `tone` is `caution`, `bad` or empty.
pub fn explained_tag(tone: &str, label: &str, meaning: &'static str) -> AnyView {
    explained(format!("term tag {tone}"), label, meaning)
}

/// A label, which explains itself if it is one of the method's terms.
pub fn glossed(label: &str) -> AnyView {
    match label {
        "Ceiling" => term(label, CEILING),
        "Operator-asserted" => term(label, OPERATOR_ASSERTED),
        "Observed" => term(label, OBSERVED),
        "Only stated by the provider" => term(label, STATED),
        "Confidence" | "Evidence confidence" => term(label, CONFIDENCE),
        "Runtime assurance" => term(label, ASSURANCE),
        _ => text(label),
    }
}

/// `id` is a control's, or that of one of its checks.
pub fn control_link(id: &str, label: &str) -> AnyView {
    let control = js_sys::encode_uri_component(id.split('/').next().unwrap_or_default());
    view! { <a href=format!("#/method?section={}", String::from(control))>{text(label)}</a> }
        .into_any()
}

/// With its control's title, for where a check stands alone.
pub fn check_link(method: &Method, id: &str) -> AnyView {
    let found = method.all_checks().find(|(_, check)| check.id.as_str() == id);
    let title = found.map(|(control, check)| format!("{} › {}", control.title, check.title));
    control_link(id, title.as_deref().unwrap_or(id))
}

/// Controls by their titles, with commas between them.
pub fn control_links(method: &Method, ids: &[String]) -> AnyView {
    join(ids.iter().enumerate().flat_map(|(position, id)| {
        let title = method.controls.iter().find(|it| it.id == *id).map_or(id, |it| &it.title);
        [text(if position > 0 { ", " } else { "" }), control_link(id, title)]
    }))
}

/// Text in which each ID of a control or a check is a link.
pub fn linked(untrusted: &str) -> AnyView {
    let mut pieces = untrusted.split("MCP-");
    let mut parts = vec![text(pieces.next().unwrap_or_default())];
    for piece in pieces {
        let is_outside =
            |c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && !"-/_".contains(c);
        let (rest, after) = piece.split_at(piece.find(is_outside).unwrap_or(piece.len()));
        let id = format!("MCP-{rest}");
        let is_id = matches!(rest.as_bytes(), [_, _, _, b'-', b'0'..=b'9', _, _, ..]);
        parts.extend([if is_id { control_link(&id, &id) } else { text(&id) }, text(after)]);
    }
    join(parts)
}
