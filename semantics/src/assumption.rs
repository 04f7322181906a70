//! What a proof may take for granted beyond the LangRef, if the user says so.
//!
//! Each assumption rules out something that the LangRef lets the environment do and that LLVM's own passes ignore. With
//! none granted the semantics models all of it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One liberty that LLVM's passes take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Assumption {
    WholeUndef,
    NoRacingWrites,
    NoConcurrentFree,
    DeterministicCalls,
    NoLaneExits,
    InertVolatileLoads,
    IntegerProvenance,
    NoPoisonInMemory,
    NoUndef,
    SafeSpeculation,
    LooseFastMath,
}

impl Assumption {
    /// All of them. Where one implies another, the weaker comes first.
    pub const ALL: &[Assumption] = &[
        Assumption::WholeUndef,
        Assumption::NoRacingWrites,
        Assumption::NoConcurrentFree,
        Assumption::DeterministicCalls,
        Assumption::NoLaneExits,
        Assumption::InertVolatileLoads,
        Assumption::SafeSpeculation,
        Assumption::LooseFastMath,
        Assumption::IntegerProvenance,
        Assumption::NoPoisonInMemory,
        Assumption::NoUndef,
    ];

    /// Its name for `--assume` and in JSON.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it says.
    pub fn statement(self) -> &'static str {
        self.words().1
    }

    pub fn named(name: &str) -> Option<Assumption> {
        Assumption::ALL.iter().copied().find(|one| one.name() == name)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Assumption::WholeUndef => ("whole-undef", "a value from outside is undef wholly or not at all"),
            Assumption::NoRacingWrites => ("no-racing-writes", "a plain write never races with another thread"),
            Assumption::NoConcurrentFree => ("no-concurrent-free", "no other thread frees memory"),
            Assumption::DeterministicCalls => {
                ("deterministic-calls", "a call without effects gives one result for the same inputs")
            }
            Assumption::NoLaneExits => ("no-lane-exits", "no lane leaves its wave within a call or a volatile store"),
            Assumption::InertVolatileLoads => ("inert-volatile-loads", "a volatile load leaves its bytes as they are"),
            Assumption::SafeSpeculation => ("safe-speculation", "a speculated load breaks no `noalias`"),
            Assumption::LooseFastMath => {
                ("loose-fast-math", "a fast-math rewrite may take in operations that lack its flags")
            }
            Assumption::IntegerProvenance => {
                ("integer-provenance", "a pointer that is copied as an integer keeps its provenance")
            }
            Assumption::NoPoisonInMemory => ("no-poison-in-memory", "callers and callees leave no poison in memory"),
            Assumption::NoUndef => {
                ("no-undef", "arguments, results of calls and what others leave in memory are not undef")
            }
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of assumptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Assumption>", into = "Vec<Assumption>")]
pub struct Assumptions(u32);

impl Assumptions {
    pub const NONE: Assumptions = Assumptions(0);

    pub fn all() -> Assumptions {
        Assumption::ALL.iter().copied().collect()
    }

    pub fn has(self, one: Assumption) -> bool {
        self.0 & 1 << one as u32 != 0
    }

    #[must_use]
    pub fn with(self, one: Assumption) -> Assumptions {
        Assumptions(self.0 | 1 << one as u32)
    }

    #[must_use]
    pub fn without(self, one: Assumption) -> Assumptions {
        Assumptions(self.0 & !(1 << one as u32))
    }

    pub fn iter(self) -> impl Iterator<Item = Assumption> {
        Assumption::ALL.iter().copied().filter(move |&one| self.has(one))
    }
}

impl FromIterator<Assumption> for Assumptions {
    fn from_iter<I: IntoIterator<Item = Assumption>>(all: I) -> Assumptions {
        all.into_iter().fold(Assumptions::NONE, Assumptions::with)
    }
}

impl From<Vec<Assumption>> for Assumptions {
    fn from(all: Vec<Assumption>) -> Assumptions {
        all.into_iter().collect()
    }
}

impl From<Assumptions> for Vec<Assumption> {
    fn from(set: Assumptions) -> Vec<Assumption> {
        set.iter().collect()
    }
}
