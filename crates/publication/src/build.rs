//! Making a publication, a ledger at a time, so that memory stays flat and ledgers can be built
//! side by side.

use std::collections::BTreeMap;

use recount_base::json::JsonError;
use recount_base::{Digest, Format, Time, canonical};
use recount_dossier::collection::Collection;
use recount_dossier::entry::Entry;
use recount_dossier::receipt::Checkpoint;
use recount_dossier::{Claims, Dossier};
use recount_method::{ProviderId, Rulebook};
use serde::{Deserialize, Serialize};

use super::format::*;
use super::{
    Changes, Gathered, HistoryPoint, Inherited, Object, Page, Present, ReadError, Row, Seal,
    Sealing, packs, rankings, views,
};

const LEDGER_PROVIDERS: usize = 512;

pub struct Draft<'a> {
    present: Present<'a>,
    previous: Option<Digest>,
    rewound: bool,
    /// The pages of changes so far.
    older: Vec<Digest>,
    blank: Summary,
    checkpoints: Vec<Checkpoint>,
    groups: Vec<Vec<&'a ProviderId>>,
}

/// What a ledger contributes to the rest of a publication.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub rows: Vec<Row>,
    pub changes: Gathered,
    pub sealing: Sealing,
    pub departed: u32,
    /// Providers that lost their rank, or most of their evidence, for want of a collection.
    pub went_dark: u32,
}

impl Summary {
    pub fn new(changes: Gathered, sealing: Sealing) -> Self {
        Self { rows: Vec::new(), changes, sealing, departed: 0, went_dark: 0 }
    }

    pub fn add(&mut self, dossier: &Dossier, history: &[HistoryPoint]) {
        self.rows.push(Row::of(dossier));
        self.add_history(&dossier.collection.entry, history);
    }

    pub fn add_former(&mut self, record: &Record) {
        self.departed += 1;
        self.add_history(&record.entry, &record.history);
    }

    fn add_history(&mut self, entry: &Entry, history: &[HistoryPoint]) {
        self.changes.add(entry, history);
        self.sealing.add(&entry.id, history);
    }

    pub fn merge(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.changes.merge(other.changes);
        self.sealing.merge(other.sealing);
        self.departed += other.departed;
        self.went_dark += other.went_dark;
    }
}

pub struct BuiltLedger {
    pub digest: Digest,
    pub summary: Summary,
}

/// What a publication says beside its providers.
pub struct Frame {
    pub about: About,
    /// How many earlier publications stay on hand.
    pub kept: u32,
    pub attached: BTreeMap<String, Digest>,
}

/// All the ledgers, ranked. The caller marks the rows' movement.
pub struct Ranked {
    ledgers: Vec<Digest>,
    pub summary: Summary,
    pub movement_since: Option<Time>,
}

pub struct Finished {
    pub root: Root,
    /// Name it in `index.json` only after every object is written.
    pub digest: Digest,
    /// For the log, if it was asked for and the edition has one.
    pub seal: Option<Seal>,
    /// The CSV, the feed and the badges, by path.
    pub views: BTreeMap<String, Vec<u8>>,
    pub rows: Vec<Row>,
}

