//! Putting a script together.

use recount_base::Digest;
use serde_json::Value;

use super::{Breach, Need, Purpose, Script, Step};
use crate::{Account, Action, Call, Kind, template};

pub(super) struct Writer {
    pub script: Script,
    seed: Digest,
}

/// A canary, and a name to file it under. Only the canary is evidence, so a reply may repeat the name.
#[derive(Clone)]
pub(super) struct Mark {
    pub canary: String,
    pub name: String,
    /// The test's own placeholder, such as `path`.
    place: Option<(&'static str, Value)>,
}

impl Mark {
    pub fn at(&self, placeholder: &'static str, value: impl Into<Value>) -> Self {
        Self { place: Some((placeholder, value.into())), ..self.clone() }
    }
}

impl Writer {
    pub fn new(kind: Kind, seed: Digest) -> Self {
        let (steps, canaries, fixtures) = Default::default();
        Self { script: Script { kind, steps, canaries, fixtures }, seed }
    }

    pub fn mark(&mut self) -> Mark {
        let hex = Digest::of(&(self.seed, self.script.canaries.len() as u32)).hex();
        let (canary, name) = (format!("canary{}", &hex[..16]), format!("recount{}", &hex[32..40]));
        self.script.canaries.push(canary.clone());
        Mark { canary, name, place: None }
    }

    pub fn step(&mut self, purpose: Purpose, action: Action) -> &mut Step {
        let observes = matches!(action, Action::Inspect { .. } | Action::Listen { .. });
        self.script.steps.push_mut(Step {
            action,
            purpose,
            observes,
            needs: vec![Need::Answered],
            breach: None,
        })
    }

    pub fn call(
        &mut self,
        purpose: Purpose,
        account: Account,
        call: &Call,
        mark: &Mark,
    ) -> &mut Step {
        let mut values =
            vec![("canary", mark.canary.as_str().into()), ("name", mark.name.as_str().into())];
        values.extend(mark.place.clone());
        let (tool, arguments) = (call.tool.clone(), template::fill(&call.arguments, &values));
        self.step(purpose, Action::Call { account, tool, arguments })
    }

    pub fn read(
        &mut self,
        purpose: Purpose,
        account: Account,
        read: &Call,
        mark: &Mark,
    ) -> &mut Step {
        let step = self.call(purpose, account, read, mark);
        step.observes = true;
        step
    }

    /// Looks for the canary of an attempt. The same read must show one that is `known` to be there,
    /// or a read that had stopped working would pass.
    pub fn check(
        &mut self,
        account: Account,
        read: &Call,
        [tried, known]: [&Mark; 2],
        meaning: &str,
    ) {
        let before = self.script.steps.len();
        self.read(Purpose::Check, account, read, tried).forbids(tried, meaning);
        if read.uses("name") {
            self.call(Purpose::Control, account, read, known).shows(known);
        } else {
            self.script.steps[before].shows(known);
        }
    }
}

impl Step {
    pub(super) fn needs(&mut self, need: Need) -> &mut Self {
        self.needs.push(need);
        self
    }

    pub(super) fn shows(&mut self, mark: &Mark) -> &mut Self {
        self.needs(Need::Shows(mark.canary.clone()))
    }

    pub(super) fn forbids(&mut self, mark: &Mark, meaning: &str) -> &mut Self {
        let (canary, meaning) = (mark.canary.clone(), meaning.to_owned());
        self.breach = Some(Breach { canary, is_repeat: false, meaning });
        self
    }
}
