//! An entry's exclusions and runtime tests.

use recount_method::{Evidence, Reason, Source, State};

use super::Context;
use crate::entry::ScopedTest;

pub(super) fn evidence(context: &Context) -> Vec<Evidence> {
    let exclusions = context.entry.exclusions.iter().map(|exclusion| {
        Evidence::new(
            exclusion.check.clone(),
            State::NotApplicable,
            Source::Catalog,
            exclusion.reviewed_at,
        )
        .quoting(&exclusion.reason)
    });
    let tests = &context.entry.tests;
    // A repeat of the same test replaces the earlier result; a different test does not.
    let scope = |test: &'_ ScopedTest| {
        (test.check.clone(), test.action.clone(), test.configuration.clone())
    };
    let recomputed = context.entry.recomputed_tests();
    // Nor does an assertion replace a result that follows from an artifact.
    let is_latest = |test: &&ScopedTest| {
        !tests.iter().any(|other| {
            other.at > test.at
                && other.version == test.version
                && scope(other) == scope(test)
                && recomputed.contains(other) >= recomputed.contains(test)
        })
    };
    let results = tests.iter().filter(is_latest).map(|test| {
        let evidence = tested(context, test);
        Evidence { asserted: evidence.asserted && !recomputed.contains(test), ..evidence }
    });
    exclusions.chain(results).collect()
}

fn tested(context: &Context, test: &ScopedTest) -> Evidence {
    let says = |state| Evidence::new(test.check.clone(), state, Source::Catalog, test.at);
    let other_release =
        context.entry.endpoint.is_none() && test.version.as_deref() != context.subject.version();
    match (other_release, test.passed) {
        (true, _) => says(State::Unknown).because(Reason::OtherReleaseTested),
        (false, true) => says(State::Verified).quoting(&test.action),
        (false, false) => says(State::Failed).because(Reason::TestFailed).quoting(&test.action),
    }
}
