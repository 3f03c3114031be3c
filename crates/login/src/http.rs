//! Blocking requests through the guarded client.

use oauth2::http::HeaderMap;
use recount_base::json;
use recount_collect::client::Client;
use recount_collect::login::{self, Advertised, Answer, Credentials, blanked};
use recount_collect::{Cache, Network, Reach};
use recount_method::edition::Limits;
use recount_method::{Fault, Reason, Rulebook};
use recount_wording::describe;
use serde_json::Value;
use url::Url;

use crate::brief;

const JSON_LIMITS: json::Limits = json::Limits { depth: 16, nodes: 10_000 };

/// Each call makes a new connection. A kept one may have gone stale while a person was signing in,
/// and a request with a code in it cannot be sent twice.
pub(crate) struct Http(pub Network);

/// An authorization server's error, or the lack of any reply.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Failure {
    /// Its `error`, such as `invalid_grant`.
    pub code: Option<String>,
    pub text: String,
}

impl Failure {
    pub fn new(text: impl Into<String>) -> Self {
        Self { code: None, text: text.into() }
    }
}

impl Http {
    /// For an endpoint's authorization server. A public endpoint never gets to send us inside.
    pub fn beyond(network: &Network, is_inside: bool) -> Self {
        let reach = match (network.reach, is_inside) {
            (Reach::LoopbackOnly, _) => Reach::LoopbackOnly,
            (_, true) => Reach::AllowPrivate,
            (_, false) => Reach::Public,
        };
        Self(Network { reach, ..network.clone() })
    }

    fn run<T>(&self, work: impl AsyncFnOnce(&Client, &Limits) -> T) -> Result<T, Fault> {
        let unready = |why: String| Fault::new(Reason::NotTried, why);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| unready(error.to_string()))?;
        let client = Client::new(self.0.clone(), Cache::none())
            .map_err(|error| unready(error.to_string()))?;
        Ok(runtime.block_on(work(&client, &Rulebook::current().method().limits)))
    }

    pub fn advertised(&self, url: &Url, issuer: Option<&str>) -> Result<Advertised, Fault> {
        self.run(async |client, limits| login::advertised(client, url, issuer, limits).await)
    }

    pub fn probe(&self, url: &Url, credentials: &Credentials) -> Answer {
        let answer =
            self.run(async |client, limits| login::probe(client, url, credentials, limits).await);
        answer.unwrap_or_else(Answer::Failed)
    }

    /// The JSON of a success, or null if it has none. `secrets` are kept out of an error.
    pub fn post(
        &self,
        url: &Url,
        headers: HeaderMap,
        body: String,
        secrets: &[String],
    ) -> Result<Value, Failure> {
        let reply = self.run(async |client, _| login::post(client, url, headers, body).await);
        let (status, body) = reply.flatten().map_err(|fault| Failure::new(describe(&fault)))?;
        let reply = json::parse(&body, JSON_LIMITS).unwrap_or_default();
        let said = |member: &str| reply[member].as_str().map(|it| brief(&blanked(it, secrets)));
        // Some servers send their errors with status 200.
        let code = said("error");
        if (200..300).contains(&status) && code.is_none() {
            return Ok(reply);
        }
        let words = [Some(format!("HTTP {status}")), code.clone(), said("error_description")];
        Err(Failure { code, text: words.into_iter().flatten().collect::<Vec<_>>().join(": ") })
    }
}

pub(crate) fn said(answer: &Answer) -> String {
    match answer {
        Answer::Listed => "it listed its tools".to_owned(),
        Answer::Refused(refusal) => refusal.to_string(),
        Answer::Failed(fault) => describe(fault),
    }
}
