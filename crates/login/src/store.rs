//! One file for each login, which only its user can read.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use recount_base::{Digest, Format, versioned};
use recount_identity::Endpoint;
use recount_review::sign_in::SignIn;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use url::Url;

use crate::client::Client;
use crate::grants::Issued;
use crate::server::Server;
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// Together, longer than the three requests that the holder of a lock may make.
const LOCK_PAUSE: Duration = Duration::from_millis(25);
const LOCK_TRIES: u32 = 2800;

/// It has no `Debug`, and its public fields hold no secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub(crate) format: Format<Login>,
    pub endpoint: String,
    pub account: Option<String>,
    pub seen: SignIn,
    pub(crate) resource: String,
    pub(crate) server: Server,
    pub(crate) client: Client,
    pub(crate) redirect_uri: Option<Url>,
    pub(crate) tokens: Issued,
    /// Why the authorization server will renew it no more.
    pub ended: Option<String>,
}

versioned!(Login, "recount.login", 1);

impl Login {
    /// The client acts for itself, with no person and no browser.
    pub fn is_by_client_credentials(&self) -> bool {
        self.seen.iss.is_none()
    }
}

/// Where the login of one endpoint and one account is kept.
#[derive(Clone)]
pub struct Slot {
    folder: PathBuf,
    file: PathBuf,
    pub(crate) endpoint: String,
    pub(crate) account: Option<String>,
}

/// While this lasts, no other thread or process changes the login.
pub(crate) struct Locked<'a> {
    slot: &'a Slot,
    /// Made in advance, so that a refresh token is not spent when the next could not be kept.
    draft: NamedTempFile,
    _lock: File,
}

impl Slot {
    /// Nothing for a URL that holds a secret, since it could not be told from another without it.
    pub fn new(folder: &Path, url: &Url, account: Option<&str>) -> Option<Self> {
        let is_plain = !recount_secrets::redact_url(url.as_str()).had_secret;
        let endpoint = Endpoint::new(url.as_str()).filter(|_| is_plain)?.url().to_owned();
        let (address, query) = endpoint.split_once('?').unwrap_or((&endpoint, ""));
        let name = Digest::of(&(address.trim_end_matches('/'), query, account)).hex();
        let file = folder.join(format!("{}.json", &name[..32]));
        Some(Self {
            folder: folder.to_owned(),
            file,
            endpoint,
            account: account.map(str::to_owned),
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn read(&self) -> Result<Option<Login>> {
        read(&self.file, true)
    }

    /// To give its tokens back, which matters most when others could read them.
    pub(crate) fn read_even_if_exposed(&self) -> Option<Login> {
        read(&self.file, false).ok().flatten()
    }

    /// The command that signs in again, with each word quoted for a shell.
    pub fn command<'a>(&'a self, scopes: impl IntoIterator<Item = &'a String>) -> String {
        let quoted = |word: &str| match word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/-_.:".contains(c))
        {
            true => word.to_owned(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        };
        let flags = self
            .account
            .iter()
            .map(|it| ("account", it))
            .chain(scopes.into_iter().map(|it| ("scope", it)));
        let flags: String =
            flags.map(|(flag, value)| format!(" --{flag}={}", quoted(value))).collect();
        format!("recount login {}{flags}", quoted(&self.endpoint))
    }

    pub(crate) fn lock(&self) -> Result<Locked<'_>> {
        let unwritable = |error| self.unwritable(error);
        let (mut folder, mut options) = (fs::DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt as _, OpenOptionsExt as _};
            folder.mode(0o700);
            options.mode(0o600);
        }
        folder.recursive(true).create(&self.folder).map_err(unwritable)?;
        let lock = options
            .create(true)
            .append(true)
            .open(self.file.with_extension("lock"))
            .map_err(unwritable)?;
        for _ in 0..LOCK_TRIES {
            match lock.try_lock() {
                Ok(()) => {
                    let draft = NamedTempFile::new_in(&self.folder).map_err(unwritable)?;
                    return Ok(Locked { slot: self, draft, _lock: lock });
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => return Err(unwritable(error)),
            }
        }
        Err(Error::Failed(
            "another Recount has held this login for over a minute; end it, and try again".into(),
        ))
    }

    /// Changes the login as it is now, if there still is one.
    pub(crate) fn update(&self, change: impl FnOnce(&mut Login)) -> Result<()> {
        let locked = self.lock()?;
        let Some(mut login) = self.read()? else { return Ok(()) };
        change(&mut login);
        locked.write(&login)
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::Usage(format!(
            "cannot keep a login in {} ({error}); make that writable, or set XDG_STATE_HOME",
            self.folder.display()
        ))
    }
}

impl Locked<'_> {
    pub fn write(mut self, login: &Login) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(login).map_err(io::Error::other);
        let written = bytes
            .and_then(|it| self.draft.write_all(&it))
            .and_then(|()| self.draft.as_file().sync_all());
        let kept = written.and_then(|()| Ok(self.draft.persist(&self.slot.file)?));
        kept.map(drop).map_err(|error| self.slot.unwritable(error))
    }

    /// Whether there was a file.
    pub fn remove(self) -> Result<bool> {
        match fs::remove_file(&self.slot.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(|error| self.slot.unwritable(error)),
        }
    }
}

/// Every login in the folder, by endpoint, after those that cannot be read.
pub fn stored(folder: &Path) -> Vec<Result<Login>> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "json"));
    let mut all: Vec<_> = files.filter_map(|file| read(&file, true).transpose()).collect();
    all.sort_by_key(|login| {
        login.as_ref().ok().map(|it| (it.endpoint.clone(), it.account.clone()))
    });
    all
}

fn read(path: &Path, must_be_private: bool) -> Result<Option<Login>> {
    let unusable = |why: &str| Error::Usage(format!("the login in {} {why}", path.display()));
    let unreadable = |error: io::Error| {
        unusable(&format!("cannot be read ({error}); remove it, and sign in again"))
    };
    let file = match File::open(path) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            return Ok(None);
        }
        file => file.map_err(unreadable)?,
    };
    #[cfg(unix)]
    if must_be_private
        && std::os::unix::fs::MetadataExt::mode(&file.metadata().map_err(unreadable)?) & 0o077 != 0
    {
        return Err(unusable(
            "is open to other users; run `chmod 600` on it, or `recount logout` if they may have read it",
        ));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    // The parser's own message could quote a token.
    let login = serde_json::from_slice(&bytes).map_err(|_| {
        unusable("is damaged, or is from a newer Recount; run `recount login` again")
    })?;
    Ok(Some(login))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(url: &str, account: Option<&str>) -> Option<PathBuf> {
        Slot::new(Path::new("logins"), &url.parse().unwrap(), account).map(|slot| slot.file)
    }

    #[test]
    fn a_login_belongs_to_one_endpoint_and_one_account() {
        let own = file("https://tides.example/mcp?a=1&b=2", None);
        assert!(own.is_some());
        assert_eq!(file("https://TIDES.example:443/mcp/?b=2&a=1#x", None), own);
        assert_ne!(file("https://tides.example/mcp?a=1&b=2", Some("bo")), own);
        for other in [
            "http://tides.example/mcp?a=1&b=2",
            "https://tides.example:8443/mcp?a=1&b=2",
            "https://a.tides.example/mcp?a=1&b=2",
            "https://tides.example/mcp/x?a=1&b=2",
            "https://tides.example/mcp?a=2&b=2",
        ] {
            assert_ne!(file(other, None), own, "{other}");
        }
        assert_eq!(file("https://ann:opensesame@tides.example/mcp", None), None);
    }
}
