//! Memory after any number of trips of a loop.
//!
//! The contents of a region that the loop writes are unknown, except to a read that none of the writes can reach.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tv_term::{Bias, Term};

use super::nodes::{Change, Content, Entry, Location, Node};
use super::provenance::Known;
use super::read::Want;
use super::tags::AliasId;
use super::view::ObjectId;
use super::{World, provenance};
use crate::value::Scalar;
use crate::world::symbols::Lifespan;
use crate::world::tags::AliasTags;
use crate::world::touch::Touch;

/// The largest place that is carried round a loop as a value.
const MAX_CELL: u64 = 16;

/// What is known of a write in whichever trip it happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Written {
    space: Option<u32>,
    alias: AliasId,
    provenance: Option<Term>,
    /// Its address and size.
    range: Option<(Term, u64)>,
    align: u64,
    /// If it stores one scalar: whether that is a pointer.
    pointer: Option<bool>,
}

/// A place that a loop stores one scalar in, trip after trip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub object: ObjectId,
    write: Written,
    address: Term,
    pub(crate) size: u32,
}

/// The contents that a loop leaves in a region.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Trips {
    pub class: usize,
    pub name: Rc<str>,
    pub writes: Rc<[Written]>,
    pub known: Rc<[Known]>,
}

impl Written {
    pub const ANYWHERE: Written =
        Written { space: None, alias: AliasId::NONE, provenance: None, range: None, align: 1, pointer: None };

    /// Forgets the terms that differ from trip to trip.
    pub fn keeping(self, mut invariant: impl FnMut(Term) -> bool) -> Written {
        let provenance = self.provenance.filter(|&provenance| invariant(provenance));
        match self.range.filter(|range| invariant(range.0) && provenance == self.provenance) {
            Some(_) => self,
            None => Written { provenance, range: None, align: 1, pointer: None, ..self },
        }
    }

    pub fn place(&self) -> Option<(Term, u64)> {
        self.range
    }
}

impl Cell {
    pub fn of(object: ObjectId, write: &Written) -> Option<Cell> {
        let (address, size) = write.range.filter(|range| range.1 <= MAX_CELL && write.pointer.is_some())?;
        Some(Cell { object, write: *write, address, size: size as u32 })
    }

    fn location(&self) -> Location {
        let Written { space, alias, provenance, align, .. } = self.write;
        Location { space, address: self.address, align, provenance, alias, race: None }
    }
}

