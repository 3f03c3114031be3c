//! Verifying a whole index, here or elsewhere, a dossier file, or a test's artifact.

mod files;
mod index;

use leptos::prelude::*;

use self::files::{artifact, dossier};
use self::index::{Target, index};
use crate::route::Router;
use crate::shell::Visit;
use crate::site::own_address;
use crate::ui::*;

pub fn page(router: Router, visit: Option<Visit>) -> AnyView {
    let other = router.parameter("index");
    let field = view! {
        <label class="field">
            <span>"Address of the index"</span>
            <input type="url" placeholder="https://index.example/" prop:value=move || other.get()
                on:input=move |event| router.replace(&[("index", &event_target_value(&event))]) />
        </label>
    };
    join([
        page_head(
            "Verify",
            "Download the receipts and recompute every result from them. It all runs in your browser, and nothing is uploaded.",
        ),
        left_out_of_address(router, |key, value| unless(key == "index", value)),
        section(
            "this-index",
            "This index",
            "Every provider, the ranking table, the CSV, feed, badges and pages, and the files of the site.",
            join([
                index(Target::Own, Signal::derive(own_address), visit),
                command(&["recount", "verify", &own_address()]),
            ]),
        ),
        section(
            "dossier",
            "A dossier",
            "One provider's file. It has no table, so its rank is not checked.",
            dossier(visit),
        ),
        section("artifact", "A runtime test", "The artifact of one run.", artifact()),
        section(
            "another-index",
            "Another index",
            "Its server must allow requests from other sites (CORS). Nothing is fetched until you ask.",
            join([field.into_any(), index(Target::Other, other.into(), visit)]),
        ),
    ])
}
