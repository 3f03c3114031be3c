//! Step 5 for a whole publication: the table, and every view made from it.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::Digest;
use recount_method::edition::Method;
use recount_publication::{
    Changes, Files, Gathered, LEAST_EVENTS, PAGE_ROWS, Predecessor, Publication, ReadError, Row,
    Summary, object_path, views,
};

use super::{Failure, Step};

const NO_ROW: &str = "the table has no row for this provider";

/// Ranks the recomputed `rows`, and compares the published ones with them.
pub(super) async fn check_table<F: Files>(
    publication: &Publication<'_, F>,
    predecessor: Option<&Predecessor<'_, F>>,
    Summary { rows, departed, .. }: &mut Summary,
) -> Result<(), Failure> {
    let root = &publication.root;
    let in_root =
        |message: &str| Failure::new(Step::Rank, object_path(&publication.digest), message);
    let is_first = root.sequence == 0;
    if root.previous.is_none() != is_first
        || u64::from(root.kept) > root.sequence
        || root.departed != *departed
    {
        return Err(in_root("it is wrong about the publications before it, or about who has left"));
    }
    recount_publication::rank(rows);
    if let Some(predecessor) = predecessor {
        let before = &predecessor.publication.root;
        let since = predecessor.mark_movement(rows, root.published_at).await?;
        let follows = before.sequence.checked_add(1) == Some(root.sequence)
            && (before.published_at > root.published_at) == root.rewound
            && before.engine <= root.engine
            && root.kept <= before.kept.saturating_add(1);
        if !follows || since != root.movement_since {
            return Err(in_root(
                "its number, time, engine or rank movement does not follow the publication before",
            ));
        }
    }
    let pages = || root.tables.values().flat_map(|table| &table.pages);
    let cohorts = rows.chunk_by_mut(|a, b| a.cohort == b.cohort);
    let mut expected = cohorts.flat_map(|cohort| cohort.chunks_mut(PAGE_ROWS));
    for page in pages() {
        let (published, own) = (publication.page(&page.digest).await?, expected.next());
        compare_page(&page.digest, published, own.unwrap_or_default(), predecessor.is_some())?;
    }
    if let Some([missing, ..]) = expected.next() {
        return Err(in_root(NO_ROW).about(&missing.id));
    }
    let mut digests = pages().map(|page| page.digest);
    let tables =
        recount_publication::tables(rows, &mut |_| digests.next().unwrap_or(publication.digest));
    if tables != root.tables {
        return Err(in_root("the tables' summary does not follow from their rows")
            .showing(&root.tables, &tables));
    }
    if root.sample != rows.iter().any(|row| row.sample) {
        return Err(in_root("it is wrong about whether it holds sample providers"));
    }
    Ok(())
}

/// Unless movement was recomputed, it is taken from the published rows.
fn compare_page(
    digest: &Digest,
    published: Vec<Row>,
    recomputed: &mut [Row],
    has_movement: bool,
) -> Result<(), Failure> {
    let fail = |message: &str| Failure::new(Step::Rank, object_path(digest), message);
    let mut expected = recomputed.iter_mut();
    for row in published {
        let own = expected
            .next()
            .ok_or_else(|| fail("this row has no provider behind it").about(&row.id))?;
        if !has_movement {
            own.take_movement(&row);
        }
        if *own != row {
            let failure = fail("the published row is not the recomputed one");
            return Err(failure.about(&row.id).showing(&row, own));
        }
    }
    expected.next().map_or(Ok(()), |missing| Err(fail(NO_ROW).about(&missing.id)))
}

/// With the pages that the publication before had, `older`, the new pages are recomputed too.
pub(super) fn check_changes<F>(
    publication: &Publication<'_, F>,
    published: &Changes,
    gathered: Gathered,
    older: Option<Vec<Digest>>,
) -> Result<(), Failure> {
    let recomputed = match older {
        Some(older) => gathered.paged(older, publication.root.published_at, drop),
        None => gathered.unpaged(published.older.clone()),
    };
    let shown = recomputed.events.len() + recomputed.mass.len();
    if *published == recomputed && (published.paged.is_none() || shown >= LEAST_EVENTS) {
        return Ok(());
    }
    let message = "the list of changes does not follow from the providers' histories";
    let failure = Failure::new(Step::Rank, object_path(&publication.root.changes), message);
    Err(failure.showing(published, &recomputed))
}

/// That each is there, and unchanged.
pub(super) async fn check_objects<F: Files>(
    publication: &Publication<'_, F>,
    digests: &[Digest],
) -> Result<(), ReadError> {
    for digest in BTreeSet::from_iter(digests) {
        publication.bytes(digest).await?;
    }
    Ok(())
}

/// That the listing has the digest of each view as it follows from the rows.
pub(super) async fn check_views<F: Files>(
    publication: &Publication<'_, F>,
    method: &Method,
    rows: &[Row],
    changes: &Changes,
) -> Result<(), Failure> {
    let listing = publication.listing().await?;
    let listed = &listing.views;
    let rendered = views::render(&publication.root.about, method, rows, changes);
    let rendered: BTreeMap<_, _> =
        rendered.into_iter().map(|(path, bytes)| (path, Digest::of_bytes(&bytes))).collect();
    match listed.keys().chain(rendered.keys()).find(|path| listed.get(*path) != rendered.get(*path))
    {
        Some(path) => {
            Err(Failure::new(Step::Rank, path, format!("{path} does not follow from the table")))
        }
        None => Ok(()),
    }
}
