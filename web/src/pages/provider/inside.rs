//! What is inside a package: its contents, its tree, its provenance and its last release's changes.

use leptos::prelude::*;
use recount_attestation::Provenance;
use recount_contents::{Listed, Seen};
use recount_dossier::Dossier;
use recount_dossier::advisory::Hit;
use recount_dossier::receipt::{Archive, Inside, Outcome};
use recount_method::State;
use recount_tree::{Mark, Node, Tree};
use recount_verify::Verification;
use recount_wording::{Title, inside as words, listing};

use crate::ui::*;

pub const CONTENTS: [(&str, &str); 4] = [
    ("archive", "Contents"),
    ("dependencies", "Dependencies"),
    ("provenance", "Provenance"),
    ("release", "Last release"),
];

/// A longer list starts folded.
const FEW: usize = 6;

pub fn sections(dossier: &Dossier, verification: &Verification) -> AnyView {
    let Some(inside) = dossier.collection.receipts.inside() else { return ().into_any() };
    let bodies = [
        ("Read from the archive. Nothing in it was run.", contents(inside)),
        ("What an install would get, matched against advisories.", dependencies(dossier, inside)),
        ("Where the archive was built.", provenance(inside, verification)),
        ("What it changed, the riskiest first.", release(dossier, inside)),
    ];
    join(
        CONTENTS
            .into_iter()
            .zip(bodies)
            .map(|((id, title), (note, body))| section(id, title, note, body)),
    )
}

fn folded(lines: Vec<AnyView>, left_out: u32) -> Option<AnyView> {
    let total = lines.len() + left_out as usize;
    let more = (left_out > 0).then(|| aside(&format!("{left_out} more are not in the receipt.")));
    let lines = lines.into_iter().map(|line| view! { <p>{line}</p> }.into_any());
    let body = join(lines.chain(more));
    (total > 0)
        .then(|| if total > FEW { disclosure(text(&format!("All {total}")), body) } else { body })
}

fn listed<T>(listed: &Listed<T>, show: impl Fn(&T) -> AnyView) -> Option<AnyView> {
    folded(listed.items.iter().map(show).collect(), listed.left_out)
}

fn contents(inside: &Inside) -> AnyView {
    let summary = match &inside.archive {
        Archive::Read(summary) => summary,
        Archive::Refused(refused) => {
            return callout("bad", "The archive is refused", say(&sentence(&refused.why)));
        }
        Archive::Failed(fault) => {
            return marked(State::Unknown, &format!("Not read: {}.", describe(fault)));
        }
    };
    let seen = |seen: &Seen| {
        let place = seen.place.as_ref().map(|at| format!(" in {}", words::place(at)));
        join([code(&seen.name), text(&place.unwrap_or_default())])
    };
    let none = || Some(text("None found"));
    let files: u64 = summary.files.values().map(|&it| u64::from(it)).sum();
    let scripts = listed(&summary.scripts, |it| code(&format!("{}: {}", it.name, it.command)));
    let mut known = vec![
        ("Archive", inside.file.as_deref().map(code)),
        ("Digest", Some(digest(&summary.digest))),
        (
            "Holds",
            Some(text(&format!("{}, {} bytes", count(files, "file"), number(summary.bytes)))),
        ),
        ("Runs unasked", scripts.or_else(none)),
        ("Binaries", listed(&summary.binaries, |it| code(&it.file)).or_else(none)),
        ("Outside hosts", listed(&summary.hosts, seen).or_else(none)),
        ("Mail addresses", listed(&summary.addresses, seen).or_else(none)),
    ];
    known.extend(summary.uses.iter().map(|(kind, uses)| (kind.title(), listed(uses, seen))));
    known.push(("Not read in full", listed(&summary.unread, |it| code(&it.file))));
    let limits = "Only this archive of the release was read. The search misses a host that is \
                  built at run time, and does not look inside binaries or dependencies.";
    join([facts(known), aside(limits)])
}

