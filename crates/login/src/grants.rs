//! The requests that obtain and give back tokens.

use std::collections::BTreeSet;

use oauth2::basic::{BasicClient, BasicErrorResponse, BasicTokenResponse, BasicTokenType};
use oauth2::{
    AccessToken, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, RefreshToken, RequestTokenError, RevocationUrl, Scope, StandardRevocableToken,
    TokenResponse as _, TokenUrl,
};
use recount_review::sign_in::OFFLINE_ACCESS;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Url, form_urlencoded};

use crate::client::{Client, Proof};
use crate::http::{Failure, Http};
use crate::jwt::{claims, strings};
use crate::server::Server;
use crate::{assertion, brief, clock};

const MAX_TOKEN_BYTES: usize = 16 << 10;
const MAX_SCOPES: usize = 500;
/// A token is renewed this long before its end, or halfway if that is later. In milliseconds.
const MARGIN: u64 = 60_000;

type Library =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// It has no `Debug`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Issued {
    pub access: String,
    pub refresh: Option<String>,
    /// When it was asked for, in milliseconds.
    pub at: u64,
    /// In seconds.
    pub lifetime: Option<u32>,
    /// Absent if they are those that were asked for.
    pub scopes: Option<BTreeSet<String>>,
}

impl Issued {
    pub fn is_due(&self, now: u64) -> bool {
        self.span().is_some_and(|span| now.saturating_sub(self.at) >= span - MARGIN.min(span / 2))
    }

    pub fn has_expired(&self, now: u64) -> bool {
        self.span().is_some_and(|span| now.saturating_sub(self.at) >= span)
    }

    fn span(&self) -> Option<u64> {
        self.lifetime.map(|seconds| u64::from(seconds) * 1000)
    }
}

/// An authorization that the browser has yet to finish.
pub(crate) struct Begun {
    pub address: Url,
    pub state: CsrfToken,
    pub verifier: PkceCodeVerifier,
}

/// One client's dealings with one server, about one resource.
pub(crate) struct Grants<'a> {
    pub http: &'a Http,
    pub server: &'a Server,
    pub client: &'a Client,
    pub resource: &'a str,
}

