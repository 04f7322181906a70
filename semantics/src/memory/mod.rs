//! The memory of one run: its objects, the pointers into them, and what makes an access defined.
//!
//! [`Memory`] finds the object behind a pointer, checks an access, and lays values out as bytes. The bytes themselves are
//! nodes of the [`World`], which all runs share. It knows nothing of calls or of control flow.

pub(crate) mod access;
pub(crate) mod alias;
pub(crate) mod attributes;
mod bytes;
pub(crate) mod escape;
pub(crate) mod exclusion;
pub(crate) mod generic;
pub(crate) mod globals;

pub(crate) mod invariant;
pub(crate) mod limits;
pub(crate) mod objects;
pub(crate) mod operand;
pub(crate) mod parameters;
pub(crate) mod permissions;
pub(crate) mod pointer;
pub(crate) mod values;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_term::Term;

use self::access::Pointer;
use self::alias::AliasReader;
use self::generic::Widenings;
use self::invariant::Invariants;
use crate::memory::exclusion::Exclusion;
use crate::run::Run;
use crate::step::Result;
use crate::value::Scalar;
use crate::world::touch::Touch;
use crate::world::view::ObjectId;

/// The objects of one run, and what it has learnt about them.
#[derive(Default)]
pub(crate) struct Memory {
    /// The index in the behaviour's objects of each object.
    pub objects: FxHashMap<ObjectId, usize>,
    /// Pointers stored in objects that have not escaped: the holder, the object pointed to, and when.
    pub held: Vec<(usize, usize, Term)>,
    /// The `byval` copies, by their index among the objects.
    copies: FxHashMap<usize, parameters::HiddenCopy>,
    /// The blocks of the parameters that are `dereferenceable`.
    pub dereferenceable: Vec<Term>,
    /// For each volatile load: when it gave other bytes than memory held, its flat address and its size.
    pub volatile_reads: Vec<(Term, Term, Term)>,
    pub alias: AliasReader,
    pub invariants: Invariants,
    pub exclusion: Exclusion,
    widenings: Widenings,
    /// A pointer has been cast out of the shared memory of a cluster, so it may name another block's.
    leaves_cluster: bool,
    /// How many objects were on the stack at each `llvm.stacksave`, by its result.
    saved_stacks: FxHashMap<Scalar, usize>,
    /// The objects that `llvm.stackrestore` has freed, each with when.
    pub popped: Vec<(usize, Term)>,
    /// The same for those whose function has returned.
    left_behind: Vec<(usize, Term)>,
    /// The objects that may have escaped only by a volatile access.
    pub shown: Vec<usize>,
    /// The aliases that are being resolved.
    initialising: Vec<usize>,
    /// A `va_list` has been set up outside the function's own stack.
    pub shows_varargs: bool,
    pub watcher: Option<Rc<RefCell<dyn Watcher>>>,
}

/// Stands for other threads that really run beside this one.
pub(crate) trait Watcher {
    /// Called for each access once it has been checked, before its bytes are read or written.
    fn access(&mut self, run: &mut Run, memory: &mut Memory, pointer: Pointer, touch: Touch) -> Result<()>;

    /// Whether the current weak `cmpxchg` fails for no reason.
    fn fails_spuriously(&self) -> bool;
}
