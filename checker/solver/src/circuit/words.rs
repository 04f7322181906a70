//! Circuits for integer arithmetic. A word lists its bits from the lowest.

use std::collections::VecDeque;

use tv_term::Bits;

use super::Circuit;
use crate::sat::Lit;

pub type Word = Vec<Lit>;

pub fn constant(value: &Bits) -> Word {
    (0..value.width()).map(|at| Lit::FALSE.negated_if(value.bit(at))).collect()
}

pub fn number(width: usize, value: i64) -> Word {
    constant(&Bits::from_i64(width as u32, value))
}

pub fn not(a: &[Lit]) -> Word {
    a.iter().map(|&bit| !bit).collect()
}

pub fn top(a: &[Lit]) -> Lit {
    a[a.len() - 1]
}

/// Pads with `fill`, or truncates.
pub fn resized(a: &[Lit], width: usize, fill: Lit) -> Word {
    let mut word = a.to_vec();
    word.resize(width, fill);
    word
}

pub fn zext(a: &[Lit], width: usize) -> Word {
    resized(a, width, Lit::FALSE)
}

pub fn sext(a: &[Lit], width: usize) -> Word {
    resized(a, width, top(a))
}

/// Adds zeros below until the word is this wide.
pub fn pad_low(a: &[Lit], width: usize) -> Word {
    [&vec![Lit::FALSE; width - a.len()], a].concat()
}

fn as_constant(a: &[Lit]) -> Option<Vec<bool>> {
    a.iter().map(|&bit| (bit.var() == 0).then_some(bit == Lit::TRUE)).collect()
}

/// Bits waiting to be added, by weight.
pub struct Columns {
    columns: Vec<VecDeque<Lit>>,
    constant: Bits,
}

impl Columns {
    pub fn new(width: usize) -> Columns {
        Columns { columns: vec![VecDeque::new(); width], constant: Bits::zero(width as u32) }
    }

    /// Adds `a << shift`, or subtracts it.
    fn push(&mut self, a: &[Lit], shift: usize, subtract: bool) {
        let width = self.constant.width();
        for (at, &bit) in (shift..self.columns.len()).zip(a).filter(|&(_, &bit)| bit != Lit::FALSE) {
            let weight = || Bits::power_of_two(width, at as u32);
            if subtract {
                self.constant = self.constant.sub(&weight());
            }
            match bit.negated_if(subtract) {
                Lit::FALSE => {}
                Lit::TRUE => self.constant = self.constant.add(&weight()),
                bit => self.columns[at].push_back(bit),
            }
        }
    }

    pub fn add(&mut self, a: &[Lit]) {
        self.push(a, 0, false);
    }

    /// Adds a multiple, with a run of ones in the coefficient as one addition and one subtraction.
    pub fn add_multiple(&mut self, a: &[Lit], coefficient: &[bool]) {
        let mut carry = false;
        for (at, &bit) in coefficient.iter().enumerate() {
            if bit != carry {
                carry = coefficient.get(at + 1) == Some(&true);
                self.push(a, at, carry);
            }
        }
    }
}

impl Circuit {
    pub fn all(&mut self, bits: &[Lit]) -> Lit {
        match bits {
            [] => Lit::TRUE,
            [only] => *only,
            _ => {
                let (low, high) = bits.split_at(bits.len() / 2);
                let (low, high) = (self.all(low), self.all(high));
                self.and(low, high)
            }
        }
    }

    pub fn any(&mut self, bits: &[Lit]) -> Lit {
        !self.all(&not(bits))
    }

    pub(super) fn bitwise(&mut self, gate: fn(&mut Circuit, Lit, Lit) -> Lit, a: &[Lit], b: &[Lit]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub(super) fn select(&mut self, condition: Lit, a: &[Lit], b: &[Lit]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.mux(condition, a, b)).collect()
    }

