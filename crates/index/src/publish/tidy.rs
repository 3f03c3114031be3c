//! Removing what no kept publication needs.

use std::collections::{BTreeMap, BTreeSet};

use recount_publication::{Publication, object_path};

use super::signing;
use crate::inventory::Inventory;
use crate::{Error, Folder, disk, spare};

/// Returns how many files went. Only what is `known` goes: what the publications before needed, and
/// what a killed run left. Nothing goes unless every kept publication could be read.
pub(super) async fn tidy(
    (folder, spare): (&Folder, &Folder),
    known: Inventory,
    log: &BTreeMap<String, Vec<u8>>,
) -> Result<u64, Error> {
    let current = Publication::open(folder).await?;
    let (listing, needed) = (current.listing().await?, Inventory::of(&current, |_| true).await);
    needed.damage.map_or(Ok(()), Err)?;
    spare::refresh((folder, spare), &needed.objects, log)?;
    signing::tidy(folder, log)?;

    let mut named: BTreeSet<_> = known.named.into_iter().map(|(path, _)| path).collect();
    named.extend(folder.provider_views()?);
    named.retain(|path| !listing.views.contains_key(path) && !listing.attached.contains_key(path));
    let unneeded = known.objects.difference(&needed.objects).map(object_path).chain(named);
    let unneeded: Vec<_> =
        unneeded.map(|name| folder.path().join(name)).filter(|it| it.is_file()).collect();
    unneeded.iter().try_for_each(|path| disk::remove(path))?;

    let others = ["", "badges", "providers", "schemas"].map(|name| folder.path().join(name));
    folder.shelves()?.iter().chain(&others).try_for_each(|place| disk::sweep_temporary(place))?;
    Ok(unneeded.len() as u64)
}
