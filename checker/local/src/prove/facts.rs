//! What is known at each point of the walk, as a tree: the facts at a point are those on its way to the root.
//!
//! A fact about a value holds for every way in which the uses of undef in it may go, since the source would otherwise
//! be undefined.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Side;
use crate::program::Access;
use crate::term::{Term, Terms};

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
    /// The source makes this access.
    Access(Term, Access),
    /// The source makes this call.
    Made(Term),
    /// An event, after which an earlier access no longer allows a write; nor a read, if it `frees`.
    Barrier {
        frees: bool,
    },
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

impl Fact {
    /// The term that it speaks of.
    pub fn subject(self) -> Option<Term> {
        match self {
            Fact::True(term) | Fact::TrueOrPoison(term) | Fact::Defined(term) | Fact::Solid(term) => Some(term),
            Fact::Access(term, _) => Some(term),
            _ => None,
        }
    }

    pub fn map(self, mut change: impl FnMut(Term) -> Term) -> Fact {
        match self {
            Fact::True(term) => Fact::True(change(term)),
            Fact::TrueOrPoison(term) => Fact::TrueOrPoison(change(term)),
            Fact::Defined(term) => Fact::Defined(change(term)),
            Fact::Solid(term) => Fact::Solid(change(term)),
            Fact::Access(term, access) => Fact::Access(change(term), access),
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
    /// The depths of the last barrier, and of the last that frees.
    barriers: [u32; 2],
}

/// How many of the facts with one key are looked at, from the newest.
const SEARCHED: usize = 96;

pub(crate) struct Facts {
    nodes: Vec<Node>,
    by_term: FxHashMap<Term, SmallVec<[At; 2]>>,
    by_key: FxHashMap<u64, SmallVec<[At; 2]>>,
}

impl Facts {
    pub const START: At = At(0);

    pub fn new() -> Facts {
        let root = Node { fact: Fact::Start, parent: At(0), jump: At(0), depth: 0, condition: At(0), barriers: [0; 2] };
        Facts { nodes: vec![root], by_term: FxHashMap::default(), by_key: FxHashMap::default() }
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
            Fact::Barrier { frees } => [depth, if frees { depth } else { above.barriers[1] }],
            _ => above.barriers,
        };
        let is_condition = match fact {
            Fact::True(_) | Fact::TrueOrPoison(_) | Fact::Join(_) => true,
            Fact::Defined(term) => !terms.inputs(term).is_empty(),
            _ => false,
        };
        let condition = if is_condition { at } else { above.condition };
        self.nodes.push(Node { fact, parent, jump, depth, condition, barriers });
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

    /// If there is a barrier between `earlier` and `at`, whether one frees.
    pub fn barrier_since(&self, earlier: At, at: At) -> Option<bool> {
        let [any, freeing] = self.node(at).barriers.map(|depth| depth > self.node(earlier).depth);
        any.then_some(freeing)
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
