use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use recount_base::{DAY, Time};
use recount_collect::{Collector, Network, Reach, Settings, Sources};
use recount_index::publish::{Attachments, Options, Published, publish};
use recount_index::run::{Job, Plan};
use recount_index::{Folder, Store};
use recount_log::{DEMO_LOG, SigningKey};
use recount_method::{Cohort, Rulebook};
use recount_publication::{About, INDEX_FILE, Publication};
use recount_sample::{DEMO_DAYS, Fleet, LAST_DAY, MCP_REGISTRY, NPM_REGISTRY, OSV_API, PYPI_INDEX};

use super::serve::{ListenArgs, serve};
use crate::options::{ClockArgs, NoNetworkArgs, runtime};
use crate::output;
use crate::site::SiteArgs;
use crate::status::Status;
use crate::text::{FAINT, PLAIN, STRONG, Sheet, count};

const TITLE: &str = "Sample index";
const CONTACT: &str = "mailto:operator@sample-index.example";
/// Lies in the folder while a demo is being written, so that one that was killed can be replaced.
const UNFINISHED: &str = ".unfinished-demo";
/// The fleet shares our processors. With more at once, a busy machine makes replies miss their time
/// limit, and none comes sooner.
const AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder to publish to, or an earlier demo's
    #[arg(long, value_name = "DIR", default_value = ".recount/demo")]
    out: PathBuf,
    /// Stop after publishing
    #[arg(long)]
    no_serve: bool,
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    site: SiteArgs,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let folder = Folder::new(&args.out);
    let attachments = super::publish::attachments(&args.site)?;
    claim(&folder)?;
    let published = runtime()?.block_on(play(&folder, args.clock.now(), attachments))?;
    fs::remove_file(args.out.join(UNFINISHED)).with_context(|| cannot_write(&args.out))?;
    output::sheet(&summary(&published, &args.out))?;
    if args.no_serve { Ok(Status::Done) } else { serve(&args.out, args.listen, &args.site) }
}

fn cannot_write(folder: &Path) -> String {
    format!("cannot write to {}; name another folder with --out", folder.display())
}

