//! One sentence as a grammar reads it, and the questions that it answers.

use std::cell::RefCell;
use std::ops::Range;

use crate::bits::Bits;
use crate::grammar::{Meaning, Node, extend_phrase};
use crate::search::{Scratch, Search, Span};
use crate::{Grammar, Key, Pattern, Use};

const USUAL_TOKENS: usize = 48;

/// A sentence, split by its reader.
pub trait Tokens {
    fn count(&self) -> usize;

    /// Every key under which a token is looked up: its spelling, and perhaps its stem and shapes.
    fn keys(&self, at: usize) -> impl Iterator<Item = Key>;

    /// Any other token is a symbol, which patterns step over unless they name it.
    fn is_word(&self, _at: usize) -> bool {
        true
    }

    /// The key of this token and the next as one word, if they may be one.
    fn joined_key(&self, _at: usize) -> Option<Key> {
        None
    }
}

/// A phrase of the grammar at tokens `start..end`.
pub(crate) struct Hit<'g> {
    pub(crate) span: Span,
    pub(crate) meaning: &'g Meaning,
}

/// What [`Grammar::read`] found. Reading the next sentence into it saves allocations.
///
/// Ask it only about the patterns of the grammar that read it.
#[derive(Default)]
pub struct Sentence<'g> {
    pub(crate) nodes: &'g [Node],
    /// For each token, and for the end, how many words come before it.
    pub(crate) words_before: Vec<u32>,
    /// In order of their starts.
    pub(crate) hits: Vec<Hit<'g>>,
    /// No other pattern can occur.
    pub(crate) possible: Bits,
    scratch: RefCell<Scratch>,
}

impl Grammar {
    pub fn read<'g>(&'g self, tokens: &impl Tokens, sentence: &mut Sentence<'g>) {
        let count = tokens.count();
        sentence.nodes = &self.nodes;
        sentence.possible.copy(&self.always_possible);
        sentence.scratch.get_mut().forget();
        sentence.hits.clear();
        sentence.hits.reserve((2 * count).max(USUAL_TOKENS));
        let mut words = 0;
        sentence.words_before.clear();
        sentence.words_before.reserve((count + 1).max(USUAL_TOKENS));
        sentence.words_before.push(0);
        sentence.words_before.extend((0..count).map(|at| {
            words += u32::from(tokens.is_word(at));
            words
        }));
        for at in 0..count {
            for key in tokens.keys(at) {
                self.look_up(key, (at..at + 1).into(), tokens, sentence);
            }
            if let Some(key) = tokens.joined_key(at) {
                self.look_up(key, (at..at + 2).into(), tokens, sentence);
            }
        }
    }

    #[inline(always)]
    fn look_up<'g>(&'g self, key: Key, span: Span, tokens: &impl Tokens, into: &mut Sentence<'g>) {
        let Some(phrase) = self.phrase(key) else { return };
        if let Some(meaning) = self.meaning(phrase) {
            into.possible.add(&meaning.makes_possible);
            into.hits.push(Hit { span, meaning });
        }
        if phrase.continues && (span.end as usize) < tokens.count() {
            for word in tokens.keys(span.end as usize) {
                let longer = extend_phrase(key, word);
                if self.knows(longer) {
                    self.look_further(longer, Span { end: span.end + 1, ..span }, tokens, into);
                }
            }
        }
    }

    /// The recursion is kept out of the loop over tokens, since few phrases go on.
    #[inline(never)]
    fn look_further<'g>(
        &'g self,
        key: Key,
        span: Span,
        tokens: &impl Tokens,
        into: &mut Sentence<'g>,
    ) {
        self.look_up(key, span, tokens, into);
    }

    /// Visits the patterns whose required steps may all be in the sentence, so that a reader of
    /// many patterns asks about few.
    #[inline]
    pub fn each_candidate(&self, sentence: &Sentence, mut visit: impl FnMut(Pattern)) {
        sentence.possible.each_shared(&self.wholes, |pattern| {
            let required = self.nodes[pattern.index()].required.get(1..).unwrap_or_default();
            if required.iter().all(|&choice| sentence.possible.contains(choice)) {
                visit(pattern);
            }
        });
    }

    /// Reads each of `places` as the [assumed](Self::assume) `word` too.
    pub fn mark<'g>(
        &'g self,
        sentence: &mut Sentence<'g>,
        word: Key,
        places: impl Iterator<Item = Range<usize>>,
    ) {
        let Some(meaning) = self.meaning_of(word) else { return };
        sentence.hits.extend(places.map(|place| Hit { span: place.into(), meaning }));
        sentence.hits.sort_by_key(|hit| hit.span.start);
        sentence.scratch.get_mut().forget();
    }
}

impl Sentence<'_> {
    /// Whether the pattern occurs. The answer is remembered.
    #[inline]
    pub fn has(&self, pattern: Pattern) -> bool {
        self.possible.contains(pattern)
            && (self.nodes[pattern.index()].is_flat() || self.search(|it| it.occurs(pattern)))
    }

    /// Whether the pattern occurs using only the tokens that `allows` admits for each use. What a
    /// step only looks at, such as `!word`, is never limited.
    pub fn has_where(&self, pattern: Pattern, allows: &dyn Fn(Use, usize) -> bool) -> bool {
        self.has(pattern) && self.search(|search| search.finds(pattern, Some(allows)))
    }

    /// The tokens of the pattern's earliest match.
    pub fn first(&self, pattern: Pattern) -> Option<Range<usize>> {
        self.search(|search| search.matches(pattern).first().map(|&span| span.into()))
    }

    /// The tokens of each match, the earliest first. Where a gap leaves a choice of several starts
    /// for one end, only the nearest is given.
    pub fn matches(&self, pattern: Pattern) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        self.each_match(pattern, |tokens| found.push(tokens));
        found
    }

    /// As [`Self::matches`], without a list. `visit` must not ask this sentence anything.
    #[inline]
    pub fn each_match(&self, pattern: Pattern, mut visit: impl FnMut(Range<usize>)) {
        if self.possible.contains(pattern) {
            self.search(|search| search.matches(pattern).iter().for_each(|&it| visit(it.into())));
        }
    }

    fn search<T>(&self, run: impl FnOnce(&mut Search) -> T) -> T {
        run(&mut Search::new(self, &mut self.scratch.borrow_mut()))
    }
}
