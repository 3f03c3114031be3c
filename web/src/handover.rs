//! The site is three programs, each with more pages than the last. `public/boot.js` starts the one
//! that the address needs, and a larger one then takes its place for the rest of the visit.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::pages::{Page, Show};
use crate::shell;
use crate::site::Site;
use crate::ui::{join, load, published_claims};
use crate::worker::Worker;

#[wasm_bindgen]
extern "C" {
    /// A function that takes a program, or the splash, off the page.
    pub type Leave;
    #[wasm_bindgen(method)]
    fn call(this: &Leave);

    #[wasm_bindgen(catch, js_name = startProgram)]
    async fn start_program(
        trusted_edition: Option<String>,
        root: Option<String>,
    ) -> Result<JsValue, JsValue>;
}

/// The whole of a program that draws its pages with `$show`.
#[macro_export]
macro_rules! program {
    ($show:path) => {
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub async fn start(
            edition: Option<String>,
            root: Option<String>,
            leave: $crate::Leave,
            is_first: bool,
        ) -> $crate::Leave {
            $crate::start($show, (edition, root), leave, is_first).await
        }

        fn main() {}
    };
}

/// What is on the page stays up until there is something better to show.
pub async fn start(
    show: Show,
    (trusted_edition, root): (Option<String>, Option<String>),
    leave: Leave,
    is_first: bool,
) -> Leave {
    let site = Site::open(root.and_then(|root| root.parse().ok())).await;
    leave.call();
    let mounted = document().body().map(|body| {
        leptos::mount::mount_to(body, move || shell::shell(site, trusted_edition, show))
    });
    if !is_first {
        shell::begin_page();
    }
    let leave = move || {
        drop(mounted);
        Worker::stop_shared();
    };
    Closure::once_into_js(leave).unchecked_into()
}

/// Stands in for a page that only a larger program has.
pub fn page(page: Page) -> AnyView {
    let visit = page.visit();
    let start = move || async move {
        let edition = visit.and_then(|it| it.trusted_edition.try_get_untracked().flatten());
        let root = visit.map(|it| it.site.publication.digest.to_string());
        let started = start_program(edition, root).await;
        started
            .map(drop)
            .map_err(|_| "This page's code could not be loaded. Check your connection.".to_owned())
    };
    let claims =
        if let Page::Provider(_, id) = page { published_claims(id) } else { ().into_any() };
    join([claims, load(None, "Loading this page…", start, |()| ().into_any())])
}
