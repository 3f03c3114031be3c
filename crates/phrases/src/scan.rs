//! One sentence of a page under the rules' patterns, with its negations and durations.

use std::cell::OnceCell;
use std::ops::Range;

use recount_patterns::{Key, Pattern, Sentence, Use};

use crate::lexicon::Lexicon;
use crate::tokens::{Shape, Token, Tokens, stem};

/// A set of a sentence's words: bit `n` is word `n`.
type Words = u128;

const MOST_WORDS: usize = Words::BITS as usize - 1;
/// How many words after it a negation reaches, unless its clause ends first.
const NEGATION_REACH: u8 = 5;

pub(crate) struct Grammar {
    pub(crate) patterns: recount_patterns::Grammar,
    pub(crate) lexicon: Lexicon,
    pub(crate) negation: Pattern,
    pub(crate) clause_break: Pattern,
}

pub(crate) struct Scan<'a> {
    grammar: &'a Grammar,
    tokens: Tokens<'a>,
    sentence: Sentence<'a>,
    /// Where each duration stands, and its milliseconds.
    durations: Vec<(Words, u64)>,
    /// The words that are part of a name in code.
    code: Words,
    /// Most sentences say nothing that could be negated.
    negation: OnceCell<Negation>,
}

struct Negation {
    words: Words,
    reach: Words,
}

/// Each token with the keys of its spelling and its stem.
struct Keyed<'a>(Vec<(&'a Token, [Option<Key>; 2])>);

impl recount_patterns::Tokens for Keyed<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn keys(&self, at: usize) -> impl Iterator<Item = Key> {
        let (token, [mut word, mut stem]) = self.0[at];
        let mut shapes = token.shapes();
        std::iter::from_fn(move || word.take().or_else(|| stem.take()).or_else(|| shapes.next()))
    }
}

impl<'a> Scan<'a> {
    pub(crate) fn new(grammar: &'a Grammar, text: &str) -> Self {
        let tokens = Tokens::new(text, &grammar.lexicon.invisible);
        let list = &tokens.list[..tokens.list.len().min(MOST_WORDS)];
        let (mut sentence, mut durations, mut code) = (Sentence::default(), Vec::new(), 0);
        for (at, token) in list.iter().enumerate() {
            if token.is(Shape::Code) {
                code |= 1 << at;
            }
            if let Some(length) = token.length {
                durations.push((1 << at, length));
            }
        }
        let keyed = list.iter().map(|token| (token, grammar.lexicon.keys(tokens.word(token))));
        grammar.patterns.read(&Keyed(keyed.collect()), &mut sentence);
        Self { grammar, tokens, sentence, durations, code, negation: OnceCell::new() }
    }

    fn negation(&self) -> &Negation {
        self.negation.get_or_init(|| {
            // The "no" of `--no-write` is part of a name.
            let words = self.last_words(self.grammar.negation) & !self.code;
            let breaks = if words == 0 { 0 } else { self.last_words(self.grammar.clause_break) };
            let reach = (1..NEGATION_REACH).fold(words << 1, |it, _| it | (it & !breaks) << 1);
            Negation { words, reach }
        })
    }

    /// Each token in lower case. An address or a duration is empty.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.tokens.list.iter().take(MOST_WORDS).map(|token| self.tokens.word(token))
    }

    /// The stem of each token that is a plain word, and for any other nothing.
    pub(crate) fn stems(&self) -> impl Iterator<Item = &str> {
        let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase());
        self.spellings().map(move |word| if is_plain(word) { stem(word) } else { "" })
    }

    /// How many tokens are not marks.
    pub(crate) fn word_count(&self) -> u32 {
        self.spellings().filter(|word| !matches!(*word, "," | ":" | ";" | "?" | ">")).count() as u32
    }

    pub(crate) fn places(&self, pattern: Pattern) -> Vec<Range<usize>> {
        self.sentence.matches(pattern)
    }

    pub(crate) fn each_place(&self, pattern: Pattern, visit: impl FnMut(Range<usize>)) {
        self.sentence.each_match(pattern, visit);
    }

    /// How many words outside code belong to a match of any of the patterns.
    pub(crate) fn covered_by(&self, patterns: &[Pattern]) -> u32 {
        let places = patterns.iter().flat_map(|&pattern| self.places(pattern)).flatten();
        (places.fold(0, |words: Words, at| words | 1 << at) & !self.code).count_ones()
    }

    /// The words that a negation reaches.
    pub(crate) fn negated(&self) -> Words {
        self.negation().reach
    }

    /// Whether the pattern occurs, negated or not.
    pub(crate) fn has(&self, pattern: Pattern) -> bool {
        self.sentence.has(pattern)
    }

    pub(crate) fn count(&self, pattern: Pattern) -> u32 {
        self.last_words(pattern).count_ones()
    }

    /// Whether the pattern occurs with no negation before or inside it, other than those it spells.
    pub(crate) fn affirms(&self, pattern: Pattern) -> bool {
        self.has(pattern) && self.affirms_without(pattern, 0)
    }

    /// The first duration with which the sentence affirms the pattern, in milliseconds.
    pub(crate) fn duration_in(&self, pattern: Pattern) -> Option<u64> {
        let all = self.durations.iter().fold(0, |all, (word, _)| all | word);
        let found = self.durations.iter().find(|(it, _)| self.affirms_without(pattern, all & !it));
        found.map(|(_, length)| *length)
    }

    fn affirms_without(&self, pattern: Pattern, unusable: Words) -> bool {
        let negation = self.negation();
        if negation.words | unusable == 0 {
            return self.has(pattern);
        }
        self.sentence.has_where(pattern, &|used, at| {
            let barred = match used {
                Use::Start => negation.reach,
                Use::Skip => negation.words,
                Use::Take => unusable,
            };
            barred & 1 << at == 0
        })
    }

    fn last_words(&self, pattern: Pattern) -> Words {
        let mut words = 0;
        self.each_place(pattern, |found| words |= 1 << (found.end - 1));
        words
    }
}
