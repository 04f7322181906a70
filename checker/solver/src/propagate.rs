//! Rewriting a query with what its own top-level literals say.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_term::{Args, Op, Term, Terms};

const MAX_ROUNDS: usize = 2;

/// The literals of some conjunctions, without repeats.
pub fn conjuncts(t: &Terms, roots: &[Term]) -> Vec<Term> {
    let (mut seen, mut literals) = (FxHashSet::default(), Vec::new());
    let mut stack: Vec<Term> = roots.iter().rev().copied().collect();
    while let Some(term) = stack.pop() {
        if term != Term::TRUE && seen.insert(term) {
            if t.op(term) == Op::And { stack.extend(t.children(term).into_iter().rev()) } else { literals.push(term) }
        }
    }
    literals
}

/// The alternatives of some disjunctions, without repeats.
pub fn disjuncts(t: &Terms, roots: &[Term]) -> Vec<Term> {
    let negated: Vec<Term> = roots.iter().map(|&root| t.not(root)).collect();
    conjuncts(t, &negated).into_iter().map(|literal| t.not(literal)).collect()
}

/// Simplifies each fact by the others, and the goals by the facts. The conjunction of the facts keeps its meaning,
/// and so does each goal where they hold.
pub fn propagate(t: &Terms, facts: &mut Vec<Term>, goals: &mut [Term]) {
    *facts = conjuncts(t, facts);
    for _ in 0..MAX_ROUNDS {
        if facts.is_empty() || facts.contains(&Term::FALSE) {
            return;
        }
        let mut rewriter = Rewriter::default();
        // A fact is rewritten only by earlier ones, so none helps to remove itself or what it rests on.
        let mut order = facts.clone();
        order.sort_by_cached_key(|&fact| subject(t, fact));
        let mut rewritten = Vec::new();
        for &fact in &order {
            let simpler = rewriter.rewrite(t, fact);
            for literal in conjuncts(t, &[simpler]) {
                rewriter.learn(t, literal);
                rewritten.push(literal);
            }
        }
        rewriter.forget_rewrites();
        for goal in goals.iter_mut() {
            *goal = rewriter.rewrite(t, *goal);
        }
        let unchanged = rewritten == order;
        *facts = rewritten;
        if unchanged {
            return;
        }
    }
}

/// A literal's atom, and the value that it gives it.
fn atom(t: &Terms, literal: Term) -> (Term, Term) {
    t.as_op(Op::Not, literal).map_or((literal, Term::TRUE), |[inner]| (inner, Term::FALSE))
}

/// The oldest term that a literal lets us replace.
fn subject(t: &Terms, literal: Term) -> Term {
    t.as_op(Op::Eq, literal).map_or(atom(t, literal).0, |[a, b]| if t.is_const(b) { a } else { a.max(b) })
}

#[derive(Default)]
pub struct Rewriter {
    /// Terms that the facts so far make equal to simpler ones.
    known: FxHashMap<Term, Term>,
    rewritten: FxHashMap<Term, Term>,
}

impl Rewriter {
    pub fn learn(&mut self, t: &Terms, literal: Term) {
        let (atom, value) = atom(t, literal);
        if t.is_const(atom) {
            return;
        }
        self.known.insert(atom, value);
        match (t.op(atom), &t.children(atom)[..], value) {
            (Op::Eq, &[a, b], Term::TRUE) => {
                let keeps_a = !t.is_const(b) && a < b;
                self.known.insert(if keeps_a { b } else { a }, if keeps_a { a } else { b });
            }
            (op @ (Op::Ult | Op::Slt), &[a, b], Term::TRUE) if !t.is_const(b) => {
                self.learn_value(t, t.build(op, 1, &[b, a]), false);
            }
            _ => {}
        }
    }

    fn learn_value(&mut self, t: &Terms, literal: Term, holds: bool) {
        let (atom, value) = atom(t, literal);
        if !t.is_const(atom) {
            self.known.entry(atom).or_insert(if holds { value } else { t.not(value) });
        }
    }

    /// Lets what has been learned reach terms that were rewritten earlier.
    pub fn forget_rewrites(&mut self) {
        self.rewritten.clear();
    }

    fn image(&self, term: Term) -> Option<Term> {
        let image = self.known.get(&term).or(self.rewritten.get(&term))?;
        Some(*self.known.get(image).unwrap_or(image))
    }

    pub fn rewrite(&mut self, t: &Terms, root: Term) -> Term {
        let mut stack = vec![root];
        while let Some(&term) = stack.last() {
            if self.image(term).is_some() {
                stack.pop();
                continue;
            }
            let (children, depth) = (t.children(term), stack.len());
            stack.extend(children.iter().filter(|&&child| self.image(child).is_none()));
            if stack.len() == depth {
                let images: Args = children.iter().filter_map(|&child| self.image(child)).collect();
                self.rewritten
                    .insert(term, if images == children { term } else { t.build(t.op(term), t.width(term), &images) });
            }
        }
        self.image(root).unwrap_or(root)
    }
}
