//! A reader's check: the signature, inclusion, and consistency with what the reader saw before.

use recount_base::{Format, versioned};
use recount_method::Behaviour;
use recount_publication::{
    Files, INDEX_FILE, Publication, ReadError, Seal, SignedLog, Unavailable,
};
use recount_wording::visible;
use serde::{Deserialize, Serialize};
use tlog_tiles::{Checkpoint, check_record, check_tree, prove_record, prove_tree, record_hash};

use crate::entry;
use crate::key::{open_checkpoint, seal_of};
use crate::tiles::{Hashes, Place, WIDTH};

/// The name of the demo's log. Each run of the demo makes a new key, and is often served where the
/// last one was, so a checkpoint of this log binds nothing but the same key.
pub const DEMO_LOG: &str = "demo.recount.example";

/// The last checkpoint that a reader verified at one place. It is the publisher's own signed word,
/// so beside a contradicting one it is proof for anyone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Seen {
    pub format: Format<Seen>,
    pub key: String,
    pub checkpoint: String,
    /// An earlier checkpoint whose seal no whole verification has yet held against later histories.
    /// Verifying one provider cannot, and must not make the reader forget it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsettled: Option<String>,
}

versioned!(Seen, "recount.seen", 1);

impl Seen {
    /// What the publisher has signed about its histories.
    pub fn seals(&self) -> impl Iterator<Item = Seal> {
        let notes = self.unsettled.iter().chain([&self.checkpoint]);
        notes.filter_map(|note| seal_of(&open_checkpoint(note.as_bytes(), &self.key)?))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Trust {
    /// The verifier key that must have signed. Without it, the key seen before; failing that, any.
    pub pinned_key: Option<String>,
    pub seen: Option<Seen>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LogStatus {
    Verified,
    /// The index is not signed, and was not expected to be. That is no failure.
    Unsigned,
    /// A tile could not be fetched.
    Unavailable,
    WrongKey,
    BadSignature,
    /// The signed log does not end with this publication and the one before it.
    NotIncluded,
    /// The log is shorter than when it was last seen.
    Rollback,
    /// The log does not continue the one that was last seen.
    Rewritten,
}

impl LogStatus {
    pub fn is_refusal(self) -> bool {
        !matches!(self, Self::Verified | Self::Unsigned | Self::Unavailable)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LogReport {
    pub status: LogStatus,
    /// What was found, and what it does and does not show. Safe to display.
    pub message: String,
    /// The file at fault.
    pub file: Option<String>,
    /// What to remember for the next check. Present only if this one verified.
    pub seen: Option<Seen>,
}

impl LogReport {
    fn new(status: LogStatus, file: &str, message: impl AsRef<str>) -> Self {
        let file =
            (!matches!(status, LogStatus::Verified | LogStatus::Unsigned)).then(|| file.to_owned());
        Self { status, message: visible(message.as_ref()).into_owned(), file, seen: None }
    }
}

impl From<ReadError> for LogReport {
    fn from(error: ReadError) -> Self {
        let on_the_way =
            matches!(error, ReadError::Unavailable { cause: Unavailable::Failed(_), .. });
        Self::new(
            if on_the_way { LogStatus::Unavailable } else { LogStatus::NotIncluded },
            error.file(),
            error.to_string(),
        )
    }
}

/// `publication` is the current one, from [`Publication::open`].
pub async fn check<F: Files>(publication: &Publication<'_, F>, trust: &Trust) -> LogReport {
    let binds = |seen: &&Seen| {
        let is_same = publication.log.as_ref().is_some_and(|log| log.key == seen.key);
        (is_same || seen.key.split('+').next() != Some(DEMO_LOG))
            && trust.pinned_key.as_ref().is_none_or(|pinned| *pinned == seen.key)
    };
    let seen = trust.seen.as_ref().filter(binds);
    let expected = trust.pinned_key.as_ref().or(seen.map(|seen| &seen.key));
    let whose = if trust.pinned_key.is_some() { "the pinned key" } else { "the key seen before" };
    let refuse = |status, message: String| LogReport::new(status, INDEX_FILE, message);
    let log = match (&publication.log, expected) {
        (None, None) => {
            let message = "This index is not signed, so nothing shows that its past was not rewritten. No score depends on that.";
            return LogReport::new(LogStatus::Unsigned, INDEX_FILE, message);
        }
        (None, Some(key)) => {
            return refuse(
                LogStatus::WrongKey,
                format!("This index is not signed, and should be, by {whose}: {key}"),
            );
        }
        (Some(log), Some(key)) if log.key != *key => {
            return refuse(
                LogStatus::WrongKey,
                format!("This index is signed by {}, and not by {whose}: {key}", log.key),
            );
        }
        (Some(log), _) => log,
    };
    let Some(checkpoint) = open_checkpoint(log.checkpoint.as_bytes(), &log.key) else {
        return refuse(
            LogStatus::BadSignature,
            format!("The checkpoint in {INDEX_FILE} is not signed by the index's key."),
        );
    };
    let earlier = seen.and_then(|seen| open_checkpoint(seen.checkpoint.as_bytes(), &seen.key));
    if let Err(report) = check_proofs(publication, &checkpoint, earlier.as_ref()).await {
        return report;
    }
    let root = &publication.root;
    let sealed = Behaviour::of(root.engine).keeps_whole_history.then_some(root.sequence);
    if seal_of(&checkpoint).map(|seal| seal.sequence) != sealed
        || checkpoint.size() - 1 > root.sequence
    {
        let message = "The checkpoint does not seal this publication's histories, or the publication's number does not fit the log.";
        return refuse(LogStatus::NotIncluded, message.to_owned());
    }
    let unsettled = seen.and_then(|seen| {
        let is_left_behind = seen.checkpoint != log.checkpoint && seen.seals().next().is_some();
        seen.unsettled.clone().or_else(|| is_left_behind.then(|| seen.checkpoint.clone()))
    });
    verified(log, &checkpoint, (earlier.as_ref(), unsettled), expected.map(|_| whose))
}

async fn check_proofs<F: Files>(
    publication: &Publication<'_, F>,
    checkpoint: &Checkpoint,
    earlier: Option<&Checkpoint>,
) -> Result<(), LogReport> {
    let (size, hash) = (checkpoint.size(), *checkpoint.hash());
    if let Some(earlier) = earlier.filter(|earlier| earlier.size() > size) {
        let message = format!(
            "The log has gone back from {} entries to {size}: this is an older state than was seen before.",
            earlier.size()
        );
        return Err(LogReport::new(LogStatus::Rollback, INDEX_FILE, message));
    }
    let roots = [Some(publication.digest), publication.root.previous];
    let is_included = |hashes: &Hashes| {
        let holds = |(position, root): (u64, Option<_>)| {
            let proof = prove_record(size, position, hashes);
            root.zip(proof.ok()).is_some_and(|(root, proof)| {
                check_record(&proof, size, hash, position, record_hash(&entry(&root))).is_ok()
            })
        };
        (0..size).rev().zip(roots).filter(|&pair| !holds(pair)).count() == 0
    };
    let continues = |hashes: &Hashes| {
        earlier.is_none_or(|earlier| {
            let proof = prove_tree(size, earlier.size(), hashes);
            proof.is_ok_and(|proof| {
                check_tree(&proof, size, hash, earlier.size(), *earlier.hash()).is_ok()
            })
        })
    };
    let wanted = Hashes::default();
    let _ = (is_included(&wanted), continues(&wanted));
    let hashes = wanted.fetch(publication.files(), size).await?;
    if !is_included(&hashes) {
        let tile = Place::new(Some(0), (size - 1) / WIDTH, size).path();
        let message = format!(
            "By {tile}, the signed log does not end with this publication and the one before it."
        );
        return Err(LogReport::new(LogStatus::NotIncluded, &tile, message));
    }
    if !continues(&hashes) {
        let message = "The log does not continue the checkpoint that was seen before: its past was rewritten.";
        return Err(LogReport::new(LogStatus::Rewritten, INDEX_FILE, message));
    }
    Ok(())
}

fn verified(
    log: &SignedLog,
    checkpoint: &Checkpoint,
    (earlier, unsettled): (Option<&Checkpoint>, Option<String>),
    key: Option<&str>,
) -> LogReport {
    let key = key.unwrap_or("a key that is trusted on first use");
    let past = match earlier {
        Some(earlier) => {
            format!("It continues the checkpoint seen before, at entry {}.", earlier.size())
        }
        None => "No earlier checkpoint was seen, so a rewritten past would show only from now on."
            .to_owned(),
    };
    let demo = match checkpoint.origin() {
        DEMO_LOG => " This is a demo's log, so another key at this address will not be refused.",
        _ => "",
    };
    let message = format!(
        "Entry {} of the log {}, signed by {key}. {past}{demo}",
        checkpoint.size(),
        checkpoint.origin()
    );
    let seen = Seen {
        format: Format::default(),
        key: log.key.clone(),
        checkpoint: log.checkpoint.clone(),
        unsettled,
    };
    LogReport { seen: Some(seen), ..LogReport::new(LogStatus::Verified, INDEX_FILE, message) }
}
