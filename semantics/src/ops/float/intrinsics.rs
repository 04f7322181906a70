//! The floating-point intrinsics: <https://llvm.org/docs/LangRef.html#standard-c-c-library-intrinsics>.

use tv_parser::ir::{BinaryOp, FloatType, Type};
use tv_term::{FloatOp, Rounding, Term};

use super::math::without_nan_choice;
use super::{Format, Math, arithmetic, constrained, convert, elementary, sign};
use crate::ops::bits::{Sign, total};
use crate::ops::intrinsic::{Entry, Site};
use crate::ops::{element_width, elementwise};
use crate::step::{Choice, Result, Step, Unsupported};
use crate::value::{Scalar, Value};

/// `fmod` of the C library.
pub const REMAINDER: Entry =
    ("F:FF", |cx, site| each(cx, site, |math, f, x| arithmetic::binary(math, BinaryOp::FRem, f, x[0], x[1])));

pub fn lookup(name: &str) -> Option<Entry> {
    Some(match name {
        "fabs" => ("F:F", |cx, site| each(cx, site, |math, f, x| sign::absolute(math.cx, math.flags, f, x[0]))),
        "copysign" => {
            ("F:FF", |cx, site| each(cx, site, |math, f, x| sign::copy_sign(math.cx, math.flags, f, x[0], x[1])))
        }
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
            ("F:FF", |cx, site| each(cx, site, |math, f, x| arithmetic::extremum(math, site.name, f, x[0], x[1])))
        }
        "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint" => {
            ("F:F", |cx, site| each(cx, site, |math, f, x| round(math, site.name, f, x[0])))
        }
        "sqrt" => ("F:F", |cx, site| each(cx, site, |math, f, x| basic(math, FloatOp::Sqrt, f, x))),
        "fma" => ("F:FFF", |cx, site| each(cx, site, |math, f, x| basic(math, FloatOp::Fma, f, x))),
        "fmuladd" => ("F:FFF", |cx, site| each(cx, site, multiply_add)),
        "canonicalize" => ("F:F", |cx, site| each(cx, site, canonicalize)),
        "ldexp" => ("F:FI", |cx, site| each(cx, site, scale)),
        "frexp" => ("FI:F", split_exponent),
        "modf" => ("FF:F", split_integer),
        "is.fpclass" => ("B:Fi", is_class),
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => ("I:F", to_integer),
        "fptrunc.round" => ("G:Fm", truncate_rounding),
        "convert.to.fp16" => ("i:F", to_half),
        "convert.from.fp16" => ("F:i", from_half),
        "pow" => ("F:FF", |cx, site| each(cx, site, |math, f, x| elementary::pow(math, f, x[0], x[1]))),
        "powi" => ("F:Fi", |cx, site| each(cx, site, |math, f, x| elementary::powi(math, f, x[0], x[1]))),
        "atan2" => ("F:FF", |cx, site| each(cx, site, |math, f, x| elementary::atan2(math, f, x[0], x[1]))),
        "sincos" => ("FF:F", sine_and_cosine),
        _ if elementary::is_elementary(name) => {
            ("F:F", |cx, site| each(cx, site, |math, f, x| elementary::unary(math, site.name, f, x[0])))
        }
        _ => return constrained::lookup(name),
    })
}

/// Lifts an operation over the elements of the arguments. It is given the format of the first.
fn each<'t>(
    cx: &mut dyn Step<'t>,
    site: &Site,
    f: impl Fn(Math<'_, 't>, Format<'t>, &[Scalar]) -> Scalar,
) -> Result<Value> {
    let format = Format::of(cx.terms(), site.arg_type(0))?;
    Ok(elementwise(site.args, |x| f(Math::new(cx, site.flags), format, x)))
}

/// `sqrt` or `fma`.
pub fn basic<'t>(mut math: Math<'_, 't>, op: FloatOp, format: Format<'t>, x: &[Scalar]) -> Scalar {
    let args: Vec<Term> = x.iter().map(|&x| math.operand(format, x)).collect();
    if let [a, b, _] = args[..] {
        math.arithmetic = Some(op);
        // A product that underflows keeps its sign, whichever zero is added to it.
        math.frees_zero = Some(math.t.or(format.is_zero(a), format.is_zero(b)));
    }
    let exact = math.compute(op, format, &args);
    math.result(if matches!(op, FloatOp::Fma) { "sum" } else { "root" }, format, exact)
}

