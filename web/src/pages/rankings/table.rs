//! A window of the ranking table.

use std::cmp::Ordering;

use leptos::prelude::*;
use recount_method::score::decimal;
use recount_publication::Row;
use recount_wording::ASSERTED;

use super::selection::{WINDOW_ROWS, Window};
use crate::browser;
use crate::shell::Visit;
use crate::ui::*;

const TERMS: [(&str, &str); 4] = [
    ("Ceiling", CEILING),
    ("observed", OBSERVED),
    ("only stated", STATED),
    ("operator-asserted", OPERATOR_ASSERTED),
];

pub fn table(visit: Visit, window: &Window) -> AnyView {
    let Visit { site, router, .. } = visit;
    if window.rows.is_empty() {
        let cleared = ["q", "category", "confidence", "show", "page"].map(|key| (key, ""));
        let (words, remedy) = if window.is_filtered {
            (
                if window.is_search {
                    "No provider matches."
                } else {
                    "No provider in this cohort matches."
                },
                link_button("Clear the filters", router.href(&cleared)),
            )
        } else {
            ("This index lists no provider in this cohort.", ().into_any())
        };
        let suggest = link_button("Suggest a provider", "#/contribute".to_owned());
        return view! { <div class="empty"><p role="status">{words}</p>{actions(vec![remedy, suggest])}</div> }.into_any();
    }
    let first = window.page * WINDOW_ROWS;
    let mut status = count(window.matching, "provider");
    if window.matching > WINDOW_ROWS {
        status = format!("{}–{} of {status}", number(first + 1), number(first + window.rows.len()));
    }
    if window.is_filtered {
        status += ". Ranks are those of the whole cohort";
    }
    if let Some(since) = site.root().movement_since {
        status += &format!(". Movement since {}", since.date());
    }
    let turn = |label, page: usize| {
        button(label, move || {
            router.push(&[("page", &(page + 1).to_string())]);
            browser::focus("rankings");
        })
    };
    let pager = (window.matching > WINDOW_ROWS).then(|| {
        view! {
            <nav class="actions pager" aria-label="Pages">
                {(window.page > 0).then(|| turn("Previous", window.page - 1))}
                <span>{format!("Page {} of {}", window.page + 1, window.matching.div_ceil(WINDOW_ROWS))}</span>
                {(first + WINDOW_ROWS < window.matching).then(|| turn("Next", window.page + 1))}
            </nav>
        }
    });
    let terms = TERMS.map(RepeatedTerm::new);
    let rows =
        window.rows.iter().map(|own| row(visit, own, window.is_search, &terms)).collect_view();
    view! {
        <div class="table-head"><p role="status">{status}"."</p>{legend()}</div>
        <table class="rankings">
            <thead>
                <tr>
                    <th scope="col">"Rank"</th>
                    <th scope="col">"Provider"</th>
                    <th scope="col">"Score"</th>
                    <th scope="col">{glossed("Confidence")}</th>
                    <th scope="col">"Worth knowing"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
        {join(terms.map(RepeatedTerm::meaning))}
        {pager}
    }
    .into_any()
}

fn flags(visit: Visit, row: &Row) -> Vec<AnyView> {
    let mut flags = Vec::new();
    flags.extend(visit.refusals.holds(&row.id).then(|| {
        explained_tag(
            "bad",
            "Refused by this browser",
            "What is published of it failed verification. Its page says why.",
        )
    }));
    flags.extend((row.runtime_failed > 0).then(|| {
        let meaning = "A test of how the server behaves found a safeguard that does not hold. That does not change the score.";
        explained_tag("bad", &count(row.runtime_failed, "failed runtime test"), meaning)
    }));
    flags.extend(row.findings.iter().map(|&kind| finding_tag(kind)));
    flags.extend(row.documentation_not_read.then(|| {
        let meaning = "None of its documentation could be read, so most checks are unknown. The score says little.";
        explained_tag("", "Documentation not read", meaning)
    }));
    if row.runtime_tests > 0 {
        let mut label = count(row.runtime_tests, "runtime test");
        if row.runtime_asserted > 0 {
            label += &format!(": {} {ASSERTED}", row.runtime_asserted);
        }
        let meaning = "Tests of how the server behaves. One whose artifact is not published rests on the operator's word.";
        flags.push(explained_tag("", &label, meaning));
    }
    flags
}

fn row(visit: Visit, row: &Row, names_cohort: bool, terms: &[RepeatedTerm; 4]) -> AnyView {
    let (site, [ceiling, bases @ ..]) = (visit.site, terms);
    let support = [row.observed, row.stated, Some(row.asserted).filter(|&it| it > 0)];
    let support = support.into_iter().zip(bases).filter_map(|(points, basis)| {
        let points = format!("{} ", decimal(points?));
        Some(view! { " · "<span>{points}{basis.mention()}</span> }.into_any())
    });
    let mut kind = site.category_name(row.category.as_deref()).to_owned();
    if names_cohort {
        kind = format!("{} · {kind}", site.cohort_name(row.cohort));
    }
    let lacking = Lacking { steps: &row.incomplete_steps, controls: &row.missing_controls };
    let reasons =
        (!row.unranked.is_empty()).then(|| unranked_reasons(&site.method, &row.unranked, lacking));
    view! {
        <tr>
            <td class="rank">{rank(row)}</td>
            <th scope="row" class="who">
                {provider_link(&row.id, &row.name)}
                {row.sample.then(|| view! { <span class="sample">" Sample"</span> })}
                <small>{text(&kind)}</small>
            </th>
            <td class="score">
                <div>
                    <strong>{row.score}</strong>
                    {score_bar(row.score, row.ceiling)}
                    <small>{ceiling.mention()}{format!(" {}", row.ceiling)}{join(support)}</small>
                </div>
            </td>
            <td class="sure" data-label="confidence">{confidence_mark(row.confidence)}</td>
            <td class="flags">{reasons}{flags(visit, row)}</td>
        </tr>
    }
    .into_any()
}

fn rank(row: &Row) -> AnyView {
    let Some(rank) = row.rank else {
        return view! { <small>"Unranked"</small> }.into_any();
    };
    let moved = row.previous_rank.and_then(|before| {
        let (arrow, way) = match rank.cmp(&before) {
            Ordering::Less => ("▲", "up"),
            Ordering::Greater => ("▼", "down"),
            Ordering::Equal => return None,
        };
        let places = rank.abs_diff(before);
        Some(view! {
            <span class="moved" role="img" aria-label=format!("{way} {places}")>{arrow}{places}</span>
        })
    });
    let new = row.newly_ranked.then(|| view! { <span class="moved">"new"</span> });
    view! { <strong>{number(rank)}</strong>" "{moved}{new} }.into_any()
}
