//! `recount verify` of an artifact.

use anyhow::Result;
use recount_base::text::decode;
use recount_runtime::Artifact;
use recount_verify::Verdict;
use serde_json::json;

use crate::options::Format;
use crate::output;
use crate::status::Status;
use crate::text::{BAD, FAINT, Sheet, runtime, verification};

/// Even a damaged one. A dossier may hold artifacts, but as strings, whose quotes are escaped.
pub fn is_artifact(bytes: &[u8]) -> bool {
    let text = decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    let mut names = text.match_indices("\"recount.test-artifact/");
    names.any(|(at, _)| !text[..at].ends_with('\\')) && text.trim_start().starts_with('{')
}

/// The status is that of the verification, whatever the tests' results.
pub fn verify(bytes: &[u8], format: Format) -> Result<Status> {
    let (verified, mut sheet) = (Artifact::verify(bytes), Sheet::default());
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
