//! The files with ordinary names, as they are served: the views, the schemas and the site.

use std::collections::BTreeMap;

use recount_base::Digest;
use recount_publication::{Files, Listing, Publication, ReadError, Unavailable};

use crate::{Failure, Step};

/// How far back such a file may lag, as it does behind a cache.
const MAX_LAG: usize = 48;
const AT_ONCE: usize = 32;
const NOTED_BY_NAME: usize = 10;
const NO_SITE: &str = "this publication lists no site, so any pages beside it were not checked";

#[derive(Default)]
pub(crate) struct Served {
    pub notes: Vec<String>,
    /// The build of the site, if every file of it is served as it is listed.
    pub site: Option<Digest>,
}

/// They are replaced after the root and cached on the way, so an earlier one is only a note. So is
/// a site that is not served, as by a mirror of the data.
pub(crate) async fn check<F: Files>(publication: &Publication<'_, F>) -> Result<Served, Failure> {
    let Listing { views, attached, .. } = &publication.listing().await?;
    let listed: Vec<_> = views.iter().chain(attached).collect();
    let (mut differing, mut absent) = (BTreeMap::new(), Vec::new());
    for some in listed.chunks(AT_ONCE) {
        let paths: Vec<_> = some.iter().map(|(path, _)| path.as_str()).collect();
        for (&(path, digest), found) in some.iter().zip(publication.files().digests(&paths).await) {
            match found {
                Ok(found) if found == *digest => {}
                Ok(found) => _ = differing.insert(path, found),
                Err(Unavailable::Missing) if !views.contains_key(path) => absent.push(path),
                Err(cause) => {
                    return Err(ReadError::Unavailable { file: path.clone(), cause }.into());
                }
            }
        }
    }
    if let Some(file) = never_listed(publication, differing.clone()).await? {
        return Err(altered(file, attached.contains_key(file)));
    }

    let lagging: Vec<_> = differing.into_keys().collect();
    let mut notes = noted(&lagging, "is still that of an earlier publication");
    notes.extend(noted(&absent, "is listed but not served, so it was not checked"));
    let site = Listing::site_of(attached);
    notes.extend(site.is_none().then(|| NO_SITE.to_owned()));
    let is_whole = !lagging.iter().chain(&absent).any(|path| attached.contains_key(*path));
    Ok(Served { notes, site: site.filter(|_| is_whole) })
}

/// The first of these files that no kept publication lists with that digest.
async fn never_listed<'a, F: Files>(
    publication: &Publication<'_, F>,
    mut found: BTreeMap<&'a String, Digest>,
) -> Result<Option<&'a String>, ReadError> {
    let mut earlier: Option<Publication<F>> = None;
    for _ in 0..MAX_LAG {
        if found.is_empty() {
            break;
        }
        earlier = match earlier.as_ref().unwrap_or(publication).previous().await {
            Err(ReadError::Unavailable { cause: Unavailable::Missing, .. }) => None,
            other => other?,
        };
        let Some(earlier) = &earlier else { break };
        let Listing { views, attached, .. } = earlier.listing().await?;
        found.retain(|path, digest| views.get(*path).or(attached.get(*path)) != Some(digest));
    }
    Ok(found.into_keys().next())
}

fn altered(file: &str, is_attached: bool) -> Failure {
    let error = ReadError::Altered { file: file.to_owned() };
    let is_page = is_attached && !file.ends_with(".json") || file.ends_with(".html");
    let advice = ": visitors get other code or text than was published; if the host rewrites files in passing, its operator must turn that off";
    Failure::new(Step::Digests, file, format!("{error}{}", if is_page { advice } else { "" }))
}

fn noted(paths: &[&String], what: &str) -> Vec<String> {
    let named = paths.iter().take(NOTED_BY_NAME).map(|path| format!("{path} {what}"));
    let more = paths.len().saturating_sub(NOTED_BY_NAME);
    named.chain((more > 0).then(|| format!("each of {more} more files {what}"))).collect()
}
