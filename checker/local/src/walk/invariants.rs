//! Guesses at what holds of a loop's variables beyond equalities: that they are defined, only grow or only shrink, and
//! keep on one side of what the loop compares them with.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::BinaryOp;
use tv_parser::ir::IntPredicate::{self, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};

use super::heads::Lessons;
use super::{Path, Walk, is_symbol};
use crate::Side;
use crate::program::{Access, Action, Arg, Statement, Var};
use crate::prove::Fact;
use crate::term::{Bounds, Head, Kind, Term, Terms};

/// How many comparisons of one loop give guesses.
const MOST_BOUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    Entry,
    Constant(Term),
    /// A parameter or an address.
    Fixed(Term),
    Slot(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Property {
    Solid,
    Defined,
    /// The target may make this access through it.
    Allows(Access),
    /// It has these bounds, unless it is poison.
    Bounded(Bounds),
    /// These bits are zero, unless it is poison.
    Lacks(u64),
    /// The slot, perhaps after a cast, compares so with the bound. For its entry or a constant, it may be poison instead.
    Compares(Option<Head>, IntPredicate, Bound),
}

/// A guess, in words that stay the same when the head is made again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Claim(usize, Property);

#[derive(Clone, Copy)]
pub(super) struct Invariant {
    pub claim: Claim,
    pub fact: Fact,
}

impl Walk<'_> {
    /// The bounds that have been guessed for the slots with symbols of their `own`. They have not been checked.
    pub(super) fn bounded_slots(
        &self,
        entry: &Path,
        values: &[Term],
        own: &[bool],
        lessons: &Lessons,
    ) -> Vec<Invariant> {
        let Some(ranges) = &self.ranges else { return Vec::new() };
        let guesses = Side::BOTH.into_iter().flat_map(|side| {
            let (state, count) = (ranges[side][entry.sides[side].piece].as_ref(), entry.sides[side].state.len());
            (0..count).map(move |index| state.and_then(|state| state[index]))
        });
        // The target's flags may say more of a symbol that it shares than the source's do, but they are what is in doubt.
        let guesses = guesses.enumerate().filter(|one| own[one.0]).filter_map(|(slot, bounds)| Some((slot, bounds?)));
        let claim = |(slot, bounds): (usize, Bounds)| {
            let any = Bounds::any(bounds.width);
            let low = (bounds.zeros | bounds.ones) & !(bounds.zeros | bounds.ones).wrapping_add(1);
            let parts = [
                bounds,
                Bounds { zeros: bounds.zeros & low, ones: bounds.ones & low, ..any },
                Bounds { signed: (bounds.signed.0.min(0), any.signed.1), ..any }.and(any),
            ];
            let mut claims =
                parts.into_iter().filter(|&part| part != any).map(|part| (part, Claim(slot, Property::Bounded(part))));
            let (part, claim) = claims.find(|one| !lessons.false_claims.contains(&one.1))?;
            Some(Invariant { claim, fact: Fact::Bounded(values[slot], part) })
        };
        guesses.filter_map(claim).collect()
    }

    pub(super) fn read_slots(values: &[Term], lessons: &Lessons) -> impl Iterator<Item = Invariant> {
        let claim = |&(slot, access): &(usize, Access)| Invariant {
            claim: Claim(slot, Property::Allows(access)),
            fact: Fact::Access(values[slot], access),
        };
        lessons.read.iter().map(claim).filter(|one| !lessons.false_claims.contains(&one.claim))
    }

    /// The guesses for a head whose slots have these `values`. They have not been checked.
    pub(super) fn invariants(
        &mut self,
        entry: &Path,
        values: &[Term],
        studied: &[bool],
        lessons: &Lessons,
    ) -> Vec<Invariant> {
        let before = entry.sides.iter().flat_map(|side| side.state.iter().copied()).collect_vec();
        let mut claims = Vec::new();
        let own = (0..values.len()).filter(|&slot| studied[slot] && is_symbol(self.prover.terms, values[slot]));
        for slot in own.unique_by(|&slot| values[slot]).collect_vec() {
            let ty = self.prover.terms.ty_of(values[slot]);
            let Some(width) = self.prover.terms.width(ty) else { continue };
            let zero = Bound::Constant(self.prover.terms.int(ty, 0));
            let orders = match self.prover.terms.is_pointer(ty) {
                true => vec![(Ne, zero)],
                false if width == 1 => Vec::new(),
                false => [(Sge, zero)]
                    .into_iter()
                    .chain([Sge, Sle, Uge, Ule].map(|predicate| (predicate, Bound::Entry)))
                    .collect(),
            };
            let orders = orders.into_iter().map(|(predicate, bound)| Property::Compares(None, predicate, bound));
            claims.extend(
                [Property::Solid, Property::Defined].into_iter().chain(orders).map(|property| Claim(slot, property)),
            );
        }
        for side in Side::BOTH {
            claims.extend(
                self.strides(entry, side)
                    .into_iter()
                    .map(|(slot, stride)| Claim(slot, Property::Lacks(stride - 1)))
                    .filter(|claim| studied[claim.0] && is_symbol(self.prover.terms, values[claim.0])),
            );
            for (slot, cast, bound) in
                self.bounds(entry, side).into_iter().filter(|one| studied[one.0]).take(MOST_BOUNDS)
            {
                let orders = [Slt, Sle, Ult, Ule, Sgt, Sge, Ugt, Uge, Ne];
                claims.extend(orders.map(|predicate| Claim(slot, Property::Compares(cast, predicate, bound))));
            }
        }
        let stated = claims
            .into_iter()
            .filter_map(|claim| Some(Invariant { claim, fact: self.state(entry, claim, &before, values)? }));
        let all = stated.collect_vec().into_iter().unique_by(|invariant| invariant.fact);
        all.filter(|invariant| !lessons.false_claims.contains(&invariant.claim)).collect()
    }

    fn state(&mut self, entry: &Path, Claim(slot, property): Claim, before: &[Term], values: &[Term]) -> Option<Fact> {
        let (cast, predicate, bound) = match property {
            Property::Solid => return Some(Fact::Solid(values[slot])),
            Property::Bounded(bounds) => return Some(Fact::Bounded(values[slot], bounds)),
            Property::Allows(access) => return Some(Fact::Access(values[slot], access)),
            Property::Defined => return Some(Fact::Defined(values[slot])),
            Property::Lacks(bits) => {
                let terms = &mut *self.prover.terms;
                let ty = terms.ty_of(values[slot]);
                let bits = terms.int(ty, bits);
                let masked = terms.make(Kind::Binary(BinaryOp::And), ty, &[values[slot], bits]);
                return Some(Fact::TrueOrPoison(terms.is(masked, 0)));
            }
            Property::Compares(cast, predicate, bound) => (cast, predicate, bound),
        };
        let other = match bound {
            Bound::Entry => Some(before[slot]).filter(|&start| self.prover.is_solid(entry.at, start, 4))?,
            Bound::Constant(term) | Bound::Fixed(term) => term,
            Bound::Slot(other) => values[other],
        };
        let terms = &mut *self.prover.terms;
        let own =
            cast.map_or(values[slot], |cast| terms.apply(Head::plain(cast.kind, cast.ty), [values[slot]][..].into()));
        let condition =
            (terms.ty_of(own) == terms.ty_of(other) && own != other).then(|| terms.compare(predicate, own, other))?;
        let may_be_poison = matches!(bound, Bound::Entry | Bound::Constant(_)) && is_symbol(terms, values[slot]);
        Some(if may_be_poison { Fact::TrueOrPoison(condition) } else { Fact::True(condition) })
    }

    /// Slots, each with a power of two that the side's loop adds to something of its type.
    fn strides(&self, entry: &Path, side: Side) -> Vec<(usize, u64)> {
        let piece = self.piece(entry, side);
        let statements = self.programs.sides[side].pieces[piece.nesting.innermost.clone()]
            .iter()
            .flat_map(|piece| &piece.statements);
        let step = |statement: &Statement| match (statement.action, &statement.args[..]) {
            (Action::Apply(_, Head { kind: Kind::Binary(BinaryOp::Add), ty, .. }), &[_, Arg::Term(step)]) => {
                Some((ty, self.prover.terms.as_int(step).filter(|&step| step > 1 && step.is_power_of_two())?))
            }
            _ => None,
        };
        let steps = statements.filter_map(step).unique().take(4).collect_vec();
        let values = entry.sides.iter().flat_map(|side| side.state.iter()).enumerate();
        values
            .cartesian_product(steps)
            .filter(|&((_, &value), (ty, _))| self.prover.terms.ty_of(value) == ty)
            .map(|((slot, _), (_, step))| (slot, step))
            .collect()
    }

    /// The slots that the side's loop compares, after a step or a cast, with a constant or another slot.
    fn bounds(&self, entry: &Path, side: Side) -> Vec<(usize, Option<Head>, Bound)> {
        let (piece, terms) = (self.piece(entry, side), &*self.prover.terms);
        let first = if side == Side::Src { 0 } else { entry.sides[Side::Src].state.len() };
        let slot = |var: Var| piece.live.binary_search(&var).ok().map(|index| first + index);
        let statements = self.programs.sides[side].pieces[piece.nesting.innermost.clone()]
            .iter()
            .flat_map(|piece| &piece.statements);
        let definitions: FxHashMap<Var, &Statement> =
            statements.clone().filter_map(|one| Some((one.dest()?, one))).collect();
        let trace = |mut arg: Arg| {
            let mut cast = None;
            for _ in 0..8 {
                let Arg::Var(var) = arg else { break };
                if let Some(slot) = slot(var) {
                    return Some((slot, cast));
                }
                let statement = definitions.get(&var)?;
                match statement.action {
                    Action::Copy(_) | Action::Apply(_, Head { kind: Kind::Binary(_) | Kind::Offset(_), .. }) => {}
                    Action::Apply(_, head @ Head { kind: Kind::Cast(_), .. }) if cast.is_none() => cast = Some(head),
                    _ => break,
                }
                arg = statement.args[0];
            }
            None
        };
        let bound = |arg: Arg| match arg {
            Arg::Term(term) if terms.is_literal(term) => Some(Bound::Constant(term)),
            Arg::Term(term) => Some(Bound::Fixed(term)),
            Arg::Var(var) => slot(var).map(Bound::Slot),
        };
        let is_comparison = |one: &&Statement| {
            matches!(one.action, Action::Apply(_, Head { kind: Kind::Compare(_), ty: Terms::BOOL, .. }))
        };
        let pairs =
            statements.filter(is_comparison).flat_map(|one| [(one.args[0], one.args[1]), (one.args[1], one.args[0])]);
        pairs
            .filter_map(|(own, other)| trace(own).zip(bound(other)))
            .map(|((slot, cast), bound)| (slot, cast, bound))
            .unique()
            .collect()
    }
}
