//! `recount demo`: the sample fleet through the real collector, store and publisher.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use pollster::block_on;
use recount_base::{DAY, Time};
use recount_dossier::Dossier;
use recount_dossier::findings::{Finding, FindingKind};
use recount_dossier::movement::Cause;
use recount_dossier::receipt::Transport;
use recount_index::Folder;
use recount_method::score::Unranked;
use recount_method::{Rulebook, State};
use recount_publication::{HistoryPoint, Publication, Row};

const NOW: &str = "2027-03-01T12:00:00Z";

fn recount(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_recount"));
    command.args(arguments).env_remove("RECOUNT_SITE");
    command
}

fn demo_into(folder: &Path) -> Output {
    recount(&["demo", "--no-serve", "--at", NOW, "--out"]).arg(folder).output().unwrap()
}

struct Sample {
    row: Row,
    dossier: Dossier,
    history: Vec<HistoryPoint>,
}

struct Demo {
    providers: BTreeMap<String, Sample>,
    index: Vec<u8>,
    verification: Output,
}

static DEMO: LazyLock<Demo> = LazyLock::new(|| {
    let out = tempfile::tempdir().unwrap();
    let output = demo_into(out.path());
    assert!(output.status.success(), "{output:?}");
    let folder = Folder::new(out.path());
    let publication = block_on(Publication::open(&folder)).unwrap();
    let providers = block_on(publication.rows()).unwrap().into_iter().map(|row| {
        let published = block_on(publication.provider(&row.id)).unwrap().unwrap();
        let dossier =
            Dossier::assess(Rulebook::current(), published.collection, NOW.parse().unwrap());
        (row.id.to_string(), Sample { row, dossier, history: published.standing.history })
    });
    Demo {
        providers: providers.collect(),
        index: fs::read(out.path().join("index.json")).unwrap(),
        verification: recount(&["verify", "--all"]).arg(out.path()).output().unwrap(),
    }
});

fn samples() -> impl Iterator<Item = &'static Sample> {
    DEMO.providers.values()
}

fn findings() -> impl Iterator<Item = &'static Finding> {
    samples().flat_map(|sample| &sample.dossier.findings)
}

fn day_of(point: &HistoryPoint) -> i64 {
    59 - NOW.parse::<Time>().unwrap().seconds_since(point.at) / DAY
}

fn state(id: &str, check: &str) -> State {
    DEMO.providers[id].dossier.assessment.checks[check].state
}

#[test]
fn every_publication_verifies() {
    assert!(DEMO.verification.status.success(), "{:?}", DEMO.verification);
}

#[test]
fn every_entry_is_a_valid_sample_on_example_names() {
    assert_eq!(DEMO.providers.len(), 45);
    for Sample { row, dossier, .. } in samples() {
        let entry = &dossier.collection.entry;
        assert!(row.sample && row.badge, "{}", row.id);
        assert_eq!(recount_catalog::entry_problems(entry, Rulebook::current().method()), []);
        let mut urls = entry.endpoint.iter().chain(&entry.docs);
        assert!(urls.all(|url| url.host_str().unwrap().ends_with(".example")), "{}", row.id);
    }
}

/// Each figure is worked out from the method's table and the provider's file, as earned over
/// applicable points. A package has 91 applicable; an exclusion takes a hosted service from 100 to 97.
#[test]
fn scores_are_those_worked_out_on_paper() {
    let expected: [(&str, &[(i64, u32)]); 11] = [
        // Everything, but domain attribution only at the documented rate: 98.5.
        ("tillwren", &[(0, 99)]),
        // Everything, but a fix after 8 days earns 1 of 4.
        ("stratocairn", &[(0, 97)]),
        // Privilege 20, authentication 13, supply 15, revocation steps 5, maintenance 7: 60/97.
        // Then three approval checks: 84/97.
        ("quillmoor", &[(0, 62), (21, 87)]),
        // All but approval: 70. An open incident costs 4, and its end after 6 days gives back 3.
        ("signalmoth", &[(0, 70), (21, 66), (27, 69)]),
        // Approval 16, inventory 10, authentication 13, supply 15, maintenance 7: 61/97. Without
        // the review 57/97, without the exclusion 57/100, and without the contact 54/100.
        ("clausewick", &[(0, 63), (27, 59), (37, 57), (46, 54)]),
        // TLS alone.
        ("brinecast", &[(0, 3)]),
        // All but the scope of revocation: 86/91.
        ("vaultsparrow", &[(0, 95)]),
        // Privilege 20, supply 15, maintenance 10: 45/91. Affected 41/91; fixed in 3 days 44/91.
        ("burrowfs", &[(0, 49), (21, 45), (27, 48)]),
        // Supply 15, maintenance 10: 25/91.
        ("tallyreed", &[(0, 27)]),
        // Supply 12 without provenance, maintenance 7 with a fix after 19 days: 19/91.
        ("ferrymoth", &[(0, 21)]),
        // Exact release, digest, no advisory and a recent release: 13/91.
        ("relaythorn", &[(0, 14)]),
    ];
    for (id, scores) in expected {
        let history = DEMO.providers[id].history.iter();
        let mut found: Vec<_> = history.map(|point| (day_of(point), point.score)).collect();
        found.dedup_by_key(|&mut (_, score)| score);
        assert_eq!(found, scores, "{id}");
    }
}

