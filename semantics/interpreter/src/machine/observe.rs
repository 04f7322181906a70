//! What a search for inputs needs of a run: memory that costs only what is touched, and a record of what happened.

use std::ops::Range;

use tv_parser::ir::{Name, Type};

use super::{Host, Machine};
use crate::memory::{Allocation, Kind};
use crate::outcome::Step;
use crate::shape::Byte;
use crate::value::{Site, Tag, Value};

/// One step of a recorded run.
#[derive(Clone, Copy, Debug)]
pub struct Taped {
    /// The instruction, by its index in [`Program::places`](crate::Program::places).
    pub place: u32,
    pub what: Happened,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happened {
    /// The instruction gave these bits, or nothing.
    Gave,
    /// It gave poison or undef.
    GaveUndefined,
    /// It gave a vector, an aggregate or a wide number.
    GaveLarge,
    /// It went to the place whose index is in the bits.
    Jumped,
    /// The body of its callee begins.
    Entered,
    Returned,
}

/// A byte of memory, as the outside sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    Bits(u8),
    Undef,
    Poison,
    /// Part of a pointer to something whose address the run chose.
    Placed,
}

impl Machine<'_> {
    /// From now on, appends each step to `tape`, and keeps the writes for [`Machine::take_writes`].
    pub fn record(&mut self, tape: Vec<Taped>) {
        (self.tape, self.memory.writes) = (Some(tape), Some(Vec::new()));
    }

    /// How many steps have been recorded.
    pub fn position(&self) -> usize {
        self.tape.as_ref().map_or(0, Vec::len)
    }

    pub fn take_tape(&mut self) -> Vec<Taped> {
        self.tape.take().unwrap_or_default()
    }

    /// The index in [`Program::places`](crate::Program::places) of what is running, or was when the run stopped.
    pub fn place_index(&self) -> u32 {
        self.site.0.saturating_sub(1)
    }

    /// How many bytes of memory are in use.
    pub fn memory_used(&self) -> u64 {
        self.memory.used
    }

    #[inline]
    pub(super) fn note(&mut self, site: Site, what: Happened, bits: u64) {
        if let Some(tape) = &mut self.tape {
            tape.push(Taped { place: site.0 - 1, what, bits });
        }
    }

    #[inline]
    pub(super) fn note_value(&mut self, site: Site, value: &Value) {
        match value {
            _ if self.tape.is_none() => {}
            Value::Narrow(scalar) if scalar.is_defined() => self.note(site, Happened::Gave, scalar.bits),
            Value::Narrow(_) => self.note(site, Happened::GaveUndefined, 0),
            _ => self.note(site, Happened::GaveLarge, 0),
        }
    }

    /// Open memory at these addresses, which nothing else may have. It takes room only where it is touched.
    pub fn allocate_sparse(&mut self, name: &Name, addresses: Range<u64>) -> Step<Value> {
        let size = addresses.end.saturating_sub(addresses.start);
        let mut allocation = Allocation::new(Kind::Foreign, name.clone(), size, 1, Site::NONE);
        allocation.fill = Byte::OPEN;
        allocation.make_sparse();
        Ok(self.memory.place_before_run(allocation, addresses.start)?.into())
    }

    /// A block of zeros whose address the run chooses, as a callee may allocate.
    pub fn allocate_fresh(&mut self, size: u64) -> Step<Value> {
        let mut block = Allocation::on_heap("malloc", size, 1, self.site);
        block.fill = Byte::of(0);
        Ok(self.memory.allocate(block)?.into())
    }

    /// The addresses from the lowest that was touched of a sparse allocation to the highest.
    pub fn touched(&self, pointer: &Value) -> Option<Range<u64>> {
        self.memory.allocation(pointer.scalar())?.touched()
    }

    /// Opens the bytes that nothing has written of the allocation of `pointer`.
    pub fn reopen(&mut self, pointer: &Value) {
        self.memory.allocation_mut(pointer.scalar()).into_iter().for_each(Allocation::reopen);
    }

    /// Has the host give the open bytes among these.
    pub fn fill_open(&mut self, pointer: &Value, size: u64, host: &mut dyn Host) -> Step<()> {
        self.settle(pointer.scalar(), size, &Type::Int(8), host).map(drop)
    }

    /// If `pointer` is to a local or a block of the heap, the addresses of that.
    pub fn placed_freely(&self, pointer: &Value) -> Option<Range<u64>> {
        let allocation = self.memory.allocation(pointer.scalar()).filter(|one| one.is_placed_freely())?;
        Some(allocation.base..allocation.base + allocation.size)
    }

    /// Appends the bytes outside locals and the heap that were written since the last call, with their addresses.
    pub fn take_writes(&mut self, out: &mut Vec<(u64, Seen)>) {
        let Some(mut writes) = self.memory.writes.take() else { return };
        writes.dedup();
        for (pointer, size) in writes.drain(..) {
            self.peek(&pointer.into(), size, |offset, byte| out.push((pointer.bits + offset, byte)));
        }
        self.memory.writes = Some(writes);
    }

    /// Visits some bytes with their offsets from `pointer`, unchecked and unobserved. An open one counts as poison.
    pub fn peek(&mut self, pointer: &Value, size: u64, mut visit: impl FnMut(u64, Seen)) {
        let Ok(Some(bytes)) = self.memory.raw(pointer.scalar(), size) else { return };
        let bytes = smallvec::SmallVec::<[Byte; 16]>::from_slice(bytes);
        for (offset, byte) in (0..).zip(bytes) {
            let seen = match byte {
                Byte { poison: 1.., .. } => Seen::Poison,
                Byte { undef: 1.., .. } => Seen::Undef,
                Byte { tag: Tag::NONE | Tag::WILD, bits, .. } => Seen::Bits(bits),
                Byte { tag, bits, .. } => match self.placed_freely(&crate::value::Scalar::pointer(0, tag).into()) {
                    Some(_) => Seen::Placed,
                    None => Seen::Bits(bits),
                },
            };
            visit(offset, seen);
        }
    }
}
