//! A review as a document for whoever signs off or audits it.

mod render;

use recount_base::Time;
use recount_base::text::shorten;

use self::render::Block;
use crate::decision::{ItemStatus, Outcome, Status, assess};
use crate::edit::ROLLBACK_STEPS;
use crate::record::{Auth, OTHER_LISTS, Offer, Operator, Review, Stage, State};
use crate::rubric::{Domain, rubric};

pub fn markdown(review: &Review, at: Time) -> String {
    render::markdown(&title(review), &blocks(review, at))
}

/// One self-contained page, with no script, made to print.
pub fn html(review: &Review, at: Time) -> String {
    render::html(&title(review), &blocks(review, at))
}

fn title(review: &Review) -> String {
    format!("Trust review: {}", review.intake.name)
}

fn blocks(review: &Review, at: Time) -> Vec<Block> {
    let status = assess(review, at);
    let mut blocks = vec![
        Block::Text(format!("As of {}: {}.", at.date(), status.headline())),
        summary(review, &status),
    ];
    let mut section = |heading: &str, content: Vec<Block>| {
        let is_empty = |block: &Block| match block {
            Block::List(items) => items.is_empty(),
            Block::Table(_, rows) => rows.is_empty(),
            _ => false,
        };
        if !content.iter().any(is_empty) {
            blocks.push(Block::Heading(heading.to_owned()));
            blocks.extend(content);
        }
    };
    let list = |items: Vec<&str>| vec![Block::List(items.into_iter().map(str::to_owned).collect())];
    section("Warnings", vec![Block::List(status.warnings.clone())]);
    section(
        "Why it lapsed",
        list(review.lapse.iter().flat_map(|it| &it.reasons).map(String::as_str).collect()),
    );
    section(
        "Rollback",
        list(ROLLBACK_STEPS.into_iter().filter(|_| review.stage == Stage::Rollback).collect()),
    );
    for launch in &review.intake.launches {
        let rows = launch.lines().into_iter().map(|(part, value)| vec![part.to_owned(), value]);
        section("Recorded launch", vec![Block::Table(&["Part", "Value"], rows.collect())]);
    }
    let tests = review.snapshot.tests.iter().map(ToString::to_string);
    section("Runtime tests", vec![Block::List(tests.collect())]);
    section("Scores", vec![scores(&status)]);
    let conditions = status.conditions.iter().filter(|_| status.outcome != Outcome::Rejected);
    section("Conditions of use", list(conditions.map(|it| it.text.as_str()).collect()));
    section(
        "What would get to an approval",
        list(status.steps.iter().map(|it| it.text.as_str()).collect()),
    );
    section("Questions for the vendor", list(status.questions.clone()));
    for domain in Domain::ALL {
        let items = status.items.iter().filter(|item| item.domain == domain);
        section(
            domain.label(),
            vec![Block::Table(
                &["Item", "Weight", "State", "Source", "Evidence"],
                items.map(item).collect(),
            )],
        );
    }
    section("Tools", vec![tools(&status)]);
    section("Prompts and resources", vec![offers(review)]);
    section("Findings", vec![findings(review)]);
    let caveat = "Each control is shown with the items that are evidence for it. This is not a statement of compliance.";
    section("Framework mapping", vec![Block::Text(caveat.into()), frameworks(&status)]);
    let events = review.history.iter().map(|it| {
        vec![it.at.to_string(), it.by.clone(), format!("{:?}", it.action), it.detail.clone()]
    });
    section("History", vec![Block::Table(&["When", "Who", "What", "Detail"], events.collect())]);
    blocks
}

fn summary(review: &Review, status: &Status) -> Block {
    let (intake, snapshot) = (&review.intake, &review.snapshot);
    let joined = |set: &std::collections::BTreeSet<String>| {
        set.iter().cloned().collect::<Vec<_>>().join(", ")
    };
    let list = snapshot.list.as_ref().map_or("not seen".to_owned(), |list| {
        let hash = snapshot.list_hash().map_or("partial".to_owned(), |hash| hash.to_string());
        format!("{hash} ({}, {})", list.source.label(), list.at.date())
    });
    let is_open_to_all = intake.subject.is_remote() && intake.auth == Some(Auth::None);
    let exception = review.exception.as_ref().zip(status.exception_until);
    let facts = [
        ("Server", intake.subject.to_string()),
        (
            "Announces itself as",
            snapshot
                .list
                .iter()
                .filter_map(|it| it.announced.as_ref())
                .map(ToString::to_string)
                .collect(),
        ),
        ("Launch", if intake.launches.is_empty() { "not recorded".into() } else { String::new() }),
        ("Owner", intake.owner.clone()),
        ("Vendor", intake.vendor.clone()),
        ("Use case", intake.use_case.clone()),
        ("Users", intake.users.clone()),
        ("Agents", joined(&intake.agents)),
        ("Reach", status.reach.label().into()),
        ("Operator", intake.operator().map_or("not stated", Operator::label).into()),
        ("Credential", intake.auth.map_or("not stated", Auth::label).into()),
        (
            "Finding",
            if is_open_to_all {
                "the server has no authorization at all".into()
            } else {
                String::new()
            },
        ),
        ("Approved scopes", joined(&intake.scopes)),
        ("Integrity", joined(&snapshot.integrity)),
        ("Tool list", list),
        (
            "Advisories",
            if snapshot.advisories.is_none() {
                "not checked".into()
            } else {
                format!("checked on {}", snapshot.at.date())
            },
        ),
        ("Stage", review.stage.label().into()),
        (
            "Last signed",
            review
                .decision
                .as_ref()
                .map(|it| format!("{}, {}", it.by, it.at.date()))
                .unwrap_or_default(),
        ),
        (
            "Exception",
            exception
                .map(|(it, end)| format!("by {} until {}: {}", it.by, end.date(), it.reason))
                .unwrap_or_default(),
        ),
    ];
    let stated = facts.into_iter().filter(|(_, value)| !value.is_empty());
    Block::Table(
        &["Intake", "Value"],
        stated.map(|(name, value)| vec![name.to_owned(), value]).collect(),
    )
}

