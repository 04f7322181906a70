//! Short formulas over a fold's constants, found by enumeration and written as IR.

use itertools::Itertools;
use tv_parser::Builder;
use tv_parser::ir::{BinaryOp, CastOp, Flags, Operand, Type};

use crate::fuzz::constants::sign_extended;

const OPERATORS: [BinaryOp; 10] = {
    use BinaryOp::*;
    [Add, Sub, Xor, And, Or, Shl, LShr, AShr, Mul, UDiv]
};

/// One constant of a fold: its width, and its bits in each instance of the fold.
#[derive(Clone)]
pub(super) struct Column {
    pub width: u32,
    pub values: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Formula {
    Number(i64),
    /// The Nth constant, widened by this cast if it is too narrow.
    Constant(usize, CastOp),
    TrailingZeros(Box<Formula>),
    Binary(BinaryOp, Box<[Formula; 2]>),
}

fn wrapped(bits: u64, width: u32) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

/// `None` where the operation gives poison or is undefined.
fn apply(op: BinaryOp, a: u64, b: u64, width: u32) -> Option<u64> {
    let amount = (b < width.into()).then_some(b);
    let bits = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Xor => a ^ b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Shl => a << amount?,
        BinaryOp::LShr => a >> amount?,
        BinaryOp::AShr => (sign_extended(a as i64, width) >> amount?) as u64,
        _ => a.checked_div(b)?,
    };
    Some(wrapped(bits, width))
}

impl Formula {
    pub fn binary(op: BinaryOp, lhs: Formula, rhs: Formula) -> Formula {
        Formula::Binary(op, Box::new([lhs, rhs]))
    }

    /// The shortest formula of at most `depth` operations, 1 or 2, that gives `wanted` from the `known` constants, and
    /// the width at which it is worked out.
    pub fn explaining(wanted: &Column, known: &[Column], depth: u32) -> Option<(Formula, u32)> {
        let widths = [wanted.width].into_iter().chain(known.iter().map(|column| column.width)).unique();
        (0..=depth).cartesian_product(widths.collect_vec()).find_map(|(depth, width)| {
            let fits = |formula: &Formula| {
                let value = |row| Some(wrapped(formula.value(known, row, width)?, wanted.width));
                wanted.values.iter().enumerate().all(|(row, &bits)| value(row) == Some(bits))
            };
            let casts = |column: &Column| &[CastOp::ZExt, CastOp::SExt][..1 + usize::from(column.width < width)];
            let constants = known
                .iter()
                .enumerate()
                .flat_map(|(nth, it)| casts(it).iter().map(move |&cast| Formula::Constant(nth, cast)));
            let leaves = constants.chain([0, 1, -1, width.into()].map(Formula::Number)).collect_vec();
            let found = match depth {
                0 => leaves.into_iter().find(fits),
                1 => leaves.iter().flat_map(|leaf| leaf.extensions(&leaves)).find(fits),
                _ => {
                    let mut inner = leaves.iter().flat_map(|leaf| leaf.extensions(&leaves));
                    inner.find_map(|inner| inner.extensions(&leaves).find(fits))
                }
            };
            Some((found?, width))
        })
    }

    /// Each formula with one operation more.
    fn extensions<'a>(&'a self, leaves: &'a [Formula]) -> impl Iterator<Item = Formula> + 'a {
        let binary = OPERATORS.into_iter().cartesian_product(leaves).flat_map(move |(op, leaf)| {
            let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::Xor | BinaryOp::And | BinaryOp::Or);
            let swapped = (!commutes).then(|| Formula::binary(op, leaf.clone(), self.clone()));
            [Formula::binary(op, self.clone(), leaf.clone())].into_iter().chain(swapped)
        });
        [Formula::TrailingZeros(Box::new(self.clone()))].into_iter().chain(binary)
    }

    pub fn value(&self, known: &[Column], row: usize, width: u32) -> Option<u64> {
        let bits = match self {
            Formula::Number(number) => *number as u64,
            &Formula::Constant(nth, CastOp::SExt) => {
                sign_extended(known[nth].values[row] as i64, known[nth].width) as u64
            }
            &Formula::Constant(nth, _) => known[nth].values[row],
            Formula::TrailingZeros(of) => of.value(known, row, width)?.trailing_zeros().min(width).into(),
            Formula::Binary(op, of) => {
                apply(*op, of[0].value(known, row, width)?, of[1].value(known, row, width)?, width)?
            }
        };
        Some(wrapped(bits, width))
    }

    /// Writes the formula at `width`, with these values for the constants.
    pub fn emit(&self, builder: &mut Builder, constants: &[Operand], width: u32) -> Operand {
        match self {
            Formula::Number(number) => Operand::int(Type::Int(width), *number),
            &Formula::Constant(nth, cast) => resized(builder, constants[nth].clone(), cast, width),
            Formula::TrailingZeros(of) => {
                let args = vec![of.emit(builder, constants, width), Operand::int(Type::Int(1), 0)];
                builder.named("k").call("llvm.cttz", Type::Int(width), args)
            }
            Formula::Binary(op, of) => {
                let [lhs, rhs] = of.each_ref().map(|formula| formula.emit(builder, constants, width));
                builder.named("k").binary(*op, Flags::NONE, lhs, rhs)
            }
        }
    }
}

pub(super) fn resized(builder: &mut Builder, value: Operand, widening: CastOp, width: u32) -> Operand {
    let cast = if matches!(value.ty, Type::Int(bits) if bits > width) { CastOp::Trunc } else { widening };
    builder.named("k").cast(cast, value, Type::Int(width))
}
