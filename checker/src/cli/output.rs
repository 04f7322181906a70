//! Where the verdicts of a command go: the terminal or one JSON object, and the files that flags ask for.

use serde_json::Value;
use tv_engine::Verdict;

use super::flags::Flags;
use super::{Status, console, files};
use crate::error::Result;
use crate::report::{FunctionReport, Tally, counted, json, text};

pub(super) struct Output<'a> {
    flags: &'a Flags,
    pub tally: Tally,
    functions: Vec<Value>,
    warnings: Vec<String>,
}

impl<'a> Output<'a> {
    /// Fails before any work is done if an output cannot be written.
    pub fn new(flags: &'a Flags) -> Result<Output<'a>> {
        for folder in [&flags.output.emit_litmus, &flags.check.emit_smt].into_iter().flatten() {
            files::claim_folder(folder, flags.output.force)?;
        }
        Ok(Output { flags, tally: Tally::default(), functions: Vec::new(), warnings: Vec::new() })
    }

    pub fn warn(&mut self, message: String) {
        if !self.flags.output.quiet {
            console::warn(&message);
        }
        self.warnings.push(message);
    }

    /// Counts a verdict and shows it.
    pub fn show(&mut self, report: &FunctionReport) -> Result<()> {
        self.record(report)?;
        let output = &self.flags.output;
        let passes = match report.verdict {
            Verdict::Proved => true,
            Verdict::Bounded(_) => !output.require_proof,
            _ => false,
        };
        if output.json || (output.quiet && passes) {
            return Ok(());
        }
        console::print(|out| {
            if output.quiet {
                text::verdict(out, report)
            } else {
                text::function(out, report)
            }
            if output.stats {
                text::stats(out, &report.stats);
            }
        })
    }

    /// Counts a verdict, and puts it everywhere but on the terminal.
    pub fn record(&mut self, report: &FunctionReport) -> Result<()> {
        self.tally.add(report.verdict.name());
        if self.flags.output.json {
            self.functions.push(json::function(report));
        }
        if let (Some(folder), Some(example)) = (&self.flags.output.emit_litmus, report.counterexample()) {
            for (name, test) in &example.litmus {
                let name = format!("{}.{}", self.finding_name(report), files::safe_name(name));
                files::write(&folder.join(name), test)?;
            }
        }
        Ok(())
    }

    /// A file name for the latest refutation that no other has.
    fn finding_name(&self, report: &FunctionReport) -> String {
        format!("{}-{}", self.tally.count("refuted"), files::safe_name(&report.name))
    }

    /// Prints the totals, or the JSON object.
    pub fn finish(self) -> Result<Status> {
        if self.flags.output.json {
            console::print_json(&json::document(self.functions, &self.warnings))?;
        } else if self.tally.total() > 1 && !self.flags.output.quiet {
            let totals = format!("{}: {}", counted(self.tally.total(), "pair"), self.tally);
            console::print(|out| text::heading(out, &totals))?;
        }
        Ok(Status::of(&self.tally, self.flags))
    }
}
