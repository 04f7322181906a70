//! Equations.

use super::Operation;
use super::linear::Linear;
use super::slices::{self, Parts};
use crate::{Bits, Op, Term, Terms};

/// Slices that are the same on both sides drop out.
pub fn of_slices(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    if !operation.args.iter().all(|&side| matches!(t.op(side), Op::Concat | Op::Const)) {
        return None;
    }
    let cuts = slices::cuts(t, operation.args);
    let slice = |side, range: &[u32]| t.extract(side, range[0], range[1] - range[0]);
    let pairs = cuts.windows(2).rev().map(|range| (slice(a, range), slice(b, range)));
    let (left, right): (Parts, Parts) = pairs.filter(|(a, b)| a != b).unzip();
    if left.iter().zip(&right).any(|(&a, &b)| t.is_const(a) && t.is_const(b)) {
        return Some(Term::FALSE);
    }
    match left.len() {
        0 => Some(Term::TRUE),
        count if count + 1 < cuts.len() => Some(t.eq(t.concat_all(&left), t.concat_all(&right))),
        _ => None,
    }
}

pub fn of_bitwise(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    let (a, b) = if t.is_const(a) { (b, a) } else { (a, b) };
    let each_equals = |op| t.all(t.operands_of(op, a).iter().map(|&operand| t.eq(operand, b)));
    match t.op(a) {
        Op::Or if t.is_value(b, Bits::is_zero) && t.may_push() => return Some(each_equals(Op::Or)),
        Op::And if t.is_value(b, Bits::is_ones) && t.may_push() => return Some(each_equals(Op::And)),
        _ => {}
    }
    if t.op(a) != Op::Xor && t.op(b) != Op::Xor {
        return None;
    }
    let (mut left, mut right) = (t.operands_of(Op::Xor, a), t.operands_of(Op::Xor, b));
    let count = left.len() + right.len();
    let shared: Parts = left.iter().copied().filter(|operand| right.contains(operand)).collect();
    for operand in shared {
        if let (Some(i), Some(j)) = (left.iter().position(|&x| x == operand), right.iter().position(|&x| x == operand))
        {
            left.remove(i);
            right.remove(j);
        }
    }
    if left.len() > 1 && t.is_const(left[0]) && right.first().is_some_and(|&first| t.is_const(first)) {
        right[0] = t.xor(right[0], left.remove(0));
    } else if left.len() == 2 && t.is_value(b, Bits::is_zero) {
        return Some(t.eq(left[0], left[1]));
    }
    let join = |operands: &[Term]| operands.iter().fold(t.zero(t.width(a)), |all, &operand| t.xor(all, operand));
    (left.len() + right.len() < count).then(|| t.eq(join(&left), join(&right)))
}

/// Common summands cancel, atoms go to the side where their coefficient is positive, and the constant goes right.
pub fn of_sums(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    let is_sum = |side| matches!(t.op(side), Op::Add | Op::Not) || t.as_multiple(side).is_some();
    if !is_sum(a) && !is_sum(b) {
        return None;
    }
    let width = t.width(a);
    let mut difference = Linear::of(t, a);
    difference.add_expanded(t, b, &Bits::ones(width));
    let shift = difference.common_shift();
    if difference.constant.trailing_zeros() < shift {
        return Some(Term::FALSE);
    }
    let Some((first, leading)) = difference.atoms.first().cloned() else { return Some(Term::TRUE) };
    if shift > 0 && t.may_push() {
        return Some(t.is_zero(difference.narrowed(t, shift, width - shift).build(t)));
    }
    if difference.atoms.len() == 1 && shift == 0 && !is_sum(first) {
        return Some(t.eq(first, t.constant(difference.constant.neg().mul(&inverse(&leading)))));
    }
    let (mut left, mut right) = (Linear::new(width), Linear::new(width));
    let oriented = |value: &Bits| if leading.is_negative() { value.neg() } else { value.clone() };
    right.constant = oriented(&difference.constant).neg();
    for (atom, coefficient) in &difference.atoms {
        let coefficient = oriented(coefficient);
        if coefficient.is_negative() {
            right.atoms.push((*atom, coefficient.neg()));
        } else {
            left.atoms.push((*atom, coefficient));
        }
    }
    let (left, right) = (left.build(t), right.build(t));
    Some(if is_sum(left) || is_sum(right) { t.finish(Op::Eq, 1, &[left, right]) } else { t.eq(left, right) })
}

/// The inverse of an odd number, by Newton's method.
fn inverse(odd: &Bits) -> Bits {
    let two = Bits::new(odd.width(), 2);
    let mut inverse = odd.clone();
    while !inverse.mul(odd).is_one() {
        inverse = inverse.mul(&two.sub(&odd.mul(&inverse)));
    }
    inverse
}

/// A count of bits that is zero or the width.
pub fn of_count(t: &Terms, operation: Operation) -> Option<Term> {
    let (count, value) = operation.pair();
    let (value, width) = (t.as_u64(value)?, t.width(count));
    let operand = || t.children(count)[0];
    match t.op(count) {
        Op::Ctpop if value == 0 => Some(t.is_zero(operand())),
        Op::Ctpop if value == u64::from(width) => Some(t.eq(operand(), t.ones(width))),
        Op::Ctlz | Op::Cttz if value == u64::from(width) => Some(t.is_zero(operand())),
        _ => None,
    }
}
