//! Routing by URL fragment, `#/page/item?key=value`, which needs nothing from the server.

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::UrlSearchParams;

#[derive(Clone, Copy)]
pub struct Router {
    fragment: RwSignal<String>,
    /// Without its leading slash. A change of the query alone leaves the page in place.
    pub path: Memo<String>,
}

fn current() -> String {
    let hash = window().location().hash().unwrap_or_default();
    hash.trim_start_matches(['#', '/']).to_owned()
}

fn parameters(fragment: &str) -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str(fragment.split_once('?').map_or("", |(_, query)| query)).ok()
}

impl Router {
    pub fn listen() -> Self {
        let fragment = RwSignal::new(current());
        let listener =
            window_event_listener(leptos::ev::hashchange, move |_| fragment.set(current()));
        on_cleanup(|| listener.remove());
        let path = Memo::new(move |_| {
            fragment.read().split('?').next().unwrap_or_default().trim_end_matches('/').to_owned()
        });
        Self { fragment, path }
    }

    /// A query parameter; empty if it is absent.
    pub fn parameter(self, key: &'static str) -> Memo<String> {
        Memo::new(move |_| {
            parameters(&self.fragment.read()).and_then(|all| all.get(key)).unwrap_or_default()
        })
    }

    /// The current address with these parameters set. An empty value removes one.
    pub fn href(self, changes: &[(&str, &str)]) -> String {
        let Some(all) = parameters(&self.fragment.read()) else { return "#/".to_owned() };
        for (key, value) in changes {
            if value.is_empty() { all.delete(key) } else { all.set(key, value) }
        }
        // These three are legal in a fragment, and a shared link reads better with them.
        let query = String::from(all.to_string());
        let query = query.replace("%2F", "/").replace("%2C", ",").replace("%3A", ":");
        format!("#/{}{}{query}", self.path.read(), if query.is_empty() { "" } else { "?" })
    }

    /// A step that Back undoes.
    pub fn push(self, changes: &[(&str, &str)]) {
        window().location().set_hash(&untrack(|| self.href(changes))).ok();
        self.fragment.set(current());
    }

    /// For typing and dragging, which would flood the history.
    pub fn replace(self, changes: &[(&str, &str)]) {
        let href = untrack(|| self.href(changes));
        if let Ok(history) = window().history() {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&href)).ok();
        }
        self.fragment.set(href.trim_start_matches(['#', '/']).to_owned());
    }
}
