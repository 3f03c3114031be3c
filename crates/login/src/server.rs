//! Finding an endpoint's authorization server, and deciding whether it may be used.

use std::collections::BTreeSet;

use recount_collect::login::{Advertised, is_loopback_host};
use recount_dossier::plan::Authorization;
use recount_dossier::receipt::DocumentKind;
use recount_method::Reason;
use recount_wording::describe;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::jwt::strings;
use crate::{Error, Result, brief};

pub(crate) const NO_OAUTH: &str =
    "if it takes a key, pass that with --header NAME=ENV or --token-env NAME";

/// What is kept of it. A stored secret goes to these addresses alone, whatever the endpoint
/// advertises later.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Server {
    pub issuer: String,
    pub token_endpoint: Url,
    pub revocation_endpoint: Option<Url>,
    /// The user allowed a private address for the endpoint, and so for this too.
    pub is_inside: bool,
}

pub(crate) struct Found {
    pub server: Server,
    /// The `resource` parameter (RFC 8707).
    pub resource: String,
    /// Those of the challenge, or else all that the resource lists.
    pub scopes: BTreeSet<String>,
    pub metadata: Value,
    /// It publishes no metadata, so its addresses are the defaults of the 2025-03-26 revision.
    pub is_guessed: bool,
    endpoint: Url,
}

impl Found {
    pub fn new(url: &Url, advertised: &Advertised, pinned: Option<&str>) -> Result<Self> {
        let Advertised { endpoint, attempts, refusal, is_inside } = advertised;
        let found = Authorization::forgiving(endpoint, attempts);
        let document = found.resource.map_or(&Value::Null, |(_, document)| document);
        let resource = document["resource"].as_str().unwrap_or(url.as_str());
        if !covers(resource, url) {
            return Err(Error::Refused(format!(
                "its metadata asks for a token for {}, which is not this server; tell its operator, or sign in to that address",
                brief(resource)
            )));
        }
        if let Some(both) = found.impostor.and_then(|(_, it)| found.both_issuers(endpoint, it)) {
            return Err(Error::Refused(format!(
                "the authorization server's metadata names another issuer ({both}); tell its operator"
            )));
        }
        let metadata = match found.server {
            Some((_, metadata)) => metadata.clone(),
            None => defaults(url, advertised, &found)?,
        };
        let issuer = metadata["issuer"].as_str().unwrap_or_default().to_owned();
        if pinned.is_some_and(|it| it.trim_end_matches('/') != issuer.trim_end_matches('/')) {
            return Err(Error::Refused(format!(
                "its authorization server is {}, which is not the one that --issuer names",
                brief(&issuer)
            )));
        }
        let address = |member| address(&metadata, member, url, *is_inside);
        let (token_endpoint, revocation_endpoint) =
            (address("token_endpoint")?, address("revocation_endpoint").ok());
        let asked = refusal.as_ref().map(|it| it.scopes()).filter(|it| !it.is_empty());
        Ok(Self {
            server: Server { issuer, token_endpoint, revocation_endpoint, is_inside: *is_inside },
            resource: resource.to_owned(),
            scopes: asked.unwrap_or_else(|| {
                strings(&document["scopes_supported"]).map(str::to_owned).collect()
            }),
            metadata,
            is_guessed: found.server.is_none(),
            endpoint: url.clone(),
        })
    }

    pub fn address(&self, member: &str) -> Result<Url> {
        address(&self.metadata, member, &self.endpoint, self.server.is_inside)
    }

    pub fn lists(&self, member: &str, value: &str) -> bool {
        strings(&self.metadata[member]).any(|it| it == value)
    }

    /// Whether it lists the value, or has no such list.
    pub fn may_take(&self, member: &str, value: &str) -> bool {
        self.metadata[member].is_null() || self.lists(member, value)
    }
}

