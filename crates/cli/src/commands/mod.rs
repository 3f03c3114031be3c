//! A file for each command: its flags as `Args`, and `run`.

mod audit;
pub mod capture;
mod catalog;
mod check;
mod collect;
mod demo;
mod diff;
mod docs;
pub mod doctor;
mod edition;
mod guard;
mod hash;
mod inspect;
mod log;
mod login;
mod merge;
mod provenance;
mod publish;
mod repair;
mod review;
mod schema;
mod score;
mod serve;
mod test;
mod verify;

use anyhow::Result;
use clap::Subcommand;

use crate::status::Status;

#[derive(Subcommand)]
pub enum Command {
    /// Collect, publish and serve an index of fictional providers, without a network
    Demo(demo::Args),
    /// Assess one endpoint, package, catalog entry or provider file
    Check(check::Args),
    /// Show what MCP client configs really run, and hold them to an allowlist
    Audit(audit::Args),
    /// Decide whether your agents may connect to a server
    Review(review::Args),
    /// Stand between a client and a server, and pass on only what was approved
    Guard(guard::Args),
    /// List a server's tools privately: with a test account, or by starting it
    Capture(capture::Args),
    /// Call a server's tools with a test account, to see whether its safeguards hold
    Test(test::Args),
    /// Sign in to a hosted server, for `capture`, `review` and `guard`
    Login(login::Args),
    /// Revoke and remove a login
    Logout(login::LogoutArgs),
    /// Recompute a publication, a dossier or a test's artifact
    Verify(verify::Args),
    /// Verify a Sigstore bundle: who signed a file, and from which source
    Provenance(provenance::Args),
    /// Score hypothetical scenarios
    Score(score::Args),
    /// Show digests, findings and suggested classes for saved tool lists
    Inspect(inspect::Args),
    /// Show what a documentation page would earn, and why a near miss did not count
    Docs(docs::Args),
    /// Show what changed between two tool lists, dossiers or publications, and why
    Diff(diff::Args),
    /// Collect a catalog's providers into a store
    Collect(collect::Args),
    /// Join the stores of a sharded collection
    Merge(merge::Args),
    /// Turn a store into static files
    Publish(publish::Args),
    /// Put back what was deleted or damaged in a store and its publication
    Repair(repair::Args),
    /// Serve a publication on this machine
    Serve(serve::Args),
    /// Check a catalog, add a provider to it, or import the MCP Registry
    Catalog(catalog::Args),
    /// Show which sources are configured and reachable
    Doctor(doctor::Args),
    /// List, show, copy or try out editions of the method
    Edition(edition::Args),
    /// Make or show the key that signs an index's log
    Log(log::Args),
    /// Print a JSON file's digest, or its canonical form
    Hash(hash::Args),
    /// Print the JSON Schema of one of Recount's documents
    Schema(schema::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Demo(args) => demo::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Audit(args) => audit::run(&args),
            Self::Review(args) => review::run(&args),
            Self::Guard(args) => guard::run(&args),
            Self::Capture(args) => capture::run(&args),
            Self::Test(args) => test::run(&args),
            Self::Login(args) => login::run(&args),
            Self::Logout(args) => login::logout(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Provenance(args) => provenance::run(&args),
            Self::Score(args) => score::run(&args),
            Self::Inspect(args) => inspect::run(&args),
            Self::Docs(args) => docs::run(&args),
            Self::Collect(args) => collect::run(&args),
            Self::Publish(args) => publish::run(&args),
            Self::Repair(args) => repair::run(&args),
            Self::Serve(args) => serve::run(&args),
            Self::Catalog(args) => catalog::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Merge(args) => merge::run(&args),
            Self::Edition(args) => edition::run(&args),
            Self::Log(args) => log::run(&args),
            Self::Hash(args) => hash::run(&args),
            Self::Schema(args) => schema::run(&args),
        }
    }
}
