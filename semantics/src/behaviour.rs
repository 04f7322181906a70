//! What executing one function gives: its undefined behaviour, its events, and how it ends.
//!
//! Every condition includes the guard of its instruction, so it holds only in runs that get there.

use std::borrow::Cow;

use tv_parser::ir::{BlockId, Name, Type};
use tv_term::{Term, Terms};

use crate::event::Event;
use crate::promise::Promised;
use crate::step::At;
use crate::strands::Strands;
use crate::summary::Summary;
use crate::value::{Scalar, Value};
use crate::world::history::History;
use crate::world::touch::Touch;
use crate::world::view::{ObjectId, View};

impl Object {
    pub fn is_local(&self) -> bool {
        matches!(self.kind, ObjectKind::Stack | ObjectKind::Heap)
    }

    /// Whether it has a region of its own.
    pub(crate) fn has_bytes(&self) -> bool {
        !matches!(self.kind, ObjectKind::Parameter { apart: false, .. })
    }
}

#[derive(Default)]
pub struct Behaviour {
    /// Each argument's position, its value as it is passed, and the type of each of its scalars.
    pub arguments: Vec<(usize, Value, Vec<Type>)>,
    pub undefined: Vec<Condition>,
    pub promises: Vec<Promised>,
    /// Where the model is not exact. A run in which one of these holds refutes nothing.
    pub approximations: Vec<Condition>,
    /// Where the function may do more than the model shows.
    pub omissions: Vec<Condition>,
    /// Where it may do less.
    pub excesses: Vec<Condition>,
    pub events: Vec<Event>,
    pub returns: Option<Exit>,
    pub unwinds: Option<Exit>,
    /// The ways in which the run never ends.
    pub stalls: Vec<Stall>,
    /// The run goes past a bound, so nothing is known of its rest.
    pub cuts: Vec<Condition>,
    /// The loops that were not unrolled.
    pub summaries: Vec<Summary>,
    pub touches: Vec<Touch>,
    /// The fields that `!tbaa.struct` gives types to, as accesses.
    pub fields: Vec<Touch>,
    /// What unknown callees may write, if some parameter is `noalias`.
    pub call_writes: Vec<CallWrite>,
    pub exposures: Vec<Exposure>,
    /// It executes a `ptrtoint`.
    pub casts_pointers: bool,
    /// Where pointers come out of memory or of integers. Only a trace has these.
    pub sightings: Vec<Sighting>,
    pub objects: Vec<Object>,
    pub births: Vec<Birth>,
    /// What the addresses that it chooses must satisfy.
    pub placements: Vec<Term>,
    /// Integers, floats and addresses that the run computes: what a source choice may be matched with.
    pub computed: Vec<Term>,
    /// A pointer into this object is tested for equality with an unrelated one; the term says that they differ.
    pub unequal: Vec<(ObjectId, Term)>,
    /// The conditions that it branches on, and those that it selects by.
    pub branches: Vec<Term>,
    pub selects: Vec<Term>,
    /// The blocks of the function itself that it enters, once for each trip.
    pub entries: Vec<Entry>,
    pub trace: Vec<Traced>,
    /// How many instructions were executed.
    pub steps: u32,
    pub strands: Strands,
}

impl Behaviour {
    /// When it executes a `ptrtoint` that is meant.
    pub fn exposes(&self, t: &Terms, is_meant: impl Fn(&Exposure) -> Term) -> Term {
        t.any(self.exposures.iter().filter(|one| one.with_provenance).map(|one| t.and(one.guard, is_meant(one))))
    }
}

/// The start of one execution of a block.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub block: BlockId,
    pub guard: Term,
    pub step: u32,
}

/// Something that happens at an instruction, with a clause that says what.
#[derive(Clone, Debug)]
pub struct Condition {
    pub holds: Term,
    pub at: At,
    pub reason: Cow<'static, str>,
    pub cause: Cause,
}

/// What makes a condition hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An operand that is poison.
    Poison,
    /// An operand that is undef, so that no run without undef shows it.
    Undef,
    /// Of a cut: the bound on the trips of a loop, or on the depth of recursion.
    Trips,
    Recursion,
    /// Of an omission: a parameter that must not be captured is passed to a callee that may capture it.
    Handover,
    Other,
}

