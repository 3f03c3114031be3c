//! A hosted endpoint's opening exchange and lists, in whichever era it speaks.

mod bounds;
pub(crate) mod calls;
mod conversation;
mod http;
mod http_sse;
mod link;
mod list;
mod relayed;
mod revisions;
pub(crate) mod rpc;
mod stdio;
mod streamable;

use std::collections::BTreeMap;
use std::time::Duration;

use recount_base::Digest;
use recount_definitions::ListKind;
use recount_dossier::receipt::{Definitions, Endpoint, ListReading, Opening, Outcome, Tls};
use recount_method::{Fault, Reason};
use tokio::time::Instant;

pub(crate) use self::bounds::Bounds;
use self::conversation::{Conversation, Opened};
use self::http::Head;
pub(crate) use self::http::Target;
use self::http_sse::HttpSse;
use self::link::Link;
pub(crate) use self::relayed::Relayed;
use self::rpc::Failure;
pub(crate) use self::stdio::{Pipes, observe_pipes};
use self::streamable::Streamable;

/// How one way of opening went, and what followed from it.
struct Exchange {
    head: Head,
    opening: Outcome<Opening>,
    lists: BTreeMap<ListKind, ListReading>,
    definitions: Option<Definitions>,
}

impl Exchange {
    fn failed(head: Head, fault: Fault) -> Self {
        Self { head, opening: Outcome::Failed(fault), lists: BTreeMap::new(), definitions: None }
    }

    async fn listed(head: Head, opened: Opened, talk: &mut Conversation<impl Link>) -> Self {
        let (lists, definitions) = talk.lists(&opened).await;
        let opening = Outcome::Read { digest: opened.digest, content: opened.opening };
        Self { head, opening, lists, definitions }
    }

    fn reason(&self) -> Option<Reason> {
        self.opening.fault().map(|fault| fault.reason)
    }

    /// Of two failed openings, the one that tells more about the server; else the later.
    fn or_later(self, later: Self) -> Self {
        let weight = |exchange: &Self| match exchange.reason() {
            None => 4,
            Some(Reason::LoginRequired) => 2 + u8::from(!exchange.head.challenges.is_empty()),
            Some(Reason::UnsupportedProtocol) => 1,
            Some(_) => 0,
        };
        if weight(&self) > weight(&later) { self } else { later }
    }
}

pub(crate) async fn observe(target: Target<'_>, bounds: Bounds) -> (Endpoint, Option<Definitions>) {
    let (exchange, answered) = try_each_era(target, bounds).await;
    let tls = match exchange.reason() {
        _ if target.url.scheme() != "https" => Tls::NotUsed,
        Some(Reason::BadCertificate) => Tls::BadCertificate,
        _ if answered => Tls::Verified,
        _ => Tls::NotReached,
    };
    let Exchange { head, opening, lists, definitions } = exchange;
    let endpoint = Endpoint {
        url: target.url.to_string(),
        wide: bounds.wide,
        tls,
        status: head.status,
        challenges: head.challenges,
        headers: head.headers,
        opening,
        lists,
        definitions: definitions.as_ref().map(Digest::of),
    };
    (endpoint, definitions)
}

/// Newest first. Also says whether any request got a reply.
async fn try_each_era(target: Target<'_>, bounds: Bounds) -> (Exchange, bool) {
    let began = Instant::now();
    let mut talk = Conversation::new(Streamable::new(target, bounds.mcp.reply), bounds, began);
    let discovered = talk.discover().await;
    let head = talk.link.head.clone();
    let answered = head.status.is_some();
    let modern = match discovered {
        Ok(opened) => return (Exchange::listed(head, opened, &mut talk).await, answered),
        Err(failure) if may_be_older(&failure, &head) => Exchange::failed(head, failure.fault),
        Err(failure) => return (Exchange::failed(head, failure.fault), answered),
    };
    let initialized = talk.initialize().await;
    let head = talk.link.head.clone();
    let answered = answered || head.status.is_some();
    let legacy = match initialized {
        Ok(opened) => Exchange::listed(head, opened, &mut talk).await,
        Err(failure) => Exchange::failed(head, failure.fault),
    };
    talk.link.close().await;
    let interrupted = modern.opening.fault().filter(|fault| fault.reason.is_transient()).cloned();
    let interrupted = interrupted.map(|fault| Exchange::failed(modern.head.clone(), fault));
    let mut exchange = modern.or_later(legacy);
    let is_modern = exchange.reason() == Some(Reason::UnsupportedProtocol);
    if !is_modern && matches!(exchange.head.status, Some(400 | 404 | 405)) {
        exchange = over_http_sse(target, bounds, began, exchange).await;
    }
    // A server of the newest era refuses the older openings, which says nothing while its own failed.
    let is_settled = exchange.reason().is_none_or(|reason| reason == Reason::LoginRequired);
    (interrupted.filter(|_| !is_settled).unwrap_or(exchange), answered)
}

/// Older servers reject an unknown method in every way: with any status (401 too, where only some
/// methods are open), by hanging up, or with a stream that stays silent.
fn may_be_older(failure: &Failure, head: &Head) -> bool {
    if matches!(failure.code(), Some(Failure::BAD_HEADERS | Failure::CAPABILITY_NEEDED)) {
        return false;
    }
    match failure.fault.reason {
        Reason::Redirect | Reason::RateLimited | Reason::TooLarge => false,
        Reason::Timeout => head.is_event_stream,
        Reason::Unreachable => true,
        _ => head.status.is_some(),
    }
}

/// The last resort. If there is no such transport either, the earlier failure stands.
async fn over_http_sse(
    target: Target<'_>,
    bounds: Bounds,
    began: Instant,
    earlier: Exchange,
) -> Exchange {
    let link = match HttpSse::connect(target, bounds.mcp.reply, Duration::MAX).await {
        Ok(link) => link,
        Err((head, fault)) => {
            // After a 400, a silent stream is more likely Streamable HTTP's own.
            let is_this_transport = head.is_event_stream && earlier.head.status != Some(400);
            let tells_more = fault.reason == Reason::LoginRequired || fault.reason.is_transient();
            let stands = is_this_transport || (tells_more && !head.is_event_stream);
            return if stands { Exchange::failed(head, fault) } else { earlier };
        }
    };
    let (head, mut talk) = (link.head.clone(), Conversation::new(link, bounds, began));
    match talk.initialize().await {
        Ok(opened) => Exchange::listed(head, opened, &mut talk).await,
        Err(failure) => Exchange::failed(talk.link.head.clone(), failure.fault),
    }
}
