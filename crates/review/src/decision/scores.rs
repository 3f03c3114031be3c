//! The four domain scores.

use recount_allowlist::Reach;
use serde::{Deserialize, Serialize};

use super::items::ItemStatus;
use crate::record::{Auth, Review, State};
use crate::rubric::{Domain, Weight, rubric};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DomainScore {
    pub domain: Domain,
    pub score: u8,
    pub proposed: u8,
    /// What the reach needs.
    pub least: u8,
    /// A critical item has failed or is open, so the score is 0 and cannot be changed.
    pub critical: bool,
    /// The reviewer's reason, where their score counts in place of the proposal.
    pub reason: Option<String>,
}

pub(super) fn scores(review: &Review, items: &[ItemStatus], reach: Reach) -> [DomainScore; 4] {
    Domain::ALL.map(|domain| {
        let own = || items.iter().filter(|item| item.domain == domain);
        let lacks = |weight| {
            own().any(|item| {
                item.weight == weight && matches!(item.state, State::Fail | State::Open)
            })
        };
        let is_open_to_all =
            review.intake.subject.is_remote() && review.intake.auth == Some(Auth::None);
        let critical = lacks(Weight::Critical);
        let proposed = match () {
            _ if domain == Domain::Identity && is_open_to_all && !critical => 1,
            _ if critical || own().all(|item| item.state != State::Pass) => 0,
            _ if lacks(Weight::High) => 1,
            _ if lacks(Weight::Medium) => 2,
            _ => 3,
        };
        let changed = review.scores.get(&domain).filter(|changed| {
            let is_stale = proposed < changed.proposed && changed.score > proposed;
            !critical && !is_stale && !changed.reason.trim().is_empty()
        });
        DomainScore {
            domain,
            score: changed.map_or(proposed, |changed| changed.score),
            proposed,
            least: rubric().threshold(reach).least[domain as usize],
            critical,
            reason: changed.map(|changed| changed.reason.clone()),
        }
    })
}

pub(super) fn numbers(domains: &[DomainScore; 4]) -> [u8; 4] {
    domains.each_ref().map(|domain| domain.score)
}

pub(super) fn best_scores(review: &Review, items: &[ItemStatus], reach: Reach) -> [DomainScore; 4] {
    let mut items = items.to_vec();
    items
        .iter_mut()
        .filter(|item| item.state == State::Open)
        .for_each(|item| item.state = State::Pass);
    scores(review, &items, reach)
}
