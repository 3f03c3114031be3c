//! `recount verify` of an artifact.

use anyhow::Result;
use recount_runtime::Artifact;
use recount_verify::Verdict;
use serde_json::json;

use crate::options::Format;
use crate::output;
use crate::status::Status;
use crate::text::{BAD, FAINT, Sheet, runtime, verification};

/// The status is that of the verification, whatever the tests' results.
pub fn verify(bytes: &[u8], format: Format) -> Result<Status> {
    let (verified, mut sheet) = (Artifact::verify_file(bytes), Sheet::default());
    let verdict = match &verified {
        Ok(_) => Verdict::Verified,
        Err(error) if error.is_newer() => Verdict::Upgrade,
        Err(_) => Verdict::Failed,
    };
    sheet.line(verification::verdict(verdict));
    sheet.blank();
    let mut document = match &verified {
        Ok((artifact, judgements)) => {
            runtime::results(&mut sheet, artifact, judgements);
            sheet.blank();
            let limit = "The results follow from the transcripts. That cannot show that the transcripts are true: to test that, run the plan yourself.";
            sheet.text(0, FAINT, limit);
            runtime::json(artifact, judgements)
        }
        Err(error) => {
            sheet.text(2, BAD, &error.to_string());
            json!({"message": error.to_string()})
        }
    };
    document["verdict"] = json!(verdict);
    match format {
        Format::Json => output::json(&document)?,
        Format::Text => output::sheet(&sheet)?,
    }
    Ok(verdict.into())
}
