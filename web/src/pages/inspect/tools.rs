//! What a tool list holds, and how it differs from a provider's.

use leptos::prelude::*;
use recount_base::text::shorten;
use recount_definitions::{Change, ListKind, ToolClass};
use recount_dossier::findings::CatchAllStatus;
use recount_dossier::receipt::ListStatus;
use recount_dossier::report::{InspectedTool, Inspection};
use recount_messages::calls::{DiffTools, InspectTools};
use recount_method::{ProviderId, State};
use recount_verify::Verdict;

use super::{Submitted, edition};
use crate::pages::provider;
use crate::shell::Visit;
use crate::ui::*;
use crate::verifying::{Verified, verify};
use crate::worker::ask;

pub fn results(visit: Visit, list: Submitted) -> AnyView {
    let inspect = move || {
        let input = list.get();
        async move {
            let Some(input) = input else { return Ok(None) };
            let job = ask(InspectTools {}).with_file(input.content().await?);
            job.under(edition(visit).await?).run().await.map(Some)
        }
    };
    let draw = move |found: &Option<Inspection>| {
        found.as_ref().map(|found| join([inspection(found), baseline(visit, list)])).into_any()
    };
    load(None, "", inspect, draw)
}

fn inspection(inspection: &Inspection) -> AnyView {
    let list = &inspection.definitions.tools;
    let catch_all = match inspection.catch_all {
        CatchAllStatus::Found => text("Found; see the findings"),
        CatchAllStatus::NotFound => text("None found"),
        CatchAllStatus::Unknown => marked(State::Unknown, "Unknown, as the list is not complete"),
    };
    let row = |tool: &InspectedTool| {
        let class = explained_tag(
            if tool.class >= ToolClass::Destructive { "caution" } else { "" },
            tool.class.as_str(),
            "The most that this tool seems able to do, going by its name, text and schema: read, write, destroy or administer.",
        );
        let disagrees = tool
            .annotation_disagrees
            .then(|| view! { <small>"Its annotations say otherwise."</small> });
        vec![
            code(&shorten(&tool.name, 120)),
            join([class, disagrees.into_any()]),
            digest(&tool.digest),
        ]
    };
    let rows: Vec<_> = inspection.tools.iter().take(MAX_SHOWN).map(row).collect();
    let findings = match inspection.findings.as_slice() {
        [] => say("No rule matched. That does not show that the tools are safe."),
        findings => finding_list(findings),
    };
    view! {
        <h3 aria-live="polite">{count(inspection.tools.len(), "tool")}", "{count(inspection.findings.len(), "finding")}</h3>
        {facts(vec![
            ("List digest", list.digest.map(|whole| code(&whole.to_string()))),
            ("Partial", list.fault.as_ref().map(|fault| marked(State::Unknown, &sentence(&describe(fault))))),
            ("Catch-all", Some(catch_all)),
        ])}
        {subhead("Findings")}
        {findings}
        {(!rows.is_empty()).then(|| join([subhead("Suggested classes, for a person to confirm"), table(&["Tool", "Class", "Digest"], rows)]))}
        {left_out(inspection.tools.len(), "`recount inspect` lists them all.")}
    }
    .into_any()
}

/// The provider, and the changes if it has a complete list to compare with.
type Compared = Option<(ProviderId, Option<Verified>, Option<Vec<Change>>)>;

fn baseline(visit: Visit, list: Submitted) -> AnyView {
    let chosen = visit.router.parameter("baseline");
    let compare = move || {
        let pending = chosen.read().parse::<ProviderId>().ok().map(|id| (verify(visit, &id), id));
        let input = list.get_untracked();
        async move {
            let Some(((pending, id), input)) = pending.zip(input) else { return Ok(None) };
            let found = pending.await?;
            let verified =
                found.as_ref().filter(|found| found.verification.verdict == Verdict::Verified);
            let dossier = verified.and_then(|found| found.dossier.as_ref());
            let complete = dossier.filter(|d| {
                d.list(ListKind::Tools).is_some_and(|l| l.status == ListStatus::Complete)
            });
            let tools = complete
                .and_then(|d| d.collection.definitions.as_ref()?.lists.get(&ListKind::Tools));
            let Some(before) = tools.map(|tools| serde_json::Value::from(&tools[..]).to_string())
            else {
                return Ok(Some((id, found, None)));
            };
            let job = ask(DiffTools { before }).with_file(input.content().await?);
            let changes = job.under(edition(visit).await?).run().await?;
            Ok(Some((id, found, Some(changes))))
        }
    };
    let draw = move |compared: &Compared| {
        let Some((id, found, changes)) = compared else { return ().into_any() };
        let dossier = match provider::usable(visit, id, found) {
            Ok(dossier) => dossier,
            Err(problem) => return problem,
        };
        let (name, date) =
            (&dossier.collection.entry.name, dossier.collection.times.assessed_at.date());
        match changes.as_deref() {
            None => marked(
                State::Unknown,
                &format!(
                    "No complete tool list of {name} was seen, so there is nothing to compare with."
                ),
            ),
            Some([]) => {
                marked(State::Verified, &format!("The same as the list of {name} on {date}."))
            }
            Some(changes) => join([
                say(&format!(
                    "{} from the list of {name} on {date}.",
                    count(changes.len(), "difference")
                )),
                definition_changes(changes),
            ]),
        }
    };
    join([
        subhead("Difference from a provider's baseline"),
        provider_picker(visit, "Compare with", move |id| {
            visit.router.replace(&[("baseline", id.as_str())])
        }),
        load(Some(visit), "", compare, draw),
    ])
}
