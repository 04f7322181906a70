//! The constants that rewrites treat specially, alone and beside each other.

use fastrand::Rng;
use num_bigint::BigInt;
use tv_parser::ir::{FloatType, Operand, Type, Value};

use super::{chance, pick};

/// What an instruction does with an integer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Any,
    /// It is poison from the width on.
    ShiftAmount,
    /// Zero is undefined.
    Divisor,
}

/// Draws the constants of one function. A fold often wants two to be equal or complementary, so some are.
#[derive(Default)]
pub(super) struct Constants {
    earlier: Vec<i64>,
}

impl Constants {
    pub fn beside(earlier: Vec<i64>) -> Constants {
        Constants { earlier }
    }

    /// A constant of any first-class type. Most vectors are splats, and a few have a lane that is poison or undef.
    pub fn draw(&mut self, rng: &mut Rng, ty: &Type, role: Role) -> Operand {
        let value = match ty {
            &Type::Int(bits @ 65..) if role != Role::ShiftAmount && chance(rng, 40) => {
                Value::wrapped(bits, &(BigInt::from(edge_constant(rng, 64)) << rng.u32(..=bits - 64)))
            }
            &Type::Int(bits) => return Operand::int(ty.clone(), self.integer(rng, bits, role)),
            &Type::Float(format) => edge_float(rng, format).map_or(Value::Zero, Value::Bits),
            Type::Ptr(_) => Value::Null,
            Type::Vector(vector) if !vector.scalable => {
                let (first, is_splat) = (self.draw(rng, &vector.element, role), chance(rng, 65));
                let mut lanes = vec![first; vector.len as usize];
                if !is_splat {
                    lanes[1..].fill_with(|| self.draw(rng, &vector.element, role));
                }
                if role != Role::Divisor && chance(rng, 12) {
                    lanes[rng.u32(..vector.len) as usize].value = pick(rng, &[Value::Poison, Value::Undef]);
                }
                Value::Aggregate(lanes.into())
            }
            _ => Value::Zero,
        };
        Operand { ty: ty.clone(), value }
    }

    pub fn integer(&mut self, rng: &mut Rng, bits: u32, role: Role) -> i64 {
        let width = i64::from(bits);
        let related = (!self.earlier.is_empty() && chance(rng, 40)).then(|| {
            let other = pick(rng, &self.earlier);
            sign_extended(related(rng, other, bits), bits)
        });
        let number = match role {
            Role::Any => related.unwrap_or_else(|| edge_constant(rng, bits)),
            Role::ShiftAmount => related.filter(|amount| (0..width).contains(amount)).unwrap_or_else(|| {
                let any = rng.i64(0..width);
                pick(rng, &[1 % width, width - 1, width / 2, any, any, any])
            }),
            Role::Divisor => Some(related.unwrap_or_else(|| edge_constant(rng, bits))).filter(|&n| n != 0).unwrap_or(3),
        };
        self.earlier.push(number);
        number
    }
}

fn related(rng: &mut Rng, other: i64, bits: u32) -> i64 {
    let (amount, ones) = (other as u32 % bits.min(64), u64::MAX >> (64 - bits.min(64)));
    let kin = [
        !other,
        other.wrapping_neg(),
        other.wrapping_add(1),
        other.wrapping_sub(1),
        i64::from(bits).wrapping_sub(other),
        1 << amount,
        !(-1 << amount),
        -1 << amount,
        (ones >> amount) as i64,
        other.trailing_zeros().into(),
    ];
    if rng.bool() { other } else { pick(rng, &kin) }
}

/// An integer of `bits` bits, sign-extended, of a kind that rewrites treat specially.
pub(super) fn edge_constant(rng: &mut Rng, bits: u32) -> i64 {
    let bits = bits.min(64);
    let power = 1i64 << rng.u32(..bits);
    let signed_min = -1i64 << (bits - 1);
    let (small, any) = (rng.i64(-8..=8), rng.i64(..));
    let masks = [power, power, power.wrapping_sub(1), power.wrapping_neg()];
    let value = match rng.u32(..20) {
        0..7 => pick(rng, &[0, 0, 1, 1, 2, -1, -1]),
        7..12 => pick(rng, &masks),
        12..15 => pick(rng, &[signed_min, signed_min, !signed_min, !signed_min, signed_min + 1, i64::from(bits) - 1]),
        15..18 => small,
        _ => any,
    };
    sign_extended(value, bits)
}

