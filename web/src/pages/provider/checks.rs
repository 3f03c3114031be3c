//! Controls, each opening to its checks and their evidence.

use leptos::prelude::*;
use recount_base::Digest;
use recount_dossier::Dossier;
use recount_dossier::receipt::{Attempt, Outcome, Receipt, Receipts, Vantage};
use recount_method::edition::{Check, Control, FULL_CREDIT, Method};
use recount_method::score::{CheckResult, decimal};
use recount_method::{Evidence, Source, State};
use recount_wording::ASSERTED;

use crate::browser;
use crate::ui::*;

pub fn controls(method: &Method, dossier: &Dossier, advanced: bool) -> AnyView {
    join(method.budgets.iter().filter_map(|budget| {
        let inside =
            method.controls.iter().filter(|c| c.budget == budget.id && c.advanced == advanced);
        let controls: Vec<_> = inside.filter_map(|own| control(method, dossier, own)).collect();
        (!controls.is_empty()).then(|| join([subhead(&budget.name), join(controls)]))
    }))
}

/// What the marks beside each control mean.
pub fn key() -> AnyView {
    let states =
        [State::Verified, State::Documented, State::Unknown, State::Failed, State::NotApplicable];
    let marks =
        states.into_iter().map(|state| view! { <li>{state_mark(state)}</li> }).collect_view();
    view! { <ul class="legend states" aria-label="Key to the marks">{marks}</ul> }.into_any()
}

fn control(method: &Method, dossier: &Dossier, control: &Control) -> Option<AnyView> {
    let results =
        control.checks.iter().filter_map(|c| Some((c, dossier.assessment.checks.get(&c.id)?)));
    let results: Vec<_> = results.collect();
    results.first()?;
    let counted =
        || results.iter().map(|(_, result)| result).filter(|r| r.state != State::NotApplicable);
    let total = match counted().map(|result| result.points).sum::<u32>() {
        0 => "excluded".to_owned(),
        points => format!("{} / {points}", decimal(counted().map(|result| result.earned).sum())),
    };
    let spoken: Vec<_> = results.iter().map(|(_, result)| result.state.title()).collect();
    let icons = results.iter().map(|(_, result)| state_icon(result.state)).collect_view();
    let checks = join(results.iter().map(|(own, result)| {
        check(dossier, own, result, dossier.counted(method, own.id.as_str()))
    }));
    Some(view! {
        <details class="control">
            <summary>
                <span class="name">{text(&control.title)}" "<small>{text(&control.id)}</small></span>
                <span class="icons" role="img" aria-label=spoken.join(", ") title=spoken.join(", ")>{icons}</span>
                <span class="amount">{total}</span>
            </summary>
            <p class="question">{text(&control.question)}" "<small>{control_link(&control.id, &format!("{} in the methodology", control.id))}</small></p>
            {checks}
        </details>
    }
    .into_any())
}

fn check(
    dossier: &Dossier,
    check: &Check,
    result: &CheckResult,
    evidence: Option<&Evidence>,
) -> AnyView {
    let of =
        |part: fn(&Evidence) -> &Option<String>| evidence.and_then(|item| part(item).as_deref());
    let source = evidence.map(|item| {
        let place = item.url.as_deref().map(|url| view! { ", "{link(url)} });
        let heading = item
            .heading
            .as_deref()
            .filter(|h| !h.is_empty())
            .map(|h| view! { " under “"{text(h)}"”" });
        view! { {capital(item.source.title())}{place}{heading} }.into_any()
    });
    let quoted = match evidence {
        Some(item) if item.rule.is_some() => "Passage",
        _ if result.state == State::NotApplicable => "Reviewed reason",
        _ => "Detail",
    };
    let missing = (result.points * FULL_CREDIT).saturating_sub(result.earned);
    let can_earn = missing > 0 && result.state != State::NotApplicable;
    let to_earn = format!("To earn {}", points(missing));
    view! {
        <article class="check">
            <header>
                <h4>{text(&check.title)}</h4>
                {result.asserted.then(|| explained_tag("", "Operator-asserted", OPERATOR_ASSERTED))}
                {state_mark(result.state)}
                <span class="amount">{earned(result)}</span>
            </header>
            {facts(vec![
                ("Why", result.reason.map(|reason| text(&sentence(reason.explain())))),
                (quoted, of(|item| &item.quote).map(passage)),
                ("Slowest fix", evidence.and_then(|item| item.remediation_seconds).map(|s| text(&duration(s)))),
                ("Source", source),
                ("Rule", of(|item| &item.rule).map(code)),
                ("Receipt", evidence.and_then(|item| receipt(dossier, item, result))),
                ("Counts until", result.expires_at.map(|at| text(&moment(at)))),
                ("Met when", Some(text(&check.requirement))),
                (&to_earn, can_earn.then(|| text(&check.advice))),
                ("Check", Some(linked(check.id.as_str()))),
            ])}
        </article>
    }
    .into_any()
}

