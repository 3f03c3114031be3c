//! `recount login` and `recount logout`.

use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use recount_login::{GivenClient, Login, OTHER_RESOURCE, Outcome, Request, Secret, Slot};
use serde_json::{Value, json};
use url::Url;

use crate::credentials::{self, variable};
use crate::options::{Format, NetworkArgs};
use crate::output;
use crate::publications::is_url;
use crate::status::Status;
use crate::text::{BAD, PLAIN, STRONG, Sheet, identity, paint, review};

#[derive(clap::Args)]
#[command(
    after_help = "`capture`, `review` and `guard` then use the login, and refresh it. No command prints a token."
)]
pub struct Args {
    /// The server's URL. Without one, the stored logins are listed
    url: Option<String>,
    /// Ask for this scope, in place of those that the server names (repeatable)
    #[arg(long, requires = "url")]
    scope: Vec<String>,
    /// Also test the server: send the token in a URL, and a second token that is for another resource
    #[arg(long, requires = "url")]
    test_identity: bool,
    /// The resource for that second token, which the server will see [default: a fictional one]
    #[arg(long, value_name = "URL", requires = "test_identity")]
    other_resource: Option<Url>,
    /// Keep this login apart under a name, as a test plan's second account
    #[arg(long, value_name = "NAME", requires = "url")]
    account: Option<String>,
    /// How long to wait for the browser
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=3600))]
    timeout: u32,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Client (by default the one that you last gave, or else Recount registers itself)"
)]
struct ClientArgs {
    /// A client that was registered in advance
    #[arg(long, value_name = "ID", group = "client", requires = "url")]
    client_id: Option<String>,
    /// The HTTPS address of your client ID metadata document
    #[arg(long, value_name = "URL", group = "client", requires = "url")]
    client_metadata: Option<String>,
    /// The environment variable that holds the client's secret
    #[arg(long, value_name = "NAME", requires = "client_id", conflicts_with_all = ["client_key_env", "client_metadata"])]
    client_secret_env: Option<String>,
    /// One that holds its private key as PEM, for private_key_jwt
    #[arg(long, value_name = "NAME", requires = "client")]
    client_key_env: Option<String>,
    /// Sign in as the client itself, with no browser, as in CI
    #[arg(long, requires = "client", conflicts_with = "redirect_uri")]
    client_credentials: bool,
    /// The client's redirect address, on this machine [default: http://127.0.0.1:PORT/callback, on a free port]
    #[arg(long, value_name = "URL")]
    redirect_uri: Option<Url>,
    /// Use this authorization server and no other
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
}

#[derive(clap::Args)]
pub struct LogoutArgs {
    /// The server's URL
    url: String,
    /// The name that `login` was given
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    #[command(flatten)]
    network: NetworkArgs,
}

impl ClientArgs {
    fn given(&self) -> Result<Option<GivenClient>> {
        let read = |flag, name: &Option<String>| {
            let value = name.as_deref().map(|name| variable(flag, name)).transpose()?;
            let value = value.map(|it| it.trim().to_owned());
            ensure!(
                value.as_deref() != Some(""),
                "the variable that {flag} names is empty; set it"
            );
            Ok(value)
        };
        let shared = read("--client-secret-env", &self.client_secret_env)?.map(Secret::Shared);
        let secret =
            shared.or(read("--client-key-env", &self.client_key_env)?.map(Secret::PrivateKey));
        let is_address = |it: &String| {
            Url::parse(it).is_ok_and(|url| url.scheme() == "https" && url.path() != "/")
        };
        ensure!(
            self.client_metadata.iter().all(is_address),
            "--client-metadata takes an https:// address with a path"
        );
        let id = self.client_id.clone().or(self.client_metadata.clone());
        Ok(id.map(|id| GivenClient { id, is_document: self.client_metadata.is_some(), secret }))
    }
}

fn slot(url: &str, account: Option<&str>) -> Result<(Url, Slot)> {
    ensure!(is_url(url), "expected a server's URL, starting with https://");
    let mut url = Url::parse(url).map_err(|error| anyhow!("the URL is not valid: {error}"))?;
    url.set_fragment(None);
    let folder = credentials::folder().context("there is no home folder; set XDG_STATE_HOME")?;
    let slot = Slot::new(&folder, &url, account)
        .context("that URL holds a credential; give it without one")?;
    Ok((url, slot))
}

