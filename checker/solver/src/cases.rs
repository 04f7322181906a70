//! Dividing a hard goal into cases, each of which rewriting can simplify further.

use rustc_hash::FxHashMap;
use tv_term::{Op, Term, Terms};

use crate::budget::{Budget, Exhausted};
use crate::propagate::{conjuncts, disjuncts, propagate};

/// A goal is split into at most about this many cases.
const MAX_CASES: usize = 64;
/// The most terms that a first look at a goal's branches may rewrite.
const MAX_REWRITTEN: usize = 4_000;

/// One goal, with the facts as they are in its context.
#[derive(Clone)]
pub struct Case {
    pub facts: Vec<Term>,
    pub goal: Term,
}

/// The two cases of the condition that most choices between words in the goal depend on.
pub fn branch(t: &Terms, case: &Case) -> Option<[Case; 2]> {
    let mut votes: FxHashMap<Term, u64> = FxHashMap::default();
    for term in t.reachable(&[case.goal], |_| true).into_iter().rev() {
        // Votes flow down through conjunctions and negations to the atoms.
        let (children, op) = (t.children(term), t.op(term));
        if op == Op::Ite && t.width(term) > 1 {
            *votes.entry(children[0]).or_default() += 1 << 16;
        } else if let (Op::And | Op::Not, Some(&own)) = (op, votes.get(&term)) {
            votes.remove(&term);
            for &child in &children {
                *votes.entry(child).or_default() += own / children.len() as u64;
            }
        }
    }
    let (condition, _) = votes.into_iter().max_by_key(|&(atom, votes)| (votes, std::cmp::Reverse(atom)))?;
    Some([Term::TRUE, Term::FALSE].map(|value| {
        let mut facts = [&case.facts[..], &[case.goal]].concat();
        t.substitute(&mut facts, &FxHashMap::from_iter([(condition, value)]));
        let goal = t.and(t.all(facts.pop()), t.eq(condition, value));
        Case { facts, goal }
    }))
}

/// Whether a small goal becomes false by rewriting alone, once a few conditions of its choices are fixed.
pub fn vanishes_in_branches(t: &Terms, goal: Term) -> bool {
    let mut rewrites = MAX_REWRITTEN / t.reachable(&[goal], |_| true).len();
    let mut pending = vec![Case { facts: Vec::new(), goal }];
    while let Some(case) = pending.pop().filter(|_| rewrites > 0) {
        rewrites -= 1;
        match in_context(t, case).map(|case| branch(t, &case)) {
            None if pending.is_empty() => return true,
            None => {}
            Some(None) => return false,
            Some(Some(halves)) => pending.extend(halves),
        }
    }
    false
}

/// Splits a goal at its disjunctions, also at one that stands last in a conjunction.
pub fn split(t: &Terms, case: &Case, budget: &Budget) -> Result<Vec<Case>, Exhausted> {
    let mut pending = disjuncts(t, &[case.goal]);
    pending.reverse();
    let mut splits_left = MAX_CASES;
    let mut cases = Vec::new();
    while let Some(goal) = pending.pop() {
        budget.check()?;
        let mut literals = conjuncts(t, &[goal]);
        literals.sort_unstable();
        let alternatives = disjuncts(t, literals.pop().as_slice());
        if (2..=splits_left).contains(&alternatives.len()) {
            splits_left -= alternatives.len();
            let context = t.all(literals);
            pending.extend(alternatives.iter().rev().map(|&alternative| t.and(context, alternative)));
        } else {
            cases.extend(in_context(t, Case { facts: case.facts.clone(), goal }));
        }
    }
    Ok(cases)
}

/// Simplifies the goal's literals by each other, the facts by them, and them by the facts. A refuted case gives nothing.
pub fn in_context(t: &Terms, Case { mut facts, goal }: Case) -> Option<Case> {
    let mut literals = vec![goal];
    propagate(t, &mut literals, &mut facts);
    propagate(t, &mut facts, &mut literals);
    let goal = t.all(literals);
    (goal != Term::FALSE && !facts.contains(&Term::FALSE)).then_some(Case { facts, goal })
}
