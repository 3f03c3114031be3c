//! Verifying together with the signed log, for the command line and the browser alike.

use recount_base::Digest;
use recount_log::{LogReport, LogStatus, Seen, Trust};
use recount_method::{ProviderId, Rulebook};
use recount_publication::{Files, INDEX_FILE, Publication, ReadError, Seal, Unavailable};
use serde::{Deserialize, Serialize};

use crate::{Failure, ProviderVerification, Verdict, Verification, verify_provider};

const UNSEALED: &str = "the checkpoint seen before is of the first edition, which does not seal histories, \
 so they can be compared only as far back as publications are kept";

/// A result whose verdict takes the log into account, and what the log says, if the publication
/// could be opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Logged<T> {
    #[serde(flatten)]
    pub result: T,
    pub log: Option<LogReport>,
}

impl<T> std::ops::Deref for Logged<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.result
    }
}

/// One provider of the publication with this `root`, or of the current one. Nothing if it is not
/// listed there.
pub async fn verify_logged_provider<F: Files>(
    files: &F,
    root: Option<Digest>,
    id: &ProviderId,
    supplied: &[&Rulebook],
    trust: &Trust,
) -> Option<Logged<ProviderVerification>> {
    let opened = match root {
        Some(root) => Publication::open_at(files, root).await,
        None => Publication::open(files).await,
    };
    let publication = match opened {
        Ok(publication) => publication,
        Err(error) => {
            let result = ProviderVerification::stopped(unopened(files, error).await, None);
            return Some(Logged { result, log: None });
        }
    };
    let mut result = verify_provider(&publication, id, supplied).await?;
    let log = covering(files, publication.digest, trust).await.unwrap_or_else(LogReport::from);
    result.verification.verdict = result.verification.verdict.max(best_verdict(&log));
    Some(Logged { result, log: Some(log) })
}

/// Only the current publication carries a checkpoint, whose proofs cover it and the one before.
async fn covering<F: Files>(
    files: &F,
    root: Digest,
    trust: &Trust,
) -> Result<LogReport, ReadError> {
    let current = Publication::open(files).await?;
    let report = recount_log::check(&current, trust).await;
    let is_covered = current.digest == root || current.root.previous == Some(root);
    if report.status == LogStatus::Verified && !is_covered { Err(replaced()) } else { Ok(report) }
}

/// The whole current publication, which `recompute` verifies in the caller's way, and every entry
/// of the log. The histories must give each seal that `recompute` is handed. `every_tile` also reads the partial tiles of earlier checkpoints.
pub async fn verify_logged_index<F: Files>(
    files: &F,
    trust: &Trust,
    (every_tile, is_being_published): (bool, &dyn Fn() -> bool),
    recompute: impl AsyncFnOnce(&Publication<'_, F>, &[Seal]) -> Verification,
) -> Logged<Verification> {
    let publication = match Publication::open(files).await {
        Ok(publication) => publication,
        Err(error) => return Logged { result: unopened(files, error).await, log: None },
    };
    let mut log = recount_log::check(&publication, trust).await;
    if log.status == LogStatus::Verified
        && let Err(error) = recount_log::audit(&publication, every_tile).await
    {
        log = error.into();
    }
    let same_log = |seen: &&Seen| log.seen.as_ref().is_some_and(|now| now.key == seen.key);
    let before = trust.seen.as_ref().filter(same_log);
    let seals: Vec<_> = before.into_iter().chain(&log.seen).flat_map(Seen::seals).collect();
    let mut result = recompute(&publication, &seals).await;
    result.verdict = result.verdict.max(best_verdict(&log));
    if before.is_some_and(|seen| Some(seen) != log.seen.as_ref() && seen.seals().next().is_none()) {
        result.notes.push(UNSEALED.to_owned());
    }
    if let Some(seen) = log.seen.as_mut().filter(|_| result.verdict == Verdict::Verified) {
        seen.unsettled = None;
    }

    // A new publication rewrites the files with ordinary names, which must not look like forgery.
    // It does not excuse a wrong key or a contradicting checkpoint.
    let is_excusable = !log.status.is_refusal() || log.status == LogStatus::NotIncluded;
    if result.verdict == Verdict::Failed
        && is_excusable
        && (is_being_published()
            || Publication::open(files).await.is_ok_and(|now| now.digest != publication.digest))
    {
        return Logged { result: Verification::stopped(replaced()), log: None };
    }
    Logged { result, log: Some(log) }
}

/// A mistyped address has no index file, or answers every path with some page. That is no forgery.
async fn unopened(files: &impl Files, error: ReadError) -> Verification {
    let is_elsewhere = error.file() == INDEX_FILE
        && match files.read(INDEX_FILE).await {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes);
                !text.contains("recount.index") && !text.contains("\"root\":\"sha256:")
            }
            Err(cause) => !matches!(cause, Unavailable::Failed(_)),
        };
    let message = format!("no {INDEX_FILE} of a Recount index is there; check the address");
    Verification::stopped(if is_elsewhere {
        Failure::mistaken(INDEX_FILE, message)
    } else {
        error.into()
    })
}

fn replaced() -> ReadError {
    let cause =
        Unavailable::Failed("a newer publication replaced it meanwhile; try again".to_owned());
    ReadError::Unavailable { file: INDEX_FILE.to_owned(), cause }
}

/// The best that a publication with this log can get.
fn best_verdict(log: &LogReport) -> Verdict {
    match log.status {
        status if status.is_refusal() => Verdict::Failed,
        LogStatus::Unavailable => Verdict::Unavailable,
        _ => Verdict::Verified,
    }
}
