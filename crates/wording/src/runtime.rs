//! Runtime assurance.

use recount_method::score::Assessment;

/// What is said of a test that has only a digest.
pub const ASSERTED: &str = "asserted, artifact not published";

/// Failures come first, and a pass that is only asserted is not called a pass.
pub fn assurance(assessment: &Assessment) -> String {
    let ((passed, asserted), (failed, unshown)) =
        (assessment.tested(true), assessment.tested(false));
    let failure = match unshown {
        0 => "failed".to_owned(),
        _ => format!("failed ({unshown} {ASSERTED})"),
    };
    let mut words = String::new();
    for (count, what) in [(failed, &*failure), (passed - asserted, "passed"), (asserted, ASSERTED)]
    {
        if count > 0 {
            words += &format!("{}{count} {what}", if words.is_empty() { "" } else { "; " });
        }
    }
    if words.is_empty() { "Not tested".to_owned() } else { words }
}
