//! What is always true of a term's value: known bits, and an unsigned and a signed range.
//!
//! Facts are worked out once, from those of the operands, and only for terms of at most 64 bits. They may say too
//! little, never too much.

use crate::{Bits, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub zeros: u64,
    pub ones: u64,
    pub umin: u64,
    pub umax: u64,
    pub smin: i64,
    pub smax: i64,
}

fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

impl Facts {
    pub const MAX_WIDTH: u32 = 64;

    pub(crate) fn unknown(width: u32) -> Facts {
        let smax = (mask(width) >> 1) as i64;
        Facts { zeros: 0, ones: 0, umin: 0, umax: mask(width), smin: !smax, smax }
    }

    pub(crate) fn of_constant(value: &Bits) -> Facts {
        let (width, value) = (value.width(), value.low as u64);
        if width > Facts::MAX_WIDTH {
            return Facts::unknown(width);
        }
        let as_signed = signed(value, width);
        Facts { zeros: !value & mask(width), ones: value, umin: value, umax: value, smin: as_signed, smax: as_signed }
    }

    /// The facts of an operation, from the width and facts of each operand.
    pub(crate) fn of(op: Op, width: u32, args: &[(u32, Facts)]) -> Facts {
        let unknown = Facts::unknown(width);
        if width > Facts::MAX_WIDTH || args.is_empty() || args.iter().any(|arg| arg.0 > Facts::MAX_WIDTH) {
            return unknown;
        }
        let all = mask(width);
        let ((from, a), b) = (args[0], args[args.len() - 1].1);
        let reduce = |step: fn(Facts, Facts, u32) -> Facts| args[1..].iter().fold(a, |a, b| step(a, b.1, width));
        let decided = |answer: Option<bool>| answer.map_or(unknown, |bit| Facts::of_constant(&Bits::from_bool(bit)));
        let unsigned = |(low, high): (u128, u128)| fits(low <= mask(from).into(), high <= mask(from).into());
        let facts = match op {
            Op::Not => Facts {
                zeros: a.ones,
                ones: a.zeros,
                umin: !a.umax & all,
                umax: !a.umin & all,
                smin: !a.smax,
                smax: !a.smin,
            },
            Op::And => reduce(Facts::and),
            Op::Or => reduce(Facts::or),
            Op::Xor => reduce(Facts::xor),
            Op::Add => reduce(Facts::add),
            Op::Mul => reduce(Facts::mul),
            Op::Concat => args[1..].iter().fold(a, |high, &(shift, low)| Facts {
                zeros: high.zeros << shift | low.zeros,
                ones: high.ones << shift | low.ones,
                umin: high.umin << shift | low.umin,
                umax: high.umax << shift | low.umax,
                smin: high.smin << shift | low.umin as i64,
                smax: high.smax << shift | low.umax as i64,
            }),
            Op::Extract(low) => {
                let mut facts = Facts { zeros: a.zeros >> low & all, ones: a.ones >> low & all, ..unknown };
                facts.bound((a.umin >> low).into(), (a.umax >> low).into(), width);
                facts.bound((a.smin >> low).into(), (a.smax >> low).into(), width);
                facts
            }
            Op::SExt => {
                let extend = |bits| signed(bits, from) as u64 & all;
                Facts { zeros: extend(a.zeros), ones: extend(a.ones), smin: a.smin, smax: a.smax, ..unknown }
            }
            Op::Ite => {
                let a = args[1].1;
                Facts {
                    zeros: a.zeros & b.zeros,
                    ones: a.ones & b.ones,
                    umin: a.umin.min(b.umin),
                    umax: a.umax.max(b.umax),
                    smin: a.smin.min(b.smin),
                    smax: a.smax.max(b.smax),
                }
            }
            Op::UDiv if b.umin > 0 => Facts { umin: a.umin / b.umax, umax: a.umax / b.umin, ..unknown },
            Op::URem => Facts { umax: if b.umin > 0 { a.umax.min(b.umax - 1) } else { a.umax }, ..unknown },
            Op::SDiv if b.smin > 0 => Facts { smin: a.smin.min(0) / b.smin, smax: a.smax.max(0) / b.smin, ..unknown },
            Op::SRem => {
                let limit = if b.smin > 0 { b.smax - 1 } else { i64::MAX };
                let floor = if b.smin > 0 { -limit } else { i64::MIN };
                Facts { smin: a.smin.clamp(floor, 0), smax: a.smax.clamp(0, limit), ..unknown }
            }
            Op::Shl => {
                let low_zeros = u64::from(a.zeros.trailing_ones()).saturating_add(b.umin).min(64);
                let scaled = (b.umax < 64).then(|| u128::from(a.umax) << b.umax).filter(|&top| top <= all.into());
                let (umin, umax) = scaled.map_or((0, all), |top| (a.umin << b.umin, top as u64));
                Facts { zeros: mask(low_zeros as u32) & all, umin, umax, ..unknown }
            }
            Op::LShr => {
                let shift = |value: u64, by: u64| if by < 64 { value >> by } else { 0 };
                Facts { umin: shift(a.umin, b.umax), umax: shift(a.umax, b.umin), ..unknown }
            }
            Op::AShr => {
                let by = b.umin.min(63);
                Facts { smin: a.smin.min(0) >> by, smax: a.smax.max(-1) >> by, ..unknown }
            }
            Op::Ctpop => Facts { umax: (from - a.zeros.count_ones()).into(), ..unknown },
            Op::Ctlz | Op::Cttz => Facts { umax: (from - u32::from(a.umin > 0)).into(), ..unknown },
            Op::Eq => decided(a.excludes(&b).then_some(false)),
            Op::Ult => decided(either(a.umax < b.umin, a.umin >= b.umax)),
            Op::Slt => decided(either(a.smax < b.smin, a.smin >= b.smax)),
            Op::SAddOverflows => decided(overflows(a.signed_sum(&b), from)),
            Op::SSubOverflows => {
                let range = (i128::from(a.smin) - i128::from(b.smax), i128::from(a.smax) - i128::from(b.smin));
                decided(overflows(range, from))
            }
            Op::SMulOverflows => decided(overflows(a.signed_product(&b), from)),
            Op::UMulOverflows => decided(unsigned(a.unsigned_product(&b)).map(|fits| !fits)),
            _ => unknown,
        };
        facts.tightened(width)
    }

