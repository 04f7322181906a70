//! Reduces each failure, tells the distinct ones apart, and writes them down.
//!
//! A pass with a bug is refuted thousands of times, and reducing takes as long as a thousand checks. So a refutation
//! is put down to a known failure if the pass seems to have made the same change there.
//! Since that may hide a second bug, the first that fails in another way is reduced all the same, and as time permits
//! so are the 16th, the 64th and so on.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::json;
use tv_engine::Failure;

use super::pass::Fate;
use super::round::Campaign;
use crate::cli::bundle::Producer;
use crate::cli::flags::Flags;
use crate::cli::output::Output;
use crate::cli::{console, files, interrupt, reduce};
use crate::error::{Error, Result};
use crate::fuzz::learn::{Change, smaller};
use crate::fuzz::{Input, Sample, Shrinker};
use crate::pair::definitions;
use crate::report::{FunctionReport, Reduced, counted};

/// The pairs that `--keep-undecided` writes for each reason.
const KEPT_FOR_A_REASON: usize = 3;

/// The most candidates in one step of cutting down.
const CUTS: usize = 200;
/// A source with no more instructions than this, once it is cut down, is reported as it is.
const SMALL: usize = 8;
/// Reducing what is not plain may take one part in this many of a run, and so may reducing what is probably known.
const SPARE_SHARE: u32 = 20;

pub(super) struct Findings<'a> {
    campaign: &'a Campaign,
    flags: &'a Flags,
    folder: &'a Path,
    /// The most failures to report that are not plain.
    limit: usize,
    /// How often each distinct failure has occurred: those that count towards `--max-failures`, and the others.
    seen: BTreeMap<String, usize>,
    seen_exotic: BTreeMap<String, usize>,
    suspects: Vec<Suspect>,
    /// The reports that are not plain, which come last.
    exotic: Vec<FunctionReport>,
    started: Instant,
    spent_on_exotic: Duration,
    spent_on_known: Duration,
    undecided: BTreeMap<String, usize>,
    /// The undecided pairs that have been written.
    kept: usize,
    /// Refutations that there was no time to reduce.
    unreduced: usize,
}

/// What a refutation came to once it was cut down.
struct Suspect {
    change: Change,
    /// The name of the failure that it counts as.
    name: String,
    /// Its signatures before and after the reducer's last touches.
    signatures: [String; 2],
    is_exotic: bool,
    /// How many refutations have been put down to it.
    blamed: usize,
    /// The ways in which those that were reduced had failed.
    failures: Vec<Option<Failure>>,
}

