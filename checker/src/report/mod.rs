//! What checks found, and the forms in which it is shown.

pub(crate) mod diff;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markup;
pub(crate) mod origin;
pub(crate) mod run;
mod sources;
pub(crate) mod text;
pub(crate) mod trace;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use tv_engine::{Assumptions, Counterexample, Note, Outcome, ReasonCode, Stats, Verdict};

use crate::pair::Pair;
use crate::watchdog::Stopped;
pub(crate) use sources::Sources;

/// The verdicts on all pairs of functions. It displays as the `tv` command prints it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// In the order of the source. Never empty.
    pub functions: Vec<FunctionReport>,
    /// Functions that have no counterpart, in words.
    pub warnings: Vec<String>,
}

/// The verdict on one pair of functions.
#[derive(Clone)]
pub struct FunctionReport {
    /// The name of the source function, without its `@`.
    pub name: String,
    pub verdict: Verdict,
    pub(crate) reason_code: Option<ReasonCode>,
    pub(crate) assumes: Assumptions,
    /// Further assumptions under which an `unknown` pair is proved.
    pub(crate) proved_assuming: Assumptions,
    pub(crate) warnings: Vec<Note>,
    pub(crate) stats: Stats,
    pub(crate) pair: Pair,
    /// What made the target from the source, where that is known: `EarlyCSEPass`.
    pub(crate) pass: Option<String>,
    /// The two sides were swapped, to check the other direction.
    pub(crate) reversed: bool,
    /// The input that the pair came from, in a run over several.
    pub(crate) file: Option<String>,
    /// How far the reducer has come with the pair, if it has been tried.
    pub(crate) reduced: Option<Reduced>,
}

/// Why the reducer stopped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reduced {
    /// No smaller pair that it tries fails in the same way.
    Fully,
    OutOfTime,
    /// The user has given it no time.
    NotAsked,
    MachineIr,
}

/// The names of the verdicts, worst first.
pub(crate) const VERDICTS: [&str; 5] = ["refuted", "unsupported", "unknown", "bounded", "proved"];

fn rank(verdict: &str) -> usize {
    VERDICTS.iter().position(|name| *name == verdict).unwrap_or(VERDICTS.len())
}

impl Report {
    /// The worst verdict: `refuted` before `unsupported`, `unknown`, `bounded` and `proved`.
    pub fn verdict(&self) -> &Verdict {
        let worst = self.functions.iter().min_by_key(|function| (rank(function.verdict.name()), function.is_exotic()));
        &worst.expect("a report has a function").verdict
    }

    /// Whether every function is `proved` or `bounded`.
    pub fn refines(&self) -> bool {
        matches!(self.verdict(), Verdict::Proved | Verdict::Bounded(_))
    }

    /// What `tv --json` prints.
    pub fn to_json(&self) -> String {
        json::document(self.functions.iter().map(json::function).collect(), &self.warnings).to_string()
    }
}

impl FunctionReport {
    pub(crate) fn new(pair: Pair, verdict: Verdict) -> FunctionReport {
        let name = pair.src.name().to_string();
        FunctionReport {
            name,
            reason_code: matches!(verdict, Verdict::Unsupported(_)).then_some(ReasonCode::Unsupported),
            verdict,
            assumes: Assumptions::NONE,
            proved_assuming: Assumptions::NONE,
            warnings: Vec::new(),
            stats: Stats::default(),
            pair,
            pass: None,
            reversed: false,
            file: None,
            reduced: None,
        }
    }

    pub(crate) fn of(pair: Pair, outcome: Outcome) -> FunctionReport {
        let Outcome { verdict, reason_code, assumes, proved_assuming, warnings, stats } = outcome;
        FunctionReport { reason_code, assumes, proved_assuming, warnings, stats, ..FunctionReport::new(pair, verdict) }
    }

    pub(crate) fn into_outcome(self) -> Outcome {
        let FunctionReport { verdict, reason_code, assumes, proved_assuming, warnings, stats, .. } = self;
        Outcome { verdict, reason_code, assumes, proved_assuming, warnings, stats }
    }

    pub(crate) fn unknown(pair: Pair, code: ReasonCode, reason: String) -> FunctionReport {
        FunctionReport { reason_code: Some(code), ..FunctionReport::new(pair, Verdict::Unknown(reason)) }
    }

    /// The report of a check that was stopped from outside.
    pub(crate) fn gave_up(pair: Pair, why: Stopped, after: Duration) -> FunctionReport {
        let mut report = FunctionReport::unknown(pair, why.code, why.message);
        report.stats.decided_by = "watchdog".into();
        report.stats.total = after;
        report
    }