fn dependencies(dossier: &Dossier, inside: &Inside) -> AnyView {
    let Some((tree, found)) = inside.tree.as_ref().zip(dossier.dependencies.as_ref()) else {
        return marked(State::Unknown, "They were not resolved, so none was checked.");
    };
    let hit = |hit: &Hit| {
        let tone = if hit.is_malware() { "bad" } else { "caution" };
        view! {
            <li>
                <p><strong>{text(&hit.advisory.id)}</strong>" "{tag(tone, &capital(&words::gravity(hit)))}</p>
                {hit.advisory.summary.as_deref().map(say)}
                {facts(vec![
                    ("Path", Some(code(&hit.path.join(" › ")))),
                    ("Affects", hit.advisory.range.as_deref().map(code)),
                ])}
            </li>
        }
    };
    let hits = found.hits.iter().take(MAX_SHOWN).map(hit).collect_view();
    let gap = |gap: &recount_tree::Gap| {
        vec![code(&gap.name), code(&gap.wanted), text(&capital(gap.cause.explain()))]
    };
    let gaps: Vec<_> = tree.unresolved().iter().map(gap).collect();
    view! {
        {say(&words::matched(tree, found))}
        {(!found.hits.is_empty()).then(|| view! { <ul class="entries">{hits}</ul> })}
        {(!gaps.is_empty()).then(|| table(&["Not resolved", "Wanted", "Why"], gaps))}
        {(found.releases > 0).then(|| disclosure(text("The tree, nearest first"), packages(tree)))}
    }
    .into_any()
}

fn packages(tree: &Tree) -> AnyView {
    let all = tree.packages();
    let row = |node: &Node| {
        let needs = node.needs.iter().filter_map(|&place| all.get(place as usize));
        let script = node.marks.contains(&Mark::InstallScript).then(|| {
            explained_tag("caution", "Install script", "Installing this package runs its code.")
        });
        let name = view! { {code(&node.id.to_string())}" "{script} }.into_any();
        vec![name, text(&listing(needs.map(|other| other.id.name())))]
    };
    let rows = all.iter().take(MAX_SHOWN).map(row).collect();
    join([table(&["Package", "Needs"], rows), left_out(all.len(), "The dossier has them all.")])
}

fn provenance(inside: &Inside, verification: &Verification) -> AnyView {
    let state = match inside.attested().map(|attested| &attested.result) {
        Some(Provenance::Verified { .. }) => State::Verified,
        Some(Provenance::Failed { .. }) => State::Failed,
        _ => State::Unknown,
    };
    let (result, detail) = words::provenance(inside);
    let is_repeated = verification.scope.attestations > 0 && verification.failures.is_empty();
    view! {
        <p>{marked(state, result)}</p>
        {say(&detail)}
        {is_repeated.then(|| aside("Your browser has just checked the signature again, with the same result."))}
        {inside.publisher.as_deref().map(|name| facts(vec![("Published by", Some(text(name)))]))}
    }
    .into_any()
}

fn release(dossier: &Dossier, inside: &Inside) -> AnyView {
    let (since, difference) = match inside.change.as_ref().map(|it| (&it.since, &it.outcome)) {
        None if inside.file.is_none() => return marked(State::Unknown, "Not compared."),
        None => return say("The registry lists no earlier release."),
        Some((since, Outcome::Failed(fault))) => {
            return marked(
                State::Unknown,
                &format!("Not compared with {since}: {}.", describe(fault)),
            );
        }
        Some((since, Outcome::Read { content, .. })) => (since, content),
    };
    let row = |change: &recount_contents::Change| {
        let tone = if change.kind.is_risky() { "caution" } else { "" };
        vec![tag(tone, change.kind.title()), code(&words::change(change))]
    };
    let rows: Vec<_> = difference.changes.iter().map(row).collect();
    let (files, more) =
        (&difference.files, difference.left_out.values().map(|&it| u64::from(it)).sum::<u64>());
    let verdict = if difference.is_risky() { "" } else { " No risky change was found." };
    let (added, changed, removed) = (count(files.added, "file"), files.changed, files.removed);
    let unknown = listing(difference.not_compared.iter().map(|it| it.title()));
    let before = format!("{}@{since}", dossier.subject.advisory_key());
    view! {
        {say(&format!("Since {since}: {added} added, {changed} changed, {removed} removed.{verdict}"))}
        {(!rows.is_empty()).then(|| table(&["Change", "What"], rows))}
        {(more > 0).then(|| aside(&format!("{more} more are not in the receipt.")))}
        {(!unknown.is_empty()).then(|| aside(&format!("Not compared: {unknown}.")))}
        {aside("To see the changed lines:")}
        {command(&["recount", "diff", &before, &dossier.subject.to_string()])}
    }
    .into_any()
}
