//! The values of integer and floating-point literals.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ir::{FloatType, Value};
use crate::limits;

/// A decimal, `u0x` or `s0x` literal, wrapped to `width` bits as LLVM wraps it.
pub(crate) fn integer(text: &str, width: u32) -> Option<Value> {
    if let (Ok(number), 1..=64) = (text.parse::<i64>(), width) {
        return Some(Value::Bits(number as u64 & (u64::MAX >> (64 - width))));
    }
    if text.len() > limits::INTEGER_BITS as usize / 3 {
        return None;
    }
    let number = match text.split_once("0x") {
        Some((sign, digits)) => {
            let number = BigInt::from(BigUint::parse_bytes(digits.as_bytes(), 16)?);
            // The highest bit that is set is the sign.
            if sign == "s" && number.bits() > 0 { &number - (BigInt::from(1) << number.bits()) } else { number }
        }
        None => text.parse().ok()?,
    };
    Some(Value::wrapped(width, &number))
}

/// A hexadecimal floating-point literal, without its `0x`.
pub(super) fn hexadecimal(text: &str, ty: FloatType) -> Option<Value> {
    let word = |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
    let wide = |high: u64, low: u64| Value::WideBits(Arc::new((u128::from(high) << 64 | u128::from(low)).into()));
    match (text.split_at(1), ty) {
        (("H", digits), FloatType::Half) | (("R", digits), FloatType::BFloat) => {
            Some(Value::Bits(u16::from_str_radix(digits, 16).ok()?.into()))
        }
        (("K", digits), FloatType::X86Fp80) => {
            let (high, low) = digits.split_at(digits.len().min(4));
            Some(wide(word(high)?, word(low)?))
        }
        (("L", digits), FloatType::Fp128) | (("M", digits), FloatType::PpcFp128) => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            Some(wide(word(high)?, word(low)?))
        }
        _ => from_double(word(text)?, ty),
    }
}

/// The digits after `f0x`, which are the type's own bits.
pub(super) fn bit_pattern(digits: &str, ty: FloatType) -> Result<Value, String> {
    let wanted = ty.bits() as usize / 4;
    let is_whole = digits.len() == wanted && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let bits = u128::from_str_radix(digits, 16).ok().filter(|_| is_whole);
    let bits = bits.ok_or_else(|| format!("the bits of a `{}` are {wanted} hexadecimal digits", ty.keyword()))?;
    Ok(Value::wrapped(ty.bits(), &bits.into()))
}

/// A literal as LLVM 23 reads it: a number, which is rounded to the nearest, an infinity or a NaN.
pub(super) fn rounded(text: &str, ty: FloatType) -> Result<Value, String> {
    let bits = match ty {
        FloatType::Half => rounded_to::<Half>(text),
        FloatType::BFloat => rounded_to::<BFloat>(text),
        FloatType::Float => rounded_to::<Single>(text),
        FloatType::Double => rounded_to::<Double>(text),
        FloatType::X86Fp80 => rounded_to::<X87DoubleExtended>(text),
        FloatType::Fp128 => rounded_to::<Quad>(text),
        FloatType::PpcFp128 if text.contains("nan") => rounded_to::<Double>(text),
        FloatType::PpcFp128 => rounded_to::<DoubleDouble>(text),
    };
    let bits = bits.map_err(|fault| format!("this constant {fault} for a `{}`", ty.keyword()))?;
    Ok(Value::wrapped(ty.bits(), &bits.into()))
}

fn rounded_to<F: Float>(text: &str) -> Result<u128, &'static str> {
    /// More digits than the exact value of any `fp128` has.
    const LONGEST: usize = 20_000;
    let payload = |rest: &str| {
        let bits = u128::from_str_radix(rest.trim_end_matches(')'), 16).ok();
        bits.filter(|bits| bits >> (F::PRECISION - 2) == 0).ok_or("has too wide a payload")
    };
    let magnitude = text.trim_start_matches(['+', '-']);
    let value = match magnitude.split_once("(0x") {
        Some(("nan", rest)) => F::qnan(Some(payload(rest)?)),
        Some((_, rest)) if payload(rest)? == 0 => return Err("needs a payload other than zero"),
        Some((_, rest)) => F::snan(Some(payload(rest)?)),
        None if magnitude == "inf" => F::INFINITY,
        None if magnitude == "qnan" => F::NAN,
        None if magnitude.len() > LONGEST => return Err("is too long"),
        None => match F::from_str_r(magnitude, Round::NearestTiesToEven).map_err(|_| "is malformed")? {
            read if read.value.is_infinite() => return Err("is too large"),
            read if read.value.is_zero() && read.status != Status::OK => return Err("is too small"),
            read => read.value,
        },
    };
    Ok(if text.starts_with('-') { -value } else { value }.to_bits())
}

/// The value of the double `bits` in type `ty`, if that holds it exactly.
pub(super) fn from_double(bits: u64, ty: FloatType) -> Option<Value> {
    let bits = match ty {
        FloatType::Double => bits,
        FloatType::Float => narrow::<Single>(bits)?,
        FloatType::Half => narrow::<Half>(bits)?,
        FloatType::BFloat => narrow::<BFloat>(bits)?,
        FloatType::X86Fp80 | FloatType::Fp128 | FloatType::PpcFp128 => return None,
    };
    Some(Value::Bits(bits))
}

fn narrow<F: Float>(bits: u64) -> Option<u64>
where
    Double: FloatConvert<F>,
{
    if f64::from_bits(bits).is_nan() {
        // A conversion would make a signalling NaN quiet.
        let (fraction, dropped) = (bits & ((1 << 52) - 1), 53 - F::PRECISION as u32);
        let nan = (bits >> 63) << (F::BITS - 1) | F::INFINITY.to_bits() as u64 | fraction >> dropped;
        return (fraction.trailing_zeros() >= dropped).then_some(nan);
    }
    let mut inexact = false;
    let narrowed: F = Double::from_bits(bits.into()).convert(&mut inexact).value;
    (!inexact).then(|| narrowed.to_bits() as u64)
}
