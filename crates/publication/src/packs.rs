//! Packing small documents into few files, so that what a publication writes follows what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use recount_base::json::{self, JsonError, Limits};
use recount_base::{Digest, Format, canonical, typed};
use recount_method::ProviderId;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Object, Pack, ReadError, placement};

/// Few enough files for a CDN, and little enough to download for one provider.
const PACK_BYTES: usize = 144 * 1024;
/// The edition's ordinary limits keep a provider's definitions under 430,000 values.
const MEMBER: Limits = Limits { nodes: 500_000, ..Limits::FILE };

/// A smaller pack is joined to the next new one, so that small changes do not pile up files.
const SMALL_BYTES: usize = PACK_BYTES / 4;

/// The packs of one kind in a ledger, and which of them, by position, holds each provider.
#[derive(Default)]
pub(crate) struct Packed {
    pub digests: Vec<Digest>,
    pub positions: BTreeMap<ProviderId, u32>,
}

/// Packs `documents`, which are canonical JSON, and hands each new pack to `keep`. Those of the
/// `earlier` packs that still mostly hold are named again, before the new ones.
pub(crate) fn pack(
    mut documents: BTreeMap<ProviderId, Vec<u8>>,
    earlier: &[Arc<OpenPack>],
    mut keep: impl FnMut(Object),
) -> Packed {
    let mut reused = reusable(&documents, earlier, 0);
    if reused.iter().map(|(_, ids)| ids.len()).sum::<usize>() < documents.len() {
        reused = reusable(&documents, earlier, SMALL_BYTES);
    }
    let mut packed = Packed::default();
    for (digest, ids) in reused {
        ids.iter().for_each(|id| drop(documents.remove(*id)));
        packed.add(digest, ids);
    }

    let mut placed: Vec<_> =
        documents.into_iter().map(|(id, bytes)| (placement(&id), id, bytes)).collect();
    placed.sort_unstable();
    let mut pending = vec![(&placed[..], 0)];
    while let Some((group, bit)) = pending.pop() {
        let size: usize = group.iter().map(|(_, _, bytes)| bytes.len()).sum();
        if size > PACK_BYTES && group.len() > 1 && bit < u64::BITS {
            let (zeros, ones) =
                group.split_at(group.partition_point(|(hash, ..)| (hash << bit) >> 63 == 0));
            pending.extend([(ones, bit + 1), (zeros, bit + 1)]);
        } else if !group.is_empty() {
            let object = join(group.iter().map(|(_, id, bytes)| (id, &bytes[..])).collect());
            packed.add(object.digest, group.iter().map(|(_, id, _)| id));
            keep(object);
        }
    }
    packed
}

impl Packed {
    fn add<'a>(&mut self, digest: Digest, ids: impl IntoIterator<Item = &'a ProviderId>) {
        let position = self.digests.len() as u32;
        self.positions.extend(ids.into_iter().map(|id| (id.clone(), position)));
        self.digests.push(digest);
    }
}

/// The packs of at least `least` bytes of which half is still current, each with its current members.
/// That bounds both the space that outdated members take, and how often a member is written again.
fn reusable<'a>(
    documents: &BTreeMap<ProviderId, Vec<u8>>,
    earlier: &'a [Arc<OpenPack>],
    least: usize,
) -> Vec<(Digest, Vec<&'a ProviderId>)> {
    let (mut reused, mut held_later) = (Vec::new(), BTreeSet::new());
    for pack in earlier.iter().rev() {
        if pack.size() < least || !pack.ids().all(|id| documents.contains_key(id)) {
            continue;
        }
        let is_current = |(id, place): &(&ProviderId, &Range<usize>)| {
            !held_later.contains(*id) && pack.text[(*place).clone()].as_bytes() == documents[*id]
        };
        let current: Vec<_> = pack.members.iter().filter(is_current).collect();
        let current_bytes: usize = current.iter().map(|(_, place)| place.len()).sum();
        if 2 * current_bytes >= pack.members.values().map(Range::len).sum() {
            reused.push((pack.digest, current.into_iter().map(|(id, _)| id).collect()));
            held_later.extend(pack.ids());
        }
    }
    reused.reverse();
    reused
}

/// The canonical form of a [`Pack`], without parsing its members again. IDs need no escaping.
fn join(members: BTreeMap<&ProviderId, &[u8]>) -> Object {
    let mut bytes =
        canonical::serialize(&Pack::<()> { format: Format::default(), providers: BTreeMap::new() });
    let closing = bytes.split_off(bytes.len() - "}}".len());
    for (index, (id, document)) in members.into_iter().enumerate() {
        bytes
            .extend_from_slice(format!("{}\"{id}\":", if index > 0 { "," } else { "" }).as_bytes());
        bytes.extend_from_slice(document);
    }
    bytes.extend(closing);
    Object::from_bytes(bytes)
}

