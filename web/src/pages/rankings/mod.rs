//! The rankings of one cohort at a time.

mod download;
mod selection;
mod table;

use leptos::prelude::*;
use recount_method::Cohort;

use self::selection::{CONFIDENCES, SORTS, STANDINGS, Selection};
use crate::browser;
use crate::shell::Visit;
use crate::ui::*;

pub fn page(visit: Visit) -> AnyView {
    let Visit { site, router, .. } = visit;
    browser::set_title("Rankings");
    let selection = Selection::follow(visit);
    let cohort = Memo::new(move |_| selection.read().cohort);
    let is_search = Memo::new(move |_| selection.read().is_search());

    let tab = |own: Cohort| {
        let table = site.table(own);
        let href = move || router.href(&[("cohort", own.as_str()), ("page", ""), ("q", "")]);
        view! {
            <a href=href aria-current=move || (cohort.get() == own && !is_search.get()).then_some("true")>
                {text(site.cohort_name(own))}" "<small>{number(table.ranked.saturating_add(table.unranked))}</small>
            </a>
        }
    };
    let about_cohort = move || {
        let rules = site.method.cohorts.get(&cohort.get())?;
        Some(match is_search.get() {
            true => {
                aside("A search looks in every cohort. Each has its own checks and its own ranks.")
            }
            false => {
                aside(&format!("{} Out of sight: {}", rules.subject, lowered(&rules.out_of_sight)))
            }
        })
    };
    let spread = move || {
        let table = site.table(cohort.get());
        view! {
            <figcaption>
                <strong>{text(site.cohort_name(cohort.get()))}" by score"</strong>
                {format!("{} ranked, {} unranked", number(table.ranked), number(table.unranked))}
            </figcaption>
            {distribution(table)}
        }
    };
    let rows = load(
        Some(visit),
        "Loading the rankings…",
        move || selection.get().window(site),
        move |window| table::table(visit, window),
    );
    view! {
        <div class="hero">
            <div>
                <h1>"Security scores for MCP servers that anyone can recompute"</h1>
                <div class="summary">{paragraphs(&site.method.text.summary)}</div>
                <p><a href="#/method">"How scores are made"</a></p>
            </div>
            <figure>{spread}</figure>
        </div>
        <h2 class="unseen">"Rankings"</h2>
        <nav class="tabs" aria-label="Cohort" id="rankings" tabindex="-1">{Cohort::ALL.map(tab).into_iter().collect_view()}</nav>
        {about_cohort}
        {filters(visit)}
        {left_out_of_address(router, |key, value| selection::unusable(site, key, value))}
        {rows}
        {download::downloads(visit, selection)}
    }
    .into_any()
}

fn filters(visit: Visit) -> AnyView {
    let Visit { site, router, .. } = visit;
    let choice = |label, key: &'static str, options| {
        let choose = move |value: String| router.push(&[(key, &value), ("page", "")]);
        select(label, options, router.parameter(key).into(), choose)
    };
    let mut categories = options(&[("", "All categories")]);
    categories.extend(site.method.categories.iter().map(|c| (c.id.clone(), c.name.clone())));
    categories.extend(options(&[(selection::UNCLASSIFIED, "Unclassified")]));
    let typed = move |query: String| router.replace(&[("q", &query), ("page", "")]);
    view! {
        <div class="filters" role="search">
            {search("Search", "Name, publisher or address", router.parameter("q").into(), typed)}
            {choice("Category", "category", categories)}
            {choice("Confidence", "confidence", options(&CONFIDENCES))}
            {choice("Show", "show", options(&STANDINGS))}
            {choice("Sort by", "sort", options(&SORTS))}
        </div>
    }
    .into_any()
}
