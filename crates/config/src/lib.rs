//! MCP client configs: where they are kept, and what each entry really runs.
//!
//! [`read`] starts nothing and expands no variable. Arguments, headers and variables stay inside an
//! [`Invocation`], so nothing that it returns can show a secret.

mod bridge;
mod command;
mod container;
mod entry;
mod error;
mod foreign;
mod gap;
mod installed;
mod launch;
mod leaks;
mod locations;
mod maps;
mod npm;
mod options;
mod package;
mod project;
mod python;
mod resolver;
mod risk;
mod server;
mod shell;
mod starters;
mod tree;
mod variables;
mod yaml;

pub use locations::{LOCATIONS, Location, Root, name_fits};
pub use package::{Package, Registry};
use recount_base::text;

pub use self::error::{ConfigError, MAX_BYTES, MAX_DEPTH};
pub use self::gap::Gap;
pub use self::launch::{
    Difference, Fetch, Filled, Invocation, Launch, NotInstallable, Piece, Runs, Unfilled, Wanted,
    pieces,
};
pub use self::project::Project;
pub use self::risk::Risk;
pub use self::server::{Note, Part, Server, ShownSubject};
pub use self::yaml::{front_matter, opens_servers};

/// A config that was understood. It may well have no servers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// In the file's order. A name that is given twice appears twice.
    pub servers: Vec<Server>,
    /// The files to which a plugin's manifest leaves its servers. They are not read yet.
    pub includes: Vec<Include>,
    /// Each line's length, in UTF-16 code units.
    pub line_lengths: Vec<u32>,
}

/// A path, as it is written. Show it only through [`recount_secrets::shown`].
#[derive(Clone, PartialEq, Eq)]
pub struct Include(pub String);

impl std::fmt::Debug for Include {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&recount_secrets::shown(&self.0))
    }
}

impl Config {
    /// The kinds of registry for which an entry, or its project, names one.
    pub fn named_registries(&self) -> std::collections::BTreeSet<Registry> {
        let notes = self.servers.iter().flat_map(|server| &server.notes);
        let named = notes.filter_map(|(_, note)| match note {
            Note::Package(package) => package.index.as_ref().map(|_| package.registry),
            _ => None,
        });
        named.collect()
    }

    /// Naming one of these, which a runner would use anyway, is then the same as naming none.
    pub fn set_default_registries(&mut self, urls: &[String]) {
        self.servers.iter_mut().for_each(|server| server.set_default_registries(urls));
    }
}

/// Reads a config of any known client: JSON (comments and trailing commas allowed), TOML, YAML or
/// an agent's front matter, in UTF-8 or UTF-16. The content tells the format, so pasted text needs no file name.
///
/// ```
/// let text = r#"{"mcpServers": {"tides": {"command": "npx", "args": ["-y", "@tides/mcp@1.2.0"]}}}"#;
/// let server = &recount_config::read(text.as_bytes()).unwrap().servers[0];
/// assert_eq!(server.subjects[0].to_string(), "npm:@tides/mcp@1.2.0");
/// assert!(server.pinned);
/// ```
pub fn read(bytes: &[u8]) -> Result<Config, ConfigError> {
    read_in(bytes, &Project::default())
}

/// Reads a config whose servers are started in `project`.
pub fn read_in(bytes: &[u8], project: &Project) -> Result<Config, ConfigError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ConfigError::TooLarge);
    }
    // Old Mac line ends would make a `//` comment swallow the file.
    let text = recount_files::normalised(&text::decode(bytes)?);
    let config = maps::config(&tree::parse(&text)?, project)?;
    let length = |line: &str| u32::try_from(line.encode_utf16().count()).unwrap_or(u32::MAX);
    Ok(Config { line_lengths: text.lines().map(length).collect(), ..config })
}
