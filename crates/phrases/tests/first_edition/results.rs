//! Everything that the first edition's rules say about generated pages.

use recount_phrases::{Matcher, NearMiss, PageKind, Passage, PhraseMatch, PhraseRules};

use super::generate::Generator;

pub type Results = (Vec<(Passage, Vec<PhraseMatch>)>, Vec<NearMiss>);

/// Pages that each follow one rule, with its needs and sometimes a veto.
pub fn pages(rules: &PhraseRules, seed: u64, count: usize) -> Vec<String> {
    let mut generator = Generator::new(&rules.words, seed);
    let page = |number: usize| {
        let rule = &rules.rules[number % rules.rules.len()];
        let mut lists = vec![&rule.says[..]];
        lists.extend(rule.needs.iter().map(|need| &need.any[..]));
        if let Some(name) = rule.unless.get(generator.below(3 * rule.unless.len() + 1)) {
            let veto = &rules.vetoes[name];
            lists.insert(0, &veto.above);
            lists.extend([&veto.sentence[..], &veto.nearby, &veto.except]);
        }
        generator.page(&lists)
    };
    (0..count).map(page).collect()
}

pub fn results(matcher: &Matcher, text: &str, kind: PageKind) -> Results {
    let page = matcher.read(text, kind).unwrap_or_default();
    let mut passages = matcher.keep(&page, &|_, _| false);
    // A verifier also judges passages that no page reader has cleaned.
    passages.push(Passage { heading: String::new(), text: text.into(), setting: None });
    let judged = passages.into_iter().map(|passage| (passage.clone(), matcher.matches(&passage)));
    (judged.collect(), matcher.near_misses(&page).into_iter().map(as_first_worded).collect())
}

/// The reasons are the first release's, in other words.
fn as_first_worded(miss: NearMiss) -> NearMiss {
    let reworded = [
        ("The rules know none of its wording as saying that ", ".", "It does not say that "),
        ("The rules did not find ", ".", "It lacks "),
        ("The rules read it as ", ".", "It does not count because it is "),
        ("The rules set it aside, as they judge that ", ".", "It does not count because "),
    ];
    let why = reworded.iter().find_map(|(start, end, first)| {
        Some(format!("{first}{}.", miss.why.strip_prefix(start)?.strip_suffix(end)?))
    });
    NearMiss { why: why.unwrap(), ..miss }
}
