//! The stdio transport: one JSON message a line. Only private captures use it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::time::Duration;
use std::{sync, thread};

use recount_definitions::ListKind;
use recount_dossier::receipt::{Definitions, ListReading, Opening, Transport};
use recount_method::{Fault, Reason};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};

use super::bounds::Bounds;
use super::conversation::Conversation;
use super::link::Link;
use super::rpc::{Answer, find_answer};

pub(crate) struct Pipes {
    to_server: sync::mpsc::Sender<String>,
    from_server: mpsc::Receiver<Result<Vec<u8>, Fault>>,
    secrets: Vec<String>,
}

impl Pipes {
    /// A thread serves each pipe, so a server that neither reads nor writes cannot hold us up.
    pub(crate) fn new(
        mut input: impl Write + Send + 'static,
        output: impl Read + Send + 'static,
        limit: u64,
        secrets: Vec<String>,
    ) -> Self {
        let (to_server, outgoing) = sync::mpsc::channel::<String>();
        thread::spawn(move || {
            outgoing.iter().try_for_each(|line| input.write_all(line.as_bytes()))
        });
        let (incoming, from_server) = mpsc::channel(4);
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            loop {
                let mut line = Vec::new();
                let read = match output.by_ref().take(limit + 1).read_until(b'\n', &mut line) {
                    Ok(0) | Err(_) => return,
                    Ok(length) if length as u64 > limit => {
                        Err(Fault::new(Reason::TooLarge, format!("{} MiB", limit >> 20)))
                    }
                    Ok(_) => Ok(line),
                };
                if incoming.blocking_send(read).is_err() {
                    return;
                }
            }
        });
        Self { to_server, from_server, secrets }
    }

    fn send(&self, message: &Value) {
        // If the server has gone, the end of its output says so.
        let _ = self.to_server.send(format!("{message}\n"));
    }
}

impl Link for &mut Pipes {
    const TRANSPORT: Transport = Transport::Stdio;

    async fn request(&mut self, message: &Value, _: Option<&str>, time: Duration) -> Answer {
        self.send(message);
        let answer = async {
            // Many servers log to standard output too; such lines are passed over.
            while let Some(line) = self.from_server.recv().await {
                if let Some(answer) = find_answer(&line?, &message["id"], &self.secrets) {
                    return answer;
                }
            }
            Err(Fault::new(Reason::Unreachable, "the command ended without answering").into())
        };
        timeout(time, answer).await.unwrap_or_else(|_| Err(Fault::from(Reason::Timeout).into()))
    }

    async fn notify(&mut self, message: &Value, _: Option<&str>, _: Duration) -> Result<(), Fault> {
        self.send(message);
        Ok(())
    }

    fn queued(&self) -> Duration {
        Duration::ZERO
    }

    fn lost_session(&self) -> bool {
        false
    }
}

pub(crate) async fn observe_pipes(
    pipes: &mut Pipes,
    bounds: Bounds,
) -> Result<(Opening, BTreeMap<ListKind, ListReading>, Option<Definitions>), Fault> {
    let mut talk = Conversation::new(pipes, bounds, Instant::now());
    let opened = talk.open_oldest_first().await?;
    let (lists, definitions) = talk.lists(&opened).await;
    Ok((opened.opening, lists, definitions))
}
