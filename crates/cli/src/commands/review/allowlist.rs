//! Exporting, signing and checking the allowlist.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use recount_allowlist::{Allowlist, Grant};
use recount_review::together::{Member, exposures};

use super::files::{self, Common, read_all};
use crate::commands::log::signing_key;
use crate::options::Format;
use crate::status::Status;
use crate::text::{BAD, GOOD, NOTICE, PLAIN, STRONG, Sheet, count, paint, review};
use crate::{input, output, save};

#[derive(clap::Args)]
pub struct Args {
    /// Reviews, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    reviews: Vec<PathBuf>,
    /// Write it here instead of printing it. An earlier allowlist is replaced
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file even if it is not an allowlist, or is signed and this one is not
    #[arg(long)]
    force: bool,
    /// Write nothing, and exit 1 if that file is not what the reviews now give
    #[arg(long, requires = "out", conflicts_with_all = ["force", "sign", "key"])]
    check: bool,
    /// Sign it with the key in RECOUNT_SIGNING_KEY
    #[arg(long)]
    sign: bool,
    /// Sign it with this key, from `recount log keygen`
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<Status> {
    let (at, mut allowed) = (args.common.clock.now(), Vec::new());
    let reviews = read_all(&args.reviews)?;
    for opened in &reviews {
        match recount_review::allowlist_entry(&opened.review, at) {
            Ok(entry) => allowed.push(entry),
            Err(why) => output::note(&format!("Left out {}: {why}", input::name(&opened.path))),
        }
    }
    let (mut list, mut sheet): (Allowlist, _) = (allowed.into_iter().collect(), Sheet::default());
    if let Some(path) = args.out.as_deref().filter(|_| args.check) {
        return check(path, &list, args.common.format);
    }
    let earlier = args.out.as_deref().filter(|path| path.is_file());
    let earlier = earlier.and_then(|path| files::allowlist(path).ok());
    if args.sign || args.key.is_some() {
        let key = signing_key(args.key.as_deref())?;
        let key = key.context("--sign needs a key; set RECOUNT_SIGNING_KEY, or pass --key FILE")?;
        list.sign(&key, at, earlier.as_ref());
    }
    if let Some(path) = &args.out {
        ensure!(
            args.force
                || list.signature.is_some()
                || earlier.iter().all(|it| it.signature.is_none()),
            "{} is signed, and guards would refuse it unsigned; pass --key FILE or --sign, or else --force",
            input::name(path)
        );
        save::check_free(path, args.force || earlier.is_some())?;
        save::replace(path, &list.to_file())?;
        sheet = summary(path, &list, earlier.as_ref());
        let members: Vec<_> = reviews.iter().map(|it| Member::new(&it.review, at)).collect();
        review::exposures(&mut sheet, &exposures(&members));
    }
    match (args.common.format, &args.out) {
        (Format::Json, _) => output::json(&list)?,
        (Format::Text, Some(_)) => output::sheet(&sheet)?,
        (Format::Text, None) => output::raw(list.to_file().as_bytes())?,
    }
    Ok(Status::Done)
}

fn check(path: &Path, list: &Allowlist, format: Format) -> Result<Status> {
    let saved = path.exists().then(|| files::allowlist(path)).transpose()?;
    let (is_missing, saved) = (saved.is_none(), saved.map(|it| it.servers).unwrap_or_default());
    let mut differences = Vec::new();
    for old in saved.iter().filter(|old| !list.servers.contains(old)) {
        let is_kept = list.servers.iter().any(|it| it.subject == old.subject);
        differences.push((if is_kept { "changed" } else { "withdrawn" }, &old.subject));
    }
    for new in list.servers.iter().filter(|new| !saved.contains(new)) {
        if !differences.contains(&("changed", &new.subject)) {
            differences.push(("missing", &new.subject));
        }
    }
    let is_current = !is_missing && differences.is_empty();
    if format == Format::Json {
        let rows = differences.iter();
        let rows: Vec<_> =
            rows.map(|(kind, it)| serde_json::json!({"kind": kind, "subject": it})).collect();
        output::json(&serde_json::json!({"current": is_current, "differences": rows}))?;
    } else {
        let (style, verdict) = match (is_current, is_missing) {
            (true, _) => (GOOD, "up to date"),
            (_, true) => (BAD, "does not exist; run this without --check"),
            _ => (BAD, "out of date; run this without --check"),
        };
        let mut sheet = Sheet::default();
        sheet.line(format!("{}: {}", paint(STRONG, &input::name(path)), paint(style, verdict)));
        differences
            .iter()
            .for_each(|(kind, subject)| sheet.field(kind, PLAIN, &subject.to_string()));
        output::sheet(&sheet)?;
    }
    Ok(if is_current { Status::Done } else { Status::No })
}

fn summary(path: &Path, list: &Allowlist, earlier: Option<&Allowlist>) -> Sheet {
    let mut sheet = Sheet::default();
    let verb = if earlier.is_some() { "Updated" } else { "Saved" };
    sheet.line(paint(
        STRONG,
        &format!("{verb} {}, with {}", input::name(path), count(list.servers.len(), "server")),
    ));
    for it in &list.servers {
        let (style, grant) = match it.grant {
            Grant::Approval => (GOOD, "approved "),
            Grant::Pilot => (GOOD, "pilot    "),
            Grant::Exception => (NOTICE, "exception"),
        };
        let tools =
            it.tools.as_ref().map_or("any tool".to_owned(), |tools| count(tools.len(), "tool"));
        sheet.labelled(
            &format!("  {}  ", paint(style, grant)),
            13,
            PLAIN,
            &format!("{}, {tools}, until {}", it.subject, it.expires.date()),
        );
    }
    for gone in earlier
        .iter()
        .flat_map(|it| &it.servers)
        .filter(|old| list.servers.iter().all(|it| it.subject != old.subject))
    {
        sheet.labelled(
            &format!("  {}    ", paint(BAD, "removed")),
            13,
            PLAIN,
            &gone.subject.to_string(),
        );
    }
    sheet.heading("Next");
    if list.signature.is_some() {
        sheet.text(2, PLAIN, "Publish it where your guards read it, and sign it again before their --max-age has passed.");
        return sheet;
    }
    sheet.text(2, PLAIN, "Commit it, and run this in CI:");
    review::command(&mut sheet, 2, &format!("audit . --allowlist {}", review::file(path)));
    sheet
}
