//! Reports for the terminal. Only this module builds diagnostics.
//!
//! Everything is rendered into a buffer in memory, so nothing here can fail.

use std::io::{self, Write};
use std::time::Duration;

use codespan_reporting::diagnostic::{Diagnostic, LabelStyle};
use codespan_reporting::term;
pub(crate) use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::termcolor::{Color, ColorSpec, WriteColor};
use itertools::Itertools;
use tv_engine::{Assumptions, Counterexample, Failure, Note, Place, Run, Side, Stats, Verdict};

use super::origin::Origin;
use super::trace::{self, Row};
use super::{FunctionReport, Sources, counted, global_name};
use crate::error::{Cause, Error};

/// Values line up at this column at most; a longer instruction pushes only its own value along.
const VALUE_COLUMN: usize = 56;
const LONGEST_INSTRUCTION: usize = 110;
const MEMORY_ROWS: usize = 24;
/// More rows than this that are zero throughout are only counted.
const BLANK_ROWS: usize = 4;

/// What `render` writes, without colour.
pub(crate) fn plain(render: impl FnOnce(&mut Buffer)) -> String {
    let mut buffer = Buffer::no_color();
    render(&mut buffer);
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

pub(crate) fn line(out: &mut Buffer, text: &str) {
    let _ = writeln!(out, "{}", printable(text.trim_end()));
}

/// A name or a comment may hold any character, but must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Makes printable what codespan quotes from a file. Colours pass.
struct Printable<'a>(&'a mut Buffer);

impl Write for Printable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WriteColor for Printable<'_> {
    fn supports_color(&self) -> bool {
        self.0.supports_color()
    }

    fn set_color(&mut self, color: &ColorSpec) -> io::Result<()> {
        self.0.set_color(color)
    }

    fn reset(&mut self) -> io::Result<()> {
        self.0.reset()
    }
}

fn bold(out: &mut Buffer, color: Option<Color>, text: &str) {
    let _ = out.set_color(ColorSpec::new().set_bold(true).set_fg(color));
    let _ = write!(out, "{}", printable(text));
    let _ = out.reset();
}

pub(crate) fn heading(out: &mut Buffer, text: &str) {
    bold(out, None, text);
    line(out, "");
}

pub(crate) fn warning(out: &mut Buffer, message: &str) {
    bold(out, Some(Color::Yellow), "warning");
    line(out, &format!(": {message}"));
}

pub(crate) fn error(out: &mut Buffer, error: &Error) {
    let Cause::IllFormed(error) = &error.0 else {
        bold(out, Some(Color::Red), "error");
        return line(out, &format!(": {}", error.message()));
    };
    let note = |(span, message): &(tv_parser::ir::Span, String)| Note {
        message: message.clone(),
        place: Some(Place { side: Side::Src, start: span.start, end: span.end }),
    };
    let header = Diagnostic::error().with_message(&error.message).with_notes(error.notes.clone());
    diagnostic(out, &Sources::new(&error.source, &error.source), header, &error.labels.iter().map(note).collect_vec());
}

/// Shows `labels` in the source text, the first as the primary one. A label with no place becomes a note.
pub(crate) fn diagnostic(out: &mut Buffer, sources: &Sources, mut diagnostic: Diagnostic<usize>, labels: &[Note]) {
    for (index, note) in labels.iter().enumerate() {
        let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
        match note.place.and_then(|place| sources.label(style, place, &note.message)) {
            Some(label) => diagnostic.labels.push(label),
            None if note.message.is_empty() => {}
            None => diagnostic.notes.push(note.message.clone()),
        }
    }
    let _ = term::emit_to_write_style(&mut Printable(out), &term::Config::default(), sources, &diagnostic);
}

/// A note as the title of a diagnostic that marks its place.
pub(crate) fn located(out: &mut Buffer, sources: &Sources, severity: Diagnostic<usize>, note: &Note) {
    let mark = Note { message: String::new(), place: note.place };
    diagnostic(out, sources, severity.with_message(&note.message), &[mark]);
}

