//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context as _, Result, anyhow};
use clap::{Args, ValueEnum};
use recount_base::Time;
use recount_collect::{
    Cache, Collector, GithubToken, Network, Osv, Patience, Reach, Resolve, Settings, Sources,
};
use recount_method::Rulebook;
use url::Url;

use crate::input;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One object a line for each input
    Json,
}

#[derive(Args, Clone, Copy)]
pub struct ClockArgs {
    /// The time to take as now, such as 2026-12-01T09:00:00Z
    #[arg(long, value_name = "TIME")]
    pub at: Option<Time>,
}

impl ClockArgs {
    pub fn now(self) -> Time {
        self.at.unwrap_or_else(|| {
            let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            Time::from_unix(elapsed.as_secs().try_into().unwrap_or(i64::MAX))
        })
    }
}

#[derive(Args, Clone, Default)]
pub struct EditionArgs {
    /// A released edition's ID, or the folder of your own [default: the newest released]
    #[arg(long, value_name = "ID|DIR")]
    pub edition: Option<PathBuf>,
}

impl EditionArgs {
    pub fn rulebook(&self) -> Result<&'static Rulebook> {
        self.edition.as_deref().map_or(Ok(Rulebook::current()), load_rulebook)
    }
}

/// A released edition by its ID, an edition's folder, or the file that a publication holds.
pub fn load_rulebook(name: &Path) -> Result<&'static Rulebook> {
    if let Some(released) =
        Rulebook::released().find(|rulebook| name == Path::new(&rulebook.method().id))
    {
        return Ok(released);
    }
    let edition = if name.is_file() {
        input::document(name)?
    } else if name.is_dir() {
        recount_catalog::read_edition(name)?
    } else {
        let released: Vec<_> =
            Rulebook::released().map(|rulebook| rulebook.method().id.as_str()).collect();
        return Err(anyhow!(
            "there is no edition {}; give a folder, or one of {}",
            name.display(),
            released.join(", ")
        ));
    };
    Ok(Box::leak(Box::new(Rulebook::new(edition).with_context(|| name.display().to_string())?)))
}

