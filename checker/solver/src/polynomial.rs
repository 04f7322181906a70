//! Identities of the ring of integers modulo `2^width`, by expanding into polynomials. SAT is hopeless at these.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tv_term::{Args, Bits, Op, Term, Terms};

const MAX_MONOMIALS: usize = 96;
const MAX_DEGREE: usize = 32;
const MAX_DEPTH: u32 = 16;

/// A coefficient, never zero, for each sorted list of factors.
type Polynomial = BTreeMap<Args, Bits>;

/// Whether the two terms expand to the same polynomial, in which case they are equal in every model.
pub fn identical(terms: &Terms, a: Term, b: Term) -> bool {
    let mut expander = Expander { terms, width: terms.width(a), expanded: FxHashMap::default() };
    expander.width > 1 && expander.expand(a, 0) == expander.expand(b, 0)
}

/// Whether an operator is one that expansion sees through and the normaliser does not.
pub fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    match terms.op(term) {
        Op::Mul => !terms.is_const(terms.children(term)[0]) || terms.op(terms.children(term)[1]) == Op::Add,
        op => matches!(op, Op::URem | Op::SRem | Op::Shl),
    }
}

struct Expander<'t> {
    terms: &'t Terms,
    width: u32,
    expanded: FxHashMap<Term, Polynomial>,
}

impl Expander<'_> {
    fn expand(&mut self, term: Term, depth: u32) -> Polynomial {
        if let Some(known) = self.expanded.get(&term) {
            return known.clone();
        }
        let expansion = (depth < MAX_DEPTH).then(|| self.by_operator(term, depth + 1)).flatten();
        let result = expansion.filter(|sum| sum.len() <= MAX_MONOMIALS).unwrap_or_else(|| self.atom(term));
        self.expanded.insert(term, result.clone());
        result
    }

    fn by_operator(&mut self, term: Term, depth: u32) -> Option<Polynomial> {
        let (t, width) = (self.terms, self.width);
        let (op, args) = (t.op(term), t.children(term));
        let minus_one = constant(Bits::ones(width));
        let mut expand = |arg| self.expand(arg, depth);
        match op {
            Op::Const => t.as_const(term).map(constant),
            Op::Add => args.into_iter().map(expand).reduce(sum),
            Op::Mul => args[1..].iter().try_fold(expand(args[0]), |all, &arg| product(&all, &expand(arg))),
            Op::Not => Some(sum(product(&minus_one, &expand(args[0]))?, minus_one)),
            Op::Shl if args[0] != t.one(width) => product(&expand(args[0]), &expand(t.shl(t.one(width), args[1]))),
            Op::URem | Op::SRem => {
                let quotient = t.build(if op == Op::URem { Op::UDiv } else { Op::SDiv }, width, &args);
                let multiple = product(&expand(quotient), &expand(args[1]))?;
                Some(sum(expand(args[0]), product(&minus_one, &multiple)?))
            }
            Op::Concat => {
                let (&low, high) = args.split_last()?;
                let offset = t.as_const(low)?;
                let scale = constant(Bits::power_of_two(width, offset.width()));
                Some(sum(product(&scale, &expand(t.zext(t.concat_all(high), width)))?, constant(offset.zext(width))))
            }
            _ => None,
        }
    }

    fn atom(&self, term: Term) -> Polynomial {
        Polynomial::from([(Args::from_slice(&[term]), Bits::new(self.width, 1))])
    }
}

fn constant(value: Bits) -> Polynomial {
    sum(Polynomial::new(), [(Args::new(), value)])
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
