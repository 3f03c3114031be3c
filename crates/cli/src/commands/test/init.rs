use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use recount_files::MAX_FILE_BYTES;
use recount_review::capture::Capture;

use crate::options::{ClockArgs, NoNetworkArgs};
use crate::status::Status;
use crate::text::{count, review};
use crate::{input, output, save};

#[derive(clap::Args)]
pub struct Args {
    /// A file from `recount capture --out`, or a saved tool list
    capture: PathBuf,
    /// Save the plan [default: print it]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    _network: NoNetworkArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let bytes = input::bytes_within(&args.capture, MAX_FILE_BYTES)?;
    let capture = Capture::read(&bytes, ClockArgs { at: None }.now());
    let Capture { launch, subject, tools, .. } =
        capture.with_context(|| input::name(&args.capture))?;
    let mut launch = launch.unwrap_or_default();
    if launch.command.is_empty() && launch.url.is_none() {
        launch.url = subject.filter(|it| it.is_remote()).map(|it| it.to_string());
    }
    let draft = recount_harness::draft(&launch, &tools, &|word| Path::new(word).is_dir());
    let [ready, unfinished] =
        ["[[tests]]", "# [[tests]]"].map(|it| draft.lines().filter(|line| *line == it).count());
    let next = match &args.out {
        Some(path) => {
            save::check_free(path, args.force)?;
            save::replace(path, &draft)?;
            format!("Read it, then run `recount test {}`.", review::file(path))
        }
        None => {
            output::text(&draft)?;
            "Pass --out FILE to save it.".to_owned()
        }
    };
    output::note(&match ready + unfinished {
        0 => "No tool looks fit for a built-in test, so the draft has only the server. docs/runtime-tests.md shows how to write each test.".to_owned(),
        _ => format!("Drafted {}, and {unfinished} in comments for you to complete. {next}", count(ready, "test")),
    });
    Ok(Status::Done)
}
