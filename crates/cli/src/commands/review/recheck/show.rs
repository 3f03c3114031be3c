//! A re-check's results: one table, then the particulars of each review that changed.

use anstyle::Style;
use anyhow::Result;
use recount_base::Time;
use recount_collect::ReleaseDiff;
use recount_review::recheck::{RecheckVerdict, TriggerKind};
use recount_review::together::Exposure;
use recount_wording::{listing, visible};
use serde_json::json;

use super::{Checked, Row};
use crate::commands::review::files::Opened;
use crate::status::Status;
use crate::text::{
    BAD, FAINT, GOOD, NOTICE, PLAIN, STRONG, Sheet, changes, count, inside, paint, review,
};
use crate::{input, output};

const START: &str = "Pass --start to see the tools through each stored command or key.";
const LOST: &str = "what the other reviews show takes it below the threshold";

pub fn json(row: &Row, exposures: &[Exposure]) -> Result<()> {
    let (Some(opened), Ok(checked)) = (&row.opened, &row.checked) else { return Ok(()) };
    let own = exposures.iter().filter(|it| it.servers.contains(&opened.review.intake.name));
    let mut document = json!(checked.found);
    document["file"] = row.path.to_string_lossy().into();
    for (key, value) in [
        ("release", json!(checked.upgrade)),
        ("newer_release", json!(checked.newer_release)),
        ("collisions", json!(checked.collisions)),
        ("lost_approval", json!(checked.lost_approval.then_some(true))),
        ("exposures", json!(own.collect::<Vec<_>>())),
    ] {
        if !value.is_null() && value != json!([]) {
            document[key] = value;
        }
    }
    output::json(&document)
}

pub fn sheet(rows: &[Row], exposures: &[Exposure], at: Time) -> Sheet {
    let (mut sheet, is_table) = (Sheet::default(), rows.len() > 1);
    if is_table {
        table(&mut sheet, rows);
    }
    for row in rows {
        let (Some(opened), Ok(checked)) = (&row.opened, &row.checked) else { continue };
        if is_table && checked.status() == Status::No {
            sheet.blank();
        } else if is_table {
            continue;
        }
        particulars(&mut sheet, opened, checked, at);
    }
    review::exposures(&mut sheet, exposures);
    sheet
}

fn verdict(checked: &Checked) -> (Style, &'static str) {
    match checked.status() {
        Status::Done => (GOOD, "no change"),
        Status::No => (BAD, "review it again"),
        _ => (NOTICE, "could not check"),
    }
}

/// What is worth saying besides the verdict, each with its label.
fn remarks(checked: &Checked) -> Vec<(&'static str, Style, String)> {
    let not_checked: Vec<_> = checked.found.not_checked.iter().map(|kind| kind.label()).collect();
    let shared =
        checked.collisions.iter().map(|it| format!("{} with {}", listing(&it.tools), it.server));
    let all = [
        ("Approval ends", BAD, if checked.lost_approval { LOST.to_owned() } else { String::new() }),
        ("Not checked", NOTICE, not_checked.join(", ")),
        ("Shared names", NOTICE, shared.collect::<Vec<_>>().join("; ")),
        ("Newer release", PLAIN, checked.newer_release.clone().unwrap_or_default()),
    ];
    all.into_iter().filter(|(_, _, text)| !text.is_empty()).collect()
}

fn table(sheet: &mut Sheet, rows: &[Row]) {
    let names: Vec<_> =
        rows.iter().map(|row| visible(&input::name(&row.path)).into_owned()).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).max(6);
    sheet.line(paint(STRONG, &format!("{:<width$}  {:<15}  Notes", "Review", "Result")));
    for (row, name) in rows.iter().zip(names) {
        let (style, result) = row.checked.as_ref().map_or((BAD, "error"), verdict);
        let mut label =
            format!("{name:<width$}  {}{:gap$}", paint(style, result), "", gap = 17 - result.len());
        let mut notes = Vec::new();
        if let Ok(checked) = &row.checked {
            let mut kinds: Vec<_> =
                checked.found.triggers.iter().map(|it| it.kind.label()).collect();
            kinds.dedup();
            notes.extend((!kinds.is_empty()).then(|| format!("Trigger: {}", kinds.join(", "))));
            notes
                .extend(remarks(checked).iter().map(|(label, _, text)| format!("{label}: {text}")));
        }
        if notes.is_empty() {
            sheet.line(&label);
        }
        for note in notes {
            sheet.labelled(&label, width + 19, PLAIN, &note);
            label = " ".repeat(width + 19);
        }
    }
    let all = || rows.iter().filter_map(|row| row.checked.as_ref().ok());
    let [same, changed] =
        [Status::Done, Status::No].map(|status| all().filter(|it| it.status() == status).count());
    let (total, unchecked) = (count(rows.len(), "review"), rows.len() - same - changed);
    sheet.blank();
    sheet.text(
        0,
        PLAIN,
        &format!(
            "{total}: {same} with no change, {changed} to review again, {unchecked} not checked."
        ),
    );
    if all().any(|it| it.has_unused_launch && lacks_tools(it)) {
        sheet.text(0, PLAIN, START);
    }
    if all().any(|it| it.newer_release.is_some()) {
        sheet.text(0, FAINT, "`recount review recheck FILE --target PACKAGE --dry-run` shows what a newer release changes.");
    }
}

fn lacks_tools(checked: &Checked) -> bool {
    checked.found.not_checked.contains(&TriggerKind::Tools)
}

fn particulars(sheet: &mut Sheet, opened: &Opened, checked: &Checked, at: Time) {
    let (found, (style, result)) = (&checked.found, verdict(checked));
    sheet.line(format!("{}: {}", paint(STRONG, &opened.review.intake.name), paint(style, result)));
    found.triggers.iter().for_each(|trigger| sheet.field("Trigger", PLAIN, &trigger.text));
    changes::definitions(sheet, &found.changes);
    upgrade(sheet, checked.upgrade.as_ref());
    remarks(checked).iter().for_each(|(label, style, text)| sheet.field(label, *style, text));
    if lacks_tools(checked) {
        let advice = match opened.review.intake.subject.is_remote() {
            _ if checked.has_unused_launch => START,
            true => {
                "To see the tools, run `recount login URL`, or pass --token-env NAME or --capture FILE."
            }
            false => "You can also pass --capture FILE or -- COMMAND to see the tools.",
        };
        sheet.text(21, PLAIN, advice);
    }
    if checked.is_recorded {
        sheet.text(
            2,
            PLAIN,
            "This is now in the review, and ends any approval. Export the allowlist again.",
        );
    }
    if found.verdict == RecheckVerdict::Triggered
        && (checked.is_recorded || found.news().is_empty())
    {
        let status = recount_review::decision::assess(&opened.review, at);
        review::next(sheet, &opened.path, &opened.review, &status);
    }
}

pub fn upgrade(sheet: &mut Sheet, upgrade: Option<&ReleaseDiff>) {
    if let Some(diff) = upgrade {
        sheet.blank();
        inside::release_diff(sheet, diff);
        sheet.blank();
    }
}
