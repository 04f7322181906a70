//! Hash-consed sums. Every rewrite here is an identity of the integers.

use num_integer::Integer;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::conditions::{Cond, Shape};
use crate::{Range, Table};

/// A product is multiplied out if that gives at most so many terms.
const MOST_MONOMIALS: usize = 36;
/// A gate is put on each term of a sum that has at most so many.
const MOST_GATES: usize = 4;
/// No coefficient is larger, so that two can be added or negated.
const LARGEST: u128 = 1 << 124;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom(pub u32);

impl Atom {
    pub fn bit(self) -> u128 {
        1 << (self.0 % 127)
    }
}

/// In the order of the atoms, with no coefficient of zero.
pub(crate) type Terms = SmallVec<[(Atom, i128); 4]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub constant: i128,
    pub terms: Terms,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Definition {
    Unknown(u32),
    /// An unknown that is the same wherever its name, operands and range are.
    Named(u32, Vec<Sum>, Range),
    /// Rounded down. The divisor is at least 2.
    Quotient(Sum, i128),
    /// The sum if the condition holds, and else zero.
    Gated(Cond, Sum),
    Product(Vec<Sum>),
}

pub(crate) struct About {
    pub range: Range,
    pub age: u32,
    /// What is always true of it, beyond its range.
    pub law: Option<Cond>,
    /// A bit for it, and those of all that its definition and its law speak of.
    pub support: u128,
    /// Its value in the latest model.
    pub hint: i128,
    /// Its value in the candidate of this number.
    pub value: (u64, i128),
    /// Some fact has spoken of it.
    pub is_mentioned: bool,
}

/// Says whether it too finds these SMT-LIB assertions unsatisfiable.
pub type Referee = Box<dyn Fn(&str) -> bool>;

pub struct Algebra {
    forms: Table<Form>,
    ranges: Vec<Range>,
    atoms: Table<Definition>,
    pub(crate) about: Vec<About>,
    pub(crate) shapes: Table<Shape>,
    /// The age and the support of each shape.
    pub(crate) summaries: Vec<(u32, u128)>,
    unknowns: u32,
    /// How many candidates for a model there have been.
    pub(crate) candidates: u64,
    /// For how many sets of facts a model has been sought.
    pub(crate) models: u64,
    /// A coefficient grew too large, so nothing that was proved counts.
    pub has_overflowed: bool,
    /// The work done so far, in steps of some tens of nanoseconds.
    pub work: u64,
    /// If there is one, a refutation counts only if it agrees.
    pub referee: Option<Referee>,
}

impl Sum {
    pub const ZERO: Sum = Sum(0);
    pub const ONE: Sum = Sum(1);
}

impl Default for Algebra {
    fn default() -> Algebra {
        let (forms, ranges, atoms, about) = Default::default();
        let shapes = Table::from_iter([Shape::All(Vec::new())]);
        let mut algebra = Algebra {
            forms,
            ranges,
            atoms,
            about,
            shapes,
            summaries: vec![(0, 0)],
            candidates: 0,
            unknowns: 0,
            models: 0,
            has_overflowed: false,
            work: 0,
            referee: None,
        };
        algebra.constant(0);
        algebra.constant(1);
        algebra
    }
}

/// The number in `-modulus / 2 < n <= modulus / 2` that is congruent to `value`.
fn least_residue(value: i128, modulus: i128) -> i128 {
    let residue = value.rem_euclid(modulus);
    if residue > modulus / 2 { residue - modulus } else { residue }
}

impl Algebra {
    pub fn constant(&mut self, constant: i128) -> Sum {
        self.sum(Form { constant, terms: Terms::new() })
    }

    pub fn unknown(&mut self, range: Range) -> Sum {
        self.unknowns += 1;
        self.atom(Definition::Unknown(self.unknowns), range, self.unknowns)
    }

    /// An unknown that is the same for the same arguments. Operands that are only equal in value give another.
    pub fn named(&mut self, name: u32, operands: &[Sum], range: Range) -> Sum {
        let age = operands.iter().map(|&one| self.age(one)).max().unwrap_or(0);
        self.atom(Definition::Named(name, operands.into(), range), range, age)
    }

