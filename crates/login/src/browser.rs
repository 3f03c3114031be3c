//! Opening an address in the user's browser.

use std::path::Path;
use std::process::{Command, Stdio};

use url::Url;

const USUAL: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "rundll32 url.dll,FileProtocolHandler"
} else {
    "xdg-open"
};

/// Whether something started. `$BROWSER` is a command, or several with colons between them, in
/// which `%s` stands for the address. No shell reads it, since a server chose the address.
pub(crate) fn open(url: &Url) -> bool {
    let named = std::env::var("BROWSER").ok().filter(|it| !it.trim().is_empty());
    let named = named.as_deref().unwrap_or(USUAL);
    std::iter::once(named).chain(named.split(':')).any(|line| start(line, url.as_str()))
}

fn start(line: &str, url: &str) -> bool {
    let words =
        if Path::new(line).is_file() { vec![line] } else { line.split_whitespace().collect() };
    let Some((program, arguments)) = words.split_first() else { return false };
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|word| word.replace("%s", url)));
    command.args((!line.contains("%s")).then_some(url));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_ok()
}
