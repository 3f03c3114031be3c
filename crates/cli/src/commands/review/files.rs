//! Opening, editing and saving review files.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use recount_allowlist::Allowlist;
use recount_base::Time;
use recount_files::MAX_FILE_BYTES;
use recount_review::answers::Answers;
use recount_review::decision::{Status, assess};
use recount_review::edit::{self, Actor, Edit};
use recount_review::record::Review;
use serde_json::{Value, json};

use crate::options::{ClockArgs, Format, NoNetworkArgs};
use crate::text::{Sheet, review};
use crate::{input, output, save, walk};

#[derive(clap::Args)]
pub struct Common {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub clock: ClockArgs,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

#[derive(clap::Args)]
pub struct Who {
    /// Your name, for the record [default: your login name]
    #[arg(long, value_name = "NAME", env = "RECOUNT_REVIEWER")]
    by: Option<String>,
}

impl Who {
    pub fn name(&self, owner: &str) -> String {
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        self.by.clone().or_else(login).unwrap_or_else(|| {
            output::note(&format!(
                "Recorded under the name \"{owner}\"; pass --by NAME to give your own."
            ));
            owner.to_owned()
        })
    }
}

#[derive(Clone)]
pub struct Opened {
    pub path: PathBuf,
    pub review: Review,
    text: String,
}

impl Opened {
    pub fn read(path: &Path) -> Result<Self> {
        let text = input::text_within(path, MAX_FILE_BYTES)?;
        let review = Review::parse(&text).with_context(|| input::name(path))?;
        Ok(Self { path: path.to_owned(), review, text })
    }

    pub fn edit(self, edits: &[Edit], who: &Who, at: Time) -> Result<Self> {
        let edited = self.edited(edits, who, at)?;
        edited.save_over(&self)?;
        Ok(edited)
    }

    /// As it would be after the edits. Nothing is saved.
    pub fn edited(&self, edits: &[Edit], who: &Who, at: Time) -> Result<Self> {
        let by = who.name(&self.review.intake.owner);
        let text = edit::apply(&self.text, edits, Actor { by: &by, at })
            .with_context(|| input::name(&self.path))?;
        Ok(Self { path: self.path.clone(), review: Review::parse(&text)?, text })
    }

    pub fn save_over(&self, earlier: &Self) -> Result<()> {
        save::update(&self.path, &earlier.text, &self.text)
    }

    pub fn json(&self, status: &Status) -> Value {
        let Review { intake, stage, snapshot, .. } = &self.review;
        let findings: Vec<_> =
            snapshot.all_findings().filter(|it| self.review.dismissal(it).is_none()).collect();
        let mut document = json!(status);
        document["file"] = json!(self.path.to_string_lossy());
        (document["intake"], document["stage"]) = (json!(intake), json!(stage));
        document["findings"] = json!(findings);
        if !snapshot.tests.is_empty() {
            document["tests"] = json!(snapshot.tests);
        }
        document
    }

    /// After an edit: the standing, anything that `between` adds, and the next steps.
    pub fn show_briefly(
        &self,
        format: Format,
        at: Time,
        between: impl Fn(&mut Sheet, &Status),
    ) -> Result<()> {
        let status = assess(&self.review, at);
        if format == Format::Json {
            return output::json(&self.json(&status));
        }
        let mut sheet = Sheet::default();
        review::headline(&mut sheet, &self.review, &status);
        between(&mut sheet, &status);
        review::next(&mut sheet, &self.path, &self.review, &status);
        output::sheet(&sheet)
    }
}

/// The files named, and the reviews under the folders named.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let before = found.len();
        found.extend(walk::files(path)?.into_iter().filter(|file| is_review(file)));
        ensure!(
            found.len() > before,
            "{} holds no review; `recount review new` starts one",
            input::name(path)
        );
    }
    Ok(found)
}

/// One that cannot be read counts, so that its error is seen.
fn is_review(file: &Path) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
        && input::text(file)
            .map_or(true, |text| text.contains("recount.review/") || text.contains("[intake]"))
}

/// The other reviews in the folder of `path`. Nothing if one of them cannot be read.
pub fn beside(path: &Path) -> Option<Vec<Opened>> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut files: Vec<_> = folder.read_dir().ok()?.flatten().map(|it| it.path()).collect();
    files.retain(|it| it.file_name() != path.file_name() && it.is_file() && is_review(it));
    files.sort();
    files.iter().map(|file| Opened::read(file).ok()).collect()
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Opened>> {
    find(paths)?.iter().map(|path| Opened::read(path)).collect()
}

pub fn answers(path: &Path) -> Result<Answers> {
    Answers::parse(&input::text_within(path, MAX_FILE_BYTES)?).with_context(|| input::name(path))
}

pub fn allowlist(path: &Path) -> Result<Allowlist> {
    Allowlist::read(&input::bytes_within(path, MAX_FILE_BYTES)?).with_context(|| input::name(path))
}

/// One of the file format's own words, in any case and with hyphens or underscores.
pub fn word<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(json!(text.to_lowercase().replace('-', "_"))).map_err(|error| {
        error
            .to_string()
            .split_once(", ")
            .map_or(error.to_string(), |(_, expected)| expected.replace('_', "-"))
    })
}
