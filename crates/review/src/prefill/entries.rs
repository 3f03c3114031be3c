//! Observations and findings, in the form that a snapshot stores.

use recount_base::text::shorten;
use recount_base::{Digest, Time};
use recount_wording::{Title, visible};

use crate::record::{Finding, Observation, Snapshot, State};
use crate::sign_in::Shown;

impl Snapshot {
    pub(crate) fn observe(&mut self, item: &str, state: State, evidence: &str, at: Time) {
        self.observed.insert(item.to_owned(), Observation { state, evidence: line(evidence), at });
    }

    /// A failure that the metadata shows stands, and a lead never replaces a result.
    pub(crate) fn settle(&mut self, shown: &Shown) {
        let stands = self.observed.get(shown.item).is_some_and(|seen| match seen.state {
            State::Fail => true,
            State::Open => false,
            _ => shown.state == State::Open,
        });
        if !stands {
            self.observe(shown.item, shown.state, &shown.evidence, shown.at);
        }
    }
}

pub(super) fn line(text: &str) -> String {
    shorten(&visible(text), 700).into_owned()
}

/// `whole` is all of the text that the finding is about, of which `text` may quote a part.
pub(super) fn finding(
    kind: &str,
    tool: Option<&str>,
    text: &str,
    whole: &impl serde::Serialize,
) -> Finding {
    let id = Digest::of(&(kind, tool, text, whole)).hex()[..12].to_owned();
    Finding { id, kind: kind.to_owned(), tool: tool.map(line), text: line(text) }
}

pub(super) fn from_core(
    found: &recount_dossier::findings::Finding,
    whole: &impl serde::Serialize,
) -> Finding {
    let kind = recount_base::canonical::to_value(&found.kind);
    let what = found.rule.as_ref().or(found.class.as_ref()).map(|what| format!(" ({what})"));
    let place = found.path.as_ref().map(|path| format!(" at {path}"));
    let passage = found.passage.as_ref().map(|passage| format!(": {passage}"));
    let text: String =
        [Some(found.kind.title().to_owned()), what, place, passage].into_iter().flatten().collect();
    finding(kind.as_str().unwrap_or_default(), found.tool.as_deref(), &text, whole)
}
