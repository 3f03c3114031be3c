//! A folder of reviews, re-checked and compared by one command.

use super::*;

/// Lists the tools in the file `$1`, and notes each start.
const SERVER: &str = r#"echo "$1" >> starts
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}';;
    *tools/list*) read -r result < "$1";;
    *) continue;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;
const START: &str = "--start --no-sandbox --offline";

fn offer(desk: &Desk, server: &str, tools: &[&str]) {
    let tools: Vec<_> = tools.iter().map(|name| tool(name, "")).collect();
    desk.write(&format!("{server}.json"), format!("{}\n", json!({"tools": tools})));
}

fn reviewed(desk: &Desk, server: &str, tools: &[&str]) -> Value {
    offer(desk, server, tools);
    let entry = json!({"command": "/bin/sh", "args": ["server.sh", format!("{server}.json")]});
    desk.write("mcp.json", json!({"mcpServers": {server: entry}}).to_string());
    let intake = "--owner Ann --reach write --auth none";
    desk.json(0, &format!("review new mcp.json#{server} {intake} --out all/{server}.toml {START}"))
}

fn approve(desk: &Desk, server: &str) {
    let mut open =
        items(&desk.json(0, &format!("review tools all/{server}.toml --accept")), "open");
    open.retain(|item| item != "no_name_collisions");
    desk.run(0, &format!("review answer all/{server}.toml {}=pass:Ticket-12", open.join(",")));
    desk.run(0, &format!("review decide all/{server}.toml --release"));
}

fn names(desk: &Desk, status: i32, server: &str) -> Value {
    let status = desk.json(status, &format!("review status all/{server}.toml"));
    let mut items = status["items"].as_array().unwrap().iter();
    items.find(|it| it["id"] == "no_name_collisions").unwrap()["state"].clone()
}

#[test]
fn a_stored_command_starts_only_by_the_flag_and_one_bad_review_stops_no_other() {
    let desk = Desk::new();
    desk.write("server.sh", SERVER);
    for server in ["a", "b", "c", "d", "e", "f"] {
        reviewed(&desk, server, &[&format!("get_{server}")]);
    }
    desk.write("starts", "");
    let table = desk.run(3, "review recheck all --offline");
    assert!(
        table.contains("0 to review again, 6 not checked") && table.contains("Pass --start"),
        "{table}"
    );
    assert_eq!(desk.read("starts"), "");

    desk.run(0, &format!("review recheck all all/a.toml {START} --connections 1"));
    assert_eq!(desk.read("starts").lines().count(), 6);

    offer(&desk, "b", &["get_b", "wipe"]);
    desk.write("all/d.toml", "[intake]\nname = ");
    let (table, errors) = desk.both(2, &format!("review recheck all {START}"));
    let results: Vec<_> =
        table.lines().filter_map(|it| it.strip_prefix("all/")?.split("  ").nth(1)).collect();
    assert_eq!(
        results,
        ["no change", "review it again", "no change", "error", "no change", "no change"]
    );
    assert!(
        table.contains("the tool list changed: wipe")
            && errors.contains("cannot re-check all/d.toml")
    );
    assert_eq!(desk.json(1, "review status all/b.toml")["standing"], "lapsed");
}

#[test]
fn the_reviews_settle_each_others_names_and_add_up_to_an_exposure() {
    let desk = Desk::new();
    desk.write("server.sh", SERVER);
    reviewed(&desk, "files", &["read_file", "search"]);
    reviewed(&desk, "mail", &["list_emails", "send_email"]);
    assert_eq!([names(&desk, 3, "files"), names(&desk, 3, "mail")], ["open", "pass"]);
    desk.run(0, &format!("review recheck all {START} --dry-run"));
    assert_eq!(names(&desk, 3, "files"), "open");
    assert!(!desk.run(0, &format!("review recheck all {START}")).contains("Together"));
    assert_eq!(names(&desk, 3, "files"), "pass");

    approve(&desk, "files");
    approve(&desk, "mail");
    let before = desk.read("all/files.toml");
    assert_eq!(items(&reviewed(&desk, "wiki", &["search"]), "fail"), ["no_name_collisions"]);
    let table = desk.run(0, &format!("review recheck all {START}"));
    assert!(table.contains("Shared names: search with files"), "{table}");
    assert_eq!(desk.read("all/files.toml"), before);
    for text in [table, desk.run(0, "review allowlist all --out allow.json")] {
        assert!(
            text.contains("private data, untrusted input and a way out")
                && text.contains("mail: send_email")
        );
    }

    approve(&desk, "wiki");
    desk.run(0, &format!("review recheck all {START}"));
    assert_eq!(names(&desk, 0, "files"), "fail");
}
