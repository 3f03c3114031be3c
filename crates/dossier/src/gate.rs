//! Holding a collected subject to a threshold.

use recount_method::edition::Method;
use recount_method::score::{Gate, Unranked};
use recount_method::{CheckId, Fault, Reason, Source, State, checks};

use recount_tree::Severity;

use crate::advisory::Exposure;
use crate::derive::RequiredStep;
use crate::findings::{CatchAllStatus, FindingKind};
use crate::{Completeness, Dossier};

impl Dossier {
    /// Why nothing was learned of the subject itself. Any answer, a bad certificate, or an open
    /// advisory or malware record about a package that is gone, is something.
    pub fn unreached(&self) -> Option<&Fault> {
        let receipts = &self.collection.receipts;
        let (Completeness::Unreachable, Some((_, fault))) = receipts.completeness() else {
            return None;
        };
        let answered = receipts.endpoint.iter().any(|receipt| receipt.observed.status.is_some());
        let mut advisories = self.advisories.iter();
        let warned =
            advisories.any(|found| found.compromise || found.exposure == Exposure::Affected);
        (!answered && !warned && fault.reason != Reason::BadCertificate).then_some(fault)
    }

    /// `method` is that of the dossier's edition.
    pub fn gate(&self, method: &Method, least: u32) -> Gate {
        let assessment = &self.assessment;
        let unread = match self.collection.receipts.completeness() {
            (Completeness::Unreachable, cause) => cause,
            _ => None,
        };
        // A bad certificate is a result, where a redirect or an error page is none.
        let is_unseen = unread.is_some_and(|(_, fault)| fault.reason != Reason::BadCertificate)
            || assessment.unranked.contains(&Unranked::AssessmentExpired);
        let mut reachable = assessment.reachable_with(method, |check| self.may_rise(check));
        if is_unseen {
            reachable = reachable.max(assessment.ceiling);
        }
        match assessment.gate(least, reachable) {
            exposed @ Gate::Exposed(_) => exposed,
            _ if self.is_refused() => Gate::Refused,
            Gate::Passes => self.unread().map_or(Gate::Passes, Gate::Unread),
            gate => gate,
        }
    }

    /// Fails on a finding of this severity or more, and on all that fails every gate.
    pub fn gate_on_findings(&self, least: Severity) -> Gate {
        let severe = self.findings.iter().filter(|it| it.gravity() >= Some(least)).count();
        let hits = self.dependencies.iter().flat_map(|found| &found.hits);
        let unrated = hits.filter(|hit| hit.advisory.rating.is_none()).count();
        let left_out = self.dependencies.as_ref().map_or(0, |found| found.left_out as usize);
        let receipts = &self.collection.receipts;
        let change = receipts.inside().and_then(|inside| inside.change.as_ref());
        let is_hosted = receipts.endpoint.is_some();
        let unseen = [
            (change.is_some_and(|it| it.outcome.fault().is_some()), Source::Archive),
            (is_hosted && self.catch_all == CatchAllStatus::Unknown, Source::Endpoint),
        ];
        let unseen = unseen.into_iter().find_map(|(lacks, source)| lacks.then_some(source));
        match (self.assessment.exposure(), self.unread().or(unseen)) {
            (Some(reason), _) => Gate::Exposed(reason),
            _ if self.is_refused() => Gate::Refused,
            _ if severe > 0 => Gate::Severe(severe),
            (_, Some(source)) => Gate::Unread(source),
            _ if unrated + left_out > 0 => Gate::Unrated(unrated + left_out),
            _ => Gate::Passes,
        }
    }

    /// A registry that has changed a file's digest serves other bytes than those that were read.
    fn is_refused(&self) -> bool {
        let conflicts = self.findings.iter().any(|it| it.kind == FindingKind::DigestConflict);
        let inside = self.collection.receipts.inside();
        inside.is_some_and(|inside| inside.refused().is_some() || conflicts)
    }

    /// The first source without which no gate passes.
    fn unread(&self) -> Option<Source> {
        let receipts = &self.collection.receipts;
        if let (Completeness::Unreachable, Some((source, _))) = receipts.completeness() {
            return Some(source);
        }
        if self.steps.get(&RequiredStep::AdvisoryMatch) != Some(&true) {
            return Some(Source::Advisories);
        }
        match receipts.inside()?.summary() {
            None => Some(Source::Archive),
            Some(_) => (!self.has_checked_dependencies()).then_some(Source::Dependencies),
        }
    }

    /// Whether an unread source bears on a check whose result tells of another source.
    fn may_rise(&self, check: &CheckId) -> bool {
        let is_unread = |reason: Reason| reason.is_unread() && reason != Reason::NotFound;
        let lacks = |wanted| {
            let mut gaps = self.collection.receipts.gaps().into_iter();
            gaps.any(|(source, fault)| source == wanted && is_unread(fault.reason))
        };
        let reason = self.assessment.checks.get(check).and_then(|result| result.reason);
        let mut unknown =
            self.evidence.iter().filter(|it| it.check == *check && it.state == State::Unknown);
        unknown.any(|item| item.reason.is_some_and(is_unread))
            || match check.as_str() {
                checks::SECURITY_CONTACT => lacks(Source::SecurityContact),
                checks::SOURCE_ATTRIBUTED => lacks(Source::RegistryListing),
                checks::ADVISORY_RESPONSE => reason == Some(Reason::Expired),
                _ => false,
            }
    }
}

impl Dossier {
    /// The whole tree was resolved and matched, and none of it may be malware.
    pub fn has_checked_dependencies(&self) -> bool {
        let tree = self.collection.receipts.inside().and_then(|inside| inside.tree.as_ref());
        tree.zip(self.dependencies.as_ref()).is_some_and(|(tree, found)| {
            tree.is_complete()
                && found.unchecked.is_none()
                && found.hits.iter().all(|hit| !hit.advisory.compromise)
        })
    }
}
