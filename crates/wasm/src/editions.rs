//! The released editions, and one that the caller supplies.

use js_sys::Object;
use recount_base::canonical;
use recount_messages::verify::ReleasedEdition;
use recount_method::Rulebook;
use wasm_bindgen::prelude::*;

use crate::convert::{Outcome, document, option, to_js};

/// The editions that this verifier knows, newest first.
#[wasm_bindgen(js_name = releasedEditions, unchecked_return_type = "ReleasedEdition[]")]
pub fn released_editions() -> Outcome {
    let named = |rulebook: &Rulebook| ReleasedEdition {
        id: rulebook.method().id.clone(),
        fingerprint: rulebook.fingerprint(),
    };
    to_js(&Vec::from_iter(Rulebook::released().map(named)))
}

/// A released edition as canonical JSON. The SHA-256 of this text is its fingerprint.
#[wasm_bindgen(js_name = editionFile)]
pub fn edition_file(id: &str) -> Outcome<Option<String>> {
    let rulebook = Rulebook::released().find(|rulebook| rulebook.method().id == id);
    Ok(rulebook.map(|it| String::from_utf8(canonical::serialize(it.edition()))).transpose()?)
}

/// The edition in the caller's options, if there is one.
pub struct Supplied(Option<Rulebook>);

impl Supplied {
    pub fn from(options: &Option<Object>) -> Outcome<Self> {
        Self::read(option(options, "edition"))
    }

    pub fn read(edition: Option<JsValue>) -> Outcome<Self> {
        let Some(edition) = edition else { return Ok(Self(None)) };
        Ok(Self(Some(Rulebook::new(document(&edition)?)?)))
    }

    pub fn rulebooks(&self) -> Vec<&Rulebook> {
        self.0.iter().collect()
    }

    pub fn or_current(&self) -> &Rulebook {
        self.0.as_ref().unwrap_or_else(|| Rulebook::current())
    }
}
