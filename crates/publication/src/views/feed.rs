use std::cmp::Reverse;

use recount_base::{Digest, Time};
use recount_dossier::movement::Cause;
use recount_method::edition::Method;
use recount_method::score::decimal;

use super::Style;
use crate::{About, Changes, EditionChange, Event, MassEvent};

struct Entry {
    sequence: u64,
    at: Time,
    /// With the time, it tells the entry from all others.
    key: String,
    title: String,
    route: String,
    summary: String,
}

/// RFC 4287. Every text is of the type `text`, so a reader shows markup and does not render it.
pub(super) fn feed(about: &About, method: &Method, changes: &Changes) -> String {
    let style = Style::of(method);
    let events = changes.events.iter().map(|event| of_event(style, event));
    let mass = changes.mass.iter().map(|mass| of_mass(style, mass));
    let mut entries: Vec<_> = events.chain(mass).collect();
    entries.sort_by_key(|entry| Reverse((entry.sequence, entry.at)));
    for change in changes.editions.iter().rev() {
        let place = entries.iter().position(|entry| entry.at <= change.at);
        entries.insert(place.unwrap_or(entries.len()), of_edition(change));
    }
    let base = about.base().unwrap_or_else(|| "./".to_owned());
    let (base, title) = (style.markup(&base), style.markup(&about.title));
    let id = format!("urn:recount:{}", &Digest::of(&(&about.url, &about.title)).hex()[..32]);
    let updated = entries.first().map_or(method.released, |entry| entry.at);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<feed xmlns=\"http://www.w3.org/2005/Atom\">\n\
         <id>{id}</id><title>{title}: changes</title><updated>{updated}</updated>\
         <author><name>{title}</name></author><link rel=\"self\" href=\"{base}feed.atom\"/>\n"
    );
    for Entry { at, key, title, route, summary, .. } in entries {
        xml.push_str(&format!(
            "<entry><id>{id}:{key}:{}</id><title>{}</title><updated>{at}</updated>\
             <link href=\"{base}#/{route}\"/><summary>{}</summary></entry>\n",
            at.unix(),
            style.markup(&title),
            style.markup(&summary),
        ));
    }
    xml + "</feed>\n"
}

fn of_edition(change: &EditionChange) -> Entry {
    let providers = change.providers;
    Entry {
        sequence: 0,
        at: change.at,
        // No provider's ID has a full stop.
        key: "index.edition".to_owned(),
        title: format!("The index moved to edition {}", change.edition),
        route: "changes".to_owned(),
        summary: match change.new_baseline {
            true => format!(
                "It is a new baseline, so scores and ranks do not compare with earlier ones. Providers scored again: {providers}."
            ),
            false => format!("Providers whose result it changed: {providers}."),
        },
    }
}

fn of_mass(style: Style, mass: &MassEvent) -> Entry {
    let MassEvent { sequence, at, providers, rose, fell, .. } = *mass;
    let causes: Vec<_> = mass.causes.iter().map(|&cause| style.cause(cause)).collect();
    let why = causes.join("; ");
    Entry {
        sequence,
        at,
        key: format!("index.{}", &Digest::of(&mass.causes).hex()[..8]),
        title: format!("{providers} providers changed for one reason"),
        route: "changes".to_owned(),
        summary: format!(
            "Why, for each: {why}. Scores that rose: {rose}. Scores that fell: {fell}."
        ),
    }
}

fn of_event(style: Style, event: &Event) -> Entry {
    Entry {
        sequence: event.point.sequence,
        at: event.point.at,
        key: event.id.to_string(),
        title: format!("{}: {}", event.name, headline(event)),
        route: format!("provider/{}", event.id),
        summary: explanation(style, event),
    }
}

fn headline(event: &Event) -> String {
    let point = &event.point;
    if point.causes.contains(&Cause::Left) {
        return "no longer listed".to_owned();
    }
    let mut parts = vec![match event.previous_score {
        Some(before) if before != point.score => format!("score {before} to {}", point.score),
        Some(_) => format!("score still {}", point.score),
        None => format!("score {} on a new baseline", point.score),
    }];
    match (event.was_ranked, point.unranked.is_empty()) {
        (true, false) => parts.push("now unranked".to_owned()),
        (false, true) => parts.push("now ranked".to_owned()),
        _ => {}
    }
    if !point.surfaces.is_empty() {
        parts.push(format!("definitions changed ({})", point.surfaces.join(", ")));
    }
    if !point.release.is_empty() {
        parts.push(format!("risky release {}", point.version.as_deref().unwrap_or_default()));
    }
    if !point.advisories.is_empty() {
        parts.push(format!("new advisory ({})", point.advisories.join(", ")));
    }
    parts.join(", ")
}

fn explanation(style: Style, event: &Event) -> String {
    let causes: Vec<_> = event.point.causes.iter().map(|&cause| style.cause(cause)).collect();
    let mut text = format!("Why: {}.", causes.join("; "));
    if !event.point.entries.is_empty() {
        text.push_str(&format!(" Changed: {}.", event.point.entries.join(", ")));
    }
    for change in &event.point.release {
        let subject = Some(&change.subject).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
        text.push_str(&format!(" {}{}.", style.change(change.kind), subject.unwrap_or_default()));
    }
    for change in &event.point.checks {
        let sign = if change.earned < 0 { '-' } else { '+' };
        let points = decimal(change.earned.unsigned_abs().try_into().unwrap_or(u32::MAX));
        text.push_str(&format!(
            " {}: {} to {} ({sign}{points}).",
            change.check,
            style.state(change.from),
            style.state(change.to)
        ));
    }
    text
}
