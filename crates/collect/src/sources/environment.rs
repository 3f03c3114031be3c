//! The variables, files and programs that discovery may consult.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use recount_base::text::decode;
use recount_method::{Fault, Reason};

const MAX_BYTES: u64 = 1 << 20;
const TOOL_TIME: Duration = Duration::from_secs(20);

/// By default, this process's own.
#[derive(Clone)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    pub working_folder: PathBuf,
    /// Where settings for the whole machine are: `/etc`.
    pub system_folder: PathBuf,
}

impl Default for Environment {
    fn default() -> Self {
        let variables = std::env::vars_os();
        let text =
            variables.filter_map(|(k, v)| Some((k.into_string().ok()?, v.into_string().ok()?)));
        Self {
            variables: text.collect(),
            working_folder: std::env::current_dir().unwrap_or_default(),
            system_folder: "/etc".into(),
        }
    }
}

impl Environment {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// `rest` under the folder that a variable names.
    pub(super) fn under(&self, variable: &str, rest: &str) -> Option<PathBuf> {
        Some(Path::new(self.variable(variable)?).join(rest))
    }

    pub(super) fn in_home(&self, rest: &str) -> Option<PathBuf> {
        self.under("HOME", rest).or_else(|| self.under("USERPROFILE", rest))
    }

    /// `rest` in the user's folder of settings.
    pub(super) fn in_config(&self, rest: &str) -> Option<PathBuf> {
        let configured = ["XDG_CONFIG_HOME", "APPDATA"].iter().find_map(|it| self.under(it, rest));
        configured.or_else(|| self.in_home(&format!(".config/{rest}")))
    }

    /// A file that is not there is empty. One that is cut short could lose the line that names a
    /// private registry, so it is refused.
    pub(super) fn read(&self, path: &Path, setting: &str) -> Result<String, Fault> {
        let path = Some(self.working_folder.join(path)).filter(|path| path.is_file());
        let Some(file) = path.and_then(|path| File::open(path).ok()) else {
            return Ok(String::new());
        };
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
            let remedy =
                format!("{setting} is over 1 MiB; shorten it, or name the registry with a flag");
            return Err(Fault::new(Reason::NotConfigured, remedy));
        }
        Ok(read_text(file).unwrap_or_default())
    }

    /// Relative `PATH` entries are passed over, so a checkout cannot supply the program.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
        let path = self.variable("PATH").or_else(|| self.variable("Path"))?;
        let folders = std::env::split_paths(path).filter(|folder| folder.is_absolute());
        folders
            .flat_map(|folder| endings.iter().map(move |end| folder.join(format!("{name}{end}"))))
            .find(|candidate| candidate.is_file())
    }

    /// What an installed program prints, if it succeeds in time. It runs in an empty project of its
    /// own: npm refuses inside a workspace, and Yarn would run whatever a checkout names.
    pub fn ask(&self, name: &str, arguments: &[&str]) -> Option<String> {
        let (program, neutral) = (self.program(name)?, tempfile::tempdir().ok()?);
        std::fs::write(neutral.path().join("package.json"), "{}").ok()?;
        let is_passed = |name: &str| !name.to_ascii_lowercase().starts_with("npm_config_workspace");
        let mut child = Command::new(program)
            .args(arguments)
            .current_dir(&neutral)
            .env_clear()
            .envs(self.variables.iter().filter(|(name, _)| is_passed(name)))
            .envs([("COREPACK_ENABLE_NETWORK", "0"), ("YARN_IGNORE_PATH", "1")])
            .envs([("COLUMNS", "1000"), ("NO_COLOR", "1"), ("npm_config_update_notifier", "false")])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (sender, receiver) = mpsc::channel();
        let output = child.stdout.take();
        std::thread::spawn(move || sender.send(output.and_then(read_text)));
        let printed = receiver.recv_timeout(TOOL_TIME).ok().flatten();
        if printed.is_none() {
            child.kill().ok();
        }
        let succeeded = child.wait().is_ok_and(|status| status.success());
        printed.filter(|_| succeeded)
    }
}

fn read_text(source: impl Read) -> Option<String> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    // A comment in a legacy encoding must not hide the setting beside it.
    Some(decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned())
}

/// The section, key and value of each setting in an INI file.
pub(super) fn ini<'a>(text: &'a str, separators: &[char]) -> Vec<(&'a str, &'a str, &'a str)> {
    let mut section = "";
    let mut settings: Vec<(&str, &str, &str)> = Vec::new();
    for line in text.split(['\n', '\r']) {
        let content = line.trim();
        let awaited = settings.last_mut().filter(|last| last.2.is_empty());
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        } else if let Some(name) = content.strip_prefix('[') {
            section = name.split(']').next().unwrap_or_default().trim();
        } else if let Some(last) = awaited.filter(|_| line.starts_with([' ', '\t'])) {
            last.2 = content;
        } else if let Some((key, value)) = content.split_once(separators) {
            let value = value.split_whitespace().next().unwrap_or_default();
            settings.push((section, key.trim(), value.trim_matches(['"', '\''])));
        }
    }
    settings
}
