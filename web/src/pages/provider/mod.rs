//! One provider, shown from the dossier that the verifier recomputed.

mod advisories;
mod checks;
mod definitions;
mod identity;
mod inside;
mod proof;
mod summary;
mod total;

use leptos::prelude::*;
use recount_dossier::Dossier;
use recount_dossier::findings::CatchAllStatus;
use recount_method::ProviderId;
use recount_publication::HistoryPoint;
use recount_verify::Verdict;

use super::not_found;
use crate::browser;
use crate::shell::Visit;
use crate::site::own_address;
use crate::ui::*;
use crate::verifying::{Verified, verify};

const CONTENTS: [(&str, &str); 9] = [
    ("checks", "Checks"),
    ("findings", "Findings"),
    ("advisories", "Advisories"),
    ("history", "History"),
    ("advanced", "Advanced"),
    ("identity", "Identity"),
    ("definitions", "Definitions"),
    ("verification", "Verification"),
    ("log", "Signed log"),
];

/// For pages that build on a provider: says why it cannot be used, unless it verified.
pub fn usable<'a>(
    visit: Visit,
    id: &ProviderId,
    found: &'a Option<Verified>,
) -> Result<&'a Dossier, AnyView> {
    let Some(found) = found else {
        return Err(callout(
            "caution",
            "No such provider",
            say(&format!("This index does not list {id}.")),
        ));
    };
    let verification = &found.verification;
    found.dossier.as_ref().filter(|_| verification.verdict == Verdict::Verified).ok_or_else(|| {
        join([
            logged_verdict(verification, found.log.as_ref(), ""),
            edition_offer(verification, own_address(), visit.trusted_edition),
        ])
    })
}

pub fn page(visit: Visit, id: &str) -> AnyView {
    let unlisted =
        || not_found("No such provider", "This index does not list a provider with that ID.");
    let Ok(id) = id.parse::<ProviderId>() else { return unlisted() };
    browser::set_title(id.as_str());
    let own = StoredValue::new(id.clone());
    let is_waiting = RwSignal::new(true);
    let claims = live(move || {
        is_waiting.get().then(|| published_claims(own.read_value().as_str())).into_any()
    });
    let draw = move |found: &Option<Verified>| {
        is_waiting.set(false);
        match found {
            None => unlisted(),
            Some(found) => match &found.dossier {
                Some(dossier) => recomputed(visit, found, dossier),
                None => unverified(visit, &own.read_value(), found),
            },
        }
    };
    let waiting = "Downloading the receipts and recomputing the score…";
    join([claims, load(Some(visit), waiting, move || verify(visit, &id), draw)])
}

fn unverified(visit: Visit, id: &ProviderId, found: &Verified) -> AnyView {
    let verification = &found.verification;
    let claim = found.published.as_ref().map(|published| {
        let claims = &published.claims;
        say(&format!(
            "This index claims a score of {} with {} confidence for {}. That has not been checked.",
            claims.score,
            claims.confidence.as_str(),
            claims.subject,
        ))
    });
    let next = match unknown_edition(verification) {
        Some(_) => edition_offer(verification, own_address(), visit.trusted_edition),
        None => actions(vec![button("Try again", move || visit.trusted_edition.notify())]),
    };
    view! {
        {page_head(id.as_str(), "Its score could not be recomputed, so its evidence is not shown.")}
        {logged_verdict(verification, found.log.as_ref(), "")}
        {claim}
        {next}
        {section("verification", "Verification", "", steps(verification))}
    }
    .into_any()
}

