//! From the store to static files. Objects come first and the index last, so that at every moment
//! the folder holds a whole publication.

mod assemble;
mod guards;
mod signing;
mod tidy;
mod writer;

use std::borrow::Cow;
use std::collections::BTreeMap;

use pollster::block_on;
use rayon::prelude::*;
use recount_base::{Digest, Format, Time, canonical};
use recount_log::{CHECKPOINT_FILE, SigningKey};
use recount_method::Rulebook;
use recount_publication::views::MAX_PROVIDER_PAGES;
use recount_publication::{
    About, Finished, Frame, INDEX_FILE, Index, Predecessor, Publication, Root, Row, Summary,
};

pub(crate) use self::assemble::Assembly;
pub(crate) use self::signing::tidy as tidy_log;
pub use self::writer::Tally;
use self::writer::Writer;
use crate::inventory::Inventory;
use crate::journal::Stage;
use crate::{Error, Folder, Snapshot, Store, disk, spare};

/// Files that go out with a publication and carry no result, by path.
pub type Attachments = BTreeMap<String, Cow<'static, [u8]>>;

pub struct Options {
    pub at: Time,
    /// Changes the last publication's description, or for a first one, an empty description.
    pub describe: Box<dyn FnOnce(About) -> About>,
    /// How many publications to keep, this one included.
    pub keep: u32,
    pub consent: Consent,
    pub key: Option<SigningKey>,
    pub attachments: Attachments,
}

/// The refusals that the operator overrules. None implies another.
#[derive(Clone, Copy, Default)]
pub struct Consent {
    /// Much of the index may go dark.
    pub outage: bool,
    /// The log may end, for another key or none.
    pub end_log: bool,
    /// The time may be before the last publication's, or long after it.
    pub clock: bool,
    /// What cannot be read of the last publication may be left behind.
    pub loss: bool,
}

pub struct Published {
    pub digest: Digest,
    pub root: Root,
    pub rows: Vec<Row>,
    pub written: Tally,
    pub removed: u64,
    /// What the operator should know. The publication has gone out all the same.
    pub warnings: Vec<String>,
}

/// An error means that nothing was published.
pub fn publish(
    rulebook: &Rulebook,
    store: &Store,
    folder: &Folder,
    options: Options,
) -> Result<Published, Error> {
    let Options { at, describe, keep, consent, key, attachments } = options;
    let snapshot = &Snapshot::of(store)?;
    if snapshot.providers().is_empty() {
        return Err(Error::EmptyStore);
    }
    let _lock = disk::lock(folder.path())?;
    let (spare, present, mut warnings) = (store.spare_of(folder), folder.objects()?, Vec::new());
    let open = async { Predecessor::new(Publication::open(folder).await?, rulebook).await };
    let predecessor = folder.has_publication().then(|| block_on(open)).transpose()?;
    let previous = predecessor.as_ref().map(|predecessor| &predecessor.publication);
    let mut known = previous.map_or_else(Inventory::default, |previous| {
        block_on(Inventory::of(previous, |digest| present.contains(digest)))
    });

    let strays = &present - &known.objects;
    guards::check_pointer((folder, &spare), previous, &strays)?;
    match known.damage.take() {
        Some(damage) if known.whole == 0 && !consent.loss => return Err(damage.into()),
        Some(damage) => {
            warnings.push(format!("{damage}, so the publications that need it are no longer kept"))
        }
        None => {}
    }
    if let Some(previous) = previous {
        guards::check_time_and_engine(rulebook, &previous.root, at, consent.clock)?;
    }
    let sequence = previous.map_or(0, |previous| previous.root.sequence.saturating_add(1));
    let signed = previous.and_then(|previous| previous.log.as_ref());
    let log = signing::open(folder, (signed, sequence), key.as_ref(), consent.end_log)?;
    if folder.stage().is_some() {
        known.objects.extend(strays);
    }
    if previous.is_none() {
        let aside = spare::set_aside(&spare)?;
        warnings.extend(aside.map(|it| {
            format!("this starts a new history; a copy of the last is in {}", it.display())
        }));
    }

    folder.set_stage(Some(Stage::Writing(sequence)))?;
    let writer = Writer::new(folder);
    let frame = Frame {
        about: describe(previous.map(|previous| previous.root.about.clone()).unwrap_or_default()),
        kept: known.whole.min(keep.saturating_sub(1)),
        attached: attachments
            .iter()
            .map(|(path, it)| (path.clone(), Digest::of_bytes(it)))
            .collect(),
    };
    let (predecessor, is_signed, abandons_lost) =
        (predecessor.as_ref(), log.is_some(), consent.loss);
    let assembly = Assembly { rulebook, snapshot, at, predecessor, is_signed, abandons_lost };
    let approve = |now: &Summary| {
        previous.map_or(Ok(()), |previous| {
            guards::check_succession(&previous.root, now, consent.outage)
        })
    };
    let Finished { root, digest, seal, views, rows } =
        assembly.run(frame, approve, &|object| writer.object(object))?;

    let reviewed = rows.iter().filter(|row| row.reviewed).count();
    if reviewed > MAX_PROVIDER_PAGES {
        warnings.push(format!(
            "of {reviewed} reviewed providers, {MAX_PROVIDER_PAGES} get a static page; those with a badge come first"
        ));
    }
    let (log, log_files) = signing::append(log, digest, seal);
    // No checkpoint that was ever released names a tile that this could replace.
    let mut tiles = log_files.iter().filter(|(path, _)| *path != CHECKPOINT_FILE);
    tiles.try_for_each(|(path, bytes)| writer.file(path, bytes))?;
    // A new name goes first, so the root never lists a missing file; a changed file goes after.
    let views = views.iter().chain(log_files.get_key_value(CHECKPOINT_FILE));
    let named = views.map(|(path, bytes)| (path, &bytes[..]));
    let named = named.chain(attachments.iter().map(|(path, bytes)| (path, &bytes[..])));
    let (existing, new): (Vec<_>, Vec<_>) =
        named.partition(|(path, _)| folder.path().join(path).exists());
    new.par_iter().try_for_each(|(path, bytes)| writer.file(path, bytes))?;
    writer.sync()?;
    writer.file(
        INDEX_FILE,
        &canonical::serialize(&Index { format: Format::default(), root: digest, log }),
    )?;

    let finish = || {
        folder.set_stage(Some(Stage::Tidying))?;
        existing.par_iter().try_for_each(|(path, bytes)| writer.file(path, bytes))?;
        writer.sync()?;
        let removed = block_on(tidy::tidy((folder, &spare), known, &log_files))?;
        folder.set_stage(None).map(|()| removed)
    };
    let removed = finish().unwrap_or_else(|error| {
        warnings.push(format!(
            "it is published, but clean-up stopped and is left to the next run ({error})"
        ));
        0
    });
    Ok(Published { digest, root, rows, written: writer.tally(), removed, warnings })
}
