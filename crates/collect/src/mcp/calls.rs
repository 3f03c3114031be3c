//! Calling tools, for `recount test` alone.

use std::time::Duration;

use recount_definitions::ListKind;
use recount_dossier::receipt::Transport;
use recount_method::Fault;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::conversation::Conversation;
use super::link::Link;
use super::rpc::{self, Answer, Failure, invalid};
use super::{Bounds, Pipes, Relayed};

/// What came of a call. It may repeat a secret.
pub enum Called {
    Result(Value),
    /// A JSON-RPC error.
    Error(Value),
    /// HTTP 403.
    Forbidden(Fault),
    Unanswered(Fault),
}

pub(crate) enum Wire {
    Pipes(Pipes),
    Http(Relayed),
}

pub(crate) struct Caller {
    talk: Conversation<Wire>,
    bounds: Bounds,
}

impl Caller {
    pub(crate) fn new(wire: Wire, bounds: Bounds) -> Self {
        Self { talk: Conversation::new(wire, bounds, Instant::now()), bounds }
    }

    /// Gives the opening reply, and the tools as far as they are listed.
    pub(crate) async fn open(&mut self) -> Result<(Value, Vec<Value>), Fault> {
        let opened = self.talk.open_oldest_first().await?;
        Ok((opened.result, self.talk.list(ListKind::Tools).await.1))
    }

    pub(crate) async fn call(
        &mut self,
        tool: &str,
        arguments: &Value,
        headers: Vec<(String, String)>,
    ) -> Called {
        if let Wire::Http(link) = &mut self.talk.link {
            link.mirrored = headers;
        }
        let params = json!({"name": tool, "arguments": arguments});
        let mut answer = self.talk.ask("tools/call", params.clone()).await;
        if answer.is_err() && self.talk.reopen().await {
            answer = self.talk.ask("tools/call", params).await;
        }
        let status = if let Wire::Http(link) = &self.talk.link { link.status } else { None };
        let failure = match answer {
            Ok(success) => {
                return match rpc::retain(success.result.get().as_bytes(), self.bounds.json) {
                    Ok((result, _)) => Called::Result(result),
                    Err(error) => Called::Unanswered(invalid(rpc::describe(&error))),
                };
            }
            Err(failure) => failure,
        };
        match (status, failure.code()) {
            (Some(403), _) => Called::Forbidden(failure.fault),
            // These are about our message, and the call was never judged.
            (
                _,
                Some(Failure::BAD_HEADERS | Failure::CAPABILITY_NEEDED | Failure::VERSION_REFUSED),
            ) => Called::Unanswered(failure.fault),
            (None | Some(400), Some(_)) => Called::Error(failure.error),
            _ => Called::Unanswered(failure.fault),
        }
    }
}

impl Link for Wire {
    /// No receipt is made of this conversation.
    const TRANSPORT: Transport = Transport::Stdio;

    async fn request(&mut self, message: &Value, revision: Option<&str>, time: Duration) -> Answer {
        match self {
            Self::Pipes(pipes) => (&mut *pipes).request(message, revision, time).await,
            Self::Http(link) => link.request(message, revision, time).await,
        }
    }

    async fn notify(
        &mut self,
        message: &Value,
        revision: Option<&str>,
        time: Duration,
    ) -> Result<(), Fault> {
        match self {
            Self::Pipes(pipes) => (&mut *pipes).notify(message, revision, time).await,
            Self::Http(link) => link.notify(message, revision, time).await,
        }
    }

    fn queued(&self) -> Duration {
        Duration::ZERO
    }

    fn lost_session(&self) -> bool {
        matches!(self, Self::Http(link) if link.lost_session())
    }
}
