//! Terms laid out in an array, operands first, to be evaluated many times.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use tv_term::{Bias, Bits, Model, Op, Symbol, Term, Terms};

/// A term's place in a [`Program`].
pub type Slot = usize;

pub struct Entry {
    pub term: Term,
    pub op: Op,
    pub width: u32,
    /// Of a symbol.
    pub bias: Bias,
    /// The symbols under the term, each hashed to one bit.
    pub support: u128,
    operands: Range<usize>,
}

pub struct Program<'t> {
    pub terms: &'t Terms,
    pub steps: Vec<Entry>,
    /// The values from the last run.
    pub values: Vec<Bits>,
    /// From the last run: an application that took its value from an earlier one with equal arguments, and that one.
    pub twins: FxHashMap<Slot, Slot>,
    operands: Vec<Slot>,
    slots: FxHashMap<Term, Slot>,
    symbols: FxHashMap<Symbol, u32>,
    applications: FxHashMap<u64, Slot>,
}

impl<'t> Program<'t> {
    pub fn new(terms: &'t Terms, roots: &[Term]) -> Self {
        let mut program = Program {
            terms,
            steps: Vec::new(),
            values: Vec::new(),
            twins: FxHashMap::default(),
            operands: Vec::new(),
            slots: FxHashMap::default(),
            symbols: FxHashMap::default(),
            applications: FxHashMap::default(),
        };
        program.extend(roots);
        program
    }

    /// Adds terms and evaluates them. New symbols get their defaults, which need not be consistent until the next run.
    pub fn extend(&mut self, roots: &[Term]) {
        let roots: Vec<Term> = roots.iter().copied().filter(|root| !self.slots.contains_key(root)).collect();
        for term in self.terms.reachable(&roots, |term| !self.slots.contains_key(&term)) {
            let (slot, start) = (self.steps.len(), self.operands.len());
            self.operands.extend(self.terms.children(term).iter().map(|child| self.slots[child]));
            let op = self.terms.op(term);
            let info = if let Op::Apply(symbol) = op { Some(self.terms.symbol_info(symbol)) } else { None };
            let (width, bias) = (self.terms.width(term), info.as_ref().map_or(Bias::Edge, |info| info.bias));
            let own = match op {
                Op::Apply(symbol) => {
                    let next = self.symbols.len() as u32;
                    1 << (*self.symbols.entry(symbol).or_insert(next) % u128::BITS)
                }
                _ => 0,
            };
            let support = self.operands[start..].iter().fold(own, |all, &operand| all | self.steps[operand].support);
            self.steps.push(Entry { term, op, width, bias, support, operands: start..self.operands.len() });
            self.slots.insert(term, slot);
            tv_term::work::spend(4);
            let given = info.map(|info| info.default_value()).or_else(|| self.terms.as_const(term));
            self.values.push(given.unwrap_or_else(|| self.compute(slot, &self.values)));
        }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn slot(&self, term: Term) -> Slot {
        self.slots[&term]
    }

    pub fn operands(&self, slot: Slot) -> &[Slot] {
        &self.operands[self.steps[slot].operands.clone()]
    }

    pub fn holds(&self, slot: Slot) -> bool {
        !self.values[slot].is_zero()
    }

    /// An operator's value, given those of its operands.
    #[inline]
    pub fn compute(&self, slot: Slot, values: &[Bits]) -> Bits {
        let (step, operands) = (&self.steps[slot], self.operands(slot));
        step.op.fold_by(step.width, operands.len(), |index| &values[operands[index]])
    }

    /// Evaluates everything. `choose` gives a symbol's value at arguments that it has not had yet; it sees the new
    /// values of earlier slots and the old values of the rest.
    pub fn run(&mut self, mut choose: impl FnMut(&Program, Slot) -> Bits) {
        tv_term::work::spend(self.len() as u64);
        self.applications.clear();
        self.twins.clear();
        for slot in 0..self.len() {
            self.values[slot] = match self.steps[slot].op {
                Op::Const => continue,
                Op::Apply(_) => match self.earlier_twin(slot) {
                    Some(twin) => {
                        self.twins.insert(slot, twin);
                        self.values[twin].clone()
                    }
                    None => choose(self, slot),
                },
                _ => self.compute(slot, &self.values),
            };
        }
    }

    fn earlier_twin(&mut self, slot: Slot) -> Option<Slot> {
        if self.operands(slot).is_empty() {
            return None;
        }
        let mut hasher = FxHasher::default();
        self.steps[slot].op.hash(&mut hasher);
        self.operand_values(slot).for_each(|value| value.hash(&mut hasher));
        let mut key = hasher.finish();
        loop {
            let first = *self.applications.entry(key).or_insert(slot);
            match first {
                first if first == slot => return None,
                first if self.same_call(first, slot) => return Some(first),
                _ => key = key.wrapping_add(1),
            }
        }
    }

    /// Whether two slots apply one operator to equal values.
    pub fn same_call(&self, a: Slot, b: Slot) -> bool {
        self.steps[a].op == self.steps[b].op && self.operand_values(a).eq(self.operand_values(b))
    }

    fn operand_values(&self, slot: Slot) -> impl Iterator<Item = &Bits> {
        self.operands(slot).iter().map(|&operand| &self.values[operand])
    }

    /// The symbols' values in the last run.
    pub fn model(&self) -> Model {
        let mut model = Model::default();
        for (slot, step) in self.steps.iter().enumerate() {
            if let Op::Apply(symbol) = step.op {
                let args: SmallVec<[Bits; 3]> = self.operand_values(slot).cloned().collect();
                model.set(&self.terms.symbol_info(symbol).name, &args, self.values[slot].clone());
            }
        }
        model
    }
}
