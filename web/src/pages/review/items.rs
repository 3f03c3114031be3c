//! The items of each domain, answered one at a time or several at once.

use leptos::prelude::*;
use recount_messages::edit::ReviewEdit;
use recount_messages::worksheet::{Domain, ItemWording, ReviewItem, State, Weight};
use recount_method::State as Mark;

use super::draft::Draft;
use crate::ui::*;

pub const DOMAINS: Choices<Domain> = &[
    (Domain::Identity, "Identity"),
    (Domain::Permissions, "Permissions"),
    (Domain::Provenance, "Provenance"),
    (Domain::ChangeControl, "Change control"),
];
const STATES: Choices<State> = &[
    (State::Pass, "Pass"),
    (State::Fail, "Fail"),
    (State::NotApplicable, "Not applicable"),
    (State::Open, "Open"),
];

/// The fields that answer one item or several.
#[derive(Clone, Copy)]
struct Answer {
    state: Choice<State>,
    evidence: Line,
}

impl Answer {
    fn new() -> Self {
        Self {
            state: Choice::new("Result", STATES, State::Pass),
            evidence: Line::new("Evidence", "What a second reviewer would need"),
        }
    }

    fn fields(self) -> Vec<AnyView> {
        vec![self.state.view(), self.evidence.view()]
    }

    fn to(self, items: Vec<String>) -> ReviewEdit {
        ReviewEdit::Answer { items, state: self.state.get(), evidence: self.evidence.given() }
    }
}

/// The IDs of the items that are ticked.
type Ticked = RwSignal<Vec<String>>;

pub fn domains(draft: Draft) -> AnyView {
    let ticked = Ticked::default();
    let draw = move |rubric: &Vec<ItemWording>| {
        ticked.set(Vec::new());
        join(DOMAINS.iter().map(|&(domain, title)| {
            let own = rubric.iter().enumerate().filter(|(_, rule)| rule.domain == domain);
            let rows: Vec<_> =
                own.map(|(position, rule)| item(draft, ticked, position, rule)).collect();
            let body = match rows.is_empty() {
                true => aside("No item applies to this server."),
                false => {
                    let tick =
                        button("Select the open items", move || tick_open(draft, ticked, domain));
                    join([entries(rows), actions(vec![tick])])
                }
            };
            section(&name_of(&domain), title, "", body)
        }))
    };
    block("items", vec![draft.part(|sheet| &sheet.rubric, draw), bulk(draft, ticked)])
}

fn tick_open(draft: Draft, ticked: Ticked, domain: Domain) {
    for item in draft.sheet.read_untracked().iter().flat_map(|sheet| &sheet.status.items) {
        if item.domain == domain && item.state == State::Open && item.locked.is_none() {
            tick(ticked, &item.id, true);
        }
    }
}

fn tick(ticked: Ticked, id: &str, on: bool) {
    let mut all = ticked.write();
    all.retain(|other| other != id);
    all.extend(on.then(|| id.to_owned()));
}

fn item(draft: Draft, ticked: Ticked, position: usize, rule: &ItemWording) -> AnyView {
    let [shown, toggled, answered] = [(); 3].map(|()| rule.id.clone());
    let is_ticked = Signal::derive(move || ticked.read().contains(&shown));
    let toggle = Box::new(move |on| tick(ticked, &toggled, on));
    let status =
        |draw: fn(&ReviewItem) -> AnyView| draft.row(|sheet| &sheet.status.items, position, draw);
    let heading = vec![
        checkbox(&format!("Select {}", rule.title), is_ticked, toggle),
        subhead(&rule.title),
        status(standing),
    ];
    let answer = Answer::new();
    let record = draft.form(answer.fields(), "Record", move || {
        // An answer for all that follows must not replace this one.
        tick(ticked, &answered, false);
        Ok(answer.to(vec![answered.clone()]))
    });
    let body = vec![
        wording(&format!("{} {}", rule.passes, rule.limit.as_deref().unwrap_or_default())),
        status(evidence),
        disclosure(text("Answer"), record),
    ];
    join([block("item-head", heading), block("item-body", body)])
}

/// The rubric's own text, in which backticks mark code.
fn wording(rule: &str) -> AnyView {
    let styles: [fn(&str) -> AnyView; 2] = [text, code];
    let pieces = rule.split('`').zip(styles.iter().cycle()).map(|(piece, style)| style(piece));
    block("muted", pieces.collect())
}

fn standing(item: &ReviewItem) -> AnyView {
    let mark = match item.state {
        State::Pass => Mark::Verified,
        State::Fail => Mark::Failed,
        State::Open => Mark::Unknown,
        State::NotApplicable => Mark::NotApplicable,
    };
    let (tone, meaning) = match item.weight {
        Weight::Critical => {
            ("caution", "Its domain scores 0 until this passes, and a failure rejects the server.")
        }
        Weight::High => ("", "Its domain scores at most 1 until this passes."),
        Weight::Medium => ("", "Its domain scores at most 2 until this passes."),
    };
    join([
        explained_tag(tone, &capital(&name_of(&item.weight)), meaning),
        marked(mark, label_of(STATES, item.state)),
    ])
}

fn evidence(item: &ReviewItem) -> AnyView {
    let by = item.by.as_deref().unwrap_or("From the record");
    let date = item.at.map(|at| at.date().to_string()).unwrap_or_default();
    let reused = if item.reused.is_some() { ", a shared answer" } else { "" };
    let given = || vec![say(&item.evidence), aside(&format!("{by}, {date}{reused}"))];
    let set_aside =
        |what: &str| callout("caution", "This sets aside collected evidence", say(what));
    let locked = item.locked.as_deref().filter(|_| item.state != State::Pass);
    join([
        (!item.evidence.is_empty()).then(|| block("evidence-given", given())).into_any(),
        item.contradicts.as_deref().map(set_aside).into_any(),
        locked.map(|why| aside(&sentence(why))).into_any(),
    ])
}

fn bulk(draft: Draft, ticked: Ticked) -> AnyView {
    let any = Memo::new(move |_| !ticked.read().is_empty());
    live(move || any.get().then(|| answer_all(draft, ticked)).into_any())
}

/// Lifting a failure takes an answer to that very item.
fn keep_failures(draft: Draft, edit: &ReviewEdit) -> Result<(), String> {
    let (ReviewEdit::Answer { items, state, .. }, Some(sheet)) =
        (edit, draft.sheet.try_get_untracked().flatten())
    else {
        return Ok(());
    };
    let mut all = sheet.status.items.iter().zip(&sheet.rubric);
    match all.find(|(item, _)| {
        item.state == State::Fail && *state != State::Fail && items.contains(&item.id)
    }) {
        Some((_, rule)) => Err(format!(
            "“{}” has failed, so nothing was recorded. Untick it, or answer it by itself",
            rule.title
        )),
        None => Ok(()),
    }
}

fn answer_all(draft: Draft, ticked: Ticked) -> AnyView {
    let answer = Answer::new();
    let submit = move |problem| {
        let edit = answer.to(ticked.get_untracked());
        draft.queue(problem, async move {
            keep_failures(draft, &edit)?;
            draft.apply(edit).await?;
            ticked.try_set(Vec::new());
            Ok(())
        });
        Ok(())
    };
    let selected = live(move || text(&format!("{} selected", count(ticked.read().len(), "item"))));
    let head = block("headed", vec![selected, button("Clear", move || ticked.set(Vec::new()))]);
    block("bulk", vec![head, form(answer.fields(), "Record for all", Box::new(submit))])
}
