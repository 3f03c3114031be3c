//! The `recount` command. It presents, and holds no rule of the method.

mod commands;
mod credentials;
mod hosted;
mod input;
mod local;
mod options;
mod output;
mod publications;
mod releases;
mod save;
mod schemas;
mod seen;
mod site;
mod status;
mod target;
mod text;
mod walk;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::status::Status;

/// Security scores for MCP servers that anyone can recompute.
#[derive(Parser)]
#[command(name = "recount", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit status: 0 done; 1 a gate, a decision or a verification says no; 2 wrong usage or unreadable \
input; 3 could not check. A low score or a finding alone is 0.";

fn main() -> ExitCode {
    let status = Cli::parse().command.run().unwrap_or_else(|error| output::report(&error));
    ExitCode::from(Status::code(status))
}
