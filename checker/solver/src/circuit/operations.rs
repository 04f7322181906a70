//! The circuit for each operator, and what it costs.

use tv_term::{Bits, FloatOp, Op, Term, Terms};

use super::Circuit;
use super::words::{self, Columns, Word, sext, top, zext};
use crate::sat::Lit;

/// Roughly how many gates a term's own operator needs.
pub fn gate_estimate(terms: &Terms, term: Term) -> u64 {
    let args = terms.children(term);
    let Some(&last) = args.last() else { return 0 };
    let width = u64::from(terms.width(last));
    let significant = |term: Term| u64::from(terms.width(term) - terms.unsigned_range(term).1.leading_zeros()).max(1);
    let steps = args.len() as u64 - 1;
    match terms.op(term) {
        Op::Const | Op::Apply(_) | Op::Not | Op::Concat | Op::Extract(_) | Op::SExt => 0,
        Op::And | Op::Or | Op::Xor => width * steps,
        Op::Ite | Op::Ult | Op::Slt => width,
        Op::Eq => 2 * width,
        Op::Add | Op::SAddOverflows | Op::SSubOverflows => 3 * width * steps,
        Op::Mul => match terms.as_const(args[0]) {
            Some(value) => 3 * width * u64::from(value.abs().count_ones().min(value.xor(&value.shl(1)).count_ones())),
            None => 2 * significant(args[0]) * significant(last) * steps,
        },
        Op::UMulOverflows | Op::SMulOverflows => 2 * width * width,
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => 2 * width * width.min(2 * significant(last)),
        Op::Shl | Op::LShr | Op::AShr | Op::Ctpop | Op::Ctlz | Op::Cttz => width * u64::from(width.ilog2() + 1),
        Op::Float(op, format, _) => {
            let precision = u64::from(format.fraction_bits());
            match op {
                FloatOp::Mul | FloatOp::Div | FloatOp::Sqrt | FloatOp::Fma => {
                    4 * precision * precision + 100 * precision
                }
                FloatOp::Rem => (5 * precision) << format.exponent_bits(),
                _ => 60 * precision.max(width),
            }
        }
        Op::FloatToSigned(_) | Op::FloatToUnsigned(_) => 20 * (width + u64::from(terms.width(term))),
    }
}

impl Circuit {
    pub fn constant(value: &Bits) -> Word {
        words::constant(value)
    }

    /// The circuit for any operator but `Const` and `Apply`.
    pub fn operation(&mut self, op: Op, width: usize, args: &[&[Lit]]) -> Word {
        let (a, b) = (args[0], args[args.len() - 1]);
        let mut reduce = |step: fn(&mut Circuit, &[Lit], &[Lit]) -> Word| {
            args[1..].iter().fold(a.to_vec(), |all, next| step(self, &all, next))
        };
        match op {
            Op::Const | Op::Apply(_) => unreachable!("{op:?} has no circuit"),
            Op::Not => words::not(a),
            Op::And => reduce(|circuit, a, b| circuit.bitwise(Circuit::and, a, b)),
            Op::Or => reduce(|circuit, a, b| circuit.bitwise(Circuit::or, a, b)),
            Op::Xor => reduce(|circuit, a, b| circuit.bitwise(Circuit::xor, a, b)),
            Op::Add => {
                // A constant comes first but is added last, so that offsets from one base share the base's adders.
                let mut summands = args.to_vec();
                summands.rotate_left(usize::from(a.iter().all(|bit| bit.var() == 0)));
                summands[1..].iter().fold(summands[0].to_vec(), |sum, next| self.add(&sum, next))
            }
            Op::Mul => reduce(Circuit::mul),
            Op::Concat => args.iter().rev().flat_map(|part| part.iter().copied()).collect(),
            Op::UDiv => self.divide(a, b).0,
            Op::URem => self.divide(a, b).1,
            Op::SDiv | Op::SRem => {
                let magnitudes = (self.abs(a), self.abs(b));
                let (quotient, remainder) = self.divide(&magnitudes.0, &magnitudes.1);
                let signs_differ = self.xor(top(a), top(b));
                if op == Op::SDiv {
                    self.negate_if(signs_differ, &quotient)
                } else {
                    self.negate_if(top(a), &remainder)
                }
            }
            Op::Shl => self.shift_left(a, b),
            Op::LShr => self.shift_right(a, b, Lit::FALSE).0,
            Op::AShr => self.shift_right(a, b, top(a)).0,
            Op::Eq => vec![self.equal(a, b)],
            Op::Ult => vec![self.less(a, b)],
            Op::Slt => vec![self.signed_less(a, b)],
            Op::Ite => self.select(a[0], args[1], b),
            Op::Extract(low) => a[low as usize..][..width].to_vec(),
            Op::SExt => sext(a, width),
            Op::SAddOverflows => vec![self.sum_overflows(a, b, Lit::FALSE)],
            Op::SSubOverflows => vec![self.sum_overflows(a, &words::not(b), Lit::TRUE)],
            Op::UMulOverflows => {
                let product = self.mul(&zext(a, a.len() + 1), &zext(b, a.len() + 1));
                let long = self.product_is_long(a, b);
                vec![self.or(long, top(&product))]
            }
            Op::SMulOverflows => {
                let product = self.mul(&sext(a, a.len() + 1), &sext(b, a.len() + 1));
                let [a, b] = [a, b].map(|x| self.bitwise(Circuit::xor, &x[..x.len() - 1], &vec![top(x); x.len()]));
                let long = self.product_is_long(&a, &b);
                let sign_lost = self.xor(product[product.len() - 2], top(&product));
                vec![self.or(long, sign_lost)]
            }
            Op::Ctpop => {
                let mut sum = Columns::new(width);
                a.iter().for_each(|&bit| sum.add(&[bit]));
                self.total(sum)
            }
            Op::Ctlz => self.count_until_set(a.iter().rev().copied(), width),
            Op::Cttz => self.count_until_set(a.iter().copied(), width),
            Op::Float(op, format, rounding) => self.float(op, format, rounding, args),
            Op::FloatToSigned(format) => self.float_to_int(format, a, width, true),
            Op::FloatToUnsigned(format) => self.float_to_int(format, a, width, false),
        }
    }

    fn sum_overflows(&mut self, a: &[Lit], b: &[Lit], carry: Lit) -> Lit {
        let sum = self.add_carry(a, b, carry).0;
        let (same_signs, sign_changed) = (!self.xor(top(a), top(b)), self.xor(top(a), top(&sum)));
        self.and(same_signs, sign_changed)
    }
}
