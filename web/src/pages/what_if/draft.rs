//! A visitor's changes to a scenario, as they are kept in the address.
//!
//! `days=30` moves the date. `set=CHECK:verified:30,…` supposes a state, `again=30,…` a new
//! collection, and `toggle=affected_release:30,…` lifts or adds a reason for not ranking. Each holds
//! from its day on, which is 0 if it is left out.

use recount_method::edition::Method;
use recount_method::score::{Supposition, Timeline, Unranked};
use recount_method::{CheckId, Cohort};

pub const MAX_DAYS: u32 = 365;
pub const BLOCKERS: [Unranked; 3] =
    [Unranked::AssessmentIncomplete, Unranked::AffectedRelease, Unranked::ActiveCompromise];

pub fn key(supposition: Supposition) -> String {
    match supposition {
        Supposition::State(state) => state.as_str().to_owned(),
        Supposition::FixedWithin(hours) => format!("fixed_{hours}h"),
    }
}

pub fn day(written: &str) -> Option<u32> {
    written.parse().ok().filter(|&day| day <= MAX_DAYS)
}

/// What comes before the day, and the day.
fn dated(written: &str) -> Option<(&str, u32)> {
    written.split_once(':').map_or(Some((written, 0)), |(what, from)| Some((what, day(from)?)))
}

pub fn change(
    method: &Method,
    cohort: Cohort,
    written: &str,
) -> Option<((u32, CheckId), Supposition)> {
    let (id, rest) = written.split_once(':')?;
    let ((_, check), (named, from)) = (method.check(cohort, id)?, dated(rest)?);
    let allowed = method.suppositions(cohort, check).into_iter().find(|&own| key(own) == named)?;
    Some(((from, check.id.clone()), allowed))
}

pub fn toggle(written: &str) -> Option<(u32, Unranked)> {
    let (named, from) = dated(written)?;
    Some((from, BLOCKERS.into_iter().find(|own| own.as_str() == named)?))
}

/// From the values of `set`, `again` and `toggle`.
pub fn read(method: &Method, cohort: Cohort, [set, again, toggles]: [&str; 3]) -> Timeline {
    let mut timeline = Timeline::default();
    timeline.checks.extend(set.split(',').filter_map(|it| change(method, cohort, it)));
    timeline.collections.extend(again.split(',').filter_map(day));
    timeline.toggles.extend(toggles.split(',').filter_map(toggle));
    timeline
}

/// The reverse of [`read`].
pub fn written(timeline: &Timeline) -> [String; 3] {
    let on = |what: String, day: u32| if day == 0 { what } else { format!("{what}:{day}") };
    let set = timeline.checks.iter().map(|((day, id), it)| on(format!("{id}:{}", key(*it)), *day));
    let toggles = timeline.toggles.iter().map(|(day, it)| on(it.as_str().to_owned(), *day));
    let again = timeline.collections.iter().map(u32::to_string);
    [Vec::from_iter(set), again.collect(), toggles.collect()].map(|list| list.join(","))
}
