//! Reduces each failure, tells the distinct ones apart, and writes them down.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::json;
use tv_parser::ir::{Flags as InstFlags, Inst, Op};

use super::pass::{Fate, Pass};
use crate::cli::bundle::Producer;
use crate::cli::flags::Flags;
use crate::cli::output::Output;
use crate::cli::{console, files, interrupt, reduce};
use crate::error::{Error, Result};
use crate::fuzz::{Sample, Shrinker};
use crate::report::{FunctionReport, counted};

/// The pairs that `--keep-undecided` writes for each reason.
const KEPT_FOR_A_REASON: usize = 3;

pub(super) struct Findings<'a> {
    pass: &'a Pass,
    flags: &'a Flags,
    folder: &'a Path,
    /// How often each distinct failure has occurred.
    seen: BTreeMap<String, usize>,
    undecided: BTreeMap<String, usize>,
    /// Refutations that came too late to be reduced.
    unreduced: usize,
}

impl<'a> Findings<'a> {
    pub fn new(pass: &'a Pass, flags: &'a Flags, folder: &'a Path) -> Findings<'a> {
        Findings { pass, flags, folder, seen: BTreeMap::new(), undecided: BTreeMap::new(), unreduced: 0 }
    }

    pub fn distinct(&self) -> usize {
        self.seen.len()
    }

    /// Reports a refutation if it is of a new kind. Once the run is over, only a first one is worth the wait.
    pub fn refuted(&mut self, found: &FunctionReport, is_over: bool, output: &mut Output) -> Result<()> {
        if is_over && self.distinct() > 0 {
            self.unreduced += 1;
        } else {
            let report = reduce::shrink(found, Some(self.pass), self.flags);
            if self.is_new(signature(&report)) {
                output.print(&report)?;
                return output.record(&report, Some(self.pass));
            }
        }
        output.count(found.pass.as_deref(), found.verdict.name(), "");
        Ok(())
    }

    /// Reports a crash, a hang or bad output if its message is new, with the smallest input that gives that message.
    pub fn broke(&mut self, sample: &Sample, error: &Error, output: &mut Output) -> Result<()> {
        let kind = gist(error);
        if !self.is_new(kind.clone()) {
            return Ok(());
        }
        console::status("reducing an input that breaks the pass");
        let deadline = Instant::now() + Duration::from_secs(self.flags.output.reduce_time.into());
        let breaks = |sample: &Sample| matches!(self.pass.run(sample), Fate::Broke(error) if gist(&error) == kind);
        let is_over = || Instant::now() >= deadline || interrupt::requested();
        let smallest = Shrinker::new(sample.clone()).minimise(breaks, is_over);

        let path = self.folder.join(format!("broken-{}.ll", self.distinct()));
        let header = format!("{}\n\n{}", self.pass.command(), error.message());
        let header = header.split(['\n', '\r']).map(|line| format!("; {line}\n")).join("");
        files::write(&path, format!("{header}\n{smallest}"))?;
        output.fail(&path.display().to_string(), error);
        output.conclude(format!("Input that breaks the pass: {}", path.display()));
        Ok(())
    }

    /// Writes an undecided pair, unless its reason has examples enough.
    pub fn keep(&mut self, report: &FunctionReport, case: u64) -> Result<()> {
        let kept = self.undecided.entry(without_numbers(&report.reason())).or_default();
        *kept += 1;
        if *kept > KEPT_FOR_A_REASON {
            return Ok(());
        }
        [("src", &report.pair.src), ("tgt", &report.pair.tgt)].into_iter().try_for_each(|(side, subject)| {
            files::write(&self.folder.join(format!("undecided-{case}.{side}.ll")), subject.standalone_text())
        })
    }

    pub fn conclude(self, output: &mut Output) {
        if !self.seen.is_empty() {
            output.conclude(format!("{}:", counted(self.distinct(), "distinct failure")));
            self.seen.iter().for_each(|(kind, count)| output.conclude(format!("  {count:5}  {kind}")));
        }
        if self.unreduced > 0 {
            output.conclude(format!("Not reduced, as the run was over: {}", counted(self.unreduced, "refutation")));
        }
        output.add_field("failures", json!(self.seen));
        output.add_field("unreduced", self.unreduced.into());
    }

    fn is_new(&mut self, kind: String) -> bool {
        let count = self.seen.entry(kind).or_default();
        *count += 1;
        *count == 1
    }
}

/// What two reduced miscompilations share if they are the same bug: the kind of failure, and the operations that the
/// pass took out and put in. Control flow is left out, since it is mostly the setting.
fn signature(report: &FunctionReport) -> String {
    let change = difference(report, operation).or_else(|| difference(report, operation_in_detail));
    let kind = json!(report.counterexample().map(|example| example.kind));
    let change = change.unwrap_or_else(|| "the same operations, arranged differently".into());
    format!("{}: {change}", kind.as_str().unwrap_or_default())
}

/// `[what only the source has] => [what only the target has]`, unless that is nothing.
fn difference(report: &FunctionReport, describe: fn(&Inst) -> String) -> Option<String> {
    let [src, tgt] = [&report.pair.src, &report.pair.tgt].map(|subject| {
        let computing = subject.function.insts().filter(|inst| !inst.op.is_terminator() && !inst.op.is_phi());
        computing.map(|inst| describe(inst)).counts()
    });
    let [removed, added] = [(&src, &tgt), (&tgt, &src)].map(|(more, fewer)| {
        more.iter().filter(|(name, count)| fewer.get(*name) < Some(count)).map(|(name, _)| name).sorted().join(", ")
    });
    (src != tgt).then(|| format!("[{removed}] => [{added}]"))
}

/// The operation with its flags, predicate and ordering.
fn operation_in_detail(inst: &Inst) -> String {
    let mut words = vec![operation(inst)];
    let flags = InstFlags::KEYWORDS.iter().filter(|(_, flag)| inst.op.flags().has(*flag));
    words.extend(flags.map(|(word, _)| word.to_string()));
    if let Op::ICmp { predicate, .. } = &inst.op {
        words.push(predicate.keyword().into());
    }
    if let Some(access) = inst.op.access() {
        words.extend(access.volatile.then(|| "volatile".into()));
        words.extend(access.atomic.iter().map(|atomic| atomic.ordering.keyword().into()));
    }
    words.join(" ")
}

/// The opcode, or the callee without the types in its name.
fn operation(inst: &Inst) -> String {
    let is_type =
        |part: &&str| part.starts_with(['i', 'v', 'p', 'f']) && part[1..].starts_with(|c: char| c.is_ascii_digit());
    match inst.op.call().and_then(|call| call.callee_name()) {
        Some(name) => crate::report::global_name(&name.split('.').take_while(|part| !is_type(part)).join(".")),
        None => inst.op.opcode().into(),
    }
}

/// The start of a failure's message, which says how the program ended and mostly why.
fn gist(error: &Error) -> String {
    without_numbers(&error.message().lines().take(2).map(str::trim).join(" "))
}

fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "#").chars().dedup_by(|a, b| (*a, *b) == ('#', '#')).collect()
}
