//! The user's registries, for a package manager that cannot read the user's settings.

use recount_dossier::entry::Registry;
use recount_method::Fault;
use url::Url;

use super::locator::{Locator, Sources};
use crate::client::is_loopback_host;

/// Not `Debug`, so that the credential cannot be printed by accident.
pub struct RegistryAccess {
    /// Such as `@tides`. Without one, it serves every other package.
    pub scope: Option<String>,
    /// Has no credential, and ends in a slash.
    pub url: Url,
    /// The `Authorization` header.
    pub authorization: Option<String>,
    pub is_loopback: bool,
}

impl Sources {
    /// The default registry, then that of each npm scope which has its own.
    pub fn access(&self, registry: Registry) -> Result<Vec<RegistryAccess>, Fault> {
        let locator = Locator::new(self.clone());
        let access = |scope: Option<String>| {
            let name = scope.as_ref().map(|scope| format!("{scope}/")).unwrap_or_default();
            let address = locator.registry(registry, &name)?;
            Ok(RegistryAccess {
                scope,
                is_loopback: is_loopback_host(&address.base),
                url: address.base,
                authorization: address.authorization,
            })
        };
        let scopes = if registry == Registry::Npm { locator.npm_scopes() } else { Vec::new() };
        std::iter::once(None).chain(scopes.into_iter().map(Some)).map(access).collect()
    }
}
