//! Searches a whole page: the passages to keep, and the ones that nearly counted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::matcher::{Hit, Miss, Rule};
use crate::passage::is_code;
use crate::reading::Reading;
use crate::{Matcher, Page, Passage, PhraseMatch, PhraseOutcome, Setting};

/// A sentence longer than this is harder to read than a plainer wording.
const LONG_BYTES: usize = 260;
const STOPPED_HANDICAP: i32 = 60;

/// For each check and verdict that a line shows, the first rule that finds it and its margin.
type Findings<'a> = BTreeMap<(&'a str, PhraseOutcome), (usize, Option<i32>)>;

/// The passage that came nearest to meeting a check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NearMiss {
    pub check: String,
    pub rule: String,
    pub passage: Passage,
    /// One sentence: what the passage lacks, or what stopped it.
    pub why: String,
    /// The margin that the rule's weights give it, if it has any. Zero or less fell short by that
    /// much; more was stopped for the reason given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closeness: Option<i32>,
}

/// Lower is more convincing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    rule: usize,
    margin: Reverse<Option<i32>>,
    is_long: bool,
    wording: Option<usize>,
    checks_served: Reverse<usize>,
    line: usize,
}

/// Higher is nearer to a match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    /// The margin, less a handicap for a line that something else stopped.
    weighed: Option<i32>,
    only_stopped: bool,
    topics: usize,
    rule: Reverse<usize>,
}

/// One line of a page among some of its neighbours.
pub(crate) struct Focus<'a> {
    matcher: &'a Matcher,
    setting: Option<&'a Setting>,
    pub(crate) reading: Reading<'a>,
    pub(crate) at: usize,
}

impl<'a> Focus<'a> {
    fn among(
        matcher: &'a Matcher,
        page: &'a Page,
        setting: Option<&'a Setting>,
        line: usize,
        lines: &[usize],
    ) -> Self {
        let texts = lines.iter().map(|&other| page.text(other));
        let reading = Reading::new(&matcher.grammar, page.heading(line), texts);
        Self { matcher, setting, reading, at: lines.partition_point(|&other| other < line) }
    }

    pub(crate) fn judge(&self, rule: &'a Rule) -> Result<Hit, Miss<'a>> {
        let hit = self.matcher.judge(rule, &self.reading, self.at)?;
        self.matcher.objection(rule, self.setting).map_or(Ok(hit), |why| Err(Miss::Vetoed(why)))
    }

    fn findings(&self) -> Findings<'a> {
        let mut findings = BTreeMap::new();
        for (index, rule) in self.matcher.rules.iter().enumerate() {
            if let Ok(hit) = self.judge(rule) {
                findings.entry((rule.check.as_str(), hit.outcome)).or_insert((index, hit.margin));
            }
        }
        findings
    }
}

impl Matcher {
    /// What a receipt keeps: the best passage for each check and verdict, in page order, leaving
    /// out the matches that are `rejected`.
    pub fn keep(
        &self,
        page: &Page,
        rejected: &dyn Fn(&Passage, &PhraseMatch) -> bool,
    ) -> Vec<Passage> {
        let mut best: BTreeMap<(&str, PhraseOutcome), (Rank, Passage)> = BTreeMap::new();
        let settings = self.survey(page);
        for (line, focus) in self.prose(page, &settings) {
            let findings = focus.findings();
            let mut shown = None;
            for (&(check, verdict), &(rule, margin)) in &findings {
                let rank = Rank {
                    rule,
                    margin: Reverse(margin),
                    is_long: page.text(line).len() > LONG_BYTES,
                    wording: self.rules[rule].wording(focus.reading.line(focus.at)),
                    checks_served: Reverse(findings.len()),
                    line,
                };
                if best.get(&(check, verdict)).is_some_and(|(other, _)| *other < rank) {
                    continue;
                }
                let (passage, matches) = shown.get_or_insert_with(|| {
                    let passage = self.shortest_passage(page, focus.setting, line, &findings);
                    let matches = self.matches(&passage);
                    (passage, matches)
                });
                let same = |found: &&PhraseMatch| found.check == check && found.verdict == verdict;
                if matches.iter().find(same).is_some_and(|found| !rejected(passage, found)) {
                    best.insert((check, verdict), (rank, passage.clone()));
                }
            }
        }
        let in_order: BTreeMap<usize, Passage> =
            best.into_values().map(|(rank, passage)| (rank.line, passage)).collect();
        let mut kept: Vec<Passage> = Vec::new();
        for passage in in_order.into_values() {
            if !kept.contains(&passage) {
                kept.push(passage);
            }
        }
        kept
    }

