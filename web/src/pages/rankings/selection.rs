//! Which rows the address asks for. Only a search, a filter or a sort needs the whole table.

use std::cmp::Reverse;

use leptos::prelude::*;
use recount_method::Cohort;
use recount_publication::{PAGE_ROWS, ReadError, Row};

use crate::shell::Visit;
use crate::site::{Listed, Site, searchable};
use crate::ui::unless;

/// It divides [`PAGE_ROWS`], so that a window lies within one published page. Drawing twice as
/// many would make each keystroke of a search lag.
pub const WINDOW_ROWS: usize = 25;
pub const UNCLASSIFIED: &str = "unclassified";
pub const SORTS: [(&str, &str); 6] = [
    ("", "Rank"),
    ("name", "Name"),
    ("lowest", "Lowest score"),
    ("ceiling", "Ceiling"),
    ("confidence", "Confidence"),
    ("movement", "Biggest move"),
];

pub const CONFIDENCES: [(&str, &str); 4] =
    [("", "Any"), ("high", "High"), ("medium", "Medium"), ("low", "Low")];
pub const STANDINGS: [(&str, &str); 4] =
    [("", "All"), ("ranked", "Ranked"), ("unranked", "Unranked"), ("flagged", "With findings")];

/// The value, if the rankings have no use for it.
pub fn unusable(site: &Site, key: &str, value: &str) -> Option<String> {
    let among = |choices: &[(&str, &str)]| choices.iter().any(|(own, _)| *own == value);
    let is_usable = match key {
        "q" => true,
        "cohort" => Cohort::ALL.iter().any(|own| own.as_str() == value),
        "category" => value == UNCLASSIFIED || site.method.category(value).is_some(),
        "confidence" => among(&CONFIDENCES),
        "show" => among(&STANDINGS),
        "sort" => among(&SORTS),
        "page" => value.parse::<usize>().is_ok_and(|page| page > 0),
        _ => false,
    };
    unless(is_usable, value)
}

#[derive(Clone, PartialEq)]
pub struct Selection {
    /// A search looks in all of them.
    pub cohort: Cohort,
    query: String,
    category: String,
    confidence: String,
    show: String,
    sort: String,
    /// From zero.
    page: usize,
}

pub struct Window {
    pub rows: Vec<&'static Row>,
    pub page: usize,
    pub matching: usize,
    pub is_filtered: bool,
    pub is_search: bool,
}

impl Selection {
    pub fn follow(Visit { site, router, .. }: Visit) -> Memo<Self> {
        let [cohort, query, category, confidence, show, sort, page] =
            ["cohort", "q", "category", "confidence", "show", "sort", "page"]
                .map(|key| router.parameter(key));
        Memo::new(move |_| {
            let named = Cohort::ALL.into_iter().find(|own| own.as_str() == *cohort.read());
            let first = Cohort::ALL.into_iter().find(|&own| !site.table(own).pages.is_empty());
            let usable = |key, value: Memo<String>| {
                Some(value.get()).filter(|it| unusable(site, key, it).is_none()).unwrap_or_default()
            };
            Self {
                cohort: named.or(first).unwrap_or(Cohort::Hosted),
                query: searchable(query.read().trim()),
                category: usable("category", category),
                confidence: usable("confidence", confidence),
                show: usable("show", show),
                sort: usable("sort", sort),
                page: page.read().parse().unwrap_or(1usize).saturating_sub(1),
            }
        })
    }

    pub fn is_search(&self) -> bool {
        !self.query.is_empty()
    }

    fn is_filtered(&self) -> bool {
        [&self.query, &self.category, &self.confidence, &self.show]
            .iter()
            .any(|set| !set.is_empty())
    }

    fn keeps(&self, listed: &Listed) -> bool {
        let row = &listed.row;
        let is = |wanted: &str, found: &str| wanted.is_empty() || wanted == found;
        let shown = match self.show.as_str() {
            "ranked" => row.rank.is_some(),
            "unranked" => row.rank.is_none(),
            "flagged" => !row.findings.is_empty(),
            _ => true,
        };
        shown
            && is(&self.category, row.category.as_deref().unwrap_or(UNCLASSIFIED))
            && is(&self.confidence, row.confidence.as_str())
    }

    /// Every matching row, in the chosen order. Ties keep the published order.
    pub async fn all(&self, site: &'static Site) -> Result<Vec<&'static Row>, ReadError> {
        let mut rows = match self.is_search() {
            true => site.search(&self.query).await?,
            false => site.all_rows(self.cohort).await?,
        };
        rows.retain(|listed| self.keeps(listed));
        let key: fn(&Row) -> i64 = match self.sort.as_str() {
            "lowest" => |row| -i64::from(row.score),
            "ceiling" => |row| row.ceiling.into(),
            "confidence" => |row| row.confidence as i64,
            "movement" => {
                |row| row.rank.zip(row.previous_rank).map_or(0, |(a, b)| a.abs_diff(b).into())
            }
            _ => |_| 0,
        };
        if self.sort == "name" {
            rows.sort_by_key(|listed| &listed.words);
        } else {
            rows.sort_by_key(|listed| Reverse(key(&listed.row)));
        }
        Ok(rows.into_iter().map(|listed| &listed.row).collect())
    }

    pub async fn window(self, site: &'static Site) -> Result<Window, String> {
        let is_filtered = self.is_filtered();
        let page_within = |matching: usize| self.page.min(matching.saturating_sub(1) / WINDOW_ROWS);
        let (rows, first, matching) = if is_filtered || !self.sort.is_empty() {
            let rows = self.all(site).await.map_err(|error| error.to_string())?;
            let matching = rows.len();
            (rows, page_within(matching) * WINDOW_ROWS, matching)
        } else {
            let table = site.table(self.cohort);
            let matching = table.ranked.saturating_add(table.unranked) as usize;
            let first = page_within(matching) * WINDOW_ROWS;
            let file = first / PAGE_ROWS;
            let rows =
                site.rows(self.cohort, file..file + 1).await.map_err(|error| error.to_string())?;
            (rows.into_iter().map(|listed| &listed.row).collect(), first % PAGE_ROWS, matching)
        };
        let rows = rows.into_iter().skip(first).take(WINDOW_ROWS).collect();
        Ok(Window {
            rows,
            page: page_within(matching),
            matching,
            is_filtered,
            is_search: self.is_search(),
        })
    }
}
