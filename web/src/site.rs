//! The publication that this visit reads. It stays the same until the page is reloaded.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use futures::{StreamExt, TryStreamExt, stream};
use leptos::prelude::*;
use recount_base::Digest;
use recount_fetch::Remote;
use recount_method::Cohort;
use recount_method::edition::Method;
use recount_publication::{Publication, ReadError, Root, Row, Table, Unavailable};

const PAGES_AT_ONCE: usize = 6;

pub struct Site {
    pub publication: Publication<'static, Remote>,
    pub method: Method,
    /// A newer one was out already when this program started.
    pub was_replaced: bool,
    tables: BTreeMap<Cohort, (Table, Vec<Page>)>,
}

/// A page of a table, once it has been downloaded.
type Page = OnceLock<Vec<Listed>>;

pub struct Listed {
    pub row: Row,
    /// What a search looks in. It starts with the name.
    pub words: String,
}

impl Listed {
    fn new(row: Row) -> Self {
        let publisher = row.publisher.as_deref().unwrap_or_default();
        let words = searchable(&format!("{}\n{} {publisher} {}", row.name, row.id, row.subject));
        Self { row, words }
    }

    fn is_called(&self, name: &str) -> bool {
        self.row.id.as_str() == name
            || self.words.strip_prefix(name).is_some_and(|rest| rest.starts_with('\n'))
    }
}

/// In lower case, and without accents. The browser has the tables for that.
pub fn searchable(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let apart = String::from(js_sys::JsString::from(text).normalize("NFKD").to_lower_case());
    let mut plain = String::with_capacity(apart.len());
    for letter in apart.chars() {
        match letter {
            '\u{300}'..='\u{36F}' => {}
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            _ => plain.push(letter),
        }
    }
    plain
}

/// The folder that this page was served from.
pub fn own_address() -> String {
    let page = window().location().href().unwrap_or_default();
    web_sys::Url::new_with_base(".", &page).map(|folder| folder.href()).unwrap_or(page)
}

impl Site {
    /// `reading` is the root that the visit began with, which it keeps while that is served.
    pub async fn open(reading: Option<Digest>) -> Result<&'static Self, ReadError> {
        let files = Remote::new(&own_address()).ok_or_else(|| ReadError::Unavailable {
            file: "index.json".to_owned(),
            cause: Unavailable::Failed("the site must be served over http or https".to_owned()),
        })?;
        let files = &*Box::leak(Box::new(files.cached()));
        let current = Publication::open(files).await?;
        let earlier = match reading.filter(|root| *root != current.digest) {
            Some(root) => Publication::open_at(files, root).await.ok(),
            None => None,
        };
        let (was_replaced, publication) = (earlier.is_some(), earlier.unwrap_or(current));
        let method = publication.method().await?;
        let tables = Cohort::ALL.map(|cohort| {
            let table = publication.root.tables.get(&cohort).cloned().unwrap_or_default();
            let pages = table.pages.iter().map(|_| OnceLock::new()).collect();
            (cohort, (table, pages))
        });
        Ok(Box::leak(Box::new(Self { publication, method, was_replaced, tables: tables.into() })))
    }

    pub fn root(&self) -> &Root {
        &self.publication.root
    }

    pub fn table(&self, cohort: Cohort) -> &Table {
        &self.tables[&cohort].0
    }

    pub fn cohort_name(&self, cohort: Cohort) -> &str {
        self.method.cohorts.get(&cohort).map_or(cohort.as_str(), |rules| &rules.name)
    }

    pub fn category_name(&self, id: Option<&str>) -> &str {
        id.and_then(|id| self.method.category(id)).map_or("Unclassified", |category| &category.name)
    }

    /// Whether the server now offers another publication than this one.
    pub async fn is_replaced(&self) -> bool {
        let current = Publication::open(self.publication.files()).await;
        current.is_ok_and(|current| current.digest != self.publication.digest)
    }

    /// The rows of these pages of a cohort's table. Each page is downloaded once.
    pub async fn rows(
        &'static self,
        cohort: Cohort,
        pages: Range<usize>,
    ) -> Result<Vec<&'static Listed>, ReadError> {
        let (table, loaded) = &self.tables[&cohort];
        let wanted = table.pages.iter().zip(loaded).take(pages.end).skip(pages.start);
        let pages = stream::iter(wanted).map(|(page, slot)| async move {
            if let Some(rows) = slot.get() {
                return Ok(rows.iter().collect::<Vec<_>>());
            }
            let rows = self.publication.page(&page.digest).await?;
            Ok(slot.get_or_init(|| rows.into_iter().map(Listed::new).collect()).iter().collect())
        });
        pages.buffered(PAGES_AT_ONCE).try_concat().await
    }

    pub async fn all_rows(
        &'static self,
        cohort: Cohort,
    ) -> Result<Vec<&'static Listed>, ReadError> {
        self.rows(cohort, 0..usize::MAX).await
    }

    /// The rows of every cohort that have each word of a [`searchable`] query. One that is called
    /// just that comes first, or a short name could never rise above the longer ones that hold it.
    pub async fn search(&'static self, query: &str) -> Result<Vec<&'static Listed>, ReadError> {
        let words: Vec<_> = query.split_whitespace().collect();
        let (mut named, mut others) = (Vec::new(), Vec::new());
        for cohort in Cohort::ALL {
            for listed in self.all_rows(cohort).await? {
                if words.iter().all(|word| listed.words.contains(word)) {
                    if listed.is_called(query) { &mut named } else { &mut others }.push(listed);
                }
            }
        }
        named.append(&mut others);
        Ok(named)
    }
}
