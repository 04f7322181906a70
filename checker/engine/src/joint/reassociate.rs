//! The rewrites that `reassoc` permits.
//!
//! Sums and products that all have the flag form an *expression*, which may be replaced by any that is algebraically
//! equal. Sums need `nsz` too. So each of the target's expressions is expanded into a polynomial, and where one of the
//! source's has the same polynomial, the source takes the target's value. That is one of the source's choices, and good
//! for proofs only.
//!
//! A NaN or an infinity anywhere in such an expression reaches its result. So the target may have `nnan` throughout if
//! the source has it on the last operation, and `ninf` if the source has both there.
//!
//! Expressions are matched a second time with quotients in them, whose divisors are products. Those may be regrouped, but
//! to change what is divided by takes `arcp`, and to cancel a factor `nnan`. An infinite divisor does not reach the result.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{BinaryOp, Flags, FloatType, Op};
use tv_semantics::annotations::calls::is;
use tv_semantics::ops::Format;
use tv_semantics::value::{Scalar, Value};
use tv_semantics::{Computed, Here, World};
use tv_term::{FloatFormat, FloatOp, Rounding, Term};

use crate::joint::choices::Choices;
use crate::outcome::Side;

/// The most operations in an expression, and the most monomials in its expansion.
const MAX_SIZE: usize = 256;

/// An operand that is no expression itself, which use of it this is, and whether it is a divisor.
type Factor = ([Term; 3], usize, bool);

/// A constant coefficient, never zero, for each sorted list of factors.
type Polynomial = BTreeMap<Vec<Factor>, Term>;

enum Shape {
    Leaf(Scalar),
    Negation(Rc<Expression>),
    Sum(Rc<Expression>, Rc<Expression>),
    Product(Rc<Expression>, Rc<Expression>),
    Quotient(Rc<Expression>, Rc<Expression>),
}

struct Expression {
    shape: Shape,
    /// The flags that every operation that rounds has, and those that any operation has.
    every: Flags,
    any: Flags,
    size: usize,
}

/// The expression behind each value of one side. `None` for a value that is also computed in some other way.
#[derive(Default)]
pub(crate) struct Expressions(FxHashMap<Scalar, Option<Rc<Expression>>>);

/// The target's values, by their polynomials.
#[derive(Default)]
pub(crate) struct Offers {
    by_polynomial: FxHashMap<(FloatType, Polynomial), Vec<Offer>>,
    values: FxHashSet<Scalar>,
}

struct Offer {
    value: Scalar,
    expression: Rc<Expression>,
    latest_choice: Option<Term>,
}

impl Expression {
    fn new(shape: Shape, flags: Flags) -> Rc<Expression> {
        let (parts, rounds) = match &shape {
            Shape::Leaf(_) => (Vec::new(), false),
            Shape::Negation(part) => (vec![part], false),
            Shape::Sum(a, b) | Shape::Product(a, b) | Shape::Quotient(a, b) => (vec![a, b], true),
        };
        let own = if rounds { flags } else { Flags::FAST };
        let every = Flags(parts.iter().fold(own.0, |all, part| all & part.every.0));
        let any = Flags(parts.iter().fold(flags.0, |all, part| all | part.any.0));
        let size = parts.iter().map(|part| part.size).sum::<usize>() + 1;
        Rc::new(Expression { shape, every, any, size })
    }

    /// How often each leaf is used.
    fn count_uses(&self, uses: &mut FxHashMap<Scalar, usize>) {
        match &self.shape {
            Shape::Leaf(leaf) => *uses.entry(*leaf).or_default() += 1,
            Shape::Negation(part) => part.count_uses(uses),
            Shape::Sum(a, b) | Shape::Product(a, b) | Shape::Quotient(a, b) => {
                [a, b].into_iter().for_each(|part| part.count_uses(uses))
            }
        }
    }

    fn divisors(&self) -> Vec<&Expression> {
        match &self.shape {
            Shape::Leaf(_) => Vec::new(),
            Shape::Negation(part) => part.divisors(),
            Shape::Sum(a, b) | Shape::Product(a, b) => [a.divisors(), b.divisors()].concat(),
            Shape::Quotient(a, b) => [a.divisors(), b.divisors(), vec![&**b]].concat(),
        }
    }