    pub fn as_constant(&self) -> Option<u64> {
        (self.umin == self.umax).then_some(self.umin)
    }

    /// Whether the two values always differ.
    fn excludes(&self, other: &Facts) -> bool {
        (self.zeros & other.ones) | (self.ones & other.zeros) != 0
            || self.umax < other.umin
            || other.umax < self.umin
            || self.smax < other.smin
            || other.smax < self.smin
    }

    fn and(self, other: Facts, width: u32) -> Facts {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones & other.ones);
        Facts { zeros, ones, umax: self.umax.min(other.umax), ..self.common_sign_bits(&other, width) }
    }

    fn or(self, other: Facts, width: u32) -> Facts {
        let (zeros, ones) = (self.zeros & other.zeros, self.ones | other.ones);
        Facts { zeros, ones, umin: self.umin.max(other.umin), ..self.common_sign_bits(&other, width) }
    }

    fn xor(self, other: Facts, width: u32) -> Facts {
        let zeros = self.zeros & other.zeros | self.ones & other.ones;
        let ones = self.zeros & other.ones | self.ones & other.zeros;
        Facts { zeros, ones, ..self.common_sign_bits(&other, width) }
    }

    /// A bitwise operation keeps the copies of the sign bit that both operands have.
    fn common_sign_bits(&self, other: &Facts, width: u32) -> Facts {
        let magnitudes = [self.smin, self.smax, other.smin, other.smax].iter().fold(0, |all, n| all | (n ^ n >> 63));
        let smax = mask(64 - magnitudes.leading_zeros()) as i64;
        Facts { smin: !smax, smax, ..Facts::unknown(width) }
    }

    fn add(self, other: Facts, width: u32) -> Facts {
        // A carry is known where it is the same for the least and the greatest operands.
        let greatest = (!self.zeros).wrapping_add(!other.zeros);
        let least = self.ones.wrapping_add(other.ones);
        let carry_known = !(greatest ^ self.zeros ^ other.zeros) | (least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & carry_known & mask(width);
        let mut facts = Facts { zeros: !least & known, ones: least & known, ..Facts::unknown(width) };
        let sum = |a: u64, b: u64| i128::from(a) + i128::from(b);
        facts.bound(sum(self.umin, other.umin), sum(self.umax, other.umax), width);
        let (low, high) = self.signed_sum(&other);
        facts.bound(low, high, width);
        facts
    }

    fn mul(self, other: Facts, width: u32) -> Facts {
        let low_zeros = mask(self.zeros.trailing_ones() + other.zeros.trailing_ones());
        let known = mask(((self.zeros | self.ones) & (other.zeros | other.ones)).trailing_ones());
        let product = self.ones.wrapping_mul(other.ones);
        let zeros = (low_zeros | !product & known) & mask(width);
        let mut facts = Facts { zeros, ones: product & known & mask(width), ..Facts::unknown(width) };
        let (low, high) = self.unsigned_product(&other);
        if let Ok(high) = high.try_into() {
            facts.bound(low as i128, high, width);
        }
        let (low, high) = self.signed_product(&other);
        facts.bound(low, high, width);
        facts
    }

    fn signed_sum(&self, other: &Facts) -> (i128, i128) {
        (i128::from(self.smin) + i128::from(other.smin), i128::from(self.smax) + i128::from(other.smax))
    }

    fn unsigned_product(&self, other: &Facts) -> (u128, u128) {
        (u128::from(self.umin) * u128::from(other.umin), u128::from(self.umax) * u128::from(other.umax))
    }

    fn signed_product(&self, other: &Facts) -> (i128, i128) {
        let corners =
            [(self.smin, other.smin), (self.smin, other.smax), (self.smax, other.smin), (self.smax, other.smax)];
        let products = corners.map(|(a, b)| i128::from(a) * i128::from(b));
        products.iter().fold((i128::MAX, i128::MIN), |(low, high), &product| (low.min(product), high.max(product)))
    }

    /// Takes in that the value is some integer from `low` to `high`, wrapped to the width.
    fn bound(&mut self, low: i128, high: i128, width: u32) {
        if high.checked_sub(low).is_none_or(|span| span > mask(width).into()) {
            return;
        }
        let (low, high) = (low as u64 & mask(width), high as u64 & mask(width));
        if low <= high {
            (self.umin, self.umax) = (self.umin.max(low), self.umax.min(high));
        }
        let (low, high) = (signed(low, width), signed(high, width));
        if low <= high {
            (self.smin, self.smax) = (self.smin.max(low), self.smax.min(high));
        }
    }

    /// Lets each kind of fact sharpen the others.
    fn tightened(mut self, width: u32) -> Facts {
        let (all, sign) = (mask(width), 1 << (width - 1));
        self.umin = self.umin.max(self.ones);
        self.umax = self.umax.min(!self.zeros & all);
        self.smin = self.smin.max(signed(self.ones | sign & !self.zeros, width));
        self.smax = self.smax.min(signed(!self.zeros & all & !(sign & !self.ones), width));
        self.bound(self.smin.into(), self.smax.into(), width);
        self.bound(self.umin.into(), self.umax.into(), width);
        let common_prefix = !mask(64 - (self.umin ^ self.umax).leading_zeros()) & all;
        self.zeros |= !self.umin & common_prefix;
        self.ones |= self.umin & common_prefix;
        self
    }
}

fn either(always: bool, never: bool) -> Option<bool> {
    (always || never).then_some(always)
}

fn fits(least_fits: bool, greatest_fits: bool) -> Option<bool> {
    either(greatest_fits, !least_fits)
}

fn overflows((low, high): (i128, i128), width: u32) -> Option<bool> {
    let limit = 1i128 << (width - 1);
    either(low >= limit || high < -limit, low >= -limit && high < limit)
}
