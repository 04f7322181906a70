//! What is known at each point of the walk, as a tree: the facts at a point are those on its way to the root.
//!
//! A fact about a value holds for every way in which the uses of undef in it may go, since the source would otherwise
//! be undefined.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, CastOp};

use crate::Side;
use crate::program::Access;
use crate::term::{Bounds, Kind, Term, Terms};

/// A point of the walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct At(u32);

pub(crate) type JoinId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Start,
    True(Term),
    TrueOrPoison(Term),
    Defined(Term),
    /// It is one value, or poison.
    Solid(Term),
    /// It has these bounds, or is poison.
    Bounded(Term, Bounds),
    /// The source makes this access.
    Access(Term, Access),
    /// The source makes this call.
    Made(Term),
    /// An event.
    Barrier(Barrier),
    /// Paths meet. What held on only some of them is in the join.
    Join(JoinId),
    /// A loop starts, so what follows happens many times.
    Loop,
    /// One side has run an operation that makes a choice.
    Chose {
        side: Side,
        operation: Term,
        result: Term,
    },
}

/// What an earlier access of the source no longer allows the target after an event. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Barrier {
    /// A write.
    Plain,
    /// A read with alias scopes.
    Declares,
    /// Any read.
    Frees,
}

impl Barrier {
    const ALL: [Barrier; 3] = [Barrier::Plain, Barrier::Declares, Barrier::Frees];
}

impl Fact {
    /// The term that it speaks of.
    pub fn subject(self) -> Option<Term> {
        match self {
            Fact::True(term) | Fact::TrueOrPoison(term) | Fact::Defined(term) | Fact::Solid(term) => Some(term),
            Fact::Access(term, _) | Fact::Bounded(term, _) => Some(term),
            _ => None,
        }
    }

    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Fact {
        match self {
            Fact::True(term) => Fact::True(change(term)),
            Fact::TrueOrPoison(term) => Fact::TrueOrPoison(change(term)),
            Fact::Defined(term) => Fact::Defined(change(term)),
            Fact::Solid(term) => Fact::Solid(change(term)),
            Fact::Made(term) => Fact::Made(change(term)),
            Fact::Access(term, access) => Fact::Access(change(term), access),
            Fact::Bounded(term, bounds) => Fact::Bounded(change(term), bounds),
            other => other,
        }
    }

    pub fn says_defined(self) -> bool {
        matches!(self, Fact::True(_) | Fact::Defined(_) | Fact::Access(..))
    }
}

struct Node {
    fact: Fact,
    parent: At,
    /// A further ancestor, by which any is reached in logarithmically many steps (Myers, 1983).
    jump: At,
    depth: u32,
    /// The nearest node, this or above, that is a condition or a join.
    condition: At,
    /// The nearest one that bounds a term.
    bound: At,
    /// The depth of the last barrier that includes each kind.
    barriers: [u32; Barrier::ALL.len()],
}

/// How many of the facts with one key are looked at, from the newest.
const SEARCHED: usize = 96;

pub(crate) struct Facts {
    nodes: Vec<Node>,
    by_term: FxHashMap<Term, SmallVec<[At; 2]>>,
    by_key: FxHashMap<u64, SmallVec<[At; 2]>>,
    by_operand: FxHashMap<Term, SmallVec<[At; 2]>>,
}

impl Facts {
    pub const START: At = At(0);

    pub fn new() -> Facts {
        let root = Node {
            fact: Fact::Start,
            parent: At(0),
            jump: At(0),
            depth: 0,
            condition: At(0),
            bound: At(0),
            barriers: Default::default(),
        };
        Facts {
            nodes: vec![root],
            by_term: FxHashMap::default(),
            by_key: FxHashMap::default(),
            by_operand: FxHashMap::default(),
        }
    }

    fn node(&self, at: At) -> &Node {
        &self.nodes[at.0 as usize]
    }

    pub fn fact(&self, at: At) -> Fact {
        self.node(at).fact
    }

    pub fn parent(&self, at: At) -> At {
        self.node(at).parent
    }

