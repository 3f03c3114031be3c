//! Choosing, folding and paging the changes. Ledgers may be merged in any order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use recount_base::{DAY, Digest, Time};
use recount_dossier::entry::Entry;
use recount_dossier::movement::Cause;
use recount_method::Behaviour;
use recount_method::score::Unranked;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Changes, EditionChange, Event, MassEvent, Paged};
use crate::{HistoryPoint, Object};

/// Nothing is paged while the latest changes are fewer. The first edition drops all beyond them.
pub const LEAST_EVENTS: usize = 200;
const MOST_EVENTS: usize = 2000;
/// A feed reader that asks once a day, and misses once, still sees everything.
const RECENT_SECONDS: i64 = 2 * DAY;
const PAGE_EVENTS: usize = 500;
/// From so many providers on, one routine reason is one event.
const MASS: u32 = 10;
const MAX_EDITIONS: usize = 20;

/// A publication. The first edition's points give only its time.
type Moment = (u64, Time);

#[derive(Clone, Serialize, Deserialize)]
pub struct Gathered {
    folds_edition_changes: bool,
    keeps_whole_history: bool,
    /// What lies before this is on pages already.
    paged: Option<Paged>,
    editions: Vec<EditionChange>,
    events: Vec<(Weight, Event)>,
    #[serde(serialize_with = "as_pairs", deserialize_with = "from_pairs")]
    routine: Routine,
}

type Routine = BTreeMap<(Moment, BTreeSet<Cause>), Group>;

/// JSON's keys are only text.
fn as_pairs<S: Serializer>(routine: &Routine, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(routine)
}

fn from_pairs<'de, D: Deserializer<'de>>(pairs: D) -> Result<Routine, D::Error> {
    Vec::deserialize(pairs).map(Routine::from_iter)
}

/// The order within a publication, so that if any must wait on a page, it is not an advisory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Weight {
    Advisory,
    Definitions,
    Provider,
    Routine,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Group {
    providers: u32,
    rose: u32,
    fell: u32,
    /// Of use only while they are too few to fold.
    events: Vec<Event>,
}

enum Item {
    One(Box<Event>),
    Mass(MassEvent),
}

impl Item {
    fn moment(&self) -> Moment {
        match self {
            Self::One(event) => (event.point.sequence, event.point.at),
            Self::Mass(mass) => (mass.sequence, mass.at),
        }
    }
}

fn weight(before: &HistoryPoint, point: &HistoryPoint) -> Weight {
    let exposed = [Unranked::ActiveCompromise, Unranked::AffectedRelease];
    let is_newly_exposed =
        point.unranked.difference(&before.unranked).any(|it| exposed.contains(it));
    if is_newly_exposed || point.causes.contains(&Cause::Advisory) {
        Weight::Advisory
    } else if !point.surfaces.is_empty() || !point.release.is_empty() {
        Weight::Definitions
    } else if point.causes.contains(&Cause::ProviderChanged) {
        Weight::Provider
    } else {
        Weight::Routine
    }
}

