use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use recount_base::Time;
use recount_collect::Settings;
use recount_collect::capture::Listed;
use recount_config::{Filled, Invocation};
use recount_definitions::ListKind;
use recount_identity::ServerId;
use recount_method::Fault;
use recount_review::capture::Capture;
use recount_review::record::{Announced, ListSource, OTHER_LISTS, Review};
use recount_wording::describe;

use crate::credentials::{HeaderArgs, has_login, token, variable};
use crate::hosted::Hosted;
use crate::local::{self, SandboxArgs, Start};
use crate::options::{ClockArgs, Format, NetworkArgs};
use crate::status::Status;
use crate::text::{BAD, GOOD, NOTICE, PLAIN, STRONG, Sheet, count, identity, paint, review};
use crate::{output, save};

#[derive(clap::Args)]
pub struct Args {
    /// A remote server's URL; for a local one, give its command after `--`
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    url: Option<String>,
    /// Save the capture, for `recount review new --capture`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    live: LiveArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Private capture")]
pub struct LiveArgs {
    #[command(flatten)]
    headers: HeaderArgs,
    /// Those that a review stores, for when none is given.
    #[arg(skip)]
    stored_headers: BTreeMap<String, String>,
    /// Do not use the stored login
    #[arg(long, conflicts_with_all = ["command", "token_env", "header", "other_token_env"])]
    anonymous: bool,
    /// The variable that holds a valid token for another resource, to test audience binding
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    other_token_env: Option<String>,
    /// Pass this environment variable on to the command (repeatable)
    #[arg(long, value_name = "NAME", requires = "command")]
    env: Vec<String>,
    /// How long each start of the command may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=3600))]
    pub timeout: u32,
    /// Show the command's own standard error, unfiltered
    #[arg(long)]
    pub show_stderr: bool,
    /// How many new connections to compare, for the list-stability check
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=10))]
    pub connections: u32,
    /// A local server to start. This runs its code
    #[arg(last = true)]
    pub command: Vec<String>,
    #[command(flatten)]
    pub sandbox: SandboxArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    args.out.iter().try_for_each(|path| save::check_free(path, args.force))?;
    let (live, at) = (&args.live, args.clock.now());
    ensure!(
        args.url.is_none() || !live.sandbox.is_asked_for(),
        "the sandbox is for a local server; give its command after `--`"
    );
    let settings = Settings { network: args.network.network()?, ..Settings::default() };
    let listed = match live.typed()? {
        Some(start) => start.capture(live, &settings, at)?,
        None => live.capture(args.url.as_deref(), &args.network, at)?,
    };
    let capture = match listed {
        Ok(capture) => capture,
        Err(fault) => {
            if args.format == Format::Json {
                output::json(&serde_json::json!({"complete": false, "fault": fault}))?;
            }
            output::note(&args.live.explain(&fault));
            return Ok(Status::CouldNotCheck);
        }
    };
    args.out.iter().try_for_each(|path| save::replace(path, &capture.to_file()))?;
    match args.format {
        Format::Json => output::json(&capture)?,
        Format::Text => output::sheet(&summary(&capture, args))?,
    }
    Ok(if capture.complete { Status::Done } else { Status::CouldNotCheck })
}

fn summary(capture: &Capture, args: &Args) -> Sheet {
    let mut sheet = Sheet::default();
    sheet.line(paint(STRONG, "Private capture: for a review, never for an index"));
    let subject = capture.subject.as_ref().map(ServerId::to_string);
    subject.iter().for_each(|subject| sheet.field("Server", PLAIN, subject));
    capture.announced.iter().for_each(|it| sheet.field("Announces", PLAIN, &it.to_string()));
    capture.launch.iter().for_each(|launch| review::launch(&mut sheet, launch));
    sheet.field("Protocol", PLAIN, capture.protocol.as_deref().unwrap_or_default());
    let extent = if capture.complete { "" } else { ", and the list is partial" };
    sheet.field("Tools", PLAIN, &format!("{}{extent}", capture.tools.len()));
    let others = capture.others();
    let offered = OTHER_LISTS.map(|(kind, listing)| match others.get(&kind) {
        Some(list) => count(list.len(), listing.noun()),
        None => format!("{}s not seen", listing.noun()),
    });
    sheet.field("Also offers", PLAIN, &offered.join(", "));
    let connections = count(capture.readings.len(), "connection");
    match capture.is_stable() {
        Some(true) => sheet.field("Stable list", GOOD, &format!("the same on {connections}")),
        Some(false) => {
            sheet.field("Stable list", BAD, &format!("it differs between {connections}"))
        }
        None => sheet.field("Stable list", NOTICE, "not checked"),
    }
    capture.sign_in.iter().for_each(|seen| identity::sign_in(&mut sheet, seen));
    identity::results(&mut sheet, &capture.identity());
    sheet.heading("Next");
    match &args.out {
        Some(path) => {
            let (target, file) =
                (subject.map_or("TARGET".to_owned(), |it| review::quoted(&it)), review::file(path));
            review::command(
                &mut sheet,
                2,
                &format!(
                    "review new {target} --capture {file} --owner NAME --reach REACH --out FILE"
                ),
            );
        }
        None => sheet.text(2, PLAIN, "Nothing was saved. Pass --out FILE to keep it for a review."),
    }
    sheet
}

