//! Going through an index's ledgers, and counting the providers that are done.

use std::cell::Cell;

use futures_util::{StreamExt, stream};
use recount_messages::verify::Progress;
use recount_method::Rulebook;
use recount_publication::{Publication, Seal};
use recount_verify::{CheckedLedger, IndexVerifier, Verification};

use crate::source::Location;

/// While one ledger is recomputed, the others' files download.
const AT_ONCE: usize = 4;

pub type Verifier<'a> = IndexVerifier<'a, Location>;

pub struct Tally<'a> {
    progress: Cell<Progress>,
    report: &'a dyn Fn(Progress),
}

impl<'a> Tally<'a> {
    pub fn start(total: u32, report: &'a dyn Fn(Progress)) -> Self {
        Self { progress: Progress { done: 0, total }.into(), report }
    }

    pub fn add(&self, providers: u32) {
        self.progress.update(|it| Progress { done: it.done.saturating_add(providers), ..it });
        (self.report)(self.progress.get());
    }
}

/// `each` checks every ledger, in whatever way.
pub async fn whole(
    publication: &Publication<'_, Location>,
    seals: &[Seal],
    supplied: &[&Rulebook],
    each: impl AsyncFnOnce(&Verifier<'_>) -> Vec<CheckedLedger>,
) -> Verification {
    match IndexVerifier::start(publication, None, seals, supplied).await {
        Ok(verifier) => verifier.finish(each(&verifier).await, true).await,
        Err(stopped) => *stopped,
    }
}

/// `done` is told how many more providers are done, first with none.
pub async fn check(
    verifier: &Verifier<'_>,
    positions: impl IntoIterator<Item = usize>,
    done: &dyn Fn(u32),
) -> Vec<CheckedLedger> {
    done(0);
    let ledgers = stream::iter(Vec::from_iter(positions)).map(|position| verifier.ledger(position));
    ledgers.buffered(AT_ONCE).inspect(|it| done(it.providers() as u32)).collect().await
}
