//! What a verification found, wherever it was run.

use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_base::Digest;
use recount_fetch::Remote;
use recount_method::State;
use recount_publication::{Files, object_path};
use recount_verify::{Failure, Step, StepResult, StepStatus, Verdict, Verification};

use super::*;
use crate::browser;

/// The fingerprint of the edition, if all that stopped verification is that it is no released one.
pub fn unknown_edition(verification: &Verification) -> Option<Digest> {
    let only_that = verification.failures.iter().all(|failure| failure.step == Step::Edition);
    let scope = &verification.scope;
    let stopped =
        verification.verdict == Verdict::Failed && only_that && scope.edition_id.is_none();
    scope.edition.filter(|_| stopped)
}

/// The verdict in a word or two, with every failure and its place. `passed` says what held.
pub fn verdict(verification: &Verification, passed: &str) -> AnyView {
    let (tone, state, title, meaning) = match verification.verdict {
        Verdict::Verified if verification.scope.edition_released => {
            ("good", State::Verified, "Verified in your browser", passed)
        }
        Verdict::Verified => (
            "caution",
            State::Documented,
            "Verified under the operator's own edition",
            "The results follow from the receipts by rules and weights that the operator chose. \
             They do not compare with scores under a released edition.",
        ),
        Verdict::Failed if unknown_edition(verification).is_some() => (
            "caution",
            State::Unknown,
            "Not verified: unknown edition",
            "This was scored under rules that are not a released edition known to this verifier. \
             Whoever wrote them could have chosen any weights.",
        ),
        Verdict::Failed => (
            "bad",
            State::Failed,
            "Verification failed",
            "What was published does not follow from its files. Do not rely on it.",
        ),
        Verdict::Unavailable => (
            "caution",
            State::Unknown,
            "Could not check",
            "What is needed could not be read. That says nothing for or against the results.",
        ),
        Verdict::Upgrade => (
            "caution",
            State::Unknown,
            "This needs a newer verifier",
            "A newer Recount made it. Reload the page, or upgrade the command line and verify there.",
        ),
    };
    let role = if verification.verdict == Verdict::Verified { "status" } else { "alert" };
    let failures = verification.failures.iter().map(failure).collect_view();
    view! {
        <div class=format!("verdict {tone}") role=role>
            <p><strong>{marked(state, title)}</strong>" "<span>{meaning.to_owned()}</span></p>
            {(!verification.failures.is_empty()).then(|| view! { <ul class="entries">{failures}</ul> })}
        </div>
    }
    .into_any()
}

fn failure(failure: &Failure) -> AnyView {
    let differences = (!failure.differences.is_empty()).then(|| {
        let rows = failure.differences.iter();
        let rows = rows.map(|d| vec![code(&d.field), code(&d.published), code(&d.recomputed)]);
        table(&["Field", "Published", "Recomputed"], rows.collect())
    });
    let step = Step::ALL.iter().position(|&step| step == failure.step).unwrap_or(0) + 1;
    let problem = failure
        .message
        .strip_prefix(&format!("{} ", failure.file))
        .map(|rest| format!("it {rest}"));
    view! {
        <li>
            {facts(vec![
                ("File", Some(code(&failure.file))),
                ("Provider", failure.provider.as_ref().map(|id| code(id.as_str()))),
                (&format!("Step {step}"), Some(text(&sentence(problem.as_ref().unwrap_or(&failure.message))))),
            ])}
            {differences}
        </li>
    }
    .into_any()
}

fn what_a_step_rules_out(step: Step) -> &'static str {
    match step {
        Step::Digests => "None of the files that were read was changed after it was published.",
        Step::Edition => "The publisher did not change the weights or the rules unannounced.",
        Step::Evidence => {
            "No state was edited, and no receipt that the entry calls for is missing."
        }
        Step::Assessment => "No current result was edited.",
        Step::Rank => "No rank is out of step with the published scores.",
    }
}

