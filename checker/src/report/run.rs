//! The report of `tv run`. A place is shown in the C or C++ source if debug information leads there, else in the IR.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;
use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::{Note, Run, Side, TraceStep};
use tv_interpreter::{Fault, Place, Remark, Traced};
use tv_parser::SourceLine;
use tv_parser::ir::Module;

use super::origin::{Origin, is_program};
use super::text::{self, Buffer, printable};
use super::{Sources, counted, global_name};

const LARGEST_SOURCE: u64 = 1 << 24;
const SHOWN_CALLERS: usize = 16;

pub(crate) struct RunReport {
    /// The one that `trace` lies in.
    pub module: Arc<Module>,
    pub trace: Vec<Traced>,
    pub instructions: u64,
    pub ending: String,
    pub returned: Option<String>,
    pub events: Vec<String>,
    /// What the program wrote to standard output and to standard error, if that was kept.
    pub output: [String; 2],
    pub undefined: Option<Fault>,
    pub inexact: Option<Remark>,
    /// An answer that was made up, and that the undefined behaviour may come from.
    pub guess: Option<Remark>,
}

impl RunReport {
    pub fn json(&self) -> Value {
        let mut object = super::json::run(&Sources::new(&self.module.source, &self.module.source), &self.run());
        let fault = |fault: &Fault| {
            let mut object = remark_json(&fault.what);
            object["related"] = fault.related.iter().map(remark_json).collect();
            object["callers"] = fault.callers.iter().take(SHOWN_CALLERS).map(place_json).collect();
            object
        };
        object["schema"] = super::json::SCHEMA.into();
        object["instructions"] = self.instructions.into();
        object["events"] = json!(self.events);
        [object["stdout"], object["stderr"]] = self.output.clone().map(Value::from);
        object["undefined"] = json!(self.undefined.as_ref().map(fault));
        object["guess"] = json!(self.guess.as_ref().map(remark_json));
        object["inexact"] = json!(self.inexact.as_ref().map(remark_json));
        object
    }

    /// The path and the events.
    pub fn path(&self, out: &mut Buffer) {
        let marked = self.undefined.iter().map(|fault| note(&fault.what)).collect_vec();
        match self.trace.len() as u64 {
            all if all == self.instructions => text::heading(out, "Path"),
            first => text::heading(out, &format!("Path (the first {first} of {} steps)", self.instructions)),
        }
        text::path(out, &Sources::new(&self.module.source, &self.module.source), &self.run(), &marked);
        if !self.events.is_empty() {
            text::heading(out, "\nEvents");
            self.events.iter().for_each(|event| text::line(out, &format!("  {event}")));
        }
    }

    fn run(&self) -> Run {
        let step = |traced: &Traced| {
            let (inst, block) = traced.place.inst.as_ref()?;
            Some(TraceStep {
                callee: None,
                block: block.to_string(),
                place: span(&traced.place),
                name: inst.result.map(|id| tv_parser::spelled('%', &traced.place.function.values[id.0 as usize])),
                value: traced.value.clone(),
                effect: (!traced.effects.is_empty()).then(|| traced.effects.join(", ")),
            })
        };
        Run {
            steps: self.trace.iter().filter_map(step).collect(),
            ending: self.ending.clone(),
            returned: self.returned.clone(),
        }
    }
}

fn span(place: &Place) -> tv_engine::Place {
    let span = place.inst.as_ref().map_or(place.function.span, |(inst, _)| inst.span);
    tv_engine::Place { side: Side::Src, start: span.start, end: span.end }
}

fn note(remark: &Remark) -> Note {
    Note { message: remark.message.clone(), place: remark.place.as_ref().map(span) }
}

pub(crate) fn remark_json(remark: &Remark) -> Value {
    json!({ "message": remark.message, "place": remark.place.as_ref().map(place_json) })
}

fn place_json(place: &Place) -> Value {
    let sources = Sources::new(&place.module.source, &place.module.source);
    let mut object =
        super::json::note(&sources, &Note { message: String::new(), place: Some(span(place)) })["place"].take();
    object["function"] = json!(*place.function.name);
    object["source"] = json!(place.source_line().map(|line| Origin(line).to_json()));
    object
}

