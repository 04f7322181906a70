//! An input that seems to show a difference, written out in full.

use std::ops::Range;

use itertools::Itertools;
use tv_parser::ir::Name;

use crate::input::{Cell, Input, Kind, Space};
use crate::trial::{Bench, End, Run, Sign, Trial};

/// All that the outside gives both runs. Memory that it leaves out is zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The scalars of each argument.
    pub arguments: Vec<Vec<Datum>>,
    /// What memory holds at first, by address.
    pub memory: Vec<(u64, Stored)>,
    /// The outside's allocations by number, with their addresses.
    pub blocks: Vec<(u32, Range<u64>)>,
    /// For the source and for the target, the answers to its calls of functions without bodies, in order.
    pub answers: [Vec<Answer>; 2],
    /// A byte of the outside's memory that differs.
    pub differs_at: Option<u64>,
    pub differs_in_local: bool,
    /// The instructions of the longer run.
    pub steps: u64,
}

/// A number, the bits of a float, or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Datum {
    pub bits: u64,
    pub width: u32,
    pub is_pointer: bool,
    /// The allocation that a pointer may access.
    pub block: Option<u32>,
}

/// A datum in so many bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stored {
    pub datum: Datum,
    pub size: u32,
}

/// What a callee does. It leaves all other memory as it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// `None` if the pointer to it came from outside.
    pub callee: Option<Name>,
    pub returns: bool,
    pub result: Vec<Datum>,
    pub writes: Vec<(Place, Stored)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Address(u64),
    /// So many bytes from where an argument points.
    Behind {
        argument: usize,
        offset: i64,
    },
}

impl Finding {
    pub(super) fn new(bench: &Bench, input: &Input, trial: &Trial) -> Finding {
        let stored = |cell: Cell, bits: u64| {
            let is_pointer = cell.kind == Kind::Pointer;
            let block = bench.space.zone_of(bits).filter(|_| is_pointer);
            Stored { datum: Datum { bits, width: cell.width(), is_pointer, block }, size: cell.size }
        };
        let mut arguments = vec![Vec::new(); bench.sides[0].function.params.len()];
        for read in trial.src.reads.iter().filter(|read| Space::is_argument(read.cell.address)) {
            arguments[Space::argument_index(read.cell.address)].push(stored(read.cell, read.bits).datum);
        }
        let reads = trial.runs().flat_map(|run| &run.reads).filter(|read| Space::is_memory(read.cell.address));
        let mut memory = reads.map(|read| (read.cell.address, stored(read.cell, read.bits))).unique().collect_vec();
        let sign = trial.difference.map(|difference| difference.sign);
        if let Some(Sign::Memory(address, Some(byte))) = sign {
            memory.push((address, stored(Cell { address, size: 1, kind: Kind::Int(8), writer: None }, byte.into())));
        }
        let halt = trial.difference.and_then(|difference| difference.halt).or(input.halt);
        let answers = |run: &Run| {
            let last = halt.and_then(|event| run.events.get(event)).filter(|event| event.may_stall);
            let noreturn = run.events.last().filter(|_| run.end == End::Halted);
            let last = last.or(noreturn).map(|event| event.call);
            let calls = run.calls.iter().enumerate().take(last.map_or(usize::MAX, |last| last + 1));
            let answers = calls.map(|(index, call)| {
                let writes = call.writes.iter().map(|&(cell, bits)| (Place::Address(cell.address), stored(cell, bits)));
                let outputs = (call.outputs.iter()).map(|&(argument, offset, read)| {
                    (Place::Behind { argument, offset }, stored(read.cell, read.bits))
                });
                Answer {
                    callee: call.callee.clone(),
                    returns: Some(index) != last,
                    result: call.result.iter().map(|read| stored(read.cell, read.bits).datum).collect(),
                    writes: writes.chain(outputs).collect(),
                }
            });
            answers.collect()
        };
        let zones = trial.runs().flat_map(|run| &run.zones).unique_by(|used| used.zone);
        Finding {
            arguments,
            memory,
            blocks: zones.map(|used| (used.zone, used.freed.unwrap_or(used.bounds.start)..used.bounds.end)).collect(),
            answers: [answers(&trial.src), trial.tgt.as_ref().map(answers).unwrap_or_default()],
            differs_at: if let Some(Sign::Memory(address, _)) = sign { Some(address) } else { None },
            differs_in_local: sign == Some(Sign::Local),
            steps: trial.runs().map(|run| run.steps).max().unwrap_or(0),
        }
    }
}
