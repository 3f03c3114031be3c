//! What the caller trusts about a signed log.

use js_sys::Object;
use recount_log::Trust;
use recount_messages::verify::KeptTrust;
use wasm_bindgen::prelude::*;

use crate::convert::{Outcome, json_text, option};

/// Whether this can be pinned: `NAME+ID+KEY`, as `recount log key` prints it.
#[wasm_bindgen(js_name = isVerifierKey)]
pub fn is_verifier_key(key: &str) -> bool {
    recount_log::is_verifier_key(key.trim())
}

pub fn trust(options: &Option<Object>) -> Outcome<Trust> {
    let key = option(options, "key").map(|key| key.as_string().unwrap_or_default());
    let seen = option(options, "seen").map(|seen| json_text(&seen)).transpose()?;
    KeptTrust { key, seen }.read().map_err(|message| JsError::new(&message))
}
