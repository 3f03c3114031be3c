//! What verifying downloads in a browser, a worker or Node.

mod provenance;
mod remote;

pub use self::provenance::settle;
pub use self::remote::Remote;
