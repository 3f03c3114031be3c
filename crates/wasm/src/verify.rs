//! Verifying a provider, a whole index or a dossier. A verdict is a result; only wrong usage throws.

use js_sys::{Function, Object};
use recount_dossier::Dossier;
use recount_messages::verify::{ArtifactVerification, DossierVerification, Progress};
use recount_method::ProviderId;
use recount_publication::{Publication, Seal};
use recount_runtime::Artifact;
use recount_verify::{Verdict, verify_logged_index, verify_logged_provider};
use wasm_bindgen::prelude::*;

use crate::convert::{Outcome, bytes, collected_to_js, document, option, to_js};
use crate::editions::Supplied;
use crate::ledgers::{self, Tally};
use crate::log;
use crate::source::Location;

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

/// Recomputes every provider of the current publication, its table, and its CSV, feed, badges and
/// pages, and checks the site's files and every entry of the signed log.
#[wasm_bindgen(js_name = verifyIndex, unchecked_return_type = "Logged<Verification>")]
pub async fn verify_index(
    #[wasm_bindgen(unchecked_param_type = "Location")] publication: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "IndexOptions")] options: Option<Object>,
) -> Outcome {
    let (files, supplied) = (Location::new(publication)?, Supplied::from(&options)?);
    let on_progress = option(&options, "onProgress").and_then(|it| it.dyn_into::<Function>().ok());
    let report = |progress: Progress| {
        if let (Some(listener), Ok(progress)) = (&on_progress, to_js(&progress)) {
            // A listener's own fault must not change the verdict.
            listener.call1(&JsValue::NULL, &progress).ok();
        }
    };
    let (supplied, trust) = (supplied.rulebooks(), log::trust(&options)?);
    let recompute = async |current: &Publication<'_, Location>, seals: &[Seal]| {
        let tally = Tally::start(current.root.providers(), &report);
        ledgers::whole(current, seals, &supplied, async |verifier| {
            ledgers::check(verifier, 0..verifier.ledgers(), &|done| tally.add(done)).await
        })
        .await
    };
    to_js(&verify_logged_index(&files, &trust, (false, &|| false), recompute).await)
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

pub fn dossier(name: &str, content: &[u8], supplied: &Supplied) -> DossierVerification {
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
    if !Artifact::is_resembled_by(content) {
        let summary = "This is not an artifact of `recount test`.".to_owned();
        return ArtifactVerification {
            verdict: Verdict::Unavailable,
            summary,
            results: Vec::new(),
        };
    }
    match Artifact::verify_file(content) {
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