    /// Says what is always true of a named unknown, unless that has been said.
    pub fn legislate(&mut self, named: Sum, law: impl FnOnce(&mut Algebra) -> Cond) {
        if let Some(atom) = self.as_atom(named).filter(|atom| self.about[atom.0 as usize].law.is_none()) {
            let law = law(self);
            self.about[atom.0 as usize].support |= self.support_of(law);
            self.about[atom.0 as usize].law = Some(law);
        }
    }

    pub fn as_constant(&self, sum: Sum) -> Option<i128> {
        let form = self.form(sum);
        form.terms.is_empty().then_some(form.constant)
    }

    pub fn as_named(&self, sum: Sum) -> Option<(u32, &[Sum])> {
        match self.definition(self.as_atom(sum)?) {
            Definition::Named(name, operands, _) => Some((*name, operands)),
            _ => None,
        }
    }

    pub fn leads_with_a_positive(&self, sum: Sum) -> bool {
        self.form(sum).terms.first().is_none_or(|term| term.1 > 0)
    }

    /// The sum without its constant, and the constant.
    pub fn split(&mut self, sum: Sum) -> (Sum, i128) {
        let Form { constant, terms } = self.form(sum).clone();
        (self.sum(Form { constant: 0, terms }), constant)
    }

    pub fn range(&self, sum: Sum) -> Range {
        self.ranges[sum.0 as usize]
    }

    /// The number of the latest unknown that the sum depends on.
    pub fn age(&self, sum: Sum) -> u32 {
        self.form(sum).terms.iter().map(|term| self.about[term.0.0 as usize].age).max().unwrap_or(0)
    }

    pub(crate) fn support(&self, sum: Sum) -> u128 {
        self.form(sum).terms.iter().fold(0, |all, term| all | self.about[term.0.0 as usize].support)
    }

    /// The age that the next unknown will have.
    pub fn now(&self) -> u32 {
        self.unknowns + 1
    }

    /// `a + factor * b`.
    pub fn add_scaled(&mut self, a: Sum, factor: i128, b: Sum) -> Sum {
        let [x, y] = [a, b].map(|sum| self.form(sum));
        let constant = y.constant.checked_mul(factor).and_then(|scaled| scaled.checked_add(x.constant));
        let Some((constant, terms)) = constant.zip(combine(1, &x.terms, factor, &y.terms)) else {
            self.has_overflowed = true;
            return Sum::ZERO;
        };
        let sum = self.sum(Form { constant, terms });
        self.narrow(sum, self.range(a).plus(self.range(b).scaled(factor)))
    }

    pub fn add(&mut self, a: Sum, b: Sum) -> Sum {
        self.add_scaled(a, 1, b)
    }

    pub fn sub(&mut self, a: Sum, b: Sum) -> Sum {
        self.add_scaled(a, -1, b)
    }

    pub fn offset(&mut self, a: Sum, constant: i128) -> Sum {
        self.add_scaled(a, constant, Sum::ONE)
    }

    pub fn scale(&mut self, a: Sum, factor: i128) -> Sum {
        self.add_scaled(Sum::ZERO, factor, a)
    }

    /// The product, unless its coefficients would be too large.
    pub fn mul(&mut self, a: Sum, b: Sum) -> Option<Sum> {
        let product = self.expand(a, b, |x, y| x.checked_mul(y).filter(|both| both.unsigned_abs() < 1 << 100))?;
        Some(self.narrow(product, self.range(a).times(self.range(b))))
    }

    /// A sum that is congruent to the product modulo `2^bits`.
    pub fn mul_modulo(&mut self, a: Sum, b: Sum, bits: u32) -> Sum {
        let product =
            self.mul(a, b).or_else(|| self.expand(a, b, |x, y| Some(least_residue(x.wrapping_mul(y), 1 << bits))));
        self.reduce(product.expect("residues are small"), bits)
    }

