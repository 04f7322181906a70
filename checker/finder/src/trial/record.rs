//! What one run has read and done.

use std::ops::Range;

use tv_interpreter::{Seen, Taped, Value};
use tv_parser::ir::Name;

use crate::input::{CallId, Cell, Zone};

#[derive(Default)]
pub(crate) struct Run {
    pub tape: Vec<Taped>,
    pub steps: u64,
    pub end: End,
    /// The place of the last instruction.
    pub stopped_at: u32,
    /// In the order in which they were first read.
    pub reads: Vec<Read>,
    /// Of functions without bodies, other than the library's.
    pub calls: Vec<Called>,
    pub events: Vec<Event>,
    /// Before each event and at the end, the bytes written since the last.
    pub written: Vec<(u64, Seen)>,
    pub zones: Vec<Used>,
}

#[derive(Default, PartialEq)]
pub(crate) enum End {
    Returned(Value),
    /// The callee of the last event does not return.
    Halted,
    Trapped,
    Endless,
    Undefined,
    /// It took too many instructions, or too much memory.
    Cut,
    #[default]
    Unsupported,
}

#[derive(Clone, Copy)]
pub(crate) struct Read {
    pub cell: Cell,
    pub bits: u64,
    /// How long the tape was.
    pub position: usize,
}

pub(crate) struct Called {
    pub id: CallId,
    /// `None` if the pointer to it came from outside.
    pub callee: Option<Name>,
    pub position: usize,
    /// It may write to the outside's memory.
    pub may_write: bool,
    pub result: Vec<Read>,
    pub writes: Vec<(Cell, u64)>,
    /// What it leaves in locals: by which argument, and how far from where that points.
    pub outputs: Vec<(usize, i64, Read)>,
}

/// A call that the outside notices.
pub(crate) struct Event {
    /// Its index among the calls.
    pub call: usize,
    /// The callee's address if the call is through a pointer from outside, and the arguments.
    pub operands: Vec<Value>,
    /// The bytes of the locals that it is given to read.
    pub lent: Vec<Seen>,
    /// The addresses in the allocations that it may read, unless it may read all.
    pub reads: Option<Vec<u64>>,
    /// How many of [`Run::written`] come before it.
    pub written: usize,
    pub may_stall: bool,
}

/// A zone that the run has a pointer into.
pub(crate) struct Used {
    pub zone: Zone,
    pub bounds: Range<u64>,
    /// A pointer to the start, and the address of the first pointer that the run was given.
    pub start: Value,
    pub first: u64,
    pub touched: Option<Range<u64>>,
    /// The address by which it is freed.
    pub freed: Option<u64>,
}

impl Run {
    /// Whether all of it is a behaviour of the function.
    pub fn is_whole(&self) -> bool {
        matches!(self.end, End::Returned(_) | End::Halted | End::Trapped | End::Endless)
    }
}
