//! Whether one agent's approved tools can together read private data, take in a stranger's text,
//! and send something out. The stranger's text can then order the data sent.

use std::collections::BTreeSet;

use recount_allowlist::Reach;
use recount_definitions::{CatchAllClass, ToolClass};
use recount_method::Rulebook;
use recount_secrets::words;
use recount_wording::listing;
use serde::Serialize;
use serde_json::Value;

use super::Member;

// These lists are model-compiled. A plural counts as its word.
/// What is on the open web, and so is not private.
const WEB: &str = "web webpage website url browser browse navigate scrape crawl news rss internet";
/// What people outside can write.
const CORRESPONDENCE: &str = "mail email gmail inbox message sms chat conversation comment issue \
    ticket review tweet mention discussion pull feedback";
const SENDING: &str =
    "send post publish reply forward share upload push tweet notify invite webhook";
const COMPOSING: &str = "create add submit update write";
const ADDRESSES: &str = "url webhook";

/// Each list has `SERVER: TOOL`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Exposure {
    /// Absent if it holds for every agent.
    pub agent: Option<String>,
    pub private_data: Vec<String>,
    pub untrusted_input: Vec<String>,
    pub way_out: Vec<String>,
    /// The names of the reviews that have a part in it.
    pub servers: BTreeSet<String>,
}

/// One for all agents, or else one for each named agent that has all three.
pub fn exposures(all: &[Member]) -> Vec<Exposure> {
    let approved = || all.iter().filter(|it| it.is_in_force);
    let parts: Vec<_> = approved().map(|member| (member, part_of(member))).collect();
    let of = |agent: Option<&String>| {
        let mut sum = Exposure { agent: agent.cloned(), ..Exposure::default() };
        let has =
            |it: &Member| agent.map_or(it.review.intake.agents.is_empty(), |name| it.is_for(name));
        for (_, part) in parts.iter().filter(|(member, _)| has(member)) {
            sum.private_data.extend_from_slice(&part.private_data);
            sum.untrusted_input.extend_from_slice(&part.untrusted_input);
            sum.way_out.extend_from_slice(&part.way_out);
            sum.servers.extend(part.servers.iter().cloned());
        }
        sum.parts().iter().all(|(_, tools)| !tools.is_empty()).then_some(sum)
    };
    let agents: BTreeSet<_> = approved().flat_map(|it| &it.review.intake.agents).collect();
    of(None)
        .map_or_else(|| agents.into_iter().filter_map(|it| of(Some(it))).collect(), |all| vec![all])
}

impl Exposure {
    pub fn headline(&self) -> String {
        let whom = self
            .agent
            .as_ref()
            .map_or("an agent".into(), |it| format!("the agent {}", listing([it])));
        format!(
            "Together, the approved servers give {whom} private data, untrusted input and a way out"
        )
    }

    pub fn parts(&self) -> [(&'static str, &[String]); 3] {
        [
            ("Private data", &self.private_data),
            ("Untrusted input", &self.untrusted_input),
            ("A way out", &self.way_out),
        ]
    }
}

fn part_of(member: &Member) -> Exposure {
    let (intake, mut part) = (&member.review.intake, Exposure::default());
    for tool in member.review.snapshot.list.iter().flat_map(|list| &list.tools) {
        let Ok(at) = member.tools.binary_search_by(|it| it.name.as_str().cmp(tool.name())) else {
            continue;
        };
        let class = member.tools[at].class.unwrap_or(tool.suggested);
        let lists = [&mut part.private_data, &mut part.untrusted_input, &mut part.way_out];
        for (list, has) in lists.into_iter().zip(abilities(&tool.definition, class, intake.reach)) {
            if has {
                list.push(format!("{}: {}", intake.name, tool.name()));
                part.servers.insert(intake.name.clone());
            }
        }
    }
    part
}

/// Private data, untrusted input, and a way out.
fn abilities(tool: &Value, class: ToolClass, reach: Reach) -> [bool; 3] {
    let name = words(tool["name"].as_str().unwrap_or_default());
    let named = |list| name.iter().any(|word| is_among(list, word));
    let inputs = tool["inputSchema"]["properties"].as_object().into_iter().flat_map(|it| it.keys());
    let takes_address = inputs.filter_map(|it| words(it).pop()).any(|it| is_among(ADDRESSES, &it));
    let is_open = tool["annotations"]["openWorldHint"] == true;
    let runs = Rulebook::current().scanner().catch_all(tool).map(|it| it.class);
    let does_anything = matches!(runs, Some(CatchAllClass::Code | CatchAllClass::Shell));
    let requests = does_anything || runs == Some(CatchAllClass::Request);
    let (reads, is_web) = (class == ToolClass::Read, named(WEB));
    let visits = takes_address && (reads || is_web);
    let sends = named(SENDING) || named(COMPOSING) && named(CORRESPONDENCE) || is_open;
    [
        reach > Reach::Public && (reads && !is_web && !visits || runs.is_some()),
        requests || visits || reads && (is_web || is_open || named(CORRESPONDENCE)),
        requests || takes_address || !reads && sends,
    ]
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| word == it || word.strip_suffix('s') == Some(it))
}
