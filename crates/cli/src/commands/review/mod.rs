mod allowlist;
mod changes;
mod evidence;
mod export;
mod files;
mod intake;
mod launches;
mod new;
mod programme;
mod recheck;
mod show;
mod wrap;

use anyhow::Result;
use clap::Subcommand;

pub use self::files::{Opened, Who, allowlist, read_all};
use crate::status::Status;

#[derive(clap::Args)]
#[command(
    after_help = "The usual order: new, tools, answer, decide --release, allowlist. Each command says what to do next."
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a review, filled in with what the evidence shows
    New(Box<new::Args>),
    /// Show where reviews stand: exit 0 if approved, 3 if awaiting evidence, else 1
    Status(show::StatusArgs),
    #[command(flatten)]
    Change(Box<changes::Command>),
    /// Copy a review's organisation and vendor answers into an answers file
    Share(programme::ShareArgs),
    /// Fill reviews in from an answers file
    Reuse(programme::ReuseArgs),
    /// Print the open questions for the vendor
    Questions(show::QuestionsArgs),
    /// Write a report, as Markdown or printable HTML
    Report(show::ReportArgs),
    /// Export released approvals and exceptions, for `recount audit --allowlist` and gateways
    Allowlist(allowlist::Args),
    /// Print a client's or a gateway's own policy for the approved servers
    Export(export::Args),
    /// Put the servers of a client's config behind `recount guard`
    Wrap(wrap::Args),
    /// Collect again, show only what changed, and exit 1 on any trigger
    Recheck(Box<recheck::Args>),
    /// Take a new snapshot, and reopen what it changes
    Refresh(Box<recheck::RefreshArgs>),
    /// Check gateway logs against the allowlist
    Logs(programme::LogsArgs),
    /// Show five figures for all of your reviews
    Metrics(programme::MetricsArgs),
}

pub fn run(args: &Args) -> Result<Status> {
    match &args.command {
        Command::New(args) => new::run(args),
        Command::Status(args) => show::status(args),
        Command::Change(command) => changes::run(command),
        Command::Share(args) => programme::share(args),
        Command::Reuse(args) => programme::reuse(args),
        Command::Questions(args) => show::questions(args),
        Command::Report(args) => show::report(args),
        Command::Allowlist(args) => allowlist::run(args),
        Command::Export(args) => export::run(args),
        Command::Wrap(args) => wrap::run(args),
        Command::Recheck(args) => recheck::run(args),
        Command::Refresh(args) => recheck::refresh(args),
        Command::Logs(args) => programme::logs(args),
        Command::Metrics(args) => programme::metrics(args),
    }
}
