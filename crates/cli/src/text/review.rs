//! A review's standing, and what to do next.

use std::path::Path;

use anstyle::Style;
use recount_base::text::shorten;
use recount_config::Launch;
use recount_review::decision::{ItemStatus, Outcome, Standing, Status, StepKind};
use recount_review::record::{Auth, Review, Stage, State};
use recount_review::together::Exposure;
use recount_wording::{listing, visible};

use super::{BAD, FAINT, GOOD, NOTICE, PLAIN, STRONG, Sheet, count, paint};

/// As a shell needs it.
pub fn quoted(word: &str) -> String {
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "@/-_.:+".contains(c) || cfg!(windows) && c == '\\');
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

pub fn file(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

/// Unwrapped, so that it can be copied.
pub fn command(sheet: &mut Sheet, indent: usize, arguments: &str) {
    sheet.line(format!("{:indent$}{}", "", paint(FAINT, &format!("$ recount {arguments}"))));
}

pub fn style(status: &Status) -> Style {
    match (status.standing, status.outcome) {
        (Standing::Current, _) => GOOD,
        (Standing::Unsigned, _) | (Standing::NotApproved, Outcome::AwaitingEvidence) => NOTICE,
        _ => BAD,
    }
}

pub fn headline(sheet: &mut Sheet, review: &Review, status: &Status) {
    let total = format!("({} of 12; {} needed)", status.total, status.needed);
    sheet.line(format!(
        "{}: {} {total}",
        paint(STRONG, &review.intake.name),
        paint(style(status), &status.headline())
    ));
}

pub fn launch(sheet: &mut Sheet, launch: &Launch) {
    launch.lines().iter().for_each(|(part, value)| sheet.field(part, PLAIN, value));
}

pub fn tests(sheet: &mut Sheet, review: &Review) {
    for it in &review.snapshot.tests {
        sheet.field("Runtime test", if it.test.passed { PLAIN } else { BAD }, &it.to_string());
    }
}

pub fn status(path: &Path, review: &Review, status: &Status, verbose: bool) -> Sheet {
    let (mut sheet, intake) = (Sheet::default(), &review.intake);
    headline(&mut sheet, review, status);
    sheet.field("Server", PLAIN, &intake.subject.to_string());
    intake.launches.iter().for_each(|it| launch(&mut sheet, it));
    if intake.launches.is_empty() {
        sheet.field("Launch", NOTICE, "not recorded; `review set --launch CONFIG#NAME` adds it");
    }
    sheet.field("Owner", PLAIN, &intake.owner);
    let raised = if status.reach > intake.reach { ", raised by the allowed tools" } else { "" };
    sheet.field("Reach", PLAIN, &format!("{}{raised}", status.reach.label()));
    sheet.field("Stage", PLAIN, review.stage.label());
    let allowed = status.tools.iter().filter(|tool| tool.allowed).count();
    let tools = review.snapshot.list.as_ref().map(|list| {
        format!("{allowed} of {} allowed ({})", status.tools.len(), list.source.label())
    });
    sheet.field("Tools", PLAIN, tools.as_deref().unwrap_or("not seen"));
    if review.snapshot.advisories.is_none() {
        sheet.field("Advisories", NOTICE, "not checked");
    }
    status.warnings.iter().for_each(|warning| sheet.field("Warning", NOTICE, warning));
    tests(&mut sheet, review);
    review
        .lapse
        .iter()
        .flat_map(|lapse| &lapse.reasons)
        .for_each(|why| sheet.field("Trigger", BAD, why));
    for domain in &status.domains {
        sheet.heading(&format!(
            "{}: {} of 3 ({} needed)",
            domain.domain.label(),
            domain.score,
            domain.least
        ));
        domain.reason.iter().for_each(|why| {
            sheet.text(2, NOTICE, &format!("Changed from {}: {why}", domain.proposed))
        });
        if domain.domain == recount_review::rubric::Domain::Identity
            && status.items.iter().all(|it| it.domain != domain.domain)
        {
            sheet.text(2, NOTICE, "The server has no authorization at all.");
        }
        status
            .items
            .iter()
            .filter(|it| it.domain == domain.domain)
            .for_each(|it| item(&mut sheet, it, verbose));
    }
    findings(&mut sheet, review, verbose);
    if status.outcome.is_approval() {
        sheet.heading("Conditions");
        status.conditions.iter().for_each(|it| sheet.labelled("  - ", 4, PLAIN, &it.text));
    }
    next(&mut sheet, path, review, status);
    sheet
}

fn item(sheet: &mut Sheet, item: &ItemStatus, verbose: bool) {
    let style = match item.state {
        State::Pass => GOOD,
        State::Fail => BAD,
        State::Open => NOTICE,
        State::NotApplicable => FAINT,
    };
    let by = match (&item.by, item.state) {
        (Some(by), _) => by,
        (None, State::Open) => "",
        (None, _) => "from the evidence",
    };
    let state = paint(style, &format!("{:<4}", item.state.label()));
    sheet.line(
        format!("  {state}  {:<28}  {:<8}  {}", item.id, item.weight.label(), paint(FAINT, by))
            .replace(&paint(FAINT, ""), ""),
    );
    if item.state == State::Open {
        sheet.text(8, FAINT, &format!("Passes when: {}", item.item.passes));
    }
    if !item.evidence.is_empty() && (verbose || item.state != State::Pass) {
        sheet.text(8, PLAIN, &item.evidence);
    }
    item.contradicts
        .iter()
        .for_each(|seen| sheet.text(8, NOTICE, &format!("Against the evidence: {seen}")));
    if verbose || item.state == State::Open {
        item.item.limit.iter().for_each(|limit| sheet.text(8, FAINT, &format!("Limit: {limit}")));
    }
}

fn findings(sheet: &mut Sheet, review: &Review, verbose: bool) {
    let mut shown = review
        .snapshot
        .all_findings()
        .filter(|it| verbose || review.dismissal(it).is_none())
        .peekable();
    if shown.peek().is_some() {
        sheet.heading("Findings");
    }
    for finding in shown {
        let tool = finding.tool.as_ref().map(|tool| format!("{tool}: ")).unwrap_or_default();
        sheet.labelled(
            &format!("  {}  ", paint(NOTICE, &finding.id)),
            16,
            PLAIN,
            &format!("{tool}{}", finding.text),
        );
        review.dismissal(finding).iter().for_each(|it| {
            sheet.text(16, FAINT, &format!("Dismissed by {}: {}", it.by, it.reason))
        });
    }
}

pub fn tools(sheet: &mut Sheet, status: &Status, with_text: bool) {
    let names: Vec<_> =
        status.tools.iter().map(|tool| shorten(&visible(&tool.name), 64).into_owned()).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    sheet.heading(&count(names.len(), "tool"));
    for (tool, name) in status.tools.iter().zip(names) {
        let class = match tool.class {
            Some(class) if class == tool.suggested => class.as_str().to_owned(),
            Some(class) => format!("{} (suggested: {})", class.as_str(), tool.suggested.as_str()),
            None => format!("unclassed (suggested: {})", tool.suggested.as_str()),
        };
        let allowed = if tool.allowed { paint(GOOD, "allowed") } else { paint(FAINT, "blocked") };
        sheet.line(format!("  {allowed}  {name:<width$}  {class}"));
        if with_text {
            sheet.text(11, FAINT, &tool.description);
        }
    }
}

pub fn exposures(sheet: &mut Sheet, exposures: &[Exposure]) {
    for exposure in exposures {
        sheet.blank();
        sheet.text(0, NOTICE, &exposure.headline());
        exposure
            .parts()
            .iter()
            .for_each(|(label, tools)| sheet.field(label, PLAIN, &listing(*tools)));
    }
    if !exposures.is_empty() {
        sheet.text(2, FAINT, "A stranger's text could have the agent send that data out. Block one kind of tool, or give the servers to different agents with `review set --agent`. This goes by each review's reach and its tools' names and inputs, and changes no decision.");
    }
}

pub fn next(sheet: &mut Sheet, path: &Path, review: &Review, status: &Status) {
    let file = file(path);
    sheet.heading(if status.outcome == Outcome::Rejected {
        "Rejected, so sandbox use at most. What would change that"
    } else {
        "Next"
    });
    let is_untested = review.snapshot.sign_in.as_ref().is_none_or(|it| it.audience.is_none());
    let is_open =
        status.items.iter().any(|it| it.id == "audience_binding" && it.state == State::Open);
    if review.intake.auth == Some(Auth::Oauth) && is_untested && is_open {
        sheet.labelled(
            "  - ",
            4,
            PLAIN,
            "Sign in with a test account, and take a new snapshot with it.",
        );
        command(
            sheet,
            4,
            &format!("login {} --test-identity", quoted(&review.intake.subject.to_string())),
        );
        command(sheet, 4, &format!("review refresh {file}"));
    }
    let mut step = |text: &str, verb: &str, rest: &str| {
        sheet.labelled("  - ", 4, PLAIN, text);
        if !verb.is_empty() {
            command(sheet, 4, format!("review {verb} {file} {rest}").trim_end());
        }
    };
    let capture = match &review.snapshot {
        _ if review.has_something_to_start() => "--start",
        _ if !review.intake.subject.is_remote() => "-- COMMAND",
        seen if seen.sign_in.is_some() || review.intake.auth == Some(Auth::Oauth) => "",
        _ if review.intake.auth == Some(Auth::Key) => "--header NAME=ENV",
        _ => "--token-env NAME",
    };
    let again = if review
        .snapshot
        .list
        .as_ref()
        .is_some_and(|it| it.source == recount_review::record::ListSource::Public)
    {
        ""
    } else {
        capture
    };
    match status.standing {
        Standing::Lapsed => step("Take a new snapshot, and review what changed.", "refresh", again),
        Standing::Expired => step(
            "Check that nothing has changed, then sign again with `review decide`.",
            "recheck",
            again,
        ),
        Standing::Unsigned => step(
            "Sign the decision, and release it (or start with --pilot).",
            "decide",
            "--release",
        ),
        Standing::RolledBack => {
            recount_review::edit::ROLLBACK_STEPS.iter().for_each(|text| step(text, "", ""))
        }
        Standing::Current if review.stage < Stage::Pilot => {
            step("Release it to the allowlist (or start with `review pilot`).", "release", "")
        }
        Standing::Current => step("Check it again on a schedule.", "recheck", again),
        Standing::NotApproved => {
            for it in &status.steps {
                let (verb, rest) = match it.kind {
                    StepKind::NameOwner => ("set", "--owner NAME"),
                    StepKind::NameOperator => {
                        ("set", "--operator first-party|third-party|self-hosted")
                    }
                    StepKind::NameAuth => ("set", "--auth oauth|key|none"),
                    StepKind::NameAgents => ("set", "--agent NAME"),
                    StepKind::Pin => ("refresh", "--target NAME@VERSION"),
                    StepKind::SeeTools | StepKind::TakeSnapshot => ("refresh", capture),
                    StepKind::ClassTools => ("tools", ""),
                    StepKind::ResolveFindings => ("dismiss", "ID --reason TEXT"),
                    StepKind::AnswerItems => ("answer", "ITEM=pass ITEM=fail --evidence TEXT"),
                    _ => ("", ""),
                };
                step(&it.text, verb, rest);
            }
            if status.outcome == Outcome::AwaitingEvidence && !status.questions.is_empty() {
                step(
                    &format!("Send the vendor {}.", count(status.questions.len(), "question")),
                    "questions",
                    "",
                );
            }
        }
    }
    if status.standing == Standing::Current && review.stage >= Stage::Pilot
        || status.exception_until.is_some()
    {
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        sheet.labelled("  - ", 4, PLAIN, "Export the allowlist.");
        command(sheet, 4, &format!("review allowlist {} --out allowlist.json", self::file(folder)));
    }
}
