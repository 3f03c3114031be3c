//! The top of a provider's page: the subject, and its three results kept apart.

use leptos::prelude::*;
use recount_dossier::Dossier;
use recount_method::State;
use recount_method::score::{Total, decimal};
use recount_verify::{ProviderVerification, Verdict};

use crate::browser;
use crate::site::Site;
use crate::ui::*;

pub fn heading(site: &Site, dossier: &Dossier) -> AnyView {
    let entry = &dossier.collection.entry;
    browser::set_title(&entry.name);
    let publisher =
        entry.publisher.as_ref().map(|publisher| view! { " · "{text(&publisher.name)} });
    view! {
        <div class="page-head with-actions">
            <div>
                <p class="eyebrow">
                    <a href=format!("#/?cohort={}", entry.cohort)>{text(site.cohort_name(entry.cohort))}</a>
                    " · "{text(site.category_name(entry.category.as_deref()))}{publisher}" "
                    {entry.sample.then(|| explained_tag("caution", "Fictional sample", SAMPLE))}
                </p>
                <h1>{text(&entry.name)}</h1>
                {entry.description.as_ref().map(|words| view! { <p class="lede">{text(words)}</p> })}
                <p class="muted">
                    {code(&dossier.subject.to_string())}" collected "{moment(dossier.collection.times.assessed_at)}
                </p>
            </div>
            {actions(vec![
                link_button("What if…", format!("#/what-if?from={}", entry.id)),
                link_button("Compare", format!("#/compare?ids={}", entry.id)),
                link_button("Start a review", format!("#/review?from={}", entry.id)),
                link_button("Dispute", format!("#/contribute?provider={}", entry.id)),
            ])}
        </div>
    }
    .into_any()
}

pub fn results(site: &Site, found: &ProviderVerification, dossier: &Dossier) -> AnyView {
    let (assessment, cohort) = (&dossier.assessment, dossier.collection.entry.cohort);
    let excluded = assessment.checks.values().filter(|result| result.state == State::NotApplicable);
    let (support, total) = (assessment.support(), Total::of(&assessment.budgets));
    let mut beside = match excluded.count() {
        0 => ".".to_owned(),
        checks => format!(", with {} excluded.", count(checks, "check")),
    };
    if dossier.documentation.read == 0 {
        beside += " Documentation not read.";
    }
    let agrees = found.verification.verdict == Verdict::Verified;
    let score = figure(
        if agrees { "Score" } else { "Recomputed score" },
        out_of(assessment.score, "of 100"),
        join([
            text("Its "),
            term("ceiling", CEILING),
            text(&format!(
                " is {}. It earns {} of {} points: {} ",
                assessment.ceiling,
                decimal(total.earned),
                total.applicable,
                decimal(support.observed)
            )),
            term("observed", OBSERVED),
            text(&format!(", {} ", decimal(support.stated))),
            term("only stated", STATED),
            text(&format!(" and {} ", decimal(support.asserted))),
            term("operator-asserted", OPERATOR_ASSERTED),
            text(&beside),
        ]),
    );

    let rank = match found.rank {
        Some(rank) => figure(
            "Rank",
            out_of(number(rank), &format!("of {}", number(site.table(cohort).ranked))),
            text(&format!("Among ranked {}.", site.cohort_name(cohort).to_lowercase())),
        ),
        None => figure("Rank", text("Unranked"), unranked_dossier(&site.method, dossier)),
    };
    let coverage = assessment.coverage;
    let shares = format!(
        "{} of the points are known, {} have a receipt and {} are verified.",
        percent(coverage.known),
        percent(coverage.captured),
        percent(coverage.verified),
    );
    let (tested, outcome) = match assessment.runtime.len() {
        0 => ("Not tested".to_owned(), "this index holds no current test of its behaviour".into()),
        tests => (count(tests, "test"), recount_wording::assurance(assessment)),
    };
    let failed = assessment.runtime.iter().filter(|(_, passed)| !**passed).map(|(id, _)| {
        let check = check_link(&site.method, id.as_str());
        let body =
            view! { <p>{check}". It does not change the score. See the advanced controls."</p> };
        callout("bad", "A runtime test failed", body.into_any())
    });
    let failed = join(failed);
    let setback = dossier.collection.continuity.setback.as_ref().map(|setback| {
        let words = format!(
            "On {} the {} could not be read: {}. Its earlier reading stands.",
            moment(setback.at),
            setback.source.title(),
            describe(&setback.fault),
        );
        callout("caution", "A source could not be read again", say(&words))
    });
    let warning = assessment.unranked.iter().find(|reason| is_adverse(reason)).map(|reason| {
        callout(
            "bad",
            &sentence(reason.explain()),
            say("Whatever its score, read the advisories below before you use it."),
        )
    });
    let out_of_sight = site
        .method
        .cohorts
        .get(&cohort)
        .map(|rules| format!(" Out of sight: {}", lowered(&rules.out_of_sight)));
    let note = format!(
        "The share of each budget that the evidence supports.{}",
        out_of_sight.unwrap_or_default()
    );
    view! {
        {warning}
        {failed}
        {figures(vec![
            score,
            rank,
            figure("Evidence confidence", confidence_mark(assessment.confidence), text(&shares)),
            figure("Runtime assurance", text(&tested), text(&sentence(&outcome))),
        ])}
        {setback}
        {section("budgets", "Where the points are", &note, join([
            budget_bars(&site.method, assessment),
            legend(),
            aside(&format!(
                "{} of the known points have a receipt. With advanced checks, {} of the catalog is known.",
                percent(assessment.capture_completeness),
                percent(assessment.catalog_known),
            )),
        ]))}
    }
    .into_any()
}
