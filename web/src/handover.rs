//! Loading the workbench, which then takes this program's place for the rest of the visit.

use std::any::Any;
use std::cell::RefCell;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::pages::Tool;
use crate::shell::Visit;
use crate::ui::load;
use crate::worker::Worker;

thread_local! {
    static MOUNTED: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

#[wasm_bindgen]
extern "C" {
    /// From `public/boot.js`. It gives the workbench's `takeOver`.
    #[wasm_bindgen(catch, js_name = loadWorkbench)]
    async fn load_workbench() -> Result<JsValue, JsValue>;
}

/// Keeps what is on the page there, until the workbench is ready.
pub fn hold(mounted: impl Any) {
    MOUNTED.set(Some(Box::new(mounted)));
}

pub fn page(tool: Tool) -> AnyView {
    let edition = tool.visit().map(|Visit { trusted_edition, .. }| trusted_edition);
    let start = move || async move {
        let failed = |_| "This page's code could not be loaded. Check your connection.".to_owned();
        let take_over: js_sys::Function = load_workbench().await.map_err(failed)?.unchecked_into();
        let leave = Closure::once_into_js(|| {
            MOUNTED.take();
            Worker::stop_shared();
        });
        let edition = edition.and_then(|edition| edition.try_get_untracked().flatten());
        take_over.call2(&JsValue::NULL, &edition.into(), &leave).map_err(failed)?;
        // The note stays up until the workbench removes it.
        std::future::pending::<Result<(), String>>().await
    };
    load(None, "Loading this page…", start, |()| ().into_any())
}
