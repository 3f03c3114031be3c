//! A child process that does not outlive the capture or the guard that started it.

use std::io;
use std::process::{Child, Command};

/// A command to run. It has no `Debug`, because it may hold a credential.
pub struct Local {
    pub command: Vec<String>,
    /// Variables beyond the few that every program needs.
    pub environment: Vec<(String, String)>,
    /// What is blanked out of all that it says.
    pub secrets: Vec<String>,
    /// From its start to the end of the listing.
    pub seconds: u32,
    pub shows_stderr: bool,
}

/// What programs need in order to start, and no credential.
const INHERITED: [&str; 16] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "TMPDIR",
    "APPDATA",
    "COMSPEC",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

pub struct Process {
    pub child: Child,
    #[cfg(unix)]
    watchdog: Child,
}

impl Local {
    /// With the user's own permissions.
    pub fn command(&self) -> Command {
        let mut words = self.command.iter();
        let mut command = Command::new(words.next().map_or("", String::as_str));
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(words).env_clear().envs(inherited).envs(self.environment.iter().cloned());
        command
    }
}

#[cfg(unix)]
impl Process {
    /// The server joins the process group of a shell that kills the whole group once its input
    /// closes. That happens however this process ends, even by a signal that cannot be caught.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt as _;
        use std::process::Stdio;
        let mut watchdog = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r strays; kill -s KILL $strays 0"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        match command.process_group(watchdog.id().cast_signed()).spawn() {
            Ok(child) => Ok(Self { child, watchdog }),
            Err(error) => watchdog.wait().and(Err(error)),
        }
    }
}

#[cfg(unix)]
impl Drop for Process {
    fn drop(&mut self) {
        use std::io::Write as _;
        if let Some(mut input) = self.watchdog.stdin.take() {
            let _ = writeln!(input, "{}", descendants(self.child.id()).join(" "));
        }
        let _ = self.watchdog.wait();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Linux can name them, which catches those that have left the process group.
#[cfg(unix)]
fn descendants(root: u32) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![root.to_string()]);
    while let Some(parent) = pending.pop().filter(|_| found.len() < 10_000) {
        for task in
            std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten()
        {
            let children =
                std::fs::read_to_string(task.path().join("children")).unwrap_or_default();
            pending.extend(children.split_whitespace().map(str::to_owned));
        }
        found.push(parent);
    }
    found
}

#[cfg(not(unix))]
impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        Ok(Self { child: command.spawn()? })
    }
}

#[cfg(not(unix))]
impl Drop for Process {
    fn drop(&mut self) {
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &self.child.id().to_string()])
            .output();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