/// One line: `@f: bounded (up to 4 trips)`.
pub(crate) fn verdict(out: &mut Buffer, report: &FunctionReport) {
    verdict_word(out, report);
    let reason = report.reason();
    let needs = report
        .counterexample()
        .filter(|_| report.is_exotic())
        .map(|example| format!("needs {}", example.needs.iter().join(",")));
    let assumes = (report.assumes != Assumptions::NONE).then(|| format!("assuming {}", super::assumed(report.assumes)));
    let remarks = [reason].into_iter().filter(|reason| !reason.is_empty()).chain(needs).chain(assumes).join("; ");
    line(out, &if remarks.is_empty() { remarks } else { format!(" ({remarks})") });
}

fn verdict_word(out: &mut Buffer, report: &FunctionReport) {
    let color = match report.verdict {
        Verdict::Proved | Verdict::Bounded(_) => Color::Green,
        Verdict::Refuted(_) => Color::Red,
        Verdict::Unknown(_) | Verdict::Unsupported(_) => Color::Yellow,
    };
    let _ = write!(out, "{}: ", printable(&report.title()));
    bold(out, Some(color), report.verdict.name());
}

/// The verdict with all that explains it.
pub(crate) fn function(out: &mut Buffer, report: &FunctionReport) {
    let sources = std::cell::LazyCell::new(|| Sources::of(&report.pair));
    match &report.verdict {
        Verdict::Refuted(example) => {
            verdict_word(out, report);
            line(out, "\n");
            counterexample(out, report, &sources, example);
        }
        Verdict::Unsupported(note) if note.place.is_some() => {
            verdict_word(out, report);
            line(out, "");
            located(out, &sources, Diagnostic::note(), note);
        }
        _ => verdict(out, report),
    }
    for note in &report.warnings {
        match note.place {
            Some(_) => located(out, &sources, Diagnostic::warning(), note),
            None => warning(out, &note.message),
        }
    }
}

fn counterexample(out: &mut Buffer, report: &FunctionReport, sources: &Sources, example: &Counterexample) {
    diagnostic(out, sources, Diagnostic::error().with_message(&example.cause), &example.labels);
    origins(out, report);
    runs(out, report, sources, example, Detail::Steps);
}

/// The lines of the program that a refutation marks.
fn origins(out: &mut Buffer, report: &FunctionReport) {
    let origins = Origin::of_labels(report);
    if origins.is_empty() {
        return;
    }
    heading(out, "In the program");
    for (origin, label) in origins {
        line(out, &format!("  {origin}: {}", label.message));
        if let Some((text, column)) = origin.text().filter(|(_, column)| *column < LONGEST_INSTRUCTION) {
            line(out, &format!("      {}\n      {:column$}^", shortened(&text, LONGEST_INSTRUCTION), ""));
        }
    }
    line(out, "");
}

/// How much of a run is shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Steps,
    /// Only the steps that have a value, an effect or a mark.
    Values,
}

/// The inputs of a counterexample, and what each side does with them.
pub(crate) fn runs(
    out: &mut Buffer,
    report: &FunctionReport,
    sources: &Sources,
    example: &Counterexample,
    detail: Detail,
) {
    if !example.inputs.is_empty() || !example.memory.is_empty() {
        heading(out, "Inputs");
        for input in &example.inputs {
            line(out, &format!("  {} {} = {}", input.ty, input.name, input.value));
        }
        for allocation in &example.memory {
            line(out, &format!("  {}", trace::allocation(allocation)));
        }
        line(out, "");
    }
    for (role, subject, run) in [("Source", &report.pair.src, &example.src), ("Target", &report.pair.tgt, &example.tgt)]
    {
        if !run.steps.is_empty() || !run.ending.is_empty() {
            heading(out, &format!("{role} {}", global_name(subject.name())));
            steps(out, sources, run, &example.labels, detail);
            line(out, "");
        }
    }
    memory(out, example);
    for timeline in &example.timelines {
        heading(out, &timeline.title);
        table(out, &timeline.columns, &timeline.rows, " | ");
        line(out, "");
    }
    let notes = super::notes(example);
    for note in &notes {
        bold(out, Some(Color::Cyan), "note");
        line(out, &format!(": {note}"));
    }
    if !notes.is_empty() {
        line(out, "");
    }
}

