//! What moved lately across the index, and why.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use recount_dossier::movement::Cause;
use recount_publication::{Changes, EditionChange, Event, MassEvent, ReadError};

use crate::shell::Visit;
use crate::ui::*;

pub fn page(visit: Visit) -> AnyView {
    let older = Memo::new({
        let page = visit.router.parameter("older");
        move |_| page.read().parse::<usize>().unwrap_or(0)
    });
    let listed = move || {
        let older = older.get();
        let fetch =
            move || async move { fetch(visit, older).await.map_err(|error| error.to_string()) };
        load(Some(visit), "Loading the changes…", fetch, move |(changes, pages)| {
            let pages_before = *pages;
            let unusable = move |key: &str, value: &str| {
                let is_usable = match key {
                    "cause" => cause_named(value).is_some(),
                    "older" => value.parse().is_ok_and(|page: usize| page <= pages_before),
                    _ => false,
                };
                unless(is_usable, value)
            };
            join([
                left_out_of_address(visit.router, unusable),
                filtered(visit, changes.clone()),
                pager(visit, older.min(*pages), *pages),
            ])
        })
    };
    join([
        page_head(
            "Changes",
            "What moved lately, newest first. A score can move because the provider changed, or only because our view of it did.",
        ),
        listed.into_any(),
    ])
}

/// The changes so many pages before the latest, and how many older pages there are.
async fn fetch(visit: Visit, older: usize) -> Result<(Changes, usize), ReadError> {
    let latest = visit.site.publication.changes().await?;
    let pages = latest.older.len();
    match older.min(pages).checked_sub(1) {
        Some(page) => {
            Ok((visit.site.publication.page_of_changes(&latest.older[page]).await?, pages))
        }
        None => Ok((latest, pages)),
    }
}

fn pager(visit: Visit, older: usize, pages: usize) -> AnyView {
    let turn =
        |label, to: usize| button(label, move || visit.router.push(&[("older", &to.to_string())]));
    let newer = older.checked_sub(1).map(|to| turn("Newer changes", to));
    let buttons: Vec<_> = newer
        .into_iter()
        .chain((older < pages).then(|| turn("Older changes", older + 1)))
        .collect();
    (!buttons.is_empty()).then(|| actions(buttons)).into_any()
}

fn key(cause: Cause) -> String {
    recount_base::canonical::to_value(&cause).as_str().unwrap_or_default().to_owned()
}

fn cause_named(key: &str) -> Option<Cause> {
    recount_base::typed::read(&key.into()).ok()
}

fn filtered(visit: Visit, Changes { events, mass, editions, .. }: Changes) -> AnyView {
    if events.is_empty() && mass.is_empty() && editions.is_empty() {
        return view! { <div class="empty">{say("Nothing has changed since each provider was first listed.")}</div> }.into_any();
    }
    let causes: BTreeSet<_> = events
        .iter()
        .flat_map(|event| &event.point.causes)
        .chain(mass.iter().flat_map(|many| &many.causes))
        .chain(editions.first().map(|_| &Cause::EditionChanged))
        .copied()
        .chain(cause_named(&visit.router.parameter("cause").read_untracked()))
        .collect();
    let mut choices = options(&[("", "Any cause")]);
    choices.extend(causes.into_iter().map(|cause| (key(cause), capital(cause.explain()))));
    let chosen = visit.router.parameter("cause");
    let days = move || {
        let chosen = cause_named(&chosen.read());
        let is_chosen = |cause: &Cause| chosen.is_none_or(|it| it == *cause);
        let events =
            events.iter().filter(|own| chosen.is_none() || own.point.causes.iter().any(is_chosen));
        let editions = editions.iter().filter(|_| is_chosen(&Cause::EditionChanged));
        let mut by_day = BTreeMap::<_, Vec<_>>::new();
        let editions = editions.map(|own| (own.at, edition(own)));
        let mass = mass
            .iter()
            .filter(|own| own.causes.iter().any(is_chosen))
            .map(|own| (own.at, many(own)));
        for (at, entry) in
            editions.chain(mass).chain(events.map(|own| (own.point.at, event(visit, own))))
        {
            by_day.entry(at.date()).or_default().push(entry);
        }
        join(by_day.into_iter().rev().map(|(date, list)| {
            section(
                &date,
                &date,
                &count(list.len(), "change"),
                view! { <ul class="entries">{list}</ul> }.into_any(),
            )
        }))
    };
    view! {
        <div class="filters">
            {select("Cause", choices, chosen.into(), move |cause| visit.router.push(&[("cause", &cause)]))}
            <a class="button" href="feed.atom">"Atom feed"</a>
        </div>
        {days}
    }
    .into_any()
}

fn edition(change: &EditionChange) -> AnyView {
    let providers = count(change.providers, "provider");
    let effect = match change.new_baseline {
        true => format!(
            "It is a new baseline: {providers} got a new score, which does not compare with earlier ones."
        ),
        false => format!("It changed the result of {providers}."),
    };
    view! {
        <li class="event">
            <span class="delta">"All"</span>
            <div>
                <p><strong>"The index moved to edition "{text(&change.edition)}</strong></p>
                {say(&format!("{effect} Each provider's history shows what moved."))}
            </div>
        </li>
    }
    .into_any()
}

fn many(MassEvent { causes, providers, rose, fell, .. }: &MassEvent) -> AnyView {
    let causes: Vec<_> = causes.iter().map(|cause| cause.explain()).collect();
    let moved = format!("{} rose, and {} fell.", count(*rose, "score"), number(*fell));
    view! {
        <li class="event">
            <span class="delta" aria-hidden="true">{if rose > fell { "↑" } else if rose < fell { "↓" } else { "±0" }}</span>
            <div>
                <p><strong>{count(*providers, "provider")}" changed for one reason"</strong></p>
                {say(&format!("For each, {}. {moved} Each provider's history shows what moved.", causes.join("; ")))}
            </div>
        </li>
    }
    .into_any()
}

fn summary(Event { previous_score, was_ranked, point, .. }: &Event) -> String {
    if point.causes.contains(&Cause::Left) {
        return format!("no longer listed, last score {}", point.score);
    }
    let score = match *previous_score {
        None => format!("score {} on a new baseline", point.score),
        Some(before) if before == point.score => format!("score still {before}"),
        Some(before) => format!("score {before} to {}", point.score),
    };
    let is_ranked = point.unranked.is_empty();
    let standing = if is_ranked { ", now ranked" } else { ", now unranked" };
    let surfaces = (!point.surfaces.is_empty())
        .then(|| format!(", definitions changed ({})", point.surfaces.join(", ")));
    [
        score.as_str(),
        if is_ranked == *was_ranked { "" } else { standing },
        &surfaces.unwrap_or_default(),
    ]
    .concat()
}

fn event(visit: Visit, event: &Event) -> AnyView {
    let moved =
        event.previous_score.map_or(0, |before| i64::from(event.point.score) - i64::from(before));
    let has_left = event.point.causes.contains(&Cause::Left);
    let name = if has_left { text(&event.name) } else { provider_link(&event.id, &event.name) };
    let release =
        event.point.version.as_ref().map(|version| text(&format!(", at release {version}")));
    view! {
        <li class="event">
            <span class="delta">{if moved == 0 { "±0".to_owned() } else { signed(moved, moved.abs()) }}</span>
            <div>
                <p><strong>{name}</strong>": "{text(&summary(event))}{release}</p>
                {movement(&visit.site.method, &event.point)}
            </div>
        </li>
    }
    .into_any()
}
