use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::DecimalBytes;
use recount_index::publish::{Attachments, Consent, Options, Published, publish};
use recount_index::{Folder, Store};
use recount_method::Rulebook;
use recount_publication::About;
use serde_json::json;
use url::Url;

use super::collect::DEFAULT_STORE;
use crate::options::{ClockArgs, EditionArgs, Format, NoNetworkArgs};
use crate::site::{self, SiteArgs};
use crate::status::Status;
use crate::text::{PLAIN, STRONG, Sheet, count};
use crate::{output, schemas};

pub const DEFAULT_OUT: &str = ".recount/public";

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "DIR", default_value = DEFAULT_STORE)]
    store: PathBuf,
    /// The folder to publish to. A publication that is there is continued
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// The index's name [default: as last published]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Where the index is served, for the feed's links and the sitemap [default: as last published]
    #[arg(long, value_name = "URL", value_parser = |text: &str| address(text, &["https", "http"]))]
    url: Option<String>,
    /// An https: or mailto: address for suggestions and disputes [default: as last published]
    #[arg(long, value_name = "URL", value_parser = |text: &str| address(text, &["https", "mailto"]))]
    contact: Option<String>,
    /// How many publications to keep verifiable, this one included
    #[arg(long, value_name = "N", default_value_t = 48, value_parser = clap::value_parser!(u32).range(2..))]
    keep: u32,
    /// Sign the log with this key file [default: the key in RECOUNT_SIGNING_KEY, if that is set]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Publish even if much of the index would turn unknown
    #[arg(long)]
    force: bool,
    /// End the signed log, to go on under another key or none. Readers who saw it will refuse the index
    #[arg(long)]
    end_log: bool,
    /// The clock is right, though it is before the last publication or over 90 days after it
    #[arg(long)]
    accept_clock: bool,
    /// Go on without the histories in files that `recount repair` could not put back
    #[arg(long)]
    abandon_lost: bool,
    #[command(flatten)]
    site: SiteArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    edition: EditionArgs,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

fn address(text: &str, schemes: &[&str]) -> Result<String, String> {
    let url = Url::parse(text).ok().filter(|url| schemes.contains(&url.scheme()));
    url.map(String::from).ok_or_else(|| format!("it must start with {}:", schemes.join(": or ")))
}

/// The site, if there is one, and the schemas.
pub fn attachments(site: &SiteArgs) -> Result<Attachments> {
    let mut files = site.files()?;
    if files.is_empty() {
        output::note(site::HOW_TO_ADD);
    }
    for (name, schema) in schemas::published() {
        files.insert(format!("schemas/{name}.json"), serde_json::to_vec_pretty(&schema)?.into());
    }
    Ok(files)
}

pub fn run(args: &Args) -> Result<Status> {
    let rulebook = args.edition.rulebook()?;
    let id = &rulebook.method().id;
    ensure!(
        Rulebook::released().all(|released| released.method().id != *id
            || released.fingerprint() == rulebook.fingerprint()),
        "this edition differs from the released {id} and has its ID; give it another `id` in edition.toml"
    );
    let store = Store::open(&args.store)?;
    let (title, url, contact) = (args.title.clone(), args.url.clone(), args.contact.clone());
    let describe = move |last: About| About {
        title: title
            .or(Some(last.title).filter(|title| !title.is_empty()))
            .unwrap_or_else(|| "MCP server index".to_owned()),
        url: url.or(last.url),
        contact: contact.or(last.contact),
    };
    let options = Options {
        at: args.clock.now(),
        describe: Box::new(describe),
        keep: args.keep,
        consent: Consent {
            outage: args.force,
            end_log: args.end_log,
            clock: args.accept_clock,
            loss: args.abandon_lost,
        },
        key: super::log::signing_key(args.key.as_deref())?,
        attachments: attachments(&args.site)?,
    };
    let published = match publish(rulebook, &store, &Folder::new(&args.out), options) {
        Err(refusal @ recount_index::Error::Outage { .. }) if args.format == Format::Json => {
            output::json(&json!({"published": false, "reason": refusal.to_string()}))?;
            return Err(refusal.into());
        }
        published => published?,
    };
    let Published { digest, root, rows, written, removed, warnings } = &published;
    warnings.iter().for_each(|warning| output::note(&format!("Note: {warning}")));
    match args.format {
        Format::Json => output::json(&json!({
            "published": true, "root": digest, "sequence": root.sequence, "published_at": root.published_at,
            "providers": rows.len(), "written": written, "removed": removed,
        }))?,
        Format::Text => {
            let mut sheet = Sheet::default();
            sheet.text(
                0,
                STRONG,
                &format!("Published {} to {}", count(rows.len(), "provider"), args.out.display()),
            );
            for (cohort, table) in root.tables.iter().filter(|(_, table)| !table.pages.is_empty()) {
                sheet.field(
                    cohort.as_str(),
                    PLAIN,
                    &format!("{} ranked, {} unranked", table.ranked, table.unranked),
                );
            }
            sheet.field(
                "Publication",
                PLAIN,
                &format!("number {}, as of {}", root.sequence + 1, root.published_at),
            );
            sheet.field("Root", PLAIN, &digest.to_string());
            sheet.field(
                "Files",
                PLAIN,
                &format!(
                    "{} written ({}), {removed} removed",
                    written.files,
                    DecimalBytes(written.bytes)
                ),
            );
            output::sheet(&sheet)?;
        }
    }
    Ok(Status::Done)
}
