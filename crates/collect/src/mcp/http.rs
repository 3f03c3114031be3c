//! What the two HTTP transports share.

use std::collections::{BTreeMap, VecDeque};

use recount_base::text::shorten;
use recount_method::Fault;
use reqwest::header::{HeaderName, WWW_AUTHENTICATE};
use serde_json::Value;
use url::Url;

use super::rpc::{Answer, find_answer};
use crate::client::{Reply, Request, Visit, cut_short};
use crate::events::{Event, EventParser};
use crate::login::Credentials;

pub(super) const REVISION: HeaderName = HeaderName::from_static("mcp-protocol-version");
/// Only headers that hold no per-request value.
const RECORDED_HEADERS: [&str; 7] = [
    "access-control-allow-credentials",
    "access-control-allow-origin",
    "cache-control",
    "referrer-policy",
    "strict-transport-security",
    "x-content-type-options",
    "x-frame-options",
];
const CHALLENGES: usize = 8;
/// Shorter IDs would blank out ordinary words, and are no secret.
const SHORTEST_SECRET: usize = 6;

/// Where an HTTP transport sends its messages.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) visit: &'a Visit,
    pub(crate) url: &'a Url,
    /// Never set for an index.
    pub(crate) credentials: Option<&'a Credentials>,
}

impl Target<'_> {
    pub(super) async fn open(&self, request: Request) -> Result<Reply, Fault> {
        match self.credentials {
            Some(credentials) => credentials.send(request, |it| self.visit.open(it)).await,
            None => self.visit.open(request).await,
        }
    }

    pub(super) fn secrets<'a>(&'a self, session: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let session =
            session.into_iter().filter(|id| id.len() >= SHORTEST_SECRET).map(str::to_owned);
        self.credentials.into_iter().flat_map(Credentials::secrets).chain(session).collect()
    }
}

/// What a receipt keeps of a reply's head.
#[derive(Clone, Default)]
pub(super) struct Head {
    pub(super) status: Option<u16>,
    pub(super) challenges: Vec<String>,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) is_event_stream: bool,
}

impl Head {
    pub(super) fn of(reply: &Reply) -> Self {
        let challenges = reply.headers().get_all(WWW_AUTHENTICATE).iter().take(CHALLENGES);
        let text = |value: &[u8]| shorten(&String::from_utf8_lossy(value), 4000).into_owned();
        let header =
            |name: &&str| Some(((*name).into(), shorten(reply.header(*name)?, 300).into()));
        Self {
            status: Some(reply.status()),
            challenges: challenges.map(|value| text(value.as_bytes())).collect(),
            headers: RECORDED_HEADERS.iter().filter_map(header).collect(),
            is_event_stream: reply.is_event_stream(),
        }
    }
}

pub(super) struct EventStream {
    pub(super) reply: Reply,
    parser: EventParser,
    ready: VecDeque<Event>,
}

impl EventStream {
    pub(super) fn new(reply: Reply) -> Self {
        Self { reply, parser: EventParser::default(), ready: VecDeque::new() }
    }

    pub(super) async fn next(&mut self, name: &str) -> Result<Vec<u8>, Fault> {
        loop {
            match self.ready.pop_front() {
                Some(event) if event.name == name => return Ok(event.data),
                Some(_) => {}
                None => {
                    let chunk = self.reply.chunk().await?;
                    let chunk = chunk.ok_or_else(cut_short)?;
                    self.ready.extend(self.parser.feed(chunk.as_ref()));
                }
            }
        }
    }

    pub(super) async fn answer(&mut self, id: &Value, secrets: &[String]) -> Answer {
        loop {
            if let Some(answer) = find_answer(&self.next("message").await?, id, secrets) {
                return answer;
            }
        }
    }
}
