//! Results go to standard output; progress, notes and errors to standard error.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{ErrorKind, Write as _};

use anyhow::{Context as _, Result};
use indicatif::{ProgressBar, ProgressStyle};
use recount_base::canonical;
use recount_method::score::Gate;
use recount_wording::{inert, inert_json, objection, visible};
use serde::Serialize;

use crate::status::Status;
use crate::text::{BAD, Sheet, paint};

/// Bytes as they are. A reader that has gone, as `head` does, is no error.
pub fn raw(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    written(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// With colour only where a terminal wants it.
pub fn sheet(sheet: &Sheet) -> Result<()> {
    written(anstream::stdout().lock().write_all(harmless(sheet.as_str()).as_bytes()))
}

/// The same on standard error, where the result itself is JSON.
pub fn aside(sheet: &Sheet) {
    let _ = anstream::stderr().lock().write_all(harmless(sheet.as_str()).as_bytes());
}

/// A document for people, such as a report.
pub fn text(text: &str) -> Result<()> {
    raw(harmless(text).as_bytes())
}

/// With no line that a CI runner would obey. Such a line loses its colour, which could hide it.
fn harmless(text: &str) -> String {
    let line = |painted: &str| match inert(&anstream::adapter::strip_str(painted).to_string()) {
        Cow::Owned(changed) => changed,
        Cow::Borrowed(_) => painted.to_owned(),
    };
    text.split_inclusive(['\n', '\r']).map(line).collect()
}

/// One line of canonical JSON. Characters that a terminal would obey or hide are escaped besides,
/// which any JSON parser undoes.
pub fn json(document: &impl Serialize) -> Result<()> {
    let bytes = canonical::serialize(document);
    let mut line = String::with_capacity(bytes.len() + 1);
    for character in String::from_utf8_lossy(&bytes).chars() {
        if character.is_control() || recount_wording::is_invisible(character) {
            let units = character.encode_utf16(&mut [0; 2]).to_vec();
            line.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            line.push(character);
        }
    }
    line.push('\n');
    raw(inert_json(&line).as_bytes())
}

fn written(result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the result"),
    }
}

thread_local! {
    static TOPIC: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn note(message: &str) {
    let line =
        TOPIC.with_borrow(|topic| format!("{}\n", inert(&visible(&format!("{topic}{message}")))));
    let _ = anstream::stderr().lock().write_all(line.as_bytes());
}

/// Begins each note of this work with its topic, which tells it from work on other threads.
pub fn about<T>(topic: Option<String>, work: impl FnOnce() -> T) -> T {
    let before = TOPIC.replace(topic.map(|it| it + ": ").unwrap_or_default());
    let result = work();
    TOPIC.set(before);
    result
}

/// Says why a gate did not pass, and gives its status.
pub fn gate(gate: Gate) -> Status {
    let status = Status::from(gate);
    let outcome = if status == Status::No { "fails" } else { "cannot decide" };
    objection(gate).iter().for_each(|why| note(&format!("The gate {outcome}: {why}")));
    status
}

/// Prints an error, and gives its status.
pub fn report(error: &anyhow::Error) -> Status {
    // Only a catalog's list of mistakes has several lines, and each of those is already safe.
    let message = match error.downcast_ref::<recount_catalog::CatalogError>() {
        Some(mistakes) => mistakes.to_string(),
        None => visible(&format!("{error:#}")).into_owned(),
    };
    for line in message.lines() {
        let _ = writeln!(anstream::stderr(), "{} {}", paint(BAD, "error:"), inert(line));
    }
    Status::of(error)
}

/// Runs every input even if one cannot be read, and gives the status that matters most.
pub fn for_each<T>(
    inputs: impl IntoIterator<Item = T>,
    mut run: impl FnMut(T) -> Result<Status>,
) -> Status {
    let statuses =
        inputs.into_iter().map(|input| run(input).unwrap_or_else(|error| report(&error)));
    statuses.max().unwrap_or(Status::Done)
}

/// Drawn only when standard error is a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} {elapsed}");
    ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