/// Scripts may pass these everywhere. A command that uses no network honours them as it is.
#[derive(Args, Clone, Copy, Default)]
pub struct NoNetworkArgs {
    #[arg(long, hide = true)]
    offline: bool,
    #[arg(long, hide = true)]
    loopback_only: bool,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Network")]
pub struct NetworkArgs {
    /// Send nothing at all
    #[arg(long)]
    pub offline: bool,
    /// Contact this machine only, over plain HTTP too
    #[arg(long, conflicts_with = "allow_private")]
    pub loopback_only: bool,
    /// Also contact private addresses, for internal servers
    #[arg(long)]
    pub allow_private: bool,
    /// Permit one more host (repeatable)
    #[arg(long, value_name = "HOST")]
    pub allow_host: Vec<String>,
    /// Also trust these CA certificates (repeatable)
    #[arg(long, value_name = "PEM")]
    pub ca_file: Vec<PathBuf>,
    /// Dial this address for a host, as in curl (repeatable)
    #[arg(long, value_name = "HOST:PORT:ADDRESS")]
    pub resolve: Vec<Resolve>,
}

impl NetworkArgs {
    pub fn network(&self) -> Result<Network> {
        Ok(Network {
            offline: self.offline,
            reach: match (self.loopback_only, self.allow_private) {
                (true, _) => Reach::LoopbackOnly,
                (false, true) => Reach::AllowPrivate,
                (false, false) => Reach::Public,
            },
            allow_hosts: self.allow_host.clone(),
            ca_pem: self
                .ca_file
                .iter()
                .map(|path| input::bytes_within(path, input::MAX_KEY_BYTES))
                .collect::<Result<_>>()?,
            resolve: self.resolve.clone(),
            patience: Patience::Brief,
            github_token: std::env::var("GITHUB_TOKEN").ok().as_deref().and_then(GithubToken::new),
        })
    }
}

/// The addresses are plain strings because clap repeats a value that it rejects, and these may hold
/// credentials.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Sources")]
pub struct SourceArgs {
    /// The npm registry [default: from npm's settings]
    #[arg(long, value_name = "URL")]
    pub npm_registry: Option<String>,
    /// The base of PyPI's Simple API, as for pip [default: from pip's or uv's settings]
    #[arg(long, value_name = "URL")]
    pub pypi_index: Option<String>,
    /// The MCP Registry [default: the official one]
    #[arg(long, value_name = "URL")]
    pub mcp_registry: Option<String>,
    /// OSV's API, or a folder or zip of OSV records [default: the public API]
    #[arg(long, value_name = "URL|PATH")]
    pub osv: Option<String>,
    /// The date of local OSV records [default: that of the newest file]
    #[arg(long, value_name = "TIME")]
    pub osv_as_of: Option<Time>,
}

impl SourceArgs {
    /// Looked for only if the config, or its project, names a registry.
    pub fn default_registries(&self, config: &recount_config::Config) -> Vec<String> {
        use recount_config::Registry as Named;
        use recount_dossier::entry::Registry;
        static FOUND: [OnceLock<Vec<String>>; 2] = [const { OnceLock::new() }; 2];
        let (named, sources) = (config.named_registries(), self.sources().unwrap_or_default());
        let kinds = [(Named::Npm, Registry::Npm), (Named::Pypi, Registry::Pypi)];
        let needed = kinds.iter().zip(&FOUND).filter(|((kind, _), _)| named.contains(kind));
        let found =
            needed.flat_map(|((_, kind), it)| it.get_or_init(|| sources.default_registries(*kind)));
        found.cloned().collect()
    }

    pub fn sources(&self) -> Result<Sources> {
        let url = |flag: &str, text: &Option<String>| {
            let parsed = text.as_deref().map(Url::parse).transpose();
            parsed.map_err(|error| anyhow!("{flag} is not a URL ({error}); start it with https://"))
        };
        let osv = self.osv.as_deref().map(str::parse::<Osv>).transpose();
        Ok(Sources {
            npm_registry: url("--npm-registry", &self.npm_registry)?,
            pypi_index: url("--pypi-index", &self.pypi_index)?,
            mcp_registry: url("--mcp-registry", &self.mcp_registry)?,
            osv: osv.map_err(|error| anyhow!("--osv is not a URL or a path ({error})"))?,
            osv_as_of: self.osv_as_of,
            ..Sources::default()
        })
    }
}

/// Everything that a command which collects needs.
#[derive(Args, Clone, Default)]
pub struct CollectorArgs {
    /// Lift the limits on MCP replies and lists, for private use
    #[arg(long)]
    pub wide: bool,
    #[command(flatten)]
    pub network: NetworkArgs,
    #[command(flatten)]
    pub sources: SourceArgs,
}

impl CollectorArgs {
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            network: self.network.network()?,
            sources: self.sources.sources()?,
            wide: self.wide,
        })
    }

    pub fn collector(&self, rulebook: &'static Rulebook, cache: Cache) -> Result<Collector> {
        self.collector_with(rulebook, cache, Patience::Brief)
    }

    /// For a run that nobody is waiting for.
    pub fn patient_collector(
        &self,
        rulebook: &'static Rulebook,
        cache: Cache,
    ) -> Result<Collector> {
        self.collector_with(rulebook, cache, Patience::Long)
    }

    fn collector_with(
        &self,
        rulebook: &'static Rulebook,
        cache: Cache,
        patience: Patience,
    ) -> Result<Collector> {
        let mut settings = self.settings()?;
        settings.network.patience = patience;
        Ok(Collector::new(rulebook, settings, cache)?)
    }
}

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()
        .context("cannot start the network runtime")
}
