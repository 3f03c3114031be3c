//! Recording what the other reviews say of this one's tool names.

use super::editor::Editor;
use crate::record::{Action, State};
use crate::together::{ITEM, Names};

impl Editor<'_> {
    /// A pass is not written again for each review that joins the folder.
    pub(super) fn names(&mut self, Names { state, evidence, .. }: &Names) {
        let mut after = self.review.snapshot.clone();
        after.observe(ITEM, *state, evidence, self.at);
        let is_known = self.review.snapshot.observed.get(ITEM).is_some_and(|old| {
            old.state == *state
                && (*state == State::Pass || old.evidence == after.observed[ITEM].evidence)
        });
        if !is_known {
            self.review.snapshot = after;
            self.log(Action::Answer, format!("from the other reviews: {ITEM} = {}", state.label()));
        }
    }
}
