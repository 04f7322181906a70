//! Floating-point operations on well-defined operands, in the default environment.
//!
//! The sign and payload of a NaN, the sign of a zero under `nsz`, and whether `fmuladd` fuses are choices. The flags
//! that only permit rewrites change nothing. Elementary functions are the host's, in `double`.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, Flags, FloatPredicate, FloatType};

use super::Env;
use super::integer::{Int, Number, Sign, all_ones, limits};
use crate::outcome::{Step, Stop};

#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatOp {
    Binary(BinaryOp),
    Compare(FloatPredicate),
    Negate,
    Abs,
    CopySign,
    Canonicalize,
    Convert(FloatType),
    FromInt(Sign),
    /// After this rounding; and whether it saturates.
    ToInt(Sign, Round, bool),
    Integral(Round),
    Fma,
    MulAdd,
    /// The lesser or the greater.
    Extreme(Ordering, NanRule),
    Scale,
    PowerOfInt,
    /// The two results of `frexp`.
    Mantissa,
    Exponent,
    /// The first result of `modf`.
    Fraction,
    IsClass,
    Host(fn(f64, f64) -> f64),
}

/// What a minimum or maximum makes of one NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NanRule {
    Propagate,
    Ignore,
    IgnoreQuiet,
}

/// Runs `$body` with `$F` as the type of `$format`.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatType::Half => {
                type $F = Half;
                Some($body)
            }
            FloatType::BFloat => {
                type $F = BFloat;
                Some($body)
            }
            FloatType::Float => {
                type $F = Single;
                Some($body)
            }
            FloatType::Double => {
                type $F = Double;
                Some($body)
            }
            FloatType::X86Fp80 => {
                type $F = X87DoubleExtended;
                Some($body)
            }
            FloatType::Fp128 => {
                type $F = Quad;
                Some($body)
            }
            FloatType::PpcFp128 => None,
        }
    };
}

/// The bit of `llvm.is.fpclass` that a number falls under.
pub(crate) fn class(format: FloatType, bits: u128) -> u32 {
    in_format!(format, F => class_of(F::from_bits(bits))).unwrap_or(0)
}

pub(crate) const NAN: u32 = 0b11;
pub(crate) const INFINITE: u32 = 1 << 2 | 1 << 9;

fn class_of<F: Float>(x: F) -> u32 {
    let magnitude = [x.is_zero(), x.is_denormal(), x.is_finite()].iter().take_while(|is| !**is).count() as u32;
    match x.is_negative() {
        _ if x.is_nan() => 2 - u32::from(x.is_signaling()),
        true => 1 << (5 - magnitude),
        false => 1 << (6 + magnitude),
    }
}

/// The nearest `double`.
pub(crate) fn to_host(format: FloatType, bits: u128) -> Option<f64> {
    in_format!(format, F => f64::from_bits(convert::<F, Double>(F::from_bits(bits)).to_bits() as u64))
}

/// The bits of a number without a sign, and whether it neither overflows nor underflows.
pub(crate) fn parse(format: FloatType, text: &str, is_negated: bool) -> Option<(u128, bool)> {
    in_format!(format, F => {
        let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
        let number = if is_negated { -parsed.value } else { parsed.value };
        (number.to_bits(), !parsed.status.intersects(Status::OVERFLOW | Status::UNDERFLOW))
    })
}

fn convert<A: FloatConvert<B>, B: Float>(x: A) -> B {
    x.convert(&mut false).value
}

/// `format` is that of the first float among the operands and the result. `None` is poison.
pub(crate) fn apply<N: Number>(
    op: FloatOp,
    flags: Flags,
    format: FloatType,
    args: &[Int<N>],
    width: u32,
    env: &mut Env,
) -> Step<Option<N>> {
    let unsupported = || Stop::unsupported("arithmetic on `ppc_fp128`");
    if matches!(op, FloatOp::Convert(FloatType::PpcFp128)) {
        return Err(unsupported());
    }
    in_format!(format, F => compute::<F, N>(op, flags, args, width, env)).ok_or_else(unsupported)
}

