//! `npx` and its kin.

use recount_secrets::is_path;

use crate::gap::Gap;
use crate::options::Options;
use crate::package::{Package, Registry};
use crate::resolver::Resolver;
use crate::risk::Risk;
use crate::shell::Word;
use crate::starters::is_known;
use crate::variables::loads_code;
use crate::{bridge, foreign};

pub(crate) const SWITCHES: &str = "-y --yes -n --no -q --quiet -s --silent --verbose -d -g --global -f --force \
    --prefer-online --prefer-offline --offline --ignore-scripts --ignore-existing --bun \
    --legacy-peer-deps --workspaces --shell-mode -A --allow-all --allow-net --allow-env \
    --allow-read --allow-write --allow-run --allow-sys";
/// These have the runner look for packages or settings in a place of the entry's choosing.
const PLACES: [&str; 7] = [
    "--prefix",
    "--userconfig",
    "--globalconfig",
    "--script-shell",
    "--shell",
    "--preload",
    "--import-map",
];
const FORGES: [(&str, &str); 3] =
    [("github:", "github.com"), ("gitlab:", "gitlab.com"), ("bitbucket:", "bitbucket.org")];

pub(super) fn run(resolver: &mut Resolver, program: &Word, arguments: &[Word]) -> Option<()> {
    let mut options = Options::read(arguments, SWITCHES);
    let fetches = match &*program.program() {
        "npm" => options.enter(&["exec", "x"], SWITCHES),
        "pnpm" | "yarn" => options.enter(&["dlx"], SWITCHES),
        "bun" => options.enter(&["x"], SWITCHES),
        "deno" => {
            options.enter(&["run", "x"], SWITCHES) && options.rest.first()?.text.starts_with("npm:")
        }
        _ => true,
    };
    fetches.then_some(())?;
    if program.program() == "npm"
        && !arguments[..arguments.len() - options.rest.len()].iter().any(|word| word.text == "--")
    {
        options.read_on(SWITCHES);
    }
    resolver.enter_project(program);
    for (option, value) in options.all() {
        if PLACES.contains(&option)
            || option == "--node-options" && loads_code("NODE_OPTIONS", &value.text)
        {
            resolver.risk(value.line, Risk::LoadsCode(option.to_owned()));
        }
    }
    let mut packages = options.values(&["-p", "--package"]);
    let is_named = !packages.is_empty();
    if !is_named {
        packages.push(options.rest.first()?);
    }
    let mut names = Vec::new();
    for word in packages {
        let scope = word.text.split('/').next().unwrap_or_default();
        let indexes = options.values(&["--registry", &format!("--{scope}:registry")]);
        names.extend(resolver.package(word, package(&word.text), &indexes));
    }
    let in_shell = options.all().any(|(option, _)| option == "--shell-mode");
    let scripts = options.values(&["-c", "--call"]);
    for script in scripts.into_iter().chain(options.rest.first().filter(|_| in_shell)) {
        if script.text.contains(['$', '`', '>', '<']) {
            resolver.gap(script.line, Gap::OtherCommand);
        }
        for words in script.split().split(|word| word.text == ";").filter(|words| !words.is_empty())
        {
            if foreign::command(resolver, words) {
                names.iter().for_each(|name| bridge::follow(resolver, name, &words[1..]));
            }
        }
    }
    let [command, arguments @ ..] = options.rest else { return Some(()) };
    let name = names.concat();
    if is_named {
        foreign::command(resolver, options.rest);
    } else if is_known(&name) {
        // What was fetched is another runner, as in `npx pnpm dlx …`.
        resolver.command(&[&[command.with(&name)], arguments].concat());
    } else if foreign::runs_others(&name) || foreign::is_given_a_script(arguments) {
        resolver.gap(command.line, Gap::LocalCode);
    }
    names.iter().for_each(|name| bridge::follow(resolver, name, arguments));
    Some(())
}

pub(crate) fn package(spec: &str) -> Result<Package, Gap> {
    let spec = spec.trim();
    // `alias@npm:name@1.0.0` and `alias@github:owner/repository` are really their second half.
    let spec = match split_version(spec) {
        (alias, Some(real))
            if !alias.contains(':') && alias != "git" && real.contains([':', '/']) =>
        {
            real
        }
        _ => spec,
    };
    let spec = spec.strip_prefix("npm:").unwrap_or(spec);
    let (source, reference) = spec.split_once('#').map_or((spec, None), |(a, b)| (a, Some(b)));
    let forge = FORGES.iter().find_map(|(prefix, host)| Some((host, source.strip_prefix(prefix)?)));
    let is_repository = |(_, host): &(&str, &str)| {
        let parts: Vec<&str> = source.trim_end_matches('/').split('/').collect();
        matches!(parts[..], ["https:", "", found, _, _] if found == *host)
    };
    if FORGES.iter().any(is_repository) {
        return Package::at_url(&format!("git+{source}"), reference);
    } else if source.contains("://") {
        return Package::at_url(source, reference);
    } else if let Some((host, path)) = forge {
        return Package::at_url(&format!("git+https://{host}/{path}"), reference);
    } else if let Some(address) = source.strip_prefix("git@").filter(|rest| rest.contains(':')) {
        return Package::at_url(&format!("git+ssh://{}", address.replacen(':', "/", 1)), reference);
    }
    let (name, version) = split_version(spec);
    let is_local = is_path(spec) && !spec.starts_with('@') && spec.contains(['/', '\\']);
    if is_local || spec.starts_with('.') || spec.starts_with("file:") || spec.ends_with(".tgz") {
        Err(Gap::LocalCode)
    } else if !name.starts_with('@') && name.contains('/') {
        Package::named(Registry::Git, source, None, false)?;
        Package::at_url(&format!("git+https://github.com/{source}"), reference)
    } else {
        let exact = version.map(|version| version.trim_start_matches(['=', 'v']));
        let exact = exact.filter(|version| semver::Version::parse(version).is_ok());
        Package::named(Registry::Npm, name, exact.or(version), exact.is_some())
    }
}

/// The version follows an `@` that is not the scope's.
fn split_version(spec: &str) -> (&str, Option<&str>) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], Some(&spec[at + 1..])),
        None => (spec, None),
    }
}
