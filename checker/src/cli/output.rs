//! Where the verdicts of a command go: the terminal or one JSON object, and the files that flags ask for.

use serde_json::Value;

use super::bundle::{self, Producer};
use super::flags::Flags;
use super::functions::Functions;
use super::progress::Progress;
use super::summary::Summary;
use super::{Status, console, files, interrupt};
use crate::error::{Error, Result};
use crate::report::html::Page;
use crate::report::{FunctionReport, Tally, counted, json, text};

pub(super) struct Output<'a> {
    flags: &'a Flags,
    pub tally: Tally,
    summary: Option<Summary>,
    page: Page,
    /// The steps of a pipeline, for the table at its end.
    pub functions: Functions,
    progress: Progress,
    /// For `--json`.
    results: Vec<Value>,
    warnings: Vec<String>,
    /// Inputs that could not be checked.
    errors: Vec<String>,
    /// Some of the work was not done, so no status may say that all is well.
    is_incomplete: bool,
    conclusions: Vec<String>,
    /// The refutations that are not plain, which are printed last.
    exotic: Vec<FunctionReport>,
    fields: Vec<(&'static str, Value)>,
}

impl<'a> Output<'a> {
    /// Fails before any work is done if an output cannot be written.
    pub fn new(flags: &'a Flags) -> Result<Output<'a>> {
        let output = &flags.output;
        output.html.iter().try_for_each(|file| files::claim_file(file, output.force))?;
        for folder in [&output.report, &output.emit_litmus, &flags.check.emit_smt].into_iter().flatten() {
            files::claim_folder(folder, output.force)?;
        }
        Ok(Output {
            flags,
            tally: Tally::default(),
            summary: None,
            page: Page::default(),
            functions: Functions::default(),
            progress: Progress::start(),
            results: Vec::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            is_incomplete: false,
            exotic: Vec::new(),
            conclusions: Vec::new(),
            fields: Vec::new(),
        })
    }

    /// For a long run: it ends with totals by pass and by reason.
    pub fn with_summary(self) -> Output<'a> {
        Output { summary: Some(Summary::default()), ..self }
    }

    /// Prints a verdict and records it.
    pub fn show(&mut self, report: &FunctionReport) -> Result<()> {
        self.print(report).and_then(|()| self.record(report, None))
    }

    /// Prints a verdict, unless the flags ask for JSON or for quiet. A refutation that is not plain waits until the end.
    pub fn print(&mut self, report: &FunctionReport) -> Result<()> {
        if report.is_exotic() && !self.flags.output.json {
            self.exotic.push(report.clone());
            return Ok(());
        }
        self.print_now(report)
    }

