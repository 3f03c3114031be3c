//! What a command must see in order to start: its program, its own code, and the paths that it names.

use std::path::Path;

use recount_collect::Environment;
use recount_secrets::shown;

use crate::error::Error;
use crate::programs;
use crate::view::{Access, View};

const SCRIPTS: [&str; 11] =
    ["js", "mjs", "cjs", "ts", "mts", "cts", "py", "sh", "rb", "jar", "dll"];
const MANIFESTS: [&str; 2] = ["package.json", "pyproject.toml"];
/// These may start any of [`INTERPRETERS`].
const WRAPPERS: [&str; 8] = ["sh", "bash", "zsh", "dash", "env", "npm", "uv", "poetry"];
const INTERPRETERS: [&str; 2] = ["node", "python3"];

/// Shows the command's first word, and gives the path by which to start it.
pub fn program(
    view: &mut View,
    host: &Environment,
    working_folder: &Path,
    word: &str,
) -> Result<String, Error> {
    let path = match word.contains('/') {
        true => Some(working_folder.join(word)),
        false => programs::find(host, word),
    };
    let path = path.filter(|path| programs::show(view, host, path));
    let path = path.ok_or_else(|| Error::NoProgram(shown(word)))?;
    let name = path.file_name().unwrap_or_default();
    if WRAPPERS.iter().any(|it| name == *it) || path.extension().is_some_and(|it| it == "sh") {
        for interpreter in INTERPRETERS.iter().filter_map(|name| programs::find(host, name)) {
            programs::show(view, host, &interpreter);
        }
    }
    if word.contains('/') {
        // A virtual environment's Python lies in its project, and links to one that does not.
        let places = [path.canonicalize(), path.parent().unwrap_or(&path).canonicalize()];
        places.into_iter().flatten().for_each(|place| package_around(view, &place));
    }
    Ok(path.to_string_lossy().into_owned())
}

/// Shows, read-only, each path among the arguments. A folder that is withheld, or that this
/// machine lacks, is an empty one: a server lists the same tools without its contents.
pub fn arguments(view: &mut View, working_folder: &Path, words: &[String]) {
    for word in words {
        let value =
            word.split_once('=').filter(|_| word.starts_with('-')).map_or(&**word, |it| it.1);
        let path = match value.strip_prefix('~').filter(|it| it.is_empty() || it.starts_with('/')) {
            Some(rest) => view.home.join(rest.trim_start_matches('/')),
            None if value.is_empty() || value.starts_with('-') => continue,
            None => working_folder.join(value),
        };
        let Ok(real) = path.canonicalize() else {
            if value.starts_with(['/', '~']) && path.extension().is_none() && is_portable(value) {
                view.stand_in(&path);
            }
            continue;
        };
        let is_script =
            real.is_file() && real.extension().is_some_and(|it| SCRIPTS.iter().any(|s| it == *s));
        if view.is_too_wide(&real) || view.hidden_depth(&real).is_some() && !is_script {
            if real.is_dir() {
                view.stand_in(&path);
            }
            view.withheld.insert(real);
            continue;
        }
        view.name(&path, Access::Read);
        if is_script {
            package_around(view, &real);
        }
    }
}

/// What only looks like a path, such as a pattern or a key, gets no folder.
fn is_portable(path: &str) -> bool {
    path.len() <= 200 && path.chars().all(|c| c.is_alphanumeric() || "/~._- ".contains(c))
}

/// The package that holds some code, and the `node_modules` from which it may import.
fn package_around(view: &mut View, real: &Path) {
    let has_manifest = |folder: &&Path| MANIFESTS.iter().any(|it| folder.join(it).is_file());
    let package = real.ancestors().find(has_manifest);
    if let Some(package) =
        package.filter(|it| !view.is_too_wide(it) && view.hidden_depth(it) != Some(0))
    {
        view.name(package, Access::Read);
    }
    for modules in real.ancestors().map(|folder| folder.join("node_modules")) {
        // A link of that name could lead anywhere.
        if modules.canonicalize().is_ok_and(|it| it.ends_with("node_modules")) {
            view.show(&modules, Access::Read);
        }
    }
}
