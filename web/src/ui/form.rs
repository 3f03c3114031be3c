//! Forms, and the small parts that they are made of.

use leptos::html::P;
use leptos::prelude::*;
use recount_base::{Time, canonical};
use recount_wording::visible;
use serde::Serialize;
use serde_json::Value;

use super::{select, sentence, text};
use crate::browser;

/// The name that a value has in JSON. That of `None` is empty.
pub fn name_of(value: &impl Serialize) -> String {
    match canonical::to_value(value) {
        Value::String(name) => name,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

pub fn block(class: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{parts}</div> }.into_any()
}

pub fn entries(items: impl IntoIterator<Item = AnyView>) -> AnyView {
    let entry = |item: AnyView| view! { <li>{item}</li> };
    view! { <ul class="entries">{items.into_iter().map(entry).collect_view()}</ul> }.into_any()
}

/// Draws again whenever a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    (Box::new(draw) as Box<dyn Fn() -> AnyView + Send>).into_any()
}

/// Why the last action did not work. It stands beside what was pressed, and is brought into view.
pub type Problem = RwSignal<String>;

pub fn problem_line(problem: Problem) -> AnyView {
    let shown = live(move || match &**problem.read() {
        "" => ().into_any(),
        message => text(&sentence(message)),
    });
    let line = NodeRef::<P>::new();
    Effect::new(move || {
        if let Some(line) = line.get().filter(|_| !problem.read().is_empty()) {
            request_animation_frame(move || browser::reveal(&line));
        }
    });
    view! { <p class="problem" role="alert" node_ref=line>{shown}</p> }.into_any()
}

/// A field that is typed into.
#[derive(Clone, Copy)]
pub struct Line {
    label: &'static str,
    kind: &'static str,
    hint: &'static str,
    value: RwSignal<String>,
}

impl Line {
    pub fn new(label: &'static str, hint: &'static str) -> Self {
        Self::bound(label, hint, RwSignal::default())
    }

    pub fn bound(label: &'static str, hint: &'static str, value: RwSignal<String>) -> Self {
        Self { label, kind: "text", hint, value }
    }

    pub fn date(label: &'static str) -> Self {
        Self { kind: "date", ..Self::new(label, "") }
    }

    pub fn text(self) -> String {
        self.value.read().trim().to_owned()
    }

    /// Nothing if it is empty.
    pub fn given(self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    pub fn time(self) -> Result<Option<Time>, String> {
        self.given().map(|date| date.parse::<Time>()).transpose().map_err(|error| error.to_string())
    }

    pub fn view(self) -> AnyView {
        let Self { label, kind, hint, value } = self;
        view! {
            <label class=if kind == "text" { "field grow" } else { "field" }>
                <span>{label}</span>
                <input type=kind placeholder=hint autocomplete="off" spellcheck="false"
                    prop:value=move || value.get() on:input=move |event| value.set(event_target_value(&event)) />
            </label>
        }
        .into_any()
    }
}

/// Values with their labels.
pub type Choices<T> = &'static [(T, &'static str)];

pub fn options_of<T: Serialize>(all: Choices<T>) -> Vec<(String, String)> {
    all.iter().map(|(value, label)| (name_of(value), (*label).to_owned())).collect()
}

pub fn chosen<T: Copy + Serialize>(all: Choices<T>, name: &str) -> Option<T> {
    all.iter().map(|&(value, _)| value).find(|value| name_of(value) == name)
}

pub fn label_of<T: PartialEq>(all: Choices<T>, value: T) -> &'static str {
    all.iter().find(|(own, _)| *own == value).map_or("", |(_, label)| label)
}

/// A field that holds one of several values.
#[derive(Clone, Copy)]
pub struct Choice<T: 'static> {
    label: &'static str,
    all: Choices<T>,
    initial: T,
    name: RwSignal<String>,
}

impl<T: Copy + Serialize> Choice<T> {
    pub fn new(label: &'static str, all: Choices<T>, initial: T) -> Self {
        Self { label, all, initial, name: RwSignal::new(name_of(&initial)) }
    }

    pub fn get(self) -> T {
        chosen(self.all, &self.name.read()).unwrap_or(self.initial)
    }

    pub fn view(self) -> AnyView {
        bound_select(self.label, options_of(self.all), self.name)
    }
}

fn bound_select(label: &str, options: Vec<(String, String)>, name: RwSignal<String>) -> AnyView {
    select(label, options, name.into(), move |chosen| name.set(chosen))
}

/// `submit` may refuse at once, with the reason, or later through the [`Problem`].
pub fn form(
    fields: Vec<AnyView>,
    label: &'static str,
    submit: Box<dyn Fn(Problem) -> Result<(), String>>,
) -> AnyView {
    let problem = Problem::default();
    let send = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        problem.set(submit(problem).err().unwrap_or_default());
    };
    view! { <form class="form" on:submit=send>{fields}<button type="submit">{label}</button>{problem_line(problem)}</form> }
        .into_any()
}

pub fn checkbox(label: &str, ticked: Signal<bool>, set: Box<dyn Fn(bool)>) -> AnyView {
    view! {
        <input type="checkbox" aria-label=visible(label).into_owned()
            prop:checked=move || ticked.get() on:change=move |event| set(event_target_checked(&event)) />
    }
    .into_any()
}
