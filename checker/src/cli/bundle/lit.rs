//! The lit test of a bug report.
//!
//! lit and FileCheck take a word before a colon for a directive wherever it stands, even in a string. So lit is told
//! where the directives end, FileCheck gets a prefix that the IR does not hold, and strings have such colons escaped.

use itertools::Itertools;

use super::Producer;
use super::issue::one_line;
use crate::pair::Subject;
use crate::report::FunctionReport;

/// A test that fails while the bug is there. With no producer to rerun, it records that the pair is refuted.
pub(super) fn test(report: &FunctionReport, producer: Option<&dyn Producer>, recheck: &str) -> String {
    let src = &report.pair.src;
    let (comment, extension) = if src.is_machine_ir() { ('#', "mir") } else { (';', "ll") };
    let (text, cause) = (inert(src), one_line(&report.reason()).replace(':', " -"));
    let escaped = |words: &str| one_line(words).replace('%', "%%");
    let prefix = unused_prefix(&[&text, recheck]);
    let file_check =
        if prefix == "CHECK" { "FileCheck %s".into() } else { format!("FileCheck %s --check-prefix={prefix}") };
    let (run, checks) = match producer {
        Some(producer) => {
            (format!("{} < %s | tv %s -{}", escaped(&producer.command()), escaped(recheck)), String::new())
        }
        None => (
            format!("not tv %s %S/tgt.{extension}{} | {file_check}", escaped(recheck)),
            format!("{comment} {prefix}: refuted\n"),
        ),
    };
    format!("{comment} RUN: {run}\n{comment} END.\n{checks}\n{comment} {cause}\n\n{text}")
}

fn unused_prefix(texts: &[&str]) -> String {
    let mut candidates = (0..).map(|number| if number == 0 { "CHECK".into() } else { format!("TV{number}") });
    candidates.find(|prefix: &String| texts.iter().all(|text| !text.contains(prefix))).unwrap_or_default()
}

/// The function's file, with no directive in it that can be spelled otherwise.
fn inert(subject: &Subject) -> String {
    let text = subject.standalone_text();
    if subject.is_machine_ir() {
        // Its comments are kept, and may be those of another test.
        return text.lines().filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n")).collect();
    }
    let escaped = |string: &str| {
        let is_directive = |word: &&str| word.strip_suffix(':').is_some_and(|word| word.ends_with(char::is_uppercase));
        let escape = |word: &str| Some(word).filter(is_directive).map_or(word.into(), |word| word.replace(':', "\\3A"));
        string.split_inclusive(':').map(escape).join("")
    };
    text.split('"').enumerate().map(|(index, part)| if index % 2 == 1 { escaped(part) } else { part.into() }).join("\"")
}
