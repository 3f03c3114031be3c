//! Whether a package has moved on from a release.

use recount_dossier::entry::{PackageRef, Registry};
use recount_method::{Fault, Reason};

use crate::collector::Collector;
use crate::package;

impl Collector {
    /// The version that an unpinned install would get, if it is later than that of `release`.
    pub async fn newer_release(&self, release: &PackageRef) -> Result<Option<String>, Fault> {
        let Some(own) = release.exact_version() else { return Ok(None) };
        let unpinned = PackageRef::new(release.registry(), release.name(), "");
        let (unpinned, visit) = (unpinned.ok_or(Reason::ReleaseNotFound)?, self.upstream.visit());
        let reading = package::look_up(&self.upstream, &visit, &unpinned, None, Vec::new()).await;
        let latest = &reading.lookup.outcome.as_result().map_err(Fault::clone)?.version;
        let is_later = match release.registry() {
            Registry::Npm => is_after::<semver::Version>(latest, own),
            Registry::Pypi => is_after::<pep440_rs::Version>(latest, own),
        };
        Ok(is_later.then(|| latest.clone()))
    }
}

fn is_after<Version: std::str::FromStr + Ord>(this: &str, that: &str) -> bool {
    matches!((this.parse::<Version>(), that.parse::<Version>()), (Ok(this), Ok(that)) if this > that)
}
