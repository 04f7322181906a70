//! Seeded random values and terms, for finding models and for testing.

use fastrand::Rng;

use crate::{Bias, Bits, FloatFormat, Op, Term, Terms};

/// A number below `count`. Unlike `Rng::usize` it is the same where pointers have 32 bits, so the page finds the same models.
pub fn index(rng: &mut Rng, count: usize) -> usize {
    rng.u64(..count as u64) as usize
}

pub fn uniform(rng: &mut Rng, width: u32) -> Bits {
    let mut value = Bits::from_u128(width, rng.u128(..));
    for at in (128..width).step_by(128) {
        value = value.or(&Bits::from_u128(width, rng.u128(..)).shl(at));
    }
    value
}

/// A value that is likely to sit on some boundary.
pub fn edge(rng: &mut Rng, width: u32) -> Bits {
    let near = |rng: &mut Rng, value: Bits| value.add(&Bits::from_i64(width, rng.i64(-1..=1)));
    match rng.u8(..16) {
        0 | 1 => Bits::zero(width),
        2 => Bits::new(width, 1),
        3 => Bits::ones(width),
        4 => Bits::signed_min(width),
        5 => Bits::signed_max(width),
        6 | 7 => Bits::from_i64(width, rng.i64(-4..10)),
        8 => Bits::new(width, rng.u64(..=u64::from(width))),
        9 | 10 => {
            let power = Bits::power_of_two(width, rng.u32(..width));
            near(rng, power)
        }
        11 => Bits::power_of_two(width, rng.u32(..width)).neg(),
        12 => Bits::low_mask(width, rng.u32(..=width)).shl(rng.u32(..width)),
        13 => uniform(rng, width).ashr(rng.u32(..width)),
        _ => uniform(rng, width),
    }
}

/// A zero, an infinity, a NaN, or a number at the end of a range or near one.
pub fn float_edge(rng: &mut Rng, format: FloatFormat) -> Bits {
    let (exponent_bits, fraction_bits) = (format.exponent_bits(), format.fraction_bits());
    let bias = Bits::signed_max(exponent_bits);
    let exponent = match rng.u8(..8) {
        0 | 1 => Bits::zero(exponent_bits),
        2 => Bits::ones(exponent_bits),
        3 => edge(rng, exponent_bits),
        4 => bias.add(&Bits::new(exponent_bits, rng.u64(..66))),
        _ => bias.add(&Bits::from_i64(exponent_bits, rng.i64(-2..3))),
    };
    let fraction = if rng.u8(..3) == 0 { Bits::zero(fraction_bits) } else { edge(rng, fraction_bits) };
    Bits::from_bool(rng.bool()).concat(&exponent).concat(&fraction)
}

/// Builds random integer terms over a few variables, sharing subterms often.
pub struct Generator<'t> {
    pub rng: Rng,
    terms: &'t Terms,
    /// The width of most words.
    width: u32,
    made: Vec<Term>,
}

impl<'t> Generator<'t> {
    pub fn new(terms: &'t Terms, width: u32, seed: u64) -> Self {
        Generator { rng: Rng::with_seed(seed), terms, width, made: Vec::new() }
    }

    pub fn term(&mut self, width: u32, depth: u32) -> Term {
        if self.rng.u8(..3) == 0 {
            let earlier: Vec<_> = self.made.iter().filter(|&&term| self.terms.width(term) == width).collect();
            if let Some(&term) = self.rng.choice(earlier) {
                return term;
            }
        }
        let term = match (depth, width) {
            (0, _) => self.leaf(width),
            (_, 1) if self.rng.u8(..8) > 0 => self.condition(depth - 1),
            _ => self.word(width, depth - 1),
        };
        self.made.push(term);
        term
    }

    fn leaf(&mut self, width: u32) -> Term {
        if width > 1 && self.rng.u8(..3) == 0 {
            return self.terms.constant(edge(&mut self.rng, width));
        }
        self.terms.var(&format!("v{}.{width}", self.rng.u8(..3)), width, Bias::Edge, 0)
    }

    fn operand(&mut self, width: u32, depth: u32) -> Term {
        let depth = if self.rng.u8(..3) == 0 { 0 } else { depth };
        self.term(width, depth)
    }

    fn condition(&mut self, depth: u32) -> Term {
        use Op::*;
        let ops = [And, And, And, Or, Or, Or, Xor, Eq, Eq, Eq, Ult, Ult, Slt, Slt];
        let rare = [SAddOverflows, SSubOverflows, UMulOverflows, SMulOverflows];
        let op = if self.rng.u8(..8) == 0 { rare[self.rng.usize(..4)] } else { ops[self.rng.usize(..ops.len())] };
        let width = if matches!(op, And | Or | Xor) { 1 } else { self.width };
        let condition = self.terms.build(op, 1, &[self.term(width, depth), self.operand(width, depth)]);
        if self.rng.u8(..3) == 0 { self.terms.not(condition) } else { condition }
    }

    fn word(&mut self, width: u32, depth: u32) -> Term {
        use Op::*;
        let t = self.terms;
        let part = if self.rng.bool() { width.div_ceil(2) } else { self.rng.u32(1..=width) };
        match self.rng.u8(..20) {
            0 => t.not(self.term(width, depth)),
            1 => t.sub(self.operand(width, depth), self.term(width, depth)),
            2 | 3 => t.ite(self.term(1, depth), self.operand(width, depth), self.operand(width, depth)),
            4 => t.zext(self.term(part, depth), width),
            5 => t.sext(self.term(part, depth), width),
            6 if part < width => t.concat(self.operand(width - part, depth), self.operand(part, depth)),
            6 | 7 => {
                let whole = if width < self.width { self.width } else { 2 * self.width.max(width.div_ceil(2)) };
                let low = if self.rng.bool() { 0 } else { self.rng.u32(..=whole - width) };
                t.extract(self.term(whole, depth), low, width)
            }
            8 if part < width => {
                let whole = self.term(width, depth);
                t.concat(t.extract(whole, part, width - part), t.trunc(whole, part))
            }
            8..=10 => {
                let op = [Shl, LShr, AShr][self.rng.usize(..3)];
                t.build(op, width, &[self.term(width, depth), t.int(width, self.rng.u64(..=u64::from(width)))])
            }
            11 => {
                let op = [UDiv, SDiv, URem, SRem, Shl, LShr, AShr][self.rng.usize(..7)];
                t.build(op, width, &[self.term(width, depth), self.operand(width, depth)])
            }
            12 if self.rng.bool() => {
                t.build([Ctpop, Ctlz, Cttz][self.rng.usize(..3)], width, &[self.term(width, depth)])
            }
            12 => t.apply(t.symbol(&format!("f.{width}"), width, Bias::Edge, 0), &[self.term(self.width, depth)]),
            _ => {
                let op = [Add, Add, Mul, And, Or, Xor][self.rng.usize(..6)];
                t.build(op, width, &[self.term(width, depth), self.operand(width, depth)])
            }
        }
    }
}
