//! The pairs that one or two files ask to have checked.

use std::path::PathBuf;

use tv_parser::Document;
use tv_parser::ir::Module;

use super::flags::Flags;
use super::input::{self, is_stdin};
use super::llvm::{Coverage, Event, Interprocedural, SavedDump};
use crate::error::{Error, Result};
use crate::lit;
use crate::pair::{Pair, Pairing, Selection, contents, definitions};
use crate::report::FunctionReport;

#[derive(clap::Args)]
pub(super) struct PairFiles {
    /// The original (.ll, .ir, .mir or .bc; `-` is standard input). Alone: a file with @src and @tgt, a lit test, or a dump of opt
    #[arg(value_name = "SRC")]
    pub src: Option<PathBuf>,
    /// The rewritten version
    #[arg(value_name = "TGT")]
    pub tgt: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Task {
    pub pair: Pair,
    /// What made the target, where that is known.
    pub pass: Option<String>,
    /// It is the second direction of `--bidirectional`.
    pub reversed: bool,
    /// How far the `CHECK` lines give the target, if it was rebuilt from them.
    pub lines: Option<lit::Lines>,
}

#[derive(Default)]
pub(super) struct Tasks {
    pub tasks: Vec<Task>,
    pub warnings: Vec<String>,
    /// What cannot be checked, in words.
    pub gaps: Vec<String>,
}

impl Task {
    pub fn new(pair: Pair, pass: Option<String>) -> Task {
        Task { pair, pass, reversed: false, lines: None }
    }

    /// The report on its pair, with what the task knows beside.
    pub fn labelled(self, mut report: FunctionReport) -> FunctionReport {
        self.lines.iter().for_each(|lines| lines.qualify(&mut report));
        FunctionReport { pass: self.pass, reversed: self.reversed, ..report }
    }
}

impl PairFiles {
    /// The pairs that `flags` select from the files.
    pub fn tasks(&self, flags: &Flags) -> Result<Tasks> {
        let selection = flags.select.selection();
        let mut all = Tasks::default();
        match (&self.src, &self.tgt) {
            (None, _) => return Err(Error::new("no input file; see `tv --help`")),
            (Some(file), None) => match input::load_document(file)? {
                Document::Module(module) if lit::is_test(&module.source.text) && !selection.names_a_pair() => {
                    all.add_test(lit::Test::read(&module.source.name, &module.source.text, &selection)?);
                }
                Document::Module(module) => all.add(Pairing::within(&module, &selection)?),
                Document::Several(modules) => all.add_several(&modules, &selection)?,
                Document::Dump(text) => all.add_dump(SavedDump::read(&text, &selection)?)?,
            },
            (Some(src), Some(tgt)) if is_stdin(src) && is_stdin(tgt) => {
                return Err(Error::new("only one side can come from standard input"));
            }
            (Some(src), Some(tgt)) => {
                let src = input::load(src)?;
                // Standard input has no extension to tell its language by, so it shares the other side's.
                let stdin = if src.source.name.ends_with(".mir") { "<stdin>.mir" } else { "<stdin>" };
                all.add(Pairing::across(&src, &input::load_as(tgt, stdin)?, &selection)?);
            }
        }
        if flags.select.bidirectional {
            let both_ways = |task: Task| {
                let back = Task { pair: task.pair.reversed(), reversed: true, ..task.clone() };
                let has_both_sides = task.pair.lacking().is_none();
                [task].into_iter().chain(has_both_sides.then_some(back))
            };
            all.tasks = all.tasks.into_iter().flat_map(both_ways).collect();
        }
        Ok(all)
    }
}

impl Tasks {
    fn add(&mut self, pairing: Pairing) {
        self.tasks.extend(pairing.pairs.into_iter().map(|pair| Task::new(pair, None)));
        self.warnings.extend(pairing.warnings);
    }

    /// A module that holds its own pair stands alone. Any other is a source, and the next is its target.
    fn add_several(&mut self, modules: &[Module], selection: &Selection) -> Result<()> {
        let mut modules = modules.iter().filter(|module| definitions(module).next().is_some());
        while let Some(module) = modules.next() {
            if Pairing::within(module, &Selection::default()).is_ok() {
                self.add(Pairing::within(module, selection)?);
            } else if let Some(target) = modules.next() {
                self.add(Pairing::across(module, target, selection)?);
            } else {
                self.gaps.push(format!("the last piece of IR has no counterpart: {}", contents(module)));
            }
        }
        Ok(())
    }

    fn add_test(&mut self, test: lit::Test) {
        let task = |one: lit::Expectation| Task { lines: Some(one.lines), ..Task::new(one.pair, Some(one.pass)) };
        self.tasks.extend(test.expectations.into_iter().map(task));
        (self.warnings, self.gaps) = (test.warnings, test.skipped);
    }

    fn add_dump(&mut self, dump: SavedDump) -> Result<()> {
        if dump.changes.is_empty() && dump.gaps.is_empty() {
            let advice = "-print-before-all shows the input of the first pass";
            return Err(Error::new(format!("no pair to compare: no function changes between the dumps; {advice}")));
        }
        let mut coverage = Coverage::new(Interprocedural::default());
        let changes = dump.changes.into_iter().filter_map(|change| coverage.admit(Event::Change(change)));
        self.tasks.extend(changes.map(|change| Task::new(change.pair, Some(change.pass))));
        self.gaps = dump.gaps;
        self.gaps.extend(coverage.skipped_in_words().map(|changes| format!("not checked: {changes}")));
        Ok(())
    }
}
