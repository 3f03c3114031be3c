//! Where a publication's files come from.

use futures_util::future::join_all;
use js_sys::{Function, Promise, Uint8Array};
use recount_base::Digest;
use recount_fetch::Remote;
use recount_publication::{Files, MAX_FILE_BYTES, Unavailable};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::convert::{Outcome, describe};

pub enum Location {
    Remote(Remote),
    Reader(Function),
}

impl Location {
    pub fn new(location: JsValue) -> Outcome<Self> {
        let remote =
            location.as_string().and_then(|address| Remote::new(&address)).map(Remote::unstored);
        remote.map(Self::Remote).or(location.dyn_into().ok().map(Self::Reader)).ok_or_else(|| {
            JsError::new(
                "a publication is an http or https address, or a function that reads files",
            )
        })
    }
}

impl Files for Location {
    async fn digests(&self, paths: &[&str]) -> Vec<Result<Digest, Unavailable>> {
        join_all(paths.iter().map(|path| self.digest(path))).await
    }

    async fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        let reader = match self {
            Self::Remote(remote) => return remote.read(path).await,
            Self::Reader(reader) => reader,
        };
        let failed = |error: JsValue| Unavailable::Failed(describe(&error));
        let reply = reader.call1(&JsValue::NULL, &path.into()).map_err(failed)?;
        let reply = JsFuture::from(Promise::resolve(&reply)).await.map_err(failed)?;
        match reply.dyn_ref::<Uint8Array>() {
            Some(bytes) if u64::from(bytes.length()) > MAX_FILE_BYTES => Err(Unavailable::TooLarge),
            Some(bytes) => Ok(bytes.to_vec()),
            None if reply.is_null_or_undefined() => Err(Unavailable::Missing),
            None => Err(Unavailable::Failed("the reader must give a Uint8Array or null".into())),
        }
    }
}
