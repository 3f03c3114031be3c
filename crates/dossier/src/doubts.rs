//! The passages on which a person's reading is most likely to change a score.

use recount_method::edition::{Basis, Check};
use recount_method::{CheckId, ProviderId, Rulebook, State};
use recount_phrases::{Page, Passage, Subject};
use serde::Serialize;

use crate::Dossier;
use crate::entry::{Entry, MAX_TEXT, MIN_QUOTE};

/// Half the margin of a sentence that the reader was trained on.
const CLEAR_MARGIN: i32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DoubtKind {
    /// It earns the points now.
    Credit,
    NearMiss,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Doubt {
    pub provider: ProviderId,
    pub kind: DoubtKind,
    pub check: CheckId,
    pub points: u32,
    /// Absent for a package's README.
    pub url: Option<String>,
    pub passage: Passage,
    /// The sentence that an `[[accept]]` or a `[[reject]]` would hold.
    pub quote: String,
    pub why: String,
    /// How far the reader was from deciding the other way, if it can tell.
    pub distance: Option<u32>,
}

impl Doubt {
    /// The most points first, and then the closest call.
    pub fn order(&self) -> impl Ord + use<> {
        (std::cmp::Reverse(self.points), self.distance.unwrap_or(u32::MAX), self.kind)
    }

    fn is_decided(&self, entry: &Entry) -> bool {
        let accepted = entry.accept.iter().map(|it| (it.check.as_str(), &it.passage));
        let mut decided =
            accepted.chain(entry.reject.iter().map(|it| (it.check.as_str(), &it.passage)));
        decided.any(|(check, quote)| check == self.check.as_str() && self.passage.contains(quote))
    }
}

/// At most one for each scored check. `pages` are those that the dossier's receipts were made from.
pub fn doubts(
    rulebook: &Rulebook,
    dossier: &Dossier,
    pages: &[(Option<String>, Page)],
) -> Vec<Doubt> {
    let (method, entry) = (rulebook.method(), &dossier.collection.entry);
    let misses: Vec<_> = pages
        .iter()
        .flat_map(|(url, page)| {
            rulebook.matcher().near_misses(page).into_iter().map(move |miss| (url, miss))
        })
        .collect();
    let doubt = |check: &Check, kind, url: Option<&str>, passage: &Passage, why, distance| {
        let line = passage.setting.as_ref().and_then(|setting| setting.line);
        let line = line.and_then(|line| passage.text.lines().nth(line as usize));
        let quote = line.filter(|line| line.chars().count() >= MIN_QUOTE).unwrap_or(&passage.text);
        let doubt = Doubt {
            provider: entry.id.clone(),
            kind,
            check: check.id.clone(),
            points: check.points,
            url: url.map(str::to_owned),
            passage: passage.clone(),
            quote: quote.to_owned(),
            why,
            distance,
        };
        let can_be_written = quote.chars().count() >= MIN_QUOTE && quote.len() <= MAX_TEXT;
        (can_be_written && !doubt.is_decided(entry)).then_some(doubt)
    };
    let of_check = |check: &Check| match dossier.assessment.checks.get(&check.id)?.state {
        State::Unknown => {
            let own = misses.iter().filter(|(_, miss)| miss.check == check.id.as_str());
            own.filter_map(|(url, miss)| {
                let distance = miss.closeness.map(|margin| margin.min(0).unsigned_abs());
                doubt(
                    check,
                    DoubtKind::NearMiss,
                    url.as_deref(),
                    &miss.passage,
                    miss.why.clone(),
                    distance,
                )
            })
            .min_by_key(Doubt::order)
        }
        State::Documented => {
            let (url, passage, margin) = doubtful_credit(rulebook, dossier, check)?;
            let why = match margin < CLEAR_MARGIN {
                true => "The reader passed it only narrowly.",
                false => "The rules found no sign that its page is about the MCP server.",
            };
            doubt(
                check,
                DoubtKind::Credit,
                url,
                passage,
                why.to_owned(),
                Some(margin.unsigned_abs()),
            )
        }
        _ => None,
    };
    let scored = method
        .checks(entry.cohort)
        .filter(|(control, check)| !control.advanced && check.basis == Basis::Documentation);
    scored.filter_map(|(_, check)| of_check(check)).collect()
}

/// The best passage behind a credit with its margin, unless anything behind it is beyond doubt.
fn doubtful_credit<'a>(
    rulebook: &Rulebook,
    dossier: &'a Dossier,
    check: &Check,
) -> Option<(Option<&'a str>, &'a Passage, i32)> {
    let mut backing =
        dossier.evidence.iter().filter(|it| it.check == check.id && it.state.is_known());
    if backing.any(|evidence| evidence.rule.is_none()) {
        return None;
    }
    let (matcher, collection) = (rulebook.matcher(), &dossier.collection);
    let mut best = None;
    for (_, url, outcome) in collection.receipts.pages() {
        for passage in outcome.content().iter().flat_map(|reading| &reading.passages) {
            let mut matches = matcher.matches(passage).into_iter();
            let Some(found) = matches
                .find(|it| it.check == check.id.as_str() && !collection.entry.rejects(passage, it))
            else {
                continue;
            };
            let margin = matcher.grounds(passage, &found).map_or(CLEAR_MARGIN, |it| it.margin);
            let names_mcp =
                passage.setting.as_ref().is_none_or(|it| it.about <= Subject::McpSection);
            if names_mcp && margin >= CLEAR_MARGIN {
                return None;
            }
            if best.is_none_or(|(_, _, known)| known < margin) {
                best = Some((url, passage, margin));
            }
        }
    }
    best
}
