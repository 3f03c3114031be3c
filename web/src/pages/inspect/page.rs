//! What a documentation page would earn.

use leptos::prelude::*;
use recount_dossier::report::PageReport;
use recount_messages::calls::InspectPage;
use recount_method::State;
use recount_method::edition::{Basis, Check, Method};
use recount_method::score::decimal;

use super::{Submitted, edition};
use crate::shell::Visit;
use crate::ui::*;
use crate::worker::ask;

pub fn results(visit: Visit, page: Submitted) -> AnyView {
    let inspect = move || {
        let input = page.get();
        async move {
            let Some(input) = input else { return Ok(None) };
            let job = ask(InspectPage { name: input.name() }).with_file(input.content().await?);
            job.under(edition(visit).await?).run().await.map(Some)
        }
    };
    load(None, "", inspect, move |found| {
        found.as_ref().map(|found| report(&visit.site.method, found)).into_any()
    })
}

fn report(method: &Method, report: &PageReport) -> AnyView {
    if let Some(unreadable) = report.unreadable {
        return callout(
            "caution",
            "Nothing could be read, so every check stays unknown",
            say(&sentence(&unreadable.to_string())),
        );
    }
    let checks = |advanced| {
        let documented = method.all_checks().filter(move |(control, check)| {
            control.advanced == advanced && check.basis == Basis::Documentation
        });
        let items = documented.map(|(_, own)| check(own, report)).collect_view();
        view! { <ul class="entries">{items}</ul> }.into_any()
    };
    let (earned, possible) = report.points(method);
    let catch_alls = report.catch_alls.iter().map(|found| {
        let title = format!(
            "It documents catch-all execution ({})",
            found.check.trim_start_matches("catch_all/")
        );
        callout("", &title, passage(&found.passage))
    });
    view! {
        <h3 aria-live="polite">{format!("This page earns {} of the {} that documentation can", decimal(earned), points(possible))}</h3>
        {join(catch_alls)}
        {checks(false)}
        {disclosure(text("Advanced checks, which are not scored"), checks(true))}
    }
    .into_any()
}

fn check(check: &Check, report: &PageReport) -> AnyView {
    let found = report.matches.iter().find(|found| found.check == check.id.as_str());
    let miss = report.near_misses.iter().find(|miss| miss.check == check.id.as_str());
    let state = found.map_or(State::Unknown, |found| found.state);
    view! {
        <li>
            <p class="spread">
                <strong>{control_link(check.id.as_str(), &check.title)}</strong>
                {state_mark(state)}
                <span class="amount">{count(check.points, "point")}</span>
            </p>
            {facts(vec![
                ("Passage", found.map(|found| passage(&found.passage))),
                ("Nearest", miss.map(|miss| passage(&miss.passage.text))),
                ("Why not", miss.map(|miss| text(&miss.why))),
                ("To earn it", (state != State::Documented).then(|| text(&check.advice))),
            ])}
        </li>
    }
    .into_any()
}
