//! Every call, with its reply. A visitor's file travels beside the request, as it may be large.

use recount_base::Digest;
use recount_definitions::Change;
use recount_dossier::report::{Inspection, PageReport};
use recount_verify::{CheckedLedger, Verification};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::audit::ConfigAudit;
use crate::edit::{NewReview, ReportFormat, ReviewEdit};
use crate::verify::{ArtifactVerification, CheckedDossier, KeptTrust, WithLog};
use crate::worksheet::Worksheet;

#[derive(Serialize, Deserialize)]
pub struct Request<C = AnyCall> {
    pub call: C,
    /// The JSON of an edition that the visitor trusts, besides the released ones.
    pub edition: Option<String>,
}

pub trait Call: Serialize {
    /// That of its variant of [`AnyCall`].
    const NAME: &str;
    type Reply;
}

impl Request<Value> {
    /// Written without [`AnyCall`], which would bring every other call's code along.
    pub fn of<C: Call>(call: &C) -> Self {
        Self { call: json!({ C::NAME: call }), edition: None }
    }
}

/// Defines each call's struct, ties it to its reply, and gives it a variant of [`AnyCall`].
macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } -> $reply:ty;)*) => {
        #[derive(Deserialize)]
        pub enum AnyCall {
            $($name(Box<$name>),)*
        }
        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $kind),* }

            impl Call for $name {
                const NAME: &str = stringify!($name);
                type Reply = $reply;
            }
        )*
    };
}

calls! {
    /// Reports its [`Progress`](crate::verify::Progress) on the way.
    VerifyIndex { address: String, trust: KeptTrust } -> WithLog<Verification>;
    /// One worker's share of that, as another worker asks for it. `seals` are as the log writes them.
    CheckLedgers { address: String, root: Digest, seals: Vec<String>, positions: Vec<usize> }
        -> Option<Vec<CheckedLedger>>;
    /// The file is the dossier.
    VerifyDossier { name: String } -> CheckedDossier;
    /// The file is a test's artifact.
    VerifyArtifact {} -> ArtifactVerification;

    /// The file is the list.
    InspectTools {} -> Inspection;
    /// The file is the later list.
    DiffTools { before: String } -> Vec<Change>;
    /// The file is the page.
    InspectPage { name: String } -> PageReport;

    /// The file is the config.
    AuditConfig {} -> ConfigAudit;

    /// The file, if there is one, is the evidence.
    StartReview { request: NewReview, by: String } -> Worksheet;
    /// The file is the review.
    ReadReview {} -> Worksheet;
    EditReview { review: String, edit: ReviewEdit, by: String } -> Worksheet;
    /// The file is the new evidence.
    RefreshReview { review: String, by: String } -> Worksheet;
    ReportReview { review: String, format: ReportFormat } -> String;
}
