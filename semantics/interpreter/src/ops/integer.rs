//! Integer operations on well-defined operands.
//!
//! Each is computed on mathematical integers and then wrapped, or found not to fit, as the LangRef words it. The same
//! text runs on `i128` for widths up to 64 and on `BigInt` beyond.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};
use tv_parser::ir::{BinaryOp, Flags, IntPredicate};

use crate::choices::Choices;
use crate::outcome::{Step, Stop};
use crate::value::{Scalar, Value};

pub(crate) trait Number:
    Clone
    + Ord
    + Signed
    + From<u64>
    + ToPrimitive
    + FromPrimitive
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// The product. In `i128`, that of two large unsigned numbers comes out negative, with the right low bits.
    fn times(self, other: Self) -> Self;
    /// A scalar's bits, and which are undef.
    fn masks(value: &Value) -> (Self, Self);
    fn value(self, undef: Self) -> Value;
}

impl Number for i128 {
    #[inline]
    fn times(self, other: i128) -> i128 {
        self.wrapping_mul(other)
    }

    #[inline]
    fn masks(value: &Value) -> (i128, i128) {
        (value.scalar().bits.into(), value.scalar().undef.into())
    }

    #[inline]
    fn value(self, undef: i128) -> Value {
        Scalar { bits: (self & !undef) as u64, undef: undef as u64, ..Scalar::default() }.into()
    }
}

impl Number for BigInt {
    fn times(self, other: BigInt) -> BigInt {
        self * other
    }

    fn masks(value: &Value) -> (BigInt, BigInt) {
        value.masks()
    }

