//! Powers, logarithms and trigonometry. Each is an uninterpreted function, shared by both sides and by the library
//! function of the same name, of which only the symmetry and a few exact values are known.

use tv_term::{FloatOp, Term};

use super::{Format, Math};
use crate::value::Scalar;

/// Whether `name` is one of the functions of one argument.
pub fn is_elementary(name: &str) -> bool {
    is_odd(name)
        || matches!(
            name,
            "cos" | "cosh" | "acos" | "acosh" | "exp" | "exp2" | "exp10" | "expm1" | "log" | "log2" | "log10" | "log1p"
        )
}

fn is_odd(name: &str) -> bool {
    matches!(name, "sin" | "tan" | "asin" | "atan" | "sinh" | "tanh" | "asinh" | "atanh" | "cbrt" | "erf")
}

pub fn unary<'t>(mut math: Math<'_, 't>, name: &str, format: Format<'t>, x: Scalar) -> Scalar {
    let x = math.operand(format, x);
    let exact = evaluate(&mut math, name, format, x);
    math.result(name, format, exact)
}

fn evaluate<'t>(math: &mut Math<'_, 't>, name: &str, format: Format<'t>, x: Term) -> Term {
    let t = math.t;
    let is_even = matches!(name, "cos" | "cosh");
    let argument = if is_even || is_odd(name) { format.with_sign(x, Term::FALSE) } else { x };
    let y = math.opaque(name, format, format.width(), &[argument]);
    if format.ieee().is_none() {
        return if is_odd(name) { t.ite(format.sign(x), format.negated(y), y) } else { y };
    }
    let y = if is_odd(name) {
        t.ite(format.is_zero(x), x, format.with_sign(y, t.xor(format.sign(x), format.sign(y))))
    } else if matches!(name, "expm1" | "log1p") {
        t.ite(format.is_zero(x), x, y)
    } else if is_even || name.starts_with("exp") {
        t.ite(format.is_zero(x), format.one(), y)
    } else {
        t.ite(t.eq(x, format.one()), format.zero(Term::FALSE), y)
    };
    t.ite(format.is_nan(x), format.preferred_nan(), y)
}

pub fn atan2<'t>(mut math: Math<'_, 't>, format: Format<'t>, y: Scalar, x: Scalar) -> Scalar {
    let args = [math.signed_operand(format, y), math.signed_operand(format, x)];
    let exact = math.opaque("atan2", format, format.width(), &args);
    math.result("atan2", format, exact)
}

pub fn pow<'t>(mut math: Math<'_, 't>, format: Format<'t>, base: Scalar, exponent: Scalar) -> Scalar {
    let (x, y) = (math.signed_operand(format, base), math.operand(format, exponent));
    let general = math.opaque("pow", format, format.width(), &[x, y]);
    let (one, two) = (format.one(), format.power_of_two(1));
    let small =
        [(0, format.zero(Term::FALSE)), (0, format.zero(Term::TRUE)), (1, one), (2, two), (-1, format.negated(one))];
    let exact = match small.into_iter().find(|&(_, constant)| constant == y) {
        Some((n, _)) => small_power(&mut math, format, x, n),
        None if x == one => one,
        None if x == two => evaluate(&mut math, "exp2", format, y),
        None => general,
    };
    math.result("product", format, exact)
}

pub fn powi<'t>(mut math: Math<'_, 't>, format: Format<'t>, base: Scalar, exponent: Scalar) -> Scalar {
    let (x, n) = (math.signed_operand(format, base), math.integer_operand(exponent));
    let general = math.opaque("powi", format, format.width(), &[x, n]);
    let exact = match math.t.as_const(n).and_then(|n| n.to_i64()) {
        Some(n @ -1..=2) => small_power(&mut math, format, x, n),
        _ => general,
    };
    math.result("product", format, exact)
}

/// The powers from -1 to 2, which take at most one rounding.
fn small_power<'t>(math: &mut Math<'_, 't>, format: Format<'t>, x: Term, n: i64) -> Term {
    match n {
        0 => format.one(),
        1 => x,
        2 => math.compute(FloatOp::Mul, format, &[x, x]),
        _ => math.compute(FloatOp::Div, format, &[format.one(), x]),
    }
}
