//! The review worksheet. The verifier makes every change and every decision; this shows them.

mod bar;
mod decision;
mod draft;
mod intake;
mod items;
mod launch;
mod parts;
mod start;
mod tools;
mod undo;

use leptos::prelude::*;
use recount_messages::edit::ReportFormat;
use recount_messages::worksheet::{Event, ReviewIntake};
use recount_method::ProviderId;

use self::draft::Draft;
use crate::route::Router;
use crate::shell::Visit;
use crate::storage;
use crate::ui::*;

pub fn page(router: Router, visit: Option<Visit>) -> AnyView {
    let draft = Draft::new(visit.and_then(|visit| visit.trusted_edition.get_untracked()));
    let (unreadable, resumed) = (Problem::default(), RwSignal::new(false));
    draft.queue(unreadable, async move {
        let result = draft.resume().await;
        resumed.try_set(true);
        result.map_err(|cause| format!("Your draft could not be opened: {cause}"))
    });
    let (from, another) = (router.parameter("from"), router.parameter("start"));
    let is_open = Memo::new(move |_| {
        from.read().is_empty() && another.read().is_empty() && draft.sheet.read().is_some()
    });
    let shown = live(move || match (resumed.get(), is_open.get()) {
        (false, _) => page_head("Trust review", "Opening your draft…"),
        (_, true) => untrack(|| worksheet(draft)),
        (_, false) => untrack(|| start::page(draft, router, visit, unreadable)),
    });
    let unusable = move |key: &str, value: &str| {
        unless(
            key == "start"
                || key == "from" && visit.is_some() && value.parse::<ProviderId>().is_ok(),
            value,
        )
    };
    view! { <div class="worksheet" aria-busy=move || (draft.busy.get() > 0).to_string()>{left_out_of_address(router, unusable)}{shown}</div> }
        .into_any()
}

fn worksheet(draft: Draft) -> AnyView {
    let head =
        |intake: &ReviewIntake| page_head(&format!("Review of {}", intake.name), &intake.subject);
    let event = |Event { at, by, action, detail }: &Event| {
        vec![text(&at.to_string()), text(by), text(&name_of(action)), text(detail)]
    };
    let history = move |events: &Vec<Event>| {
        table(&["When", "Who", "What", "Detail"], events.iter().rev().map(event).collect())
    };
    join([
        draft.part(|sheet| &sheet.intake, head),
        bar::bar(draft),
        draft.part(
            |sheet| &sheet.warnings,
            |all| join(all.iter().map(|it| callout("caution", "Warning", say(it)))),
        ),
        section(
            "file",
            "File",
            "The same file that recount review reads. Its comments are kept.",
            file(draft),
        ),
        section(
            "intake",
            "Intake",
            "These choices decide which items apply.",
            intake::intake(draft),
        ),
        section(
            "launch",
            "Launch",
            "The gate refuses a config that starts or reaches the server in any other way.",
            launch::launches(draft),
        ),
        section(
            "tools",
            "Tools",
            "A suggestion comes from the tool's name, text and schema. Only a person classes it.",
            tools::tools(draft),
        ),
        section(
            "findings",
            "Findings",
            "A dismissed finding returns if its text changes.",
            tools::findings(draft),
        ),
        items::domains(draft),
        section(
            "decision",
            "Decision",
            "It follows from the items, and counts once it is signed.",
            decision::decision(draft),
        ),
        section(
            "history",
            "History",
            "",
            disclosure(text("Who did what, and when"), draft.part(|sheet| &sheet.history, history)),
        ),
    ])
}

fn file(draft: Draft) -> AnyView {
    let problem = Problem::default();
    let kept = live(move || {
        draft.sheet.track();
        match storage::is_at_risk(draft::TEXT) {
            true => callout(
                "caution",
                "This browser cannot keep the draft",
                say("Its storage is off or full. Save the file before you reload or leave."),
            ),
            false => aside("The draft is kept in this browser, and nothing leaves it."),
        }
    });
    join([
        block("form", vec![start::name_line(draft).view()]),
        actions(vec![
            primary_button("Save the file", move || draft.save(problem)),
            button("Markdown report", move || draft.report(ReportFormat::Markdown, problem)),
            button("Printable report", move || draft.report(ReportFormat::Html, problem)),
            link_button("Start or open another", "#/review?start=1".to_owned()),
        ]),
        problem_line(problem),
        kept,
    ])
}
