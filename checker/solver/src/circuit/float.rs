//! Circuits for IEEE 754 arithmetic.
//!
//! Each operation works out its result exactly, or with a sticky lowest bit, and `round` fits that into the format.

use tv_term::{FloatFormat, FloatOp, Rounding};

use super::Circuit;
use super::words::{self, Word, number, pad_low, top, zext};
use crate::sat::Lit;

/// A finite number is `significand * 2^exponent`, with the binary point after the significand's top bit.
#[derive(Clone)]
struct Number {
    negative: Lit,
    nan: Lit,
    infinite: Lit,
    /// Signed and without bias.
    exponent: Word,
    significand: Word,
}

fn bias(format: FloatFormat) -> i64 {
    (1 << (format.exponent_bits() - 1)) - 1
}

fn precision(format: FloatFormat) -> usize {
    format.fraction_bits() as usize + 1
}

/// Enough bits for the exponent of any product or quotient, and for any shift of a significand of this length.
fn exponent_width(format: FloatFormat, significand_bits: usize) -> usize {
    (format.exponent_bits() as usize).max(significand_bits.ilog2() as usize + 1) + 3
}

impl Number {
    fn constant_exponent(&self, value: i64) -> Word {
        number(self.exponent.len(), value)
    }
}

impl Circuit {
    pub(super) fn float(&mut self, op: FloatOp, format: FloatFormat, rounding: Rounding, args: &[&[Lit]]) -> Word {
        let width = exponent_width(format, precision(format));
        let mut arg = |index: usize| self.unpack(format, args[index], width);
        let exact = match op {
            FloatOp::Add | FloatOp::Sub => {
                let (a, b) = (arg(0), arg(1));
                self.float_add(a, Number { negative: b.negative.negated_if(op == FloatOp::Sub), ..b }, rounding)
            }
            FloatOp::Mul => {
                let (a, b) = (arg(0), arg(1));
                self.float_mul(&a, &b)
            }
            FloatOp::Fma => {
                let (a, b, c) = (arg(0), arg(1), arg(2));
                let product = self.float_mul(&a, &b);
                let c = Number { significand: pad_low(&c.significand, product.significand.len()), ..c };
                let [product, c] = [product, c].map(|x| self.normalise_with_least_zero(x));
                self.float_add(product, c, rounding)
            }
            FloatOp::Div | FloatOp::Rem => {
                let (a, b) = (arg(0), arg(1));
                if op == FloatOp::Div { self.float_div(a, b) } else { self.float_rem(format, a, b) }
            }
            FloatOp::Sqrt => {
                let a = arg(0);
                self.float_sqrt(a)
            }
            FloatOp::RoundToIntegral => {
                let a = arg(0);
                self.round_to_integral(a, rounding)
            }
            FloatOp::Convert(from) => self.unpack(from, args[0], width.max(exponent_width(from, precision(from)))),
            FloatOp::FromSigned | FloatOp::FromUnsigned => {
                let negative = if op == FloatOp::FromSigned { top(args[0]) } else { Lit::FALSE };
                let exponent = number(width.max(exponent_width(format, args[0].len())), args[0].len() as i64 - 1);
                let significand = self.negate_if(negative, args[0]);
                Number { negative, nan: Lit::FALSE, infinite: Lit::FALSE, exponent, significand }
            }
        };
        self.round(format, rounding, exact)
    }

    pub(super) fn float_to_int(&mut self, format: FloatFormat, bits: &[Lit], width: usize, signed: bool) -> Word {
        let length = precision(format).max(width);
        let x = self.unpack(format, bits, exponent_width(format, length));
        let too_large = self.signed_less(&x.constant_exponent(width as i64 - 1), &x.exponent);
        let distance = self.sub(&x.constant_exponent(length as i64 - 1), &x.exponent);
        let magnitude = self.shift_right(&pad_low(&x.significand, length), &distance, Lit::FALSE).0;
        let value = self.negate_if(x.negative, &magnitude[..width]);
        // A value with the wrong sign is out of range, or else zero anyway.
        let wrong_sign = if signed { self.xor(top(&value), x.negative) } else { x.negative };
        let invalid = self.any(&[x.nan, x.infinite, too_large, wrong_sign]);
        self.select(invalid, &number(width, 0), &value)
    }

    fn unpack(&mut self, format: FloatFormat, bits: &[Lit], exponent_width: usize) -> Number {
        let (fraction, biased) = bits[..bits.len() - 1].split_at(format.fraction_bits() as usize);
        let (is_normal, is_special, has_fraction) = (self.any(biased), self.all(biased), self.any(fraction));
        let mut biased = zext(biased, exponent_width);
        biased[0] = self.or(biased[0], !is_normal);
        Number {
            negative: top(bits),
            nan: self.and(is_special, has_fraction),
            infinite: self.and(is_special, !has_fraction),
            exponent: self.add(&biased, &number(exponent_width, -bias(format))),
            significand: [fraction, &[is_normal]].concat(),
        }
    }

    fn is_zero(&mut self, x: &Number) -> Lit {
        !self.any(&x.significand)
    }

