//! Refutes a condition under facts, by looking for a model and adding only what each candidate breaks.
//!
//! A broken bound becomes a row, and a broken disjunction a case split. Candidates start from the last model, so facts
//! that have nothing to do with the question stay out of it. Evaluation only steers: a refutation rests on rows that are
//! facts, laws of atoms, or the cases of a split.

use rustc_hash::FxHashMap;

use crate::algebra::{About, Algebra, Atom, Definition, Sum};
use crate::conditions::{Cond, Shape};
use crate::eliminate::{self, Answer, Reasons, Row};
use crate::{Range, smtlib};

/// A product is split by a factor that has at most so many values.
const FEW_VALUES: i128 = 4;
/// No split is made on a number beyond this.
const HUGE: u128 = 1 << 100;

/// Why there is no refutation.
#[derive(PartialEq)]
enum Open {
    Model,
    TooHard,
}

pub(crate) struct Search<'s> {
    algebra: &'s mut Algebra,
    bounds: &'s [(Sum, Range)],
    clauses: &'s [Cond],
    /// The value of [`Algebra::work`] at which it gives up.
    limit: u64,
    rows: Vec<Row>,
    asserted: Vec<(Cond, Reasons)>,
    /// The candidate: the atoms of the rows, and those that have been evaluated since.
    valued: Vec<Atom>,
    /// The facts that have none of these bits in their support hold in the candidate, as they did in the last model.
    moved: u128,
    /// The same for every candidate.
    doubted: u128,
    truths: FxHashMap<Cond, bool>,
    /// The atoms of the candidate whose laws are yet to be checked.
    unchecked: Vec<Atom>,
    /// The first broken disjunction.
    broken: Option<(Cond, Reasons)>,
    /// The facts that some candidate broke. A refutation needs no others.
    used: (Vec<(Sum, Range)>, Vec<Cond>),
}

impl<'s> Search<'s> {
    pub fn new(algebra: &'s mut Algebra, bounds: &'s [(Sum, Range)], clauses: &'s [Cond], effort: u64) -> Self {
        let (limit, (rows, asserted, valued, truths, unchecked)) = (algebra.work + effort, Default::default());
        Search {
            algebra,
            bounds,
            clauses,
            limit,
            rows,
            asserted,
            valued,
            moved: 0,
            doubted: 0,
            truths,
            unchecked,
            broken: None,
            used: Default::default(),
        }
    }

    pub fn refutes(mut self, condition: Cond) -> bool {
        self.refute_all(&[condition]).is_ok()
    }

    fn refute_all(&mut self, conditions: &[Cond]) -> Result<(), Open> {
        self.asserted.extend(conditions.iter().map(|&condition| (condition, 0)));
        self.refute(0)?;
        let (bounds, clauses) = &self.used;
        let script = || smtlib::assertions(self.algebra, bounds, &[conditions, clauses].concat());
        if self.algebra.referee.as_ref().is_none_or(|agrees| agrees(&script())) { Ok(()) } else { Err(Open::TooHard) }
    }

    /// The last model may break any of the facts.
    pub fn doubting(self, doubts: bool) -> Self {
        Search { doubted: if doubts { u128::MAX } else { 0 }, ..self }
    }

    /// Whether there is a model, given the facts that the last one may break, unless the search gives up.
    pub fn mend(mut self, news: &[Cond]) -> Option<bool> {
        self.refute_all(news).map_or_else(|open| (open == Open::Model).then_some(true), |()| Some(false))
    }

    /// The value of the sum in some candidate.
    pub fn sample(mut self, sum: Sum) -> Option<i128> {
        self.refute(0).err().map(|_| self.value(sum)).filter(|value| value.unsigned_abs() < HUGE)
    }

    fn refute(&mut self, depth: u32) -> Result<Reasons, Open> {
        while self.algebra.work < self.limit {
            let point = match eliminate::solve(&self.rows, &self.algebra.about, &mut self.algebra.work, self.limit) {
                Answer::Contradiction(reasons) => return Ok(reasons),
                Answer::Point(point) => point,
                Answer::Between(atom, below) if below.unsigned_abs() < HUGE => {
                    let atom = self.algebra.alone(atom);
                    let is_above = self.algebra.at_least(atom, below + 1);
                    return self.split(&[!is_above, is_above], 0, depth);
                }
                Answer::Between(..) | Answer::TooLarge => break,
            };
            let rows = self.rows.len();
            self.check(point);
            match self.broken {
                _ if self.rows.len() > rows => {}
                Some((clause, reasons)) => {
                    let cases: Vec<Cond> = self.algebra.conjuncts(!clause).into_iter().map(|case| !case).collect();
                    return self.split(&cases, reasons, depth);
                }
                None => {
                    for atom in &self.valued {
                        let about = &mut self.algebra.about[atom.0 as usize];
                        about.hint = about.value.1;
                    }
                    return Err(Open::Model);
                }
            }
        }
        Err(Open::TooHard)
    }

