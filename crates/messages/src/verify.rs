//! Verifications, and the editions that they run under.

use recount_base::Digest;
use recount_base::json::{self, Limits};
use recount_dossier::Dossier;
use recount_log::{LogReport, Trust};
use recount_method::score::Confidence;
use recount_verify::{Verdict, Verification};
use serde::{Deserialize, Serialize};

/// What a browser has kept about one address, as text that the verifier has yet to check.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeptTrust {
    pub key: Option<String>,
    pub seen: Option<String>,
}

impl KeptTrust {
    /// The error names the cause and the remedy.
    pub fn read(&self) -> Result<Trust, String> {
        let pinned_key = self.key.as_deref().map(|key| key.trim().to_owned());
        if pinned_key.as_deref().is_some_and(|key| !recount_log::is_verifier_key(key)) {
            return Err("a verifier key is NAME+ID+KEY, as `recount log key` prints it".to_owned());
        }
        let read = |text: &str| {
            let document =
                json::parse(text.as_bytes(), Limits::FILE).map_err(|it| it.to_string())?;
            recount_base::typed::read(&document).map_err(|it| it.to_string())
        };
        let seen = self.seen.as_deref().map(read).transpose();
        let seen = seen.map_err(|cause| {
            format!("the checkpoint seen before cannot be read ({cause}); forget it")
        })?;
        Ok(Trust { pinned_key, seen })
    }
}

/// As [`recount_verify::Logged`], but not flattened, which would compile a second reader for `T`.
#[derive(Clone, Serialize, Deserialize)]
pub struct WithLog<T> {
    pub result: T,
    pub log: Option<LogReport>,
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
pub struct DossierVerification {
    pub verification: Verification,
    /// What follows from the receipts, if verification got that far.
    pub dossier: Option<Dossier>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReleasedEdition {
    pub id: String,
    pub fingerprint: Digest,
}

/// As [`DossierVerification`], with only what the site shows, so that it needs no reader of dossiers.
#[derive(Serialize, Deserialize)]
pub struct CheckedDossier {
    pub verification: Verification,
    pub recomputed: Option<Headline>,
}

#[derive(Serialize, Deserialize)]
pub struct Headline {
    pub name: String,
    pub subject: String,
    pub score: u32,
    pub confidence: Confidence,
}

impl From<DossierVerification> for CheckedDossier {
    fn from(DossierVerification { verification, dossier }: DossierVerification) -> Self {
        let recomputed = dossier.map(|Dossier { collection, subject, assessment, .. }| Headline {
            name: collection.entry.name,
            subject: subject.to_string(),
            score: assessment.score,
            confidence: assessment.confidence,
        });
        Self { verification, recomputed }
    }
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
