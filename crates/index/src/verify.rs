//! Verifying a publication on all cores, and everything else that its folder keeps.

use pollster::block_on;
use rayon::prelude::*;
use recount_base::Digest;
use recount_method::Rulebook;
use recount_provenance::Verifier;
use recount_publication::{Files, Publication, ReadError, Seal, Unavailable, object_path};
use recount_verify::{Claim, Failure, IndexVerifier, Verification};
use recount_wording::visible;

use crate::inventory::Inventory;
use crate::{Error, Folder};

/// Recomputes the current publication, and with `all`, each kept one, newest first, and every
/// history and rank movement from the publication before it. The current one's verdict is the worst
/// of them. The histories must give the `seals`. `progress` is told how many more providers are done.
pub fn verify_publications<F: Files + Sync>(
    (current, seals): (&Publication<'_, F>, &[Seal]),
    supplied: &[&Rulebook],
    all: bool,
    progress: &(dyn Fn(usize) + Sync),
) -> (Verification, Vec<Verification>) {
    let verify = |publication: &Publication<'_, F>, has_previous: bool, is_current| {
        let previous = has_previous.then(|| block_on(publication.previous()).ok()).flatten();
        let seals = if is_current { seals } else { &[] };
        let mut verification =
            verify_one((publication, seals), previous.flatten(), supplied, is_current, progress);
        check_provenance(&mut verification);
        if all && publication.root.kept == 0 {
            verification.add_failures(publication.root.previous.map(not_kept));
        }
        verification
    };
    // Only the newest root knows how many are still on hand.
    let kept = if all { current.root.kept } else { 0 };
    let mut newest = verify(current, kept > 0, true);
    let (mut earlier, mut later) = (Vec::new(), None);
    for left in (0..kept).rev() {
        match block_on(later.as_ref().unwrap_or(current).previous()) {
            Ok(Some(publication)) => {
                earlier.push(verify(later.insert(publication), left > 0, false))
            }
            Ok(None) => break,
            Err(error) => {
                earlier.push(Verification::stopped(error));
                break;
            }
        }
    }
    newest.verdict = earlier.iter().map(|other| other.verdict).fold(newest.verdict, Ord::max);
    (newest, earlier)
}

/// Checks the signatures that a verification has left to its caller.
pub fn check_provenance(verification: &mut Verification) {
    verification.settle(|root, claims| {
        let Ok(verifier) = Verifier::new(root) else { return Vec::new() };
        let check =
            |it: &Claim| verifier.verify_release(&it.parsed(), &it.subject, it.at).provenance;
        claims.par_iter().map(check).collect()
    });
}

/// An honest publisher does this only after losing files, and it could hide a dropped change.
fn not_kept(previous: Digest) -> Failure {
    let why = "the publication after it says that it was not kept, so what changed between them is unchecked";
    ReadError::Unavailable {
        file: object_path(&previous),
        cause: Unavailable::Failed(why.to_owned()),
    }
    .into()
}

fn verify_one<'a, F: Files + Sync>(
    (publication, seals): (&'a Publication<'a, F>, &'a [Seal]),
    previous: Option<Publication<'a, F>>,
    supplied: &[&'a Rulebook],
    current: bool,
    progress: &(dyn Fn(usize) + Sync),
) -> Verification {
    let verifier = match block_on(IndexVerifier::start(publication, previous, seals, supplied)) {
        Ok(verifier) => verifier,
        Err(refusal) => return *refusal,
    };
    let ledgers =
        (0..verifier.ledgers()).into_par_iter().map(|position| block_on(verifier.ledger(position)));
    block_on(
        verifier.finish(ledgers.inspect(|ledger| progress(ledger.providers())).collect(), current),
    )
}

/// What verifying the current publication does not read: the earlier publications' files, and badges
/// and pages that nothing lists. In a folder, a missing file of the site is a failure too.
pub fn check_kept_files(folder: &Folder, verification: &mut Verification) -> Result<(), Error> {
    let read = async {
        let publication = Publication::open(folder).await?;
        let mut inventory = Inventory::of(&publication, |_| true).await;
        inventory.damage.take().map_or(Ok(()), Err)?;
        Ok::<_, ReadError>((publication.listing().await?, inventory))
    };
    let (listing, inventory) = match block_on(read) {
        Ok(read) => read,
        Err(error) => {
            verification.add_failures([error.into()]);
            return Ok(());
        }
    };
    let digest_of = |file: &str| {
        let unavailable = |cause| ReadError::Unavailable { file: file.to_owned(), cause };
        folder.read_now(file).map(|bytes| Digest::of_bytes(&bytes)).map_err(unavailable)
    };
    let check = |file: String, is_right: &dyn Fn(Digest) -> bool| match digest_of(&file) {
        Ok(found) if is_right(found) => None,
        Ok(_) => Some(Failure::from(ReadError::Altered { file })),
        Err(error) => Some(error.into()),
    };

    let mut objects = &inventory.objects | &folder.objects()?;
    objects.retain(|digest| !inventory.current.contains(digest));
    let mut failures: Vec<_> = objects
        .par_iter()
        .filter_map(|digest| {
            let failure = check(object_path(digest), &|found| found == *digest)?;
            // Clean-up may have just removed one that nothing needs.
            (inventory.objects.contains(digest) || folder.path().join(&failure.file).exists())
                .then_some(failure)
        })
        .collect();
    let absent = listing.attached.keys().filter(|path| !folder.path().join(path).is_file());
    failures.extend(absent.filter_map(|path| check(path.clone(), &|_| true)));
    // A killed run may leave one too, so it is no failure; the next `publish` removes it.
    let unlisted =
        folder.provider_views()?.into_iter().filter(|path| !listing.views.contains_key(path));
    verification
        .notes
        .extend(unlisted.map(|path| format!("{} is no part of this publication", visible(&path))));
    verification.add_failures(failures);
    Ok(())
}