impl Grants<'_> {
    pub fn begin(&self, authorize: Url, redirect: &Url, scopes: &BTreeSet<String>) -> Begun {
        let library = self.library().set_auth_uri(AuthUrl::from_url(authorize));
        let library = library.set_redirect_uri(RedirectUrl::from_url(redirect.clone()));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = library
            .authorize_url(CsrfToken::new_random)
            .set_pkce_challenge(challenge)
            .add_scopes(scopes.iter().cloned().map(Scope::new))
            .add_extra_param("resource", self.resource);
        // OpenID Connect ignores this scope unless consent is asked for too.
        if scopes.contains(OFFLINE_ACCESS) {
            request = request.add_extra_param("prompt", "consent");
        }
        let (address, state) = request.url();
        Begun { address, state, verifier }
    }

    pub fn by_code(
        &self,
        code: &str,
        verifier: PkceCodeVerifier,
        redirect: &Url,
    ) -> Result<Issued, Failure> {
        let library = self.library().set_redirect_uri(RedirectUrl::from_url(redirect.clone()));
        let request = library
            .exchange_code(AuthorizationCode::new(code.to_owned()))
            .set_pkce_verifier(verifier);
        issued(
            clock(),
            request.add_extra_param("resource", self.resource).request(&|it| self.ask(it)),
        )
    }

    pub fn by_client_credentials(&self, scopes: &BTreeSet<String>) -> Result<Issued, Failure> {
        let library = self.library();
        let request = library
            .exchange_client_credentials()
            .add_scopes(scopes.iter().cloned().map(Scope::new));
        issued(
            clock(),
            request.add_extra_param("resource", self.resource).request(&|it| self.ask(it)),
        )
    }

    pub fn by_refresh(&self, token: &str) -> Result<Issued, Failure> {
        let (library, token) = (self.library(), RefreshToken::new(token.to_owned()));
        let request =
            library.exchange_refresh_token(&token).add_extra_param("resource", self.resource);
        issued(clock(), request.request(&|it| self.ask(it)))
    }

    /// Gives back the refresh token, and then the access token (RFC 7009).
    pub fn revoke(&self, tokens: &Issued) -> Result<(), Failure> {
        let url = self.server.revocation_endpoint.as_ref();
        let url = url.ok_or_else(|| Failure::new("it advertises no way to revoke a token"))?;
        // The library insists on HTTPS even for loopback. Its address is not the one that is dialled.
        let mut secure = url.clone();
        let _ = secure.set_scheme("https");
        let library = self.library().set_revocation_url(RevocationUrl::from_url(secure));
        let revoke = |token: StandardRevocableToken| {
            let request =
                library.revoke_token(token).map_err(|error| Failure::new(error.to_string()))?;
            request.request(&|it| self.send(url, it).map(|_| HttpResponse::default())).map_err(
                |error| match error {
                    RequestTokenError::Request(failure) => failure,
                    _ => Failure::new("its address for revocation cannot be used"),
                },
            )
        };
        let refresh = tokens.refresh.clone().map(|it| revoke(RefreshToken::new(it).into()));
        let access = revoke(AccessToken::new(tokens.access.clone()).into());
        // Many servers cannot revoke an access token, which soon ends by itself.
        refresh.unwrap_or(access)
    }

    fn library(&self) -> Library {
        let library = BasicClient::new(ClientId::new(self.client.id.clone()))
            .set_token_uri(TokenUrl::from_url(self.server.token_endpoint.clone()));
        let secret = |secret: &String| ClientSecret::new(secret.clone());
        match &self.client.proof {
            Some(Proof::Basic(it)) => library.set_client_secret(secret(it)),
            Some(Proof::Post(it)) => {
                library.set_client_secret(secret(it)).set_auth_type(AuthType::RequestBody)
            }
            Some(Proof::Key(_)) | None => library,
        }
    }

    fn ask(&self, request: HttpRequest) -> Result<HttpResponse, Failure> {
        let reply = self.send(&self.server.token_endpoint, request)?;
        Ok(HttpResponse::new(tidied(reply).to_string().into_bytes()))
    }

    fn send(&self, url: &Url, request: HttpRequest) -> Result<Value, Failure> {
        let (head, body) = request.into_parts();
        let mut form: Vec<_> = form_urlencoded::parse(&body).into_owned().collect();
        let mut secrets = Vec::new();
        match &self.client.proof {
            Some(Proof::Key(pem)) => {
                let signed = assertion::signed(pem, &self.client.id, &self.server.issuer);
                form.push(("client_assertion_type".into(), assertion::TYPE.into()));
                form.push((
                    "client_assertion".into(),
                    signed.ok_or_else(|| Failure::new(assertion::UNUSABLE))?,
                ));
            }
            Some(Proof::Basic(secret) | Proof::Post(secret)) => secrets.push(secret.clone()),
            None => {}
        }
        let is_secret = |name: &str| {
            ["code", "code_verifier", "refresh_token", "token", "client_assertion"].contains(&name)
        };
        secrets.extend(
            form.iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| value.clone()),
        );
        secrets.extend(
            secrets
                .clone()
                .iter()
                .map(|it| form_urlencoded::byte_serialize(it.as_bytes()).collect::<String>()),
        );
        let basic = head
            .headers
            .get("authorization")
            .and_then(|it| it.to_str().ok()?.strip_prefix("Basic "));
        secrets.extend(basic.map(str::to_owned));
        secrets.retain(|secret| !secret.is_empty());
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        self.http.post(url, head.headers, body, &secrets)
    }
}

/// Mends what real servers get wrong in a token reply, and the library would refuse.
fn tidied(mut reply: Value) -> Value {
    let Some(members) = reply.as_object_mut() else { return reply };
    members.retain(|name, value| !value.is_null() && (*value != "" || name == "scope"));
    members.entry("token_type").or_insert("Bearer".into());
    if let Some(value) = members.remove("expires_in") {
        let seconds = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        // Zero, like a negative number, is some servers' word for "never".
        members.extend(
            seconds.filter(|it| *it >= 1.0).map(|it| ("expires_in".into(), (it as u32).into())),
        );
    }
    if let Some(scope) = members.get_mut("scope") {
        *scope = strings(scope).collect::<Vec<_>>().join(" ").replace(',', " ").into();
    }
    reply
}

