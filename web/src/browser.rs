//! The few things that the site asks of the browser.

use js_sys::{Array, Date, Uint8Array};
use leptos::prelude::*;
use recount_base::Time;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, Element, File, HtmlAnchorElement, HtmlElement, ScrollIntoViewOptions,
    ScrollLogicalPosition, Url,
};

const MAX_FILE_BYTES: f64 = (64 << 20) as f64;

/// By the visitor's clock.
pub fn now() -> Time {
    Time::from_unix((Date::now() / 1000.0) as i64)
}

pub fn reload() {
    window().location().reload().ok();
}

pub fn set_title(page: &str) {
    document().set_title(&format!("{} · Recount", recount_wording::visible(page)));
}

/// Moves the keyboard and the viewport to an element.
pub fn focus(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        element.unchecked_ref::<HtmlElement>().focus().ok();
        element.scroll_into_view();
    }
}

/// Scrolls no further than it takes to see the element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

pub fn download(name: &str, media_type: &str, text: &str) {
    let save = || {
        let options = BlobPropertyBag::new();
        options.set_type(media_type);
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options)?;
        let address = Url::create_object_url_with_blob(&blob)?;
        let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
        link.set_href(&address);
        link.set_download(name);
        link.click();
        let release = move || drop(Url::revoke_object_url(&address));
        set_timeout(release, std::time::Duration::from_secs(60));
        Ok::<_, wasm_bindgen::JsValue>(())
    };
    save().ok();
}

/// False where there is no clipboard, as on a plain HTTP page.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub async fn read_file(file: &File) -> Result<Uint8Array, String> {
    if file.size() > MAX_FILE_BYTES {
        return Err(format!("{} is over the limit of 64 MiB.", file.name()));
    }
    let buffer = JsFuture::from(file.array_buffer()).await;
    buffer
        .map(|buffer| Uint8Array::new(&buffer))
        .map_err(|_| format!("{} could not be read.", file.name()))
}
