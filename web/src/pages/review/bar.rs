//! Where the review stands, and whatever must be settled first. It stays in view.

use leptos::prelude::*;
use recount_messages::worksheet::{self, Outcome, Standing, Worksheet};
use recount_method::State;

use super::draft::Draft;
use super::start::name_line;
use super::undo::{self, Way};
use crate::browser;
use crate::ui::*;

fn standing(Worksheet { headline, status, .. }: &Worksheet) -> AnyView {
    let state = match (status.standing, status.outcome) {
        (Standing::Current, _) => State::Verified,
        (Standing::Unsigned, _) => State::Documented,
        (Standing::NotApproved, Outcome::AwaitingEvidence) => State::Unknown,
        _ => State::Failed,
    };
    let open = status.items.iter().filter(|item| item.state == worksheet::State::Open).count();
    join([
        marked(state, &capital(headline)),
        aside(&format!("{} of 12, and {} needed. {open} open.", status.total, status.needed)),
    ])
}

pub fn bar(draft: Draft) -> AnyView {
    let problem = Problem::default();
    let is_stale = Memo::new(move |_| draft.is_stale.get());
    let shown = live(move || match is_stale.get() {
        true => join([
            marked(State::Unknown, "Another tab has changed the draft"),
            primary_button("Load its changes", move || draft.queue(problem, draft.resume())),
        ]),
        false => draft.whole(standing),
    });
    let step = |label: &'static str, way| {
        let is_idle = move || draft.sheet.with(|_| !undo::is_possible(way));
        view! { <button type="button" disabled=is_idle on:click=move |_| draft.step(way, problem)>{label}</button> }
    };
    let is_unapplied = Memo::new(move |_| draft.unapplied.read().is_some());
    let unapplied = live(move || {
        let apply = || button("Apply them", move || draft.queue(problem, draft.apply_intake()));
        let note = || {
            block("pending", vec![text("The intake has changes that are not applied."), apply()])
        };
        is_unapplied.get().then(note).into_any()
    });
    let is_nameless = Memo::new(move |_| !draft.nameless.read().is_empty());
    let name = live(move || {
        is_nameless.get().then(|| block("pending", vec![name_line(draft).view()])).into_any()
    });
    view! {
        <div class="standing">
            <div role="status">{shown}</div>
            <div class="keys">
                {step("Undo", Way::Back)}
                {step("Redo", Way::Forward)}
                {button("Decision", || browser::focus("decision"))}
            </div>
            {unapplied}
            {name}
            {problem_line(problem)}
        </div>
    }
    .into_any()
}
