//! The messages that are sent, over any transport. Only the opening and the four lists: a tool
//! is called only in [`super::calls`], and no resource or prompt is read.

use std::collections::BTreeMap;
use std::time::Duration;

use recount_base::Digest;
use recount_definitions::ListKind;
use recount_dossier::receipt::{Definitions, ListReading, ListStatus, Opening};
use recount_method::edition::McpLimits;
use recount_method::{Fault, Reason};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::bounds::Bounds;
use super::link::Link;
use super::list::Pages;
use super::revisions::{LEGACY, MODERN};
use super::rpc;
use super::rpc::{Answer, Failure, Members, Success, invalid};

/// Members of a result that vary by request and say nothing about the server.
const TRANSIENT: [&str; 3] = ["ttlMs", "cacheScope", "resultType"];

pub(super) struct Conversation<L> {
    pub(super) link: L,
    bounds: Bounds,
    began: Instant,
    revision: Option<&'static str>,
    requests: u64,
    reopened: bool,
}

pub(super) struct Opened {
    pub(super) digest: Digest,
    pub(super) opening: Opening,
    pub(super) result: Value,
}

impl<L: Link> Conversation<L> {
    pub(super) fn new(link: L, bounds: Bounds, began: Instant) -> Self {
        Self { link, bounds, began, revision: None, requests: 0, reopened: false }
    }

    /// The stateless opening.
    pub(super) async fn discover(&mut self) -> Result<Opened, Failure> {
        let offers_modern =
            |versions: &Value| versions.as_array().map(|v| v.contains(&json!(MODERN)));
        self.revision = Some(MODERN);
        let mut answer = self.ask("server/discover", json!({})).await;
        if let Err(refusal) = &answer
            && refusal.code() == Some(Failure::VERSION_REFUSED)
        {
            let supported = &refusal.error["data"]["supported"];
            if offers_modern(supported) != Some(true) {
                return Err(unsupported(supported).into());
            }
            answer = self.ask("server/discover", json!({})).await;
        }
        let (digest, result) = self.read_opening(answer?)?;
        match offers_modern(&result["supportedVersions"]) {
            Some(true) => Ok(self.opened(digest, result, MODERN)),
            Some(false) => Err(unsupported(&result["supportedVersions"]).into()),
            None => Err(invalid("the result has no `supportedVersions`").into()),
        }
    }

    /// The opening of every earlier revision.
    pub(super) async fn initialize(&mut self) -> Result<Opened, Failure> {
        self.revision = None;
        let params =
            json!({"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": client()});
        let answer = self.ask("initialize", params).await?;
        let (digest, result) = self.read_opening(answer)?;
        let Some(offered) = result["protocolVersion"].as_str() else {
            return Err(invalid("the result has no `protocolVersion`").into());
        };
        let revision = LEGACY.into_iter().find(|&known| known == offered);
        let revision = revision.ok_or_else(|| unsupported(&result["protocolVersion"]))?;
        let opened = self.opened(digest, result, revision);
        if let Ok(time) = self.time_left() {
            let message = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            // Many servers refuse this and list all the same; those that do not will say so next.
            let _ = self.link.notify(&message, self.revision, time).await;
        }
        Ok(opened)
    }

    /// Older local servers may die of a method that they do not know.
    pub(super) async fn open_oldest_first(&mut self) -> Result<Opened, Fault> {
        match self.initialize().await {
            Err(refusal) if refusal.code().is_some() => {
                self.discover().await.map_err(|_| refusal.fault)
            }
            opened => opened.map_err(|failure| failure.fault),
        }
    }

    /// A reading of each of the four lists, and the definitions unless the opening is too large.
    pub(super) async fn lists(
        &mut self,
        opened: &Opened,
    ) -> (BTreeMap<ListKind, ListReading>, Option<Definitions>) {
        let limit = self.bounds.mcp.opening_bytes;
        if recount_base::canonical::to_bytes(&opened.result).len() as u64 > limit {
            let fault =
                Fault::new(Reason::TooLarge, format!("the opening is over {} KiB", limit >> 10));
            let unknown = ListReading::unknown(self.name_the_flag(fault));
            return (ListKind::ALL.map(|kind| (kind, unknown.clone())).into(), None);
        }
        let mut definitions =
            Definitions { opening: opened.result.clone(), lists: BTreeMap::new() };
        let mut readings = BTreeMap::new();
        for kind in ListKind::ALL {
            let capability = &opened.result["capabilities"][kind.capability()];
            let advertised = !matches!(capability, Value::Null | Value::Bool(false));
            let mut reading = ListReading::unknown(Reason::NotAdvertised.into());
            if advertised || (self.bounds.wide && kind == ListKind::Tools) {
                let (found, entries) = self.list(kind).await;
                let unserved =
                    found.fault.as_ref().is_some_and(|f| f.reason == Reason::MethodNotFound);
                if found.status != ListStatus::Unknown {
                    definitions.lists.insert(kind, entries);
                }
                if advertised || !unserved {
                    reading = found;
                }
            }
            readings.insert(kind, reading);
        }
        (readings, Some(definitions))
    }

