//! What weights can name in a sentence and around it.
//!
//! | Written | The sentence has |
//! |---|---|
//! | `revok` | a word with this stem |
//! | `@approve`, `!approve` | an entry of that vocabulary, affirmed or negated |
//! | `a_b` | the word `b` straight after `a` |
//! | `@a>@b` | `b` shortly after `a` |
//! | `@a&@b` | both, anywhere |
//! | `above=@a`, `near=@a` | `a` in the heading or opening line above it, or in a neighbour |
//! | `twice=@a` | `a` twice, counting the items that follow |

use std::ops::Range;

use recount_patterns::{Compiler, Pattern};

use super::ReaderRules;
use crate::matcher::in_place;
use crate::reading::Reading;
use crate::scan::Scan;
use crate::{RuleError, Within};

/// How many words may stand between the two concepts of `@a>@b`.
const SHORTLY: usize = 3;
/// Pairs grow with the square of this. No sentence that a person wrote has more.
const MOST_MENTIONS: usize = 96;

/// FNV-1a, so that a feature is looked up without spelling it out.
pub(super) fn key_of(parts: &[&str]) -> u64 {
    let mut key = 0xCBF2_9CE4_8422_2325;
    for part in parts {
        for &byte in part.as_bytes() {
            key = (key ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        }
    }
    key
}

struct Concept {
    pattern: Pattern,
    affirmed: String,
    negated: String,
}

pub(crate) struct Concepts {
    own: Vec<Concept>,
    context: Vec<Concept>,
}

impl Concepts {
    pub(super) fn new(rules: &ReaderRules, compiler: &mut Compiler) -> Result<Self, RuleError> {
        let mut concept = |name: &String| {
            let (affirmed, negated) = (format!("@{name}"), format!("!{name}"));
            let pattern = compiler.pattern(&affirmed).map_err(in_place("[reader]"))?;
            Ok(Concept { pattern, affirmed, negated })
        };
        Ok(Self {
            own: rules.concepts.iter().map(&mut concept).collect::<Result<_, _>>()?,
            context: rules.context.iter().map(&mut concept).collect::<Result<_, _>>()?,
        })
    }

    /// Visits each feature of line `at`: the parts of its name, and the words that it stands for.
    pub(crate) fn visit(
        &self,
        reading: &Reading,
        at: usize,
        mut visit: impl FnMut(&[&str], [Range<usize>; 2]),
    ) {
        let line = reading.line(at);
        let mut previous = "";
        for (index, stem) in line.stems().enumerate() {
            if !stem.is_empty() {
                visit(&[stem], [index..index + 1, 0..0]);
                if !previous.is_empty() {
                    visit(&[previous, "_", stem], [index - 1..index + 1, 0..0]);
                }
            }
            previous = stem;
        }
        let mentions = self.mentions(line);
        for (index, (first, name)) in mentions.iter().enumerate() {
            visit(&[name], [first.clone(), 0..0]);
            for (second, other) in
                mentions[index + 1..].iter().filter(|(it, _)| it.start >= first.end)
            {
                let words = || [first.clone(), second.clone()];
                if second.start - first.end <= SHORTLY {
                    visit(&[name, ">", other], words());
                }
                let (low, high) = if name <= other { (name, other) } else { (other, name) };
                visit(&[low, "&", high], words());
            }
        }
        for Concept { pattern, affirmed, .. } in &self.context {
            let mut note = |place, holds: bool| {
                if holds {
                    visit(&[place, affirmed], [0..0, 0..0]);
                }
            };
            note("above=", reading.within(Within::Above, at).any(|scan| scan.has(*pattern)));
            note("near=", reading.others(at).any(|scan| scan.has(*pattern)));
            let listed = reading.within(Within::List, at).map(|scan| scan.count(*pattern));
            note("twice=", listed.sum::<u32>() >= 2);
        }
    }

    /// Each concept in the sentence, in order.
    fn mentions(&self, line: &Scan) -> Vec<(Range<usize>, &str)> {
        let (mut mentions, negated) = (Vec::with_capacity(MOST_MENTIONS / 3), line.negated());
        for concept in &self.own {
            line.each_place(concept.pattern, |words| {
                let is_negated = negated & 1 << words.start != 0;
                let name = if is_negated { &concept.negated } else { &concept.affirmed };
                mentions.push((words, name.as_str()));
            });
        }
        mentions.sort_by_key(|(words, _)| words.start);
        mentions.truncate(MOST_MENTIONS);
        mentions
    }
}

/// The features of one line, each once.
pub(crate) struct Features {
    pub(super) keys: Vec<u64>,
    pub(super) words: u32,
}

impl Features {
    pub(crate) fn new(concepts: &Concepts, reading: &Reading, at: usize) -> Self {
        let mut keys = Vec::with_capacity(256);
        concepts.visit(reading, at, |name, _| keys.push(key_of(name)));
        keys.sort_unstable();
        keys.dedup();
        Self { keys, words: reading.line(at).word_count() }
    }
}
