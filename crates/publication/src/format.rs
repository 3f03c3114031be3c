//! The documents of a publication. All but [`Index`] are stored under their digest and never change.

use std::collections::BTreeMap;

use recount_base::{Digest, Format, Time, is_default, versioned};
use recount_dossier::Claims;
use recount_dossier::collection::{Collection, Continuity};
use recount_dossier::entry::Entry;
use recount_dossier::receipt::{Checkpoint, Definitions, Receipts, Times};
use recount_method::edition::Method;
use recount_method::{Behaviour, Cohort, ProviderId, Source};
use serde::{Deserialize, Serialize};

use super::history::HistoryPoint;
use super::rankings::Table;

pub const INDEX_FILE: &str = "index.json";

/// CDNs refuse larger files, so we neither write nor read them.
pub const MAX_FILE_BYTES: u64 = 20_000_000;

pub fn object_path(digest: &Digest) -> String {
    let hex = digest.hex();
    format!("objects/{}/{hex}.json", &hex[..2])
}

/// The one file that changes: it names the current root, and is written last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Index {
    pub format: Format<Index>,
    pub root: Digest,
    /// Here, and not only in a file of its own, so that one write commits a root and its signature.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log: Option<SignedLog>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SignedLog {
    /// The verifier key, as C2SP signed-note writes it.
    pub key: String,
    /// The signed checkpoint whose last entry is the root.
    pub checkpoint: String,
}

versioned!(Index, "recount.index", 1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Root {
    pub format: Format<Root>,
    pub engine: u32,
    /// The edition's fingerprint, which is also the digest of its file.
    pub edition: Digest,
    /// The edition's [`Excerpt`], which is all that a page of rankings needs of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub excerpt: Option<Digest>,
    /// The "now" of every assessment.
    pub published_at: Time,
    /// How many publications came before this one.
    pub sequence: u64,
    pub previous: Option<Digest>,
    /// How many of those were still on hand when this one was published.
    pub kept: u32,
    /// Its time is before that of the publication before, whose clock the operator says was wrong.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rewound: bool,
    /// How many providers it no longer lists, and keeps the history of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub departed: u32,
    pub about: About,
    /// It holds fictional providers.
    pub sample: bool,
    /// Ledgers point into this list, so an hourly advisory run changes none of them.
    pub checkpoints: Vec<Checkpoint>,
    /// A power of two. The leading bits of the SHA-256 of a provider's ID choose one.
    pub ledgers: Vec<Digest>,
    pub tables: BTreeMap<Cohort, Table>,
    /// The time of the publication that the rows' rank movement is counted from.
    pub movement_since: Option<Time>,
    /// The latest [`super::Changes`].
    pub changes: Digest,
    /// The [`Listing`] of files with ordinary names.
    pub listing: Digest,
}

versioned!(Root, "recount.root", 1);

impl Root {
    /// How many providers its tables say that it holds.
    pub fn providers(&self) -> u32 {
        self.tables
            .values()
            .flat_map(|table| [table.ranked, table.unranked])
            .fold(0, u32::saturating_add)
    }
}

/// An edition without its rules for text, which are most of its size.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Excerpt<'a> {
    pub format: Format<Excerpt<'static>>,
    pub method: &'a Method,
}

versioned!(Excerpt<'static>, "recount.method", 1);

impl<'a> Excerpt<'a> {
    /// If the edition publishes one.
    pub fn of(method: &'a Method) -> Option<Self> {
        Behaviour::of(method.engine)
            .publishes_excerpt
            .then(|| Self { format: Format::default(), method })
    }
}

/// The operator's description of the index. Untrusted text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct About {
    pub title: String,
    /// Where the index is served, for the links of the feed and the sitemap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// Where to suggest a provider or dispute a result: an `https:` or `mailto:` address.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contact: Option<String>,
}

impl About {
    /// Its address, ending in a slash, if that is one of the web.
    pub(crate) fn base(&self) -> Option<String> {
        let url = self.url.as_deref()?;
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        is_web.then(|| format!("{}/", url.trim_end_matches('/')))
    }
}

