//! A private capture of a hosted server.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use recount_base::Time;
use recount_collect::Cache;
use recount_collect::capture::list_endpoint;
use recount_collect::client::Client;
use recount_collect::login::Credentials;
use recount_config::Invocation;
use recount_identity::ServerId;
use recount_method::{Fault, Rulebook};
use recount_review::capture::Capture;
use recount_review::record::ListSource;
use url::Url;

use crate::commands::capture::repeat;
use crate::credentials;
use crate::options::{NetworkArgs, runtime};
use crate::publications::is_url;

/// It has no `Debug`, as it may hold a token.
pub struct Hosted {
    pub url: String,
    /// As a launch records them.
    pub headers: BTreeMap<String, String>,
    /// Send nothing, even if there is a login.
    pub anonymous: bool,
    /// One that the user says is valid for another resource.
    pub other_token: Option<String>,
    pub connections: u32,
}

impl Hosted {
    /// The inner error says why the server could not be listed.
    pub fn capture(&self, network: &NetworkArgs, at: Time) -> Result<Result<Capture, Fault>> {
        ensure!(is_url(&self.url), "expected a server's URL; put `--` before a command");
        let subject: ServerId = self.url.parse()?;
        let url =
            Url::parse(&self.url).map_err(|error| anyhow!("the URL is not valid: {error}"))?;
        let (limits, runtime) = (&Rulebook::current().method().limits, runtime()?);
        let client = Client::new(network.network()?, Cache::none())?;
        let own = match self.anonymous {
            true => Credentials::default(),
            false => credentials::for_endpoint(&client, &url, &self.headers, None)?,
        };
        if let Some(other) = &self.other_token {
            ensure!(
                !own.is_empty(),
                "--other-token-env needs the server's own token too; run `recount login URL`, or pass --token-env"
            );
            let is_own =
                |(_, value): &(String, String)| value.strip_prefix("Bearer ") == Some(other);
            ensure!(
                !credentials::expanded(&self.headers)?.iter().any(is_own),
                "the two tokens are the same; the second must be issued for another resource"
            );
        }
        let is_private = !own.is_empty() || recount_secrets::redact_url(url.as_str()).had_secret;
        let source = if is_private { ListSource::TestAccount } else { ListSource::Public };
        let list = || runtime.block_on(list_endpoint(&client, &url, &own, limits));
        let mut capture = match repeat(self.connections, source, at, list) {
            Ok(capture) => capture,
            Err(fault) => return Ok(Err(own.explained(fault))),
        };
        if let Some(token) = &self.other_token {
            let (result, answer) =
                recount_login::given_token(client.network().clone(), &url, &own, token);
            (capture.audience, capture.audience_answer) = (Some(result), Some(answer));
        }
        // Read last, for what a refresh on the way has shown.
        if !self.anonymous {
            capture.sign_in =
                credentials::login_for(&url, &self.headers, None)?.map(|(_, it)| it.seen);
        }
        let launch = Invocation::connected(&subject.to_string(), self.headers.clone()).record();
        Ok(Ok(Capture { subject: Some(subject), launch: Some(launch), ..capture }))
    }
}
