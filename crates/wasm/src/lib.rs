//! The JavaScript API of Recount's core: verify, score, inspect and review, in a browser or in Node.

mod audit;
mod convert;
mod editions;
mod inspect;
mod ledgers;
mod log;
mod review;
mod score;
mod source;
mod verify;
mod worker;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const INPUTS: &str = include_str!("../types/inputs.d.ts");

/// Generated from the JSON Schemas by `tests/types.rs`.
#[wasm_bindgen(typescript_custom_section)]
const DOCUMENTS: &str = include_str!("../types/documents.d.ts");
