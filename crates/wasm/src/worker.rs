//! Answers the site's calls. `public/worker.js` passes them on, and knows none of them.

use js_sys::Function;
use recount_log::Trust;
use recount_messages::calls::*;
use recount_messages::verify::{KeptTrust, Progress, VerifiedProvider, WithLog};
use recount_review::edit::Actor;
use recount_verify::{Logged, Verification, verify_logged_provider};
use serde::Serialize;
use url::Url;
use wasm_bindgen::prelude::*;

use crate::convert::{Outcome, bytes, optional_bytes};
use crate::editions::{self, Supplied};
use crate::provenance::settle;
use crate::source::Location;
use crate::{audit, inspect, log, review, verify};

/// Not part of the package's API. Requests, reports of progress and replies are JSON text.
#[wasm_bindgen(js_name = answerSite, skip_typescript)]
pub async fn answer_site(
    request: String,
    file: JsValue,
    on_progress: Function,
    load_provenance: Function,
) -> Outcome<String> {
    let Request { call, edition } = serde_json::from_str(&request)?;
    let supplied = &Supplied::read(edition.map(JsValue::from))?;
    let at = review::now();
    match call {
        AnyCall::VerifyProvider(call) => {
            reply(provider(&call, supplied, &load_provenance).await?, call)
        }
        AnyCall::VerifyIndex(call) => {
            let mut verified = index(&call, supplied, &on_progress).await?;
            settle(&mut verified.result, &load_provenance).await;
            reply(verified, call)
        }
        AnyCall::VerifyDossier(call) => {
            let mut verified = verify::dossier(&call.name, &bytes(&file)?, supplied);
            settle(&mut verified.verification, &load_provenance).await;
            reply(verified, call)
        }
        AnyCall::VerifyArtifact(call) => reply(verify::artifact(&bytes(&file)?), call),
        AnyCall::IsVerifierKey(call) => reply(log::is_verifier_key(&call.key), call),
        AnyCall::ListEditions(call) => reply(editions::released(), call),
        AnyCall::GetEdition(call) => reply(editions::released_file(&call.id)?, call),
        AnyCall::InspectTools(call) => {
            reply(inspect::tools(supplied.or_current(), &bytes(&file)?)?, call)
        }
        AnyCall::DiffTools(call) => {
            let (before, after) = (call.before.as_bytes(), bytes(&file)?);
            reply(inspect::difference(supplied.or_current(), before, &after)?, call)
        }
        AnyCall::InspectPage(call) => {
            reply(inspect::page_report(supplied.or_current(), &call.name, &bytes(&file)?)?, call)
        }
        AnyCall::AuditConfig(call) => reply(audit::audit(&bytes(&file)?)?, call),
        AnyCall::StartReview(call) => {
            let (evidence, actor) = (optional_bytes(&file)?, Actor { by: &call.by, at });
            reply(review::start(&call.request, evidence.as_deref(), actor, supplied)?, call)
        }
        AnyCall::ReadReview(call) => reply(review::worksheet(&review::text(&file)?, at)?, call),
        AnyCall::EditReview(call) => reply(
            review::change(&call.review, call.edit.clone(), Actor { by: &call.by, at })?,
            call,
        ),
        AnyCall::RefreshReview(call) => {
            let actor = Actor { by: &call.by, at };
            reply(review::refresh(&call.review, &bytes(&file)?, actor, supplied)?, call)
        }
        AnyCall::ReportReview(call) => reply(review::report(&call.review, call.format, at)?, call),
    }
}

/// Takes the call only so that the compiler holds the reply to its type.
fn reply<C: Call<Reply<Url>: Serialize>>(reply: C::Reply<Url>, _: Box<C>) -> Outcome<String> {
    Ok(serde_json::to_string(&reply)?)
}

fn trust(KeptTrust { key, seen }: &KeptTrust) -> Outcome<Trust> {
    log::read_trust(key.clone(), seen.as_deref().map(JsValue::from))
}

async fn provider(
    call: &VerifyProvider,
    supplied: &Supplied,
    load_provenance: &Function,
) -> Outcome<Option<VerifiedProvider<Url>>> {
    let (files, trust) = (Location::new(call.address.as_str().into())?, trust(&call.trust)?);
    let supplied = supplied.rulebooks();
    let found = verify_logged_provider(&files, Some(call.root), &call.id, &supplied, &trust).await;
    let Some(Logged { mut result, log }) = found else { return Ok(None) };
    settle(&mut result.verification, load_provenance).await;
    let file = result.dossier.as_ref().map(|dossier| String::from_utf8(dossier.to_file()));
    Ok(Some(VerifiedProvider { result, log, dossier_file: file.transpose()? }))
}

async fn index(
    call: &VerifyIndex,
    supplied: &Supplied,
    on_progress: &Function,
) -> Outcome<WithLog<Verification>> {
    let report = |progress: Progress| {
        if let Ok(written) = serde_json::to_string(&progress) {
            on_progress.call1(&JsValue::NULL, &written.into()).ok();
        }
    };
    let (files, trust) = (Location::new(call.address.as_str().into())?, trust(&call.trust)?);
    let Logged { result, log } = verify::index(&files, supplied, &trust, &report).await;
    Ok(WithLog { result, log })
}
