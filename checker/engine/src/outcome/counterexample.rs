//! A counterexample as data: everything that a report shows, and everything that replay needs.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tv_semantics::{Assumption, Lanes, Setup};
use tv_term::Model;

use crate::outcome::{Note, Place};

/// An execution in which the target goes wrong. A report shows all of it, as text or as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample {
    pub kind: Failure,
    /// The cause, in one sentence.
    pub cause: String,
    /// A minimal set of assumptions under which the pair is right. If it is empty the miscompilation is *plain*: it
    /// stands with every assumption granted.
    pub needs: Vec<Assumption>,
    /// The first marks where the target goes wrong, the others the cause.
    #[doc(hidden)]
    pub labels: Vec<Note>,
    /// Advice that follows the trace.
    #[doc(hidden)]
    pub notes: Vec<String>,
    #[doc(hidden)]
    pub inputs: Vec<Input>,
    /// The allocations that either run touches.
    #[doc(hidden)]
    pub memory: Vec<Allocation>,
    #[doc(hidden)]
    pub src: Run,
    #[doc(hidden)]
    pub tgt: Run,
    /// Interleavings of threads, or the lanes of a wave.
    #[doc(hidden)]
    pub timelines: Vec<Timeline>,
    /// C litmus tests for herd7, by file name.
    #[doc(hidden)]
    pub litmus: Vec<(String, String)>,
    /// The inputs, the environment's answers and the target's choices.
    #[doc(hidden)]
    pub replay: Replay,
}

/// How the target fails to refine the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Failure {
    UndefinedBehaviour,
    Poison,
    Value,
    Memory,
    Event,
    Termination,
    Threads,
    Lanes,
}

/// An argument.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    /// For people: `-1`, `poison`, `<1, undef>`, `&A + 4`.
    pub value: String,
    /// As an LLVM constant, unless it holds a pointer into an allocation.
    pub constant: Option<String>,
    /// The allocation and offset, if it is a pointer into one.
    pub points_to: Option<(String, i64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allocation {
    /// `@g` for a global, `%x` for a local, else `A`, `B`, ...
    pub name: String,
    pub size: u64,
    pub address: u64,
    /// The bytes that either run touches, by offset.
    pub bytes: Vec<ByteHistory>,
}

/// One byte: two hex digits, `poison` or `undef`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ByteHistory {
    pub offset: i64,
    pub before: String,
    pub after_src: String,
    pub after_tgt: String,
}

/// The path that one side takes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub steps: Vec<TraceStep>,
    /// `returns 3`, `has undefined behaviour: ...`, `does not return from @f`.
    pub ending: String,
    /// The result as an LLVM constant, if the run returns one without pointers.
    pub returned: Option<String>,
}

/// One run of the reference interpreter.
#[derive(Clone, Debug)]
pub struct Execution {
    pub run: Run,
    pub undefined: Option<Note>,
    /// The first step whose meaning `tv` does not know exactly. What follows from it may be wrong.
    pub inexact: Option<Note>,
    /// The events, in words.
    pub output: Vec<String>,
}

/// One executed instruction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraceStep {
    pub block: String,
    pub place: Place,
    /// The result's name, with its `%`.
    pub name: Option<String>,
    pub value: Option<String>,
    /// What else happened: `writes 4 bytes at &A + 4`.
    pub effect: Option<String>,
    /// For a step of a callee: its name with its `@`, and how many calls deep it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callee: Option<(String, u32)>,
}

/// A table with a column for each thread or lane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    pub title: String,
    pub columns: Vec<String>,
    /// Each row has a cell, possibly empty, for each column.
    pub rows: Vec<Vec<String>>,
}

/// What a replay needs beside the two functions. Its content is private to the engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replay {
    undef_input: bool,
    unroll: u32,
    fuel: u64,
    vscale: u32,
    inline: Vec<String>,
    values: Model,
    /// If there is one, nothing else is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) witness: Option<Box<StoredWitness>>,
    /// If there are several: how many lanes, whether unknown intrinsics are opaque, and whether the source chooses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lanes: Option<(u32, bool, bool)>,
    /// If there are any, the counterexample is to the whole modules, and `tv-modules` replays it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Box<super::Calls>>,
}

/// All that is needed to run a witness again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredWitness {
    pub inputs: Model,
    pub context: tv_rc11::Context,
}

impl Replay {
    /// `open` has values for what the setup's pins leave open.
    pub(crate) fn of(setup: &Setup, open: &Model) -> Replay {
        let mut values = setup.pins.clone().unwrap_or_default();
        for name in open.names() {
            open.entries(name).for_each(|(key, value)| values.set(name, key, value.clone()));
        }
        let inline = setup.inline.iter().map(|name| name.to_string()).sorted().collect();
        Replay {
            undef_input: setup.undef_input,
            unroll: setup.unroll,
            fuel: setup.fuel,
            vscale: setup.vscale,
            inline,
            values,
            lanes: None,
            witness: None,
            calls: None,
        }
    }

    pub(crate) fn of_witness(witness: StoredWitness) -> Replay {
        Replay { witness: Some(Box::new(witness)), ..Replay::default() }
    }

    pub(crate) fn of_lanes(setup: &Setup, values: Model) -> Replay {
        let lanes = match setup.lanes {
            Lanes::Few { count, opaque_intrinsics } => Some((count, opaque_intrinsics, setup.free_choices)),
            _ => None,
        };
        Replay { values, lanes, ..Replay::of(setup, &Model::default()) }
    }

    pub(crate) fn apply(&self, setup: Setup) -> (Setup, Model) {
        let &Replay { undef_input, unroll, fuel, vscale, .. } = self;
        let setup = match self.lanes {
            Some((count, opaque_intrinsics, free_choices)) => {
                Setup { lanes: Lanes::Few { count: count.max(1), opaque_intrinsics }, free_choices, ..setup }
            }
            None => setup,
        };
        let inline = self.inline.iter().map(|name| name.as_str().into()).collect();
        (
            Setup { undef_input, unroll, fuel, vscale: vscale.clamp(1, 1024), inline, threads: false, ..setup },
            self.values.clone(),
        )
    }
}
