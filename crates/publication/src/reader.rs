//! Reading a publication. Nothing is parsed before it has matched its digest.

use std::collections::BTreeSet;
use std::fmt::Display;

use recount_base::json::{self, Limits};
use recount_base::text::shorten;
use recount_base::{Digest, FormatError, Versioned, canonical, typed};
use recount_dossier::collection::Collection;
use recount_dossier::receipt::{Definitions, Times};
use recount_method::edition::{Edition, Method};
use recount_method::{ENGINE, ProviderId};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::format::*;
use super::packs::OpenPack;
use super::{Changes, Page, Row};

/// With 512 providers to a ledger, room for two million.
const MAX_LEDGERS: usize = 4096;
const MAX_PAGES: usize = 8192;
const MAX_LEDGER_PROVIDERS: usize = 8192;
/// For every document but the packs. The largest is a listing, with a value for each badge.
const DOCUMENT: Limits = Limits { depth: 32, nodes: 250_000 };
/// Some two thousand events, each with its checks.
const CHANGES: Limits = Limits { nodes: 1_000_000, ..DOCUMENT };

/// Where a publication's files come from: a folder, a server or a browser's `fetch`.
pub trait Files {
    /// `path` is relative and safe. Refuse a file over [`MAX_FILE_BYTES`] without reading it all.
    fn read(&self, path: &str) -> impl Future<Output = Result<Vec<u8>, Unavailable>>;

    /// Each file's digest, in order. Over a network, fetch several at once.
    fn digests(&self, paths: &[&str]) -> impl Future<Output = Vec<Result<Digest, Unavailable>>> {
        async move {
            let mut digests = Vec::new();
            for path in paths {
                digests.push(self.digest(path).await);
            }
            digests
        }
    }

    fn digest(&self, path: &str) -> impl Future<Output = Result<Digest, Unavailable>> {
        async move { self.read(path).await.map(|bytes| Digest::of_bytes(&bytes)) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("is missing")]
    Missing,
    #[error("is over the limit of 20 MB")]
    TooLarge,
    /// A fault on the way, which says nothing about the publication.
    #[error("could not be read: {0}")]
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("{file} {cause}")]
    Unavailable { file: String, cause: Unavailable },
    #[error("{file} does not match its digest")]
    Altered { file: String },
    #[error("{file} is malformed: {message}")]
    Malformed { file: String, message: String },
    #[error("{file} needs a newer Recount: {message}")]
    Newer { file: String, message: String },
}

impl ReadError {
    pub fn file(&self) -> &str {
        match self {
            Self::Unavailable { file, .. }
            | Self::Altered { file }
            | Self::Malformed { file, .. }
            | Self::Newer { file, .. } => file,
        }
    }

    pub fn malformed(digest: &Digest, message: impl Display) -> Self {
        Self::malformed_file(&object_path(digest), &message)
    }

    fn malformed_file(file: &str, message: &dyn Display) -> Self {
        let message = shorten(&message.to_string(), 300).into_owned();
        Self::Malformed { file: file.to_owned(), message }
    }
}

pub struct Publication<'a, F> {
    files: &'a F,
    pub digest: Digest,
    pub root: Root,
    /// Only the current publication of a signed index has one. It is not checked here.
    pub log: Option<SignedLog>,
}

/// One provider as published.
pub struct Published {
    pub collection: Collection,
    pub standing: Standing,
    /// The pack that holds its record.
    pub pack: Digest,
    /// The digest of its definitions as they stand in their pack, and that pack.
    pub definitions: Option<(Digest, Digest)>,
}

impl Published {
    pub fn unpack(
        id: &ProviderId,
        times: Times,
        records: &OpenPack,
        definitions: Option<&OpenPack>,
    ) -> Result<Self, ReadError> {
        let parsed = definitions.map(|pack| pack.parse(id)).transpose()?;
        Self::of(id, times, (records, records.parse(id)?), definitions.zip(parsed))
    }

    fn of(
        id: &ProviderId,
        times: Times,
        (records, record): (&OpenPack, Record),
        definitions: Option<(&OpenPack, Definitions)>,
    ) -> Result<Self, ReadError> {
        if record.entry.id != *id {
            return Err(ReadError::malformed(
                &records.digest,
                format!("the record under {id} is another's"),
            ));
        }
        let (definitions, parsed) = definitions.unzip();
        let digests =
            definitions.map(|pack| Ok((Digest::of_bytes(pack.raw(id)?.as_bytes()), pack.digest)));
        let (collection, standing) = record.into_parts(times, parsed);
        Ok(Self { collection, standing, pack: records.digest, definitions: digests.transpose()? })
    }
}

fn parse<T: DeserializeOwned + Versioned>(file: &str, bytes: &[u8]) -> Result<T, ReadError> {
    read_typed(file, &parse_json(file, bytes)?)
}