    fn has_sums(&self) -> bool {
        match &self.shape {
            Shape::Leaf(_) => false,
            Shape::Negation(part) => part.has_sums(),
            Shape::Sum(..) => true,
            Shape::Product(a, b) | Shape::Quotient(a, b) => a.has_sums() || b.has_sums(),
        }
    }

    fn divides_by_leaves(&self) -> bool {
        self.divisors().iter().all(|divisor| matches!(divisor.shape, Shape::Leaf(_)))
    }

    /// Whether the flags of this expression let its quotients become those of `other`.
    fn may_divide_as(&self, other: &Expression) -> bool {
        let is_regrouping = self.divides_by_leaves()
            && other.divides_by_leaves()
            && other.size <= self.size
            && other.divisors().len() == self.divisors().len();
        let is_finite = !other.any.has(Flags::NINF) || other.divides_by_leaves() && self.every.has(Flags::NINF);
        other.divisors().is_empty() && self.divisors().is_empty()
            || is_finite && (is_regrouping || self.every.has(Flags::ARCP))
    }

    fn uses(&self) -> FxHashMap<Scalar, usize> {
        let mut uses = FxHashMap::default();
        self.count_uses(&mut uses);
        uses
    }
}

/// Expands expressions of one type.
struct Expander<'t> {
    format: Format<'t>,
    ieee: FloatFormat,
    /// Whether constants may be combined with rounding, as the source may do.
    rounds: bool,
    /// Each use of undef is a factor of its own. The uses of these leaves take turns among this many factors.
    turns: FxHashMap<Scalar, usize>,
    seen: FxHashMap<Scalar, usize>,
}

impl Expander<'_> {
    fn expand(&mut self, expression: &Expression) -> Option<Polynomial> {
        let (t, format) = (self.format.t, self.format);
        match &expression.shape {
            Shape::Leaf(leaf) if leaf.poison == Term::FALSE && t.is_const(leaf.bits) => {
                self.collect([(Vec::new(), leaf.bits)])
            }
            Shape::Leaf(leaf) => {
                let seen = self.seen.entry(*leaf).or_default();
                let turn = *seen % self.turns.get(leaf).unwrap_or(&1);
                *seen += 1;
                self.collect([(vec![(leaf.terms(), turn, false)], format.one())])
            }
            Shape::Negation(part) => {
                Some(self.expand(part)?.into_iter().map(|(factors, c)| (factors, format.negated(c))).collect())
            }
            Shape::Sum(a, b) => {
                let (a, b) = (self.expand(a)?, self.expand(b)?);
                self.collect(a.into_iter().chain(b))
            }
            Shape::Product(a, b) | Shape::Quotient(a, b) => {
                let (a, b) = (self.expand(a)?, self.expand(b)?);
                let b = if matches!(expression.shape, Shape::Quotient(..)) { self.reciprocal(b)? } else { b };
                let monomials = itertools::iproduct!(&a, &b).take(MAX_SIZE + 1).map(|((left, &x), (right, &y))| {
                    Some((itertools::merge(left, right).copied().collect(), self.combine(FloatOp::Mul, x, y)?))
                });
                self.collect(monomials.collect::<Option<Vec<_>>>().filter(|all| all.len() <= MAX_SIZE)?)
            }
        }
    }

    /// Only a monomial has one.
    fn reciprocal(&self, polynomial: Polynomial) -> Option<Polynomial> {
        let (factors, coefficient) = polynomial.into_iter().exactly_one().ok()?;
        let inverted = factors.into_iter().map(|(leaf, turn, divides)| (leaf, turn, !divides)).sorted().collect();
        self.collect([(inverted, self.combine(FloatOp::Div, self.format.one(), coefficient)?)])
    }

    /// The polynomial without the factors that a monomial both multiplies and divides by.
    fn cancelled(&self, polynomial: Polynomial) -> Option<Polynomial> {
        let cancel = |mut kept: Vec<Factor>, (leaf, turn, divides): Factor| {
            if kept.pop_if(|last| *last == (leaf, turn, !divides)).is_none() {
                kept.push((leaf, turn, divides));
            }
            kept
        };
        self.collect(polynomial.into_iter().map(|(factors, c)| (factors.into_iter().fold(Vec::new(), cancel), c)))
    }

    fn collect(&self, monomials: impl IntoIterator<Item = (Vec<Factor>, Term)>) -> Option<Polynomial> {
        let mut sum = Polynomial::new();
        for (factors, coefficient) in monomials {
            let earlier = sum.remove(&factors).unwrap_or(self.format.zero(Term::FALSE));
            let total = self.combine(FloatOp::Add, earlier, coefficient)?;
            if self.format.is_zero(total) == Term::FALSE {
                sum.insert(factors, total);
            }
        }
        Some(sum)
    }

    /// `None` unless the result is finite, and exact where that is needed.
    fn combine(&self, op: FloatOp, a: Term, b: Term) -> Option<Term> {
        let (t, format) = (self.format.t, self.format);
        let [near, up, down] =
            [Rounding::NearestEven, Rounding::Up, Rounding::Down].map(|way| t.float(op, self.ieee, way, &[a, b]));
        let is_finite = t.or(format.is_nan(near), format.is_infinite(near)) == Term::FALSE;
        (is_finite && (self.rounds || format.magnitude(up) == format.magnitude(down))).then_some(near)
    }
}

