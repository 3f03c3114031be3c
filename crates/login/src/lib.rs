//! Signing in to a hosted MCP server, keeping its tokens current, and testing how it treats them.
//! The index's collector does not depend on this crate. Every call here blocks.

mod assertion;
mod browser;
mod callback;
mod client;
mod flow;
mod grants;
mod http;
mod jwt;
mod server;
mod session;
mod store;
mod trials;

pub use self::client::{GivenClient, Secret};
pub use self::flow::{Outcome, Request, sign_in};
pub use self::session::{Session, sign_out};
pub use self::store::{Login, Slot, stored};
pub use self::trials::{OTHER_RESOURCE, given_token};

/// No message holds a secret.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Usage(String),
    /// The user said no, or a server did something that makes it unsafe to go on.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// In milliseconds.
fn clock() -> u64 {
    let elapsed = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(u64::MAX)
}

fn now() -> recount_base::Time {
    recount_base::Time::from_unix((clock() / 1000).cast_signed())
}

/// A server's text, short enough for a message.
fn brief(text: &str) -> String {
    recount_base::text::shorten(text, 160).into_owned()
}
