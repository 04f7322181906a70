//! Takes the results of a run in their order, and tells the terminal, the log and the cache.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::Args;
use super::cache::{Budget, Cache, UnitEntry};
use super::start::Start;
use super::steps::{Item, Setting};
use crate::cli::batch::log::{Key, Log, Record};
use crate::cli::flags::Flags;
use crate::cli::functions::line_of;
use crate::cli::llvm::{Change, Coverage, isolate_pass};
use crate::cli::output::Output;
use crate::cli::project::Input;
use crate::cli::{console, interrupt};
use crate::demangle::is_called;
use crate::error::{Error, Result};
use crate::report::{FunctionReport, counted, global_name, json};

/// About this many passes of `default<O2>` change a function.
const STEPS_EACH: usize = 12;

/// A step that has been looked at.
pub(super) struct Checked {
    pub report: FunctionReport,
    /// Of all that bears on its verdict. Empty if its worker was lost, so that it is not to be kept.
    pub digest: String,
    pub is_recalled: bool,
}

pub(super) struct Tracker<'a> {
    pub args: &'a Args,
    pub flags: &'a Flags,
    pub cache: &'a Cache,
    pub output: Output<'a>,
    pub inputs: &'a [&'a Input],
    pub log: Option<Log>,
    /// The records of the run that this one resumes.
    pub earlier: &'a BTreeMap<Key, Record>,
    pub state: State,
}

#[derive(Default)]
pub(super) struct State {
    /// The input at hand, and the bytes of those before it.
    input: usize,
    bytes_done: u64,
    bytes: u64,
    unit: Unit,
    /// For each input, how many records it has.
    pub records: BTreeMap<String, usize>,
    coverage: Coverage,
    /// The inputs of IR that define no function.
    empty: Vec<usize>,
    failed: HashSet<usize>,
    unoptimised: usize,
    /// A pass may add functions, so these need not be in any input.
    checked: HashSet<String>,
    first_wrong: Vec<Value>,
    undefined: Vec<Value>,
    warned: HashSet<String>,
    /// The steps from earlier runs, and how many of those are undecided.
    recalled: (usize, usize),
}

#[derive(Default)]
struct Unit {
    expected_steps: usize,
    start: Option<Start>,
    steps: Vec<Value>,
    is_damaged: bool,
}

