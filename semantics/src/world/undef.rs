//! Undef: a value that is a set, from which each use picks a member.
//!
//! Such a value is a term with variables marked [`mark::UNDEF`]. Each variable belongs to an *origin* (an argument, a
//! load, the constant) and is numbered by its occurrence *within the value*, so `x + x` is `x#0 + x#1` wherever it
//! stands and in every run. Operands are renumbered only where their variables would collide. Two observations can
//! share numbers, because a run is wrong as soon as any one of them is.
//!
//! A member is `base ^ (variable & mask)`, so setting every variable to zero gives the value that the same code has
//! when nothing is undef.
//!
//! Approximation: a value with very many variables becomes an opaque origin of its own, which may lose a proof.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::{Bias, Term, Terms};

use super::{World, mark};
use crate::value::{Scalar, Value};

/// The most repeated occurrences that a scalar may hold before it becomes opaque.
const MAX_REPEATS: usize = 48;
/// The most variables of any kind.
const MAX_VARIABLES: usize = 512;

#[derive(Default)]
pub struct Undefs {
    origins: Vec<Origin>,
    by_key: FxHashMap<(Key, u32), usize>,
    /// The origin and number of each variable.
    variables: FxHashMap<Term, (usize, usize)>,
    supports: FxHashMap<Term, Rc<[Term]>>,

    /// The bases of the origins that are arguments.
    pub arguments: FxHashSet<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Masked { base: Term, mask: Term },
    Opaque(Scalar),
    Tied { base: Term, mask: Term },
    Raced { base: Term, mask: Term },
}

struct Origin {
    /// The member that a zero variable picks; `None` if the origin is opaque.
    base: Option<Term>,
    is_tied: bool,
    is_raced: bool,
    variables: Vec<Term>,
}

