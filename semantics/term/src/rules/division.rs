//! Quotients and remainders. Dividing by zero gives all ones, and leaves the dividend as remainder.

use super::Operation;
use crate::{Op, Term, Terms};

pub fn by_constant(t: &Terms, operation: Operation) -> Option<Term> {
    let ((a, b), width) = (operation.pair(), operation.width);
    let divisor = t.as_const(b)?;
    match operation.op {
        Op::URem | Op::SRem if divisor.is_zero() => Some(a),
        Op::UDiv if divisor.is_zero() => Some(t.ones(width)),
        Op::SDiv if divisor.is_zero() => Some(t.ite(t.is_negative(a), t.one(width), t.ones(width))),
        Op::UDiv => divisor.exact_log2().map(|shift| t.lshr(a, t.int(width, shift.into()))),
        Op::URem => divisor.exact_log2().map(|_| t.and(a, t.constant(divisor.decrement()))),
        Op::SDiv if divisor.is_ones() => Some(t.neg(a)),
        Op::SDiv if divisor.is_one() => Some(a),
        Op::SRem if divisor.abs().is_one() => Some(t.zero(width)),
        Op::SRem if divisor.abs() != divisor => Some(t.srem(a, t.neg(b))),
        _ => None,
    }
}

pub fn of_small_or_equal(t: &Terms, operation: Operation) -> Option<Term> {
    let ((a, b), width) = (operation.pair(), operation.width);
    let is_quotient = matches!(operation.op, Op::UDiv | Op::SDiv);
    if a == b {
        return Some(if is_quotient { t.ite(t.is_zero(a), t.ones(width), t.one(width)) } else { t.zero(width) });
    }
    (operation.op == Op::URem && t.unsigned_range(a).1 < t.unsigned_range(b).0).then_some(a)
}

/// Without negative operands, a signed operation is the unsigned one.
pub fn of_non_negative(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    let non_negative = |term| t.known_sign(term) == Some(false);
    match operation.op {
        Op::AShr => non_negative(a).then(|| t.lshr(a, b)),
        Op::SDiv => (non_negative(a) && non_negative(b)).then(|| t.udiv(a, b)),
        _ => (non_negative(a) && non_negative(b)).then(|| t.urem(a, b)),
    }
}

pub fn narrow(t: &Terms, operation: Operation) -> Option<Term> {
    let ((a, b), width) = (operation.pair(), operation.width);
    let (a, b) = t.narrow_unsigned(a, b)?;
    let result = t.zext(t.build(operation.op, t.width(a), &[a, b]), width);
    Some(if operation.op == Op::UDiv { t.ite(t.is_zero(b), t.ones(width), result) } else { result })
}