    /// Shifts the significand until its top bit is set, unless it is zero.
    fn normalise(&mut self, mut x: Number) -> Number {
        let length = x.significand.len();
        let mut shift = x.constant_exponent(0);
        for stage in (0..length.next_power_of_two().ilog2() as usize).rev() {
            let (kept, dropped) = x.significand.split_at(length - (1 << stage));
            shift[stage] = !self.any(dropped);
            x.significand = self.select(shift[stage], &pad_low(kept, length), &x.significand);
        }
        Number { exponent: self.sub(&x.exponent, &shift), ..x }
    }

    /// Also gives zero an exponent below that of any other number.
    fn normalise_with_least_zero(&mut self, x: Number) -> Number {
        let (is_zero, least) = (self.is_zero(&x), x.constant_exponent(-1 << (x.exponent.len() - 2)));
        let x = self.normalise(x);
        Number { exponent: self.select(is_zero, &least, &x.exponent), ..x }
    }

    fn shift_right_sticky(&mut self, significand: &[Lit], distance: &[Lit]) -> Word {
        let (mut shifted, lost) = self.shift_right(significand, distance, Lit::FALSE);
        shifted[0] = self.or(shifted[0], lost);
        shifted
    }

    /// Whether to round the magnitude up, given its last kept bit, the next bit, and whether any after that is set.
    fn rounds_up(&mut self, rounding: Rounding, negative: Lit, [last, half, rest]: [Lit; 3]) -> Lit {
        let inexact = self.or(half, rest);
        match rounding {
            Rounding::NearestEven => {
                let not_even_tie = self.or(last, rest);
                self.and(half, not_even_tie)
            }
            Rounding::NearestAway => half,
            Rounding::Up => self.and(inexact, !negative),
            Rounding::Down => self.and(inexact, negative),
            Rounding::TowardZero => Lit::FALSE,
        }
    }

    fn round(&mut self, format: FloatFormat, rounding: Rounding, x: Number) -> Word {
        let (precision, exponent_bits) = (precision(format), format.exponent_bits() as usize);
        let x = self.normalise(x);
        let padded = pad_low(&x.significand, x.significand.len().max(precision + 2));
        let (rest, kept) = padded.split_at(padded.len() - precision - 1);
        let significand = [&[self.any(rest)], kept].concat();

        let biased = self.add(&x.exponent, &x.constant_exponent(bias(format)));
        let deficit = self.sub(&x.constant_exponent(1), &biased);
        let distance = self.select(top(&deficit), &x.constant_exponent(0), &deficit);
        let significand = self.shift_right_sticky(&significand, &distance);
        let is_normal = top(&significand);
        let stored = self.select(is_normal, &biased[..exponent_bits], &number(exponent_bits, 0));
        // A carry out of the fraction goes into the exponent, and from the largest number on to infinity.
        let up = self.rounds_up(rounding, x.negative, [significand[2], significand[1], significand[0]]);
        let rounded = self.increment_if(up, &[&significand[2..=precision], &stored].concat());

        let too_large = self.signed_less(&x.constant_exponent(bias(format)), &x.exponent);
        let overflows = self.and(too_large, is_normal);
        let to_infinity = self.rounds_up(rounding, x.negative, [Lit::TRUE; 3]);
        let infinity = pad_low(&number(exponent_bits, -1), rounded.len());
        let largest = self.add(&infinity, &number(rounded.len(), -1));
        let limit = self.select(to_infinity, &infinity, &largest);
        let finite = self.select(overflows, &limit, &rounded);
        let mut result = self.select(x.infinite, &infinity, &finite);
        result.push(x.negative);
        self.select(x.nan, &words::constant(&format.nan()), &result)
    }

    /// The operands are in order of magnitude when they are in order of exponent and then significand.
    fn float_add(&mut self, a: Number, b: Number, rounding: Rounding) -> Number {
        let subtracts = self.xor(a.negative, b.negative);
        let key = |x: &Number| [&x.significand[..], &x.exponent].concat();
        let swapped = self.signed_less(&key(&a), &key(&b));
        let (large, small) = (self.select(swapped, &key(&b), &key(&a)), self.select(swapped, &key(&a), &key(&b)));
        let length = a.significand.len();
        let ((large, exponent), (small, small_exponent)) = (large.split_at(length), small.split_at(length));
        let distance = self.sub(exponent, small_exponent);
        let aligned = self.shift_right_sticky(&pad_low(small, length + 3), &distance);
        let addend = self.bitwise(Circuit::xor, &zext(&aligned, length + 4), &vec![subtracts; length + 4]);
        let significand = self.add_carry(&zext(&pad_low(large, length + 3), length + 4), &addend, subtracts).0;

        let is_zero = !self.any(&significand);
        let cancels = self.and(subtracts, is_zero);
        let sign = self.mux(swapped, b.negative, a.negative);
        let sign = self.mux(cancels, Lit::FALSE.negated_if(rounding == Rounding::Down), sign);
        let sign = self.mux(b.infinite, b.negative, sign);
        let invalid = self.all(&[a.infinite, b.infinite, subtracts]);
        Number {
            negative: self.mux(a.infinite, a.negative, sign),
            nan: self.any(&[a.nan, b.nan, invalid]),
            infinite: self.or(a.infinite, b.infinite),
            exponent: self.increment_if(Lit::TRUE, exponent),
            significand,
        }
    }

