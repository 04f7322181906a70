//! Floating point. These hold bit for bit because every NaN result is the same NaN.

use super::Operation;
use crate::{Bits, FloatOp, Op, Rounding, Term, Terms};

pub fn subtraction(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Sub, format, rounding) = operation.op else { return None };
    let (a, b) = operation.pair();
    Some(t.float(FloatOp::Add, format, rounding, &[a, t.xor(b, t.signed_min(operation.width))]))
}

pub fn commute(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Add | FloatOp::Mul, ..) = operation.op else { return None };
    super::commute(t, operation)
}

/// Adding minus zero, and multiplying or dividing by one or minus one, change at most the sign and a NaN.
pub fn neutral(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(op @ (FloatOp::Add | FloatOp::Mul | FloatOp::Div), format, Rounding::NearestEven) = operation.op
    else {
        return None;
    };
    let ((a, b), width) = (operation.pair(), operation.width);
    let (constant, sign) = (t.as_const(b)?, Bits::signed_min(width));
    let exponent = |ones| Bits::low_mask(width, ones).shl(format.fraction_bits());
    let result = match op {
        FloatOp::Add => (constant == sign).then_some(a)?,
        _ if constant.and(&sign.not()) == exponent(format.exponent_bits() - 1) => {
            t.xor(a, t.constant(constant.and(&sign)))
        }
        _ => return None,
    };
    let is_nan = t.ugt(t.and(a, t.signed_max(width)), t.constant(exponent(format.exponent_bits())));
    Some(t.ite(is_nan, t.constant(format.nan()), result))
}
