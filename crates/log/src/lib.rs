//! The signed, append-only log of an index's publications: C2SP signed notes, checkpoints and tiles,
//! as static files. Each entry is one root's digest. No score depends on it.

mod audit;
mod check;
mod key;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;

pub use self::audit::audit;
pub use self::check::{DEMO_LOG, LogReport, LogStatus, Seen, Trust, check};
pub use self::key::{BadKey, SigningKey, is_verifier_key, open_note};
pub use self::tree::Tree;

pub const LOG_FOLDER: &str = "log";
/// A copy of the checkpoint in `index.json`, where C2SP clients and witnesses look for it.
pub const CHECKPOINT_FILE: &str = "log/checkpoint";

fn entry(root: &recount_base::Digest) -> Vec<u8> {
    format!("{root}\n").into_bytes()
}
