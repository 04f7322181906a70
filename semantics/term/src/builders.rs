//! The operations by name. Each comes down to [`Terms::build`].

use crate::{Args, Bits, FloatFormat, FloatOp, Op, Rounding, Term, Terms};

macro_rules! binary {
    ($($name:ident => $op:ident),* $(,)?) => {$(
        pub fn $name(&self, a: Term, b: Term) -> Term {
            self.build(Op::$op, self.common_width(a, b), &[a, b])
        }
    )*};
}

macro_rules! predicate {
    ($($name:ident => $op:ident),* $(,)?) => {$(
        pub fn $name(&self, a: Term, b: Term) -> Term {
            self.common_width(a, b);
            self.build(Op::$op, 1, &[a, b])
        }
    )*};
}

impl Terms {
    fn common_width(&self, a: Term, b: Term) -> u32 {
        let width = self.width(a);
        assert_eq!(width, self.width(b), "widths differ: {} and {}", self.display(a), self.display(b));
        width
    }

    /// The value truncated to the width.
    pub fn int(&self, width: u32, value: u64) -> Term {
        self.constant(Bits::new(width, value))
    }

    pub fn signed(&self, width: u32, value: i64) -> Term {
        self.constant(Bits::from_i64(width, value))
    }

    pub fn bool(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    pub fn zero(&self, width: u32) -> Term {
        self.int(width, 0)
    }

    pub fn one(&self, width: u32) -> Term {
        self.int(width, 1)
    }

    pub fn ones(&self, width: u32) -> Term {
        self.constant(Bits::ones(width))
    }

    pub fn signed_min(&self, width: u32) -> Term {
        self.constant(Bits::signed_min(width))
    }

    pub fn signed_max(&self, width: u32) -> Term {
        self.constant(Bits::signed_max(width))
    }

    binary! {
        and => And, or => Or, xor => Xor, add => Add, mul => Mul, udiv => UDiv, sdiv => SDiv, urem => URem,
        srem => SRem, shl => Shl, lshr => LShr, ashr => AShr,
    }

    predicate! {
        eq => Eq, ult => Ult, slt => Slt, sadd_overflows => SAddOverflows, ssub_overflows => SSubOverflows,
        umul_overflows => UMulOverflows, smul_overflows => SMulOverflows,
    }

    pub fn not(&self, a: Term) -> Term {
        self.build(Op::Not, self.width(a), &[a])
    }

    pub fn neg(&self, a: Term) -> Term {
        self.mul(self.ones(self.width(a)), a)
    }

    pub fn sub(&self, a: Term, b: Term) -> Term {
        self.add(a, self.neg(b))
    }

    pub fn implies(&self, a: Term, b: Term) -> Term {
        self.or(self.not(a), b)
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        self.connect(Op::And, Term::TRUE, conditions)
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        self.connect(Op::Or, Term::FALSE, conditions)
    }

    fn connect(&self, op: Op, neutral: Term, conditions: impl IntoIterator<Item = Term>) -> Term {
        let args: Args = conditions.into_iter().filter(|&condition| condition != neutral).collect();
        debug_assert!(args.iter().all(|&arg| self.width(arg) == 1));
        match args[..] {
            [] => neutral,
            [only] => only,
            _ => self.build(op, 1, &args),
        }
    }

    pub fn ne(&self, a: Term, b: Term) -> Term {
        self.not(self.eq(a, b))
    }

    pub fn ule(&self, a: Term, b: Term) -> Term {
        self.not(self.ult(b, a))
    }

    pub fn ugt(&self, a: Term, b: Term) -> Term {
        self.ult(b, a)
    }

    pub fn uge(&self, a: Term, b: Term) -> Term {
        self.not(self.ult(a, b))
    }

    pub fn sle(&self, a: Term, b: Term) -> Term {
        self.not(self.slt(b, a))
    }

    pub fn sgt(&self, a: Term, b: Term) -> Term {
        self.slt(b, a)
    }

    pub fn sge(&self, a: Term, b: Term) -> Term {
        self.not(self.slt(a, b))
    }

    pub fn is_zero(&self, a: Term) -> Term {
        self.eq(a, self.zero(self.width(a)))
    }

    pub fn is_negative(&self, a: Term) -> Term {
        self.bit(a, self.width(a) - 1)
    }

    pub fn ite(&self, condition: Term, a: Term, b: Term) -> Term {
        assert_eq!(self.width(condition), 1, "a condition is one bit wide");
        self.build(Op::Ite, self.common_width(a, b), &[condition, a, b])
    }

    pub fn concat(&self, high: Term, low: Term) -> Term {
        self.build(Op::Concat, self.width(high) + self.width(low), &[high, low])
    }

    /// Joins one or more parts, the most significant first.
    pub fn concat_all(&self, parts: &[Term]) -> Term {
        match parts {
            [only] => *only,
            _ => self.build(Op::Concat, parts.iter().map(|&part| self.width(part)).sum(), parts),
        }
    }

    pub fn extract(&self, a: Term, low: u32, width: u32) -> Term {
        let whole = self.width(a);
        assert!(width > 0 && low + width <= whole, "cannot take {width} bits from bit {low} of {whole}");
        if width == whole { a } else { self.build(Op::Extract(low), width, &[a]) }
    }

    pub fn bit(&self, a: Term, index: u32) -> Term {
        self.extract(a, index, 1)
    }

    pub fn zext(&self, a: Term, to: u32) -> Term {
        let from = self.width(a);
        assert!(from <= to, "cannot extend {from} bits to {to}");
        if from == to { a } else { self.concat(self.zero(to - from), a) }
    }

    pub fn sext(&self, a: Term, to: u32) -> Term {
        let from = self.width(a);
        assert!(from <= to, "cannot extend {from} bits to {to}");
        if from == to { a } else { self.build(Op::SExt, to, &[a]) }
    }

    pub fn trunc(&self, a: Term, to: u32) -> Term {
        self.extract(a, 0, to)
    }

    pub fn zext_or_trunc(&self, a: Term, to: u32) -> Term {
        if to < self.width(a) { self.trunc(a, to) } else { self.zext(a, to) }
    }

    pub fn sext_or_trunc(&self, a: Term, to: u32) -> Term {
        if to < self.width(a) { self.trunc(a, to) } else { self.sext(a, to) }
    }

    pub fn uadd_overflows(&self, a: Term, b: Term) -> Term {
        let (a, b) = if self.is_const(a) || (!self.is_const(b) && a > b) { (b, a) } else { (a, b) };
        self.ult(self.not(b), a)
    }

    pub fn usub_overflows(&self, a: Term, b: Term) -> Term {
        self.ult(a, b)
    }

    pub fn ctpop(&self, a: Term) -> Term {
        self.build(Op::Ctpop, self.width(a), &[a])
    }

    /// The width, for zero.
    pub fn ctlz(&self, a: Term) -> Term {
        self.build(Op::Ctlz, self.width(a), &[a])
    }

    /// The width, for zero.
    pub fn cttz(&self, a: Term) -> Term {
        self.build(Op::Cttz, self.width(a), &[a])
    }

    /// An operation on bit patterns with a result in `format`. A NaN result is always [`FloatFormat::nan`].
    pub fn float(&self, op: FloatOp, format: FloatFormat, rounding: Rounding, args: &[Term]) -> Term {
        self.build(Op::Float(op, format, rounding), format.bits(), args)
    }

    /// Rounds toward zero. NaN and what is out of range give zero.
    pub fn float_to_int(&self, format: FloatFormat, a: Term, width: u32, signed: bool) -> Term {
        self.build(if signed { Op::FloatToSigned(format) } else { Op::FloatToUnsigned(format) }, width, &[a])
    }
}
