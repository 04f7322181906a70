//! Makes an input that shows a difference as plain as it can be: a short run, few cells that are not zero, small numbers.

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_term::work;

use crate::input::{Cell, Input, Kind, Space, Style, mask, signed};
use crate::trial::{Bench, Sign, Trial};

/// Shrinking may take this much, and this much more for each step of the run. A shorter run is replayed that much sooner.
const WORK: u64 = work::millis(15);
const WORK_PER_STEP: u64 = 300;
const PASSES: usize = 3;

struct Shrinker<'a> {
    bench: &'a Bench,
    input: Input,
    trial: Trial,
    deadline: Instant,
}

pub(super) fn shrunk(bench: &Bench, (input, trial): (Input, Trial), deadline: Instant) -> (Input, Trial) {
    let work = WORK + WORK_PER_STEP * trial.steps();
    // All that was read is now given, so that any cell which is newly read can be zero.
    let plain = Input { given: trial.bytes.clone(), style: Style::blank(), ..input.clone() };
    let mut shrinker = Shrinker { bench, input, trial, deadline };
    shrinker.take(plain);
    work::within(work, || (0..PASSES).all(|_| shrinker.pass()));
    shrinker.take(shrinker.input.clone());
    (shrinker.input, shrinker.trial)
}

impl Shrinker<'_> {
    /// Takes an input if it still shows a difference, in a run that is no longer.
    fn take(&mut self, mut input: Input) -> bool {
        input.halt = self.trial.difference.and_then(|difference| difference.halt);
        input.patience = self.trial.src.steps + 1;
        let trial = self.bench.trial(&input);
        let is_endless = |trial: &Trial| trial.difference.map(|difference| difference.sign == Sign::Endless);
        let is_kept = is_endless(&trial).is_some_and(|now| !now || is_endless(&self.trial) == Some(true))
            && trial.steps() <= self.trial.steps() + self.trial.steps() / 16;
        if is_kept {
            (self.input, self.trial) = (input, trial);
        }
        is_kept
    }

    fn try_with(&mut self, changes: &[(Cell, u64)]) -> bool {
        if work::check(self.deadline).is_err() {
            return false;
        }
        let mut input = self.input.clone();
        changes.iter().for_each(|&(cell, bits)| input.set(cell, bits));
        self.take(input)
    }

    fn plainest(&self, cell: Cell) -> u64 {
        if cell.kind == Kind::Pointer { self.bench.space.apart(cell.address) } else { 0 }
    }

    /// The cells that matter and could be plainer, in the order in which they are read.
    fn cells(&self) -> Vec<(Cell, u64)> {
        let reads = self.trial.runs().flat_map(|run| &run.reads).map(|read| (read.cell, read.bits));
        let mut seen = FxHashSet::default();
        let cells = reads.chain(self.input.writes.iter().copied()).filter(|&(cell, _)| seen.insert(cell));
        cells.filter(|&(cell, bits)| bits != self.plainest(cell) && bits != 0).collect()
    }

    /// Whether anything got plainer.
    fn pass(&mut self) -> bool {
        let mut has_changed = false;
        for index in (0..self.input.writes.len()).rev() {
            let mut input = self.input.clone();
            input.writes.remove(index);
            has_changed |= !work::is_spent() && self.take(input);
        }
        // Counts come first, since all other trials are quicker once they are small.
        for (cell, bits) in self.cells().into_iter().take_while(|(cell, _)| Space::is_argument(cell.address)) {
            has_changed |= self.lower(cell, bits);
        }
        has_changed |= self.clear(&self.cells());
        for (cell, bits) in self.cells().into_iter().skip_while(|(cell, _)| Space::is_argument(cell.address)) {
            has_changed |= self.lower(cell, bits);
        }
        has_changed
    }

    /// Clears all of some cells, or else of each half.
    fn clear(&mut self, cells: &[(Cell, u64)]) -> bool {
        let changes = cells.iter().map(|&(cell, _)| (cell, self.plainest(cell))).collect_vec();
        if cells.is_empty() || work::is_spent() || self.try_with(&changes) {
            return !cells.is_empty() && !work::is_spent();
        }
        let (first, second) = cells.split_at(cells.len() / 2);
        cells.len() > 1 && self.clear(first) | self.clear(second)
    }

    /// Tries small values, and then bisects.
    fn lower(&mut self, cell: Cell, bits: u64) -> bool {
        let number = match cell.kind {
            Kind::Pointer => return self.try_with(&[(cell, self.plainest(cell))]),
            Kind::Float(_) => {
                let small = (0..4).map(|number| cell.holding(number));
                return small.take_while(|&small| small != bits).any(|small| self.try_with(&[(cell, small)]));
            }
            Kind::Int(width) => signed(bits, width),
        };
        let small = [0, 1, 2, 3, 4, u64::MAX, 8, 16].map(|small| small & mask(cell.width()));
        let is_smaller =
            |&small: &u64| small < bits && signed(small, cell.width()).unsigned_abs() <= number.unsigned_abs();
        if small.into_iter().filter(is_smaller).any(|small| self.try_with(&[(cell, small)])) {
            return true;
        }
        let (mut low, mut high) = (4, number.unsigned_abs());
        while low + 1 < high && !work::is_spent() {
            let middle =
                if high / low > 4 { 1 << (low.ilog2() + high.ilog2()).div_ceil(2) } else { low.midpoint(high) };
            match self.try_with(&[(cell, cell.holding(middle as i64 * number.signum()))]) {
                true => high = middle,
                false => low = middle,
            }
        }
        high < number.unsigned_abs()
    }
}
