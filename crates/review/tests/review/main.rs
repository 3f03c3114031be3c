#![cfg(test)]

mod accidents;
mod decision;
mod editing;
mod sign_in;
mod together;

use recount_allowlist::Reach;
use recount_base::Time;
use recount_review::capture::Capture;
use recount_review::decision::{Status, assess};
use recount_review::edit::{self, Actor, Edit, Reply, Selection};
use recount_review::record::{Auth, Intake, ListSource, Operator, Review, State};
use recount_review::{Error, Sources};
use serde_json::{Value, json};

const PACKAGE: &str = "npm:@tides/mcp@1.2.0";
const ENDPOINT: &str = "https://mcp.tides.example/mcp";

fn day(date: &str) -> Time {
    date.parse().unwrap()
}

fn ann() -> Actor<'static> {
    Actor { by: "Ann", at: day("2026-12-01") }
}

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn tools() -> Vec<Value> {
    vec![
        tool("get_tide", "Returns the height of the tide."),
        tool("create_alert", "Creates an alert."),
        tool("delete_alert", "Deletes an alert."),
    ]
}

fn capture(tools: Vec<Value>) -> Capture {
    Capture::new(ListSource::SavedList, tools, true, ann().at)
}

fn from(capture: &Capture) -> Sources<'_> {
    Sources { dossier: None, capture: Some(capture) }
}

fn intake(subject: &str, reach: Reach) -> Intake {
    Intake {
        name: "tides".into(),
        operator: Some(Operator::FirstParty),
        auth: Some(if subject.starts_with("http") { Auth::Oauth } else { Auth::Key }),
        agents: ["helper".to_owned()].into(),
        ..Intake::new(subject.parse().unwrap(), "Ann", reach)
    }
}

fn started(intake: Intake) -> String {
    edit::start(intake, from(&capture(tools())), ann()).unwrap()
}

fn tried(text: &str, edit: Edit) -> Result<String, Error> {
    edit::apply(text, &[edit], ann())
}

fn edited(text: &str, edits: &[Edit]) -> String {
    edit::apply(text, edits, ann()).unwrap()
}

fn answer(item: &str, state: State) -> Edit<'static> {
    Edit::Answer(vec![Reply { item: item.into(), state, evidence: "Ticket 12".into() }])
}

fn parsed(text: &str) -> Review {
    Review::parse(text).unwrap()
}

fn status(text: &str) -> Status {
    assess(&parsed(text), ann().at)
}

fn state(text: &str, item: &str) -> State {
    status(text).items.iter().find(|it| it.id == item).unwrap().state
}

/// Every tool classed as suggested, and every open item passed.
fn completed(text: &str) -> String {
    let text = edited(text, &[Edit::Class(Selection::Unclassed, None)]);
    let open = status(&text).items.into_iter().filter(|item| item.state == State::Open);
    edited(&text, &open.map(|item| answer(item.id, State::Pass)).collect::<Vec<_>>())
}

fn released(intake: Intake) -> String {
    edited(&completed(&started(intake)), &[Edit::Decide { expires: None }, Edit::Release])
}
