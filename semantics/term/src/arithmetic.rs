//! The bit-vector operations of SMT-LIB on constants.

use num_bigint::BigUint;

use crate::Bits;

impl Bits {
    #[inline]
    fn combine(&self, other: &Bits, small: fn(u128, u128) -> u128, big: fn(BigUint, BigUint) -> BigUint) -> Bits {
        debug_assert_eq!(self.width(), other.width());
        if self.width() <= 128 {
            Bits::from_u128(self.width(), small(self.low, other.low))
        } else {
            Bits::from_big(self.width(), big(self.to_big(), other.to_big()))
        }
    }

    pub fn not(&self) -> Bits {
        self.xor(&Bits::ones(self.width()))
    }

    pub fn neg(&self) -> Bits {
        self.not().increment()
    }

    pub fn increment(&self) -> Bits {
        self.add(&Bits::new(self.width(), 1))
    }

    pub fn decrement(&self) -> Bits {
        self.add(&Bits::ones(self.width()))
    }

    pub fn abs(&self) -> Bits {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn and(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Bits) -> Bits {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn add(&self, other: &Bits) -> Bits {
        self.combine(other, u128::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Bits) -> Bits {
        self.add(&other.neg())
    }

    pub fn mul(&self, other: &Bits) -> Bits {
        self.combine(other, u128::wrapping_mul, |a, b| a * b)
    }

    pub fn udiv(&self, other: &Bits) -> Bits {
        if other.is_zero() { Bits::ones(self.width()) } else { self.combine(other, |a, b| a / b, |a, b| a / b) }
    }

    pub fn urem(&self, other: &Bits) -> Bits {
        if other.is_zero() { self.clone() } else { self.combine(other, |a, b| a % b, |a, b| a % b) }
    }

    pub fn sdiv(&self, other: &Bits) -> Bits {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }

    pub fn srem(&self, other: &Bits) -> Bits {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    /// This value as the distance of a shift: at most the width.
    pub fn shift_amount(&self) -> u32 {
        self.to_u64().map_or(self.width(), |amount| amount.min(self.width().into()) as u32)
    }

    pub fn shl(&self, amount: u32) -> Bits {
        match self.width() {
            width if amount >= width => Bits::zero(width),
            width @ ..=128 => Bits::from_u128(width, self.low << amount),
            width => Bits::from_big(width, self.to_big() << amount),
        }
    }

    pub fn lshr(&self, amount: u32) -> Bits {
        self.extract(amount, self.width())
    }

    pub fn ashr(&self, amount: u32) -> Bits {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// `width` bits from bit `low` up. Bits beyond the top read as zero.
    pub fn extract(&self, low: u32, width: u32) -> Bits {
        match self.to_u128() {
            Some(value) => Bits::from_u128(width, value.checked_shr(low).unwrap_or(0)),
            None => Bits::from_big(width, self.to_big() >> low),
        }
    }

    /// Extends with zeros, or truncates.
    pub fn zext(&self, width: u32) -> Bits {
        self.extract(0, width)
    }

    pub fn sext(&self, width: u32) -> Bits {
        if self.is_negative() { self.not().zext(width).not() } else { self.zext(width) }
    }

    pub fn concat(&self, low: &Bits) -> Bits {
        let width = self.width() + low.width();
        self.zext(width).shl(low.width()).or(&low.zext(width))
    }

    pub fn slt(&self, other: &Bits) -> bool {
        if self.is_negative() == other.is_negative() { self < other } else { self.is_negative() }
    }

    pub fn umul_overflows(&self, other: &Bits) -> bool {
        let wide = 2 * self.width();
        self.zext(wide).mul(&other.zext(wide)).leading_zeros() < self.width()
    }

    pub fn smul_overflows(&self, other: &Bits) -> bool {
        let wide = 2 * self.width();
        self.sext(wide).mul(&other.sext(wide)) != self.mul(other).sext(wide)
    }
}
