//! The site's files: inside the binary of a release, or in a folder that the user names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use recount_base::Digest;
use recount_index::publish::Attachments;
use recount_publication::{INDEX_FILE, Listing, is_safe_path};

use crate::input;

const MAX_FILES: usize = 1000;
const MAX_FILE_BYTES: u64 = 20 << 20;
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/site.rs"));

pub const HOW_TO_ADD: &str = "This binary was built without the site, so only the data is there. To add the site, \
    use a release archive, or run `./dev build` in a checkout and pass --site CHECKOUT/dist.";

#[derive(Args, Clone, Default)]
pub struct SiteArgs {
    /// The built site's folder [default: the site inside this binary]
    #[arg(long, value_name = "DIR", env = "RECOUNT_SITE")]
    pub site: Option<PathBuf>,
}

impl SiteArgs {
    /// Empty if there is no site to be had.
    pub fn files(&self) -> Result<Attachments> {
        let mut files = Attachments::new();
        match &self.site {
            None => files.extend(
                EMBEDDED.iter().map(|&(path, bytes)| (path.to_owned(), Cow::Borrowed(bytes))),
            ),
            Some(folder) => {
                let is_site =
                    folder.join("index.html").is_file() && !folder.join(INDEX_FILE).exists();
                ensure!(
                    is_site,
                    "{} is not a built site; run `./dev build`, and name its dist folder",
                    folder.display()
                );
                add_files(folder, "", &mut files)
                    .with_context(|| format!("cannot read {}", folder.display()))?;
            }
        }
        Ok(files)
    }
}

/// The digest by which a verification names the site inside this binary.
pub fn embedded_build() -> Option<Digest> {
    let digests = EMBEDDED.iter().map(|&(path, bytes)| (path.to_owned(), Digest::of_bytes(bytes)));
    Listing::site_of(&digests.collect())
}

fn add_files(folder: &Path, prefix: &str, files: &mut Attachments) -> Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        let path = format!("{prefix}{name}");
        ensure!(
            is_safe_path(&path),
            "{path:?} may hold only letters, digits, `-`, `_` and `.`; rename it"
        );
        ensure!(
            files.len() < MAX_FILES,
            "it holds over {MAX_FILES} files; name only the built site"
        );
        if entry.file_type()?.is_dir() {
            add_files(&entry.path(), &format!("{path}/"), files)?;
        } else {
            ensure!(
                entry.path().is_file(),
                "{path} is not a plain file or folder; replace it with one"
            );
            files.insert(path, input::bytes_within(&entry.path(), MAX_FILE_BYTES)?.into());
        }
    }
    Ok(())
}
