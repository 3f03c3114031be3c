//! What a provider's file can say. Every day is a day of the [`Calendar`].

mod mcp;
mod package;
mod tested;

use recount_dossier::entry::{Entry, Registry};
use serde::Deserialize;
use url::Url;

pub use self::mcp::{Access, Effect, Input, Mcp, OAuth, Tool};
pub use self::package::{Advisory, Package, Release};
pub use self::tested::Tested;
use crate::calendar::{Calendar, Days};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// When it is in the catalog.
    #[serde(default)]
    pub days: Days,
    /// When the index's operator leaves it out of full collections.
    pub paused: Option<Days>,
    /// The `Expires` day of the publisher domain's security.txt. Without one there is no such file.
    pub security_txt_expires: Option<i32>,
    /// When the index's operator includes it in the weekly review of incidents.
    pub incident_reviews: Option<Days>,
    /// Its name in the MCP Registry, if only its package says so and the entry does not.
    pub listed_as: Option<String>,
    pub entry: Entry,
    /// Its results and its artifact join the entry.
    pub tested: Option<Tested>,
    pub mcp: Option<Mcp>,
    pub oauth: Option<OAuth>,
    pub package: Option<Package>,
    #[serde(default)]
    pub pages: Vec<Page>,
    #[serde(default)]
    pub incidents: Vec<Incident>,
}

/// A page, or part of one: parts with the same URL are joined in order.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    pub url: Url,
    #[serde(default)]
    pub days: Days,
    /// Serves the text as it is, with this type. Otherwise it is Markdown, which is turned into a
    /// web page unless the URL ends in `.md`.
    pub content_type: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Incident {
    pub id: String,
    pub summary: String,
    pub source: Url,
    pub disclosed_on: i32,
    pub resolved_on: Option<i32>,
    #[serde(default)]
    pub compromise: bool,
}

impl Provider {
    pub fn new(entry: Entry) -> Self {
        Self {
            days: Days::default(),
            paused: None,
            security_txt_expires: None,
            incident_reviews: None,
            listed_as: None,
            entry,
            tested: None,
            mcp: None,
            oauth: None,
            package: None,
            pages: Vec::new(),
            incidents: Vec::new(),
        }
    }

    /// Its catalog entry as it stands today, without the tests that are yet to be run.
    pub fn entry_on(&self, calendar: Calendar) -> Option<Entry> {
        calendar.is_within(&self.days).then(|| {
            let mut entry = Entry { sample: true, ..self.entry.clone() };
            entry.tests.retain(|test| test.at <= calendar.now());
            entry.artifacts.retain(|held| entry.tests.iter().any(|it| it.artifact == held.digest));
            entry
        })
    }

    pub fn domain(&self) -> Option<&str> {
        self.entry.publisher.as_ref()?.domains.first().map(String::as_str)
    }

    pub fn publisher(&self) -> &str {
        self.entry.publisher.as_ref().map_or(&self.entry.name, |publisher| &publisher.name)
    }

    pub fn registry_name(&self) -> Option<&str> {
        self.listed_as.as_deref().or(self.entry.registry_name.as_deref())
    }

    pub fn endpoint_host(&self) -> Option<&str> {
        self.entry.endpoint.as_ref()?.host_str()
    }

    pub fn serves(&self, host: &str) -> bool {
        let issuer = self.oauth.as_ref().and_then(OAuth::issuer_url);
        [self.endpoint_host(), self.domain(), issuer.as_ref().and_then(Url::host_str)]
            .into_iter()
            .chain(self.pages.iter().map(|page| page.url.host_str()))
            .any(|served| served == Some(host))
    }

    /// Its package, if that is the one with this normalised name.
    pub fn package_named(&self, registry: Registry, name: &str) -> Option<&Package> {
        let named = self.entry.package.as_ref()?;
        self.package.as_ref().filter(|_| named.registry() == registry && named.name() == name)
    }
}