/// Parsed, a value can take a hundred times the memory of its text, so a long member is counted.
pub(crate) fn check_size(member: &[u8]) -> Result<(), JsonError> {
    // Each value takes two bytes at least.
    if member.len() as u64 > 2 * MEMBER.nodes {
        json::count(member, MEMBER)?;
    }
    Ok(())
}

/// A pack whose members are parsed only when they are wanted.
pub struct OpenPack {
    pub digest: Digest,
    text: String,
    members: BTreeMap<ProviderId, Range<usize>>,
}

impl OpenPack {
    pub(crate) fn of(digest: Digest, bytes: Vec<u8>) -> Result<Self, ReadError> {
        let text =
            String::from_utf8(bytes).map_err(|error| ReadError::malformed(&digest, error))?;
        let pack: Pack<&RawValue> =
            serde_json::from_str(&text).map_err(|error| ReadError::malformed(&digest, error))?;
        let place = |member: &str| {
            let start = member.as_ptr().addr() - text.as_ptr().addr();
            start..start + member.len()
        };
        let members: BTreeMap<_, _> =
            pack.providers.into_iter().map(|(id, raw)| (id, place(raw.get()))).collect();
        Ok(Self { digest, text, members })
    }

    pub fn ids(&self) -> impl Iterator<Item = &ProviderId> {
        self.members.keys()
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn raw(&self, id: &ProviderId) -> Result<&str, ReadError> {
        let member = self.members.get(id).map(|place| &self.text[place.clone()]);
        let member =
            member.ok_or_else(|| ReadError::malformed(&self.digest, format!("it lacks {id}")))?;
        let too_large = |error| ReadError::malformed(&self.digest, format!("{id}: {error}"));
        check_size(member.as_bytes()).map(|()| member).map_err(too_large)
    }

    pub fn parse<T: DeserializeOwned>(&self, id: &ProviderId) -> Result<T, ReadError> {
        serde_json::from_str(self.raw(id)?)
            .map_err(|error| ReadError::malformed(&self.digest, format!("{id}: {error}")))
    }

    /// As [`Self::parse`], but slower and in far less code, for a reader of one provider.
    pub fn parse_one<T: DeserializeOwned>(&self, id: &ProviderId) -> Result<T, ReadError> {
        let value = serde_json::from_str(self.raw(id)?);
        value
            .and_then(|value| typed::read(&value))
            .map_err(|error| ReadError::malformed(&self.digest, format!("{id}: {error}")))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn through_a_year_of_changes_packs_stay_right_few_and_cheap() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut versions, mut earlier, mut written) = ([0; 400], Vec::new(), 0);
        let mut stored = BTreeMap::new();
        for day in 0..365 {
            let is_quiet = day % 7 == 6;
            // Some go back to a version that an older pack still holds.
            (0..20)
                .filter(|_| !is_quiet)
                .for_each(|_| versions[random.usize(..400)] ^= random.u8(1..4));
            let document = |n: usize| {
                (
                    ProviderId::slug(&format!("p{n}")),
                    format!("\"{}\"", versions[n].to_string().repeat(1998)).into_bytes(),
                )
            };
            let documents: BTreeMap<_, _> = (0..400).map(document).collect();
            let packed = pack(documents.clone(), &earlier, |object| {
                assert!(!is_quiet && object.bytes.len() < PACK_BYTES + 1000);
                let parsed: Pack<Value> = serde_json::from_slice(&object.bytes).unwrap();
                assert_eq!(canonical::serialize(&parsed), object.bytes);
                written += if day > 0 { object.bytes.len() } else { 0 };
                stored.insert(
                    object.digest,
                    Arc::new(OpenPack::of(object.digest, object.bytes).unwrap()),
                );
            });
            earlier = packed.digests.iter().map(|digest| stored[digest].clone()).collect();
            stored.retain(|digest, _| packed.digests.contains(digest));
            for (id, document) in &documents {
                let last = earlier.iter().rposition(|pack| pack.members.contains_key(id)).unwrap();
                assert_eq!(packed.positions[id] as usize, last);
                assert_eq!(earlier[last].raw(id).unwrap().as_bytes(), document);
            }
            let size: usize = earlier.iter().map(|pack| pack.size()).sum();
            assert!(
                earlier.len() < 40 && size < 1_650_000,
                "{} packs, {size} bytes",
                earlier.len()
            );
        }
        // 5% of 800 KB change on 312 days, and each byte is written about twice.
        assert!(written < 312 * 40_000 * 5 / 2, "{written}");
    }
}
