//! Where the package registries, the MCP Registry and the advisories are. A package registry's
//! address is always the user's own setting, looked for only when a package needs it.

mod access;
mod address;
mod defaults;
mod environment;
mod locator;
mod managers;
mod npm;
mod pypi;
mod upstream;

pub use self::access::RegistryAccess;
pub(crate) use self::address::Address;
pub use self::environment::Environment;
pub use self::locator::{Osv, Sources};
pub(crate) use self::upstream::Upstream;