/// Matches the expressions of one side as it runs.
pub(super) struct Reassociation<'a, 't> {
    pub w: &'a World<'t>,
    pub side: Side,
    pub here: &'a Here<'a>,
    pub choices: &'a Choices,
    pub expressions: &'a mut Expressions,
    pub offers: &'a mut Offers,
    /// Quotients are part of expressions.
    pub divides: bool,
}

impl<'t> Reassociation<'_, 't> {
    /// Notes the expressions that an instruction ends, and in the source rewrites them to the target's.
    pub fn review(&mut self, Computed { inst, operands, .. }: &Computed, value: &mut Value) {
        let Ok(format) = Format::of(self.w.t, &inst.ty) else { return };
        let name = inst.op.call().and_then(|call| call.callee_name()).unwrap_or("");
        let reduction = [("vector.reduce.fadd", BinaryOp::FAdd), ("vector.reduce.fmul", BinaryOp::FMul)];
        let (op, is_reduction) = match (&inst.op, reduction.into_iter().find(|(base, _)| is(name, base))) {
            (Op::Binary { op, .. }, _) => (Some(*op), false),
            (_, Some((_, op))) => (Some(op), true),
            (Op::FNeg { .. }, _) => (None, false),
            (op, _) if matches!(op, Op::Freeze(_)) || is(name, "arithmetic.fence") => {
                self.expressions.0.extend(value.iter().map(|&scalar| (scalar, None)));
                return;
            }
            _ => return,
        };

        for (position, scalar) in value.iter_mut().enumerate() {
            let inputs = match is_reduction {
                true => operands.iter().flatten().copied().collect(),
                false => operands.iter().map(|operand| operand[position]).collect(),
            };
            let Some(expression) = self.expression_of(op, inst.op.flags(), inputs) else {
                self.expressions.0.insert(*scalar, None);
                continue;
            };
            match self.side {
                Side::Tgt => self.offer(format, &expression, *scalar),
                Side::Src if op.is_none() || self.offers.values.contains(scalar) => {}
                Side::Src => *scalar = self.rewritten(format, &expression, inst.op.flags()).unwrap_or(*scalar),
            }
            if !expression.uses().contains_key(scalar) && !self.w.t.is_const(scalar.bits) {
                self.expressions.0.entry(*scalar).or_insert(Some(expression));
            }
        }
    }

    /// The expression that applies an operation, or else a negation, to the inputs from left to right.
    fn expression_of(&self, op: Option<BinaryOp>, flags: Flags, inputs: Vec<Scalar>) -> Option<Rc<Expression>> {
        let is_divisor = |index| op == Some(BinaryOp::FDiv) && index == 1;
        let mut parts = inputs.into_iter().enumerate().map(|(index, input)| match self.expressions.0.get(&input) {
            Some(Some(known)) if !(is_divisor(index) && known.has_sums()) => known.clone(),
            _ => Expression::new(Shape::Leaf(input), Flags::NONE),
        });
        let first = parts.next()?;
        let Some(op) = op else { return Some(Expression::new(Shape::Negation(first), flags)) };
        let step = |a, b| {
            let shape = match op {
                BinaryOp::FMul => Shape::Product(a, b),
                BinaryOp::FDiv if self.divides => Shape::Quotient(a, b),
                _ if !flags.has(Flags::NSZ) => return None,
                BinaryOp::FAdd => Shape::Sum(a, b),
                BinaryOp::FSub => Shape::Sum(a, Expression::new(Shape::Negation(b), Flags::NONE)),
                _ => return None,
            };
            Some(Expression::new(shape, flags)).filter(|whole| whole.size <= MAX_SIZE)
        };
        parts.try_fold(first, step).filter(|_| flags.has(Flags::REASSOC))
    }

    fn expand(
        &self,
        format: Format<'t>,
        side: Side,
        whole: &Expression,
        like: Option<&Expression>,
    ) -> Option<Polynomial> {
        let mut turns = like.map(Expression::uses).unwrap_or_default();
        turns.retain(|leaf, _| self.w.has_undef(&[*leaf]));
        let mut expander =
            Expander { format, ieee: format.ieee()?, rounds: side == Side::Src, turns, seen: FxHashMap::default() };
        let polynomial = expander.expand(whole)?;
        if side == Side::Src && whole.every.has(Flags::NNAN) {
            expander.cancelled(polynomial)
        } else {
            Some(polynomial)
        }
    }

    fn offer(&mut self, format: Format<'t>, expression: &Rc<Expression>, value: Scalar) {
        self.offers.values.insert(value);
        if let Some(polynomial) = self.expand(format, Side::Tgt, expression, None) {
            let offer =
                Offer { value, expression: expression.clone(), latest_choice: self.choices.target.last().copied() };
            self.offers.by_polynomial.entry((format.ty, polynomial)).or_default().push(offer);
        }
    }

    /// The target's value for an expression whose last operation has `flags`, or else the leaf or constant that it is.
    fn rewritten(&self, format: Format<'t>, ours: &Expression, flags: Flags) -> Option<Scalar> {
        let polynomial = self.expand(format, Side::Src, ours, None)?;
        if polynomial.is_empty() && !ours.every.has(Flags::NSZ) {
            return None;
        }
        let excluded = if flags.has(Flags::NNAN) { flags.0 & (Flags::NNAN.0 | Flags::NINF.0) } else { 0 };
        let allowed = Flags(ours.every.0 & !(Flags::NNAN.0 | Flags::NINF.0) | excluded);
        let leaves = ours.uses();
        let fits = |offer: &&Offer| {
            let theirs = &*offer.expression;
            let by_uses = |side, whole| self.expand(format, side, whole, Some(theirs));
            theirs.any.0 & !allowed.0 == 0
                && ours.may_divide_as(theirs)
                && theirs.size <= MAX_SIZE
                && offer.latest_choice.is_none_or(|choice| self.choices.may_copy(choice, self.here))
                && theirs.uses().keys().all(|leaf| {
                    leaves.contains_key(leaf)
                        || leaf.terms().iter().all(|&term| self.w.t.is_const(term)) && leaf.poison == Term::FALSE
                })
                && by_uses(Side::Src, ours).is_some_and(|ours| Some(ours) == by_uses(Side::Tgt, theirs))
        };
        if let Some(offer) =
            self.offers.by_polynomial.get(&(format.ty, polynomial.clone())).and_then(|all| all.iter().rfind(fits))
        {
            return Some(offer.value);
        }
        if !ours.divisors().is_empty() && !ours.every.has(Flags::NNAN) {
            return None;
        }
        match polynomial.iter().map(|(factors, &c)| (&factors[..], c)).collect::<Vec<_>>()[..] {
            [] => Some(Scalar::new(format.zero(Term::FALSE))),
            [([], constant)] => Some(Scalar::new(constant)),
            [(&[([bits, poison, provenance], _, false)], c)] if c == format.one() => {
                Some(Scalar { bits, poison, provenance })
            }
            _ => None,
        }
    }
}
