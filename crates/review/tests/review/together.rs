use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use recount_review::together::{Exposure, Member, Names, exposures, names};

use super::*;

const ITEM: &str = "no_name_collisions";

fn draft(name: &str, reach: Reach, agents: &[&str], tools: Vec<Value>) -> String {
    let agents = agents.iter().map(|it| (*it).to_owned()).collect();
    let intake = Intake { name: name.into(), agents, ..intake(&format!("local:{name}"), reach) };
    edit::start(intake, from(&capture(tools)), ann()).unwrap()
}

fn plain(name: &str, agents: &[&str], tools: &[&str]) -> String {
    draft(name, Reach::Write, agents, tools.iter().map(|it| tool(it, "")).collect())
}

fn approved(text: &str) -> String {
    edited(&completed(text), &[Edit::Decide { expires: None }, Edit::Release])
}

fn with_members<T>(texts: &[&String], ask: impl Fn(&[Member]) -> T) -> T {
    let reviews: Vec<_> = texts.iter().map(|text| parsed(text)).collect();
    ask(&reviews.iter().map(|it| Member::new(it, ann().at)).collect::<Vec<_>>())
}

/// What all of the reviews say of the first.
fn first(texts: &[&String]) -> Option<Names> {
    with_members(texts, |all| names(&all[0], all))
}

#[test]
fn only_a_tool_that_the_same_agent_may_get_collides() {
    let (own, other) = (plain("a", &["x"], &["get_a", "search"]), plain("b", &[], &["search"]));
    let verdict = |others: &[&String]| first(&[&[&own], others].concat()).map(|it| it.state);
    assert_eq!(first(&[&own, &other]).unwrap().evidence, "b also has search.");
    assert_eq!(verdict(&[]), None);
    assert_eq!(verdict(&[&own]), None);
    assert_eq!(verdict(&[&plain("b", &["y"], &["search"])]), None);
    assert_eq!(verdict(&[&edited(&other, &[answer("right_publisher", State::Fail)])]), None);
    let block = Edit::Allow(Selection::Pattern("search".into()), false);
    let blocked = edited(&other, &[Edit::Class(Selection::Unclassed, None), block]);
    assert_eq!(verdict(&[&blocked]), Some(State::Pass));
    let unseen = edit::start(intake(PACKAGE, Reach::Write), Sources::default(), ann()).unwrap();
    let unseen = unseen.replace("\"helper\"", "\"x\"");
    assert_eq!(verdict(&[&blocked, &unseen]), Some(State::Open));
    assert_eq!(verdict(&[&other, &unseen]), Some(State::Fail));
}

#[test]
fn a_draft_costs_an_approved_server_nothing_and_a_persons_answer_stands() {
    let (own, other) = (approved(&plain("a", &[], &["search"])), plain("b", &[], &["search"]));
    assert_eq!(first(&[&own, &other]), None);
    let found = first(&[&other, &own]).unwrap();
    let failed = edited(&other, &[Edit::Names(&found)]);
    assert_eq!(state(&failed, ITEM), State::Fail);
    assert_eq!(edited(&failed, &[Edit::Names(&found)]), failed);
    assert_eq!(state(&edited(&failed, &[answer(ITEM, State::Pass)]), ITEM), State::Pass);
    assert_eq!(first(&[&failed]).unwrap().state, State::Open);

    let refreshed = |name| edited(&failed, &[Edit::Refresh(from(&capture(vec![tool(name, "")])))]);
    assert_eq!(state(&refreshed("search"), ITEM), State::Fail);
    assert_eq!(state(&refreshed("find"), ITEM), State::Open);
}

#[test]
fn all_three_must_be_approved_for_one_agent() {
    let fetch =
        json!({"name": "fetch", "inputSchema": {"properties": {"url": {"type": "string"}}}});
    let web = |agents| draft("web", Reach::Public, agents, vec![fetch.clone()]);
    let files = approved(&draft("files", Reach::Internal, &["x"], vec![tool("read_file", "")]));
    let found = |texts: &[&String]| with_members(texts, exposures);
    let expected = Exposure {
        agent: Some("x".into()),
        private_data: vec!["files: read_file".into()],
        untrusted_input: vec!["web: fetch".into()],
        way_out: vec!["web: fetch".into()],
        servers: ["files".into(), "web".into()].into(),
    };
    assert_eq!(found(&[&files, &approved(&web(&[]))]), [expected]);
    assert_eq!(found(&[&files, &web(&[])]), []);
    assert_eq!(found(&[&files, &approved(&web(&["y"]))]), []);
    assert_eq!(found(&[&approved(&web(&[]))]), []);

    let mail = |reach| {
        approved(&draft("mail", reach, &[], vec![tool("listEmails", ""), tool("send_email", "")]))
    };
    assert_eq!(found(&[&mail(Reach::Write)])[0].way_out, ["mail: send_email"]);
    assert_eq!(found(&[&mail(Reach::Internal), &files]), []);
    assert_eq!(
        found(&[&approved(&plain("tides", &[], &["get_tide", "create_alert"])), &files]),
        []
    );
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_name_collides_exactly_when_another_list_has_it(
        lists in prop::collection::vec(prop::collection::btree_set("get_[a-f]", 1..4), 2..4),
    ) {
        let text = |(at, list): (usize, &BTreeSet<String>)| {
            plain(&format!("s{at}"), &[], &list.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let texts: Vec<_> = lists.iter().enumerate().map(text).collect();
        let found = first(&texts.iter().collect::<Vec<_>>()).unwrap();
        let shared: BTreeSet<_> = lists[1..].iter().flatten().filter(|it| lists[0].contains(*it)).collect();
        prop_assert_eq!(found.state, if shared.is_empty() { State::Pass } else { State::Fail });
        prop_assert_eq!(found.collisions.iter().flat_map(|it| &it.tools).collect::<BTreeSet<_>>(), shared);
    }
}
