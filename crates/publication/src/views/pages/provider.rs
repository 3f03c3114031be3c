//! One provider's page. It leaves out the rank and the day, so that it changes only with its results.

use recount_method::edition::Method;
use recount_method::score::Unranked;

use super::{Page, Style};
use crate::Row;

const LIMIT: &str = "A score says how much of a fixed set of safeguards the public evidence \
    supports. It is not a certificate.";

pub(super) fn path(row: &Row) -> String {
    format!("providers/{}.html", row.id)
}

pub(super) fn name(row: &Row) -> String {
    format!("{}{}", row.name, if row.sample { " (fictional sample)" } else { "" })
}

pub(super) fn page(style: Style, method: &Method, row: &Row) -> Page {
    let Row { id, score, ceiling, .. } = row;
    let (confidence, name) = (row.confidence.as_str(), name(row));
    let adverse = [
        (
            row.unranked.contains(&Unranked::ActiveCompromise),
            "A malware record or an open compromise names it or one of its dependencies.",
        ),
        (row.unranked.contains(&Unranked::AffectedRelease), "An unresolved advisory affects it."),
        (row.runtime_failed > 0, "A runtime test failed."),
    ];
    let adverse: Vec<_> = adverse.iter().filter(|(holds, _)| *holds).map(|(_, it)| *it).collect();
    let standing = if row.unranked.is_empty() { "" } else { ", and is unranked" };
    let result = format!("{name} scores {score} of 100, with {confidence} confidence{standing}.");

    let cohort = method.cohorts.get(&row.cohort).map(|rules| rules.name.clone());
    let findings = match row.findings.is_empty() {
        true => "None in what could be read".to_owned(),
        false => "There are some, which the verified page lists".to_owned(),
    };
    let facts = [
        ("Subject", Some(row.subject.clone())),
        ("Publisher", row.publisher.clone()),
        ("Cohort", cohort),
        ("Ceiling", Some(format!("{ceiling}, if every unknown check were met"))),
        ("Findings", Some(findings)),
        ("Collected", row.assessed_on.get(..7).map(str::to_owned)),
        ("Edition", Some(method.id.clone())),
    ];
    let fact = |(label, value): (&str, Option<String>)| {
        Some(format!("<dt>{label}</dt><dd><bdi>{}</bdi></dd>\n", style.markup(&value?)))
    };
    let warnings: String =
        adverse.iter().map(|words| format!("<p class=\"warning\">{words}</p>\n")).collect();
    Page {
        path: path(row),
        title: format!("{name}: MCP security score {score} of 100"),
        description: [&adverse[..], &[&result, LIMIT]].concat().join(" "),
        body: format!(
            "<h1><bdi>{}</bdi></h1>\n{warnings}<p><strong>{}</strong> {LIMIT}</p>\n<dl>\n{}</dl>\n\
             <p>This is what the index claims, and your browser has not verified it.</p>\n\
             <p><a class=\"open\" href=\"../#/provider/{id}\">Verify it, and see every check</a></p>\n",
            style.markup(&name),
            style.markup(&result),
            facts.into_iter().filter_map(fact).collect::<String>(),
        ),
    }
}
