//! Less-than, and overflow.

use super::Operation;
use super::linear::Linear;
use super::slices;
use crate::{Bits, Op, Term, Terms};

pub fn same(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    (a == b).then(|| t.bool(operation.op == Op::Eq))
}

/// Extension keeps both orders.
pub fn of_extensions(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    if let Some((a, b)) = t.narrow_signed(a, b) {
        return Some(t.build(operation.op, 1, &[a, b]));
    }
    let (a, b) = t.narrow_unsigned(a, b)?;
    Some(if operation.op == Op::Eq { t.eq(a, b) } else { t.ult(a, b) })
}

/// The constant goes right. At the ends of the range, and at powers of two, the test is an equation.
pub fn with_constant(t: &Terms, operation: Operation) -> Option<Term> {
    let (op, (a, b)) = (operation.op, operation.pair());
    let width = t.width(a);
    let least = if op == Op::Ult { Bits::zero(width) } else { Bits::signed_min(width) };
    if let Some(bound) = t.as_const(a) {
        let next = bound.increment();
        return Some(if next == least { Term::FALSE } else { t.not(t.build(op, 1, &[b, t.constant(next)])) });
    }
    let bound = t.as_const(b)?;
    if bound == least {
        Some(Term::FALSE)
    } else if bound == least.increment() {
        Some(t.eq(a, t.constant(least)))
    } else if bound == least.not() {
        Some(t.ne(a, b))
    } else if op == Op::Slt {
        bound.is_zero().then(|| t.is_negative(a))
    } else if let Some(low) = bound.exact_log2() {
        Some(t.is_zero(t.extract(a, low, width - low)))
    } else {
        bound.neg().exact_log2().map(|low| t.ne(t.extract(a, low, width - low), t.ones(width - low)))
    }
}

pub fn same_sign(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    (t.known_sign(a)? == t.known_sign(b)?).then(|| t.ult(a, b))
}

/// Equal slices at either end drop out.
pub fn of_slices(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    if !operation.args.iter().all(|&side| matches!(t.op(side), Op::Concat | Op::Const)) {
        return None;
    }
    let (cuts, width) = (slices::cuts(t, operation.args), t.width(a));
    let &[0, low, .., _] = &cuts[..] else { return None };
    let high = cuts[cuts.len() - 2];
    let pair = |from, to| (t.extract(a, from, to - from), t.extract(b, from, to - from));
    let (top, bottom) = (pair(high, width), pair(0, low));
    if top.0 == top.1 {
        let (a, b) = pair(0, high);
        return Some(t.ult(a, b));
    }
    let bottom_is_less = if bottom.0 == bottom.1 { false } else { t.as_const(bottom.0)? < t.as_const(bottom.1)? };
    let (a, b) = pair(low, width);
    Some(if bottom_is_less { t.ule(a, b) } else { t.ult(a, b) })
}

/// Negation reverses both orders.
pub fn of_complements(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    let inner = t.as_not(a)?;
    let swapped = || t.build(operation.op, 1, &[t.not(b), inner]);
    let is_plain = !matches!(t.op(b), Op::Add | Op::Mul | Op::Concat | Op::Xor | Op::And | Op::Or | Op::Ite);
    (t.is_const(b) || t.as_not(b).is_some() || (is_plain && inner < b)).then(swapped)
}

/// Two sums that differ by a constant are ordered by whether adding it wraps.
pub fn of_offsets(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    if t.is_const(a) || t.is_const(b) || (t.op(a) != Op::Add && t.op(b) != Op::Add) {
        return None;
    }
    let mut difference = Linear::of(t, a);
    difference.add_expanded(t, b, &Bits::ones(t.width(a)));
    match &difference.atoms[..] {
        [] => Some(t.ult(a, t.constant(difference.constant))),
        [(added, one)] if one.is_one() && difference.constant.is_zero() => Some(t.uadd_overflows(b, *added)),
        _ => None,
    }
}

/// With one operand constant, overflow is a test of the other's range.
pub fn overflow_by_constant(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    let width = t.width(a);
    let (min, max) = (Bits::signed_min(width), Bits::signed_max(width));
    let below = |term, bound| t.slt(term, t.constant(bound));
    let above = |term, bound| t.sgt(term, t.constant(bound));
    if let (Op::SSubOverflows, Some(k)) = (operation.op, t.as_const(a)) {
        return Some(if k.is_negative() { above(b, k.sub(&min)) } else { below(b, k.sub(&max)) });
    }
    let k = t.as_const(b)?;
    Some(match operation.op {
        _ if k.is_zero() => Term::FALSE,
        Op::SAddOverflows if k.is_negative() => below(a, min.sub(&k)),
        Op::SAddOverflows => above(a, max.sub(&k)),
        Op::SSubOverflows if k.is_negative() => above(a, max.add(&k)),
        Op::SSubOverflows => below(a, min.add(&k)),
        Op::UMulOverflows => t.ugt(a, t.constant(Bits::ones(width).udiv(&k))),
        _ if k.is_ones() => t.eq(a, t.constant(min)),
        _ if k.is_negative() => t.or(below(a, max.sdiv(&k)), above(a, min.sdiv(&k))),
        _ => t.or(below(a, min.sdiv(&k)), above(a, max.sdiv(&k))),
    })
}
