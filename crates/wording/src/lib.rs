//! How Recount's terms, numbers and collected text are put to people, in the terminal and on the
//! site alike. No crate that makes published bytes may depend on this one, so all of it may change.

mod escape;
mod findings;
mod gate;
pub mod inside;
mod job_log;
mod listing;
mod provenance;
mod reasons;
mod runtime;
mod terms;

use recount_base::Digest;
use recount_method::score::{Support, Total, decimal};

pub use self::escape::{is_invisible, markdown, markup, visible};
pub use self::gate::objection;
pub use self::job_log::{inert, inert_json};
pub use self::listing::listing;
pub use self::reasons::describe;
pub use self::runtime::{ASSERTED, assurance};

/// A term's name, in a word or a few.
pub trait Title {
    fn title(self) -> &'static str;
}

/// What a term means, in a sentence.
pub trait Explain {
    fn explain(self) -> &'static str;
}

/// A share in thousandths: 799 is `79.9%`, and 800 is `80%`.
pub fn percent(thousandths: u32) -> String {
    format!("{}%", decimal(thousandths.saturating_mul(100)))
}

/// What a score's points rest on, such as `21 observed, 40 only stated by the provider`.
pub fn resting_on(support: Support) -> String {
    let [observed, stated] = [support.observed, support.stated].map(decimal);
    format!("{observed} observed, {stated} only stated by the provider")
}

/// What is known of a site whose files are as listed, to a verifier that has `own` for its site.
pub fn describe_site(served: Digest, own: Option<Digest>) -> String {
    let build = match own {
        Some(own) if own == served => "It is the same build as this verifier's.",
        Some(_) => "It is another build than this verifier's, so what its code does is unchecked.",
        None => "What its code does is unchecked.",
    };
    format!("Its files are those that the publication lists. {build}")
}

/// How points became a score, such as `86 of 91 points. 100 × 86 ÷ 91 = 94.5, which rounds to 95`.
pub fn arithmetic(total: Total, score: u32) -> String {
    let Total { applicable, weight, .. } = total;
    let (earned, counted) = (decimal(total.earned), decimal(total.counted));
    let scaled = match weight == applicable {
        true => String::new(),
        false => format!(
            ", which count as {counted} of {weight} once each budget is scaled to its weight"
        ),
    };
    let exact = total.unrounded() / 10 * 10;
    let rounded = if exact == score.saturating_mul(1000) {
        String::new()
    } else {
        format!(", which rounds to {score}")
    };
    let share = match weight {
        100 => String::new(),
        _ => format!(". 100 × {counted} ÷ {weight} = {}", decimal(exact)),
    };
    format!("{earned} of {applicable} points{scaled}{share}{rounded}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_shows_each_step_that_changes_the_number() {
        let said = |earned, applicable, counted, weight, score| {
            arithmetic(Total { earned, applicable, counted, weight }, score)
        };
        assert_eq!(said(69_000, 100, 69_000, 100, 69), "69 of 100 points");
        assert_eq!(said(68_500, 100, 68_500, 100, 69), "68.5 of 100 points, which rounds to 69");
        assert_eq!(
            said(86_000, 91, 86_000, 91, 95),
            "86 of 91 points. 100 × 86 ÷ 91 = 94.5, which rounds to 95"
        );
        assert_eq!(
            said(55_000, 110, 50_000, 100, 50),
            "55 of 110 points, which count as 50 of 100 once each budget is scaled to its weight"
        );
    }

    #[test]
    fn a_share_just_under_a_threshold_is_not_rounded_to_it() {
        assert_eq!([0, 5, 799, 800, 1000].map(percent), ["0%", "0.5%", "79.9%", "80%", "100%"]);
    }
}