fn receipt(dossier: &Dossier, evidence: &Evidence, result: &CheckResult) -> Option<AnyView> {
    if evidence.source == Source::Catalog {
        return match (result.asserted, result.state.is_known()) {
            (true, _) => Some(text("None. It rests on the operator's word.")),
            (false, true) => Some(text("The test's artifact, under Recorded tests.")),
            (false, false) => None,
        };
    }
    let (collector, vantage, read) = recorded(&dossier.collection.receipts, evidence)?;
    let mut words =
        format!("By {collector}, {}", moment(dossier.collection.times.of(evidence.source)));
    words.extend(vantage.iter().map(|vantage| match vantage {
        Vantage::Proxy => ", through a proxy",
        Vantage::Mirror => ", from a mirror",
        Vantage::OwnCa => ", with the operator's own certificate authority",
        Vantage::Resolve => ", at an address that the operator chose",
        Vantage::Loopback => ", on loopback",
        Vantage::PrivateNetwork => ", on a private network",
    }));
    words += if result.state.is_known() && !result.captured {
        ". It does not count towards confidence. "
    } else {
        ". "
    };
    Some(view! { {text(&words)}{read.as_ref().map(digest)} }.into_any())
}

type Recorded<'a> = (&'a str, Vec<Vantage>, Option<Digest>);

/// Who recorded the receipt behind some evidence, from where, and the digest of what they read.
fn recorded<'a>(receipts: &'a Receipts, evidence: &Evidence) -> Option<Recorded<'a>> {
    fn read<T>(outcome: &Outcome<T>) -> Option<Digest> {
        match outcome {
            Outcome::Read { digest, .. } => Some(*digest),
            Outcome::Failed(_) => None,
        }
    }
    fn of<T>(
        receipt: Option<&Receipt<T>>,
        digest: impl Fn(&T) -> Option<Digest>,
    ) -> Option<Recorded<'_>> {
        receipt.map(|r| {
            (r.collector.as_str(), r.vantage.iter().copied().collect(), digest(&r.observed))
        })
    }
    let is_cited = |url: &str| evidence.url.as_deref() == Some(url);
    let cited = |attempt: &Attempt<_>| read(&attempt.outcome).filter(|_| is_cited(&attempt.url));
    match evidence.source {
        Source::Endpoint => of(receipts.endpoint.as_ref(), |endpoint| read(&endpoint.opening)),
        Source::Discovery => of(receipts.discovery.as_ref(), |discovery| {
            discovery
                .attempts
                .iter()
                .find(|attempt| is_cited(&attempt.url))
                .and_then(|a| read(&a.outcome))
        }),
        Source::Release => of(receipts.release.as_ref(), |lookup| read(&lookup.outcome)),
        Source::Readme => of(receipts.readme.as_ref(), read),
        Source::Docs => {
            let page = receipts.docs.iter().find(|page| is_cited(&page.observed.url));
            let linked = receipts.linked.iter().find(|page| is_cited(&page.observed.url));
            of(linked, |page| read(&page.outcome))
                .or_else(|| of(page.or(receipts.docs.first()), cited))
                .or_else(|| of(receipts.readme.as_ref(), read))
        }
        Source::RegistryListing => {
            of(receipts.registry_listing.as_ref(), |lookup| read(&lookup.outcome))
        }
        Source::PublisherPage => of(receipts.publisher_page.as_ref(), |page| read(&page.outcome)),
        Source::SecurityContact => of(receipts.security_contact.as_ref(), |attempts| {
            attempts.iter().find(|attempt| is_cited(&attempt.url)).and_then(|a| read(&a.outcome))
        }),
        Source::Advisories => of(receipts.advisories.as_ref(), |query| read(&query.outcome)),
        Source::Archive | Source::Dependencies | Source::Catalog => None,
    }
}

/// The tests in the entry, whether or not they still count.
pub fn tests(method: &Method, dossier: &Dossier) -> AnyView {
    let entry = &dossier.collection.entry;
    let tests = &entry.tests;
    let test = |test: &recount_dossier::entry::ScopedTest| {
        let held = entry.artifacts.iter().find(|held| held.digest == test.artifact);
        let outcome = match (test.passed, held) {
            (true, Some(_)) => marked(State::Verified, "Passed"),
            (true, None) => marked(State::Documented, &capital(ASSERTED)),
            (false, Some(_)) => marked(State::Failed, "Failed"),
            (false, None) => marked(State::Failed, &format!("Failed ({ASSERTED})")),
        };
        let download = held.map(|held| {
            let (name, text) = (format!("{}.artifact.json", entry.id), held.text.clone());
            let save = move || browser::download(&name, "application/json", &text);
            button("Download the artifact", save)
        });
        view! {
            <li>
                <p><strong>{check_link(method, test.check.as_str())}</strong>" "{outcome}</p>
                {facts(vec![
                    ("Action", Some(text(&test.action))),
                    ("Configuration", Some(text(&test.configuration))),
                    ("Run by", Some(text(&format!("{}, {}", test.by, test.at.date())))),
                    ("Release", test.version.as_deref().map(code)),
                    ("Artifact", Some(digest(&test.artifact))),
                    ("Transcript", download),
                ])}
            </li>
        }
    };
    let list = tests.iter().map(test).collect_view();
    (!tests.is_empty())
        .then(|| view! { {subhead("Recorded tests")}<ul class="entries">{list}</ul> })
        .into_any()
}
