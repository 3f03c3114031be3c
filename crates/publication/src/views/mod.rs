//! Files derived from the ranking table, for spreadsheets, feed readers, READMEs and search engines. A verifier
//! recomputes them byte for byte, so the edition names their version.

mod badge;
mod csv;
mod feed;
mod pages;
mod style;

use std::collections::BTreeMap;

use recount_method::ProviderId;
use recount_method::edition::Method;

pub use self::csv::csv;
pub use self::pages::{DIRECTORY_FILE, MAX_PROVIDER_PAGES};
use self::style::Style;
use super::{About, Changes, MAX_FILE_BYTES, Row};

pub const CSV_FILE: &str = "rankings.csv";
pub const FEED_FILE: &str = "feed.atom";

/// Each part of a large index's CSV has this many rows, to stay under the limit on a file.
const CSV_PART_ROWS: usize = 40_000;

/// The folders that hold a view for each of some providers, and the ending of those.
pub const FOLDERS: [(&str, &str); 2] = [("badges", ".svg"), ("providers", ".html")];

pub fn badge_path(id: &ProviderId) -> String {
    format!("badges/{id}.svg")
}

pub fn render(
    about: &About,
    method: &Method,
    rows: &[Row],
    changes: &Changes,
) -> BTreeMap<String, Vec<u8>> {
    let mut views = BTreeMap::from([(FEED_FILE.to_owned(), feed::feed(about, method, changes))]);
    let whole = csv(method, rows);
    if whole.len() as u64 <= MAX_FILE_BYTES {
        views.insert(CSV_FILE.to_owned(), whole);
    } else {
        drop(whole);
        for (part, rows) in rows.chunks(CSV_PART_ROWS).enumerate() {
            let path =
                if part == 0 { CSV_FILE.to_owned() } else { format!("rankings-{}.csv", part + 1) };
            views.insert(path, csv(method, rows));
        }
    }
    views.extend(
        rows.iter()
            .filter(|row| row.badge)
            .map(|row| (badge_path(&row.id), badge::badge(Style::of(method), row))),
    );
    if method.behaviour().publishes_pages {
        views.extend(pages::render(about, method, rows));
    }
    views.into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
}
