//! An edition's tables: cohorts, controls, clocks and limits.

use leptos::prelude::*;
use recount_base::HOUR;
use recount_method::Cohort;
use recount_method::edition::{Basis, Check, Control, Method, ReplyLimits};

use crate::route::Router;
use crate::ui::*;

pub fn cohorts(method: &Method) -> AnyView {
    let described = method.cohorts.values().map(|rules| {
        join([
            subhead(&rules.name),
            facts(vec![
                ("Subject", Some(text(&rules.subject))),
                ("Out of sight", Some(text(&rules.out_of_sight))),
                ("Required to rank", Some(control_links(method, &rules.required_controls))),
            ]),
        ])
    });
    let row = |label: &str, counts: &dyn Fn(&Control) -> bool| {
        let total = |cohort| {
            method
                .checks(cohort)
                .filter(|(c, _)| counts(c))
                .map(|(_, check)| check.points)
                .sum::<u32>()
        };
        std::iter::once(text(label))
            .chain(Cohort::ALL.map(|cohort| text(&total(cohort).to_string())))
            .collect()
    };
    let mut rows: Vec<_> =
        method.budgets.iter().map(|b| row(&b.name, &|c| c.budget == b.id && !c.advanced)).collect();
    rows.extend([
        row("Baseline in all", &|c| !c.advanced),
        row("Advanced, not scored", &|c| c.advanced),
    ]);
    join([
        join(described),
        subhead("Points in each catalog"),
        table(&["Budget", "Hosted", "Package", "Bridge"], rows),
    ])
}

pub fn controls(router: Router, method: &Method, advanced: bool) -> AnyView {
    join(method.budgets.iter().filter_map(|budget| {
        let inside =
            method.controls.iter().filter(|c| c.budget == budget.id && c.advanced == advanced);
        let controls: Vec<_> = inside.map(|it| control(router, it)).collect();
        let about = (!advanced).then(|| {
            aside(&format!("{} Its budget is {}.", budget.summary, count(budget.points, "point")))
        });
        (!controls.is_empty())
            .then(|| join([subhead(&budget.name), about.into_any(), join(controls)]))
    }))
}

fn control(router: Router, control: &Control) -> AnyView {
    let own = router.href(&[("section", &control.id)]);
    view! {
        <div class="defined" id=format!("method-{}", control.id) tabindex="-1">
            <h4>{text(&control.title)}" "<small><a href=own>{text(&control.id)}</a></small>" "{control.ours.then(|| explained_tag("", "Ours", "Recount added this control to the method that it builds on."))}</h4>
            <p class="question">{text(&control.question)}</p>
            <ul class="entries">{control.checks.iter().map(check).collect_view()}</ul>
        </div>
    }
    .into_any()
}

fn check(check: &Check) -> AnyView {
    let names = |cohorts: &std::collections::BTreeSet<Cohort>| {
        cohorts.iter().map(|c| c.as_str()).collect::<Vec<_>>().join(", ")
    };
    let basis = match check.basis {
        Basis::Documentation => "documentation",
        Basis::Observation => "observation",
        Basis::Advisories => "advisories",
        Basis::RuntimeTest => "a runtime test",
        Basis::ReviewedEvidence => "reviewed evidence",
    };
    let mut terms = format!("{} · {} · by {basis}", check.id, names(&check.cohorts));
    terms.extend(check.documented.map(|rate| format!(" · documented earns {}", percent(rate))));
    if !check.excludable.is_empty() {
        terms += &format!(" · can be excluded ({})", names(&check.excludable));
    }
    view! {
        <li>
            <p class="spread"><strong>{text(&check.title)}</strong><span class="amount">{count(check.points, "point")}</span></p>
            <p>{linked(&check.requirement)}</p>
            <p class="muted">"To earn it: "{text(&check.advice)}</p>
            <small>{terms}</small>
        </li>
    }
    .into_any()
}

fn size(bytes: u64) -> String {
    match bytes {
        _ if bytes.is_multiple_of(1 << 20) => format!("{} MiB", bytes >> 20),
        _ if bytes.is_multiple_of(1 << 10) => format!("{} KiB", bytes >> 10),
        _ => count(bytes, "byte"),
    }
}

pub fn limits(method: &Method) -> AnyView {
    let (clocks, limits, mcp) = (&method.clocks, &method.limits, &method.limits.mcp);
    let rows = |rows: Vec<(&str, String)>| {
        rows.into_iter().map(|(what, limit)| vec![text(what), text(&limit)]).collect()
    };
    let reply = |limits: ReplyLimits| {
        format!("{}, {}", size(limits.bytes), count(limits.seconds, "second"))
    };
    let fixes = method.remediation.iter().map(|step| {
        vec![text(&duration(i64::from(step.within_hours) * HOUR)), text(&percent(step.credit))]
    });
    join([
        table(
            &["Clock", "Length"],
            rows(vec![
                ("Evidence counts for", count(clocks.evidence_days, "day")),
                (
                    "An advisory query shows that nothing matches for",
                    count(clocks.advisory_hours, "hour"),
                ),
                (
                    "A package's advisory query lets it rank for",
                    count(clocks.advisory_source_days, "day"),
                ),
                ("A receipt counts towards confidence for", count(clocks.receipt_days, "day")),
                ("An assessment may rank for", count(clocks.assessment_days, "day")),
                (
                    "A review of the incident list counts for",
                    count(clocks.incident_review_days, "day"),
                ),
                ("A release shows maintenance for", count(clocks.recent_release_months, "month")),
                (
                    "A release is flagged as young for",
                    count(clocks.young_release_minutes, "minute"),
                ),
            ]),
        ),
        table(&["An advisory fixed within", "Credit"], fixes.collect()),
        table(
            &["What the collector reads", "Limit"],
            rows(vec![
                ("An MCP reply", reply(mcp.reply)),
                ("A whole MCP conversation", count(mcp.conversation_seconds, "second")),
                ("The opening reply, as kept", size(mcp.opening_bytes)),
                (
                    "Each list",
                    format!(
                        "{}, {} entries, {}",
                        count(mcp.list_pages, "page"),
                        number(mcp.list_entries),
                        size(mcp.list_bytes)
                    ),
                ),
                (
                    "A discovery document",
                    format!(
                        "{}; {} in all",
                        reply(limits.discovery),
                        count(limits.discovery_attempts, "attempt")
                    ),
                ),
                (
                    "A documentation page",
                    format!("{}, {}", reply(limits.page), count(limits.redirects, "redirect")),
                ),
                ("A registry or advisory reply", reply(limits.registry)),
                (
                    "JSON",
                    format!(
                        "{} deep, {}",
                        count(limits.json_depth, "level"),
                        count(limits.json_nodes, "value")
                    ),
                ),
            ]),
        ),
    ])
}
