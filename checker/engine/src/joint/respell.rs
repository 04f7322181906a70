//! The rewrites that `arcp` and `contract` permit, each of which spells two operations another way.
//!
//! `arcp` makes `a / b`, `a * (1 / b)` and, with `c` in place of 1, `a / (b / c)` one *form*. `contract` lets
//! `a * b + c` become a fused operation, but not the reverse. Where a source value has a form whose operations all have
//! the flag, and the target has computed that form, the source takes the target's value. As with
//! [`reassoc`](super::reassociate), that is one of the source's choices and is good for proofs only.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{BinaryOp, Flags, Op};
use tv_semantics::annotations::calls::is;
use tv_semantics::ops::Format;
use tv_semantics::value::{Scalar, Value};
use tv_semantics::{Computed, Here};
use tv_term::{FloatOp, Rounding, Term, Terms};

use crate::joint::choices::Choices;
use crate::outcome::Side;

#[derive(Clone, Copy)]
enum Operation {
    Negation(Scalar),
    /// The second operand is subtracted if the flag is set.
    Sum(Scalar, Scalar, bool),
    Product(Scalar, Scalar),
    Quotient(Scalar, Scalar),
    Fused(Scalar, Scalar, Scalar),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// `a * (c / b)`, as `[a, c, b]`.
    Ratio([Scalar; 3]),
    /// `a * b + c` on magnitudes, with whether the product and the addend are negated.
    MultiplyAdd([Scalar; 3], [bool; 2]),
}

/// One way to see a value.
struct Reading {
    form: Form,
    /// The flags that every operation in it that rounds has, and those that any operation has.
    every: Flags,
    any: Flags,
    /// It divides by a quotient, which may overflow without the result showing it.
    hides_infinity: bool,
}

struct Offer {
    value: Scalar,
    reading: Reading,
    latest_choice: Option<Term>,
}

/// The target's values, by their forms.
#[derive(Default)]
pub(crate) struct Spellings {
    by_form: FxHashMap<Form, Vec<Offer>>,
    values: FxHashSet<Scalar>,
}

/// The last operation behind each value of one side. `None` for a value that has passed a fence.
#[derive(Default)]
pub(crate) struct Operations(FxHashMap<Scalar, Option<(Operation, Flags)>>);

pub(crate) struct Respelling<'a, 't> {
    pub t: &'t Terms,
    pub side: Side,
    pub here: &'a Here<'a>,
    pub choices: &'a Choices,
    pub operations: &'a mut Operations,
    pub spellings: &'a mut Spellings,
}

impl Respelling<'_, '_> {
    /// Notes the operations of an instruction, and in the source replaces their values by the target's.
    pub fn review(&mut self, Computed { inst, operands, .. }: &Computed, value: &mut Value) {
        let Ok(format) = Format::of(self.t, &inst.ty) else { return };
        let (name, flags) = (inst.op.call().and_then(|call| call.callee_name()).unwrap_or(""), inst.op.flags());
        for (position, scalar) in value.iter_mut().enumerate() {
            let x = |index: usize| operands[index][position];
            let operation = match &inst.op {
                Op::FNeg { .. } => Operation::Negation(x(0)),
                Op::Binary { op: op @ (BinaryOp::FAdd | BinaryOp::FSub), .. } => {
                    Operation::Sum(x(0), x(1), *op == BinaryOp::FSub)
                }
                Op::Binary { op: BinaryOp::FMul, .. } => Operation::Product(x(0), x(1)),
                Op::Binary { op: BinaryOp::FDiv, .. } => Operation::Quotient(x(0), x(1)),
                _ if is(name, "fma") || is(name, "fmuladd") => Operation::Fused(x(0), x(1), x(2)),
                op if matches!(op, Op::Freeze(_)) || is(name, "arithmetic.fence") => {
                    self.operations.0.insert(*scalar, None);
                    continue;
                }
                _ => return,
            };
            let readings = self.readings(format, operation, flags);
            if self.side == Side::Tgt {
                self.spellings.values.insert(*scalar);
                for reading in readings {
                    let offer = Offer { value: *scalar, reading, latest_choice: self.choices.target.last().copied() };
                    self.spellings.by_form.entry(offer.reading.form).or_default().push(offer);
                }
            } else if !self.spellings.values.contains(scalar) {
                *scalar = readings.iter().find_map(|reading| self.offered(reading, flags)).unwrap_or(*scalar);
            }
            let is_operand = operands.iter().any(|operand| operand[position] == *scalar);
            if !is_operand && !self.t.is_const(scalar.bits) {
                // One value may come from two instructions. Then only their common flags permit anything.
                let known = self.operations.0.entry(*scalar).or_insert(Some((operation, flags)));
                *known = known.filter(|(_, earlier)| *earlier == flags);
            }
        }
    }

