//! The fields and classes of a float's bits.

use tv_parser::ir::{FloatType, Type};
use tv_term::{Bits, FloatFormat, Term, Terms};

use crate::step::{Result, Unsupported};

/// Whether `bits` is in one of the classes in `mask`, numbered as by `llvm.is.fpclass`.
pub fn in_float_classes(t: &Terms, ty: FloatType, bits: Term, mask: u32) -> Result<Term> {
    Ok(Format::new(t, ty).in_classes(bits, mask))
}

/// A floating-point type, with the terms that its values are built in.
#[derive(Clone, Copy)]
pub struct Format<'t> {
    pub t: &'t Terms,
    pub ty: FloatType,
}

impl<'t> Format<'t> {
    pub fn new(t: &'t Terms, ty: FloatType) -> Self {
        Format { t, ty }
    }

    /// The format of a float, or of the elements of a vector of floats.
    pub fn of(t: &'t Terms, ty: &Type) -> Result<Self> {
        match ty.scalar() {
            Type::Float(ty) => Ok(Format::new(t, *ty)),
            _ => Err(Unsupported("floating-point arithmetic on a value that is no float".into())),
        }
    }

    /// `None` for the two types whose arithmetic is not modelled.
    pub fn ieee(self) -> Option<FloatFormat> {
        match self.ty {
            FloatType::Half => Some(FloatFormat::Half),
            FloatType::BFloat => Some(FloatFormat::BFloat),
            FloatType::Float => Some(FloatFormat::Single),
            FloatType::Double => Some(FloatFormat::Double),
            FloatType::Fp128 => Some(FloatFormat::Quad),
            FloatType::X86Fp80 | FloatType::PpcFp128 => None,
        }
    }

    pub fn width(self) -> u32 {
        self.ty.bits()
    }

    /// A `ppc_fp128` has the class and sign of the `double` in its low bits, so here it has that one's fields.
    pub fn exponent_bits(self) -> u32 {
        match self.ty {
            FloatType::Half => 5,
            FloatType::BFloat | FloatType::Float => 8,
            FloatType::Double | FloatType::PpcFp128 => 11,
            FloatType::X86Fp80 | FloatType::Fp128 => 15,
        }
    }

    /// The bits below the exponent; in an `x86_fp80` they include the integer bit.
    pub fn fraction_bits(self) -> u32 {
        self.sign_position() - self.exponent_bits()
    }

    fn sign_position(self) -> u32 {
        if self.ty == FloatType::PpcFp128 { 63 } else { self.width() - 1 }
    }

    pub fn bias(self) -> u32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn sign(self, x: Term) -> Term {
        self.t.bit(x, self.sign_position())
    }

    /// The exponent and fraction. As unsigned numbers, magnitudes are ordered as the absolute values are.
    pub fn magnitude(self, x: Term) -> Term {
        self.t.trunc(x, self.sign_position())
    }

    pub fn exponent(self, x: Term) -> Term {
        self.t.extract(x, self.fraction_bits(), self.exponent_bits())
    }

    pub fn fraction(self, x: Term) -> Term {
        self.t.trunc(x, self.fraction_bits())
    }

    pub fn with_sign(self, x: Term, sign: Term) -> Term {
        let t = self.t;
        let signed = t.concat(sign, self.magnitude(x));
        if self.ty != FloatType::PpcFp128 {
            return signed;
        }
        let correction_sign = t.xor(t.bit(x, 127), t.xor(sign, self.sign(x)));
        t.concat(t.concat(correction_sign, t.extract(x, 64, 63)), signed)
    }

    pub fn negated(self, x: Term) -> Term {
        self.with_sign(x, self.t.not(self.sign(x)))
    }

    pub fn zero(self, sign: Term) -> Term {
        self.with_sign(self.t.zero(self.width()), sign)
    }

    fn encode(self, biased_exponent: u32, fraction: u128) -> Term {
        let integer_bit = u128::from(self.ty == FloatType::X86Fp80) << 63;
        let bits = u128::from(biased_exponent) << self.fraction_bits() | integer_bit | fraction;
        self.t.constant(Bits::from_big(self.width(), bits.into()))
    }