/// The common cases on the host's own arithmetic, where there are no flags. `None` leaves it to [`apply`].
#[inline]
pub(crate) fn native(op: FloatOp, format: FloatType, args: [u64; 3], env: &mut Env) -> Option<u64> {
    fn on<T: num_traits::Float>(op: FloatOp, [a, b, c]: [T; 3], env: &mut Env) -> Option<T> {
        let result = match op {
            FloatOp::Binary(BinaryOp::FAdd) => a + b,
            FloatOp::Binary(BinaryOp::FSub) => a - b,
            FloatOp::Binary(BinaryOp::FMul) => a * b,
            FloatOp::Binary(BinaryOp::FDiv) => a / b,
            // Then neither answer is a NaN.
            FloatOp::MulAdd if (a * b + c).is_finite() => {
                if env.choices.flip() {
                    a.mul_add(b, c)
                } else {
                    a * b + c
                }
            }
            _ => return None,
        };
        (!result.is_nan()).then_some(result)
    }
    let ([a, b, c], single) = (args, |bits: u64| f32::from_bits(bits as u32));
    match format {
        FloatType::Float => on(op, [single(a), single(b), single(c)], env).map(|x| x.to_bits().into()),
        FloatType::Double => on(op, [f64::from_bits(a), f64::from_bits(b), f64::from_bits(c)], env).map(f64::to_bits),
        _ => None,
    }
}

fn compute<F, N: Number>(op: FloatOp, flags: Flags, args: &[Int<N>], width: u32, env: &mut Env) -> Option<N>
where
    F: Float + FloatConvert<Double> + FloatConvert<Quad>,
    Double: FloatConvert<F>,
{
    let floats = match op {
        FloatOp::FromInt(_) => 0,
        FloatOp::Scale | FloatOp::PowerOfInt | FloatOp::IsClass => 1,
        _ => args.len(),
    };
    let operand = |arg: &Int<N>| under_flags(F::from_bits(arg.bits.to_u128()?), flags, env);
    let xs: SmallVec<[F; 3]> = args[..floats].iter().map(operand).collect::<Option<_>>()?;
    let x = |index: usize| xs[index.min(xs.len() - 1)];
    let integer = || args[1].s().clamp(-N::from(1 << 20), N::from(1 << 20)).to_i32().unwrap_or(0);
    let bitwise = |result: F, env: &mut Env| N::from_u128(under_flags(result, flags, env)?.to_bits());
    let mut on_host = |function: &dyn Fn(f64, f64) -> f64| -> F {
        if F::BITS > 64 {
            env.inexact.get_or_insert("a function that is computed in `double`");
        }
        let [a, b] = [x(0), x(1)].map(|x| f64::from_bits(convert::<F, Double>(x).to_bits() as u64));
        convert(Double::from_bits(function(a, b).to_bits().into()))
    };
    let result = match op {
        FloatOp::Compare(predicate) => return Some(u64::from(holds(predicate, x(0).partial_cmp(&x(1)))).into()),
        FloatOp::IsClass => return Some(u64::from(class_of(x(0)) & args[1].bits.to_u32()? != 0).into()),
        FloatOp::ToInt(sign, round, saturates) => return to_int(x(0), sign, round, saturates, width),
        FloatOp::Exponent => {
            let mut exponent = 0;
            let _ = x(0).frexp(&mut exponent);
            return Some(N::from_i32(if x(0).is_finite() { exponent } else { 0 })? & all_ones(width));
        }
        FloatOp::Negate => return bitwise(-x(0), env),
        FloatOp::Abs => return bitwise(x(0).abs(), env),
        FloatOp::CopySign => return bitwise(x(0).copy_sign(x(1)), env),
        FloatOp::Convert(to) => {
            let exact: Quad = convert(x(0));
            return in_format!(to, G => finish(convert::<Quad, G>(exact), &xs, flags, env))?;
        }
        FloatOp::FromInt(_) if flags.has(Flags::NNEG) && args[0].s().is_negative() => return None,
        FloatOp::FromInt(sign) => from_int(args[0].read(sign)),
        FloatOp::Binary(BinaryOp::FAdd) => (x(0) + x(1)).value,
        FloatOp::Binary(BinaryOp::FSub) => (x(0) - x(1)).value,
        FloatOp::Binary(BinaryOp::FMul) => (x(0) * x(1)).value,
        FloatOp::Binary(BinaryOp::FDiv) => (x(0) / x(1)).value,
        FloatOp::Binary(_) => x(0).c_fmod(x(1)).value,
        FloatOp::Canonicalize => x(0),
        FloatOp::Integral(round) => integral(x(0), round),
        FloatOp::Host(function) => on_host(&function),
        FloatOp::PowerOfInt => on_host(&|base, _| base.powi(integer())),
        FloatOp::MulAdd if !env.choices.flip() => ((x(0) * x(1)).value + x(2)).value,
        FloatOp::Fma | FloatOp::MulAdd => x(0).mul_add(x(1), x(2)).value,
        FloatOp::Extreme(wanted, rule) => extreme(x(0), x(1), wanted, rule, env),
        FloatOp::Scale => x(0).scalbn(integer()),
        FloatOp::Mantissa => x(0).frexp(&mut 0),
        FloatOp::Fraction if x(0).is_infinite() => F::ZERO.copy_sign(x(0)),
        FloatOp::Fraction => (x(0) - integral(x(0), Round::TowardZero)).value.copy_sign(x(0)),
    };
    finish(result, &xs, flags, env)
}