    /// Refutes each of the cases, one of which holds for the given reasons.
    fn split(&mut self, cases: &[Cond], mut reasons: Reasons, depth: u32) -> Result<Reasons, Open> {
        let own = Reasons::checked_shl(1, depth).ok_or(Open::TooHard)?;
        let (rows, asserted) = (self.rows.len(), self.asserted.len());
        for &case in cases {
            self.asserted.push((case, own));
            self.add_bounds(case, own);
            let found = self.refute(depth + 1)?;
            self.rows.truncate(rows);
            self.asserted.truncate(asserted);
            if found & own == 0 {
                return Ok(found);
            }
            reasons |= found & !own;
        }
        Ok(reasons)
    }

    /// Adds the rows of the bounds among the conjuncts.
    fn add_bounds(&mut self, condition: Cond, reasons: Reasons) {
        for part in self.algebra.conjuncts(condition) {
            match *self.algebra.shape(part) {
                Shape::AtLeast(sum, bound) if part.is_negation() => self.add_row(sum, -1, bound - 1, reasons),
                Shape::AtLeast(sum, bound) => self.add_row(sum, 1, bound, reasons),
                Shape::All(_) if part == Cond::FALSE => self.add_row(Sum::ZERO, 1, 1, reasons),
                Shape::All(_) => {}
            }
        }
    }

    /// That a sum without a constant is at least `bound`, or at most that if `sign` is negative.
    fn add_row(&mut self, sum: Sum, sign: i128, bound: i128, reasons: Reasons) {
        let terms = self.algebra.form(sum).terms.iter().map(|&(atom, coefficient)| (atom, sign * coefficient));
        self.rows.push(Row::new(terms.collect(), -sign * bound, reasons));
    }

    /// Finds what the candidate breaks.
    fn check(&mut self, point: FxHashMap<Atom, i128>) {
        self.truths.clear();
        self.valued.clear();
        self.algebra.candidates += 1;
        (self.moved, self.broken) = (self.doubted, None);
        for (atom, value) in point {
            let about = &mut self.algebra.about[atom.0 as usize];
            self.moved |= if value == about.hint { 0 } else { atom.bit() };
            about.value = (self.algebra.candidates, value);
            self.valued.push(atom);
        }
        self.valued.sort();
        self.unchecked.clone_from(&self.valued);
        let rows = self.rows.len();
        for index in 0..self.asserted.len() {
            self.enforce(self.asserted[index].0, self.asserted[index].1);
        }
        self.check_laws();
        if self.rows.len() > rows {
            return;
        }
        self.algebra.work += (self.bounds.len() + self.clauses.len()) as u64 / 4;
        for &(sum, range) in self.bounds {
            if self.algebra.support(sum) & self.moved != 0 && self.confine(sum, range) {
                self.used.0.push((sum, range));
            }
        }
        if self.rows.len() == rows && self.broken.is_none() {
            for &clause in self.clauses.iter().rev() {
                if self.algebra.support_of(clause) & self.moved != 0 && self.enforce(clause, 0) {
                    self.used.1.push(clause);
                }
            }
            self.check_laws();
        }
    }

    /// Says whether the candidate is outside the range.
    fn confine(&mut self, sum: Sum, range: Range) -> bool {
        let (value, rows) = (self.value(sum), self.rows.len());
        range.low.filter(|&low| value < low).into_iter().for_each(|low| self.add_row(sum, 1, low, 0));
        range.high.filter(|&high| value > high).into_iter().for_each(|high| self.add_row(sum, -1, high, 0));
        self.rows.len() > rows
    }

