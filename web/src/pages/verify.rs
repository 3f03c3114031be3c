//! Verifying a whole index, here or elsewhere, a dossier file, or a test's artifact.

use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_fetch::Remote;
use recount_messages::calls::{VerifyArtifact, VerifyDossier, VerifyIndex};
use recount_messages::verify::{ArtifactVerification, DossierVerification, Progress, WithLog};
use recount_verify::{Verdict, Verification};

use crate::browser;
use crate::route::Router;
use crate::shell::Visit;
use crate::site::own_address;
use crate::trust::Trust;
use crate::ui::*;
use crate::worker::{Worker, ask};

#[derive(Clone)]
enum Run {
    Idle,
    Running,
    Cancelled,
    Broken(String),
    /// With the address that was verified.
    Done(String, Box<WithLog<Verification>>),
}

pub fn page(router: Router, visit: Option<Visit>) -> AnyView {
    let trusted = visit.map_or_else(|| RwSignal::new(None), |visit| visit.trusted_edition);
    let other = router.parameter("index");
    let field = view! {
        <label class="field">
            <span>"Address of the index"</span>
            <input type="url" placeholder="https://index.example/" prop:value=move || other.get()
                on:input=move |event| router.replace(&[("index", &event_target_value(&event))]) />
        </label>
    };
    join([
        page_head(
            "Verify",
            "Download the receipts and recompute every result from them. It all runs in your browser, and nothing is uploaded.",
        ),
        section(
            "this-index",
            "This index",
            "Every provider, the ranking table, and the CSV, feed and badges.",
            join([
                index("Verify this index", Signal::derive(own_address), trusted),
                command(&["recount", "verify", &own_address()]),
            ]),
        ),
        section(
            "dossier",
            "A dossier",
            "One provider's file. It has no table, so its rank is not checked.",
            dossier(trusted),
        ),
        section("artifact", "A runtime test", "The artifact of one run.", artifact()),
        section(
            "another-index",
            "Another index",
            "Its server must allow requests from other sites (CORS). Nothing is fetched until you ask.",
            join([field.into_any(), index("Verify that index", other.into(), RwSignal::new(None))]),
        ),
    ])
}

fn index(
    label: &'static str,
    address: Signal<String>,
    trusted: RwSignal<Option<String>>,
) -> AnyView {
    let (run, progress) = (RwSignal::new(Run::Idle), RwSignal::new(Progress::default()));
    let worker = StoredValue::new_local(None::<Worker>);
    let attempt = StoredValue::new(0u32);
    let stop = move || {
        attempt.try_update_value(|attempt| *attempt += 1);
        worker.try_update_value(|worker| worker.take().inspect(Worker::stop));
    };
    on_cleanup(stop);
    let start = move || {
        stop();
        let Some(files) = Remote::new(&address.get_untracked()) else {
            return run.set(Run::Broken(
                "Give the index's whole address, starting with https://".to_owned(),
            ));
        };
        let own = match Worker::start() {
            Ok(own) => own,
            Err(message) => return run.set(Run::Broken(message)),
        };
        worker.set_value(Some(own.clone()));
        progress.set(Progress::default());
        run.set(Run::Running);
        let (address, this_attempt) = (files.base().to_owned(), attempt.get_value());
        let trust = Trust::of(&address);
        let kept = trust.kept();
        let job = ask(VerifyIndex { address: address.clone(), trust: kept.clone() })
            .under(trusted.get_untracked());
        spawn_local(async move {
            let result = job.run_on(&own, &|now| _ = progress.try_set(now)).await.map(Box::new);
            trust.remember(&kept, result.as_ref().ok().and_then(|found| found.log.as_ref()));
            own.stop();
            if attempt.try_get_value() == Some(this_attempt) {
                run.set(
                    result
                        .map_or_else(Run::Broken, |verification| Run::Done(address, verification)),
                );
            }
        });
    };
    // Accepting the index's own edition is a request to go on.
    let resume = move |_: &(), _: Option<&()>, _: Option<()>| {
        if matches!(*run.read_untracked(), Run::Done(..)) {
            start();
        }
    };
    Effect::watch(move || trusted.track(), resume, false);

    let is_running = move || matches!(*run.read(), Run::Running);
    let press = move |_| {
        if is_running() {
            stop();
            run.set(Run::Cancelled);
        } else {
            start();
        }
    };
    let shown = move || match run.get() {
        Run::Idle => ().into_any(),
        Run::Running => meter(progress),
        Run::Cancelled => {
            view! { <p role="status">"Cancelled. Nothing has been shown either way."</p> }
                .into_any()
        }
        Run::Broken(message) => trouble("Could not verify", &message, button("Try again", start)),
        Run::Done(address, found) => {
            let WithLog { result: verification, log } = *found;
            let passed = format!(
                "The results of {} at {address} follow from the receipts.",
                count(verification.scope.providers, "provider")
            );
            let can_retry = verification.verdict != Verdict::Verified
                && unknown_edition(&verification).is_none();
            join([
                logged_verdict(&verification, log.as_ref(), &passed),
                edition_offer(&verification, address, trusted),
                can_retry.then(|| actions(vec![button("Try again", start)])).into_any(),
                steps(&verification),
                log_report(log.as_ref()),
                scope(&verification),
            ])
        }
    };
    let folder = Signal::derive(move || {
        // A run may have remembered a checkpoint.
        run.track();
        Remote::new(&address.read()).map(|files| files.base().to_owned()).unwrap_or_default()
    });
    let has_address = Memo::new(move |_| !folder.read().is_empty());
    let again = Callback::new(move |()| resume(&(), None, None));
    let controls =
        live(move || has_address.get().then(|| trust_controls(folder, again)).into_any());
    view! {
        <div class="actions">
            <button type="button" class="primary" on:click=press>{move || if is_running() { "Cancel" } else { label }}</button>
        </div>
        {shown}
        {controls}
    }
    .into_any()
}

