//! Loops as summaries, for proofs by induction.
//!
//! A summarised loop is *cut* at one block. What it changes becomes unknown there, one step is executed from that
//! arbitrary state, and the paths that leave the loop go on into the rest of the function. The paths that come back
//! to the cut end, and a [`Summary`] records their state for the checker to relate.
//!
//! The loops of one *class* share their unknowns, even across runs: those of one of them, its *leader*.
//! A [`LoopOutline`] says what is unknown; the summary
//! means something only if that covers all that the step turns out to change.

pub(crate) mod shape;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashSet;
use tv_parser::ir::ValueId;
use tv_term::Term;

use crate::value::{Scalar, Value};
use crate::world::history::History;
use crate::world::nodes::Node;
use crate::world::provenance::Origin;
use crate::world::trips::{Cell, Written};
use crate::world::view::ObjectId;
use crate::world::{World, mark};

pub use self::shape::Shape;

/// All that a run needs in order to summarise one loop.
pub struct LoopOutline {
    pub schedule: Schedule,
    pub class: Class,
    /// Tells the unknowns of this run from those of another.
    pub run: String,
    /// The name of the loop whose carriers the twins are, and what is known of those.
    pub leader: Option<(String, BTreeMap<Carrier, Level>)>,
    /// The class's cells are among its carriers.
    pub carries_cells: bool,
    /// When the loops that it has slack for come to their cut: at first, and again.
    pub arrivals: [Term; 2],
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
    /// Where the other loops of its class do not come to their cut, it goes on for up to this many trips instead.
    pub slack: u32,
    /// For some of its carriers, the leader's that each is made from.
    pub twins: BTreeMap<Carrier, Twin>,
    /// The phis that hold what a load would give, each with that load.
    pub mirrors: BTreeMap<Carrier, ValueId>,
    pub levels: BTreeMap<Carrier, Level>,
    /// The objects that the first may hold a pointer to.
    pub held: BTreeSet<(ObjectId, ObjectId)>,
    pub exposed: BTreeSet<ObjectId>,
}

/// What the loops of a class have in common.
#[derive(Clone, Debug, Default)]
pub struct Class {
    pub source: Option<usize>,
    /// The carriers that change, among those that are no value of the program.
    pub changing: BTreeSet<Carrier>,
    pub synchronises: bool,
    pub frees: bool,
    pub writes: BTreeMap<ObjectId, Rc<[Written]>>,
    /// The places that only the class's leader writes, and always at the same address.
    pub cells: Vec<Cell>,
    /// The objects whose contents its runs do not share.
    pub private: BTreeSet<ObjectId>,
}

/// Something that carries a value from one trip to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Carrier {
    Register(ValueId),
    /// A place in memory that only the leader keeps there.
    Cell(usize),
    Clock,
    Hidden,
    Alive(ObjectId),
    Escaped(ObjectId),
}

/// A carrier of the class's leader, resized to the width of the one that is made from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Twin {
    pub carrier: Carrier,
    pub width: u32,
    pub signed: bool,
}

/// How little is known of a carrier.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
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
    /// How many instructions the run executed before it.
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
    pub held: BTreeSet<(ObjectId, ObjectId)>,
    pub exposed: BTreeSet<ObjectId>,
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

/// How far a run has come through its summarised loops.
#[derive(Default)]
pub(crate) struct Progress {
    /// The classes whose steps are being executed.
    pub open: Vec<usize>,
    /// The classes whose steps have been begun.
    pub entered: FxHashSet<usize>,
    /// Loops are unrolled for now, whatever their outlines say.
    pub suspended: bool,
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

impl Carrier {
    pub(crate) fn name(self) -> String {
        match self {
            Carrier::Register(value) => format!("register{}", value.0),
            Carrier::Cell(index) => format!("cell{index}"),
            Carrier::Clock => "clock".into(),
            Carrier::Hidden => "hidden".into(),
            Carrier::Alive(object) => format!("alive{}", object.0),
            Carrier::Escaped(object) => format!("escaped{}", object.0),
        }
    }
}

impl Level {
    /// Makes room for some values. `moves` says that the provenance changes from step to step.
    pub fn cover(&mut self, w: &mut World, values: &[Scalar], moves: bool) -> Option<()> {
        self.undef |= w.has_undef(values);
        self.undef_provenance |= values.iter().any(|value| w.t.marks(value.provenance) & mark::UNDEF != 0);
        if moves || self.undef_provenance || !self.origins.is_empty() {
            for value in values.iter().filter(|value| value.provenance != Term::FALSE) {
                self.origins.extend(w.origins(value.provenance).iter());
            }
        }
        (!self.origins.contains(&Origin::ANY)).then_some(())
    }
}