impl LiveArgs {
    /// The command after `--`, if there is one.
    pub fn typed(&self) -> Result<Option<Start>> {
        if self.command.is_empty() {
            return Ok(None);
        }
        let environment = self.env.iter().map(|name| Ok((name.clone(), variable("--env", name)?)));
        let environment: Vec<_> = environment.collect::<Result<_>>()?;
        // What --env passes on is treated as a secret everywhere.
        let secrets = environment.iter().map(|(_, value)| value.clone()).collect();
        let hidden = self.env.iter().map(|name| (name.clone(), "{{secret}}".to_owned()));
        Ok(Some(Start {
            launch: Invocation::started(&self.command, hidden).record(),
            filled: Filled {
                command: self.command.clone(),
                environment,
                secrets,
                working_folder: None,
            },
            is_sandboxed: false,
            integrity: Default::default(),
        }))
    }

    /// Of a remote server. The inner error says why it could not be listed.
    pub fn capture(
        &self,
        url: Option<&str>,
        network: &NetworkArgs,
        at: Time,
    ) -> Result<Result<Capture, Fault>> {
        let url =
            url.context("a token is for a remote server; give a local one's command after `--`")?;
        let other = self.other_token_env.as_deref();
        let hosted = Hosted {
            url: url.to_owned(),
            headers: if self.headers.is_given() {
                self.headers.headers()?
            } else {
                self.stored_headers.clone()
            },
            anonymous: self.anonymous,
            other_token: other.map(|name| token("--other-token-env", name)).transpose()?,
            connections: self.connections,
        };
        hosted.capture(network, at)
    }

    /// Whether a flag gives a credential, which is for one server.
    pub fn gives_credential(&self) -> bool {
        self.headers.is_given() || self.other_token_env.is_some()
    }

    /// Whether there is a credential to send to this endpoint.
    pub fn has_credential(&self, url: Option<&str>) -> bool {
        let is_stored = || !self.stored_headers.is_empty() || url.is_some_and(has_login);
        self.gives_credential() || !self.anonymous && is_stored()
    }

    /// For listing the tools as the review saw them: a login that was made since could show more.
    /// Its stored headers name variables of this machine, so they are sent only if the user asks.
    pub fn as_reviewed(&self, review: &Review, sends_stored_headers: bool) -> Self {
        let was_public =
            review.snapshot.list.as_ref().is_some_and(|it| it.source == ListSource::Public);
        let anonymous = self.anonymous || was_public && !self.gives_credential();
        let stored_headers =
            Some(review.stored_headers()).filter(|_| sends_stored_headers && !anonymous);
        Self { anonymous, stored_headers: stored_headers.unwrap_or_default(), ..self.clone() }
    }

    pub fn explain(&self, fault: &Fault) -> String {
        match self.command.is_empty() {
            true => format!("Could not list the tools: {}", describe(fault)),
            false => local::explain(fault),
        }
    }
}

pub fn repeat(
    connections: u32,
    source: ListSource,
    at: Time,
    list: impl Fn() -> Result<Listed, Fault>,
) -> Result<Capture, Fault> {
    let mut first = list()?;
    first
        .cut_short
        .iter()
        .for_each(|fault| output::note(&format!("The list is partial: {}", describe(fault))));
    let digest = |listed: &Listed| {
        listed.cut_short.is_none().then(|| recount_definitions::list_digest(&listed.tools))
    };
    let later = (1..connections).map(|_| digest(&list().ok()?));
    let readings =
        std::iter::once(digest(&first)).chain(later).map_while(|digest| digest).collect();
    let capture = Capture::new(source, first.tools, first.cut_short.is_none(), at);
    Ok(Capture {
        readings,
        protocol: Some(first.protocol),
        instructions: first.instructions,
        announced: Announced::in_opening(&first.opening),
        prompts: first.others.remove(&ListKind::Prompts),
        resources: first.others.remove(&ListKind::Resources),
        resource_templates: first.others.remove(&ListKind::ResourceTemplates),
        ..capture
    })
}
