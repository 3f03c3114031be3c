//! What to ask for, and within which limits.

use std::time::Duration;

use recount_method::edition::ReplyLimits;
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

use super::pace::Pace;
use super::permits::{GITHUB_RAW, host_of};

/// Has no `Debug`, because it may hold a credential.
#[derive(Clone)]
pub struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<String>,
    pub(super) bytes: u64,
    pub(super) time: Duration,
    pub(super) redirects: u32,
    pub(super) repeatable: bool,
    pub(super) configured: bool,
    pub(super) conditional: bool,
    pub(super) public_only: bool,
    pub(super) long_lived: bool,
    pub(super) guessed: bool,
    pub(super) obeys_robots: bool,
    pub(super) takes_token: bool,
    pub(super) file_host: bool,
    pace: Option<Pace>,
}

impl Request {
    pub fn get(url: Url, limits: ReplyLimits) -> Self {
        Self {
            method: Method::GET,
            url,
            headers: HeaderMap::new(),
            body: None,
            bytes: limits.bytes,
            time: Duration::from_secs(limits.seconds.into()),
            redirects: 0,
            repeatable: true,
            configured: false,
            conditional: false,
            public_only: false,
            long_lived: false,
            guessed: false,
            obeys_robots: false,
            takes_token: false,
            file_host: false,
            pace: None,
        }
    }

    pub fn post(url: Url, body: &Value, limits: ReplyLimits) -> Self {
        Self { method: Method::POST, body: Some(body.to_string()), ..Self::get(url, limits) }
            .header(CONTENT_TYPE, "application/json")
    }

    /// Never sent a second time, whatever becomes of it.
    pub(crate) fn post_once(url: Url, body: String, limits: ReplyLimits) -> Self {
        Self { method: Method::POST, body: Some(body), repeatable: false, ..Self::get(url, limits) }
    }

    pub(crate) fn delete(url: Url, limits: ReplyLimits) -> Self {
        Self { method: Method::DELETE, repeatable: false, ..Self::get(url, limits) }
    }

    pub fn accept(self, media_types: &str) -> Self {
        self.header(ACCEPT, media_types)
    }

    /// Sends this `Authorization` value, though never on to another origin.
    pub fn authorization(self, value: &str) -> Self {
        self.header(AUTHORIZATION, value)
    }

    /// Follows this many redirects, among permitted hosts and never down to HTTP.
    pub fn redirects(self, redirects: u32) -> Self {
        Self { redirects, ..self }
    }

    /// The URL is the user's own setting (a registry, a mirror, an advisory source). It needs no
    /// permit, may be private and may hold a credential, and no fault will repeat it.
    pub fn configured(self) -> Self {
        Self { configured: true, ..self }
    }

    /// Keeps the reply in the cache, and next time asks only whether it has changed.
    pub(crate) fn conditional(self) -> Self {
        Self { conditional: true, ..self }
    }

    /// Dials only a public address, even under `--allow-private`.
    pub(crate) fn public_only(self, public_only: bool) -> Self {
        Self { public_only, ..self }
    }

    /// The reply stays open while other requests go to the same host.
    pub(crate) fn long_lived(self) -> Self {
        Self { long_lived: true, ..self }
    }

    /// The address is only a custom, where servers say "nothing here" in many ways. A refusal, a
    /// stream or a web page in the document's place is `not_found`, however large the page.
    pub(crate) fn guessed(self) -> Self {
        Self { guessed: true, ..self }
    }

    /// Asks the robots.txt of each host on the way first.
    pub(crate) fn obeying_robots(self) -> Self {
        Self { obeys_robots: true, ..self }
    }

    /// Sends the user's token, if there is one and this is an address of GitHub's raw files.
    pub(crate) fn with_github_token(self) -> Self {
        let is_raw =
            self.url.scheme() == "https" && self.url.port().is_none() && self.is_to_github();
        Self { takes_token: is_raw, ..self }
    }

    /// A registry gave the address of this file. Its host, and one that it redirects to, is as busy
    /// as a registry and needs no permit, but must pass the rules for addresses like any other.
    pub(crate) fn for_files(self) -> Self {
        Self { file_host: true, ..self }
    }

    /// Counts against a limit that the host has for this kind of request alone.
    pub(crate) fn paced(self, pace: Pace) -> Self {
        Self { pace: Some(pace), ..self }
    }

    /// A source that many providers' results rest on, unlike a provider's own host.
    pub(super) fn is_to_service(&self) -> bool {
        self.configured || self.file_host || self.is_to_github()
    }

    fn is_to_github(&self) -> bool {
        host_of(&self.url) == GITHUB_RAW
    }

    pub(super) fn pace(&self) -> Pace {
        match self.pace {
            Some(pace) => pace,
            None if self.configured || self.file_host => Pace::CONFIGURED,
            None if self.is_to_github() => Pace::GITHUB,
            None => Pace::PROVIDER,
        }
    }

    /// The request that a redirect asks for, unless it is one too many or goes down to HTTP.
    pub(super) fn redirected(&self, mut next: Url, status: u16) -> Option<Self> {
        let redirects = self.redirects.checked_sub(1)?;
        if self.url.scheme() == "https" && next.scheme() != "https" {
            return None;
        }
        let mut request = self.clone();
        if next.origin() != self.url.origin() {
            request.headers.remove(AUTHORIZATION);
            request.configured &= next.host() == self.url.host();
            request.takes_token = false;
        } else if self.configured && next.username().is_empty() {
            let _ =
                (next.set_username(self.url.username()), next.set_password(self.url.password()));
        }
        if status == 303 {
            (request.method, request.body) = (Method::GET, None);
            request.headers.remove(CONTENT_TYPE);
        }
        Some(Self { url: next, redirects, ..request })
    }

    /// Shortens the time limit.
    pub(crate) fn within(self, time: Duration) -> Self {
        Self { time: self.time.min(time), ..self }
    }

    /// Adds those of these headers that it does not have.
    pub(crate) fn headers(mut self, mut headers: HeaderMap) -> Self {
        headers.extend(std::mem::take(&mut self.headers));
        Self { headers, ..self }
    }

    pub(crate) fn query(mut self, name: &str, value: &str) -> Self {
        self.url.query_pairs_mut().append_pair(name, value);
        self
    }

    /// A value that no header can hold is left out.
    pub(crate) fn header(mut self, name: HeaderName, value: &str) -> Self {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.headers.insert(name, value);
        }
        self
    }
}
