//! The lit test of a bug report.
//!
//! lit and FileCheck take a word before a colon for a directive wherever it stands, even in a string. So lit is told
//! where the directives end, FileCheck gets a prefix that the IR does not hold, and strings have such colons escaped.

use itertools::Itertools;

use super::Producer;
use super::issue::one_line;

use crate::report::FunctionReport;

/// A test that fails while the bug is there. With no producer to rerun, it records that the pair is refuted.
pub(super) fn test(report: &FunctionReport, producer: Option<&dyn Producer>, recheck: &str) -> String {
    let src = &report.pair.src;
    let (comment, extension) = if src.is_machine_ir() { ('#', "mir") } else { (';', "ll") };
    let (text, cause) = (inert(report), one_line(&report.reason()).replace(':', " -"));
    let escaped = |words: &str| one_line(words).replace('%', "%%");
    let wrong = producer.and_then(|producer| Some((producer, producer.print(&text).ok()?)));
    let prefix = unused_prefix(&[&text, recheck, wrong.as_ref().map_or("", |(_, output)| output)]);
    let file_check =
        if prefix == "CHECK" { "FileCheck %s".into() } else { format!("FileCheck %s --check-prefix={prefix}") };
    let (run, checks) = match wrong {
        Some((producer, output)) => (
            format!("{} < %s | {file_check}", escaped(&producer.lit_command())),
            format!(
                "; This forbids the wrong output. Once that is fixed, update_test_checks.py writes exact lines.\n\
                 ; {prefix}-NOT: {}\n",
                pattern(&output)
            ),
        ),
        None => (
            format!("not tv %s %S/tgt.{extension}{} | {file_check}", escaped(recheck)),
            format!("{comment} {prefix}: refuted\n"),
        ),
    };
    format!("{comment} RUN: {run}\n{comment} END.\n{checks}\n{comment} {cause}\n\n{text}")
}

/// What FileCheck matches with this module, from its first global or function on, and with no other. A single line of
/// it would not do, since a right result may have that line too.
fn pattern(output: &str) -> String {
    let is_preamble =
        |line: &&str| line.is_empty() || [";", "source_filename", "target "].iter().any(|it| line.starts_with(it));
    let literal = |line: &str| {
        let mut text = String::new();
        for (before, c) in std::iter::once(' ').chain(line.split_whitespace().join(" ").chars()).tuple_windows() {
            match c {
                '{' => text += "{{[{]}}",
                '[' if before == '[' => text += r"{{\[}}",
                ':' if before.is_uppercase() => text += "{{:}}",
                _ => text.push(c),
            }
        }
        text
    };
    output.lines().skip_while(is_preamble).filter(|line| !line.trim().is_empty()).map(literal).join("{{[[:space:]]+}}")
}

fn unused_prefix(texts: &[&str]) -> String {
    let mut candidates = (0..).map(|number| if number == 0 { "CHECK".into() } else { format!("TV{number}") });
    candidates.find(|prefix: &String| texts.iter().all(|text| !text.contains(prefix))).unwrap_or_default()
}

/// The function's file, with no directive in it that can be spelled otherwise.
fn inert(report: &FunctionReport) -> String {
    let text = report.text_of(tv_engine::Side::Src);
    if report.pair.src.is_machine_ir() {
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
