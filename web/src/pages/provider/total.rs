//! How the checks add up to the score.

use leptos::prelude::*;
use recount_method::edition::Method;
use recount_method::score::{Assessment, Total, decimal};

use crate::ui::*;

pub fn total(method: &Method, assessment: &Assessment) -> AnyView {
    let row = |name: &str, total: Total| {
        vec![
            text(name),
            text(&format!("{} of {}", decimal(total.earned), total.applicable)),
            text(&format!("{} of {}", decimal(total.counted), total.weight)),
        ]
    };
    let budgets = method.budgets.iter().zip(assessment.budgets.chunks(1));
    let mut rows: Vec<_> = budgets.map(|(budget, own)| row(&budget.name, Total::of(own))).collect();
    let whole = Total::of(&assessment.budgets);
    rows.push(row("Total", whole));
    let why = "An excluded check leaves both sides of the sum, and a budget counts for no more than its weight. ";
    block("total", vec![
        subhead("From points to the score"),
        table(&["Budget", "Points", "Counts as"], rows),
        view! { <p><strong>{sentence(&arithmetic(whole, assessment.score))}</strong></p> }.into_any(),
        view! { <p class="muted">{why}<a href="#/method?section=example">"The formula"</a></p> }.into_any(),
    ])
}
