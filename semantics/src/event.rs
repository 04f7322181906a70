//! Events: what the environment sees a run do, in order.
//!
//! An event is identified by its *clock*, the number of events before it, and by its [`Operation`]. The environment's
//! answers are functions of the clock, so two runs get the same answers for as long as their events agree.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;
use tv_parser::ir::{Atomic, Name, Type};
use tv_term::Term;

use crate::annotations::attributes::Passing;
use crate::annotations::effects::Effects;
use crate::step::At;
use crate::value::Scalar;
use crate::world::view::View;

/// Something that the environment sees happen.
#[derive(Clone, Debug)]
pub struct Event {
    pub guard: Term,
    /// How many events came before it.
    pub clock: Term,
    pub at: At,
    pub kind: EventKind,
    pub operation: Operation,
    pub operands: Vec<EventOperand>,
    /// The memory that the environment may read here.
    pub sees: Vec<View>,
}

/// What a rewrite may change about an event, within limits.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// `effects` is all that the callee may do.
    Call {
        callee: Option<Name>,
        effects: Effects,
    },
    Volatile,
    Atomic(Atomic),
}

/// What the text fixes about an event or a pure call, and no rewrite may change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Call(Rc<Signature>),
    Volatile {
        direction: Direction,
        ty: Type,
        space: u32,
        is_atomic: bool,
    },
    VolatileFill {
        space: u32,
    },
    VolatileCopy {
        from: u32,
        to: u32,
    },
    Atomic {
        direction: Direction,
        ty: Type,
    },
    Fence,
    /// A guard fails, with a state of these types.
    Deoptimise(Vec<Type>),
    /// An intrinsic or a step of a library function, which its name identifies.
    Named(Cow<'static, str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Load,
    Store,
    Update,
}

/// How a call is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Option<Name>,
    /// The result, and then each argument.
    pub values: Vec<(Type, Passing)>,
    /// The content of each argument that is metadata.
    pub metadata: Vec<String>,
    pub bundles: Vec<(Name, Vec<Type>)>,
    /// The intrinsic or the inline assembly. Any other callee is an operand.
    pub code: Option<String>,
    pub is_convergent: bool,
}

#[derive(Clone, Debug)]
pub struct EventOperand {
    pub name: Cow<'static, str>,
    pub ty: Type,
    pub value: Scalar,
    pub role: OperandRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandRole {
    Plain,
    Callee,
    /// The callee cannot keep this pointer, or returns its result there, so another with the same bytes behind it might
    /// do as well.
    Lent,
    /// A bit that says that the operation orders something. A rewrite may set it, but not clear it.
    Strength,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Operation::Call(signature) => {
                let values = signature.values.iter().map(|(ty, passing)| format!("{ty}{passing}"));
                write!(f, "call {}", { values }.join(", "))
            }
            Operation::Volatile { direction, ty, space, is_atomic } => {
                write!(f, "volatile {}{direction} of {ty}", if *is_atomic { "atomic " } else { "" })?;
                if *space == 0 { Ok(()) } else { write!(f, " in address space {space}") }
            }
            Operation::VolatileFill { space } => write!(f, "volatile fill in address space {space}"),
            Operation::VolatileCopy { from, to } => write!(f, "volatile copy from address space {from} to {to}"),
            Operation::Atomic { direction, ty } => write!(f, "atomic {direction} of {ty}"),
            Operation::Fence => f.write_str("fence"),
            Operation::Deoptimise(state) => write!(f, "deoptimisation with ({})", state.iter().join(", ")),
            Operation::Named(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Direction::Load => "load",
            Direction::Store => "store",
            Direction::Update => "update",
        })
    }
}
