//! Divides locals into parts, so that each access is of one part and each transfer of whole ones.
//!
//! A part has the type that it is loaded and stored with, or that of a part which is copied to or from it; else it is raw
//! bytes. To hold bytes from memory at a type would spread their poison and lose provenance. A load does that anyway, but a
//! copy back to memory does not, so a local with such a part is not promoted.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::Type;

use super::{Fate, Local, Part, Place};
use crate::term::dense_size;

/// How often cuts and types are handed on along transfers.
const MOST_ROUNDS: usize = 24;
/// How many parts of one local may come of transfers.
const MOST_PARTS: usize = 256;

/// What a transfer moves.
#[derive(Clone, Copy)]
pub(super) enum Cargo {
    /// The bytes of a local, or else of other memory.
    From(Option<Place>),
    Byte(u64),
    Undef,
}

/// The ways in which one side touches its locals.
#[derive(Default)]
pub(super) struct Traffic {
    /// Loads and stores, with their sizes.
    pub typed: Vec<(Place, u64, Type)>,
    /// Transfers, with their destinations and sizes.
    pub moves: Vec<(Option<Place>, Cargo, u64)>,
}

#[derive(Default)]
struct Shape {
    cuts: BTreeSet<u64>,
    types: BTreeMap<u64, (u64, Type)>,
}

struct Division {
    shapes: FxHashMap<usize, Shape>,
    spoilt: FxHashSet<usize>,
}

/// Gives each promoted local its parts, or else keeps it in memory.
pub(super) fn divide(locals: &mut [Local], traffic: &Traffic) {
    loop {
        let promoted = (0..locals.len()).filter(|&index| matches!(locals[index].fate, Fate::Promoted(_)));
        let shapes = promoted.map(|index| (index, Shape::default())).collect();
        let mut division = Division { shapes, spoilt: FxHashSet::default() };
        division.cut(traffic);
        division.check_transfers(traffic);
        if division.spoilt.is_empty() {
            for (index, Shape { cuts, types }) in division.shapes {
                let part =
                    |(start, end)| Part { start, size: end - start, ty: types.get(&start).map(|one| one.1.clone()) };
                locals[index].fate = Fate::Promoted(cuts.into_iter().tuple_windows().map(part).collect());
            }
            return;
        }
        division.spoilt.into_iter().for_each(|index| locals[index].fate = Fate::Kept(index as u32));
    }
}

impl Division {
    fn promoted(&self, place: Option<Place>) -> Option<Place> {
        place.filter(|place| self.shapes.contains_key(&place.0))
    }

    /// Notes that these bytes start and end parts, and are one if they have a type. True if that is new.
    fn mark(&mut self, (local, start): Place, size: u64, ty: Option<&Type>) -> bool {
        let Some(shape) = self.shapes.get_mut(&local) else { return false };
        let before = (shape.cuts.len(), shape.types.len());
        shape.cuts.extend([start, start + size]);
        if ty.is_some_and(|ty| shape.types.entry(start).or_insert_with(|| (size, ty.clone())).1 != *ty) {
            self.spoilt.insert(local);
        }
        before != (shape.cuts.len(), shape.types.len())
    }

    /// The parts within these bytes: each one's distance from their start, its size and its type.
    fn within(&self, (local, start): Place, size: u64) -> Vec<(u64, u64, Option<Type>)> {
        let shape = &self.shapes[&local];
        let part = |(&from, &to): (&u64, &u64)| {
            let ty = shape.types.get(&from).filter(|one| one.0 == to - from).map(|one| one.1.clone());
            (from - start, to - from, ty)
        };
        shape.cuts.range(start..=start + size).tuple_windows().map(part).collect()
    }

    /// The transfers between promoted locals: each destination, source and size.
    fn copies(&self, traffic: &Traffic) -> Vec<(Place, Place, u64)> {
        let copy = |&(to, cargo, size): &(Option<Place>, Cargo, u64)| match cargo {
            Cargo::From(from) => Some((self.promoted(to)?, self.promoted(from)?, size)),
            _ => None,
        };
        traffic.moves.iter().filter_map(copy).collect()
    }

    fn cut(&mut self, traffic: &Traffic) {
        for (place, size, ty) in &traffic.typed {
            self.mark(*place, *size, Some(ty));
        }
        for &(to, cargo, size) in &traffic.moves {
            let from = if let Cargo::From(from) = cargo { from } else { None };
            for place in to.into_iter().chain(from) {
                self.mark(place, size, None);
            }
        }
        let copies = self.copies(traffic);
        let both_ways = || copies.iter().copied().chain(copies.iter().rev().map(|&(to, from, size)| (from, to, size)));
        for round in 0.. {
            let mut has_changed = false;
            for (to, from, size) in both_ways() {
                for (offset, size, ty) in self.within(from, size) {
                    if self.mark((to.0, to.1 + offset), size, ty.as_ref()) {
                        has_changed = true;
                        let is_endless = round >= MOST_ROUNDS || self.shapes[&to.0].cuts.len() > MOST_PARTS;
                        self.spoilt.extend(is_endless.then_some(to.0));
                    }
                }
            }
            if !has_changed || !self.spoilt.is_empty() {
                break;
            }
        }
        for (&local, Shape { cuts, types }) in &self.shapes {
            let is_cut =
                |(&start, &(size, _)): (&u64, &(u64, Type))| cuts.range(start + 1..).next() != Some(&(start + size));
            self.spoilt.extend(types.iter().any(is_cut).then_some(local));
        }
    }

    fn check_transfers(&mut self, traffic: &Traffic) {
        if !self.spoilt.is_empty() {
            return;
        }
        let (mut from_memory, mut to_memory) = (Vec::new(), FxHashSet::default());
        let mut onward: FxHashMap<Place, Vec<Place>> = FxHashMap::default();
        for &(to, cargo, size) in &traffic.moves {
            let (to, from) =
                (self.promoted(to), if let Cargo::From(from) = cargo { self.promoted(from) } else { None });
            let Some(place) = to.or(from) else { continue };
            for (offset, _, ty) in self.within(place, size) {
                let fits = match (cargo, &ty) {
                    (Cargo::Byte(1..), Some(ty)) => matches!(ty, Type::Int(..=64)) && dense_size(ty).is_some(),
                    (_, ty) => ty.as_ref().is_none_or(|ty| dense_size(ty).is_some()),
                };
                self.spoilt.extend((!fits).then_some(place.0));
                let [to, from] = [to, from].map(|place| place.map(|(local, start)| (local, start + offset)));
                match (cargo, to, from) {
                    (_, Some(to), Some(from)) => onward.entry(from).or_default().push(to),
                    (Cargo::From(_), Some(to), None) => from_memory.push(to),
                    (_, None, Some(from)) if ty.is_some() => drop(to_memory.insert(from)),
                    _ => {}
                }
            }
        }
        while let Some(place) = from_memory.pop() {
            self.spoilt.extend(to_memory.contains(&place).then_some(place.0));
            from_memory.extend(onward.remove(&place).unwrap_or_default());
        }
    }
}