impl World<'_> {
    /// The writes that lead from one state of a region to a later one.
    pub fn writes_between(&self, start: Node, end: Node) -> Vec<Written> {
        let t = self.t;
        let (mut writes, mut work, mut seen) = (Vec::new(), vec![end], FxHashSet::from_iter([start]));
        while let Some(node) = work.pop() {
            if !seen.insert(node) {
                continue;
            }
            let change = match self.entry(node).map(|entry| &*entry.0) {
                None => return vec![Written::ANYWHERE],
                Some(Entry::Merge(_, then, otherwise)) => {
                    work.extend([*then, *otherwise]);
                    continue;
                }
                Some(Entry::After(before, change)) => {
                    work.push(*before);
                    change
                }
            };
            match change {
                Change::Write { at, size, content } => writes.push(Written {
                    space: at.space,
                    alias: at.alias,
                    provenance: at.provenance,
                    range: t.as_u64(*size).map(|size| (at.address, size)),
                    align: at.align,
                    pointer: match content {
                        Content::Value(value) if value.provenance != provenance::padded(t) => {
                            Some(value.provenance != provenance::data(t))
                        }
                        _ => None,
                    },
                }),
                Change::Havoc { within: Some(ranges), .. } => {
                    writes.extend(ranges.iter().map(|one| Written { provenance: one.provenance, ..Written::ANYWHERE }));
                }
                Change::Spoil(range, _) => writes.push(Written { provenance: range.provenance, ..Written::ANYWHERE }),
                Change::Trips(trips) => writes.extend(trips.writes.iter()),
                _ => return vec![Written::ANYWHERE],
            }
        }
        writes
    }

    /// What a read finds after a loop; `None` if the loop leaves those bytes alone.
    pub(super) fn after_trips(&mut self, trips: &Trips, at: Location, size: u32, want: Want) -> Option<Scalar> {
        if trips.writes.iter().all(|write| self.misses(write, at, size)) {
            return None;
        }
        let (t, name) = (self.t, &trips.name);
        let start = at.space.map_or(at.address, |space| self.flat(space, at.address));
        let outer = self.symbols.begin(Lifespan::Step(trips.class));
        let keys: Vec<[Term; 1]> = (0..size).map(|index| [t.add(start, t.int(t.width(start), index.into()))]).collect();
        let bytes = |name: &str, bias| self.join_bytes(keys.iter().map(|key| self.input(name, key, 8, bias)));
        // A trip may store a byte of which only some bits are undef.
        let (bits, mask) = (bytes(name, Bias::Edge), bytes(&format!("{name}.undef"), Bias::Zero));
        let value = Scalar {
            bits: self.tied_undef_in(bits, mask),
            poison: t.any(keys.iter().map(|key| self.poison_flag(name, key))),
            provenance: match want {
                Want::Bits => Term::FALSE,
                Want::Provenance => self.given_provenance(name, &keys[0], &trips.known),
            },
        };
        self.symbols.begin(outer);
        Some(value)
    }

    fn misses(&mut self, write: &Written, at: Location, size: u32) -> bool {
        let t = self.t;
        if let Some((address, length)) = write.range.filter(|_| write.space == at.space)
            && let Some(start) = t.as_const(t.sub(at.address, address)).and_then(|distance| distance.to_i64())
        {
            return start <= -i64::from(size) || u64::try_from(start).is_ok_and(|start| start >= length);
        }
        let Written { space, alias, provenance, .. } = *write;
        self.never_alias(&at, &Location { space, alias, provenance, ..at })
    }

    /// The value in a cell. The store may never happen, so its promises about aliasing are not relied on.
    pub(crate) fn read_cell(&mut self, node: Node, cell: &Cell) -> Scalar {
        let want = if cell.write.pointer == Some(true) { Want::Provenance } else { Want::Bits };
        self.read(node, Location { alias: AliasId::NONE, ..cell.location() }, cell.size, want)
    }

    /// Puts bits into a cell, and poison into each byte whose flag holds.
    pub(crate) fn write_cell(&mut self, node: Node, cell: &Cell, value: Scalar, poison: &[Term]) -> Node {
        let (t, width, at) = (self.t, self.env.address_bits(), cell.location());
        let write = |at, size: u32, value| Change::Write { at, size: t.int(width, size.into()), content: value };
        let whole = Content::Value(Scalar { poison: Term::FALSE, ..value });
        let mut node = self.changed(node, Term::TRUE, write(at, cell.size, whole));
        for (offset, &when) in (0..).zip(poison) {
            let byte = Content::Repeat(Scalar::new(t.zero(8)).poison_if(t, Term::TRUE));
            node = self.changed(node, when, write(self.advanced(at, offset), 1, byte));
        }
        node
    }

    /// Whether a cell hides the byte at a flat address, or at an offset into the local at `base`, from all reads.
    ///
    /// Reads that its alias metadata keeps apart look beneath it. That promise binds once one of `touches` has made it.
    pub fn in_cell<'a>(
        &self,
        cell: &Cell,
        at: Term,
        base: Option<Term>,
        touches: impl Iterator<Item = &'a Touch>,
    ) -> Term {
        let t = self.t;
        let start = cell.write.space.map_or(cell.address, |space| self.flat(space, cell.address));
        let flat = base.map_or(start, |base| t.add(base, start));
        let stores = touches.filter(|touch| {
            touch.writes && touch.alias == cell.write.alias && t.as_u64(touch.size) == Some(cell.size.into())
        });
        let promised = t.any(stores.map(|touch| t.and(touch.guard, t.eq(touch.address, flat))));
        let inside = t.ult(t.sub(at, start), t.int(t.width(at), cell.size.into()));
        t.and(inside, t.or(t.bool(cell.write.alias == AliasId::NONE), promised))
    }

    /// Numbers alias metadata as another encoding of the pair did, so that an outline means the same in both.
    pub fn inherit_alias_tags(&mut self, earlier: &mut World) {
        self.memory.tags = std::mem::take(&mut earlier.memory.tags);
    }

    pub fn alias_tags(&self) -> &AliasTags {
        &self.memory.tags
    }
}