pub fn read_typed<T: DeserializeOwned + Versioned>(
    file: &str,
    document: &Value,
) -> Result<T, ReadError> {
    typed::read(document).map_err(|error| refusal(file, document, T::accept_format, &error))
}

fn parse_json(file: &str, bytes: &[u8]) -> Result<Value, ReadError> {
    json::parse(bytes, DOCUMENT).map_err(|error| ReadError::malformed_file(file, &error))
}

/// Tells a document from the future apart from one that is broken.
fn refusal(
    file: &str,
    document: &Value,
    accept_format: fn(&str) -> Result<u32, FormatError>,
    error: &serde_json::Error,
) -> ReadError {
    let engine = document["engine"].as_u64().and_then(|engine| engine.try_into().ok());
    match (document["format"].as_str().map(accept_format), engine) {
        (Some(Err(newer @ FormatError::Newer { .. })), _) => {
            ReadError::Newer { file: file.to_owned(), message: newer.to_string() }
        }
        (Some(Ok(_)), Some(engine)) if engine > ENGINE => newer_engine(file.to_owned(), engine),
        _ => ReadError::malformed_file(file, error),
    }
}

pub fn newer_engine(file: String, engine: u32) -> ReadError {
    ReadError::Newer {
        file,
        message: format!("it was made by engine {engine}, and this is engine {ENGINE}"),
    }
}

async fn read(files: &impl Files, file: &str) -> Result<Vec<u8>, ReadError> {
    files.read(file).await.map_err(|cause| ReadError::Unavailable { file: file.to_owned(), cause })
}

async fn read_object(files: &impl Files, digest: &Digest) -> Result<Vec<u8>, ReadError> {
    let file = object_path(digest);
    let bytes = read(files, &file).await?;
    if Digest::of_bytes(&bytes) == *digest { Ok(bytes) } else { Err(ReadError::Altered { file }) }
}

impl<'a, F: Files> Publication<'a, F> {
    /// The current publication.
    pub async fn open(files: &'a F) -> Result<Self, ReadError> {
        let bytes = read(files, INDEX_FILE).await?;
        let index: Index = parse(INDEX_FILE, &bytes)?;
        let malformed = |message| ReadError::Malformed { file: INDEX_FILE.to_owned(), message };
        if canonical::serialize(&index) != bytes {
            return Err(malformed("it is not in canonical form".to_owned()));
        }
        // No digest covers the index, so either file may be the one that was changed.
        let opened = Self::open_at(files, index.root).await;
        opened.map(|publication| Self { log: index.log, ..publication }).map_err(
            |error| match error {
                ReadError::Unavailable { file, cause: Unavailable::Missing } => {
                    malformed(format!("it names the root {file}, which is missing"))
                }
                error => error,
            },
        )
    }

    /// The publication with this root.
    pub async fn open_at(files: &'a F, digest: Digest) -> Result<Self, ReadError> {
        let root: Root = parse(&object_path(&digest), &read_object(files, &digest).await?)?;
        if root.engine > ENGINE {
            return Err(newer_engine(object_path(&digest), root.engine));
        }
        let pages: usize = root.tables.values().map(|table| table.pages.len()).sum();
        if !root.ledgers.len().is_power_of_two()
            || root.ledgers.len() > MAX_LEDGERS
            || pages > MAX_PAGES
        {
            let limits =
                "it must name a power of two of ledgers, up to 4,096, and up to 8,192 pages";
            return Err(ReadError::malformed(&digest, limits));
        }
        // Or one large file could be made to count thousands of times.
        let mut named = BTreeSet::new();
        let pages = root.tables.values().flat_map(|table| &table.pages).map(|page| &page.digest);
        if !root.ledgers.iter().chain(pages).all(|part| named.insert(*part)) {
            return Err(ReadError::malformed(&digest, "it names a ledger or a page twice"));
        }
        Ok(Self { files, digest, root, log: None })
    }

    /// The one before, if it was still kept when this one was published.
    pub async fn previous(&self) -> Result<Option<Self>, ReadError> {
        match self.root.previous.filter(|_| self.root.kept > 0) {
            Some(digest) => Ok(Some(Self::open_at(self.files, digest).await?)),
            None => Ok(None),
        }
    }

