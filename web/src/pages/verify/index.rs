//! Verifying a whole index, in workers of its own.

use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_base::Digest;
use recount_fetch::Remote;
use recount_messages::calls::VerifyIndex;
use recount_messages::verify::{Progress, WithLog};
use recount_publication::Listing;
use recount_verify::{Verdict, Verification};
use recount_wording::describe_site;

use crate::shell::Visit;
use crate::site::own_address;
use crate::trust::Trust;
use crate::ui::*;
use crate::worker::{Worker, ask};

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Own,
    Other,
}

#[derive(Clone)]
enum Run {
    Idle,
    Running,
    Cancelled,
    Broken(String),
    /// With the address that was verified.
    Done(String, Box<WithLog<Verification>>),
}

pub fn index(target: Target, address: Signal<String>, visit: Option<Visit>) -> AnyView {
    let label = if target == Target::Own { "Verify this index" } else { "Verify that index" };
    let own_visit = visit.filter(|_| target == Target::Own);
    let trusted = own_visit.map_or_else(RwSignal::default, |visit| visit.trusted_edition);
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
            if let Some((visit, found)) =
                visit.filter(|_| address == own_address()).zip(result.as_ref().ok())
            {
                visit.refusals.note(None, &found.result);
            }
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
    // A verdict, or an accepted edition, is about one address.
    let forget = move |_: &String, _: Option<&String>, _: Option<()>| {
        stop();
        run.set(Run::Idle);
        trusted.set(None);
    };
    Effect::watch(move || address.get(), forget, false);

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
        Run::Broken(message) => trouble("Could not check", &message, button("Try again", start)),
        Run::Done(address, found) => {
            let WithLog { result: verification, log } = *found;
            let passed = format!(
                "The results of {} at {address} follow from the receipts.",
                count(verification.scope.providers, "provider")
            );
            let can_retry = verification.verdict != Verdict::Verified
                && unknown_edition(&verification).is_none();
            let site = verification.scope.site.map(|build| site(target, build, visit));
            join([
                logged_verdict(&verification, log.as_ref(), &passed),
                edition_offer(&verification, address, trusted),
                can_retry.then(|| actions(vec![button("Try again", start)])).into_any(),
                steps(&verification),
                facts(vec![("Its site", site)]),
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

fn site(target: Target, build: Digest, visit: Option<Visit>) -> AnyView {
    if target == Target::Own {
        return text(
            "Its files are those that the publication lists. This page is one of them, so only a check from elsewhere can vouch for that.",
        );
    }
    let own = move || async move {
        let Some(visit) = visit else { return Ok(None) };
        let listing = visit.site.publication.listing().await.ok();
        Ok(listing.and_then(|listing| Listing::site_of(&listing.attached)))
    };
    load(None, "", own, move |own| text(&describe_site(build, *own)))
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
