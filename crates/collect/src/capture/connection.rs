//! A connection on which tools are called. Only `recount test` opens one.

use std::process::{Command, Stdio};

use recount_method::edition::Limits;
use recount_method::{Fault, Reason};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

use super::{Local, Process, relay, secrets, wide};
use crate::client::Client;
use crate::client::relay::Endpoint;
use crate::mcp::calls::{Called, Caller, Wire};
use crate::mcp::{Bounds, Pipes, Relayed};

/// Its functions block. Dropping it ends the process or the session.
pub struct Connection {
    /// The opening reply.
    pub opening: Value,
    pub tools: Vec<Value>,
    caller: Option<Caller>,
    process: Option<Process>,
    session: Option<JoinHandle<()>>,
    runtime: Runtime,
}

impl Connection {
    /// `command` is `local`'s own, or the same in a sandbox. `local.seconds` is for each reply.
    pub fn start(mut command: Command, local: &Local, limits: &Limits) -> Result<Self, Fault> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if local.shows_stderr { Stdio::piped() } else { Stdio::null() });
        let mut process = Process::spawn(command).map_err(unstarted)?;
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| unstarted("no pipes"))?;
        let (bounds, secrets) =
            (bounds(limits, local.seconds), secrets(local.secrets.iter().map(String::as_str)));
        process.child.stderr.take().map(|errors| relay(errors, secrets.clone()));
        let mut connection = Self::new()?;
        connection.process = Some(process);
        connection
            .open(Wire::Pipes(Pipes::new(input, output, bounds.mcp.reply.bytes, secrets)), bounds)
    }

    pub fn dial(
        client: Client,
        endpoint: Endpoint,
        seconds: u32,
        limits: &Limits,
    ) -> Result<Self, Fault> {
        let mut connection = Self::new()?;
        let (link, session) =
            connection.runtime.block_on(async { Relayed::spawn(client, endpoint) });
        connection.session = Some(session);
        connection.open(Wire::Http(link), bounds(limits, seconds))
    }

    fn new() -> Result<Self, Fault> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(unstarted)?;
        let (opening, tools, caller, process, session) = Default::default();
        Ok(Self { opening, tools, caller, process, session, runtime })
    }

    fn open(mut self, wire: Wire, bounds: Bounds) -> Result<Self, Fault> {
        let caller = self.caller.insert(Caller::new(wire, bounds));
        (self.opening, self.tools) = self.runtime.block_on(caller.open())?;
        Ok(self)
    }

    /// `headers` are those that the newest revision wants over HTTP.
    pub fn call(
        &mut self,
        tool: &str,
        arguments: &Value,
        headers: Vec<(String, String)>,
    ) -> Called {
        match &mut self.caller {
            Some(caller) => self.runtime.block_on(caller.call(tool, arguments, headers)),
            None => Called::Unanswered(Reason::NotTried.into()),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Before its input closes: a server that exits first would orphan its own children.
        self.process = None;
        self.caller = None;
        if let Some(session) = self.session.take() {
            let _ = self.runtime.block_on(session);
        }
    }
}

fn unstarted(error: impl std::fmt::Display) -> Fault {
    Fault::new(Reason::Unreachable, format!("it did not start: {error}"))
}

/// A person's decision may take any time, so only each reply has a limit.
fn bounds(limits: &Limits, seconds: u32) -> Bounds {
    let mut bounds = wide(limits);
    (bounds.mcp.reply.seconds, bounds.mcp.conversation_seconds) = (seconds, u32::MAX);
    bounds
}
