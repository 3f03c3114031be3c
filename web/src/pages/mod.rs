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
use crate::browser;
use crate::route::Router;
use crate::shell::Visit;
use crate::ui::*;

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

/// A page that works on the visitor's own input. Only the workbench holds its code.
#[derive(Clone, Copy)]
pub enum Tool {
    Audit(Option<Visit>),
    Review(Router, Option<Visit>),
    WhatIf(Visit),
    Inspect(Visit),
}

impl Tool {
    pub fn visit(self) -> Option<Visit> {
        match self {
            Self::Audit(visit) | Self::Review(_, visit) => visit,
            Self::WhatIf(visit) | Self::Inspect(visit) => Some(visit),
        }
    }
}

pub type ShowTool = fn(Tool) -> AnyView;

pub fn workbench(tool: Tool) -> AnyView {
    match tool {
        Tool::Audit(_) => audit::page(),
        Tool::Review(router, visit) => review::page(router, visit),
        Tool::WhatIf(visit) => what_if::page(visit),
        Tool::Inspect(visit) => inspect::page(visit),
    }
}

pub fn page(
    path: &str,
    router: Router,
    visit: &Result<Visit, ReadError>,
    tool: ShowTool,
) -> AnyView {
    let (name, item) = path.split_once('/').unwrap_or((path, ""));
    match (name, item, visit.as_ref().copied()) {
        // Verifying is most wanted when the publication is broken.
        ("verify", "", visit) => verify::page(router, visit.ok()),
        ("audit", "", visit) => tool(Tool::Audit(visit.ok())),
        ("review", "", visit) => tool(Tool::Review(router, visit.ok())),
        (_, _, Err(error)) => unreadable(error),
        ("", "", Ok(visit)) => rankings::page(visit),
        ("provider", id, Ok(visit)) => provider::page(visit, id),
        ("changes", "", Ok(visit)) => changes::page(visit),
        ("compare", "", Ok(visit)) => compare::page(visit),
        ("what-if", "", Ok(visit)) => tool(Tool::WhatIf(visit)),
        ("inspect", "", Ok(visit)) => tool(Tool::Inspect(visit)),
        ("method", edition, Ok(visit)) => method::page(visit, edition),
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
