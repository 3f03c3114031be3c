//! Holding a live MCP conversation to an approval.
//!
//! [`admit`] decides whether a server may start at all, and gives its [`Policy`]. A [`Session`] is
//! then told of each message and of the time, and answers with [`Action`]s. It has no clock,
//! network, files or randomness of its own.

mod action;
mod admission;
mod catalog;
mod headers;
mod message;
mod policy;
mod session;
mod template;

pub use self::action::{Action, Outcome, Outgoing, Row};
pub use self::admission::{Applicant, Target, admit};
pub use self::headers::call_headers;
pub use self::message::is_response;
pub use self::policy::{Pins, Policy};
pub use self::session::{Session, Settings};

/// The longest message in either direction.
pub const MAX_MESSAGE_BYTES: usize = 128 << 20;
