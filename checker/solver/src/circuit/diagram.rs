//! Deciding a query by decision diagrams. A root is taken in only when a candidate model breaks it.

use rustc_hash::FxHashMap;

use super::{Circuit, Gate};
use crate::bdd::{Bdd, Diagrams};
use crate::budget::{Budget, Exhausted};
use crate::sat::{Lit, Outcome, Var};

const MAX_LEVELS: usize = 4_000;
const TICKS_PER_STEP: u64 = 6;
/// This keeps memory to about 100 MB.
const MAX_STEPS: u64 = 2_000_000;
/// The clock is read after this many steps.
const POLL_STEPS: u64 = 50_000;

struct Translation {
    diagrams: Diagrams,
    built: FxHashMap<Var, Bdd>,
    max_steps: u64,
}

impl Translation {
    fn get(&self, lit: Lit) -> Option<Bdd> {
        self.built.get(&lit.var()).map(|bdd| bdd.negated_if(lit.is_negated()))
    }

    /// Retries an operation, which finds its earlier work in the cache, with a look at the clock between tries.
    fn limited(&mut self, budget: &Budget, operation: impl Fn(&mut Diagrams) -> Option<Bdd>) -> Option<Bdd> {
        loop {
            if let Some(result) = operation(&mut self.diagrams) {
                return Some(result);
            }
            if self.diagrams.steps > self.max_steps || budget.check().is_err() {
                return None;
            }
            self.diagrams.limit = self.max_steps.min(self.diagrams.steps + POLL_STEPS);
        }
    }
}

impl Circuit {
    pub(super) fn decide_by_diagrams(&mut self, effort: u64, budget: &Budget) -> Result<Outcome, Exhausted> {
        let mut inputs: Vec<Var> =
            self.cone.iter().copied().filter(|&var| self.nodes[var as usize].gate == Gate::Input).collect();
        if inputs.len() > MAX_LEVELS {
            return Ok(Outcome::Undecided);
        }
        inputs.sort_by_key(|&var| (self.nodes[var as usize].rank, var));
        let max_steps = MAX_STEPS.min(effort / TICKS_PER_STEP);
        let mut translation = Translation { diagrams: Diagrams::new(), built: FxHashMap::default(), max_steps };
        translation.built.insert(0, Bdd::FALSE);
        for (level, &var) in (1..).zip(&inputs) {
            translation.built.insert(var, translation.diagrams.variable(level));
        }
        let outcome = self.conjoin(&mut translation, &inputs, budget);
        self.sat.ticks += TICKS_PER_STEP * translation.diagrams.steps;
        self.sat.report_work();
        budget.check().map(|()| outcome.unwrap_or(Outcome::Undecided))
    }

    fn conjoin(&mut self, translation: &mut Translation, inputs: &[Var], budget: &Budget) -> Option<Outcome> {
        let mut values: Vec<bool> = [&0].into_iter().chain(inputs).map(|&var| self.sat.phase(Lit::of(var))).collect();
        let (mut all, mut next) = (Bdd::TRUE, self.roots.first().copied());
        while let Some(root) = next {
            let root = self.translate(translation, root, budget)?;
            all = translation.limited(budget, |diagrams| diagrams.and(all, root))?;
            if all == Bdd::FALSE {
                return Some(Outcome::Unsat);
            }
            translation.diagrams.satisfy(all, &mut values);
            for (&var, &value) in inputs.iter().zip(&values[1..]) {
                self.sat.set_phase(var, value);
            }
            for &var in &self.cone {
                let gate = self.nodes[var as usize].gate;
                if gate != Gate::Input {
                    self.sat.set_phase(var, self.phase_of(gate));
                }
            }
            translation.diagrams.steps += self.cone.len() as u64 / TICKS_PER_STEP;
            next = self.roots.iter().copied().find(|&fact| !self.sat.phase(fact));
        }
        Some(Outcome::Sat)
    }

    fn translate(&self, translation: &mut Translation, root: Lit, budget: &Budget) -> Option<Bdd> {
        let mut stack = vec![root];
        while let Some(&lit) = stack.last() {
            if translation.get(lit).is_some() {
                stack.pop();
                continue;
            }
            let gate = self.nodes[lit.var() as usize].gate;
            let operands = gate.operands();
            let [Some(a), Some(b), Some(c)] = operands.map(|operand| translation.get(operand)) else {
                stack.extend(operands);
                continue;
            };
            translation.diagrams.steps += 1;
            let bdd = translation.limited(budget, |diagrams| match gate {
                Gate::Input | Gate::Alias(_) => Some(a),
                Gate::And(..) => diagrams.and(a, b),
                Gate::Xor(..) => diagrams.xor(a, b),
                Gate::Mux(..) => diagrams.ite(a, b, c),
                Gate::Majority(..) => diagrams.xor(a, b).and_then(|differ| diagrams.ite(differ, c, a)),
            })?;
            translation.built.insert(lit.var(), bdd);
        }
        translation.get(root)
    }
}
