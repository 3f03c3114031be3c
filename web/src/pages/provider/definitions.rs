//! A searchable browser of a server's tools, prompts and resources, and how they have changed.

use leptos::prelude::*;
use recount_base::text::shorten;
use recount_definitions::{ListKind, entry_digest};
use recount_dossier::Dossier;
use recount_dossier::receipt::{ListReading, ListStatus};
use recount_method::State;
use serde_json::Value;

use super::Verified;
use crate::ui::*;

const SHOWN_AT_FIRST: usize = 30;

fn list_name(kind: ListKind) -> &'static str {
    match kind {
        ListKind::Tools => "Tools",
        ListKind::Prompts => "Prompts",
        ListKind::Resources => "Resources",
        ListKind::ResourceTemplates => "Resource templates",
    }
}

pub fn definitions(found: &Verified, dossier: &Dossier) -> AnyView {
    let collection = &dossier.collection;
    let drift = collection.continuity.drift.iter().map(|drift| {
        let summary =
            format!("{}: {} in {}", drift.at.date(), count(drift.total, "change"), drift.surface);
        let repeats = (drift.repeats > 0)
            .then(|| format!(", like {} before it", count(drift.repeats, "slight change")));
        disclosure(
            text(&(summary + &repeats.unwrap_or_default())),
            definition_changes(&drift.changes),
        )
    });
    let drift: Vec<_> = drift.collect();
    let drift = (!drift.is_empty()).then(|| join([subhead("Recent changes"), join(drift)]));
    let Some(definitions) = &collection.definitions else {
        let fault =
            collection.receipts.endpoint.as_ref().map(|receipt| receipt.observed.opening.fault());
        let why = match fault {
            Some(Some(fault)) => describe(fault),
            Some(None) => "none was kept".to_owned(),
            None => "a package is never run".to_owned(),
        };
        return view! { <p>{marked(State::Unknown, &format!("Its definitions are unknown: {why}."))}</p>{drift} }.into_any();
    };
    let lists = ListKind::ALL.map(|kind| (list_name(kind), dossier.list(kind).map(reading)));
    view! {
        {facts(lists.into())}
        {disclosure(text("The server's opening reply"), json(&definitions.opening))}
        {drift}
        {definitions.lists.values().any(|list| !list.is_empty()).then(|| browser(found.clone()))}
    }
    .into_any()
}

fn reading(list: &ListReading) -> AnyView {
    let (kept, fault) =
        (list.count.unwrap_or(0), list.fault.as_ref().map(describe).unwrap_or_default());
    match list.status {
        ListStatus::Complete => {
            view! { {format!("{kept}, the complete list ")}{list.digest.as_ref().map(digest)} }
                .into_any()
        }
        ListStatus::Partial => {
            marked(State::Unknown, &format!("{kept}, and there may be more: {fault}"))
        }
        ListStatus::Unknown => marked(State::Unknown, &format!("Unknown: {fault}")),
    }
}

fn entries(found: &Verified) -> impl Iterator<Item = (ListKind, &Value)> {
    let lists = found.dossier.iter().flat_map(|d| &d.collection.definitions).flat_map(|d| &d.lists);
    lists.flat_map(|(&kind, entries)| entries.iter().map(move |entry| (kind, entry)))
}

fn browser(found: Verified) -> AnyView {
    let (query, limit) = (RwSignal::new(String::new()), RwSignal::new(SHOWN_AT_FIRST));
    let searched: Vec<_> =
        entries(&found).map(|(_, entry)| entry.to_string().to_lowercase()).collect();
    let matching = move || {
        let query = query.read().to_lowercase();
        let kept = entries(&found)
            .zip(&searched)
            .filter(|(_, words)| query.split_whitespace().all(|w| words.contains(w)));
        let kept: Vec<_> = kept.map(|(entry, _)| entry).collect();
        let more = (kept.len() > limit.get())
            .then(|| actions(vec![button("Show more", move || *limit.write() *= 4)]));
        view! {
            <p class="muted" role="status">{format!("{} of {}", kept.len(), count(searched.len(), "definition"))}</p>
            {join(kept.iter().take(limit.get()).map(|&(kind, own)| entry(kind, own)))}
            {more}
        }
    };
    view! {
        {subhead("Browse")}
        {search("Search the definitions", "Any word in a name, description or schema", query.into(), move |typed| query.set(typed))}
        {matching}
    }
    .into_any()
}

fn entry(kind: ListKind, entry: &Value) -> AnyView {
    let name = shorten(kind.entry_name(entry).unwrap_or("(no name)"), 120);
    let description = entry.get("description").and_then(Value::as_str).unwrap_or_default();
    let summary = view! {
        {code(&name)}" "{(kind != ListKind::Tools).then(|| tag("", list_name(kind)))}
        <small>{text(&shorten(description, 140))}</small>
    };
    disclosure(
        summary.into_any(),
        join([json(entry), facts(vec![("Digest", Some(digest(&entry_digest(entry))))])]),
    )
}
