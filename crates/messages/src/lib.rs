//! What the site asks of the verifier in its worker, and what it gets back. Both ends use these
//! types, so a change to one end that the other lacks does not compile.
//!
//! The site reads them in its own download, so they hold no rule of the method.

pub mod audit;
pub mod calls;
pub mod edit;
pub mod verify;
pub mod worksheet;
