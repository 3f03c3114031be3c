#![cfg(test)]

mod admission;
mod calls;
mod confirming;
mod hostile;

use recount_allowlist::Allowlist;
use recount_base::{Digest, Time};
use recount_guard::{Action, Applicant, Outgoing, Policy, Row, Session, Settings, Target, admit};
use serde_json::{Value, json};

const NOW: &str = "2026-12-01T09:00:00Z";

fn now() -> Time {
    NOW.parse().unwrap()
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn tools() -> Value {
    json!([tool("read", "Reads."), tool("write", "Writes."), tool("drop", "Drops.")])
}

/// An approval of `read` and `write`, and not of `drop`. None of these definitions has a set to
/// sort, so each one's digest is that of its canonical JSON.
fn entry() -> Value {
    json!({
        "name": "tides", "subject": "npm:tides@1.0.0", "grant": "approval", "owner": "Ann",
        "reach": "write", "expires": "2027-01-01T00:00:00Z", "agents": [], "scopes": [],
        "conditions": [{"id": "confirmed", "text": ""}], "list_hash": null,
        "tools": {"read": Digest::of(&tools()[0]), "write": Digest::of(&tools()[1])},
        "unconfirmed": ["read"],
        "launches": [{"command": ["npx", "tides@1.0.0", "."]}],
        "prompts": {"plan": Digest::of(&json!({"name": "plan"}))},
        "resources": {"tides://all": Digest::of(&json!({"name": "all", "uri": "tides://all"}))},
        "resource_templates": {"tides://{port}": Digest::of(&json!({"name": "port", "uriTemplate": "tides://{port}"}))},
        "instructions": Digest::of_bytes(b"Tide tables."),
    })
}

fn apply(entries: Value, line: &str, agent: Option<&str>) -> Result<Policy, String> {
    let list = json!({"format": "recount.allowlist/1", "servers": entries}).to_string();
    let target = match line.starts_with("https:") {
        true => Target::Url { url: line.into(), headers: Vec::new(), scopes: Vec::new() },
        false => {
            Target::Command { words: line.split(' ').map(String::from).collect(), env: Vec::new() }
        }
    };
    let applicant = Applicant {
        server: "tides".into(),
        agent: agent.map(String::from),
        target,
        registries: Vec::new(),
    };
    admit(&Allowlist::read(list.as_bytes()).unwrap(), &applicant, now())
}

/// A session, with what it has said to each side since that was last looked at.
struct Wire {
    session: Session,
    to_client: Vec<String>,
    to_server: Vec<Outgoing>,
    rows: Vec<Row>,
}

impl Wire {
    fn new() -> Self {
        Self::with(entry(), false)
    }

    fn with(entry: Value, over_http: bool) -> Self {
        let settings =
            Settings { server: "tides".into(), agent: None, over_http, recheck: 60, seed: [7; 32] };
        let session =
            Session::new(settings, apply(json!([entry]), "npx tides@1.0.0 .", None), now());
        Self { session, to_client: Vec::new(), to_server: Vec::new(), rows: Vec::new() }
    }

    fn settle(&mut self) {
        for action in self.session.actions() {
            match action {
                Action::ToClient(line) => self.to_client.push(line),
                Action::ToServer(message) => self.to_server.push(message),
                Action::Log(row) => self.rows.push(row),
                Action::Abandon(_) | Action::Tell(_) => {}
            }
        }
    }

    fn client(&mut self, message: impl ToString) {
        self.session.client_said(message.to_string().as_bytes());
        self.settle();
    }

    fn server(&mut self, message: impl ToString) {
        self.session.server_said(message.to_string().as_bytes());
        self.settle();
    }

    fn wait(&mut self, seconds: i64) {
        self.session.set_time(now().plus(seconds));
        self.settle();
    }

    fn ask(&mut self, id: u32, method: &str, params: Value) {
        self.client(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
    }

    fn call(&mut self, id: u32, name: &str) {
        self.ask(id, "tools/call", json!({"name": name, "arguments": {"port": "Dover"}}));
    }

    /// Answers the last request that the server got, which must be of this method.
    #[track_caller]
    fn answer(&mut self, method: &str, result: Value) -> Value {
        let request: Value = serde_json::from_str(&self.to_server.pop().unwrap().text).unwrap();
        assert_eq!(request["method"], method);
        self.server(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
        request["params"].clone()
    }

    #[track_caller]
    fn list(&mut self, tools: Value) {
        self.answer("tools/list", json!({"tools": tools}));
    }

    #[track_caller]
    fn heard(&mut self) -> Value {
        assert_eq!(self.to_client.len(), 1, "{:?}", self.to_client);
        serde_json::from_str(&self.to_client.remove(0)).unwrap()
    }

    #[track_caller]
    fn refused(&mut self, why: &str) {
        let reply = self.heard();
        assert!(reply["result"]["isError"] == true || reply["error"].is_object(), "{reply}");
        assert!(reply.to_string().contains(why), "{reply}");
        assert_eq!(self.to_server, []);
    }
}

fn modern(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    params
}
