use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use pollster::block_on;
use recount_base::canonical;
use recount_dossier::Dossier;
use recount_index::Folder;
use recount_index::verify::{check_kept_files, check_provenance, verify_publications};
use recount_log::{LogReport, LogStatus, Trust};
use recount_method::{ProviderId, Rulebook};
use recount_publication::{Publication, Seal};
use recount_verify::{
    Logged, ProviderVerification, Verdict, Verification, resembles_dossier, verify_dossier,
    verify_logged_index, verify_logged_provider,
};
use recount_wording::describe_site;

use crate::options::{ClockArgs, Format, NetworkArgs, load_rulebook};
use crate::publications::Place;
use crate::seen::TrustArgs;
use crate::status::Status;
use crate::text::{BAD, PLAIN, Sheet, assessment, verification as words};
use crate::{input, output};

/// Downloads wait on the network more than on a core.
const DOWNLOAD_THREADS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A publication's folder or URL, a dossier file, or an artifact of `recount test`
    #[arg(value_name = "DIR|URL|FILE")]
    target: String,
    /// Recompute the earlier publications too, and each history from the one before
    #[arg(long, conflicts_with = "provider")]
    all: bool,
    /// Verify only this provider
    #[arg(long, value_name = "ID")]
    provider: Option<ProviderId>,
    /// Save that provider's dossier, if it verifies
    #[arg(long, value_name = "FILE", requires = "provider")]
    out: Option<PathBuf>,
    /// Also accept this edition, which is not a released one: its folder or its file (repeatable)
    #[arg(long, value_name = "DIR|FILE")]
    edition: Vec<PathBuf>,
    #[command(flatten)]
    trust: TrustArgs,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

struct Outcome {
    /// Its verdict is that of the whole outcome.
    current: Verification,
    earlier: Vec<Verification>,
    log: Option<LogReport>,
    dossier: Option<Dossier>,
    rank: Option<u32>,
}

pub fn run(args: &Args) -> Result<Status> {
    let supplied =
        args.edition.iter().map(|path| load_rulebook(path)).collect::<Result<Vec<_>>>()?;
    let place = Place::find(&args.target, &args.network)?;
    ensure!(
        place.is_some() || args.trust.key.is_none(),
        "a dossier file is not signed; give --key with a publication"
    );
    let outcome = match (&place, &args.provider) {
        (None, _) => {
            let path = Path::new(&args.target);
            let bytes = input::bytes(path)?;
            if recount_runtime::Artifact::is_resembled_by(&bytes) {
                return super::test::verify(&bytes, args.format);
            }
            file(&input::name(path), &bytes, &supplied)?
        }
        (Some(place), Some(id)) => provider(place, id, &supplied, &args.trust.trust(place)?)?,
        (Some(place), None) => whole(place, args.all, &supplied, &args.trust.trust(place)?)?,
    };
    if let Some((place, log)) = place.as_ref().zip(outcome.log.as_ref()) {
        args.trust.remember(place, log);
    }

    let verdict = outcome.current.verdict;
    let dossier = outcome.dossier.as_ref().filter(|_| verdict == Verdict::Verified);
    match args.format {
        Format::Json => {
            let mut document = canonical::to_value(&outcome.current);
            document["earlier"] = canonical::to_value(&outcome.earlier);
            document["assessment"] =
                canonical::to_value(&dossier.map(|dossier| &dossier.assessment));
            document["log"] = canonical::to_value(&outcome.log);
            output::json(&document)?;
        }
        Format::Text => output::sheet(&sheet(args, &outcome))?,
    }
    if let Some((path, dossier)) = args.out.as_ref().zip(dossier) {
        recount_index::write_atomically(path, &dossier.to_file())?;
        output::note(&format!("Saved the dossier as {}", path.display()));
    }
    Ok(verdict.into())
}

fn file(name: &str, bytes: &[u8], supplied: &[&Rulebook]) -> Result<Outcome> {
    ensure!(
        resembles_dossier(bytes),
        "{name} is not a dossier; name one saved by `recount check --out` or by the site, an artifact of `recount test`, or a publication's folder"
    );
    let (mut current, dossier) = verify_dossier(name, bytes, supplied);
    check_provenance(&mut current);
    Ok(Outcome { current, earlier: Vec::new(), log: None, dossier, rank: None })
}

