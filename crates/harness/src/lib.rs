//! The world's side of a runtime test. It makes the canaries, performs a script's steps and writes
//! down the replies. It judges nothing: results follow from the transcript, in `recount-runtime`.

mod bench;
mod draft;
mod folder;
mod listeners;
mod redact;
mod replies;
mod safety;
mod stage;

pub use self::bench::{Bench, Pending};
pub use self::draft::draft;
pub use self::safety::{check_plan, needs_listeners, without_secrets};
pub use self::stage::Stage;
