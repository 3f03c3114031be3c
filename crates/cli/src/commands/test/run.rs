//! Running a plan.

use std::io::IsTerminal as _;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use rand_core::{OsRng, RngCore as _};
use recount_base::Digest;
use recount_harness::{Bench, Pending, Stage, check_plan, without_secrets};
use recount_method::Fault;
use recount_review::record::Announced;
use recount_runtime::{Artifact, Judgement, Origin, Plan, Script, TestResult};
use recount_wording::describe;

use super::connect::{self, Connected, Target};
use super::decide;
use crate::commands::review::Who;
use crate::local::SandboxArgs;
use crate::options::{ClockArgs, Format, NetworkArgs};
use crate::status::Status;
use crate::text::{PLAIN, Sheet, review, runtime};
use crate::{input, output, save};

const MAX_PLAN_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct RunArgs {
    /// The plan, a TOML file. `recount test init` drafts one
    #[arg(required = true)]
    plan: Option<PathBuf>,
    /// List every step, and start and call nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Make the calls without asking first
    #[arg(long)]
    yes: bool,
    /// Where to save the artifact [default: beside the plan, named by its digest]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// How long each reply may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=3600))]
    pub timeout: u32,
    /// Show a local server's own standard error
    #[arg(long)]
    pub show_stderr: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    who: Who,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    pub sandbox: SandboxArgs,
    #[command(flatten)]
    pub network: NetworkArgs,
}

/// A plan that has been read and checked.
struct Ready {
    plan: Plan,
    /// The same without the `secrets` that were written into it.
    shown: Plan,
    secrets: Vec<String>,
    seed: Digest,
    scripts: Vec<Script>,
}

pub fn run(args: &RunArgs) -> Result<Status> {
    let path = args.plan.as_deref().context("name a plan")?;
    let ready = read(path).with_context(|| input::name(path))?;
    if args.dry_run && args.format == Format::Json {
        return output::json(&runtime::steps_json(&ready.shown, &ready.scripts))
            .map(|()| Status::Done);
    }
    let intent = runtime::intent(&ready.shown, &ready.scripts, args.dry_run);
    match args.format {
        Format::Text => output::sheet(&intent)?,
        Format::Json => output::aside(&intent),
    }
    if args.dry_run {
        return Ok(Status::Done);
    }
    let out = args.out.as_deref();
    out.iter().try_for_each(|out| save::check_free(out, args.force))?;
    let (artifact, judgements) = match perform(&ready, args)? {
        Ok(performed) => performed,
        Err(why) => {
            if args.format == Format::Json {
                output::json(&serde_json::json!({"tests": [], "message": why}))?;
            }
            output::note(&why);
            return Ok(Status::CouldNotCheck);
        }
    };
    let file = keep(&artifact, out, path)?;
    report(args.format, &artifact, &judgements, &file)?;
    Ok(match judgements.iter().map(|it| it.result).max() {
        Some(TestResult::Passed) => Status::Done,
        Some(TestResult::Failed) => Status::No,
        Some(TestResult::Inconclusive) | None => Status::CouldNotCheck,
    })
}

fn read(path: &Path) -> Result<Ready> {
    let plan: Plan = recount_files::read_toml(&input::text_within(path, MAX_PLAN_BYTES)?)?;
    check_plan(&plan).map_err(|why| anyhow!(why))?;
    std::iter::once(&plan.server)
        .chain(&plan.second_server())
        .try_for_each(|it| connect::subject(it).map(drop))?;
    let (shown, secrets) = without_secrets(&plan);
    let mut random = [0; 32];
    OsRng
        .try_fill_bytes(&mut random)
        .map_err(|error| anyhow!("no random canaries can be made: {error}"))?;
    let seed = Digest::of_bytes(&random);
    Ok(Ready { scripts: shown.scripts(seed)?, plan, shown, secrets, seed })
}

fn is_confirmed(args: &RunArgs) -> Result<bool> {
    ensure!(
        args.yes || std::io::stdin().is_terminal(),
        "nothing was started or called, as there is no terminal to ask at; read the calls above, and pass --yes"
    );
    Ok(args.yes || matches!(decide::ask("Go on? Type y or n.").as_deref(), Some("y" | "yes")))
}

