//! Adding to a catalog folder. Nothing that a person wrote is replaced or removed.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use recount_dossier::entry::{Entry, ScopedTest, TestArtifact};
use recount_method::edition::Method;
use serde::Serialize;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use crate::entry::EntryFile;
use crate::file::TomlFile;
use crate::folder::{Folder, PROVIDERS};
use crate::lint::subject_key;
use crate::{Addition, CatalogError, Diagnostic, Found, entry_toml};

const ADDED: &str = "\
# Proposed by `recount catalog add`. Keep only the pages that are the provider's own.
# Once you have confirmed who publishes it, set `attributed = true` under [publisher].
";
const IMPORTED: &str = "\
# Imported from the MCP Registry and not reviewed. Later imports leave this file alone.
";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Accept,
    Reject,
}

pub struct Editor<'a> {
    providers: PathBuf,
    method: &'a Method,
    files: Vec<EntryFile>,
}

impl<'a> Editor<'a> {
    /// A folder that does not exist yet is an empty catalog. One with errors is refused, since an
    /// entry that cannot be read could be added twice.
    pub fn open(dir: &Path, method: &'a Method) -> Result<Self, CatalogError> {
        let providers = dir.join(PROVIDERS);
        let folder = if providers.exists() { Folder::read(dir, method) } else { Folder::default() };
        CatalogError::unless_empty(folder.errors, Self { providers, method, files: folder.entries })
    }

    /// The entries as they were when the folder was opened, in order of ID, each with its file.
    pub fn entries(&self) -> impl Iterator<Item = (&Path, &Entry)> {
        self.files.iter().map(|read| (read.file.path.as_path(), &read.entry))
    }

    /// The entry that already assesses this one's endpoint or package.
    pub fn same_subject(&self, entry: &Entry) -> Option<(&Path, &Entry)> {
        let key = subject_key(entry);
        self.entries().find(|(_, other)| subject_key(other) == key)
    }

    /// The file that [`Self::create`] would write, if the entry is valid and its ID is free.
    pub fn place(&self, entry: &Entry) -> Result<PathBuf, CatalogError> {
        let path = self.providers.join(format!("{}.toml", entry.id));
        let mut mistakes: Vec<_> = crate::rules::problems(entry, self.method)
            .iter()
            .map(|p| Diagnostic::new(&path, None, p))
            .collect();
        let holder = self.entries().find(|(file, other)| other.id == entry.id || *file == path);
        if let Some((file, _)) = holder {
            let message =
                format!("already uses the name {}; choose another ID with --id", entry.id);
            mistakes.push(Diagnostic::new(file, None, message));
        }
        CatalogError::unless_empty(mistakes, path)
    }

    pub fn create(&self, entry: &Entry) -> Result<PathBuf, CatalogError> {
        let path = self.place(entry)?;
        write(&path, &format!("{ADDED}{}", entry_toml(entry)), None).map(|()| path)
    }

    /// Writes an entry that [`crate::Import::outcomes`] admitted, under `providers/imported`.
    pub fn import(&self, entry: &Entry) -> Result<PathBuf, CatalogError> {
        let path = self.providers.join(format!("imported/{}.toml", entry.id));
        write(&path, &format!("{IMPORTED}{}", entry_toml(entry)), None).map(|()| path)
    }

    /// Appends to a provider file as it is now, keeping its comments, order and line endings.
    pub fn extend(&self, path: &Path, found: &[Found]) -> Result<(), CatalogError> {
        self.change(path, |document| found.iter().try_for_each(|found| apply(document, found)))
    }

    /// Appends an `[[accept]]` or a `[[reject]]`, in the same way.
    pub fn decide(
        &self,
        path: &Path,
        decision: Decision,
        [check, passage, reason]: [&str; 3],
    ) -> Result<(), CatalogError> {
        let table = Table::from_iter([("check", check), ("passage", passage), ("reason", reason)]);
        let key = if decision == Decision::Accept { "accept" } else { "reject" };
        self.change(path, |document| push(document, key, table))
    }

    /// Appends an artifact, and the `[[tests]]` that follow from it.
    pub fn add_tests(
        &self,
        path: &Path,
        tests: &[ScopedTest],
        artifact: &TestArtifact,
    ) -> Result<(), CatalogError> {
        self.change(path, |document| {
            tests.iter().try_for_each(|test| push(document, "tests", table_of(test)?))?;
            push(document, "artifacts", table_of(artifact)?)
        })
    }

