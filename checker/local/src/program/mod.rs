//! A function as the proof sees it: a graph of *pieces* over variables, one of which is the memory.
//!
//! A piece is a run of silent statements and then a stop. Phis are moves on the exits of pieces, and locals that are
//! only loaded and stored are variables. Pieces are numbered so that each loop is a range, and every exit but those to
//! a loop's header goes forward.

mod attributes;
mod calls;
mod event;
mod graph;
mod library;
mod locals;
mod loops;
mod lower;
mod operations;
mod origins;
mod progress;
pub(crate) mod ranges;
mod tables;
mod transfers;

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

pub(crate) use self::attributes::counts_writes;
pub(crate) use self::event::{Event, Role};
pub(crate) use self::lower::{Programs, lower};
pub(crate) use self::operations::is_intrinsic;
pub(crate) use self::progress::must_progress;
use crate::tag::Tag;
use crate::term::{Head, Term};

pub(crate) type PieceId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub u32);

pub(crate) const MEMORY: Var = Var(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arg {
    Var(Var),
    Term(Term),
}

pub(crate) type Operands = SmallVec<[Arg; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    /// Nothing is accessed, but it could be read.
    Dereferenceable,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub how: Use,
    pub size: u64,
    pub align: u64,
    pub tag: Tag,
}

/// What must hold of a value, or else the behaviour is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Access(Access),
    /// It is neither undef nor poison.
    Defined,
    True,
    /// It is a call that touches no memory, which may yet be undefined.
    Made,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Copy(Var),
    Apply(Var, Head),
    /// An operation that may give another result each time.
    Choose(Var, Head),
    /// Of the memory and a pointer.
    Load(Var, Head, Access),
    /// Of the memory, a pointer and a value.
    Store(Access),
    Demand(Need),
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub action: Action,
    pub args: Operands,
}

impl Statement {
    pub fn dest(&self) -> Option<Var> {
        match self.action {
            Action::Copy(dest) | Action::Apply(dest, _) | Action::Choose(dest, _) | Action::Load(dest, ..) => {
                Some(dest)
            }
            Action::Store(_) => Some(MEMORY),
            Action::Demand(_) => None,
        }
    }
}

#[derive(Default)]
pub(crate) enum Stop {
    /// Control only passes through, to a piece that has other ways in.
    Jump,
    /// A return is an event with no exit.
    Event(Rc<Event>),
    /// Exit `i` is for `cases[i]`, and the last for any other value.
    Branch { value: Arg, cases: Vec<u64> },
    #[default]
    Unreachable,
}

pub(crate) struct Exit {
    pub to: PieceId,
    /// Made all at once. They are in the order of their variables.
    pub moves: Vec<(Var, Arg)>,
}

#[derive(Default)]
pub(crate) struct Piece {
    pub statements: Vec<Statement>,
    pub stop: Stop,
    pub exits: Vec<Exit>,
    /// The variables whose values at its start may be read, in order.
    pub live: Vec<Var>,
    pub nesting: Nesting,
    /// The [bits](crate::tag::Object::bit) of the locals that may have got out by the end of its stop.
    pub leaked: u64,
    /// The block that it ends in.
    pub block: u32,
}

/// Where a piece stands among the loops.
#[derive(Clone, Default)]
pub(crate) struct Nesting {
    pub is_header: bool,
    /// The pieces of the innermost loop around it.
    pub innermost: Range<PieceId>,
    /// If this is the first stop after some header, the pieces of the outermost such loop. Every cycle has such a piece.
    pub cuts: Option<Range<PieceId>>,
    /// A loop around it is undefined if it runs for ever without events.
    pub must_progress: bool,
}

pub(crate) struct Program {
    /// The first is the entry.
    pub pieces: Vec<Piece>,
    pub variables: usize,
}

impl Program {
    pub fn branches(&self) -> usize {
        self.pieces.iter().filter(|piece| matches!(piece.stop, Stop::Branch { .. })).count()
    }

    pub fn loops_that_end_in_a_jump(&self) -> usize {
        self.pieces
            .iter()
            .enumerate()
            .filter(|(number, piece)| matches!(piece.stop, Stop::Jump) && piece.exits[0].to <= *number)
            .count()
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.pieces.iter().filter_map(|piece| if let Stop::Event(event) = &piece.stop { Some(&**event) } else { None })
    }
}
