//! One-bit terms. A conjunction is a sorted set of literals, and a disjunction is the negation of one.

use smallvec::SmallVec;

use super::Operation;
use crate::{Op, Term, Terms};

/// A conjunction that would grow past this keeps its large operands whole, so that long chains stay linear in size.
const MAX_LITERALS: usize = 24;
/// Clauses are compared with each other only when there are at most this many.
const MAX_CLAUSES: usize = 8;

type Set = SmallVec<[Term; 32]>;

impl Terms {
    /// Whether a sorted set holds the negation of the literal.
    fn has_complement(&self, set: &[Term], literal: Term) -> bool {
        let complement = self.as_not(literal).or_else(|| self.arena.borrow().find(Op::Not, 1, &[literal]));
        complement.is_some_and(|complement| set.binary_search(&complement).is_ok())
    }

    /// The conjunction that a clause denies.
    fn as_clause(&self, term: Term) -> Option<Term> {
        self.as_not(term).filter(|&inner| self.op(inner) == Op::And)
    }

    /// The value that `condition` has whenever `given` holds, if their literals show it.
    pub(super) fn implied(&self, given: Term, condition: Term) -> Option<bool> {
        let known = self.operands_of(Op::And, given);
        let wanted = self.operands_of(Op::And, condition);
        if known.contains(&condition) || wanted.iter().all(|literal| known.binary_search(literal).is_ok()) {
            return Some(true);
        }
        let denied = |&literal: &Term| self.has_complement(&known, literal);
        (denied(&condition) || wanted.iter().any(denied)).then_some(false)
    }
}

pub fn disjunction(t: &Terms, operation: Operation) -> Option<Term> {
    (operation.width == 1).then(|| t.not(t.all(operation.args.iter().map(|&arg| t.not(arg)))))
}

pub fn conjunction(t: &Terms, operation: Operation) -> Option<Term> {
    if operation.width != 1 {
        return None;
    }
    let everything = sorted(operation.args.iter().flat_map(|&arg| t.operands_of(Op::And, arg)));
    let denies = |literal: Term| t.as_not(literal).is_some_and(|inner| everything.binary_search(&inner).is_ok());
    if everything.iter().any(|&literal| denies(literal)) {
        return Some(Term::FALSE);
    }
    let set = if everything.len() <= MAX_LITERALS {
        everything.clone()
    } else if let Some(&whole) = operation.args.iter().find(|&&arg| t.arena.borrow().is(arg, Op::And, &everything)) {
        return Some(whole);
    } else {
        sorted(operation.args.iter().copied())
    };
    if set.is_empty() {
        return Some(Term::TRUE);
    }
    let simpler = shorten_clauses(t, &set, &everything).or_else(|| merge_clauses(t, &set));
    Some(simpler.unwrap_or_else(|| t.finish(Op::And, 1, &set)))
}

fn sorted(literals: impl Iterator<Item = Term>) -> Set {
    let mut set: Set = literals.filter(|&literal| literal != Term::TRUE).collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// `a & !(a & b)` is `a & !b`, and `a & !(!a & b)` is `a`. A literal that justifies a change has fewer levels than
/// the clause that it changes, so no justification is circular.
fn shorten_clauses(t: &Terms, set: &[Term], known: &[Term]) -> Option<Term> {
    let mut result = Set::from_slice(set);
    for slot in &mut result {
        let Some(denied) = t.as_clause(*slot) else { continue };
        let mut literals = t.children(denied);
        if literals.iter().any(|&literal| t.has_complement(known, literal)) {
            *slot = Term::TRUE;
        } else if literals.iter().any(|literal| known.binary_search(literal).is_ok()) {
            literals.retain(|literal| known.binary_search(literal).is_err());
            *slot = t.not(t.all(literals));
        }
    }
    (result[..] != *set).then(|| t.all(result))
}

/// Factors `(a & b) | (a & c)`, and looks for pairs of clauses of which one absorbs or resolves with the other.
fn merge_clauses(t: &Terms, set: &[Term]) -> Option<Term> {
    let clauses: SmallVec<[(Term, Term); MAX_CLAUSES]> =
        set.iter().filter_map(|&term| Some((term, t.as_clause(term)?))).collect();
    if clauses.len() < 2 || (clauses.len() > MAX_CLAUSES && clauses.len() < set.len()) {
        return None;
    }
    let cubes: Vec<_> = clauses.iter().map(|&(_, denied)| t.children(denied)).collect();
    if clauses.len() == set.len() {
        let common = sorted(cubes[0].iter().copied().filter(|literal| cubes.iter().all(|cube| cube.contains(literal))));
        if !common.is_empty() {
            let rest = cubes.iter().map(|cube| t.all(cube.iter().copied().filter(|literal| !common.contains(literal))));
            return Some(t.not(t.and(t.any(rest), t.all(common.iter().copied()))));
        }
    }
    if clauses.len() > MAX_CLAUSES {
        return None;
    }
    for (i, small) in cubes.iter().enumerate() {
        for (j, large) in cubes.iter().enumerate().filter(|&(j, large)| i != j && small.len() <= large.len()) {
            let mut missing = small.iter().copied().filter(|literal| !large.contains(literal));
            let replacement = match (missing.next(), missing.next()) {
                (None, _) => Term::TRUE,
                (Some(pivot), None) if t.has_complement(large, pivot) => {
                    let opposite = t.not(pivot);
                    t.not(t.all(large.iter().copied().filter(|&literal| literal != opposite)))
                }
                _ => continue,
            };
            return Some(t.all(set.iter().map(|&term| if term == clauses[j].0 { replacement } else { term })));
        }
    }
    None
}

pub fn one_bit_arithmetic(t: &Terms, operation: Operation) -> Option<Term> {
    let (a, b) = operation.pair();
    (t.width(a) == 1).then(|| match operation.op {
        Op::Add => t.build(Op::Xor, 1, operation.args),
        Op::Mul => t.build(Op::And, 1, operation.args),
        Op::Eq => t.not(t.xor(a, b)),
        Op::Ult => t.and(t.not(a), b),
        _ => t.and(a, t.not(b)),
    })
}

pub fn one_bit_ite(t: &Terms, operation: Operation) -> Option<Term> {
    let &[condition, a, b] = operation.args else { return None };
    if operation.width != 1 {
        return None;
    }
    let given = |given: Term, arm: Term| match (arm, t.as_not(arm)) {
        (Term::TRUE | Term::FALSE, _) => Some(arm == Term::TRUE),
        (_, Some(inner)) => t.implied(given, inner).map(|holds| !holds),
        _ => t.implied(given, arm),
    };
    let opposite = t.not(condition);
    match (given(condition, a), given(opposite, b)) {
        (Some(true), _) => Some(t.or(condition, b)),
        (Some(false), _) => Some(t.and(opposite, b)),
        (_, Some(true)) => Some(t.or(opposite, a)),
        (_, Some(false)) => Some(t.and(condition, a)),
        _ if t.as_not(a) == Some(b) || t.as_not(b) == Some(a) => Some(t.xor(condition, b)),
        _ if t.as_not(condition).is_some() => None,
        _ => t.as_not(a).map(|inner| t.not(t.ite(condition, inner, t.not(b)))),
    }
}
