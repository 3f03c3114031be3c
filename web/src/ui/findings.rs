//! Findings, and what changed in definitions or in an assessment.

use leptos::prelude::*;
use recount_definitions::Change;
use recount_dossier::findings::{Finding, FindingKind, Label};
use recount_method::edition::Method;
use recount_method::score::decimal;
use recount_publication::HistoryPoint;
use recount_wording::Title;

use super::*;

/// More would make the page slow, and nobody reads them there.
pub const MAX_SHOWN: usize = 300;

pub fn left_out(total: usize, remedy: &str) -> AnyView {
    let note = || aside(&format!("The first {MAX_SHOWN} of {} are shown. {remedy}", number(total)));
    (total > MAX_SHOWN).then(note).into_any()
}

fn label_tone(label: Label) -> &'static str {
    if label == Label::Review { "caution" } else { "" }
}

pub fn finding_tag(kind: FindingKind) -> AnyView {
    explained_tag(label_tone(kind.label()), kind.title(), kind.explain())
}

pub fn finding_list(findings: &[Finding]) -> AnyView {
    let item = |finding: &Finding| {
        let list =
            finding.list.map_or("Tool".to_owned(), |list| format!("In {}", list.result_key()));
        view! {
            <li>
                <p>{explained_tag(label_tone(finding.label), finding.label.title(), finding.label.explain())}" "<strong>{finding.kind.title()}</strong></p>
                {aside(finding.kind.explain())}
                {facts(vec![
                    (&list, finding.tool.as_deref().map(code)),
                    ("Severity", finding.severity.map(|it| text(&capital(it.title())))),
                    ("Rule", finding.rule.as_deref().map(code)),
                    ("Runs", finding.class.as_deref().map(code)),
                    ("Where", finding.path.as_deref().filter(|path| !path.is_empty()).map(code)),
                    ("Source", finding.url.as_deref().map(link)),
                    ("Passage", finding.passage.as_deref().map(passage)),
                ])}
            </li>
        }
    };
    let items = findings.iter().take(MAX_SHOWN).map(item).collect_view();
    view! { <ul class="entries">{items}</ul>{left_out(findings.len(), "The command line lists them all.")} }.into_any()
}

pub fn definition_changes(changes: &[Change]) -> AnyView {
    let side = |value: &Option<String>| value.as_deref().map_or_else(|| text("nothing"), code);
    let row = |change: &Change| {
        vec![
            tag(if change.kind.is_risky() { "caution" } else { "" }, change.kind.label()),
            code(&format!("{}{}", change.entry.as_deref().unwrap_or_default(), change.path)),
            side(&change.before),
            side(&change.after),
        ]
    };
    let rows = changes.iter().take(MAX_SHOWN).map(row).collect();
    let rest = left_out(changes.len(), "`recount diff` lists them all.");
    join([table(&["Change", "Where", "Before", "After"], rows), rest])
}

/// Why a point of a history differs from the one before, check by check.
pub fn movement(method: &Method, point: &HistoryPoint) -> AnyView {
    let causes: Vec<_> = point.causes.iter().map(|cause| cause.explain()).collect();
    let why =
        if causes.is_empty() { "First listed.".to_owned() } else { sentence(&causes.join("; ")) };
    let row = |change: &recount_dossier::movement::CheckChange| {
        let size = decimal(change.earned.unsigned_abs().try_into().unwrap_or(u32::MAX));
        vec![
            check_link(method, change.check.as_str()),
            state_mark(change.from),
            state_mark(change.to),
            text(&if change.earned == 0 { size } else { signed(change.earned, size) }),
            text(&capital(change.cause.explain())),
        ]
    };
    let checks = (!point.checks.is_empty()).then(|| {
        let rows = point.checks.iter().map(row).collect();
        let is_baseline =
            |id: &str| method.all_checks().any(|(of, it)| it.id.as_str() == id && !of.advanced);
        let baseline = point.checks.iter().filter(|it| is_baseline(it.check.as_str()));
        let sum = baseline.fold(0, |sum: i64, it| sum.saturating_add(it.earned));
        let size = points(sum.unsigned_abs().try_into().unwrap_or(u32::MAX));
        let summary = format!(
            "{} changed, by {} in all before scaling",
            count(point.checks.len(), "check"),
            if sum == 0 { size } else { signed(sum, size) }
        );
        disclosure(text(&summary), table(&["Check", "From", "To", "Points", "Cause"], rows))
    });
    let named = |what: &str, names: &[String]| {
        (!names.is_empty()).then(|| say(&format!("{what}: {}.", names.join(", "))))
    };
    let risky =
        point.release.iter().map(|it| format!("{} {}", lowered(it.kind.title()), it.subject));
    let risky: Vec<_> = risky.map(|it| it.trim_end().to_owned()).collect();
    let lacking = Lacking { steps: &point.incomplete_steps, controls: &point.missing_controls };
    view! { {say(&why)}{named("Risky release", &risky)}{named("Advisories", &point.advisories)}{named("Changed", &point.entries)}{(!point.unranked.is_empty()).then(|| unranked_reasons(method, &point.unranked, lacking))}{checks} }.into_any()
}
