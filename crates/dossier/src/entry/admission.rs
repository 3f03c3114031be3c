//! The rules that an entry must meet to be scored at all: those that protect a score, and those that
//! bound a verifier's work. Verifiers apply them to old publications, so they can never be
//! tightened. Every other rule for entries belongs to the catalog.

use recount_method::Cohort;
use recount_method::edition::{Basis, Method};
use url::Url;

use super::Entry;

const MAX_PAGES: usize = 24;
const MAX_REVIEWED: usize = 64;
pub(crate) const MAX_TEXT: usize = 2000;
/// Anything shorter could be found in a page by accident.
pub(crate) const MIN_QUOTE: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {message}")]
pub struct EntryProblem {
    /// Keys and indices joined by dots, such as `exclusions.0.check`.
    pub field: String,
    pub message: String,
}

#[derive(Default)]
pub struct Problems(pub Vec<EntryProblem>);

impl Problems {
    pub fn require(&mut self, holds: bool, field: &str, message: &str) {
        if !holds {
            let message = message.to_owned();
            self.0.push(EntryProblem { field: field.to_owned(), message });
        }
    }

    pub fn text(&mut self, field: &str, text: &str, limit: usize) {
        self.require(!text.trim().is_empty(), field, "must not be empty");
        if text.chars().count() > limit {
            self.require(false, field, &format!("is over {limit} characters; shorten it"));
        }
    }

    pub fn url(&mut self, field: &str, url: &Url) {
        self.require(matches!(url.scheme(), "https" | "http"), field, "must be an https URL");
        self.text(field, url.as_str(), MAX_TEXT);
    }

    fn hosts(&mut self, field: &str, hosts: &[String]) {
        self.require(hosts.len() <= MAX_REVIEWED, field, "lists more than 64 names; remove some");
    }

    fn quote(&mut self, field: &str, passage: &str, reason: &str) {
        let passage_field = format!("{field}.passage");
        let long_enough = passage.trim().chars().count() >= MIN_QUOTE;
        self.require(long_enough, &passage_field, "is too short; quote the whole sentence");
        self.require(passage.len() <= MAX_TEXT, &passage_field, "is too long; quote one sentence");
        self.text(&format!("{field}.reason"), reason, MAX_TEXT);
    }
}

impl Entry {
    /// Why the entry cannot be scored, each with its remedy.
    pub fn inadmissible(&self, method: &Method) -> Vec<EntryProblem> {
        let mut problems = Problems::default();
        self.check_subject(&mut problems);
        self.check_sources(&mut problems);
        self.check_exclusions_and_tests(method, &mut problems);
        self.check_artifacts(&mut problems);
        self.check_passages(method, &mut problems);
        problems.0
    }

    fn check_subject(&self, problems: &mut Problems) {
        let (hosted, bridge) = (self.cohort == Cohort::Hosted, self.cohort == Cohort::Bridge);
        problems.text("name", &self.name, 253);
        for (field, text) in [
            ("category", &self.category),
            ("description", &self.description),
            ("connection_model", &self.connection_model),
            ("registry_name", &self.registry_name),
        ] {
            text.iter().for_each(|text| problems.text(field, text, 300));
        }
        problems.require(
            !hosted || self.endpoint.is_some(),
            "cohort",
            "a hosted entry needs `endpoint`",
        );
        problems.require(
            hosted || self.endpoint.is_none(),
            "endpoint",
            "only a hosted entry has one",
        );
        problems.require(hosted || self.package.is_some(), "cohort", "this cohort needs `package`");
        let has_model = self.connection_model.is_some();
        problems.require(!bridge || has_model, "cohort", "a bridge needs `connection_model`");
        problems.require(bridge || !has_model, "connection_model", "only a bridge has one");
    }

    fn check_sources(&self, problems: &mut Problems) {
        self.endpoint.iter().for_each(|url| problems.url("endpoint", url));
        problems.require(
            self.docs.len() <= MAX_PAGES,
            "docs",
            "lists more than 24 pages; remove some",
        );

        for (index, page) in self.docs.iter().enumerate() {
            problems.url(&format!("docs.{index}"), page);
        }
        problems.hosts("permit.hosts", &self.permit.hosts);
        problems.hosts("permit.domains", &self.permit.domains);
        if let Some(publisher) = &self.publisher {
            problems.text("publisher.name", &publisher.name, 200);
            problems.hosts("publisher.domains", &publisher.domains);
            publisher.repository.iter().for_each(|url| problems.url("publisher.repository", url));
            publisher.page.iter().for_each(|url| problems.url("publisher.page", url));
        }
    }

    fn check_exclusions_and_tests(&self, method: &Method, problems: &mut Problems) {
        let check = |id: &str| method.check(self.cohort, id);
        let reviewed =
            self.exclusions.len() + self.tests.len() + self.accept.len() + self.reject.len();
        problems.require(
            reviewed <= MAX_REVIEWED,
            "id",
            "has more than 64 reviewed inputs; remove some",
        );
        for (index, exclusion) in self.exclusions.iter().enumerate() {
            let field = |key| format!("exclusions.{index}.{key}");
            let id = exclusion.check.as_str();
            let allowed =
                check(id).is_some_and(|(_, check)| check.excludable.contains(&self.cohort));
            let message =
                format!("{id} cannot be excluded for a {} entry; remove this", self.cohort);
            problems.require(allowed, &field("check"), &message);
            let contradicted =
                id == recount_method::checks::RECENT_RELEASE && self.package.is_some();
            problems.require(
                !contradicted,
                &field("check"),
                "the entry names a package, so this applies",
            );
            problems.text(&field("reason"), &exclusion.reason, MAX_TEXT);
        }
        for (index, test) in self.tests.iter().enumerate() {
            let field = |key| format!("tests.{index}.{key}");
            let testable = check(test.check.as_str()).is_some_and(|(control, check)| {
                control.advanced
                    || matches!(check.basis, Basis::RuntimeTest | Basis::ReviewedEvidence)
            });
            problems.require(testable, &field("check"), "must be an advanced check of this cohort");
            let scoped = self.cohort == Cohort::Hosted || test.version.is_some();
            problems.require(
                scoped,
                &field("check"),
                "a test of a package needs the `version` tested",
            );
            problems.text(&field("action"), &test.action, MAX_TEXT);
            problems.text(&field("configuration"), &test.configuration, MAX_TEXT);
            problems.text(&field("by"), &test.by, 200);
        }
    }

    fn check_passages(&self, method: &Method, problems: &mut Problems) {
        let readable = |id: &str| {
            method
                .check(self.cohort, id)
                .is_some_and(|(_, check)| check.basis == Basis::Documentation)
        };
        let message = "must be a check of this cohort that documentation can earn";
        for (index, accepted) in self.accept.iter().enumerate() {
            let field = format!("accept.{index}");
            problems.require(readable(accepted.check.as_str()), &format!("{field}.check"), message);
            problems.quote(&field, &accepted.passage, &accepted.reason);
        }
        for (index, rejected) in self.reject.iter().enumerate() {
            let field = format!("reject.{index}");
            let known = readable(&rejected.check) || rejected.check.starts_with("catch_all/");
            problems.require(known, &format!("{field}.check"), message);
            problems.quote(&field, &rejected.passage, &rejected.reason);
        }
    }
}
