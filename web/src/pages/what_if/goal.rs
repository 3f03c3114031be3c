//! The fewest changes that reach a chosen score or rank.

use leptos::prelude::*;
use recount_method::score::{Goal, Supposition};
use recount_method::{CheckId, State};

use super::Bench;
use crate::ui::*;

pub fn goal(bench: Bench) -> AnyView {
    let router = bench.visit.router;
    let (kind, target) = (router.parameter("goal"), router.parameter("target"));
    let kinds = options(&[("", "Score"), ("rank", "Rank")]);
    let by_rank = move || *kind.read() == "rank";
    let answer = move || {
        let (site, base) = (bench.visit.site, bench.base.get_value());
        let goal = match (target.read().parse::<u32>(), by_rank()) {
            _ if target.read().is_empty() => {
                return aside("Name a goal to see the fewest checks that reach it.");
            }
            (Ok(score @ ..=100), false) => Goal { score, ranked: false },
            (Ok(rank @ 1..), true) => Goal {
                score: site.table(base.scenario.cohort).score_for_rank(rank, base.ranked_score()),
                ranked: true,
            },
            (_, false) => return say("A score is a whole number from 0 to 100."),
            (_, true) => return say("A rank is a whole number from 1 up."),
        };
        let scenario = bench.scenario.get();
        let mut collected = scenario.clone();
        collected.collect_again(&site.method, scenario.at);
        let plans =
            [(false, scenario), (true, collected)].into_iter().filter_map(|(collects, from)| {
                Some((collects, from.fewest_changes(&site.method, goal).ok()??))
            });
        match plans.min_by_key(|(collects, checks)| checks.len() + usize::from(*collects)) {
            Some((false, checks)) if checks.is_empty() => say("This scenario reaches that goal."),
            Some((collects, checks)) => plan(bench, collects, checks),
            None => say(
                "No change of checks reaches that. One of the other reasons below keeps it from a rank.",
            ),
        }
    };
    view! {
        <h2>"Reach a goal"</h2>
        <div class="filters">
            {select("Goal", kinds, kind.into(), move |kind| router.replace(&[("goal", &kind)]))}
            <label class="field">
                <span>"Target"</span>
                <input type="number" min="0" placeholder=move || if by_rank() { "1" } else { "80" }
                    prop:value=move || target.get() on:input=move |event| router.replace(&[("target", &event_target_value(&event))]) />
            </label>
        </div>
        <div class="plan" aria-live="polite">{answer}</div>
    }
    .into_any()
}

fn plan(bench: Bench, collects: bool, checks: Vec<CheckId>) -> AnyView {
    let (method, cohort) = (&bench.visit.site.method, bench.base.read_value().scenario.cohort);
    let steps =
        checks.iter().filter_map(|id| method.check(cohort, id.as_str())).map(|(_, check)| {
            view! { <strong>{check_link(method, check.id.as_str())}</strong><small>{text(&check.advice)}</small> }
                .into_any()
        });
    let collection = collects.then(|| {
        view! { <strong>"Be collected again"</strong><small>"The index does that by itself, as long as the sources can be read."</small> }.into_any()
    });
    let steps: Vec<_> = collection.into_iter().chain(steps).collect();
    let words = format!("It takes {} at the least:", count(steps.len(), "change"));
    let steps = bullets(steps);
    let apply = move || {
        bench.change(|timeline, day| {
            let met = |id: &CheckId| ((day, id.clone()), Supposition::State(State::Verified));
            timeline.checks.extend(checks.iter().map(met));
            timeline.collections.extend(collects.then_some(day));
        });
    };
    join([say(&words), steps, actions(vec![primary_button("Apply these changes", apply)])])
}
