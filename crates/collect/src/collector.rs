//! One recorded outcome for every source that an entry calls for.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::FutureExt as _;
use recount_base::{Digest, Time};
use recount_dossier::collection::{Collection, Continuity};
use recount_dossier::entry::Entry;
use recount_dossier::receipt::{
    Attempt, Definitions, Discovery, Endpoint, Inside, PublisherPage, Receipt, Receipts,
    RegistryLookup, Release, ReleaseLookup, SecurityContact, Times, Vantage,
};
use recount_dossier::{Subject, plan};
use recount_method::edition::Limits;
use recount_method::{Cohort, Fault, Reason, Rulebook, Source};
use recount_tree::Tree;
use serde_json::Value;
use url::Url;

use crate::client::{Cache, Client, Network, Permits, Request, SetupError, Visit};
use crate::pages::Reader;
use crate::sources::{Sources, Upstream};
use crate::{contact, discovery, first_engine, inside, listing, mcp, package};

/// How receipts name their collector.
pub(crate) const COLLECTOR: &str = concat!("recount/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub network: Network,
    pub sources: Sources,
    /// Use the edition's wide limits, and ask for tools even when they are not advertised.
    pub wide: bool,
}

/// Cheap to clone. Use one for a whole run and no longer: it shares its limits on hosts, and
/// fetches each address once.
#[derive(Clone)]
pub struct Collector {
    pub(crate) rulebook: &'static Rulebook,
    pub(crate) client: Client,
    pub(crate) upstream: Upstream,
    listings: Arc<listing::Listings>,
    pub(crate) run: Arc<inside::Run>,
    pub(crate) keys: inside::Keys,
    pub(crate) lock: Option<Arc<Tree>>,
    wide: bool,
}

/// A receipt that is not yet bound, because a package's subject is known only after its look-up.
struct Seen<T>(BTreeSet<Vantage>, T);

impl<T> Seen<T> {
    fn on(visit: &Visit, observed: T) -> Self {
        Self(visit.vantage(), observed)
    }

    fn bind(self, subject: Digest) -> Receipt<T> {
        Receipt { collector: COLLECTOR.to_owned(), subject, vantage: self.0, observed: self.1 }
    }
}

impl Collector {
    pub fn new(
        rulebook: &'static Rulebook,
        settings: Settings,
        cache: Cache,
    ) -> Result<Self, SetupError> {
        let client = Client::new(settings.network, cache)?;
        let upstream = Upstream::new(client.clone(), settings.sources, &rulebook.method().limits);
        Ok(Self {
            rulebook,
            client,
            upstream,
            listings: Arc::default(),
            run: Arc::default(),
            keys: inside::Keys::default(),
            lock: None,
            wide: settings.wide,
        })
    }

    /// Takes a user's lock file or SBOM for a package's dependencies, and resolves none.
    #[must_use]
    pub fn with_lock(self, lock: Option<Tree>) -> Self {
        Self { lock: lock.map(Arc::new), ..self }
    }

    /// With the same settings, for another run: it has no connection or reply of this one's.
    pub fn afresh(&self) -> Self {
        let client = self.client.afresh();
        let upstream = self.upstream.with_client(client.clone());
        Self { client, upstream, listings: Arc::default(), run: Arc::default(), ..self.clone() }
    }

    /// A text file at a customary address, such as `llms.txt`, on a host that the entry permits.
    pub async fn text_file(&self, entry: &Entry, url: Url) -> Result<String, Fault> {
        let limits = &self.rulebook.method().limits;
        let request = Request::get(url, limits.page).redirects(limits.redirects);
        let visit = self.client.visit(Permits::of(entry));
        let request = request.accept("text/markdown, text/plain").guessed().obeying_robots();
        let document = visit.fetch(request).await?;
        Ok(String::from_utf8_lossy(&document.body).into_owned())
    }

    /// The latest version of one server, as the MCP Registry gives it.
    pub async fn registry_server(&self, name: &str) -> Result<Value, Fault> {
        listing::server(&self.upstream, name).await
    }