fn recomputed(visit: Visit, found: &Verified, dossier: &Dossier) -> AnyView {
    let site = visit.site;
    let jump = |(id, label): (&'static str, &'static str)| {
        view! { <button type="button" class="link" on:click=move |_| browser::focus(id)>{label}</button> }
    };
    let mut contents = CONTENTS.to_vec();
    if dossier.collection.receipts.inside.is_some() {
        contents.splice(3..3, inside::CONTENTS);
    }
    let history = found.published.as_ref().map_or(&[][..], |published| &published.history);
    view! {
        {summary::heading(site, dossier)}
        {logged_verdict(&found.verification, found.log.as_ref(), "These results follow from the published receipts. That checks the index, and does not vouch for the server.")}
        {summary::results(site, found, dossier)}
        <nav class="contents" aria-label="On this page">{contents.into_iter().map(jump).collect_view()}</nav>
        {section(
            "checks",
            "Checks",
            "Open a control to see its evidence. Their total, and how it becomes the score, is at the end. Unknown means that we found no usable evidence. It does not mean that the safeguard is missing.",
            join([checks::key(), checks::controls(&site.method, dossier, false), total::total(&site.method, &dossier.assessment)]),
        )}
        {section("findings", "Findings", "Leads for a reviewer. They never change the score.", findings(dossier))}
        {section("advisories", "Advisories", "Present exposure, apart from past response.", advisories::advisories(dossier))}
        {inside::sections(dossier, &found.verification)}
        {section("history", "History", "The index's record of each change, and its cause.", over_time(visit, history))}
        {section(
            "advanced",
            "Advanced controls",
            "Shown beside the score, never in it. Most need a runtime test.",
            join([checks::tests(&site.method, dossier), checks::controls(&site.method, dossier, true)]),
        )}
        {section("identity", "Identity", "What exactly was assessed, and what it publishes about itself.", identity::identity(dossier))}
        {section("definitions", "Definitions", "The server's own words, which a model reads.", definitions::definitions(found, dossier))}
        {section("verification", "Verification", "Run just now, in your browser.", proof::proof(found, dossier))}
        {signed_log(visit, found)}
    }
    .into_any()
}

fn signed_log(visit: Visit, found: &Verified) -> AnyView {
    let again = Callback::new(move |()| visit.trusted_edition.notify());
    let body =
        join([log_report(found.log.as_ref()), trust_controls(Signal::derive(own_address), again)]);
    section(
        "log",
        "Signed log",
        "Whether this publication continues those that this browser saw.",
        body,
    )
}

fn findings(dossier: &Dossier) -> AnyView {
    let catch_all = match dossier.catch_all {
        CatchAllStatus::Found => None,
        CatchAllStatus::NotFound => Some("No catch-all tool was found in the complete tool list."),
        CatchAllStatus::Unknown => Some(
            "No complete tool list was seen, so whether it has catch-all tools or suspicious wording is unknown.",
        ),
    };
    let list = match dossier.findings.as_slice() {
        [] => say("No finding in what could be read."),
        findings => finding_list(findings),
    };
    view! { {list}{catch_all.map(aside)} }.into_any()
}

fn over_time(visit: Visit, history: &[HistoryPoint]) -> AnyView {
    const SHOWN_AT_FIRST: usize = 6;
    let entry = |point: &HistoryPoint| {
        let mut line = format!("Score {}, {} confidence", point.score, point.confidence.as_str());
        line.extend(point.version.as_ref().map(|version| format!(", release {version}")));
        line.extend(point.new_baseline.then_some(", on a new baseline"));
        if !point.surfaces.is_empty() {
            line += &format!(", definitions changed ({})", point.surfaces.join(", "));
        }
        let total = point.total.map(|total| aside(&sentence(&arithmetic(total, point.score))));
        view! {
            <li>
                <time>{moment(point.at)}</time>
                <div><p><strong>{text(&line)}</strong></p>{total}{movement(&visit.site.method, point)}</div>
            </li>
        }
    };
    let list = |points: &[HistoryPoint]| {
        let entries = points.iter().rev().map(entry).collect_view();
        view! { <ol class="timeline">{entries}</ol> }.into_any()
    };
    let (older, recent) = history.split_at(history.len().saturating_sub(SHOWN_AT_FIRST));
    let now = visit.site.root().published_at;
    let charted = recount_publication::in_order_of_time(history);
    let has_span = charted.first().is_some_and(|first| first.at < now);
    let was_unranked = has_span && history.iter().any(|point| !point.unranked.is_empty());
    view! {
        {has_span.then(|| score_over_time(&charted, now))}
        {was_unranked.then(|| aside("The line is dashed while it was unranked."))}
        {list(recent)}
        {(!older.is_empty()).then(|| disclosure(text(&count(older.len(), "earlier change")), list(older)))}
    }
    .into_any()
}