#[test]
fn each_event_of_the_story_has_its_cause() {
    for (id, day, cause) in [
        ("quillmoor", 21, Cause::ProviderChanged),
        ("parleyfox", 37, Cause::ProviderChanged),
        ("burrowfs", 21, Cause::Advisory),
        ("signalmoth", 21, Cause::Advisory),
        ("clausewick", 37, Cause::EvidenceExpired),
        ("querrow", 53, Cause::ProviderChanged),
        ("foliobarn", 59, Cause::NotCollected),
    ] {
        let point = DEMO.providers[id].history.iter().find(|point| day_of(point) == day);
        assert_eq!(point.map(|point| &point.causes), Some(&BTreeSet::from([cause])), "{id}");
    }
    let days = |id: &str| DEMO.providers[id].history.iter().map(day_of).collect::<Vec<_>>();
    assert_eq!(days("helpwillow"), [0], "a short outage moves nothing");
    assert_eq!(days("wardfern"), [37, 46], "added on day 36, and first reviewed on day 40");
}

#[test]
fn the_fleet_shows_every_state_confidence_and_ranking_reason() {
    let checks = samples().flat_map(|sample| sample.dossier.assessment.checks.values());
    assert_eq!(checks.map(|check| check.state).collect::<BTreeSet<_>>().len(), 5);
    assert_eq!(samples().map(|sample| sample.row.confidence).collect::<BTreeSet<_>>().len(), 3);
    for (id, reason) in [
        ("postwicket", Unranked::ActiveCompromise),
        ("mailthrush", Unranked::ActiveCompromise),
        ("shellmarrow", Unranked::AffectedRelease),
        ("culvertine", Unranked::AssessmentExpired),
        ("cartwhistle", Unranked::AssessmentIncomplete),
        ("relaythorn", Unranked::BelowEvidenceFloor),
        ("trawlnest", Unranked::MissingRequiredEvidence),
    ] {
        assert!(DEMO.providers[id].row.unranked.contains(&reason), "{id}");
    }
    let rank = |id: &str| DEMO.providers[id].row.rank.unwrap();
    assert_eq!(rank("dealbramble"), rank("helpwillow"));
    assert!(DEMO.providers["pixelheron"].row.documentation_not_read);
}

#[test]
fn the_fleet_shows_every_finding() {
    let kinds: BTreeSet<_> = findings().map(|finding| finding.kind).collect();
    let missing: Vec<_> = FindingKind::ALL.iter().filter(|kind| !kinds.contains(kind)).collect();
    // Nobody can sign for a sample, and the other only says that there are over 100 findings of a kind.
    assert_eq!(missing, [&FindingKind::ProvenanceFailed, &FindingKind::MoreFindings]);
    let signals = findings().filter(|finding| finding.kind == FindingKind::TextSignal);
    assert_eq!(signals.filter_map(|f| f.rule.as_ref()).collect::<BTreeSet<_>>().len(), 7);
    let classes: BTreeSet<_> = findings().filter_map(|finding| finding.class.as_deref()).collect();
    assert_eq!(Vec::from_iter(classes), ["code", "dispatch", "request", "shell", "sql"]);
}

