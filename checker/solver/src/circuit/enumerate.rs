//! Trying every input, many at a time. With few inputs this beats search, above all on multipliers.

use rustc_hash::FxHashMap;

use super::{Circuit, Gate};
use crate::budget::{Budget, Exhausted};
use crate::sat::{Lit, Outcome};

/// One pass over the circuit tries `2^BLOCK_INPUTS` inputs.
const BLOCK_INPUTS: u32 = 10;
const WORDS: usize = 1 << (BLOCK_INPUTS - 6);
const MAX_INPUTS: u32 = 40;

type Block = [u64; WORDS];

impl Circuit {
    fn input_count(&self) -> u32 {
        self.cone.iter().filter(|&&var| self.nodes[var as usize].gate == Gate::Input).count() as u32
    }

    pub(super) fn enumeration_ticks(&self) -> u64 {
        match self.input_count() {
            inputs @ ..=MAX_INPUTS => (self.cone.len() as u64 + 8) << inputs.saturating_sub(BLOCK_INPUTS),
            _ => u64::MAX,
        }
    }

    pub(super) fn enumerate(&mut self, budget: &Budget) -> Result<Outcome, Exhausted> {
        // Row 0 is the constant.
        let rows: FxHashMap<_, _> = [&0].into_iter().chain(&self.cone).copied().zip(0..).collect();
        let source = |lit: Lit| -> (usize, u64) { (rows[&lit.var()], if lit.is_negated() { u64::MAX } else { 0 }) };
        let (mut inputs, mut steps) = (Vec::new(), Vec::new());
        for (row, &var) in (1..).zip(&self.cone) {
            match self.nodes[var as usize].gate {
                Gate::Input => inputs.push(row),
                gate => steps.push((row, gate, gate.operands().map(source))),
            }
        }
        let roots: Vec<_> = self.roots.iter().map(|&root| source(root)).collect();
        let mut values: Vec<Block> = vec![[0; WORDS]; self.cone.len() + 1];
        let (inner, outer) = inputs.split_at(inputs.len().min(BLOCK_INPUTS as usize));
        for (position, &row) in inner.iter().enumerate() {
            let word =
                |word: usize| (0..64).fold(0, |bits, bit| bits | (((word * 64 + bit) >> position & 1) as u64) << bit);
            values[row] = std::array::from_fn(word);
        }
        let passes_between_polls = (1 << 16) / values.len() as u64 + 1;
        for pass in 0..1u64 << outer.len() {
            if pass.is_multiple_of(passes_between_polls) {
                budget.check()?;
            }
            self.sat.ticks += values.len() as u64;
            self.sat.report_work();
            for (position, &row) in outer.iter().enumerate() {
                values[row] = [(pass >> position & 1).wrapping_neg(); WORDS];
            }
            for &(row, gate, operands) in &steps {
                values[row] = evaluate(gate, operands.map(|(row, flip)| (&values[row], flip)));
            }
            let satisfied =
                |word: usize| roots.iter().fold(u64::MAX, |all, &(row, flip)| all & (values[row][word] ^ flip));
            if let Some(word) = (0..WORDS).find(|&word| satisfied(word) != 0) {
                let bit = satisfied(word).trailing_zeros();
                for (&var, block) in self.cone.iter().zip(&values[1..]) {
                    self.sat.set_phase(var, block[word] >> bit & 1 == 1);
                }
                return Ok(Outcome::Sat);
            }
        }
        Ok(Outcome::Unsat)
    }
}

/// The match is outside the loop so that each loop is vectorised.
#[inline]
fn evaluate(gate: Gate, [a, b, c]: [(&Block, u64); 3]) -> Block {
    macro_rules! each_word {
        () => {
            std::array::from_fn(|word| gate.apply(a.0[word] ^ a.1, b.0[word] ^ b.1, c.0[word] ^ c.1))
        };
    }
    match gate {
        Gate::Input | Gate::Alias(_) => each_word!(),
        Gate::And(..) => each_word!(),
        Gate::Xor(..) => each_word!(),
        Gate::Mux(..) => each_word!(),
        Gate::Majority(..) => each_word!(),
    }
}