    /// For each check that the page does not match, the nearest passage and why it does not count.
    /// A check on whose subject the page says nothing is left out.
    pub fn near_misses(&self, page: &Page) -> Vec<NearMiss> {
        let kept = self.keep(page, &|_, _| false);
        let matched: BTreeSet<String> = kept
            .iter()
            .flat_map(|passage| self.matches(passage))
            .map(|found| found.check)
            .collect();
        let mut nearest = BTreeMap::new();
        let settings = self.survey(page);
        for (line, focus) in self.prose(page, &settings) {
            let sentence = focus.reading.line(focus.at);
            for (index, rule) in
                self.rules.iter().enumerate().filter(|(_, rule)| !matched.contains(&rule.check))
            {
                let Err(miss) = focus.judge(rule) else { continue };
                let topics = self.topics.get(&rule.check).map_or(&[][..], Vec::as_slice);
                let is_said = miss != Miss::Unsaid;
                let margin = is_said.then(|| self.margin(rule, &focus.reading, focus.at)).flatten();
                let is_weighed = matches!(miss, Miss::Unconvincing(_));
                let nearness = Nearness {
                    weighed: margin.map(|it| if is_weighed { it } else { it - STOPPED_HANDICAP }),
                    only_stopped: matches!(miss, Miss::Negated | Miss::Vetoed(_)),
                    topics: topics.iter().filter(|&&topic| sentence.has(topic)).count(),
                    rule: Reverse(index),
                };
                let on_subject = topics.first().is_some_and(|&subject| sentence.has(subject));
                if (on_subject || nearness.only_stopped || is_weighed)
                    && nearest.get(&rule.check).is_none_or(|(other, _)| *other < nearness)
                {
                    nearest.insert(&rule.check, (nearness, (rule, line, miss, margin)));
                }
            }
        }
        let describe = |(_, (rule, line, miss, closeness)): (_, (&Rule, _, _, _))| NearMiss {
            check: rule.check.clone(),
            rule: rule.id.clone(),
            passage: page.passage(&page.context(line).essential),
            why: explain(rule, miss),
            closeness,
        };
        nearest.into_values().map(describe).collect()
    }

    /// One rule's first verdict on a page, or why it has none.
    pub(crate) fn try_rule(&self, page: &Page, index: usize) -> Result<PhraseOutcome, String> {
        let (rule, mut nearest) = (&self.rules[index], Miss::Unsaid);
        let settings = self.survey(page);
        for (_, focus) in self.prose(page, &settings) {
            match focus.judge(rule) {
                Ok(hit) => return Ok(hit.outcome),
                Err(miss) => nearest = nearest.max(miss),
            }
        }
        Err(explain(rule, nearest))
    }

    /// Each line that can state something, in its whole context.
    pub(crate) fn prose<'a>(
        &'a self,
        page: &'a Page,
        settings: &'a [Setting],
    ) -> impl Iterator<Item = (usize, Focus<'a>)> {
        let lines = (0..page.line_count())
            .filter(|&line| !is_code(page.text(line)) && page.text(line).contains(' '));
        lines.map(|line| {
            (line, Focus::among(self, page, settings.get(line), line, &page.context(line).whole()))
        })
    }

    /// The line with as few of its neighbours as leave its findings the same, and no weaker.
    fn shortest_passage(
        &self,
        page: &Page,
        setting: Option<&Setting>,
        line: usize,
        findings: &Findings,
    ) -> Passage {
        let mut context = page.context(line);
        let mut lines = context.whole();
        context.after.reverse();
        for furthest_first in [context.after, context.before] {
            for spare in furthest_first {
                let fewer: Vec<usize> =
                    lines.iter().copied().filter(|&other| other != spare).collect();
                let left = Focus::among(self, page, setting, line, &fewer).findings();
                let holds = |(key, (rule, margin)): (_, &(usize, Option<i32>))| {
                    left.get(key).is_some_and(|now| now.0 == *rule && now.1 >= *margin)
                };
                if left.len() != findings.len() || !findings.iter().all(holds) {
                    break;
                }
                lines = fewer;
            }
        }
        let line = Some(lines.partition_point(|&other| other < line) as u32);
        let setting = setting.map(|setting| Setting { line, ..setting.clone() });
        Passage { setting, ..page.passage(&lines) }
    }
}

/// Only what the rules did is certain. A person may well read the sentence otherwise.
fn explain(rule: &Rule, miss: Miss) -> String {
    let means = &rule.means;
    match miss {
        Miss::Unsaid => format!("The rules know none of its wording as saying that {means}."),
        Miss::Unconvincing(_) => format!("The rules are not sure that it says that {means}."),
        Miss::Lacks(what) => format!("The rules did not find {what}."),
        Miss::Negated => "The rules read it as negated.".to_owned(),
        Miss::Vetoed(why) => format!("The rules set it aside, as they judge that {why}."),
    }
}