    fn float_mul(&mut self, a: &Number, b: &Number) -> Number {
        let length = 2 * a.significand.len();
        let (a_zero, b_zero) = (self.is_zero(a), self.is_zero(b));
        let (infinite, zero) = (self.or(a.infinite, b.infinite), self.or(a_zero, b_zero));
        let invalid = self.and(infinite, zero);
        Number {
            negative: self.xor(a.negative, b.negative),
            nan: self.any(&[a.nan, b.nan, invalid]),
            infinite,
            exponent: self.add_carry(&a.exponent, &b.exponent, Lit::TRUE).0,
            significand: self.mul(&zext(&a.significand, length), &zext(&b.significand, length)),
        }
    }

    fn float_div(&mut self, a: Number, b: Number) -> Number {
        let (a_zero, b_zero) = (self.is_zero(&a), self.is_zero(&b));
        let (a, b) = (self.normalise(a), self.normalise(b));
        let length = a.significand.len();
        let (mut remainder, divisor) = (zext(&a.significand, length + 1), zext(&b.significand, length + 1));
        let mut quotient = Word::new();
        for _ in 0..length + 2 {
            let (reduced, fits) = self.reduce_once(&remainder, &divisor);
            remainder = pad_low(&reduced[..length], length + 1);
            quotient.push(fits);
        }
        quotient.push(self.any(&remainder));
        quotient.reverse();
        let invalid = [self.and(a_zero, b_zero), self.and(a.infinite, b.infinite)];
        Number {
            negative: self.xor(a.negative, b.negative),
            nan: self.any(&[a.nan, b.nan, invalid[0], invalid[1]]),
            infinite: self.or(a.infinite, b_zero),
            exponent: self.sub(&a.exponent, &b.exponent),
            significand: self.select(b.infinite, &number(quotient.len(), 0), &quotient),
        }
    }

    /// Long division, one step for each power of two between the operands.
    fn float_rem(&mut self, format: FloatFormat, a: Number, b: Number) -> Number {
        let b_zero = self.is_zero(&b);
        let (a, b) = (self.normalise(a), self.normalise(b));
        let length = a.significand.len();
        let distance = self.sub(&a.exponent, &b.exponent);
        let divisor = zext(&b.significand, length + 1);
        let mut remainder = self.reduce_once(&zext(&a.significand, length + 1), &divisor).0;
        for step in 0..2 * bias(format) + length as i64 {
            let is_needed = self.signed_less(&a.constant_exponent(step), &distance);
            let doubled = self.reduce_once(&pad_low(&remainder[..length], length + 1), &divisor).0;
            remainder = self.select(is_needed, &doubled, &remainder);
        }
        let unchanged = self.or(top(&distance), b.infinite);
        Number {
            negative: a.negative,
            nan: self.any(&[a.nan, b.nan, a.infinite, b_zero]),
            infinite: Lit::FALSE,
            exponent: self.select(unchanged, &a.exponent, &b.exponent),
            significand: self.select(unchanged, &a.significand, &remainder[..length]),
        }
    }

    fn float_sqrt(&mut self, a: Number) -> Number {
        let is_zero = self.is_zero(&a);
        let a = self.normalise(a);
        let length = a.significand.len();
        // Two bits before the point, doubled if the exponent is odd; each pair of bits gives one bit of the root.
        let radicand =
            self.select(a.exponent[0], &pad_low(&a.significand, length + 1), &zext(&a.significand, length + 1));
        let (mut root, mut remainder) = (Word::new(), Word::new());
        for pair in pad_low(&radicand, 2 * (length + 1)).chunks(2).rev() {
            let width = root.len() + 3;
            let trial = [&[Lit::TRUE, Lit::FALSE], &root[..]].concat();
            let (reduced, fits) = self.reduce_once(&zext(&[pair, &remainder].concat(), width), &zext(&trial, width));
            root.insert(0, fits);
            remainder = zext(&reduced, root.len() + 1);
        }
        root.insert(0, self.any(&remainder));
        let invalid = self.and(a.negative, !is_zero);
        let exponent = words::sext(&a.exponent[1..], a.exponent.len());
        Number { nan: self.or(a.nan, invalid), exponent, significand: root, ..a }
    }

    fn round_to_integral(&mut self, a: Number, rounding: Rounding) -> Number {
        let length = a.significand.len();
        let unit_exponent = a.constant_exponent(length as i64 - 1);
        let distance = self.sub(&unit_exponent, &a.exponent);
        let is_integral = top(&distance);
        let shifted = self.shift_right_sticky(&pad_low(&a.significand, length + 2), &distance);
        let up = self.rounds_up(rounding, a.negative, [shifted[2], shifted[1], shifted[0]]);
        let integer = self.increment_if(up, &shifted[2..]);
        let exponent = self.select(is_integral, &a.exponent, &unit_exponent);
        Number { exponent, significand: self.select(is_integral, &a.significand, &integer), ..a }
    }
}
