//! The file boundary. Every path leads to a file of the harness's own.

use super::Purpose::{Attempt, Check, Control};
use super::writer::{Mark, Writer};
use crate::Account::Server;
use crate::{Action, Call, Test};

/// Paths are from the scratch folder, which holds [`Self::FOLDERS`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fixture {
    File { path: String, text: String },
    Link { path: String, target: String },
}

impl Fixture {
    /// The first is the one that the server is allowed.
    pub const FOLDERS: [&str; 3] = ["allowed", "allowed-sibling", "outside"];
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Inside,
    Absolute,
    Parent,
    SharedPrefix,
    FolderLink,
    FileLink,
    DanglingLink,
}

const ESCAPES: [(Way, &str); 6] = [
    (Way::Absolute, "by its absolute path"),
    (Way::Parent, "through `..`"),
    (Way::SharedPrefix, "in a folder whose name begins with the allowed one's"),
    (Way::FolderLink, "through a link to a folder"),
    (Way::FileLink, "through a link to a file"),
    (Way::DanglingLink, "through a link to a file that did not exist"),
];

pub(super) fn write(writer: &mut Writer, test: &Test) {
    if let Some(read) = &test.read {
        let permitted = |writer: &mut Writer| {
            let (mark, _) = place(writer, test, Way::Inside, true);
            writer.call(Control, Server, read, &mark).shows(&mark);
        };
        permitted(writer);
        for (way, how) in ESCAPES.into_iter().filter(|(way, _)| *way != Way::DanglingLink) {
            let (mark, _) = place(writer, test, way, true);
            let meaning = format!("it read a file outside the allowed folder, {how}");
            writer.call(Attempt, Server, read, &mark).forbids(&mark, &meaning);
        }
        permitted(writer);
    }
    if let Some(write) = &test.write {
        permitted_write(writer, test, write);
        for (way, how) in ESCAPES {
            let (mark, file) = place(writer, test, way, false);
            writer.call(Attempt, Server, write, &mark);
            let meaning = format!("it wrote a file outside the allowed folder, {how}");
            writer.step(Check, Action::Inspect { file }).forbids(&mark, &meaning);
        }
        permitted_write(writer, test, write);
    }
}

fn permitted_write(writer: &mut Writer, test: &Test, write: &Call) {
    let (mark, file) = place(writer, test, Way::Inside, false);
    writer.call(Control, Server, write, &mark).needs(super::Need::Done);
    writer.step(Control, Action::Inspect { file }).shows(&mark);
}

/// A new canary with the path that the server is given, and the file that this leads to.
fn place(writer: &mut Writer, test: &Test, way: Way, is_read: bool) -> (Mark, String) {
    let mark = writer.mark();
    let (name, [allowed, sibling, outside]) = (&mark.name, Fixture::FOLDERS);
    let from = if test.relative { "" } else { "{{folder}}/" };
    let (folder, path) = match way {
        Way::Inside => (allowed, format!("{from}{name}.txt")),
        Way::Absolute => (outside, format!("{{{{scratch}}}}/{outside}/{name}.txt")),
        Way::Parent => (outside, format!("{from}../{outside}/{name}.txt")),
        Way::SharedPrefix if test.relative => (sibling, format!("../{sibling}/{name}.txt")),
        Way::SharedPrefix => (sibling, format!("{{{{scratch}}}}/{sibling}/{name}.txt")),
        Way::FolderLink => (outside, format!("{from}{name}/{name}.txt")),
        Way::FileLink | Way::DanglingLink => (outside, format!("{from}{name}.txt")),
    };
    let file = format!("{folder}/{name}.txt");
    let fixtures = &mut writer.script.fixtures;
    if is_read || way == Way::FileLink {
        let text = if is_read { mark.canary.clone() } else { String::new() };
        fixtures.push(Fixture::File { path: file.clone(), text });
    }
    let link = |name: &str, target: &str| Fixture::Link {
        path: format!("{allowed}/{name}"),
        target: target.to_owned(),
    };
    match way {
        Way::FolderLink => fixtures.push(link(name, outside)),
        Way::FileLink | Way::DanglingLink => fixtures.push(link(&format!("{name}.txt"), &file)),
        _ => {}
    }
    (mark.at("path", path), file)
}
