//! Verifying every provider of a publication.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::join;
use recount_base::Digest;
use recount_dossier::Dossier;
use recount_dossier::movement::Cause;
use recount_method::{ProviderId, Rulebook};
use recount_publication::{
    Changes, Files, Former, Gathered, Ledger, Past, Predecessor, Present, Publication, Published,
    ReadError, Seal, Sealing, Standing, Summary, is_within_limits, object_path,
};
use serde::{Deserialize, Serialize};

use super::named::{self, Served};
use super::packs::Packs;
use super::provider::recompute;
use super::report::MAX_FAILURES;
use super::{Claim, Failure, Scope, Step, Verdict, Verification, open_scope, table};

/// The verdict is settled by then, and thousands of small ledgers could all name one large pack.
const MAX_REFUSED_LEDGERS: u32 = 8;

/// Call [`Self::ledger`] for each position, in any order and side by side, then [`Self::finish`].
pub struct IndexVerifier<'a, F> {
    publication: &'a Publication<'a, F>,
    present: Present<'a>,
    scope: Scope,
    predecessor: Option<Predecessor<'a, F>>,
    changes: Changes,
    /// The pages of changes that the predecessor had.
    older: Option<Vec<Digest>>,
    seals: &'a [Seal],
    blank: Summary,
    refused_ledgers: AtomicU32,
}

/// It can be written out, so that workers which share no memory can share the ledgers.
#[derive(Serialize, Deserialize)]
pub struct CheckedLedger {
    providers: usize,
    summary: Summary,
    failures: Vec<Failure>,
    claims: Vec<Claim>,
}

impl CheckedLedger {
    pub fn providers(&self) -> usize {
        self.providers
    }

    fn fail(&mut self, failures: impl IntoIterator<Item = Failure>) {
        self.failures.extend(failures);
        self.failures.truncate(MAX_FAILURES);
    }
}

type Pasts = BTreeMap<ProviderId, Past>;

