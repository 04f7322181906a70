//! Memory as a chain of guarded stores of single lanes, over a state that both sides share.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_integers::{Cond, Range, Sum};

use super::choices::freeze;
use super::needs::Need;
use super::values::{Lanes, Name, Sort, Val, Value};
use super::{Known, Machine, Object};
use crate::tag::Tag;
use crate::trips::text::{Operation, Site, Transfer};
use crate::{Result, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory(usize);

/// The bytes of one lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub address: Sum,
    pub object: Sum,
    pub size: u64,
    pub tag: Tag,
}

impl Place {
    /// The object counts too: under `initializes`, one address holds different things for two pointers.
    fn is_same(&self, other: &Place) -> bool {
        (self.address, self.object, self.size) == (other.address, other.object, other.size)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access {
    pub site: Site,
    pub guard: Cond,
    pub place: Place,
    pub align: u64,
    pub is_write: bool,
    /// The memory before and after it, and the value that it loads or stores.
    pub effect: Option<(Memory, Memory, Val)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Store {
    before: Memory,
    guard: Cond,
    place: Place,
    value: Val,
}

#[derive(Default)]
pub(super) struct Memories {
    /// Each with an unknown that stands for it.
    all: Vec<(Option<Store>, Sum)>,
    numbers: FxHashMap<Store, Memory>,
}

/// All the stores to one place.
struct Cell {
    place: Place,
    guard: Cond,
    value: Val,
    /// The positions of the first and the last of them.
    span: [usize; 2],
}

impl Machine<'_, '_> {
    /// A memory of which nothing is known.
    pub fn any_memory(&mut self) -> Memory {
        self.memories.all.push((None, self.values.algebra.unknown(Range::new(0, 1))));
        Memory(self.memories.all.len() - 1)
    }

    fn stored(&mut self, store: Store) -> Memory {
        self.memories.numbers.get(&store).copied().unwrap_or_else(|| {
            let memory = self.any_memory();
            self.memories.all[memory.0].0 = Some(store);
            self.memories.numbers.insert(store, memory);
            memory
        })
    }

    /// The stores of a memory, newest first.
    fn stores(&self, memory: Memory) -> impl Iterator<Item = Store> {
        std::iter::successors(self.memories.all[memory.0].0, |store| self.memories.all[store.before.0].0)
    }

    /// Runs a load or a store, and gives what is loaded.
    pub(super) fn transfer(
        &mut self,
        known: &mut Known,
        (side, site): (Side, Site),
        guard: Cond,
        memory: &mut Memory,
        transfer: &Transfer,
        args: &[Lanes],
    ) -> Result<Lanes> {
        let Transfer { size, align, tag, .. } = *transfer;
        let (sorts, pointers, is_write) =
            (self.sorts(&transfer.ty)?, &args[transfer.pointer], transfer.value.is_some());
        let is_scattered =
            matches!(self.texts[side].at(site).0.op.operands()[transfer.pointer].ty, tv_parser::ir::Type::Vector(_));
        let (mut loaded, mut start) = (Vec::new(), Sum::ZERO);
        for (index, &sort) in sorts.iter().enumerate() {
            self.poll()?;
            // A lane of the mask that is undef or poison is on or off by choice.
            let mask = transfer.mask.map(|mask| args[mask][index]);
            if let (Side::Src, Some(mask)) = (side, mask) {
                self.correlation.is_seen |= !self.values.is_solid(known, Cond::TRUE, mask);
            }
            let mut c = self.with(known);
            let is_on = mask.map(|mask| freeze(&mut c, side, mask)).map_or(Cond::TRUE, |on| c.truth(on));
            let (own, pointer) = (c.algebra().and(guard, is_on), pointers[if is_scattered { index } else { 0 }]);
            let (offset, object) = (if is_scattered { 0 } else { index as u64 * size }, self.values[pointer].object);
            if own != Cond::FALSE && (mask.is_some() || index == 0) {
                let bytes = if mask.is_some() { size } else { size * sorts.len() as u64 };
                start = self.reach(known, side, own, pointer, offset, bytes);
            }
            let address = self.values.algebra.offset(start, offset.into());
            let place = Place { address: self.values.algebra.reduce(address, 64), object, size, tag };
            let mut access = Access {
                site,
                guard: own,
                place,
                align: 1 << (align | offset).trailing_zeros(),
                is_write,
                effect: None,
            };
            let other = transfer.mask.filter(|_| !is_write).map(|mask| args[mask + 1][index]);
            if own == Cond::FALSE {
                let off = other.map(|other| self.masked(known, mask, other, other));
                loaded.push(off.unwrap_or_else(|| self.values.poison(sort)));
                continue;
            }
            if mask.is_some() && align > 1 << size.trailing_zeros() {
                let place = Place { address: start, size: 0, ..place };
                self.note(known, side, Access { place, align, ..access });
            }
            let before = *memory;
            let value = match transfer.value {
                Some(value) => {
                    let value = self.masked(known, mask, args[value][index], args[value][index]);
                    if side == Side::Tgt || !known.hoisted.contains(&site) {
                        *memory = self.store(known, side, Store { before, guard: own, place, value });
                    }
                    value
                }
                None => self.load(known, side, before, &access, sort),
            };
            access.effect = Some((before, *memory, value));
            self.note(known, side, access);
            loaded.push(self.masked(known, mask.filter(|_| !is_write), value, other.unwrap_or(value)));
        }
        Ok(loaded.into())
    }

    /// What a lane of a mask makes of a value.
    fn masked(&mut self, known: &mut Known, mask: Option<Val>, on: Val, off: Val) -> Val {
        let mut c = self.with(known);
        match mask {
            Some(mask) if on != off || !c.is_defined(mask) => {
                // Only the poison of the mask reaches a value that is the same either way.
                let Value { sort, poison, .. } = c.values[mask];
                let is_plain = on == off && c.values.is_solid(c.known, Cond::TRUE, mask);
                let mask = if is_plain { c.values.solid(sort, Sum::ONE, Sum::ZERO, poison) } else { mask };
                c.apply(Operation::Select, c.values[on].sort, &[mask, on, off])
            }
            _ => on,
        }
    }

    /// The address of a pointer through which the bytes from `offset` on are accessed.
    fn reach(&mut self, known: &mut Known, side: Side, guard: Cond, pointer: Val, offset: u64, bytes: u64) -> Sum {
        self.demand_defined(known, side, guard, pointer);
        let (address, object) = (self.spelling(known, side, pointer), self.values[pointer].object);
        if side == Side::Tgt {
            return address;
        }
        let mut c = self.with(known);
        let first = c.algebra().offset(address, offset.into());
        let near = c.near_anchors(first, object);
        // Two addresses in one object are less than half the address space apart.
        let is_close = |near: &(Sum, Sum)| c.values.algebra.range(near.1).is_within(-1 << 62, 1 << 62);
        let close = near.into_iter().find(is_close).map(|near| near.0);
        let (first, [start, end]) = (close.unwrap_or_else(|| c.address(first, object)), c.values.extent(object));
        c.known.anchors.extend((guard == Cond::TRUE && close.is_none()).then_some((object, first)));
        let last = c.algebra().offset(first, bytes.into());
        let inside = [c.algebra().at_most(start, first), c.algebra().at_most(last, end)];
        let inside = c.algebra().all(inside);
        let fact = c.algebra().or(!guard, inside);
        c.assume(fact);
        address
    }

    /// The address of a pointer, as the source would spell it.
    pub(super) fn spelling(&mut self, known: &mut Known, side: Side, pointer: Val) -> Sum {
        let (Value { bits, object, .. }, algebra) = (self.values[pointer].clone(), &mut self.values.algebra);
        let address = known.facts.settle(algebra, bits);
        let address = algebra.reduce(address, 64);
        if side == Side::Src {
            return address;
        }
        let alike = known.accesses.iter().rev().filter(|one| one.place.object == object);
        let (parts, own) =
            (alike.map(|one| algebra.split(one.place.address).0).unique().collect_vec(), algebra.split(address).0);
        for &part in parts.iter().filter(|_| !parts.contains(&own)).take(4) {
            let distance = algebra.sub(address, part);
            let distance = algebra.reduce(distance, 64);
            let distance = algebra.residue(distance, i64::MIN.into(), 1 << 64);
            if let Some(distance) = known.facts.value(algebra, distance) {
                return algebra.offset(part, distance);
            }
        }
        address
    }

    fn note(&mut self, known: &mut Known, side: Side, access: Access) {
        match side {
            Side::Src => known.accesses.push(access),
            Side::Tgt => known.needs.push(Need::Access(access, false)),
        }
    }

    /// The accesses of the source from this memory at this address.
    fn twins(known: &Known, before: Memory, place: &Place) -> Vec<(Access, Memory, Val)> {
        let alike = known.accesses.iter().filter(|one| one.place.is_same(place));
        alike
            .filter_map(|one| one.effect.filter(|effect| effect.0 == before).map(|effect| (*one, effect.1, effect.2)))
            .collect()
    }

    fn store(&mut self, known: &mut Known, side: Side, store: Store) -> Memory {
        // The target may be taken to store a value that its own refines, and its memory then stays the source's.
        for (twin, after, value) in Self::twins(known, store.before, &store.place) {
            if side == Side::Tgt
                && after != store.before
                && twin.guard == store.guard
                && self.refines_if(known, store.guard, value, store.value)
            {
                return after;
            }
        }
        self.stored(store)
    }

    fn refines_if(&mut self, known: &mut Known, guard: Cond, src: Val, tgt: Val) -> bool {
        let refinement = self.values.refinement(known, src, tgt);
        self.with(known).prove_if(guard, refinement)
    }

    fn load(&mut self, known: &mut Known, side: Side, mut memory: Memory, access: &Access, sort: Sort) -> Val {
        let Access { guard, place, .. } = *access;
        for (twin, _, value) in Self::twins(known, memory, &place) {
            let is_implied = self.values.algebra.and(guard, !twin.guard) == Cond::FALSE;
            if side == Side::Tgt && !twin.is_write && self.values[value].sort == sort && is_implied {
                return value;
            }
        }
        let mut forwarded = Vec::new();
        while let Some(store) = self.memories.all[memory.0].0 {
            let both = self.values.algebra.and(guard, store.guard);
            if store.place.is_same(&place) && self.values[store.value].sort == sort {
                forwarded.push(store);
            } else if !self.are_apart(known, both, &store.place, &place) {
                self.correlation.is_seen |= side == Side::Src && place.size > store.place.size;
                break;
            }
            memory = store.before;
        }
        let root = self.stores(memory).last().map_or(memory, |store| store.before);
        let [state, epoch] = [memory, root].map(|memory| self.memories.all[memory.0].1);
        let old = self.values.leaf(Name::Load, sort, &[state, place.address, place.object], &[]);
        forwarded.into_iter().rev().fold(old, |older, store| {
            let value = match self.has_racing_writes {
                true => self.values.leaf(Name::Reload, sort, &[epoch, place.address], &[store.value]),
                false => store.value,
            };
            let is_sure = self.values.algebra.and(guard, !store.guard) == Cond::FALSE;
            if is_sure { value } else { self.with(known).choose(store.guard, value, older) }
        })
    }

    /// Whether two accesses, one of them a write, would make the source undefined if they overlapped.
    pub fn are_separate(&mut self, a: (Sum, Tag), b: (Sum, Tag)) -> bool {
        let by_object = match [a.0, b.0].map(|object| self.objects.get(&object)) {
            [Some(Object::Param), Some(Object::Param | Object::Global)]
            | [Some(Object::Global), Some(Object::Param)] => false,
            [Some(_), Some(_)] => a.0 != b.0,
            _ => false,
        };
        by_object || {
            let [a, b] = [a.1, b.1].map(|tag| self.old_part(tag));
            self.context.tags.separated(a, b, |_| true)
        }
    }

    /// That so many bytes at two addresses do not overlap.
    pub(super) fn miss(&mut self, (a, first): (Sum, u64), (b, second): (Sum, u64)) -> Cond {
        let algebra = &mut self.values.algebra;
        let distance = algebra.sub(b, a);
        let distance = algebra.offset(distance, -i128::from(first));
        let gap = algebra.reduce(distance, 64);
        let gap = algebra.residue(gap, 0, 1 << 64);
        !algebra.at_least(gap, (1 << 64) - i128::from(first) - i128::from(second) + 1)
    }

    /// Whether two accesses, one of them a write, do not overlap where the guard holds.
    fn are_apart(&mut self, known: &mut Known, guard: Cond, a: &Place, b: &Place) -> bool {
        if guard == Cond::FALSE || a.object != b.object && self.are_separate((a.object, a.tag), (b.object, b.tag)) {
            return true;
        }
        let misses = self.miss((a.address, a.size), (b.address, b.size));
        if misses == Cond::TRUE || self.are_separate((a.object, a.tag), (b.object, b.tag)) {
            return true;
        }
        let if_made = self.values.algebra.or(!guard, misses);
        self.with(known).glance(misses) || if_made != misses && self.with(known).glance(if_made)
    }

    /// Whether the target's memory refines the source's.
    pub fn memory_refines(&mut self, known: &mut Known, src: Memory, tgt: Memory) -> Result<bool> {
        let chains = [src, tgt].map(|memory| self.stores(memory).collect_vec().into_iter().rev().collect_vec());
        let roots = [0, 1].map(|side| chains[side].first().map_or([src, tgt][side], |store| store.before));
        let shared = chains[0].iter().zip(&chains[1]).take_while(|(a, b)| a == b).count();
        let [ours, mut theirs] = chains.each_ref().map(|chain| self.cells(known, &chain[shared..]));
        if roots[0] != roots[1] || ours.len() != theirs.len() {
            return Ok(false);
        }
        let mut pairs = Vec::new();
        for own in ours {
            self.poll()?;
            let is_sized = |other: &Cell| other.place.size == own.place.size;
            let found = theirs.iter().position(|other| other.place.is_same(&own.place)).or_else(|| {
                theirs.iter().take(4).position(|other| {
                    let is_same = self.with(known).congruent(own.place.address, other.place.address, 64);
                    let keeps_object = self.values.algebra.equal(own.place.object, other.place.object);
                    let is_same = self.values.algebra.and(is_same, keeps_object);
                    is_sized(other) && self.with(known).prove_if(own.guard, is_same)
                })
            });
            let Some(other) = found.map(|index| theirs.remove(index)) else { return Ok(false) };
            let is_together = self.values.algebra.either(own.guard, other.guard, !other.guard);
            if !self.with(known).prove(is_together) || !self.refines_if(known, own.guard, own.value, other.value) {
                return Ok(false);
            }
            pairs.push([own, other]);
        }
        // Places that may overlap must be written in the same order.
        for (a, b) in pairs.iter().tuple_combinations() {
            let precedes = |a: &[Cell; 2], b: &[Cell; 2]| (0..2).all(|side| a[side].span[1] < b[side].span[0]);
            if !precedes(a, b) && !precedes(b, a) {
                self.poll()?;
                let both = self.values.algebra.and(a[0].guard, b[0].guard);
                if !self.are_apart(known, both, &a[0].place, &b[0].place) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn cells(&mut self, known: &mut Known, stores: &[Store]) -> Vec<Cell> {
        let (mut cells, mut c): (Vec<Cell>, _) = (Vec::new(), self.with(known));
        for (position, &Store { guard, place, value, .. }) in stores.iter().enumerate() {
            let guard = c.simplify(guard);
            let sort = c.values[value].sort;
            match cells.iter_mut().find(|cell| cell.place == place && c.values[cell.value].sort == sort) {
                _ if guard == Cond::FALSE => {}
                Some(cell) => {
                    (cell.guard, cell.value) =
                        (c.algebra().join(&[cell.guard, guard]), c.choose(guard, value, cell.value));
                    cell.span[1] = position;
                }
                None => cells.push(Cell { place, guard, value, span: [position; 2] }),
            }
        }
        cells
    }
}
