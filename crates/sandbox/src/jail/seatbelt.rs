//! macOS: a profile that denies whatever it does not allow.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use super::Jail;
use crate::view::Access;

const PROFILE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (subpath "/private/var/select"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;
const NETWORK: &str = r#"(allow system-socket)
(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;
const READ: &str = "file-read* file-map-executable";
const WRITE: &str = "file-read* file-map-executable file-write*";

/// Seatbelt cannot put an empty folder in another's place, so `home` is a new one elsewhere.
pub(super) fn command(jail: &Jail, home: &Path) -> Command {
    let shown = jail.view.mounts().filter_map(|(path, access)| match access {
        Access::Empty => None,
        Access::Read => Some((READ, "subpath", path)),
        Access::Write => Some((WRITE, "subpath", path)),
    });
    let own = [(WRITE, "subpath", home), ("file-read*", "literal", jail.working_folder.as_path())];
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = [PROFILE, if jail.network { NETWORK } else { "" }].concat();
    // As parameters, paths need no quoting.
    for (number, (operations, filter, path)) in shown.chain(own).enumerate() {
        let _ = writeln!(profile, "(allow {operations} ({filter} (param \"P{number}\")))");
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        command.arg(parameter);
    }
    command.args(["-p", &profile, "--"]).current_dir(&jail.working_folder);
    command
}
