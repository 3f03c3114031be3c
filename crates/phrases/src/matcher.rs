//! Judges one passage by the phrase rules.

use std::collections::{BTreeMap, BTreeSet};

use recount_base::text::CharSet;
use recount_patterns::{Compiler, Pattern, PatternError};
use serde::{Deserialize, Serialize};

use crate::duration::HOUR;
use crate::lexicon::Lexicon;
use crate::passage::is_code;
use crate::reader::Reader;
use crate::reading::Reading;
use crate::scan::{Grammar, Scan};
use crate::sentences::sentences;
use crate::{Grounds, Passage, PhraseRule, PhraseRules, RuleError, Setting, Within};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PhraseOutcome {
    Met,
    /// The passage states a lifetime of zero, or one over the rule's limit.
    Contradicted,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PhraseMatch {
    pub check: String,
    pub rule: String,
    pub verdict: PhraseOutcome,
}

/// Phrase rules, ready to run.
pub struct Matcher {
    pub(crate) grammar: Grammar,
    pub(crate) rules: Vec<Rule>,
    /// For each check, its topics.
    pub(crate) topics: BTreeMap<String, Vec<Pattern>>,
    vetoes: Vec<Veto>,
    pub(crate) reader: Option<Reader>,
}

pub(crate) struct Rule {
    pub(crate) id: String,
    pub(crate) check: String,
    pub(crate) means: String,
    says: Vec<Pattern>,
    needs: Vec<Need>,
    unless: Vec<usize>,
    /// The name of its weights, and their place among the reader's.
    pub(crate) weights: Option<(String, usize)>,
    max_hours: Option<u32>,
    up_to_hours: Option<u32>,
}

struct Need {
    what: String,
    within: Within,
    any: Pattern,
    at_least: u32,
}

struct Veto {
    means: String,
    sentence: Pattern,
    above: Pattern,
    nearby: Option<Pattern>,
    except: Pattern,
}

/// Why a rule does not match a sentence, from the furthest miss to the nearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Miss<'a> {
    Unsaid,
    Lacks(&'a str),
    /// The weights gave it this margin, which is not above zero.
    Unconvincing(i32),
    Negated,
    Vetoed(&'a str),
}

/// What a rule finds in a sentence. A rule without weights has no margin.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub(crate) outcome: PhraseOutcome,
    pub(crate) margin: Option<i32>,
}

impl Matcher {
    pub fn new(rules: &PhraseRules) -> Result<Self, RuleError> {
        let invisible = rules.invisible.as_ref().unwrap_or(CharSet::first_invisible());
        let mut lexicon = Lexicon::new(invisible.clone());
        let mut compiler = Compiler::new(&rules.words, &mut lexicon);
        let negation = compiler.pattern("@negation").map_err(in_place("[words]"))?;
        let clause_break = compiler.pattern("@clause-break").map_err(in_place("[words]"))?;
        let mut vetoes = Vec::new();
        for (name, veto) in &rules.vetoes {
            let place = format!("the veto {name:?}");
            let mut any_of = |patterns| compiler.any_of(patterns).map_err(in_place(&place));
            vetoes.push(Veto {
                means: veto.means.clone(),
                sentence: any_of(&veto.sentence)?,
                above: any_of(&veto.above)?,
                nearby: Some(any_of(&veto.nearby)?).filter(|_| !veto.nearby.is_empty()),
                except: any_of(&veto.except)?,
            });
        }
        let mut topics = BTreeMap::new();
        for (check, patterns) in &rules.topics {
            let place = format!("the topics of {check:?}");
            topics.insert(check.clone(), each_of(patterns, &mut compiler, &place)?);
        }
        let mut ids = BTreeSet::new();
        let mut compiled = Vec::new();
        for rule in &rules.rules {
            if !ids.insert(&rule.id) {
                let problem = "is defined twice; give each rule its own id".into();
                return Err(RuleError::Rule { rule: rule.id.clone(), problem });
            }
            compiled.push(Rule::new(rule, rules, &mut compiler)?);
        }
        let reader = rules.reader.as_ref().map(|it| Reader::new(it, &mut compiler)).transpose()?;
        let grammar = Grammar { patterns: compiler.finish(), lexicon, negation, clause_break };
        Ok(Self { grammar, rules: compiled, topics, vetoes, reader })
    }

    /// What the passage shows by itself: for each check and verdict, the first rule that finds it.
    pub fn matches(&self, passage: &Passage) -> Vec<PhraseMatch> {
        let (reading, claims) = self.reading_of(passage);
        let setting = passage.setting.as_ref();
        let mut found: Vec<PhraseMatch> = Vec::new();
        for rule in self.rules.iter().filter(|rule| self.objection(rule, setting).is_none()) {
            let is_met =
                |it: &PhraseMatch| it.verdict == PhraseOutcome::Met && it.check == rule.check;
            // Only a rule with a limit can add a contradiction to that.
            if rule.max_hours.is_none() && found.iter().any(is_met) {
                continue;
            }
            for hit in claims.iter().filter_map(|&at| self.judge(rule, &reading, at).ok()) {
                let verdict = hit.outcome;
                if !found.iter().any(|other| other.check == rule.check && other.verdict == verdict)
                {
                    found.push(PhraseMatch {
                        check: rule.check.clone(),
                        rule: rule.id.clone(),
                        verdict,
                    });
                }
            }
        }
        found
    }

    /// The margin and the words behind a match. A rule without weights has none: it is all words.
    pub fn grounds(&self, passage: &Passage, found: &PhraseMatch) -> Option<Grounds> {
        let (reader, (reading, claims)) = (self.reader.as_ref()?, self.reading_of(passage));
        let rule = self.rules.iter().find(|rule| rule.id == found.rule)?;
        let at = claims.into_iter().find(|&at| self.judge(rule, &reading, at).is_ok())?;
        Some(reader.weights[rule.weights.as_ref()?.1].grounds(&reader.concepts, &reading, at))
    }

    /// How many of the manual's example sentences a page's passages repeat, if they are several.
    pub fn copied_examples(&self, passages: &[Passage]) -> Option<u32> {
        self.reader.as_ref()?.copied(passages)
    }

    /// A passage, and those of its lines that may state something.
    fn reading_of<'a>(&'a self, passage: &'a Passage) -> (Reading<'a>, Vec<usize>) {
        let (grammar, Passage { heading, text, setting }) = (&self.grammar, passage);
        let only = setting.as_ref().filter(|_| self.reader.is_some()).and_then(|it| it.line);
        let reading = match only {
            Some(_) => Reading::new(grammar, heading, text.split('\n')),
            None => Reading::new(grammar, heading, sentences(text)),
        };
        let may_state =
            |&at: &usize| only.is_none_or(|line| line as usize == at) && !is_code(reading.text(at));
        let claims = (0..reading.line_count()).filter(may_state).collect();
        (reading, claims)
    }

    /// Why the rule finds nothing in this setting, worded to follow "because".
    pub(crate) fn objection(&self, rule: &Rule, setting: Option<&Setting>) -> Option<&str> {
        self.reader.as_ref()?.objection(setting?, &rule.check)
    }

    /// The margin that the rule's weights give line `at`, if it has weights.
    pub(crate) fn margin(&self, rule: &Rule, reading: &Reading, at: usize) -> Option<i32> {
        let (reader, (_, place)) = (self.reader.as_ref()?, rule.weights.as_ref()?);
        Some(reader.weights[*place].margin(reading.features(&reader.concepts, at)))
    }

    /// Judges line `at` of a passage, with the other lines as its context.
    pub(crate) fn judge<'a>(
        &'a self,
        rule: &'a Rule,
        reading: &Reading,
        at: usize,
    ) -> Result<Hit, Miss<'a>> {
        let sentence = reading.line(at);
        if !rule.says.iter().any(|&pattern| sentence.has(pattern)) {
            return Err(Miss::Unsaid);
        }
        if let Some(need) = rule.needs.iter().find(|need| !need.is_met(reading, at)) {
            return Err(Miss::Lacks(&need.what));
        }
        let wording = rule.wording(sentence).ok_or(Miss::Negated)?;
        if let Some(veto) = rule
            .unless
            .iter()
            .map(|&index| &self.vetoes[index])
            .find(|veto| veto.stops(reading, at))
        {
            return Err(Miss::Vetoed(&veto.means));
        }
        let outcome = match rule.max_hours.or(rule.up_to_hours) {
            None => PhraseOutcome::Met,
            Some(hours) => match sentence.duration_in(rule.says[wording]) {
                Some(length) if (1..=u64::from(hours) * HOUR).contains(&length) => {
                    PhraseOutcome::Met
                }
                Some(_) if rule.max_hours.is_some() => PhraseOutcome::Contradicted,
                _ => return Err(Miss::Lacks("a short enough length of time")),
            },
        };
        match self.margin(rule, reading, at) {
            Some(margin @ ..=0) => Err(Miss::Unconvincing(margin)),
            margin => Ok(Hit { outcome, margin }),
        }
    }
}

