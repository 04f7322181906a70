//! The values of integer and floating-point literals.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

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
