//! A review, laid out for showing.

use recount_base::Time;
use recount_messages::worksheet::{
    ItemWording, LaunchLine, ReviewFinding, ReviewIntake, ReviewItem, ReviewStatus, SeenTools,
    Signature, ToolInputs, Worksheet,
};
use recount_review::decision::{ItemStatus, Status, assess};
use recount_review::edit::ROLLBACK_STEPS;
use recount_review::record::{Intake, Review, Stage};

use crate::convert::Outcome;

pub fn worksheet(text: &str, at: Time) -> Outcome<Worksheet> {
    let review = Review::parse(text)?;
    let assessed = assess(&review, at);
    let findings = review.snapshot.all_findings().map(|finding| ReviewFinding {
        id: finding.id.clone(),
        tool: finding.tool.clone(),
        text: finding.text.clone(),
        dismissed: review.dismissal(finding).cloned(),
    });
    let list = review
        .snapshot
        .list
        .as_ref()
        .map(|list| SeenTools { source: list.source.label().to_owned(), complete: list.complete });
    let rollback = if review.stage == Stage::Rollback { &ROLLBACK_STEPS[..] } else { &[] };
    Ok(Worksheet {
        text: text.to_owned(),
        headline: assessed.headline(),
        stage: review.stage,
        transport: review.intake.transport(),
        rubric: assessed.items.iter().map(wording).collect(),
        inputs: assessed.tools.iter().map(|tool| inputs(&review, &tool.name)).collect(),
        warnings: assessed.warnings.clone(),
        signed: review.decision.as_ref().map(|it| Signature {
            outcome: it.outcome,
            by: it.by.clone(),
            at: it.at,
        }),
        needs_version: review.intake.subject.package().is_some()
            && !review.intake.subject.is_exact(),
        status: status(assessed),
        findings: findings.collect(),
        tests: strings(&review.snapshot.tests),
        list,
        lapse: strings(review.lapse.iter().flat_map(|lapse| &lapse.reasons)),
        rollback: strings(rollback),
        intake: intake(review.intake),
        history: review.history,
    })
}

/// Of every tool with this name, since a client may call any of them.
fn inputs(review: &Review, name: &str) -> ToolInputs {
    let tools =
        review.snapshot.list.iter().flat_map(|list| &list.tools).filter(|it| it.name() == name);
    let schemas: Vec<_> = tools
        .filter_map(|it| it.definition.get("inputSchema").or(it.definition.get("input_schema")))
        .collect();
    let properties = schemas.iter().filter_map(|schema| schema["properties"].as_object());
    ToolInputs {
        names: properties.flat_map(|it| it.keys().cloned()).collect(),
        schema: schemas.iter().map(|schema| format!("{schema:#}")).collect::<Vec<_>>().join("\n"),
    }
}

fn strings(all: impl IntoIterator<Item: ToString>) -> Vec<String> {
    all.into_iter().map(|each| each.to_string()).collect()
}

fn intake(intake: Intake) -> ReviewIntake {
    let line = |(part, value): (&str, String)| LaunchLine { part: part.to_owned(), value };
    let launches = intake.launches.iter().map(|it| it.lines().into_iter().map(line).collect());
    ReviewIntake {
        launches: launches.collect(),
        name: intake.name,
        subject: intake.subject.to_string(),
        owner: intake.owner,
        reach: intake.reach,
        operator: intake.operator,
        auth: intake.auth,
        vendor: intake.vendor,
        use_case: intake.use_case,
        users: intake.users,
        agents: strings(intake.agents),
        scopes: strings(intake.scopes),
        aliases: strings(intake.aliases),
        destinations: strings(intake.destinations),
        bridges: strings(intake.bridges),
        registry: intake.registry,
    }
}

fn status(status: Status) -> ReviewStatus {
    ReviewStatus {
        outcome: status.outcome,
        standing: status.standing,
        expires: status.expires,
        exception_until: status.exception_until,
        reach: status.reach,
        total: status.total,
        needed: status.needed,
        domains: status.domains.into(),
        conditions: status.conditions,
        steps: status.steps,
        questions: strings(status.questions),
        items: status.items.into_iter().map(item).collect(),
        tools: status.tools,
    }
}

fn item(item: ItemStatus) -> ReviewItem {
    ReviewItem {
        id: item.id.to_owned(),
        domain: item.domain,
        weight: item.weight,
        state: item.state,
        evidence: item.evidence,
        by: item.by,
        at: item.at,
        reused: item.reused,
        locked: item.locked.map(str::to_owned),
        contradicts: item.contradicts,
    }
}

fn wording(ItemStatus { item, .. }: &ItemStatus) -> ItemWording {
    ItemWording {
        id: item.id.clone(),
        domain: item.domain,
        title: item.title.clone(),
        passes: item.passes.clone(),
        limit: item.limit.clone(),
    }
}
