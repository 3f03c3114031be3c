use recount_base::canonical;
use recount_method::edition::Method;
use recount_method::score::decimal;

use super::Style;
use crate::Row;

const HEADER: &str = "cohort,rank,id,name,publisher,category,subject,score,ceiling,confidence,unranked,\
    operator_asserted,documentation_read,runtime_tests,findings,assessed_on,edition,sample";
const SINCE_SECOND: &str = ",observed,stated,runtime_failed,runtime_asserted";

/// RFC 4180. No field can run as a formula.
pub fn csv<'a>(method: &Method, rows: impl IntoIterator<Item = &'a Row>) -> String {
    let style = Style::of(method);
    let is_first = style == Style::First;
    let mut text = [HEADER, if is_first { "" } else { SINCE_SECOND }, "\r\n"].concat();
    for row in rows {
        let unranked: Vec<_> = row.unranked.iter().map(|reason| reason.as_str()).collect();
        let findings = canonical::to_value(&row.findings);
        let findings: Vec<_> =
            findings.as_array().into_iter().flatten().filter_map(|kind| kind.as_str()).collect();
        let fields = [
            row.cohort.as_str(),
            &row.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            row.id.as_str(),
            &row.name,
            row.publisher.as_deref().unwrap_or_default(),
            row.category.as_deref().unwrap_or_default(),
            &row.subject,
            &row.score.to_string(),
            &row.ceiling.to_string(),
            row.confidence.as_str(),
            &unranked.join(" "),
            &decimal(row.asserted),
            &(!row.documentation_not_read).to_string(),
            &row.runtime_tests.to_string(),
            &findings.join(" "),
            &row.assessed_on,
            &method.id,
            &row.sample.to_string(),
        ];
        text.push_str(&fields.map(|field| style.csv_field(field)).join(","));
        let points = [row.observed, row.stated].map(|it| it.map(decimal).unwrap_or_default());
        let tests = [row.runtime_failed, row.runtime_asserted].map(|it| it.to_string());
        for field in points.iter().chain(&tests).filter(|_| !is_first) {
            text.push(',');
            text.push_str(field);
        }
        text.push_str("\r\n");
    }
    text
}
