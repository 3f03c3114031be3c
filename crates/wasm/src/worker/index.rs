//! Verifying a whole index on several cores. Workers share no memory, so each takes some ledgers.

use futures_util::future::{join, join_all};
use js_sys::Promise;
use recount_messages::calls::{CheckLedgers, Request, VerifyIndex};
use recount_messages::verify::{Progress, WithLog};
use recount_publication::{Publication, Seal};
use recount_verify::{CheckedLedger, IndexVerifier, Logged, Verification, verify_logged_index};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::convert::Outcome;
use crate::editions::Supplied;
use crate::ledgers::{self, Tally, Verifier};
use crate::source::Location;

#[wasm_bindgen]
extern "C" {
    /// What `public/worker.js` offers to one call.
    pub type Host;
    #[wasm_bindgen(method, js_name = onProgress)]
    fn on_progress(this: &Host, progress: &str);
    /// How many workers are worth running, this one included.
    #[wasm_bindgen(method, getter)]
    fn cores(this: &Host) -> usize;
    /// Has a new worker answer the request, and promises its reply.
    #[wasm_bindgen(method)]
    fn delegate(this: &Host, request: &str) -> Promise;
}

impl Host {
    fn report(&self, progress: Progress) {
        self.on_progress(&serde_json::to_string(&progress).unwrap_or_default());
    }
}

/// `edition` is the text that `supplied` was read from.
pub async fn verify(
    call: &VerifyIndex,
    (supplied, edition): (&Supplied, Option<String>),
    host: &Host,
) -> Outcome<WithLog<Verification>> {
    let files = Location::new(call.address.as_str().into())?;
    let trust = call.trust.read().map_err(|message| JsError::new(&message))?;
    let supplied = supplied.rulebooks();
    let recompute = async |current: &Publication<'_, Location>, seals: &[Seal]| {
        let ask = |positions| {
            let (address, seals) =
                (call.address.clone(), seals.iter().map(Seal::to_string).collect());
            let call = CheckLedgers { address, root: current.digest, seals, positions };
            let request = Request { edition: edition.clone(), ..Request::of(&call) };
            host.delegate(&serde_json::to_string(&request).unwrap_or_default())
        };
        let report = |progress| host.report(progress);
        let tally = Tally::start(current.root.providers(), &report);
        let each =
            async |verifier: &Verifier<'_>| in_shares(verifier, host.cores(), &ask, &tally).await;
        ledgers::whole(current, seals, &supplied, each).await
    };
    let Logged { result, log } =
        verify_logged_index(&files, &trust, (false, &|| false), recompute).await;
    Ok(WithLog { result, log })
}

/// Ledgers are of about one size. This worker takes the first share, and any that no other gave.
async fn in_shares(
    verifier: &Verifier<'_>,
    cores: usize,
    ask: &dyn Fn(Vec<usize>) -> Promise,
    tally: &Tally<'_>,
) -> Vec<CheckedLedger> {
    let workers = cores.clamp(1, verifier.ledgers());
    let positions = |worker| (worker..verifier.ledgers()).step_by(workers);
    let here =
        async |worker| ledgers::check(verifier, positions(worker), &|done| tally.add(done)).await;
    let elsewhere = async |worker| {
        let reply = JsFuture::from(ask(positions(worker).collect())).await.ok();
        let checked: Option<Vec<CheckedLedger>> =
            reply.and_then(|reply| serde_json::from_str(&reply.as_string()?).ok());
        match checked.filter(|it| it.len() == positions(worker).len()) {
            Some(checked) => checked,
            None => here(worker).await,
        }
    };
    let (others, own) = join(join_all((1..workers).map(elsewhere)), here(0)).await;
    own.into_iter().chain(others.into_iter().flatten()).collect()
}

/// Gives nothing if it cannot start, and the worker that asked then finds out why.
pub async fn share(
    call: &CheckLedgers,
    supplied: &Supplied,
    host: &Host,
) -> Option<Vec<CheckedLedger>> {
    let files = Location::new(call.address.as_str().into()).ok()?;
    let publication = Publication::open_at(&files, call.root).await.ok()?;
    let seals: Vec<_> = call.seals.iter().map(|line| Seal::read(line)).collect::<Option<_>>()?;
    let verifier =
        IndexVerifier::start(&publication, None, &seals, &supplied.rulebooks()).await.ok()?;
    let report = |progress| host.report(progress);
    let tally = Tally::start(publication.root.providers(), &report);
    Some(ledgers::check(&verifier, call.positions.iter().copied(), &|done| tally.add(done)).await)
}
