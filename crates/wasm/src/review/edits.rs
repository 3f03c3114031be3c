//! A change to a review, as JavaScript asks for it.

use recount_messages::edit::{IntakeChanges, ReviewEdit};
use recount_review::edit::{Edit, Reply, Selection};
use recount_review::record::{Intake, Review};

use crate::convert::Outcome;

pub fn resolve(change: ReviewEdit, review: &str) -> Outcome<Edit<'static>> {
    Ok(match change {
        ReviewEdit::Intake { changes } => {
            Edit::Intake(changed(Review::parse(review)?.intake, *changes)?.into())
        }
        ReviewEdit::Pin { version } => Edit::Pin(version),
        ReviewEdit::Answer { items, state, evidence } => {
            let evidence = evidence.unwrap_or_default();
            let reply = |item| Reply { item, state, evidence: evidence.clone() };
            Edit::Answer(items.into_iter().map(reply).collect())
        }
        ReviewEdit::Class { tool, class } => {
            Edit::Class(tool.map_or(Selection::Unclassed, Selection::Name), class)
        }
        ReviewEdit::Allow { tool, allowed } => Edit::Allow(Selection::Name(tool), allowed),
        ReviewEdit::Dismiss { finding, reason } => {
            Edit::Dismiss { findings: vec![finding], reason: reason.unwrap_or_default() }
        }
        ReviewEdit::Restore { finding } => Edit::Restore { findings: vec![finding] },
        ReviewEdit::Score { domain, score, reason } => {
            Edit::Score { domain, score, reason: reason.unwrap_or_default() }
        }
        ReviewEdit::Decide { expires } => Edit::Decide { expires },
        ReviewEdit::Pilot => Edit::Pilot,
        ReviewEdit::Release => Edit::Release,
        ReviewEdit::Rollback { reason } => Edit::Rollback { reason: reason.unwrap_or_default() },
        ReviewEdit::Exception { reason, expires } => {
            Edit::Exception { reason: reason.unwrap_or_default(), expires }
        }
    })
}

fn changed(intake: Intake, changes: IntakeChanges) -> Outcome<Intake> {
    let names = |list: Option<Vec<String>>, before| list.map_or(before, FromIterator::from_iter);
    let bridges = changes.bridges.map(|list| list.iter().map(|bridge| bridge.parse()).collect());
    Ok(Intake {
        name: changes.name.unwrap_or(intake.name),
        subject: changes.subject.map_or(Ok(intake.subject), |subject| subject.parse())?,
        owner: changes.owner.unwrap_or(intake.owner),
        reach: changes.reach.unwrap_or(intake.reach),
        operator: changes.operator.unwrap_or(intake.operator),
        auth: changes.auth.unwrap_or(intake.auth),
        vendor: changes.vendor.unwrap_or(intake.vendor),
        use_case: changes.use_case.unwrap_or(intake.use_case),
        users: changes.users.unwrap_or(intake.users),
        agents: names(changes.agents, intake.agents),
        scopes: names(changes.scopes, intake.scopes),
        aliases: names(changes.aliases, intake.aliases),
        destinations: names(changes.destinations, intake.destinations),
        bridges: bridges.unwrap_or(Ok(intake.bridges))?,
        registry: changes.registry.unwrap_or(intake.registry),
        launches: intake.launches,
    })
}
