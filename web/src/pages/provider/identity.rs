//! The subject's identity, its endpoint or release, and the documents that it publishes.

use leptos::prelude::*;
use recount_dossier::Dossier;
use recount_dossier::receipt::{
    DiscoveryAttempt, DocumentKind, Endpoint, Outcome, PageReading, Reached, ReleaseLookup, Tls,
    Transport, Way,
};
use recount_method::State;

use crate::ui::*;

pub fn identity(dossier: &Dossier) -> AnyView {
    let (entry, receipts) = (&dossier.collection.entry, &dossier.collection.receipts);
    let publisher = entry.publisher.as_ref();
    let attributed = publisher.map(|publisher| {
        let basis = if publisher.attributed {
            "attributed by the operator"
        } else {
            "not reviewed by the operator"
        };
        join([text(&publisher.name), text(&format!(", {basis}"))])
    });
    let listing = receipts.registry_listing.as_ref().map(|receipt| {
        let status = outcome(&receipt.observed.outcome, |listing| {
            format!("{}, {}", listing.version, listing.status)
        });
        join([code(&receipt.observed.name), text(" "), status])
    });
    let steps = dossier.steps.iter().map(|(step, &done)| {
        let (state, word) =
            if done { (State::Verified, "Done") } else { (State::Unknown, "Incomplete") };
        view! { <li><span>{sentence(step.explain())}</span>{marked(state, word)}</li> }
    });
    let steps = steps.collect_view();
    let read = |url: &str, found: String, reading: &Outcome<PageReading>| {
        let read = outcome(reading, |page| {
            format!("Read; {} kept", count(page.passages.len(), "passage"))
        });
        vec![link(url), text(&found), read]
    };
    let listed = receipts.docs.iter().map(|page| &page.observed);
    let linked = receipts.linked.iter().map(|page| &page.observed);
    let pages: Vec<_> = listed
        .map(|page| read(&page.url, "Listed by the operator".to_owned(), &page.outcome))
        .chain(linked.map(|page| read(&page.url, reached(&page.reached), &page.outcome)))
        .collect();
    let documents: Vec<_> = receipts.discovery.iter().flat_map(|r| &r.observed.attempts).collect();
    view! {
        {facts(vec![
            ("Subject", Some(code(&dossier.subject.to_string()))),
            ("Subject digest", Some(digest(&dossier.subject.digest()))),
            ("Publisher", attributed),
            ("Domains", publisher.filter(|p| !p.domains.is_empty()).map(|p| text(&p.domains.join(", ")))),
            ("Repository", publisher.and_then(|p| p.repository.as_ref()).map(|url| link(url.as_str()))),
            ("MCP Registry", listing),
            ("Connects", entry.connection_model.as_deref().map(text)),
            ("Not assessed", Some(text(if receipts.inside.is_some() { "What its code does when it runs." } else { "Its dependencies, and the code that is deployed." }))),
        ])}
        {subhead("Steps required for a rank")}
        <ul class="steps">{steps}</ul>
        {receipts.endpoint.as_ref().map(|receipt| endpoint(&receipt.observed))}
        {receipts.release.as_ref().map(|receipt| release(&receipt.observed))}
        {(!pages.is_empty()).then(|| join([subhead("Documentation"), table(&["Page", "How it was found", "Outcome"], pages)]))}
        {(!documents.is_empty()).then(|| discovery(&documents))}
    }
    .into_any()
}

fn reached(Reached { by, from, words, topics }: &Reached) -> String {
    let topics = Vec::from_iter(topics.iter().map(String::as_str)).join(", ");
    match by {
        Way::EnglishVersion => format!("The English version of {from}"),
        Way::LlmsTxt => format!("Listed as “{words}” in {from}"),
        Way::Link if topics.is_empty() => format!("Linked as “{words}” from {from}"),
        Way::Link => format!("Linked as “{words}” from {from}, for {topics}"),
    }
}

