//! Running the edition's rules on a tool list or a page that the visitor supplies.

mod page;
mod tools;

use leptos::prelude::*;
use recount_method::ProviderId;
use wasm_bindgen::JsValue;
use web_sys::File;

use crate::browser;
use crate::shell::Visit;
use crate::ui::*;

/// What the visitor asked us to look at.
#[derive(Clone)]
enum Input {
    Pasted(String),
    Dropped(File),
}

type Submitted = RwSignal<Option<Input>, LocalStorage>;

impl Input {
    fn name(&self) -> String {
        match self {
            Self::Pasted(_) => String::new(),
            Self::Dropped(file) => file.name(),
        }
    }

    async fn content(&self) -> Result<JsValue, String> {
        match self {
            Self::Pasted(text) => Ok(text.into()),
            Self::Dropped(file) => Ok(browser::read_file(file).await?.into()),
        }
    }
}

/// This index's edition, so that an answer is the one that the index would give.
async fn edition(Visit { site, .. }: Visit) -> Result<Option<String>, String> {
    let bytes = site.publication.bytes(&site.root().edition).await;
    Ok(String::from_utf8(bytes.map_err(|error| error.to_string())?).ok())
}

pub fn page(visit: Visit) -> AnyView {
    let (list, page) = (RwSignal::new_local(None), RwSignal::new_local(None));
    join([
        page_head(
            "Inspect",
            "Run this index's rules on a tool list or a documentation page of your own. Nothing is uploaded.",
        ),
        left_out_of_address(visit.router, |key, value| {
            unless(key == "baseline" && value.parse::<ProviderId>().is_ok(), value)
        }),
        section(
            "tools",
            "A tool list",
            "An array of tools, an object with a tools member, or a whole reply to tools/list.",
            join([
                entry(
                    "Tool list",
                    "{\"tools\": [ … ]}",
                    "Inspect the list",
                    "Or drop a tool list here",
                    list,
                ),
                tools::results(visit, list),
            ]),
        ),
        section(
            "page",
            "A documentation page",
            "HTML, Markdown or plain text. See what it would earn, and why a near miss did not count.",
            join([
                entry("Page", "# Approvals", "Inspect the page", "Or drop a page here", page),
                page::results(visit, page),
            ]),
        ),
    ])
}

fn entry(
    label: &'static str,
    hint: &'static str,
    action: &'static str,
    drop: &'static str,
    submitted: Submitted,
) -> AnyView {
    let typed = RwSignal::new(String::new());
    view! {
        <label class="field">
            <span>{label}</span>
            <textarea rows="7" spellcheck="false" placeholder=hint on:input=move |event| typed.set(event_target_value(&event))></textarea>
        </label>
        {actions(vec![primary_button(action, move || submitted.set(Some(Input::Pasted(typed.get_untracked()))))])}
        {file_drop(drop, move |file| submitted.set(Some(Input::Dropped(file))))}
    }
    .into_any()
}
