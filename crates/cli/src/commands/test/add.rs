use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use recount_catalog::Editor;
use recount_dossier::entry::{ScopedTest, TestArtifact};
use recount_method::ProviderId;
use recount_review::edit::Edit;
use recount_runtime::Artifact;
use serde_json::json;

use crate::commands::review::{Opened, Who};
use crate::options::{ClockArgs, EditionArgs, Format, NoNetworkArgs};
use crate::status::Status;
use crate::target::{DEFAULT_CATALOG, not_in_catalog};
use crate::text::{BAD, PLAIN, Sheet, count};
use crate::{input, output};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("to").required(true))]
pub struct Args {
    /// The file that `recount test` saved
    artifact: PathBuf,
    /// The catalog entry to add it to. The index then publishes the plan and the transcripts
    #[arg(long, value_name = "ID", group = "to")]
    provider: Option<ProviderId>,
    /// The review to add it to
    #[arg(long, value_name = "FILE", group = "to")]
    review: Option<PathBuf>,
    /// The catalog's folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_CATALOG)]
    catalog: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    who: Who,
    #[command(flatten)]
    clock: ClockArgs,
    #[command(flatten)]
    edition: EditionArgs,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let (name, bytes) = (input::name(&args.artifact), input::bytes(&args.artifact)?);
    ensure!(
        Artifact::is_resembled_by(&bytes),
        "{name} is not a test artifact; name the file that `recount test` saved"
    );
    let artifact = match Artifact::verify_file(&bytes) {
        Ok((artifact, _)) => artifact,
        Err(error) => {
            output::note(&format!("{name} does not verify, so nothing was added: {error}"));
            return Ok(if error.is_newer() { Status::CouldNotCheck } else { Status::No });
        }
    };
    let tests = ScopedTest::of(&artifact);
    ensure!(
        !tests.is_empty(),
        "every test in {name} is inconclusive, so there is nothing to add; `recount verify` says why"
    );
    if tests.len() < artifact.runs.len() {
        output::note(&format!(
            "Inconclusive, so not counted: {}.",
            count(artifact.runs.len() - tests.len(), "test")
        ));
    }
    if let Some(id) = &args.provider {
        to_entry(args, id, &artifact, &tests)?;
    }
    if let Some(path) = &args.review {
        let at = args.clock.now();
        let opened = Opened::read(path)?.edit(&[Edit::Tests(&artifact)], &args.who, at)?;
        opened.show_briefly(args.format, at, |sheet, _| {
            crate::text::review::tests(sheet, &opened.review);
        })?;
    }
    Ok(Status::Done)
}

fn to_entry(args: &Args, id: &ProviderId, artifact: &Artifact, tests: &[ScopedTest]) -> Result<()> {
    let method = args.edition.rulebook()?.method();
    let editor = Editor::open(&args.catalog, method)?;
    let found = editor.entries().find(|(_, entry)| entry.id == *id);
    let (path, entry) =
        found.with_context(|| not_in_catalog(id, editor.entries().map(|(_, it)| &it.id)))?;
    ensure!(
        entry.is_subject_of(artifact),
        "the artifact is about {}, which is not the endpoint of {id} or an exact release of its package; test that with its URL or its runner",
        artifact.origin.subject
    );
    let is_new = entry.artifacts.iter().all(|held| held.digest != artifact.digest);
    if is_new {
        editor.add_tests(path, tests, &TestArtifact::of(artifact))?;
    }
    if !method.behaviour().publishes_test_artifacts {
        output::note(
            "This edition publishes no artifact, so its index shows these tests as asserted.",
        );
    }
    if args.format == Format::Json {
        return output::json(
            &json!({"file": path.to_string_lossy(), "added": is_new, "tests": tests}),
        );
    }
    let (mut sheet, verb) = (Sheet::default(), if is_new { "now holds" } else { "already holds" });
    sheet.text(
        0,
        PLAIN,
        &format!(
            "{} {verb} the artifact, and {}:",
            input::name(path),
            count(tests.len(), "result")
        ),
    );
    for test in tests {
        let (style, result) = if test.passed { (PLAIN, "passed") } else { (BAD, "failed") };
        sheet.text(2, style, &format!("{result}  {}", test.check));
    }
    sheet.text(0, PLAIN, "The next `recount collect` and `recount publish` make the plan and the transcripts public, so read them first.");
    output::sheet(&sheet)
}
