//! The server: a child process, or an HTTP endpoint.

use std::io::Write as _;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context as _, Result};
use recount_collect::Cache;
use recount_collect::capture::Process;
use recount_collect::client::Client;
use recount_collect::client::relay::{Endpoint, Order, Post, relay};
use recount_guard::{MAX_MESSAGE_BYTES, Outgoing, Target, is_response};
use recount_secrets::shown;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use url::Url;

use super::pump::{Event, read_lines};
use crate::credentials::{self, HeaderArgs};
use crate::options::NetworkArgs;

/// How long a refresh that has begun is waited for at the end, since its new token must be kept.
const REFRESH_TIME: Duration = Duration::from_secs(20);

pub enum Upstream {
    /// Its input is written by a thread, so that a server that has stopped reading blocks nothing.
    Child {
        process: Process,
        input: Option<mpsc::Sender<String>>,
    },
    Remote {
        orders: UnboundedSender<Order>,
        thread: JoinHandle<()>,
    },
}

pub fn runtime() -> Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.context("cannot start the network runtime")
}

impl Upstream {
    pub fn start(
        target: &Target,
        headers: &HeaderArgs,
        network: &NetworkArgs,
        events: &SyncSender<Event>,
    ) -> Result<Self> {
        match target {
            Target::Command { words, .. } => Self::child(words, events.clone()),
            Target::Url { url, .. } => Self::remote(url, headers, network, events.clone()),
        }
    }

    fn child(words: &[String], events: SyncSender<Event>) -> Result<Self> {
        let (program, arguments) = words.split_first().context("give a command after `--`")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::spawn(command)
            .with_context(|| format!("`{}` did not start", shown(program)))?;
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (mut stdin, stdout) = pipes.context("the server has no pipes")?;
        let (input, lines) = mpsc::channel::<String>();
        thread::spawn(move || {
            lines.iter().try_for_each(|line| stdin.write_all((line + "\n").as_bytes()))
        });
        thread::spawn(move || {
            let why = match read_lines(stdout, &events, Event::Server) {
                true => "the server has exited; its own messages are on standard error",
                false => "the server sent a message of over 128 MiB",
            };
            let _ = events.send(Event::ServerLeft(why));
        });
        Ok(Self::Child { process, input: Some(input) })
    }

    fn remote(
        url: &str,
        headers: &HeaderArgs,
        network: &NetworkArgs,
        events: SyncSender<Event>,
    ) -> Result<Self> {
        let url = Url::parse(url).context("the server's URL is not valid")?;
        let (client, runtime) = (Client::new(network.network()?, Cache::none())?, runtime()?);
        let credentials = credentials::for_endpoint(&client, &url, &headers.headers()?, None)?;
        let endpoint =
            Endpoint { url, credentials, max_message_bytes: MAX_MESSAGE_BYTES, is_response };
        let (orders, inbox) = unbounded_channel();
        let thread = thread::spawn(move || {
            let hear = move |heard| drop(events.send(Event::Remote(heard)));
            runtime.block_on(relay(client, endpoint, inbox, hear));
            runtime.shutdown_timeout(REFRESH_TIME);
        });
        Ok(Self::Remote { orders, thread })
    }

    pub fn send(&self, Outgoing { text, method, request, headers }: Outgoing) {
        match self {
            Self::Child { input, .. } => drop(input.as_ref().map(|input| input.send(text))),
            Self::Remote { orders, .. } => {
                drop(orders.send(Order::Send(Post { text, method, request, headers })))
            }
        }
    }

    pub fn abandon(&self, request: String) {
        if let Self::Remote { orders, .. } = self {
            let _ = orders.send(Order::Abandon(request));
        }
    }

    /// Asks a child to exit, and says whether there is one to wait for.
    pub fn close_input(&mut self) -> bool {
        let Self::Child { input, .. } = self else { return false };
        *input = None;
        true
    }

    /// Ends the child with all that it started, or the session. `discard` is called meanwhile, so
    /// that nothing waits to be heard.
    pub fn end(self, mut discard: impl FnMut()) {
        match self {
            Self::Child { process, .. } => drop(process),
            Self::Remote { orders, thread } => {
                drop(orders);
                while !thread.is_finished() {
                    discard();
                    thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }
}
