//! Checking provenance again, with the module that is loaded only when there is some.

use js_sys::{Function, Promise};
use recount_base::json::{self, Limits};
use recount_base::{canonical, typed};
use recount_verify::{Claim, Verification};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

fn written(document: &impl Serialize) -> String {
    String::from_utf8(canonical::serialize(document)).unwrap_or_default()
}

#[wasm_bindgen]
extern "C" {
    /// From `public/modules.js`. It promises a function from attestations, their subject and a time
    /// to the result. All are JSON text, but for the time.
    #[wasm_bindgen(js_name = loadProvenance)]
    fn load_provenance(trust_root: &str) -> Promise;
}

/// Only the site has that module, so only the site may call this.
pub async fn settle(verification: &mut Verification) {
    let Some(root) = verification.trust_root_needed() else { return };
    let loaded = JsFuture::from(load_provenance(&written(root))).await;
    let check = loaded.ok().and_then(|it| it.dyn_into::<Function>().ok());
    let result = |claim: &Claim| {
        let [attestations, subject, at] =
            [claim.attestations.clone(), written(&claim.subject), claim.at.to_string()]
                .map(JsValue::from);
        let reply = check.as_ref()?.call3(&JsValue::NULL, &attestations, &subject, &at).ok()?;
        typed::read(&json::parse(reply.as_string()?.as_bytes(), Limits::FILE).ok()?).ok()
    };
    verification.settle(|_, claims| claims.iter().map_while(result).collect());
}
