//! SVG charts. Horizontal positions are percentages, so that text keeps its size at any width.

use leptos::prelude::*;
use recount_method::edition::{FULL_CREDIT, Method};
use recount_method::score::{Assessment, BudgetResult, decimal};
use recount_publication::{HistoryPoint, Table};

use super::{count, text};

/// `part` of `whole` as a CSS percentage.
fn share(part: i64, whole: i64) -> String {
    let hundredths = (part * 10_000).checked_div(whole).unwrap_or(0).clamp(0, 10_000);
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}

/// Earned is solid, unknown is an empty track, and what was lost is hatched at the far end.
fn bar(earned: u32, unknown: u32, whole: u32) -> AnyView {
    let [earned, unknown, whole] = [earned, unknown, whole].map(i64::from);
    let lost = whole - earned - unknown;
    view! {
        <svg class="bar" aria-hidden="true">
            <rect class="track" width="100%" height="100%" />
            <rect class="earned" width=share(earned, whole) height="100%" />
            <rect class="lost" x=share(whole - lost, whole) width=share(lost, whole) height="100%" />
        </svg>
    }
    .into_any()
}

pub fn score_bar(score: u32, ceiling: u32) -> AnyView {
    bar(score, ceiling.saturating_sub(score), 100)
}

pub fn budget_bar(budget: &BudgetResult) -> AnyView {
    bar(budget.earned, budget.unknown * FULL_CREDIT, budget.applicable * FULL_CREDIT)
}

pub fn legend() -> AnyView {
    let key = |bar: AnyView, label: &'static str| view! { <li>{bar}{label}</li> };
    view! {
        <ul class="legend" aria-label="Key to the bars">
            {key(bar(1, 0, 1), "Earned")}
            {key(bar(0, 1, 1), "Unknown")}
            {key(bar(0, 0, 1), "Failed, or lost to partial credit")}
        </ul>
    }
    .into_any()
}

pub fn budget_bars(method: &Method, assessment: &Assessment) -> AnyView {
    let row = |(budget, result): (&recount_method::edition::Budget, &BudgetResult)| {
        let rest = [(result.unknown, "unknown"), (result.failed, "failed")];
        let rest =
            rest.iter().filter(|(points, _)| *points > 0).map(|(n, word)| format!("{n} {word}"));
        view! {
            <li>
                <span class="name">{text(&budget.name)}</span>
                {budget_bar(result)}
                <span class="amount">{format!("{} / {}", decimal(result.earned), result.applicable)}</span>
                <span class="rest">{rest.collect::<Vec<_>>().join(", ")}</span>
            </li>
        }
    };
    let rows = method.budgets.iter().zip(&assessment.budgets).map(row).collect_view();
    view! { <ul class="budgets">{rows}</ul> }.into_any()
}

fn label(x: String, y: i64, anchor: &'static str, words: String) -> AnyView {
    view! { <text x=x y=y text-anchor=anchor>{words}</text> }.into_any()
}

fn line(class: &'static str, from: (String, i64), to: (String, i64)) -> AnyView {
    view! { <line class=class x1=from.0 y1=from.1 x2=to.0 y2=to.1 /> }.into_any()
}

/// The ranked scores of a cohort, in bands of ten.
pub fn distribution(table: &Table) -> AnyView {
    const BASE: i64 = 92;
    let mut bands = [0i64; 10];
    for (score, &providers) in table.distribution.iter().enumerate() {
        bands[(score / 10).min(9)] += i64::from(providers);
    }
    let tallest = bands.iter().copied().max().unwrap_or(0).max(1);
    let filled = || (0..).zip(bands).filter(|&(_, providers)| providers > 0);
    let column = |(band, providers): (i64, i64)| {
        let height = (providers * (BASE - 18) / tallest).max(2);
        view! {
            <rect class="earned" x=share(band * 20 + 1, 200) width="9%" y=BASE - height height=height rx="1.5" />
            {label(share(band * 2 + 1, 20), BASE - height - 5, "middle", providers.to_string())}
        }
    };
    let ticks = [
        (0, "start"),
        (20, "middle"),
        (40, "middle"),
        (60, "middle"),
        (80, "middle"),
        (100, "end"),
    ]
    .map(|(score, anchor)| label(share(score, 100), BASE + 16, anchor, score.to_string()));
    let spoken = filled().map(|(band, n)| format!("{} from {}", count(n, "provider"), band * 10));
    let spoken = format!("Scores in bands of ten: {}", spoken.collect::<Vec<_>>().join(", "));
    view! {
        <svg class="chart" height=BASE + 20 role="img" aria-label=spoken>
            {filled().map(column).collect_view()}
            {line("axis", (share(0, 1), BASE), (share(1, 1), BASE))}
            {Vec::from(ticks)}
        </svg>
    }
    .into_any()
}

/// A score holds until the next point, so the line runs in steps. It breaks at a new baseline.
pub fn score_over_time(history: &[HistoryPoint], now: recount_base::Time) -> AnyView {
    const BASE: i64 = 172;
    let Some(first) = history.first() else { return ().into_any() };
    let span = now.seconds_since(first.at).max(1);
    let x = |at: recount_base::Time| share(span * 8 + at.seconds_since(first.at) * 84, span * 100);
    let y = |score: u32| BASE - i64::from(score.min(100)) * 3 / 2;

    let mut shapes = Vec::new();
    for score in [0, 50, 100] {
        shapes.push(line("grid", (share(8, 100), y(score)), (share(1, 1), y(score))));
        shapes.push(label(share(0, 1), y(score) + 4, "start", score.to_string()));
    }
    for (index, point) in history.iter().enumerate() {
        let next = history.get(index + 1);
        let end = x(next.map_or(now, |next| next.at));
        let class = if point.unranked.is_empty() { "step" } else { "step unranked" };
        shapes.push(line(class, (x(point.at), y(point.score)), (end.clone(), y(point.score))));
        let rise = next.filter(|next| !next.new_baseline);
        shapes.extend(
            rise.map(|next| line("step", (end.clone(), y(point.score)), (end, y(next.score)))),
        );
    }
    for (index, point) in history.iter().enumerate() {
        let class = if point.unranked.is_empty() { "dot" } else { "dot unranked" };
        shapes.push(
            view! { <circle class=class cx=x(point.at) cy=y(point.score) r="4" /> }.into_any(),
        );
        let has_room = |next: &HistoryPoint| next.at.seconds_since(point.at) * 8 > span;
        if history.get(index + 1).is_none_or(has_room) {
            // To the right of the point, as the line may come down to it from above.
            let (left, top) = (x(point.at), y(point.score) - 8);
            shapes.push(view! { <text x=left y=top dx="6">{point.score}</text> }.into_any());
        }
    }
    shapes.push(label(share(8, 100), BASE + 20, "start", first.at.date()));
    shapes.push(label(x(now), BASE + 20, "end", now.date()));
    view! {
        <svg class="chart" height=BASE + 26 role="img" aria-label="The score over time. Each change is listed below.">
            {shapes}
        </svg>
    }
    .into_any()
}
