//! Results as JUnit XML: `refuted` is a failure, a file that cannot be checked an error, and no answer a skip.

use std::path::Path;

use itertools::Itertools;

use super::log::Record;
use crate::cli::files;
use crate::error::Result;
use crate::report::markup::escape;

const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tv\">\n";

/// A run that resumes may replace the file that it wrote before, but no other.
pub(in crate::cli) fn claim(path: &Path, force: bool) -> Result<()> {
    let is_ours = path.is_file() && std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(OPENING.as_bytes()));
    files::claim_file(path, force || is_ours)
}

pub(super) fn document(records: &[Record], require_proof: bool) -> String {
    let element = |record: &Record| match record.field("verdict") {
        "proved" => None,
        "bounded" if !require_proof => None,
        "refuted" => Some("failure"),
        "error" => Some("error"),
        _ => Some("skipped"),
    };
    let seconds = |record: &Record| record.result["seconds"].as_f64().unwrap_or(0.0);
    let case = |record: &Record| {
        let name = Some(record.function()).filter(|name| !name.is_empty()).unwrap_or_else(|| "(file)".into());
        let message = escape(&format!("{}: {}", record.field("verdict"), record.field("reason")));
        let detail = element(record).map(|tag| format!("<{tag} message=\"{message}\">{message}</{tag}>"));
        let (case, name, detail) = (escape(&record.case), escape(&name), detail.unwrap_or_default());
        format!("<testcase classname=\"{case}\" name=\"{name}\" time=\"{:.3}\">{detail}</testcase>\n", seconds(record))
    };
    let count = |tag| records.iter().filter(|record| element(record) == Some(tag)).count();
    format!(
        "{OPENING}<testsuite name=\"tv\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3}\">\n\
         {}</testsuite>\n</testsuites>\n",
        records.len(),
        count("failure"),
        count("error"),
        count("skipped"),
        records.iter().map(seconds).fold(0.0, |sum, seconds| sum + seconds),
        records.iter().map(case).join(""),
    )
}
