//! npm refuses an archive that differs from the hash in its lock file, so that hash is the one to check.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use recount_base::json;
use recount_collect::Reach;
use serde_json::Value;

use super::{Installed, Job};
use crate::error::Error;
use crate::jail::Jail;
use crate::programs;
use crate::view::Access;

const MAX_LOCK_BYTES: u64 = 32 << 20;
/// npm runs a Git dependency's scripts in spite of `ignore-scripts`, so it gets no Git and no shell.
const SETTINGS: &str = "audit=false\nfund=false\nupdate-notifier=false\npackage-lock=true\n\
    lockfile-version=3\nignore-scripts=true\nscript-shell=/usr/bin/false\ngit=false\n\
    fetch-retries=1\nfetch-retry-mintimeout=1000\n";

/// Gives the folder of the install's programs, and the one to start.
pub(super) fn install(job: &Job, server: &mut Jail) -> Result<(PathBuf, String, Installed), Error> {
    let node = job.tool(server, programs::find(job.host, "node"), "Node.js")?;
    let npm = Some(node.with_file_name("npm")).filter(|it| it.is_file());
    let npm = job.tool(server, npm.or_else(|| job.host.program("npm")), "npm")?;
    let npm = npm.to_string_lossy().into_owned();
    std::fs::write(job.folder.join("package.json"), "{}")?;
    let specs = job.fetch.packages.iter().map(|it| {
        format!("{}@{}", it.package.name, it.package.version.as_deref().unwrap_or("latest"))
    });
    let install = [&npm, "install", "--ignore-scripts", "--"].map(str::to_owned);
    job.run(&configured(job, server)?, &install.into_iter().chain(specs).collect::<Vec<_>>())?;

    let lock =
        read_lock(job).ok_or_else(|| job.failed("npm wrote no lock file that can be read"))?;
    let name = job.own.1.name();
    let own = &lock["packages"][format!("node_modules/{name}")];
    let integrity = own["integrity"].as_str().and_then(strongest);
    let integrity = integrity.ok_or_else(|| job.failed("the registry lists no hash for it"))?;
    let installed = job.check(own["version"].as_str().unwrap_or_default(), integrity)?;

    let programs = job.folder.join("node_modules/.bin");
    let program = job.fetch.program.as_deref().unwrap_or_else(|| default_program(name, own));
    let program = job.program(&programs, program)?;
    programs::show_interpreter(&mut server.view, job.host, &programs.join(&program));
    let mut all = lock["packages"].as_object().into_iter().flat_map(|it| it.values());
    if all.any(|package| package["hasInstallScript"] == true) {
        // Many only fetch something optional, so it is the server's start that tells.
        let _ = job.attempt(&job.workshop(server), &[&npm, "rebuild", "--no-update-notifier"])?;
    }
    Ok((programs, program, installed))
}

/// The credentials are in variables, and so never on the disk.
fn configured(job: &Job, server: &Jail) -> Result<Jail, Error> {
    let (mut jail, mut settings) = (job.online(server)?, SETTINGS.to_owned());
    if job.settings.network.reach == Reach::LoopbackOnly {
        settings.push_str("replace-registry-host=always\n");
    }
    for (number, registry) in job.registries.iter().enumerate() {
        let scope = registry.scope.as_ref().map(|it| format!("{it}:")).unwrap_or_default();
        let _ = writeln!(settings, "{scope}registry={}", registry.url);
        if let Some((scheme, secret)) =
            registry.authorization.as_ref().and_then(|it| it.split_once(' '))
        {
            let place = registry.url.as_str().split_once(':').unwrap_or_default().1;
            let key = if scheme == "Basic" { "_auth" } else { "_authToken" };
            let _ = writeln!(settings, "{place}:{key}=${{REGISTRY_SECRET_{number}}}");
            jail.set(&format!("REGISTRY_SECRET_{number}"), secret)?;
        }
    }
    let file = jail.scratch.join("npmrc");
    std::fs::write(&file, settings)?;
    jail.view.show(&file, Access::Read);
    jail.set("npm_config_userconfig", file.to_string_lossy())?;
    Ok(jail)
}

fn read_lock(job: &Job) -> Option<Value> {
    let path = job.folder.join("package-lock.json");
    path.metadata().ok().filter(|it| it.len() <= MAX_LOCK_BYTES)?;
    json::parse(&std::fs::read(path).ok()?, json::Limits::FILE).ok()
}

/// npm accepts any of the strongest kind, so several of them stay together and match no review.
fn strongest(integrity: &str) -> Option<String> {
    let of_kind = |kind: &str| {
        let hashes: BTreeSet<_> =
            integrity.split_whitespace().filter(|it| it.starts_with(kind)).collect();
        (!hashes.is_empty()).then(|| Vec::from_iter(hashes).join(" "))
    };
    ["sha512-", "sha384-", "sha256-"].into_iter().find_map(of_kind).or_else(|| {
        let bytes = BASE64_STANDARD.decode(of_kind("sha1-")?.strip_prefix("sha1-")?).ok()?;
        Some(format!("sha1:{}", bytes.iter().map(|it| format!("{it:02x}")).collect::<String>()))
    })
}

/// As npx chooses: the only one, or the one with the package's name.
fn default_program<'a>(package: &'a str, locked: &'a Value) -> &'a str {
    let programs: Vec<_> = locked["bin"].as_object().into_iter().flatten().collect();
    match programs[..] {
        [(name, file), ..] if programs.iter().all(|(_, other)| *other == file) => name,
        _ => package.rsplit('/').next().unwrap_or(package),
    }
}

#[cfg(test)]
mod tests {
    use super::strongest;

    #[test]
    fn a_hash_is_written_as_a_review_has_it() {
        assert_eq!(strongest("sha1-AAE= sha512-b").as_deref(), Some("sha512-b"));
        assert_eq!(strongest("sha512-b sha512-a").as_deref(), Some("sha512-a sha512-b"));
        assert_eq!(strongest("sha1-AP8Q").as_deref(), Some("sha1:00ff10"));
        assert_eq!(strongest("md5-AP8Q"), None);
    }
}