fn scores(status: &Status) -> Block {
    let rows = status.domains.iter().map(|it| {
        let note = match &it.reason {
            Some(reason) => format!("Changed from {}: {reason}", it.proposed),
            None if it.critical => "A critical item is failed or open.".into(),
            None => String::new(),
        };
        vec![it.domain.label().into(), format!("{} of 3", it.score), it.least.to_string(), note]
    });
    let total = vec![
        "Total".into(),
        format!("{} of 12", status.total),
        status.needed.to_string(),
        String::new(),
    ];
    Block::Table(&["Domain", "Score", "Needed", "Note"], rows.chain([total]).collect())
}

fn item(status: &ItemStatus) -> Vec<String> {
    let by = status.by.as_deref().unwrap_or("Recount");
    let reused = if status.reused.is_some() { " (reused)" } else { "" };
    let source = status.at.map(|at| format!("{by}, {}{reused}", at.date())).unwrap_or_default();
    let notes = [
        Some(status.evidence.clone()).filter(|evidence| !evidence.is_empty()),
        status.contradicts.as_ref().map(|seen| format!("[Against the collected evidence: {seen}]")),
        status.item.limit.as_ref().map(|limit| format!("[Limit: {limit}]")),
    ];
    let evidence = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
    vec![
        status.item.title.clone(),
        status.weight.label().into(),
        status.state.label().into(),
        source,
        evidence,
    ]
}

fn tools(status: &Status) -> Block {
    let rows = status.tools.iter().map(|tool| {
        let class = tool.class.map_or_else(
            || format!("none (suggested: {})", tool.suggested.as_str()),
            |it| it.as_str().into(),
        );
        let allowed = if tool.allowed { "allowed" } else { "blocked" };
        vec![
            shorten(&tool.name, 120).into_owned(),
            class,
            allowed.into(),
            shorten(&tool.description, 240).into_owned(),
        ]
    });
    Block::Table(&["Tool", "Class", "Use", "Its own description"], rows.collect())
}

fn offers(review: &Review) -> Block {
    let mut rows = Vec::new();
    for (kind, listing) in OTHER_LISTS {
        for Offer(entry) in
            review.snapshot.list.iter().filter_map(|it| it.offers.get(&kind)).flatten()
        {
            let description = shorten(entry["description"].as_str().unwrap_or_default(), 240);
            rows.push(vec![
                listing.noun().into(),
                shorten(listing.key(entry), 120).into(),
                description.into(),
            ]);
        }
    }
    Block::Table(&["Kind", "Name", "Its own description"], rows)
}

fn findings(review: &Review) -> Block {
    let rows = review.snapshot.all_findings().map(|finding| {
        let state = review
            .dismissal(finding)
            .map_or("not dismissed".into(), |it| format!("dismissed by {}: {}", it.by, it.reason));
        vec![
            finding.id.clone(),
            finding.tool.clone().unwrap_or_default(),
            state,
            finding.text.clone(),
        ]
    });
    Block::Table(&["ID", "Tool", "State", "Finding"], rows.collect())
}

fn frameworks(status: &Status) -> Block {
    let mut rows = Vec::new();
    for framework in &rubric().frameworks {
        for (id, title) in &framework.controls {
            let group = |state: State| {
                let items = status
                    .items
                    .iter()
                    .filter(|it| it.state == state && it.item.controls.contains(id));
                let titles: Vec<_> = items.map(|it| it.item.title.as_str()).collect();
                (!titles.is_empty()).then(|| format!("{}: {}", state.label(), titles.join(", ")))
            };
            let groups: Vec<_> =
                [State::Fail, State::Open, State::Pass].into_iter().filter_map(group).collect();
            let items =
                if groups.is_empty() { "no item applies".into() } else { groups.join("; ") };
            rows.push(vec![framework.name.clone(), format!("{id} {title}"), items]);
        }
    }
    Block::Table(&["Framework", "Control", "Items"], rows)
}
