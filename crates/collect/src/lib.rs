//! The collector: all of Recount's network access. It records what anyone could see as receipts,
//! and knows no weights and no states. Only a private [`capture`] or a [`login`] runs a command,
//! sends a credential or calls a tool. The guard's [`client::relay`] carries a user's own
//! conversation, and makes no receipt.

mod advisories;
pub mod capture;
mod charset;
pub mod client;
mod collector;
mod contact;
mod discovery;
pub mod events;
pub mod first_engine;
mod health;
mod inside;
mod listing;
pub mod login;
mod mcp;
mod newer;
mod package;
mod pages;
mod sources;

pub use self::advisories::AdvisoryRequest;
pub use self::client::{
    Cache, GithubToken, Network, Patience, Reach, Resolve, SetupError, permit_target,
    registrable_domain,
};
pub use self::collector::{Collector, Settings};
pub use self::contact::{policy_contacts, read_security_txt};
pub use self::health::{SourceHealth, SourceKind};
pub use self::inside::{NotCompared, ReleaseDiff, conform};
pub use self::sources::{Environment, Osv, RegistryAccess, Sources};