    /// Says whether the candidate breaks the condition.
    fn enforce(&mut self, condition: Cond, reasons: Reasons) -> bool {
        if self.truth(condition) {
            return false;
        }
        for part in self.algebra.conjuncts(condition) {
            match self.algebra.shape(part) {
                Shape::AtLeast(..) => {
                    if !self.truth(part) {
                        self.add_bounds(part, reasons);
                    }
                }
                Shape::All(_) => {
                    if self.broken.is_none() && !self.truth(part) {
                        self.broken = Some((part, reasons));
                    }
                }
            }
        }
        true
    }

    fn check_laws(&mut self) {
        while let Some(atom) = self.unchecked.pop() {
            let About { value: (_, value), range, law, .. } = self.algebra.about[atom.0 as usize];
            if range.nearest(value) != value {
                let own = self.algebra.alone(atom);
                self.confine(own, range);
            } else if let Some(law) = law {
                self.enforce(law, 0);
            } else if self.computed(atom).is_some_and(|computed| computed != value) {
                self.define(atom);
            }
        }
    }

    /// Adds what the definition of an atom says.
    fn define(&mut self, atom: Atom) {
        let own = self.algebra.alone(atom);
        match self.algebra.definition(atom).clone() {
            Definition::Quotient(dividend, divisor) => {
                // The builder of conditions would know this by the range of the sum, and so lose it.
                let remainder = self.algebra.add_scaled(dividend, -divisor, own);
                let (part, constant) = self.algebra.split(remainder);
                self.add_row(part, 1, -constant, 0);
                self.add_row(part, -1, divisor - 1 - constant, 0);
            }
            Definition::Gated(condition, sum) => {
                let (then, otherwise) = (self.algebra.equal(own, sum), self.algebra.equal(own, Sum::ZERO));
                let law = self.algebra.either(condition, then, otherwise);
                self.enforce(law, 0);
            }
            Definition::Product(mut factors) => {
                let is_narrow = |&factor: &Sum| self.algebra.range(factor).is_within(-FEW_VALUES, FEW_VALUES);
                let Some(index) = factors.iter().position(is_narrow) else { return };
                let factor = factors.remove(index);
                let (value, rest) =
                    (self.value(factor).clamp(-FEW_VALUES, FEW_VALUES), self.algebra.product_of(&factors));
                let (is_value, product) = (self.algebra.within(factor, value, value), self.algebra.scale(rest, value));
                let is_product = self.algebra.equal(own, product);
                let law = self.algebra.or(!is_value, is_product);
                self.enforce(law, 0);
            }
            Definition::Unknown(_) | Definition::Named(..) => {}
        }
    }

    fn truth(&mut self, condition: Cond) -> bool {
        let plain = condition.negated_if(condition.is_negation());
        self.algebra.work += 1;
        let truth = match *self.algebra.shape(plain) {
            Shape::AtLeast(sum, bound) => self.value(sum) >= bound,
            Shape::All(ref parts) => match self.truths.get(&plain) {
                Some(&known) => known,
                None => {
                    let truth = parts.clone().into_iter().all(|part| self.truth(part));
                    self.truths.insert(plain, truth);
                    truth
                }
            },
        };
        truth != condition.is_negation()
    }

    fn value(&mut self, sum: Sum) -> i128 {
        let mut total = self.algebra.form(sum).constant;
        for index in 0..self.algebra.form(sum).terms.len() {
            let (atom, coefficient) = self.algebra.form(sum).terms[index];
            let About { value: (candidate, mut value), hint, range, law, .. } = self.algebra.about[atom.0 as usize];
            if candidate != self.algebra.candidates {
                self.unchecked.extend(law.map(|_| atom));
                value = range.nearest(self.computed(atom).unwrap_or(hint));
                self.algebra.work += 1;
                self.algebra.about[atom.0 as usize].value = (self.algebra.candidates, value);
                self.valued.push(atom);
            }
            total = total.saturating_add(value.saturating_mul(coefficient));
        }
        total
    }

    /// What the definition of an atom makes of the candidate.
    fn computed(&mut self, atom: Atom) -> Option<i128> {
        match *self.algebra.definition(atom) {
            Definition::Quotient(dividend, divisor) => Some(self.value(dividend).div_euclid(divisor)),
            Definition::Gated(condition, sum) => Some(if self.truth(condition) { self.value(sum) } else { 0 }),
            Definition::Product(ref factors) => {
                let product =
                    factors.clone().into_iter().try_fold(1, |all, factor| self.value(factor).checked_mul(all));
                product.filter(|product| product.unsigned_abs() < HUGE)
            }
            Definition::Unknown(_) | Definition::Named(..) => None,
        }
    }
}