/// Another integer that a pattern which matches `number` is likely to match too.
pub(super) fn alike(rng: &mut Rng, number: i64, bits: u32) -> i64 {
    let bits = bits.min(64);
    let (power, unsigned) = (1i64 << rng.u32(..bits), number as u64 & (u64::MAX >> (64 - bits)));
    let kinds = [
        (unsigned.is_power_of_two(), power),
        (unsigned.wrapping_add(1).is_power_of_two(), power.wrapping_sub(1)),
        (number < 0 && number.unsigned_abs().is_power_of_two(), power.wrapping_neg()),
        (unsigned < bits.into(), rng.u32(..bits).into()),
        (true, rng.i64(..) >> rng.u32(64 - bits..64)),
    ];
    let fitting: Vec<i64> = kinds.into_iter().filter_map(|(fits, other)| fits.then_some(other)).collect();
    let other = if rng.bool() { fitting[0] } else { pick(rng, &fitting) };
    sign_extended(other, bits)
}

pub(super) fn sign_extended(number: i64, bits: u32) -> i64 {
    let spare = 64 - bits.min(64);
    number << spare >> spare
}

/// `number` as an integer or a float, or in each lane. A vector is written out, since LLVM 16 has no `splat`.
pub(super) fn uniform(ty: &Type, number: i64) -> Operand {
    let value = match ty {
        Type::Vector(vector) if !vector.scalable => {
            Value::Aggregate(vec![uniform(&vector.element, number); vector.len as usize].into())
        }
        &Type::Float(format) => narrowed(number as f64, format).map_or(Value::Zero, Value::Bits),
        Type::Ptr(_) => Value::Null,
        _ => return Operand::int(ty.clone(), number),
    };
    Operand { ty: ty.clone(), value }
}

/// The bits of the exponent and of the fraction, for a format of at most 64 bits.
fn fields(format: FloatType) -> Option<(u32, u32)> {
    match format {
        FloatType::Half => Some((5, 10)),
        FloatType::BFloat => Some((8, 7)),
        FloatType::Float => Some((8, 23)),
        FloatType::Double => Some((11, 52)),
        _ => None,
    }
}

/// A float of one format in another. It is rounded towards zero, and its exponent is clamped.
pub(super) fn converted(bits: u64, from: FloatType, to: FloatType) -> Option<u64> {
    let ((old_exponent, old_fraction), (new_exponent, new_fraction)) = (fields(from)?, fields(to)?);
    let (old_top, new_top) = ((1i64 << old_exponent) - 1, (1i64 << new_exponent) - 1);
    let exponent = match (bits >> old_fraction) as i64 & old_top {
        0 => 0,
        top if top == old_top => new_top,
        biased => (biased - old_top / 2 + new_top / 2).clamp(1, new_top - 1),
    };
    let fraction = bits << (64 - old_fraction) >> (64 - new_fraction);
    let sign = bits >> (from.bits() - 1) << (to.bits() - 1);
    Some(sign | (exponent as u64) << new_fraction | fraction)
}

fn narrowed(number: f64, format: FloatType) -> Option<u64> {
    converted(number.to_bits(), FloatType::Double, format)
}

fn edge_float(rng: &mut Rng, format: FloatType) -> Option<u64> {
    let (exponent, fraction) = fields(format)?;
    let infinity = ((1 << exponent) - 1) << fraction;
    let magnitude = match rng.u32(..20) {
        0..6 => 0,
        6..10 => narrowed(1.0, format)?,
        10..15 => narrowed(pick(rng, &[2.0, 2.0, 0.5, 4.0, 3.0, 1.5, 0.1, 10.0, 256.0]), format)?,
        15 | 16 => infinity,
        17 => infinity | 1 << (fraction - 1),
        18 => pick(rng, &[1, 1 << (fraction - 1), 1 << fraction, infinity - 1, infinity - (1 << fraction)]),
        _ => rng.u64(..infinity),
    };
    Some(u64::from(chance(rng, 35)) << (format.bits() - 1) | magnitude)
}
