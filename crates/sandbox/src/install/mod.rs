//! Installing what a runner would fetch. The package manager has the network and runs none of the
//! packages' code; that code runs only after the check of its hash, and without the network.

mod npm;
mod pypi;
mod registries;
mod step;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use recount_collect::{Environment, RegistryAccess, Settings};
use recount_config::{Fetch, Launch, NotInstallable, Wanted};
use recount_dossier::entry::{PackageRef, Registry};
use recount_identity::ServerId;

use crate::Request;
use crate::error::Error;
use crate::jail::Jail;
use crate::programs;
use crate::view::Access;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    /// With its exact version.
    pub package: ServerId,
    /// Of the archive, as a review writes it.
    pub integrity: String,
    /// Whether there was a reviewed hash to hold that against.
    pub checked: bool,
}

/// One install, into `folder`.
struct Job<'a> {
    fetch: &'a Fetch,
    /// The package that serves, among those that are fetched.
    own: (&'a Wanted, PackageRef),
    folder: PathBuf,
    host: &'a Environment,
    registries: Vec<RegistryAccess>,
    reviewed: &'a BTreeSet<String>,
    settings: &'a Settings,
}

/// Shows the install in the `server`'s jail, read-only, and gives the program to start.
pub fn install(
    fetch: &Fetch,
    server: &mut Jail,
    request: &Request,
    settings: &Settings,
) -> Result<(String, Installed), Error> {
    let subject = Launch { command: request.command.clone(), ..Launch::default() }.subject();
    let serves = |it: &&Wanted| subject.as_ref().is_some_and(|id| id.same_family(&it.package.id()));
    let own = fetch.packages.iter().find(serves).or(fetch.packages.first());
    let own = own.and_then(|own| Some((own, own.package.id().package()?.clone())));
    let own = own.ok_or(NotInstallable::Source)?;
    let registries = registries::choose(fetch, &own.1, settings)
        .map_err(|cause| Error::Install { package: own.1.to_string(), cause })?;
    let job = Job {
        fetch,
        own,
        folder: server.scratch.join("install"),
        host: &settings.sources.environment,
        registries,
        reviewed: &request.integrity,
        settings,
    };
    std::fs::create_dir(&job.folder)?;
    server.network = request.network;
    let (programs, name, installed) = match job.own.1.registry() {
        Registry::Npm => npm::install(&job, server)?,
        Registry::Pypi => pypi::install(&job, server)?,
    };
    server.view.show(&job.folder, Access::Read);
    server.view.program_folders.insert(0, programs);
    Ok((name, installed))
}

impl Job<'_> {
    fn failed(&self, cause: impl Into<String>) -> Error {
        Error::Install { package: self.own.1.to_string(), cause: cause.into() }
    }

    /// Shows one of this machine's programs to the installer and the server.
    fn tool(&self, jail: &mut Jail, path: Option<PathBuf>, name: &str) -> Result<PathBuf, Error> {
        let path = path.filter(|path| programs::show(&mut jail.view, self.host, path));
        path.ok_or_else(|| self.failed(format!("that needs {name}; install it")))
    }

    /// The server's jail, in which the install can be written to.
    fn workshop(&self, server: &Jail) -> Jail {
        let mut jail = server.clone();
        jail.view.show(&self.folder, Access::Write);
        jail.working_folder.clone_from(&self.folder);
        jail
    }

    fn check(&self, version: &str, integrity: String) -> Result<Installed, Error> {
        let package = PackageRef::new(self.own.1.registry(), self.own.1.name(), version);
        let package = package.filter(|it| it.exact_version().is_some()).map(ServerId::Package);
        let package = package.ok_or_else(|| self.failed("its version cannot be read"))?;
        let checked = !self.reviewed.is_empty();
        if checked && !self.reviewed.contains(&integrity) {
            return Err(Error::Integrity { package: package.to_string(), found: integrity });
        }
        Ok(Installed { package, integrity, checked })
    }

    /// The path of a program that a package has put in `folder`, or else Node's name.
    fn program(&self, folder: &Path, name: &str) -> Result<String, Error> {
        let own = Some(folder.join(name)).filter(|path| !name.contains('/') && path.is_file());
        let own = own.map(|path| path.to_string_lossy().into_owned());
        let missing = || {
            let name = recount_secrets::shown(name);
            self.failed(format!("it has no program `{name}`; name one after --package or --from"))
        };
        own.or_else(|| (name == "node").then(|| name.to_owned())).ok_or_else(missing)
    }
}