fn under_flags<F: Float>(x: F, flags: Flags, env: &mut Env) -> Option<F> {
    if flags.has(Flags::NNAN) && x.is_nan() || flags.has(Flags::NINF) && x.is_infinite() {
        return None;
    }
    Some(if flags.has(Flags::NSZ) && x.is_zero() && env.choices.flip() { -x } else { x })
}

/// A NaN is the preferred one, or an operand's, quieted or not; its sign is free.
fn finish<F: Float, G: Float, N: Number>(result: G, operands: &[F], flags: Flags, env: &mut Env) -> Option<N> {
    let mut result = under_flags(result, flags, env)?;
    if result.is_nan() {
        let mut options = vec![G::NAN];
        for nan in operands.iter().filter(|x| x.is_nan()) {
            let payload = nan.to_bits() & ((1 << (F::PRECISION - 2)) - 1);
            let payload =
                payload << G::PRECISION.saturating_sub(F::PRECISION) >> F::PRECISION.saturating_sub(G::PRECISION);
            options.push(G::qnan(Some(payload)));
            options.extend((nan.is_signaling() && payload != 0).then(|| G::snan(Some(payload))));
        }
        result = options[env.choices.choose(options.len() as u64) as usize];
        result = if env.choices.flip() { -result } else { result };
    }
    N::from_u128(result.to_bits())
}

fn holds(predicate: FloatPredicate, order: Option<Ordering>) -> bool {
    use FloatPredicate::*;
    match order {
        None => matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
        Some(Ordering::Less) => matches!(predicate, Olt | Ole | One | Ord | Ult | Ule | Une | True),
        Some(Ordering::Equal) => matches!(predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
        Some(Ordering::Greater) => matches!(predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
    }
}

fn integral<F: Float>(x: F, round: Round) -> F {
    x.round_to_integral(round).value.copy_sign(x)
}

fn extreme<F: Float>(a: F, b: F, wanted: Ordering, rule: NanRule, env: &mut Env) -> F {
    match a.partial_cmp(&b) {
        Some(order) if order.then(b.is_negative().cmp(&a.is_negative())) == wanted => a,
        Some(_) => b,
        None if rule == NanRule::Propagate => F::NAN,
        // Any operation may take a signalling NaN for a quiet one.
        None if rule == NanRule::IgnoreQuiet && (a.is_signaling() || b.is_signaling()) && env.choices.flip() => F::NAN,
        None if a.is_nan() => b,
        None => a,
    }
}

fn from_int<F: Float, N: Number>(number: N) -> F {
    // Only the leading bits and whether any other is set bear on the rounding.
    let (mut leading, mut dropped) = (number.abs(), 0);
    while leading.to_i128().is_none() {
        (leading, dropped) = (leading.clone() >> 1 | leading & N::one(), dropped + 1);
    }
    let magnitude = F::from_i128(leading.to_i128().unwrap_or(0)).value.scalbn(dropped);
    if number.is_negative() { -magnitude } else { magnitude }
}

fn to_int<F: Float, N: Number>(x: F, sign: Sign, round: Round, saturates: bool, width: u32) -> Option<N> {
    let (least, greatest) = limits::<N>(sign, width);
    let whole = integral(x, round);
    let number = if x.is_nan() {
        saturates.then(N::zero)?
    } else if whole.is_infinite() || whole.ilogb() > width as i32 {
        saturates.then(|| if x.is_negative() { least } else { greatest })?
    } else {
        let shift = whole.ilogb().max(120) - 120;
        let leading = whole.scalbn(-shift).to_i128_r(128, Round::TowardZero, &mut false);
        debug_assert!(!leading.status.contains(Status::INVALID_OP));
        let number = N::from_i128(leading.value)? << shift as u32;
        Some(number.clone().clamp(least, greatest)).filter(|clamped| saturates || *clamped == number)?
    };
    Some(number & all_ones(width))
}
