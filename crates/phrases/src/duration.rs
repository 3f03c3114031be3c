//! Lengths of time in digits and words: `60s`, `1h30m`, `1.5 days`, `twenty-four hours`.

const SECOND: u64 = 1000;
const MINUTE: u64 = 60 * SECOND;
pub(crate) const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// The duration that `words` start with: how many words it takes, and its milliseconds.
pub(crate) fn leading_duration(words: &[&str]) -> Option<(usize, u64)> {
    let (mut taken, mut total, mut last_unit) = amount_and_unit(words)?;
    // "1 day and 6 hours" is one duration, but "1 hour and 1 day" is two.
    loop {
        let next = taken + usize::from(words.get(taken) == Some(&"and"));
        match amount_and_unit(&words[next..]) {
            Some((more, length, unit)) if unit < last_unit && length < last_unit => {
                (taken, total, last_unit) = (next + more, total.saturating_add(length), unit);
            }
            _ if words[taken..].starts_with(&["and", "a", "half"]) => {
                return Some((taken + 3, total.saturating_add(last_unit / 2)));
            }
            _ => return Some((taken, total)),
        }
    }
}

/// A table of settings may give the unit apart from the number: "seconds to wait (default 300)".
/// Returns where that number stands, and its milliseconds.
pub(crate) fn default_value(words: &[&str]) -> Option<(usize, u64)> {
    let keyword = words.iter().position(|word| matches!(*word, "default" | "defaults"))?;
    let at =
        (keyword + 1..words.len()).find(|&at| !matches!(words[at], ":" | "is" | "to" | "of"))?;
    let thousandths = decimal(words[at])?;
    let mut units = words
        .iter()
        .filter(|word| word.len() > 1 && word.ends_with('s'))
        .filter_map(|word| unit(word));
    let unit = units.next()?;
    units.all(|other| other == unit).then(|| (at, thousandths.saturating_mul(unit) / 1000))
}

fn amount_and_unit(words: &[&str]) -> Option<(usize, u64, u64)> {
    let (mut taken, mut thousandths) = amount(words)?;
    if words[taken..].starts_with(&["and", "a", "half"]) {
        (taken, thousandths) = (taken + 3, thousandths.saturating_add(500));
    }
    match words.get(taken) {
        Some(&("calendar" | "full")) => taken += 1,
        // One working day may or may not span a weekend; more are over a day either way.
        Some(&("business" | "working")) if thousandths > 1000 => taken += 1,
        // "twenty-four (24) hours"
        Some(digits) if decimal(digits) == Some(thousandths) => taken += 1,
        _ => {}
    }
    let name = *words.get(taken)?;
    // "A second reviewer" is no duration, and "a m" or "one s" is no abbreviation.
    if decimal(words[0]).is_none() && (name.len() == 1 || words[..=taken] == ["a", "second"]) {
        return None;
    }
    let unit = unit(name)?;
    Some((taken + 1, thousandths.saturating_mul(unit) / 1000, unit))
}

/// A number, in thousandths.
fn amount(words: &[&str]) -> Option<(usize, u64)> {
    match words {
        ["half", "a" | "an", ..] | ["a", "half", ..] => Some((2, 500)),
        ["a" | "an", "hundred", ..] => whole_number(words),
        ["a", "single", ..] => Some((2, 1000)),
        // The article of "a 7-day limit" is no amount: no unit follows it.
        ["a" | "an", ..] => Some((1, 1000)),
        [first, ..] => decimal(first).map(|value| (1, value)).or_else(|| whole_number(words)),
        [] => None,
    }
}

fn whole_number(words: &[&str]) -> Option<(usize, u64)> {
    let [first, "hundred", rest @ ..] = words else {
        return below_hundred(words).map(|(taken, value)| (taken, value * 1000));
    };
    let hundreds = if *first == "a" { 1 } else { number_word(first)? };
    let joiner = usize::from(rest.first() == Some(&"and"));
    let (more, value) =
        below_hundred(&rest[joiner..]).map_or((0, 0), |(taken, value)| (taken + joiner, value));
    Some((2 + more, (hundreds * 100 + value) * 1000))
}

fn below_hundred(words: &[&str]) -> Option<(usize, u64)> {
    let first = number_word(words.first()?)?;
    match words.get(1).and_then(|word| number_word(word)) {
        Some(ones @ 1..=9) if first >= 20 => Some((2, first + ones)),
        _ => Some((1, first)),
    }
}

fn number_word(word: &str) -> Option<u64> {
    Some(match word {
        "zero" => 0,
        "one" => 1,
        "two" => 2,
        "three" => 3,
        "four" => 4,
        "five" => 5,
        "six" => 6,
        "seven" => 7,
        "eight" => 8,
        "nine" => 9,
        "ten" => 10,
        "eleven" => 11,
        "twelve" => 12,
        "thirteen" => 13,
        "fourteen" => 14,
        "fifteen" => 15,
        "sixteen" => 16,
        "seventeen" => 17,
        "eighteen" => 18,
        "nineteen" => 19,
        "twenty" => 20,
        "thirty" => 30,
        "forty" => 40,
        "fifty" => 50,
        "sixty" => 60,
        "seventy" => 70,
        "eighty" => 80,
        "ninety" => 90,
        _ => return None,
    })
}

fn decimal(word: &str) -> Option<u64> {
    if !word.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    if let Ok(whole) = word.parse::<u64>() {
        return Some(whole.saturating_mul(1000));
    }
    let digits = word.replace(',', "");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let fraction: u64 = format!("{fraction:0<3}").get(..3)?.parse().ok()?;
    Some(whole.parse::<u64>().ok()?.saturating_mul(1000).saturating_add(fraction))
}

fn unit(word: &str) -> Option<u64> {
    Some(match word {
        "ms" | "millisecond" | "milliseconds" => 1,
        "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
        "m" | "min" | "mins" | "minute" | "minutes" => MINUTE,
        "h" | "hr" | "hrs" | "hour" | "hours" => HOUR,
        "d" | "day" | "days" => DAY,
        "week" | "weeks" => 7 * DAY,
        "fortnight" => 14 * DAY,
        "month" | "months" => 30 * DAY,
        "year" | "years" => 365 * DAY,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(text: &str) -> Option<u64> {
        let words: Vec<_> = text.split(' ').collect();
        let (taken, length) = leading_duration(&words)?;
        (taken == words.len()).then_some(length / 1000)
    }

    #[test]
    fn reads_digits_and_words() {
        for (text, expected) in [
            ("60 s", 60),
            ("1 h 30 m", 5400),
            ("1.5 days", 129_600),
            ("86,400 seconds", 86_400),
            ("twenty four hours", 86_400),
            ("twenty four 24 hours", 86_400),
            ("half an hour", 1800),
            ("a day and a half", 129_600),
            ("one and a half days", 129_600),
            ("1 day and 6 hours", 108_000),
            ("one hundred and twenty hours", 432_000),
            ("3 business days", 259_200),
            ("zero minutes", 0),
        ] {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
        for text in ["a second", "one business day", "1.2.3 days", "hours", "a few hours"] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }
}