impl Tracker<'_> {
    /// Takes an item that needed no check.
    pub fn item(&mut self, input: usize, item: Item) -> Result<()> {
        self.advance_to(input);
        let name = self.inputs[input].name.clone();
        match item {
            Item::Begun { functions, start } => {
                start.iter().for_each(|start| self.undefined(&name, start));
                self.state.unit = Unit { expected_steps: functions * STEPS_EACH, start, ..Unit::default() };
            }
            Item::Step(..) => self.state.unit.is_damaged = true,
            Item::Skipped(Change { pass, pair }) => {
                let reason = "an interprocedural pass is not checked".to_string();
                let verdict = tv_engine::Verdict::Unknown(reason.clone());
                let report =
                    FunctionReport { pass: Some(pass), file: Some(name), ..FunctionReport::new(pair, verdict) };
                self.output.skip(&report);
                let mut step = json::identity(&report);
                (step["verdict"], step["reason"]) = ("skipped".into(), reason.into());
                step["excused"] = true.into();
                self.step(step, String::new())?;
            }
            Item::Recalled(step) => self.recalled(step, String::new())?,
            Item::Ended { coverage, kept_as } => self.end_unit(coverage, kept_as)?,
            Item::Unoptimised => {
                self.state.unoptimised += 1;
                self.record(|record| record.excused("it is compiled without optimisation"))?;
            }
            Item::Warning(warning) if self.state.warned.insert(warning.clone()) => self.output.warn(warning),
            Item::Warning(_) => {}
            Item::Failed(_) if interrupt::requested() => self.state.unit.is_damaged = true,
            Item::Failed(error) => {
                self.state.unit.is_damaged = true;
                if self.state.failed.insert(input) {
                    self.output.fail(&name, &error);
                    self.record(|record| record.not_checked("error", &error.to_string()))?;
                }
            }
        }
        self.show_progress();
        Ok(())
    }

    /// Takes a step from the cache or the log.
    pub fn recalled(&mut self, step: Value, digest: String) -> Result<()> {
        if step["verdict"] != "skipped" {
            self.count_recalled(step["verdict"] == "proved");
            self.output.recall("", &step)?;
        }
        self.step(step, digest)
    }

    pub fn checked(&mut self, setting: &Setting, Checked { report, digest, is_recalled }: Checked) -> Result<()> {
        let step = json::function(&report);
        self.state.unit.is_damaged |= digest.is_empty();
        if is_recalled {
            self.count_recalled(step["verdict"] == "proved" || step["verdict"] == "refuted");
        }
        self.step(step.clone(), digest)?;
        if report.counterexample().is_none() {
            self.output.record(&report, None)?;
        } else {
            let is_known = |known: &Value| known["file"] == step["file"] && known["name"] == step["name"];
            if !self.state.first_wrong.iter().any(is_known) {
                let [file, name, demangled, pass] = ["file", "name", "demangled", "pass"].map(|field| &step[field]);
                let source = &step["counterexample"]["source"];
                let entry =
                    json!({ "file": file, "name": name, "demangled": demangled, "pass": pass, "source": source });
                self.state.first_wrong.push(entry);
            }
            self.output.print(&report)?;
            console::status("looking for the single pass");
            let single =
                self.flags.output.report.as_ref().and_then(|_| isolate_pass(&setting.filter, &report, &setting.check));
            self.output.record(&report, single.as_ref().map(|filter| filter as _))?;
        }
        self.show_progress();
        Ok(())
    }

    fn count_recalled(&mut self, is_decided: bool) {
        self.state.recalled.0 += 1;
        self.state.recalled.1 += usize::from(!is_decided);
    }

    fn step(&mut self, step: Value, digest: String) -> Result<()> {
        self.state.checked.extend(step["name"].as_str().map(String::from));
        self.output.functions.add(&step);
        self.record(|record| Record { digest, ..record.checked(step.clone()) })?;
        self.state.unit.steps.push(if self.cache.is_on() { step } else { Value::Null });
        Ok(())
    }

    /// Adds a line to the log, for the input at hand.
    fn record(&mut self, fill: impl FnOnce(Record) -> Record) -> Result<()> {
        let Some(log) = &mut self.log else { return Ok(()) };
        let name = &self.inputs[self.state.input].name;
        let count = self.state.records.entry(name.clone()).or_default();
        let record = fill(Record::new(name, *count));
        *count += 1;
        if self.earlier.get(&record.key()) == Some(&record) { Ok(()) } else { log.add(&record) }
    }

    fn undefined(&mut self, file: &str, start: &Start) {
        let place = line_of(&start.source).unwrap_or_else(|| file.into());
        self.output.warn(format!("{place}: `main` has undefined behaviour before any pass has run: {}", start.message));
        self.state.undefined.push(json!({ "file": file, "message": start.message, "source": start.source }));
    }

    fn end_unit(&mut self, coverage: Coverage, kept_as: Option<(String, String)>) -> Result<()> {
        let Unit { start, steps, is_damaged, .. } = std::mem::take(&mut self.state.unit);
        if let Some(gap) = coverage.optnone_in_words() {
            self.record(|record| record.not_checked("skipped", &gap))?;
        }
        // A program may well have a source file with only data.
        let is_all_wanted = self.flags.select.function.is_empty() && !is_damaged && !interrupt::requested();
        if coverage.functions.is_empty() && is_all_wanted {
            self.state.empty.push(self.state.input);
        }
        if is_all_wanted && coverage.optnone_in_words().is_none() {
            self.output.functions.connect(&self.inputs[self.state.input].name, &coverage.leads_to);
        }
        self.state.coverage.absorb(coverage.clone());
        if let Some((key, output)) = kept_as.filter(|_| !is_damaged && !interrupt::requested()) {
            self.cache
                .keep_unit(&key, &UnitEntry { budget: Budget::of(&self.flags.check), output, coverage, start, steps });
        }
        Ok(())
    }

    pub fn advance_to(&mut self, input: usize) {
        let bytes = |inputs: &[&Input]| inputs.iter().map(|input| input.bytes + 1).sum::<u64>();
        if self.state.bytes == 0 {
            self.state.bytes = bytes(self.inputs);
        }
        self.state.bytes_done += bytes(&self.inputs[self.state.input..input]);
        self.state.input = input;
    }

    fn show_progress(&self) {
        let State { input, bytes_done, bytes, unit, .. } = &self.state;
        // Where there are more steps than expected, the end is approached and not reached.
        let within = unit.steps.len() as f64 / (unit.expected_steps as f64).max(1.1 * unit.steps.len() as f64 + 1.0);
        let share = (*bytes_done as f64 + within * self.inputs[*input].bytes as f64) / *bytes as f64;
        self.output.progress(share, &self.inputs[*input].name);
    }

    /// Names what was asked for and is not there.
    pub fn check_the_whole(&mut self) -> Result<()> {
        if interrupt::requested() {
            return Ok(());
        }
        // Other shards may have what this one lacks.
        let is_whole = self.args.shard.is_whole();
        let has_nothing = self.state.coverage.functions.is_empty() && is_whole;
        for input in std::mem::take(&mut self.state.empty).into_iter().dedup() {
            if self.inputs[input].is_ir() || has_nothing {
                self.state.input = input;
                self.item(input, Item::Failed(Error::new(format!("{} defines no function", self.inputs[input].name))))?;
            }
        }
        let State { coverage, checked, unoptimised, .. } = &self.state;
        let is_found =
            |wanted: &&String| coverage.functions.iter().chain(checked).any(|name| is_called(name, &[wanted]));
        if self.output.has_failed() || !is_whole {
            return Ok(());
        }
        if has_nothing && *unoptimised > 0 {
            let advice = "build with -O2, as CMAKE_BUILD_TYPE=Release and `cargo build --release` do";
            self.output.fail("", &Error::new(format!("nothing is compiled with optimisation; {advice}")));
        } else if has_nothing && self.flags.select.function.is_empty() {
            self.output.fail("", &Error::new("no command compiles a function with LLVM"));
        } else {
            for name in self.flags.select.function.iter().filter(|name| !is_found(name)) {
                self.output.fail(&global_name(name), &Error::new(format!("no input defines {}", global_name(name))));
            }
        }
        Ok(())
    }

    pub fn conclude(&mut self) {
        let (State { coverage, first_wrong, undefined, unoptimised, recalled, .. }, output) =
            (&self.state, &mut self.output);
        coverage.optnone_in_words().into_iter().for_each(|gap| output.incomplete(gap));
        self.cache.trouble().into_iter().for_each(|trouble| output.warn(trouble.clone()));
        match recalled {
            (0, _) => {}
            (all, 0) => output.conclude(format!("From earlier runs: {}", counted(*all, "step"))),
            (all, open) => output.conclude(format!(
                "From earlier runs: {}, {open} of them not proved; --retry or a longer --timeout checks those again",
                counted(*all, "step")
            )),
        }
        if *unoptimised > 0 {
            output.conclude(format!("Compiled without optimisation: {}", counted(*unoptimised, "file")));
        }
        if let Some(changes) = coverage.skipped_in_words() {
            output.conclude(format!("Not checked: {changes}"));
        } else if output.tally.total() == 0 && !output.has_failed() && !interrupt::requested() {
            output.conclude("No pass changed a function".into());
        }
        for entry in undefined {
            let place = line_of(&entry["source"]).unwrap_or_else(|| text(entry, "file").into());
            output.conclude(format!(
                "The program itself has undefined behaviour, at {place}: {}",
                text(entry, "message")
            ));
        }
        for entry in first_wrong {
            let name = entry["demangled"].as_str().map_or_else(|| global_name(text(entry, "name")), String::from);
            let line = line_of(&entry["source"]).map(|line| format!(", at {line}")).unwrap_or_default();
            let (file, pass) = (text(entry, "file"), text(entry, "pass"));
            output.conclude(format!("First wrong pass for {name} in {file}: {pass}{line}"));
        }
        output.add_field("first_wrong", json!(first_wrong));
        output.add_field("undefined", json!(undefined));
        output.add_field("recalled", json!(recalled.0));
        output.add_field("skipped_passes", json!(coverage.skipped));
    }
}

fn text<'a>(entry: &'a Value, field: &str) -> &'a str {
    entry[field].as_str().unwrap_or_default()
}
