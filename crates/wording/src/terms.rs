//! The method's terms.

use recount_dossier::RequiredStep;
use recount_dossier::movement::Cause;
use recount_method::score::Unranked;
use recount_method::{Source, State};

use crate::{Explain, Title};

impl Title for State {
    fn title(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::NotApplicable => "not applicable",
            Self::Documented => "documented",
            Self::Verified => "verified",
            Self::Failed => "failed",
        }
    }
}

impl Title for Source {
    fn title(self) -> &'static str {
        match self {
            Self::Endpoint => "endpoint",
            Self::Discovery => "discovery documents",
            Self::Release => "package registry",
            Self::Readme => "README",
            Self::Docs => "documentation",
            Self::RegistryListing => "MCP Registry",
            Self::PublisherPage => "publisher's page",
            Self::SecurityContact => "security contact",
            Self::Advisories => "advisories",
            Self::Archive => "package archive",
            Self::Dependencies => "dependencies",
            Self::Catalog => "catalog entry",
        }
    }
}

impl Explain for Unranked {
    fn explain(self) -> &'static str {
        match self {
            Self::ActiveCompromise => {
                "a malware record or an open compromise names it or one of its dependencies"
            }
            Self::AffectedRelease => "an unresolved advisory affects it",
            Self::AssessmentExpired => "its last full collection is too old",
            Self::AssessmentIncomplete => "a required step of the assessment did not complete",
            Self::BelowEvidenceFloor => "too little is known about it",
            Self::MissingRequiredEvidence => "nothing is known about a required control",
        }
    }
}

/// What completing the step means.
impl Explain for RequiredStep {
    fn explain(self) -> &'static str {
        match self {
            Self::IdentityResolved => "an MCP server answers there, or the release is listed",
            Self::RemoteTransport => "the endpoint is HTTPS on a public origin",
            Self::ArtifactIntegrity => {
                "the registry lists a digest for each of the release's files"
            }
            Self::AdvisoryMatch => "a recent advisory source was matched against it",
        }
    }
}

impl Explain for Cause {
    fn explain(self) -> &'static str {
        match self {
            Self::ProviderChanged => "the provider changed",
            Self::Advisory => "an advisory arrived or changed",
            Self::EvidenceExpired => "evidence expired",
            Self::NotCollected => "a source could not be read",
            Self::CollectedAgain => "a source could be read again",
            Self::CatalogChanged => "the operator changed the catalog",
            Self::EditionChanged => "the edition changed",
            Self::Left => "it left the index",
            Self::Returned => "it is back in the index",
            Self::ClockCorrected => "the operator's clock was set right",
        }
    }
}
