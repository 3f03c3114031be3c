//! How the provider was verified, and how to do it elsewhere.

use leptos::prelude::*;
use recount_dossier::{Claims, Dossier, Subject};
use recount_method::State;
use recount_method::score::decimal;

use super::Verified;
use crate::browser;
use crate::site::own_address;
use crate::ui::*;

pub fn proof(found: &Verified, dossier: &Dossier) -> AnyView {
    let id = &dossier.collection.entry.id;
    let file = format!("{id}.dossier.json");
    let target = match &dossier.subject {
        Subject::Endpoint { url, .. } => url.clone(),
        release => release.to_string(),
    };
    let mut again = vec!["recount", "check", &target];
    again.extend(dossier.collection.entry.docs.iter().flat_map(|page| ["--docs", page.as_str()]));
    let own_edition = !found.verification.scope.edition_released;
    view! {
        {steps(&found.verification)}
        {subhead("Published beside recomputed")}
        {found.published.as_ref().map(|published| side_by_side(found, &published.claims, &Claims::of(dossier)))}
        {scope(&found.verification)}
        {subhead("Check it yourself")}
        {download(found.clone(), file.clone())}
        {aside("Verify the dossier, verify the whole index, or collect again to compare:")}
        {command(&["recount", "verify", &file])}
        {command(&["recount", "verify", &own_address()])}
        {command(&again)}
        {own_edition.then(|| aside("To each, add --edition with the operator's edition."))}
    }
    .into_any()
}

fn side_by_side(found: &Verified, published: &Claims, recomputed: &Claims) -> AnyView {
    let row = |label: &str, published: String, recomputed: String, same: bool| {
        let mark =
            if same { marked(State::Verified, "Same") } else { marked(State::Failed, "Differs") };
        vec![glossed(label), text(&published), text(&recomputed), mark]
    };
    let number = |label, show: fn(&Claims) -> String| {
        row(label, show(published), show(recomputed), show(published) == show(recomputed))
    };
    let known = |claims: &Claims| format!("{} not unknown", claims.checks.len());
    let findings = |claims: &Claims| claims.findings.len().to_string();
    let mut rows = vec![
        number("Score", |claims| claims.score.to_string()),
        number("Ceiling", |claims| claims.ceiling.to_string()),
        number("Confidence", |claims| capital(claims.confidence.as_str())),
        number("Operator-asserted", |claims| decimal(claims.asserted)),
        row("Checks", known(published), known(recomputed), published.checks == recomputed.checks),
        row(
            "Findings",
            findings(published),
            findings(recomputed),
            published.findings == recomputed.findings,
        ),
    ];
    let rank = |rank: Option<u32>| rank.map_or("Unranked".to_owned(), |rank| rank.to_string());
    rows.extend(
        found
            .row
            .as_ref()
            .map(|own| row("Rank", rank(own.rank), rank(found.rank), own.rank == found.rank)),
    );
    table(&["Result", "Published", "Recomputed", "Agreement"], rows)
}

fn download(found: Verified, file: String) -> AnyView {
    let save = move || {
        let content = found.dossier.as_ref().map(Dossier::to_file).unwrap_or_default();
        browser::download(&file, "application/json", &String::from_utf8_lossy(&content));
    };
    actions(vec![primary_button("Download the dossier", save)])
}
