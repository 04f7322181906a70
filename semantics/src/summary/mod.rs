//! Loops as summaries, for proofs by induction.
//!
//! A summarised loop is *cut* at one block. What it changes becomes unknown there, one step is executed from that
//! arbitrary state, and the paths that leave the loop go on into the rest of the function. The paths that come back
//! to the cut end, and a [`Summary`] records their state for the checker to relate.
//!
//! The loops of one *class*, one of the source and any number of the target, share their unknowns. A shared unknown
//! stands for the source's state, and the target is run on that in place of its own. That is sound where the target's
//! state refines the source's, because more poison or undef in a state only adds behaviours.
//!
//! An [`Outline`] says what is unknown. It starts with too little, and [`Outline::grow`] adds what an encoding turns
//! out to change. Only an encoding that needs nothing added means anything.

pub(crate) mod grow;
pub(crate) mod shape;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::ValueId;
use tv_term::Term;

pub use self::grow::Invariance;
pub use self::shape::Shape;
use crate::value::Value;
use crate::world::history::History;
use crate::world::nodes::Node;
use crate::world::pair::Side;
use crate::world::provenance::Origin;
use crate::world::trips::{Cell, Written};
use crate::world::view::ObjectId;

/// Which loops are summarised, and how.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// For each side, by the loop's index among the side's shapes. Other loops are unrolled.
    pub loops: [BTreeMap<usize, Schedule>; 2],
    classes: Vec<Class>,
}

/// How one loop is executed.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub class: usize,
    /// The cut is after this many blocks of the body.
    pub rotate: usize,
    /// Trips before the cut is first reached.
    pub peel: u32,
    /// Trips from the cut to the cut.
    pub step: u32,
    /// The first trip is executed on its own too, for its undefined behaviour and its promises.
    pub ghost: bool,
    /// Where the target does not come to the cut, the source goes on for up to this many trips instead.
    pub slack: u32,
    /// The source's carrier that each of the target's is made from.
    pub twins: BTreeMap<Carrier, Twin>,
    /// The phis of the target that hold what a load would give, each with that load.
    pub mirrors: BTreeMap<Carrier, ValueId>,
    pub(crate) levels: BTreeMap<Carrier, Level>,
    /// The objects that the first may hold a pointer to.
    pub(crate) held: BTreeSet<(ObjectId, ObjectId)>,
    pub(crate) exposed: BTreeSet<ObjectId>,
}

/// What the loops of a class have in common.
#[derive(Clone, Debug, Default)]
pub(crate) struct Class {
    pub source: Option<usize>,
    /// The carriers that change, among those that are no value of the program.
    pub changing: BTreeSet<Carrier>,
    pub synchronises: bool,
    pub frees: bool,
    pub writes: BTreeMap<ObjectId, Rc<[Written]>>,
    /// The places that only the source writes, and always at the same address.
    pub cells: Vec<Cell>,
    /// The objects whose contents the two sides do not share.
    pub private: BTreeSet<ObjectId>,
}

/// Something that carries a value from one trip to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Carrier {
    Register(ValueId),
    /// A place in memory that only the source keeps there.
    Cell(usize),
    Clock,
    Hidden,
    Alive(ObjectId),
    Escaped(ObjectId),
}

/// A carrier of the source, resized to the width of the target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Twin {
    pub carrier: Carrier,
    pub width: u32,
    pub signed: bool,
}

/// How little is known of a carrier.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Level {
    pub undef: bool,
    /// Its provenance depends on undef.
    pub undef_provenance: bool,
    /// What its provenance may be. Empty if that never changes.
    pub origins: BTreeSet<Origin>,
}

/// One execution of a summarised loop.
#[derive(Clone, Debug)]
pub struct Summary {
    pub index: usize,
    pub class: usize,
    /// How many instructions the side executed before it.
    pub step: u32,
    /// The run goes on from the cut. Whatever is assumed of the state there must be assumed only if this holds, or it
    /// would help to prove itself.
    pub proceeds: Term,
    /// On first coming to the cut.
    pub entry: Snapshot,
    /// At the start of an arbitrary step.
    pub start: Snapshot,
    /// At the end of that step, if the loop goes on.
    pub end: Option<Snapshot>,
    /// The operands of its comparisons.
    pub compared: Vec<Term>,
    pub(crate) held: BTreeSet<(ObjectId, ObjectId)>,
    pub(crate) exposed: BTreeSet<ObjectId>,
}

