//! The fields that change a scenario.

use leptos::prelude::*;
use recount_base::HOUR;
use recount_method::edition::Check;
use recount_method::score::{Supposition, Unranked};
use recount_method::{Reason, State};

use super::Bench;
use super::draft::{BLOCKERS, MAX_DAYS, key};
use crate::ui::*;

pub fn date(bench: Bench) -> AnyView {
    let (router, clocks) = (bench.visit.router, &bench.visit.site.method.clocks);
    let days = move || bench.day.get();
    let shown = move || {
        format!("{}, {} after publication", bench.scenario.read().at.date(), count(days(), "day"))
    };
    let moved = move |event| {
        router.replace(&[("days", event_target_value(&event).trim_start_matches('0'))])
    };
    view! {
        <h2>"Let time pass"</h2>
        <label class="field">
            <span>"Date: "{shown}</span>
            <input type="range" min="0" max=MAX_DAYS prop:value=days on:input=moved />
        </label>
        {aside(&format!(
            "If nothing is collected again, the advisory check lapses after {}, the rank after {}, receipts after {} and all evidence after {}. \
             A change that you make counts from the date shown, and leaves earlier dates alone.",
            count(clocks.advisory_hours, "hour"),
            count(clocks.assessment_days, "day"),
            count(clocks.receipt_days, "day"),
            count(clocks.evidence_days, "day"),
        ))}
        {actions(vec![button("Collect again on this date", move || bench.change(|timeline, day| _ = timeline.collections.insert(day)))])}
    }
    .into_any()
}

pub fn checks(bench: Bench) -> AnyView {
    let (method, cohort) = (&bench.visit.site.method, bench.base.read_value().scenario.cohort);
    let rows = |keep: &dyn Fn(&recount_method::edition::Control) -> bool| {
        let rows = method
            .checks(cohort)
            .filter(|(control, _)| keep(control))
            .map(|(_, own)| check(bench, own));
        let rows = rows.collect_view();
        view! { <ul class="suppositions">{rows}</ul> }.into_any()
    };
    let budgets = method.budgets.iter().map(|budget| {
        join([
            subhead(&budget.name),
            rows(&|control| control.budget == budget.id && !control.advanced),
        ])
    });
    view! {
        <h2>"Change a check"</h2>
        {join(budgets)}
        {disclosure(text("Advanced checks, which never move the score"), rows(&|control| control.advanced))}
    }
    .into_any()
}

pub fn label(supposition: Supposition) -> String {
    match supposition {
        Supposition::State(state) => capital(state.title()),
        Supposition::FixedWithin(hours) => {
            format!("Fixed within {}", duration(i64::from(hours) * HOUR))
        }
    }
}

fn check(bench: Bench, check: &'static Check) -> AnyView {
    let base = bench.base.get_value();
    let allowed = bench.visit.site.method.suppositions(base.scenario.cohort, check);
    let before =
        base.assessment.checks.get(&check.id).map_or(State::Unknown, |result| result.state);
    let start = if base.provider.is_some() {
        format!("As published ({})", before.title())
    } else {
        "Not set (unknown)".to_owned()
    };
    let mut choices = vec![(String::new(), start)];
    choices.extend(allowed.iter().map(|&supposition| (key(supposition), label(supposition))));
    let chosen = Memo::new(move |_| {
        let supposed = bench.timeline.read().supposed(&check.id, bench.day.get());
        supposed.map(|(_, own)| key(own)).unwrap_or_default()
    });
    let choose = move |named: String| {
        bench.change(|timeline, day| match allowed.iter().find(|&&own| key(own) == named) {
            Some(&supposition) => _ = timeline.checks.insert((day, check.id.clone()), supposition),
            None => timeline.checks.retain(|(from, id), _| *id != check.id || *from > day),
        });
    };
    let result = Memo::new(move |_| bench.assessment.read().checks.get(&check.id).cloned());
    let counted = move || {
        result.get().map(|result| {
            let label = match result.reason {
                Some(Reason::Expired) => "Expired".to_owned(),
                _ => capital(result.state.title()),
            };
            view! { {marked(result.state, &label)}<span class="amount">{earned(&result)}</span> }
        })
    };
    view! {
        <li class:changed=move || !chosen.read().is_empty()>
            {select(&check.title, choices, chosen.into(), choose)}
            {counted}
            <small class="about">{control_link(check.id.as_str(), check.id.control())}</small>
        </li>
    }
    .into_any()
}

pub fn blockers(bench: Bench) -> AnyView {
    let blocker = |reason: Unranked| {
        let toggle = move |_| {
            bench.change(|timeline, day| {
                if !timeline.toggles.remove(&(day, reason)) {
                    timeline.toggles.insert((day, reason));
                }
            });
        };
        view! {
            <label class="tick">
                <input type="checkbox" prop:checked=move || bench.scenario.read().blocked_by.contains(&reason) on:change=toggle />
                {sentence(reason.explain())}
            </label>
        }
    };
    view! { <h2>"Other reasons for having no rank"</h2>{BLOCKERS.map(blocker).into_iter().collect_view()} }.into_any()
}
