//! What each kind of finding is called, and what it means.

use recount_dossier::findings::{FindingKind, Label};

use crate::{Explain, Title};

impl Title for Label {
    fn title(self) -> &'static str {
        match self {
            Self::Review => "Review",
            Self::Observed => "Observed",
            Self::Unknown => "Unknown",
        }
    }
}

impl Explain for Label {
    fn explain(self) -> &'static str {
        match self {
            Self::Review => "A person should look at this. It is a lead, and no verdict.",
            Self::Observed => {
                "A fact that the collector saw. Whether it matters depends on your use."
            }
            Self::Unknown => "Something could not be read or settled.",
        }
    }
}

impl Title for FindingKind {
    fn title(self) -> &'static str {
        match self {
            Self::TextSignal => "Text signal",
            Self::CatchAll => "Catch-all execution",
            Self::DefinitionChange => "Changed definitions",
            Self::DuplicateName => "Duplicate name",
            Self::MalformedEntry => "Malformed entry",
            Self::ResourceDiffers => "Resource differs from endpoint",
            Self::UnsafeAdvertisement => "Unsafe advertised address",
            Self::IssuerMismatch => "Issuer mismatch",
            Self::IssuerSlash => "Issuer differs by a slash",
            Self::IdentityScopesOnly => "Identity scopes only",
            Self::DigestConflict => "Digest conflict",
            Self::AdvisoryConflict => "Advisories disagree",
            Self::WithdrawnRelease => "Deprecated or yanked",
            Self::InstallScripts => "Install scripts",
            Self::YoungRelease => "Young release",
            Self::CopiedExamples => "Copied example sentences",
            Self::DigestMismatch => "Digest mismatch",
            Self::RefusedArchive => "Refused archive",
            Self::MalwareDependency => "Malware among the dependencies",
            Self::ProvenanceFailed => "Provenance failed",
            Self::ManifestDiffers => "Archive differs from the registry",
            Self::RiskyRelease => "Risky change in this release",
            Self::DependencyAdvisory => "Advisory in a dependency",
            Self::StartupScript => "Runs when Python starts",
            Self::UnresolvedDependency => "Unresolved dependency",
            Self::MoreFindings => "More findings",
        }
    }
}

impl Explain for FindingKind {
    fn explain(self) -> &'static str {
        match self {
            Self::TextSignal => {
                "Text that a model will read matches a pattern worth a person's look."
            }
            Self::CatchAll => {
                "One tool runs whatever it is given, so its name does not bound what it can do."
            }
            Self::DefinitionChange => "This differs from how it was last seen whole.",
            Self::DuplicateName => "Two entries share a name, and a client may use either.",
            Self::MalformedEntry => "It lacks a required field. It was kept, hashed and scanned.",
            Self::ResourceDiffers => {
                "The metadata's `resource` is not exactly the endpoint, and strict clients refuse that."
            }
            Self::UnsafeAdvertisement => {
                "The metadata points at plain HTTP or an internal address, which was not fetched."
            }
            Self::IssuerMismatch => {
                "The authorization server's metadata names another issuer, so it was not adopted."
            }
            Self::IssuerSlash => {
                "The advertised issuer and its metadata's differ by a final slash. It was adopted, but strict clients refuse that."
            }
            Self::IdentityScopesOnly => {
                "The listed scopes say who the user is, and nothing about what the agent may do."
            }
            Self::DigestConflict => {
                "The registry's digest of a file changed. The earlier receipt stands."
            }
            Self::AdvisoryConflict => {
                "Aliases of one advisory disagree about this release. The worse reading counts."
            }
            Self::WithdrawnRelease => "The publisher or the registry advises against this release.",
            Self::CopiedExamples => {
                "The page repeats several of Recount's example sentences word for word. Ask whether they are true."
            }
            Self::InstallScripts => "Installing this release runs code.",
            Self::YoungRelease => "It is too new for anyone to have reported on it.",
            Self::DigestMismatch => {
                "The archive is not the file that the registry lists. This fails every gate."
            }
            Self::RefusedArchive => {
                "The archive cannot be read safely, so its contents are unknown. This fails every gate."
            }
            Self::MalwareDependency => {
                "Installing it brings a package that a malware record names. This removes its rank and fails every gate."
            }
            Self::ProvenanceFailed => "A check of the release's attestation said no.",
            Self::ManifestDiffers => {
                "The archive's own manifest has this, and the registry's entry for the release does not."
            }
            Self::RiskyRelease => {
                "The release before did not have this. Read the change before upgrading."
            }
            Self::DependencyAdvisory => {
                "An advisory affects a dependency, or may. Whether the flaw can be reached is not known."
            }
            Self::StartupScript => {
                "Python runs this at every start, even if the package is never imported."
            }
            Self::UnresolvedDependency => {
                "What it installs is unknown, so its advisories and its own dependencies are unchecked."
            }
            Self::MoreFindings => {
                "There are more than are listed here; `recount inspect` shows those of a tool list in full."
            }
        }
    }
}
