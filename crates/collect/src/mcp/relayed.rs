//! HTTP through the [relay](crate::client::relay), which never sends a message twice. A call that
//! was tried again could have its effect twice.

use std::time::Duration;

use recount_dossier::receipt::Transport;
use recount_method::{Fault, Reason};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::link::Link;
use super::revisions::MODERN;
use super::rpc::{Answer, Failure, find_answer};
use crate::client::Client;
use crate::client::relay::{Endpoint, Heard, Order, Post, relay};
use crate::login::Credentials;

pub(crate) struct Relayed {
    orders: UnboundedSender<Order>,
    heard: tokio::sync::mpsc::UnboundedReceiver<Heard>,
    credentials: Credentials,
    /// What the newest revision repeats of the next request.
    pub(super) mirrored: Vec<(String, String)>,
    /// Of the last request, if it was no success.
    pub(super) status: Option<u16>,
    lost_session: bool,
}

impl Relayed {
    /// The task ends the session once this is dropped.
    pub(crate) fn spawn(client: Client, endpoint: Endpoint) -> (Self, JoinHandle<()>) {
        let ((orders, inbox), (tell, heard)) = (unbounded_channel(), unbounded_channel());
        let credentials = endpoint.credentials.clone();
        let task = tokio::spawn(relay(client, endpoint, inbox, move |it| drop(tell.send(it))));
        let (mirrored, status, lost_session) = Default::default();
        (Self { orders, heard, credentials, mirrored, status, lost_session }, task)
    }

    fn send(&self, message: &Value, revision: Option<&str>) {
        let method = message["method"].as_str().unwrap_or_default().to_owned();
        let mut headers =
            Vec::from_iter(revision.map(|it| ("MCP-Protocol-Version".to_owned(), it.to_owned())));
        if revision == Some(MODERN) {
            headers.push(("Mcp-Method".to_owned(), method.clone()));
            headers.extend(self.mirrored.iter().cloned());
        }
        let (text, request) = (message.to_string(), message.get("id").map(Value::to_string));
        let _ =
            self.orders.send(Order::Send(Post { text, method: Some(method), request, headers }));
    }

    async fn answer(&mut self, id: &Value) -> Answer {
        let name = id.to_string();
        while let Some(heard) = self.heard.recv().await {
            let find = |payload: &[u8]| find_answer(payload, id, &self.credentials.secrets());
            match heard {
                Heard::Message(message) => {
                    if let Some(answer) = find(&message) {
                        return answer;
                    }
                }
                Heard::Failed { request, why, body, status } if request == name => {
                    let error = find(&body).and_then(Result::err).map(|it| it.error);
                    self.status = status;
                    let reason = if status.is_some() {
                        Reason::UnexpectedStatus
                    } else {
                        Reason::Unreachable
                    };
                    let fault = Fault { reason, detail: Some(why) };
                    return Err(Failure { fault, error: error.unwrap_or_default() });
                }
                Heard::Lost(_) => self.lost_session = true,
                Heard::Failed { .. } | Heard::Gap => {}
            }
        }
        Err(Fault::from(Reason::Unreachable).into())
    }
}

impl Link for Relayed {
    const TRANSPORT: Transport = Transport::StreamableHttp;

    async fn request(&mut self, message: &Value, revision: Option<&str>, time: Duration) -> Answer {
        (self.status, self.lost_session) = (None, false);
        self.send(message, revision);
        timeout(time, self.answer(&message["id"])).await.unwrap_or_else(|_| {
            let _ = self.orders.send(Order::Abandon(message["id"].to_string()));
            Err(Fault::from(Reason::Timeout).into())
        })
    }

    async fn notify(
        &mut self,
        message: &Value,
        revision: Option<&str>,
        _: Duration,
    ) -> Result<(), Fault> {
        self.send(message, revision);
        Ok(())
    }

    fn queued(&self) -> Duration {
        Duration::ZERO
    }

    /// Only a 404 says that the request itself was not run.
    fn lost_session(&self) -> bool {
        self.lost_session && self.status == Some(404)
    }
}
