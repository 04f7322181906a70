//! Floating point. These hold bit for bit because every NaN result is the same NaN.

use super::Operation;
use crate::{FloatOp, Op, Term, Terms};

pub fn subtraction(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Sub, format, rounding) = operation.op else { return None };
    let (a, b) = operation.pair();
    Some(t.float(FloatOp::Add, format, rounding, &[a, t.xor(b, t.signed_min(operation.width))]))
}

pub fn commute(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Add | FloatOp::Mul, ..) = operation.op else { return None };
    super::commute(t, operation)
}