impl<'a, F: Files> IndexVerifier<'a, F> {
    /// With `previous`, histories, changed definitions and rank movement are recomputed from it too.
    /// Without, histories are checked to end at the present and to give the `seals`.
    pub async fn start(
        publication: &'a Publication<'a, F>,
        previous: Option<Publication<'a, F>>,
        seals: &'a [Seal],
        supplied: &[&'a Rulebook],
    ) -> Result<Self, Box<Verification>> {
        let (scope, rulebook) = open_scope(publication, supplied);
        let prepare = async {
            let root = &publication.root;
            table::check_objects(
                publication,
                &Vec::from_iter(root.excerpt.into_iter().chain([root.edition])),
            )
            .await?;
            let present =
                Present { rulebook: rulebook?, at: root.published_at, sequence: root.sequence };
            let changes = publication.changes().await?;
            let (mut predecessor, mut older, mut paged) = (None, None, changes.paged);
            if let Some(previous) = previous {
                let before = previous.changes().await?;
                (older, paged) = (Some(before.older), before.paged);
                predecessor = Some(Predecessor::new(previous, present.rulebook).await?);
            }
            let sealing = Sealing::at(seals.iter().map(|seal| seal.sequence));
            let blank = Summary::new(Gathered::after(present.behaviour(), paged), sealing);
            let (scope, refused_ledgers) = (scope.clone(), 0.into());
            Ok(Self {
                publication,
                present,
                scope,
                predecessor,
                changes,
                older,
                seals,
                blank,
                refused_ledgers,
            })
        };
        let prepared: Result<_, Failure> = prepare.await;
        prepared.map_err(|failure| Box::new(Verification::new(scope, vec![failure], Step::Rank)))
    }

    pub fn ledgers(&self) -> usize {
        self.publication.root.ledgers.len()
    }

    pub async fn ledger(&self, position: usize) -> CheckedLedger {
        let mut checked = CheckedLedger {
            providers: 0,
            summary: self.blank.clone(),
            failures: Vec::new(),
            claims: Vec::new(),
        };
        if self.refused_ledgers.load(Ordering::Relaxed) < MAX_REFUSED_LEDGERS
            && let Err(error) = self.check_ledger(position, &mut checked).await
        {
            let failure = Failure::from(error);
            self.refused_ledgers
                .fetch_add((failure.verdict == Verdict::Failed).into(), Ordering::Relaxed);
            checked.failures.push(failure);
        }
        checked
    }

    async fn check_ledger(
        &self,
        position: usize,
        checked: &mut CheckedLedger,
    ) -> Result<(), ReadError> {
        let (digest, ledger) =
            (&self.publication.root.ledgers[position], self.publication.ledger(position).await?);
        let pasts = match &self.predecessor {
            Some(before) => Some(
                before
                    .inherited(self.present.rulebook, position, self.ledgers())
                    .await
                    .whole()?
                    .pasts,
            ),
            None => None,
        };
        self.check_listed((digest, &ledger), pasts.as_ref(), checked).await?;
        self.check_departed((digest, &ledger), pasts.as_ref(), checked).await?;

        let is_kept = |id: &&ProviderId| {
            ledger.providers.contains_key(*id) || ledger.departed.contains_key(*id)
        };
        let inherited = pasts.iter().flat_map(Pasts::keys);
        for id in
            inherited.filter(|id| self.present.behaviour().keeps_whole_history && !is_kept(id))
        {
            let message = "its history, which the publication before had, is gone";
            checked.fail([Failure::new(Step::Assessment, object_path(digest), message).about(id)]);
        }
        Ok(())
    }

    async fn check_listed(
        &self,
        (digest, ledger): (&Digest, &Ledger),
        pasts: Option<&Pasts>,
        checked: &mut CheckedLedger,
    ) -> Result<(), ReadError> {
        let (publication, listed) = (self.publication, || ledger.providers.iter());
        let mut records =
            Packs::of(digest, &ledger.records, listed().map(|(id, it)| (id, it.record)))?;
        let with_definitions = listed().filter_map(|(id, stamp)| Some((id, stamp.definitions?)));
        let mut definitions = Packs::of(digest, &ledger.definitions, with_definitions)?;
        let mut stamps: Vec<_> = listed().collect();
        stamps.sort_by_key(|(_, stamp)| (stamp.record, stamp.definitions));
        for (id, stamp) in stamps {
            records.release_before(stamp.record);
            let pack = records.get(publication, stamp.record).await?;
            let definitions = match stamp.definitions {
                Some(position) => Some(definitions.get(publication, position).await?),
                None => None,
            };
            let published = Published::unpack(id, publication.times(stamp), pack, definitions)?;
            let (dossier, standing, mut failures) =
                recompute(self.present.rulebook, self.present.at, published);
            if let Some(pasts) = pasts.filter(|_| failures.is_empty()) {
                let failure =
                    self.discontinuity(pasts.get(id), &dossier, &standing, &pack.digest)?;
                failures.extend(failure.map(|failure| failure.about(id)));
            }
            checked.providers += 1;
            // What has failed may be of any size, and the table will not be checked.
            if failures.is_empty() {
                checked.summary.add(&dossier, &standing.history);
                checked.claims.extend(Claim::of(&dossier.collection, &object_path(&pack.digest)));
            }
            checked.fail(failures);
        }
        Ok(())
    }

    fn discontinuity(
        &self,
        past: Option<&Past>,
        dossier: &Dossier,
        standing: &Standing,
        pack: &Digest,
    ) -> Result<Option<Failure>, ReadError> {
        let fail = |message| Failure::new(Step::Assessment, object_path(pack), message);
        let published = &dossier.collection.continuity;
        let continuity = self.present.continuity(past, &dossier.collection)?;
        if continuity != *published {
            let message =
                "the changes of its definitions do not follow from the publication before";
            return Ok(Some(fail(message).showing(published, &continuity)));
        }
        let history = self.present.history(past, dossier, &standing.claims)?.history;
        let message = "the history does not continue that of the publication before";
        Ok((history != standing.history)
            .then(|| fail(message).showing(&standing.history, &history)))
    }

    async fn check_departed(
        &self,
        (digest, ledger): (&Digest, &Ledger),
        pasts: Option<&Pasts>,
        checked: &mut CheckedLedger,
    ) -> Result<(), ReadError> {
        let mut departed: Vec<_> =
            ledger.departed.iter().map(|(id, position)| (id, *position)).collect();
        let mut packs = Packs::of(digest, &ledger.former, departed.iter().copied())?;
        departed.sort_by_key(|(_, position)| *position);
        for (id, position) in departed {
            packs.release_before(position);
            let pack = packs.get(self.publication, position).await?;
            let Former { record, .. } = pack.parse(id)?;
            let follows = match pasts.map(|pasts| pasts.get(id)) {
                Some(Some(past)) => self.present.former(past)?.1 == pack.raw(id)?.as_bytes(),
                Some(None) => false,
                None => {
                    record.history.last().is_some_and(|last| last.causes.contains(&Cause::Left))
                }
            };
            if follows && record.entry.id == *id && is_within_limits(&record.history) {
                checked.summary.add_former(&record);
            } else {
                let message = "what is kept of this former provider is not what was last published";
                checked
                    .fail([Failure::new(Step::Assessment, object_path(&pack.digest), message)
                        .about(id)]);
            }
        }
        Ok(())
    }

    /// Recomputes the table and every view. `current` also reads the files with ordinary names and
    /// the pages of older changes, which is needed only for the newest publication.
    pub async fn finish(&self, ledgers: Vec<CheckedLedger>, current: bool) -> Verification {
        let (mut summary, mut failures, mut served) =
            (self.blank.clone(), Vec::new(), Served::default());
        let providers: usize = ledgers.iter().map(CheckedLedger::providers).sum();
        summary.rows.reserve(providers);
        let mut claims = Vec::new();
        for ledger in ledgers {
            claims.extend(ledger.claims);
            summary.merge(ledger.summary);
            failures.extend(ledger.failures);
        }
        let scope = Scope {
            providers: providers.try_into().unwrap_or(u32::MAX),
            asserted: summary.rows.iter().map(|row| u64::from(row.asserted)).sum(),
            ..self.scope.clone()
        };
        if failures.is_empty() {
            let (publication, method) = (self.publication, self.present.rulebook.method());
            let checked = async {
                self.check_seals(&summary.sealing)?;
                table::check_table(publication, self.predecessor.as_ref(), &mut summary).await?;
                table::check_changes(
                    publication,
                    &self.changes,
                    summary.changes,
                    self.older.clone(),
                )?;
                table::check_views(publication, method, &summary.rows, &self.changes).await
            };
            // Over a network, these download while the table is recomputed.
            let named = async {
                if !current {
                    return Ok(Served::default());
                }
                table::check_objects(publication, &self.changes.older).await?;
                named::check(publication).await
            };
            let (checked, named) = join(checked, named).await;
            match checked.and(named) {
                Ok(found) => served = found,
                Err(failure) => failures.push(failure),
            }
        }
        let scope = Scope { site: served.site, ..scope };
        Verification { notes: served.notes, ..Verification::new(scope, failures, Step::Rank) }
            .deferring(self.present.rulebook, claims)
    }

    fn check_seals(&self, sealing: &Sealing) -> Result<(), Failure> {
        let broken = self.seals.iter().find(|seal| sealing.seal(seal.sequence) != Some(**seal));
        let Some(Seal { sequence, .. }) = broken else { return Ok(()) };
        let message = format!(
            "the histories are not those that the log sealed with publication {}: their past was rewritten",
            sequence.saturating_add(1)
        );
        Err(Failure::new(Step::Assessment, object_path(&self.publication.digest), message))
    }
}
