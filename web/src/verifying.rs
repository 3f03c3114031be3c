//! Verifying one provider. It runs in the page itself: a worker would need a module of its own, and
//! the page a second reader for all that it sent back.

use std::sync::Arc;

use futures::future::join;
use leptos::prelude::*;
use recount_base::json::{self, Limits};
use recount_base::typed;
use recount_fetch::{Remote, settle};
use recount_method::{ProviderId, Rulebook};
use recount_publication::Unavailable;
use recount_verify::{Logged, ProviderVerification, Verdict, verify_logged_provider};

use crate::shell::Visit;
use crate::site::own_address;
use crate::trust::Trust;

pub type Verified = Arc<Logged<ProviderVerification>>;

/// Verifies a provider of this visit's publication; nothing if the index does not list it.
/// A download that fails is an error, to be tried again, and not a verdict.
pub fn verify(
    visit: Visit,
    id: &ProviderId,
) -> impl Future<Output = Result<Option<Verified>, String>> + use<> {
    Box::pin(verify_under(visit, id.clone(), visit.trusted_edition.get()))
}

async fn verify_under(
    visit: Visit,
    id: ProviderId,
    edition: Option<String>,
) -> Result<Option<Verified>, String> {
    let files = Remote::new(&own_address()).ok_or("The site must be served over http or https")?;
    let (own, trust) = (edition.as_deref().map(rulebook).transpose()?, Trust::of(files.base()));
    let (root, kept) = (Some(visit.site.publication.digest), trust.kept());
    let (supplied, read) = (Vec::from_iter(&own), kept.read()?);
    // The rules are compiled while the first file is on its way.
    let compile = async {
        let released = Rulebook::released_as(visit.site.root().edition);
        released.map(|rulebook| (rulebook.matcher(), rulebook.scanner()))
    };
    let (found, _) =
        join(verify_logged_provider(&files, root, &id, &supplied, &read), compile).await;
    let Some(mut found) = found else { return Ok(None) };
    settle(&mut found.result.verification).await;
    trust.remember(&kept, found.log.as_ref());
    if let Some(failure) = found.result.verification.failures.first() {
        let is_gone = failure.message.ends_with(&Unavailable::Missing.to_string());
        if failure.verdict == Verdict::Unavailable || is_gone && visit.notice_replacement().await {
            return Err(failure.message.clone());
        }
    }
    visit.refusals.note(Some(&id), &found.result.verification);
    Ok(Some(Arc::new(found)))
}

fn rulebook(edition: &str) -> Result<Rulebook, String> {
    let document = json::parse(edition.as_bytes(), Limits::FILE).map_err(|it| it.to_string())?;
    Rulebook::new(typed::read(&document).map_err(|it| it.to_string())?).map_err(|it| it.to_string())
}
