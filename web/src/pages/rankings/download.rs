//! Saving every row that matches.

use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_base::canonical;
use recount_method::score::decimal;
use recount_publication::Row;
use recount_publication::views::csv;
use serde_json::{Number, json};

use super::selection::Selection;
use crate::browser;
use crate::shell::Visit;
use crate::site::{Site, own_address};
use crate::ui::*;

/// A published row counts in thousandths, so each such member gets a twin in points.
fn document(site: &Site, rows: &[&Row]) -> String {
    let with_points = |row: &&Row| {
        let mut written = canonical::to_value(row);
        let shares =
            [("observed", row.observed), ("stated", row.stated), ("asserted", Some(row.asserted))];
        for (name, thousandths) in shares {
            if let Some(points) = thousandths.and_then(|it| decimal(it).parse::<Number>().ok()) {
                written[format!("{name}_points")] = points.into();
            }
        }
        written
    };
    let document = json!({
        "format": "recount.rankings-download/1",
        "row_schema": format!("{}schemas/rankings.json#/$defs/Row", own_address()),
        "units": "observed, stated and asserted are thousandths of a point; each has a twin in points, ending in _points, which the schema does not list",
        "root": site.publication.digest,
        "edition": site.method.id,
        "published_at": site.root().published_at,
        "rows": rows.iter().map(with_points).collect::<Vec<_>>(),
    });
    format!("{document:#}\n")
}

pub fn downloads(visit: Visit, selection: Memo<Selection>) -> AnyView {
    let site = visit.site;
    let problem = RwSignal::new(String::new());
    let save = move |as_csv: bool| {
        let selection = selection.get_untracked();
        problem.set(String::new());
        spawn_local(async move {
            let of = if selection.is_search() { "search" } else { selection.cohort.as_str() };
            let name = format!("recount-{of}-{}", site.root().published_at.date());
            match selection.all(site).await {
                Ok(rows) if as_csv => {
                    browser::download(&format!("{name}.csv"), "text/csv", &csv(&site.method, rows));
                }
                Ok(rows) => browser::download(
                    &format!("{name}.json"),
                    "application/json",
                    &document(site, &rows),
                ),
                Err(error) => {
                    _ = problem.try_set(format!("The download failed: {error}. Try again."))
                }
            }
        });
    };
    view! {
        <div class="actions">
            {button("Download CSV", move || save(true))}
            {button("Download JSON", move || save(false))}
            <span class="muted">"Every row that matches, not only this page."</span>
        </div>
        <p role="alert">{move || text(&problem.read())}</p>
    }
    .into_any()
}
