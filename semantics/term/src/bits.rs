//! Constants of any width: construction and conversion.

use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A bit-vector constant. Up to 128 bits it needs no allocation. Constants of one width are ordered as unsigned.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bits {
    width: u32,
    /// The value, if it needs more than 128 bits.
    big: Option<Arc<BigUint>>,
    /// The low 128 bits.
    pub(crate) low: u128,
}

pub(crate) fn mask(width: u32) -> u128 {
    if width >= 128 { u128::MAX } else { (1 << width) - 1 }
}

impl Bits {
    /// The value truncated to the width.
    pub fn new(width: u32, value: u64) -> Bits {
        Bits::from_u128(width, value.into())
    }

    pub fn from_u128(width: u32, value: u128) -> Bits {
        Bits { width, big: None, low: value & mask(width) }
    }

    pub fn from_bool(value: bool) -> Bits {
        Bits::new(1, value.into())
    }

    pub fn from_i64(width: u32, value: i64) -> Bits {
        if width <= 128 {
            Bits::from_u128(width, i128::from(value) as u128)
        } else {
            Bits::from_signed_big(width, value.into())
        }
    }

    pub fn from_big(width: u32, mut value: BigUint) -> Bits {
        if value.bits() > width.into() {
            value &= (BigUint::one() << width) - 1u8;
        }
        let mut digits = value.iter_u64_digits().map(u128::from);
        let low = digits.next().unwrap_or(0) | digits.next().unwrap_or(0) << 64;
        drop(digits);
        Bits { width, big: (value.bits() > 128).then(|| Arc::new(value)), low }
    }

    pub fn from_signed_big(width: u32, value: BigInt) -> Bits {
        let (sign, magnitude) = value.into_parts();
        let magnitude = Bits::from_big(width, magnitude);
        if sign == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    pub fn zero(width: u32) -> Bits {
        Bits::new(width, 0)
    }

    pub fn ones(width: u32) -> Bits {
        Bits::low_mask(width, width)
    }

    /// The lowest `count` bits set.
    pub fn low_mask(width: u32, count: u32) -> Bits {
        if count <= 128 {
            Bits::from_u128(width, mask(count))
        } else {
            Bits::from_big(width, (BigUint::one() << count) - 1u8)
        }
    }

    pub fn power_of_two(width: u32, exponent: u32) -> Bits {
        Bits::new(width, 1).shl(exponent)
    }

    pub fn signed_min(width: u32) -> Bits {
        Bits::power_of_two(width, width - 1)
    }

    pub fn signed_max(width: u32) -> Bits {
        Bits::low_mask(width, width - 1)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn to_u128(&self) -> Option<u128> {
        self.big.is_none().then_some(self.low)
    }

    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The value read as signed.
    pub fn to_i64(&self) -> Option<i64> {
        if self.width <= 128 {
            let unused = 128 - self.width;
            ((self.low << unused) as i128 >> unused).try_into().ok()
        } else {
            self.to_signed_big().to_i64()
        }
    }

    pub fn to_big(&self) -> BigUint {
        self.big.as_deref().map_or_else(|| self.low.into(), BigUint::clone)
    }

    pub fn to_signed_big(&self) -> BigInt {
        if self.is_negative() { -BigInt::from(self.neg().to_big()) } else { self.to_big().into() }
    }

    pub fn is_zero(&self) -> bool {
        self.low.is_zero() && self.big.is_none()
    }

    pub fn is_one(&self) -> bool {
        self.low == 1 && self.big.is_none()
    }

    pub fn is_ones(&self) -> bool {
        self.low == mask(self.width) && (self.width <= 128 || self.count_ones() == self.width)
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.big {
            Some(big) => big.bit(index.into()),
            None => index < 128 && self.low >> index & 1 == 1,
        }
    }

    pub fn flip(&mut self, index: u32) {
        if self.width <= 128 {
            self.low ^= 1 << index;
        } else {
            *self = self.xor(&Bits::power_of_two(self.width, index));
        }
    }

    pub fn count_ones(&self) -> u32 {
        self.big.as_ref().map_or(self.low.count_ones(), |big| big.count_ones() as u32)
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width - self.big.as_ref().map_or(128 - self.low.leading_zeros(), |big| big.bits() as u32)
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.big {
            Some(big) => big.trailing_zeros().map_or(self.width, |count| count as u32),
            None if self.low == 0 => self.width,
            None => self.low.trailing_zeros(),
        }
    }

    /// The exponent, if this is a power of two.
    pub fn exact_log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }
}

/// Written `WIDTH'HEX`, as in `8'ff`.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}'{:x}", self.width, self.to_big())
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Bits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Bits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Bits, D::Error> {
        let text = String::deserialize(deserializer)?;
        let parsed = text.split_once('\'').and_then(|(width, digits)| {
            let width: u32 = width.parse().ok()?;
            let value = BigUint::parse_bytes(digits.as_bytes(), 16)?;
            (width > 0 && value.bits() <= width.into()).then(|| Bits::from_big(width, value))
        });
        parsed.ok_or_else(|| de::Error::custom(format!("`{text}` is not a constant of the form WIDTH'HEX")))
    }
}
