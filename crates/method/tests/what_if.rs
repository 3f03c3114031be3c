#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use recount_base::Time;
use recount_method::edition::Method;
use recount_method::score::{Goal, Scenario, ScenarioCheck, Supposition, Timeline, Unranked};
use recount_method::{CheckId, Cohort, Rulebook, State};

fn at() -> Time {
    "2026-12-01".parse().unwrap()
}

fn verified(scenario: &Scenario, ids: impl IntoIterator<Item = CheckId>) -> Scenario {
    let mut changed = scenario.clone();
    changed.checks.extend(ids.into_iter().map(|id| (id, ScenarioCheck::new(State::Verified))));
    changed
}

#[test]
fn a_check_allows_exactly_the_states_that_count_as_themselves() {
    let method = Rulebook::current().method();
    let states =
        [State::Unknown, State::NotApplicable, State::Documented, State::Verified, State::Failed];
    for cohort in Cohort::ALL {
        for (_, check) in method.checks(cohort) {
            for state in states {
                let mut scenario = Scenario::blank(cohort, at());
                scenario.checks.insert(check.id.clone(), Supposition::State(state).observed(at()));
                let counted = scenario.assess(method).unwrap().checks[&check.id].state;
                let offered = method.suppositions(cohort, check);
                assert_eq!(offered.contains(&Supposition::State(state)), counted == state);
            }
        }
    }
    let (_, advisories) = method.check(Cohort::Package, "MCP-MNT-002").unwrap();
    assert_eq!(
        method.suppositions(Cohort::Package, advisories)[1..3],
        [Supposition::FixedWithin(168), Supposition::FixedWithin(720)]
    );
}

#[test]
fn a_rank_needs_the_required_controls_and_the_floor() {
    let method = Rulebook::current().method();
    let mut blank = Scenario::blank(Cohort::Hosted, at());
    let count = |scenario: &Scenario, ranked| {
        scenario.fewest_changes(method, Goal { score: 20, ranked }).unwrap().map(|ids| ids.len())
    };
    // 10 + 10; and 2 + 5 for the required controls, then 10 + 10 to pass the floor of 20.
    assert_eq!((count(&blank, false), count(&blank, true)), (Some(2), Some(4)));
    blank.blocked_by.insert(Unranked::AffectedRelease);
    assert_eq!((count(&blank, false), count(&blank, true)), (Some(2), None));
}

/// Nine baseline checks, so that every subset can be tried. Small budgets make the weights uneven.
fn small_method(cohort: Cohort, start: usize, cap: u32, floor: u32) -> Method {
    let mut method = Rulebook::current().method().clone();
    let baseline = method.checks(cohort).filter(|(control, _)| !control.advanced);
    let ids: Vec<_> = baseline.map(|(_, check)| check.id.clone()).collect();
    let kept: Vec<_> = ids.iter().cycle().skip(start).step_by(2).take(9).collect();
    method.controls.iter_mut().for_each(|control| control.checks.retain(|c| kept.contains(&&c.id)));
    method.budgets.iter_mut().step_by(2).for_each(|budget| budget.points = cap);
    method.thresholds.evidence_floor_points = floor;
    method
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_smaller_set_of_changes_reaches_the_goal(
        cohort in prop::sample::select(&Cohort::ALL[..]),
        (start, cap, floor) in (0..24usize, 2..16u32, 0..24u32),
        picks in prop::collection::vec(0..60usize, 9),
    ) {
        let method = small_method(cohort, start, cap, floor);
        let mut scenario = Scenario::blank(cohort, at());
        for ((_, check), pick) in method.checks(cohort).zip(picks) {
            let allowed = method.suppositions(cohort, check);
            scenario.checks.insert(check.id.clone(), allowed[pick % allowed.len()].observed(at()));
        }
        let open = scenario.checks.iter().filter(|(_, check)| check.state != State::NotApplicable);
        let open: Vec<_> = open.map(|(id, _)| id.clone()).collect();
        let outcomes: Vec<_> = (0..1u32 << open.len()).map(|subset| {
            let ids = open.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
            let then = verified(&scenario, ids.map(|(_, id)| id.clone())).assess(&method).unwrap();
            (subset.count_ones() as usize, then.score, then.unranked.is_empty())
        }).collect();

        for (score, ranked) in (0..=105).step_by(7).flat_map(|s| [(s, false), (s, true)]) {
            let reaching = outcomes.iter().filter(|o| o.1 >= score && (o.2 || !ranked));
            let found = scenario.fewest_changes(&method, Goal { score, ranked }).unwrap();
            prop_assert_eq!(found.as_ref().map(Vec::len), reaching.map(|o| o.0).min());
            if let Some(ids) = found {
                let then = verified(&scenario, ids).assess(&method).unwrap();
                prop_assert!(then.score >= score && (then.unranked.is_empty() || !ranked));
            }
        }
    }
}

#[test]
fn a_change_counts_from_its_day_and_a_collection_renews_it() {
    let (method, base) = (Rulebook::current().method(), Scenario::blank(Cohort::Hosted, at()));
    let check: CheckId = "MCP-APR-001/HUMAN_REVIEW".parse().unwrap();
    let mut timeline = Timeline::default();
    timeline.checks.insert((5, check.clone()), Supposition::State(State::Verified));
    timeline.checks.insert((300, check.clone()), Supposition::State(State::Failed));
    let states = |timeline: &Timeline, days: [u32; 5]| {
        days.map(|day| timeline.on(day, method, &base).assess(method).unwrap().checks[&check].state)
    };
    let (unknown, verified) = (State::Unknown, State::Verified);
    // Evidence counts for 180 days.
    assert_eq!(
        states(&timeline, [4, 5, 185, 186, 300]),
        [unknown, verified, verified, unknown, State::Failed]
    );
    timeline.collections.insert(100);
    assert_eq!(
        states(&timeline, [4, 99, 186, 280, 281]),
        [unknown, verified, verified, verified, unknown]
    );
}
