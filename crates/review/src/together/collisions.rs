//! Tools of one name on two servers that one agent has.

use std::collections::BTreeSet;

use recount_wording::listing;
use serde::Serialize;

use super::Member;
use crate::record::State;

pub(crate) const ITEM: &str = "no_name_collisions";

/// What the other reviews say of `no_name_collisions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names {
    pub state: State,
    pub evidence: String,
    pub collisions: Vec<Collision>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Collision {
    /// The other review's name.
    pub server: String,
    pub tools: BTreeSet<String>,
}

/// Nothing if no other review bears on it. `all` may include `own`.
pub fn names(own: &Member, all: &[Member]) -> Option<Names> {
    let others: Vec<_> = all.iter().filter(|other| own.meets(other)).collect();
    let had_failed =
        own.review.snapshot.observed.get(ITEM).is_some_and(|it| it.state == State::Fail);
    if own.is_out || others.is_empty() && !had_failed || own.review.snapshot.list.is_none() {
        return None;
    }
    let named: BTreeSet<_> = own.tools.iter().map(|tool| &tool.name).collect();
    let collisions = others.iter().filter_map(|other| {
        let tools = other.tools.iter().map(|tool| &tool.name).filter(|it| named.contains(it));
        let tools: BTreeSet<_> = tools.cloned().collect();
        (!tools.is_empty()).then(|| Collision { server: other.name().to_owned(), tools })
    });
    let collisions: Vec<_> = collisions.collect();
    let unseen =
        others.iter().copied().chain([own]).filter(|it| it.review.snapshot.list_hash().is_none());
    let unseen = listing(unseen.map(Member::name));
    let (state, evidence) = if !collisions.is_empty() {
        let each =
            collisions.iter().map(|it| format!("{} also has {}", it.server, listing(&it.tools)));
        (State::Fail, format!("{}.", each.collect::<Vec<_>>().join("; ")))
    } else if others.is_empty() {
        (State::Open, "No other review is left to compare it with.".to_owned())
    } else if !unseen.is_empty() {
        (
            State::Open,
            format!("No name is shared so far, but the whole list of {unseen} was not seen."),
        )
    } else {
        let others = listing(others.iter().map(|it| it.name()));
        (
            State::Pass,
            format!(
                "No tool shares a name with {others}. Servers with no review were not compared."
            ),
        )
    };
    Some(Names { state, evidence, collisions })
}

impl Member<'_> {
    fn name(&self) -> &str {
        &self.review.intake.name
    }

    /// Whether `other`'s names count against this review's.
    fn meets(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.review.intake, &other.review.intake);
        // Itself, or its copy for an upgrade.
        let is_same = own.subject.same_family(&theirs.subject) && own.name == theirs.name;
        let shares_an_agent = own.agents.is_empty() || own.agents.iter().any(|it| other.is_for(it));
        // A draft must not cost an approved server its approval.
        !is_same && shares_an_agent && !other.is_out && (other.is_in_force || !self.is_in_force)
    }
}
