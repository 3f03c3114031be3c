//! Choosing a provider by typing part of its name.

use leptos::html::Div;
use leptos::prelude::*;
use recount_method::ProviderId;
use recount_publication::Row;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::*;
use crate::shell::Visit;
use crate::site::searchable;

const MAX_SUGGESTIONS: usize = 8;

pub fn provider_picker(
    visit: Visit,
    label: &'static str,
    choose: impl Fn(&ProviderId) + Send + Sync + 'static,
) -> AnyView {
    picker(visit, label, Callback::new(move |row: &'static Row| choose(&row.id)))
}

fn picker(visit: Visit, label: &'static str, choose: Callback<&'static Row>) -> AnyView {
    let (query, frame) = (RwSignal::new(String::new()), NodeRef::<Div>::new());
    let find = move || {
        let query = searchable(query.read().trim());
        async move {
            if query.is_empty() {
                return Ok(None);
            }
            let found = visit.site.search(&query).await.map_err(|error| error.to_string())?;
            Ok(Some(found.into_iter().take(MAX_SUGGESTIONS).map(|listed| &listed.row).collect()))
        }
    };
    let inside = move |selector: &str| {
        frame.get_untracked()?.query_selector(selector).ok()??.dyn_into::<HtmlElement>().ok()
    };
    let focus = move |selector: &str| inside(selector).map(|element| element.focus());
    let key = move |event: KeyboardEvent| {
        let is_used = match event.key().as_str() {
            "ArrowDown" if inside("input:focus").is_some() => focus("li button").is_some(),
            "ArrowDown" => focus("li:focus-within + li button").is_some(),
            "ArrowUp" => {
                focus("li:has(+ li:focus-within) button").or_else(|| focus("input")).is_some()
            }
            "Enter" if inside("input:focus").is_some() => {
                inside("[aria-busy=false] li button").map(|first| first.click()).is_some()
            }
            "Escape" => {
                query.set(String::new());
                focus("input").is_some()
            }
            _ => false,
        };
        if is_used {
            event.prevent_default();
        }
    };
    let suggestion = move |&row: &&'static Row| {
        let pick = move |_| {
            query.set(String::new());
            focus("input");
            choose.run(row);
        };
        view! {
            <li><button type="button" on:click=pick>
                {text(&row.name)}" "<small>{format!("{}, score {}", row.cohort, row.score)}</small>
            </button></li>
        }
    };
    let draw = move |found: &Option<Vec<&'static Row>>| match found.as_deref() {
        None => ().into_any(),
        Some([]) => aside("No provider matches."),
        Some(rows) => {
            view! { <ul class="suggestions">{rows.iter().map(suggestion).collect_view()}</ul> }
                .into_any()
        }
    };
    view! {
        <div class="picker" node_ref=frame on:keydown=key>
            {search(label, "Name, publisher or address", query.into(), move |typed| query.set(typed))}
            <div aria-live="polite">{load(Some(visit), "", find, draw)}</div>
        </div>
    }
    .into_any()
}
