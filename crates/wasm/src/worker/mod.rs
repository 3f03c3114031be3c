//! Answers the site's calls. `public/worker.js` passes them on, and knows none of them.

mod index;

use recount_fetch::settle;
use recount_messages::calls::*;
use recount_review::edit::Actor;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use self::index::Host;
use crate::convert::{Outcome, bytes, optional_bytes};
use crate::editions::Supplied;
use crate::{audit, inspect, review, verify};

/// Not part of the package's API. Requests, reports of progress and replies are JSON text.
#[wasm_bindgen(js_name = answerSite, skip_typescript)]
pub async fn answer_site(request: String, file: JsValue, host: Host) -> Outcome<String> {
    let Request { call, edition } = serde_json::from_str(&request)?;
    let supplied = &Supplied::read(edition.as_deref().map(JsValue::from))?;
    let at = review::now();
    match call {
        AnyCall::VerifyIndex(call) => {
            let mut verified = index::verify(&call, (supplied, edition), &host).await?;
            settle(&mut verified.result).await;
            reply(verified, call)
        }
        AnyCall::CheckLedgers(call) => reply(index::share(&call, supplied, &host).await, call),
        AnyCall::VerifyDossier(call) => {
            let mut verified = verify::dossier(&call.name, &bytes(&file)?, supplied);
            settle(&mut verified.verification).await;
            reply(verified.into(), call)
        }
        AnyCall::VerifyArtifact(call) => reply(verify::artifact(&bytes(&file)?), call),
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
fn reply<C: Call<Reply: Serialize>>(reply: C::Reply, _: Box<C>) -> Outcome<String> {
    Ok(serde_json::to_string(&reply)?)
}
