//! Headings, sections, tables and notes.

use leptos::prelude::*;

use super::{glossed, text};

/// Also names the browser's tab.
pub fn page_head(title: &str, lede: &str) -> AnyView {
    crate::browser::set_title(title);
    view! { <div class="page-head"><h1>{text(title)}</h1><p class="lede">{text(lede)}</p></div> }
        .into_any()
}

/// On a wide screen the title and the note stand in the margin.
pub fn section(id: &str, title: &str, note: &str, body: AnyView) -> AnyView {
    view! {
        <section class="part" id=id.to_owned() tabindex="-1">
            <div class="margin">
                <h2>{text(title)}</h2>
                {(!note.is_empty()).then(|| view! { <p>{text(note)}</p> })}
            </div>
            <div class="body">{body}</div>
        </section>
    }
    .into_any()
}

pub fn join(parts: impl IntoIterator<Item = AnyView>) -> AnyView {
    parts.into_iter().collect::<Vec<_>>().into_any()
}

pub fn say(words: &str) -> AnyView {
    view! { <p>{text(words)}</p> }.into_any()
}

pub fn aside(words: &str) -> AnyView {
    view! { <p class="muted">{text(words)}</p> }.into_any()
}

pub fn subhead(words: &str) -> AnyView {
    view! { <h3>{text(words)}</h3> }.into_any()
}

pub fn bullets(items: Vec<AnyView>) -> AnyView {
    view! { <ul class="bullets">{items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}</ul> }
        .into_any()
}

/// Labelled values. Those that are absent are left out.
pub fn facts(facts: Vec<(&str, Option<AnyView>)>) -> AnyView {
    let fact = |(label, value): (&str, Option<AnyView>)| {
        value.map(|value| view! { <dt>{glossed(label)}</dt><dd>{value}</dd> })
    };
    view! { <dl class="facts">{facts.into_iter().filter_map(fact).collect_view()}</dl> }.into_any()
}

/// On a narrow screen each row becomes a card, with the headings as its labels.
pub fn table(headings: &[&'static str], rows: Vec<Vec<AnyView>>) -> AnyView {
    let row = |cells: Vec<AnyView>| {
        let cell = |(cell, label): (AnyView, &&'static str)| view! { <td data-label=*label><div>{cell}</div></td> };
        view! { <tr>{cells.into_iter().zip(headings).map(cell).collect_view()}</tr> }
    };
    let heads =
        headings.iter().map(|&heading| view! { <th scope="col">{heading}</th> }).collect_view();
    let rows = rows.into_iter().map(row).collect_view();
    view! { <table class="plain"><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table> }
        .into_any()
}

pub fn disclosure(summary: AnyView, body: AnyView) -> AnyView {
    view! { <details class="fold"><summary>{summary}</summary><div class="folded">{body}</div></details> }.into_any()
}

/// `tone` is `caution`, `bad` or empty.
pub fn callout(tone: &str, title: &str, body: AnyView) -> AnyView {
    view! { <div class=format!("callout {tone}")><p><strong>{text(title)}</strong></p>{body}</div> }
        .into_any()
}

pub fn actions(items: Vec<AnyView>) -> AnyView {
    view! { <div class="actions">{items}</div> }.into_any()
}