    /// The latest version of every server in the MCP Registry, from a `cursor` on. `take` gets each
    /// page's elements as the registry gives them, and the cursor from which to go on after a fault.
    pub async fn registry_servers(
        &self,
        cursor: Option<String>,
        take: impl FnMut(Vec<Value>, Option<&str>),
    ) -> Result<(), Fault> {
        listing::servers(&self.upstream, &self.upstream.visit(), cursor, take).await
    }

    /// Never fails: what could not be read is recorded with its reason. Advisories are a step of
    /// their own, and comparing with earlier collections is the store's work.
    pub async fn collect(
        &self,
        entry: &Entry,
        previous: Option<&Collection>,
        now: Time,
    ) -> Collection {
        let cache = self.client.cache().clone();
        let reader = Reader { rulebook: self.rulebook, entry: Arc::new(entry.clone()), cache };
        let job = Job { collector: self, entry, permits: Permits::of(entry), reader };
        // Boxed, because thousands of these futures may be alive at once.
        let ((subject, mut receipts), hosted, docs, publisher_page) = tokio::join!(
            job.identity(previous, now).boxed(),
            job.endpoint().boxed(),
            job.reader.documentation(|| job.visit()).boxed(),
            job.publisher_page().boxed(),
        );
        let mut definitions = None;
        if let Some((endpoint, discovery, listed)) = hosted {
            receipts.endpoint = Some(endpoint.bind(subject));
            receipts.discovery = Some(discovery.bind(subject));
            definitions = listed;
        }
        receipts.docs = Vec::from_iter(
            docs.listed.into_iter().map(|(visit, page)| Seen::on(&visit, page).bind(subject)),
        );
        receipts.linked = Vec::from_iter(
            docs.linked.into_iter().map(|(visit, page)| Seen::on(&visit, page).bind(subject)),
        );
        receipts.publisher_page = publisher_page.map(|page| page.bind(subject));
        if !self.rulebook.method().behaviour().extends_receipts {
            first_engine::restate(&mut receipts);
        }
        let (mut times, continuity) = (Times::all_at(now), Continuity::default());
        // After a digest conflict the release and its README are the earlier readings, which were
        // not confirmed now.
        let conflicts = receipts.release.as_ref().is_some_and(|r| !r.observed.conflicts.is_empty());
        if let Some(previous) = previous.filter(|_| conflicts) {
            times.kept.insert(Source::Release, previous.times.of(Source::Release));
            let earlier = previous.receipts.readme.as_ref().filter(|r| r.subject == subject);
            if let Some((readme, earlier)) = receipts.readme.as_mut().zip(earlier) {
                readme.clone_from(earlier);
                times.kept.insert(Source::Readme, previous.times.of(Source::Readme));
            }
        }
        let mut entry = entry.clone();
        entry.artifacts.retain(|_| self.rulebook.method().behaviour().publishes_test_artifacts);
        Collection { entry, receipts, times, definitions, continuity }
    }
}

struct Job<'a> {
    collector: &'a Collector,
    entry: &'a Entry,
    permits: Permits,
    reader: Reader,
}

