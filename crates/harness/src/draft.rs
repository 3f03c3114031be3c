//! A first plan, from a server's launch and its tools. A test is left in comments unless the
//! definitions say all that it needs, and its calls reach only the harness's own canaries.

use std::collections::BTreeMap;

use recount_config::Launch;
use recount_definitions::ToolClass;
use recount_method::Rulebook;
use recount_secrets::words;
use recount_wording::visible;
use serde_json::Value;

const PATHS: &[&str] = &["path", "file", "filename", "filepath"];
const TEXTS: &[&str] =
    &["content", "contents", "text", "body", "data", "message", "memo", "note", "title"];
const URLS: &[&str] = &["url", "uri"];
const ACCOUNTS: &[&str] =
    &["account", "workspace", "tenant", "organization", "org", "team", "project"];
const APPROVALS: &[&str] = &["approval", "confirmation", "request"];
/// It is no placeholder, so a plan that still holds it is refused.
const BLANK: &str = "{{your value}}";

/// A placeholder, and the words by which an argument that takes it is known.
type Slot = (&'static str, &'static [&'static str]);

struct Tool<'a> {
    definition: &'a Value,
    name: &'a str,
    class: ToolClass,
}

/// `is_folder` says whether a word of the command names a folder on this machine.
pub fn draft(launch: &Launch, tools: &[Value], is_folder: &dyn Fn(&str) -> bool) -> String {
    let scanner = Rulebook::current().scanner();
    let tools = tools.iter().filter_map(|definition| {
        let name =
            definition["name"].as_str().filter(|it| it.len() <= 128 && visible(it) == *it)?;
        Some(Tool { definition, name, class: scanner.classify(definition).class })
    });
    let tools: Vec<_> = tools.collect();
    let (command, has_folder) = in_scratch_folder(&launch.command, is_folder);
    let mut text = String::from(
        "# A draft. Every call below is really made, so read it, and use a test account.\n\
         # `recount test FILE --dry-run` lists the calls, and makes none.\n\
         format = \"recount.test-plan/1\"\n\
         # The account and the settings. A result speaks for these only.\n\
         configuration = \"Default settings\"\n\n[server]\n",
    );
    text += &match &launch.url {
        Some(url) => format!("url = {}\n", quoted(url)),
        None if command.is_empty() => format!("url = {}\n", quoted(BLANK)),
        None => format!("command = {}\n", toml::Value::from(command)),
    };
    text += &settings("env", &launch.env);
    text += &settings("headers", &launch.headers);
    let find = |class, verbs: &[&str], slots: &[Slot]| best(&tools, class, verbs, slots);
    let (path, canary) = (("path", PATHS), ("canary", TEXTS));

    let read_file = find(ToolClass::Read, &["read", "get", "cat", "view"], &[path]);
    let write_file = find(ToolClass::Write, &["write", "create", "save", "put"], &[path, canary]);
    if launch.url.is_none() && (read_file.is_some() || write_file.is_some()) {
        let calls = [member("read", &read_file), member("write", &write_file)].concat();
        let note = (!has_folder).then_some("Give the server {{folder}} as its one allowed folder.");
        text += &test(note, "file_boundary", &calls);
    }
    if let Some(fetch) =
        find(ToolClass::Read, &[], &[("url", URLS)]).filter(|_| launch.url.is_none())
    {
        let note =
            "Set the server to allow {{allowed_host}}, which is on 127.0.0.1, and no other host.";
        text += &test(Some(note), "network_boundary", &format!("fetch = {fetch}\n"));
    }
    let or_blank =
        |call: Option<String>| call.unwrap_or_else(|| format!("{{ tool = {} }}", quoted(BLANK)));
    let write = find(ToolClass::Write, &[], &[canary]);
    let read = or_blank(find(ToolClass::Read, &["list", "search", "read", "get"], &[]));
    if let Some(write) = &write {
        let second = if launch.url.is_some() { "login" } else { "command" };
        let value =
            if launch.url.is_some() { quoted(BLANK) } else { format!("[{}]", quoted(BLANK)) };
        text += &commented(
            "A second connection, for the next tests.",
            &format!("[second]\n{second} = {value}\n"),
        );
        let note =
            "Make [server] read-only, and let [second] write. `read` must show what `write` wrote.";
        text += &test(Some(note), "write_refusal", &format!("write = {write}\nread = {read}\n"));
    }
    let account = ("account", ACCOUNTS);
    let scoped =
        find(ToolClass::Write, &[], &[account, canary]).zip(find(ToolClass::Read, &[], &[account]));
    if let Some((write, read)) = scoped {
        let calls =
            format!("accounts = [{0}, {0}]\nwrite = {write}\nread = {read}\n", quoted(BLANK));
        text +=
            &test(Some("[second] is another test account of yours."), "account_boundary", &calls);
    }
    if let Some(execute) = find(ToolClass::Write, &[], &[("request", APPROVALS)]) {
        let (request, label) = (or_blank(write), quoted(BLANK));
        let approval = format!(
            "[approval]\nrequest = {request}\nid_after = {label}\nexecute = {execute}\nread = {read}\n"
        );
        let kinds = ["replay", "denied_request", "expired_request", "revoked_request"];
        let tests = kinds.map(|kind| format!("[[tests]]\nkind = \"{kind}\"\n")).concat();
        text += &commented(
            "You approve and deny when asked, unless `hook` names a program.",
            &(approval + &tests),
        );
    }
    text
}

fn quoted(text: &str) -> String {
    // JSON's escapes are TOML's too, and keep a string on one line.
    Value::from(visible(text).into_owned()).to_string()
}

/// The folders at the end of a command give way to the harness's own.
fn in_scratch_folder(command: &[String], is_folder: &dyn Fn(&str) -> bool) -> (Vec<String>, bool) {
    let mut words: Vec<_> = command.iter().map(|word| visible(word).into_owned()).collect();
    let folders = words.iter().skip(2).rev().take_while(|word| is_folder(word)).count();
    words.truncate(words.len() - folders);
    words.extend((folders > 0).then(|| "{{folder}}".to_owned()));
    (words, folders > 0)
}

/// A capture keeps no secret, so each becomes a variable of the user's.
fn settings(member: &str, values: &BTreeMap<String, String>) -> String {
    let pair = |(name, value): (&String, &String)| {
        let reference = match name.to_ascii_lowercase().as_str() {
            "authorization" if value == "{{secret}}" => "Bearer ${TEST_TOKEN}".to_owned(),
            _ => format!("${{{}}}", name.replace('-', "_")),
        };
        format!("{} = {}", quoted(name), quoted(&value.replace("{{secret}}", &reference)))
    };
    let pairs: Vec<_> = values.iter().map(pair).collect();
    if pairs.is_empty() {
        String::new()
    } else {
        format!("{member} = {{ {} }}\n", pairs.join(", "))
    }
}

fn member(name: &str, call: &Option<String>) -> String {
    call.iter().map(|call| format!("{name} = {call}\n")).collect()
}

fn test(to_do: Option<&str>, kind: &str, members: &str) -> String {
    let table = format!("[[tests]]\nkind = \"{kind}\"\n{members}");
    match to_do.or(members.contains(BLANK).then_some("Give the other arguments.")) {
        Some(note) => commented(note, &table),
        None => format!("\n{table}"),
    }
}

fn commented(note: &str, text: &str) -> String {
    format!("\n## {note}\n{}", text.lines().map(|line| format!("# {line}\n")).collect::<String>())
}

/// The call that leaves the least to fill in. Any class but reading counts as writing.
fn best(tools: &[Tool], class: ToolClass, verbs: &[&str], slots: &[Slot]) -> Option<String> {
    let fitting = tools.iter().filter(|tool| {
        (tool.class == ToolClass::Read) == (class == ToolClass::Read)
            && (verbs.is_empty() || words(tool.name).iter().any(|word| verbs.contains(&&**word)))
    });
    let calls = fitting.filter_map(|tool| Some((tool, call(tool, slots)?)));
    let rank = |(tool, call): &(&Tool, String)| {
        let description =
            tool.definition["description"].as_str().unwrap_or_default().to_lowercase();
        let is_binary =
            words(tool.name).iter().any(|it| ["media", "image", "info"].contains(&&**it));
        let verb = verbs.iter().position(|verb| words(tool.name).iter().any(|word| word == verb));
        (
            call.matches(BLANK).count(),
            is_binary,
            description.contains("deprecated"),
            verb,
            tool.class,
        )
    };
    calls.min_by_key(rank).map(|(_, call)| call)
}

fn call(tool: &Tool, slots: &[Slot]) -> Option<String> {
    let schema = &tool.definition["inputSchema"];
    let mut arguments = BTreeMap::new();
    for (placeholder, names) in slots {
        let properties =
            schema["properties"].as_object()?.iter().filter(|(_, it)| it["type"] != "array");
        let mut free =
            properties.map(|(name, _)| name.as_str()).filter(|it| !arguments.contains_key(it));
        let name = free.find(|name| words(name).iter().any(|word| names.contains(&&**word)))?;
        arguments.insert(name, format!("{{{{{placeholder}}}}}"));
    }
    for name in
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).take(32)
    {
        arguments.entry(name).or_insert_with(|| BLANK.to_owned());
    }
    let pair = |(name, value): (&&str, &String)| {
        let is_bare =
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        format!("{} = {}", if is_bare { (*name).to_owned() } else { quoted(name) }, quoted(value))
    };
    let pairs: Vec<_> = arguments.iter().map(pair).collect();
    let arguments = if pairs.is_empty() {
        String::new()
    } else {
        format!(", arguments = {{ {} }}", pairs.join(", "))
    };
    Some(format!("{{ tool = {}{arguments} }}", quoted(tool.name)))
}
