//! `recount test`: the only command that calls a server's tools on its own.

mod add;
mod connect;
mod decide;
mod init;
mod recompute;
mod run;

use anyhow::Result;
use clap::Subcommand;

pub use self::recompute::verify;
use crate::status::Status;

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Exit status: 0 every test passed; 1 one failed; 3 one was inconclusive, or none was run."
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::RunArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Draft a plan from a capture
    Init(init::Args),
    /// Put an artifact and its results into a catalog entry or a review
    Add(add::Args),
}

pub fn run(args: &Args) -> Result<Status> {
    match &args.command {
        Some(Command::Init(args)) => init::run(args),
        Some(Command::Add(args)) => add::run(args),
        None => run::run(&args.run),
    }
}