/// The state at a cut.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub guard: Term,
    pub values: BTreeMap<Carrier, Value>,
    /// What memory holds for each phi that mirrors it.
    pub mirrored: BTreeMap<Carrier, Value>,
    pub nodes: BTreeMap<ObjectId, Node>,
    pub sync: History,
    pub frees: History,
}

/// What the source's summaries need to know of the target's.
#[derive(Default)]
pub(crate) struct Progress {
    /// For each class, when the target comes to the cut: at first, and again.
    pub arrivals: FxHashMap<usize, [Term; 2]>,
    /// The classes whose steps are being executed.
    pub open: Vec<usize>,
    /// Loops are unrolled for now, whatever the outline says.
    pub suspended: bool,
    /// The target's choices that are made anew in each step of a class.
    choices: FxHashMap<Term, usize>,
    /// The classes whose cuts the source has come to.
    pub entered: FxHashSet<usize>,
}

impl Progress {
    pub fn note_target_choice(&mut self, choice: Term) {
        self.choices.extend(self.open.last().map(|&class| (choice, class)));
    }

    /// Whether the source may copy a choice of the target. One choice before a loop cannot match one in each trip.
    pub fn may_copy(&self, choice: Term) -> bool {
        self.choices.get(&choice).is_none_or(|class| self.entered.contains(class))
    }
}

impl Outline {
    /// Summarises a loop, in the given class or else in a new one.
    pub fn add(&mut self, side: Side, index: usize, class: Option<usize>) -> &mut Schedule {
        let class = class.unwrap_or_else(|| {
            self.classes.push(Class { source: (side == Side::Src).then_some(index), ..Class::default() });
            self.classes.len() - 1
        });
        self.loops[side as usize].entry(index).or_insert(Schedule {
            class,
            rotate: 0,
            peel: 0,
            step: 1,
            ghost: false,
            slack: 0,
            twins: BTreeMap::new(),
            mirrors: BTreeMap::new(),
            levels: BTreeMap::new(),
            held: BTreeSet::new(),
            exposed: BTreeSet::new(),
        })
    }

    pub fn schedule(&self, side: Side, index: usize) -> &Schedule {
        &self.loops[side as usize][&index]
    }

    /// The source's loop in a class.
    pub fn source(&self, class: usize) -> Option<usize> {
        self.classes[class].source
    }

    pub(crate) fn class(&self, class: usize) -> &Class {
        &self.classes[class]
    }

    /// Whether a class takes a carrier that is no value of the program to change.
    pub fn changes(&self, class: usize, carrier: Carrier) -> bool {
        self.classes[class].changing.contains(&carrier)
    }

    /// Whether a class changes the permissions, and the set of live allocations.
    pub fn changes_histories(&self, class: usize) -> (bool, bool) {
        (self.classes[class].synchronises, self.classes[class].frees)
    }

    /// The objects whose unknown contents a class shares, each with the addresses and sizes that are left out.
    pub fn shared_objects(&self, class: usize) -> impl Iterator<Item = (ObjectId, Vec<&Cell>)> {
        let class = &self.classes[class];
        let shared = class.writes.keys().filter(|object| !class.private.contains(object));
        shared.map(|&object| (object, class.cells.iter().filter(|cell| cell.object == object).collect()))
    }

    /// Gives each side unknown contents of its own for an object.
    pub fn unshare(&mut self, class: usize, object: ObjectId) {
        self.classes[class].private.insert(object);
    }
}

impl Carrier {
    /// Whether it holds a value of the program, rather than state of the model.
    pub fn is_value(self) -> bool {
        matches!(self, Carrier::Register(_) | Carrier::Cell(_))
    }
}

impl Twin {
    pub fn resize(self, t: &tv_term::Terms, bits: Term, width: u32) -> Term {
        if self.signed { t.sext_or_trunc(bits, width) } else { t.zext_or_trunc(bits, width) }
    }
}
