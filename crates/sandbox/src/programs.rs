//! Finding installed programs, and showing each with the libraries that it came with.

use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use recount_collect::Environment;

use crate::view::{Access, View};

/// Of an installation such as nvm's, pyenv's or a virtual environment.
const PARTS: [&str; 5] = ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"];

/// On the user's `PATH`. A version manager's stand-in needs the home folder, so Node and Python are
/// asked where they really are.
pub fn find(host: &Environment, name: &str) -> Option<PathBuf> {
    let question: &[&str] = match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "node" => &["-p", "process.execPath"],
        "python" => &["-I", "-c", "import sys; print(sys.executable)"],
        _ => return host.program(name),
    };
    host.ask(name, question).map(|path| path.trim().into())
}

/// Shows a program and the interpreter that its first line names. False if it is no program.
pub fn show(view: &mut View, host: &Environment, path: &Path) -> bool {
    let is_shown = show_alone(view, path);
    if is_shown {
        show_interpreter(view, host, path);
    }
    is_shown
}

pub fn show_interpreter(view: &mut View, host: &Environment, script: &Path) {
    let mut start = Vec::new();
    let _ = File::open(script).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let line = start.strip_prefix("#!").and_then(|it| it.lines().next()).unwrap_or_default();
    let word = line.split_whitespace().find(|it| !it.ends_with("/env") && !it.starts_with('-'));
    let interpreter = word.and_then(|word| match word.starts_with('/') {
        true => Some(word.into()),
        // Nothing but a plain name is looked up, since finding Node or Python runs it.
        false if word.contains('/') => None,
        false => find(host, word),
    });
    interpreter.inspect(|path| {
        show_alone(view, path);
    });
}

fn show_alone(view: &mut View, path: &Path) -> bool {
    let Some(real) = path.canonicalize().ok().filter(|it| is_executable(it)) else { return false };
    view.show(path, Access::Read);
    let folders = [path, &real].map(|it| it.parent().and_then(|it| it.canonicalize().ok()));
    for folder in folders.into_iter().flatten() {
        let prefix = folder.parent().filter(|it| folder.ends_with("bin") && !view.is_too_wide(it));
        for part in prefix.into_iter().flat_map(|prefix| PARTS.map(|it| prefix.join(it))) {
            // A link of that name could lead anywhere.
            if part.canonicalize().is_ok_and(|it| it.parent() == prefix) {
                view.show(&part, Access::Read);
            }
        }
        // That one comes last anyway, behind the interpreters that the user prefers.
        if folder != Path::new("/usr/bin") && !view.program_folders.contains(&folder) {
            view.program_folders.push(folder);
        }
    }
    true
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt as _;
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}
