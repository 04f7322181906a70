//! Integer arithmetic, bitwise operations and `icmp`: <https://llvm.org/docs/LangRef.html#binary-operations>.

use tv_parser::ir::{BinaryOp, Flags, IntPredicate};
use tv_term::{Term, Terms};

use super::derived;
use crate::step::Step;
use crate::value::Scalar;

pub fn integer(cx: &mut dyn Step<'_>, op: BinaryOp, flags: Flags, lhs: Scalar, rhs: Scalar) -> Scalar {
    let t = cx.terms();
    let (a, b) = (lhs.bits, rhs.bits);
    let width = t.width(a);
    let bits = match op {
        BinaryOp::Add => t.add(a, b),
        BinaryOp::Sub => t.sub(a, b),
        BinaryOp::Mul => t.mul(a, b),
        BinaryOp::UDiv => t.udiv(a, b),
        BinaryOp::SDiv => t.sdiv(a, b),
        BinaryOp::URem => t.urem(a, b),
        BinaryOp::SRem => t.srem(a, b),
        BinaryOp::Shl => t.shl(a, b),
        BinaryOp::LShr => t.lshr(a, b),
        BinaryOp::AShr => t.ashr(a, b),
        BinaryOp::And => t.and(a, b),
        BinaryOp::Or => t.or(a, b),
        BinaryOp::Xor => t.xor(a, b),
        _ => unreachable!("{op:?} is no integer operation"),
    };
    let mut result = derived(t, bits, &[lhs, rhs]);

    if matches!(op, BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem) {
        check_divisor(cx, rhs);
        // A poison divisor is undefined behaviour, so only the dividend's poison is left to pass on.
        result.poison = lhs.poison;
    }
    if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
        let by_minus_one = t.eq(b, t.ones(width));
        cx.ub_if(t.and(lhs.poison, by_minus_one), "divides poison by -1, which may overflow");
        cx.ub_if(t.and(t.eq(a, t.signed_min(width)), by_minus_one), "overflows");
    }
    if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
        result = result.poison_if(t, oversized_shift(cx, b));
    }
    for flag in [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT] {
        if flags.has(flag)
            && let Some((broken, reason)) = broken_promise(t, op, flag, a, b, bits)
        {
            result = result.poison_if(t, cx.poison_when(broken, reason));
        }
    }
    result
}

/// When the promise that `flag` makes about `result = a op b` is broken, and how.
fn broken_promise(
    t: &Terms,
    op: BinaryOp,
    flag: Flags,
    a: Term,
    b: Term,
    result: Term,
) -> Option<(Term, &'static str)> {
    const UNSIGNED: &str = "overflows as an unsigned number";
    const SIGNED: &str = "overflows as a signed number";
    const LOSES_BITS: &str = "shifts out a bit that is set";
    Some(match (op, flag) {
        (BinaryOp::Add, Flags::NUW) => (t.uadd_overflows(a, b), UNSIGNED),
        (BinaryOp::Add, Flags::NSW) => (t.sadd_overflows(a, b), SIGNED),
        (BinaryOp::Sub, Flags::NUW) => (t.usub_overflows(a, b), UNSIGNED),
        (BinaryOp::Sub, Flags::NSW) => (t.ssub_overflows(a, b), SIGNED),
        (BinaryOp::Mul, Flags::NUW) => (t.umul_overflows(a, b), UNSIGNED),
        (BinaryOp::Mul, Flags::NSW) => (t.smul_overflows(a, b), SIGNED),
        (BinaryOp::Shl, Flags::NUW) => (t.ne(t.lshr(result, b), a), LOSES_BITS),
        (BinaryOp::Shl, Flags::NSW) => (t.ne(t.ashr(result, b), a), SIGNED),
        (BinaryOp::LShr | BinaryOp::AShr, Flags::EXACT) => (t.ne(t.shl(result, b), a), LOSES_BITS),
        (BinaryOp::UDiv, Flags::EXACT) => (t.not(t.is_zero(t.urem(a, b))), "leaves a remainder"),
        (BinaryOp::SDiv, Flags::EXACT) => (t.not(t.is_zero(t.srem(a, b))), "leaves a remainder"),
        (BinaryOp::Or, Flags::DISJOINT) => (t.not(t.is_zero(t.and(a, b))), "has a bit set in both operands"),
        _ => return None,
    })
}

pub fn check_divisor(cx: &mut dyn Step<'_>, divisor: Scalar) {
    cx.ub_if(divisor.poison, "divides by poison");
    cx.ub_if(cx.terms().is_zero(divisor.bits), "divides by zero");
}

/// Where a shift by `amount` gives poison.
pub fn oversized_shift(cx: &mut dyn Step<'_>, amount: Term) -> Term {
    let t = cx.terms();
    let width = t.width(amount);
    cx.poison_when(t.uge(amount, t.int(width, width.into())), "shifts by the width of its type or more")
}

/// <https://llvm.org/docs/LangRef.html#icmp-instruction>
pub fn compare(cx: &mut dyn Step<'_>, predicate: IntPredicate, flags: Flags, lhs: Scalar, rhs: Scalar) -> Scalar {
    let t = cx.terms();
    let (a, b) = (lhs.bits, rhs.bits);
    let holds = match predicate {
        IntPredicate::Eq => t.eq(a, b),
        IntPredicate::Ne => t.ne(a, b),
        IntPredicate::Ugt => t.ugt(a, b),
        IntPredicate::Uge => t.uge(a, b),
        IntPredicate::Ult => t.ult(a, b),
        IntPredicate::Ule => t.ule(a, b),
        IntPredicate::Sgt => t.sgt(a, b),
        IntPredicate::Sge => t.sge(a, b),
        IntPredicate::Slt => t.slt(a, b),
        IntPredicate::Sle => t.sle(a, b),
    };
    let result = derived(t, holds, &[lhs, rhs]);
    if !flags.has(Flags::SAMESIGN) {
        return result;
    }
    result.poison_if(t, cx.poison_when(t.xor(t.is_negative(a), t.is_negative(b)), "has operands of different signs"))
}
