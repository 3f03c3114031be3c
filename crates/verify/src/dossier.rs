//! Verifying a dossier file. Alone it has no table, so its rank is not checked.

use recount_base::json::{self, Limits};
use recount_base::{Digest, canonical, text};
use recount_dossier::Dossier;
use recount_method::{ENGINE, Rulebook};
use recount_publication::{ReadError, newer_engine, read_typed};

use super::receipts::{check_definitions, check_receipts};
use super::{Claim, Failure, Scope, Step, Verification, find_rulebook};

/// Room for four lists at the wide limits.
pub(crate) const MAX_DOSSIER_BYTES: u64 = 64 * 1024 * 1024;

/// Returns the recomputed dossier too, if it got that far. `file` names the input in failures.
pub fn verify_dossier(
    file: &str,
    bytes: &[u8],
    supplied: &[&Rulebook],
) -> (Verification, Option<Dossier>) {
    if !resembles_dossier(bytes) {
        let message = format!(
            "{file} is not a dossier; save one from a provider's page, or with `recount check --out`"
        );
        return (Verification::stopped(Failure::mistaken(file, message)), None);
    }
    let published = match read(file, bytes) {
        Ok(published) => published,
        Err(error) => return (Verification::stopped(error), None),
    };
    let entry = &published.collection.entry;
    let mut scope =
        Scope { published_at: Some(published.at), sample: entry.sample, ..Scope::default() };
    let rulebook =
        match find_rulebook(published.edition, published.engine, supplied, file, &mut scope) {
            Ok(rulebook) => rulebook,
            Err(failure) => {
                return (Verification::new(scope, vec![failure], Step::Assessment), None);
            }
        };
    let dossier = Dossier::assess(rulebook, published.collection.clone(), published.at);
    (scope.providers, scope.asserted) = (1, dossier.assessment.asserted.into());
    let failures =
        compare(rulebook, file, &published, &dossier).map(|failure| failure.about(&entry.id));
    let verification = Verification::new(scope, failures.collect(), Step::Assessment);
    let claims = Vec::from_iter(Claim::of(&dossier.collection, file));
    (verification.deferring(rulebook, claims), Some(dossier))
}

/// A damaged dossier fails verification; a file that never was one is the wrong input.
pub fn resembles_dossier(bytes: &[u8]) -> bool {
    let text = text::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    text.contains("recount.dossier") || text.contains("\"receipts\"")
}

/// Indentation and encoding may have changed on the way; the digest is of the canonical form.
fn read(file: &str, bytes: &[u8]) -> Result<Dossier, ReadError> {
    let malformed = |message: String| ReadError::Malformed { file: file.to_owned(), message };
    if bytes.len() as u64 > MAX_DOSSIER_BYTES {
        return Err(malformed("it is over the limit of 64 MiB".to_owned()));
    }
    let text = text::decode(bytes).map_err(|error| malformed(error.to_string()))?;
    let parse = |bytes: &[u8]| {
        json::parse(bytes, Limits::FILE).map_err(|error| malformed(error.to_string()))
    };
    // Through the canonical form, `1.0` becomes the `1` that it was written as.
    let canonical = canonical::to_bytes(&parse(text.as_bytes())?);
    let mut document = parse(&canonical)?;
    let dossier: Dossier = read_typed(file, &document)?;
    document.as_object_mut().and_then(|members| members.remove("digest"));
    if dossier.digest != Some(Digest::of_value(&document)) {
        Err(ReadError::Altered { file: file.to_owned() })
    } else if dossier.engine > ENGINE {
        Err(newer_engine(file.to_owned(), dossier.engine))
    } else {
        Ok(Dossier { digest: None, ..dossier })
    }
}

fn compare(
    rulebook: &Rulebook,
    file: &str,
    published: &Dossier,
    dossier: &Dossier,
) -> impl Iterator<Item = Failure> {
    let collection = &published.collection;
    let definitions = collection.definitions.as_ref().map(Digest::of);
    let problems =
        [check_receipts(rulebook, collection), check_definitions(collection, definitions)];
    let mismatch = (published != dossier).then(|| {
        if (&published.subject, &published.evidence) == (&dossier.subject, &dossier.evidence) {
            Failure::new(Step::Assessment, file, "the assessment does not follow from the evidence")
        } else {
            Failure::new(Step::Evidence, file, "the evidence does not follow from the receipts")
        }
        .showing(published, dossier)
    });
    problems
        .into_iter()
        .filter_map(Result::err)
        .map(move |problem| Failure::new(Step::Evidence, file, problem))
        .chain(mismatch)
}
