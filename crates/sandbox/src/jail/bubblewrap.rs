//! Linux: new namespaces around an empty root.

use std::path::Path;
use std::process::Command;

use super::Jail;
use crate::view::Access;

pub(super) fn command(program: &Path, jail: &Jail) -> Command {
    let mut command = Command::new(program);
    // A session of its own keeps it from typing into the user's terminal.
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    command.args(jail.network.then_some("--share-net"));
    for (path, access) in jail.view.mounts() {
        match access {
            Access::Empty => command.arg("--tmpfs").arg(path),
            Access::Read => command.arg("--ro-bind").args([path, path]),
            Access::Write => command.arg("--bind").args([path, path]),
        };
    }
    for (link, target) in jail.view.links() {
        command.arg("--symlink").args([target, link]);
    }
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    command.arg("--dir").arg(&jail.working_folder).arg("--chdir").arg(&jail.working_folder);
    command.arg("--");
    command
}
