//! The operators that terms are made of, and their meaning on constants.

use crate::{Bits, FloatFormat, FloatOp, Rounding, Symbol, float};

/// The operator at the root of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Op {
    Const,
    /// An uninterpreted function; without arguments, a variable.
    Apply(Symbol),
    Not,
    /// `And`, `Or`, `Xor`, `Add`, `Mul` and `Concat` take two or more operands.
    And,
    Or,
    Xor,
    Add,
    Mul,
    /// The most significant operand comes first.
    Concat,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    Ite,
    /// Takes as many bits as the term is wide, from this bit up.
    Extract(u32),
    SExt,
    SAddOverflows,
    SSubOverflows,
    UMulOverflows,
    SMulOverflows,
    Ctpop,
    Ctlz,
    Cttz,
    Float(FloatOp, FloatFormat, Rounding),
    FloatToSigned(FloatFormat),
    FloatToUnsigned(FloatFormat),
}

impl Op {
    /// The value of this operator on constants, `width` bits wide.
    ///
    /// # Panics
    /// On `Const` and `Apply`, whose values do not follow from their operands.
    pub fn fold(self, width: u32, args: &[Bits]) -> Bits {
        self.fold_by(width, args.len(), |index| &args[index])
    }

    /// As [`Op::fold`], for `count` operands that are fetched by position.
    #[inline]
    pub fn fold_by<'a>(self, width: u32, count: usize, arg: impl Fn(usize) -> &'a Bits) -> Bits {
        let (a, b) = (arg(0), arg(count - 1));
        macro_rules! reduce {
            ($step:path) => {
                (2..count).fold($step(a, arg(1)), |all, index| $step(&all, arg(index)))
            };
        }
        match self {
            Op::Const | Op::Apply(_) => unreachable!("{self:?} has no fixed meaning"),
            Op::Not => a.not(),
            Op::And => reduce!(Bits::and),
            Op::Or => reduce!(Bits::or),
            Op::Xor => reduce!(Bits::xor),
            Op::Add => reduce!(Bits::add),
            Op::Mul => reduce!(Bits::mul),
            Op::Concat => reduce!(Bits::concat),
            Op::UDiv => a.udiv(b),
            Op::SDiv => a.sdiv(b),
            Op::URem => a.urem(b),
            Op::SRem => a.srem(b),
            Op::Shl => a.shl(b.shift_amount()),
            Op::LShr => a.lshr(b.shift_amount()),
            Op::AShr => a.ashr(b.shift_amount()),
            Op::Eq => Bits::from_bool(a == b),
            Op::Ult => Bits::from_bool(a < b),
            Op::Slt => Bits::from_bool(a.slt(b)),
            Op::Ite => arg(if a.is_zero() { 2 } else { 1 }).clone(),
            Op::Extract(low) => a.extract(low, width),
            Op::SExt => a.sext(width),
            Op::SAddOverflows => {
                Bits::from_bool(a.is_negative() == b.is_negative() && a.add(b).is_negative() != a.is_negative())
            }
            Op::SSubOverflows => {
                Bits::from_bool(a.is_negative() != b.is_negative() && a.sub(b).is_negative() != a.is_negative())
            }
            Op::UMulOverflows => Bits::from_bool(a.umul_overflows(b)),
            Op::SMulOverflows => Bits::from_bool(a.smul_overflows(b)),
            Op::Ctpop => Bits::new(width, a.count_ones().into()),
            Op::Ctlz => Bits::new(width, a.leading_zeros().into()),
            Op::Cttz => Bits::new(width, a.trailing_zeros().into()),
            Op::Float(op, format, rounding) => {
                float::fold(op, format, rounding, &[a, arg(1.min(count - 1)), b].map(Bits::clone))
            }
            Op::FloatToSigned(format) => {
                float::truncate(format, a).and_then(|n| float::fit_signed(n, width)).unwrap_or(Bits::zero(width))
            }
            Op::FloatToUnsigned(format) => {
                float::truncate(format, a).and_then(|n| float::fit_unsigned(n, width)).unwrap_or(Bits::zero(width))
            }
        }
    }
}
