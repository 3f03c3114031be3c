//! Where the review stands, what would get it to an approval, and signing it.

use leptos::prelude::*;
use recount_messages::edit::ReviewEdit;
use recount_messages::worksheet::{Domain, DomainScore, Outcome, Signature, Standing, Worksheet};

use super::draft::Draft;
use super::intake::REACHES;
use super::items::DOMAINS;
use crate::ui::*;

const SCORES: Choices<Option<u8>> =
    &[(None, "As proposed"), (Some(0), "0"), (Some(1), "1"), (Some(2), "2"), (Some(3), "3")];

pub fn reason() -> Line {
    Line::new("Reason", "For the record")
}

pub fn decision(draft: Draft) -> AnyView {
    join([
        draft.whole(reasons),
        subhead("Sign it"),
        draft.part(|sheet| &sheet.signed, |signed| signed.as_ref().map(signature).into_any()),
        block(
            "",
            vec![
                draft.part(|sheet| &sheet.status.standing, move |&standing| sign(draft, standing)),
            ],
        ),
        disclosure(text("Change a domain's score"), score(draft)),
        disclosure(text("Record an exception, as the owner"), exception(draft)),
        disclosure(text("Roll it back"), rollback(draft)),
    ])
}

fn signature(Signature { outcome, by, at }: &Signature) -> AnyView {
    say(&format!(
        "Last signed by {by}, on {}, as {}.",
        moment(*at),
        name_of(outcome).replace('_', " ")
    ))
}

fn sign(draft: Draft, standing: Standing) -> AnyView {
    let renews = matches!(standing, Standing::Current | Standing::Expired);
    let expires = Line::date("Ends on (optional)");
    let label = if renews { "Renew the approval" } else { "Sign the decision" };
    let sign = draft.form(vec![expires.view()], label, move || {
        Ok(ReviewEdit::Decide { expires: expires.time()? })
    });
    let roll_out = (standing == Standing::Current).then(|| {
        let pilot = draft.form(vec![], "Start a pilot", || Ok(ReviewEdit::Pilot));
        actions(vec![pilot, draft.form(vec![], "Release it", || Ok(ReviewEdit::Release))])
    });
    join([roll_out.into_any(), sign])
}

fn score(draft: Draft) -> AnyView {
    let domain = Choice::new("Domain", DOMAINS, Domain::Identity);
    let (score, reason) = (Choice::new("Score", SCORES, None), reason());
    draft.form(vec![domain.view(), score.view(), reason.view()], "Change the score", move || {
        Ok(ReviewEdit::Score { domain: domain.get(), score: score.get(), reason: reason.given() })
    })
}

fn exception(draft: Draft) -> AnyView {
    let (reason, expires) = (reason(), Line::date("Ends on"));
    draft.form(vec![reason.view(), expires.view()], "Record the exception", move || {
        let expires = expires.time()?.ok_or("An exception needs the date on which it ends")?;
        Ok(ReviewEdit::Exception { reason: reason.given(), expires })
    })
}

fn rollback(draft: Draft) -> AnyView {
    let reason = reason();
    draft.form(vec![reason.view()], "Roll back", move || {
        Ok(ReviewEdit::Rollback { reason: reason.given() })
    })
}

fn domain(scored: &DomainScore) -> AnyView {
    let mut note = format!("Needs {}.", scored.least);
    note.extend(scored.critical.then_some(" A critical item is failed or open."));
    note.extend(scored.reason.as_ref().map(|why| format!(" Proposed {}: {why}", scored.proposed)));
    figure(label_of(DOMAINS, scored.domain), out_of(scored.score.to_string(), "of 3"), text(&note))
}

fn listed(title: &str, lines: Vec<AnyView>) -> AnyView {
    (!lines.is_empty()).then(|| join([subhead(title), bullets(lines)])).into_any()
}

fn reasons(sheet: &Worksheet) -> AnyView {
    let status = &sheet.status;
    let texts = |lines: &[String]| lines.iter().map(|line| text(line)).collect::<Vec<_>>();
    let plain = |name: &str| Some(text(&capital(&name.replace('_', " "))));
    let conditions = if status.outcome == Outcome::Rejected { &[][..] } else { &status.conditions };
    let questions = texts(&status.questions);
    let asked = format!("{} for the vendor", count(questions.len(), "question"));
    join([
        figures(status.domains.iter().map(domain).collect()),
        facts(vec![
            ("Standing", plain(&sheet.headline)),
            ("The evidence gives", plain(&name_of(&status.outcome))),
            ("Reach", Some(text(label_of(REACHES, Some(status.reach))))),
            ("Stage", plain(&name_of(&sheet.stage))),
        ]),
        listed("Runtime tests", sheet.tests.iter().map(|test| linked(test)).collect()),
        listed("Why it lapsed", texts(&sheet.lapse)),
        listed("Now that it is rolled back", texts(&sheet.rollback)),
        listed(
            "What would get to an approval",
            status.steps.iter().map(|step| text(&step.text)).collect(),
        ),
        listed("Conditions of an approval", conditions.iter().map(|it| text(&it.text)).collect()),
        (!questions.is_empty()).then(|| disclosure(text(&asked), bullets(questions))).into_any(),
    ])
}
