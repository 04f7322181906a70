//! The arithmetic instructions, `fcmp`, and the minimum and maximum intrinsics.

use tv_parser::ir::{BinaryOp, Flags, FloatPredicate, Release};
use tv_term::{FloatOp, Term};

use super::math::{REWRITES, rewrite_flags};
use super::{Format, Math};
use crate::ops::uninterpreted;
use crate::step::Choice;
use crate::value::Scalar;

pub fn binary<'t>(mut math: Math<'_, 't>, op: BinaryOp, format: Format<'t>, lhs: Scalar, rhs: Scalar) -> Scalar {
    let (op, family) = match op {
        BinaryOp::FAdd => (FloatOp::Add, "sum"),
        BinaryOp::FSub => (FloatOp::Sub, "sum"),
        BinaryOp::FMul => (FloatOp::Mul, "product"),
        BinaryOp::FDiv => (FloatOp::Div, "product"),
        BinaryOp::FRem => (FloatOp::Rem, "remainder"),
        _ => unreachable!("{op:?} is no floating-point operation"),
    };
    let a = math.operand(format, lhs);
    let b = if matches!(op, FloatOp::Div) { math.signed_operand(format, rhs) } else { math.operand(format, rhs) };
    let exact = math.compute(op, format, &[a, b]);
    math.arithmetic = (op != FloatOp::Rem).then_some(op);
    math.result(family, format, exact)
}

/// <https://llvm.org/docs/LangRef.html#fcmp-instruction>
pub fn compare<'t>(
    mut math: Math<'_, 't>,
    predicate: FloatPredicate,
    format: Format<'t>,
    lhs: Scalar,
    rhs: Scalar,
) -> Scalar {
    use FloatPredicate as P;
    let t = math.t;
    let (a, b) = (math.operand(format, lhs), math.operand(format, rhs));
    let ordered = t.not(t.or(format.is_nan(a), format.is_nan(b)));
    // An unordered predicate is the negation of an ordered one, and is built as that.
    let relation = match predicate {
        P::False | P::True => Term::FALSE,
        P::Ord | P::Uno => Term::TRUE,
        P::Oeq | P::Une => equal(&mut math, format, a, b),
        P::One | P::Ueq => t.not(equal(&mut math, format, a, b)),
        P::Olt | P::Uge => less(&mut math, format, a, b),
        P::Oge | P::Ult => t.not(less(&mut math, format, a, b)),
        P::Ogt | P::Ule => less(&mut math, format, b, a),
        P::Ole | P::Ugt => t.not(less(&mut math, format, b, a)),
    };
    let negated = matches!(predicate, P::True | P::Uno | P::Une | P::Ueq | P::Uge | P::Ult | P::Ule | P::Ugt);
    let mut holds = t.xor(t.and(ordered, relation), t.bool(negated));
    // Of the rewrite flags, only `reassoc` has a meaning here.
    for licence in rewrite_flags(Flags(math.flags.0 & Flags::REASSOC.0)) {
        let operands = t.xor(a, b);
        let may_differ = uninterpreted(t, &format!("{licence}.compare"), 1, &[operands]);
        let differs = t.and(may_differ, math.cx.choice(Choice::Other, 1, operands));
        math.cx.approximate(t.or(differs, t.not(t.and(format.is_simple(a), format.is_simple(b)))), REWRITES);
        holds = t.xor(holds, differs);
    }
    math.integer_result(holds)
}

/// Whether `a == b`, where neither is a NaN.
fn equal<'t>(math: &mut Math<'_, 't>, format: Format<'t>, a: Term, b: Term) -> Term {
    let t = math.t;
    if format.ieee().is_none() {
        return t.not(t.or(less(math, format, a, b), less(math, format, b, a)));
    }
    t.or(t.eq(a, b), t.and(format.is_zero(a), format.is_zero(b)))
}

/// Whether `a < b`, where neither is a NaN.
fn less<'t>(math: &mut Math<'_, 't>, format: Format<'t>, a: Term, b: Term) -> Term {
    let t = math.t;
    t.and(precedes(math, format, a, b), t.not(t.and(format.is_zero(a), format.is_zero(b))))
}

fn precedes<'t>(math: &mut Math<'_, 't>, format: Format<'t>, a: Term, b: Term) -> Term {
    match format.ieee() {
        Some(_) => format.precedes(a, b),
        None => math.t.and(math.t.ne(a, b), math.opaque("precedes", format, 1, &[a, b])),
    }
}

/// `minnum`, `minimum`, `minimumnum`, or one of their three twins.
pub fn extremum<'t>(mut math: Math<'_, 't>, name: &str, format: Format<'t>, lhs: Scalar, rhs: Scalar) -> Scalar {
    let t = math.t;
    let (a, b) = (math.operand(format, lhs), math.operand(format, rhs));
    // Unlike any other operation, these keep a sign that both operands have.
    math.frees_zero = Some(t.any([t.xor(format.sign(a), format.sign(b)), format.is_nan(a), format.is_nan(b)]));
    let a_first = precedes(&mut math, format, a, b);
    let of_numbers = if name.starts_with("min") { t.ite(a_first, a, b) } else { t.ite(a_first, b, a) };
    if name.ends_with("mum") {
        let exact = t.ite(t.or(format.is_nan(a), format.is_nan(b)), format.preferred_nan(), of_numbers);
        return math.result("extremum", format, exact);
    }
    let exact = t.ite(format.is_nan(a), b, t.ite(format.is_nan(b), a, of_numbers));
    if name.ends_with("mumnum") {
        return math.result("extremum", format, exact);
    }
    // Up to LLVM 22 the LangRef says both that `minnum` orders the zeros and that it may return either.
    let opposite_zeros = t.all([format.is_zero(a), format.is_zero(b), t.ne(a, b)]);
    if !math.flags.has(Flags::NSZ) && math.cx.release() < Release::LLVM_23 {
        math.cx.approximate(opposite_zeros, "`minnum` or `maxnum` of two zeros");
    }
    if math.flags.has(Flags::NNAN) {
        return math.result("extremum", format, exact);
    }
    // A signaling NaN gives a NaN, unless it is treated as a quiet one, as any operation may do.
    let signals = t.or(format.is_signaling(lhs.bits), format.is_signaling(rhs.bits));
    math.either_result("extremum", format, exact, t.ite(signals, format.preferred_nan(), exact))
}
