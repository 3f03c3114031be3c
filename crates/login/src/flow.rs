//! One sign-in, from discovery to the stored login and its tests.

use std::collections::BTreeSet;
use std::time::Duration;

use recount_base::Format;
use recount_collect::Network;
use recount_collect::login::{Answer, Credentials, Tokens as _};
use recount_review::capture::TokenTest;
use recount_review::sign_in::{ClientKind, OFFLINE_ACCESS, Rotation, SignIn, Trial};
use recount_wording::{describe, listing};
use url::Url;

use crate::callback::{Callback, Parameters};
use crate::client::{Client, GivenClient, Secret};
use crate::grants::{Grants, Issued};
use crate::http::{Failure, Http, said};
use crate::server::{Found, covers};
use crate::session::Session;
use crate::store::{Login, Slot};
use crate::trials::{Trials, trial};
use crate::{Error, Result, brief, browser, now};

pub struct Request {
    pub url: Url,
    /// With none, the client of the earlier login is used, or a new one is registered.
    pub client: Option<GivenClient>,
    pub by_client_credentials: bool,
    pub redirect_uri: Option<Url>,
    pub issuer: Option<String>,
    /// With none, those that the server asks for.
    pub scopes: BTreeSet<String>,
    /// Run the identity tests, with a second token for this resource.
    pub other_resource: Option<String>,
    /// How long to wait for the browser.
    pub patience: Duration,
}

pub struct Outcome {
    pub login: Login,
    /// What the server answered, unless it listed its tools for the new token.
    pub refusal: Option<String>,
}

/// An earlier login stays as it is unless a new token is obtained. `tell` is for progress.
pub fn sign_in(
    request: &Request,
    slot: &Slot,
    network: &Network,
    tell: &dyn Fn(&str),
) -> Result<Outcome> {
    if request.other_resource.as_ref().is_some_and(|it| covers(it, &request.url)) {
        return Err(Error::Usage("--other-resource names this very server; name another".into()));
    }
    // Before anyone is asked to consent to a login that could not be kept.
    drop(slot.lock()?);
    let (earlier, endpoint) = (slot.read_even_if_exposed(), Http(network.clone()));
    let advertised = endpoint.advertised(&request.url, request.issuer.as_deref());
    let advertised = advertised.map_err(|fault| Error::Usage(describe(&fault)))?;
    let found = Found::new(&request.url, &advertised, request.issuer.as_deref())?;
    let mut scopes =
        if request.scopes.is_empty() { &found.scopes } else { &request.scopes }.clone();
    let flow = Flow::new(request, found, earlier.as_ref(), network, tell)?;
    let (mut login, mut answer) = flow.enter(slot, &scopes)?;
    if let Answer::Refused(refusal) = &answer
        && request.scopes.is_empty()
        && !refusal.lacking().is_subset(&scopes)
    {
        tell(&format!("The server wants more to list its tools: {}.", listing(refusal.lacking())));
        scopes.extend(refusal.lacking());
        (login, answer) = flow.enter(slot, &scopes)?;
    }
    // With the same client, that could end the new grant too.
    if let Some(earlier) = earlier.filter(|it| it.client.id != login.client.id) {
        let _ = earlier.revoke(network);
    }
    if let (Some(resource), Answer::Listed) = (&request.other_resource, &answer) {
        answer = flow.test(slot, &login, resource, &scopes)?;
    }
    // This shows whether the token rotates, and replaces the one that a test put in a URL.
    slot.update(|it| {
        if it.tokens.refresh.is_some() && !it.is_by_client_credentials() {
            it.renew(network).unwrap_or_else(|why| {
                tell(&format!("warning: a refresh failed ({why}), so this login may not last."))
            });
        }
        login = it.clone();
    })?;
    Ok(Outcome { login, refusal: (!matches!(answer, Answer::Listed)).then(|| said(&answer)) })
}

struct Flow<'a> {
    request: &'a Request,
    found: Found,
    endpoint: Http,
    http: Http,
    /// With none, one is registered for each set of scopes.
    given: Option<Client>,
    redirect_uri: Option<Url>,
    /// Absent for client credentials.
    callback: Option<Callback>,
    tell: &'a dyn Fn(&str),
}

