//! The compact form of a function: a flat list of instructions, with types, names and metadata worked out.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;
use tv_parser::ir::{Call, Name, Ordering, Type};

use super::contract::Contract;
use super::rules::Rules;
use crate::memory::{Allocation, Manner, ParallelLoop, Scope, ScopeLists, Terms, TypeTagId};
use crate::ops::{Lanewise, Operation};
use crate::shape::Shape;
use crate::value::{Site, Value};

pub(crate) struct Code {
    pub instrs: Vec<Instr>,
    pub constants: Vec<Value>,
    /// The last one takes the results that nothing uses.
    pub registers: usize,
    /// It has scopes, parallel loops or invariant groups.
    pub is_watched: bool,
    pub parallel_loops: Vec<ParallelLoop>,
    /// If it calls a function that returns twice, the locals that could be registers.
    pub promotable: Vec<u32>,
    /// It makes a promise that no run checks in full.
    pub has_unchecked_promise: bool,
    pub has_loop_that_must_progress: bool,
    /// It leaves some of its values to the compiler or the machine.
    pub rests_on_build: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Register(u32),
    Constant(u32),
}

impl Code {
    /// `registers` begin with this function's.
    #[inline]
    pub fn value<'a>(&'a self, slot: Slot, registers: &'a [Value]) -> &'a Value {
        match slot {
            Slot::Register(index) => &registers[index as usize],
            Slot::Constant(index) => &self.constants[index as usize],
        }
    }
}

pub(crate) struct Instr {
    pub kind: InstrKind,
    /// As [`Op::operands`](tv_parser::ir::Op::operands) gives them, unless the kind says otherwise.
    pub args: SmallVec<[Slot; 3]>,
    pub result: u32,
    pub rules: Option<Box<Rules>>,
    pub scopes: Option<Rc<ScopeLists>>,
    pub site: Site,
}

pub(crate) enum InstrKind {
    Compute(Operation),
    /// An edge has set its register.
    Phi,
    /// The allocation of one element; the count, if there is one, is the argument.
    Alloca(Box<Allocation>),
    /// Takes the pointer.
    Load(Box<Access>),
    /// Takes the pointer and the value.
    Store(Box<Access>),
    /// A load or store with `!invariant.group`, and the register that its pointer is the same as.
    InGroup(Box<Access>, Option<u32>),
    /// A store with `!captures`.
    StoreLent(Box<Access>, Rc<Terms>),
    /// `atomicrmw`, which takes the same. `None` exchanges.
    Update(Box<Access>, Option<Lanewise>),
    /// Takes the pointer, the expected value and the new one.
    CompareExchange {
        access: Box<Access>,
        is_weak: bool,
    },
    Fence,
    /// Takes the arguments.
    Call(Box<CallSite>),
    VaArg(Type),
    /// Takes the clauses: a type for `catch`, and a list of them for `filter`.
    LandingPad {
        is_cleanup: bool,
        blank: Value,
    },
    Return,
    Resume,
    Jump(Edge),
    /// The edge for true, then that for false.
    Branch(Box<[Edge; 2]>),
    /// The default, then the cases in the order of their values.
    Switch(Box<Edge>, Vec<(Value, Edge)>),
    Unreachable,
    Unsupported(String),
}

pub(crate) struct Edge {
    /// The index of an instruction.
    pub target: u32,
    /// The phis' registers, with their values.
    pub moves: Box<[(u32, Slot)]>,
    /// It closes a loop that has `llvm.loop.mustprogress`.
    pub must_progress: bool,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub ty: Type,
    pub shape: Shape,
    pub manner: Manner,
    pub is_volatile: bool,
    pub ordering: Option<Ordering>,
    /// Whether address 0 may hold something.
    pub allows_null: bool,
    /// The intervals of `!noalias.addrspace`.
    pub excluded_spaces: Vec<(u64, u64)>,
    /// It is volatile or atomic, or one of the two above applies.
    pub is_special: bool,
}

pub(crate) struct CallSite {
    pub source: Arc<Call>,
    pub callee: Callee,
    /// For `invoke`: where it goes on, and where it unwinds to.
    pub edges: Option<[Edge; 2]>,
}

pub(crate) enum Callee {
    Direct(u32, Rc<Contract>),
    /// With the functions of `!callees`.
    Indirect(Slot, Option<Vec<u32>>),
    Intrinsic(Intrinsic, Rc<Contract>),
}

pub(crate) enum Intrinsic {
    Pure(Operation),
    Copy {
        manner: Manner,
        may_overlap: bool,
    },
    /// A `memcpy` with `!tbaa.struct`: the offset, size and type of each field, in order.
    CopyFields(Manner, Vec<(u64, u64, TypeTagId)>),
    Set(Manner),
    /// Of one element. The pointer may be a vector, for a gather or scatter.
    Masked {
        access: Box<Access>,
        is_store: bool,
    },
    LoadRelative,
    LifetimeStart,
    LifetimeEnd,
    InvariantStart,
    InvariantEnd,
    /// With the tag and operands of each bundle.
    Assume(Vec<(Name, Vec<Slot>)>),
    DeclareScopes(Vec<Scope>),
    StackSave,
    StackRestore,
    VaStart,
    VaCopy,
    TypeId,
    SideEffect,
    Trap,
}
