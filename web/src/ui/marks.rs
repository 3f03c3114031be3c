//! Small labels. Each has a shape and a word, so that colour is never the only cue.

use std::collections::BTreeSet;

use leptos::prelude::*;
use recount_dossier::RequiredStep;
use recount_method::State;
use recount_method::edition::Method;
use recount_method::score::{CheckResult, Confidence, Unranked, decimal};
use recount_wording::{Explain, Title};

use super::{capital, control_links, glossed, join, sentence, text};

/// The shape alone. The style sheet draws it.
pub fn state_icon(state: State) -> AnyView {
    let class = format!("icon {}", state.as_str().replace('_', "-"));
    view! { <span class=class aria-hidden="true"></span> }.into_any()
}

pub fn marked(state: State, label: &str) -> AnyView {
    let class = format!("state {}", state.as_str().replace('_', "-"));
    view! { <span class=class>{state_icon(state)}{text(label)}</span> }.into_any()
}

pub fn state_mark(state: State) -> AnyView {
    marked(state, &capital(state.title()))
}

/// `3 / 4`.
pub fn earned(result: &CheckResult) -> String {
    match result.state {
        State::NotApplicable => "excluded".to_owned(),
        _ => format!("{} / {}", decimal(result.earned), result.points),
    }
}

pub fn confidence_mark(confidence: Confidence) -> AnyView {
    view! {
        <span class=format!("confidence {}", confidence.as_str())>
            <span class="signal" aria-hidden="true"><i></i><i></i><i></i></span>
            {capital(confidence.as_str())}
        </span>
    }
    .into_any()
}

/// `tone` is `caution`, `bad` or empty.
pub fn tag(tone: &str, label: &str) -> AnyView {
    view! { <span class=format!("tag {tone}")>{text(label)}</span> }.into_any()
}

/// Evidence against a subject, as opposed to too little evidence about it.
pub fn is_adverse(reason: &Unranked) -> bool {
    matches!(reason, Unranked::ActiveCompromise | Unranked::AffectedRelease)
}

/// The very steps and controls that are missing, as far as they are known.
#[derive(Clone, Copy)]
pub struct Lacking<'a> {
    pub steps: &'a [RequiredStep],
    pub controls: &'a [String],
}

pub fn unranked_reasons(
    method: &Method,
    reasons: &BTreeSet<Unranked>,
    lacking: Lacking,
) -> AnyView {
    let line = |state: State, words: AnyView| {
        view! { <li><span class=format!("state {}", state.as_str())>{state_icon(state)}<span>{words}</span></span></li> }.into_any()
    };
    let unknown = |words| line(State::Unknown, words);
    let lines = reasons.iter().map(|reason| match reason {
        Unranked::AssessmentIncomplete if !lacking.steps.is_empty() => {
            let step = |step: &RequiredStep| format!("It was not shown that {}.", step.explain());
            join(lacking.steps.iter().map(|it| unknown(text(&step(it)))))
        }
        Unranked::MissingRequiredEvidence if !lacking.controls.is_empty() => unknown(join([
            text("A rank requires evidence of "),
            control_links(method, lacking.controls),
            text("."),
        ])),
        Unranked::BelowEvidenceFloor => unknown(text(&format!(
            "{}: under {} points.",
            capital(reason.explain()),
            method.thresholds.evidence_floor_points
        ))),
        _ => {
            let state = if is_adverse(reason) { State::Failed } else { State::Unknown };
            line(state, text(&sentence(reason.explain())))
        }
    });
    view! { <ul class="reasons">{join(lines)}</ul> }.into_any()
}

/// Why a provider that was verified has no rank.
pub fn unranked_dossier(method: &Method, dossier: &recount_dossier::Dossier) -> AnyView {
    let controls = &method.missing_controls(dossier.collection.entry.cohort, &dossier.assessment);
    let steps = &Vec::from_iter(dossier.incomplete_steps());
    unranked_reasons(method, &dossier.assessment.unranked, Lacking { steps, controls })
}

/// A headline number with its label, and what to know about it.
pub fn figure(label: &'static str, value: AnyView, note: AnyView) -> AnyView {
    view! { <div class="figure"><dt>{glossed(label)}</dt><dd class="value">{value}</dd><dd class="note">{note}</dd></div> }
        .into_any()
}

pub fn figures(figures: Vec<AnyView>) -> AnyView {
    view! { <dl class="figures">{figures}</dl> }.into_any()
}

pub fn out_of(value: impl ToString, rest: &str) -> AnyView {
    view! { <span class="big">{value.to_string()}</span>" "<small>{rest.to_owned()}</small> }
        .into_any()
}
