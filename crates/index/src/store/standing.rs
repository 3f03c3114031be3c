//! What stands after a passing fault: the earlier reading of what failed, and all else afresh.

use std::collections::BTreeMap;

use recount_base::{DAY, Digest, Format, Time};
use recount_dossier::collection::{Collection, Setback};
use recount_dossier::plan;
use recount_dossier::receipt::{Outcome, Receipts};
use recount_method::edition::Method;
use recount_method::{Cohort, Fault, Reason, Rulebook, Source};

use super::{Kept, baselines, patches};

impl Kept {
    /// What to keep, given what was kept and what has just been collected.
    pub(crate) fn after(
        rulebook: &Rulebook,
        previous: Option<Self>,
        mut fresh: Collection,
        run: u64,
    ) -> Self {
        let mut previous = previous.map(|previous| Self { run, ..previous });
        let not_tried =
            fresh.receipts.gaps().iter().any(|(_, fault)| fault.reason == Reason::Offline);
        if let Some(previous) = previous.take_if(|_| not_tried) {
            return previous;
        }
        let earlier = previous.as_ref().map(|previous| &previous.collection);
        let earlier = earlier.filter(|earlier| earlier.entry == fresh.entry);
        let (setback, unrenewed) =
            earlier.map(|earlier| mend(rulebook.method(), earlier, &mut fresh)).unwrap_or_default();
        let shelved = baselines::carry(rulebook, previous, &mut fresh);
        fresh.continuity.setback = setback;
        unrenewed.into_iter().for_each(|assessed_at| backdate(&mut fresh, assessed_at));
        Self { format: Format::default(), run, collection: fresh, shelved }
    }
}

/// Gives `fresh` the earlier reading of what failed for now, while that is young enough to rank.
/// Returns the first such fault, and the earlier time of assessment if the subject itself failed.
fn mend(
    method: &Method,
    earlier: &Collection,
    fresh: &mut Collection,
) -> (Option<Setback>, Option<Time>) {
    let at = fresh.times.assessed_at;
    let passing =
        fresh.receipts.gaps().into_iter().filter(|(_, fault)| fault.reason.is_transient());
    let passing: Vec<(Source, Fault)> = passing.map(|(source, it)| (source, it.clone())).collect();
    let lifetime = 0..=i64::from(method.clocks.assessment_days) * DAY;
    // After a digest conflict a release keeps its first time, though it is looked up in every run.
    let conflicts = earlier.receipts.release.iter().any(|it| !it.observed.conflicts.is_empty());
    let is_young = |source| {
        let looked_up = conflicts && source == Source::Release;
        let read_at = if looked_up { earlier.times.assessed_at } else { earlier.times.of(source) };
        lifetime.contains(&at.seconds_since(read_at))
    };
    let mut kept = Vec::new();
    if is_young(Source::Release) && keep_release(earlier, fresh) {
        kept.extend([Source::Release, Source::Readme]);
    }
    let keeps_endpoint = is_young(Source::Endpoint) && keep_endpoint(earlier, fresh);
    if keeps_endpoint {
        kept.extend([Source::Endpoint, Source::Discovery]);
    }
    let is_hosted = fresh.entry.cohort == Cohort::Hosted;
    let keeps_subject = if is_hosted { keeps_endpoint } else { !kept.is_empty() };

    type Patch = fn(&Method, &Collection, &mut Collection) -> Option<()>;
    let patches: [(Source, Patch); 8] = [
        (Source::Dependencies, patches::tree),
        (Source::Endpoint, patches::lists),
        (Source::Discovery, patches::discovery),
        (Source::Readme, patches::readme),
        (Source::Docs, patches::pages),
        (Source::RegistryListing, patches::listing),
        (Source::PublisherPage, patches::publisher_page),
        (Source::SecurityContact, patches::contact),
    ];
    for (source, patch) in patches {
        // A kept release may call for a listing and a contact that were not looked for.
        let follows_release = matches!(source, Source::RegistryListing | Source::SecurityContact)
            && kept.contains(&Source::Release);
        let is_due = follows_release || is_young(source);
        if is_due && !kept.contains(&source) && patch(method, earlier, fresh).is_some() {
            kept.push(source);
        }
    }
    let called_for = fresh.receipts.called_for(&fresh.entry);
    kept.retain(|source| called_for.contains(source) || *source == Source::Dependencies);
    fresh.times.kept.extend(kept.iter().map(|&source| (source, earlier.times.of(source))));
    if !kept.is_empty() {
        let subject = fresh.subject().digest();
        bind(&mut fresh.receipts, subject);
    }
    let first = passing.into_iter().find(|(source, _)| kept.contains(source));
    let setback = first.map(|(source, fault)| Setback { at, source, fault });
    (setback, keeps_subject.then_some(earlier.times.assessed_at))
}

