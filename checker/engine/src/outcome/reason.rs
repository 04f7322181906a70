//! Why a check has no answer, and what limits an answer that it has.
//!
//! The stages decide by these types. They become English only when they are displayed.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tv_semantics::Assumptions;
use tv_solver::GaveUp;
use tv_term::Bits;
use tv_term::work::Exhausted;

/// Why a verdict is `unknown` or `unsupported`. The names are stable, and more may come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReasonCode {
    /// The time ran out.
    Timeout,
    /// The memory ran out.
    OutOfMemory,
    /// The two differ only where `tv` models something inexactly.
    Approximation,
    /// A difference was found that a concrete run did not confirm.
    Unconfirmed,
    /// The two may differ if memory or a call gives undef.
    Undef,
    /// The rewrite relies on a body that a linker may replace.
    ReplaceableBody,
    /// The two differ, but perhaps for no input that the function's callers pass.
    InternalFunction,
    /// The two may differ beside other threads, or under some schedule of their tasks.
    Threads,
    /// The search found no difference, but its bounds leave out part of the change.
    BoundsTooSmall,
    /// The answer depends on how Machine IR is read.
    MachineIr,
    /// The function is on one side only.
    NoCounterpart,
    /// The answer depends on what the `CHECK` lines of a lit test leave out.
    LeftOut,
    /// A construct has no meaning in `tv`.
    Unsupported,
    /// The check broke down: the solver failed, or `tv` has a bug.
    Fault,
}

/// Its name in JSON.
impl fmt::Display for ReasonCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a check has no answer, and what it has shown all the same.
#[derive(Clone, Debug)]
pub(crate) struct Reason {
    pub obstacle: Obstacle,
    pub shown: Option<Partial>,
}

#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    Exhausted(Exhausted),
    /// In the words of the solver, or of whatever else failed.
    Fault(String),
    /// Every difference goes through this construct, which is modelled inexactly.
    Approximation(String),
    /// A concrete run came to this, and not to the difference.
    NotReplayed(String),
    SourceChoices,
    Undef,
    ReplaceableBody(String),
    InternalFunction,
    OtherThreads,
    Schedules,
    ThreadLocals,
    /// There is no difference within these bounds, but they leave out too much.
    Gap(Gap, Vec<Bound>),
    /// In the words of the module for Machine IR.
    MachineIr(String),
}

/// What a bounded search has left out that it must not.
#[derive(Clone, Debug)]
pub(crate) enum Gap {
    SourceNeverEnds,
    TargetNeverEnds,
    /// The source has no defined run with several lanes.
    NoGroup,
    /// Nor with all of them, although it names lanes by their numbers.
    NoWave,
    /// This block of the target, which the rewrite has changed.
    NotEntered(String),
}

/// A weaker statement than refinement: there is no counterexample within some bounds, given some more assumptions.
#[derive(Clone, Debug)]
pub(crate) struct Partial {
    pub assuming: Assumptions,
    pub within: Vec<Bound>,
}

/// One limit on the runs that a search has covered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    Trips(u32),
    RecursiveCalls(u32),
    Vscales(Vec<u32>),
    Lanes {
        count: u32,
        beside_threads: bool,
    },
    WholeWave,
    AtomicsInLaneOrder,
    ArgumentBits(u32),
    /// Beyond the bound on trips, the runs in which some parameters have one of these lists of values.
    Arguments(Vec<Vec<(String, Bits)>>),
    /// In the words of whoever set it.
    Other(String),
}

impl Reason {
    pub fn code(&self) -> ReasonCode {
        match self.obstacle {
            Obstacle::Exhausted(Exhausted::Time | Exhausted::Work) => ReasonCode::Timeout,
            Obstacle::Exhausted(Exhausted::Memory) => ReasonCode::OutOfMemory,
            Obstacle::Fault(_) => ReasonCode::Fault,
            Obstacle::Approximation(_) => ReasonCode::Approximation,
            Obstacle::NotReplayed(_) | Obstacle::SourceChoices => ReasonCode::Unconfirmed,
            Obstacle::Undef => ReasonCode::Undef,
            Obstacle::ReplaceableBody(_) => ReasonCode::ReplaceableBody,
            Obstacle::InternalFunction => ReasonCode::InternalFunction,
            Obstacle::OtherThreads | Obstacle::Schedules | Obstacle::ThreadLocals => ReasonCode::Threads,
            Obstacle::Gap(..) => ReasonCode::BoundsTooSmall,
            Obstacle::MachineIr(_) => ReasonCode::MachineIr,
        }
    }

