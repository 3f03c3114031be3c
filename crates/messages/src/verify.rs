//! Verifications, and the editions that they run under.

use std::ops::Deref;

use recount_base::Digest;
use recount_dossier::Dossier;
use recount_log::LogReport;
use recount_method::edition::Method;
use recount_verify::{ProviderVerification, Verdict, Verification};
use serde::{Deserialize, Serialize};

/// What a browser has kept about one address, as text that the verifier has yet to check.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeptTrust {
    pub key: Option<String>,
    pub seen: Option<String>,
}

/// As [`recount_verify::Logged`], but not flattened, which would compile a second reader for `T`.
#[derive(Clone, Serialize, Deserialize)]
pub struct WithLog<T> {
    pub result: T,
    pub log: Option<LogReport>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(serialize = "U: Serialize + PartialEq"))]
pub struct VerifiedProvider<U> {
    pub result: ProviderVerification<U>,
    pub log: Option<LogReport>,
    /// The text of the dossier's file, if there is a dossier.
    pub dossier_file: Option<String>,
}

impl<U> Deref for VerifiedProvider<U> {
    type Target = ProviderVerification<U>;

    fn deref(&self) -> &Self::Target {
        &self.result
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Progress {
    /// Providers recomputed so far.
    pub done: u32,
    pub total: u32,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(bound(serialize = "U: Serialize + PartialEq"))]
#[cfg_attr(feature = "schema", schemars(bound = "U: Serialize + PartialEq"))]
pub struct DossierVerification<U> {
    pub verification: Verification,
    /// What follows from the receipts, if verification got that far.
    pub dossier: Option<Dossier<U>>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReleasedEdition {
    pub id: String,
    pub fingerprint: Digest,
}

#[derive(Serialize, Deserialize)]
pub struct EditionFile {
    pub method: Method,
    /// The whole edition, as the text that its fingerprint is computed from.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ArtifactVerification {
    pub verdict: Verdict,
    /// What was tested, or else why the artifact does not verify.
    pub summary: String,
    /// Each test's check, and `passed`, `failed` or `inconclusive` as recomputed.
    pub results: Vec<(String, String)>,
}
