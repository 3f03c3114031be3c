//! `uvx`, `uv tool run` and `pipx run`.

use recount_secrets::{has_key, is_path};

use crate::gap::Gap;
use crate::options::Options;
use crate::package::{Package, Registry};
use crate::resolver::Resolver;
use crate::risk::Risk;
use crate::shell::Word;
use crate::starters::is_known;
use crate::{bridge, foreign};

pub(crate) const SWITCHES: &str = "-q --quiet -v --verbose -n -U --upgrade --isolated --offline --refresh \
    --reinstall --native-tls --system-certs --managed-python --compile-bytecode --preview --lfs \
    --system-site-packages --pypackages --frozen --locked --active -y";
const INDEXES: [&str; 7] =
    ["--index", "--index-url", "-i", "--default-index", "--extra-index-url", "--find-links", "-f"];

pub(super) fn run(resolver: &mut Resolver, program: &Word, arguments: &[Word]) -> Option<()> {
    let mut options = Options::read(arguments, SWITCHES);
    let is_tool = match &*program.program() {
        "uv" => options.enter(&["tool"], SWITCHES) && options.enter(&["run", "uvx"], SWITCHES),
        "pipx" => options.enter(&["run"], SWITCHES),
        _ => true,
    };
    // `uv run` runs the user's own project, with any packages that it is given.
    (is_tool || options.enter(&["run"], SWITCHES)).then_some(())?;
    let pip: Vec<Word> =
        options.values(&["--pip-args"]).into_iter().flat_map(Word::split).collect();
    let pip = Options::read(&pip, SWITCHES);
    let indexes = [options.values(&INDEXES), pip.values(&INDEXES)].concat();
    let (command, arguments) = options.rest.split_first()?;
    let mut names = Vec::new();
    for (option, value) in
        options.all().filter(|(it, _)| ["--config-file", "--overrides", "--override"].contains(it))
    {
        resolver.risk(value.line, Risk::LoadsCode(option.to_owned()));
    }
    let from = options.values(&["--from", "--spec"]).pop();
    if is_tool {
        let source = from.unwrap_or(command);
        names.extend(resolver.package(source, package(&source.text), &indexes));
    }
    for word in options.values(&["--with", "-w"]) {
        for requirement in requirements(&word.text) {
            let read = package(requirement);
            let serves = !is_tool && read.as_ref().is_ok_and(|it| it.name == command.text);
            let record = |resolver: &mut Resolver| resolver.package(word, read, &indexes);
            names.extend(if serves { record(resolver) } else { resolver.as_helper(record) });
        }
    }
    let local = options.values(&["--with-editable", "--with-requirements", "--editable"]);
    let name = command.text.split(['@', '=']).next().unwrap_or_default();
    // An interpreter at a path of the entry's own is code too.
    let pythons = options.values(&["-p", "--python"]);
    let has_own_python = pythons.iter().any(|it| {
        it.text.contains(['/', '\\']) && crate::installed::installed_name(&it.text).is_none()
    });
    if !is_tool && !names.contains(&command.text) || !local.is_empty() || has_own_python {
        resolver.gap(command.line, Gap::LocalCode);
    } else if from.is_some() || is_known(name) {
        foreign::command(resolver, &[&[command.with(name)], arguments].concat());
    } else if foreign::runs_others(name) || foreign::is_given_a_script(arguments) {
        resolver.gap(command.line, Gap::LocalCode);
    }
    bridge::follow(resolver, name, arguments);
    Some(())
}

/// Splits `a,b>=1,<2` at the commas that begin a name.
pub(crate) fn requirements(list: &str) -> Vec<&str> {
    let (mut found, mut start, mut in_extras) = (Vec::new(), 0, false);
    for (at, character) in list.char_indices() {
        in_extras = character == '[' || in_extras && character != ']';
        if character == ',' && !in_extras && list[at + 1..].starts_with(char::is_alphabetic) {
            found.push(&list[start..at]);
            start = at + 1;
        }
    }
    found.push(&list[start..]);
    found
}

pub(crate) fn package(requirement: &str) -> Result<Package, Gap> {
    let requirement = requirement.trim();
    if let Some((before, _)) = requirement.split_once("://") {
        return at_url(&requirement[before.rfind(['@', ' ']).map_or(0, |at| at + 1)..]);
    }
    if is_path(requirement) || requirement.contains(['/', '\\']) || requirement.ends_with(".whl") {
        return Err(Gap::LocalCode);
    }
    let requirement = requirement.split(';').next().unwrap_or_default();
    let end = requirement.find(|c| "[@=<>!~ (".contains(c)).unwrap_or(requirement.len());
    let (name, rest) = requirement.split_at(end);
    if has_key(name) {
        return Err(Gap::Package);
    }
    let rest = rest.split_once(']').map_or(rest, |(_, after)| after).replace([' ', '(', ')'], "");
    let single =
        rest.strip_prefix('@').or_else(|| Some(rest.strip_prefix("==")?.trim_start_matches('=')));
    let exact = single.is_some_and(|version| {
        version.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
            && version.chars().all(|c| c.is_ascii_alphanumeric() || ".!+-_".contains(c))
            && !has_key(version)
    });
    let parts: Vec<&str> = name.split(['-', '_', '.']).filter(|part| !part.is_empty()).collect();
    Package::named(Registry::Pypi, &parts.join("-").to_lowercase(), single.or(Some(&rest)), exact)
}

/// In `git+https://host/path@reference#subdirectory=x`, the reference follows the path's `@`.
fn at_url(url: &str) -> Result<Package, Gap> {
    let url = url.split('#').next().unwrap_or_default();
    let path = url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at);
    let at = url[path..].rfind('@').map(|at| path + at).filter(|_| url.starts_with("git+"));
    // The whole URL must have a certain host, or that `@` may end a password with a slash in it.
    let whole = Package::at_url(url, None)?;
    at.map_or(Ok(whole), |at| Package::at_url(&url[..at], Some(&url[at + 1..])))
}
