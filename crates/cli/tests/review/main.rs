#![cfg(test)]

mod audit;
mod cases;
mod exports;
#[cfg(unix)]
mod folder;
mod inside;
mod launch;
mod published;
mod vendor;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const SECRET: &str = "Zk3Qw8Lm2Xv7Rt5Yp9Bn4Hc6Jd1Fs0Ga";
const OTHER_TOKEN: &str = "Hh5Tt1Ww9Kk3Pp7Cc2Nn8Xx4Qq6Rr0Vv";
const NOW: &str = "2026-12-01";

/// A reviewer's folder. Every command run in it is checked for the planted secrets.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("tools.json", json!([tool("get_mail", "Returns one message.")]).to_string());
        desk
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn config(&self, entry: Value) {
        self.write("mcp.json", format!("{:#}", json!({"mcpServers": {"mail": entry}})));
    }

    /// Runs the words of `line`, requires this status, and gives stdout and stderr.
    #[track_caller]
    fn both(&self, status: i32, line: &str) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_recount"));
        command
            .args(line.split_whitespace())
            .arg("--loopback-only")
            .current_dir(&self.0)
            .env_clear();
        let has_clock = !line.contains("--at ") && !line.starts_with("diff ");
        command.args(has_clock.then_some(["--at", NOW]).into_iter().flatten());
        command.env("HOME", self.0.path()).envs([
            ("RECOUNT_REVIEWER", "Ann"),
            ("OWN", SECRET),
            ("OTHER", OTHER_TOKEN),
        ]);
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}{err}");
        let files =
            walkdir::WalkDir::new(&self.0).into_iter().map(|entry| entry.unwrap().into_path());
        let saved = files
            .filter(|path| !path.ends_with("mcp.json"))
            .filter_map(|path| fs::read_to_string(path).ok());
        for text in saved.chain([out.clone(), err.clone()]) {
            assert!(!text.contains(SECRET) && !text.contains(OTHER_TOKEN), "{line}\n{text}");
        }
        (out, err)
    }

    #[track_caller]
    fn run(&self, status: i32, line: &str) -> String {
        self.both(status, line).0
    }

    #[track_caller]
    fn json(&self, status: i32, line: &str) -> Value {
        serde_json::from_str(&self.run(status, &format!("{line} --format json"))).unwrap()
    }

    /// Classes the tools as suggested, and passes what is still open.
    fn complete(&self) -> Value {
        let open = items(&self.json(0, "review tools r.toml --accept"), "open").join(",");
        self.json(0, &format!("review answer r.toml {open}=pass --evidence Ticket-12"))
    }

    fn release(&self) {
        self.run(0, "review decide r.toml --release");
        self.run(0, "review allowlist r.toml --out allow.json");
    }

    #[track_caller]
    fn gate(&self, status: i32) -> Vec<String> {
        column(&self.json(status, "audit mcp.json --allowlist allow.json")["findings"], "kind")
    }
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

fn items(status: &Value, state: &str) -> Vec<String> {
    let all = status["items"].as_array().unwrap().iter();
    column(&all.filter(|item| item["state"] == state).cloned().collect(), "id")
}
