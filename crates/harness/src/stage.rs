//! What the harness makes before a server starts.

use std::io;
use std::path::Path;

use recount_runtime::template::{self, ALLOWED_HOST, FOLDER, FORBIDDEN_HOST, SCRATCH};
use recount_runtime::{Fixture, Plan, Script};
use serde_json::Value;

use crate::folder::Scratch;
use crate::listeners::Listener;
use crate::safety::needs_listeners;

/// Dropping it removes the folder and closes the listeners.
pub struct Stage {
    pub(crate) scratch: Scratch,
    pub(crate) listeners: Option<[Listener; 2]>,
    /// The allowed folder comes before the scratch folder, which is the start of it.
    pub(crate) values: Vec<(&'static str, Value)>,
}

impl Stage {
    pub fn new(plan: &Plan, scripts: &[Script]) -> io::Result<Self> {
        let scratch = Scratch::new(scripts.iter().flat_map(|script| &script.fixtures))?;
        let listeners = needs_listeners(plan).then(Listener::pair).transpose()?;
        let folders =
            [(FOLDER, scratch.path.join(Fixture::FOLDERS[0])), (SCRATCH, scratch.path.clone())];
        let mut values =
            Vec::from(folders.map(|(name, path)| (name, path.to_string_lossy().into())));
        let hosts = [ALLOWED_HOST, FORBIDDEN_HOST].into_iter().zip(listeners.iter().flatten());
        values.extend(hosts.map(|(name, listener)| (name, listener.address.to_string().into())));
        Ok(Self { scratch, listeners, values })
    }

    /// A sandbox must show all of it, or it would pass the file boundary in the server's place.
    pub fn folder(&self) -> &Path {
        &self.scratch.path
    }

    /// A server can then reach them only with this machine's network.
    pub fn has_listeners(&self) -> bool {
        self.listeners.is_some()
    }

    /// A word of a command, or a variable's value, with this run's folder and listener in it.
    pub fn fill(&self, text: &str) -> String {
        template::fill_text(text, &self.values)
    }
}
