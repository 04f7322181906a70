//! What a check answers.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tv_semantics::Assumptions;

use super::{Counterexample, ReasonCode};

/// The result of checking one pair of functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why, if the verdict is `unknown` or `unsupported`.
    pub reason_code: Option<ReasonCode>,
    /// What the user has granted.
    pub assumes: Assumptions,
    /// If the verdict is `unknown`: further assumptions under which it is `proved`, if such are known.
    pub proved_assuming: Assumptions,
    pub warnings: Vec<Note>,
    pub stats: Stats,
}

/// The answer for one pair of functions. There will be no others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    /// The target refines the source for every input, trip count, lane count and context.
    Proved,
    /// There is no counterexample within the bounds, each of which is given in words.
    Bounded(Vec<String>),
    /// The target does not refine the source, and this execution shows why.
    Refuted(Box<Counterexample>),
    /// Nothing was established either way, for this reason.
    Unknown(String),
    /// This construct has no meaning in `tv`.
    Unsupported(Note),
}

impl Verdict {
    /// The word that reports use.
    pub fn name(&self) -> &'static str {
        match self {
            Verdict::Proved => "proved",
            Verdict::Bounded(_) => "bounded",
            Verdict::Refuted(_) => "refuted",
            Verdict::Unknown(_) => "unknown",
            Verdict::Unsupported(_) => "unsupported",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Src,
    Tgt,
}

impl Side {
    pub(crate) const BOTH: [Side; 2] = [Side::Src, Side::Tgt];
}

/// A range of bytes in the text of one side's module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub side: Side,
    pub start: u32,
    pub end: u32,
}

impl Place {
    pub(crate) fn new(side: Side, span: tv_parser::ir::Span) -> Place {
        Place { side, start: span.start, end: span.end }
    }
}

/// A sentence about a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub message: String,
    #[doc(hidden)]
    pub place: Option<Place>,
}

/// Which stage decided, and where the time went.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    pub decided_by: String,
    pub stages: Vec<(String, Duration)>,
    pub total: Duration,
    /// The counted work, which is the same on every machine.
    pub work: u64,
    /// The source turned out to be undefined for every input.
    pub always_undefined: bool,
}

impl Stats {
    /// The time of each stage over all its turns, in the order in which they first ran.
    pub fn by_stage(&self) -> Vec<(&str, Duration)> {
        let time = |name: &str| self.stages.iter().filter(|turn| turn.0 == name).map(|turn| turn.1).sum();
        self.stages.iter().map(|turn| turn.0.as_str()).unique().map(|name| (name, time(name))).collect()
    }

    /// How long the counted work takes on the machine that it was calibrated on.
    pub fn nominal_time(&self) -> Duration {
        Duration::from_micros(self.work.saturating_mul(1000) / tv_term::work::millis(1))
    }
}
