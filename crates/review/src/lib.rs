//! The worksheet of a private trust review: its record, its rubric and its decision.
//!
//! A review is a TOML file. [`edit::start`] writes one, [`edit::apply`] turns its text into new
//! text, [`record::Review::parse`] reads it, and [`decision::assess`] says where it stands.

pub mod answers;
pub mod capture;
pub mod decision;
pub mod edit;
mod error;
mod grant;
mod intake;
pub mod metrics;
mod outcome;
mod prefill;
pub mod recheck;
pub mod record;
pub mod report;
mod rewrite;
pub mod rubric;
pub mod sign_in;
pub mod together;

pub use error::Error;
pub use grant::allowlist_entry;
pub use prefill::Sources;