    /// The counterexample, if the pair is `refuted`.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        match &self.verdict {
            Verdict::Refuted(counterexample) => Some(counterexample),
            _ => None,
        }
    }

    /// The calls that tell the modules apart, if the counterexample is to them and not to the two functions.
    pub(crate) fn calls(&self) -> Option<&tv_engine::Calls> {
        self.counterexample()?.replay.calls.as_deref()
    }

    /// All of one side that its verdict needs, as a file of its own.
    pub(crate) fn text_of(&self, side: tv_engine::Side) -> String {
        let subject = self.pair.side(side);
        if self.calls().is_some() { subject.module.to_string() } else { subject.standalone_text() }
    }

    /// The cause of a refutation, the bounds, or why there is no answer. Empty for `proved`.
    pub fn reason(&self) -> String {
        match &self.verdict {
            Verdict::Proved => String::new(),
            Verdict::Bounded(bounds) => bounds.join("; "),
            Verdict::Refuted(counterexample) => counterexample.cause.clone(),
            Verdict::Unknown(reason) => reason.clone(),
            Verdict::Unsupported(note) => note.message.clone(),
        }
    }

    /// Why there is no answer, as a value to match on. `None` unless the verdict is `unknown` or `unsupported`.
    pub fn reason_code(&self) -> Option<ReasonCode> {
        self.reason_code
    }

    /// The assumptions under which the verdict was reached.
    pub fn assumes(&self) -> Assumptions {
        self.assumes
    }

    /// Whether it marks places in the pair's text, and so holds for no other text.
    pub(crate) fn points_into_text(&self) -> bool {
        let is_placed = |note: &Note| note.place.is_some();
        matches!(self.verdict, Verdict::Refuted(_) | Verdict::Unsupported(_)) || self.warnings.iter().any(is_placed)
    }

    /// Whether the pair is refuted, but right under some assumptions. Such reports come after the others.
    pub(crate) fn is_exotic(&self) -> bool {
        self.counterexample().is_some_and(|example| !example.needs.is_empty())
    }

    /// What summaries group an undecided pair by: its reason code, or the construct that is unsupported.
    pub(crate) fn group(&self) -> String {
        match (&self.verdict, self.reason_code) {
            (Verdict::Unknown(_), Some(code)) => code.to_string(),
            _ => self.reason(),
        }
    }

    /// `@f`, `@src => @tgt`, or `@f after GVNPass`.
    pub(crate) fn title(&self) -> String {
        let mut title =
            self.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default() + &global_name(&self.name);
        title.extend(
            crate::demangle::demangled(&self.name).filter(|_| self.pass.is_some()).map(|name| format!(" ({name})")),
        );
        if self.pair.tgt.name() != self.name {
            title += &format!(" => {}", global_name(self.pair.tgt.name()));
        }
        if let Some(pass) = &self.pass {
            title += &format!(" after {pass}");
        }
        if self.reversed {
            title += ", reversed";
        }
        title
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))?;
        self.functions
            .iter()
            .sorted_by_key(|function| function.is_exotic())
            .try_for_each(|function| write!(f, "{function}"))
    }
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::plain(|out| text::function(out, self)))
    }
}

impl fmt::Debug for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FunctionReport").field("name", &self.name).field("verdict", &self.verdict).finish()
    }
}

/// How many checks ended in each verdict, in the order of [`VERDICTS`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally([usize; VERDICTS.len()]);

impl Tally {
    pub fn add(&mut self, verdict: &str) {
        self.0[rank(verdict)] += 1;
    }

    pub fn count(&self, verdict: &str) -> usize {
        self.0[rank(verdict)]
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }
}

/// `3 proved, 1 refuted`.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let present = self.0.iter().zip(VERDICTS).rev().filter(|(count, _)| **count > 0);
        f.write_str(&present.map(|(count, name)| format!("{count} {name}")).join(", "))
    }
}

/// `@name`, quoted as LLVM would quote it.
pub(crate) fn global_name(name: &str) -> String {
    tv_parser::spelled('@', name)
}

/// The name that `--assume` has for every assumption.
pub(crate) const ALL_ASSUMPTIONS: &str = "llvm";

/// Some assumptions as `--assume` takes them.
pub(crate) fn assumed(set: Assumptions) -> String {
    if set == Assumptions::all() { ALL_ASSUMPTIONS.into() } else { set.iter().join(",") }
}

/// The notes that follow a counterexample.
pub(crate) fn notes(example: &Counterexample) -> Vec<String> {
    let needs = (!example.needs.is_empty()).then(|| {
        let statements = example.needs.iter().map(|one| one.statement()).join(", and ");
        format!(
            "this is no plain miscompilation: it goes away if {statements} (`--assume {}`)",
            example.needs.iter().join(",")
        )
    });
    needs.into_iter().chain(example.notes.iter().cloned()).collect()
}

/// `1 byte`, `2 bytes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
