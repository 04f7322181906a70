//! Identities of the ring of integers modulo `2^width`, by expanding into polynomials. SAT is hopeless at these.
//!
//! The difference of the two terms is rewritten from the newest factor down, so it cancels as soon as the expansion has
//! passed the place where they part. A bitwise function is a sum of multiples of conjunctions of its operands.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::{Args, Bits, Op, Term, Terms};

use crate::cases::Case;

const MAX_MONOMIALS: usize = 96;
const MAX_DEGREE: usize = 32;
const MAX_STEPS: usize = 64;
/// The most operands of a bitwise function, and the most operators in it.
const MAX_OPERANDS: usize = 4;
const MAX_OPERATORS: usize = 12;

/// A coefficient, never zero, for each sorted list of factors.
type Polynomial = BTreeMap<Args, Bits>;

/// Whether the two terms expand to the same polynomial, in which case they are equal in every model.
pub fn identical(t: &Terms, a: Term, b: Term) -> bool {
    let expander = Expander { t, width: t.width(a) };
    if expander.width == 1 {
        return false;
    }
    let mut difference = sum(expander.atom(a), negated(expander.atom(b)));
    let mut settled = FxHashSet::default();
    for _ in 0..MAX_STEPS {
        let open = difference.keys().flatten().filter(|factor| !settled.contains(*factor));
        let Some(&newest) = open.max() else { break };
        let expansion = expander.by_operator(newest).filter(|expansion| *expansion != expander.atom(newest));
        match expansion.and_then(|expansion| substitute(&difference, newest, &expansion)) {
            Some(rewritten) => difference = rewritten,
            None => drop(settled.insert(newest)),
        }
    }
    difference.is_empty()
}

/// The same case without its equations of the form `f * a = f * b`, if it has any. A product is zero exactly if its
/// factors have as many trailing zeros as it has bits.
pub fn factor_equations(t: &Terms, case: &Case) -> Option<Case> {
    let mut roots = [&case.facts[..], &[case.goal]].concat();
    let factored = |equation: Term| {
        let [a, b] = t.as_op(Op::Eq, equation).filter(|[a, _]| t.width(*a) > 2)?;
        let (width, expander) = (t.width(a), Expander { t, width: t.width(a) });
        let mut difference = sum(expander.atom(a), negated(expander.atom(b)));
        for _ in 0..MAX_OPERANDS {
            let is_arithmetic = |factor: &&Term| matches!(t.op(**factor), Op::Add | Op::Mul);
            let Some(&newest) = difference.keys().flatten().filter(is_arithmetic).max() else { break };
            difference = substitute(&difference, newest, &expander.by_operator(newest)?)?;
        }
        let longest = difference.keys().max_by_key(|factors| factors.len()).filter(|factors| factors.len() > 1)?;
        let common = *longest.iter().find(|factor| difference.keys().all(|factors| factors.contains(factor)))?;
        let rest = difference.iter().fold(t.zero(width), |total, (factors, coefficient)| {
            let at = factors.iter().position(|&factor| factor == common);
            let others = factors.iter().enumerate().filter(|(index, _)| Some(*index) != at);
            t.add(total, others.fold(t.constant(coefficient.clone()), |all, (_, &factor)| t.mul(all, factor)))
        });
        Some((equation, t.uge(t.add(t.cttz(common), t.cttz(rest)), t.int(width, width.into()))))
    };
    let images: FxHashMap<Term, Term> = t.reachable(&roots, |_| true).into_iter().filter_map(factored).collect();
    t.substitute(&mut roots, &images);
    let goal = roots.pop()?;
    (!images.is_empty()).then_some(Case { facts: roots, goal })
}

/// Whether an operator is one that expansion sees through and the normaliser does not.
pub fn is_expandable(t: &Terms, term: Term) -> bool {
    match t.op(term) {
        Op::Mul => !t.is_const(t.children(term)[0]) || t.op(t.children(term)[1]) == Op::Add,
        Op::Add => t.children(term).iter().any(|&summand| is_bitwise(t.op(summand))),
        op => matches!(op, Op::URem | Op::SRem | Op::Shl),
    }
}

fn is_bitwise(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::Xor | Op::Not)
}

struct Expander<'t> {
    t: &'t Terms,
    width: u32,
}