impl<'a> Flow<'a> {
    fn new(
        request: &'a Request,
        found: Found,
        earlier: Option<&Login>,
        network: &Network,
        tell: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let issuer = brief(&found.server.issuer);
        let is_meant = |it: &&Login| match &request.client {
            Some(given) => given.id == it.client.id,
            None => it.client.kind != ClientKind::Dynamic,
        };
        let earlier = earlier.filter(is_meant);
        // A registered client belongs to one issuer. A metadata document is anyone's to read.
        if let Some(it) = earlier.filter(|it| {
            it.server.issuer != found.server.issuer && it.client.kind == ClientKind::Registered
        }) && (request.client.is_none() || request.issuer.is_none())
        {
            return Err(Error::Refused(format!(
                "your client belongs to {}, and the server now names {issuer}; if that is right, give the client's flags with --issuer, or log out first",
                brief(&it.server.issuer)
            )));
        }
        let kept = earlier.filter(|_| request.client.is_none());
        let given = match &request.client {
            Some(given) => Client::given(given, &found)?,
            None => kept.map(|it| it.client.clone()),
        };
        match &request.client {
            Some(_) if given.is_none() => {
                tell(&format!("{issuer} takes no client ID metadata document."))
            }
            Some(GivenClient { secret: Some(Secret::Shared(_)), .. })
                if request.issuer.is_none() && earlier.is_none() =>
            {
                tell(&format!(
                    "warning: the client's secret goes to {issuer}, on the server's word. Pin that with --issuer."
                ));
            }
            _ => {}
        }
        let redirect_uri = request.redirect_uri.clone().or_else(|| kept?.redirect_uri.clone());
        let callback = if request.by_client_credentials
            || kept.is_some_and(Login::is_by_client_credentials)
        {
            if given.as_ref().is_none_or(|it| it.proof.is_none()) {
                return Err(Error::Usage("--client-credentials needs --client-id, with --client-secret-env or --client-key-env".into()));
            }
            None
        } else if found.is_guessed || found.lists("code_challenge_methods_supported", "S256") {
            Some(Callback::listen(redirect_uri.as_ref())?)
        } else {
            return Err(Error::Refused(format!(
                "{issuer} does not list PKCE with S256, without which MCP forbids signing in; tell its operator"
            )));
        };
        let (endpoint, http) =
            (Http(network.clone()), Http::beyond(network, found.server.is_inside));
        Ok(Self { request, found, endpoint, http, given, redirect_uri, callback, tell })
    }

    /// Obtains a token, stores the login, and asks the server for its tools with it.
    fn enter(&self, slot: &Slot, scopes: &BTreeSet<String>) -> Result<(Login, Answer)> {
        let (found, mut asked) = (&self.found, scopes.clone());
        if self.callback.is_some() && found.lists("scopes_supported", OFFLINE_ACCESS) {
            asked.insert(OFFLINE_ACCESS.to_owned());
        }
        let client = match (&self.given, &self.callback) {
            (Some(client), _) => client.clone(),
            (None, Some(callback)) => {
                Client::register(&self.http, found, &callback.address, &asked)?
            }
            (None, None) => return Err(Error::Usage("name a client with --client-id".into())),
        };
        let (tokens, iss) = self.obtain(&client, &found.resource, &asked, "To sign in")?;
        let seen = SignIn {
            at: now(),
            issuer: brief(&found.server.issuer),
            client: client.kind,
            confidential: client.proof.is_some(),
            s256: found.lists("code_challenge_methods_supported", "S256"),
            iss,
            granted: tokens.scopes.clone().unwrap_or_else(|| asked.clone()),
            asked,
            lifetime: tokens.lifetime,
            rotation: if tokens.refresh.is_some() {
                Rotation::Unknown
            } else {
                Rotation::NoRefreshToken
            },
            refresh_answer: None,
            query: None,
            audience: None,
        };
        let login = Login {
            format: Format::default(),
            endpoint: slot.endpoint.clone(),
            account: slot.account.clone(),
            seen,
            resource: found.resource.clone(),
            server: found.server.clone(),
            client,
            redirect_uri: self.redirect_uri.clone(),
            tokens,
            ended: None,
        };
        slot.lock()?.write(&login)?;
        let answer = self.list(slot, &login);
        Ok((login, answer))
    }

    fn session(&self, slot: &Slot, login: &Login) -> Session {
        Session::new(slot.clone(), login, self.endpoint.0.clone())
    }

    fn list(&self, slot: &Slot, login: &Login) -> Answer {
        let session = std::sync::Arc::new(self.session(slot, login));
        self.endpoint.probe(&self.request.url, &Credentials::default().with_tokens(session))
    }

