//! Changing and checking the intake.

use recount_identity::ServerId;
use recount_secrets::redact_url;

use super::editor::{Editor, written};
use crate::error::{Error, require};
use crate::record::{Action, Auth, Intake, ListSource, Review};

impl Editor<'_> {
    pub(super) fn intake(&mut self, intake: &Intake) -> Result<(), Error> {
        require!(
            intake.subject == self.review.intake.subject,
            "the subject changes only with a new snapshot; refresh the review with evidence about the new one"
        );
        let old = serde_json::json!(std::mem::replace(&mut self.review.intake, intake.clone()));
        self.check_intake()?;
        let new = serde_json::json!(self.review.intake);
        let keys =
            [&old, &new].into_iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys());
        let keys: std::collections::BTreeSet<_> = keys.filter(|key| old[key] != new[key]).collect();
        if !keys.is_empty() {
            let change = |key: &&String| match key.as_str() {
                "launches" => format!("launches = {} recorded", self.review.intake.launches.len()),
                _ => format!("{key} = {}", new[key]),
            };
            let changes: Vec<_> = keys.iter().map(change).collect();
            self.log(Action::Intake, changes.join("; ").replace('"', ""));
        }
        Ok(())
    }

    /// Only a list that says nothing of its origin can be taken for that version's. Any other
    /// snapshot must be taken again.
    pub(super) fn pin(&mut self, version: &str) -> Result<(), Error> {
        let Review { intake, snapshot, .. } = &mut *self.review;
        let package = intake.subject.package().filter(|_| !intake.subject.is_exact());
        let package = package.ok_or_else(|| {
            Error::Request("only a package that has no exact version yet can be given one; to move to another, refresh the review with evidence about it".into())
        })?;
        let pinned = format!("{}:{}@{}", package.registry(), package.name(), version.trim());
        let pinned = pinned
            .parse()
            .ok()
            .filter(|it: &ServerId| it.is_exact() && it.same_family(&intake.subject));
        let pinned =
            pinned.ok_or_else(|| Error::Request("give one exact version, such as 1.2.3".into()))?;
        let is_of_any = snapshot.score.is_none()
            && snapshot.list.as_ref().is_none_or(|list| list.source == ListSource::SavedList);
        if is_of_any && !snapshot.subject.is_exact() {
            snapshot.subject = pinned.clone();
        }
        intake.move_to(pinned.clone());
        self.log(Action::Intake, format!("subject = {pinned}"));
        Ok(())
    }

    pub(super) fn check_intake(&mut self) -> Result<(), Error> {
        let Review { intake, snapshot, .. } = &mut *self.review;
        intake.owner = written("the owner's name", &intake.owner)?;
        intake.name = written("the server's name", &intake.name)?;
        let sets = [&intake.agents, &intake.scopes, &intake.aliases, &intake.destinations];
        let free = [&intake.vendor, &intake.use_case, &intake.users]
            .into_iter()
            .chain(sets.into_iter().flatten());
        for value in free.filter(|value| !value.is_empty()) {
            written("a value of the intake", value)?;
        }
        for launch in &mut intake.launches {
            *launch = launch.without_secrets();
            require!(
                !launch.hides_a_script(),
                "a secret cannot be told from the script around it; move it to the entry's `env`"
            );
        }
        if let Some(registry) = &mut intake.registry {
            let url = redact_url(registry);
            require!(
                url.host.is_some(),
                "the registry is not a URL; write it as https://host/path"
            );
            *registry = url.text;
        }
        require!(
            intake.bridges.iter().all(|bridge| bridge.is_exact() && !bridge.is_remote()),
            "a bridge must be an exact package, as in npm:mcp-remote@1.2.3"
        );
        require!(
            intake.auth != Some(Auth::None) || !snapshot.login_required,
            "the server answered 401, so it does take a credential; say `oauth` or `key`"
        );
        Ok(())
    }
}