fn issued(
    at: u64,
    reply: Result<BasicTokenResponse, RequestTokenError<Failure, BasicErrorResponse>>,
) -> Result<Issued, Failure> {
    let reply = reply.map_err(|error| match error {
        RequestTokenError::Request(failure) => failure,
        // The library's own message could quote the reply.
        _ => Failure::new("its reply is not JSON with an `access_token`"),
    })?;
    let (access, refresh) =
        (reply.access_token().secret(), reply.refresh_token().map(RefreshToken::secret));
    if *reply.token_type() != BasicTokenType::Bearer {
        return Err(Failure::new("it issued no bearer token, and Recount can use no other kind"));
    }
    if access.len() > MAX_TOKEN_BYTES || !access.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Failure::new("its access token is over 16 KiB, or is not fit for a header"));
    }
    let claims = claims(access);
    let claimed = claims["exp"]
        .as_u64()
        .map(|end| end.saturating_sub(claims["iat"].as_u64().unwrap_or(at / 1000)));
    let lifetime = reply.expires_in().map(|it| it.as_secs()).or(claimed);
    let scopes = reply.scopes().map(|all| {
        let is_shown = |scope: &&Scope| {
            !scope.is_empty() && ![Some(access), refresh].contains(&Some(&***scope))
        };
        all.iter().filter(is_shown).map(|scope| brief(scope)).collect::<BTreeSet<_>>()
    });
    if scopes.as_ref().is_some_and(|all| all.len() > MAX_SCOPES) {
        return Err(Failure::new("it granted over 500 scopes"));
    }
    let lifetime = lifetime.map(|seconds| seconds.try_into().unwrap_or(u32::MAX));
    Ok(Issued { access: access.clone(), refresh: refresh.cloned(), at, lifetime, scopes })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(reply: Value) -> Result<Issued, Failure> {
        let parsed = serde_json::from_value(tidied(reply));
        issued(1_000_000, parsed.map_err(|error| RequestTokenError::Other(error.to_string())))
    }

    #[test]
    fn a_token_is_renewed_a_minute_early_or_halfway() {
        for (lifetime, due) in [(3600, 3_540_000), (120, 60_000), (2, 1000)] {
            let it = read(json!({"access_token": "a", "expires_in": lifetime})).unwrap();
            assert_eq!([due - 1, due].map(|after| it.is_due(1_000_000 + after)), [false, true]);
        }
        assert!(!read(json!({"access_token": "a"})).unwrap().is_due(u64::MAX));
    }

    #[test]
    fn a_loosely_written_reply_is_read() {
        let it = read(json!({"access_token": "t", "token_type": "BEARER", "expires_in": "90", "refresh_token": "", "scope": ["a,b", "c"]})).unwrap();
        assert_eq!((it.lifetime, it.refresh), (Some(90), None));
        assert_eq!(Vec::from_iter(it.scopes.unwrap()), ["a", "b", "c"]);
        // The middle part is {"iat":100,"exp":400}.
        let it =
            read(json!({"access_token": "e30.eyJpYXQiOjEwMCwiZXhwIjo0MDB9.x", "expires_in": -1}))
                .unwrap();
        assert_eq!((it.lifetime, it.scopes), (Some(300), None));
    }

    #[test]
    fn a_token_that_cannot_be_sent_is_refused_and_not_repeated() {
        for reply in [
            json!({"access_token": "opensesame\r\nHost: b"}),
            json!({"access_token": "opensesame", "token_type": "DPoP"}),
            json!({"access_token": ["opensesame"]}),
            json!({"access_token": ""}),
            json!("opensesame"),
        ] {
            assert!(!read(reply).err().unwrap().text.contains("opensesame"));
        }
    }
}