/// Makes the folder ready for a new history.
fn claim(folder: &Folder) -> Result<()> {
    let path = folder.path();
    fs::create_dir_all(path).with_context(|| cannot_write(path))?;
    let remedy = "give --out a new or empty folder";
    let mut stale = Vec::new();
    if folder.has_publication() {
        stale = pollster::block_on(files_of_a_demo(folder)).with_context(|| {
            format!("{} holds an index that is not a demo's; {remedy}", path.display())
        })?;
    } else {
        let mut names = path.read_dir().with_context(|| cannot_write(path))?.flatten();
        let is_empty = names.all(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
        let is_free = is_empty || path.join(UNFINISHED).exists();
        ensure!(is_free, "{} holds other files; {remedy}", path.display());
    }
    fs::write(path.join(UNFINISHED), "").with_context(|| cannot_write(path))?;
    let mut stale = stale.iter().map(|name| path.join(name)).filter(|file| file.exists());
    stale.try_for_each(fs::remove_file).with_context(|| cannot_write(path))?;
    let mut history =
        ["objects", "log"].map(|name| path.join(name)).into_iter().filter(|it| it.exists());
    history.try_for_each(fs::remove_dir_all).with_context(|| cannot_write(path))
}

/// The index file and the site's files, if this is a demo with no real provider in it.
async fn files_of_a_demo(folder: &Folder) -> Option<Vec<String>> {
    let publication = Publication::open(folder).await.ok()?;
    let only_samples = publication.rows().await.ok()?.iter().all(|row| row.sample);
    let attached = publication.listing().await.ok()?.attached.into_keys();
    let files = std::iter::once(INDEX_FILE.to_owned()).chain(attached);
    (only_samples && publication.root.about.title == TITLE).then(|| files.collect())
}

/// Collects and publishes each of the demo's days, the last of them at `now`.
async fn play(folder: &Folder, now: Time, attachments: Attachments) -> Result<Published> {
    let day_zero = now.plus(-i64::from(LAST_DAY) * DAY);
    let fleet = Fleet::start(day_zero).await.context("cannot start the sample fleet")?;
    let temporary = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
    let store = Arc::new(Store::create(temporary.path())?);
    let rulebook = Rulebook::current();
    let collector = Collector::new(rulebook, settings(&fleet)?, store.cache().clone())?;
    let key_file = SigningKey::generate(&mut rand_core::OsRng, DEMO_LOG)?;
    let bar = output::progress_bar().with_message("Collecting the sample fleet");
    bar.set_length(DEMO_DAYS.len() as u64);
    let play_day = async |day, attachments| -> Result<Published> {
        fleet.set_day(day);
        // A connection of an earlier day would hide that a certificate has expired since.
        let collector = collector.afresh();

        let (incidents, clock) = (&fleet.incidents(), &|| fleet.now());
        let job = Job {
            rulebook,
            collector: &collector,
            store: &store,
            incidents,
            clock,
            progress: &|_| (),
        };
        let due = fleet.entries().into_iter().filter(|entry| !fleet.is_paused(&entry.id));
        job.collect(due.collect(), Plan { exhaustive: false, resume: false, concurrency: AT_ONCE })
            .await?;
        job.advisories_only(&|id| fleet.is_paused(id)).await?;
        let describe = Box::new(|_| About {
            title: TITLE.to_owned(),
            url: None,
            contact: Some(CONTACT.to_owned()),
        });
        let keep = DEMO_DAYS.len() as u32;
        let options = Options {
            at: fleet.now(),
            describe,
            keep,
            consent: Default::default(),
            key: Some(SigningKey::read(&key_file)?),
            attachments,
        };
        let published = publish(rulebook, &store, folder, options)?;
        bar.inc(1);
        Ok(published)
    };
    let [earlier @ .., last] = DEMO_DAYS;
    for day in earlier {
        play_day(day, Attachments::new()).await?;
    }
    let published = play_day(last, attachments).await;
    bar.finish_and_clear();
    published
}

fn settings(fleet: &Fleet) -> Result<Settings> {
    let network = Network {
        reach: Reach::LoopbackOnly,
        ca_pem: vec![fleet.ca_pem().into()],
        resolve: vec![format!("*.example:443:{}", fleet.address()).parse()?],
        ..Network::default()
    };
    let sources = Sources {
        npm_registry: Some(NPM_REGISTRY.parse()?),
        pypi_index: Some(PYPI_INDEX.parse()?),
        mcp_registry: Some(MCP_REGISTRY.parse()?),
        osv: Some(OSV_API.parse()?),
        ..Sources::default()
    };
    Ok(Settings { network, sources, ..Settings::default() })
}

fn summary(Published { root, rows, .. }: &Published, out: &Path) -> Sheet {
    let mut sheet = Sheet::default();
    let providers = count(rows.len(), "fictional provider");
    sheet.text(0, STRONG, &format!("Published {providers} to {}", out.display()));
    let (runs, days) = (DEMO_DAYS.len(), LAST_DAY + 1);
    sheet.text(
        0,
        FAINT,
        &format!("Collected on loopback, on {runs} days of a {days}-day story that ends now."),
    );
    for cohort in Cohort::ALL {
        let Some(table) = root.tables.get(&cohort) else { continue };
        sheet.heading(&format!("{cohort}: {} ranked, {} unranked", table.ranked, table.unranked));
        let ranked =
            rows.iter().filter(|row| row.cohort == cohort).filter_map(|row| Some((row.rank?, row)));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|&(rank, row)| (rank, &row.id));
        for (rank, row) in ranked.into_iter().take(3) {
            let (name, score, confidence) = (&row.name, row.score, row.confidence.as_str());
            sheet.text(
                2,
                PLAIN,
                &format!("{rank}. {name:<22} {score:>3}  {confidence} confidence"),
            );
        }
    }
    sheet.blank();
    sheet.text(
        0,
        PLAIN,
        &format!("To recompute every score: recount verify {} --all", out.display()),
    );
    sheet
}