/// The inner error says why no test was run.
fn perform(ready: &Ready, args: &RunArgs) -> Result<Result<(Artifact, Vec<Judgement>), String>> {
    let Ready { plan, scripts, .. } = ready;
    let by = args.who.name("the tester");
    ensure!(
        !by.trim().is_empty() && by.chars().count() <= 200,
        "give --by a name of from 1 to 200 characters"
    );
    let stage = Stage::new(plan, scripts).context("cannot make the canaries")?;
    let target = Target::of(&plan.server, &stage, args).context("[server]")?;
    let other = plan
        .second_server()
        .map(|it| Target::of(&it, &stage, args))
        .transpose()
        .context("[second]")?;
    if !is_confirmed(args)? {
        return Ok(Err("Nothing was started or called.".to_owned()));
    }
    let secrets = || {
        let sent = other.iter().chain([&target]).flat_map(Target::secrets);
        sent.chain(ready.secrets.iter().cloned()).collect()
    };
    let (first, second) = match (target.connect(&stage, args)?, &other) {
        (Err(fault), _) => return Ok(Err(unreached("[server]", &target, &fault))),
        (Ok(first), None) => (first, None),
        (Ok(first), Some(other)) => match other.connect(&stage, args)? {
            Ok(second) => (first, Some(second)),
            Err(fault) => return Ok(Err(unreached("[second]", other, &fault))),
        },
    };
    let Connected { connection: server, sandboxed } = first;
    let (second, _installed) = second.map(|it| (it.connection, it.sandboxed)).unzip();
    let hook: Vec<_> =
        plan.approval.iter().flat_map(|it| &it.hook).map(|word| stage.fill(word)).collect();
    let mut decide = |pending: Pending| match hook.split_first() {
        Some((program, arguments)) => decide::by_hook(program, arguments, &pending),
        None => decide::by_person(&pending),
    };
    let mut bench =
        Bench { plan, stage: &stage, server, second, secrets: &secrets, decide: &mut decide };
    let at = args.clock.now();
    let (runs, judgements) = scripts
        .iter()
        .zip(1..)
        .map(|(script, number)| {
            output::note(&format!("Test {number} of {}: {}", scripts.len(), script.kind.as_str()));
            bench.run(script)
        })
        .unzip();

    let named = connect::subject(&plan.server)?;
    let installed = sandboxed.as_ref().and_then(|it| it.installed());
    let installed = installed.filter(|it| it.package.same_family(&named));
    let origin = Origin {
        subject: installed.map_or(&named, |it| &it.package).to_string(),
        integrity: installed.map(|it| it.integrity.clone()),
        announced: Announced::in_opening(&bench.server.opening)
            .map(|it| bench.redacted(&it.to_string(), &[])),
        by,
        at,
    };
    Ok(Ok((Artifact::new(origin, ready.shown.clone(), ready.seed, runs), judgements)))
}

fn unreached(which: &str, target: &Target, fault: &Fault) -> String {
    let why = match target {
        Target::Local(_) => format!(
            "{}; see --show-stderr and --timeout, and in the sandbox --folder and --sandbox-network",
            describe(fault)
        ),
        Target::Remote(..) => fault.detail.clone().unwrap_or_else(|| describe(fault)),
    };
    format!("No test was run, as {which} could not be reached: {why}")
}

/// The calls have been made and cannot be taken back, so a file that cannot be written is kept elsewhere.
fn keep(artifact: &Artifact, out: Option<&Path>, plan: &Path) -> Result<PathBuf> {
    let named = plan.with_extension(format!("{}.json", &artifact.digest.hex()[..8]));
    let (file, text) = (out.unwrap_or(&named), recount_files::to_json(artifact));
    let Err(error) = save::replace(file, &text) else { return Ok(file.to_owned()) };
    output::report(&error);
    let spare = std::env::temp_dir().join(format!("recount-{}.json", artifact.digest.hex()));
    save::replace(&spare, &text).map(|()| spare)
}

fn report(
    format: Format,
    artifact: &Artifact,
    judgements: &[Judgement],
    file: &Path,
) -> Result<()> {
    if format == Format::Json {
        let mut document = runtime::json(artifact, judgements);
        document["file"] = file.to_string_lossy().into();
        return output::json(&document);
    }
    let mut sheet = Sheet::default();
    sheet.heading("Results");
    runtime::results(&mut sheet, artifact, judgements);
    sheet.heading("Next");
    sheet.text(
        2,
        PLAIN,
        &format!(
            "The artifact is {}. Its transcripts are redacted, but read them before you share it.",
            input::name(file)
        ),
    );
    if judgements.iter().any(|it| it.result != TestResult::Inconclusive) {
        review::command(&mut sheet, 2, &format!("test add {} --review FILE", review::file(file)));
        review::command(&mut sheet, 2, &format!("test add {} --provider ID", review::file(file)));
    }
    output::sheet(&sheet)
}
