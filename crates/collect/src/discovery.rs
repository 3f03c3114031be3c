//! An endpoint's discovery documents, in the order that the verifier replays.

use recount_base::canonical;
use recount_dossier::plan::next_discovery;
use recount_dossier::receipt::{
    Discovery, DiscoveryAttempt, DocumentKind, Endpoint, Outcome, Vantage,
};
use recount_method::edition::Limits;
use recount_method::{Fault, Reason};
use serde_json::Value;
use url::Url;

use crate::client::{Document, Request, Visit, instead, is_loopback_host};
use crate::contact;
use crate::mcp::rpc;

pub(crate) struct Search<'a> {
    /// The visit that reached the endpoint.
    pub(crate) visit: &'a Visit,
    pub(crate) endpoint: &'a Url,
    pub(crate) limits: &'a Limits,
    pub(crate) permit_issuers: bool,
}

impl Search<'_> {
    pub(crate) async fn run(&self, observed: &Endpoint) -> Discovery {
        let inside = [Vantage::Loopback, Vantage::PrivateNetwork];
        let is_public = !self.visit.vantage().iter().any(|vantage| inside.contains(vantage));
        let mut attempts = Vec::new();
        while let Some((kind, url)) = next_discovery(observed, &attempts, self.limits) {
            let outcome = match self.fetch(kind, &url, is_public).await {
                Ok(document) => document.outcome(self.read(kind, &document)),
                Err(fault) => Outcome::Failed(fault),
            };
            attempts.push(DiscoveryAttempt { kind, url, outcome });
        }
        Discovery { attempts }
    }

    /// Only the OAuth documents. Of several authorization servers, `issuer` goes first.
    pub(crate) async fn authorization(
        &self,
        observed: &Endpoint,
        issuer: Option<&str>,
        is_public: bool,
    ) -> Vec<DiscoveryAttempt> {
        let is_oauth = |(kind, _): &(DocumentKind, String)| {
            matches!(kind, DocumentKind::ResourceMetadata | DocumentKind::ServerMetadata)
        };
        let preferring = |mut document: Value| {
            let servers = document.get_mut("authorization_servers").and_then(Value::as_array_mut);
            let bare = |name: &str| name.trim_end_matches('/').to_owned();
            servers
                .into_iter()
                .for_each(|all| all.sort_by_key(|it| it.as_str().map(bare) != issuer.map(bare)));
            document
        };
        let mut attempts = Vec::new();
        while let Some((kind, url)) =
            next_discovery(observed, &attempts, self.limits).filter(is_oauth)
        {
            // Its resource metadata, like its authorization server, may be on another host.
            Url::parse(&url).iter().for_each(|url| self.visit.permit(url));
            let outcome = match self.fetch(kind, &url, is_public).await {
                Ok(document) => document.outcome(self.read(kind, &document).map(preferring)),
                Err(fault) => Outcome::Failed(fault),
            };
            attempts.push(DiscoveryAttempt { kind, url, outcome });
        }
        attempts
    }

    async fn fetch(
        &self,
        kind: DocumentKind,
        url: &str,
        is_public: bool,
    ) -> Result<Document, Fault> {
        let url = Url::parse(url).map_err(|_| Reason::InvalidUrl)?;
        let downgrades = self.endpoint.scheme() == "https" && url.scheme() == "http";
        if downgrades && !is_loopback_host(self.endpoint) {
            return Err(Fault::new(Reason::InsecureUrl, url.host_str().unwrap_or_default()));
        }
        if kind == DocumentKind::ServerMetadata && self.permit_issuers {
            self.visit.permit(&url);
        }
        let accept =
            if kind == DocumentKind::SecurityTxt { "text/plain" } else { "application/json" };
        // A public server never gets to send us inside, whatever the user allows their own servers.
        let public_only = is_public && url.origin() != self.endpoint.origin();
        let request =
            Request::get(url, self.limits.discovery).accept(accept).public_only(public_only);
        self.visit.fetch(request.guessed()).await
    }

    fn read(&self, kind: DocumentKind, document: &Document) -> Result<Value, Fault> {
        let telling: &[&str] = match kind {
            DocumentKind::SecurityTxt => {
                let contact = contact::security_txt::read(document, &document.url);
                return contact.map(|contact| canonical::to_value(&contact));
            }
            DocumentKind::ResourceMetadata => &["resource", "authorization_servers"],
            DocumentKind::ServerMetadata => &["issuer", "authorization_endpoint", "token_endpoint"],
            DocumentKind::Manifest => &[],
        };
        let body = document.body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&document.body);
        if !body.trim_ascii_start().starts_with(b"{") {
            return Err(instead("something other than a JSON object"));
        }
        let (value, _) = rpc::retain(body, self.limits.json())
            .map_err(|error| Fault::new(Reason::InvalidReply, rpc::describe(&error)))?;
        let has = |member: &&str| value.get(member).is_some();
        // Catch-all routes answer every address with a status or an error.
        let is_other = match telling {
            [] => ["jsonrpc", "error", "status"].iter().any(has),
            members => !members.iter().any(has),
        };
        if is_other { Err(instead("another JSON document")) } else { Ok(value) }
    }
}
