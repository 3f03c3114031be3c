//! pip downloads the package's wheel, and installs that very file once its hash is checked.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use recount_base::Digest;
use recount_collect::RegistryAccess;
use recount_config::Wanted;

use super::{Installed, Job};
use crate::error::Error;
use crate::jail::Jail;
use crate::programs;

const MAX_WHEEL_BYTES: u64 = 512 << 20;
/// Building from source would run the package's code while the network is there.
const SETTINGS: [(&str, &str); 6] = [
    ("PIP_ONLY_BINARY", ":all:"),
    ("PIP_CONFIG_FILE", "/dev/null"),
    ("PIP_NO_INPUT", "1"),
    ("PIP_NO_CACHE_DIR", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("PIP_RETRIES", "2"),
];

/// Gives the folder of the install's programs, and the one to start.
pub(super) fn install(job: &Job, server: &mut Jail) -> Result<(PathBuf, String, Installed), Error> {
    let version = job.fetch.python.as_deref();
    let name = format!("python{}", version.unwrap_or("3"));
    let ask_uv = ["python", "find", "--system"].into_iter().chain(version).collect::<Vec<_>>();
    let python = job.host.ask("uv", &ask_uv).map(|path| path.trim().into());
    let python = job.tool(server, python.or_else(|| programs::find(job.host, &name)), &name)?;
    let environment = job.folder.join("env");
    job.run(
        &job.workshop(server),
        &[python.as_os_str(), "-m".as_ref(), "venv".as_ref(), environment.as_os_str()],
    )?;

    let mut online = job.online(server)?;
    SETTINGS.into_iter().try_for_each(|(name, value)| online.set(name, value))?;
    job.registries
        .first()
        .into_iter()
        .try_for_each(|it| online.set("PIP_INDEX_URL", with_credential(it)))?;
    let pip = |words: &[&str], rest: Vec<String>| {
        let words = ["env/bin/python", "-m", "pip"].iter().chain(words).map(|it| (*it).to_owned());
        job.run(&online, &words.chain(rest).collect::<Vec<_>>())
    };
    let own = job.own.0;
    pip(&["download", "--no-deps", "--dest", "wheel", "--"], vec![requirement(own)])?;
    let (wheel, bytes) =
        downloaded(job).ok_or_else(|| job.failed("pip saved no wheel of up to 512 MiB"))?;
    let hash = format!("sha256:{}", Digest::of_bytes(&bytes).hex());
    let installed = job.check(wheel.split('-').nth(1).unwrap_or_default(), hash)?;

    let beside = job.fetch.packages.iter().filter(|it| !std::ptr::eq(*it, own)).map(requirement);
    let all = std::iter::once(format!("./wheel/{wheel}{}", own.extras)).chain(beside);
    pip(&["install", "--no-compile", "--"], all.collect())?;
    let programs = environment.join("bin");
    let program = job.program(&programs, job.fetch.program.as_deref().unwrap_or_default())?;
    Ok((programs, program, installed))
}

fn requirement(Wanted { package, extras }: &Wanted) -> String {
    let version = package.version.as_deref().filter(|it| *it != "latest").unwrap_or_default();
    let operator = if version.starts_with(char::is_alphanumeric) { "==" } else { "" };
    format!("{}{extras}{operator}{version}", package.name)
}

/// pip takes a credential only in the URL.
fn with_credential(registry: &RegistryAccess) -> String {
    let mut url = registry.url.clone();
    let encoded = registry.authorization.as_ref().and_then(|it| it.strip_prefix("Basic "));
    let pair = encoded.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
    let pair = pair.map(|pair| pair.replace('%', "%25"));
    if let Some((user, password)) = pair.as_ref().and_then(|it| it.split_once(':')) {
        let _ = url.set_username(user).and(url.set_password(Some(password)));
    }
    url.into()
}

fn downloaded(job: &Job) -> Option<(String, Vec<u8>)> {
    let file = job.folder.join("wheel").read_dir().ok()?.next()?.ok()?;
    file.metadata().ok().filter(|it| it.len() <= MAX_WHEEL_BYTES)?;
    let name = file.file_name().into_string().ok().filter(|it| it.ends_with(".whl"))?;
    Some((name, std::fs::read(file.path()).ok()?))
}
