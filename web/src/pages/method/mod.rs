//! The methodology, generated from an edition.

mod catalog;
mod example;

use std::sync::Arc;

use leptos::prelude::*;
use recount_base::{Digest, canonical};
use recount_method::Rulebook;
use recount_method::edition::Method;

use super::not_found;
use crate::browser;
use crate::shell::Visit;
use crate::ui::*;

/// An edition, with the bytes that its fingerprint is computed from.
#[derive(Clone)]
struct Document {
    method: Method,
    file: Arc<str>,
}

/// A heading, and what stands under it.
struct Part {
    id: String,
    title: String,
    body: AnyView,
}

fn encoded(id: &str) -> String {
    js_sys::encode_uri_component(id).into()
}

pub fn href(method: &Method) -> String {
    format!("#/method/{}", encoded(&method.id))
}

pub fn page(visit: Visit, edition: &str) -> AnyView {
    browser::set_title("Methodology");
    let edition = edition.to_owned();
    load(
        Some(visit),
        "Loading the edition…",
        move || fetch(visit, edition.clone()),
        move |document| match document {
            Some(document) => article(visit, document),
            None => not_found(
                "No such edition",
                "It is neither this index's edition nor a released one that this site knows.",
            ),
        },
    )
}

async fn fetch(Visit { site, .. }: Visit, id: String) -> Result<Option<Document>, String> {
    if id.is_empty() || id == encoded(&site.method.id) {
        let bytes = site
            .publication
            .bytes(&site.root().edition)
            .await
            .map_err(|error| error.to_string())?;
        return Ok(Some(Document {
            method: site.method.clone(),
            file: String::from_utf8_lossy(&bytes).into(),
        }));
    }
    let released = Rulebook::released().find(|rulebook| rulebook.method().id == id);
    Ok(released.map(|rulebook| Document {
        method: rulebook.method().clone(),
        file: String::from_utf8_lossy(&canonical::serialize(rulebook.edition())).into(),
    }))
}

fn article(visit: Visit, document: &Document) -> AnyView {
    let (method, router) = (&document.method, visit.router);
    let part =
        |id: &str, title: &str, body| Part { id: id.to_owned(), title: title.to_owned(), body };
    let list = |items: &[String]| bullets(items.iter().map(|item| linked(item)).collect());
    let mut parts: Vec<_> =
        method.text.sections.iter().map(|s| part(&s.id, &s.title, paragraphs(&s.body))).collect();
    let after_score =
        parts.iter().position(|part| part.id == "score").map_or(parts.len(), |at| at + 1);
    parts.insert(
        after_score,
        part("example", "The formula, and a worked example", example::example(method)),
    );
    parts.extend([
        part("cohorts", "The three catalogs", catalog::cohorts(method)),
        part("baseline", "Baseline controls", catalog::controls(router, method, false)),
        part("advanced", "Advanced controls", catalog::controls(router, method, true)),
        part("limits", "Clocks and limits", catalog::limits(method)),
        part(
            "categories",
            "Categories",
            facts(
                method
                    .categories
                    .iter()
                    .map(|c| (c.name.as_str(), Some(text(&c.definition))))
                    .collect(),
            ),
        ),
        part("limitations", "Limitations", list(&method.text.limitations)),
        part(
            "ours",
            "Which choices are ours",
            join([say(&method.credit), list(&method.text.our_choices)]),
        ),
        part(
            "references",
            "References",
            bullets(
                method
                    .references
                    .iter()
                    .map(|r| {
                        view! { {link_as(&r.url, &r.title)}<small>{text(&r.informs)}</small> }
                            .into_any()
                    })
                    .collect(),
            ),
        ),
    ]);

    let contents = parts.iter().map(|Part { id, title, .. }| {
        let (target, href) = (format!("method-{id}"), router.href(&[("section", id)]));
        view! { <li><a href=href on:click=move |_| browser::focus(&target)>{text(title)}</a></li> }
    });
    let contents = contents.collect_view();
    let ids = parts.iter().map(|part| &part.id).chain(method.controls.iter().map(|it| &it.id));
    let ids: Vec<_> = ids.cloned().collect();
    let unusable = move |key: &str, value: &str| {
        unless(key == "section" && ids.iter().any(|id| id == value), value)
    };
    let wanted = router.parameter("section");
    Effect::new(move || {
        let target = format!("method-{}", wanted.read());
        request_animation_frame(move || browser::focus(&target));
    });
    let sections = parts.into_iter().map(|Part { id, title, body }| {
        view! { <section id=format!("method-{id}") tabindex="-1"><h2>{text(&title)}</h2>{body}</section> }
    });
    view! {
        {page_head("Methodology", &method.title)}
        {left_out_of_address(router, unusable)}
        <div class="article">
            <nav aria-label="Contents"><ol>{contents}</ol></nav>
            <div>
                <div class="abstract">{paragraphs(&method.text.summary)}</div>
                {identity(document)}
                {sections.collect_view()}
            </div>
        </div>
    }
    .into_any()
}

fn identity(document: &Document) -> AnyView {
    let (method, file) = (&document.method, document.file.clone());
    let fingerprint = Digest::of_bytes(file.as_bytes());
    let status = match Rulebook::released_as(fingerprint) {
        Some(_) => marked(recount_method::State::Verified, "This is a released edition."),
        None => tag("caution", "The operator's own edition, not a released one"),
    };
    let links = Rulebook::released().map(Rulebook::method);
    let links = links.map(|own| view! { " "<a href=href(own)>{text(&own.id)}</a> }).collect_view();
    let released = view! { {status}<small>"Released editions:"{links}</small> }.into_any();
    join([
        facts(vec![
            ("Edition", Some(view! { <a href=href(method)>{text(&method.id)}</a>{format!(", for engine {}", method.engine)} }.into_any())),
            ("Fingerprint", Some(view! { {code(&fingerprint.to_string())}<small>"Computed in your browser."</small> }.into_any())),
            ("Standing", Some(released)),
        ]),
        actions(vec![
            button("Print", || _ = window().print()),
            button("Download the edition, with its rules", move || browser::download("edition.json", "application/json", &file)),
        ]),
    ])
}
