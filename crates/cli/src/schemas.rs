//! The JSON Schema of every document that Recount stores, publishes or prints.

use recount_dossier::Dossier;
use recount_dossier::advisory::IncidentList;
use recount_dossier::entry::Entry;
use recount_dossier::receipt::Definitions;
use recount_dossier::report::{Inspection, PageReport, Report};
use recount_method::edition::Edition;
use recount_method::score::{Assessment, Scenario};
use recount_publication::{
    Changes, Excerpt, Former, Index, Ledger, Listing, Pack, Page, Record, Root,
};
use recount_verify::Verification;
use schemars::{Schema, schema_for};

use crate::commands::doctor::Diagnosis;

/// Those of a publication's files, and of what its site lets a visitor download.
pub fn published() -> Vec<(&'static str, Schema)> {
    vec![
        ("index", schema_for!(Index)),
        ("root", schema_for!(Root)),
        ("ledger", schema_for!(Ledger)),
        ("records", schema_for!(Pack<Record>)),
        ("definitions", schema_for!(Pack<Definitions>)),
        ("former", schema_for!(Pack<Former>)),
        ("rankings", schema_for!(Page)),
        ("changes", schema_for!(Changes)),
        ("listing", schema_for!(Listing)),
        ("edition", schema_for!(Edition)),
        ("method", schema_for!(Excerpt)),
        ("dossier", schema_for!(Dossier)),
        ("scenario", schema_for!(Scenario)),
    ]
}

pub fn all() -> Vec<(&'static str, Schema)> {
    let mut schemas = published();
    schemas.extend([
        ("provider", schema_for!(Entry)),
        ("incidents", schema_for!(IncidentList)),
        ("assessment", schema_for!(Assessment)),
        ("report", schema_for!(Report)),
        ("inspection", schema_for!(Inspection)),
        ("page-report", schema_for!(PageReport)),
        ("seen", schema_for!(recount_log::Seen)),
        ("verification", schema_for!(Verification)),
        ("provenance", schema_for!(recount_attestation::Provenance)),
        ("doctor", schema_for!(Diagnosis)),
        ("review", schema_for!(recount_review::record::Review)),
        ("answers", schema_for!(recount_review::answers::Answers)),
        ("allowlist", schema_for!(recount_allowlist::Allowlist)),
        ("capture", schema_for!(recount_review::capture::Capture)),
        ("test-plan", schema_for!(recount_runtime::Plan)),
        ("test-artifact", schema_for!(recount_runtime::Artifact)),
        ("audit", schema_for!(recount_audit::Audit)),
        ("review-status", schema_for!(recount_review::decision::Status)),
        ("recheck", schema_for!(recount_review::recheck::Recheck)),
        ("log-report", schema_for!(recount_gateway::Report)),
        ("metrics", schema_for!(recount_review::metrics::Metrics)),
    ]);
    schemas.extend(recount_index::store_schemas());
    schemas
}