    /// 2 to the power of `exponent`; infinity if that is too large.
    pub fn power_of_two(self, exponent: u32) -> Term {
        self.encode(self.bias() + exponent.min(self.bias() + 1), 0)
    }

    pub fn one(self) -> Term {
        self.power_of_two(0)
    }

    pub fn infinity(self) -> Term {
        self.power_of_two(u32::MAX)
    }

    fn quiet_position(self) -> u32 {
        self.fraction_bits() - if self.ty == FloatType::X86Fp80 { 2 } else { 1 }
    }

    /// The positive quiet NaN with no payload.
    pub fn preferred_nan(self) -> Term {
        self.encode(2 * self.bias() + 1, 1 << self.quiet_position())
    }

    pub fn is_nan(self, x: Term) -> Term {
        let t = self.t;
        let beyond_infinity = t.ugt(self.magnitude(x), self.magnitude(self.infinity()));
        if self.ty != FloatType::X86Fp80 {
            return beyond_infinity;
        }
        // LLVM reads the encodings that lack their integer bit as NaNs.
        t.or(beyond_infinity, t.not(t.or(t.is_zero(self.exponent(x)), t.bit(x, 63))))
    }

    pub fn is_signaling(self, x: Term) -> Term {
        self.t.and(self.is_nan(x), self.t.not(self.t.bit(x, self.quiet_position())))
    }

    pub fn is_infinite(self, x: Term) -> Term {
        self.t.eq(self.magnitude(x), self.magnitude(self.infinity()))
    }

    pub fn is_zero(self, x: Term) -> Term {
        self.t.is_zero(self.magnitude(x))
    }

    /// Whether `x` is a small multiple of a small power of two, such as 2.5: one of which any product plus a third is exact.
    pub fn is_simple(self, x: Term) -> Term {
        let (t, digits) = (self.t, (self.fraction_bits() / 2).min(11));
        let (least, exponent) = (self.bias() - digits / 3, self.exponent(x));
        let with_digits = |more: u32| {
            let is_whole = t.is_zero(t.trunc(x, self.fraction_bits() - more));
            t.and(t.eq(exponent, t.int(self.exponent_bits(), (least + more).into())), is_whole)
        };
        t.and(t.bool(self.ieee().is_some()), t.any((0..digits).map(with_digits).chain([self.is_zero(x)])))
    }

    pub fn is_subnormal(self, x: Term) -> Term {
        self.t.and(self.t.is_zero(self.exponent(x)), self.t.not(self.is_zero(x)))
    }

    fn is_normal(self, x: Term) -> Term {
        self.t.not(self.t.any([self.t.is_zero(self.exponent(x)), self.is_infinite(x), self.is_nan(x)]))
    }

    pub fn in_classes(self, x: Term, mask: u32) -> Term {
        let t = self.t;
        let has = |bit: u32| t.bool(mask >> bit & 1 == 1);
        let nan = t.and(self.is_nan(x), t.ite(t.bit(x, self.quiet_position()), has(1), has(0)));
        // The negative classes count up from bit 2, and their positive twins down from bit 9.
        let classes = [Self::is_infinite, Self::is_normal, Self::is_subnormal, Self::is_zero];
        (0..).zip(classes).fold(nan, |found, (index, is_in_class)| {
            match t.ite(self.sign(x), has(2 + index), has(9 - index)) {
                Term::FALSE => found,
                wanted => t.or(found, t.and(wanted, is_in_class(self, x))),
            }
        })
    }

    /// Whether `a < b` where neither is a NaN, taking -0 to be less than +0. Only for IEEE formats.
    pub fn precedes(self, a: Term, b: Term) -> Term {
        let t = self.t;
        let (a_size, b_size) = (self.magnitude(a), self.magnitude(b));
        t.ite(
            self.sign(a),
            t.or(t.not(self.sign(b)), t.ult(b_size, a_size)),
            t.and(t.not(self.sign(b)), t.ult(a_size, b_size)),
        )
    }
}