impl World<'_> {
    /// `base`, with undef in the bits of `mask`.
    pub fn undef_in(&mut self, base: Term, mask: Term) -> Term {
        let t = self.t;
        if t.as_const(mask).is_some_and(|mask| mask.is_zero()) {
            return base;
        }
        let variable = self.first_variable(Key::Masked { base, mask }, Some(base), t.width(base));
        t.xor(base, t.and(variable, mask))
    }

    /// `base`, with undef in the bits of `mask`. The bits may be tied to each other, so the set is opaque.
    pub(super) fn tied_undef_in(&mut self, base: Term, mask: Term) -> Term {
        let t = self.t;
        t.xor(base, t.and(self.first_variable(Key::Tied { base, mask }, None, t.width(base)), mask))
    }

    /// A value, with undef in the bits of `mask` because they race with another thread's write.
    pub(super) fn raced(&mut self, bits: Term, mask: Term) -> Term {
        let (t, base) = (self.t, self.first_member(Scalar::new(bits)).bits);
        let variable = self.first_variable(Key::Raced { base, mask }, Some(base), t.width(base));
        t.xor(base, t.or(t.and(variable, mask), t.and(t.xor(base, bits), t.not(mask))))
    }

    /// Whether a variable picks what a race gives, which no input could stand for.
    pub fn is_raced(&self, variable: Term) -> bool {
        self.undefs.origins[self.undefs.variables[&variable].0].is_raced
    }

    /// Whether a variable picks from a set that may go by other terms in another run.
    pub fn has_synonyms(&self, variable: Term) -> bool {
        let origin = &self.undefs.origins[self.undefs.variables[&variable].0];
        origin.base.is_some() || origin.is_tied
    }

    pub(crate) fn undef(&mut self, width: u32) -> Term {
        if self.setup.arguments.is_some() && !self.setup.undef_input {
            return self.t.zero(width);
        }
        self.undef_in(self.t.zero(width), self.t.ones(width))
    }

    /// A use of a set of which only one member is known: `first`, which the variable picks when it is zero.
    pub(crate) fn opaque_member(&mut self, first: Term, width: u32) -> Term {
        self.first_variable(Key::Opaque(Scalar::new(first)), None, width)
    }

    fn first_variable(&mut self, key: Key, base: Option<Term>, width: u32) -> Term {
        let undefs = &mut self.undefs;
        let origin = *undefs.by_key.entry((key, width)).or_insert(undefs.origins.len());
        if origin == undefs.origins.len() {
            undefs.origins.push(Origin {
                base,
                is_tied: matches!(key, Key::Tied { .. }),
                is_raced: matches!(key, Key::Raced { .. }),
                variables: Vec::new(),
            });
        }
        self.variable(origin, 0, width)
    }

    fn variable(&mut self, origin: usize, number: usize, width: u32) -> Term {
        while self.undefs.origins[origin].variables.len() <= number {
            let next = self.undefs.origins[origin].variables.len();
            let variable = self.t.var(&format!("undef.{origin}#{next}:{width}"), width, Bias::Edge, mark::UNDEF);
            self.undefs.origins[origin].variables.push(variable);
            self.undefs.variables.insert(variable, (origin, next));
        }
        self.undefs.origins[origin].variables[number]
    }

    /// The set that an undef variable picks from, and the member that zero picks unless the set is opaque.
    pub fn undef_origin(&self, variable: Term) -> (usize, Option<Term>) {
        let origin = self.undefs.variables[&variable].0;
        (origin, self.undefs.origins[origin].base)
    }

    /// The undef variables of some terms, in order.
    pub fn undef_variables(&mut self, terms: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let t = self.t;
        let marked = terms.into_iter().filter(|&term| t.marks(term) & mark::UNDEF != 0);
        let mut variables: Vec<Term> = marked.flat_map(|term| self.support(term).to_vec()).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    fn support(&mut self, term: Term) -> Rc<[Term]> {
        if let Some(known) = self.undefs.supports.get(&term) {
            return known.clone();
        }
        let children = self.t.children(term);
        let support: Rc<[Term]> =
            if children.is_empty() { [term].into() } else { self.undef_variables(children).into() };
        self.undefs.supports.insert(term, support.clone());
        support
    }

    pub fn has_undef(&self, value: &[Scalar]) -> bool {
        value.iter().flat_map(|scalar| scalar.terms()).any(|term| self.t.marks(term) & mark::UNDEF != 0)
    }

    /// Renumbers so that no two of the values share a variable: each is a use of its own.
    pub fn separate(&mut self, values: &mut [Value]) {
        if values.iter().filter(|value| self.has_undef(value)).count() < 2 {
            return;
        }
        let supports: Vec<Vec<Term>> =
            values.iter().map(|value| self.undef_variables(value.iter().flat_map(|scalar| scalar.terms()))).collect();
        // The largest keeps its numbers. The order ignores position, so commuted operands give the same term.
        let order = (0..values.len())
            .filter(|&index| !supports[index].is_empty())
            .sorted_by_key(|&index| (usize::MAX - supports[index].len(), values[index][0].bits));
        let mut used: FxHashMap<usize, usize> = FxHashMap::default();
        for index in order.collect_vec() {
            let before = used.clone();
            let mut renumbering = FxHashMap::default();
            for &variable in &supports[index] {
                let (origin, number) = self.undefs.variables[&variable];
                let shifted = number + before.get(&origin).unwrap_or(&0);
                if shifted != number {
                    renumbering.insert(variable, self.variable(origin, shifted, self.t.width(variable)));
                }
                let count = used.entry(origin).or_default();
                *count = (*count).max(shifted + 1);
            }
            self.substitute_value(&mut values[index], &renumbering);
        }
    }

    pub(crate) fn substitute_value(&self, value: &mut [Scalar], map: &FxHashMap<Term, Term>) {
        if map.is_empty() {
            return;
        }
        let mut terms = value.iter().flat_map(|scalar| scalar.terms()).collect_vec();
        self.t.substitute(&mut terms, map);
        for (scalar, (bits, poison, provenance)) in value.iter_mut().zip(terms.into_iter().tuples()) {
            *scalar = Scalar { bits, poison, provenance };
        }
    }

    /// The member that the scalar has when nothing is undef.
    pub fn first_member(&mut self, scalar: Scalar) -> Scalar {
        self.member(scalar, Terms::zero)
    }

    /// The member that differs from the first in every bit that is undef.
    pub(crate) fn last_member(&mut self, scalar: Scalar) -> Scalar {
        self.member(scalar, Terms::ones)
    }

    fn member(&mut self, scalar: Scalar, pick: fn(&Terms, u32) -> Term) -> Scalar {
        let t = self.t;
        let variables = self.undef_variables(scalar.terms());
        let mut value = [scalar];
        self.substitute_value(&mut value, &variables.into_iter().map(|v| (v, pick(t, t.width(v)))).collect());
        value[0]
    }

    /// Keeps a scalar's variables few, which repeated use would otherwise double at every step.
    pub(crate) fn contain(&mut self, scalar: Scalar) -> Option<Scalar> {
        let t = self.t;
        let variables = self.undef_variables(scalar.terms());
        let highest = variables.iter().map(|variable| self.undefs.variables[variable].1).max()?;
        if highest <= MAX_REPEATS && variables.len() <= MAX_VARIABLES {
            return None;
        }
        let (first, width) = (self.first_member(scalar), t.width(scalar.bits));
        let variable = self.first_variable(Key::Opaque(scalar), None, width + 1);
        let other = Scalar { bits: t.xor(first.bits, t.trunc(variable, width)), ..first };
        Some(if scalar.poison == first.poison { other } else { other.poison_if(t, t.bit(variable, width)) })
    }
}
