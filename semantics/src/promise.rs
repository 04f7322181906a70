//! Promises: conditions that a function relies on, but whose breach no run of it alone can show.
//!
//! A promise is a kind and a *subject*, the terms that tie it to one event, access, parameter or loop. The two together
//! state the whole condition, so a run that makes the same promise of the same subject is undefined whenever this one
//! is. That is all that a checker may conclude: nothing is known of a promise that only one run makes.

use std::fmt;
use std::rc::Rc;

use tv_parser::ir::{FunctionType, Name};
use tv_term::Term;

use crate::annotations::calls::Binding;
use crate::annotations::effects::Effects;
use crate::step::At;
use crate::world::tags::{AliasId, Tag};

/// One promise of one run.
#[derive(Clone, Debug)]
pub struct Promised {
    pub promise: Promise,
    pub subject: Vec<Term>,
    pub when: Term,
    pub at: At,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The run may be undefined unless it holds.
    Relied,
    /// It is sure to hold here.
    Granted,
    /// It is relied on, and others rely on its being there.
    Kept,
}

/// Each variant says what its subject is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Promise {
    /// An annotation without a meaning in runs, as it is written on an operation: the operands, and the clock.
    Annotation { opcode: String, text: String },
    /// The attributes of a running function hold here: the clock, and the pointer if there is one. The function is the
    /// one being checked, or else a callee with these effects.
    Attributes { callee: Option<(Name, Effects)>, against: Breach },

    /// An access does not depend on other trips of the loop at this depth: its operands.
    Parallel { depth: usize, writes: bool },
    /// Alias metadata of a call: its key.
    CallTag(Tag),
    /// An access is apart from the calls with these tags: its address and size.
    ApartFromCalls { tags: AliasId, writes: bool },
    /// Alias scopes that have no meaning in this run: the operands.
    UnclearScopes(Vec<Tag>),
    /// `inrange`: the pointer.
    Inrange(i64, i64),
    /// No one writes constant memory that is not a parameter's: a byte of it.
    ConstantMemory,
    /// A pointer names the shared memory of its own block of threads, not of another in the cluster: its address.
    OwnSharedMemory,
    /// A pointer is used as it is, beside laundered copies: the pointer, and the clock.
    Unlaundered { opcode: String },
    /// Memory stays as it is: its address and size, and the clock.
    Invariant(Invariant),
    /// An unordered write that other threads may see: the probe, the byte there, and the size of a piece.
    UnorderedWrite,
    /// An unordered copy reads what other threads may write: how many such came before it.
    RacingCopy,

    /// A volatile access may be made to an allocation that is dead: its address, and the clock.
    DeadVolatile,
    /// A lifetime marker has an object on the stack: the pointer.
    LiveStack,
    /// An allocation or a release belongs to a family: the block.
    Family(String),
    /// An allocator is asked for what C leaves open: the arguments in question, and the clock.
    Allocation(Request),
    /// An intrinsic, an allocator or a library function has attributes that it is not known to have: its arguments.
    Callee(Name, Effects),
    /// A call of one has something written on it that its meaning takes no account of: its arguments.
    Unmodelled(Name, String),
    /// A stream that nothing is written to is one: the pointer, and the clock.
    Stream,
    /// A math function is not given arguments for which it must set `errno`: the arguments.
    LeavesErrno(Name),

    /// A call's type suits its callee: the callee.
    CallType(Rc<FunctionType>),
    /// The callee has this many fixed parameters, or only such: the callee.
    Arity(Option<usize>),
    /// A callee writes no further through a pointer than there is room: the key, and the argument's position.
    Room,
    /// A callee initialises bytes: the key, the argument's position, and their address and size.
    Initialises,
    /// A byte that a parameter `initializes` is left to a callee, or to a write that is not plain: where, and the byte.
    FirstWrite,
    /// A callee treats its `byval` copy as this attribute of the call says: the key, and the argument's number.
    CopyUse(&'static str),
    /// A tail call does not reach its caller's stack: the callee, and the clock.
    OffStack,
    /// A call is free of what binds another: the callee, and the clock.
    Unbound(Binding),
    /// An operand of inline assembly need not be a constant: the key, and its position.
    VariableOperand,
    /// A value that varies will be known at compile time: the value.
    Manifest,

    /// An exception is cleaned up after rather than caught: the exception.
    CleansUp,
    /// A landing pad has these clauses: the exception.
    Clauses(String),
    /// A `resume` has a selector that no landing pad gave: its fields.
    Selector,
}

