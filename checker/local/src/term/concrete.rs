//! Operations on integers of at most 64 bits.
//!
//! Operations on integers are exact, and fold constants. Those on pointers only guide guesses:
//! a pointer is taken for its address.

use tv_parser::ir::{BinaryOp, CastOp, Flags, IntPredicate};

use super::{Head, Kind, Math};

#[derive(Clone, Copy)]
pub(crate) struct Concrete {
    /// What the result would be without flags.
    pub bits: u64,
    pub is_poison: bool,
}

pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub(crate) fn signed(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

pub(crate) fn inverse(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Eq => Ne,
        Ne => Eq,
        Ugt => Ule,
        Uge => Ult,
        Ult => Uge,
        Ule => Ugt,
        Sgt => Sle,
        Sge => Slt,
        Slt => Sge,
        Sle => Sgt,
    }
}

/// The result for operands that are not poison. `from` is the width of the last operand, and `to` that of the result.
pub(crate) fn evaluate(head: Head, (from, to): (u32, u32), args: &[u64]) -> Option<Concrete> {
    let has = |flag| head.flags.has(flag);
    let (bits, is_poison) = match (head.kind, args) {
        (Kind::Binary(op), &[a, b]) => binary(op, head.flags, to, a, b)?,
        (Kind::Compare(predicate), &[a, b]) => {
            let (x, y) = (signed(a, from), signed(b, from));
            (compare(predicate, a.cmp(&b), x.cmp(&y)).into(), has(Flags::SAMESIGN) && (x < 0) != (y < 0))
        }
        (Kind::Cast(CastOp::ZExt), &[a]) => (a, has(Flags::NNEG) && signed(a, from) < 0),
        (Kind::Cast(CastOp::SExt), &[a]) => (signed(a, from) as u64, false),
        (Kind::Cast(CastOp::Trunc), &[a]) => {
            (a, has(Flags::NUW) && a > mask(to) || has(Flags::NSW) && signed(a, to) != signed(a, from))
        }
        (Kind::Cast(CastOp::PtrToInt), &[a]) => (a, false),
        (Kind::Within(low, high), &[a]) => (a, a.wrapping_sub(low) & mask(to) >= high.wrapping_sub(low) & mask(to)),
        (Kind::Aligned(align), &[a]) => (a, !a.is_multiple_of(align)),
        (Kind::Select, &[condition, a, b]) => (if condition == 1 { a } else { b }, false),
        (Kind::Offset(stride), &[base, index]) => {
            let bytes = i128::from(signed(index, from)) * i128::from(stride);
            let address = i128::from(base).saturating_add(bytes);
            let is_wide = i64::try_from(bytes).is_err() || u64::try_from(address).is_err();
            let is_null = has(Flags::INBOUNDS) && bytes != 0 && (base == 0 || address == 0);
            (address as u64, has(Flags::NUSW) && is_wide || has(Flags::NUW) && (bytes < 0 || is_wide) || is_null)
        }
        (Kind::Math(math), _) => intrinsic(math, to, args)?,
        _ => return None,
    };
    Some(Concrete { bits: bits & mask(to), is_poison })
}

fn compare(predicate: IntPredicate, unsigned: std::cmp::Ordering, signed: std::cmp::Ordering) -> bool {
    match predicate {
        IntPredicate::Eq => unsigned.is_eq(),
        IntPredicate::Ult => unsigned.is_lt(),
        IntPredicate::Ule => unsigned.is_le(),
        IntPredicate::Slt => signed.is_lt(),
        IntPredicate::Sle => signed.is_le(),
        other => !compare(inverse(other), unsigned, signed),
    }
}

fn binary(op: BinaryOp, flags: Flags, width: u32, a: u64, b: u64) -> Option<(u64, bool)> {
    let (x, y) = (i128::from(signed(a, width)), i128::from(signed(b, width)));
    let (u, v) = (i128::from(a), i128::from(b));
    let wrapping = |unsigned: Option<i128>, exact: i128| {
        let bits = exact as u64 & mask(width);
        let nuw = flags.has(Flags::NUW) && unsigned != Some(bits.into());
        (bits, nuw || flags.has(Flags::NSW) && exact != signed(bits, width).into())
    };
    let exact = flags.has(Flags::EXACT);
    let overflows = y == -1 && x == -(1 << (width - 1));
    Some(match op {
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr if b >= width.into() => (0, true),
        BinaryOp::UDiv | BinaryOp::URem if b == 0 => (0, true),
        BinaryOp::SDiv | BinaryOp::SRem if b == 0 || overflows => (0, true),
        BinaryOp::Add => wrapping(Some(u + v), x + y),
        BinaryOp::Sub => wrapping(Some(u - v), x - y),
        BinaryOp::Mul => wrapping(u.checked_mul(v), x * y),
        BinaryOp::Shl => wrapping(u.checked_mul(1 << b), x << b),
        BinaryOp::LShr => (a >> b, exact && a >> b << b != a),
        BinaryOp::AShr => ((x >> b) as u64, exact && a >> b << b != a),
        BinaryOp::UDiv => (a / b, exact && !a.is_multiple_of(b)),
        BinaryOp::SDiv => ((x / y) as u64, exact && x % y != 0),
        BinaryOp::URem => (a % b, false),
        BinaryOp::SRem => ((x % y) as u64, false),
        BinaryOp::And => (a & b, false),
        BinaryOp::Or => (a | b, flags.has(Flags::DISJOINT) && a & b != 0),
        BinaryOp::Xor => (a ^ b, false),
        _ => return None,
    })
}

fn intrinsic(math: Math, width: u32, args: &[u64]) -> Option<(u64, bool)> {
    let by_sign = |&bits: &u64| signed(bits, width);
    let bits = match (math, args) {
        (Math::UMin, &[a, b]) => a.min(b),
        (Math::UMax, &[a, b]) => a.max(b),
        (Math::SMin, &[a, b]) => std::cmp::min_by_key(a, b, by_sign),
        (Math::SMax, &[a, b]) => std::cmp::max_by_key(a, b, by_sign),
        (Math::Abs, &[a, strict]) => return Some((by_sign(&a).unsigned_abs(), strict == 1 && a == 1 << (width - 1))),
        (Math::UAddSat, &[a, b]) => a.saturating_add(b).min(mask(width)),
        (Math::USubSat, &[a, b]) => a.saturating_sub(b),
        (Math::Fshl, &[a, b, by]) => {
            ((u128::from(a) << width | u128::from(b)) << (by % u64::from(width)) >> width) as u64
        }
        (Math::Ctpop, &[a]) => a.count_ones().into(),
        (Math::Bswap, &[a]) => a.swap_bytes() >> (64 - width),
        _ => return None,
    };
    Some((bits, false))
}
