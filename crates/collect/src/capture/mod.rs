//! Listing tools for a private review: with a test account's token, or from a local command. Only
//! a [`Connection`] calls a tool. Nothing here makes a receipt, so an index's collector uses none of it.

mod connection;
mod process;

use std::io::{BufRead as _, BufReader, Read, Write as _};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use std::collections::BTreeMap;

use recount_definitions::ListKind;
use recount_dossier::receipt::{Definitions, ListReading, ListStatus, Opening};
use recount_method::edition::Limits;
use recount_method::{Fault, Reason};
use recount_wording::{inert, visible};
use serde_json::Value;
use url::Url;

pub use self::connection::Connection;
pub use self::process::{Local, Process};
use crate::client::{Client, Permits};
use crate::login::{Credentials, blanked};
use crate::mcp;
pub use crate::mcp::calls::Called;
use crate::mcp::{Bounds, Pipes};

/// Shorter values would blank out ordinary words.
const SHORTEST_SECRET: usize = 8;

/// What one connection listed, with any secret that we gave it blanked out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    pub protocol: String,
    pub instructions: Option<String>,
    /// The opening reply, with the server's name and version.
    pub opening: Value,
    pub tools: Vec<Value>,
    /// Its prompts, resources and templates: each list that was read whole, or that it does not have.
    pub others: BTreeMap<ListKind, Vec<Value>>,
    /// Why the list is not complete.
    pub cut_short: Option<Fault>,
}

/// Starts `command`, which is `local`'s own or the same in a sandbox. Lists its tools, and ends it
/// with all that it started.
pub async fn list_command(
    mut command: Command,
    local: &Local,
    limits: &Limits,
) -> Result<Listed, Fault> {
    let unstarted = |detail: String| {
        Fault::new(Reason::Unreachable, format!("the command did not start: {detail}"))
    };
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(if local.shows_stderr { Stdio::piped() } else { Stdio::null() });
    let mut process = Process::spawn(command).map_err(|error| unstarted(error.to_string()))?;
    let (input, output) = process
        .child
        .stdin
        .take()
        .zip(process.child.stdout.take())
        .ok_or_else(|| unstarted("no pipes".into()))?;
    let mut bounds = wide(limits);
    (bounds.mcp.reply.seconds, bounds.mcp.conversation_seconds) = (local.seconds, local.seconds);
    let secrets = secrets(local.secrets.iter().map(String::as_str));
    let relayed = process.child.stderr.take().map(|errors| relay(errors, secrets.clone()));
    let mut pipes = Pipes::new(input, output, bounds.mcp.reply.bytes, secrets.clone());
    let observed = mcp::observe_pipes(&mut pipes, bounds).await;
    // Before its input closes: a server that exits first would orphan its own children.
    drop(process);
    let _ = relayed.map(|ended| ended.recv_timeout(Duration::from_secs(1)));
    let (opening, readings, definitions) = observed?;
    listed(opening, readings, definitions, &secrets)
}

/// Shows the command's error output as text. The channel closes when that output ends.
fn relay(errors: impl Read + Send + 'static, secrets: Vec<String>) -> mpsc::Receiver<()> {
    let (running, ended) = mpsc::channel();
    std::thread::spawn(move || {
        let (_running, mut errors, mut line) = (running, BufReader::new(errors), Vec::new());
        while errors.by_ref().take(64 << 10).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
            let text = blanked(String::from_utf8_lossy(&line).trim_end(), &secrets);
            let _ = writeln!(std::io::stderr(), "{}", inert(&visible(&text)));
            line.clear();
        }
    });
    ended
}

/// Lists an endpoint's tools on a new connection. The credentials go to that origin alone: no
/// redirect is followed, and no discovery document is fetched.
pub async fn list_endpoint(
    client: &Client,
    url: &Url,
    credentials: &Credentials,
    limits: &Limits,
) -> Result<Listed, Fault> {
    let visit = client.visit(Permits::default().with_host_of(url));
    let target = mcp::Target { visit: &visit, url, credentials: Some(credentials) };
    let (mut endpoint, definitions) = mcp::observe(target, wide(limits)).await;
    let secrets = credentials.secrets();
    let readings = std::mem::take(&mut endpoint.lists);
    let opening = endpoint.opening.as_result().cloned().map_err(Fault::clone);
    opening.and_then(|opening| listed(opening, readings, definitions, &secrets)).map_err(|fault| {
        Fault { detail: fault.detail.map(|detail| blanked(&detail, &secrets)), ..fault }
    })
}

pub(crate) fn wide(limits: &Limits) -> Bounds {
    Bounds { mcp: limits.mcp_wide, json: limits.json(), wide: true }
}

fn secrets<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    values.into_iter().filter(|value| value.len() >= SHORTEST_SECRET).map(str::to_owned).collect()
}

fn listed(
    opening: Opening,
    mut readings: BTreeMap<ListKind, ListReading>,
    definitions: Option<Definitions>,
    secrets: &[String],
) -> Result<Listed, Fault> {
    let (reading, mut definitions) = (
        readings.remove(&ListKind::Tools).ok_or(Reason::NotTried)?,
        definitions.unwrap_or_default(),
    );
    let fault = reading
        .fault
        .map(|fault| Fault { detail: fault.detail.map(|it| blanked(&it, secrets)), ..fault });
    // A server that neither advertises tools nor serves the list has said twice that it has none.
    let fault = fault.filter(|fault| fault.reason != Reason::NotAdvertised);
    if let Some(fault) = fault.clone().filter(|_| reading.status == ListStatus::Unknown) {
        return Err(fault);
    }
    let tools = definitions.lists.remove(&ListKind::Tools).unwrap_or_default();
    let others = readings.iter().filter(|(_, reading)| reading.is_whole()).map(|(kind, _)| {
        let entries = definitions.lists.remove(kind).unwrap_or_default();
        (*kind, entries.into_iter().map(|entry| scrubbed(entry, secrets)).collect())
    });
    Ok(Listed {
        others: others.collect(),
        opening: scrubbed(definitions.opening.clone(), secrets),
        protocol: opening.protocol,
        instructions: definitions.opening["instructions"]
            .as_str()
            .map(|text| blanked(text, secrets)),
        tools: tools.into_iter().map(|tool| scrubbed(tool, secrets)).collect(),
        cut_short: fault,
    })
}

fn scrubbed(value: Value, secrets: &[String]) -> Value {
    match value {
        Value::String(text) => blanked(&text, secrets).into(),
        Value::Array(items) => items.into_iter().map(|item| scrubbed(item, secrets)).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, member)| (blanked(&key, secrets), scrubbed(member, secrets)))
            .collect(),
        other => other,
    }
}
