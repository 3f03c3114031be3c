//! A score and its checks.

use anstyle::Style;
use recount_base::text::shorten;
use recount_method::edition::{Check, Method};
use recount_method::score::{Assessment, BudgetResult, CheckResult, Unranked, decimal};
use recount_method::{Cohort, Evidence, State};
use recount_wording::{ASSERTED, Explain, Title, assurance, percent, resting_on};

use super::{BAD, FAINT, GOOD, NOTICE, PLAIN, STRONG, Sheet, paint};

const BAR: u32 = 20;
const INDENT: usize = 27;

/// Each state has a mark and a word, so colour is never the only cue.
pub fn state(state: State) -> String {
    let (mark, style): (_, Style) = match state {
        State::Verified => ("✓", GOOD),
        State::Documented => ("≈", GOOD),
        State::Failed => ("✗", BAD),
        State::Unknown => ("?", FAINT),
        State::NotApplicable => ("–", FAINT),
    };
    paint(style, &format!("{mark} {:<14}", state.title()))
}

pub fn headline(sheet: &mut Sheet, assessment: &Assessment) {
    let (score, ceiling, coverage) = (assessment.score, assessment.ceiling, assessment.coverage);
    let room = if ceiling > score {
        format!("  (at most {ceiling}, if every unknown check were met)")
    } else {
        String::new()
    };
    sheet.line(format!(
        "  {:<18} {}{}",
        "Score",
        paint(STRONG, &format!("{score} / 100")),
        paint(FAINT, &room)
    ));
    sheet.field("Points", PLAIN, &resting_on(assessment.support()));
    let shares = [coverage.known, coverage.captured, coverage.verified].map(percent);
    let confidence = assessment.confidence.as_str();
    sheet.field(
        "Confidence",
        PLAIN,
        &format!(
            "{confidence} ({} known, {} captured, {} verified)",
            shares[0], shares[1], shares[2]
        ),
    );
    let has_failure = assessment.runtime.values().any(|passed| !passed);
    sheet.field("Runtime assurance", if has_failure { BAD } else { PLAIN }, &assurance(assessment));
    if assessment.asserted > 0 {
        sheet.field(
            "Operator-asserted",
            PLAIN,
            &format!("{} of the points", decimal(assessment.asserted)),
        );
    }
    if assessment.unranked.is_empty() {
        sheet.field("Ranking", PLAIN, "eligible");
    }
    for (number, reason) in assessment.unranked.iter().enumerate() {
        let mut text = format!("{}: {}", reason.as_str(), reason.explain());
        if *reason == Unranked::MissingRequiredEvidence && !assessment.missing_controls.is_empty() {
            text += &format!(" ({})", assessment.missing_controls.join(", "));
        }
        sheet.field(if number == 0 { "Unranked" } else { "" }, NOTICE, &text);
    }
}

pub struct Checks<'a> {
    pub method: &'a Method,
    pub cohort: Cohort,
    pub assessment: &'a Assessment,
    /// The evidence that decided a check, where there is any to show.
    pub evidence: &'a dyn Fn(&Check) -> Option<&'a Evidence>,
    /// Adds IDs, advice and every advanced check.
    pub verbose: bool,
}

impl Checks<'_> {
    pub fn write(&self, sheet: &mut Sheet) {
        let results = || {
            let checks = self.method.checks(self.cohort);
            checks.filter_map(|(control, check)| {
                Some((control, check, self.assessment.checks.get(&check.id)?))
            })
        };
        for (budget, sums) in self.method.budgets.iter().zip(&self.assessment.budgets) {
            sheet.blank();
            let points = format!("{} / {}", decimal(sums.earned), sums.applicable);
            sheet.line(format!(
                "{} {points:>9}  {}",
                paint(STRONG, &format!("{:<24}", budget.name)),
                bar(sums)
            ));
            let inside =
                results().filter(|(control, ..)| !control.advanced && control.budget == budget.id);
            self.rows(sheet, inside.map(|(_, check, result)| (check, result)).collect());
        }
        let advanced = results().filter(|(control, _, result)| {
            control.advanced && (self.verbose || result.state != State::Unknown)
        });
        let advanced: Vec<_> = advanced.map(|(_, check, result)| (check, result)).collect();
        if !advanced.is_empty() {
            sheet.heading("Advanced checks (beside the score, not in it)");
            self.rows(sheet, advanced);
        }
    }

    /// A reason that neighbouring checks share is given once, after the last of them.
    fn rows(&self, sheet: &mut Sheet, rows: Vec<(&Check, &CheckResult)>) {
        let notes: Vec<_> = rows.iter().map(|(check, result)| self.notes(check, result)).collect();
        for (index, (check, result)) in rows.iter().enumerate() {
            let points = format!("{}/{}", decimal(result.earned), result.points);
            let id = if self.verbose { format!("  {}", check.id) } else { String::new() };
            let asserted = match (result.asserted, self.assessment.runtime.contains_key(&check.id))
            {
                (true, true) => format!("  ({ASSERTED})"),
                (true, false) => "  (operator-asserted)".to_owned(),
                (false, _) => String::new(),
            };
            let label = format!("  {} {points:>6}  ", state(result.state));
            sheet.labelled(&label, INDENT, PLAIN, &format!("{}{asserted}{id}", check.title));
            if notes.get(index + 1) != Some(&notes[index]) {
                let shared =
                    notes[..index].iter().rev().take_while(|other| **other == notes[index]).count();
                let prefix =
                    if shared > 0 { format!("These {}: ", shared + 1) } else { String::new() };
                for (number, note) in notes[index].iter().enumerate() {
                    sheet.text(
                        INDENT,
                        FAINT,
                        &format!("{}{note}", if number == 0 { &prefix } else { "" }),
                    );
                }
            }
        }
    }

    fn notes(&self, check: &Check, result: &CheckResult) -> Vec<String> {
        let evidence = (self.evidence)(check);
        let length = if self.verbose { 2000 } else { 200 };
        let quote =
            evidence.and_then(|item| item.quote.as_deref()).map(|quote| shorten(quote, length));
        let is_passage = evidence.is_some_and(|item| item.rule.is_some() || item.heading.is_some());
        let quote =
            quote.map(|quote| if is_passage { format!("“{quote}”") } else { quote.into_owned() });
        let mut notes: Vec<_> = match (result.reason, quote) {
            (Some(reason), Some(quote)) => vec![format!("{} ({quote})", reason.explain())],
            (Some(reason), None)
                if evidence.is_some() || reason != recount_method::Reason::NoEvidence =>
            {
                vec![reason.explain().to_owned()]
            }
            (_, quote) => quote.into_iter().collect(),
        };
        if self.verbose || is_passage || result.reason.is_some_and(|reason| reason.is_unread()) {
            notes.extend(evidence.and_then(|item| item.url.clone()));
        }
        if self.verbose
            && result.state != State::NotApplicable
            && result.earned < result.points * 1000
        {
            notes.push(format!("To earn it: {}", check.advice));
        }
        notes
    }
}

/// Earned, then failed, then the rest.
fn bar(sums: &BudgetResult) -> String {
    let cells = |thousandths: u32| {
        (thousandths * BAR).checked_div(sums.applicable * 1000).unwrap_or(0) as usize
    };
    let (earned, failed) = (cells(sums.earned), cells(sums.failed * 1000));
    let rest = (BAR as usize).saturating_sub(earned + failed);
    [(GOOD, "█", earned), (BAD, "✗", failed), (FAINT, "·", rest)]
        .map(|(style, cell, n)| paint(style, &cell.repeat(n)))
        .concat()
}
