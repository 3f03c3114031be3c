//! Advisories and incidents: what affects the subject now, and how earlier ones were handled.

use leptos::prelude::*;
use recount_dossier::Dossier;
use recount_dossier::advisory::{AdvisoryMatch, Exposure};
use recount_dossier::receipt::AdvisorySource;
use recount_method::{Reason, State};

use crate::ui::*;

pub fn advisories(dossier: &Dossier) -> AnyView {
    let collection = &dossier.collection;
    let Some(query) = collection.receipts.advisories.as_ref().map(|receipt| &receipt.observed)
    else {
        return marked(State::Unknown, "No advisory source was consulted.");
    };
    let source = match query.source {
        AdvisorySource::OsvApi => "OSV",
        AdvisorySource::OsvCorpus => "the operator's copy of OSV",
        AdvisorySource::Incidents => "the operator's incident list",
    };
    let when = format!("{source} as of {}", moment(collection.times.advisories.at));
    if let Some(fault) = query.outcome.fault() {
        return marked(
            State::Unknown,
            &format!("Unknown. Asking {source} failed: {}.", describe(fault)),
        );
    }
    let (present, past): (Vec<_>, Vec<_>) = dossier
        .advisories
        .iter()
        .partition(|found| matches!(found.exposure, Exposure::Affected | Exposure::VersionUnclear));
    let list = |matches: &[&AdvisoryMatch]| {
        let items = matches.iter().map(|found| advisory(dossier, found)).collect_view();
        view! { <ul class="entries">{items}</ul> }.into_any()
    };
    // An empty answer from a source that is stale or unreviewed shows nothing.
    let result = dossier.assessment.checks.get(recount_method::checks::ADVISORY_RESPONSE);
    let doubt =
        result.filter(|result| result.state == State::Unknown).and_then(|result| result.reason);
    let doubt = doubt.filter(|&reason| reason != Reason::TimingUnconfirmed && present.is_empty());
    let scope = match (&dossier.dependencies, dossier.subject.version()) {
        (Some(_), _) => " That is for the package itself; its dependencies are below.",
        (None, Some(_)) => " Its dependencies were not checked.",
        (None, None) => "",
    };
    view! {
        {subhead("Present exposure")}
        {if present.is_empty() { say(&format!("No match in {when}.{scope}")) } else { list(&present) }}
        {doubt.map(|reason| marked(State::Unknown, &format!("That settles nothing: {}.", reason.explain())))}
        {subhead("Past response")}
        {if past.is_empty() { say(&format!("No earlier record in {when}.")) } else { list(&past) }}
    }
    .into_any()
}

fn advisory(dossier: &Dossier, found: &AdvisoryMatch) -> AnyView {
    let (state, status, end) = match &found.exposure {
        Exposure::Affected => {
            (State::Failed, "Affected".to_owned(), "Not fixed for this subject".to_owned())
        }
        Exposure::Fixed { version, at, seconds } => {
            let took = if *seconds == 0 {
                "by the time of disclosure".to_owned()
            } else {
                format!("after {}", duration(*seconds))
            };
            let fix = version
                .as_ref()
                .map_or("Resolved".to_owned(), |version| format!("Fixed in {version}"));
            (State::Documented, format!("Fixed {took}"), format!("{fix}, {}", moment(*at)))
        }
        Exposure::TimingUnconfirmed => {
            (State::Unknown, "Timing unconfirmed".to_owned(), "No date of a fix".to_owned())
        }
        Exposure::VersionUnclear => (
            State::Unknown,
            "Unclear".to_owned(),
            "Its versions cannot be compared with this release".to_owned(),
        ),
    };
    let disclosed = found.disclosed_at.map_or("Disclosed at an unknown time".to_owned(), |at| {
        format!("Disclosed {}", moment(at))
    });
    let manifest =
        dossier.collection.receipts.advisories.as_ref().and_then(|r| r.observed.outcome.content());
    let incident =
        manifest.and_then(|manifest| manifest.incidents.iter().find(|own| own.id == found.id));
    let mark = if state == State::Documented { tag("", &status) } else { marked(state, &status) };
    view! {
        <li>
            <p><strong>{text(&found.id)}</strong>" "{mark}" "{found.compromise.then(|| explained_tag("bad", "Compromise", "The record is of malware or a takeover, and not of a mere flaw."))}</p>
            {found.summary.as_deref().map(say)}
            <ol class="span" class:open=state != State::Documented><li>{disclosed}</li><li>{text(&end)}</li></ol>
            {facts(vec![
                ("Affects", found.range.as_deref().map(code)),
                ("Also known as", (!found.aliases.is_empty()).then(|| text(&found.aliases.join(", ")))),
                ("Source", incident.map(|incident| link(&incident.source))),
            ])}
        </li>
    }
    .into_any()
}
