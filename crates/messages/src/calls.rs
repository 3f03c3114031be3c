//! Every call, with its reply. A visitor's file travels beside the request, as it may be large.

use recount_base::Digest;
use recount_definitions::Change;
use recount_dossier::report::{Inspection, PageReport};
use recount_method::ProviderId;
use recount_verify::Verification;
use serde::{Deserialize, Serialize};

use crate::audit::ConfigAudit;
use crate::edit::{NewReview, ReportFormat, ReviewEdit};
use crate::verify::{
    ArtifactVerification, DossierVerification, EditionFile, KeptTrust, ReleasedEdition,
    VerifiedProvider, WithLog,
};
use crate::worksheet::Worksheet;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub call: AnyCall,
    /// The JSON of an edition that the visitor trusts, besides the released ones.
    pub edition: Option<String>,
}

pub trait Call: Into<AnyCall> {
    type Reply<U>;
}

/// Defines each call's struct, ties it to its reply, and gives it a variant of [`AnyCall`].
macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } -> $reply:ty;)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum AnyCall {
            $($name(Box<$name>),)*
        }
        $(
            $(#[$doc])*
            #[derive(Serialize, Deserialize)]
            pub struct $name { $(pub $field: $kind),* }

            impl Call for $name {
                type Reply<U> = $reply;
            }

            impl From<$name> for AnyCall {
                fn from(call: $name) -> Self {
                    Self::$name(Box::new(call))
                }
            }
        )*
    };
}

calls! {
    /// Gives nothing if the publication with this root does not list the provider.
    VerifyProvider { address: String, root: Digest, id: ProviderId, trust: KeptTrust }
        -> Option<VerifiedProvider<U>>;
    /// Reports its [`Progress`](crate::verify::Progress) on the way.
    VerifyIndex { address: String, trust: KeptTrust } -> WithLog<Verification>;
    /// The file is the dossier.
    VerifyDossier { name: String } -> DossierVerification<U>;
    /// The file is a test's artifact.
    VerifyArtifact {} -> ArtifactVerification;
    IsVerifierKey { key: String } -> bool;
    ListEditions {} -> Vec<ReleasedEdition>;
    /// Gives nothing if no released edition has this ID.
    GetEdition { id: String } -> Option<EditionFile>;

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
