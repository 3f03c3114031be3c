//! Routing by URL fragment, `#/page/item?key=value`, which needs nothing from the server.

use std::time::Duration;

use js_sys::Array;
use leptos::prelude::*;
use web_sys::UrlSearchParams;

/// Browsers ignore a page that writes its history much more often.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Router {
    /// The address bar may be a moment behind it.
    fragment: RwSignal<String>,
    /// The address bar was written just now, so the next change must wait.
    is_resting: StoredValue<bool>,
    /// What the address bar had when this last saw it.
    written: StoredValue<String>,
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
        let written = StoredValue::new(current());
        let listener = window_event_listener(leptos::ev::hashchange, move |_| {
            if *written.read_value() != current() {
                written.set_value(current());
                fragment.set(current());
            }
        });
        on_cleanup(|| listener.remove());
        let path = Memo::new(move |_| {
            fragment.read().split('?').next().unwrap_or_default().trim_end_matches('/').to_owned()
        });
        Self { fragment, is_resting: StoredValue::new(false), written, path }
    }

    /// A query parameter; empty if it is absent.
    pub fn parameter(self, key: &'static str) -> Memo<String> {
        Memo::new(move |_| {
            parameters(&self.fragment.read()).and_then(|all| all.get(key)).unwrap_or_default()
        })
    }

    pub fn parameters(self) -> Vec<(String, String)> {
        let all =
            parameters(&self.fragment.read()).map(|all| Array::from(&all)).unwrap_or_default();
        let pair = |pair: Array| pair.get(0).as_string().zip(pair.get(1).as_string());
        all.iter().filter_map(|it| pair(it.into())).collect()
    }

    /// The whole address, for sharing.
    pub fn link(self) -> String {
        let page = window().location().href().unwrap_or_default();
        format!("{}#/{}", page.split('#').next().unwrap_or_default(), self.fragment.get_untracked())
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
        self.write();
        window().location().set_hash(&untrack(|| self.href(changes))).ok();
        self.written.set_value(current());
        self.fragment.set(current());
    }

    /// For typing and dragging, which would flood the history.
    pub fn replace(self, changes: &[(&str, &str)]) {
        self.fragment.set(untrack(|| self.href(changes)).trim_start_matches(['#', '/']).to_owned());
        self.write_soon();
    }

    fn write_soon(self) {
        if self.is_resting.try_get_value() == Some(false) && self.write() {
            self.is_resting.set_value(true);
            let wake = move || {
                self.is_resting.try_set_value(false);
                self.write_soon();
            };
            set_timeout(wake, WRITE_INTERVAL);
        }
    }

    /// Brings the address bar up to date, unless the visitor has just gone elsewhere.
    fn write(self) -> bool {
        let (wanted, shown) = (self.fragment.get_untracked(), current());
        let is_behind = wanted != shown && *self.written.read_value() == shown;
        if is_behind && let Ok(history) = window().history() {
            // The state holds the scroll position.
            let state = history.state().unwrap_or_default();
            history.replace_state_with_url(&state, "", Some(&format!("#/{wanted}"))).ok();
            self.written.set_value(current());
        }
        is_behind
    }
}