impl<'a> Findings<'a> {
    pub fn new(campaign: &'a Campaign, flags: &'a Flags, folder: &'a Path, limit: usize) -> Findings<'a> {
        Findings {
            campaign,
            flags,
            folder,
            limit,
            seen: BTreeMap::new(),
            seen_exotic: BTreeMap::new(),
            suspects: Vec::new(),
            exotic: Vec::new(),
            started: Instant::now(),
            spent_on_exotic: Duration::ZERO,
            spent_on_known: Duration::ZERO,
            undecided: BTreeMap::new(),
            kept: 0,
            unreduced: 0,
        }
    }

    /// The distinct crashes and plain miscompilations.
    pub fn distinct(&self) -> usize {
        self.seen.len()
    }

    /// Reports a refutation if it is of a new kind.
    pub fn refuted(
        &mut self,
        input: &Input,
        found: &FunctionReport,
        change: &Change,
        output: &mut Output,
    ) -> Result<()> {
        let (began, is_exotic) = (Instant::now(), found.is_exotic());
        let has_time = match is_exotic {
            // Once the run is over, only a first one is worth the wait.
            _ if self.campaign.is_over() => self.seen.is_empty() && (!is_exotic || self.exotic.is_empty()),
            true => self.exotic.len() < self.limit && self.spent_on_exotic <= self.started.elapsed() / SPARE_SHARE,
            false => true,
        };
        let (uncut, can_doubt) =
            (signature(found), has_time && self.spent_on_known <= self.started.elapsed() / SPARE_SHARE);
        let explains = |it: &&mut Suspect| {
            it.is_exotic <= is_exotic && change.includes(&it.change) || it.signatures.contains(&uncut)
        };
        let suspect = self
            .suspects
            .iter_mut()
            .filter(explains)
            .max_by_key(|it| (it.is_exotic == is_exotic, it.change.touched.len()));
        let known = suspect.and_then(|suspect| {
            suspect.blamed += 1;
            let is_due = suspect.blamed >= 16 && suspect.blamed.is_power_of_two() && suspect.blamed.ilog2() % 2 == 0;
            let is_unusual = has_time && !suspect.failures.contains(&failure(found));
            suspect.failures.extend(is_unusual.then(|| failure(found)));
            (!(is_unusual || is_due && can_doubt)).then(|| (suspect.name.clone(), suspect.is_exotic))
        });
        let new = match known {
            Some((name, is_exotic)) => {
                self.is_new(name, is_exotic);
                None
            }
            None if has_time => self.reduce(input, found, change),
            None => {
                self.unreduced += 1;
                None
            }
        };
        if is_exotic {
            self.spent_on_exotic += began.elapsed();
        } else if new.is_none() {
            self.spent_on_known += began.elapsed();
        }
        match new {
            Some(report) if report.is_exotic() => self.exotic.push(report),
            Some(report) => self.publish(&report, output)?,
            None => output.count(found.pass.as_deref(), found.verdict.name(), ""),
        }
        Ok(())
    }

    fn publish(&self, report: &FunctionReport, output: &mut Output) -> Result<()> {
        output.print(report)?;
        output.record(report, Some(&self.campaign.pass))
    }

    /// Counts a refutation as what it reduces to, and gives that if it is new.
    fn reduce(&mut self, input: &Input, found: &FunctionReport, change: &Change) -> Option<FunctionReport> {
        let (cut, change) = self.cut_down(input, found, change);
        let known = |signature: &String| self.suspects.iter().find(|it| it.signatures.contains(signature));
        let rough = signature(&cut);
        // The reducer starts the pass for each candidate, and finds little that cutting down has not.
        let is_small = cut.pair.src.function.insts().count() <= SMALL && definitions(&cut.pair.src.module).count() == 1;
        let report = match is_small && self.flags.output.reduce_time > 0 || known(&rough).is_some() {
            true => FunctionReport { reduced: Some(Reduced::Fully), ..cut },
            false => reduce::shrink(&cut, Some(&self.campaign.pass), self.flags),
        };
        let signatures = [rough, signature(&report)];
        let (name, is_exotic) = match signatures.iter().find_map(known) {
            Some(known) => (known.name.clone(), known.is_exotic),
            None => (name(&report), report.is_exotic()),
        };
        if !self.suspects.iter().any(|it| change.includes(&it.change) && it.signatures == signatures) {
            let failures = vec![failure(found), failure(&report)];
            self.suspects.push(Suspect { change, name: name.clone(), signatures, is_exotic, blamed: 0, failures });
        }
        self.is_new(name, is_exotic).then_some(report)
    }

    /// A smaller input that the pass gets wrong. Each step runs the pass once, on all candidates together.
    fn cut_down(&self, input: &Input, found: &FunctionReport, change: &Change) -> (FunctionReport, Change) {
        let Campaign { pass, judge, dialect, .. } = self.campaign;
        let deadline = Instant::now() + Duration::from_secs(self.flags.output.reduce_time.into());
        let is_over = || Instant::now() >= deadline || interrupt::requested();
        let (mut input, mut best, mut change) = (input.clone(), found.clone(), change.clone());
        while let Ok(sample) = input.sample() {
            let candidates = smaller(&sample, &change.touched, *dialect).take_while(|_| !is_over()).take(CUTS);
            let candidates = candidates.sorted_by_key(Sample::size).map(|it| it.input()).collect_vec();
            let mut fates = candidates.iter().zip(pass.try_all(&candidates, is_over)).take_while(|_| !is_over());
            let wrong = fates.find_map(|(candidate, fate)| {
                let Fate::Changed(pair) = fate else { return None };
                let (report, _) = judge.glance(&pair)?;
                (report.counterexample().is_some() && report.is_exotic() <= best.is_exotic())
                    .then_some((candidate, report))
            });
            let Some((candidate, report)) = wrong else { break };
            change = Change::of(&report.pair.src.function, &report.pair.tgt.function);
            (input, best) = (candidate.clone(), FunctionReport { pass: found.pass.clone(), ..report });
        }
        (best, change)
    }

    /// Counts one more failure of this kind.
    fn is_new(&mut self, kind: String, is_exotic: bool) -> bool {
        let count = if is_exotic { &mut self.seen_exotic } else { &mut self.seen }.entry(kind).or_default();
        *count += 1;
        *count == 1
    }

    /// Reports a crash, a hang or bad output if its message is new, with the smallest input that gives that message.
    pub fn broke(&mut self, input: &Input, error: &Error, output: &mut Output) -> Result<()> {
        let kind = gist(error);
        if !self.is_new(kind.clone(), false) {
            return Ok(());
        }
        console::status("reducing an input that breaks the pass");
        let deadline = Instant::now() + Duration::from_secs(self.flags.output.reduce_time.into());
        let breaks = |sample: &Sample| matches!(self.campaign.pass.run(&sample.input()), Fate::Broke(error) if gist(&error) == kind);
        let is_over = || Instant::now() >= deadline || interrupt::requested();
        let smallest = Shrinker::new(input.sample()?).minimise(breaks, is_over);

        let path = self.folder.join(format!("broken-{}.ll", self.distinct()));
        let header = format!("{}\n\n{}", self.campaign.pass.command(), error.message());
        let header = header.split(['\n', '\r']).map(|line| format!("; {line}\n")).join("");
        files::write(&path, format!("{header}\n{smallest}"))?;
        output.fail(&path.display().to_string(), error);
        output.conclude(format!("Input that breaks the pass: {}", path.display()));
        Ok(())
    }

    /// Writes an undecided pair, unless its reason has examples enough.
    pub fn keep(&mut self, report: &FunctionReport) -> Result<()> {
        let kept = self.undecided.entry(without_numbers(&report.reason())).or_default();
        *kept += 1;
        if *kept > KEPT_FOR_A_REASON {
            return Ok(());
        }
        self.kept += 1;
        [("src", &report.pair.src), ("tgt", &report.pair.tgt)].into_iter().try_for_each(|(side, subject)| {
            files::write(&self.folder.join(format!("undecided-{}.{side}.ll", self.kept)), subject.standalone_text())
        })
    }

    /// Writes the reports that are not plain, and lists all failures.
    pub fn conclude(self, output: &mut Output) -> Result<()> {
        self.exotic.iter().try_for_each(|report| self.publish(report, output))?;
        for (seen, remark) in [(&self.seen, ""), (&self.seen_exotic, " that `--assume llvm` would allow")] {
            if !seen.is_empty() {
                output.conclude(format!("{}{remark}:", counted(seen.len(), "distinct failure")));
                seen.iter().for_each(|(kind, count)| output.conclude(format!("  {count:5}  {kind}")));
            }
        }
        if self.unreduced > 0 {
            output.conclude(format!("Not reduced, for want of time: {}", counted(self.unreduced, "refutation")));
        }
        output.add_field("failures", self.seen.into_iter().chain(self.seen_exotic).collect());
        output.add_field("unreduced", self.unreduced.into());
        Ok(())
    }
}

/// What two reduced miscompilations share if they are the same bug. One wrong value may show as a result, in memory, in
/// a call or as undefined behaviour, so of the kinds of failure only poison is told apart.
fn signature(report: &FunctionReport) -> String {
    format!("{} {}", failure(report) == Some(Failure::Poison), rewrite(report))
}

fn failure(report: &FunctionReport) -> Option<Failure> {
    report.counterexample().map(|example| example.kind)
}

fn name(report: &FunctionReport) -> String {
    let kind = json!(failure(report));
    format!("{}: {}", kind.as_str().unwrap_or_default(), rewrite(report))
}

/// The operations that the pass took out and put in, and the assumptions under which that would be right.
fn rewrite(report: &FunctionReport) -> String {
    let (src, tgt) = (&report.pair.src.function, &report.pair.tgt.function);
    let needs = report.counterexample().into_iter().flat_map(|example| &example.needs).join(",");
    let needs = if needs.is_empty() { needs } else { format!("; needs {needs}") };
    format!("{}{needs}", Change::of(src, tgt).summary(src, tgt))
}

/// The start of a failure's message, which says how the program ended and mostly why.
fn gist(error: &Error) -> String {
    without_numbers(&error.message().lines().take(2).map(str::trim).join(" "))
}

fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "#").chars().dedup_by(|a, b| (*a, *b) == ('#', '#')).collect()
}