    pub(super) async fn list(&mut self, kind: ListKind) -> (ListReading, Vec<Value>) {
        let mut pages = Pages::new(kind, self.bounds);
        let mut params = json!({});
        loop {
            let mut answer = self.ask(kind.method(), params.clone()).await;
            let unserved = |failure: &Failure| failure.code() == Some(Failure::METHOD_NOT_FOUND);
            if answer.as_ref().is_err_and(|failure| !unserved(failure)) && self.reopen().await {
                answer = self.ask(kind.method(), params).await;
            }
            let next = match answer {
                Ok(page) => pages.add(&page.result),
                Err(failure) if unserved(&failure) => Err(Reason::MethodNotFound.into()),
                Err(failure) => Err(failure.fault),
            };
            match next {
                Ok(Some(cursor)) => params = json!({"cursor": cursor}),
                Ok(None) => return pages.finish(None),
                Err(fault) => return pages.finish(Some(fault)),
            }
        }
    }

    /// Opens a second session if the server has lost the first.
    pub(super) async fn reopen(&mut self) -> bool {
        self.link.lost_session()
            && !std::mem::replace(&mut self.reopened, true)
            && self.initialize().await.is_ok()
    }

    pub(super) async fn ask(&mut self, method: &str, mut params: Value) -> Answer {
        let time = self.time_left()?;
        if self.revision == Some(MODERN) {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client(),
            });
        }
        self.requests += 1;
        let message =
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params});
        let mut failure = match self.link.request(&message, self.revision, time).await {
            Ok(success) => return Ok(success),
            Err(failure) => failure,
        };
        if failure.fault.reason == Reason::Timeout {
            self.time_left()?;
        }
        failure.fault = self.name_the_flag(failure.fault);
        Err(failure)
    }

    /// How long the next reply may take.
    fn time_left(&self) -> Result<Duration, Fault> {
        let McpLimits { conversation_seconds: seconds, reply, .. } = self.bounds.mcp;
        let allowed = Duration::from_secs(seconds.into()) + self.link.queued();
        match allowed.saturating_sub(self.began.elapsed()) {
            Duration::ZERO => {
                Err(Fault::new(Reason::Timeout, format!("{seconds} s for all requests")))
            }
            left => Ok(left.min(Duration::from_secs(reply.seconds.into()))),
        }
    }

    fn name_the_flag(&self, fault: Fault) -> Fault {
        match &fault.detail {
            Some(detail) if fault.reason == Reason::TooLarge && !self.bounds.wide => {
                Fault::new(fault.reason, format!("{detail}; --wide lifts this for private use"))
            }
            _ => fault,
        }
    }

    fn read_opening(&self, answer: Success) -> Result<(Digest, Value), Fault> {
        Members::of(&answer.result)?.require_complete()?;
        let (mut result, _) = rpc::retain(answer.result.get().as_bytes(), self.bounds.json)
            .map_err(|error| invalid(rpc::describe(&error)))?;
        if let Some(members) = result.as_object_mut() {
            members.retain(|key, _| !TRANSIENT.contains(&key.as_str()));
        }
        Ok((answer.digest, result))
    }

    fn opened(&mut self, digest: Digest, result: Value, revision: &'static str) -> Opened {
        self.revision = Some(revision);
        let opening = Opening { transport: L::TRANSPORT, protocol: revision.to_owned() };
        Opened { digest, opening, result }
    }
}

fn client() -> Value {
    json!({"name": "recount", "version": env!("CARGO_PKG_VERSION")})
}

fn unsupported(offered: &Value) -> Fault {
    Fault::new(Reason::UnsupportedProtocol, format!("it offers {offered}"))
}
