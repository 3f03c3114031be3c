//! What is sent to a hosted server to be let in: headers from variables, and a stored login.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use recount_collect::client::Client;
use recount_collect::client::relay::header_map;
use recount_collect::login::Credentials;
use recount_config::{Piece, pieces};
use recount_login::{Login, Session, Slot};
use recount_secrets::{has_key, shown};
use url::Url;

use crate::seen;

/// HTTP or MCP gives these their values.
const RESERVED: [&str; 8] = [
    "host",
    "content-length",
    "content-type",
    "transfer-encoding",
    "connection",
    "accept",
    "mcp-session-id",
    "mcp-protocol-version",
];

#[derive(clap::Args, Clone, Default)]
pub struct HeaderArgs {
    /// The environment variable that holds a bearer token, in place of `recount login`
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    token_env: Option<String>,
    /// Send a header whose value is in an environment variable, such as X-Api-Key=KEY (repeatable)
    #[arg(long, alias = "header-env", value_name = "NAME=ENV", conflicts_with = "command")]
    header: Vec<String>,
}

impl HeaderArgs {
    pub fn is_given(&self) -> bool {
        self.token_env.is_some() || !self.header.is_empty()
    }

    /// As a launch records them, with `${NAME}` for each value.
    pub fn headers(&self) -> Result<BTreeMap<String, String>> {
        let mut headers = BTreeMap::new();
        if let Some(name) = &self.token_env {
            token("--token-env", name)?;
            headers.insert("Authorization".to_owned(), format!("Bearer ${{{name}}}"));
        }
        for pair in &self.header {
            let pair = pair.split_once('=').filter(|(header, _)| !header.contains([':', ' ']));
            let (header, name) = pair.context("--header takes NAME=ENV, where ENV is the environment variable that holds the value")?;
            variable("--header", name)?;
            ensure!(
                !headers.keys().any(|it| it.eq_ignore_ascii_case(header)),
                "the header {} is given twice; keep one",
                shown(header)
            );
            headers.insert(header.to_owned(), format!("${{{name}}}"));
        }
        Ok(headers)
    }
}

/// The credentials for an endpoint. `headers` are as a launch records them. Unless they give
/// `Authorization`, the stored login is used too, if there is one.
pub fn for_endpoint(
    client: &Client,
    url: &Url,
    headers: &BTreeMap<String, String>,
    account: Option<&str>,
) -> Result<Credentials> {
    let fixed = Credentials::fixed(expanded(headers)?);
    Ok(match login_for(url, headers, account)? {
        Some((slot, login)) => {
            fixed.with_tokens(Arc::new(Session::new(slot, &login, client.network().clone())))
        }
        None => fixed,
    })
}

/// The login that [`for_endpoint`] uses.
pub fn login_for(
    url: &Url,
    headers: &BTreeMap<String, String>,
    account: Option<&str>,
) -> Result<Option<(Slot, Login)>> {
    let Some(slot) = slot(url, account).filter(|_| !replace_login(headers)) else {
        ensure!(
            account.is_none(),
            "a stored login cannot be used together with a token or a key in the URL; give one of them"
        );
        return Ok(None);
    };
    let login = slot.read()?;
    ensure!(
        login.is_some() || account.is_none(),
        "there is no such login; run `{}`",
        slot.command([])
    );
    Ok(login.map(|login| (slot, login)))
}

/// Whether these headers are sent in the place of a stored login.
pub fn replace_login(headers: &BTreeMap<String, String>) -> bool {
    headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
}

pub fn has_login(url: &str) -> bool {
    Url::parse(url).ok().and_then(|url| slot(&url, None)).is_some_and(|it| it.file().exists())
}

pub fn folder() -> Option<PathBuf> {
    Some(seen::state_folder()?.join("logins"))
}

fn slot(url: &Url, account: Option<&str>) -> Option<Slot> {
    Slot::new(&folder()?, url, account)
}

/// With each variable's value in its place.
pub fn expanded(headers: &BTreeMap<String, String>) -> Result<Vec<(String, String)>> {
    let expand = |(header, pattern): (&String, &String)| {
        let (mut value, named) = (String::new(), shown(header));
        ensure!(
            !RESERVED.contains(&&*header.to_lowercase()),
            "the header {named} is the protocol's own; leave it out"
        );
        for piece in pieces(pattern) {
            let found = match piece {
                Piece::Text(text) => text.to_owned(),
                Piece::Reference(reference) => {
                    referred(reference).with_context(|| format!("the header {named}"))?
                }
                Piece::Any | Piece::Name => {
                    bail!("no variable is named for the header {named}; pass --header")
                }
            };
            value += if value == "Bearer " {
                found.trim_start_matches("Bearer ").trim_start()
            } else {
                &found
            };
        }
        let pair = (header.clone(), value);
        ensure!(
            header_map(std::slice::from_ref(&pair)).is_some(),
            "the name or the value of the header {named} has a character that HTTP does not allow"
        );
        Ok(pair)
    };
    headers.iter().map(expand).collect()
}

/// The value of `${NAME}`, `${env:NAME}` or `${NAME:-default}`.
fn referred(reference: &str) -> Result<String> {
    let inside =
        reference.trim_start_matches(['$', '{']).trim_end_matches('}').trim_start_matches("env:");
    let (name, default) =
        inside.split_once(":-").map_or((inside, None), |(name, it)| (name, Some(it)));
    let value = std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
    let name = if has_key(name) { "its variable".to_owned() } else { shown(name) };
    value
        .or(default.map(str::to_owned))
        .with_context(|| format!("{name} is empty or not set; export it"))
}

/// The name is never repeated, since people paste the secret itself here.
pub fn variable(flag: &str, name: &str) -> Result<String> {
    ensure!(
        !name.is_empty() && !name.contains(['=', '}']),
        "{flag} takes the name of an environment variable, not a value"
    );
    std::env::var(name).ok().with_context(|| {
        format!(
            "the variable that {flag} names is not set; export it, and give its name without `$`"
        )
    })
}

pub fn token(flag: &str, name: &str) -> Result<String> {
    let value = variable(flag, name)?;
    let token = value.trim().trim_start_matches("Bearer ").trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        bail!("the variable that {flag} names is empty, or holds more than a token");
    }
    Ok(token.to_owned())
}