pub fn steps(verification: &Verification) -> AnyView {
    let step = |result: &StepResult| {
        let (state, word) = match result.status {
            StepStatus::Passed => (State::Verified, "Passed"),
            StepStatus::Failed => (State::Failed, "Failed"),
            StepStatus::NotChecked => (State::Unknown, "Not checked"),
        };
        let shows = (state == State::Verified)
            .then(|| view! { <small>{what_a_step_rules_out(result.step)}</small> });
        view! { <li><span>{result.step.title()}{shows}</span>{marked(state, word)}</li> }
    };
    let steps = verification.steps.iter().map(step).collect_view();
    let notes = join(verification.notes.iter().map(|note| aside(note)));
    view! { <ol class="steps">{steps}</ol>{notes} }.into_any()
}

/// What was verified, and what verifying cannot show.
pub fn scope(verification: &Verification) -> AnyView {
    let scope = &verification.scope;
    let published = scope.published_at.map(|at| match browser::now().seconds_since(at) {
        ..-300 => text(&format!("{}, which by your clock is in the future", moment(at))),
        age => text(&format!("{}, {} ago by your clock", moment(at), duration(age))),
    });
    let edition = scope.edition.map(|fingerprint| {
        let kind = if scope.edition_released { "released" } else { "the operator's own" };
        let name =
            scope.edition_id.as_ref().map_or("Unknown".to_owned(), |id| format!("{id}, {kind}"));
        join([text(&name), text(" "), digest(&fingerprint)])
    });
    let asserted = points(scope.asserted.try_into().unwrap_or(u32::MAX));
    let asserted = if scope.providers > 1 { format!("{asserted} in all") } else { asserted };
    join([
        facts(vec![
            ("Published", published),
            ("Edition", edition),
            ("Root", scope.root.as_ref().map(digest)),
            (
                "Recomputed",
                (scope.providers > 1).then(|| text(&count(scope.providers, "provider"))),
            ),
            ("Operator-asserted", (scope.providers > 0).then(|| text(&asserted))),
            (
                "Data",
                scope.sample.then(|| {
                    explained_tag(
                        "caution",
                        "Sample",
                        "It holds made-up providers, which show how Recount works.",
                    )
                }),
            ),
        ]),
        subhead("What this does not prove"),
        say("That the receipts are true. An operator who forged them would still pass, and \
             operator-asserted points rest on the operator's word. Earlier scores are not recomputed. \
             The operator also serves this page, so for an independent answer, verify with your own \
             copy of Recount and collect again."),
    ])
}

/// Offers to verify under the edition that the index at `address` supplies, if that is the obstacle.
pub fn edition_offer(
    verification: &Verification,
    address: String,
    trusted: RwSignal<Option<String>>,
) -> AnyView {
    let Some(fingerprint) = unknown_edition(verification) else { return ().into_any() };
    let problem = RwSignal::new(String::new());
    let accept = move || {
        let (files, path) = (Remote::new(&address), object_path(&fingerprint));
        spawn_local(async move {
            let Some(files) = files else { return };
            match files.read(&path).await {
                Ok(bytes) if Digest::of_bytes(&bytes) == fingerprint => {
                    trusted.try_set(String::from_utf8(bytes).ok());
                }
                Ok(_) => _ = problem.try_set(format!("{path} does not match its digest.")),
                Err(cause) => _ = problem.try_set(format!("{path} {cause}.")),
            }
        });
    };
    view! {
        {actions(vec![button("Verify under the edition that this index supplies", accept)])}
        <p role="alert">{move || text(&problem.read())}</p>
    }
    .into_any()
}

/// Takes the file of an operator's own edition, for a dossier that was scored under it.
pub fn edition_drop(edition: RwSignal<Option<String>>) -> AnyView {
    let problem = Problem::default();
    let take = move |file: web_sys::File| {
        spawn_local(async move {
            let read = browser::read_file(&file).await.map(|bytes| bytes.to_vec());
            let text = read.and_then(|bytes| {
                let text = String::from_utf8(bytes).ok().filter(|it| it.contains("recount.edition/"));
                text.ok_or_else(|| "That is no edition in UTF-8. Download it from the Methodology page of the index that made the dossier".to_owned())
            });
            problem.try_set(text.map(|text| edition.try_set(Some(text))).err().unwrap_or_default());
        });
    };
    join([
        file_drop("If you trust that operator's edition, drop its file here", take),
        problem_line(problem),
    ])
}