    fn expand(&mut self, a: Sum, b: Sum, times: impl Fn(i128, i128) -> Option<i128>) -> Option<Sum> {
        let (xs, ys) = (self.monomials(a), self.monomials(b));
        if xs.len() * ys.len() > MOST_MONOMIALS && xs.len().min(ys.len()) > 1 {
            return Some(self.product(a, b));
        }
        let mut sum = Sum::ZERO;
        for (&(x, first), &(y, second)) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
            let monomial = self.product(x, y);
            sum = self.add_scaled(sum, times(first, second)?, monomial);
        }
        Some(sum)
    }

    fn product(&mut self, a: Sum, b: Sum) -> Sum {
        if a == Sum::ONE || b == Sum::ONE {
            return if a == Sum::ONE { b } else { a };
        }
        let factors = |sum| match self.as_atom(sum).map(|atom| self.definition(atom)) {
            Some(Definition::Product(factors)) => factors.clone(),
            _ => vec![sum],
        };
        let mut factors = [factors(a), factors(b)].concat();
        factors.sort();
        self.atom(Definition::Product(factors), self.range(a).times(self.range(b)), self.age(a).max(self.age(b)))
    }

    /// The product of the factors, with none multiplied out.
    pub(crate) fn product_of(&mut self, factors: &[Sum]) -> Sum {
        factors.iter().fold(Sum::ONE, |product, &factor| self.product(product, factor))
    }

    /// Each term as a sum with its coefficient. The constant is a multiple of one.
    pub(crate) fn monomials(&mut self, sum: Sum) -> Vec<(Sum, i128)> {
        let Form { constant, terms } = self.form(sum).clone();
        let terms = terms.into_iter().map(|(atom, coefficient)| (self.alone(atom), coefficient));
        terms.chain((constant != 0).then_some((Sum::ONE, constant))).collect()
    }

    /// The sum with the least coefficients that is congruent to `sum` modulo `2^bits`.
    pub fn reduce(&mut self, sum: Sum, bits: u32) -> Sum {
        let form = self.form(sum);
        let terms = form.terms.iter().map(|&(atom, coefficient)| (atom, least_residue(coefficient, 1 << bits)));
        let terms = terms.filter(|term| term.1 != 0).collect();
        self.sum(Form { constant: least_residue(form.constant, 1 << bits), terms })
    }

    /// `sum / divisor`, rounded down, for a positive divisor.
    pub fn quotient(&mut self, sum: Sum, divisor: i128) -> Sum {
        let range = self.range(sum).over(divisor);
        if let Some(value) = range.single() {
            return self.constant(value);
        }
        let form = self.form(sum);
        let mut whole = Form { constant: form.constant.div_euclid(divisor), terms: Terms::new() };
        let mut rest = Form { constant: form.constant.rem_euclid(divisor), terms: Terms::new() };
        for &(atom, coefficient) in &form.terms {
            let residue = least_residue(coefficient, divisor);
            rest.terms.extend((residue != 0).then_some((atom, residue)));
            whole.terms.extend((residue != coefficient).then_some((atom, (coefficient - residue) / divisor)));
        }
        let common = rest.terms.iter().fold(divisor, |common, term| common.gcd(&term.1));
        rest.terms.iter_mut().for_each(|term| term.1 /= common);
        rest.constant /= common;
        let (whole, rest, divisor) = (self.sum(whole), self.sum(rest), divisor / common);
        let part = self.range(rest).over(divisor);
        let part = match part.single() {
            Some(value) => self.constant(value),
            None => self.atom(Definition::Quotient(rest, divisor), part, self.age(rest)),
        };
        let quotient = self.add(whole, part);
        self.narrow(quotient, range)
    }

    /// The number in `low..low + modulus` that is congruent to `sum`.
    pub fn residue(&mut self, sum: Sum, low: i128, modulus: i128) -> Sum {
        let shifted = self.offset(sum, -low);
        let turns = self.quotient(shifted, modulus);
        let residue = self.add_scaled(sum, -modulus, turns);
        self.narrow(residue, Range::new(low, low + modulus - 1))
    }

    /// One if the condition holds, and else zero.
    pub fn bit(&mut self, condition: Cond) -> Sum {
        self.choose(condition, Sum::ONE, Sum::ZERO)
    }

    /// Whether the sum is odd.
    pub fn is_odd(&mut self, sum: Sum) -> Cond {
        let Form { constant, terms } = self.form(sum).clone();
        if let [(atom, coefficient)] = terms[..]
            && let Definition::Gated(condition, Sum::ONE) = *self.definition(atom)
            && coefficient.is_odd()
        {
            return if constant.is_odd() { !condition } else { condition };
        }
        let last = self.residue(sum, 0, 2);
        self.less(Sum::ZERO, last)
    }

    pub fn choose(&mut self, condition: Cond, then: Sum, otherwise: Sum) -> Sum {
        if condition.is_negation() {
            return self.choose(!condition, otherwise, then);
        }
        if condition == Cond::TRUE {
            return then;
        }
        let difference = self.sub(then, otherwise);
        let parts = self.monomials(difference);
        let parts = if parts.len() <= MOST_GATES { parts } else { vec![(difference, 1)] };
        let chosen = parts.into_iter().fold(otherwise, |sum, (part, coefficient)| {
            let gated = self.gate(condition, part);
            self.add_scaled(sum, coefficient, gated)
        });
        self.narrow(chosen, self.range(then).hull(self.range(otherwise)))
    }

    fn gate(&mut self, condition: Cond, sum: Sum) -> Sum {
        if let Some(&Definition::Gated(inner, sum)) = self.as_atom(sum).map(|atom| self.definition(atom)) {
            let both = self.and(condition, inner);
            return if both.is_negation() { self.choose(both, sum, Sum::ZERO) } else { self.gate(both, sum) };
        }
        let age = self.age(sum).max(self.age_of(condition));
        self.atom(Definition::Gated(condition, sum), self.range(sum).hull(Range::new(0, 0)), age)
    }

    /// A factor of some product in the sum that has only two or three values, with the least of those and the greatest.
    pub fn narrow_factor(&self, sum: Sum) -> Option<(Sum, i128, i128)> {
        self.form(sum).terms.iter().find_map(|term| match self.definition(term.0) {
            Definition::Quotient(dividend, _) => self.narrow_factor(*dividend),
            Definition::Product(factors) => factors.iter().find_map(|&factor| {
                let (low, high) = self.range(factor).low.zip(self.range(factor).high)?;
                (self.as_atom(factor).is_some() && high.checked_sub(low)? <= 2).then_some((factor, low, high))
            }),
            _ => None,
        })
    }

    /// The sum with `value` for the atom `key`, except in the operands of named unknowns.
    pub fn substitute(&mut self, sum: Sum, key: Sum, value: Sum) -> Sum {
        let mut map = FxHashMap::from_iter([(key, value)]);
        self.rewrite(sum, &mut Rewrite { since: self.age(key), map: &mut map, renames: false })
    }

    pub(crate) fn rewrite(&mut self, sum: Sum, how: &mut Rewrite) -> Sum {
        if self.age(sum) < how.since || sum == Sum::ONE {
            return sum;
        }
        if let Some(&known) = how.map.get(&sum) {
            return known;
        }
        let result = match self.as_atom(sum).map(|atom| self.definition(atom).clone()) {
            None => self.monomials(sum).into_iter().fold(Sum::ZERO, |total, (part, coefficient)| {
                let part = self.rewrite(part, how);
                self.add_scaled(total, coefficient, part)
            }),
            Some(Definition::Unknown(_) | Definition::Named(..)) if how.renames => self.unknown(self.range(sum)),
            Some(Definition::Unknown(_) | Definition::Named(..)) => sum,
            Some(Definition::Quotient(dividend, divisor)) => {
                let dividend = self.rewrite(dividend, how);
                self.quotient(dividend, divisor)
            }
            Some(Definition::Gated(condition, inner)) => {
                let (condition, inner) = (self.rewrite_condition(condition, how), self.rewrite(inner, how));
                self.choose(condition, inner, Sum::ZERO)
            }
            Some(Definition::Product(factors)) => factors.into_iter().fold(Sum::ONE, |product, factor| {
                let factor = self.rewrite(factor, how);
                self.mul(product, factor).unwrap_or_else(|| self.product(product, factor))
            }),
        };
        how.map.insert(sum, result);
        result
    }

    pub(crate) fn form(&self, sum: Sum) -> &Form {
        &self.forms[sum.0 as usize]
    }

    pub(crate) fn definition(&self, atom: Atom) -> &Definition {
        &self.atoms[atom.0 as usize]
    }

    pub(crate) fn as_atom(&self, sum: Sum) -> Option<Atom> {
        let form = self.form(sum);
        if let (0, &[(atom, 1)]) = (form.constant, &form.terms[..]) { Some(atom) } else { None }
    }

    pub(crate) fn alone(&mut self, atom: Atom) -> Sum {
        self.sum(Form { constant: 0, terms: [(atom, 1)][..].into() })
    }

    pub(crate) fn sum(&mut self, mut form: Form) -> Sum {
        if form.terms.iter().map(|term| term.1).chain([form.constant]).any(|one| one.unsigned_abs() > LARGEST) {
            (self.has_overflowed, form) = (true, Form::default());
        }
        self.work += 2 + form.terms.len() as u64;
        let (index, is_new) = self.forms.insert_full(form);
        if is_new {
            let Form { constant, terms } = &self.forms[index];
            let ranges = terms.iter().map(|&(atom, coefficient)| self.about[atom.0 as usize].range.scaled(coefficient));
            self.ranges.push(ranges.fold(Range::new(*constant, *constant), Range::plus));
        }
        Sum(index as u32)
    }

    fn atom(&mut self, definition: Definition, range: Range, age: u32) -> Sum {
        let (index, is_new) = self.atoms.insert_full(definition);
        if is_new {
            let support = Atom(index as u32).bit()
                | match &self.atoms[index] {
                    Definition::Unknown(_) | Definition::Named(..) => 0,
                    Definition::Quotient(sum, _) => self.support(*sum),
                    Definition::Gated(condition, sum) => self.support(*sum) | self.support_of(*condition),
                    Definition::Product(factors) => factors.iter().fold(0, |all, &one| all | self.support(one)),
                };
            self.about.push(About {
                range,
                age,
                law: None,
                support,
                hint: range.nearest(0),
                value: (0, 0),
                is_mentioned: false,
            });
        }
        self.alone(Atom(index as u32))
    }

    /// Notes a range that the sum is always in.
    fn narrow(&mut self, sum: Sum, range: Range) -> Sum {
        self.ranges[sum.0 as usize] = self.range(sum).and(range);
        sum
    }

    /// The sum as text, to say where a proof stopped.
    pub fn show(&self, sum: Sum, depth: u32) -> String {
        let Form { constant, terms } = self.form(sum);
        let all = |sums: &[Sum]| sums.iter().map(|&one| self.show(one, depth - 1)).collect::<Vec<_>>().join(", ");
        let terms = terms.iter().take(8).map(|&(atom, coefficient)| {
            let atom = match self.definition(atom) {
                Definition::Unknown(number) => format!("u{number}"),
                _ if depth == 0 => format!("#{}", atom.0),
                Definition::Named(name, operands, _) => format!("f{name}({})", all(operands)),
                Definition::Quotient(dividend, divisor) => format!("({})/{divisor:#x}", all(&[*dividend])),
                Definition::Gated(condition, sum) => {
                    format!("[{}]({})", self.show_condition(*condition, depth - 1), all(&[*sum]))
                }
                Definition::Product(factors) => format!("product({})", all(factors)),
            };
            if coefficient == 1 { atom } else { format!("{coefficient}*{atom}") }
        });
        terms.chain((*constant != 0 || sum == Sum::ZERO).then(|| constant.to_string())).collect::<Vec<_>>().join(" + ")
    }
}

/// What to put for the unknowns of at least some age.
pub(crate) struct Rewrite<'m> {
    pub since: u32,
    pub map: &'m mut FxHashMap<Sum, Sum>,
    /// Those that are not in the map get new unknowns.
    pub renames: bool,
}

/// `first * a + second * b`, unless that overflows.
pub(crate) fn combine(first: i128, a: &[(Atom, i128)], second: i128, b: &[(Atom, i128)]) -> Option<Terms> {
    let (mut terms, mut a, mut b) = (Terms::new(), a.iter().peekable(), b.iter().peekable());
    while let Some(atom) = a.peek().into_iter().chain(b.peek()).map(|term| term.0).min() {
        let x = a.next_if(|term| term.0 == atom).map_or(Some(0), |term| term.1.checked_mul(first))?;
        let y = b.next_if(|term| term.0 == atom).map_or(Some(0), |term| term.1.checked_mul(second))?;
        let coefficient = x.checked_add(y).filter(|sum| sum.unsigned_abs() <= LARGEST)?;
        terms.extend((coefficient != 0).then_some((atom, coefficient)));
    }
    Some(terms)
}