/// The fresh attempt failed for now, and the earlier one did not.
pub(super) fn gives_way<T>(fresh: &Outcome<T>, earlier: &Outcome<T>) -> bool {
    is_passing(fresh) && !is_passing(earlier)
}

pub(super) fn is_passing<T>(outcome: &Outcome<T>) -> bool {
    outcome.fault().is_some_and(|fault| fault.reason.is_transient())
}

/// With all that was read from the release. Only what does not depend on it stays fresh.
fn keep_release(earlier: &Collection, fresh: &mut Collection) -> bool {
    let both = fresh.receipts.release.as_ref().zip(earlier.receipts.release.as_ref());
    if !both.is_some_and(|(new, old)| gives_way(&new.observed.outcome, &old.observed.outcome)) {
        return false;
    }
    let Receipts {
        endpoint,
        discovery,
        docs,
        linked,
        registry_listing,
        publisher_page,
        security_contact,
        ..
    } = std::mem::take(&mut fresh.receipts);
    fresh.receipts = Receipts {
        endpoint,
        discovery,
        docs,
        linked,
        registry_listing,
        publisher_page,
        security_contact,
        ..earlier.receipts.clone()
    };
    true
}

/// With its definitions and its discovery, which follow from the opening.
fn keep_endpoint(earlier: &Collection, fresh: &mut Collection) -> bool {
    let both = fresh.receipts.endpoint.as_ref().zip(earlier.receipts.endpoint.as_ref());
    if !both.is_some_and(|(new, old)| gives_way(&new.observed.opening, &old.observed.opening)) {
        return false;
    }
    fresh.receipts.endpoint.clone_from(&earlier.receipts.endpoint);
    fresh.receipts.discovery.clone_from(&earlier.receipts.discovery);
    fresh.definitions.clone_from(&earlier.definitions);
    true
}

/// These sources are the entry's, and are the same whichever release it resolves to.
fn bind(receipts: &mut Receipts, subject: Digest) {
    receipts.docs.iter_mut().for_each(|it| it.subject = subject);
    receipts.linked.iter_mut().for_each(|it| it.subject = subject);
    receipts.registry_listing.iter_mut().for_each(|it| it.subject = subject);
    receipts.publisher_page.iter_mut().for_each(|it| it.subject = subject);
    receipts.security_contact.iter_mut().for_each(|it| it.subject = subject);
}

/// A collection that did not reach its subject does not renew the assessment. Each source keeps
/// the time at which it was read.
fn backdate(collection: &mut Collection, assessed_at: Time) {
    let sources = collection.receipts.called_for(&collection.entry).into_iter();
    let sources = sources.chain(collection.times.kept.keys().copied());
    let times =
        sources.filter(|&it| it != Source::Advisories).map(|it| (it, collection.times.of(it)));
    let kept: BTreeMap<_, _> = times.filter(|(_, time)| *time != assessed_at).collect();
    (collection.times.assessed_at, collection.times.kept) = (assessed_at, kept);
}

/// Makes a collection fit an edition other than the one that it was collected under.
pub(super) fn conform(method: &Method, collection: &mut Collection) {
    let at = collection.times.of(Source::SecurityContact);
    let Collection { entry, receipts, .. } = collection;
    let release = receipts.release.as_ref().and_then(|it| it.observed.outcome.content());
    if let Some(tried) = receipts.security_contact.as_mut().map(|receipt| &mut receipt.observed) {
        let recorded = std::mem::take(tried);
        while let Some(url) = plan::next_contact(method, entry, release, tried, at) {
            tried.push(patches::attempt_at(url, &[&recorded]));
        }
    }
    entry.artifacts.retain(|_| method.behaviour().publishes_test_artifacts);
    if !method.behaviour().extends_receipts {
        recount_collect::first_engine::restate(receipts);
    }
}
