//! How values are guessed.
//!
//! Real code takes most of its inputs for counts, indices and flags, so it is defined mainly on small numbers, and it
//! changes course at the constants that it names. How small differs between programs, so each input has its own mix.

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{BinaryOp, FloatType, Function, Op, Type};

use super::{Cell, Kind, Space, mask, signed};

const LONG_COUNTS: [u64; 2] = [300, 1_100];
/// So many of the code's numbers, up to this, are tried as counts too.
const NAMED_COUNTS: usize = 4;
const MOST_COUNT: u64 = 10_000;

/// Numbers that the code names.
pub(crate) struct Dictionary(Vec<u64>);

impl Dictionary {
    /// A vector's length, a loop's step and a mask each give a count that enters a wide loop and leaves a remainder.
    pub fn of(functions: [&Function; 2]) -> Dictionary {
        let mut numbers = vec![0, 1, u64::MAX];
        for inst in functions.iter().flat_map(|function| function.insts()) {
            if let Type::Vector(vector) = &inst.ty {
                numbers.extend([1, 2, 4, 8].map(|factor| u64::from(vector.len) * factor + factor / 2));
            }
            let operands = match &inst.op {
                Op::ICmp { lhs, rhs, .. } | Op::Binary { lhs, rhs, .. } => vec![lhs, rhs],
                Op::Switch { cases, .. } => cases.iter().map(|(label, _)| label).collect(),
                _ => continue,
            };
            for operand in operands {
                let (&Type::Int(width @ 2..=64), Some(bits)) = (operand.ty.scalar(), operand.as_uniform_u64()) else {
                    continue;
                };
                let number = signed(bits, width);
                numbers.push(number as u64);
                if let (Op::Binary { op: BinaryOp::Add | BinaryOp::And, .. }, 2..=256) =
                    (&inst.op, number.unsigned_abs())
                {
                    numbers.extend([1, 2].map(|trips| trips * number.unsigned_abs() + 1));
                }
            }
        }
        Dictionary(numbers.into_iter().sorted().dedup().collect())
    }

    /// Counts for long runs: past what eight and ten bits hold, and just past the code's larger numbers.
    pub fn long_counts(&self) -> Vec<u64> {
        let named = self.0.iter().filter(|number| (LONG_COUNTS[0]..=MOST_COUNT).contains(number));
        named.rev().take(NAMED_COUNTS).map(|number| number + 3).chain(LONG_COUNTS).sorted().collect()
    }

    /// One of the numbers, or its neighbour.
    pub fn draw(&self, rng: &mut Rng) -> u64 {
        self.0[rng.u32(..self.0.len() as u32) as usize].wrapping_add([0, 0, 1, u64::MAX][rng.u32(..4) as usize])
    }
}

/// The chances are in 256ths.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    seed: u64,
    /// Most numbers are at most this: in memory and answers, and in arguments.
    most: [u64; 2],
    zero: u8,
    named: u8,
    negative: u8,
    wild: u8,
    null: u8,
    /// Arguments are this count, with this chance.
    count: (u64, u8),
}

impl Style {
    /// Every number is zero, and every pointer is apart from the others.
    pub fn blank() -> Style {
        Style::default()
    }

    pub fn random(rng: &mut Rng) -> Style {
        let most = [pick(rng, [1, 2, 3, 4, 7, 15, 15, 31, 100, 255]), pick(rng, [2, 4, 8, 12, 20, 40, 70])];
        Style {
            seed: rng.u64(..),
            most,
            zero: pick(rng, [0, 0, 0, 32, 96, 200]),
            named: pick(rng, [0, 0, 8, 40]),
            negative: pick(rng, [0, 0, 0, 8, 80]),
            wild: pick(rng, [0, 0, 0, 8, 64]),
            null: pick(rng, [0, 0, 0, 16, 80]),
            count: (0, 0),
        }
    }

    /// Each integer argument is `count` with this chance, and all other numbers are small.
    pub fn counting(seed: u64, count: u64, chance: u8) -> Style {
        Style { seed, most: [15, 7], count: (count, chance), ..Style::default() }
    }

    pub fn reseeded(self, rng: &mut Rng) -> Style {
        Style { seed: rng.u64(..), ..self }
    }

    /// The value of a cell that nothing has chosen.
    pub fn value(&self, cell: Cell, space: &Space, dictionary: &Dictionary) -> u64 {
        let rng = &mut Rng::with_seed(mix(cell.address, self.seed));
        let is_argument = Space::is_argument(cell.address);
        let [zero, named, negative, wild, null, counts, ..] = rng.u64(..).to_le_bytes();
        let number = match () {
            () if cell.kind == Kind::Pointer => return if null < self.null { 0 } else { space.apart(cell.address) },
            () if is_argument && counts < self.count.1 && matches!(cell.kind, Kind::Int(_)) => self.count.0,
            () if zero < self.zero >> if is_argument { 2 } else { 0 } => 0,
            () if wild < self.wild => {
                return (rng.u64(..) & mask(cell.width())) >> (rng.u32(..2) * rng.u32(..cell.width()));
            }
            () if named < self.named => dictionary.draw(rng),
            () if negative < self.negative => rng.u64(..=self.most[0]).wrapping_neg(),
            () => rng.u64(..=self.most[usize::from(is_argument)]),
        };
        cell.holding(number as i64)
    }
}

impl Cell {
    /// The bits that stand for a number in a cell of this kind. Small whole floats make arithmetic exact.
    pub fn holding(&self, number: i64) -> u64 {
        let single = (number as f32).to_bits();
        match self.kind {
            Kind::Float(FloatType::Double) => (number as f64).to_bits(),
            Kind::Float(FloatType::Float) => single.into(),
            Kind::Float(FloatType::BFloat) => (single >> 16).into(),
            Kind::Float(FloatType::Half) if (1..2048).contains(&number.unsigned_abs()) => {
                (single >> 16 & 0x8000 | ((single & 0x7fff_ffff) - (112 << 23)) >> 13).into()
            }
            _ => number as u64 & mask(self.width()),
        }
    }
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, options: [T; N]) -> T {
    options[rng.u32(..N as u32) as usize]
}

/// A hash whose bits all depend on all of the input's, and that is the same on every machine.
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    Rng::with_seed(first ^ Rng::with_seed(second).u64(..)).u64(..)
}
