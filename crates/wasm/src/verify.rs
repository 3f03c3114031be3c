//! Verifying a provider, a whole index or a dossier. A verdict is a result; only wrong usage throws.

use futures_util::{StreamExt, stream};
use js_sys::{Function, Object};
use recount_dossier::Dossier;
use recount_log::Trust;
use recount_messages::verify::{ArtifactVerification, DossierVerification, Progress};
use recount_method::{ProviderId, Rulebook};
use recount_publication::Publication;
use recount_publication::Seal;
use recount_runtime::Artifact;
use recount_verify::{
    IndexVerifier, Logged, Verdict, Verification, verify_logged_index, verify_logged_provider,
};
use url::Url;
use wasm_bindgen::prelude::*;

use crate::convert::{Outcome, bytes, collected_to_js, document, option, to_js};
use crate::editions::Supplied;
use crate::log;
use crate::source::Location;

/// While one ledger is recomputed, the others' files download.
const LEDGERS_AT_ONCE: usize = 4;

/// Runs all five steps for one provider, and checks the signed log. Gives null if the index does not list it.
#[wasm_bindgen(js_name = verifyProvider, unchecked_return_type = "Logged<ProviderVerification> | null")]
pub async fn verify_provider(
    #[wasm_bindgen(unchecked_param_type = "Location")] publication: JsValue,
    id: String,
    #[wasm_bindgen(unchecked_optional_param_type = "ProviderOptions")] options: Option<Object>,
) -> Outcome {
    let (files, supplied) = (Location::new(publication)?, Supplied::from(&options)?);
    let (id, trust) = (id.parse::<ProviderId>()?, log::trust(&options)?);
    let root = option(&options, "root").map(|root| root.as_string().unwrap_or_default().parse());
    let supplied = supplied.rulebooks();
    collected_to_js(
        &verify_logged_provider(&files, root.transpose()?, &id, &supplied, &trust).await,
    )
}

/// Recomputes every provider of the current publication, its table, and its CSV, feed and badges,
/// and checks every entry of the signed log.
#[wasm_bindgen(js_name = verifyIndex, unchecked_return_type = "Logged<Verification>")]
pub async fn verify_index(
    #[wasm_bindgen(unchecked_param_type = "Location")] publication: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "IndexOptions")] options: Option<Object>,
) -> Outcome {
    let (files, supplied) = (Location::new(publication)?, Supplied::from(&options)?);
    let on_progress = option(&options, "onProgress").and_then(|it| it.dyn_into::<Function>().ok());
    let report = |progress| {
        if let (Some(listener), Ok(progress)) = (&on_progress, to_js(&progress)) {
            // A listener's own fault must not change the verdict.
            listener.call1(&JsValue::NULL, &progress).ok();
        }
    };
    to_js(&index(&files, &supplied, &log::trust(&options)?, &report).await)
}

pub async fn index(
    files: &Location,
    supplied: &Supplied,
    trust: &Trust,
    on_progress: &dyn Fn(Progress),
) -> Logged<Verification> {
    let supplied = supplied.rulebooks();
    let recompute = async |current: &Publication<'_, Location>, seals: &[Seal]| {
        whole(current, seals, &supplied, on_progress).await
    };
    verify_logged_index(files, trust, (false, &|| false), recompute).await
}

async fn whole(
    publication: &Publication<'_, Location>,
    seals: &[Seal],
    supplied: &[&Rulebook],
    on_progress: &dyn Fn(Progress),
) -> Verification {
    let total = publication.root.providers();
    let report = |done| on_progress(Progress { done, total });
    let verifier = match IndexVerifier::start(publication, None, seals, supplied).await {
        Ok(verifier) => verifier,
        Err(stopped) => return *stopped,
    };
    let mut pending = stream::iter(0..verifier.ledgers())
        .map(|position| verifier.ledger(position))
        .buffered(LEDGERS_AT_ONCE);
    let (mut ledgers, mut done) = (Vec::new(), 0);
    report(done);
    while let Some(ledger) = pending.next().await {
        done += ledger.providers() as u32;
        ledgers.push(ledger);
        report(done);
    }
    verifier.finish(ledgers, true).await
}

/// Runs the first four steps on a dossier file. `name` stands for the file in failures.
#[wasm_bindgen(js_name = verifyDossier, unchecked_return_type = "DossierVerification")]
pub fn verify_dossier(
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "Content")] content: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "EditionOptions")] options: Option<Object>,
) -> Outcome {
    collected_to_js(&dossier(name, &bytes(&content)?, &Supplied::from(&options)?))
}

pub fn dossier(name: &str, content: &[u8], supplied: &Supplied) -> DossierVerification<Url> {
    let (verification, dossier) =
        recount_verify::verify_dossier(name, content, &supplied.rulebooks());
    DossierVerification { verification, dossier }
}

/// Recomputes the results of an artifact of `recount test` from its transcripts.
#[wasm_bindgen(js_name = verifyArtifact, unchecked_return_type = "ArtifactVerification")]
pub fn verify_artifact(
    #[wasm_bindgen(unchecked_param_type = "Content")] content: JsValue,
) -> Outcome {
    to_js(&artifact(&bytes(&content)?))
}

pub fn artifact(content: &[u8]) -> ArtifactVerification {
    match Artifact::verify(content) {
        Ok((Artifact { origin, runs, .. }, _)) => ArtifactVerification {
            verdict: Verdict::Verified,
            summary: format!("{}, by {}, {}", origin.subject, origin.by, origin.at.date()),
            results: runs
                .iter()
                .map(|it| (it.kind.check().into(), it.result.as_str().into()))
                .collect(),
        },
        Err(error) => ArtifactVerification {
            verdict: if error.is_newer() { Verdict::Upgrade } else { Verdict::Failed },
            summary: error.to_string(),
            results: Vec::new(),
        },
    }
}

/// The text of a dossier's file, which `recount verify` and `verifyDossier` read.
#[wasm_bindgen(js_name = dossierFile)]
pub fn dossier_file(
    #[wasm_bindgen(unchecked_param_type = "Dossier | Content")] dossier: JsValue,
) -> Outcome<String> {
    Ok(String::from_utf8(document::<Dossier>(&dossier)?.to_file())?)
}
