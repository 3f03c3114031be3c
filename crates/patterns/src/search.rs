//! Runs a pattern over one sentence.
//!
//! All partial matches go through each step together, and of those that have reached the same
//! token only the nearest is kept. So nothing backtracks, and a longer sentence costs in proportion.

use std::ops::Range;

use crate::grammar::Form;
use crate::syntax::Step;
use crate::{Pattern, Sentence};

/// A gap or a guard looks no further than this many tokens, however few of them are words.
const REACH: u32 = 80;
/// How many words apart a pattern's rows may start. A list without full stops is not one thought.
const ROW_DISTANCE: u32 = 18;

/// What a match does with a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Start,
    /// Passes over it in a gap.
    Skip,
    /// Takes it for a step.
    Take,
}

type Allows<'a> = Option<&'a dyn Fn(Use, usize) -> bool>;

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(tokens: Range<usize>) -> Self {
        Self { start: tokens.start as u32, end: tokens.end as u32 }
    }
}

impl From<Span> for Range<usize> {
    fn from(span: Span) -> Self {
        span.start as usize..span.end as usize
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    stack: Vec<Span>,
    /// For each pattern, whether it occurs, once that is known.
    known: Vec<Option<bool>>,
}

impl Scratch {
    #[inline]
    pub(crate) fn forget(&mut self) {
        self.known.clear();
    }
}

/// The partial matches in hand are the top of one stack, from the index that is called `base`.
pub(crate) struct Search<'a> {
    sentence: &'a Sentence<'a>,
    stack: &'a mut Vec<Span>,
    known: &'a mut Vec<Option<bool>>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(sentence: &'a Sentence<'a>, scratch: &'a mut Scratch) -> Self {
        scratch.stack.clear();
        Self { sentence, stack: &mut scratch.stack, known: &mut scratch.known }
    }

    pub(crate) fn matches(&mut self, pattern: Pattern) -> &[Span] {
        // The hits of a flat pattern are in order already.
        if self.sentence.nodes[pattern.index()].is_flat() {
            self.find(pattern, None);
        } else if self.has_required(pattern) {
            self.find_in_order(pattern, None);
        }
        self.stack
    }

    pub(crate) fn occurs(&mut self, pattern: Pattern) -> bool {
        let sentence = self.sentence;
        let node = &sentence.nodes[pattern.index()];
        if let Some(&Some(known)) = self.known.get(pattern.index()) {
            return known;
        }
        let occurs = match &node.form {
            Form::Choice(longer) => {
                sentence.hits.iter().any(|hit| hit.meaning.is.contains(pattern))
                    || longer.iter().any(|&row| self.has(row))
            }
            _ => self.has_required(pattern) && self.finds(pattern, None),
        };
        self.known.resize(sentence.nodes.len(), None);
        self.known[pattern.index()] = Some(occurs);
        occurs
    }

    /// [`Self::occurs`], without a search where the sentence's words already settle it.
    #[inline]
    fn has(&mut self, pattern: Pattern) -> bool {
        self.sentence.possible.contains(pattern)
            && (self.sentence.nodes[pattern.index()].is_flat() || self.occurs(pattern))
    }

    fn has_required(&mut self, pattern: Pattern) -> bool {
        let sentence = self.sentence;
        let required = &sentence.nodes[pattern.index()].required;
        required.iter().all(|&choice| sentence.possible.contains(choice))
            && required.iter().all(|&choice| self.has(choice))
    }

    pub(crate) fn finds(&mut self, pattern: Pattern, allows: Allows) -> bool {
        let base = self.stack.len();
        self.find(pattern, allows);
        self.discard(base)
    }

    /// Says whether there was any match to discard.
    fn discard(&mut self, base: usize) -> bool {
        let any = self.stack.len() > base;
        self.stack.truncate(base);
        any
    }

    /// Pushes the pattern's matches, wherever they start.
    fn find(&mut self, pattern: Pattern, allows: Allows) {
        let (sentence, base) = (self.sentence, self.stack.len());
        let node = &sentence.nodes[pattern.index()];
        if node.is_flat() && allows.is_none() {
            let hits = sentence.hits.iter().filter(|hit| hit.meaning.is.contains(pattern));
            return self.stack.extend(hits.map(|hit| hit.span));
        }
        let mut last = None;
        let mut start_at = |at: u32| {
            if last.replace(at) != Some(at) && allows.is_none_or(|it| it(Use::Start, at as usize)) {
                self.stack.push(Span { start: at, end: at });
            }
        };
        if node.opens_anywhere {
            (0..sentence.words_before.len() as u32 - 1).for_each(start_at);
        } else {
            let openers = sentence.hits.iter().filter(|hit| hit.meaning.opens.contains(pattern));
            openers.for_each(|hit| start_at(hit.span.start));
        }
        self.advance(pattern, base, allows);
    }

    fn find_in_order(&mut self, pattern: Pattern, allows: Allows) {
        let base = self.stack.len();
        self.find(pattern, allows);
        // Rows that go together keep the order of the first row's matches.
        if !matches!(self.sentence.nodes[pattern.index()].form, Form::Near { .. }) {
            self.stack[base..].sort_by_key(|span| span.start);
        }
    }

    /// Carries the partial matches through a pattern. They must be in order of their ends.
    fn advance(&mut self, pattern: Pattern, base: usize, allows: Allows) {
        let top = self.stack.len();
        if top == base {
            return;
        }
        match &self.sentence.nodes[pattern.index()].form {
            Form::Choice(longer) => {
                self.take_phrases(pattern, base, allows);
                for &row in longer {
                    if self.has(row) {
                        self.advance_copy(row, base..top, allows);
                    }
                }
                self.replace(base, top);
            }
            Form::Row(steps) => {
                for &step in steps {
                    self.step(step, base, allows);
                    if self.stack.len() == base {
                        break;
                    }
                }
            }
            Form::Near { first, others, unless } => {
                self.advance(*first, base, allows);
                self.stack[base..].sort_by_key(|span| span.start);
                others.iter().for_each(|&row| self.keep_near(row, true, base, allows));
                unless.iter().for_each(|&row| self.keep_near(row, false, base, None));
            }
        }
    }

    fn advance_copy(&mut self, pattern: Pattern, partial: Range<usize>, allows: Allows) {
        let base = self.stack.len();
        self.stack.extend_from_within(partial);
        self.advance(pattern, base, allows);
    }

    /// Puts what was pushed since `top` in the place of the partial matches below it.
    fn replace(&mut self, base: usize, top: usize) {
        self.stack.copy_within(top.., base);
        self.stack.truncate(self.stack.len() - (top - base));
    }

    /// Pushes each partial match once for every phrase of the choice that comes next.
    fn take_phrases(&mut self, choice: Pattern, base: usize, allows: Allows) {
        let hits = &self.sentence.hits;
        let mut next = hits.partition_point(|hit| hit.span.start < self.stack[base].end);
        for index in base..self.stack.len() {
            let Span { start, end } = self.stack[index];
            while let Some(hit) = hits.get(next).filter(|hit| hit.span.start <= end) {
                if hit.span.start == end
                    && hit.meaning.is.contains(choice)
                    && allows.is_none_or(|it| Range::from(hit.span).all(|at| it(Use::Take, at)))
                {
                    self.stack.push(Span { start, end: hit.span.end });
                }
                next += 1;
            }
        }
    }

    fn step(&mut self, step: Step<Pattern>, base: usize, allows: Allows) {
        let top = self.stack.len();
        match step {
            Step::One(choice) => self.advance(choice, base, allows),
            Step::Gap { width, barred } => self.skip(width.into(), barred, base, allows),
            Step::Next(choice) => {
                self.keep(base..top, |search, span| search.is_ahead(choice, 1, span.end));
            }
            Step::Optional(choice)
            | Step::NotNext { choice, .. }
            | Step::NotAfter { choice, .. }
                if !self.has(choice) => {}
            Step::Optional(choice) => self.advance_copy(choice, base..top, allows),
            Step::NotNext { choice, within } => {
                self.keep(base..top, |search, span| !search.is_ahead(choice, within, span.end));
            }
            Step::NotAfter { choice, within } => {
                self.find(choice, None);
                self.stack[top..].sort_by_key(|span| span.end);
                self.keep(base..top, |search, span| !search.is_behind(top, within, span.end));
            }
        }
    }

    /// Keeps the partial matches that pass, and drops whatever lies above them.
    fn keep(&mut self, partial: Range<usize>, passes: impl Fn(&mut Self, &mut Span) -> bool) {
        let mut kept = partial.start;
        for index in partial {
            let mut span = self.stack[index];
            if passes(self, &mut span) {
                self.stack[kept] = span;
                kept += 1;
            }
        }
        self.stack.truncate(kept);
    }

    /// Moves the partial matches to every token that the gap lets them reach, in order.
    fn skip(&mut self, width: u32, barred: Option<Pattern>, base: usize, allows: Allows) {
        let (top, places) = (self.stack.len(), self.sentence.words_before.len() as u32);
        self.stack[base..].sort_by_key(|span| span.end);
        let barred = barred.filter(|&choice| self.has(choice));
        for index in base..top {
            let Span { start, end } = self.stack[index];
            let nearer = self.stack[..top].get(index + 1).map_or(places, |next| next.end);
            for place in end..nearer.min(end + REACH + 1) {
                if place > end
                    && (self.words(end, place) > width
                        || allows.is_some_and(|it| !it(Use::Skip, place as usize - 1))
                        || barred.is_some_and(|choice| self.starts_at(choice, place - 1)))
                {
                    break;
                }
                self.stack.push(Span { start, end: place });
            }
        }
        self.replace(base, top);
    }

    fn starts_at(&mut self, choice: Pattern, at: u32) -> bool {
        let base = self.stack.len();
        self.stack.push(Span { start: at, end: at });
        self.advance(choice, base, None);
        self.discard(base)
    }

    /// Whether the choice starts fewer than `within` words after `at`.
    fn is_ahead(&mut self, choice: Pattern, within: u8, at: u32) -> bool {
        let tokens = self.sentence.words_before.len() as u32 - 1;
        for place in at..tokens.min(at + REACH) {
            if self.words(at, place) >= within.into() {
                break;
            }
            if self.starts_at(choice, place) {
                return true;
            }
        }
        false
    }

    /// Whether one of the matches from `base`, in order of their ends, ends fewer than `within`
    /// words before `at`.
    fn is_behind(&self, base: usize, within: u8, at: u32) -> bool {
        let found = &self.stack[base..];
        let before = found[..found.partition_point(|span| span.end <= at)].iter().rev();
        before
            .take_while(|span| at - span.end < REACH && self.words(span.end, at) < within.into())
            .any(|span| span.end == at || at - span.start <= REACH)
    }

    /// Keeps the matches that have `row` near them, widened to hold it, or those that have not.
    fn keep_near(&mut self, row: Pattern, wanted: bool, base: usize, allows: Allows) {
        let top = self.stack.len();
        if top > base && self.sentence.possible.contains(row) {
            self.find_in_order(row, allows);
        }
        self.keep(base..top, |search, span| {
            let found = &search.stack[top..];
            let (ordinal, own) =
                (|it: &Span| search.words(0, it.start), search.words(0, span.start));
            let from = found.partition_point(|it| ordinal(it) + ROW_DISTANCE < own);
            let near = found.get(from).filter(|it| ordinal(it) <= own + ROW_DISTANCE);
            if let Some(near) = near {
                *span = Span { start: span.start.min(near.start), end: span.end.max(near.end) };
            }
            near.is_some() == wanted
        });
    }

    fn words(&self, from: u32, to: u32) -> u32 {
        self.sentence.words_before[to as usize] - self.sentence.words_before[from as usize]
    }
}