/// Undefined behaviour, with all the places that bear on it.
pub(crate) fn fault(out: &mut Buffer, fault: &Fault) {
    let mut texts = Texts::default();
    let mut diagnostic =
        Diagnostic::error().with_message(printable(&format!("undefined behaviour: {}", fault.what.message)));
    let function = |place: &Place| format!("in {}", global_name(&place.function.name));
    diagnostic
        .labels
        .extend(fault.what.place.iter().filter_map(|at| texts.label(LabelStyle::Primary, at, &function(at))));
    for Remark { message, place } in &fault.related {
        diagnostic.labels.extend(place.iter().filter_map(|place| texts.label(LabelStyle::Secondary, place, message)));
        let in_source = place.iter().filter(|place| place.source_line().is_some());
        diagnostic.notes.extend(in_source.map(|place| printable(&format!("{}: {message}", position(place)))));
    }
    let caller = |place: &Place| printable(&format!("{}: called {}", position(place), function(place)));
    diagnostic.notes.extend(fault.callers.iter().take(SHOWN_CALLERS).map(caller));
    if let Some(more @ 1..) = fault.callers.len().checked_sub(SHOWN_CALLERS) {
        diagnostic.notes.push(format!("and {}", counted(more, "further caller")));
    }
    texts.emit(out, &diagnostic);
}

/// A remark as the title of a diagnostic that marks its place.
pub(crate) fn remark(out: &mut Buffer, severity: Diagnostic<usize>, remark: &Remark) {
    let mut texts = Texts::default();
    let labels = remark.place.iter().filter_map(|place| texts.label(LabelStyle::Primary, place, "")).collect();
    texts.emit(out, &severity.with_message(printable(&remark.message)).with_labels(labels));
}

/// `f.c:3:7`.
fn position(place: &Place) -> String {
    match place.source_line() {
        Some(line) => Origin(line).to_string(),
        None => {
            let source = &place.module.source;
            let before = source.text.get(..span(place).start as usize).unwrap_or_default();
            format!("{}:{}", source.name, before.matches('\n').count() + 1)
        }
    }
}

/// The files that one diagnostic quotes.
#[derive(Default)]
struct Texts {
    files: SimpleFiles<String, String>,
    names: Vec<(String, bool)>,
}

impl Texts {
    fn label(&mut self, style: LabelStyle, place: &Place, message: &str) -> Option<Label<usize>> {
        let line = place.source_line();
        if let Some((id, range)) = line.as_ref().and_then(|line| self.in_source(line)) {
            return Some(Label::new(style, id, range).with_message(printable(message)));
        }
        let (source, span) = (&place.module.source, span(place));
        let range = span.start as usize..span.end as usize;
        source.text.get(range.clone())?;
        let id = self.file(&source.name, false, || Some(source.text.clone()))?;
        let message = if line.is_some() { format!("{message} ({})", position(place)) } else { message.into() };
        Some(Label::new(style, id, range).with_message(printable(&message)))
    }

    /// The word or the sign at the column, or else the whole line.
    fn in_source(&mut self, at: &SourceLine) -> Option<(usize, Range<usize>)> {
        let path = at.directory.join(&at.file);
        let is_readable = || {
            is_program(&path)
                && std::fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE)
        };
        let id = self
            .file(&Origin(at.clone()).file(), true, || is_readable().then(|| std::fs::read_to_string(&path).ok())?)?;
        let line = self.files.line_range(id, at.line - 1).ok()?;
        let start = line.start + at.column.saturating_sub(1);
        let rest = self.files.source(id).ok()?.get(start..line.end)?.trim_end();
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        Some((id, start..start + if at.column == 0 { rest.len() } else { word.max(rest.chars().next()?.len_utf8()) }))
    }

    fn file(&mut self, name: &str, is_source: bool, text: impl FnOnce() -> Option<String>) -> Option<usize> {
        let key = (name.to_owned(), is_source);
        if !self.names.contains(&key) {
            // Offsets must stay as they are, and the text must not steer the terminal.
            let is_harmless = |c: char| !c.is_control() || matches!(c, '\n' | '\t' | '\r');
            let harmless = |c: char| {
                std::iter::repeat_n(if is_harmless(c) { c } else { '?' }, if is_harmless(c) { 1 } else { c.len_utf8() })
            };
            self.files.add(printable(name), text()?.chars().flat_map(harmless).collect());
            self.names.push(key.clone());
        }
        self.names.iter().position(|known| *known == key)
    }

    fn emit(&self, out: &mut Buffer, diagnostic: &Diagnostic<usize>) {
        let _ = term::emit_to_write_style(out, &term::Config::default(), &self.files, diagnostic);
    }
}