/// Each step of a run beside its value, then how the run ends.
pub(crate) fn path(out: &mut Buffer, sources: &Sources, run: &Run, labels: &[Note]) {
    steps(out, sources, run, labels, Detail::Steps);
}

fn steps(out: &mut Buffer, sources: &Sources, run: &Run, labels: &[Note], detail: Detail) {
    let cells = |row: &Row| match row {
        Row::Block(step) => (format!("  {}", trace::block_heading(step)), String::new()),
        Row::Gap(count) => (format!("    ... {} ...", counted(*count, "step")), String::new()),
        Row::Step(step) => {
            let text = sources.instruction(step.place).or_else(|| step.name.clone()).unwrap_or_default();
            let mark = if labels.iter().any(|label| label.place == Some(step.place)) { '>' } else { ' ' };
            (
                format!("  {mark} {}{}", trace::indentation(step), shortened(&text, LONGEST_INSTRUCTION)),
                trace::outcome(step),
            )
        }
    };
    let is_shown = |row: &&Row| match row {
        Row::Step(step) if detail == Detail::Values => {
            !trace::outcome(step).is_empty() || labels.iter().any(|label| label.place == Some(step.place))
        }
        Row::Block(_) => detail == Detail::Steps,
        _ => true,
    };
    let rows = trace::rows(run, labels).iter().filter(is_shown).map(cells).collect_vec();
    let widths = rows.iter().filter(|(_, outcome)| !outcome.is_empty()).map(|(text, _)| text.chars().count());
    let width = widths.max().unwrap_or(0).min(VALUE_COLUMN);
    for (text, outcome) in rows {
        line(out, &if outcome.is_empty() { text } else { format!("{text:width$}  ; {outcome}") });
    }
    heading(out, &format!("  {}", run.ending));
}

pub(crate) fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_string(),
    }
}

fn memory(out: &mut Buffer, example: &Counterexample) {
    let mut rows = trace::memory_rows(&example.memory);
    if rows.is_empty() {
        return;
    }
    // The target has stopped early, so it is no fault that it has not made the source's later writes.
    if example.kind == Failure::UndefinedBehaviour {
        rows.iter_mut().filter_map(|row| row.last_mut()).for_each(String::clear);
    }
    let is_blank = |row: &Vec<String>| row[1..].iter().all(|cell| cell.chars().all(|c| matches!(c, '0' | ' ')));
    let blank = rows.iter().filter(|row| is_blank(row)).count();
    let blank = if blank > BLANK_ROWS { rows.extract_if(.., |row| is_blank(row)).count() } else { 0 };
    let total = rows.len();
    if total > MEMORY_ROWS {
        rows.sort_by_key(|row| row.last().is_some_and(String::is_empty));
        rows.truncate(MEMORY_ROWS);
    }
    heading(out, "Memory");
    if !rows.is_empty() {
        table(out, &trace::MEMORY_COLUMNS, &rows, "   ");
    }
    if blank > 0 {
        line(out, &format!("  ... {} that are 00 throughout ...", counted(blank, "row")));
    }
    if total > rows.len() {
        line(out, &format!("  ... {} ...", counted(total - rows.len(), "more row")));
    }
    line(out, "");
}

/// Left-aligned columns under their titles.
pub(crate) fn table(out: &mut Buffer, titles: &[impl AsRef<str>], rows: &[Vec<String>], separator: &str) {
    let titles = titles.iter().map(|title| title.as_ref().to_string()).collect_vec();
    let all = || std::iter::once(&titles).chain(rows);
    let width = |column: usize| all().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths = (0..titles.len()).filter_map(width).collect_vec();
    for row in all() {
        let mut cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:<0$}", width.min(200)));
        line(out, &format!("  {}", cells.join(separator)));
    }
}

pub(crate) fn stats(out: &mut Buffer, stats: &Stats) {
    let ms = |time: &Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
    let stages = stats.by_stage().iter().map(|(stage, time)| format!("{stage} {}", ms(time))).join(", ");
    let stages = if stages.is_empty() { stages } else { format!(": {stages}") };
    let stage = if stats.decided_by.is_empty() { "no stage" } else { &stats.decided_by };
    line(out, &format!("  decided by {stage} in {}{stages}", ms(&stats.total)));
}