fn provider(
    place: &Place,
    id: &ProviderId,
    supplied: &[&Rulebook],
    trust: &Trust,
) -> Result<Outcome> {
    let Logged { result, log } = block_on(verify_logged_provider(place, None, id, supplied, trust))
        .ok_or_else(|| {
            anyhow!("the index lists no provider {id}; its rankings.csv has every ID")
        })?;
    let ProviderVerification { verification: mut current, dossier, rank, .. } = result;
    check_provenance(&mut current);
    Ok(Outcome { current, earlier: Vec::new(), log, dossier, rank })
}

fn whole(place: &Place, all: bool, supplied: &[&Rulebook], trust: &Trust) -> Result<Outcome> {
    let (folder, threads) = match place {
        Place::Folder(folder) => (Some(folder), 0),
        Place::Server(_) => (None, DOWNLOAD_THREADS),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let bar = output::progress_bar().with_message("Verifying");
    let (mut earlier, mut listed) = (Vec::new(), Ok(()));
    let recompute = async |publication: &Publication<'_, Place>, seals: &[Seal]| {
        let root = &publication.root;
        let publications = if all { u64::from(root.kept) + 1 } else { 1 };
        bar.set_length(u64::from(root.providers()).saturating_mul(publications));
        pool.install(|| {
            let mut current;
            (current, earlier) =
                verify_publications((publication, seals), supplied, all, &|done| {
                    bar.inc(done as u64)
                });
            listed = folder.map_or(Ok(()), |folder| check_kept_files(folder, &mut current));
            current
        })
    };
    let is_being_published = || folder.is_some_and(Folder::is_being_published);
    let Logged { result: current, log } = block_on(verify_logged_index(
        place,
        trust,
        (folder.is_some(), &is_being_published),
        recompute,
    ));
    if log.is_none() {
        earlier.clear();
    }
    bar.finish_and_clear();
    listed?;
    Ok(Outcome { current, earlier, log, dossier: None, rank: None })
}

fn sheet(args: &Args, outcome: &Outcome) -> Sheet {
    let Outcome { current, earlier, log, .. } = outcome;
    let (mut sheet, verdict) = (Sheet::default(), current.verdict);
    sheet.line(words::verdict(verdict));
    sheet.blank();
    words::steps(&mut sheet, current, args.clock.now());
    if let Some(site) = current.scope.site {
        sheet.field("Site", PLAIN, &describe_site(site, crate::site::embedded_build()));
    }
    if let Some(log) = log {
        sheet.field("Log", if log.status.is_refusal() { BAD } else { PLAIN }, &log.message);
        log.seen.iter().for_each(|seen| sheet.field("Key", PLAIN, &seen.key));
        if matches!(log.status, LogStatus::WrongKey | LogStatus::Rollback | LogStatus::Rewritten)
            && args.trust.key.is_none()
        {
            sheet.field("", PLAIN, "If the operator has explained this, --forget starts afresh.");
        }
    }
    if args.all {
        let verified =
            earlier.iter().filter(|verification| verification.verdict == Verdict::Verified).count();
        sheet.field(
            "Earlier",
            PLAIN,
            &format!("{verified} of {} kept publications verified", earlier.len()),
        );
    }
    words::failures(&mut sheet, current);
    for verification in
        earlier.iter().filter(|verification| verification.verdict != Verdict::Verified)
    {
        let at = verification.scope.published_at.map(|at| format!(" of {at}")).unwrap_or_default();
        sheet.heading(&format!("In the earlier publication{at}"));
        words::failures(&mut sheet, verification);
    }
    if verdict == Verdict::Verified {
        if let Some(dossier) = &outcome.dossier {
            sheet.heading(&format!("{}  {}", dossier.collection.entry.name, dossier.subject));
            assessment::headline(&mut sheet, &dossier.assessment);
            outcome
                .rank
                .iter()
                .for_each(|rank| sheet.field("Rank", PLAIN, &format!("{rank} in its cohort")));
        }
        words::limits(&mut sheet);
    }
    sheet
}
