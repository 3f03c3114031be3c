//! Two to four providers, control by control.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use leptos::prelude::*;
use recount_dossier::Dossier;
use recount_dossier::findings::CatchAllStatus;
use recount_method::ProviderId;
use recount_method::edition::Control;
use recount_method::score::decimal;

use super::provider;
use crate::shell::Visit;
use crate::ui::*;
use crate::verifying::{Verified, verify};

const MOST: usize = 4;

type Found = Vec<(ProviderId, Option<Verified>)>;

pub fn page(visit: Visit) -> AnyView {
    let router = visit.router;
    let listed = router.parameter("ids");
    let ids = Memo::new(move |_| {
        let mut ids = Vec::<ProviderId>::new();
        for id in listed.read().split(',').filter_map(|id| id.parse().ok()) {
            if !ids.contains(&id) && ids.len() < MOST {
                ids.push(id);
            }
        }
        ids
    });
    let toggle = move |id: &ProviderId, wanted: bool| {
        let now = ids.get_untracked();
        let kept = now.iter().filter(|other| *other != id).chain(wanted.then_some(id));
        router.push(&[("ids", &kept.map(ProviderId::as_str).collect::<Vec<_>>().join(","))]);
    };
    let is_full = Memo::new(move |_| ids.read().len() == MOST);
    let add = move || match is_full.get() {
        true => aside("Four is the most. Remove one to add another."),
        false => provider_picker(visit, "Add a provider", move |id| toggle(id, true)),
    };
    let remove = move || {
        let buttons = ids
            .get()
            .into_iter()
            .map(|id| button(&format!("Remove {id}"), move || toggle(&id, false)));
        actions(buttons.collect())
    };
    let fetch = move || {
        try_join_all(ids.get().into_iter().map(|id| {
            let pending = verify(visit, &id);
            async move { Ok::<_, String>((id, pending.await?)) }
        }))
    };
    view! {
        {page_head("Compare", "Two to four providers, check by check. Each is verified in your browser first.")}
        {left_out_of_address(router, move |key, value| match key {
            "ids" => those_not(value, |id| ids.read().iter().any(|own| own.as_str() == id)),
            _ => unless(false, value),
        })}
        {add}
        {remove}
        {load(Some(visit), "Verifying…", fetch, move |found| comparison(visit, found))}
    }
    .into_any()
}

