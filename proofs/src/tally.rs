//! The score of a comparison with an oracle.

use std::collections::BTreeMap;
use std::fmt;

/// How many cases came to each outcome, and every case on which `tv` and the oracle disagree.
#[derive(Debug, Default)]
pub struct Tally {
    pub outcomes: BTreeMap<String, u64>,
    pub disagreements: Vec<String>,
}

impl Tally {
    pub fn note(&mut self, outcome: impl Into<String>) {
        *self.outcomes.entry(outcome.into()).or_default() += 1;
    }

    pub fn count(&self, outcome: &str) -> u64 {
        self.outcomes.get(outcome).copied().unwrap_or(0)
    }

    /// The counts, on one line.
    pub fn summary(&self) -> String {
        let counts: String = self.outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}, ")).collect();
        format!("{counts}{} disagreements", self.disagreements.len())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for disagreement in &self.disagreements {
            writeln!(f, "{disagreement}")?;
        }
        f.write_str(&self.summary())
    }
}
