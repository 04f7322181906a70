//! What checks found, and the forms in which it is shown.

pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod markup;
mod sources;
pub(crate) mod text;
pub(crate) mod trace;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use tv_engine::{Counterexample, Note, Stats, Verdict};

use crate::pair::Pair;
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
    pub(crate) warnings: Vec<Note>,
    pub(crate) stats: Stats,
    pub(crate) pair: Pair,
    /// What made the target from the source, where that is known: `EarlyCSEPass`.
    pub(crate) pass: Option<String>,
    /// The two sides were swapped, to check the other direction.
    pub(crate) reversed: bool,
    /// The input that the pair came from, in a run over several.
    pub(crate) file: Option<String>,
    /// The pair is as small as the reducer can make it.
    pub(crate) reduced: bool,
}

/// The names of the verdicts, worst first.
pub(crate) const VERDICTS: [&str; 5] = ["refuted", "unsupported", "unknown", "bounded", "proved"];

fn rank(verdict: &str) -> usize {
    VERDICTS.iter().position(|name| *name == verdict).unwrap_or(VERDICTS.len())
}

impl Report {
    /// The worst verdict: `refuted` before `unsupported`, `unknown`, `bounded` and `proved`.
    pub fn verdict(&self) -> &Verdict {
        let verdicts = self.functions.iter().map(|function| &function.verdict);
        verdicts.min_by_key(|verdict| rank(verdict.name())).expect("a report has a function")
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
            verdict,
            warnings: Vec::new(),
            stats: Stats::default(),
            pair,
            pass: None,
            reversed: false,
            file: None,
            reduced: false,
        }
    }

    /// The report of a check that was stopped from outside.
    pub(crate) fn gave_up(pair: Pair, reason: String, after: Duration) -> FunctionReport {
        let mut report = FunctionReport::new(pair, Verdict::Unknown(reason));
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

    /// `@f`, `@src => @tgt`, or `@f after GVNPass`.
    pub(crate) fn title(&self) -> String {
        let mut title =
            self.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default() + &global_name(&self.name);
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
        self.functions.iter().try_for_each(|function| write!(f, "{function}"))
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

/// `1 byte`, `2 bytes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
