//! Classing and allowing tools, and settling what was found in them.

use leptos::prelude::*;
use recount_base::text::shorten;
use recount_definitions::ToolClass;
use recount_messages::calls::RefreshReview;
use recount_messages::edit::ReviewEdit;
use recount_messages::worksheet::{ReviewFinding, SeenTools, ToolInputs, ToolStatus, Worksheet};
use recount_wording::listing;
use web_sys::File;

use super::decision::reason;
use super::draft::{Change, Draft};
use crate::browser;
use crate::ui::*;
use crate::worker::ask;

const CLASSES: Choices<Option<ToolClass>> = &[
    (None, "As suggested"),
    (Some(ToolClass::Read), "Read"),
    (Some(ToolClass::Write), "Write"),
    (Some(ToolClass::Destructive), "Destructive"),
    (Some(ToolClass::Admin), "Administrative"),
];

pub fn tools(draft: Draft) -> AnyView {
    let problem = Problem::default();
    let held = RwSignal::new(None::<Change>);
    let refresh = move |file: File| {
        draft.queue(problem, async move {
            let evidence = browser::read_file(&file).await?;
            let job = |review, by| ask(RefreshReview { review, by }).with_file(evidence);
            let change = draft.prepare(Box::new(job)).await?;
            let before = draft.sheet.try_get_untracked().flatten();
            let is_grave = before.is_some_and(|before| ends_a_signature(&before, &change.to));
            held.try_set(is_grave.then(|| change.clone()));
            if is_grave { Ok(()) } else { draft.commit(change, None) }
        });
    };
    let question =
        live(move || held.get().map(|change| confirm(draft, held, change, problem)).into_any());
    let draw = move |tools: &[ToolStatus]| {
        if tools.is_empty() {
            return ().into_any();
        }
        let class = Choice::new("Class the unclassed tools", CLASSES, None);
        let rest = draft.form(vec![class.view()], "Class them", move || {
            Ok(ReviewEdit::Class { tool: None, class: class.get() })
        });
        join([
            rest,
            entries(tools.iter().enumerate().map(|(position, it)| tool(draft, position, it))),
        ])
    };
    join([
        draft.part(|sheet| &sheet.list, source),
        draft.rows(|sheet| &sheet.status.tools, |tool| &tool.digest, draw),
        file_drop("New evidence: a tool list, a capture or a dossier", refresh),
        view! { <div role="alert">{question}</div> }.into_any(),
        disclosure(
            text("For a dossier under an operator's own edition"),
            edition_drop(draft.edition),
        ),
        problem_line(problem),
    ])
}

fn ends_a_signature(before: &Worksheet, after: &Worksheet) -> bool {
    before.signed.is_some() && after.signed.is_none()
        || before.status.exception_until.is_some() && after.status.exception_until.is_none()
}

fn confirm(
    draft: Draft,
    held: RwSignal<Option<Change>>,
    change: Change,
    problem: Problem,
) -> AnyView {
    let tools = listing(change.to.status.tools.iter().map(|tool| tool.name.as_str()));
    let words = format!(
        "It differs from what was signed for, so the review would be: {}. Is it the right file? Its tools: {}.",
        change.to.headline,
        if tools.is_empty() { "none" } else { &tools },
    );
    let take = move || {
        let change = change.clone();
        held.set(None);
        draft.queue(problem, async move { draft.commit(change, None) });
    };
    let choices = vec![
        primary_button("Keep the signature", move || held.set(None)),
        button("Take the new evidence", take),
    ];
    callout(
        "caution",
        "This evidence would end the signature",
        join([say(&words), actions(choices)]),
    )
}

fn inputs(ToolInputs { names, schema }: &ToolInputs) -> AnyView {
    let summary = match (names.is_empty(), schema.is_empty()) {
        (_, true) => return aside("It has no input schema."),
        (true, _) => "It names no input".to_owned(),
        (false, _) => format!("Inputs: {}", shorten(&names.join(", "), 300)),
    };
    disclosure(text(&summary), preformatted(schema))
}

fn source(list: &Option<SeenTools>) -> AnyView {
    match list {
        None => say(
            "The tools have not been seen. Add a saved tool list, or a file from recount capture.",
        ),
        Some(list) if list.complete => aside(&format!("The complete list ({}).", list.source)),
        Some(list) => {
            callout("caution", "This is only part of the list", say(&sentence(&list.source)))
        }
    }
}

fn tool(draft: Draft, position: usize, tool: &ToolStatus) -> AnyView {
    let ToolStatus { name, description, suggested, .. } = tool;
    let ([classed, toggled], problem) = ([name.clone(), name.clone()], Problem::default());
    let now = move || {
        let sheet = draft.sheet.get()?;
        sheet.status.tools.get(position).map(|tool| (tool.class, tool.allowed))
    };
    let mut classes = options_of(CLASSES);
    classes[0].1 = "Not classed".to_owned();
    let class = select(
        &format!("Suggested: {}", suggested.as_str()),
        classes,
        Signal::derive(move || name_of(&now().and_then(|(class, _)| class))),
        move |class| match chosen(CLASSES, &class).flatten() {
            // A class can be changed, but not taken away.
            None => draft.sheet.notify(),
            class => draft.edit(ReviewEdit::Class { tool: Some(classed.clone()), class }, problem),
        },
    );
    let allowed = checkbox(
        &format!("Allowed: {name}"),
        Signal::derive(move || now().is_some_and(|(_, allowed)| allowed)),
        Box::new(move |allowed| {
            draft.edit(ReviewEdit::Allow { tool: toggled.clone(), allowed }, problem)
        }),
    );
    let description = match shorten(description, 200) {
        start if start == *description => aside(&start),
        start => disclosure(text(&start), passage(description)),
    };
    view! {
        <div class="tool" role="group" aria-label=recount_wording::visible(name).into_owned()>
            {block("", vec![code(name), description, draft.row(|sheet| &sheet.inputs, position, inputs)])}{class}<label class="tick">{allowed}"Allowed"</label>
        </div>
        {problem_line(problem)}
    }
    .into_any()
}

pub fn findings(draft: Draft) -> AnyView {
    let row = move |(position, finding): (usize, &ReviewFinding)| {
        join([
            finding.tool.as_deref().map(code).into_any(),
            view! { <p>{linked(&finding.text)}</p> }.into_any(),
            draft.row(|sheet| &sheet.findings, position, move |finding| settle(draft, finding)),
        ])
    };
    let draw = move |findings: &[ReviewFinding]| match findings {
        [] => aside("No finding in the evidence that this review holds."),
        findings => entries(findings.iter().enumerate().map(row)),
    };
    draft.rows(|sheet| &sheet.findings, |finding| &finding.id, draw)
}

fn settle(draft: Draft, finding: &ReviewFinding) -> AnyView {
    let id = finding.id.clone();
    let Some(dismissed) = &finding.dismissed else {
        let reason = reason();
        let dismiss =
            move || Ok(ReviewEdit::Dismiss { finding: id.clone(), reason: reason.given() });
        return disclosure(text("Dismiss"), draft.form(vec![reason.view()], "Dismiss it", dismiss));
    };
    join([
        aside(&format!("Dismissed by {}: {}", dismissed.by, dismissed.reason)),
        draft.form(vec![], "Restore it", move || Ok(ReviewEdit::Restore { finding: id.clone() })),
    ])
}