    fn value(self, undef: BigInt) -> Value {
        Value::from_masks(self, undef)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

/// An operand.
#[derive(Clone)]
pub(crate) struct Int<N> {
    pub bits: N,
    pub width: u32,
}

impl<N: Number> Int<N> {
    #[inline]
    pub fn u(&self) -> N {
        self.bits.clone()
    }

    #[inline]
    pub fn s(&self) -> N {
        if self.bit(self.width - 1) { self.u() - (N::one() << self.width) } else { self.u() }
    }

    #[inline]
    pub fn read(&self, sign: Sign) -> N {
        if sign == Sign::Signed { self.s() } else { self.u() }
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        (self.u() >> index & N::one()).is_one()
    }

    /// As the amount of a shift, unless it is too large for that.
    #[inline]
    fn amount(&self) -> Option<u32> {
        self.bits.to_u32().filter(|&amount| amount < self.width)
    }
}

#[inline]
pub(crate) fn all_ones<N: Number>(width: u32) -> N {
    (N::one() << width) - N::one()
}

/// The least and the greatest number of a type.
#[inline]
pub(crate) fn limits<N: Number>(sign: Sign, width: u32) -> (N, N) {
    match sign {
        Sign::Signed => (-(N::one() << (width - 1)), all_ones(width - 1)),
        Sign::Unsigned => (N::zero(), all_ones(width)),
    }
}

#[inline]
fn fits<N: Number>(number: &N, sign: Sign, width: u32) -> bool {
    let (least, greatest) = limits(sign, width);
    (least..=greatest).contains(number)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IntOp {
    Binary(BinaryOp),
    Compare(IntPredicate),
    /// `trunc`, `zext`, and the casts between pointers and integers.
    Resize,
    SignExtend,
    Overflows(BinaryOp, Sign),
    Saturating(BinaryOp, Sign),
    /// `mul.fix` or `div.fix`, and whether it saturates.
    Fixed(BinaryOp, Sign, bool),
    Min(Sign),
    Max(Sign),
    ThreeWay(Sign),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// Of the order of groups of so many bits.
    Reverse(u32),
    FunnelLeft,
    FunnelRight,
    CarrylessMul,
    /// These are operations of `atomicrmw` only.
    Nand,
    IncrementWrap,
    DecrementWrap,
    SubtractIfAble,
}

/// The result in `width` bits; `None` is poison.
#[inline]
pub(crate) fn apply<N: Number>(
    op: IntOp,
    flags: Flags,
    args: &[Int<N>],
    width: u32,
    choices: &mut Choices,
) -> Step<Option<N>> {
    let (a, b) = (&args[0], &args[args.len().min(2) - 1]);
    let truth = |holds: bool| Some(N::from(holds.into()));
    let result = match op {
        IntOp::Binary(op) => binary(op, flags, a, b)?,
        IntOp::Compare(_) if flags.has(Flags::SAMESIGN) && a.s().is_negative() != b.s().is_negative() => None,
        IntOp::Compare(predicate) => truth(compare(predicate, a, b)),
        IntOp::Resize => {
            let is_poison = flags.has(Flags::NUW) && !fits(&a.u(), Sign::Unsigned, width)
                || flags.has(Flags::NSW) && !fits(&a.s(), Sign::Signed, width)
                || flags.has(Flags::NNEG) && a.s().is_negative();
            (!is_poison).then(|| a.u())
        }
        IntOp::SignExtend => Some(a.s()),
        IntOp::Overflows(op, sign) => truth(exact(op, sign, a, b).is_some_and(|n| !fits(&n, sign, a.width))),
        IntOp::Fixed(op, sign, saturates) => fixed_point(op, sign, saturates, args, choices)?,
        _ => intrinsic(op, args, width),
    };
    Ok(result.map(|number| number & all_ones(width)))
}

/// `add`, `sub`, `mul` or `shl`, without wrapping.
#[inline]
fn exact<N: Number>(op: BinaryOp, sign: Sign, a: &Int<N>, b: &Int<N>) -> Option<N> {
    Some(match op {
        BinaryOp::Add => a.read(sign) + b.read(sign),
        BinaryOp::Sub => a.read(sign) - b.read(sign),
        BinaryOp::Mul => a.read(sign).times(b.read(sign)),
        _ => a.read(sign) << b.amount()?,
    })
}

#[inline]
fn binary<N: Number>(op: BinaryOp, flags: Flags, a: &Int<N>, b: &Int<N>) -> Step<Option<N>> {
    Ok(match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
            let holds = |flag, sign| !flags.has(flag) || exact(op, sign, a, b).is_some_and(|n| fits(&n, sign, a.width));
            exact(op, Sign::Unsigned, a, b)
                .filter(|_| holds(Flags::NUW, Sign::Unsigned) && holds(Flags::NSW, Sign::Signed))
        }
        BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem => {
            let sign = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) { Sign::Signed } else { Sign::Unsigned };
            if b.bits.is_zero() {
                return Err(Stop::undefined("divides by zero"));
            }
            let quotient = a.read(sign) / b.read(sign);
            if !fits(&quotient, sign, a.width) {
                return Err(Stop::undefined("overflows"));
            }
            let remainder = a.read(sign) - quotient.clone() * b.read(sign);
            match op {
                BinaryOp::URem | BinaryOp::SRem => Some(remainder),
                _ => (!flags.has(Flags::EXACT) || remainder.is_zero()).then_some(quotient),
            }
        }
        BinaryOp::LShr | BinaryOp::AShr => (b.amount())
            .filter(|&amount| !flags.has(Flags::EXACT) || (a.u() & all_ones(amount)).is_zero())
            .map(|amount| if op == BinaryOp::AShr { a.s() >> amount } else { a.u() >> amount }),
        BinaryOp::And => Some(a.u() & b.u()),
        BinaryOp::Or => (!flags.has(Flags::DISJOINT) || (a.u() & b.u()).is_zero()).then(|| a.u() | b.u()),
        BinaryOp::Xor => Some(a.u() ^ b.u()),
        _ => return Err(Stop::unsupported(format!("`{}`", op.keyword()))),
    })
}

