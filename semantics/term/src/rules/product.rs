//! Products of several terms: a sorted list of factors, with the coefficient outside.

use super::Operation;
use super::linear::Linear;
use crate::{Args, Bits, Op, Term, Terms};

/// A product of this many factors is a factor itself.
const MAX_FACTORS: usize = 6;

pub fn product(t: &Terms, operation: Operation) -> Option<Term> {
    let width = operation.width;
    let mut coefficient = Bits::new(width, 1);
    let mut factors = Args::new();
    for &arg in operation.args {
        if let Some(value) = t.as_const(arg) {
            coefficient = coefficient.mul(&value);
            continue;
        }
        let (own, inner) = t.as_multiple(arg).unwrap_or((Bits::new(width, 1), arg));
        coefficient = coefficient.mul(&own);
        let inner_factors = t.operands_of(Op::Mul, inner);
        factors.extend(if inner_factors.len() < MAX_FACTORS { inner_factors } else { Args::from_slice(&[inner]) });
    }
    factors.sort_unstable();
    let product = match factors.iter().enumerate().find_map(|(at, &factor)| Some((at, t.as_choice(factor)?))) {
        Some((at, choice)) if factors.len() == 2 => {
            let times = |arm| t.mul(t.constant(arm), factors[1 - at]);
            t.ite(choice.condition, times(choice.then), times(choice.otherwise))
        }
        _ => t.finish(Op::Mul, width, &factors),
    };
    let mut sum = Linear::new(width);
    sum.add(t, product, &coefficient);
    Some(sum.build(t))
}
