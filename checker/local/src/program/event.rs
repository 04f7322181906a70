//! Instructions that both sides must make in the same order: calls, atomic and volatile accesses, fences, returns, and
//! whatever else has no meaning here.
//!
//! An event is a black box. If the same instruction gets operands and a memory that refine, then whatever it does in the
//! target it may do in the source, with a result and a memory that those of the target refine. Nothing is assumed of two
//! events, so calls need not be deterministic, and no access moves across anything that might synchronise.

use tv_parser::ir::{Attributes, Flags, Name, Op, Tail};

use super::library::Touch;
use super::{Operands, Var};
use crate::metadata::Meta;
use crate::tag::{Tag, Tags};
use crate::term::{Term, Ty};

/// Metadata that only restricts the instruction that has it.
const PROMISED_NOTES: [&str; 8] =
    ["range", "nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "tbaa.struct", "callees"];

/// Attributes that only restrict the call that has them.
const PROMISED_ATTRIBUTES: [&str; 19] = [
    "noalias",
    "returned",
    "initializes",
    "noundef",
    "nonnull",
    "range",
    "nofpclass",
    "dereferenceable",
    "dereferenceable_or_null",
    "readonly",
    "writeonly",
    "readnone",
    "captures",
    "memory",
    "nofree",
    "nosync",
    "nounwind",
    "noreturn",
    "willreturn",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    /// The locals die with it.
    Return,
    /// It starts or ends the life of the local that is its first operand, and so does not see its contents.
    Lifetime,
    DeclaresScope(Meta),
    /// A `memset` that is not volatile.
    Fills,
    /// A `memcpy` or `memmove` that is not volatile.
    Copies {
        may_overlap: bool,
    },
    /// It makes a local at run time, or gives a way into the frame.
    Allocates,
}

/// What an event may do with one operand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    pub writes: bool,
    /// How many bytes it writes at most, if that is known.
    pub size: Option<u64>,
    /// The event's tag, with the origin of this operand.
    pub tag: Tag,
    /// The pointer may be used for accesses once the event is over.
    pub captures: bool,
    /// But not for writes.
    pub lends: bool,
}

#[derive(Clone)]
pub(crate) struct Event {
    /// The instruction, with blanks for its operands and blocks, and without flags, `tail` or attributes.
    pub shape: Op,
    /// Those of a call, of its result and of each argument, but for hints and those that are statements.
    pub attributes: Vec<Attributes>,
    pub ty: Ty,
    pub flags: Flags,
    pub args: Operands,
    pub dest: Option<Var>,
    /// The operands that must be spelled alike: the constants of inline assembly.
    pub spelled: Vec<Option<Term>>,
    /// The names of the blocks that an `indirectbr` may go to, by which their addresses are taken.
    pub labels: Vec<Name>,
    pub tail: Option<Tail>,
    /// It cannot touch its caller's stack, so it may be marked `tail`.
    pub may_be_tail: bool,
    pub tag: Tag,
    pub notes: Vec<(Name, Meta)>,
    pub role: Role,
    /// One for each operand.
    pub reaches: Vec<Reach>,
    /// It, or a thread that it waits for, may write anything but private objects.
    pub writes_shared: bool,
    /// It may read the same, or leave the function with that memory as it is.
    pub sees_shared: bool,
    /// The tags of those writes and of those reads, which know the locals that have got out by then.
    pub shared: Tag,
    pub seen: Tag,
    /// It, or a thread that it lets go on, may free memory.
    pub frees: bool,
    /// It returns, and changes nothing.
    pub is_idle: bool,
    /// It is sure to return.
    pub returns: bool,
    /// The operands that it is sure to access.
    pub touches: Vec<Touch>,
    /// Those that it [acts on without an access](crate::context::Context::marks).
    pub marked: Vec<usize>,
    /// Its result points into a new object, or at nothing.
    pub allocates: bool,
    /// The bytes of that object are zero.
    pub zeroes: bool,
    /// It only ends the life of a local.
    pub ends_life: bool,
    /// It is a call whose second exit only stands for unwinding out of the function.
    pub may_unwind_unseen: bool,
    /// It returns, and does nothing but write through its first operand.
    pub is_transfer: bool,
    /// It depends on how control reached it, or on how often it occurs in the text.
    pub is_rigid: bool,
}

impl Event {
    /// Whether this is a `memmove`, and `tgt` a `memcpy`.
    pub fn is_move_for(&self, tgt: &Event) -> bool {
        (self.role, tgt.role) == (Role::Copies { may_overlap: true }, Role::Copies { may_overlap: false })
            && [self, tgt].iter().all(|one| one.shape.call().is_some_and(|call| call.convention.is_none()))
    }

    /// Whether `tgt` is the same instruction, with no more promises, but for that which [`Event::is_move_for`] finds.
    pub fn allows(&self, tgt: &Event, tags: &Tags) -> bool {
        let tails = match (self.tail, tgt.tail) {
            (Some(Tail::Tail), None) => true,
            (None, Some(Tail::Tail)) => tgt.may_be_tail,
            (before, after) => before == after,
        };
        let keeps = |(before, after): (&Attributes, &Attributes)| {
            let is_in = |all: &Attributes, one| all.iter().any(|other| other == one);
            after.iter().all(|one| is_in(before, one))
                && before
                    .iter()
                    .all(|one| is_in(after, one) || PROMISED_ATTRIBUTES.contains(&&*one.name) && before.has(&one.name))
        };
        tails
            && (self.ty, &self.spelled, &self.labels) == (tgt.ty, &tgt.spelled, &tgt.labels)
            && ((self.role, &self.shape) == (tgt.role, &tgt.shape) || self.is_move_for(tgt))
            && self.attributes.iter().zip(&tgt.attributes).all(keeps)
            && self.flags.has(tgt.flags)
            && tags.implies(self.tag, tgt.tag)
            && tgt.notes.iter().all(|note| self.notes.contains(note))
            && self.notes.iter().all(|note| tgt.notes.contains(note) || PROMISED_NOTES.contains(&&*note.0))
    }
}
