//! One set of rules, and the command that has the system's sandbox apply them.

mod bubblewrap;
mod seatbelt;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use recount_base::text::shorten;
use recount_collect::Environment;

use crate::error::Error;
use crate::view::View;

const SYSTEM_PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin";

#[derive(Clone)]
enum Kind {
    Bubblewrap(PathBuf),
    Seatbelt,
}

/// It has no `Debug`, because it may hold a credential.
#[derive(Clone)]
pub struct Jail {
    kind: Kind,
    /// A private folder on this machine, which the sandbox does not show.
    pub scratch: PathBuf,
    pub view: View,
    pub working_folder: PathBuf,
    pub network: bool,
    variables: BTreeMap<String, String>,
}

impl Jail {
    /// A sandbox that has been seen to work here, and that shows only the system's software.
    pub fn find(host: &Environment, scratch: &Path) -> Result<Self, Error> {
        let unavailable = |why: &str| Error::Unavailable(why.to_owned());
        let kind = match std::env::consts::OS {
            "linux" => Kind::Bubblewrap(host.program("bwrap").ok_or_else(|| {
                unavailable("bwrap is not on the PATH; install the package bubblewrap")
            })?),
            "macos" => Kind::Seatbelt,
            _ => return Err(unavailable("this system has none; use Linux, WSL 2 or macOS")),
        };
        let inherited = ["LANG", "USER", "LOGNAME"].into_iter();
        let inherited = inherited.filter_map(|it| Some((it.into(), host.variable(it)?.into())));
        let jail = Self {
            kind,
            scratch: scratch.canonicalize()?,
            view: View::system(host.variable("HOME")),
            working_folder: "/".into(),
            network: false,
            variables: inherited.collect(),
        };
        let trial = jail.command(&["/bin/sh", "-c", "echo ready"]).stdin(Stdio::null()).output();
        let cause = match trial {
            Ok(output) if output.stdout == b"ready\n" => return Ok(jail),
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        let remedy = match jail.kind {
            Kind::Bubblewrap(_) => "allow it to make user namespaces",
            Kind::Seatbelt => "run Recount outside any other sandbox",
        };
        Err(unavailable(&format!("{} failed ({}); {remedy}", jail.name(), shorten(&cause, 200))))
    }

    pub fn name(&self) -> &'static str {
        match self.kind {
            Kind::Bubblewrap(_) => "bubblewrap",
            Kind::Seatbelt => "Seatbelt",
        }
    }

    /// The name becomes part of a script.
    pub fn set(&mut self, name: &str, value: impl Into<String>) -> Result<(), Error> {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            return Err(Error::Variable(recount_secrets::shown(name)));
        }
        self.variables.insert(name.to_owned(), value.into());
        Ok(())
    }

    pub fn command(&self, words: &[impl AsRef<std::ffi::OsStr>]) -> Command {
        let (mut command, home, temporary) = match &self.kind {
            Kind::Bubblewrap(program) => {
                (bubblewrap::command(program, self), self.view.home.clone(), "/tmp".into())
            }
            Kind::Seatbelt => {
                let home = tempfile::tempdir_in(&self.scratch).map(tempfile::TempDir::keep);
                let home = home.unwrap_or_else(|_| self.scratch.join("none"));
                (seatbelt::command(self, &home), home.clone(), home)
            }
        };
        let folders = self.view.program_folders.iter().map(|it| it.to_string_lossy());
        let path = folders.chain([SYSTEM_PATH.into()]).collect::<Vec<_>>().join(":");
        command.env_clear().env("PATH", path).env("HOME", home).env("TMPDIR", temporary);
        if !self.network {
            // A runner inside a script then uses what is there, and does not wait for a registry.
            command.envs([
                ("npm_config_offline", "true"),
                ("UV_OFFLINE", "1"),
                ("UV_NO_SYNC", "1"),
            ]);
        }
        // Each variable gets its name only inside. `LD_PRELOAD` would otherwise load code into the
        // sandbox's own program, and as an argument a secret would show in the list of processes.
        let mut script = String::new();
        for (number, (name, value)) in self.variables.iter().enumerate() {
            let carrier = format!("RECOUNT_PASSED_{number}");
            let _ = write!(script, "export {name}=\"${carrier}\"; unset {carrier}; ");
            command.env(carrier, value);
        }
        command.args(["/bin/sh", "-c", &(script + "exec \"$@\""), "sandbox"]).args(words);
        command
    }
}
