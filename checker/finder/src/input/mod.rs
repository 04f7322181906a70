//! All that the outside gives a run: arguments, memory, and the answers of callees.
//!
//! Each is a [`Cell`] at an address of one [`Space`], so that one kind of change serves for all. An [`Input`] lists only
//! the bytes that have been chosen on purpose. Any other cell gets a value from the input's [`Style`] when it is first read.

mod bytes;
mod space;
mod style;

use std::ops::Range;

use tv_parser::ir::FloatType;

pub(crate) use self::bytes::Bytes;
pub(crate) use self::space::{Space, Zone};
pub(crate) use self::style::{Dictionary, Style, mix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Of at most 64 bits.
    Int(u32),
    Pointer,
    Float(FloatType),
}

/// One scalar of an input, of at most eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub address: u64,
    pub size: u32,
    pub kind: Kind,
    /// The cell is what this call writes to the address, and not what was there at first.
    pub writer: Option<CallId>,
}

/// Tells a call from the others of its run, and is the same for its counterpart on the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallId(pub u64);

#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub style: Style,
    pub given: Bytes,
    /// What callees write to memory. They leave all else as it is.
    pub writes: Vec<(Cell, u64)>,
    /// The allocations that are smaller than their zones.
    pub bounds: Vec<(Zone, Range<u64>)>,
    /// The event whose callee does not return.
    pub halt: Option<usize>,
    /// The instructions after which a run of the source is cut.
    pub patience: u64,
}

impl Input {
    pub fn new(style: Style, space: &Space, patience: u64) -> Input {
        let given = Bytes::new(space.big_endian);
        Input { style, given, writes: Vec::new(), bounds: Vec::new(), halt: None, patience }
    }

    pub fn set(&mut self, cell: Cell, bits: u64) {
        if cell.writer.is_none() {
            return self.given.set(cell.address, cell.size, bits);
        }
        self.writes.retain(|(other, _)| *other != cell);
        self.writes.push((cell, bits));
    }
}

impl Cell {
    pub fn width(&self) -> u32 {
        if let Kind::Int(width) = self.kind { width } else { 8 * self.size }
    }
}

/// The low `width` bits, of at most 64.
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width.clamp(1, 64))
}

pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    let unused = 64 - width.clamp(1, 64);
    ((bits << unused) as i64) >> unused
}