    fn change(
        &self,
        path: &Path,
        edit: impl FnOnce(&mut DocumentMut) -> Option<()>,
    ) -> Result<(), CatalogError> {
        let before = EntryFile::read(path, self.method)?.file;
        let fault = |message: &dyn std::fmt::Display| Diagnostic::new(path, None, message);
        let mut document: DocumentMut = before.text.parse().map_err(|error| fault(&error))?;
        edit(&mut document).ok_or_else(|| fault(&"has an unexpected layout; edit it yourself"))?;
        let text = document.to_string();
        EntryFile::parse(TomlFile::new(path, &text), self.method)?;
        let text = if before.had_crlf { text.replace('\n', "\r\n") } else { text };
        // A link is written through, not replaced.
        let target = fs::canonicalize(path).map_err(|error| fault(&error))?;
        let permissions = fs::metadata(&target).map_err(|error| fault(&error))?.permissions();
        write(&target, &text, Some(permissions))
    }
}

fn table_of(value: &impl Serialize) -> Option<Table> {
    let document: DocumentMut = toml::to_string(value).ok()?.parse().ok()?;
    Some(document.iter().map(|(key, item)| (key, item.clone())).collect())
}

fn push(document: &mut DocumentMut, key: &str, table: Table) -> Option<()> {
    match document.entry(key).or_insert(toml_edit::array()) {
        Item::ArrayOfTables(tables) => tables.push(table),
        inline => inline.as_array_mut()?.push(table.into_inline_table()),
    }
    Some(())
}

fn apply(document: &mut DocumentMut, found: &Found) -> Option<()> {
    fn permit(document: &mut DocumentMut) -> Option<&mut dyn TableLike> {
        document.entry("permit").or_insert(toml_edit::table()).as_table_like_mut()
    }
    let (table, key, text): (&mut dyn TableLike, _, _) = match &found.addition {
        Addition::Page(url) => (document.as_table_mut(), "docs", url.as_str()),
        Addition::Host(host) => (permit(document)?, "hosts", host),
        Addition::Domain(domain) => (permit(document)?, "domains", domain),
        Addition::Issuers => {
            return switch_on(permit(document)?.entry("issuers").or_insert(value(true)));
        }
    };
    append(table.entry(key).or_insert(value(Array::new())).as_array_mut()?, text);
    Some(())
}

fn switch_on(flag: &mut Item) -> Option<()> {
    let flag = flag.as_value_mut()?;
    let decor = flag.decor().clone();
    *flag = true.into();
    *flag.decor_mut() = decor;
    Some(())
}

/// Adds an item on a line of its own. A comment after the last item stays beside that item.
fn append(list: &mut Array, text: &str) {
    let raw = |text: Option<&toml_edit::RawString>| {
        text.and_then(|t| t.as_str()).unwrap_or("").to_owned()
    };
    let mut comments = raw(Some(list.trailing()));
    if let Some(last) = list.iter_mut().last() {
        comments.insert_str(0, &raw(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    for item in list.iter_mut().filter(|item| !raw(item.decor().prefix()).contains('\n')) {
        item.decor_mut().set_prefix("\n  ");
    }
    let prefix = format!("{}\n  ", comments.trim_end());
    list.push_formatted(toml_edit::Value::from(text).decorated(prefix, ""));
    list.set_trailing("\n");
    list.set_trailing_comma(true);
}

/// Whole or not at all. Only with the `replaced` file's permissions may a file be there already.
fn write(path: &Path, text: &str, replaced: Option<fs::Permissions>) -> Result<(), CatalogError> {
    let attempt = || -> io::Result<()> {
        let dir = path.parent().unwrap_or(path);
        fs::create_dir_all(dir)?;
        // The default is a private file; this one should be as readable as any other.
        let mut file = tempfile::Builder::new().make_in(dir, |path| fs::File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        match replaced {
            Some(permissions) => {
                file.as_file().set_permissions(permissions)?;
                file.persist(path)?
            }
            None => file.persist_noclobber(path)?,
        };
        Ok(())
    };
    attempt()
        .map_err(|error| Diagnostic::new(path, None, format!("cannot be written: {error}")).into())
}
