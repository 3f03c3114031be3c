//! Changing evidence, or the date, to see what the score would be.

mod changes;
mod draft;
mod editor;
mod goal;

use std::sync::Arc;

use leptos::prelude::*;
use recount_base::DAY;
use recount_method::score::{Assessment, Scenario, Timeline, Total};
use recount_method::{Cohort, ProviderId};

use super::provider;
use crate::browser;
use crate::shell::Visit;
use crate::ui::*;
use crate::verifying::{Verified, verify};

/// Where a scenario starts.
struct Base {
    scenario: Scenario,
    assessment: Assessment,
    /// Absent for a blank start.
    provider: Option<(ProviderId, String)>,
    rank: Option<u32>,
}

impl Base {
    /// The score that it already has in the published table.
    fn ranked_score(&self) -> Option<u32> {
        self.rank.map(|_| self.assessment.score)
    }
}

/// A scenario being edited, and what follows from it.
#[derive(Clone, Copy)]
struct Bench {
    visit: Visit,
    base: StoredValue<Arc<Base>>,
    /// The date on show, in days after publication.
    day: Memo<u32>,
    timeline: Memo<Timeline>,
    scenario: Memo<Scenario>,
    assessment: Memo<Assessment>,
}

impl Bench {
    /// `edit` gets the day on show too.
    fn change(self, edit: impl FnOnce(&mut Timeline, u32)) {
        let mut timeline = self.timeline.get_untracked();
        edit(&mut timeline, self.day.get_untracked());
        let [set, again, toggle] = draft::written(&timeline);
        self.visit.router.push(&[("set", &set), ("again", &again), ("toggle", &toggle)]);
    }

    fn date(self, day: u32) -> String {
        self.base.read_value().scenario.at.plus(i64::from(day) * DAY).date()
    }
}

const NO_CHANGES: [(&str, &str); 4] = [("set", ""), ("again", ""), ("toggle", ""), ("days", "")];

pub fn page(visit: Visit) -> AnyView {
    let Visit { site, router, .. } = visit;
    let (from, cohort) = (router.parameter("from"), router.parameter("cohort"));
    let fetch = move || {
        let pending = from.read().parse::<ProviderId>().ok().map(|id| (verify(visit, &id), id));
        let cohort = Cohort::ALL
            .into_iter()
            .find(|own| own.as_str() == *cohort.read())
            .unwrap_or(Cohort::Hosted);
        async move {
            Ok(match pending {
                Some((pending, id)) => (cohort, Some((id, pending.await?))),
                None => (cohort, None),
            })
        }
    };
    let draw = move |(cohort, found): &(Cohort, Option<(ProviderId, Option<Verified>)>)| {
        let (scenario, provider, rank) = match found {
            None => (Scenario::blank(*cohort, site.root().published_at), None, None),
            Some((id, found)) => match provider::usable(visit, id, found) {
                Ok(dossier) => (
                    dossier.scenario(&site.method),
                    Some((id.clone(), dossier.collection.entry.name.clone())),
                    found.as_ref().and_then(|found| found.rank),
                ),
                Err(problem) => return problem,
            },
        };
        match scenario.assess(&site.method) {
            Ok(assessment) => bench(visit, Base { scenario, assessment, provider, rank }),
            Err(error) => say(&error.to_string()),
        }
    };
    let restart = move |id: &str, cohort: &str| {
        router.push(&[&[("from", id), ("cohort", cohort)], &NO_CHANGES[..]].concat());
    };
    let mut blanks = options(&[("", "Choose a cohort")]);
    blanks
        .extend(Cohort::ALL.map(|own| (own.as_str().to_owned(), site.cohort_name(own).to_owned())));
    view! {
        {page_head("What if", "Change the evidence, or let time pass, and see what the score would be. Nothing here is a published result.")}
        <div class="filters start">
            {provider_picker(visit, "Start from a provider", move |id| restart(id.as_str(), ""))}
            {select("Or from blank", blanks, cohort.into(), move |cohort| restart("", &cohort))}
        </div>
        {load(Some(visit), "Loading…", fetch, draw)}
    }
    .into_any()
}