fn outcome<T>(outcome: &Outcome<T>, describe: impl Fn(&T) -> String) -> AnyView {
    match outcome.as_result() {
        Ok(content) => text(&describe(content)),
        Err(fault) => marked(State::Unknown, &sentence(&recount_wording::describe(fault))),
    }
}

fn endpoint(endpoint: &Endpoint) -> AnyView {
    let tls = match endpoint.tls {
        Tls::Verified => marked(State::Verified, "The certificate verified"),
        Tls::BadCertificate => marked(State::Failed, "The certificate did not verify"),
        Tls::NotUsed => text("Not used"),
        Tls::NotReached => marked(State::Unknown, "Not reached"),
    };
    let opening = outcome(&endpoint.opening, |opening| {
        let transport = match opening.transport {
            Transport::StreamableHttp => "Streamable HTTP",
            Transport::HttpSse => "HTTP with server-sent events",
            Transport::Stdio => "stdio",
        };
        format!("MCP {} over {transport}", opening.protocol)
    });
    let headers = endpoint.headers.iter().map(|(name, value)| format!("{name}: {value}"));
    let challenges = endpoint.challenges.iter().map(|value| format!("www-authenticate: {value}"));
    let headers: Vec<_> =
        challenges.chain(headers).map(|line| view! { <div>{code(&line)}</div> }).collect();
    join([
        subhead("Endpoint"),
        facts(vec![
            ("TLS", Some(tls)),
            ("Anonymous request", Some(opening)),
            ("Status", endpoint.status.map(|status| text(&status.to_string()))),
            ("Headers", (!headers.is_empty()).then(|| headers.into_any())),
        ]),
    ])
}

fn release(lookup: &ReleaseLookup) -> AnyView {
    let mut known =
        vec![("Release", Some(outcome(&lookup.outcome, |r| format!("{} {}", r.name, r.version))))];
    if let Some(release) = lookup.outcome.content() {
        let file = |(name, file): (&String, &recount_dossier::receipt::ReleaseFile)| {
            let provenance =
                if file.provenance { "provenance declared" } else { "no provenance declared" };
            view! { <p>{text(name)}", "{provenance}<br />{file.digest.as_deref().map(code)}</p> }
        };
        let scripts = &release.install_scripts;
        known.extend([
            ("Published", release.published_at.map(|at| text(&moment(at)))),
            ("Newest release", release.newest_release_at.map(|at| text(&moment(at)))),
            ("Names as source", release.repository.as_deref().map(link)),
            (
                "Install scripts",
                Some(if scripts.is_empty() {
                    text("None declared")
                } else {
                    code(&scripts.join(", "))
                }),
            ),
            ("Withdrawn", release.withdrawn.as_deref().map(text)),
            ("Files", Some(release.files.iter().map(file).collect_view().into_any())),
        ]);
    }
    join([subhead("Release"), facts(known)])
}

fn discovery(attempts: &[&DiscoveryAttempt]) -> AnyView {
    let kind = |attempt: &DiscoveryAttempt| match attempt.kind {
        DocumentKind::ResourceMetadata => "Resource metadata",
        DocumentKind::ServerMetadata => "Authorization server metadata",
        DocumentKind::SecurityTxt => "security.txt",
        DocumentKind::Manifest => "Manifest",
    };
    let (mut found, mut others) = (Vec::new(), Vec::new());
    for attempt in attempts {
        match &attempt.outcome {
            Outcome::Read { digest: read, content } => {
                let about = facts(vec![
                    ("Address", Some(link(&attempt.url))),
                    ("Digest", Some(digest(read))),
                ]);
                found.push(disclosure(text(kind(attempt)), join([about, json(content)])));
            }
            failed => others.push(vec![
                text(kind(attempt)),
                code(&attempt.url),
                outcome(failed, |_| String::new()),
            ]),
        }
    }
    let tried = format!("{} gave no document", count(others.len(), "other request"));
    view! {
        {subhead("Discovery documents")}
        {found}
        {(!others.is_empty()).then(|| disclosure(text(&tried), table(&["Looking for", "Address", "Outcome"], others)))}
    }
    .into_any()
}