    /// The target's value for a reading of the source, whose last operation has `last`.
    fn offered(&self, ours: &Reading, last: Flags) -> Option<Scalar> {
        let is_ratio = matches!(ours.form, Form::Ratio(_));
        let fits = |offer: &&Offer| {
            // A NaN reaches the result. So does an infinity in a ratio, as itself or as a NaN, unless it is hidden.
            let keeps_ninf = !is_ratio || last.has(Flags::NNAN) && !offer.reading.hides_infinity;
            let allowed =
                Flags(ours.every.0 & if keeps_ninf { !0 } else { !Flags::NINF.0 }) | Flags(last.0 & Flags::NNAN.0);
            allowed.has(offer.reading.any)
                && offer.latest_choice.is_none_or(|choice| self.choices.may_copy(choice, self.here))
        };
        let offers = self
            .spellings
            .by_form
            .get(&ours.form)
            .filter(|_| ours.every.has(if is_ratio { Flags::ARCP } else { Flags::CONTRACT }))?;
        offers.iter().rfind(fits).map(|offer| offer.value)
    }

    fn behind(&self, value: Scalar) -> Option<(Operation, Flags)> {
        *self.operations.0.get(&value)?
    }

    /// A value without its negations, whether they change its sign, and their flags.
    fn unsigned(&self, format: Format, mut value: Scalar) -> (Scalar, bool, Flags) {
        const DEEPEST: usize = 4;
        let (mut is_negated, mut any) = (false, Flags::NONE);
        for _ in 0..DEEPEST {
            let Some((Operation::Negation(inner), flags)) = self.behind(value) else { break };
            (value, is_negated, any) = (inner, !is_negated, any | flags);
        }
        if self.t.is_const(value.bits) && format.sign(value.bits) == Term::TRUE {
            (value.bits, is_negated) = (format.negated(value.bits), !is_negated);
        }
        (value, is_negated, any)
    }

    fn readings(&self, format: Format, operation: Operation, flags: Flags) -> Vec<Reading> {
        let Some(ieee) = format.ieee() else { return Vec::new() };
        let (t, one) = (self.t, Scalar::new(format.one()));
        let reading = |form, inner: Flags| Reading {
            form,
            every: Flags(flags.0 & inner.0),
            any: flags | inner,
            hides_infinity: false,
        };
        let ratio = |parts, inner| reading(Form::Ratio(parts), inner);
        let quotient = |value| {
            if let Some((Operation::Quotient(a, b), inner)) = self.behind(value) { Some((a, b, inner)) } else { None }
        };
        let multiply_add = |factors: [Scalar; 2], addend, negated: [bool; 2], inner| {
            let [a, b, c] = [factors[0], factors[1], addend].map(|part| self.unsigned(format, part));
            let (first, second) = if a.0.terms() < b.0.terms() { (a.0, b.0) } else { (b.0, a.0) };
            let whole =
                reading(Form::MultiplyAdd([first, second, c.0], [negated[0] ^ a.1 ^ b.1, negated[1] ^ c.1]), inner);
            Reading { any: whole.any | a.2 | b.2 | c.2, ..whole }
        };
        let mut all = Vec::new();
        match operation {
            Operation::Product(a, b) => {
                for (a, b) in [(a, b), (b, a)] {
                    all.push(ratio([a, b, one], flags));
                    all.extend(quotient(b).map(|(c, b, inner)| ratio([a, c, b], inner)));
                }
            }
            Operation::Quotient(a, b) => {
                all.extend([ratio([a, one, b], flags), ratio([one, a, b], flags)]);
                all.extend(
                    quotient(b).map(|(b, c, inner)| Reading { hides_infinity: true, ..ratio([a, c, b], inner) }),
                );
                if t.is_const(b.bits) && b.poison == Term::FALSE {
                    const NORMAL: u32 = 0x108;
                    let reciprocal = t.float(FloatOp::Div, ieee, Rounding::NearestEven, &[one.bits, b.bits]);
                    all.extend(
                        (format.in_classes(reciprocal, NORMAL) == Term::TRUE)
                            .then(|| ratio([a, Scalar::new(reciprocal), one], flags)),
                    );
                }
            }
            Operation::Sum(a, b, subtracts) if self.side == Side::Src => {
                for (product, addend, negated) in [(a, b, [false, subtracts]), (b, a, [subtracts, false])] {
                    let (product, is_negated, _) = self.unsigned(format, product);
                    if let Some((Operation::Product(x, y), inner)) = self.behind(product) {
                        all.push(multiply_add([x, y], addend, [negated[0] ^ is_negated, negated[1]], inner));
                    }
                }
            }
            Operation::Fused(a, b, c) if self.side == Side::Tgt => all.push(multiply_add([a, b], c, [false; 2], flags)),
            _ => {}
        }
        all
    }
}
