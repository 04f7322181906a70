//! The pairs that one or two texts ask to have checked.

use std::time::Instant;

use tv_engine::{Config, Verdict};
use tv_parser::ir::Module;

use super::widths::with_narrower;
use crate::error::Result;
use crate::pair::{Pair, Pairing, Selection, contents, definitions};
use crate::report::FunctionReport;
use crate::{lit, release};

#[derive(Clone)]
pub(crate) struct Task {
    pub pair: Pair,
    /// What made the target, where that is known.
    pub pass: Option<String>,
    /// It is the second direction of `--bidirectional`.
    pub reversed: bool,
    /// How far the `CHECK` lines give the target, if it was rebuilt from them.
    pub lines: Option<lit::Lines>,
}

#[derive(Default)]
pub(crate) struct Tasks {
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

    /// The same, with what holds of the pair in the other release of LLVM, and at narrower widths after a timeout.
    pub fn completed(self, report: FunctionReport, config: &Config) -> FunctionReport {
        let (start, before) = (Instant::now(), report.stats.total);
        let mut report = with_narrower(release::with_dependence(report, config), config);
        report.stats.total = before + start.elapsed();
        self.labelled(report)
    }

    /// What a report on it is headed by.
    pub fn title(&self) -> String {
        self.clone().labelled(FunctionReport::new(self.pair.clone(), Verdict::Proved)).title()
    }
}

impl Tasks {
    /// Of a lone module: a lit test, or one with `@src` and `@tgt`.
    pub fn within(module: &Module, selection: &Selection) -> Result<Tasks> {
        let mut all = Tasks::default();
        if lit::is_test(&module.source.text) && !selection.names_a_pair() {
            all.add_test(lit::Test::read(&module.source.name, &module.source.text, selection)?);
        } else {
            all.add(Pairing::within(module, selection)?);
        }
        Ok(all)
    }

    pub fn across(src: &Module, tgt: &Module, selection: &Selection) -> Result<Tasks> {
        let mut all = Tasks::default();
        all.add(Pairing::across(src, tgt, selection)?);
        Ok(all)
    }

    /// A module that holds its own pair stands alone. Any other is a source, and the next is its target.
    pub fn of_several(modules: &[Module], selection: &Selection) -> Result<Tasks> {
        let mut all = Tasks::default();
        let mut modules = modules.iter().filter(|module| definitions(module).next().is_some());
        while let Some(module) = modules.next() {
            if Pairing::within(module, &Selection::default()).is_ok() {
                all.add(Pairing::within(module, selection)?);
            } else if let Some(target) = modules.next() {
                all.add(Pairing::across(module, target, selection)?);
            } else {
                all.gaps.push(format!("the last piece of IR has no counterpart: {}", contents(module)));
            }
        }
        Ok(all)
    }

    /// Each task, followed by its other direction.
    pub fn both_ways(self) -> Tasks {
        let both_ways = |task: Task| {
            let back = Task { pair: task.pair.reversed(), reversed: true, ..task.clone() };
            let has_both_sides = task.pair.lacking().is_none();
            [task].into_iter().chain(has_both_sides.then_some(back))
        };
        Tasks { tasks: self.tasks.into_iter().flat_map(both_ways).collect(), ..self }
    }

    fn add(&mut self, pairing: Pairing) {
        self.tasks.extend(pairing.pairs.into_iter().map(|pair| Task::new(pair, None)));
        self.warnings.extend(pairing.warnings);
    }

    fn add_test(&mut self, test: lit::Test) {
        let task = |one: lit::Expectation| Task { lines: Some(one.lines), ..Task::new(one.pair, Some(one.pass)) };
        self.tasks.extend(test.expectations.into_iter().map(task));
        (self.warnings, self.gaps) = (test.warnings, test.skipped);
    }
}
