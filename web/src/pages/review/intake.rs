//! What is asked for, and by whom.

use leptos::prelude::*;
use recount_messages::edit::{IntakeChanges, ReviewEdit};
use recount_messages::worksheet::{Auth, Operator, Reach, ReviewIntake, Transport};
use recount_wording::visible;

use super::draft::Draft;
use crate::ui::*;

pub const REACHES: Choices<Option<Reach>> = &[
    (None, "Choose…"),
    (Some(Reach::Public), "Public read"),
    (Some(Reach::Internal), "Internal read"),
    (Some(Reach::Write), "Write"),
    (Some(Reach::Admin), "Destructive or administrative"),
];
const OPERATORS: Choices<Option<Operator>> = &[
    (None, "Not stated"),
    (Some(Operator::FirstParty), "The vendor"),
    (Some(Operator::ThirdParty), "A third-party host"),
    (Some(Operator::SelfHosted), "We host it"),
];
const CREDENTIALS: Choices<Option<Auth>> = &[
    (None, "Not stated"),
    (Some(Auth::Oauth), "OAuth"),
    (Some(Auth::Key), "A static key"),
    (Some(Auth::None), "None, as I attest"),
];
pub const OWNER_HINT: &str = "The person who answers for it";
const LIST_HINT: &str = "Separated by commas";

/// A line that starts with what the file has. Only if it is edited does it replace that, so that
/// hidden characters, which it spells out, otherwise stay as they are.
struct Prefilled {
    line: Line,
    before: String,
}

impl Prefilled {
    fn new(label: &'static str, hint: &'static str, text: &str) -> Self {
        let line = Line::bound(label, hint, RwSignal::new(visible(text).into_owned()));
        Self { line, before: line.text() }
    }

    fn edited(&self) -> Option<String> {
        Some(self.line.text()).filter(|now| *now != self.before)
    }

    fn edited_list(&self) -> Option<Vec<String>> {
        let edited = self.edited()?;
        Some(
            edited
                .split(',')
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(String::from)
                .collect(),
        )
    }
}

pub fn intake(draft: Draft) -> AnyView {
    // We are the operator of a local server.
    let has_operator =
        draft.sheet.get_untracked().is_some_and(|sheet| sheet.transport == Transport::Remote);
    let draw = move |intake: &ReviewIntake| fields(draft, intake, has_operator);
    join([
        draft.part(
            |sheet| &sheet.needs_version,
            move |needs| needs.then(|| version(draft)).into_any(),
        ),
        block("grid-form", vec![draft.part(|sheet| &sheet.intake, draw)]),
    ])
}

fn version(draft: Draft) -> AnyView {
    let version = Line::new("Version", "Such as 1.2.3");
    let pin = draft.form(vec![version.view()], "Set the version", move || {
        Ok(ReviewEdit::Pin { version: version.text() })
    });
    callout("caution", "No exact version is named, and every approval is of one", pin)
}

fn fields(draft: Draft, intake: &ReviewIntake, has_operator: bool) -> AnyView {
    let lines = [
        Prefilled::new("Name", "", &intake.name),
        Prefilled::new("Owner", OWNER_HINT, &intake.owner),
        Prefilled::new("Use case", "", &intake.use_case),
        Prefilled::new("Users", "", &intake.users),
        Prefilled::new("Agents", LIST_HINT, &intake.agents.join(", ")),
        Prefilled::new("Scopes to grant", LIST_HINT, &intake.scopes.join(", ")),
        Prefilled::new("Vendor", "", &intake.vendor),
    ];
    let reach = Choice::new("Reach", &REACHES[1..], Some(intake.reach));
    let auth = Choice::new("Credential", CREDENTIALS, intake.auth);
    let operator = Choice::new("Operator", OPERATORS, intake.operator);

    let mut fields: Vec<_> = lines.iter().map(|field| field.line.view()).collect();
    fields.extend([reach.view(), auth.view()]);
    fields.extend(has_operator.then(|| operator.view()));
    let chosen = (Some(intake.reach), intake.auth, intake.operator);
    Effect::new(move || {
        let is_edited = lines.iter().any(|line| line.edited().is_some())
            || (reach.get(), auth.get(), operator.get()) != chosen;
        let [name, owner, use_case, users, agents, scopes, vendor] = &lines;
        let changes = IntakeChanges {
            name: name.edited(),
            owner: owner.edited(),
            use_case: use_case.edited(),
            users: users.edited(),
            agents: agents.edited_list(),
            scopes: scopes.edited_list(),
            vendor: vendor.edited(),
            reach: reach.get(),
            auth: Some(auth.get()),
            operator: Some(operator.get()),
            ..IntakeChanges::default()
        };
        draft.unapplied.set(is_edited.then(|| ReviewEdit::Intake { changes: Box::new(changes) }));
    });
    on_cleanup(move || _ = draft.unapplied.try_set(None));
    let apply = move |problem| {
        draft.queue(problem, draft.apply_intake());
        Ok(())
    };
    form(fields, "Update the intake", Box::new(apply))
}
