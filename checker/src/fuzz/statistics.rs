//! What a run over many functions has seen, and whether that amounts to a test.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use tv_engine::Verdict;

use super::Flaw;
use crate::report::{FunctionReport, Tally, counted, text};

/// How often a pass changed anything, and how the verdicts on its changes split.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// The functions given to the pass, up to and including the first that failed.
    pub generated: usize,
    /// Those that it changed, each of which has a verdict.
    pub changed: usize,
    /// Those of the changed that are undefined on every input, so that any change is right.
    pub always_undefined: usize,
    /// Further changes, left unchecked since their like had timed out.
    pub(crate) passed_over: usize,
    verdicts: Tally,
    undecided: BTreeMap<String, usize>,
}

impl Statistics {
    /// How many changes got the verdict of this [name](Verdict::name).
    pub fn count(&self, verdict: &str) -> usize {
        if crate::report::VERDICTS.contains(&verdict) { self.verdicts.count(verdict) } else { 0 }
    }

    /// Counts one function, with the report on it if the pass changed it.
    pub(crate) fn add(&mut self, report: Option<&FunctionReport>) {
        self.generated += 1;
        let Some(report) = report else { return };
        self.changed += 1;
        self.verdicts.add(report.verdict.name());
        match report.verdict {
            Verdict::Unknown(_) | Verdict::Unsupported(_) => {
                *self.undecided.entry(text::shortened(&report.group(), 100).to_string()).or_default() += 1;
            }
            _ if report.stats.always_undefined => {
                self.always_undefined += 1;
            }
            _ => {}
        }
    }

    /// Why the run says little about the pass, if so.
    pub(crate) fn weakness(&self) -> Option<Flaw> {
        let empty = self.undecided.values().sum::<usize>() + self.always_undefined;
        match self.changed {
            0 => Some(Flaw::NeverFired),
            changed if 2 * empty > changed => Some(Flaw::MostlyUndecided),
            _ => None,
        }
    }

    /// The commonest reasons for having no answer, a line each.
    pub(super) fn reasons(&self) -> String {
        let commonest = self.undecided.iter().sorted_by_key(|(_, count)| std::cmp::Reverse(**count)).take(5);
        commonest.map(|(reason, count)| format!("{count:5}  {reason}\n")).join("")
    }
}

/// `256 functions, 90 changed (35%): 88 proved, 2 unknown`.
impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let share = 100 * self.changed / self.generated.max(1);
        write!(f, "{}, {} changed ({share}%)", counted(self.generated, "function"), self.changed)?;
        if self.changed > 0 {
            write!(f, ": {}", self.verdicts)?;
        }
        if self.passed_over > 0 {
            write!(f, "; {} more passed over after timeouts", self.passed_over)?;
        }
        if self.always_undefined > 0 {
            write!(f, "; {} undefined on every input", self.always_undefined)?;
        }
        Ok(())
    }
}
