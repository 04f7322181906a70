//! Sums in linear form: a constant, and a coefficient for each of a sorted set of atoms.

use smallvec::SmallVec;

use super::{Operation, slices};
use crate::{Args, Bits, Op, Term, Terms};

/// A sum of this many atoms is an atom itself, so that long chains stay linear in size.
const MAX_ATOMS: usize = 12;
/// A coefficient other than a shift or a sign is distributed over at most this many atoms.
const MAX_SCALED_ATOMS: usize = 3;

#[derive(Clone)]
pub(super) struct Linear {
    pub constant: Bits,
    /// Sorted by atom. No coefficient is zero.
    pub atoms: SmallVec<[(Term, Bits); 4]>,
}

impl Linear {
    pub fn new(width: u32) -> Linear {
        Linear { constant: Bits::zero(width), atoms: SmallVec::new() }
    }

    pub fn of(t: &Terms, term: Term) -> Linear {
        let mut sum = Linear::new(t.width(term));
        sum.add_expanded(t, term, &Bits::new(t.width(term), 1));
        sum
    }

    /// Adds a multiple of a term, taking a sum apart unless it is too long.
    pub fn add(&mut self, t: &Terms, term: Term, factor: &Bits) {
        let summands = t.operands_of(Op::Add, term);
        let atoms = summands.len() - usize::from(t.is_const(summands[0]));
        let is_shift = factor.abs().count_ones() == 1;
        if atoms < MAX_ATOMS && (is_shift || atoms <= MAX_SCALED_ATOMS) {
            return self.add_expanded(t, term, factor);
        }
        // The constant always comes out, so that offsets from one base can be compared.
        if let Some(constant) = t.as_const(summands[0]) {
            self.constant = self.constant.add(&constant.mul(factor));
            return self.add_atom(t.finish(Op::Add, factor.width(), &summands[1..]), factor.clone());
        }
        self.add_atom(term, factor.clone());
    }

    pub fn add_expanded(&mut self, t: &Terms, term: Term, factor: &Bits) {
        for summand in t.operands_of(Op::Add, term) {
            self.add_summand(t, summand, factor.clone());
        }
    }

    fn add_summand(&mut self, t: &Terms, mut term: Term, mut factor: Bits) {
        if let Some((coefficient, inner)) = t.as_multiple(term) {
            (term, factor) = (inner, factor.mul(&coefficient));
        }
        if let Some(inner) = t.as_not(term) {
            (term, factor) = (inner, factor.neg());
            self.constant = self.constant.add(&factor);
        }
        let width = factor.width();
        if let Some(value) = t.as_const(term) {
            self.constant = self.constant.add(&value.mul(&factor));
        } else if let Some(choice) = t.as_choice(term) {
            self.constant = self.constant.add(&choice.otherwise.mul(&factor));
            self.add_atom(t.zext(choice.condition, width), choice.then.sub(&choice.otherwise).mul(&factor));
        } else if let Some((constant, shift, rest)) = split_concatenation(t, term) {
            self.constant = self.constant.add(&constant.mul(&factor));
            self.add_atom(rest, factor.shl(shift));
        } else {
            self.add_atom(term, factor);
        }
    }

    fn add_atom(&mut self, atom: Term, coefficient: Bits) {
        match self.atoms.binary_search_by_key(&atom, |entry| entry.0) {
            Ok(at) => {
                self.atoms[at].1 = self.atoms[at].1.add(&coefficient);
                if self.atoms[at].1.is_zero() {
                    self.atoms.remove(at);
                }
            }
            Err(at) if !coefficient.is_zero() => self.atoms.insert(at, (atom, coefficient)),
            Err(_) => {}
        }
    }

    /// How many low zeros all the coefficients have.
    pub fn common_shift(&self) -> u32 {
        self.atoms.iter().map(|(_, coefficient)| coefficient.trailing_zeros()).min().unwrap_or(self.constant.width())
    }

    /// The sum modulo `2^width`, after dropping `shift` low bits, which must be zero in every coefficient.
    pub fn narrowed(&self, t: &Terms, shift: u32, width: u32) -> Linear {
        let mut sum = Linear::new(width);
        sum.constant = self.constant.ashr(shift).zext(width);
        for (atom, coefficient) in &self.atoms {
            let coefficient = coefficient.ashr(shift).zext(width);
            if !coefficient.is_zero() {
                sum.add(t, t.trunc(*atom, width), &coefficient);
            }
        }
        sum
    }

