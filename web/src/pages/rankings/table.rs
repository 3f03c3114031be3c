//! A window of the ranking table.

use std::cmp::Ordering;

use leptos::prelude::*;
use recount_method::score::decimal;
use recount_publication::Row;
use recount_wording::ASSERTED;

use super::selection::{WINDOW_ROWS, Window};
use crate::browser;
use crate::shell::Visit;
use crate::site::Site;
use crate::ui::*;

pub fn table(Visit { site, router, .. }: Visit, window: &Window) -> AnyView {
    if window.rows.is_empty() {
        let cleared = ["q", "category", "confidence", "show", "page"].map(|key| (key, ""));
        let (words, remedy) = if window.is_filtered {
            (
                "No provider in this cohort matches.",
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
    let rows = window.rows.iter().map(|own| row(site, own)).collect_view();
    view! {
        <div class="table-head"><p role="status">{status}"."</p>{legend()}</div>
        <table class="rankings">
            <thead>
                <tr>
                    <th scope="col">"Rank"</th>
                    <th scope="col">"Provider"</th>
                    <th scope="col">"Score"</th>
                    <th scope="col">"Confidence"</th>
                    <th scope="col">"Worth knowing"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
        {pager}
    }
    .into_any()
}

fn row(site: &Site, row: &Row) -> AnyView {
    let mut flags: Vec<_> =
        row.findings.iter().map(|kind| tag(label_tone(kind.label()), kind.title())).collect();
    flags.extend(row.documentation_not_read.then(|| tag("", "Documentation not read")));
    if row.runtime_failed > 0 {
        flags.insert(0, tag("bad", &count(row.runtime_failed, "failed runtime test")));
    }
    if row.runtime_tests > 0 {
        let mut label = count(row.runtime_tests, "runtime test");
        if row.runtime_asserted > 0 {
            label += &format!(": {} {ASSERTED}", row.runtime_asserted);
        }
        flags.push(tag("", &label));
    }
    let support = [
        (row.observed, "observed"),
        (row.stated, "only stated"),
        (Some(row.asserted).filter(|&it| it > 0), "operator-asserted"),
    ];
    let support = support
        .into_iter()
        .filter_map(|(points, basis)| Some(format!(" · {} {basis}", decimal(points?))));
    view! {
        <tr>
            <td class="rank">{rank(row)}</td>
            <th scope="row" class="who">
                {provider_link(&row.id, &row.name)}
                {row.sample.then(|| view! { <span class="sample">" Sample"</span> })}
                <small>{text(site.category_name(row.category.as_deref()))}</small>
            </th>
            <td class="score">
                <div>
                    <strong>{row.score}</strong>
                    {score_bar(row.score, row.ceiling)}
                    <small>{format!("Ceiling {}", row.ceiling)}{support.collect::<String>()}</small>
                </div>
            </td>
            <td class="sure" data-label="confidence">{confidence_mark(row.confidence)}</td>
            <td class="flags">{(!row.unranked.is_empty()).then(|| unranked_reasons(&row.unranked))}{flags}</td>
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
