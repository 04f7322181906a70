//! Memory: a persistent history of writes, hash-consed and shared by all runs.
//!
//! A pointer is an address and a [`provenance`], which names the allocation that it may access. Bytes are found by
//! address alone; the provenance decides what is undefined, and which *region* is meant. Each local is a region indexed
//! by offset, each `noalias` parameter is one, and all else is the external region. So work on locals leaves the
//! external region the very same node in two runs, and comparing it costs nothing.
//!
//! A byte is data, poison or part of a pointer. The first byte of a pointer carries its provenance. Reading a pointer's
//! bytes as an integer is `ptrtoint`, and reading data as a pointer is `inttoptr`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::{Term, Terms};

use super::World;
use super::bounds::Placed;
use super::history::{Histories, History};
use super::provenance::{Known, Origin};
use super::read::Want;
use super::tags::{AliasId, AliasTags};
use super::trips::{Trips, Written};
use super::view::Range;
use crate::value::Scalar;

/// Whether either of two runs of bytes, each a flat address and a size, starts within the other.
pub fn overlap(t: &Terms, (a, a_size): (Term, Term), (b, b_size): (Term, Term)) -> Term {
    t.or(t.ult(t.sub(a, b), b_size), t.ult(t.sub(b, a), a_size))
}

/// A state of one region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// What the caller left.
    pub const INITIAL: Node = Node(0);
    pub(crate) const UNDEF: Node = Node(1);
    pub(crate) const ZERO: Node = Node(2);
    pub(crate) const POISON: Node = Node(3);
    const BLANKS: u32 = 4;
}

/// Where in a region an access goes, and what is known of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// The address space of `address`. `None` if it is a flat address, or an offset into a local.
    pub space: Option<u32>,
    pub address: Term,
    /// The access is undefined unless this divides the address.
    pub align: u64,
    /// `None` for a probe, or where the region says it all.
    pub provenance: Option<Term>,
    pub alias: AliasId,
    /// For a read that other threads may race with.
    pub race: Option<Racing>,
}

/// What decides whether a read races.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Racing {
    /// Other threads can reach the bytes.
    pub shared: Term,
    pub history: History,
    /// It races only with plain writes.
    pub is_atomic: bool,
    /// The flat address of the region's offset 0, for a local.
    pub base: Option<Term>,
}

impl Location {
    pub fn at(address: Term, align: u64) -> Location {
        Location { space: None, address, align, provenance: None, alias: AliasId::NONE, race: None }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    /// `size` bytes are written.
    Write { at: Location, size: Term, content: Content },
    /// An allocation is freed. No defined access reads it again, so only probes look here.
    Free(Range),
    /// The bytes of a range that a call has written through an argument become poison. The term names the two.
    Spoil(Range, Term),
    /// The bytes that cannot be read at this point are poison. Only the views of callees have this.
    Race(Racing),
    /// The environment writes: everywhere, or within some ranges.
    Havoc { given: Given, within: Option<Rc<[Range]>>, partly: bool },
    /// Bytes that could not be read before `History` get new contents.
    Acquire(Given, History),
    /// A loop goes round any number of times.
    Trips(Trips),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// One scalar, a whole number of bytes wide. Its provenance is that of its first byte.
    Value(Scalar),
    /// One byte, over and over.
    Repeat(Scalar),
    /// The bytes of a large constant that holds only numbers.
    Table(Rc<[u8]>),
    /// The bytes at a location in one of some nodes: the first whose condition holds, or else the last.
    Copy(Rc<[(Term, Node, Location)]>),
}

/// Bytes that the environment gives.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Given {
    /// Which of its answers; `None` for the memory at entry.
    pub key: Option<Term>,
    /// The flat address of the region's offset 0, for a local.
    pub base: Option<Term>,
    pub known: Rc<[Known]>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    After(Node, Change),
    Merge(Term, Node, Node),
}

/// An index of an unbroken run of stores at constant distances from one base.
#[derive(Clone)]
pub(super) struct Stretch {
    pub space: Option<u32>,
    pub base: Option<Term>,
    /// The latest store in each aligned group of [`Stretch::GRAIN`] bytes.
    pub latest: im::OrdMap<u64, Node>,
    /// The node before the run.
    pub floor: Node,
}

impl Stretch {
    const GRAIN: u64 = 8;
}

#[derive(Default)]
pub(crate) struct Store {
    nodes: Vec<(Rc<Entry>, Option<Stretch>)>,
    interned: FxHashMap<Rc<Entry>, Node>,
    pub reads: FxHashMap<(Node, Location, u32, Want), Scalar>,
    pub origins: FxHashMap<Term, Rc<[Origin]>>,
    pub histories: Histories,
    foreign_writes: BTreeMap<Node, BTreeSet<Node>>,

