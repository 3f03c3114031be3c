//! A provider's catalog entry: what to assess, where the collector may go, and reviewed inputs.

mod admission;
mod artifacts;
mod package;
mod reviewed;

use recount_base::{Format, is_default, versioned};
use recount_method::{Cohort, ProviderId};
use recount_phrases::{Passage, PhraseMatch};
use serde::{Deserialize, Serialize};
use url::Url;

pub use self::admission::{EntryProblem, Problems};
pub(crate) use self::admission::{MAX_TEXT, MIN_QUOTE};
pub use self::artifacts::TestArtifact;
pub use self::package::{BadPackage, PackageRef, Registry};
pub use self::reviewed::{AcceptedPassage, Exclusion, RejectedMatch, ScopedTest};
use crate::names;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(default)]
    pub format: Format<Entry>,
    pub id: ProviderId,
    pub name: String,
    pub cohort: Cohort,
    /// The ID of one of the edition's categories. Imported entries have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// A hosted service's MCP endpoint.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub endpoint: Option<Url>,
    /// The subject of a package or bridge entry; for a hosted service, its public package.
    #[serde(default, skip_serializing_if = "is_default")]
    pub package: Option<PackageRef>,
    /// What a bridge connects to what, such as "stdio client to a remote HTTP server".
    #[serde(default, skip_serializing_if = "is_default")]
    pub connection_model: Option<String>,
    /// Its name in the MCP Registry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub registry_name: Option<String>,
    /// First-party documentation pages.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub docs: Vec<Url>,
    /// A fictional provider. It may live on loopback, and is labelled wherever it is shown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sample: bool,
    /// Whether to publish a badge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub badge: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub publisher: Option<Publisher>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub permit: Permit,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclusions: Vec<Exclusion>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests: Vec<ScopedTest>,
    /// A test whose artifact is not here is only asserted. The first edition leaves them out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub artifacts: Vec<TestArtifact>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub accept: Vec<AcceptedPassage>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reject: Vec<RejectedMatch>,
}

versioned!(Entry, "recount.provider", 1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Publisher {
    pub name: String,
    /// The operator has reviewed that the subject is this publisher's. A name alone earns nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributed: bool,
    /// The publisher's own domains. The first is asked for its security.txt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub domains: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub repository: Option<Url>,
    /// A public page that names the publisher and the exact endpoint or package.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub page: Option<Url>,
}

/// Where requests may go, beyond the hosts of the URLs and domains that the entry itself names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Permit {
    #[serde(default, skip_serializing_if = "is_default")]
    pub hosts: Vec<String>,
    /// Registrable domains, each with every host under it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub domains: Vec<String>,
    /// The public authorization servers that the provider's own metadata advertises.
    #[serde(default, skip_serializing_if = "is_default")]
    pub issuers: bool,
}

impl Entry {
    /// An unreviewed entry for a bare endpoint.
    pub fn for_endpoint(endpoint: Url) -> Self {
        let name = endpoint.host_str().unwrap_or_default().to_owned();
        Self { endpoint: Some(endpoint), ..Self::unreviewed(name, Cohort::Hosted) }
    }

    /// An unreviewed entry for a bare package.
    pub fn for_package(package: PackageRef) -> Self {
        let name = package.name().to_owned();
        Self { package: Some(package), ..Self::unreviewed(name, Cohort::Package) }
    }

    fn unreviewed(name: String, cohort: Cohort) -> Self {
        Self {
            format: Format::default(),
            id: ProviderId::slug(&name),
            name,
            cohort,
            category: None,
            description: None,
            endpoint: None,
            package: None,
            connection_model: None,
            registry_name: None,
            docs: Vec::new(),
            sample: false,
            badge: false,
            publisher: None,
            permit: Permit::default(),
            exclusions: Vec::new(),
            tests: Vec::new(),
            artifacts: Vec::new(),
            accept: Vec::new(),
            reject: Vec::new(),
        }
    }

    pub(crate) fn rejects(&self, passage: &Passage, found: &PhraseMatch) -> bool {
        self.reject
            .iter()
            .any(|wrong| wrong.check == found.check && passage.contains(&wrong.passage))
    }

    /// The publisher, if the operator stands behind the attribution.
    pub fn attributed_publisher(&self) -> Option<&Publisher> {
        self.publisher.as_ref().filter(|publisher| publisher.attributed)
    }
}

impl Default for Publisher {
    fn default() -> Self {
        let (name, attributed, domains, repository, page) = Default::default();
        Self { name, attributed, domains, repository, page }
    }
}

impl Publisher {
    pub fn owns_host(&self, host: &str) -> bool {
        self.domains.iter().any(|domain| names::is_within(host, domain))
    }
}
