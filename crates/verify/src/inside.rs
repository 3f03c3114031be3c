//! Whether the receipt of a release's inside is whole, and checking its provenance again.

use recount_attestation::{Attestation, Doubt, Provenance, Subject as Signed, TrustRoot};
use recount_base::{Digest, Time, canonical};
use recount_contents::{Difference, Summary};
use recount_dossier::Subject;
use recount_dossier::advisory::Version;
use recount_dossier::collection::Collection;
use recount_dossier::receipt::{Attested, Inside, Release};
use recount_method::{ProviderId, Rulebook};
use recount_tree::{Limits, Scope, Tree};
use serde::{Deserialize, Serialize};

use crate::{Failure, Step, Verdict, Verification};

const UNSETTLED: &str = "the signatures of provenance were not checked again, so those results are \
 the publisher's word; `recount verify` and the site check them";

pub(crate) fn check_inside(rulebook: &Rulebook, collection: &Collection) -> Result<(), String> {
    let (receipts, subject) = (&collection.receipts, collection.subject());
    let looks_inside = rulebook.method().behaviour().looks_inside;
    let query = receipts.advisories.as_ref().map(|receipt| &receipt.observed);
    let problem = match (collection.own_release().filter(|_| looks_inside), &receipts.inside) {
        (None, None) if !looks_inside && query.is_some_and(|it| it.dependencies.is_some()) => {
            Some("this edition matches no dependencies")
        }
        (None, None) => None,
        (None, Some(_)) => Some("there is a receipt that the entry does not call for"),
        (Some(_), None) => Some("the entry calls for a receipt, and there is none"),
        (Some(_), Some(receipt)) if receipt.subject != subject.digest() => {
            Some("the receipt is bound to another subject")
        }
        (Some(release), Some(receipt)) => problem(rulebook, &subject, release, &receipt.observed),
    };
    problem.map_or(Ok(()), |problem| Err(format!("package contents: {problem}")))
}

fn problem(
    rulebook: &Rulebook,
    subject: &Subject,
    release: &Release,
    inside: &Inside,
) -> Option<&'static str> {
    let file = inside.file.as_ref().and_then(|file| release.files.get(file));
    let (summary, difference) = (inside.summary(), inside.difference());
    let listed = file.and_then(|file| file.digest.as_ref()?.parse::<Digest>().ok());
    let root = &rulebook.edition().trust_root;
    let is_sound = |it: &Attested| {
        it.trust_root == Digest::of(root)
            && Attested::evident(&it.attestations, root.is_some())
                .is_none_or(|own| own == it.result)
    };
    let rules = [
        (
            file.is_some() || inside.file.is_none() && inside.fault().is_some(),
            "the archive is none of the release's files",
        ),
        (
            summary.zip(listed).is_none_or(|(summary, listed)| summary.digest == listed),
            "the archive's digest is not the one that the registry lists",
        ),
        (
            difference.is_none_or(|it| summary.is_some_and(|own| own.digest == it.to.digest)),
            "the changes are those of another archive",
        ),
        (inside.tree.is_some() || inside.fault().is_some(), "the dependencies are left out"),
        (inside.tree.iter().all(|tree| is_of(tree, subject)), "the tree is another package's"),
        (
            file.is_some_and(|file| file.provenance) == inside.provenance.is_some(),
            "the attestations are not those that the registry declares",
        ),
        (
            inside.attested().is_none_or(is_sound),
            "the result of provenance does not follow under this edition",
        ),
        (
            inside.tree.iter().all(|tree| tree.is_within(Limits::RECEIPT))
                && canonical::serialize(&summary).len() <= Summary::MAX_BYTES
                && canonical::serialize(&difference).len() <= Difference::MAX_BYTES
                && inside.attested().is_none_or(|it| Attested::fits(&it.attestations)),
            "it is over the limits of its format",
        ),
    ];
    rules.into_iter().find_map(|(holds, problem)| (!holds).then_some(problem))
}

fn is_of(tree: &Tree, subject: &Subject) -> bool {
    let Subject::Release { registry, name, version: Some(version), .. } = subject else {
        return false;
    };
    match (tree.scope(), tree.direct()) {
        (Scope::File { .. }, _) => true,
        (_, []) => !tree.is_complete(),
        (_, [own, ..]) => {
            let parsed = |text| Version::parse(*registry, text);
            own.id.name() == name && parsed(own.id.version()) == parsed(version)
        }
    }
}

/// A recorded result of provenance. This crate has no cryptography, so its caller checks these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// As JSON, which takes far less room.
    pub attestations: String,
    pub subject: Signed,
    pub at: Time,
    recorded: Provenance,
    provider: ProviderId,
    file: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsettled {
    trust_root: TrustRoot,
    claims: Vec<Claim>,
}

impl Claim {
    pub(crate) fn of(collection: &Collection, file: &str) -> Option<Self> {
        let inside = collection.receipts.inside()?;
        let attested = inside.attested()?;
        Attested::evident(&attested.attestations, true).is_none().then_some(())?;
        Some(Self {
            attestations: String::from_utf8(canonical::serialize(&attested.attestations)).ok()?,
            subject: inside.signed(collection.own_release()?),
            at: collection.times.assessed_at,
            recorded: attested.result.clone(),
            provider: collection.entry.id.clone(),
            file: file.to_owned(),
        })
    }

    pub fn parsed(&self) -> Vec<Attestation> {
        serde_json::from_str(&self.attestations).unwrap_or_default()
    }

    fn objection(&self, found: Option<&Provenance>) -> Option<Failure> {
        let failure = |message| Failure::new(Step::Evidence, &self.file, message);
        let unchecked = |message| Failure { verdict: Verdict::Unavailable, ..failure(message) };
        let failure = match found {
            Some(found) if *found == self.recorded => return None,
            None => unchecked("the module that checks provenance could not be loaded"),
            Some(Provenance::Declared { reason: Doubt::Future, .. }) => {
                unchecked("its provenance is dated after the check; is this machine's clock right?")
            }
            Some(found) => {
                failure("the result of provenance does not follow from the attestations")
                    .showing(&self.recorded, found)
            }
        };
        Some(failure.about(&self.provider))
    }
}

impl Verification {
    pub(crate) fn deferring(mut self, rulebook: &Rulebook, claims: Vec<Claim>) -> Self {
        let root = rulebook.edition().trust_root.as_ref().filter(|_| !claims.is_empty());
        if let Some(trust_root) = root.cloned() {
            self.unsettled = Some(Box::new(Unsettled { trust_root, claims }));
            self.notes.push(UNSETTLED.to_owned());
        }
        self
    }

    pub fn trust_root_needed(&self) -> Option<&TrustRoot> {
        self.unsettled.as_ref().map(|unsettled| &unsettled.trust_root)
    }

    /// Finishes verifying, if there is provenance. `check` gives each claim's result, in order. One
    /// that it leaves out could not be checked, which is not forgery.
    pub fn settle(&mut self, check: impl FnOnce(&TrustRoot, &[Claim]) -> Vec<Provenance>) {
        let Some(unsettled) = self.unsettled.take() else { return };
        self.notes.retain(|note| note != UNSETTLED);
        let found = check(&unsettled.trust_root, &unsettled.claims);
        let claims = unsettled.claims.iter().enumerate();
        self.add_failures(claims.filter_map(|(at, claim)| claim.objection(found.get(at))));
        self.scope.attestations = found.len().try_into().unwrap_or(u32::MAX);
    }
}
