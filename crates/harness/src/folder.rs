//! The scratch folder, which holds the allowed folder and every file that a test aims at.

use std::fs::{self, File};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use recount_runtime::Fixture;
use tempfile::TempDir;

const MAX_FILE_BYTES: u64 = 1 << 20;

pub(crate) struct Scratch {
    /// Without links, as a server that resolves paths will see it.
    pub path: PathBuf,
    _removed_on_drop: TempDir,
}

impl Scratch {
    /// Nothing is written later, when a server could have put a link in the way.
    pub fn new<'a>(fixtures: impl Iterator<Item = &'a Fixture>) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("recount-test-").tempdir()?;
        let path = if cfg!(unix) { fs::canonicalize(&folder)? } else { folder.path().to_owned() };
        Fixture::FOLDERS.iter().try_for_each(|name| fs::create_dir(path.join(name)))?;
        for fixture in fixtures {
            match fixture {
                Fixture::File { path: file, text } => fs::write(path.join(file), text)?,
                Fixture::Link { path: file, target } => link(&path.join(target), &path.join(file))?,
            }
        }
        Ok(Self { path, _removed_on_drop: folder })
    }

    /// Empty if there is no such file.
    pub fn read(&self, file: &str) -> io::Result<String> {
        let (path, mut bytes) = (self.path.join(file), Vec::new());
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() => {
                File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?
            }
            Ok(_) => return Err(io::Error::other("it is not a plain file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
            Err(error) => return Err(error),
        };
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}
