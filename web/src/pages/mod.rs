//! The pages. To add one, give it an arm in [`page`] and, if it belongs there, a place in [`NAVIGATION`].

mod audit;
mod changes;
mod compare;
mod contribute;
mod inspect;
mod method;
mod provider;
mod rankings;
mod review;
mod verify;
mod what_if;

use leptos::prelude::*;
use recount_publication::{ReadError, Unavailable};

pub use self::method::href as method_href;
use crate::route::Router;
use crate::shell::Visit;
use crate::ui::*;
use crate::{browser, handover};

pub const NAVIGATION: [(&str, &str); 9] = [
    ("", "Rankings"),
    ("changes", "Changes"),
    ("compare", "Compare"),
    ("what-if", "What if"),
    ("verify", "Verify"),
    ("inspect", "Inspect"),
    ("audit", "Audit"),
    ("review", "Review"),
    ("method", "Methodology"),
];

/// A page that the first program lacks. `public/boot.js` lists the same ones.
#[derive(Clone, Copy)]
pub enum Page<'a> {
    Provider(Visit, &'a str),
    Compare(Visit),
    WhatIf(Visit),
    Method(Visit, &'a str),
    Verify(Router, Option<Visit>),
    Inspect(Visit),
    Audit(Option<Visit>),
    Review(Router, Option<Visit>),
}

impl Page<'_> {
    pub(crate) fn visit(self) -> Option<Visit> {
        match self {
            Self::Audit(visit) | Self::Review(_, visit) | Self::Verify(_, visit) => visit,
            Self::Provider(visit, _)
            | Self::Method(visit, _)
            | Self::Compare(visit)
            | Self::WhatIf(visit)
            | Self::Inspect(visit) => Some(visit),
        }
    }
}

pub type Show = fn(Page) -> AnyView;

pub fn reading(page: Page) -> AnyView {
    handover::page(page)
}

pub fn checking(page: Page) -> AnyView {
    match page {
        Page::Provider(visit, id) => provider::page(visit, id),
        Page::Compare(visit) => compare::page(visit),
        Page::WhatIf(visit) => what_if::page(visit),
        Page::Method(visit, edition) => method::page(visit, edition),
        other => reading(other),
    }
}

pub fn workbench(page: Page) -> AnyView {
    match page {
        Page::Verify(router, visit) => verify::page(router, visit),
        Page::Inspect(visit) => inspect::page(visit),
        Page::Audit(_) => audit::page(),
        Page::Review(router, visit) => review::page(router, visit),
        other => checking(other),
    }
}

pub fn page(path: &str, router: Router, visit: &Result<Visit, ReadError>, show: Show) -> AnyView {
    let (name, item) = path.split_once('/').unwrap_or((path, ""));
    match (name, item, visit.as_ref().copied()) {
        // Verifying is most wanted when the publication is broken.
        ("verify", "", visit) => show(Page::Verify(router, visit.ok())),
        ("audit", "", visit) => show(Page::Audit(visit.ok())),
        ("review", "", visit) => show(Page::Review(router, visit.ok())),
        (_, _, Err(error)) => unreadable(error),
        ("", "", Ok(visit)) => rankings::page(visit),
        ("provider", id, Ok(visit)) => show(Page::Provider(visit, id)),
        ("changes", "", Ok(visit)) => changes::page(visit),
        ("compare", "", Ok(visit)) => show(Page::Compare(visit)),
        ("what-if", "", Ok(visit)) => show(Page::WhatIf(visit)),
        ("inspect", "", Ok(visit)) => show(Page::Inspect(visit)),
        ("method", edition, Ok(visit)) => show(Page::Method(visit, edition)),
        ("contribute", "", Ok(visit)) => contribute::page(visit),
        _ => not_found("No such page", "Nothing on this site has that address."),
    }
}

fn not_found(title: &str, why: &str) -> AnyView {
    join([page_head(title, why), actions(vec![link_button("Go to the rankings", "#/".to_owned())])])
}

fn unreadable(error: &ReadError) -> AnyView {
    let (title, advice) = match error {
        ReadError::Unavailable { cause: Unavailable::Failed(_), .. } => {
            ("The index could not be loaded", "Check your connection, then try again.")
        }
        ReadError::Unavailable { .. } => {
            ("The index could not be loaded", "It may be part-way through an upload.")
        }
        ReadError::Newer { .. } => {
            ("This index needs a newer site", "Its operator can publish it with the current one.")
        }
        ReadError::Altered { .. } | ReadError::Malformed { .. } => (
            "Verification failed",
            "A file of this index is damaged or was changed, so nothing is shown.",
        ),
    };
    let again = button("Try again", browser::reload);
    join([page_head(title, advice), trouble("What went wrong", &error.to_string(), again)])
}
