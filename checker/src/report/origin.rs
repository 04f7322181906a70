//! From a place in the IR to the line of C, C++ or Rust that it was compiled from.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use itertools::Itertools;
use serde_json::{Value, json};
use tv_engine::{Note, Place, Side};
use tv_parser::SourceLine;

use super::{FunctionReport, Sources};
use crate::pair::{Pair, Subject};

/// Debug information may name any file, and only a program's text is quoted.
const PROGRAMS: &str = "c cc cp cpp cxx c++ C h hh hpp hxx inc inl ipp tcc def cl cu cuh hip m rs";

pub(super) fn is_program(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| PROGRAMS.split(' ').any(|known| extension == known)) && path.is_file()
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin(pub(super) SourceLine);

impl Origin {
    pub fn of_function(subject: &Subject) -> Option<Origin> {
        subject.module.source_line(&subject.function.metadata).map(Origin)
    }

    /// An instruction that a pass has made may have no line. It then gets that of its namesake on the other side.
    pub fn of_place(pair: &Pair, place: Place) -> Option<Origin> {
        let subject = pair.side(place.side);
        let functions = subject.module.functions.iter();
        let mut insts = functions.flat_map(|function| function.insts().map(move |inst| (function, inst)));
        let (function, inst) = insts.find(|(_, inst)| inst.span.range().contains(&(place.start as usize)))?;
        let namesake = || {
            let (name, src) = (&function.values[inst.result?.0 as usize], &pair.src.function);
            let is_named = function.name == pair.tgt.function.name && name.parse::<u32>().is_err();
            let old =
                src.insts().find(|old| is_named && old.result.is_some_and(|id| src.values[id.0 as usize] == *name));
            pair.src.module.source_line(&old?.metadata)
        };
        subject.module.source_line(&inst.metadata).or_else(namesake).map(Origin)
    }

    /// The lines that a refutation marks, each with what it says there. Those that the rewrite changed come first.
    pub fn of_labels(report: &FunctionReport) -> Vec<(Origin, &Note)> {
        let (pair, sources) = (&report.pair, Sources::of(&report.pair));
        let code = |place: Place| Some(sources.instruction(place)?.split(", !").next()?.to_string());
        let is_unchanged = |place: Place| {
            let (side, text) = (if place.side == Side::Src { Side::Tgt } else { Side::Src }, code(place));
            let mut others = pair.side(side).function.insts();
            others.any(|inst| code(Place { side, start: inst.span.start, end: inst.span.end }) == text)
        };
        let labels = report.counterexample().map_or(&[][..], |example| &example.labels);
        let placed =
            labels.iter().filter_map(|label| Some((label.place?, Origin::of_place(pair, label.place?)?, label)));
        let in_order = placed.sorted_by_cached_key(|(at, ..)| (is_unchanged(*at), at.side == Side::Src, at.start));
        in_order.map(|(_, origin, label)| (origin, label)).unique_by(|(origin, _)| origin.to_string()).collect()
    }

    /// The text of the line and the offset of the column in it, if the file is at hand.
    pub fn text(&self) -> Option<(String, usize)> {
        const LONGEST_FILE: u64 = 64 << 20;
        let path = self.0.directory.join(&self.0.file);
        let file = std::fs::File::open(Some(path).filter(|path| is_program(path))?).ok()?.take(LONGEST_FILE);
        let line = BufReader::new(file).split(b'\n').nth(self.0.line - 1)?.ok()?;
        let (before, after) = line.split_at(self.0.column.saturating_sub(1).min(line.len()));
        let [before, after] = [before, after].map(|part| String::from_utf8_lossy(part).replace('\t', " "));
        Some((format!("{}{}", before.trim_start(), after.trim_end()), before.trim_start().chars().count()))
    }

    pub fn to_json(&self) -> Value {
        json!({ "file": self.file(), "line": self.0.line, "column": self.0.column })
    }

    /// Relative to the current folder, if it lies within.
    pub(super) fn file(&self) -> String {
        let whole = self.0.directory.join(&self.0.file);
        let whole = whole.canonicalize().unwrap_or_else(|_| self.0.file.clone());
        let within = std::env::current_dir().ok().and_then(|here| whole.strip_prefix(here).ok());
        within.unwrap_or(&whole).to_string_lossy().into_owned()
    }
}

/// `app.c:8:15`.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file(), self.0.line)?;
        if self.0.column > 0 { write!(f, ":{}", self.0.column) } else { Ok(()) }
    }
}
