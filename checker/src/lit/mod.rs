//! Lit tests of `opt` as pairs: each function of the input, with the output that its `CHECK` lines expect.
//!
//! `update_test_checks.py` writes every line of a function's output as a pattern, so the output can be rebuilt without
//! running `opt`. It is rebuilt in place, each line where its pattern stood, so that reports point into the test.
//! What the patterns do not spell out is a [`Gap`], and a verdict that a gap could overturn is not given.

mod directive;
mod function;
mod output;
mod pattern;
mod runs;

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use tv_engine::{Note, ReasonCode, Verdict};
use tv_parser::ir::Type;

use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::pair::{Pair, Selection, Subject, definitions};
use crate::report::{FunctionReport, global_name};
pub(crate) use runs::commands;

/// One function under one prefix.
pub(crate) struct Expectation {
    pub pair: Pair,
    /// The passes and the prefix: `instcombine (CHECK)`.
    pub pass: String,
    pub lines: Lines,
}

/// What a function's lines leave out, or else why they are no whole function. Then its pair has the input on both sides.
#[derive(Clone)]
pub(crate) struct Lines(Result<Vec<Gap>, String>);

/// Something of the output that the lines do not give.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Gap {
    what: String,
    /// It may be what makes the output wrong, as `!range` may.
    may_break: bool,
    /// It may be what makes the output right, as `strictfp` may.
    may_mend: bool,
}

#[derive(Default)]
pub(crate) struct Test {
    pub expectations: Vec<Expectation>,
    /// What is said of the whole file.
    pub warnings: Vec<String>,
    /// The `RUN` lines that could not be followed, and the functions that have no lines.
    pub skipped: Vec<String>,
}

/// Whether `text` is a test that `update_test_checks.py` wrote, or has checks and no pair of its own.
pub(crate) fn is_test(text: &str) -> bool {
    let has_pair = || text.lines().any(|line| line.starts_with("define") && line.contains("@tgt"));
    text.contains("FileCheck") && text.contains("-LABEL:") && (text.contains("update_test_checks.py") || !has_pair())
}

impl Test {
    /// `name` is what reports call `text`.
    pub fn read(name: &str, text: &str, selection: &Selection) -> Result<Test> {
        let (mut test, mut seen) = (Test::default(), HashSet::new());
        for run in runs::of(text) {
            match run {
                Ok(run) => test.add(name, text, &run, selection, &mut seen)?,
                Err(reason) => test.skipped.push(reason),
            }
        }
        let is_found = |name: &&String| test.expectations.iter().any(|one| one.pair.src.name() == *name);
        if let Some(missing) = selection.functions.iter().find(|name| !is_found(name)) {
            return Err(Error::new(format!("{name} has no CHECK lines for {}", global_name(missing))));
        }
        if test.expectations.is_empty() {
            let reasons = test.skipped.iter().take(3).map(|reason| format!("; {reason}")).join("");
            return Err(Error::new(format!("{name} has no CHECK lines that give the output of opt{reasons}")));
        }
        test.warnings = test.warnings.into_iter().unique().collect();
        Ok(test)
    }

    /// `seen` has the functions that earlier runs gave, each with its prefix and its output.
    fn add(
        &mut self,
        name: &str,
        text: &str,
        run: &runs::Run,
        selection: &Selection,
        seen: &mut HashSet<String>,
    ) -> Result<()> {
        let (text, lacks_layout) = run.retargeted(text);
        let input = Arc::new(tv_parser::parse_module(name, &text)?);
        let checks = directive::Checks::read(&text, &run.prefixes);
        let output = output::rebuild(&input, &checks)?;
        let (inputs, outputs) = (Catalogue::of(input.clone()), Catalogue::of(output.module));
        for function in definitions(&input).filter(|function| selection.includes(&function.name)) {
            let Some(block) = checks.block(&function.name) else {
                let (name, prefixes) = (global_name(&function.name), run.prefixes.join(" or "));
                self.skipped.push(format!("{name} has no {prefixes} lines, and is not checked"));
                continue;
            };
            let src = Subject::new(&inputs, function);
            let mut gaps = output.gaps[&*function.name].clone();
            let tgt = if gaps.is_ok() { Subject::look_up(&outputs, &function.name)? } else { src.clone() };
            // Runs that share a function's lines may differ in the target, or in what the lines refer to.
            if !seen.insert(format!("{} {} {}", block.prefix, function.name, tgt.standalone_text())) {
                continue;
            }
            let has_pointers =
                || function.insts().any(|inst| inst.op.access().is_some() || matches!(inst.ty.scalar(), Type::Ptr(_)));
            if let Ok(gaps) = &mut gaps
                && lacks_layout
                && has_pointers()
            {
                gaps.push(Gap { what: "the target's data layout".into(), may_break: true, may_mend: true });
            }
            if !block.shows_signature() {
                self.warnings.push("the CHECK lines leave out signatures, so only the bodies are checked".into());
            }
            self.expectations.push(Expectation {
                pair: Pair { src, tgt },
                pass: format!("{} ({})", run.passes, block.prefix),
                lines: Lines(gaps),
            });
        }
        Ok(())
    }
}

impl Lines {
    /// Cuts the verdict on the rebuilt pair back to what the lines bear out.
    pub fn qualify(&self, report: &mut FunctionReport) {
        let gaps = match &self.0 {
            Ok(gaps) => gaps,
            Err(reason) => {
                let note = Note { message: format!("its CHECK lines are no whole function: {reason}"), place: None };
                (report.verdict, report.reason_code) = (Verdict::Unsupported(note), Some(ReasonCode::Unsupported));
                return;
            }
        };
        let overturns = |gap: &Gap| match report.verdict {
            Verdict::Proved | Verdict::Bounded(_) => gap.may_break,
            Verdict::Refuted(_) => gap.may_mend,
            _ => false,
        };
        let left_out = format!("the CHECK lines leave out {}", gaps.iter().map(|gap| &gap.what).join(", "));
        if gaps.iter().any(overturns) {
            let rest = report.counterexample().map_or(format!("the rest is {}", report.verdict.name()), |example| {
                format!("without that, {}", example.cause)
            });
            (report.verdict, report.reason_code) =
                (Verdict::Unknown(format!("{left_out}; {rest}")), Some(ReasonCode::LeftOut));
        } else if !gaps.is_empty() {
            report.warnings.push(Note { message: left_out, place: None });
        }
    }
}