    /// Stores the trials' results, and says whether the login still works.
    fn test(
        &self,
        slot: &Slot,
        login: &Login,
        resource: &str,
        scopes: &BTreeSet<String>,
    ) -> Result<Answer> {
        let trials = Trials { http: &self.endpoint, url: &self.request.url };
        let own = self.session(slot, login).current(None).map_err(Error::Failed)?;
        let query = Some(trials.query(&own));
        slot.update(|it| it.seen.query.clone_from(&query))?;
        let scopes_without_refresh =
            scopes.iter().filter(|it| *it != OFFLINE_ACCESS).cloned().collect();
        let purpose = "You are signed in. For the audience test's second token";
        let audience = match self.obtain(&login.client, resource, &scopes_without_refresh, purpose)
        {
            Ok((other, _)) => trials.audience(resource, &other, &own),
            Err(why) => untried(resource, &why),
        };
        let mut answer = self.list(slot, login);
        // Some servers keep one grant for each user and client, so the second has ended the first.
        if !matches!(answer, Answer::Listed) {
            (self.tell)("The login no longer works, so it is made again.");
            (_, answer) = self.enter(slot, scopes)?;
        }
        let audience = match (&answer, audience.result) {
            (Answer::Refused(_) | Answer::Failed(_), TokenTest::Refused) => trial(
                TokenTest::Inconclusive,
                format!(
                    "A token for another resource was refused, but then so was the server's own: {}.",
                    said(&answer)
                ),
            ),
            _ => audience,
        };
        slot.update(|it| (it.seen.query, it.seen.audience) = (query, Some(audience)))?;
        Ok(answer)
    }

    /// With whether the authorization response had `iss`, if there was one.
    fn obtain(
        &self,
        client: &Client,
        resource: &str,
        scopes: &BTreeSet<String>,
        purpose: &str,
    ) -> Result<(Issued, Option<bool>)> {
        let grants = Grants { http: &self.http, server: &self.found.server, client, resource };
        let Some(callback) = &self.callback else {
            return Ok((grants.by_client_credentials(scopes).map_err(no_token)?, None));
        };
        let begun =
            grants.begin(self.found.address("authorization_endpoint")?, &callback.address, scopes);
        let open = || {
            let named = if scopes.is_empty() { "no scope".to_owned() } else { listing(scopes) };
            (self.tell)(&format!("{purpose} (asking for {named}), open this address:"));
            (self.tell)(begun.address.as_str());
            if !browser::open(&begun.address) {
                (self.tell)("No browser could be started. Open it yourself, or set BROWSER.");
            }
        };
        let answer = callback.wait(begun.state.secret(), open, self.request.patience).ok_or_else(|| {
            Error::Failed(format!(
                "the browser did not come back to {} within {} s; see what its page says, or allow more with --timeout",
                callback.address,
                self.request.patience.as_secs()
            ))
        })?;
        let promises_iss =
            self.found.metadata["authorization_response_iss_parameter_supported"] == true;
        let code = code_in(&answer, &self.found.server.issuer, promises_iss)?;
        let tokens = grants.by_code(code, begun.verifier, &callback.address).map_err(no_token)?;
        Ok((tokens, Some(answer.contains_key("iss"))))
    }
}

fn untried(resource: &str, why: &Error) -> Trial {
    let answer = format!(
        "No token for {} was obtained: {why}. Name another resource of this authorization server with --other-resource.",
        brief(resource)
    );
    trial(TokenTest::Inconclusive, answer)
}

fn no_token(failure: Failure) -> Error {
    match failure.code.as_deref() {
        Some("invalid_client" | "unauthorized_client") => Error::Refused(format!(
            "the authorization server refused the client ({failure}); check its ID, its secret and the grants that it may use"
        )),
        Some("invalid_scope") => Error::Refused(format!(
            "the authorization server refused the scopes ({failure}); choose others with --scope"
        )),
        _ => Error::Failed(format!("the authorization server gave no token ({failure})")),
    }
}

/// The issuer is checked first, and character for character (RFC 9207): nothing in an answer from
/// another is used or shown.
fn code_in<'a>(answer: &'a Parameters, issuer: &str, promises_iss: bool) -> Result<&'a str> {
    let refused = |why: String| Err(Error::Refused(why));
    match (answer.get("iss"), answer.get("error")) {
        (Some(named), _) if named != issuer => refused(format!("the browser's answer is from {}, and not from {}, so it was not used", brief(named), brief(issuer))),
        (None, _) if promises_iss => refused("the browser's answer lacks the `iss` that the authorization server promises, so it was not used".into()),
        (_, Some(error)) => {
            let more = answer.get("error_description").map(|it| format!(": {}", brief(it)));
            refused(format!("the authorization server answered {}{}", brief(error), more.unwrap_or_default()))
        }
        _ => answer.get("code").map(String::as_str).ok_or_else(|| Error::Failed("the browser's answer has no code".into())),
    }
}
