//! The value of a term in a model. No rewrite rule takes part.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Bits, Model, Op, Term, Terms};

/// Evaluates terms, each at most once. Terms may be added to the arena between calls.
pub struct Evaluator<'a> {
    terms: &'a Terms,
    model: &'a Model,
    values: FxHashMap<Term, Bits>,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, model: &'a Model) -> Self {
        Evaluator { terms, model, values: FxHashMap::default() }
    }

    pub fn holds(&mut self, term: Term) -> bool {
        !self.value(term).is_zero()
    }

    pub fn value(&mut self, root: Term) -> Bits {
        if let Some(value) = self.terms.as_const(root) {
            return value;
        }
        let mut stack = vec![root];
        while let Some(&term) = stack.last() {
            if self.values.contains_key(&term) {
                stack.pop();
                continue;
            }
            let children = self.terms.children(term);
            let depth = stack.len();
            stack.extend(children.iter().filter(|child| !self.values.contains_key(child)));
            if stack.len() == depth {
                let args: SmallVec<[Bits; 3]> = children.iter().map(|child| self.values[child].clone()).collect();
                self.values.insert(term, self.compute(term, &args));
            }
        }
        self.values[&root].clone()
    }

    fn compute(&self, term: Term, args: &[Bits]) -> Bits {
        crate::work::spend(4);
        match self.terms.op(term) {
            Op::Const => self.terms.as_const(term).expect("a constant has a value"),
            Op::Apply(symbol) => {
                let info = self.terms.symbol_info(symbol);
                let entry = self.model.get(&info.name, args).filter(|value| value.width() == info.width);
                entry.cloned().unwrap_or_else(|| info.default_value())
            }
            op => op.fold(self.terms.width(term), args),
        }
    }
}