pub(crate) fn each_of(
    patterns: &[String],
    compiler: &mut Compiler,
    place: &str,
) -> Result<Vec<Pattern>, RuleError> {
    patterns.iter().map(|pattern| compiler.pattern(pattern).map_err(in_place(place))).collect()
}

pub(crate) fn in_place(place: &str) -> impl FnOnce(PatternError) -> RuleError {
    move |error| RuleError::Pattern { place: place.to_owned(), error }
}

impl Rule {
    /// Which of the rule's patterns is the first that the sentence affirms.
    pub(crate) fn wording(&self, sentence: &Scan) -> Option<usize> {
        self.says.iter().position(|&pattern| sentence.affirms(pattern))
    }

    fn new(
        rule: &PhraseRule,
        all: &PhraseRules,
        compiler: &mut Compiler,
    ) -> Result<Self, RuleError> {
        let place = format!("the phrase rule {:?}", rule.id);
        let veto_index = |name: &String| {
            all.vetoes.keys().position(|known| known == name).ok_or_else(|| RuleError::Rule {
                rule: rule.id.clone(),
                problem: format!("names the veto {name:?}, which [vetoes] lacks"),
            })
        };
        let weights = |name: &String| {
            let mut known = all.reader.iter().flat_map(|reader| reader.weights.keys());
            let place = known.position(|known| known == name).ok_or_else(|| RuleError::Rule {
                rule: rule.id.clone(),
                problem: format!("names the weights {name:?}, which [reader.weights] lacks"),
            })?;
            Ok((name.clone(), place))
        };
        let mut needs = Vec::new();
        for need in &rule.needs {
            needs.push(Need {
                what: need.what.clone(),
                within: need.within,
                any: compiler.any_of(&need.any).map_err(in_place(&place))?,
                at_least: need.at_least.unwrap_or(1),
            });
        }
        Ok(Self {
            id: rule.id.clone(),
            check: rule.check.clone(),
            means: rule.means.clone(),
            says: each_of(&rule.says, compiler, &place)?,
            needs,
            unless: rule.unless.iter().map(veto_index).collect::<Result<_, _>>()?,
            weights: rule.weights.as_ref().map(weights).transpose()?,
            max_hours: rule.max_hours,
            up_to_hours: rule.up_to_hours,
        })
    }
}

impl Need {
    fn is_met(&self, reading: &Reading, at: usize) -> bool {
        let mut count = 0;
        reading.within(self.within, at).any(|scan| {
            count += scan.count(self.any);
            count >= self.at_least
        })
    }
}

impl Veto {
    fn stops(&self, reading: &Reading, at: usize) -> bool {
        let sentence = reading.line(at);
        !sentence.has(self.except)
            && (sentence.has(self.sentence)
                || reading.above(at).any(|scan| scan.has(self.above))
                || self
                    .nearby
                    .is_some_and(|nearby| reading.neighbours(at).any(|scan| scan.has(nearby))))
    }
}