/// Some hundreds of providers: which pack holds each, and when its receipts were last confirmed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Ledger {
    pub format: Format<Ledger>,
    pub records: Vec<Digest>,
    pub definitions: Vec<Digest>,
    pub providers: BTreeMap<ProviderId, Stamp>,
    /// The packs of [`Former`] providers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub former: Vec<Digest>,
    /// Each provider that has left, with the position of its pack in `former`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub departed: BTreeMap<ProviderId, u32>,
}

versioned!(Ledger, "recount.ledger", 1);

/// Numbers are positions in the ledger's lists, and for `checkpoint` in the root's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Stamp {
    pub record: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub definitions: Option<u32>,
    pub assessed_at: Time,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept: BTreeMap<Source, Time>,
    pub checkpoint: u32,
}

/// Several providers' [`Record`]s, [`Definitions`] or [`Former`] records. Of several packs in a
/// ledger that hold a provider, the last one counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Pack<T> {
    pub format: Format<Pack<()>>,
    pub providers: BTreeMap<ProviderId, T>,
}

versioned!(Pack<()>, "recount.pack", 1);

/// What is published of one provider, apart from its times and its definitions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub entry: Entry,
    pub receipts: Receipts,
    #[serde(default, skip_serializing_if = "is_default")]
    pub continuity: Continuity,
    pub claims: Claims,
    /// Oldest first.
    pub history: Vec<HistoryPoint>,
}

impl Record {
    pub fn into_parts(
        self,
        times: Times,
        definitions: Option<Definitions>,
    ) -> (Collection, Standing) {
        let Self { entry, receipts, continuity, claims, history } = self;
        (
            Collection { entry, receipts, times, definitions, continuity },
            Standing { claims, history },
        )
    }
}

/// A provider that has left, as it was last published. Its history goes on if it returns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Former {
    /// The time and the edition of the last publication that listed it.
    pub at: Time,
    pub edition: Digest,
    pub times: Times,
    /// The last point of its history is its leaving.
    pub record: Record,
    #[serde(default, skip_serializing_if = "is_default")]
    pub definitions: Option<Definitions>,
}

/// The part of a [`Record`] that the publisher computed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Standing {
    pub claims: Claims,
    pub history: Vec<HistoryPoint>,
}

/// The files with ordinary names, by path, each with the SHA-256 of its bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub format: Format<Listing>,
    /// The CSV, the feed, the badges and the static pages, which a verifier recomputes.
    pub views: BTreeMap<String, Digest>,
    /// The schemas and the site, which a verifier holds against these digests.
    pub attached: BTreeMap<String, Digest>,
}

versioned!(Listing, "recount.listing", 1);

impl Listing {
    /// One digest for the build of the site among these files, if there is one.
    pub fn site_of(attached: &BTreeMap<String, Digest>) -> Option<Digest> {
        let mut site = attached.clone();
        site.retain(|path, _| !path.starts_with("schemas/"));
        site.contains_key("index.html").then(|| Digest::of(&site))
    }
}

/// Whether a listed path is relative and stays inside the publication, on any platform and in a URL.
pub fn is_safe_path(path: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    path.len() <= 200
        && path.split('/').all(|part| !part.trim_matches('.').is_empty() && part.bytes().all(plain))
}

/// The leading 64 bits of the SHA-256 of a provider's ID, which place it in ledgers and packs.
pub fn placement(id: &ProviderId) -> u64 {
    let digest = Digest::of_bytes(id.as_str().as_bytes());
    digest.as_bytes().first_chunk().map_or(0, |&leading| u64::from_be_bytes(leading))
}

/// Which of `ledgers` (a power of two) holds a provider.
pub fn ledger_of(id: &ProviderId, ledgers: usize) -> usize {
    ((u128::from(placement(id)) * ledgers as u128) >> 64) as usize
}
