//! Conversions between floating-point types, and to and from integers.

use tv_parser::ir::Flags;
use tv_term::{FloatOp, Rounding, Term};

use super::{Format, Math};
use crate::ops::bits::Sign;
use crate::step::{Choice, Step};
use crate::value::Scalar;

/// `fpext` and `fptrunc`.
pub fn convert<'t>(mut math: Math<'_, 't>, from: Format<'t>, to: Format<'t>, x: Scalar) -> Scalar {
    let x = math.operand(from, x);
    let exact = match from.ieee() {
        Some(ieee) => math.compute(FloatOp::Convert(ieee), to, &[x]),
        None => math.opaque(&format!("to.{:?}.{:?}", to.ty, math.rounding), from, to.width(), &[x]),
    };
    math.result("conversion", to, exact)
}

/// `sitofp` and `uitofp`.
pub fn from_integer<'t>(mut math: Math<'_, 't>, sign: Sign, to: Format<'t>, x: Scalar) -> Scalar {
    let x = math.integer_operand(x);
    let exact = math.compute(if sign == Sign::Signed { FloatOp::FromSigned } else { FloatOp::FromUnsigned }, to, &[x]);
    math.certain_result(to, exact)
}

/// `fptosi` and `fptoui`.
pub fn to_integer<'t>(cx: &mut dyn Step<'t>, sign: Sign, from: Format<'t>, width: u32, x: Scalar) -> Scalar {
    let mut math = Math::new(cx, Flags::NONE);
    let x = math.operand(from, x);
    let (bits, fits) = truncated(&mut math, sign, from, width, x);
    let result = math.integer_result(bits);
    result.poison_if(from.t, cx.poison_when(from.t.not(fits), "is given a value that the integer type cannot hold"))
}

/// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
pub fn to_integer_saturating<'t>(
    mut math: Math<'_, 't>,
    sign: Sign,
    from: Format<'t>,
    width: u32,
    x: Scalar,
) -> Scalar {
    let t = math.t;
    let x = math.operand(from, x);
    let (bits, fits) = truncated(&mut math, sign, from, width, x);
    let (least, greatest) = sign.limits(t, width);
    math.integer_result(t.ite(fits, bits, t.ite(from.is_nan(x), t.zero(width), t.ite(from.sign(x), least, greatest))))
}

/// `llvm.lround` and `llvm.lrint`: any integer at all if the right one does not fit.
pub fn to_nearest_integer<'t>(
    mut math: Math<'_, 't>,
    mode: Rounding,
    from: Format<'t>,
    width: u32,
    x: Scalar,
) -> Scalar {
    let x = math.operand(from, x);
    math.rounding = mode;
    let rounded = math.compute(FloatOp::RoundToIntegral, from, &[x]);
    let (mut bits, fits) = truncated(&mut math, Sign::Signed, from, width, rounded);
    if fits != Term::TRUE {
        bits = math.t.ite(fits, bits, math.cx.choice(Choice::Other, width, bits));
    }
    math.integer_result(bits)
}

/// `x` rounded toward zero, and whether that fits in `width` bits.
fn truncated<'t>(math: &mut Math<'_, 't>, sign: Sign, from: Format<'t>, width: u32, x: Term) -> (Term, Term) {
    let t = math.t;
    let signed = sign == Sign::Signed;
    let Some(ieee) = from.ieee() else {
        let name = format!("to.{}{width}", if signed { 's' } else { 'u' });
        return (
            math.opaque(&name, from, width, &[x]),
            t.not(math.opaque(&format!("{name}.overflows"), from, 1, &[x])),
        );
    };
    let value_bits = width - u32::from(signed);
    let above = from.power_of_two(value_bits);
    // The least magnitude that is too large for a negative number: the first float at or past `2^value_bits + 1`.
    let below = if !signed {
        from.one()
    } else if above == from.infinity() {
        above
    } else {
        let step = t.int(from.width(), from.fraction_bits().saturating_sub(value_bits).into());
        t.add(above, t.shl(t.one(from.width()), step))
    };
    let is_under = |limit| t.ult(from.magnitude(x), from.magnitude(limit));
    (t.float_to_int(ieee, x, width, signed), t.ite(from.sign(x), is_under(below), is_under(above)))
}
