//! From a plan's server to a connection.

use anyhow::{Context as _, Result, anyhow};
use recount_collect::capture::{Connection, Local};
use recount_collect::client::Client;
use recount_collect::client::relay::Endpoint;
use recount_collect::login::Credentials;
use recount_collect::{Cache, Settings};
use recount_config::{Filled, Launch};
use recount_guard::is_response;
use recount_harness::Stage;
use recount_identity::ServerId;
use recount_method::{Fault, Reason, Rulebook};
use recount_runtime::Server;
use recount_sandbox::{Folder, Request, Sandboxed};
use url::Url;

use super::run::RunArgs;
use crate::{credentials, output};

const MAX_REPLY_BYTES: usize = 16 << 20;

/// A server whose variables and login have been read. Nothing has been started or sent.
pub enum Target {
    Local(Local),
    Remote(Client, Url, Credentials),
}

/// The sandbox holds the server's install, so it must outlive the connection.
pub struct Connected {
    pub connection: Connection,
    pub sandboxed: Option<Sandboxed>,
}

/// As far as the plan says. A runner's tag or range is settled by the install.
pub fn subject(server: &Server) -> Result<ServerId> {
    if let Some(url) = &server.url {
        let id = url.parse().ok().filter(ServerId::is_remote);
        return id.context("`url` is not a server's URL; start it with https://");
    }
    let launch = Launch { command: server.command.clone(), ..Launch::default() };
    match (&server.name, launch.subject()) {
        (None, Some(named)) => Ok(named),
        (name, _) => ServerId::local(name.as_deref().unwrap_or("unnamed")).ok().context(
            "`server.name` must be a plain name, with no hidden character and nothing like a key",
        ),
    }
}

impl Target {
    pub fn of(server: &Server, stage: &Stage, args: &RunArgs) -> Result<Self> {
        if let Some(url) = &server.url {
            let url = Url::parse(url).map_err(|error| anyhow!("`url` is not valid: {error}"))?;
            let client = Client::new(args.network.network()?, Cache::none())?;
            let own =
                credentials::for_endpoint(&client, &url, &server.headers, server.login.as_deref())?;
            return Ok(Self::Remote(client, url, own));
        }
        let launch = Launch {
            command: server.command.iter().map(|word| stage.fill(word)).collect(),
            env: server.env.iter().map(|(name, it)| (name.clone(), stage.fill(it))).collect(),
            ..Launch::default()
        };
        let Filled { command, environment, secrets, .. } =
            launch.filled(|name| std::env::var(name).ok())?;
        Ok(Self::Local(Local {
            command,
            environment,
            secrets,
            seconds: args.timeout,
            shows_stderr: args.show_stderr,
        }))
    }

    pub fn secrets(&self) -> Vec<String> {
        match self {
            Self::Local(local) => local.secrets.clone(),
            Self::Remote(.., credentials) => credentials.secrets(),
        }
    }

    /// The inner error says why the server could not be reached.
    pub fn connect(&self, stage: &Stage, args: &RunArgs) -> Result<Result<Connected, Fault>> {
        let limits = &Rulebook::current().method().limits;
        let local = match self {
            Self::Local(local) => local,
            Self::Remote(client, url, credentials) => {
                let (url, credentials) = (url.clone(), credentials.clone());
                let endpoint =
                    Endpoint { url, credentials, max_message_bytes: MAX_REPLY_BYTES, is_response };
                let connection = Connection::dial(client.clone(), endpoint, args.timeout, limits);
                return Ok(connection.map(|connection| Connected { connection, sandboxed: None }));
            }
        };
        let request = Request {
            command: local.command.clone(),
            environment: local.environment.clone(),
            folders: vec![Folder { path: stage.folder().to_owned(), writable: true }],
            network: stage.has_listeners(),
            ..Request::default()
        };
        let settings = Settings { network: args.network.network()?, ..Settings::default() };
        let sandboxed = match args.sandbox.prepare(request, &settings) {
            Err(error @ recount_sandbox::Error::Install { .. }) => {
                return Ok(Err(Fault::new(Reason::NotTried, error.to_string())));
            }
            prepared => prepared?,
        };
        output::note(&sandboxed.as_ref().map_or(
            "warning: this runs the server's code with your permissions.".to_owned(),
            Sandboxed::describe,
        ));
        let command = sandboxed.as_ref().map_or_else(|| local.command(), Sandboxed::command);
        Ok(Connection::start(command, local, limits)
            .map(|connection| Connected { connection, sandboxed }))
    }
}