impl Gathered {
    pub fn after(behaviour: Behaviour, paged: Option<Paged>) -> Self {
        Self {
            folds_edition_changes: behaviour.folds_edition_changes,
            keeps_whole_history: behaviour.keeps_whole_history,
            paged,
            editions: Vec::new(),
            events: Vec::new(),
            routine: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, entry: &Entry, history: &[HistoryPoint]) {
        for [before, point] in history.array_windows().rev() {
            if self.folds_edition_changes && point.causes.contains(&Cause::EditionChanged) {
                let (at, edition, new_baseline) =
                    (point.at, point.edition.clone(), point.new_baseline);
                self.count(EditionChange { at, edition, new_baseline, providers: 1 });
                if point.causes.len() == 1 {
                    continue;
                }
            }
            let moment = (point.sequence, point.at);
            if self.paged.is_some_and(|paged| moment < (paged.sequence, paged.at)) {
                continue;
            }
            let event = Event {
                id: entry.id.clone(),
                name: entry.name.clone(),
                cohort: entry.cohort,
                previous_score: (!point.new_baseline).then_some(before.score),
                was_ranked: before.unranked.is_empty(),
                point: HistoryPoint { earlier: None, ..point.clone() },
            };
            match weight(before, point) {
                _ if !self.keeps_whole_history => self.keep_if_latest(event),
                Weight::Routine => {
                    let was = event.previous_score.unwrap_or(point.score);
                    let (rose, fell) = ((point.score > was).into(), (point.score < was).into());
                    let group = Group { providers: 1, rose, fell, events: vec![event] };
                    self.join((moment, point.causes.clone()), group);
                }
                weight => self.events.push((weight, event)),
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.editions.into_iter().for_each(|change| self.count(change));
        other.routine.into_iter().for_each(|(key, group)| self.join(key, group));
        if self.keeps_whole_history {
            self.events.extend(other.events);
        } else {
            other.events.into_iter().for_each(|(_, event)| self.keep_if_latest(event));
        }
    }

    fn join(&mut self, key: (Moment, BTreeSet<Cause>), more: Group) {
        let group = self.routine.entry(key).or_default();
        group.providers = group.providers.saturating_add(more.providers);
        group.rose = group.rose.saturating_add(more.rose);
        group.fell = group.fell.saturating_add(more.fell);
        group.events.extend(more.events);
        group.events.truncate(MASS as usize);
    }

    fn keep_if_latest(&mut self, event: Event) {
        let comes_first = |(_, other): &(Weight, Event)| {
            (Reverse(other.point.at), &other.id) <= (Reverse(event.point.at), &event.id)
        };
        let place = self.events.partition_point(comes_first);
        self.events.insert(place, (Weight::Routine, event));
        self.events.truncate(LEAST_EVENTS);
    }

    fn count(&mut self, change: EditionChange) {
        let order = |own: &EditionChange| (change.at, &change.edition).cmp(&(own.at, &own.edition));
        match self.editions.binary_search_by(order) {
            Ok(place) => {
                let own = &mut self.editions[place];
                own.providers = own.providers.saturating_add(change.providers);
                // One provider's change of cohort starts a baseline for that provider only.
                own.new_baseline &= change.new_baseline;
            }
            Err(place) => {
                self.editions.insert(place, change);
                self.editions.truncate(MAX_EDITIONS);
            }
        }
    }

    /// Everything that is on no page, newest first, and the changes of edition.
    fn into_items(mut self) -> (Vec<Item>, Vec<EditionChange>) {
        let mut mass = Vec::new();
        for (((sequence, at), causes), Group { providers, rose, fell, events }) in self.routine {
            if providers >= MASS {
                mass.push(Item::Mass(MassEvent { sequence, at, causes, providers, rose, fell }));
            } else {
                self.events.extend(events.into_iter().map(|event| (Weight::Routine, event)));
            }
        }
        self.events.sort_by(|(a, first), (b, second)| (a, &first.id).cmp(&(b, &second.id)));
        let single = self.events.into_iter().map(|(_, event)| Item::One(Box::new(event)));
        let mut items: Vec<_> = single.chain(mass).collect();
        items.sort_by_key(|item| Reverse(item.moment()));
        let paged = self.paged.map_or(0, |paged| paged.events as usize);
        items.truncate(items.len().saturating_sub(paged));
        (items, self.editions)
    }

    /// The latest changes, with no new page after the `older` ones.
    pub fn unpaged(self, older: Vec<Digest>) -> Changes {
        let paged = self.paged;
        let (items, editions) = self.into_items();
        Changes { editions, older, paged, ..document(items) }
    }

    /// The latest changes as of `at`. Those that are neither recent nor needed go to `keep`, in pages.
    pub fn paged(self, mut older: Vec<Digest>, at: Time, mut keep: impl FnMut(Object)) -> Changes {
        let mut paged = self.paged;
        let (mut items, editions) = self.into_items();
        let is_recent = |item: &&Item| at.seconds_since(item.moment().1) <= RECENT_SECONDS;
        let staying = items.iter().take_while(is_recent).count().clamp(LEAST_EVENTS, MOST_EVENTS);
        if items.len() >= staying + LEAST_EVENTS {
            let mut going = items.split_off(staying);
            let (sequence, at) = going[0].moment();
            let before = paged.filter(|paged| (paged.sequence, paged.at) == (sequence, at));
            let events = going.iter().take_while(|item| item.moment() == (sequence, at)).count();
            let events = (events as u32).saturating_add(before.map_or(0, |paged| paged.events));
            paged = Some(Paged { sequence, at, events });
            while !going.is_empty() {
                let page = document(going.split_off(going.len().saturating_sub(PAGE_EVENTS)));
                let page = Object::of(&page);
                older.insert(0, page.digest);
                keep(page);
            }
        }
        Changes { editions, older, paged, ..document(items) }
    }
}

fn document(items: Vec<Item>) -> Changes {
    let mut changes = Changes::default();
    for item in items {
        match item {
            Item::One(event) => changes.events.push(*event),
            Item::Mass(mass) => changes.mass.push(mass),
        }
    }
    changes
}
