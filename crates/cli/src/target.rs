//! What a user asks to assess: a URL, a package, a provider file or a catalog ID.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use recount_base::Time;
use recount_catalog::{Catalog, read_entry};
use recount_collect::{AdvisoryRequest, Cache, permit_target};
use recount_dossier::Dossier;
use recount_dossier::advisory::{IncidentList, Needs};
use recount_dossier::entry::Entry;
use recount_identity::ServerId;
use recount_method::{Cohort, ProviderId, Rulebook};
use recount_secrets::redact_url;
use recount_tree::Tree;
use url::Url;

use crate::options::{CollectorArgs, runtime};
use crate::publications::is_url;

pub const DEFAULT_CATALOG: &str = "catalog";

#[derive(clap::Args, Clone, Default)]
pub struct TargetArgs {
    /// A documentation page to read too (repeatable)
    #[arg(long, value_name = "URL")]
    pub docs: Vec<String>,
    /// The catalog that holds IDs and incidents [default: ./catalog, if there is one]
    #[arg(long, value_name = "DIR")]
    pub catalog: Option<PathBuf>,
}

impl TargetArgs {
    /// Collects the target afresh, and assesses it at `now`.
    pub fn assess(
        &self,
        rulebook: &'static Rulebook,
        (target, lock): (&str, Option<Tree>),
        collector: &CollectorArgs,
        now: Time,
    ) -> Result<Dossier> {
        let listed = self.entry(rulebook, target)?;
        ensure!(
            lock.is_none() || listed.0.cohort != Cohort::Hosted,
            "--lock is for a package, and a hosted service's dependencies cannot be seen; leave it out"
        );
        Self::assess_entry(rulebook, listed, lock, collector, now)
    }

    pub fn assess_entry(
        rulebook: &'static Rulebook,
        (entry, incidents): (Entry, IncidentList),
        lock: Option<Tree>,
        collector: &CollectorArgs,
        now: Time,
    ) -> Result<Dossier> {
        let collector = collector.collector(rulebook, Cache::none())?.with_lock(lock);
        let collection = runtime()?.block_on(async {
            let mut collection = collector.collect(&entry, None, now).await;
            let (subject, needs) = (collection.subject(), Needs::of(&collection));
            let request = [AdvisoryRequest { subject, needs, id: entry.id }];
            for (receipt, checkpoint) in
                collector.advisories(&request, &incidents, now, &|| {}).await
            {
                (collection.receipts.advisories, collection.times.advisories) =
                    (Some(receipt), checkpoint);
            }
            collection
        });
        Ok(Dossier::assess(rulebook, collection, now))
    }

    pub fn entry(&self, rulebook: &Rulebook, target: &str) -> Result<(Entry, IncidentList)> {
        let (entry, catalog) = self.find(rulebook, target.trim())?;
        self.complete(rulebook, entry, catalog)
    }

    /// Nothing for a server of which there is no public evidence to collect.
    pub fn entry_of(
        &self,
        rulebook: &Rulebook,
        server: &ServerId,
    ) -> Result<Option<(Entry, IncidentList)>> {
        let entry = match server {
            ServerId::Package(package) => Entry::for_package(package.clone()),
            ServerId::Endpoint(it) if is_url(it.url()) && !it.hides_a_part() => {
                endpoint_entry(it.url())?
            }
            _ => return Ok(None),
        };
        self.complete(rulebook, entry, None).map(Some)
    }

    /// Adds what the flags give.
    fn complete(
        &self,
        rulebook: &Rulebook,
        mut entry: Entry,
        catalog: Option<Catalog>,
    ) -> Result<(Entry, IncidentList)> {
        for page in &self.docs {
            let page = public_url(page).context("--docs")?;
            if !entry.docs.contains(&page) {
                entry.docs.push(page);
            }
        }
        if let Some(problem) = recount_catalog::entry_problems(&entry, rulebook.method()).first() {
            bail!("{problem}");
        }
        let catalog = match (catalog, &self.catalog) {
            (None, Some(folder)) => Some(Catalog::load(folder, rulebook.method())?),
            (catalog, _) => catalog,
        };
        Ok((entry, catalog.map(|catalog| catalog.incidents).unwrap_or_default()))
    }

    /// The entry, and its catalog if one had to be read.
    fn find(&self, rulebook: &Rulebook, target: &str) -> Result<(Entry, Option<Catalog>)> {
        let lower = target.to_ascii_lowercase();
        if is_url(target) {
            return Ok((endpoint_entry(target)?, None));
        }
        if lower.starts_with("npm:") || lower.starts_with("pypi:") {
            return Ok((Entry::for_package(target.parse()?), None));
        }
        if Path::new(target).is_file() || lower.ends_with(".toml") {
            return Ok((read_entry(Path::new(target), rulebook.method())?, None));
        }
        let forms =
            "give an https:// URL, npm:NAME, pypi:NAME, a provider's .toml file or a catalog ID";
        let id: ProviderId =
            target.parse().map_err(|_| anyhow!("the target is not understood; {forms}"))?;
        let folder = self.catalog.as_deref().unwrap_or(Path::new(DEFAULT_CATALOG));
        ensure!(
            folder.is_dir(),
            "there is no catalog at {} to look {id} up in; pass --catalog DIR, or {forms}",
            folder.display()
        );
        let catalog = Catalog::load(folder, rulebook.method())?;
        match catalog.entries.iter().find(|entry| entry.id == id).cloned() {
            Some(entry) => Ok((entry, Some(catalog))),
            None => bail!("{}", not_in_catalog(&id, catalog.entries.iter().map(|it| &it.id))),
        }
    }
}

fn endpoint_entry(url: &str) -> Result<Entry> {
    let mut entry = Entry::for_endpoint(public_url(url)?);
    permit_target(&mut entry);
    Ok(entry)
}

pub fn not_in_catalog<'a>(id: &ProviderId, listed: impl Iterator<Item = &'a ProviderId>) -> String {
    let near: Vec<_> = listed
        .map(ProviderId::as_str)
        .filter(|other| other.contains(id.as_str()) || id.as_str().contains(other))
        .take(5)
        .collect();
    let remedy = if near.is_empty() {
        "`recount catalog add` adds one".to_owned()
    } else {
        format!("did you mean {}?", near.join(", "))
    };
    format!("the catalog has no provider {id}; {remedy}")
}

/// Results hold their URLs, so one with a secret in it is refused, and never repeated.
pub fn public_url(text: &str) -> Result<Url> {
    ensure!(is_url(text), "expected an https:// URL; `recount docs FILE` reads a saved page");
    let redacted = redact_url(text);
    ensure!(
        !redacted.had_secret,
        "the URL ({}) holds a credential, and only what anyone can see is assessed; remove it",
        redacted.text
    );
    let mut url = Url::parse(text).map_err(|error| anyhow!("the URL is not valid: {error}"))?;
    url.set_fragment(None);
    Ok(url)
}