fn comparison(visit: Visit, found: &Found) -> AnyView {
    let (mut columns, mut problems) = (Vec::new(), Vec::new());
    for (id, verified) in found {
        match provider::usable(visit, id, verified) {
            Ok(dossier) => columns.push((dossier, verified.as_ref().and_then(|found| found.rank))),
            Err(problem) => problems.push(problem),
        }
    }
    if columns.len() < 2 {
        let words = match columns.first() {
            Some((dossier, _)) => {
                format!("Add another provider to compare with {}.", dossier.collection.entry.name)
            }
            None => "Search for two providers to begin.".to_owned(),
        };
        return view! { {problems}<div class="empty">{say(&words)}</div> }.into_any();
    }
    let site = visit.site;
    let dossiers: Vec<_> = columns.iter().map(|(dossier, _)| *dossier).collect();
    let mixed = dossiers
        .windows(2)
        .any(|pair| pair[0].collection.entry.cohort != pair[1].collection.entry.cohort);
    let mixed = mixed.then(|| {
        callout(
            "caution",
            "These are in different cohorts",
            say("Their checks differ, so their scores and ranks do not compare directly."),
        )
    });
    let each = |label: &str, cell: &dyn Fn(&Dossier) -> AnyView| {
        row(label, false, dossiers.iter().map(|d| cell(d)).collect())
    };
    let ranks = columns.iter().map(|(dossier, rank)| match rank {
        Some(rank) => text(&format!(
            "{rank} in {}",
            site.cohort_name(dossier.collection.entry.cohort).to_lowercase()
        )),
        None => join([text("Unranked"), unranked_dossier(&site.method, dossier)]),
    });
    let mut results = vec![
        each("Score", &|d| {
            join([
                out_of(d.assessment.score, "of 100"),
                score_bar(d.assessment.score, d.assessment.ceiling),
            ])
        }),
        each("Ceiling", &|d| text(&d.assessment.ceiling.to_string())),
        row("Rank", false, ranks.collect()),
        each("Evidence confidence", &|d| confidence_mark(d.assessment.confidence)),
        each("Runtime assurance", &|d| text(&recount_wording::assurance(&d.assessment))),
        each("Findings", &findings),
        each("Observed", &|d| text(&points(d.assessment.support().observed))),
        each("Only stated by the provider", &|d| text(&points(d.assessment.support().stated))),
        each("Operator-asserted", &|d| text(&points(d.assessment.asserted))),
        each("Documentation", &|d| {
            text(&format!(
                "{} of {} read",
                d.documentation.read,
                count(d.documentation.tried, "page")
            ))
        }),
    ];
    results.extend(site.method.budgets.iter().enumerate().map(|(position, budget)| {
        each(&budget.name, &|d| {
            let result = d.assessment.budgets.get(position);
            result
                .map(|r| {
                    join([
                        text(&format!("{} / {}", decimal(r.earned), r.applicable)),
                        budget_bar(r),
                    ])
                })
                .into_any()
        })
    }));
    let heads = dossiers.iter().map(|d| view! { <th scope="col">{provider_link(&d.collection.entry.id, &d.collection.entry.name)}</th> });
    let heads = heads.collect_view();
    let controls = |advanced| {
        join(
            site.method
                .controls
                .iter()
                .filter(|c| c.advanced == advanced)
                .map(|c| control(c, &dossiers)),
        )
    };
    view! {
        {problems}
        {mixed}
        {legend()}
        <table class=format!("comparison of-{}", dossiers.len())>
            <thead><tr><th scope="col">"Provider"</th>{heads}</tr></thead>
            <tbody>{results}</tbody>
            {controls(false)}
            {controls(true)}
        </table>
    }
    .into_any()
}

fn findings(dossier: &Dossier) -> AnyView {
    let kinds: BTreeSet<_> = dossier.findings.iter().map(|finding| finding.kind).collect();
    let tools = (dossier.catch_all == CatchAllStatus::Unknown)
        .then(|| aside("No complete tool list was seen."));
    let summary = match dossier.findings.len() {
        0 => "None in what could be read".to_owned(),
        found => count(found, "finding"),
    };
    block("flags", vec![say(&summary), join(kinds.into_iter().map(finding_tag)), tools.into_any()])
}

fn row(label: &str, differs: bool, cells: Vec<AnyView>) -> AnyView {
    view! {
        <tr class:differs=differs>
            <th scope="row">{glossed(label)}" "{differs.then(|| explained_tag("", "Differs", "These providers have different results for this check."))}</th>
            {cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}
        </tr>
    }
    .into_any()
}

fn control(control: &Control, dossiers: &[&Dossier]) -> AnyView {
    let rows = control.checks.iter().filter_map(|check| {
        let results: Vec<_> = dossiers.iter().map(|d| d.assessment.checks.get(&check.id)).collect();
        let outcomes: Vec<_> =
            results.iter().flatten().map(|result| (result.state, result.earned)).collect();
        let first = outcomes.first()?;
        let cells = results.iter().map(|result| match result {
            Some(result) => {
                view! { {state_mark(result.state)}" "<small>{earned(result)}</small> }.into_any()
            }
            None => view! { <small>"Not in its cohort"</small> }.into_any(),
        });
        Some(row(&check.title, outcomes.iter().any(|other| other != first), cells.collect()))
    });
    let rows: Vec<_> = rows.collect();
    let note = format!(
        "{}{}",
        control.id,
        if control.advanced { ", advanced: not in the score" } else { "" }
    );
    let group = |rows| {
        view! {
            <tbody>
                <tr class="group"><th scope="rowgroup" colspan=dossiers.len() + 1>{control_link(&control.id, &control.title)}" "<small>{text(&note)}</small></th></tr>
                {rows}
            </tbody>
        }
    };
    (!rows.is_empty()).then(|| group(rows)).into_any()
}
