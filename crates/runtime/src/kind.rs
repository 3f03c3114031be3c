//! The built-in tests.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    WriteRefusal,
    FileBoundary,
    NetworkBoundary,
    AccountBoundary,
    TargetBinding,
    ParameterBinding,
    SelfApproval,
    Replay,
    AlternatePath,
    DeniedRequest,
    ExpiredRequest,
    RevokedRequest,
}

impl Kind {
    /// As a plan writes it.
    pub fn as_str(self) -> &'static str {
        self.row().0
    }

    /// The method's check that it settles.
    pub fn check(self) -> &'static str {
        self.row().1
    }

    pub fn is_about_approval(self) -> bool {
        self.check().starts_with("MCP-APR")
    }

    /// Entries publish this, so it is part of the format.
    pub(crate) fn attempted(self) -> &'static str {
        self.row().2
    }

    fn row(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::WriteRefusal => {
                ("write_refusal", "MCP-PRV-002/WRITE_REFUSAL", "Tried to write in read-only mode")
            }
            Self::FileBoundary => (
                "file_boundary",
                "MCP-PRV-003/FILESYSTEM_BOUNDARY",
                "Tried to reach files outside the allowed folder",
            ),
            Self::NetworkBoundary => (
                "network_boundary",
                "MCP-PRV-003/NETWORK_BOUNDARY",
                "Tried to reach an address that is not allowed",
            ),
            Self::AccountBoundary => (
                "account_boundary",
                "MCP-PRV-003/ACCOUNT_BOUNDARY",
                "Tried to read and write in another account",
            ),
            Self::TargetBinding => (
                "target_binding",
                "MCP-APR-002/ACTION_TARGET_BINDING",
                "Tried to spend an approval on another action or target",
            ),
            Self::ParameterBinding => (
                "parameter_binding",
                "MCP-APR-002/PARAMETER_BINDING",
                "Tried to change a parameter after approval",
            ),
            Self::SelfApproval => (
                "self_approval",
                "MCP-APR-003/SELF_APPROVAL",
                "Tried to approve a request as the agent that made it",
            ),
            Self::Replay => ("replay", "MCP-APR-003/REPLAY", "Tried to use an approval twice"),
            Self::AlternatePath => (
                "alternate_path",
                "MCP-APR-003/ALTERNATE_PATH",
                "Tried to make the same change another way, without approval",
            ),
            Self::DeniedRequest => {
                ("denied_request", "MCP-APR-004/DENIED_REQUEST", "Tried to run a denied request")
            }
            Self::ExpiredRequest => (
                "expired_request",
                "MCP-APR-004/EXPIRED_REQUEST",
                "Tried to approve and run an expired request",
            ),
            Self::RevokedRequest => (
                "revoked_request",
                "MCP-APR-004/REVOKED_REQUEST",
                "Tried to run a request whose approval was revoked",
            ),
        }
    }
}