    pub fn exhausted(&self) -> Option<Exhausted> {
        match self.obstacle {
            Obstacle::Exhausted(what) => Some(what),
            _ => None,
        }
    }

    /// The same reason, with the news that there is no counterexample under these terms.
    pub fn though_holding(self, assuming: Assumptions, within: Vec<Bound>) -> Reason {
        Reason { shown: Some(Partial { assuming, within }), ..self }
    }
}

impl From<Obstacle> for Reason {
    fn from(obstacle: Obstacle) -> Reason {
        Reason { obstacle, shown: None }
    }
}

impl From<Exhausted> for Reason {
    fn from(what: Exhausted) -> Reason {
        Obstacle::Exhausted(what).into()
    }
}

impl From<GaveUp> for Reason {
    fn from(why: GaveUp) -> Reason {
        match why {
            GaveUp::Exhausted(what) => what.into(),
            GaveUp::Fault(message) => Obstacle::Fault(message).into(),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.obstacle)?;
        let Some(Partial { assuming, within }) = &self.shown else { return Ok(()) };
        f.write_str(if within.is_empty() { "; the pair is right" } else { "; there is no counterexample" })?;
        if *assuming != Assumptions::NONE {
            write!(f, " with `--assume {}`", assuming.iter().join(","))?;
        }
        if !within.is_empty() {
            write!(f, " within {}", within.iter().join(" and "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Obstacle::Exhausted(Exhausted::Time | Exhausted::Work) => f.write_str("timeout"),
            Obstacle::Exhausted(Exhausted::Memory) => f.write_str("out of memory"),
            Obstacle::Fault(words) | Obstacle::MachineIr(words) => f.write_str(words),
            Obstacle::Approximation(what) => write!(f, "the result depends on {what}"),
            Obstacle::NotReplayed(why) => write!(f, "a difference could not be confirmed: {why}"),
            Obstacle::SourceChoices => f.write_str(
                "a difference was found, but the source's choices, such as where it puts its locals, may hide it",
            ),
            Obstacle::Undef => f.write_str("the two differ if memory or a call gives undef"),
            Obstacle::ReplaceableBody(name) => {
                write!(f, "the rewrite relies on a body, such as that of `@{name}`, which a linker may replace")
            }
            Obstacle::InternalFunction => f.write_str(
                "the function differs for some inputs, but it is internal and its callers may never pass them",
            ),
            Obstacle::OtherThreads => {
                f.write_str("the two may differ beside other threads, but no context was found that shows it")
            }
            Obstacle::Schedules => {
                f.write_str("the two may differ under some schedule, but no context was found that shows it")
            }
            Obstacle::ThreadLocals => {
                f.write_str("the two may differ if their tasks run on threads with other thread-local storage")
            }
            Obstacle::Gap(gap, bounds) => write!(f, "{gap} within {}", bounds.iter().join(" and ")),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Gap::SourceNeverEnds => f.write_str("the source never ends"),
            Gap::TargetNeverEnds => f.write_str("the target never ends"),
            Gap::NoGroup => f.write_str("no run of several lanes was found"),
            Gap::NoWave => f.write_str("no run of a whole wave was found, and not every lane takes part"),
            Gap::NotEntered(block) => {
                write!(
                    f,
                    "no run was found that enters the target's changed block `{}`",
                    tv_parser::spelled('%', block)
                )
            }
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Bound::Trips(count) => write!(f, "{count} trips of each loop"),
            Bound::RecursiveCalls(count) => write!(f, "{count} recursive calls"),
            Bound::Vscales(values) => write!(f, "vscale in {{{}}}", values.iter().join(", ")),
            Bound::Lanes { count, beside_threads } => {
                write!(f, "{count} lane{}", if *count == 1 { "" } else { "s" })?;
                f.write_str(if *beside_threads { "" } else { " and no other thread" })
            }
            Bound::WholeWave => f.write_str("more lanes only as a whole wave without undef"),
            Bound::AtomicsInLaneOrder => f.write_str("atomic accesses in the order of the lanes"),
            Bound::ArgumentBits(bits) => write!(f, "integer arguments that fit in {bits} bits"),
            Bound::Arguments(runs) => {
                let value =
                    |(name, value): &(String, Bits)| format!("{} = {}", tv_parser::spelled('%', name), value.to_big());
                let runs = runs.iter().map(|values| values.iter().map(value).join(", "));
                write!(f, "more trips only without undef and with {}", runs.format(" or "))
            }
            Bound::Other(words) => f.write_str(words),
        }
    }
}