    pub fn push(&mut self, terms: &Terms, parent: At, fact: Fact) -> At {
        let (at, above) = (At(self.nodes.len() as u32), self.node(parent));
        let (far, depth) = (self.node(above.jump), above.depth + 1);
        let jump = if above.depth - far.depth == far.depth - self.node(far.jump).depth { far.jump } else { parent };
        let barriers = match fact {
            Fact::Barrier(own) => {
                Barrier::ALL.map(|kind| if kind <= own { depth } else { above.barriers[kind as usize] })
            }
            _ => above.barriers,
        };
        let is_condition = match fact {
            Fact::True(_) | Fact::TrueOrPoison(_) | Fact::Join(_) => true,
            Fact::Defined(term) => !terms.inputs(term).is_empty(),
            _ => false,
        };
        let condition = if is_condition { at } else { above.condition };
        let bounded = match fact {
            Fact::True(term) | Fact::TrueOrPoison(term) => Facts::operands(terms, term),
            Fact::Defined(term) if matches!(terms.kind(term), Kind::Within(..)) => terms.args(term)[..].into(),
            Fact::Bounded(term, _) => [term][..].into(),
            _ => SmallVec::new(),
        };
        let bound = if bounded.is_empty() { above.bound } else { at };
        self.nodes.push(Node { fact, parent, jump, depth, condition, bound, barriers });
        bounded.into_iter().for_each(|term| self.by_operand.entry(term).or_default().push(at));
        tv_term::work::spend(10);
        if let Some(term) = fact.subject() {
            self.by_term.entry(term).or_default().push(at);
        }
        if let Fact::Access(term, _) | Fact::Defined(term) | Fact::Made(term) | Fact::Chose { operation: term, .. } =
            fact
        {
            self.by_key.entry(terms.key(term)).or_default().push(at);
        }
        at
    }

    fn at_depth(&self, mut at: At, depth: u32) -> At {
        while self.node(at).depth > depth {
            let node = self.node(at);
            at = if self.node(node.jump).depth >= depth { node.jump } else { node.parent };
        }
        at
    }

    /// Whether what is known at `earlier` is known at `at`.
    pub fn precedes(&self, earlier: At, at: At) -> bool {
        earlier.0 <= at.0 && self.at_depth(at, self.node(earlier).depth) == earlier
    }

    pub fn common(&self, a: At, b: At) -> At {
        let depth = self.node(a).depth.min(self.node(b).depth);
        let (mut a, mut b) = (self.at_depth(a, depth), self.at_depth(b, depth));
        while a != b {
            let (x, y) = (self.node(a), self.node(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        a
    }

    /// The strongest barrier between `earlier` and `at`.
    pub fn barrier_since(&self, earlier: At, at: At) -> Option<Barrier> {
        Barrier::ALL.into_iter().rfind(|&kind| self.node(at).barriers[kind as usize] > self.node(earlier).depth)
    }

    /// The points from `at` back to the start.
    pub fn history(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(Some(at), |&at| Some(self.parent(at))).take_while(|&at| at != Facts::START)
    }

    /// Those of them that are conditions or joins.
    pub fn conditions(&self, at: At) -> impl Iterator<Item = At> {
        let next = |&at: &At| Some(self.node(self.parent(at)).condition);
        std::iter::successors(Some(self.node(at).condition), next).take_while(|&at| at != Facts::START)
    }

    /// The facts at `at` about this very term, newest first.
    pub fn about(&self, at: At, term: Term) -> impl Iterator<Item = Fact> {
        self.among(at, self.by_term.get(&term)).map(|at| self.fact(at))
    }

    /// The facts at `at` that may bound the term, newest first.
    pub fn on(&self, at: At, term: Term) -> impl Iterator<Item = Fact> {
        self.among(at, self.by_operand.get(&term)).map(|at| self.fact(at))
    }

    /// The last point up to `at` whose fact may bound a term.
    pub fn last_bound(&self, at: At) -> At {
        self.node(at).bound
    }

    /// Whether bounds of the term may give some of its operands.
    pub fn is_transparent(terms: &Terms, term: Term) -> bool {
        use BinaryOp::{Add, And, LShr, Or, Sub, Xor};
        let is_known = matches!(
            terms.kind(term),
            Kind::Compare(_)
                | Kind::Within(..)
                | Kind::Binary(Add | Sub | And | Or | Xor | LShr)
                | Kind::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc)
        );
        is_known && terms.int_width(terms.ty_of(terms.args(term)[0])).is_some() && terms.is_arithmetic(term)
    }

    /// The term and the nearest of those that its bounds may bound.
    pub fn operands(terms: &Terms, term: Term) -> SmallVec<[Term; 8]> {
        let (mut all, mut next) = (SmallVec::<[Term; 8]>::from_slice(&[term]), 0);
        while next < all.len() && all.len() < 7 {
            let args = if Facts::is_transparent(terms, all[next]) { &terms.args(all[next])[..] } else { &[] };
            all.extend(args.iter().copied().filter(|&arg| !terms.is_literal(arg)));
            next += 1;
        }
        all
    }

    /// The accesses, choices and defined values at `at` whose terms have this key, newest first.
    pub fn like(&self, at: At, key: u64) -> impl Iterator<Item = At> {
        self.among(at, self.by_key.get(&key))
    }

    fn among<'f>(&'f self, at: At, all: Option<&'f SmallVec<[At; 2]>>) -> impl Iterator<Item = At> {
        let all = all.map_or(&[][..], |all| &all[..all.partition_point(|one| one.0 <= at.0)]);
        // The oldest are the likeliest to be above every later point.
        let (old, new) = all.split_at(all.len().saturating_sub(SEARCHED));
        new.iter().rev().chain(old.iter().take(4)).copied().filter(move |&one| self.precedes(one, at))
    }
}
