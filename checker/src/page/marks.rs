//! From places in parsed text to places in the editors.
//!
//! The parser may have changed a text, as it does when it rebuilds a lit test's output or takes a side of a diff, but it
//! keeps each line where it was. So a mark goes by its line, and has columns only if that line is still as it was typed.

use itertools::Itertools;
use serde::Serialize;
use tv_engine::{Note, Place, Side, Verdict};
use tv_parser::ir::{Source, Span};

use crate::report::{FunctionReport, html};

#[derive(Debug, PartialEq, Serialize)]
pub struct Mark {
    role: Role,
    /// Which of the request's texts.
    pane: usize,
    /// Counted from 1.
    line: usize,
    /// Where it begins and ends in that line, in UTF-16 units from 0.
    columns: Option<[usize; 2]>,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    /// Where the text is ill-formed, or the target goes wrong.
    Fault,
    /// What explains a fault.
    Cause,
    Warning,
    /// What the line computes in the counterexample.
    Value,
}

impl Role {
    fn of_label(index: usize) -> Role {
        if index == 0 { Role::Fault } else { Role::Cause }
    }
}

/// The texts in the editors, each with the name that reports call it by.
pub(super) struct Panes<'a> {
    files: Vec<(&'static str, &'a str)>,
    lines: Vec<Vec<&'a str>>,
}

impl<'a> Panes<'a> {
    pub fn of(texts: &'a [String]) -> Panes<'a> {
        let name = |index: usize| if texts.len() == 1 { "pair.ll" } else { ["before.ll", "after.ll"][index.min(1)] };
        Panes {
            files: texts.iter().enumerate().map(|(index, text)| (name(index), text.as_str())).collect(),
            lines: texts.iter().map(|text| text.split('\n').collect()).collect(),
        }
    }

    pub fn files(&self) -> &[(&'static str, &'a str)] {
        &self.files
    }

    pub fn of_error(&self, error: &tv_parser::Error) -> Vec<Mark> {
        let Some(text) = self.showing(&error.source) else { return Vec::new() };
        let labels = error.labels.iter().enumerate();
        let marks = labels.filter_map(|(index, (span, label))| {
            text.mark(Role::of_label(index), *span, if index == 0 { &error.message } else { label })
        });
        marks.collect()
    }

    pub fn of_report(&self, report: &FunctionReport) -> Vec<Mark> {
        let unsupported = if let Verdict::Unsupported(note) = &report.verdict { Some(note) } else { None };
        let warnings = unsupported.into_iter().chain(&report.warnings).collect_vec();
        if warnings.is_empty() && report.counterexample().is_none() {
            return Vec::new();
        }
        let [src, tgt] = [&report.pair.src, &report.pair.tgt].map(|side| self.showing(&side.module.source));
        let mark = |role, at: Place, words: &str| {
            if at.side == Side::Src { &src } else { &tgt }.as_ref()?.mark(
                role,
                Span { start: at.start, end: at.end },
                words,
            )
        };
        let note = |role, note: &Note| mark(role, note.place.filter(|at| at.end > 0)?, &note.message);
        let mut marks = warnings.into_iter().filter_map(|warning| note(Role::Warning, warning)).collect_vec();
        let Some(example) = report.counterexample() else { return marks };
        marks.extend(example.labels.iter().enumerate().filter_map(|(index, label)| note(Role::of_label(index), label)));

        let inputs = example.inputs.iter().map(|input| format!("{} = {}", input.name, input.value)).join(", ");
        for (side, run) in [(Side::Src, &example.src), (Side::Tgt, &example.tgt)] {
            let Span { start, end } = report.pair.side(side).function.span;
            let header = (Place { side, start, end }, inputs.clone());
            let visits = run.steps.iter().into_group_map_by(|step| step.place.start);
            let visits = visits.values().map(|steps| (steps[0].place, html::outcomes(steps)));
            let values = visits.chain([header]).sorted_by_key(|(at, _)| at.start);
            let values = values.map(|(at, words)| (at, words.lines().filter(|line| !line.is_empty()).join("; ")));
            marks.extend(
                values.filter(|(_, words)| !words.is_empty()).filter_map(|(at, words)| mark(Role::Value, at, &words)),
            );
        }
        marks
    }

    /// `None` for a text that `tv` has made, such as a fold at another width.
    fn showing<'s>(&'s self, source: &'s Source) -> Option<Shown<'s>> {
        // The output of a lit test is `NAME (CHECK)`.
        let pane = self.files.iter().position(|(name, _)| source.name.split(' ').next() == Some(name))?;
        let starts = codespan_reporting::files::line_starts(&source.text).collect();
        Some(Shown { pane, typed: &self.lines[pane], parsed: &source.text, starts })
    }
}

/// A parsed text beside the one in its editor.
struct Shown<'a> {
    pane: usize,
    typed: &'a [&'a str],
    parsed: &'a str,
    starts: Vec<usize>,
}

impl Shown<'_> {
    fn mark(&self, role: Role, span: Span, text: &str) -> Option<Mark> {
        let line = self.starts.partition_point(|&start| start <= span.start as usize);
        let start = self.starts[line - 1];
        let parsed = self.parsed[start..].split('\n').next()?;
        let column = |at: u32| {
            let before = parsed.get(..(at as usize).checked_sub(start)?.min(parsed.len()))?;
            Some(before.encode_utf16().count())
        };
        let is_as_typed = *self.typed.get(line - 1)? == parsed;
        let columns = column(span.start).zip(column(span.end)).filter(|_| is_as_typed).map(Into::into);
        Some(Mark { role, pane: self.pane, line, columns, text: text.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_as_the_editor_does() {
        let texts = ["define i8 @\"\u{1f980}\u{e9}\"() { ret i8 %gone }".to_string()];
        let error = tv_parser::parse_module("pair.ll", &texts[0]).unwrap_err();
        let [from, to] = Panes::of(&texts).of_error(&error)[0].columns.unwrap();
        assert_eq!(String::from_utf16_lossy(&texts[0].encode_utf16().collect_vec()[from..to]), "%gone");
    }
}
