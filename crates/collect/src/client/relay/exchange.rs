//! One message and its answer.

use std::sync::Arc;

use recount_method::edition::ReplyLimits;
use recount_method::{Fault, Reason};
use recount_wording::describe;
use reqwest::header::{CONTENT_TYPE, HeaderName};
use reqwest::{Method, Response};
use url::Url;

use super::streams::Stream;
use super::{Heard, Post, Relay, header_map};
use crate::client::lines::Line;
use crate::client::lock::lock;
use crate::client::permits::Permits;
use crate::client::request::Request;
use crate::client::{faults, route};

const USER_AGENT: &str = concat!("Recount-guard/", env!("CARGO_PKG_VERSION"));
const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const IDLE_CONNECTIONS: usize = 8;
const MAX_REFUSAL_BYTES: usize = 64 << 10;

pub(super) struct Failure {
    why: String,
    body: Vec<u8>,
    status: Option<u16>,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let why = match fault {
            Fault { reason: Reason::LoginRequired, detail: Some(why) } => why,
            _ => format!("the server gave no answer: {}", describe(&faults::discreet(fault, true))),
        };
        Self { why, body: Vec::new(), status: None }
    }
}

pub(super) fn is_event_stream(response: &Response) -> bool {
    let media_type =
        response.headers().get(CONTENT_TYPE).map(|it| it.as_bytes().to_ascii_lowercase());
    media_type.is_some_and(|it| it.starts_with(b"text/event-stream"))
}

impl Relay {
    pub(super) async fn exchange(self: Arc<Self>, post: Post) {
        if let (Err(Failure { why, body, status }), Some(request)) =
            (self.post(&post).await, post.request)
        {
            (self.hear)(Heard::Failed { request, why, body, status });
        }
    }

    async fn post(self: &Arc<Self>, post: &Post) -> Result<(), Failure> {
        let opens = post.method.as_deref() == Some("initialize");
        let send = || async {
            let url = lock(&self.state).posts_to.clone().unwrap_or(self.endpoint.url.clone());
            self.send(Method::POST, url, &post.headers, Some(&post.text)).await
        };
        let mut response = send().await?;
        if opens && matches!(response.status().as_u16(), 400 | 404 | 405) && self.fall_back().await
        {
            response = send().await?;
        }
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        if post.request.is_none() || lock(&self.state).posts_to.is_some() {
            return Ok(());
        }
        if opens {
            lock(&self.state).session = response.headers().get(SESSION).cloned();
        }
        let is_answered = if is_event_stream(&response) {
            self.follow(Stream::new(response), &post.headers).await?
        } else {
            let message = body(response, self.endpoint.max_message_bytes).await?;
            let is_answer = (self.endpoint.is_response)(&message);
            (self.hear)(Heard::Message(message));
            is_answer
        };
        let unanswered = || Fault::new(Reason::InvalidReply, "it ended without a result").into();
        is_answered.then_some(()).ok_or_else(unanswered)
    }

    async fn refusal(&self, response: Response) -> Failure {
        let status = response.status().as_u16();
        if let Some(refusal) = self.endpoint.credentials.refusal_in(&response) {
            let why = format!("the server answered {}", self.endpoint.credentials.advice(&refusal));
            return Failure { why, body: Vec::new(), status: Some(status) };
        }
        let remedy = match status {
            300..=399 => "; the guard follows no redirect, so review the address that it leads to",
            _ => "",
        };
        if status == 404 && lock(&self.state).session.take().is_some() {
            (self.hear)(Heard::Lost("the server ended the session; connect again"));
        }
        let body = match remedy {
            "" => body(response, MAX_REFUSAL_BYTES).await.unwrap_or_default(),
            _ => Vec::new(),
        };
        Failure {
            why: format!("the server answered HTTP {status}{remedy}"),
            body,
            status: Some(status),
        }
    }

    pub(super) async fn send(
        &self,
        method: Method,
        url: Url,
        headers: &[(String, String)],
        body: Option<&str>,
    ) -> Result<Response, Fault> {
        let mut request = Request::get(url, ReplyLimits { bytes: 0, seconds: 0 }).configured();
        request.headers = header_map(headers).ok_or(Reason::InvalidReply)?;
        request.headers.extend(lock(&self.state).session.clone().map(|id| (SESSION, id)));
        request = match body {
            Some(_) => request
                .accept("application/json, text/event-stream")
                .header(CONTENT_TYPE, "application/json"),
            None => request.accept("text/event-stream"),
        };
        (request.method, request.body) = (method, body.map(str::to_owned));
        let line = self.line.get_or_try_init(|| self.open_line(&request)).await?;
        let send = |request: Request| async move {
            line.send(&request).await.map_err(|error| faults::of_sending(&error, &line.vantage))
        };
        self.endpoint.credentials.send(request, send).await
    }

    async fn open_line(&self, request: &Request) -> Result<Line, Fault> {
        let (shared, rule) =
            (&self.client.0, self.client.visit(Permits::default()).admit(request)?);
        let route = route::find(&shared.network, &shared.proxies, &request.url, rule).await?;
        let line = shared.lines.open_for(USER_AGENT, IDLE_CONNECTIONS, &request.url, rule, route);
        line.map_err(|_| Fault::new(Reason::Unreachable, "the proxy setting is not usable"))
    }

    pub(super) async fn close(&self) {
        if lock(&self.state).session.is_some() {
            let headers = lock(&self.state).headers.clone();
            let _ = self.send(Method::DELETE, self.endpoint.url.clone(), &headers, None).await;
        }
    }
}

async fn body(mut response: Response, limit: usize) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| faults::of_reading(&error))? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(faults::too_large(limit as u64));
        }
    }
    Ok(body)
}