fn meter(progress: RwSignal<Progress>) -> AnyView {
    let words = move || match progress.get() {
        Progress { total: 0, .. } => "Loading the verifier and the index…".to_owned(),
        Progress { done, total } if done >= total => "Recomputing the table…".to_owned(),
        Progress { done, total } => {
            format!("Recomputed {} of {}", number(done), count(total, "provider"))
        }
    };
    view! {
        <label class="field">
            <span>{words}</span>
            <progress max=move || progress.get().total.max(1) value=move || progress.get().done></progress>
        </label>
    }
    .into_any()
}

fn dossier(trusted: RwSignal<Option<String>>) -> AnyView {
    let file = RwSignal::new_local(None::<web_sys::File>);
    let check = move || {
        let (file, edition) = (file.get(), trusted.get());
        async move {
            let Some(file) = file else { return Ok(None) };
            let content = browser::read_file(&file).await?;
            let job = ask(VerifyDossier { name: file.name() }).with_file(content);
            job.under(edition).run().await.map(Some)
        }
    };
    let draw = move |checked: &Option<DossierVerification<String>>| {
        let Some(DossierVerification { verification, dossier }) = checked else {
            return ().into_any();
        };
        let recomputed = dossier.as_ref().map(|dossier| {
            facts(vec![
                ("Provider", Some(text(&dossier.collection.entry.name))),
                ("Subject", Some(code(&dossier.subject.to_string()))),
                ("Recomputed score", Some(text(&dossier.assessment.score.to_string()))),
                ("Confidence", Some(confidence_mark(dossier.assessment.confidence))),
            ])
        });
        join([
            verdict(verification, "The dossier's results follow from its receipts."),
            edition_offer(verification, own_address(), trusted),
            recomputed.into_any(),
            steps(verification),
            scope(verification),
        ])
    };
    join([
        file_drop("Drop a dossier here, or choose one", move |chosen| file.set(Some(chosen))),
        load(None, "", check, draw),
    ])
}

fn artifact() -> AnyView {
    let file = RwSignal::new_local(None::<web_sys::File>);
    let check = move || {
        let file = file.get();
        async move {
            let Some(file) = file else { return Ok(None) };
            let content = browser::read_file(&file).await?;
            ask(VerifyArtifact {}).with_file(content).run().await.map(Some)
        }
    };
    let draw = |checked: &Option<ArtifactVerification>| {
        let Some(found) = checked else { return ().into_any() };
        let (tone, title) = match found.verdict {
            Verdict::Verified => ("", "The results follow from the transcripts"),
            Verdict::Failed => ("bad", "Verification failed"),
            _ => ("caution", "Could not verify"),
        };
        let results = found.results.iter().map(|(check, result)| (&**check, Some(text(result))));
        join([callout(tone, title, say(&found.summary)), facts(results.collect())])
    };
    join([
        file_drop("Drop an artifact here, or choose one", move |chosen| file.set(Some(chosen))),
        load(None, "", check, draw),
    ])
}
