//! The exit statuses of the command-line contract.

use recount_method::score::Gate;
use recount_publication::{ReadError, Unavailable};
use recount_verify::Verdict;

/// In rising order of precedence: of several inputs, the highest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    CouldNotCheck,
    /// A gate, a decision or a verification says no.
    No,
    /// Wrong usage or unreadable input.
    Usage,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::No => 1,
            Self::Usage => 2,
            Self::CouldNotCheck => 3,
        }
    }

    /// An error is wrong usage or unreadable input, unless it is known to be something else.
    pub fn of(error: &anyhow::Error) -> Self {
        if let Some(recount_review::Error::Refused(_)) = error.downcast_ref() {
            return Self::No;
        }
        if let Some(recount_sandbox::Error::Integrity { .. }) = error.downcast_ref() {
            return Self::No;
        }
        if let Some(
            ReadError::Unavailable { cause: Unavailable::Failed(_), .. } | ReadError::Newer { .. },
        ) = error.downcast_ref()
        {
            return Self::CouldNotCheck;
        }
        match error.downcast_ref() {
            Some(recount_login::Error::Refused(_)) => return Self::No,
            Some(recount_login::Error::Failed(_)) => return Self::CouldNotCheck,
            _ => {}
        }
        match error.downcast_ref() {
            Some(recount_index::Error::Outage { .. }) => Self::No,
            Some(recount_index::Error::Busy(_)) => Self::CouldNotCheck,
            _ => Self::Usage,
        }
    }
}

impl From<Gate> for Status {
    fn from(gate: Gate) -> Self {
        match gate {
            Gate::Passes => Self::Done,
            Gate::Exposed(_) | Gate::Refused | Gate::Severe(_) | Gate::Below { .. } => Self::No,
            Gate::Undecided { .. } | Gate::Unrated(_) | Gate::Unread(_) => Self::CouldNotCheck,
        }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Verified => Self::Done,
            Verdict::Failed => Self::No,
            Verdict::Upgrade | Verdict::Unavailable => Self::CouldNotCheck,
        }
    }
}
