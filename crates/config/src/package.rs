//! A runner's argument, read as the package that it fetches.

use std::fmt;

use recount_dossier::entry::{self, PackageRef};
use recount_identity::{Artifact, ArtifactKind, ServerId};
use recount_secrets::{has_key, host_has_key, redact_url};

use crate::gap::Gap;

/// Where code is fetched from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Registry {
    Npm,
    Pypi,
    Docker,
    Git,
    /// A tarball or wheel at a URL.
    Archive,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    pub registry: Registry,
    /// The real name behind any alias. PyPI's are normalised; Git's and archives' are URLs.
    pub name: String,
    /// A version, range, tag or Git reference. An image's may be `tag`, `sha256:…` or `tag@sha256:…`.
    pub version: Option<String>,
    /// Whether `version` can mean only one thing: a full version, a digest or a whole commit hash.
    pub exact: bool,
    /// The registry that replaces the default one. There, the name may belong to anyone.
    pub index: Option<String>,
}

impl Package {
    /// Refuses names that no registry has, which keeps a misplaced secret out of the results.
    pub(super) fn named(
        registry: Registry,
        name: &str,
        version: Option<&str>,
        exact: bool,
    ) -> Result<Self, Gap> {
        let is_docker = registry == Registry::Docker;
        let is_allowed =
            |c: char| c.is_alphanumeric() || "@/-_.".contains(c) || is_docker && c == ':';
        // A private image registry's host often holds an account number.
        let (host, path) = name.split_once('/').filter(|_| is_docker).unwrap_or(("", name));
        let holds_key = host_has_key(host) || has_key(path);
        if !(1..=214).contains(&name.len()) || !name.chars().all(is_allowed) || holds_key {
            return Err(Gap::Package);
        }
        let is_version = |version: &&str| {
            (1..=200).contains(&version.len())
                && version
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || ".-_+*^~<>=!|, :@".contains(c))
                && (exact || !has_key(version))
        };
        let version = version.filter(is_version).map(str::to_owned);
        let exact = exact && version.is_some();
        Ok(Self { registry, name: name.to_owned(), version, exact, index: None })
    }

    pub fn id(&self) -> ServerId {
        let version = self.version.as_deref().unwrap_or_default();
        let package =
            |registry| PackageRef::new(registry, &self.name, version).map(ServerId::Package);
        let artifact = |kind| Artifact::new(kind, &self.reference()).map(ServerId::Artifact);
        let id = match self.registry {
            Registry::Npm => package(entry::Registry::Npm),
            Registry::Pypi => package(entry::Registry::Pypi),
            Registry::Docker => artifact(ArtifactKind::Image),
            Registry::Git => artifact(ArtifactKind::Git),
            Registry::Archive => artifact(ArtifactKind::Archive),
        };
        id.unwrap_or_else(|| ServerId::Misnamed(self.to_string()))
    }

    /// The name with its version, as in `tides@1.2.3` or `tides:1.2@sha256:…`.
    fn reference(&self) -> String {
        match &self.version {
            Some(tag) if self.registry == Registry::Docker && !tag.starts_with("sha256:") => {
                format!("{}:{tag}", self.name)
            }
            Some(version) => format!("{}@{version}", self.name),
            None => self.name.clone(),
        }
    }

    /// A Git repository or an archive.
    pub(super) fn at_url(url: &str, reference: Option<&str>) -> Result<Self, Gap> {
        if url.starts_with("file:") || url.starts_with("git+file:") {
            return Err(Gap::LocalCode);
        }
        let is_git = url.starts_with("git") || url.ends_with(".git") || reference.is_some();
        let url = redact_url(url.trim_start_matches("git+"));
        url.host.ok_or(Gap::Package)?;
        let exact = reference.is_some_and(|commit| is_hex(commit, 40) || is_hex(commit, 64));
        let is_plain = |reference: &&str| {
            reference.chars().all(|c| c.is_ascii_alphanumeric() || "./-_".contains(c))
                && (exact || !has_key(reference))
        };
        Ok(Self {
            registry: if is_git { Registry::Git } else { Registry::Archive },
            name: url.text,
            version: reference.filter(is_plain).map(str::to_owned),
            exact,
            index: None,
        })
    }
}

pub(super) fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Npm => "npm",
            Self::Pypi => "pypi",
            Self::Docker => "docker",
            Self::Git => "git",
            Self::Archive => "archive",
        })
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.registry, self.reference())
    }
}