/// What may break a function's attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Breach {
    Volatile,
    /// An intrinsic that is an event.
    Signal,
    Ordering,
    Synchronisation,
    Heap,
    Convergence,
    Catching,
    /// An access, of which it is not known what it is based on.
    Access,
    /// The same for the accesses that a `noalias` parameter rules out.
    Aliasing,
    /// A call reads a byte that may only be written, before it has been.
    Unwritten,
    /// A parameter is kept, so that what is done with it cannot be followed.
    Kept(usize),
    Captured(usize),
    Uninitialised(usize),
    DeadPointee(usize),
    StaleResult,
    OtherProvenance,
    /// Its parameters are too many to follow.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invariant {
    Loaded,
    Started,
    Written,
    OverCall,
    Left,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    NoBytes,
    OddAlignment,
    TooLarge,
    OtherArguments(Name),
}

impl Promise {
    /// Whether its breach depends on what the run does once a callee has returned. No subject states that, so it is not
    /// the same promise in any two runs.
    pub fn outlasts_its_callee(&self) -> bool {
        use Breach::{Captured, DeadPointee, OtherProvenance, StaleResult, Uninitialised};
        matches!(
            self,
            Promise::Attributes {
                callee: Some(_),
                against: Captured(_) | DeadPointee(_) | OtherProvenance | StaleResult | Uninitialised(_)
            }
        )
    }

