//! Capturing a local server, in the sandbox or outside it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use recount_base::Time;
use recount_collect::Settings;
use recount_collect::capture::{Local, list_command};
use recount_config::{Filled, Launch};
use recount_method::{Fault, Reason, Rulebook};
use recount_review::capture::Capture;
use recount_review::record::ListSource;
use recount_sandbox::{Folder, Request, Sandboxed};
use recount_wording::describe;

use crate::commands::capture::{LiveArgs, repeat};
use crate::options::runtime;
use crate::output;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxArgs {
    /// Start the command with an empty home, only the folders that it names, and no network
    /// [default for a review's launch]
    #[arg(long)]
    sandbox: bool,
    /// Also let it read this folder (repeatable)
    #[arg(long, value_name = "DIR")]
    folder: Vec<PathBuf>,
    /// Let it use this machine's network from the sandbox
    #[arg(long)]
    sandbox_network: bool,
    /// Start it with your own permissions, and without checking what it installs
    #[arg(long, conflicts_with_all = ["sandbox", "folder", "sandbox_network"])]
    no_sandbox: bool,
}

impl SandboxArgs {
    /// With what the flags add to the request. Nothing if they say `--no-sandbox`.
    pub fn prepare(
        &self,
        mut request: Request,
        settings: &Settings,
    ) -> Result<Option<Sandboxed>, recount_sandbox::Error> {
        request
            .folders
            .extend(self.folder.iter().map(|path| Folder { path: path.clone(), writable: false }));
        request.network |= self.sandbox_network;
        (!self.no_sandbox).then(|| recount_sandbox::prepare(&request, settings)).transpose()
    }

    pub fn is_asked_for(&self) -> bool {
        self.sandbox || self.sandbox_network || !self.folder.is_empty()
    }
}

/// A local server to start.
pub struct Start {
    /// As it is recorded, with no secret.
    pub launch: Launch,
    pub filled: Filled,
    /// Unless a flag says otherwise.
    pub is_sandboxed: bool,
    /// The hashes of which the package must have one, if they are known.
    pub integrity: BTreeSet<String>,
}

impl Start {
    /// The inner error says why the server could not be listed.
    pub fn capture(
        self,
        args: &LiveArgs,
        settings: &Settings,
        at: Time,
    ) -> Result<Result<Capture, Fault>> {
        let sandboxed = match self.sandboxed(&args.sandbox, settings) {
            Err(error @ recount_sandbox::Error::Install { .. }) => {
                return Ok(Err(Fault::new(Reason::NotTried, error.to_string())));
            }
            prepared => prepared?,
        };
        output::note(&self.notice(sandboxed.as_ref()));
        let Filled { command, environment, secrets, working_folder } = self.filled;
        let local = Local {
            command,
            environment,
            secrets,
            seconds: args.timeout,
            shows_stderr: args.show_stderr,
        };
        let command = || {
            sandboxed.as_ref().map(Sandboxed::command).unwrap_or_else(|| {
                let mut command = local.command();
                command.current_dir(working_folder.as_deref().unwrap_or("."));
                command
            })
        };
        let (limits, runtime) = (&Rulebook::current().method().limits, runtime()?);
        let list = || runtime.block_on(list_command(command(), &local, limits));
        let capture = repeat(args.connections, ListSource::Command, at, list);
        // The install tells which release an unpinned command ran.
        let named = self.launch.subject();
        let installed = sandboxed.as_ref().and_then(Sandboxed::installed);
        let installed =
            installed.filter(|it| named.as_ref().is_some_and(|id| id.same_family(&it.package)));
        Ok(capture.map(|capture| Capture {
            subject: named
                .filter(|id| id.is_exact() || installed.is_none())
                .or(installed.map(|it| it.package.clone())),
            integrity: installed.map(|it| it.integrity.clone()),
            launch: Some(self.launch),
            ..capture
        }))
    }

    fn sandboxed(
        &self,
        args: &SandboxArgs,
        settings: &Settings,
    ) -> Result<Option<Sandboxed>, recount_sandbox::Error> {
        if !self.is_sandboxed && !args.is_asked_for() {
            return Ok(None);
        }
        let request = Request {
            command: self.filled.command.clone(),
            environment: self.filled.environment.clone(),
            working_folder: self.filled.working_folder.as_ref().map(PathBuf::from),
            integrity: self.integrity.clone(),
            ..Request::default()
        };
        args.prepare(request, settings)
    }

    fn notice(&self, sandboxed: Option<&Sandboxed>) -> String {
        let Some(sandboxed) = sandboxed else {
            return "warning: this runs the server's code with your permissions, and does not check what it installs. Use --sandbox for code that you do not trust yet.".into();
        };
        let installed = match sandboxed.installed() {
            Some(it) if it.checked => format!("Installed {}, with the expected hash. ", it.package),
            Some(it) => {
                format!("Installed {}; there is no reviewed hash to check it against. ", it.package)
            }
            None if self.integrity.is_empty() => String::new(),
            None => {
                "Nothing was installed, so what runs is not checked against the reviewed hash. "
                    .into()
            }
        };
        installed + &sandboxed.describe()
    }
}

pub fn explain(fault: &Fault) -> String {
    let remedy =
        "see --show-stderr, --env and --timeout, and in the sandbox --folder and --sandbox-network";
    match (fault.reason, &fault.detail) {
        (Reason::NotTried, Some(cause)) => format!("Could not list the tools: {cause}"),
        _ => format!("Could not list the tools: {}; {remedy}", describe(fault)),
    }
}
