//! `llvm.loop.parallel_accesses`: no two trips of such a loop may access one byte, if one of them writes it.
//!
//! The function's own locals are exempt. Clang marks their accesses too, even the counter's, and counts on their
//! becoming registers.

use rustc_hash::FxHashMap;

use super::allocation::{Allocation, Kind, Touch};
use crate::outcome::{Step, Stop};
use crate::value::Site;

/// By the indices of instructions: the first of the header, and the branches back to it.
pub(crate) struct ParallelLoop {
    pub header: u32,
    pub latches: Vec<u32>,
}

/// The parallel loops of one run of a function.
#[derive(Clone, Debug, Default)]
pub(super) struct Trips {
    began: u64,
    /// The index of the last instruction.
    last: u32,
    loops: Vec<Loop>,
}

#[derive(Clone, Debug, Default)]
struct Loop {
    /// The time at which the current trip began.
    trip: u64,
    /// By the birth of the allocation and the offset: the first read and the first write.
    bytes: FxHashMap<(u64, u64), [Option<Access>; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Access {
    trip: u64,
    site: Site,
}

impl Trips {
    pub fn since(began: u64) -> Trips {
        Trips { began, ..Trips::default() }
    }

    pub fn reach(&mut self, loops: &[ParallelLoop], at: u32, time: u64) {
        self.loops.resize_with(loops.len(), Loop::default);
        for (text, state) in loops.iter().zip(&mut self.loops).filter(|(text, _)| text.header == at) {
            state.trip = time;
            if !text.latches.contains(&self.last) {
                state.bytes = FxHashMap::default();
            }
        }
        self.last = at;
    }

    pub fn check(&mut self, number: usize, allocation: &Allocation, touch: &Touch) -> Step<()> {
        if allocation.kind == Kind::Stack && allocation.born > self.began {
            return Ok(());
        }
        let Loop { trip, bytes } = &mut self.loops[number];
        for offset in touch.offsets.clone() {
            let accesses = bytes.entry((allocation.born, offset)).or_default();
            for (other, verb) in [(accesses[1], "written"), (accesses[0].filter(|_| touch.changes()), "read")] {
                if let Some(other) = other.filter(|other| other.trip != *trip) {
                    let what = touch.describe(allocation);
                    let clause = format!("{what} after it was {verb} in an earlier trip of a parallel loop");
                    return Err(Stop::undefined(clause).beside(other.site, format!("it is {verb} here")));
                }
            }
            accesses[usize::from(touch.changes())].get_or_insert(Access { trip: *trip, site: touch.manner.site });
        }
        Ok(())
    }
}
