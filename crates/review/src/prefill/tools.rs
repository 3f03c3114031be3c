//! What a tool list shows.

use recount_base::Time;
use recount_base::text::shorten;
use recount_definitions::{ListKind, sort_entries};
use recount_dossier::findings::in_list;
use recount_method::Rulebook;
use serde_json::{Value, json};

use super::entries::{finding, from_core};
use crate::capture::Capture;
use crate::record::{ListSource, OTHER_LISTS, Offer, Snapshot, State, Tool, ToolList};
use crate::sign_in::named_headers;

pub(super) fn read(capture: &Capture, snapshot: &mut Snapshot) {
    let opened = capture.protocol.is_some();
    let instructions = capture.instructions.clone().or(opened.then(String::new));
    let mut seen = list(capture.source, capture.at, capture.complete, instructions, &capture.tools);
    seen.announced.clone_from(&capture.announced);
    seen.headers = capture.launch.iter().flat_map(named_headers).collect();
    let others = capture.others();
    add_offers(&mut seen, |kind| others.get(&kind).copied());
    snapshot.list = Some(seen);
    snapshot.protocol =
        capture.protocol.as_deref().map(super::entries::line).or(snapshot.protocol.take());
    let connections = capture.readings.len();
    if let Some(is_stable) = capture.is_stable() {
        let (state, what) = if is_stable {
            (State::Pass, "the same list")
        } else {
            (State::Fail, "different lists")
        };
        snapshot.observe(
            "stable_list",
            state,
            &format!("{connections} new connections gave {what}."),
            capture.at,
        );
    }
    snapshot.sign_in.clone_from(&capture.sign_in);
    capture.identity().iter().for_each(|shown| snapshot.settle(shown));
}

pub(super) fn list(
    source: ListSource,
    at: Time,
    complete: bool,
    instructions: Option<String>,
    definitions: &[Value],
) -> ToolList {
    let scanner = Rulebook::current().scanner();
    let mut definitions = definitions.to_vec();
    sort_entries(&mut definitions);
    let mut findings = Vec::new();
    let names: Vec<&str> = definitions.iter().filter_map(|tool| tool["name"].as_str()).collect();
    for signal in scanner.signals(&json!({"instructions": instructions}), &names) {
        let text = format!(
            "Text signal ({}) in the server's instructions: {}",
            signal.rule, signal.passage
        );
        findings.push(finding("text_signal", None, &text, &instructions));
    }
    for found in in_list(scanner, &definitions) {
        // A finding's copy of a very long name is cut short.
        let name = found.tool.as_deref().unwrap_or_default();
        let is_named = |tool: &&Value| {
            let own = tool["name"].as_str().unwrap_or_default();
            own == name || name.strip_suffix('…').is_some_and(|start| own.starts_with(start))
        };
        let path = found.path.as_deref().unwrap_or_default();
        let fields =
            definitions.iter().filter(is_named).map(|tool| tool.pointer(path).unwrap_or(tool));
        findings.push(from_core(&found, &fields.collect::<Vec<_>>()));
    }
    let mut tools = Vec::new();
    for definition in definitions {
        let suggestion = scanner.classify(&definition);
        let tool = Tool { suggested: suggestion.class, definition };
        if suggestion.annotation_disagrees {
            let text = format!(
                "Its annotations claim less than its name, text or schema suggests ({})",
                tool.suggested.as_str()
            );
            findings.push(finding(
                "annotation_disagrees",
                Some(tool.name()),
                &text,
                &tool.definition,
            ));
        }
        tools.push(tool);
    }
    ToolList {
        source,
        at,
        complete,
        instructions,
        findings,
        tools,
        announced: None,
        headers: Default::default(),
        offers: Default::default(),
    }
}

/// A model reads prompts and resources as it does tools, so their text is searched too.
pub(super) fn add_offers<'a>(list: &mut ToolList, seen: impl Fn(ListKind) -> Option<&'a [Value]>) {
    let scanner = Rulebook::current().scanner();
    let names: Vec<&str> = list.tools.iter().map(Tool::name).collect();
    for (kind, listing) in OTHER_LISTS {
        let Some(mut entries) = seen(kind).map(<[Value]>::to_vec) else { continue };
        sort_entries(&mut entries);
        for entry in &entries {
            for signal in scanner.signals(entry, &names) {
                let (noun, key) = (listing.noun(), shorten(listing.key(entry), 120));
                let text = format!(
                    "Text signal ({}) in the {noun} {key}: {}",
                    signal.rule, signal.passage
                );
                list.findings.push(finding("text_signal", None, &text, entry));
            }
        }
        list.offers.insert(kind, entries.into_iter().map(Offer).collect());
    }
}
