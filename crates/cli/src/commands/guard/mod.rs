//! `recount guard`: the pipes, processes and files around a `recount_guard::Session`.

mod journal;
mod pump;
mod source;
mod upstream;

use std::io::IsTerminal as _;
use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context as _, Result, ensure};
use rand_core::RngCore as _;
use recount_base::Time;
use recount_guard::{Applicant, Session, Settings, Target};
use url::Url;

use self::journal::Journal;
pub use self::source::TrustArgs;
use self::source::{Refusal, Source};
use self::upstream::Upstream;
use crate::credentials::{self, HeaderArgs};
use crate::options::{ClockArgs, NetworkArgs};
use crate::publications::is_url;
use crate::status::Status;

/// Few enough that a fast peer waits for a slow one instead of filling memory.
const QUEUED_EVENTS: usize = 16;

#[derive(clap::Args)]
#[command(
    after_help = "A client starts this in place of the server; `recount review wrap` edits its config to do so."
)]
pub struct Args {
    /// From `recount review allowlist`. An HTTPS address needs --key and --max-age
    #[arg(long, value_name = "FILE|URL")]
    allowlist: String,
    #[command(flatten)]
    trust: TrustArgs,
    /// The server's name on the allowlist
    #[arg(long, value_name = "NAME")]
    server: String,
    /// The agent that this client is, for the log and for approvals that name agents
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Add a row for each call to this file [default: ~/.local/state/recount/guard.jsonl]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Read a list again before a call if it is this old, even with no notice; 0 is always
    #[arg(long, value_name = "AGE", default_value = "1m", value_parser = source::seconds)]
    recheck: u32,
    /// A package mirror of your own, which the environment may name (repeatable)
    #[arg(
        long,
        value_name = "URL",
        env = "RECOUNT_MIRRORS",
        value_delimiter = ' ',
        hide_env_values = true
    )]
    mirror: Vec<String>,
    #[command(flatten)]
    headers: HeaderArgs,
    #[command(flatten)]
    network: NetworkArgs,
    /// A remote server's URL; for a local one, give its command after `--`
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    url: Option<String>,
    /// A local server to start
    #[arg(last = true)]
    command: Vec<String>,
}

fn now() -> Time {
    ClockArgs { at: None }.now()
}

pub fn run(args: &Args) -> Result<Status> {
    let mut seed = [0; 32];
    rand_core::OsRng.fill_bytes(&mut seed);
    let settings = Settings {
        server: args.server.clone(),
        agent: args.agent.clone(),
        over_http: args.url.is_some(),
        recheck: args.recheck,
        seed,
    };
    let (events, inbox) = mpsc::sync_channel(QUEUED_EVENTS);
    let mut journal = None;
    let mut start = || -> Result<_, Refusal> {
        let applicant = Applicant {
            server: args.server.clone(),
            agent: args.agent.clone(),
            target: args.target()?,
            registries: args.mirror.clone(),
        };
        journal = Some(Journal::open(args.log.as_deref())?);
        let mut source = Source::new(&args.allowlist, &args.trust, &args.network)?;
        let policy = source.policy(&applicant)?;
        let upstream = Upstream::start(&applicant.target, &args.headers, &args.network, &events)?;
        source.watch(applicant, policy.clone(), events.clone());
        Ok((policy, upstream))
    };
    // A refused client still gets an answer, since many show a server's standard error to nobody.
    let (policy, upstream, status) = match start() {
        Ok((policy, upstream)) => (Ok(policy), Some(upstream), Status::Done),
        Err(Refusal { why, status }) => (Err(why), None, status),
    };
    let mut session = Session::new(settings, policy.clone(), now());
    session.set_policy(policy);
    if upstream.is_none() && std::io::stdin().is_terminal() {
        let _ = events.send(pump::Event::ClientLeft);
    } else {
        pump::read_client(events);
    }
    Ok(pump::Pump::new(session, upstream, journal, status).run(&inbox))
}

impl Args {
    fn target(&self) -> Result<Target> {
        let Some(url) = &self.url else {
            let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
            let env = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
            return Ok(Target::Command { words: self.command.clone(), env: env.collect() });
        };
        ensure!(is_url(url), "expected a server's URL; put `--` before a command");
        let (address, named) =
            (Url::parse(url).context("the server's URL is not valid")?, self.headers.headers()?);
        let login = credentials::login_for(&address, &named, None)?;
        let scopes = login.iter().flat_map(|(_, it)| it.seen.rights()).cloned().collect();
        Ok(Target::Url { url: url.clone(), headers: credentials::expanded(&named)?, scopes })
    }
}
