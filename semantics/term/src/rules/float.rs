//! Floating point. These hold bit for bit because every NaN result is the same NaN.

use super::Operation;
use crate::{Args, FloatOp, Op, Term, Terms};

pub fn subtraction(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Sub, format, rounding) = operation.op else { return None };
    let (a, b) = operation.pair();
    Some(t.float(FloatOp::Add, format, rounding, &[a, t.xor(b, t.signed_min(operation.width))]))
}

pub fn commute(t: &Terms, operation: Operation) -> Option<Term> {
    let Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, ..) = operation.op else { return None };
    let (a, b) = operation.pair();
    let mut args = Args::from_slice(operation.args);
    args.swap(0, 1);
    ((t.is_const(a), a) > (t.is_const(b), b)).then(|| t.build(operation.op, operation.width, &args))
}