    pub(super) fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(Circuit::xor, a, b);
        !self.any(&differences)
    }

    pub(super) fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |below, (&a, &b)| self.majority(!a, b, below))
    }

    pub(super) fn signed_less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let below = self.less(&a[..a.len() - 1], &b[..b.len() - 1]);
        self.majority(top(a), !top(b), below)
    }

    /// The sum bit and the carry.
    fn full_add(&mut self, a: Lit, b: Lit, c: Lit) -> (Lit, Lit) {
        let mut sorted = [a, b, c];
        sorted.sort_unstable();
        let half = self.xor(sorted[0], sorted[1]);
        (self.xor(half, sorted[2]), self.majority(a, b, c))
    }

    /// The sum and the carry out.
    pub(super) fn add_carry(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Word, Lit) {
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let (bit, next) = self.full_add(a, b, carry);
            sum.push(bit);
            carry = next;
        }
        (sum, carry)
    }

    pub(super) fn add(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_carry(a, b, Lit::FALSE).0
    }

    pub(super) fn sub(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_carry(a, &not(b), Lit::TRUE).0
    }

    pub(super) fn increment_if(&mut self, condition: Lit, a: &[Lit]) -> Word {
        self.add_carry(a, &number(a.len(), 0), condition).0
    }

    pub(super) fn negate_if(&mut self, condition: Lit, a: &[Lit]) -> Word {
        // A bit flips if any bit below it is set.
        let mut any_below = Lit::FALSE;
        let flip = |&bit: &Lit| {
            let flips = self.and(condition, any_below);
            any_below = self.or(any_below, bit);
            self.xor(bit, flips)
        };
        a.iter().map(flip).collect()
    }

    pub(super) fn abs(&mut self, a: &[Lit]) -> Word {
        self.negate_if(top(a), a)
    }

    /// Adds the bits of each column in turn, each with one carry from the column below, like an array of adders.
    pub(super) fn total(&mut self, sum: Columns) -> Word {
        let mut carries = VecDeque::new();
        let mut word = Word::new();
        for (at, mut column) in sum.columns.into_iter().enumerate() {
            column.extend(sum.constant.bit(at as u32).then_some(Lit::TRUE));
            let mut incoming = std::mem::take(&mut carries);
            let mut bit = column.pop_front().or_else(|| incoming.pop_front()).unwrap_or(Lit::FALSE);
            while let Some(second) = column.pop_front().or_else(|| incoming.pop_front()) {
                let third = incoming.pop_front().or_else(|| column.pop_front()).unwrap_or(Lit::FALSE);
                let (next, carry) = self.full_add(bit, second, third);
                bit = next;
                carries.extend((carry != Lit::FALSE).then_some(carry));
            }
            word.push(bit);
        }
        word
    }

    pub(super) fn mul(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let (a, b) = if a <= b { (a, b) } else { (b, a) };
        let mut sum = Columns::new(a.len());
        match (as_constant(a), as_constant(b)) {
            (Some(coefficient), _) => sum.add_multiple(b, &coefficient),
            (_, Some(coefficient)) => sum.add_multiple(a, &coefficient),
            _ => {
                for (shift, &selected) in a.iter().enumerate() {
                    let row: Word = b[..b.len() - shift].iter().map(|&bit| self.and(selected, bit)).collect();
                    sum.push(&row, shift, false);
                }
            }
        }
        self.total(sum)
    }

    /// Subtracts the divisor if it fits. Gives the difference and whether it did.
    pub(super) fn reduce_once(&mut self, remainder: &[Lit], divisor: &[Lit]) -> (Word, Lit) {
        let (difference, fits) = self.add_carry(remainder, &not(divisor), Lit::TRUE);
        (self.select(fits, &difference, remainder), fits)
    }

    /// The unsigned quotient and remainder, by long division.
    pub(super) fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Word, Word) {
        // With a constant divisor other than zero, the remainder is no wider than it.
        let significant =
            as_constant(b).and_then(|bits| bits.iter().rposition(|&bit| bit)).map_or(a.len(), |at| at + 1);
        let mut set_from = vec![Lit::FALSE; a.len() + 2];
        for at in (0..b.len()).rev() {
            set_from[at] = self.or(set_from[at + 1], b[at]);
        }
        let (mut quotient, mut remainder) = (Word::new(), Word::new());
        for &bit in a.iter().rev() {
            remainder.insert(0, bit);
            let (difference, no_borrow) = self.add_carry(&remainder, &not(&zext(b, remainder.len())), Lit::TRUE);
            let fits = self.and(no_borrow, !set_from[remainder.len()]);
            remainder = self.select(fits, &difference, &remainder);
            remainder.truncate(significant);
            quotient.push(fits);
        }
        quotient.reverse();
        (quotient, zext(&remainder, a.len()))
    }

    /// Shifts toward the low end. Also gives whether a set bit fell off.
    pub(super) fn shift_right(&mut self, a: &[Lit], amount: &[Lit], fill: Lit) -> (Word, Lit) {
        let stages = amount.len().min(a.len().next_power_of_two().ilog2() as usize);
        let too_far = self.any(&amount[stages..]);
        let (mut word, mut lost) = (a.to_vec(), Lit::FALSE);
        let distances = (0..stages).map(|stage| (amount[stage], 1 << stage));
        for (selected, distance) in distances.chain([(too_far, a.len())]) {
            let any_low = self.any(&word[..distance]);
            let loses = self.and(selected, any_low);
            lost = self.or(lost, loses);
            word = self.select(selected, &resized(&word[distance..], a.len(), fill), &word);
        }
        (word, lost)
    }

    pub(super) fn shift_left(&mut self, a: &[Lit], amount: &[Lit]) -> Word {
        let reversed: Word = a.iter().rev().copied().collect();
        self.shift_right(&reversed, amount, Lit::FALSE).0.into_iter().rev().collect()
    }

    /// How many bits come before the first one that is set.
    pub(super) fn count_until_set(&mut self, bits: impl Iterator<Item = Lit>, width: usize) -> Word {
        let mut count = number(width.ilog2() as usize + 1, 0);
        let mut none_yet = Lit::TRUE;
        for (position, bit) in bits.chain([Lit::TRUE]).enumerate() {
            let is_first = self.and(none_yet, bit);
            none_yet = self.and(none_yet, !bit);
            for (_, digit) in count.iter_mut().enumerate().filter(|(at, _)| position >> at & 1 == 1) {
                *digit = self.or(*digit, is_first);
            }
        }
        zext(&count, width)
    }

    /// Whether a set bit of `a` and one of `b` have positions that add up to the width or more.
    pub(super) fn product_is_long(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let (mut any_high, mut long) = (Lit::FALSE, Lit::FALSE);
        for (&high, &low) in a.iter().rev().zip(b.iter().skip(1)) {
            any_high = self.or(any_high, high);
            let both = self.and(any_high, low);
            long = self.or(long, both);
        }
        long
    }
}
