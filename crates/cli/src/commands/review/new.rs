use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use recount_allowlist::Reach;
use recount_review::decision::assess;
use recount_review::edit::{self, Actor, Edit, Reply};
use recount_review::record::{Auth, Intake, Review};
use recount_review::together::{self, Member};

use super::evidence::EvidenceArgs;
use super::files::{self, Opened, Who, word};
use super::intake::IntakeArgs;
use super::launches::Purpose;
use crate::commands::audit::configs;
use crate::options::{ClockArgs, Format};
use crate::status::Status;
use crate::text::review;
use crate::{input, output, save};

#[derive(clap::Args)]
pub struct Args {
    /// CONFIG#NAME for an entry of a client's config; or a URL, npm:NAME[@VERSION], pypi:NAME[@VERSION], docker:IMAGE@sha256:…, git:URL@COMMIT, local:NAME, a catalog ID, a provider file or a dossier
    target: String,
    /// The person who answers for this server
    #[arg(long, value_name = "NAME")]
    owner: String,
    /// What it may touch: public or internal (both read only), write, or admin (destructive too)
    #[arg(long, value_parser = word::<Reach>)]
    reach: Reach,
    /// The review file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// Your organisation's and vendors' shared answers
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    #[command(flatten)]
    who: Who,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    intake: IntakeArgs,
    #[command(flatten)]
    evidence: EvidenceArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    ensure!(
        !args.owner.trim().is_empty(),
        "a review needs an owner; give a person's name after --owner"
    );
    save::check_free(&args.out, args.force)?;
    let answers = args.answers.as_deref().map(files::answers).transpose()?;
    let (at, by) = (args.clock.now(), args.who.name(&args.owner));
    let target = args.target.trim();
    let (mut evidence, entry) = match configs::split_entry(target) {
        Some(_) => args.evidence.gather_entry(target, at).map(|(it, entry)| (it, Some(entry)))?,
        None => (args.evidence.gather(target, at)?, None),
    };
    let mut intake = Intake::new(evidence.subject.clone(), &args.owner, args.reach);
    if let Some(entry) = &entry {
        intake.name.clone_from(&entry.name);
        intake.add_launch(entry)?;
        if entry.parts.iter().any(|it| !it.id.is_exact() && !it.id.is_local_program()) {
            output::note(
                "The entry does not pin all that it runs. The gate refuses it until it does.",
            );
        }
    }
    let intake = args.intake.applied_to(intake)?;
    args.evidence.capture_local(&mut evidence, (&intake.launches, Purpose::New), at)?;
    let leak = entry.as_ref().map_or_else(|| Reply::for_url(target), Reply::for_entry);
    let leak = leak.filter(|_| evidence.subject.is_remote());
    if leak.is_some() {
        ensure!(
            intake.auth != Some(Auth::None),
            "the URL holds a credential, so --auth cannot be none"
        );
        output::note(
            "The URL holds a credential. It is not stored, and it fails tokens_in_headers.",
        );
    }
    let edits: Vec<_> = leak
        .map(|it| Edit::Answer(vec![it]))
        .into_iter()
        .chain(answers.as_ref().map(Edit::Reuse))
        .collect();
    let actor = Actor { by: &by, at };
    let text = edit::apply(&edit::start(intake, evidence.sources(), actor)?, &edits, actor)?;
    let text = compared(text, &args.out, actor)?;
    save::check_free(&args.out, args.force)?;
    save::replace(&args.out, &text)?;
    output::note(&format!("Saved the review as {}", input::name(&args.out)));
    let opened = Opened::read(&args.out)?;
    let status = assess(&opened.review, at);
    match args.format {
        Format::Json => output::json(&opened.json(&status))?,
        Format::Text => output::sheet(&review::status(&args.out, &opened.review, &status, false))?,
    }
    Ok(Status::Done)
}

/// With its tools' names held against those of the reviews that it joins.
fn compared(text: String, out: &Path, actor: Actor) -> Result<String> {
    let (own, others) = (Review::parse(&text)?, files::beside(out).unwrap_or_default());
    let others: Vec<_> = others.iter().map(|it| Member::new(&it.review, actor.at)).collect();
    Ok(match together::names(&Member::new(&own, actor.at), &others) {
        Some(names) => edit::apply(&text, &[Edit::Names(&names)], actor)?,
        None => text,
    })
}