#[derive(Clone, Debug)]
pub struct Stall {
    pub stalls: Condition,
    pub clock: Term,
    /// The run stops inside an event, so matching the event accounts for it.
    pub in_event: bool,
}

/// All the paths that leave the function in one way, merged.
#[derive(Clone, Debug)]
pub struct Exit {
    pub guard: Term,
    pub clock: Term,
    pub value: Value,
    pub sees: Vec<View>,
    pub frees: History,
    /// The guard and place of each path.
    pub places: Vec<(Term, At)>,
}

/// A part of memory, or an argument, that is tracked apart.
#[derive(Clone, Debug)]
pub struct Object {
    pub id: ObjectId,
    pub kind: ObjectKind,
    /// What the objects of different runs are matched by.
    pub slot: String,
    /// The user's name for it.
    pub name: Name,
    /// A pointer to its start.
    pub pointer: Scalar,
    pub space: u32,
    /// The flat address and size of a local.
    pub base: Term,
    pub size: Term,
    pub align: u64,
    pub created: Term,
    /// When the run itself frees it.
    pub freed: Term,
    /// It is on the heap, but the run does without an allocator for it.
    pub is_elided: bool,
    /// A pointer into it reaches the environment on some path.
    pub shared: bool,
    /// How many objects were shared before it.
    pub first_shared: usize,
    /// Its address is turned into an integer.
    pub exposed: bool,
    /// When `ptrtoint` has exposed its provenance, so that whoever learns its address can access it.
    pub reachable_by_address: Term,
    /// When the environment has learnt something of its address.
    pub address_known: Term,
    /// Its address is compared with an unrelated one.
    pub compared: bool,
    /// A callee chose its address, so that is an answer and no choice of this side's.
    pub placed_by_callee: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    External,
    /// A parameter with attributes about the pointers based on it. `apart` if its bytes are no one else's.
    Parameter {
        index: usize,
        apart: bool,
    },
    Stack,
    Heap,
}

/// A local comes alive. It cannot overlap the locals that are alive then.
#[derive(Clone, Debug)]
pub struct Birth {
    /// An index into [`Behaviour::objects`].
    pub object: usize,
    pub guard: Term,
    /// Each other local, and whether it is alive.
    pub beside: Vec<(usize, Term)>,
}

/// What a trace shows of one executed instruction.
#[derive(Clone, Debug)]
pub struct Traced {
    pub guard: Term,
    pub at: At,
    pub opcode: String,
    pub block: Name,
    pub name: Option<Name>,
    pub ty: Type,
    pub value: Value,
    /// The steps that computed its operands.
    pub operands: Vec<u32>,
    /// Why it creates poison, where it does.
    pub poison: Vec<(Term, &'static str)>,
    /// The same for the attributes of the parameters that it uses, each with its position.
    pub parameters: Vec<(Term, &'static str, usize)>,
    /// How many executed calls it is within, and the function that has it.
    pub depth: u32,
    pub function: Name,
    /// After an access or a call, the state of each region that is not a local's.
    pub memory: Vec<(ObjectId, crate::world::nodes::Node)>,
}

/// A pointer is turned into an integer.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    pub guard: Term,
    pub at: At,
    pub provenance: Term,
    /// By `ptrtoint`, which exposes the provenance too; otherwise by `ptrtoaddr`.
    pub with_provenance: bool,
}

/// A pointer that a run comes by.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub way: Way,
    pub at: At,
    pub address: Term,
    pub block: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Loaded,
    /// Its bytes are loaded as an integer, which leaves the provenance behind.
    LoadedAsInteger,
    /// It is made from an integer, and has the provenance of what is at its address.
    Made,
}

/// An unknown callee may write memory of the caller's.
#[derive(Clone, Copy, Debug)]
pub struct CallWrite {
    pub guard: Term,
    /// The provenance of the pointer through which; `None` for any that is based on no `noalias` parameter.
    pub through: Option<Term>,
}
