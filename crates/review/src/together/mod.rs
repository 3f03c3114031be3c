//! What follows from several reviews, and from none of them alone.

mod collisions;
mod exposure;

use recount_base::Time;

pub(crate) use self::collisions::ITEM;
pub use self::collisions::{Collision, Names, names};
pub use self::exposure::{Exposure, exposures};
use crate::decision::{Outcome, Standing, ToolStatus, assess};
use crate::record::Review;

/// A review, as far as it concerns the others.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    review: &'a Review,
    /// Approved, or under an exception.
    is_in_force: bool,
    /// Rejected or rolled back, so that no agent will have it.
    is_out: bool,
    /// Those that an agent has, or may yet be given.
    tools: Vec<ToolStatus>,
}

impl<'a> Member<'a> {
    pub fn new(review: &'a Review, at: Time) -> Self {
        let status = assess(review, at);
        let is_in_force = status.standing == Standing::Current || status.exception_until.is_some();
        let is_out = status.standing == Standing::RolledBack || status.outcome == Outcome::Rejected;
        let tools = status.tools.into_iter().filter(|tool| tool.allowed || tool.class.is_none());
        Self { review, is_in_force, is_out: is_out && !is_in_force, tools: tools.collect() }
    }

    /// A review that names no agent is for all of them.
    fn is_for(&self, agent: &str) -> bool {
        let agents = &self.review.intake.agents;
        agents.is_empty() || agents.contains(agent)
    }
}
