//! Starting a local server with an empty home, only the named folders and no network. The
//! isolation is the system's own: bubblewrap on Linux, and Seatbelt on macOS.

mod error;
mod install;
mod jail;
mod needs;
mod programs;
mod view;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use recount_collect::Settings;
use recount_config::{Launch, Runs};
use recount_wording::listing;
use tempfile::TempDir;

pub use self::error::Error;
pub use self::install::Installed;
use self::jail::Jail;
use self::view::Access;

/// It has no `Debug`, because it may hold a credential.
#[derive(Default)]
pub struct Request {
    /// As a client would start it. A runner such as `npx` or `uvx` is replaced by an install.
    pub command: Vec<String>,
    /// All that it gets, besides a `PATH`, a home and the like.
    pub environment: Vec<(String, String)>,
    /// Beyond those that the command names, which are read-only.
    pub folders: Vec<Folder>,
    /// Gives it this machine's network, loopback included.
    pub network: bool,
    /// The current one by default. It is empty inside, unless it is named.
    pub working_folder: Option<PathBuf>,
    /// The reviewed hashes of the package's files. Unless this is empty, no other is accepted.
    pub integrity: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub writable: bool,
}

/// A server that is ready to be started, any number of times. Dropping it deletes the install.
pub struct Sandboxed {
    jail: Jail,
    command: Vec<String>,
    installed: Option<Installed>,
    _scratch: TempDir,
}

/// Finds the sandbox and installs what the command would fetch. Of the `settings`, the install
/// takes the registries and the network rules.
pub fn prepare(request: &Request, settings: &Settings) -> Result<Sandboxed, Error> {
    let host = &settings.sources.environment;
    let scratch = tempfile::Builder::new().prefix("recount-sandbox-").tempdir()?;
    let mut jail = Jail::find(host, scratch.path())?;
    let launch = Launch {
        command: request.command.clone(),
        env: request.environment.iter().cloned().collect(),
        ..Launch::default()
    };
    let (mut command, mut environment, mut installed) =
        (launch.command.clone(), launch.env.clone(), None);
    let working_folder =
        host.working_folder.join(request.working_folder.as_deref().unwrap_or(".".as_ref()));
    let working_folder = working_folder
        .canonicalize()
        .ok()
        .filter(|it| it.is_dir())
        .ok_or_else(|| Error::NoFolder(working_folder.clone()))?;
    if let Some(missing) = request.folders.iter().find(|it| !it.path.exists()) {
        return Err(Error::NoFolder(missing.path.clone()));
    }
    match launch.runs()? {
        Runs::Fetched(fetch) => {
            let (program, found) = install::install(&fetch, &mut jail, request, settings)?;
            command = [vec![program], fetch.arguments].concat();
            (environment, installed) = (fetch.environment, Some(found));
        }
        Runs::Program => {
            let program = command.first_mut().ok_or_else(|| Error::NoProgram(String::new()))?;
            *program = needs::program(&mut jail.view, host, &working_folder, program)?;
        }
    }
    needs::arguments(&mut jail.view, &working_folder, &command[1..]);
    for Folder { path, writable } in &request.folders {
        let access = if *writable { Access::Write } else { Access::Read };
        jail.view.name(&host.working_folder.join(path), access);
    }
    (jail.working_folder, jail.network) = (working_folder, request.network);
    // A launch's own PATH would hide the programs that were found for it.
    let path = environment.remove("PATH");
    jail.view.program_folders.extend(path.iter().flat_map(std::env::split_paths));
    environment.into_iter().try_for_each(|(name, value)| jail.set(&name, value))?;
    Ok(Sandboxed { jail, command, installed, _scratch: scratch })
}

impl Sandboxed {
    /// Each start has a new home. The server dies with the thread that spawns it.
    pub fn command(&self) -> Command {
        self.jail.command(&self.command)
    }

    pub fn installed(&self) -> Option<&Installed> {
        self.installed.as_ref()
    }

    /// For people: what the server is given, and what it is not.
    pub fn describe(&self) -> String {
        let Jail { view, network, .. } = &self.jail;
        let part = |label: &str, paths: &BTreeSet<PathBuf>| {
            let paths = listing(paths.iter().map(|path| path.to_string_lossy()));
            if paths.is_empty() { paths } else { format!(" {label}: {paths}.") }
        };
        format!(
            "The sandbox is {}, with {} and {}.{}{}",
            self.jail.name(),
            if view.named.contains(&view.home) { "your home folder" } else { "an empty home" },
            if *network { "this machine's network" } else { "no network" },
            part("It shows", &view.named),
            part("It hides, unless --folder names them", &view.withheld),
        )
    }
}
