//! A publication on a web server, read with the `fetch` of a browser, a worker or Node.

use gloo_net::http::Request;
use js_sys::Uint8Array;
use recount_publication::{Files, INDEX_FILE, MAX_FILE_BYTES, Unavailable};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortSignal, ReadableStream, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestCache, Url,
};

const FILE_MILLISECONDS: u32 = 120_000;

pub struct Remote {
    base: String,
    /// For the files that are named by their digest.
    objects: RequestCache,
}

impl Remote {
    /// `address` is the publication's folder, or its `index.json` or `index.html`. Only `http` and
    /// `https` are read. Every file is confirmed with the server.
    pub fn new(address: &str) -> Option<Self> {
        let url = Url::new(address.trim()).ok()?;
        let path = url.pathname();
        let folder = path.strip_suffix(INDEX_FILE).or(path.strip_suffix("index.html"));
        let base = format!("{}{}/", url.origin(), folder.unwrap_or(&path).trim_end_matches('/'));
        matches!(&*url.protocol(), "http:" | "https:")
            .then_some(Self { base, objects: RequestCache::NoCache })
    }

    /// Lets the cache answer for files named by their digest, which never change.
    pub fn cached(self) -> Self {
        Self { objects: RequestCache::Default, ..self }
    }

    /// For a whole index, which would take longer to write to the cache than to download.
    pub fn unstored(self) -> Self {
        Self { objects: RequestCache::NoStore, ..self }
    }

    /// The folder's address, ending in a slash.
    pub fn base(&self) -> &str {
        &self.base
    }
}

impl Files for Remote {
    async fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        let cache = match path.starts_with("objects/") {
            is_object if is_object || self.objects == RequestCache::NoStore => self.objects,
            // Servers often validate by size and second, and a new index.json is as long as the last.
            _ => RequestCache::Reload,
        };
        let response = Request::get(&format!("{}{path}", self.base))
            .cache(cache)
            .abort_signal(Some(&AbortSignal::timeout_with_u32(FILE_MILLISECONDS)))
            .send()
            .await
            .map_err(|_| failed("the connection failed, or the server does not allow this page"))?;
        match (response.status(), response.body()) {
            (200, Some(body)) => read_bounded(&body).await,
            (404 | 410, _) => Err(Unavailable::Missing),
            (status, _) => Err(failed(&format!("the server answered with status {status}"))),
        }
    }
}

async fn read_bounded(body: &ReadableStream) -> Result<Vec<u8>, Unavailable> {
    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let dropped = |_: JsValue| failed("the connection dropped before the file ended");
    let mut bytes = Vec::new();
    loop {
        let read: ReadableStreamReadResult =
            JsFuture::from(reader.read()).await.map_err(dropped)?.unchecked_into();
        let Ok(chunk) = read.get_value().dyn_into::<Uint8Array>() else { return Ok(bytes) };
        if bytes.len() as u64 + u64::from(chunk.length()) > MAX_FILE_BYTES {
            JsFuture::from(reader.cancel()).await.ok();
            return Err(Unavailable::TooLarge);
        }
        let start = bytes.len();
        bytes.resize(start + chunk.length() as usize, 0);
        chunk.copy_to(&mut bytes[start..]);
    }
}

fn failed(why: &str) -> Unavailable {
    Unavailable::Failed(why.to_owned())
}