    pub fn files(&self) -> &'a F {
        self.files
    }

    pub async fn bytes(&self, digest: &Digest) -> Result<Vec<u8>, ReadError> {
        read_object(self.files, digest).await
    }

    async fn object<T: DeserializeOwned + Versioned>(
        &self,
        digest: &Digest,
    ) -> Result<T, ReadError> {
        parse(&object_path(digest), &self.bytes(digest).await?)
    }

    pub async fn edition(&self) -> Result<Edition, ReadError> {
        self.object(&self.root.edition).await
    }

    /// The edition without its rules, for a reader that only scores and displays.
    pub async fn method(&self) -> Result<Method, ReadError> {
        let digest = self.root.excerpt.as_ref().unwrap_or(&self.root.edition);
        let edition = parse_json(&object_path(digest), &self.bytes(digest).await?)?;
        let method: Method =
            typed::read(&edition["method"]).map_err(|error| ReadError::malformed(digest, error))?;
        method.validate().map_err(|error| ReadError::malformed(digest, error))?;
        Ok(method)
    }

    pub async fn page(&self, digest: &Digest) -> Result<Vec<Row>, ReadError> {
        let rows = self.object::<Page>(digest).await?.rows;
        if rows.len() > super::PAGE_ROWS {
            return Err(ReadError::malformed(digest, "a page holds at most 250 rows"));
        }
        Ok(rows)
    }

    /// Every row of every cohort, in order.
    pub async fn rows(&self) -> Result<Vec<Row>, ReadError> {
        let mut rows = Vec::new();
        for page in self.root.tables.values().flat_map(|table| &table.pages) {
            rows.extend(self.page(&page.digest).await?);
        }
        Ok(rows)
    }

    /// The latest changes.
    pub async fn changes(&self) -> Result<Changes, ReadError> {
        self.page_of_changes(&self.root.changes).await
    }

    pub async fn page_of_changes(&self, digest: &Digest) -> Result<Changes, ReadError> {
        let document = json::parse(&self.bytes(digest).await?, CHANGES);
        read_typed(
            &object_path(digest),
            &document.map_err(|error| ReadError::malformed(digest, error))?,
        )
    }

    pub async fn listing(&self) -> Result<Listing, ReadError> {
        let listing: Listing = self.object(&self.root.listing).await?;
        if !listing.views.keys().chain(listing.attached.keys()).all(|path| is_safe_path(path)) {
            return Err(ReadError::malformed(
                &self.root.listing,
                "it lists a path outside the publication",
            ));
        }
        Ok(listing)
    }

    /// The ledger at this position of the root's list.
    pub async fn ledger(&self, position: usize) -> Result<Ledger, ReadError> {
        let digest = self.root.ledgers.get(position);
        let digest =
            digest.ok_or_else(|| ReadError::malformed(&self.digest, "it lacks that ledger"))?;
        let ledger: Ledger = self.object(digest).await?;
        let in_range = |stamp: &Stamp| {
            (stamp.record as usize) < ledger.records.len()
                && stamp.definitions.is_none_or(|pack| (pack as usize) < ledger.definitions.len())
                && (stamp.checkpoint as usize) < self.root.checkpoints.len()
        };
        let providers = ledger.providers.len();
        if providers + ledger.departed.len() > MAX_LEDGER_PROVIDERS
            || ledger.records.len().max(ledger.definitions.len()) > providers
            || ledger.former.len() > ledger.departed.len()
        {
            return Err(ReadError::malformed(
                digest,
                "it has over 8,192 providers, or more packs than providers",
            ));
        }
        let listed = ledger.providers.iter().map(|(id, stamp)| (id, in_range(stamp)));
        let departed = ledger.departed.iter().map(|(id, &pack)| {
            (id, (pack as usize) < ledger.former.len() && !ledger.providers.contains_key(id))
        });
        for (id, in_range) in listed.chain(departed) {
            if ledger_of(id, self.root.ledgers.len()) != position || !in_range {
                return Err(ReadError::malformed(
                    digest,
                    format!("{id} is misplaced, or points at nothing"),
                ));
            }
        }
        Ok(ledger)
    }

    pub async fn pack(&self, digest: &Digest) -> Result<OpenPack, ReadError> {
        OpenPack::of(*digest, self.bytes(digest).await?)
    }

    /// `stamp` comes from [`Self::ledger`], which has checked its positions.
    pub fn times(&self, stamp: &Stamp) -> Times {
        let advisories = self.root.checkpoints[stamp.checkpoint as usize];
        Times { assessed_at: stamp.assessed_at, kept: stamp.kept.clone(), advisories }
    }

    /// One provider, or nothing if the index does not list it.
    pub async fn provider(&self, id: &ProviderId) -> Result<Option<Published>, ReadError> {
        let ledger = self.ledger(ledger_of(id, self.root.ledgers.len())).await?;
        let Some(stamp) = ledger.providers.get(id) else { return Ok(None) };
        let records = self.pack(&ledger.records[stamp.record as usize]).await?;
        let definitions = match stamp.definitions {
            Some(position) => Some(self.pack(&ledger.definitions[position as usize]).await?),
            None => None,
        };
        let parsed = definitions.as_ref().map(|pack| pack.parse_one(id)).transpose()?;
        let (record, definitions) = (records.parse_one(id)?, definitions.as_ref().zip(parsed));
        Published::of(id, self.times(stamp), (&records, record), definitions).map(Some)
    }
}