impl Job<'_> {
    fn visit(&self) -> Visit {
        self.collector.client.visit(self.permits.clone())
    }

    fn limits(&self) -> &'static Limits {
        &self.collector.rulebook.method().limits
    }

    /// The release, which settles the subject, and the sources that it may point to.
    async fn identity(&self, previous: Option<&Collection>, now: Time) -> (Digest, Receipts) {
        let (visit, mut receipts) = (self.visit(), Receipts::default());
        let earlier = previous.and_then(|previous| previous.receipts.release.as_ref());
        let (lookup, mut markdown, places) = match &self.entry.package {
            Some(package) => {
                let (upstream, earlier) = (&self.collector.upstream, earlier.map(|r| &r.observed));
                let is_same = |it: &&Collection| {
                    it.subject().advisory_key()
                        == format!("{}:{}", package.registry(), package.name())
                };
                let baselines = previous.filter(is_same).map(inside::baselines).unwrap_or_default();
                let reading = package::look_up(upstream, &visit, package, earlier, baselines).await;
                (Some(reading.lookup), reading.readme, reading.places)
            }
            None => (None, Err(Reason::NoPackage.into()), package::Places::default()),
        };
        let subject = Subject::of(self.entry, lookup.as_ref()).digest();
        if let Some(lookup) = &lookup {
            let kept = previous.and_then(|previous| previous.receipts.inside.as_ref());
            let kept = kept.filter(|kept| kept.subject == subject).map(|kept| &kept.observed);
            let inside = self.inside((lookup, places), kept, &mut markdown, now).boxed().await;
            receipts.inside = inside.map(|inside| inside.bind(subject));
        }
        receipts.release = lookup.map(|lookup| Seen::on(&visit, lookup).bind(subject));
        let readme = async {
            let reading =
                (self.entry.cohort != Cohort::Hosted).then(|| self.reader.readme(markdown));
            Some(Seen::on(&visit, reading?.await))
        };
        let release = receipts.release.as_ref().and_then(|r| r.observed.outcome.content());
        let (readme, listing, contact) = tokio::join!(
            readme,
            self.listing(plan::registry_name(self.entry, &receipts)),
            self.contact(release, now),
        );
        receipts.readme = readme.map(|readme| readme.bind(subject));
        receipts.registry_listing = listing.map(|listing| listing.bind(subject));
        receipts.security_contact = Some(contact.bind(subject));
        (subject, receipts)
    }

    async fn inside(
        &self,
        (lookup, places): (&ReleaseLookup, package::Places),
        kept: Option<&Inside>,
        readme: &mut Result<String, Fault>,
        now: Time,
    ) -> Option<Seen<Inside>> {
        let (collector, package) = (self.collector, &lookup.package);
        let is_wanted = collector.rulebook.method().behaviour().looks_inside
            && self.entry.cohort != Cohort::Hosted;
        let (release, visit) =
            (lookup.outcome.content().filter(|_| is_wanted)?, &collector.upstream.visit());
        let inside = if lookup.conflicts.is_empty() {
            let look = inside::Look {
                collector,
                visit,
                registry: package.registry(),
                name: package.name(),
                now,
            };
            look.inside((release, places), kept, readme).await
        } else {
            // The registry now serves other bytes than the subject's.
            kept.cloned().unwrap_or_else(|| Inside::unread(Reason::DigestConflict.into()))
        };
        Some(Seen::on(visit, inside))
    }

    async fn listing(&self, name: Option<&str>) -> Option<Seen<RegistryLookup>> {
        let visit = self.visit();
        let lookup = self.collector.listings.look_up(&self.collector.upstream, &visit, name?).await;
        Some(Seen::on(&visit, lookup))
    }

    async fn contact(
        &self,
        release: Option<&Release>,
        now: Time,
    ) -> Seen<Vec<Attempt<SecurityContact>>> {
        let visit = self.visit();
        let attempts =
            contact::find(&visit, self.entry, release, self.collector.rulebook.method(), now).await;
        Seen::on(&visit, attempts)
    }

    async fn endpoint(&self) -> Option<(Seen<Endpoint>, Seen<Discovery>, Option<Definitions>)> {
        let url = self.entry.endpoint.as_ref().filter(|_| self.entry.cohort == Cohort::Hosted)?;
        let (visit, limits, wide) = (&self.visit(), self.limits(), self.collector.wide);
        let mcp = if wide { limits.mcp_wide } else { limits.mcp };
        let bounds = mcp::Bounds { mcp, json: limits.json(), wide };
        let (endpoint, definitions) =
            mcp::observe(mcp::Target { visit, url, credentials: None }, bounds).await;
        let endpoint = Seen::on(visit, endpoint);
        let permit_issuers = self.entry.permit.issuers;
        let search = discovery::Search { visit, endpoint: url, limits, permit_issuers };
        let discovery = search.run(&endpoint.1).await;
        Some((endpoint, Seen::on(visit, discovery), definitions))
    }

    async fn publisher_page(&self) -> Option<Seen<Attempt<PublisherPage>>> {
        let (url, visit) = (self.entry.publisher.as_ref()?.page.as_ref()?, self.visit());
        let attempt = self.reader.publisher_page(&visit, url).await;
        Some(Seen::on(&visit, attempt))
    }
}
