//! Who we are to the authorization server, and how we prove it.

use std::collections::BTreeSet;

use oauth2::http::header::{ACCEPT, CONTENT_TYPE};
use oauth2::http::{HeaderMap, HeaderValue};
use recount_review::sign_in::ClientKind;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::http::Http;
use crate::server::{Found, NO_OAUTH};
use crate::{Error, Result, assertion};

const METHODS: &str = "token_endpoint_auth_methods_supported";
const BASIC: &str = "client_secret_basic";
const POST: &str = "client_secret_post";

/// A client that the user names. It has no `Debug`.
pub struct GivenClient {
    pub id: String,
    /// The ID is the address of a client ID metadata document.
    pub is_document: bool,
    pub secret: Option<Secret>,
}

pub enum Secret {
    Shared(String),
    /// In PEM form.
    PrivateKey(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Client {
    pub id: String,
    pub kind: ClientKind,
    pub proof: Option<Proof>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Proof {
    Basic(String),
    Post(String),
    Key(String),
}

impl Client {
    /// Nothing if it is a metadata document, and the server takes none.
    pub fn given(given: &GivenClient, found: &Found) -> Result<Option<Self>> {
        let proof = match &given.secret {
            None => None,
            Some(Secret::Shared(secret)) => Some(shared(secret, found)),
            Some(Secret::PrivateKey(pem)) => {
                assertion::signed(pem, &given.id, &found.server.issuer)
                    .ok_or_else(|| Error::Usage(assertion::UNUSABLE.into()))?;
                Some(Proof::Key(pem.clone()))
            }
        };
        let kind =
            if given.is_document { ClientKind::MetadataDocument } else { ClientKind::Registered };
        let is_taken = !given.is_document || takes_documents(found);
        Ok(is_taken.then(|| Self { id: given.id.clone(), kind, proof }))
    }

    /// Dynamic registration (RFC 7591), as a public client where the server has those.
    pub fn register(
        http: &Http,
        found: &Found,
        redirect: &Url,
        scopes: &BTreeSet<String>,
    ) -> Result<Self> {
        let remedy = match (found.is_guessed, takes_documents(found)) {
            (true, _) => NO_OAUTH,
            (_, true) => {
                "pass the --client-metadata address of your client, or a registered --client-id"
            }
            (_, false) => {
                "register a client with its operator, and pass --client-id and --redirect-uri"
            }
        };
        if found.metadata["registration_endpoint"].is_null() {
            return Err(Error::Usage(format!(
                "its authorization server does not let clients register themselves; {remedy}"
            )));
        }
        let url = found.address("registration_endpoint")?;
        let method = ["none", BASIC, POST]
            .into_iter()
            .find(|it| found.may_take(METHODS, it))
            .unwrap_or("none");
        let refreshes =
            found.may_take("grant_types_supported", "refresh_token").then_some("refresh_token");
        let grants: Vec<_> = ["authorization_code"].into_iter().chain(refreshes).collect();
        let plain = json!({"client_name": "Recount", "application_type": "native", "redirect_uris": [redirect],
            "grant_types": grants, "response_types": ["code"], "token_endpoint_auth_method": method});
        let json = HeaderValue::from_static("application/json");
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, json.clone()), (ACCEPT, json)]);
        let send = |body: &Value| http.post(&url, headers.clone(), body.to_string(), &[]);
        let mut scoped = plain.clone();
        if !scopes.is_empty() {
            scoped["scope"] = Vec::from_iter(scopes.iter().map(String::as_str)).join(" ").into();
        }
        // Some servers grant only the scopes that were registered, and others refuse to register any.
        let reply = match send(&scoped) {
            Err(refusal) if refusal.code.is_some() && scoped != plain => send(&plain),
            reply => reply,
        };
        let failed = |why: &str| {
            Error::Failed(format!(
                "Recount could not register as an OAuth client ({why}); {remedy}"
            ))
        };
        let reply = reply.map_err(|failure| failed(&failure.text))?;
        let id =
            reply["client_id"].as_str().ok_or_else(|| failed("the reply has no `client_id`"))?;
        let secret = reply["client_secret"].as_str().filter(|it| !it.is_empty());
        let proof = secret.and_then(|secret| match reply["token_endpoint_auth_method"].as_str() {
            Some("none") => None,
            Some(POST) => Some(Proof::Post(secret.to_owned())),
            Some(BASIC) => Some(Proof::Basic(secret.to_owned())),
            _ => (!found.lists(METHODS, "none")).then(|| shared(secret, found)),
        });
        Ok(Self { id: id.to_owned(), kind: ClientKind::Dynamic, proof })
    }
}

fn takes_documents(found: &Found) -> bool {
    found.metadata["client_id_metadata_document_supported"] == true
}

fn shared(secret: &str, found: &Found) -> Proof {
    match found.lists(METHODS, POST) && !found.lists(METHODS, BASIC) {
        true => Proof::Post(secret.to_owned()),
        false => Proof::Basic(secret.to_owned()),
    }
}