    /// Whether passes draw conclusions from it that the model does not.
    pub(crate) fn is_exploited(&self) -> bool {
        use Breach::{Access, Aliasing, Anything, Captured, DeadPointee, Kept};
        match self {
            Promise::Attributes { against, .. } => {
                matches!(against, Access | Aliasing | Anything | Captured(_) | DeadPointee(_) | Kept(_))
            }
            Promise::Allocation(request) => !matches!(request, Request::OtherArguments(_)),
            Promise::Annotation { .. }
            | Promise::UnclearScopes(_)
            | Promise::ApartFromCalls { .. }
            | Promise::Unlaundered { .. }
            | Promise::RacingCopy
            | Promise::DeadVolatile
            | Promise::Family(_)
            | Promise::Arity(_)
            | Promise::Room
            | Promise::Stream
            | Promise::FirstWrite
            | Promise::OwnSharedMemory
            | Promise::Unbound(_)
            | Promise::VariableOperand
            | Promise::Manifest
            | Promise::CleansUp
            | Promise::Selector => false,
            _ => true,
        }
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Promise::Annotation { text, .. } => return write!(f, "`{text}`"),
            Promise::Attributes { callee: None, against } => {
                return write!(f, "whether {against} breaks the function's attributes");
            }
            Promise::Attributes { callee: Some((name, _)), against } => {
                return write!(f, "whether {against} breaks the attributes of `@{name}`");
            }
            Promise::Parallel { .. } => "an access that `llvm.loop.parallel_accesses` says is parallel",
            Promise::CallTag(Tag::Type(_)) => "`!tbaa` on a call",
            Promise::CallTag(Tag::Within(_)) => "`!alias.scope` on a call",
            Promise::CallTag(Tag::Outside(_)) => "`!noalias` on a call",
            Promise::ApartFromCalls { .. } => "an access that `!noalias` keeps apart from a call",
            Promise::UnclearScopes(_) => "alias scopes within a callee, or of which some path skips a declaration",
            Promise::Inrange(low, high) => return write!(f, "`inrange({low}, {high})`"),
            Promise::OwnSharedMemory => "a cast to shared memory of what may be another block's",
            Promise::ConstantMemory => "constant memory that is not a parameter's",
            Promise::Unlaundered { opcode } => return write!(f, "a `{opcode}` of a pointer that is not laundered"),
            Promise::Invariant(Invariant::Loaded) => "a load of memory that is said to be invariant",
            Promise::Invariant(Invariant::Started) => "`llvm.invariant.start`",
            Promise::Invariant(Invariant::Written) => "a write to invariant memory",
            Promise::Invariant(Invariant::OverCall) => "a call while memory is invariant",
            Promise::Invariant(Invariant::Left) => "memory that is left invariant",
            Promise::UnorderedWrite => "an unordered write that another thread may see",
            Promise::RacingCopy => "an unordered copy that may race with another thread",
            Promise::DeadVolatile => "a volatile access to an allocation that is dead",
            Promise::LiveStack => "a lifetime marker on what is not a stack object",
            Promise::Family(family) => return write!(f, "memory of the family `{family}`"),
            Promise::Allocation(Request::NoBytes) => "a reallocation to no bytes",
            Promise::Allocation(Request::OddAlignment) => {
                "an allocation whose alignment is not a constant power of two"
            }
            Promise::Allocation(Request::TooLarge) => "an allocation that is too large",
            Promise::Allocation(Request::OtherArguments(name)) => return write!(f, "the other arguments of `{name}`"),
            Promise::Callee(name, _) => return write!(f, "attributes that `{name}` is not known to have"),
            Promise::Unmodelled(name, text) => return write!(f, "`{text}` in a call of `{name}`"),
            Promise::Stream => "a stream that nothing is written to",
            Promise::LeavesErrno(name) => {
                return write!(f, "a call of `{name}` that is said not to set `errno`, but would");
            }
            Promise::CallType(_) => "a call whose type is not its callee's",
            Promise::Arity(Some(count)) => return write!(f, "a callee with {count} fixed parameters"),
            Promise::Arity(None) => "a callee with only fixed parameters",
            Promise::Room => "how much a callee writes through a pointer",
            Promise::Initialises => "`initializes` on an argument",
            Promise::FirstWrite => "whether a plain write comes first to the bytes that a parameter `initializes`",
            Promise::CopyUse(name) => return write!(f, "`{name}` on an argument that is passed `byval`"),
            Promise::OffStack => "a tail call that can reach the caller's stack",
            Promise::Unbound(Binding::Attribute(text)) => return write!(f, "a call that is no longer `{text}`"),
            Promise::Unbound(Binding::MustTail) => "a call that is no longer `musttail`",
            Promise::Unbound(Binding::NoTail) => "a call that is no longer `notail`",
            Promise::Unbound(Binding::Inline) => "a copy or a fill that is no longer inline",
            Promise::Unbound(Binding::Declaration) => "a call that disagrees with its callee on an ABI attribute",
            Promise::VariableOperand => "an operand of inline assembly, which may have to be constant",
            Promise::Manifest => "whether `llvm.is.constant` may be true of a value that varies",
            Promise::CleansUp => "a landing pad that does not catch",
            Promise::Clauses(clauses) => return write!(f, "the landing pad's clauses `{clauses}`"),
            Promise::Selector => "a selector that no landing pad gave",
        })
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Breach::Volatile => "a volatile access",
            Breach::Signal => "an intrinsic with side effects",
            Breach::Ordering => "an atomic operation",
            Breach::Synchronisation => "synchronising in spite of `nosync`",
            Breach::Heap => "a use of the heap",
            Breach::Convergence => "a convergent call without `convergent`",
            Breach::Catching => "a landing pad that does not catch everything in spite of `nounwind`",
            Breach::Access => "an access",
            Breach::Unwritten => "a read of bytes that have not been written",
            Breach::Aliasing => "an access beside a `noalias` parameter",
            Breach::Kept(index) => return write!(f, "storing or keeping parameter {}", index + 1),
            Breach::Captured(index) => return write!(f, "capturing parameter {} in spite of `captures`", index + 1),
            Breach::Uninitialised(index) => {
                return write!(f, "leaving bytes that parameter {} `initializes` unwritten", index + 1);
            }
            Breach::DeadPointee(index) => {
                return write!(f, "a write through parameter {}, which is dead on return", index + 1);
            }
            Breach::StaleResult => "a `noalias` result that is not a new allocation",
            Breach::OtherProvenance => "a `returned` pointer with another provenance",
            Breach::Anything => "its body",
        })
    }
}
