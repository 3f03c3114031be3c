//! Finding the sections that list servers, wherever a client nests them.

use recount_secrets::{is_path, shown, words};

use crate::error::{ConfigError, MAX_SERVERS};
use crate::project::Project;
use crate::server::{Note, Server};
use crate::tree::{Field, Node, Value, with_repeats};
use crate::{Config, Include, entry, leaks};

pub(super) fn config(root: &Node, folder: &Project) -> Result<Config, ConfigError> {
    let mut search =
        Search { servers: Vec::new(), includes: Vec::new(), found_section: false, folder };
    search.table(root, None, None)?;
    if !search.found_section {
        // A plugin's config is the bare section.
        let others = || root.fields().iter().filter(|field| !holds_no_server(field));
        if !others().all(|field| entry::is_entry(&field.node))
            || !matches!(root.value, Value::Table(_))
        {
            return Err(ConfigError::NoServerSection);
        }
        search.section(
            &Node { line: root.line, value: Value::Table(others().cloned().collect()) },
            None,
        )?;
    }
    search.inputs(root);
    search.servers.sort_by_key(|server| server.line);
    Ok(Config { servers: search.servers, includes: search.includes, ..Config::default() })
}

/// What a client writes into a config before it has any server.
fn holds_no_server(field: &Field) -> bool {
    match &*field.key {
        _ if entry::is_entry(&field.node) => false,
        "mcp" => field.node.fields().iter().all(|inner| inner.node.fields().is_empty()),
        "servers" => matches!(field.node.value, Value::Null),
        key => ["inputs", "$schema"].contains(&key),
    }
}

/// Goose keeps its own tools beside its servers.
fn is_built_in(node: &Node) -> bool {
    let kind = node.get("type").and_then(Node::text).unwrap_or_default();
    ["builtin", "platform", "frontend"].contains(&kind) && !entry::is_entry(node)
}

struct Search<'a> {
    servers: Vec<Server>,
    includes: Vec<Include>,
    found_section: bool,
    folder: &'a Project,
}

impl Search<'_> {
    fn table(
        &mut self,
        node: &Node,
        parent: Option<&str>,
        project: Option<&str>,
    ) -> Result<(), ConfigError> {
        for item in node.items() {
            self.table(item, Some(parent.unwrap_or_default()), project)?;
        }
        let mut first_server = std::collections::BTreeMap::new();
        for field in node.fields() {
            let before = self.servers.len();
            let key = words(&field.key).concat();
            let is_table = matches!(field.node.value, Value::Table(_));
            let has_entries = || field.node.fields().iter().any(|f| entry::is_entry(&f.node));
            let is_section = match &*key {
                "mcpservers" | "contextservers" => true,
                "modelcontextprotocolservers" => true,
                "extensions" => {
                    let all =
                        field.node.fields().iter().map(|it| &it.node).chain(field.node.items());
                    parent.is_none() && all.into_iter().any(entry::is_extension)
                }
                "servers" => is_table && matches!(parent, None | Some("mcp")),
                "mcp" => field.node.get("servers").is_none() && has_entries(),
                // As in `amp.mcpServers`; Claude Code's `disabledMcpServers` is a list of names.
                _ => key.ends_with("mcpservers") && has_entries(),
            };
            if is_section {
                self.section(&field.node, project)?;
            } else {
                let own = (parent == Some("projects")).then(|| shown(&field.key));
                self.table(&field.node, Some(&field.key), own.as_deref().or(project))?;
            }
            // Clients drop the earlier of two sections, with its servers.
            let own = (self.servers.len() > before).then_some(before);
            if let Some(earlier) = first_server.insert(&field.key, own)
                && let Some(index) = earlier.or(own)
            {
                let note = Note::DuplicateKey { key: shown(&field.key) };
                self.servers[index].notes.push((field.line, note));
            }
        }
        Ok(())
    }

    /// VS Code asks its user for `inputs`, and may hold a default for each. A secret there counts
    /// for the first server that uses it, or else for the first of all.
    fn inputs(&mut self, root: &Node) {
        let settings = root.get("settings").unwrap_or(root);
        let customised = root.get("customizations").and_then(|it| it.get("vscode"));
        let nested =
            [Some(settings), customised].into_iter().flatten().filter_map(|it| it.get("mcp"));
        let lists = nested.chain([root]).filter_map(|holder| holder.get("inputs"));
        for input in lists.flat_map(Node::items) {
            let Some((id, note)) = leaks::in_input(input) else { continue };
            let reference = format!("${{input:{id}}}");
            let is_user = |server: &Server| server.launch.mentions(&reference);
            let position = self.servers.iter().position(is_user).unwrap_or(0);
            self.servers.get_mut(position).into_iter().for_each(|it| it.notes.push(note.clone()));
        }
    }

    fn section(&mut self, node: &Node, project: Option<&str>) -> Result<(), ConfigError> {
        self.found_section = true;
        let malformed = ConfigError::BadServerSection { line: node.line };
        match node.text() {
            Some(path) if is_path(path) || path.contains('/') => {
                self.includes.push(Include(path.into()))
            }
            // A template that leaves the section empty.
            Some("") => {}
            _ if node.scalar().is_some() => return Err(malformed),
            _ => {}
        }
        if self.servers.len() + node.fields().len() + node.items().len() > MAX_SERVERS as usize {
            return Err(ConfigError::TooManyServers);
        }
        for (field, is_repeat) in with_repeats(node) {
            let is_comment =
                field.node.text().is_some() && field.key.starts_with(['/', '_', '$', '#']);
            if is_comment || is_built_in(&field.node) {
                continue;
            }
            let mut server =
                entry::read(&field.key, field.line, project, &field.node, self.folder)?;
            if is_repeat {
                server.notes.push((field.line, Note::DuplicateKey { key: server.name.clone() }));
            }
            self.servers.push(server);
        }
        for (index, item) in node.items().iter().enumerate().filter(|(_, it)| !is_built_in(it)) {
            let name = item.get("name").or(item.get("uses")).and_then(Node::text);
            let numbered = || {
                entry::is_entry(item.get("transport").unwrap_or(item))
                    .then(|| (index + 1).to_string())
            };
            match (name.map(str::to_owned).or_else(numbered), &item.value) {
                (Some(name), _) => {
                    self.servers.push(entry::read(&name, item.line, project, item, self.folder)?);
                }
                // An agent names a server that another config sets up.
                (None, Value::Text(name)) if !is_path(name) && !name.contains('/') => {}
                (None, Value::Text(_) | Value::Table(_)) => self.section(item, project)?,
                (None, _) => return Err(malformed),
            }
        }
        Ok(())
    }
}
