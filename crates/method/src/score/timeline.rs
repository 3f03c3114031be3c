//! Changes to a scenario, each from a day on.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::{DAY, Time};

use super::{Scenario, Supposition, Unranked, is_tested};
use crate::CheckId;
use crate::edition::Method;

/// Days count from the scenario's own time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline {
    pub checks: BTreeMap<(u32, CheckId), Supposition>,
    /// The days on which the subject is collected again, and found as it then is.
    pub collections: BTreeSet<u32>,
    /// Each lifts a reason for not ranking that holds, or adds one that does not.
    pub toggles: BTreeSet<(u32, Unranked)>,
}

impl Timeline {
    /// What `base` has become by this day. Later changes have no part in it.
    pub fn on(&self, day: u32, method: &Method, base: &Scenario) -> Scenario {
        let time = |day: u32| base.at.plus(i64::from(day) * DAY);
        let mut scenario = base.clone().moved_to(time(day));
        for ((from, id), supposition) in self.checks.iter().filter(|((from, _), _)| *from <= day) {
            scenario.checks.insert(id.clone(), supposition.observed(time(*from)));
        }
        if let Some(&latest) = self.collections.range(..=day).next_back() {
            scenario.collect_again(method, time(latest));
        }
        for (_, reason) in self.toggles.iter().filter(|(from, _)| *from <= day) {
            if !scenario.blocked_by.remove(reason) {
                scenario.blocked_by.insert(*reason);
            }
        }
        scenario
    }

    /// The last change of a check up to this day, with its own day.
    pub fn supposed(&self, check: &CheckId, day: u32) -> Option<(u32, Supposition)> {
        let mut latest_first = self.checks.iter().rev();
        let ((from, _), supposition) =
            latest_first.find(|((from, id), _)| id == check && *from <= day)?;
        Some((*from, *supposition))
    }
}

impl Scenario {
    /// A collection renews what it reads. It repeats no test, and no review of an exclusion.
    pub fn collect_again(&mut self, method: &Method, at: Time) {
        self.assessed_at = Some(at);
        for (id, seen) in &mut self.checks {
            let is_read = method.check(self.cohort, id.as_str()).is_some_and(|(control, check)| {
                !is_tested(control, check, seen.state) && seen.state.is_known()
            });
            if is_read && seen.observed_at.is_some_and(|before| before < at) {
                seen.observed_at = Some(at);
                seen.captured_at = seen.captured_at.filter(Option::is_none);
            }
        }
    }
}
