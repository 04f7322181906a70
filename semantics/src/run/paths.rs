//! The state of a path, and the merging of paths.
//!
//! A path condition is a stack of conjuncts. Two states merge under the conjuncts that they do not share, so merged
//! values do not mention how control came to the fork, and a change elsewhere in the function leaves them as they were.

use tv_term::{Term, Terms};

use super::Run;
use crate::value::{Scalar, Value};
use crate::world::history::History;
use crate::world::nodes::Node;

#[derive(Clone)]
pub(crate) struct State {
    pub path: PathId,
    /// The conjunction of the path. A state whose guard is false is dead.
    pub guard: Term,
    /// How many events have happened.
    pub clock: Term,
    /// The clock after the last event that may have written inaccessible memory.
    pub hidden: Term,
    /// By index into the run's objects; `None` for an object that this path has not made.
    pub regions: Vec<Option<Region>>,
    pub sync: History,
    pub frees: History,
}

/// A state on its way somewhere, with the values that travel with it.
#[derive(Clone)]
pub(crate) struct Edge {
    pub state: State,
    pub values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct PathId(usize);

pub(crate) struct Paths(Vec<Conjunct>);

struct Conjunct {
    parent: PathId,
    depth: u32,
    condition: Term,
    guard: Term,
}

impl Paths {
    pub fn new() -> Paths {
        Paths(vec![Conjunct { parent: PathId(0), depth: 0, condition: Term::TRUE, guard: Term::TRUE }])
    }

    fn extend(&mut self, t: &Terms, parent: PathId, condition: Term) -> PathId {
        let Conjunct { depth, guard, .. } = self.0[parent.0];
        if condition == Term::TRUE {
            return parent;
        }
        self.0.push(Conjunct { parent, depth: depth + 1, condition, guard: t.and(guard, condition) });
        PathId(self.0.len() - 1)
    }

    fn fork(&self, mut a: PathId, mut b: PathId) -> PathId {
        while a != b {
            let deeper = if self.0[a.0].depth > self.0[b.0].depth { &mut a } else { &mut b };
            *deeper = self.0[deeper.0].parent;
        }
        a
    }

    /// The conjuncts of `path` below its ancestor `fork`, outermost first.
    fn below(&self, fork: PathId, mut path: PathId) -> Vec<Term> {
        let mut conditions = Vec::new();
        while path != fork {
            conditions.push(self.0[path.0].condition);
            path = self.0[path.0].parent;
        }
        conditions.reverse();
        conditions
    }

    /// Whether `guard` is that of `path`, or of a path that it extends.
    pub fn implies(&self, path: PathId, guard: Term) -> bool {
        let mut ancestors = std::iter::successors(Some(path), |path| (path.0 != 0).then(|| self.0[path.0].parent));
        ancestors.any(|path| self.0[path.0].guard == guard)
    }

    /// The condition for being on `path`, given that control was on `from`.
    pub fn since(&self, t: &Terms, from: PathId, path: PathId) -> Term {
        t.all(self.below(self.fork(from, path), path))
    }
}

impl Run<'_, '_> {
    /// Narrows a state to the runs in which `condition` holds.
    pub(crate) fn narrowed(&mut self, mut state: State, condition: Term) -> State {
        state.path = self.paths.extend(self.t, state.path, condition);
        state.guard = self.paths.0[state.path.0].guard;
        state
    }

    /// Goes on only where `condition` holds.
    pub(crate) fn narrow(&mut self, condition: Term) {
        self.state.path = self.paths.extend(self.t, self.state.path, condition);
        self.state.guard = self.paths.0[self.state.path.0].guard;
    }

    /// Merges edges, of which at most one is taken in any run. Those that parted last are merged first.
    pub(crate) fn merge(&mut self, mut edges: Vec<Edge>) -> Option<Edge> {
        if edges.len() > 2 {
            // In the order of the conditions, so that the layout of the blocks does not matter.
            let fork = edges.iter().map(|edge| edge.state.path).reduce(|a, b| self.paths.fork(a, b))?;
            edges.sort_by_cached_key(|edge| self.paths.below(fork, edge.state.path));
        }
        let mut stack: Vec<Edge> = Vec::new();
        for edge in edges {
            while let [.., a, b] = &stack[..] {
                let depth = |x: &Edge, y: &Edge| self.paths.0[self.paths.fork(x.state.path, y.state.path).0].depth;
                if depth(a, b) < depth(b, &edge) {
                    break;
                }
                let (b, a) = (stack.pop()?, stack.pop()?);
                stack.push(self.merge_two(a, b));
            }
            stack.push(edge);
        }
        stack.into_iter().rev().reduce(|later, earlier| self.merge_two(earlier, later))
    }

    fn merge_two(&mut self, a: Edge, b: Edge) -> Edge {
        let t = self.t;
        let fork = self.paths.fork(a.state.path, b.state.path);
        let (left, right) = (self.paths.below(fork, a.state.path), self.paths.below(fork, b.state.path));
        let (to_a, to_b) = (t.all(left.iter().copied()), t.all(right.iter().copied()));
        let pick = match (left.first(), right.first()) {
            (Some(&first), Some(&other)) if t.and(first, other) == Term::FALSE => first,
            _ => to_a,
        };
        let path = self.paths.extend(t, fork, t.or(to_a, to_b));
        let values = a.values.iter().zip(&b.values).map(|(x, y)| select(t, pick, x, y)).collect();
        let (a, b) = (a.state, b.state);
        let region = |state: &State, index: usize| state.regions.get(index).copied().flatten();
        let regions = (0..a.regions.len().max(b.regions.len()))
            .map(|index| match (region(&a, index), region(&b, index)) {
                (Some(x), Some(y)) if x == y => Some(x),
                (Some(x), Some(y)) => Some(Region {
                    node: self.w.merge_memories(pick, x.node, y.node),

                    alive: t.ite(pick, x.alive, y.alive),
                    escaped: t.ite(pick, x.escaped, y.escaped),
                }),
                (Some(x), None) => Some(Region { escaped: t.and(pick, x.escaped), ..x }),
                (None, Some(y)) => Some(Region { escaped: t.and(t.not(pick), y.escaped), ..y }),
                (None, None) => None,
            })
            .collect();
        let state = State {
            path,
            guard: self.paths.0[path.0].guard,
            clock: t.ite(pick, a.clock, b.clock),
            hidden: t.ite(pick, a.hidden, b.hidden),
            regions,
            sync: self.w.merge_histories(pick, a.sync, b.sync),
            frees: self.w.merge_histories(pick, a.frees, b.frees),
        };
        Edge { state, values }
    }
}

/// `then` where `condition` holds, else `otherwise`. An empty value has not been computed on its path.
pub(crate) fn select(t: &Terms, condition: Term, then: &Value, otherwise: &Value) -> Value {
    if then.is_empty() || then == otherwise {
        return otherwise.clone();
    }
    if otherwise.is_empty() {
        return then.clone();
    }
    then.iter().zip(otherwise).map(|(&a, &b)| Scalar::select(t, condition, a, b)).collect()
}

/// The state of one object on one path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Region {
    pub node: Node,

    pub alive: Term,
    /// The environment has a pointer to it.
    pub escaped: Term,
}
