//! What the signed log showed, and the visitor's say in whom to trust.

use leptos::prelude::*;
use recount_log::{LogReport, LogStatus};
use recount_method::State;
use recount_verify::Verification;

use super::*;
use crate::trust::Trust;
use crate::{browser, storage};

/// As [`verdict`], but a log that did not hold takes the place of "verified".
pub fn logged_verdict(
    verification: &Verification,
    log: Option<&LogReport>,
    passed: &str,
) -> AnyView {
    let Some(log) = log else { return verdict(verification, passed) };
    let title = match log.status {
        LogStatus::Verified => {
            return verdict(verification, &format!("{passed} Its signed log holds."));
        }
        LogStatus::Unsigned => {
            return verdict(verification, &format!("{passed} This index is not signed."));
        }
        LogStatus::Unavailable => "Could not check the signed log",
        LogStatus::WrongKey => "Refused: wrong key",
        LogStatus::BadSignature => "Refused: bad signature",
        LogStatus::Rollback => "Refused: the index was rolled back",
        LogStatus::Rewritten => "Refused: the past was rewritten",
        LogStatus::NotIncluded => "Refused: not in the signed log",
    };
    let (class, state, advice) = match log.status {
        LogStatus::Unavailable => {
            ("verdict caution", State::Unknown, "Reload the page to try again.")
        }
        LogStatus::Rollback => (
            "verdict bad",
            State::Failed,
            "Do not rely on this index. A stale cache can do this too, so reload first.",
        ),
        _ => {
            ("verdict bad", State::Failed, "Do not rely on this index until its operator explains.")
        }
    };
    let has_failures = !verification.failures.is_empty();
    if has_failures && state == State::Unknown {
        return verdict(verification, "");
    }
    let meaning = text(&format!("{advice} {}", log.message));
    join([
        view! { <div class=class role="alert"><p><strong>{marked(state, title)}</strong>" "<span>{meaning}</span></p></div> }.into_any(),
        has_failures.then(|| verdict(verification, "")).into_any(),
    ])
}

pub fn log_report(log: Option<&LogReport>) -> AnyView {
    let (state, word) = match log.map(|log| log.status) {
        Some(LogStatus::Verified) => (State::Verified, "Holds"),
        Some(LogStatus::Unsigned) => (State::NotApplicable, "Not signed"),
        None | Some(LogStatus::Unavailable) => (State::Unknown, "Not checked"),
        Some(_) => (State::Failed, "Refused"),
    };
    let limits = "There are no outside witnesses. So the log cannot show that other readers are shown \
        the same history, that this is the newest publication, or anything about the time before \
        this browser's first visit. The operator serves this page, and could make it forget.";
    join([
        facts(vec![
            ("Signed log", Some(marked(state, word))),
            ("Found", log.map(|log| text(&log.message))),
            ("File", log.and_then(|log| log.file.as_deref()).map(code)),
            ("Signed by", log.and_then(|log| log.seen.as_ref()).map(|seen| code(&seen.key))),
        ]),
        (state == State::Verified).then(|| aside(limits)).into_any(),
    ])
}

/// Pins a key and forgets what was seen at `address`. `changed` asks for another verification.
pub fn trust_controls(address: Signal<String>, changed: Callback<()>) -> AnyView {
    let (edited, opened) = (Trigger::new(), move || Trust::of(&address.get_untracked()));
    let done = move || {
        edited.notify();
        changed.try_run(());
    };
    let key = Line::new("Verifier key", "index.example+1a2b3c4d+AY…");
    let pin = move |_: Problem| {
        let key = key.text();
        if !recount_log::is_verifier_key(&key) {
            return Err("A verifier key is NAME+ID+KEY, as the operator announces it".to_owned());
        }
        storage::set(&opened().pinned, &key);
        done();
        Ok(())
    };
    let is_asking = RwSignal::new(false);
    let kept = live(move || {
        edited.track();
        let Trust { pinned, seen } = Trust::of(&address.get());
        let (key, checkpoint) = (storage::get(&pinned), storage::get(&seen));
        let is_at_risk = storage::is_at_risk(&pinned) || storage::is_at_risk(&seen);
        let removing = |label, name: String| {
            button(label, move || {
                storage::remove(&name);
                is_asking.set(false);
                done();
            })
        };
        let mut buttons = Vec::from_iter(key.as_ref().map(|_| removing("Unpin the key", pinned)));
        let mut question = None;
        if let Some(checkpoint) = checkpoint {
            let save = move || browser::download("seen.json", "application/json", &checkpoint);
            buttons.push(button("Download the checkpoint", save));
            buttons.push(button("Forget what was seen", move || is_asking.set(true)));
            question = is_asking.get().then(|| {
                let loss = "It is your only proof of what this index signed before. If the index was rolled back or rewritten, this browser will then accept that. Download it first.";
                let choices = vec![primary_button("Keep it", move || is_asking.set(false)), removing("Forget it for good", seen)];
                callout("caution", "Forget the checkpoint?", join([say(loss), actions(choices)]))
            });
        }
        let warning = "This browser keeps nothing for this site, so a reload forgets the key and the checkpoint.";
        join([
            facts(vec![("Pinned key", key.as_deref().map(code))]),
            is_at_risk.then(|| aside(warning)).into_any(),
            actions(buttons),
            view! { <div role="alert">{question}</div> }.into_any(),
        ])
    });
    let advice = "Without a pinned key, the first one seen is trusted. Get it from somewhere other than \
        the index. The checkpoint is the operator's signed word.";
    disclosure(
        text("Pin a key, or forget what was seen"),
        join([aside(advice), form(vec![key.view()], "Pin the key", Box::new(pin)), kept]),
    )
}