    pub fn build(&self, t: &Terms) -> Term {
        let width = self.constant.width();
        let constant = (!self.constant.is_zero() || self.atoms.is_empty()).then(|| t.constant(self.constant.clone()));
        if width == 1 {
            return self.atoms.iter().fold(constant.unwrap_or(Term::FALSE), |sum, &(atom, _)| t.xor(sum, atom));
        }
        if let [(atom, coefficient)] = &self.atoms[..] {
            if let Some(choice) = t.as_choice(*atom) {
                let value = |arm: Bits| t.constant(arm.mul(coefficient).add(&self.constant));
                return t.ite(choice.condition, value(choice.then), value(choice.otherwise));
            }
            if coefficient.is_ones() && self.constant.is_ones() {
                return if matches!(t.op(*atom), Op::Add | Op::Mul) {
                    t.raw(Op::Not, width, &[*atom])
                } else {
                    t.not(*atom)
                };
            }
        }
        let multiples = self.atoms.iter().map(|(atom, coefficient)| scale(t, *atom, coefficient));
        let summands: Args = constant.into_iter().chain(multiples).collect();
        slices::disjoint_sum(t, &summands).unwrap_or_else(|| t.finish(Op::Add, width, &summands))
    }
}

impl Terms {
    /// A coefficient and what it multiplies.
    pub(super) fn as_multiple(&self, term: Term) -> Option<(Bits, Term)> {
        let [coefficient, inner] = self.as_op(Op::Mul, term)?;
        Some((self.as_const(coefficient)?, inner))
    }
}

/// A concatenation as `constant + (rest << shift)`, if its constant parts are anything but zeros above and between.
fn split_concatenation(t: &Terms, term: Term) -> Option<(Bits, u32, Term)> {
    if t.op(term) != Op::Concat {
        return None;
    }
    let mut parts = t.children(term);
    let shift = parts.last().filter(|&&low| t.is_const(low)).map_or(0, |&low| t.width(low));
    if shift == 0 && parts.iter().all(|&part| t.is_value(part, Bits::is_zero) || !t.is_const(part)) {
        return None;
    }
    let values = parts.iter().map(|&part| t.as_const(part).unwrap_or(Bits::zero(t.width(part))));
    let constant = values.reduce(|high, low| high.concat(&low))?;
    for part in parts.iter_mut().filter(|part| t.is_const(**part)) {
        *part = t.zero(t.width(*part));
    }
    if shift > 0 {
        parts.rotate_right(1);
    }
    Some((constant, shift, t.concat_all(&parts)))
}

fn scale(t: &Terms, atom: Term, coefficient: &Bits) -> Term {
    let width = coefficient.width();
    if coefficient.is_one() {
        return atom;
    }
    if let Some(choice) = t.as_choice(atom) {
        let value = |arm: Bits| t.constant(arm.mul(coefficient));
        return t.ite(choice.condition, value(choice.then), value(choice.otherwise));
    }
    match coefficient.exact_log2() {
        Some(shift) if t.op(atom) == Op::Concat && t.is_const(t.children(atom)[0]) => {
            t.concat(t.trunc(atom, width - shift), t.zero(shift))
        }
        _ => t.finish(Op::Mul, width, &[t.constant(coefficient.clone()), atom]),
    }
}

pub fn sum(t: &Terms, operation: Operation) -> Option<Term> {
    let mut sum = Linear::new(operation.width);
    let one = Bits::new(operation.width, 1);
    for &arg in operation.args {
        sum.add(t, arg, &one);
    }
    Some(sum.build(t))
}

pub fn multiple(t: &Terms, operation: Operation) -> Option<Term> {
    let &[a, b] = operation.args else { return None };
    let (factor, term) = t.as_const(a).map(|factor| (factor, b)).or_else(|| Some((t.as_const(b)?, a)))?;
    let mut sum = Linear::new(operation.width);
    sum.add(t, term, &factor);
    Some(sum.build(t))
}

/// The low bits of a sum or product depend only on the low bits of its operands.
pub fn extract_of_sum(t: &Terms, operation: Operation) -> Option<Term> {
    let (Op::Extract(low), whole) = (operation.op, operation.args[0]) else { return None };
    let op = t.op(whole);
    if !matches!(op, Op::Add | Op::Mul) || !t.may_push() {
        return None;
    }
    if op == Op::Mul && t.as_multiple(whole).is_none() {
        let factors = || t.children(whole).iter().map(|&factor| t.trunc(factor, operation.width)).collect::<Args>();
        return (low == 0).then(|| t.build(Op::Mul, operation.width, &factors()));
    }
    let sum = Linear::of(t, whole);
    let shift = sum.common_shift().min(low);
    if shift == low {
        return Some(sum.narrowed(t, low, operation.width).build(t));
    }
    (shift > 0).then(|| t.extract(sum.narrowed(t, shift, t.width(whole)).build(t), low - shift, operation.width))
}

pub(crate) fn constant_part(t: &Terms, term: Term) -> Bits {
    match t.op(term) {
        Op::Add => t.as_const(t.children(term)[0]),
        Op::Concat => Some(Linear::of(t, term).constant),
        _ => None,
    }
    .unwrap_or(Bits::zero(t.width(term)))
}
