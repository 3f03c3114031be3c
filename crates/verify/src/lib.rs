//! Verifying is running the pure half again on downloaded files, and comparing. It shows that the
//! results follow from the receipts. It cannot show that the receipts are true.

mod dossier;
mod index;
mod inside;
mod linked;
mod logged;
mod named;
mod packs;
mod provider;
mod receipts;
mod report;
mod table;

use recount_base::Digest;
use recount_method::Rulebook;
use recount_publication::{Excerpt, Files, Publication, object_path};

pub use self::dossier::{resembles_dossier, verify_dossier};
pub use self::index::{CheckedLedger, IndexVerifier};
pub use self::inside::{Claim, Unsettled};
pub use self::logged::{Logged, verify_logged_index, verify_logged_provider};
pub use self::provider::{ProviderVerification, verify_provider};
pub use self::receipts::check_receipts;
pub use self::report::*;

/// The rulebook for a fingerprint: a released edition, or one that the user `supplied`. The edition
/// inside a publication is never trusted for this, or a publisher could choose its own weights.
fn find_rulebook<'a>(
    fingerprint: Digest,
    version: u32,
    supplied: &[&'a Rulebook],
    file: &str,
    scope: &mut Scope,
) -> Result<&'a Rulebook, Failure> {
    scope.edition = Some(fingerprint);
    let released = Rulebook::released_as(fingerprint);
    let rulebook = released.or_else(|| {
        supplied.iter().copied().find(|rulebook| rulebook.fingerprint() == fingerprint)
    });
    let Some(rulebook) = rulebook else {
        let message = format!(
            "the edition {fingerprint} is not a released one that this verifier knows; if it is a newer \
             release, upgrade Recount; if it is the operator's own and you trust it, supply it"
        );
        return Err(Failure::new(Step::Edition, file, message));
    };
    if rulebook.method().engine != version {
        return Err(Failure::new(
            Step::Edition,
            file,
            "it names another engine than its edition does",
        ));
    }
    scope.edition_id = Some(rulebook.method().id.clone());
    scope.edition_released = released.is_some();
    Ok(rulebook)
}

fn open_scope<'a, F: Files>(
    publication: &Publication<F>,
    supplied: &[&'a Rulebook],
) -> (Scope, Result<&'a Rulebook, Failure>) {
    let root = &publication.root;
    let mut scope = Scope {
        root: Some(publication.digest),
        published_at: Some(root.published_at),
        sample: root.sample,
        ..Scope::default()
    };
    let rulebook =
        find_rulebook(root.edition, root.engine, supplied, &object_path(&root.edition), &mut scope);
    let rulebook = rulebook.and_then(|rulebook| {
        let is_its_own =
            root.excerpt == Excerpt::of(rulebook.method()).map(|excerpt| Digest::of(&excerpt));
        let message = "the method that it shows is not that of its edition";
        is_its_own
            .then_some(rulebook)
            .ok_or_else(|| Failure::new(Step::Edition, object_path(&publication.digest), message))
    });
    (scope, rulebook)
}
