//! How the package manager reaches a registry, though it cannot read the user's settings.

use std::path::Path;

use recount_collect::{Reach, RegistryAccess, Settings};
use recount_config::Fetch;
use recount_dossier::entry::{PackageRef, Registry};
use recount_wording::describe;
use url::Url;

use super::Job;
use crate::error::Error;
use crate::jail::Jail;
use crate::view::Access;

const PROXIES: [&str; 8] = [
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "NO_PROXY",
    "no_proxy",
];
const CERTIFICATES: [&str; 4] =
    ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE"];

/// The default registry comes first. A flag decides, then the launch, then the user's settings.
pub(super) fn choose(
    fetch: &Fetch,
    package: &PackageRef,
    Settings { network, sources, .. }: &Settings,
) -> Result<Vec<RegistryAccess>, String> {
    if network.offline {
        return Err("that needs the registry; leave out --offline".into());
    }
    let mut chosen = sources.access(package.registry());
    if let Some(index) = &fetch.index {
        let index = Url::parse(index).map_err(|_| "the launch's registry is not a URL")?;
        let is_same = |it: &RegistryAccess| {
            it.url.as_str().trim_end_matches('/') == index.as_str().trim_end_matches('/')
        };
        // The user's own comes with its credential.
        if !chosen.as_ref().is_ok_and(|all| all.first().is_some_and(is_same)) {
            let mut sources = sources.clone();
            match package.registry() {
                Registry::Npm => sources.npm_registry.get_or_insert(index),
                Registry::Pypi => sources.pypi_index.get_or_insert(index),
            };
            chosen = sources.access(package.registry());
        }
    }
    let chosen = chosen.map_err(|fault| describe(&fault))?;
    if network.reach == Reach::LoopbackOnly && chosen.iter().any(|it| !it.is_loopback) {
        return Err("its registry is not on this machine; leave out --loopback-only".into());
    }
    Ok(chosen)
}

impl Job<'_> {
    /// The workshop, with the network and the user's proxies and certificates.
    pub(super) fn online(&self, server: &Jail) -> Result<Jail, Error> {
        let mut jail = self.workshop(server);
        jail.network = true;
        let set = |names: &'static [&str]| {
            names.iter().filter_map(|name| Some((*name, self.host.variable(name)?)))
        };
        if self.settings.network.reach != Reach::LoopbackOnly {
            set(&PROXIES).try_for_each(|(name, value)| jail.set(name, value))?;
        }
        for (name, file) in set(&CERTIFICATES) {
            let file =
                jail.view.show(&self.host.working_folder.join(Path::new(file)), Access::Read);
            file.into_iter().try_for_each(|file| jail.set(name, file.to_string_lossy()))?;
        }
        if !self.settings.network.ca_pem.is_empty() {
            let file = jail.scratch.join("certificates.pem");
            let own = set(&CERTIFICATES).filter_map(|(_, file)| std::fs::read(file).ok());
            let all: Vec<_> = own.chain(self.settings.network.ca_pem.iter().cloned()).collect();
            std::fs::write(&file, all.join(&b'\n'))?;
            jail.view.show(&file, Access::Read);
            CERTIFICATES.iter().try_for_each(|name| jail.set(name, file.to_string_lossy()))?;
        }
        Ok(jail)
    }
}
