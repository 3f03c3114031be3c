//! A publication's files on disk.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read as _};
use std::path::{Path, PathBuf};

use recount_base::Digest;
use recount_publication::{
    Files, INDEX_FILE, MAX_FILE_BYTES, Publication, Unavailable, object_path, views,
};

use crate::{Error, disk};

pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn has_publication(&self) -> bool {
        self.0.join(INDEX_FILE).is_file()
    }

    pub(crate) fn read_now(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        let path = self.0.join(path);
        let unavailable = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Unavailable::Missing,
            _ => Unavailable::Failed(error.to_string()),
        };
        let metadata = fs::metadata(&path).map_err(unavailable)?;
        // Opening a pipe or a device could wait for ever.
        if !metadata.is_file() {
            return Err(Unavailable::Missing);
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Unavailable::TooLarge);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(&path)
            .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
            .map_err(unavailable)?;
        Ok(bytes)
    }

    pub(crate) fn shelves(&self) -> Result<Vec<PathBuf>, Error> {
        let entries = disk::list(&self.0.join("objects"))?.into_iter().map(|(_, path)| path);
        Ok(entries.filter(|path| path.is_dir()).collect())
    }

    /// The digest that each stored object's name claims.
    pub(crate) fn objects(&self) -> Result<BTreeSet<Digest>, Error> {
        let mut digests = BTreeSet::new();
        for shelf in self.shelves()? {
            let names = disk::list(&shelf)?.into_iter();
            digests.extend(
                names.filter_map(|(name, _)| Digest::from_hex(name.strip_suffix(".json")?).ok()),
            );
        }
        Ok(digests)
    }

    /// The latest publication whose root is among these objects.
    pub(crate) fn newest_among<'a>(
        &self,
        digests: impl Iterator<Item = &'a Digest>,
    ) -> Option<Publication<'_, Self>> {
        // Members are sorted, so only a root starts like this, and the packs need not be read.
        const ROOT: [u8; 9] = *br#"{"about":"#;
        let is_root = |digest: &&Digest| {
            let mut start = [0; ROOT.len()];
            let file = File::open(self.0.join(object_path(digest)));
            file.and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == ROOT
        };
        let roots = digests
            .filter(is_root)
            .map(|digest| pollster::block_on(Publication::open_at(self, *digest)));
        roots.flatten().max_by_key(|it| (it.root.sequence, it.root.published_at))
    }

    /// The paths of the badges and the providers' pages on disk, listed or not.
    pub(crate) fn provider_views(&self) -> Result<Vec<String>, Error> {
        let mut paths = Vec::new();
        for (folder, ending) in views::FOLDERS {
            let names = disk::list(&self.0.join(folder))?.into_iter().map(|(name, _)| name);
            let own = names.filter(|name| name.ends_with(ending));
            paths.extend(own.map(|name| format!("{folder}/{name}")));
        }
        Ok(paths)
    }
}

impl Files for Folder {
    async fn read(&self, path: &str) -> Result<Vec<u8>, Unavailable> {
        self.read_now(path)
    }
}
