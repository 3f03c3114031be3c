//! What a dossier shows.

use std::collections::BTreeSet;

use recount_base::Time;
use recount_definitions::ListKind;
use recount_dossier::Dossier;
use recount_dossier::advisory::Exposure;
use recount_dossier::findings::FindingKind;
use recount_dossier::plan::{Authorization, challenge_parameters};
use recount_dossier::receipt::{DiscoveryAttempt, DocumentKind, Endpoint, ListStatus, Release};
use recount_method::{Reason, Source, checks};
use recount_secrets::redact_url;
use recount_wording::listing;
use serde_json::Value;

use super::entries::{finding, from_core, line};
use super::tools;
use crate::record::State::{Fail, Open, Pass};
use crate::record::{ListSource, Snapshot};

pub(super) fn read(dossier: &Dossier, snapshot: &mut Snapshot) {
    let (receipts, at) = (&dossier.collection.receipts, dossier.collection.times.assessed_at);
    snapshot.at = at;
    let release = receipts.release.as_ref().and_then(|r| r.observed.outcome.content());
    if let Some(endpoint) = receipts.endpoint.as_ref().map(|receipt| &receipt.observed) {
        snapshot.protocol = endpoint.opening.content().map(|opening| line(&opening.protocol));
        snapshot.login_required =
            endpoint.opening.fault().is_some_and(|f| f.reason == Reason::LoginRequired);
        let attempts = receipts.discovery.as_ref().map_or(&[][..], |r| &r.observed.attempts);
        authorization(endpoint, attempts, snapshot, at);
    } else if let Some(release) = release {
        package(release, snapshot, at);
    }
    let was_reached = snapshot.protocol.is_some() || snapshot.login_required || release.is_some();
    snapshot.score = was_reached.then_some(dossier.assessment.score);
    publisher(dossier, release, snapshot, at);
    advisories(dossier, snapshot, at);
    super::inside::read(dossier, snapshot, at);
    findings(dossier, snapshot);
    super::tested::read(dossier, snapshot);
    if let Some(definitions) = &dossier.collection.definitions
        && let Some(listed) = definitions.lists.get(&ListKind::Tools)
    {
        let complete =
            dossier.list(ListKind::Tools).is_some_and(|l| l.status == ListStatus::Complete);
        let instructions =
            definitions.opening["instructions"].as_str().unwrap_or_default().to_owned();
        let mut list = tools::list(ListSource::Public, at, complete, Some(instructions), listed);
        list.announced = crate::record::Announced::in_opening(&definitions.opening);
        tools::add_offers(&mut list, |kind| {
            dossier.list(kind).filter(|reading| reading.is_whole())?;
            Some(definitions.lists.get(&kind).map_or(&[], Vec::as_slice))
        });
        snapshot.list = Some(list);
    }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn authorization(
    endpoint: &Endpoint,
    attempts: &[DiscoveryAttempt],
    snapshot: &mut Snapshot,
    at: Time,
) {
    let found = Authorization::forgiving(endpoint, attempts);
    let mut sought =
        attempts.iter().filter(|a| a.kind == DocumentKind::ResourceMetadata).peekable();
    let is_absent = sought.peek().is_some()
        && sought
            .all(|attempt| attempt.outcome.fault().is_some_and(|f| f.reason == Reason::NotFound));
    match (found.resource, found.issuer) {
        (Some((url, _)), Some(issuer)) => {
            let evidence = format!("{} names {}.", redact_url(url).text, redact_url(issuer).text);
            snapshot.observe("resource_metadata", Pass, &evidence, at);
        }
        (Some(_), None) => snapshot.observe(
            "resource_metadata",
            Fail,
            "The resource metadata names no authorization server.",
            at,
        ),
        (None, _) if is_absent && snapshot.login_required => {
            snapshot.observe(
                "resource_metadata",
                Fail,
                "It answers 401, and publishes no resource metadata.",
                at,
            );
        }
        (None, _) => {}
    }
    let resource = found.resource.map_or(&Value::Null, |(_, document)| document);
    let methods: Vec<_> = strings(&resource["bearer_methods_supported"]).collect();
    if !methods.is_empty() {
        let state = match methods[..] {
            _ if methods.contains(&"query") => Fail,
            ["header"] => Pass,
            _ => Open,
        };
        snapshot.observe(
            "tokens_in_headers",
            state,
            &format!("`bearer_methods_supported` lists: {}.", listing(methods)),
            at,
        );
    }
    if found.resource.is_some() || is_absent {
        let asked = challenge_parameters(&endpoint.challenges, "scope");
        let asked: BTreeSet<_> =
            asked.iter().flat_map(|scopes| scopes.split_whitespace()).collect();
        let all: BTreeSet<_> =
            strings(&resource["scopes_supported"]).chain(asked.iter().copied()).map(line).collect();
        if !all.is_empty() {
            let first = if asked.is_empty() {
                String::new()
            } else {
                format!(" Its challenge asks for: {}.", listing(asked))
            };
            snapshot.observe("scopes", Open, &format!("It lists: {}.{first}", listing(&all)), at);
        }
        snapshot.scopes = Some(all);
    }
    if let Some((_, server)) = found.server {
        authorization_server(server, snapshot, at);
    }
}

fn authorization_server(server: &Value, snapshot: &mut Snapshot, at: Time) {
    let has_s256 =
        strings(&server["code_challenge_methods_supported"]).any(|method| method == "S256");
    let (state, evidence) =
        match (has_s256, server["authorization_response_iss_parameter_supported"] == true) {
            (true, true) => {
                (Pass, "The authorization server lists S256, and declares that it returns `iss`.")
            }
            (true, false) => (
                Open,
                "The authorization server lists S256, but does not declare that it returns `iss`.",
            ),
            (false, _) => (Fail, "The authorization server does not list S256."),
        };
    snapshot.observe("pkce_and_issuer", state, evidence, at);
    let (state, evidence) = if server["client_id_metadata_document_supported"] == true {
        (Pass, "The authorization server accepts client ID metadata documents.")
    } else if server["registration_endpoint"].is_string() {
        (
            Open,
            "Only dynamic registration is advertised; metadata cannot show registration in advance.",
        )
    } else {
        (Open, "No way to register is advertised, which suggests registration in advance.")
    };
    snapshot.observe("client_registration", state, evidence, at);
}

/// Empty unless every file has a digest.
pub(super) fn integrity(release: &Release) -> BTreeSet<String> {
    let is_whole = release.artifact().is_some();
    let files = release.files.values().filter(|_| is_whole);
    files.filter_map(|file| file.digest.as_deref().map(line)).collect()
}

fn package(release: &Release, snapshot: &mut Snapshot, at: Time) {
    snapshot.integrity = integrity(release);
    let evidence = match release.files.values().any(|file| file.provenance) {
        true => "The registry declares provenance. Recount has not verified its signature.",
        false => "The registry shows no provenance for this release.",
    };
    snapshot.observe("build_attestation", Open, evidence, at);
}

/// Public evidence can say who claims a server, but not that this is the vendor the reviewer means.
fn publisher(dossier: &Dossier, release: Option<&Release>, snapshot: &mut Snapshot, at: Time) {
    let listed = dossier.evidence.iter().find(|evidence| {
        evidence.check.as_str() == checks::PUBLISHER_ATTRIBUTION
            && evidence.source == Source::RegistryListing
            && evidence.state == recount_method::State::Verified
    });
    let listed = listed.and_then(|evidence| evidence.quote.as_ref());
    if let Some(name) = listed {
        snapshot.observe(
            "registry_namespace",
            Pass,
            &format!("The MCP Registry lists it as {name}, and that namespace covers it."),
            at,
        );
    }
    let publisher = dossier.collection.entry.attributed_publisher();
    let leads = [
        publisher.map(|publisher| format!("The catalog attributes it to {}.", publisher.name)),
        listed.map(|name| format!("It is listed as {name}.")),
        release
            .and_then(|release| release.repository.as_ref())
            .map(|url| format!("The package names {url} as its source, as any package could.")),
    ];
    let leads: Vec<_> = leads.into_iter().flatten().collect();
    if !leads.is_empty() {
        snapshot.observe("right_publisher", Open, &leads.join(" "), at);
    }
}

fn advisories(dossier: &Dossier, snapshot: &mut Snapshot, at: Time) {
    let query = dossier.collection.receipts.advisories.as_ref();
    if query.is_none_or(|query| query.observed.outcome.content().is_none()) {
        return;
    }
    let is_remote = snapshot.subject.is_remote();
    let mut ids = BTreeSet::new();
    for found in &dossier.advisories {
        let is_live = matches!(found.exposure, Exposure::Affected | Exposure::VersionUnclear);
        // An operator's incident calls for a new review even once it is resolved.
        if is_live || is_remote {
            ids.insert(line(&found.id));
        }
        if is_live {
            let text =
                format!("{}: {}", found.id, found.summary.as_deref().unwrap_or("no summary"));
            snapshot.findings.push(finding("advisory", None, &text, &found.range));
        }
        if found.compromise && found.exposure == Exposure::Affected && !is_remote {
            snapshot.observe(
                "right_publisher",
                Fail,
                &format!("{} reports this release as malware.", found.id),
                at,
            );
        }
    }
    snapshot.advisories = Some(ids);
}

/// Those in the tools and the instructions belong to the list, wherever that comes from.
fn findings(dossier: &Dossier, snapshot: &mut Snapshot) {
    use FindingKind::{CatchAll, DuplicateName, MalformedEntry, TextSignal};
    // The `dependencies` item lists these.
    let is_listed =
        |kind| matches!(kind, FindingKind::DependencyAdvisory | FindingKind::UnresolvedDependency);
    for found in dossier.findings.iter().filter(|found| !is_listed(found.kind)) {
        let of_list = match found.kind {
            _ if found.list.is_some() || found.url.is_some() => false,
            TextSignal => found.tool.is_some() || found.path.as_deref() == Some("/instructions"),
            CatchAll | DuplicateName | MalformedEntry => true,
            _ => false,
        };
        if !of_list {
            let lists =
                dossier.collection.definitions.as_ref().map(|definitions| &definitions.lists);
            let entries = found.list.and_then(|kind| Some((kind, lists?.get(&kind)?)));
            let entry = entries.and_then(|(kind, all)| {
                all.iter().find(|e| kind.entry_name(e) == found.tool.as_deref())
            });
            let mut found = found.clone();
            // The endpoint's own path may hold a key, and metadata repeats it.
            found.passage = found.passage.map(|p| {
                if p.starts_with("http") && !p.contains(' ') { redact_url(&p).text } else { p }
            });
            snapshot.findings.push(from_core(&found, &entry));
        }
    }
}
