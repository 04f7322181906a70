//! IEEE 754 arithmetic on bit patterns, in software, so that results do not depend on the host.
//!
//! Every NaN result is the positive quiet NaN with a zero payload.

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// C's `fmod`.
    Rem,
    Fma,
    Sqrt,
    RoundToIntegral,
    /// From this format.
    Convert(FloatFormat),
    FromSigned,
    FromUnsigned,
}

impl FloatFormat {
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub fn exponent_bits(self) -> u32 {
        match self {
            FloatFormat::Half => 5,
            FloatFormat::BFloat | FloatFormat::Single => 8,
            FloatFormat::Double => 11,
            FloatFormat::Quad => 15,
        }
    }

    /// The stored bits of the significand, without the implicit one.
    pub fn fraction_bits(self) -> u32 {
        match self {
            FloatFormat::Half => 10,
            FloatFormat::BFloat => 7,
            FloatFormat::Single => 23,
            FloatFormat::Double => 52,
            FloatFormat::Quad => 112,
        }
    }

    /// The one NaN that operations return.
    pub fn nan(self) -> Bits {
        Bits::low_mask(self.bits(), self.exponent_bits() + 1).shl(self.fraction_bits() - 1)
    }

    /// The magnitude of a finite number as `significand * 2^exponent`.
    fn decode(self, value: &Bits) -> Option<(BigUint, i32)> {
        let biased = value.extract(self.fraction_bits(), self.exponent_bits());
        if biased.is_ones() {
            return None;
        }
        let significand = Bits::from_bool(!biased.is_zero()).concat(&value.zext(self.fraction_bits()));
        let bias = (1 << (self.exponent_bits() - 1)) - 1;
        Some((significand.to_big(), (biased.low as i32).max(1) - bias - self.fraction_bits() as i32))
    }
}

pub(crate) fn fold(op: FloatOp, format: FloatFormat, rounding: Rounding, args: &[Bits]) -> Bits {
    match format {
        FloatFormat::Half => compute::<Half>(op, format, rounding, args),
        FloatFormat::BFloat => compute::<BFloat>(op, format, rounding, args),
        FloatFormat::Single => compute::<Single>(op, format, rounding, args),
        FloatFormat::Double => compute::<Double>(op, format, rounding, args),
        FloatFormat::Quad => compute::<Quad>(op, format, rounding, args),
    }
}

fn compute<F: Float>(op: FloatOp, format: FloatFormat, rounding: Rounding, args: &[Bits]) -> Bits
where
    Quad: FloatConvert<F>,
{
    let round = match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    };
    let arg = |index: usize| F::from_bits(args[index].low);
    let result = match op {
        FloatOp::Add => arg(0).add_r(arg(1), round).value,
        FloatOp::Sub => arg(0).sub_r(arg(1), round).value,
        FloatOp::Mul => arg(0).mul_r(arg(1), round).value,
        FloatOp::Div => arg(0).div_r(arg(1), round).value,
        FloatOp::Rem => arg(0).c_fmod(arg(1)).value,
        FloatOp::Fma => arg(0).mul_add_r(arg(1), arg(2), round).value,
        FloatOp::Sqrt => sqrt(format, &args[0], round),
        FloatOp::RoundToIntegral => arg(0).round_to_integral(round).value,
        FloatOp::Convert(from) => widen(from, args[0].low).convert_r(round, &mut false).value,
        FloatOp::FromSigned if args[0].is_negative() => -scaled::<F>(args[0].neg().to_big(), 0, -round),
        FloatOp::FromSigned | FloatOp::FromUnsigned => scaled(args[0].to_big(), 0, round),
    };
    if result.is_nan() { format.nan() } else { Bits::from_u128(format.bits(), result.to_bits()) }
}

/// Exact: `Quad` holds every value of every format.
fn widen(format: FloatFormat, bits: u128) -> Quad {
    match format {
        FloatFormat::Half => Half::from_bits(bits).convert(&mut false).value,
        FloatFormat::BFloat => BFloat::from_bits(bits).convert(&mut false).value,
        FloatFormat::Single => Single::from_bits(bits).convert(&mut false).value,
        FloatFormat::Double => Double::from_bits(bits).convert(&mut false).value,
        FloatFormat::Quad => Quad::from_bits(bits),
    }
}

/// Rounds `magnitude * 2^exponent`, which must not be subnormal.
fn scaled<F: Float>(magnitude: BigUint, exponent: i32, round: Round) -> F {
    // Keeping two bits more than the precision, the lower of them sticky, is enough to round correctly.
    let dropped = magnitude.bits().saturating_sub(F::PRECISION as u64 + 2);
    let sticky = magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = Bits::from_big(128, magnitude >> dropped).low | u128::from(sticky);
    F::from_u128_r(kept, round).value.scalbn_r(exponent + dropped.min(1 << 20) as i32, round)
}

fn sqrt<F: Float>(format: FloatFormat, value: &Bits, round: Round) -> F {
    let number = F::from_bits(value.low);
    if number.is_negative() && !number.is_zero() {
        return F::NAN;
    }
    let Some((significand, exponent)) = format.decode(value).filter(|(significand, _)| !significand.is_zero()) else {
        return number;
    };
    let shift = 2 * (F::PRECISION as i32 + 2) + exponent.rem_euclid(2);
    let square = significand << shift;
    let mut root = square.sqrt();
    if &root * &root != square {
        root.set_bit(0, true);
    }
    scaled(root, (exponent - shift) / 2, round)
}

/// The integer part of a finite number.
pub(crate) fn truncate(format: FloatFormat, value: &Bits) -> Option<BigInt> {
    let (significand, exponent) = format.decode(value)?;
    let magnitude = BigInt::from(if exponent < 0 { significand >> -exponent } else { significand << exponent });
    Some(if value.is_negative() { -magnitude } else { magnitude })
}

pub(crate) fn fit_signed(number: BigInt, width: u32) -> Option<Bits> {
    Some(Bits::from_signed_big(width, number.clone())).filter(|bits| bits.to_signed_big() == number)
}

pub(crate) fn fit_unsigned(number: BigInt, width: u32) -> Option<Bits> {
    number.to_biguint().filter(|number| number.bits() <= width.into()).map(|number| Bits::from_big(width, number))
}
