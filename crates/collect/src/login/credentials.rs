//! What is sent to one endpoint to be let in, and how it is kept current.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use recount_method::{Fault, Reason};
use reqwest::header::HeaderMap;
use url::form_urlencoded::byte_serialize;

use super::refusal::Refusal;
use crate::client::relay::header_map;
use crate::client::{Reply, Request, lock};

/// Shorter values would blank out ordinary words.
const SHORTEST_SECRET: usize = 8;
const REMEMBERED_TOKENS: usize = 256;

/// A login that gives access tokens.
pub trait Tokens: Send + Sync {
    /// A token that is not about to expire, and is not the one that was `refused`. This may block.
    /// The error says why there is none, and what to do.
    fn current(&self, refused: Option<&str>) -> Result<String, String>;

    /// What to do about a refusal. `lacking` are the scopes that the server wants, if it says so.
    fn remedy(&self, lacking: &BTreeSet<String>) -> String;
}

/// The default is none at all. It has no `Debug`, and clones share what they have learned.
#[derive(Clone, Default)]
pub struct Credentials {
    fixed: Vec<(String, String)>,
    tokens: Option<Arc<dyn Tokens>>,
    in_query: Option<String>,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    tokens: VecDeque<String>,
    /// A token that was refused although it was new, so that another would fare no better.
    futile: Option<String>,
    refusal: Option<Refusal>,
}

/// A reply whose head has come.
pub(crate) trait Answered {
    fn head(&self) -> (u16, &HeaderMap);
}

impl Answered for Reply {
    fn head(&self) -> (u16, &HeaderMap) {
        (self.status(), self.headers())
    }
}

impl Answered for reqwest::Response {
    fn head(&self) -> (u16, &HeaderMap) {
        (self.status().as_u16(), self.headers())
    }
}

pub fn blanked(text: &str, secrets: &[String]) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "REDACTED"))
}

impl Credentials {
    pub fn fixed(headers: Vec<(String, String)>) -> Self {
        Self { fixed: headers, ..Self::default() }
    }

    pub fn bearer(token: &str) -> Self {
        Self::fixed(vec![authorization(token)])
    }

    /// As RFC 6750 allows and MCP forbids. Only for testing that it is refused.
    pub fn in_query(token: &str) -> Self {
        Self { in_query: Some(token.to_owned()), ..Self::default() }
    }

    pub fn with_tokens(self, tokens: Arc<dyn Tokens>) -> Self {
        Self { tokens: Some(tokens), ..self }
    }

    /// The same headers, with this token in the place of their own, or with no token.
    pub fn with_other_token(&self, token: Option<&str>) -> Self {
        let kept =
            self.fixed.iter().filter(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
        Self::fixed(kept.cloned().chain(token.map(authorization)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.tokens.is_none() && self.in_query.is_none()
    }

    /// For the next request.
    pub async fn headers(&self) -> Result<Vec<(String, String)>, Fault> {
        Ok(self.headers_with(self.token(None).await?.as_deref()))
    }

    /// Every value that has been sent, without any scheme before it. The longest comes first, as
    /// one may hold another.
    pub fn secrets(&self) -> Vec<String> {
        let without_scheme = |value: &str| match value.split_once(' ') {
            Some((scheme, rest))
                if scheme.chars().all(char::is_alphabetic) && rest.len() >= SHORTEST_SECRET =>
            {
                rest.to_owned()
            }
            _ => value.to_owned(),
        };
        let mut all: Vec<_> = self.fixed.iter().map(|(_, value)| without_scheme(value)).collect();
        all.extend(lock(&self.seen).tokens.iter().cloned());
        for token in self.in_query.iter() {
            all.extend([token.clone(), byte_serialize(token.as_bytes()).collect()]);
        }
        all.retain(|secret| secret.len() >= SHORTEST_SECRET);
        all.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        all
    }

    /// A fault of these credentials' conversation. A refusal gains the server's words and a remedy.
    pub fn explained(&self, fault: Fault) -> Fault {
        let Some(refusal) = self.refusal_behind(&fault) else { return fault };
        let reason =
            if refusal.lacking().is_empty() { fault.reason } else { Reason::LoginRequired };
        Fault { reason, detail: Some(self.advice(&refusal)) }
    }

    pub(crate) fn advice(&self, refusal: &Refusal) -> String {
        let remedy = match &self.tokens {
            Some(tokens) => &tokens.remedy(&refusal.lacking()),
            None if self.is_empty() => {
                "sign in with `recount login URL`, or pass a key with --header NAME=ENV or --token-env"
            }
            None => "check that the credential is current, and is for this server",
        };
        format!("{refusal}; {remedy}")
    }

    pub(crate) fn refusal_in(&self, reply: &impl Answered) -> Option<Refusal> {
        let (status, headers) = reply.head();
        matches!(status, 401 | 403).then(|| Refusal::of(status, headers, &self.secrets()))
    }

    /// The latest.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        lock(&self.seen).refusal.clone()
    }

    pub(super) fn refusal_behind(&self, fault: &Fault) -> Option<Refusal> {
        self.refusal().filter(|it| fault.detail == Some(format!("HTTP {}", it.status)))
    }

    /// Sends the request with these credentials. After a 401, which says that nothing was done, it
    /// is sent once more with a new token.
    pub(crate) async fn send<R: Answered, F: Future<Output = Result<R, Fault>>>(
        &self,
        request: Request,
        send: impl Fn(Request) -> F,
    ) -> Result<R, Fault> {
        let mut token = self.token(None).await?;
        let mut reply = send(self.added_to(request.clone(), token.as_deref())?).await?;
        if reply.head().0 == 401 && token.is_some() && token != lock(&self.seen).futile {
            drop(reply);
            token = self.token(token).await?;
            reply = send(self.added_to(request, token.as_deref())?).await?;
        }
        let refusal = self.refusal_in(&reply);
        let mut seen = lock(&self.seen);
        seen.futile = token.filter(|_| reply.head().0 == 401);
        seen.refusal = refusal.or(seen.refusal.take());
        Ok(reply)
    }

    fn added_to(&self, request: Request, token: Option<&str>) -> Result<Request, Fault> {
        let headers = header_map(&self.headers_with(token));
        let unfit =
            || Fault::new(Reason::NotTried, "a header has a character that HTTP does not allow");
        let request = request.headers(headers.ok_or_else(unfit)?);
        Ok(self.in_query.iter().fold(request, |request, it| request.query("access_token", it)))
    }

    fn headers_with(&self, token: Option<&str>) -> Vec<(String, String)> {
        self.fixed.iter().cloned().chain(token.map(authorization)).collect()
    }

    async fn token(&self, refused: Option<String>) -> Result<Option<String>, Fault> {
        let Some(tokens) = self.tokens.clone() else { return Ok(None) };
        // A blocking task runs on when its caller is cancelled, so a rotated token is never lost.
        let token = tokio::task::spawn_blocking(move || tokens.current(refused.as_deref())).await;
        let token = token.unwrap_or_else(|_| Err("the login could not be read".to_owned()));
        let token =
            token.map_err(|why| Fault { reason: Reason::LoginRequired, detail: Some(why) })?;
        let sent = &mut lock(&self.seen).tokens;
        if !sent.contains(&token) {
            sent.push_front(token.clone());
            sent.truncate(REMEMBERED_TOKENS);
        }
        Ok(Some(token))
    }
}

fn authorization(token: &str) -> (String, String) {
    ("Authorization".to_owned(), format!("Bearer {token}"))
}
