//! What a command needs in order to run: nothing, or packages that its runner would fetch.

use std::collections::BTreeMap;

use super::{Launch, spelling};
use crate::gap::Gap;
use crate::options::Options;
use crate::package::{Package, Registry};
use crate::shell::{Word, program};
use crate::starters::{Starter, starter};
use crate::{npm, python};

/// Not `Debug`, since an argument may be a secret.
pub enum Runs {
    /// The command as it stands.
    Program,
    Fetched(Box<Fetch>),
}

pub struct Fetch {
    /// From one registry, npm or PyPI. There is at least one.
    pub packages: Vec<Wanted>,
    /// Absent if it is the first package's own.
    pub program: Option<String>,
    pub arguments: Vec<String>,
    /// With those that a wrapper such as `env` sets.
    pub environment: BTreeMap<String, String>,
    /// The registry that replaces the default one.
    pub index: Option<String>,
    /// A version, such as `3.12`.
    pub python: Option<String>,
}

pub struct Wanted {
    pub package: Package,
    /// Such as `[cli]`, or empty.
    pub extras: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotInstallable {
    #[error("it starts a container")]
    Container,
    #[error("it fetches code from elsewhere than an npm or PyPI registry")]
    Source,
    #[error("its runner has the option {0}")]
    Option(String),
}

const NPM_OPTIONS: [&str; 4] = ["-p", "--package", "--registry", "--loglevel"];
const PYTHON_OPTIONS: [&str; 6] = ["--from", "--spec", "--with", "-w", "-p", "--python"];
const INDEX_OPTIONS: [&str; 5] = ["--registry", "--default-index", "--index-url", "--index", "-i"];
const NPM_INDEXES: [&str; 2] = ["npm_config_registry", "NPM_CONFIG_REGISTRY"];
const PYTHON_INDEXES: [&str; 3] = ["UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"];

impl Launch {
    /// Reads a launch that has no placeholder left in it.
    pub fn runs(&self) -> Result<Runs, NotInstallable> {
        let Launch { command, env, .. } = spelling::plain(self, &[]);
        let words: Vec<_> = command.into_iter().map(|text| Word { text, line: 0 }).collect();
        let Some((first, rest)) = words.split_first() else { return Ok(Runs::Program) };
        if matches!(starter(&program(&first.text)), Some(Starter::Container)) {
            return Err(NotInstallable::Container);
        }
        let (is_npm, verbs): (_, &[&[&str]]) = match first.text.as_str() {
            "npx" | "pnpx" | "bunx" => (true, &[]),
            "npm" => (true, &[&["exec", "x"]]),
            "pnpm" | "yarn" => (true, &[&["dlx"]]),
            "bun" => (true, &[&["x"]]),
            "uvx" => (false, &[]),
            "uv" => (false, &[&["tool"], &["run", "uvx"]]),
            "pipx" => (false, &[&["run"]]),
            _ => return Ok(Runs::Program),
        };
        let switches = if is_npm { npm::SWITCHES } else { python::SWITCHES };
        let mut options = Options::read(rest, switches);
        if !verbs.iter().all(|names| options.enter(names, switches)) {
            return Ok(Runs::Program);
        }
        let known: &[&str] = if is_npm { &NPM_OPTIONS } else { &PYTHON_OPTIONS };
        let is_unknown = |name: &str| !known.contains(&name) && !INDEX_OPTIONS.contains(&name);
        let unknown = options.all().find(|(name, value)| {
            *name == "--shell-mode" || is_unknown(name) && value.text != "true"
        });
        if let Some((name, _)) = unknown {
            return Err(NotInstallable::Option(recount_secrets::shown(name)));
        }
        let (command, mut arguments) = options.rest.split_first().ok_or(NotInstallable::Source)?;
        if first.text == "npm" && arguments.first().is_some_and(|word| word.text == "--") {
            arguments = &arguments[1..];
        }
        let (packages, program) =
            if is_npm { from_npm(&options, command)? } else { from_pypi(&options, command)? };
        let variables: &[&str] = if is_npm { &NPM_INDEXES } else { &PYTHON_INDEXES };
        let index = options.values(&INDEX_OPTIONS).pop().map(|word| &word.text);
        let python = options.values(&["-p", "--python"]).pop().filter(|_| !is_npm);
        Ok(Runs::Fetched(Box::new(Fetch {
            packages,
            program,
            arguments: arguments.iter().map(|word| word.text.clone()).collect(),
            index: index.or_else(|| variables.iter().find_map(|name| env.get(*name))).cloned(),
            python: python.map(|word| python_version(&word.text)).transpose()?,
            environment: env,
        })))
    }
}

type Fetched = Result<(Vec<Wanted>, Option<String>), NotInstallable>;

fn from_npm(options: &Options, command: &Word) -> Fetched {
    let named = options.values(&["-p", "--package"]);
    let program = (!named.is_empty()).then(|| command.text.clone());
    let specs = if named.is_empty() { vec![command] } else { named };
    let packages = specs.into_iter().map(|spec| wanted(npm::package(&spec.text), ""));
    Ok((packages.collect::<Result<_, _>>()?, program))
}

fn from_pypi(options: &Options, command: &Word) -> Fetched {
    let own = options.values(&["--from", "--spec"]).pop().unwrap_or(command);
    let beside = options.values(&["--with", "-w"]);
    let beside = beside.iter().flat_map(|list| python::requirements(&list.text));
    let packages = std::iter::once(own.text.as_str()).chain(beside).map(|requirement| {
        let brackets = requirement.find('[').zip(requirement.find(']'));
        let extras = brackets.and_then(|(open, close)| requirement.get(open..=close));
        wanted(python::package(requirement), extras.unwrap_or_default())
    });
    let program = command.text.split(|c| "[@=<>!~ (".contains(c)).next().map(str::to_owned);
    Ok((packages.collect::<Result<_, _>>()?, program))
}

fn wanted(package: Result<Package, Gap>, extras: &str) -> Result<Wanted, NotInstallable> {
    let is_plain = extras.chars().all(|c| c.is_ascii_alphanumeric() || "[]-_., ".contains(c));
    let is_listed = |it: &Package| {
        matches!(it.registry, Registry::Npm | Registry::Pypi) && it.id().package().is_some()
    };
    let package = package.ok().filter(|it| is_listed(it) && is_plain);
    Ok(Wanted { package: package.ok_or(NotInstallable::Source)?, extras: extras.to_owned() })
}

/// A path would be a program of the launch's choosing, and finding the interpreter runs it.
fn python_version(text: &str) -> Result<String, NotInstallable> {
    let version = text.trim_start_matches("python");
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && version.chars().all(|c| c.is_ascii_digit() || c == '.');
    is_version.then(|| version.to_owned()).ok_or_else(|| NotInstallable::Option("--python".into()))
}