#[test]
fn the_fleet_shows_every_reviewed_input() {
    assert_eq!(state("wardfern", "MCP-PRV-003/FILESYSTEM_BOUNDARY"), State::NotApplicable);
    assert_eq!(state("keystile", "MCP-APR-003/SELF_APPROVAL"), State::Verified);
    assert_eq!(state("keystile", "MCP-APR-003/ALTERNATE_PATH"), State::Failed);

    // The phrase rules alone miss the accepted passage and match the rejected one.
    let entry = |id: &str| &DEMO.providers[id].dossier.collection.entry;
    let (accepted, rejected) = (&entry("forgelantern").accept[0], &entry("stockmarten").reject[0]);
    assert!(!rules_match(&accepted.passage, accepted.check.as_str()));
    assert_eq!(state("forgelantern", accepted.check.as_str()), State::Documented);
    assert!(rules_match(&rejected.passage, &rejected.check));
    assert_eq!(state("stockmarten", &rejected.check), State::Unknown);
}

fn rules_match(sentence: &str, check: &str) -> bool {
    let page = tempfile::NamedTempFile::with_suffix(".md").unwrap();
    fs::write(&page, format!("# The MCP server\n\n{sentence}\n")).unwrap();
    let output = recount(&["docs", "--format", "json"]).arg(page.path()).output().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    found["matches"].as_array().unwrap().iter().any(|found| found["check"] == check)
}

#[test]
fn all_three_protocol_eras_are_listed_whole() {
    for (id, transport, protocol, tools) in [
        ("querrow", Transport::StreamableHttp, "2026-07-28", 4),
        ("flowthistle", Transport::StreamableHttp, "2025-11-25", 7),
        ("trawlnest", Transport::HttpSse, "2024-11-05", 3),
    ] {
        let dossier = &DEMO.providers[id].dossier;
        let endpoint = &dossier.collection.receipts.endpoint.as_ref().unwrap().observed;
        let opening = endpoint.opening.content().unwrap();
        let count = dossier.list(recount_definitions::ListKind::Tools).unwrap().count;
        assert_eq!(
            (opening.transport, &*opening.protocol, count),
            (transport, protocol, Some(tools))
        );
    }
}

#[test]
fn a_second_demo_replaces_the_first_and_serves_it() {
    let out = tempfile::tempdir().unwrap();
    let first =
        recount(&["demo", "--no-serve", "--at", "2027-06-01", "--out"]).arg(out.path()).output();
    assert!(first.unwrap().status.success());

    let mut serving = recount(&["demo", "--port", "0", "--at", NOW, "--out"]);
    let mut serving = serving.arg(out.path()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(serving.stdout.take().unwrap()).lines().map_while(Result::ok);
    let reply = lines.find(|line| line.contains("http://")).and_then(|line| {
        let mut stream = std::net::TcpStream::connect(line.split('/').nth(2)?).ok()?;
        stream.write_all(b"GET /index.json HTTP/1.0\r\n\r\n").ok()?;
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).ok().map(|_| reply)
    });
    serving.kill().unwrap();
    serving.wait().unwrap();
    // The same time gives the same root, whatever the port, the keys and the folder's past.
    let index: serde_json::Value = serde_json::from_slice(&DEMO.index).unwrap();
    let reply = String::from_utf8(reply.unwrap()).unwrap();
    assert!(reply.contains(&format!("\"root\":{}", index["root"])));
    assert!(reply.contains("demo.recount.example+"));
    assert!(!reply.contains(index["log"]["key"].as_str().unwrap()), "no demo's key is kept");
}

#[test]
fn other_files_and_other_indexes_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let providers = folder.path().join("catalog/providers");
    fs::create_dir_all(&providers).unwrap();
    let entry =
        "id = 'tides'\nname = 'Tides'\ncohort = 'hosted'\nendpoint = 'https://tides.example/'";
    fs::write(providers.join("tides.toml"), entry).unwrap();
    let in_folder = |arguments| recount(arguments).current_dir(folder.path()).output().unwrap();
    in_folder(&["collect", "--catalog", "catalog", "--loopback-only"]);
    assert!(in_folder(&["publish", "--out", "real", "--title", "Sample index"]).status.success());

    for (name, file, complaint) in [
        ("real", "index.json", "an index that is not a demo's"),
        ("catalog", "providers/tides.toml", "holds other files"),
    ] {
        let out = folder.path().join(name);
        let before = fs::read(out.join(file)).unwrap();
        let output = demo_into(&out);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint), "{output:?}");
        assert_eq!(fs::read(out.join(file)).unwrap(), before);
    }
}
