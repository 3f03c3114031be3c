//! One digest over every provider's history. Histories only grow, so any later publication can be
//! cut back to an earlier one and must give the same seal, even when that one's files are gone.

use std::collections::BTreeMap;
use std::fmt;

use recount_base::Digest;
use recount_method::ProviderId;
use serde::{Deserialize, Serialize};

use crate::HistoryPoint;

/// The histories as they stood in the publication with this `sequence`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seal {
    pub sequence: u64,
    pub digest: Digest,
}

impl Seal {
    /// The reverse of `to_string`.
    pub fn read(line: &str) -> Option<Self> {
        let (sequence, digest) = line.strip_prefix("histories ")?.split_once(' ')?;
        Some(Self { sequence: sequence.parse().ok()?, digest: digest.parse().ok()? })
    }
}

impl fmt::Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "histories {} {}", self.sequence, self.digest)
    }
}

/// Each provider's part of some seals, by their sequence.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sealing(BTreeMap<u64, BTreeMap<ProviderId, Digest>>);

impl Sealing {
    pub fn at(sequences: impl IntoIterator<Item = u64>) -> Self {
        Self(sequences.into_iter().map(|sequence| (sequence, BTreeMap::new())).collect())
    }

    pub fn add(&mut self, id: &ProviderId, history: &[HistoryPoint]) {
        let mut digest = history.first().and_then(|oldest| oldest.earlier);
        let mut points = history.iter().peekable();
        for (sequence, parts) in &mut self.0 {
            while let Some(point) = points.next_if(|point| point.sequence <= *sequence) {
                digest = Some(point.seal(digest));
            }
            parts.extend(digest.map(|digest| (id.clone(), digest)));
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (sequence, parts) in other.0 {
            self.0.entry(sequence).or_default().extend(parts);
        }
    }

    pub fn seal(&self, sequence: u64) -> Option<Seal> {
        self.0.get(&sequence).map(|parts| Seal { sequence, digest: Digest::of(parts) })
    }
}

#[cfg(test)]
mod tests {
    use recount_method::{Behaviour, ENGINE};
    use serde_json::json;

    use super::*;
    use crate::history::append;

    fn seal(history: &[HistoryPoint], sequence: u64) -> Option<Seal> {
        let mut sealing = Sealing::at([0, sequence]);
        sealing.add(&ProviderId::slug("tides"), history);
        sealing.seal(sequence)
    }

    #[test]
    fn a_seal_outlasts_the_oldest_points_and_no_edit() {
        let (mut history, mut sealed) = (Vec::new(), None);
        for sequence in 0..2100 {
            let point = json!({"at": "2027-01-01T00:00:00Z", "sequence": sequence, "edition": "e",
                "score": sequence % 100, "confidence": "low"});
            append(Behaviour::of(ENGINE), &mut history, serde_json::from_value(point).unwrap());
            sealed = sealed.or_else(|| (sequence == 150).then(|| seal(&history, 150)).flatten());
        }
        assert_eq!((history.len(), history[0].sequence), (2000, 100));
        assert_eq!(seal(&history, 150), sealed);
        assert_eq!(Seal::read(&sealed.unwrap().to_string()), sealed);
        history[50].score += 1;
        assert_ne!(seal(&history, 150), sealed);
    }
}
