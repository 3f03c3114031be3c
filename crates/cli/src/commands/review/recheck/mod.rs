//! Collecting again: to compare, or to take a new snapshot.

mod several;
mod show;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use recount_base::Time;
use recount_collect::ReleaseDiff;
use recount_review::edit::Edit;
use recount_review::recheck::{Recheck, RecheckVerdict, recheck};
use recount_review::record::Review;
use recount_review::together::Collision;

use super::evidence::{Evidence, EvidenceArgs};
use super::files::{Opened, Who, find};
use super::launches::Purpose;
use crate::options::{ClockArgs, Format};
use crate::status::Status;
use crate::text::{PLAIN, changes};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// Reviews, or folders of them
    #[arg(required = true, value_name = "FILE|DIR")]
    reviews: Vec<PathBuf>,
    /// Do not record anything in the review
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    again: Again,
}

#[derive(clap::Args)]
pub struct RefreshArgs {
    /// The review
    file: PathBuf,
    #[command(flatten)]
    again: Again,
}

#[derive(clap::Args)]
struct Again {
    /// Another version of the same server [default: the one that was reviewed]
    #[arg(long)]
    target: Option<String>,
    #[command(flatten)]
    who: Who,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    evidence: EvidenceArgs,
}

impl Again {
    fn gather(&self, review: &Review, purpose: Purpose, at: Time) -> Result<Evidence> {
        let mut args = self.evidence.clone();
        // The stored keys are for the reviewed URL alone.
        args.live = args.live.as_reviewed(review, args.start && self.target.is_none());
        let mut evidence = match &self.target {
            Some(target) => args.gather(target.trim(), at)?,
            None => args.gather_again(&review.intake.subject, at)?,
        };
        args.capture_local(&mut evidence, (&review.intake.launches, purpose), at)?;
        let sources = evidence.sources();
        ensure!(
            self.target.is_none() || sources.dossier.is_some() || sources.capture.is_some(),
            "nothing was seen of that target; give a capture or a dossier of it"
        );
        Ok(evidence)
    }
}

/// One review's part in a run.
struct Row {
    path: PathBuf,
    /// As it now stands. Absent if it could not be read.
    opened: Option<Opened>,
    checked: Result<Checked>,
}

struct Checked {
    found: Recheck,
    upgrade: Option<ReleaseDiff>,
    is_recorded: bool,
    newer_release: Option<String>,
    collisions: Vec<Collision>,
    /// What the other reviews show took its score below the threshold.
    lost_approval: bool,
    /// Whether --start would have done more.
    has_unused_launch: bool,
}

impl Checked {
    fn status(&self) -> Status {
        match self.found.verdict {
            _ if self.lost_approval => Status::No,
            RecheckVerdict::Unchanged => Status::Done,
            RecheckVerdict::Triggered => Status::No,
            RecheckVerdict::Incomplete => Status::CouldNotCheck,
        }
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let (mut paths, again, at) = (find(&args.reviews)?, &args.again, args.again.clock.now());
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    let is_one = paths.len() == 1;
    ensure!(
        is_one || again.target.is_none() && !again.evidence.names_one_server(),
        "a capture, token, dossier or target is for one server; name one review"
    );
    let mut rows = several::at_once(&paths, |path| {
        let mut opened = None;
        let checked = output::about((!is_one).then(|| input::name(path)), || {
            one(opened.insert(Opened::read(path)?), args, at)
        });
        Row { path: path.clone(), opened, checked }
    });
    // Only a folder is known to hold all of the reviews.
    let is_whole_set = args.reviews.iter().any(|path| path.is_dir());
    let exposures = if is_whole_set { several::compare(&mut rows, args, at) } else { Vec::new() };
    match again.format {
        Format::Json => rows.iter().try_for_each(|row| show::json(row, &exposures))?,
        Format::Text => output::sheet(&show::sheet(&rows, &exposures, at))?,
    }
    Ok(output::for_each(rows, |Row { path, checked, .. }| {
        Ok(checked.with_context(|| format!("cannot re-check {}", input::name(&path)))?.status())
    }))
}

fn one(opened: &mut Opened, args: &Args, at: Time) -> Result<Checked> {
    let (review, again) = (&opened.review, &args.again);
    let evidence = again.gather(review, Purpose::Recheck(&review.snapshot), at)?;
    let mut found = recheck(review, evidence.sources(), at)?;
    if evidence.release().same_as(&review.snapshot.subject) {
        evidence.refused_hash.iter().for_each(|hash| found.installed(review, hash));
    }
    let upgrade = again.evidence.upgrade(&review.snapshot.subject, &evidence, at)?;
    let newer_release = again.evidence.newer_release(&evidence)?;
    let has_unused_launch = !again.evidence.start
        && !again.evidence.names_one_server()
        && review.has_something_to_start();
    let reasons = found.news();
    let is_recorded = !args.dry_run && !reasons.is_empty();
    if is_recorded {
        *opened = opened.clone().edit(&[Edit::Trigger { reasons }], &again.who, at)?;
    }
    Ok(Checked {
        found,
        upgrade,
        is_recorded,
        newer_release,
        collisions: Vec::new(),
        lost_approval: false,
        has_unused_launch,
    })
}

pub fn refresh(args: &RefreshArgs) -> Result<Status> {
    let (opened, at) = (Opened::read(&args.file)?, args.again.clock.now());
    let evidence =
        args.again.gather(&opened.review, Purpose::Refresh(&opened.review.snapshot), at)?;
    let found = recheck(&opened.review, evidence.sources(), at)?;
    let upgrade = args.again.evidence.upgrade(&opened.review.snapshot.subject, &evidence, at)?;
    let opened = opened.edit(&[Edit::Refresh(evidence.sources())], &args.again.who, at)?;
    opened.show_briefly(args.again.format, at, |sheet, _| {
        found.news().iter().for_each(|change| sheet.field("Changed", PLAIN, change));
        changes::definitions(sheet, &found.changes);
        show::upgrade(sheet, upgrade.as_ref());
    })?;
    Ok(Status::Done)
}
