//! Verifying a file that the visitor brings.

use leptos::prelude::*;
use recount_messages::calls::{VerifyArtifact, VerifyDossier};
use recount_messages::verify::{ArtifactVerification, CheckedDossier};
use recount_verify::Verdict;

use crate::browser;
use crate::shell::Visit;
use crate::site::own_address;
use crate::ui::*;
use crate::worker::ask;

pub fn dossier(visit: Option<Visit>) -> AnyView {
    // An edition that is accepted for a dossier says nothing of this index.
    let trusted = RwSignal::new(visit.and_then(|visit| visit.trusted_edition.get_untracked()));
    let file = RwSignal::new_local(None::<web_sys::File>);
    let check = move || {
        let (file, edition) = (file.get(), trusted.get());
        async move {
            let Some(file) = file else { return Ok(None) };
            let content = browser::read_file(&file).await?;
            let job = ask(VerifyDossier { name: file.name() }).with_file(content);
            let checked = job.under(edition.clone()).run().await;
            if checked.is_err() && edition.is_some() {
                // So that trying again does not meet a broken edition once more.
                trusted.try_update_untracked(|edition| *edition = None);
            }
            checked.map(Some)
        }
    };
    let draw = move |checked: &Option<CheckedDossier>| {
        let Some(CheckedDossier { verification, recomputed }) = checked else {
            return ().into_any();
        };
        let recomputed = recomputed.as_ref().map(|it| {
            facts(vec![
                ("Provider", Some(text(&it.name))),
                ("Subject", Some(code(&it.subject))),
                ("Recomputed score", Some(text(&it.score.to_string()))),
                ("Confidence", Some(confidence_mark(it.confidence))),
            ])
        });
        let unknown = unknown_edition(verification);
        let is_this_indexs = unknown.is_some() && unknown == visit.map(|it| it.site.root().edition);
        join([
            verdict(verification, "The dossier's results follow from its receipts."),
            is_this_indexs.then(|| edition_offer(verification, own_address(), trusted)).into_any(),
            unknown.map(|_| edition_drop(trusted)).into_any(),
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

pub fn artifact() -> AnyView {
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
            _ => ("caution", "Could not check"),
        };
        let rows: Vec<_> =
            found.results.iter().map(|(check, result)| vec![linked(check), text(result)]).collect();
        let results = (!rows.is_empty()).then(|| table(&["Check", "Result"], rows));
        join([callout(tone, title, say(&found.summary)), results.into_any()])
    };
    join([
        file_drop("Drop an artifact here, or choose one", move |chosen| file.set(Some(chosen))),
        load(None, "", check, draw),
    ])
}