    fn print_now(&self, report: &FunctionReport) -> Result<()> {
        let output = &self.flags.output;
        if output.json || (output.quiet && self.passes(report.verdict.name())) {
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

    /// Counts a verdict, and puts it everywhere but on the terminal. A bug report reruns `producer` as it reduces.
    pub fn record(&mut self, report: &FunctionReport, producer: Option<&dyn Producer>) -> Result<()> {
        let output = &self.flags.output;
        self.count(report.pass.as_deref(), report.verdict.name(), &report.group());
        if output.json {
            self.results.push(json::function(report));
        }
        if output.html.is_some() {
            self.page.add(report);
        }
        let Some(example) = report.counterexample() else { return Ok(()) };
        let name = format!("{}-{}", self.tally.count("refuted"), files::safe_name(&report.name));
        if let Some(folder) = &output.emit_litmus {
            for (test_name, test) in &example.litmus {
                files::write(&folder.join(format!("{name}.{}", files::safe_name(test_name))), test)?;
            }
        }
        if let Some(folder) = output.report.as_ref().map(|folder| folder.join(name)) {
            let remark = bundle::write(&folder, report, producer, self.flags)?.map(|remark| format!(" ({remark})"));
            self.conclude(format!("Bug report: {}{}", folder.join("issue.md").display(), remark.unwrap_or_default()));
        }
        Ok(())
    }

    /// Counts a function that an earlier run checked, given as `--json` gives it.
    pub fn recall(&mut self, title: &str, function: &Value) -> Result<()> {
        let [verdict, reason] = ["verdict", "reason"].map(|field| function[field].as_str().unwrap_or_default());
        let code = function["reason_code"].as_str().filter(|_| verdict == "unknown");
        self.count(function["pass"].as_str(), verdict, code.unwrap_or(reason));
        if self.flags.output.json {
            self.results.push(function.clone());
        } else if verdict == "refuted" {
            console::print(|out| text::line(out, &format!("{title}: {verdict} ({reason})")))?;
        }
        Ok(())
    }

    /// Counts a verdict, and keeps nothing else of it.
    pub fn count(&mut self, pass: Option<&str>, verdict: &str, group: &str) {
        self.tally.add(verdict);
        self.summary.iter_mut().for_each(|summary| summary.add(pass, verdict, group));
    }

    /// Whether a verdict allows exit status 0.
    pub fn passes(&self, verdict: &str) -> bool {
        verdict == "proved" || (verdict == "bounded" && !self.flags.output.require_proof)
    }

    pub fn warn(&mut self, message: String) {
        if !self.flags.output.quiet {
            console::warn(&message);
        }
        self.warnings.push(message);
    }

    /// Warns that some of the work was not done.
    pub fn incomplete(&mut self, message: String) {
        self.is_incomplete = true;
        self.warn(message);
    }

    /// Reports an input that could not be checked. The run goes on with the others.
    pub fn fail(&mut self, input: &str, error: &Error) {
        console::eprint(|out| {
            text::error(out, error);
            if !error.to_string().contains(input) {
                text::line(out, &format!("  while checking {input}"));
            }
        });
        self.errors.push(if input.is_empty() {
            error.message().into()
        } else {
            format!("{input}: {}", error.message())
        });
    }

    pub fn has_failed(&self) -> bool {
        !self.errors.is_empty()
    }

    /// On a terminal, shows what share of the work is done, and which input is at hand.
    pub fn progress(&self, share: f64, current: &str) {
        console::status(&format!("{}  {}  {current}", self.progress.at(share), self.tally));
    }

    /// Puts a step that is not checked on the page.
    pub fn skip(&mut self, report: &FunctionReport) {
        if self.flags.output.html.is_some() {
            self.page.skip(report);
        }
    }

    /// Adds a line to the end of the text.
    pub fn conclude(&mut self, line: String) {
        self.conclusions.push(line);
    }

    /// Adds a field to the JSON object.
    pub fn add_field(&mut self, name: &'static str, value: Value) {
        self.fields.push((name, value));
    }

    /// Writes the page, and prints the totals or the JSON object.
    pub fn finish(mut self) -> Result<Status> {
        self.exotic.iter().try_for_each(|report| self.print_now(report))?;
        if interrupt::requested() {
            self.incomplete("interrupted; these are the results so far".into());
        }
        // A query that could not be written has left its pair undecided.
        if let Some(folder) = self.flags.check.emit_smt.as_ref().filter(|_| self.tally.count("unknown") > 0) {
            files::require_writable(folder)?;
        }
        let (status, output) = (self.status(), &self.flags.output);
        if let Some(path) = &output.html {
            files::write(path, std::mem::take(&mut self.page).finish())?;
        }
        if output.json {
            let mut document = json::document(self.results, &self.warnings);
            self.fields.extend(self.summary.map(|summary| ("summary", summary.to_json())));
            self.fields.extend((!self.functions.is_empty()).then(|| ("by_function", self.functions.to_json())));
            self.fields.extend([("errors", self.errors.into()), ("complete", (!self.is_incomplete).into())]);
            self.fields.into_iter().for_each(|(name, value)| document[name] = value);
            console::print_json(&document)?;
        } else if !output.quiet {
            console::print(|out| {
                self.summary.iter().for_each(|summary| summary.render(out));
                if !self.functions.is_empty() {
                    self.functions.render(out);
                }
                if self.tally.total() > usize::from(self.summary.is_none()) {
                    text::heading(out, &format!("{}: {}", counted(self.tally.total(), "pair"), self.tally));
                }
                self.conclusions.iter().for_each(|line| text::line(out, line));
            })?;
        }
        Ok(status)
    }

    fn status(&self) -> Status {
        let any = |verdict: &&str| self.tally.count(verdict) > 0;
        if any(&"refuted") {
            Status::Refuted
        } else if self.has_failed() {
            Status::BadInput
        } else if self.is_incomplete
            || crate::report::VERDICTS.iter().any(|verdict| any(verdict) && !self.passes(verdict))
        {
            Status::Undecided
        } else {
            Status::Success
        }
    }
}