fn bench(visit: Visit, base: Base) -> AnyView {
    let (method, router) = (&visit.site.method, visit.router);
    let base = StoredValue::new(Arc::new(base));
    let cohort = base.read_value().scenario.cohort;
    let [days, set, again, toggle] =
        ["days", "set", "again", "toggle"].map(|key| router.parameter(key));
    let day = Memo::new(move |_| draft::day(&days.read()).unwrap_or(0));
    let timeline = Memo::new(move |_| {
        draft::read(method, cohort, [&set.read(), &again.read(), &toggle.read()])
    });
    let scenario =
        Memo::new(move |_| timeline.read().on(day.get(), method, &base.read_value().scenario));
    // A timeline holds only checks of its cohort, so it can always be assessed.
    let assessment = Memo::new(move |_| {
        scenario.read().assess(method).unwrap_or_else(|_| base.read_value().assessment.clone())
    });
    let bench = Bench { visit, base, day, timeline, scenario, assessment };

    let export = move || {
        let document = recount_base::canonical::to_value(&*scenario.read_untracked());
        browser::download("scenario.json", "application/json", &format!("{document:#}\n"));
    };
    let unusable = move |key: &str, value: &str| match key {
        "from" => unless(value.parse::<ProviderId>().is_ok(), value),
        "cohort" => unless(value == cohort.as_str(), value),
        "days" | "again" => {
            those_not(value, |it| draft::day(it).is_some() && (key == "again" || it == value))
        }
        "set" => those_not(value, |it| draft::change(method, cohort, it).is_some()),
        "toggle" => those_not(value, |it| draft::toggle(it).is_some()),
        "goal" => unless(value == "rank", value),
        _ => unless(key == "target", value),
    };
    view! {
        {left_out_of_address(router, unusable)}
        <div class="bench">
            <section class="outcome" aria-label="Hypothetical result">
                <div aria-live="polite">{move || outcome(bench)}</div>
            </section>
            <div class="levers">
                {goal::goal(bench)}
                {editor::date(bench)}
                {changes::changes(bench)}
                {editor::checks(bench)}
                {editor::blockers(bench)}
                <h2>"Keep it"</h2>
                {actions(vec![
                    copy_button("Copy the link", move || router.link()),
                    button("Export the scenario", export),
                    button("Undo every change", move || router.push(&NO_CHANGES)),
                ])}
                {aside("A link applies your changes to the current publication. An exported scenario is complete in itself:")}
                {command(&["recount", "score", "scenario.json"])}
            </div>
        </div>
    }
    .into_any()
}

fn outcome(bench: Bench) -> AnyView {
    let (site, base, now) = (bench.visit.site, bench.base.get_value(), bench.assessment.get());
    let cohort = base.scenario.cohort;
    let rank = now
        .unranked
        .is_empty()
        .then(|| site.table(cohort).would_rank(now.score, base.ranked_score()));
    let rank_words = |rank: Option<u32>| rank.map_or("Unranked".to_owned(), number);
    let was = |words: String| {
        base.provider.as_ref().map(|_| text(&format!("Published: {words}"))).into_any()
    };
    let (then, controls) = (&base.assessment, &site.method.missing_controls(cohort, &now));
    let name = match &base.provider {
        Some((id, name)) => provider_link(id, name),
        None => text(&format!("{}, from blank", site.cohort_name(cohort))),
    };
    view! {
        <p class="subject">{explained_tag("caution", "Hypothetical", "This follows from your changes. It is no published result.")}" "{name}</p>
        {figures(vec![
            figure("Score", text(&now.score.to_string()), was(then.score.to_string())),
            figure("Would rank", text(&rank_words(rank)), was(rank_words(base.rank))),
            figure("Confidence", text(&capital(now.confidence.as_str())), was(then.confidence.as_str().to_owned())),
            figure("Ceiling", text(&now.ceiling.to_string()), was(then.ceiling.to_string())),
        ])}
        <div class="detail">
            {(!now.unranked.is_empty()).then(|| unranked_reasons(&site.method, &now.unranked, Lacking { steps: &[], controls }))}
            {budget_bars(&site.method, &now)}
            {legend()}
            {aside(&sentence(&arithmetic(Total::of(&now.budgets), now.score)))}
        </div>
    }
    .into_any()
}