impl<'a> Draft<'a> {
    /// `providers` gives each one's advisory checkpoint. `previous` is the root before with its
    /// digest, and `changes` are its latest.
    pub fn new(
        (rulebook, at): (&'a Rulebook, Time),
        providers: &'a BTreeMap<ProviderId, Checkpoint>,
        previous: Option<(Digest, &Root)>,
        changes: Changes,
        is_sealed: bool,
    ) -> Self {
        let root = previous.map(|(_, root)| root);
        let sequence = root.map_or(0, |root| root.sequence.saturating_add(1));
        let present = Present { rulebook, at, sequence };
        let is_whole = present.behaviour().keeps_whole_history;
        let inherited =
            root.filter(|_| is_whole).map_or(0, |it| it.providers().saturating_add(it.departed));
        let held = providers.len().max(inherited as usize);
        let ledgers = held.div_ceil(LEDGER_PROVIDERS).next_power_of_two();
        let mut groups = vec![Vec::new(); ledgers];
        // In order of first use, so that a checkpoint's successor takes its position.
        let mut checkpoints = Vec::new();
        for (id, checkpoint) in providers {
            groups[ledger_of(id, ledgers)].push(id);
            if !checkpoints.contains(checkpoint) {
                checkpoints.push(*checkpoint);
            }
        }
        let sealing = Sealing::at((is_sealed && is_whole).then_some(sequence));
        Self {
            present,
            previous: previous.map(|(digest, _)| digest),
            rewound: root.is_some_and(|root| root.published_at > at),
            older: changes.older,
            blank: Summary::new(Gathered::after(present.behaviour(), changes.paged), sealing),
            checkpoints,
            groups,
        }
    }

    /// The providers of each ledger.
    pub fn groups(&self) -> &[Vec<&'a ProviderId>] {
        &self.groups
    }

    /// Assesses one group's collections, and hands its new packs and its ledger to `keep`.
    pub fn ledger<E: From<ReadError>>(
        &self,
        collections: impl Iterator<Item = Result<Collection, E>>,
        Inherited { mut pasts, packs: mut earlier, .. }: Inherited,
        too_large: impl Fn(&ProviderId, JsonError) -> E,
        mut keep: impl FnMut(Object),
    ) -> Result<BuiltLedger, E> {
        let (present, behaviour) = (&self.present, self.present.behaviour());
        let [mut records, mut definitions, mut former] = [const { BTreeMap::new() }; 3];
        let (mut summary, mut times) = (self.blank.clone(), Vec::new());
        summary.rows.reserve_exact(collections.size_hint().0);
        for collection in collections {
            let mut collection = collection?;
            let id = collection.entry.id.clone();
            let past = pasts.remove(&id);
            collection.continuity = present.continuity(past.as_ref(), &collection)?;
            let dossier = Dossier::assess(present.rulebook, collection, present.at);
            let claims = Claims::of(&dossier);
            let continued = present.history(past.as_ref(), &dossier, &claims)?;
            summary.add(&dossier, &continued.history);
            summary.went_dark += u32::from(continued.went_dark);

            let Collection { entry, receipts, continuity, .. } = dossier.collection;
            let record = Record { entry, receipts, continuity, claims, history: continued.history };
            records.insert(id.clone(), canonical::serialize(&record));
            definitions.extend(
                dossier.collection.definitions.map(|own| (id.clone(), canonical::serialize(&own))),
            );
            times.push((id, dossier.collection.times));
        }
        for (id, past) in pasts.into_iter().filter(|_| behaviour.keeps_whole_history) {
            let (record, bytes) = present.former(&past)?;
            summary.add_former(&record);
            former.insert(id, bytes);
        }
        for (id, document) in records.iter().chain(&definitions).chain(&former) {
            packs::check_size(document).map_err(|error| too_large(id, error))?;
        }

        if !behaviour.reuses_packs {
            earlier = Default::default();
        }
        let records = packs::pack(records, &earlier[0], &mut keep);
        let definitions = packs::pack(definitions, &earlier[1], &mut keep);
        let former = packs::pack(former, &earlier[2], &mut keep);
        let mut providers = BTreeMap::new();
        for (id, times) in times {
            let checkpoint = self.checkpoints.iter().position(|shared| *shared == times.advisories);
            let stamp = Stamp {
                record: records.positions[&id],
                definitions: definitions.positions.get(&id).copied(),
                assessed_at: times.assessed_at,
                kept: times.kept,
                checkpoint: checkpoint.expect("the draft was given every provider's checkpoint")
                    as u32,
            };
            providers.insert(id, stamp);
        }
        let object = Object::of(&Ledger {
            format: Format::default(),
            records: records.digests,
            definitions: definitions.digests,
            providers,
            former: former.digests,
            departed: former.positions,
        });
        let digest = object.digest;
        keep(object);
        Ok(BuiltLedger { digest, summary })
    }

    /// `built` are in the order of [`Self::groups`].
    pub fn rank(&self, built: Vec<BuiltLedger>) -> Ranked {
        let ledgers = built.iter().map(|ledger| ledger.digest).collect();
        let mut summary = self.blank.clone();
        summary.rows.reserve(self.groups.iter().map(Vec::len).sum());
        built.into_iter().for_each(|ledger| summary.merge(ledger.summary));
        rankings::rank(&mut summary.rows);
        Ranked { ledgers, summary, movement_since: None }
    }

    /// Hands the remaining objects to `keep`, the root last.
    pub fn finish(self, ranked: Ranked, frame: Frame, mut keep: impl FnMut(Object)) -> Finished {
        let Present { rulebook, at, sequence } = self.present;
        let Summary { rows, changes, sealing, departed, .. } = ranked.summary;
        let changes = changes.paged(self.older, at, &mut keep);
        let views = views::render(&frame.about, rulebook.method(), &rows, &changes);
        let listed =
            views.iter().map(|(path, bytes)| (path.clone(), Digest::of_bytes(bytes))).collect();
        let listing =
            Listing { format: Format::default(), views: listed, attached: frame.attached };
        let mut store = |object: Object| {
            let digest = object.digest;
            keep(object);
            digest
        };
        let tables = rankings::tables(&rows, &mut |rows| {
            store(Object::of(&Page { format: Format::default(), rows: rows.to_vec() }))
        });
        let root = Root {
            format: Format::default(),
            engine: rulebook.method().engine,
            edition: store(Object::of(rulebook.edition())),
            excerpt: Excerpt::of(rulebook.method()).map(|excerpt| store(Object::of(&excerpt))),
            published_at: at,
            sequence,
            previous: self.previous,
            kept: frame.kept,
            rewound: self.rewound,
            departed,
            about: frame.about,
            sample: rows.iter().any(|row| row.sample),
            checkpoints: self.checkpoints,
            ledgers: ranked.ledgers,
            tables,
            movement_since: ranked.movement_since,
            changes: store(Object::of(&changes)),
            listing: store(Object::of(&listing)),
        };
        let digest = store(Object::of(&root));
        Finished { root, digest, seal: sealing.seal(sequence), views, rows }
    }
}
