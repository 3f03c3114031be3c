//! Values on their way to and from JavaScript.

use js_sys::{JSON, Reflect, Uint8Array};
use recount_base::json::{self, Limits};
use recount_base::{text, typed};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

pub type Outcome<T = JsValue> = Result<T, JsError>;

/// The most that one argument may hold.
const MAX_BYTES: usize = 64 << 20;

/// For our own types.
pub fn to_js(value: &impl Serialize) -> Outcome {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// For documents that hold a server's JSON. Only `JSON.parse` keeps a member named `__proto__`,
/// and takes an integer too large for a JavaScript number.
pub fn collected_to_js(value: &impl Serialize) -> Outcome {
    JSON::parse(&serde_json::to_string(value)?).map_err(|error| JsError::new(&describe(&error)))
}

pub fn bytes(content: &JsValue) -> Outcome<Vec<u8>> {
    let too_large = || JsError::new("the input is over the limit of 64 MiB");
    match (content.dyn_ref::<Uint8Array>(), content.as_string()) {
        (Some(bytes), _) if bytes.length() as usize > MAX_BYTES => Err(too_large()),
        (Some(bytes), _) => Ok(bytes.to_vec()),
        (_, Some(text)) if text.len() > MAX_BYTES => Err(too_large()),
        (_, Some(text)) => Ok(text.into_bytes()),
        _ => Err(JsError::new("expected a string or a Uint8Array")),
    }
}

pub fn optional_bytes(content: &JsValue) -> Outcome<Option<Vec<u8>>> {
    (!content.is_null_or_undefined()).then(|| bytes(content)).transpose()
}

/// A document given as an object, or as the content of its JSON file.
pub fn document<T: DeserializeOwned>(value: &JsValue) -> Outcome<T> {
    Ok(typed::read(&json::parse(json_text(value)?.as_bytes(), Limits::FILE)?)?)
}

pub fn json_text(value: &JsValue) -> Outcome<String> {
    let written = if value.is_string() || value.is_instance_of::<Uint8Array>() {
        bytes(value)?
    } else {
        bytes(&JSON::stringify(value).map_err(|error| JsError::new(&describe(&error)))?.into())?
    };
    Ok(text::decode(&written)?.into_owned())
}

pub fn option(options: &Option<js_sys::Object>, name: &str) -> Option<JsValue> {
    let value = Reflect::get(options.as_ref()?, &name.into()).ok()?;
    (!value.is_null_or_undefined()).then_some(value)
}

pub fn describe(error: &JsValue) -> String {
    let message = Reflect::get(error, &"message".into()).ok().and_then(|text| text.as_string());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "unknown error".to_owned())
}