/// Plain HTTP is only for an endpoint that is itself reached that way, or is on this machine.
fn address(metadata: &Value, member: &str, endpoint: &Url, is_inside: bool) -> Result<Url> {
    let url =
        metadata[member].as_str().filter(|it| it.len() <= 2000).and_then(|it| Url::parse(it).ok());
    let url = url.ok_or_else(|| {
        Error::Failed(format!(
            "the authorization server's metadata has no usable `{member}`; tell its operator"
        ))
    })?;
    let may_be_plain = match is_loopback_host(endpoint) {
        true => is_loopback_host(&url),
        false => endpoint.scheme() == "http",
    };
    let is_safe = url.scheme() == "https" || url.scheme() == "http" && may_be_plain;
    match is_safe && (is_inside || !is_loopback_host(&url)) {
        true => Ok(url),
        false => Err(Error::Refused(format!(
            "the authorization server's `{member}` is not a public HTTPS address; tell its operator"
        ))),
    }
}

/// Only for a server that demands a login and surely publishes nothing. Otherwise, why not.
fn defaults(url: &Url, advertised: &Advertised, found: &Authorization) -> Result<Value> {
    let Advertised { endpoint, attempts, refusal, .. } = advertised;
    let sought = if found.resource.is_some() {
        DocumentKind::ServerMetadata
    } else {
        DocumentKind::ResourceMetadata
    };
    let attempts =
        attempts.iter().filter(|it| it.kind == sought || it.kind == DocumentKind::ServerMetadata);
    let mut faults = attempts.filter_map(|it| Some((&it.url, it.outcome.fault()?)));
    let unread = faults.find(|(_, fault)| fault.reason != Reason::NotFound);
    let why = match (endpoint.opening.fault(), unread, found.issuer) {
        (Some(fault), _, None) if refusal.is_none() => {
            format!("the server gave no usable answer: {}", describe(fault))
        }
        (_, Some((url, fault)), _) => {
            format!("{} could not be read: {}", brief(url), describe(fault))
        }
        (_, None, Some(issuer)) => format!(
            "its authorization server, {}, publishes no metadata; tell its operator",
            brief(issuer)
        ),
        _ if found.resource.is_none() && refusal.as_ref().is_some_and(|it| it.status == 401) => {
            let origin = url.origin().ascii_serialization();
            let at = |path: &str| format!("{origin}/{path}");
            return Ok(
                json!({"issuer": origin, "authorization_endpoint": at("authorize"), "token_endpoint": at("token"),
                "registration_endpoint": at("register")}),
            );
        }
        (None, ..) if refusal.is_none() => {
            "it lists its tools without a login, and names no authorization server".to_owned()
        }
        _ => format!("it names no authorization server; {NO_OAUTH}"),
    };
    Err(Error::Failed(why))
}

/// Whether a token for `resource` is meant for this endpoint: the origin is the same, and the path
/// is the endpoint's or a folder above it.
pub(crate) fn covers(resource: &str, endpoint: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource).is_ok_and(|it| {
        it.origin() == endpoint.origin() && folder(endpoint).starts_with(&folder(&it))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_covers_only_what_lies_under_it() {
        let endpoint = "https://tides.example/v1/mcp".parse().unwrap();
        for resource in [
            "https://tides.example",
            "https://TIDES.example:443/v1/",
            "https://tides.example/v1/mcp/",
        ] {
            assert!(covers(resource, &endpoint), "{resource}");
        }
        for resource in [
            "https://tides.example/v",
            "https://tides.example/v1/mcp/x",
            "http://tides.example",
            "https://tides.example:8443",
            "https://tides.example@reefs.example",
            "tides",
        ] {
            assert!(!covers(resource, &endpoint), "{resource}");
        }
    }

    #[test]
    fn a_server_cannot_send_the_browser_or_a_secret_somewhere_unsafe() {
        for (endpoint, is_inside, named, expected) in [
            ("https://tides.example", false, "https://id.example/a", true),
            ("https://tides.example", false, "http://id.example/a", false),
            ("https://tides.example", false, "https://localhost/a", false),
            ("https://tides.example", false, "file:///a", false),
            ("https://tides.example", false, "javascript:1", false),
            ("https://tides.example", true, "http://id.example/a", false),
            ("http://127.0.0.1:9", true, "http://localhost:8/a", true),
            ("http://127.0.0.1:9", true, "http://id.example/a", false),
        ] {
            let found = address(&json!({"it": named}), "it", &endpoint.parse().unwrap(), is_inside);
            assert_eq!(found.is_ok(), expected, "{endpoint} {named}");
        }
    }
}