impl Expander<'_> {
    /// A term as a polynomial in its operands.
    fn by_operator(&self, term: Term) -> Option<Polynomial> {
        let (t, width) = (self.t, self.width);
        let (op, args) = (t.op(term), t.children(term));
        match op {
            Op::Add => args.iter().map(|&arg| self.atom(arg)).reduce(sum),
            Op::Mul => args[1..].iter().try_fold(self.atom(args[0]), |all, &arg| product(&all, &self.atom(arg))),
            Op::Shl if args[0] != t.one(width) => {
                product(&self.atom(args[0]), &self.atom(t.shl(t.one(width), args[1])))
            }
            Op::URem | Op::SRem => {
                let quotient = t.build(if op == Op::URem { Op::UDiv } else { Op::SDiv }, width, &args);
                Some(sum(self.atom(args[0]), negated(product(&self.atom(quotient), &self.atom(args[1]))?)))
            }
            Op::Concat => {
                let (&low, high) = args.split_last()?;
                let offset = t.as_const(low)?;
                let scale = constant(Bits::power_of_two(width, offset.width()));
                Some(sum(product(&scale, &self.atom(t.zext(t.concat_all(high), width)))?, constant(offset.zext(width))))
            }
            _ if is_bitwise(op) => self.bitwise(term),
            _ => None,
        }
    }

    /// The coefficient of each conjunction is the Möbius transform of the function's truth table.
    fn bitwise(&self, root: Term) -> Option<Polynomial> {
        let t = self.t;
        let mut operands = Vec::new();
        let table = [MAX_OPERATORS, 1].into_iter().find_map(|mut operators| {
            operands.clear();
            self.truth_table(root, &mut operands, &mut operators)
        })?;
        let mut coefficients = (0..1 << operands.len()).map(|row| i64::from(table >> row & 1)).collect_vec();
        for (bit, row) in (0..operands.len()).cartesian_product(0..coefficients.len()) {
            if row >> bit & 1 == 1 {
                coefficients[row] -= coefficients[row ^ 1 << bit];
            }
        }
        let mut total = Polynomial::new();
        for (row, coefficient) in coefficients.into_iter().enumerate().filter(|(_, coefficient)| *coefficient != 0) {
            let members = operands.iter().enumerate().filter(|(bit, _)| row >> bit & 1 == 1).map(|(_, &one)| one);
            let conjunction = members.sorted().reduce(|a, b| t.and(a, b)).unwrap_or(t.ones(self.width));
            total = sum(total, product(&constant(Bits::from_i64(self.width, coefficient)), &self.atom(conjunction))?);
        }
        Some(total)
    }

    /// A bit for each row, in which operand `n` is bit `n` of the row's number. Spends `operators` on looking inside.
    fn truth_table(&self, term: Term, operands: &mut Vec<Term>, operators: &mut usize) -> Option<u16> {
        const COLUMNS: [u16; MAX_OPERANDS] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];
        let op = self.t.op(term);
        if !is_bitwise(op) || *operators == 0 {
            if !operands.contains(&term) {
                operands.push(term);
            }
            return COLUMNS.get(operands.iter().position(|&operand| operand == term)?).copied();
        }
        *operators -= 1;
        let mut tables = self.t.children(term).into_iter().map(|child| self.truth_table(child, operands, operators));
        let first = tables.next()??;
        tables.try_fold(if op == Op::Not { !first } else { first }, |all, table| {
            Some(match op {
                Op::And => all & table?,
                Op::Or => all | table?,
                _ => all ^ table?,
            })
        })
    }

    fn atom(&self, term: Term) -> Polynomial {
        match self.t.as_const(term) {
            Some(value) => constant(value),
            None => Polynomial::from([(Args::from_slice(&[term]), Bits::new(self.width, 1))]),
        }
    }
}

/// `None` if the result is too large.
fn substitute(whole: &Polynomial, factor: Term, expansion: &Polynomial) -> Option<Polynomial> {
    let mut total = Polynomial::new();
    for (factors, coefficient) in whole {
        let others: Args = factors.iter().copied().filter(|&other| other != factor).collect();
        let power = factors.len() - others.len();
        let rest = Polynomial::from([(others, coefficient.clone())]);
        total = sum(total, (0..power).try_fold(rest, |all, _| product(&all, expansion))?);
    }
    (total.len() <= MAX_MONOMIALS).then_some(total)
}

fn constant(value: Bits) -> Polynomial {
    sum(Polynomial::new(), [(Args::new(), value)])
}

fn negated(polynomial: Polynomial) -> Polynomial {
    polynomial.into_iter().map(|(factors, coefficient)| (factors, coefficient.neg())).collect()
}

fn sum(mut total: Polynomial, monomials: impl IntoIterator<Item = (Args, Bits)>) -> Polynomial {
    for (factors, coefficient) in monomials {
        let coefficient = total.remove(&factors).map_or(coefficient.clone(), |earlier| earlier.add(&coefficient));
        if !coefficient.is_zero() {
            total.insert(factors, coefficient);
        }
    }
    total
}

fn product(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    let degree = |polynomial: &Polynomial| polynomial.keys().map(Args::len).max().unwrap_or(0);
    let times = |((left, x), (right, y)): ((&Args, &Bits), (&Args, &Bits))| {
        (itertools::merge(left, right).copied().collect(), x.mul(y))
    };
    (a.len() * b.len() <= 4 * MAX_MONOMIALS && degree(a) + degree(b) <= MAX_DEGREE)
        .then(|| sum(Polynomial::new(), itertools::iproduct!(a, b).map(times)))
}