/// `rint` and `nearbyint` keep the rounding mode that `math` has.
pub fn round<'t>(mut math: Math<'_, 't>, name: &str, format: Format<'t>, x: Scalar) -> Scalar {
    math.rounding = match name {
        "floor" => Rounding::Down,
        "ceil" => Rounding::Up,
        "trunc" => Rounding::TowardZero,
        "round" => Rounding::NearestAway,
        "roundeven" => Rounding::NearestEven,
        _ => math.rounding,
    };
    let x = math.operand(format, x);
    let exact = math.compute(FloatOp::RoundToIntegral, format, &[x]);
    math.result("rounding", format, exact)
}

pub fn multiply_add<'t>(mut math: Math<'_, 't>, format: Format<'t>, x: &[Scalar]) -> Scalar {
    let [a, b, c] = [x[0], x[1], x[2]].map(|x| math.operand(format, x));
    let product = math.compute(FloatOp::Mul, format, &[a, b]);
    math.doubt_flushing(format, product);
    let t = math.t;
    math.arithmetic = Some(FloatOp::Fma);
    math.frees_zero =
        Some(t.any([format.is_zero(a), format.is_zero(b), t.and(format.is_zero(c), format.sign(product))]));
    let separate = math.compute(FloatOp::Add, format, &[product, c]);
    let fused = math.compute(FloatOp::Fma, format, &[a, b, c]);
    math.either_result("sum", format, separate, fused)
}

fn canonicalize<'t>(mut math: Math<'_, 't>, format: Format<'t>, x: &[Scalar]) -> Scalar {
    math.may_stay_signaling = false;
    let mut x = math.operand(format, x[0]);
    if format.ieee().is_none() {
        x = math.opaque("canonicalize", format, format.width(), &[x]);
    }
    math.result("product", format, x)
}

/// `ldexp`, as an exact product in a wider type that is then rounded once.
fn scale<'t>(mut math: Math<'_, 't>, format: Format<'t>, x: &[Scalar]) -> Scalar {
    let t = math.t;
    let (x, n) = (math.operand(format, x[0]), math.integer_operand(x[1]));
    let wider = match format.ty {
        FloatType::Half => FloatType::Float,
        FloatType::BFloat | FloatType::Float => FloatType::Double,
        _ => FloatType::Fp128,
    };
    let wider = Format::new(t, wider);
    let exact = match (format.ieee(), wider.ieee()) {
        (Some(from), Some(to)) if format.ty != wider.ty => {
            // Beyond this every finite number overflows or vanishes.
            let limit = i64::from(2 * format.bias() + format.fraction_bits() + 2);
            let width = t.width(n).max(32);
            let (n, least, greatest) = (t.sext(n, width), t.signed(width, -limit), t.signed(width, limit));
            let n = t.ite(t.slt(n, least), least, t.ite(t.sgt(n, greatest), greatest, n));
            let exponent = t.trunc(t.add(n, t.int(width, wider.bias().into())), wider.exponent_bits());
            let factor = t.concat(t.zext(exponent, wider.exponent_bits() + 1), t.zero(wider.fraction_bits()));
            let widened = math.compute(FloatOp::Convert(from), wider, &[x]);
            let product = math.compute(FloatOp::Mul, wider, &[widened, factor]);
            math.compute(FloatOp::Convert(to), format, &[product])
        }
        _ => math.opaque("ldexp", format, format.width(), &[x, n]),
    };
    math.result("product", format, exact)
}

/// The fields of a struct of two vectors, from its pairs of elements.
fn two_fields(pairs: Vec<[Scalar; 2]>) -> Value {
    (0..2).flat_map(|field| pairs.iter().map(move |pair| pair[field])).collect()
}

