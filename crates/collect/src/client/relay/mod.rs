//! Carries a user's own conversation to one MCP endpoint, for the guard or a runtime test. It reads no
//! message: the caller says what each is. Unlike a [`Visit`](super::Visit) it has no pace, no retries and no
//! time limit on an answer, and it follows no redirect.

mod exchange;
mod streams;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use tokio::sync::{OnceCell, mpsc};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use url::Url;

use super::lines::Line;
use super::lock::lock;
use super::shared::Client;
use crate::login::Credentials;

/// How long later messages wait for the server to accept one that has no answer.
const ORDERING_TIME: Duration = Duration::from_secs(2);
const CLOSING_TIME: Duration = Duration::from_secs(1);

pub struct Post {
    pub text: String,
    pub method: Option<String>,
    /// The caller's name for a request, which has an answer to wait for.
    pub request: Option<String>,
    pub headers: Vec<(String, String)>,
}

pub enum Order {
    Send(Post),
    Abandon(String),
}

pub enum Heard {
    Message(Vec<u8>),
    /// The request will get no answer. `body` and `status` are those of a refusal.
    Failed {
        request: String,
        why: String,
        body: Vec<u8>,
        status: Option<u16>,
    },
    /// Notifications may have been missed.
    Gap,
    /// The session is over.
    Lost(&'static str),
}

/// Has no `Debug`, because it may hold a credential.
pub struct Endpoint {
    pub url: Url,
    /// The user's own, for every request.
    pub credentials: Credentials,
    pub max_message_bytes: usize,
    pub is_response: fn(&[u8]) -> bool,
}

struct Relay {
    client: Client,
    endpoint: Endpoint,
    line: OnceCell<Line>,
    state: Mutex<State>,
    hear: Box<dyn Fn(Heard) + Send + Sync>,
}

#[derive(Default)]
struct State {
    session: Option<HeaderValue>,
    /// The protocol's headers as they were when the session began.
    headers: Vec<(String, String)>,
    /// Where to post, if the server speaks the old HTTP+SSE transport.
    posts_to: Option<Url>,
}

/// Nothing if a name or a value is not one that HTTP can carry.
pub fn header_map(headers: &[(String, String)]) -> Option<HeaderMap> {
    let header = |(name, value): &(String, String)| {
        Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
    };
    headers.iter().map(header).collect()
}

/// Runs until `orders` closes, and then ends the session.
pub async fn relay(
    client: Client,
    endpoint: Endpoint,
    mut orders: mpsc::UnboundedReceiver<Order>,
    hear: impl Fn(Heard) + Send + Sync + 'static,
) {
    let (line, state, hear) = (OnceCell::new(), Mutex::default(), Box::new(hear));
    let relay = Arc::new(Relay { client, endpoint, line, state, hear });
    let mut open = BTreeMap::<String, JoinHandle<()>>::new();
    while let Some(order) = orders.recv().await {
        let post = match order {
            Order::Send(post) => post,
            Order::Abandon(request) => {
                open.remove(&request).iter().for_each(JoinHandle::abort);
                continue;
            }
        };
        if let Some(request) = post.request.clone() {
            open.retain(|_, task| !task.is_finished());
            open.insert(request, tokio::spawn(relay.clone().exchange(post)));
            continue;
        }
        let begins = post.method.as_deref() == Some("notifications/initialized");
        if begins {
            lock(&relay.state).headers.clone_from(&post.headers);
        }
        let _ = timeout(ORDERING_TIME, tokio::spawn(relay.clone().exchange(post))).await;
        if begins && lock(&relay.state).posts_to.is_none() {
            tokio::spawn(relay.clone().listen());
        }
    }
    let _ = timeout(CLOSING_TIME, relay.close()).await;
}