    pub tags: AliasTags,
    /// The globals that have been given an address, by index.
    pub placed: FxHashMap<usize, Placed>,
    /// For some of them, the contents that a guide has asked for.
    pub contents: FxHashMap<usize, Vec<Node>>,
    /// The id of each local's slot, and the alignment that the first run gave it.
    pub locals: FxHashMap<String, (u32, u64)>,
    pub local_ids: rustc_hash::FxHashSet<u32>,
    /// For a pointer that is a constant distance ahead of another and in its bounds: that one, and the distance.
    pub ahead: FxHashMap<Scalar, (Scalar, Term)>,
    /// The blocks of the pointers that the environment has given.
    pub given_blocks: FxHashSet<Term>,
    /// Blocks that cannot lie where another was freed.
    pub first_blocks: FxHashSet<Term>,
    /// The masks of the reads that may see a racing write beside the run's own, and whether no more are to be added.
    pub rereads: FxHashSet<Term>,
    pub has_all_rereads: bool,
    /// The latest read took part of a pointer for data, or made a pointer of parts.
    pub punned: bool,
}

impl World<'_> {
    fn intern(&mut self, kind: Entry) -> Node {
        if let Some(&node) = self.memory.interned.get(&kind) {
            return node;
        }
        let node = Node(Node::BLANKS + self.memory.nodes.len() as u32);
        let run = self.run_of(node, &kind);
        let kind = Rc::new(kind);
        self.memory.nodes.push((kind.clone(), run));
        self.memory.interned.insert(kind, node);
        node
    }

    /// Each state of external memory that the environment has written to, with the states that it may follow.
    pub fn foreign_writes(&self) -> &BTreeMap<Node, BTreeSet<Node>> {
        &self.memory.foreign_writes
    }

    pub(super) fn entry(&self, node: Node) -> Option<&(Rc<Entry>, Option<Stretch>)> {
        self.memory.nodes.get(node.0.checked_sub(Node::BLANKS)? as usize)
    }

    fn run_of(&self, node: Node, kind: &Entry) -> Option<Stretch> {
        let Entry::After(before, Change::Write { at, size, content: Content::Value(_) }) = kind else { return None };
        let (base, grains) = self.grains(at.address, self.t.as_u64(*size)?)?;
        let mut run = match self.entry(*before) {
            Some((_, Some(run))) if run.space == at.space && run.base == base => run.clone(),
            _ => Stretch { space: at.space, base, latest: im::OrdMap::new(), floor: *before },
        };
        run.latest.extend(grains.map(|grain| (grain, node)));
        Some(run)
    }

    /// The base of an address, and the groups of bytes that an access there touches.
    pub(super) fn grains(&self, address: Term, size: u64) -> Option<(Option<Term>, impl Iterator<Item = u64> + use<>)> {
        let (base, offset) = self.t.split_offset(address);
        let mask = u64::MAX >> 64u32.checked_sub(offset.width())?;
        let offset = offset.to_u64()?;
        let count = (offset % Stretch::GRAIN + size).div_ceil(Stretch::GRAIN);
        Some((base, (0..count).map(move |index| (offset.wrapping_add(index * Stretch::GRAIN) & mask) / Stretch::GRAIN)))
    }

    /// `node` with a change that happens only where `when` holds.
    pub(crate) fn changed(&mut self, node: Node, when: Term, change: Change) -> Node {
        if when == Term::FALSE {
            return node;
        }
        // What is replaced throughout need not be remembered, so two runs have one node again after a call.
        let replaces = matches!(change, Change::Havoc { within: None, partly: false, .. })
            || matches!(&change, Change::Trips(trips) if trips.writes.contains(&Written::ANYWHERE));
        let is_foreign =
            matches!(&change, Change::Havoc { given, .. } | Change::Acquire(given, _) if given.base.is_none());
        let after = self.intern(Entry::After(if replaces { Node::POISON } else { node }, change));
        if is_foreign && (node == Node::INITIAL || node.0 >= Node::BLANKS) {
            self.memory.foreign_writes.entry(after).or_default().insert(node);
        }
        self.merge_memories(when, after, node)
    }

    pub(crate) fn merge_memories(&mut self, pick: Term, then: Node, otherwise: Node) -> Node {
        match pick {
            Term::TRUE => then,
            Term::FALSE => otherwise,
            _ if then == otherwise => then,
            // A branch and its inverse merge to one node.
            _ if self.t.not(pick) < pick => self.intern(Entry::Merge(self.t.not(pick), otherwise, then)),
            _ => self.intern(Entry::Merge(pick, then, otherwise)),
        }
    }
}