pub fn run(args: &Args) -> Result<Status> {
    let Some(url) = &args.url else { return list(args.format) };
    let (url, slot) = slot(url, args.account.as_deref())?;
    let other = args.other_resource.as_ref().map_or(OTHER_RESOURCE, Url::as_str);
    let request = Request {
        url,
        client: args.client.given()?,
        by_client_credentials: args.client.client_credentials,
        redirect_uri: args.client.redirect_uri.clone(),
        issuer: args.client.issuer.clone(),
        scopes: args.scope.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned).collect(),
        other_resource: args.test_identity.then(|| other.to_owned()),
        patience: Duration::from_secs(args.timeout.into()),
    };
    let outcome = recount_login::sign_in(&request, &slot, &args.network.network()?, &output::note);
    if let (
        Err(error @ (recount_login::Error::Refused(_) | recount_login::Error::Failed(_))),
        Format::Json,
    ) = (&outcome, args.format)
    {
        output::json(&json!({"accepted": false, "error": error.to_string()}))?;
    }
    let Outcome { login, refusal } = outcome.context("could not sign in")?;
    if args.format == Format::Json {
        let mut document = document(&login);
        document["accepted"] = refusal.is_none().into();
        output::json(&document)?;
    } else {
        let mut sheet = Sheet::default();
        show(&mut sheet, &login);
        sheet.field("Kept in", PLAIN, &slot.file().to_string_lossy());
        if refusal.is_none() && login.account.is_none() {
            sheet.heading("Next");
            let target = review::quoted(&login.endpoint);
            review::command(
                &mut sheet,
                2,
                &format!("review new {target} --owner NAME --reach REACH --out FILE"),
            );
        }
        output::sheet(&sheet)?;
    }
    let Some(answer) = refusal else { return Ok(Status::Done) };
    output::note(&format!(
        "The login is stored, but the server did not list its tools for it: {answer}. Check the account's rights and the scopes, and sign in again."
    ));
    Ok(Status::CouldNotCheck)
}

fn document(login: &Login) -> Value {
    let Login { endpoint, account, seen, ended, .. } = login;
    json!({"endpoint": endpoint, "account": account, "ended": ended, "sign_in": seen, "items": seen.shown()})
}

fn show(sheet: &mut Sheet, login: &Login) {
    let account = login.account.as_ref().map(|name| format!(", as the account {name}"));
    sheet.line(paint(
        STRONG,
        &format!("Login for {}{}", login.endpoint, account.unwrap_or_default()),
    ));
    login.ended.iter().for_each(|why| sheet.field("Ended", BAD, &format!("{why}; sign in again")));
    identity::sign_in(sheet, &login.seen);
    identity::results(sheet, &login.seen.shown());
}

fn list(format: Format) -> Result<Status> {
    let all =
        credentials::folder().map(|folder| recount_login::stored(&folder)).unwrap_or_default();
    if all.is_empty() {
        output::note("There are no logins. Make one with `recount login URL`.");
    }
    Ok(output::for_each(all, |login| {
        let (login, mut sheet) = (login?, Sheet::default());
        show(&mut sheet, &login);
        match format {
            Format::Json => output::json(&document(&login))?,
            Format::Text => output::sheet(&sheet)?,
        }
        Ok(Status::Done)
    }))
}

pub fn logout(args: &LogoutArgs) -> Result<Status> {
    let (_, slot) = slot(&args.url, args.account.as_deref())?;
    let (message, status) = match recount_login::sign_out(&slot, &args.network.network()?)? {
        None => (
            "There is no login for that URL. `recount login` lists those that there are.".into(),
            Status::Done,
        ),
        Some(Ok(())) => (
            "The login is removed, and the authorization server has revoked it.".into(),
            Status::Done,
        ),
        Some(Err(why)) => (
            format!(
                "The login is removed, but the authorization server did not revoke it: {why}. End it in the account's settings, or let it expire."
            ),
            Status::CouldNotCheck,
        ),
    };
    output::note(&message);
    Ok(status)
}
