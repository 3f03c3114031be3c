//! The one loop that tells the session what happens, and does what it says.

use std::io::{self, BufRead as _, BufReader, Read, Write as _};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use recount_collect::client::relay::Heard;
use recount_guard::{Action, MAX_MESSAGE_BYTES, Policy, Session};

use super::journal::Journal;
use super::now;
use super::upstream::Upstream;
use crate::output;
use crate::status::Status;

const TICK: Duration = Duration::from_secs(1);
/// How long a server has to finish once the client has gone.
const PARTING_TIME: Duration = Duration::from_secs(5);

pub enum Event {
    Client(Vec<u8>),
    ClientLeft,
    Server(Vec<u8>),
    ServerLeft(&'static str),
    Remote(Heard),
    /// A refusal here lasts only until an allowlist can be trusted again.
    Policy(Result<Policy, String>),
    Withdrawn(String),
}

/// Whether it read to the end. It stops at a line that is too long.
pub fn read_lines(
    from: impl Read,
    events: &SyncSender<Event>,
    event: fn(Vec<u8>) -> Event,
) -> bool {
    let mut from = BufReader::with_capacity(64 << 10, from);
    loop {
        let mut line = Vec::new();
        match from.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
            Ok(length) if length > MAX_MESSAGE_BYTES => return false,
            Ok(1..) if events.send(event(line)).is_ok() => {}
            _ => return true,
        }
    }
}

pub fn read_client(events: SyncSender<Event>) {
    std::thread::spawn(move || {
        if !read_lines(io::stdin(), &events, Event::Client) {
            output::note("Recount: the client sent a message of over 128 MiB.");
        }
        let _ = events.send(Event::ClientLeft);
    });
}

pub struct Pump {
    session: Session,
    upstream: Option<Upstream>,
    journal: Option<Journal>,
    status: Status,
    /// When the client went.
    parted: Option<Instant>,
}

impl Pump {
    pub fn new(
        session: Session,
        upstream: Option<Upstream>,
        journal: Option<Journal>,
        status: Status,
    ) -> Self {
        Self { session, upstream, journal, status, parted: None }
    }

    pub fn run(mut self, inbox: &Receiver<Event>) -> Status {
        self.act(inbox);
        let why = loop {
            let event = inbox.recv_timeout(TICK);
            self.session.set_time(now());
            match event {
                Ok(Event::Client(line)) => self.session.client_said(&line),
                Ok(Event::Server(line) | Event::Remote(Heard::Message(line))) => {
                    self.session.server_said(&line)
                }
                Ok(Event::Remote(Heard::Failed { request, why, body, .. })) => {
                    self.session.request_failed(&request, &why, &body);
                }
                Ok(Event::Remote(Heard::Gap)) => self.session.doubt_lists(),
                Ok(Event::ClientLeft) => drop(self.parted.get_or_insert_with(Instant::now)),
                Err(RecvTimeoutError::Disconnected) => break "the client has gone",
                // Once the server has been stopped, the guard stays only to say why.
                _ if self.upstream.is_none() => {}
                Ok(Event::ServerLeft(why) | Event::Remote(Heard::Lost(why))) => {
                    if self.parted.is_none() {
                        output::note(&format!("Recount: {why}."));
                        self.status = Status::CouldNotCheck;
                    }
                    break why;
                }
                Ok(Event::Policy(policy)) => self.session.set_policy(policy),
                Ok(Event::Withdrawn(why)) => self.stop(why, Status::No, inbox),
                Err(RecvTimeoutError::Timeout) => {}
            }
            self.act(inbox);
            if self.is_done() {
                break "the client has gone";
            }
        };
        self.session.end(why);
        self.act(inbox);
        self.end_server(inbox);
        match self.status {
            Status::Done if self.session.is_refusing() => Status::No,
            status => status,
        }
    }

    fn is_done(&mut self) -> bool {
        let Some(parted) = self.parted else { return false };
        let Some(upstream) = &mut self.upstream else { return true };
        parted.elapsed() > PARTING_TIME
            || !self.session.is_holding() && !upstream.close_input() && !self.session.is_waiting()
    }

    fn stop(&mut self, why: String, status: Status, inbox: &Receiver<Event>) {
        self.session.set_policy(Err(why));
        self.status = status;
        self.end_server(inbox);
    }

    fn end_server(&mut self, inbox: &Receiver<Event>) {
        let Some(upstream) = self.upstream.take() else { return };
        upstream.end(|| match inbox.try_recv() {
            Ok(Event::Client(line)) if self.session.is_refusing() => {
                self.session.client_said(&line)
            }
            Ok(Event::ClientLeft) => self.parted = Some(Instant::now()),
            _ => {}
        });
    }

    fn act(&mut self, inbox: &Receiver<Event>) {
        let mut unlogged = None;
        for action in self.session.actions() {
            match (action, &self.upstream) {
                (Action::ToClient(line), _) => {
                    if io::stdout().write_all((line + "\n").as_bytes()).is_err() {
                        self.parted.get_or_insert_with(Instant::now);
                    }
                }
                (Action::ToServer(message), Some(upstream)) => upstream.send(message),
                (Action::Abandon(request), Some(upstream)) => upstream.abandon(request),
                (Action::ToServer(_) | Action::Abandon(_), None) => {}
                (Action::Log(row), _) => {
                    unlogged = unlogged.or(self.journal.as_mut().and_then(|it| it.add(&row).err()));
                }
                (Action::Tell(text), _) => output::note(&text),
            }
        }
        if let Some(error) = unlogged {
            self.journal = None;
            let why = format!("the log cannot be written ({error}); make room, and connect again");
            self.stop(why, Status::CouldNotCheck, inbox);
            self.act(inbox);
        }
    }
}
