//! Blind changes to an input.

use fastrand::Rng;
use itertools::Itertools;

use crate::guide::{any_of, one_in};
use crate::input::{Cell, Input, Kind, Space, Style, mask};
use crate::trial::{Bench, Read, Run};

const MOST_WRITERS: usize = 16;

pub(super) struct Mutator<'a> {
    pub bench: &'a Bench,
    pub rng: &'a mut Rng,
}

impl Mutator<'_> {
    /// Gives a cell a value. A pointer stays null or within a zone, and mostly aligned.
    pub fn set(&mut self, input: &mut Input, cell: Cell, bits: u64) {
        let bits = match cell.kind {
            Kind::Pointer if self.bench.space.zone_of(bits).is_some() => {
                let align = [1, 2, 4, 4, 8, 8][self.rng.u32(..6) as usize];
                (bits + self.rng.u64(..align)) / align * align
            }
            Kind::Pointer if bits != 0 => self.bench.space.apart(cell.address),
            _ => bits & mask(cell.width()),
        };
        input.set(cell, bits);
    }

    /// A value that is less likely to make a run undefined.
    pub fn tamed(&mut self, cell: Cell, bits: u64) -> u64 {
        match (cell.kind, self.rng.u32(..4)) {
            (Kind::Pointer, _) => self.bench.space.apart(cell.address),
            (Kind::Int(_), 0) if bits < 1 << 16 => bits / 2,
            (Kind::Int(_), 1) if bits < 16 => bits + self.rng.u64(1..8),
            _ => cell.holding(self.rng.i64(0..5)),
        }
    }

    /// Changes a few of the cells that a run has read, or very many.
    pub fn vary(&mut self, input: &mut Input, run: &Run) {
        if one_in(self.rng, 6) {
            return self.restyle(input, run);
        }
        if run.calls.iter().any(|call| call.may_write) && one_in(self.rng, 4) {
            return self.let_callees_write(input, run);
        }
        for _ in 0..1 << self.rng.u32(..3) {
            let Some(read) = self.pick(run) else { return };
            let bits = self.other_value(read, run);
            input.set(read.cell, bits);
        }
    }

    fn other_value(&mut self, read: Read, run: &Run) -> u64 {
        let bits = if read.cell.kind == Kind::Pointer { self.pointer(read, run) } else { self.number(read, run) };
        bits & mask(read.cell.width())
    }

    /// Has one call, or each of the latest, change a cell of memory.
    fn let_callees_write(&mut self, input: &mut Input, run: &Run) {
        let cells = run.reads.iter().filter(|read| Space::is_memory(read.cell.address)).collect_vec();
        let mut writers = run.calls.iter().rev().filter(|call| call.may_write).take(MOST_WRITERS).collect_vec();
        if self.rng.bool() {
            writers = any_of(self.rng, &writers).into_iter().copied().collect();
        }
        let Some(&&read) = any_of(self.rng, &cells) else { return };
        for call in writers {
            let bits = self.other_value(read, run);
            input.set(Cell { writer: Some(call.id), ..read.cell }, bits);
        }
    }

    /// Guesses anew at all that was not chosen on purpose. What is read first often sets the course, and may be kept.
    fn restyle(&mut self, input: &mut Input, run: &Run) {
        let kept = if self.rng.bool() { self.rng.u32(..=run.reads.len() as u32) as usize } else { 0 };
        run.reads[..kept].iter().for_each(|read| input.set(read.cell, read.bits));
        input.style = if self.rng.bool() { input.style.reseeded(self.rng) } else { Style::random(self.rng) };
    }

    /// The first few cells are the arguments and the fields that they lead to, which matter most.
    fn pick(&mut self, run: &Run) -> Option<Read> {
        let count = [6, 24, usize::MAX, usize::MAX][self.rng.u32(..4) as usize];
        any_of(self.rng, &run.reads[..run.reads.len().min(count)]).copied()
    }

    fn number(&mut self, read: Read, run: &Run) -> u64 {
        let (cell, rng) = (read.cell, &mut *self.rng);
        match rng.u32(..16) {
            0..3 => cell.holding(rng.i64(0..5)),
            3..6 => cell.holding(rng.i64(0..40)),
            6 => cell.holding(rng.i64(0..300)),
            7 => cell.holding(rng.i64(-9..0)),
            8 | 9 => cell.holding(self.bench.dictionary.draw(rng) as i64),
            10 | 11 => read.bits.wrapping_add_signed([-2, -1, 1, 2][rng.u32(..4) as usize]),
            12 => read.bits ^ 1 << rng.u32(..cell.width()),
            13 => rng.u64(..),
            14 => (mask(cell.width()) >> rng.u32(..3).min(cell.width() - 1)).wrapping_add(rng.u64(..2)),
            _ => any_of(rng, &run.reads).map_or(0, |other| other.bits),
        }
    }

    /// Null, apart, a little off, or equal to another pointer or a few elements from it.
    fn pointer(&mut self, read: Read, run: &Run) -> u64 {
        let (space, rng) = (&self.bench.space, &mut *self.rng);
        let is_other = |other: &&Read| other.cell.kind == Kind::Pointer && other.cell != read.cell && other.bits != 0;
        let others = run.reads.iter().filter(is_other).collect_vec();
        let element = any_of(rng, &run.reads).map_or(1, |other| other.cell.size.next_power_of_two());
        let elements = [0, 1, 1, 2, 3, rng.i64(0..9), rng.i64(0..40)][rng.u32(..7) as usize];
        let distance = elements * i64::from(element) * if rng.bool() { 1 } else { -1 };
        match (rng.u32(..8), any_of(rng, &others)) {
            (0, _) => 0,
            (1, _) => space.apart(read.cell.address),
            (2, _) | (_, None) => space.apart(read.cell.address).saturating_add_signed(distance),
            (_, Some(other)) => other.bits.wrapping_add_signed(distance),
        }
    }
}
