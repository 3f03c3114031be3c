//! Text and numbers. Everything that a publication or a visitor supplies is shown through here.

use leptos::prelude::*;
use recount_base::{DAY, Digest, HOUR, Time};
use recount_wording::visible;
pub use recount_wording::{Explain, Title, arithmetic, describe, percent};
use serde_json::Value;

/// Hidden characters are spelled out, and the text cannot change the direction of its neighbours.
pub fn text(untrusted: &str) -> AnyView {
    view! { <bdi>{visible(untrusted).into_owned()}</bdi> }.into_any()
}

pub fn code(untrusted: &str) -> AnyView {
    view! { <code dir="ltr">{visible(untrusted).into_owned()}</code> }.into_any()
}

fn lines(untrusted: &str) -> String {
    untrusted.lines().map(visible).collect::<Vec<_>>().join("\n")
}

pub fn passage(untrusted: &str) -> AnyView {
    view! { <blockquote dir="auto">{lines(untrusted)}</blockquote> }.into_any()
}

pub fn json(value: &Value) -> AnyView {
    preformatted(&format!("{value:#}"))
}

pub fn preformatted(untrusted: &str) -> AnyView {
    view! { <pre dir="ltr">{lines(untrusted)}</pre> }.into_any()
}

pub fn paragraphs(untrusted: &str) -> AnyView {
    untrusted
        .split("\n\n")
        .map(|part| view! { <p>{super::linked(part)}</p> })
        .collect_view()
        .into_any()
}

/// Whether the address has one of these schemes, and hides nothing from the reader.
pub fn is_address(address: &str, schemes: &[&str]) -> bool {
    schemes.iter().any(|scheme| address.starts_with(scheme)) && visible(address) == address
}

/// A link if the address is `http` or `https`, and otherwise only its label.
pub fn link_as(address: &str, label: &str) -> AnyView {
    if !is_address(address, &["https://", "http://"]) {
        return text(label);
    }
    view! { <a href=address.to_owned() rel="noopener noreferrer nofollow">{text(label)}</a> }
        .into_any()
}

pub fn link(address: &str) -> AnyView {
    link_as(address, address)
}

pub fn provider_link(id: &recount_method::ProviderId, name: &str) -> AnyView {
    view! { <a href=format!("#/provider/{id}")>{text(name)}</a> }.into_any()
}

/// `public/claims.js` fills it in.
pub fn published_claims(id: &str) -> AnyView {
    view! { <published-claims provider=id.to_owned()></published-claims> }.into_any()
}

/// Its first twelve digits show; selecting it copies the whole.
pub fn digest(digest: &Digest) -> AnyView {
    view! { <code class="digest" title=digest.to_string()>{digest.to_string()}</code> }.into_any()
}

/// `2026-12-25 09:30 UTC`.
pub fn moment(time: Time) -> String {
    let written = time.to_string();
    format!("{} {} UTC", time.date(), written.get(11..16).unwrap_or_default())
}

/// `12,345`.
pub fn number(number: impl ToString) -> String {
    let mut written = number.to_string();
    (1..=(written.len().saturating_sub(1)) / 3)
        .for_each(|n| written.insert(written.len() + 1 - 4 * n, ','));
    written
}

/// `1 tool`, `2 tools`.
pub fn count(amount: impl ToString, noun: &str) -> String {
    let amount = number(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// Thousandths of a point, as `1 point` or `1.5 points`.
pub fn points(thousandths: u32) -> String {
    let amount = recount_method::score::decimal(thousandths);
    format!("{amount} point{}", if amount == "1" { "" } else { "s" })
}

pub fn duration(seconds: i64) -> String {
    match seconds.max(0) {
        short if short < HOUR => count(short / 60, "minute"),
        middling if middling < 2 * DAY => count(middling / HOUR, "hour"),
        long => count(long / DAY, "day"),
    }
}

/// With a true minus sign.
pub fn signed(amount: i64, written: impl std::fmt::Display) -> String {
    format!("{}{written}", if amount < 0 { "−" } else { "+" })
}

pub fn capital(phrase: &str) -> String {
    let mut rest = phrase.chars();
    rest.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(rest).collect()
}

pub fn lowered(sentence: &str) -> String {
    let mut rest = sentence.chars();
    rest.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(rest).collect()
}

pub fn sentence(phrase: &str) -> String {
    format!("{}.", capital(phrase.trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped() {
        let grouped = [0, 999, 1000, 25_000, 1_234_567].map(number);
        assert_eq!(grouped, ["0", "999", "1,000", "25,000", "1,234,567"]);
    }

    #[test]
    fn only_plain_web_addresses_are_links() {
        let is_link = |address| is_address(address, &["https://", "http://"]);
        assert!(is_link("https://tides.example/docs"));
        for address in ["javascript:alert(1)", " https://a.example", "https://a.example/\u{202E}"] {
            assert!(!is_link(address), "{address}");
        }
    }
}