fn split_exponent(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let format = Format::of(t, site.arg_type(0))?;
    let Type::Struct(fields) = site.result_type() else { return Err(site.malformed()) };
    let width = element_width(&fields.fields[1])?;
    Ok(two_fields(elementwise(site.args, |x| {
        let mut math = Math::new(cx, site.flags);
        let x = math.operand(format, x[0]);
        let (fraction, exponent) = match format.ieee() {
            Some(_) => normalised(format, x),
            None => (math.opaque("frexp", format, format.width(), &[x]), math.opaque("frexp", format, 32, &[x])),
        };
        let special = t.or(format.is_nan(x), format.is_infinite(x));
        let mut exponent = t.ite(format.is_zero(x), t.zero(width), t.sext_or_trunc(exponent, width));
        if special != Term::FALSE {
            exponent = t.ite(special, math.cx.choice(Choice::Other, width, exponent), exponent);
        }
        let fraction = t.ite(t.or(special, format.is_zero(x)), x, fraction);
        [math.result("frexp", format, fraction), math.integer_result(exponent)]
    })))
}

/// A finite `x` that is not zero, as a number in `[0.5, 1)` and a 32-bit exponent.
fn normalised(format: Format, x: Term) -> (Term, Term) {
    let t = format.t;
    let (fraction, is_subnormal) = (format.fraction(x), t.is_zero(format.exponent(x)));
    let zeros = t.ctlz(fraction);
    let shifted = t.shl(t.shl(fraction, zeros), t.one(format.fraction_bits()));
    let biased = t.ite(is_subnormal, t.neg(t.zext_or_trunc(zeros, 32)), t.zext(format.exponent(x), 32));
    let half = u64::from(format.bias() - 1);
    let top = t.concat(format.sign(x), t.int(format.exponent_bits(), half));
    (t.concat(top, t.ite(is_subnormal, shifted, fraction)), t.sub(biased, t.int(32, half)))
}

fn split_integer(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let mut fields = each(cx, site, |mut math, format, x| {
        let x = math.operand(format, x[0]);
        math.rounding = Rounding::TowardZero;
        let whole = math.compute(FloatOp::RoundToIntegral, format, &[x]);
        let rest = math.compute(FloatOp::Sub, format, &[x, whole]);
        let rest = math.t.ite(format.is_infinite(x), format.zero(Term::FALSE), rest);
        math.result("modf", format, format.with_sign(rest, format.sign(x)))
    })?;
    fields.extend(each(cx, site, |math, format, x| round(math, "trunc", format, x[0]))?);
    Ok(fields)
}

fn sine_and_cosine(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let mut fields = each(cx, site, |math, format, x| elementary::unary(math, "sin", format, x[0]))?;
    fields.extend(each(cx, site, |math, format, x| elementary::unary(math, "cos", format, x[0]))?);
    Ok(fields)
}

fn is_class(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (format, mask) = (Format::of(cx.terms(), site.arg_type(0))?, site.immediate(1)? as u32);
    let tells_nans_apart = matches!(mask & 3, 1 | 2);
    total(cx, site, |_, x| {
        format.in_classes(if tells_nans_apart { x[0] } else { without_nan_choice(format, x[0]) }, mask)
    })
}

fn to_integer(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let width = element_width(site.result_type())?;
    each(cx, site, |math, format, x| match site.name {
        "fptosi.sat" => convert::to_integer_saturating(math, Sign::Signed, format, width, x[0]),
        "fptoui.sat" => convert::to_integer_saturating(math, Sign::Unsigned, format, width, x[0]),
        "lround" | "llround" => convert::to_nearest_integer(math, Rounding::NearestAway, format, width, x[0]),
        _ => convert::to_nearest_integer(math, Rounding::NearestEven, format, width, x[0]),
    })
}

fn truncate_rounding(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let to = Format::of(cx.terms(), site.result_type())?;
    let rounding = site.strings().find_map(constrained::rounding_mode);
    let rounding = rounding.ok_or_else(|| Unsupported("`llvm.fptrunc.round` with this rounding mode".into()))?;
    each(cx, site, |mut math, from, x| {
        math.rounding = rounding;
        convert::convert(math, from, to, x[0])
    })
}

fn to_half(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (Type::Int(16), Type::Float(_)) = (site.result_type(), site.arg_type(0)) else { return Err(site.malformed()) };
    each(cx, site, |math, from, x| convert::convert(math, from, Format::new(from.t, FloatType::Half), x[0]))
}

fn from_half(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (&Type::Float(to), Type::Int(16)) = (site.result_type(), site.arg_type(0)) else {
        return Err(site.malformed());
    };
    let (from, to) = (Format::new(cx.terms(), FloatType::Half), Format::new(cx.terms(), to));
    Ok(elementwise(site.args, |x| convert::convert(Math::new(cx, site.flags), from, to, x[0])))
}
