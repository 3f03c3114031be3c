//! What a user's own sign-in needs of the guarded client. Nothing here makes a receipt, and an
//! index's collection uses none of it.

mod credentials;
mod refusal;

use recount_dossier::receipt::{DiscoveryAttempt, Endpoint, Vantage};
use recount_method::edition::{Limits, ReplyLimits};
use recount_method::{Fault, Reason};
use url::Url;

pub use self::credentials::{Credentials, Tokens, blanked};
pub use self::refusal::Refusal;
pub use crate::client::is_loopback_host;
use crate::client::{Client, Permits, Request};
use crate::{capture, discovery, mcp};

const REPLY: ReplyLimits = ReplyLimits { bytes: 256 << 10, seconds: 20 };

/// What an endpoint tells a stranger about signing in.
pub struct Advertised {
    pub endpoint: Endpoint,
    pub attempts: Vec<DiscoveryAttempt>,
    /// Of any request, since some servers open a session for anyone and guard only its use.
    pub refusal: Option<Refusal>,
    /// The endpoint is on this machine or a private network, so its authorization server may be too.
    pub is_inside: bool,
}

/// Of several authorization servers it reads the metadata of `issuer`, or else of the first.
pub async fn advertised(
    client: &Client,
    url: &Url,
    issuer: Option<&str>,
    limits: &Limits,
) -> Advertised {
    let (visit, nobody) =
        (client.visit(Permits::default().with_host_of(url)), Credentials::default());
    let target = mcp::Target { visit: &visit, url, credentials: Some(&nobody) };
    let (mut endpoint, _) = mcp::observe(target, capture::wide(limits)).await;
    let refusal = nobody.refusal();
    refusal.iter().for_each(|it| endpoint.challenges.clone_from(&it.challenges));
    let is_inside =
        visit.vantage().iter().any(|it| matches!(it, Vantage::Loopback | Vantage::PrivateNetwork));
    let limits = &Limits { discovery: REPLY, ..limits.clone() };
    let search = discovery::Search { visit: &visit, endpoint: url, limits, permit_issuers: true };
    let attempts = search.authorization(&endpoint, issuer, !is_inside).await;
    Advertised { endpoint, attempts, refusal, is_inside }
}

/// The status and the body. It is sent once and follows no redirect: it holds a secret, and a code
/// or a refresh token that is used twice can end the whole grant.
pub async fn post(
    client: &Client,
    url: &Url,
    headers: reqwest::header::HeaderMap,
    body: String,
) -> Result<(u16, Vec<u8>), Fault> {
    let request = Request::post_once(url.clone(), body, REPLY).headers(headers);
    let mut reply = client.visit(Permits::default().with_host_of(url)).open(request).await?;
    Ok((reply.status(), reply.body().await?))
}

/// What an endpoint did when it was asked for its tools.
pub enum Answer {
    Listed,
    Refused(Refusal),
    Failed(Fault),
}

pub async fn probe(
    client: &Client,
    url: &Url,
    credentials: &Credentials,
    limits: &Limits,
) -> Answer {
    match capture::list_endpoint(client, url, credentials, limits).await {
        Ok(_) => Answer::Listed,
        // The address that it leads to may repeat the query.
        Err(fault) if fault.reason == Reason::Redirect => Answer::Failed(fault.reason.into()),
        Err(fault) => {
            credentials.refusal_behind(&fault).map_or(Answer::Failed(fault), Answer::Refused)
        }
    }
}
