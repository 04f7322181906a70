//! What a run leaves to whoever started it.
//!
//! A function has many behaviours: it makes choices, its locals may lie anywhere, and its callees answer as they please.
//! A run asks its [`Guide`] for a term for each such freedom. So the guide decides how freedoms are quantified and which
//! of two runs' are the same, and the semantics need not know what its behaviour will be compared with.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tv_parser::ir::{Inst, Name, Operand};
use tv_term::Term;

use crate::behaviour::Condition;
use crate::event::Operation;
use crate::step::{Choice, Result};
use crate::summary::LoopOutline;
use crate::value::Value;
use crate::world::World;
use crate::world::symbols::Lifespan;
use crate::world::view::{ObjectId, View};

/// Where in a run a guide is asked.
pub struct Here<'a> {
    /// Names this execution of the current instruction, the same in every encoding.
    pub site: String,
    pub guard: Term,
    pub lifespan: Lifespan,
    /// The class of the innermost summarised loop whose step is being executed.
    pub open: Option<usize>,
    /// The classes whose steps have been begun.
    pub entered: &'a FxHashSet<usize>,
    /// The run's undefined behaviour so far.
    pub undefined: &'a [Condition],
}

/// A choice that an instruction makes. See [`Step::choice`].
#[derive(Clone, Copy)]
pub struct Wish {
    pub kind: Choice,
    /// Tells the choices of one instruction apart.
    pub number: u32,
    pub width: u32,
    pub key: Term,
    /// It is made anew at each use of the result.
    pub is_renewed: bool,
}

/// A call that is no event. Its answers depend only on what it is given, and on choices of the callee's own.
#[derive(Clone)]
pub struct PureCall {
    /// Tells the calls of one instruction apart.
    pub number: u32,
    pub operation: Operation,
    pub callee: Option<Name>,
    /// Free of undef.
    pub inputs: Value,
    /// The positions of the inputs that are [`OperandRole::Lent`].
    pub lent: Vec<usize>,
    pub sees: Vec<View>,
    /// The callee makes no choices.
    pub is_deterministic: bool,
}

/// Selects the answers to a pure call.
pub struct Key {
    pub term: Term,
    /// Where the key is only one of several that the call might have, and why.
    pub doubts: Vec<(Term, &'static str)>,
}

/// Where a local lies.
pub struct Placement {
    /// Locals with one slot have one address.
    pub slot: String,
    /// Its address is a choice of this run's instead.
    pub is_chosen: bool,
}

/// What all runs take a global to be.
pub struct Linked {
    pub align: u64,
    /// Why a run that uses it is not exact, if it is not.
    pub doubt: Option<String>,
    /// Constants of the running function's module that the variable may hold, for [`Block::contents`](crate::Block).
    pub contents: Rc<[Operand]>,
}

/// An instruction that has been given a value.
pub struct Computed<'a> {
    pub inst: &'a Inst,
    /// The name of its result, unless it is in a callee.
    pub name: Option<&'a Name>,
    pub trips: &'a [u32],
    /// Its first three operands, if it gives floats.
    pub operands: Vec<Value>,
    /// When the value is not known exactly, under [`Latitude::LeaveInexact`].
    pub inexact: Term,
}

/// Something that a run may do, but that it is not always safe to conclude from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Latitude {
    /// Bytes that may or may not be poison are: the padding of a store, and all that lies behind a dead pointer.
    MorePoison,
    /// Memory that is promised to be invariant is found so, or else the run is undefined.
    TrustInvariants,
    /// A callee keeps to what follows from the attributes of its call, or else the run is undefined.
    TrustImplications,
    /// A loop whose state recurs makes the same choices for ever.
    RepeatChoices,
    /// What is not modelled exactly is left to the guide where it can be, and is then no doubt: see [`Computed::inexact`].
    LeaveInexact,
    /// With that, the bytes that an annotation may let a pass disregard are poison.
    PoisonInexact,
}

pub trait Guide<'t> {
    fn choose(&mut self, w: &mut World<'t>, here: &Here, wish: Wish) -> Term;

    /// A value for one use of undef, from now on.
    fn fix(&mut self, w: &mut World<'t>, here: &Here, number: u32, variable: Term) -> Term;

    fn key(&mut self, w: &mut World<'t>, here: &Here, call: PureCall) -> Key;

    /// Tells of a call of an unknown function, before any of its answers is asked for.
    fn calls(&mut self, _w: &mut World<'t>, _callee: Option<&Name>, _key: Term, _args: &[Value]) {}

    fn place(&self, slot: &str) -> Placement;

    /// Whether the environment makes use of a parameter that `ptrtoint` exposes.
    fn exposes(&mut self, object: ObjectId) -> bool;

    /// Whether an allocation fails under [`Latitude::LeaveInexact`], given the environment's answer.
    fn refuses(&mut self, w: &mut World<'t>, here: &Here, answer: Term) -> Term;

    /// The global at this place of the environment.
    fn link(&self, index: usize) -> Result<Linked>;

    /// How the function's loop with this index is summarised, unless it is unrolled.
    fn outline(&self, index: usize) -> Option<Rc<LoopOutline>>;

    fn takes(&self, latitude: Latitude) -> bool;

    /// Whether a select by this condition is to be undefined where a branch on it would be.
    fn is_strict_in(&self, condition: Term) -> bool;

    /// Whether [`Guide::review`] is to be called.
    fn reviews(&self) -> bool;

    /// May put another value that the instruction could have in place of its own.
    fn review(&mut self, w: &mut World<'t>, here: &Here, computed: Computed, value: &mut Value);
}