#[inline]
fn compare<N: Number>(predicate: IntPredicate, a: &Int<N>, b: &Int<N>) -> bool {
    match predicate {
        IntPredicate::Eq => a.bits == b.bits,
        IntPredicate::Ne => a.bits != b.bits,
        IntPredicate::Ugt => a.bits > b.bits,
        IntPredicate::Uge => a.bits >= b.bits,
        IntPredicate::Ult => a.bits < b.bits,
        IntPredicate::Ule => a.bits <= b.bits,
        IntPredicate::Sgt => a.s() > b.s(),
        IntPredicate::Sge => a.s() >= b.s(),
        IntPredicate::Slt => a.s() < b.s(),
        IntPredicate::Sle => a.s() <= b.s(),
    }
}

/// Needs `BigInt`. The direction of rounding is a choice.
fn fixed_point<N: Number>(
    op: BinaryOp,
    sign: Sign,
    saturates: bool,
    args: &[Int<N>],
    choices: &mut Choices,
) -> Step<Option<N>> {
    let (a, b, width) = (args[0].read(sign), args[1].read(sign), args[0].width);
    let unit = N::one() << args[2].bits.to_u32().unwrap_or(0).min(width);
    let (above, below) = if op == BinaryOp::Mul { (a * b, unit) } else { (a * unit, b) };
    if below.is_zero() {
        return Err(Stop::undefined("divides by zero"));
    }
    let mut result = above.clone() / below.clone();
    if !(above.clone() % below.clone()).is_zero() && choices.flip() {
        result = result + above.signum() * below.signum();
    }
    if !saturates && !fits(&result, sign, width) {
        return Err(Stop::undefined("overflows"));
    }
    let (least, greatest) = limits(sign, width);
    Ok(Some(result.clamp(least, greatest)))
}

fn intrinsic<N: Number>(op: IntOp, args: &[Int<N>], width: u32) -> Option<N> {
    let (a, b) = (&args[0], &args[args.len().min(2) - 1]);
    let count = |number: usize| N::from(number as u64);
    let edge_is_poison = args.len() == 2 && !b.bits.is_zero();
    Some(match op {
        IntOp::Saturating(op, sign) => {
            let (least, greatest) = limits(sign, width);
            exact(op, sign, a, b)?.clamp(least, greatest)
        }
        IntOp::Min(sign) => a.read(sign).min(b.read(sign)),
        IntOp::Max(sign) => a.read(sign).max(b.read(sign)),
        IntOp::ThreeWay(sign) => (a.read(sign) - b.read(sign)).signum(),
        IntOp::Abs => Some(a.s().abs()).filter(|number| !edge_is_poison || fits(number, Sign::Signed, width))?,
        IntOp::CountOnes => count((0..width).filter(|&index| a.bit(index)).count()),
        IntOp::LeadingZeros | IntOp::TrailingZeros if edge_is_poison && a.bits.is_zero() => return None,
        IntOp::LeadingZeros => count((0..width).rev().take_while(|&index| !a.bit(index)).count()),
        IntOp::TrailingZeros => count((0..width).take_while(|&index| !a.bit(index)).count()),
        IntOp::Reverse(group) => {
            (0..width / group).fold(N::zero(), |done, index| done << group | a.u() >> (index * group) & all_ones(group))
        }
        IntOp::FunnelLeft | IntOp::FunnelRight => {
            let amount = (args[2].u() % count(width as usize)).to_u32()?;
            let left = if op == IntOp::FunnelLeft { amount } else { width - amount };
            (a.u() & all_ones(width - left)) << left | b.u() >> (width - left)
        }
        IntOp::CarrylessMul => {
            (0..width).filter(|&index| b.bit(index)).fold(N::zero(), |sum, index| sum ^ a.u() << index)
        }
        IntOp::Nand => (a.u() & b.u()) ^ all_ones(width),
        IntOp::IncrementWrap if a.bits >= b.bits => N::zero(),
        IntOp::IncrementWrap => a.u() + N::one(),
        IntOp::DecrementWrap if a.bits.is_zero() || a.bits > b.bits => b.u(),
        IntOp::DecrementWrap => a.u() - N::one(),
        IntOp::SubtractIfAble if a.bits >= b.bits => a.u() - b.u(),
        _ => a.u(),
    })
}
