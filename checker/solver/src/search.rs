//! Bit-blasting by counterexample-guided refinement.
//!
//! A term is *cut* (its bits are free) or *open* (they are its operator's circuit), and an assumption is left out until
//! it is needed. So the circuit allows more than the query does, and `Unsat` is final. A model of the circuit gives
//! values to the symbols; if exact evaluation then makes the query hold, it is a real model. Otherwise the terms
//! where the two disagree show what to open, which assumptions to add, and which congruences to state.

use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tv_term::{Bits, Op, Term};

use crate::budget::{Budget, Exhausted};
use crate::circuit::{Circuit, Word, gate_estimate};
use crate::lemmas;
use crate::program::{Program, Slot};
use crate::sat::{Lit, Outcome};

/// An operator with more gates than this is opened only when nothing else explains a false model.
const HEAVY_GATES: u64 = 700;
/// No operator with more gates than this is ever opened.
const MAX_GATES: u64 = 1_500_000;
/// Each refinement may open at least this many gates beyond those that it must.
const MIN_ALLOWANCE: u64 = 1_000;
const STEERING_RANK: i32 = 1 << 24;

#[derive(Clone, Default)]
struct State {
    open: bool,
    /// Empty until the circuit uses the term.
    bits: Word,
    asserted: bool,
    has_lemmas: bool,
}

pub struct Search<'p, 't> {
    pub program: &'p mut Program<'t>,
    budget: &'p Budget,
    circuit: Circuit,
    states: Vec<State>,
    /// The assumptions, and then lemmas.
    facts: Vec<Slot>,
    /// The facts that are in the circuit.
    asserted: Vec<Slot>,
    /// The value of each term in the last model of the circuit.
    believed: Vec<Bits>,
    /// Work outside the present circuit.
    ticks: u64,
    has_aliases: bool,
}

impl<'p, 't> Search<'p, 't> {
    /// The search starts from the program's values, and a model is left in them.
    pub fn new(program: &'p mut Program<'t>, assumptions: &[Term], budget: &'p Budget) -> Self {
        program.extend(assumptions);
        let facts = assumptions.iter().map(|&term| program.slot(term)).collect();
        let (states, asserted, believed) = Default::default();
        Search {
            program,
            budget,
            circuit: Circuit::new(),
            states,
            facts,
            asserted,
            believed,
            ticks: 0,
            has_aliases: false,
        }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks + self.circuit.ticks()
    }

    /// Starts a new circuit with the same terms open, if that would let more gates be shared.
    pub fn rebuild(&mut self) -> Result<(), Exhausted> {
        if std::mem::take(&mut self.has_aliases) {
            self.ticks += std::mem::replace(&mut self.circuit, Circuit::new()).ticks();
            self.states.iter_mut().for_each(|state| state.bits.clear());
            let asserted = std::mem::take(&mut self.asserted);
            self.assert_all(&asserted)?;
        }
        Ok(())
    }

    pub fn solve(&mut self, goal: Term, effort: u64) -> Result<Outcome, Exhausted> {
        let limit = self.ticks().saturating_add(effort);
        let goal = self.add(goal);
        self.open_around(&[goal])?;
        let lit = self.bits(goal)?[0];
        loop {
            self.budget.check()?;
            self.rank_inputs(goal);
            match self.circuit.solve(lit, limit.saturating_sub(self.ticks()), self.budget)? {
                Outcome::Sat => self.evaluate(),
                Outcome::Unsat => return Ok(Outcome::Unsat),
                Outcome::Undecided => return Ok(Outcome::Undecided),
            }
            let broken: Vec<Slot> =
                self.facts.iter().copied().chain([goal]).filter(|&slot| !self.program.holds(slot)).collect();
            if broken.is_empty() {
                return Ok(Outcome::Sat);
            }
            if self.ticks() >= limit || !self.refine(goal, &broken, limit - self.ticks())? {
                return Ok(Outcome::Undecided);
            }
        }
    }

    fn add(&mut self, term: Term) -> Slot {
        self.program.extend(&[term]);
        self.states.resize(self.program.len(), State::default());
        self.program.slot(term)
    }

    fn cost(&self, slot: Slot) -> u64 {
        gate_estimate(self.program.terms, self.program.steps[slot].term)
    }

    /// Whether an operator is costly to build or to reason about.
    fn is_heavy(&self, slot: Slot) -> bool {
        let is_constant = |&operand: &Slot| self.program.steps[operand].op == Op::Const;
        let is_nonlinear = match self.program.steps[slot].op {
            Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::UMulOverflows | Op::SMulOverflows => {
                !self.program.operands(slot).iter().any(is_constant)
            }
            _ => false,
        };
        self.cost(slot) > if is_nonlinear { HEAVY_GATES / 4 } else { HEAVY_GATES }
    }

    /// Opens the roots, and then the light terms nearest to them, up to an allowance.
    fn open_around(&mut self, roots: &[Slot]) -> Result<(), Exhausted> {
        let mut allowance = MIN_ALLOWANCE.max(self.circuit.cone_size() as u64 / 2);
        let mut opened = Vec::new();
        let mut queue: VecDeque<(Slot, bool)> = roots.iter().map(|&root| (root, true)).collect();
        while let Some((slot, required)) = queue.pop_front() {
            if self.states[slot].open || matches!(self.program.steps[slot].op, Op::Const | Op::Apply(_)) {
                continue;
            }
            let cost = self.cost(slot);
            if !required && (cost > allowance || self.is_heavy(slot)) {
                continue;
            }
            allowance = allowance.saturating_sub(cost);
            self.states[slot].open = true;
            opened.push(slot);
            for &operand in self.program.operands(slot) {
                if cost == 0 { queue.push_front((operand, false)) } else { queue.push_back((operand, false)) }
            }
        }
        opened.retain(|&slot| !self.states[slot].bits.is_empty());
        opened.sort_unstable();
        opened.into_iter().try_for_each(|slot| self.define(slot))
    }

    /// Ties the free bits of a term that was cut to its circuit.
    fn define(&mut self, slot: Slot) -> Result<(), Exhausted> {
        let free = std::mem::take(&mut self.states[slot].bits);
        let defined = self.bits(slot)?.to_vec();
        for (input, value) in free.into_iter().zip(defined).filter(|(input, _)| input.var() != 0) {
            self.circuit.define(input, value);
        }
        self.has_aliases = true;
        Ok(())
    }

    fn bits(&mut self, root: Slot) -> Result<&[Lit], Exhausted> {
        let mut stack = vec![root];
        let mut next_poll = self.ticks() + 200_000;
        while let Some(&slot) = stack.last() {
            let depth = stack.len();
            if !self.states[slot].bits.is_empty() {
                stack.pop();
                continue;
            }
            if self.states[slot].open {
                stack.extend(
                    self.program.operands(slot).iter().rev().filter(|&&operand| self.states[operand].bits.is_empty()),
                );
            }
            if stack.len() == depth {
                self.states[slot].bits = self.blast(slot);
            }
            if self.ticks() > next_poll {
                self.budget.check()?;
                next_poll = self.ticks() + 200_000;
            }
        }
        Ok(&self.states[root].bits)
    }

    fn blast(&mut self, slot: Slot) -> Word {
        let (step, value) = (&self.program.steps[slot], &self.program.values[slot]);
        if step.op == Op::Const {
            return Circuit::constant(value);
        }
        if self.states[slot].open {
            let operands = self.program.operands(slot).iter();
            let args: SmallVec<[&[Lit]; 4]> = operands.map(|&operand| &self.states[operand].bits[..]).collect();
            return self.circuit.operation(step.op, step.width as usize, &args);
        }
        let (zeros, ones) = self.program.terms.known_bits(step.term);
        let bit = |at| match (zeros.bit(at), ones.bit(at)) {
            (false, false) => self.circuit.input(value.bit(at)),
            (_, one) => Lit::FALSE.negated_if(one),
        };
        (0..step.width).map(bit).collect()
    }

    /// Gives bits that meet in a sum or a comparison the same rank, and bits that steer a higher one than all data.
    fn rank_inputs(&mut self, goal: Slot) {
        let (program, states) = (&*self.program, &self.states);
        let mut offsets = FxHashMap::from_iter(self.asserted.iter().chain([&goal]).map(|&root| (root, 0)));
        let mut pending: BinaryHeap<Slot> = offsets.keys().copied().collect();
        while let Some(slot) = pending.pop() {
            let (step, offset, operands) = (&program.steps[slot], offsets[&slot], program.operands(slot));
            if !states[slot].open {
                for (at, &bit) in (0..).zip(&states[slot].bits) {
                    self.circuit.set_rank(bit, offset + at);
                }
                continue;
            }
            let mut position = step.width as i32;
            for (index, &operand) in operands.iter().enumerate() {
                let width = program.steps[operand].width as i32;
                position -= width;
                let own = match step.op {
                    Op::Concat => offset + position,
                    Op::Extract(low) if step.width > 1 => offset - low as i32,
                    Op::Shl | Op::LShr | Op::AShr if index == 1 => STEERING_RANK,
                    _ if width == 1 => STEERING_RANK,
                    Op::Mul if program.steps[operands[0]].op == Op::Const => {
                        offset + program.values[operands[0]].trailing_zeros() as i32
                    }
                    _ if step.width == 1 => 0,
                    _ => offset,
                };
                let known = offsets.entry(operand).or_insert_with(|| {
                    pending.push(operand);
                    own
                });
                *known = own.max(*known);
            }
        }
    }

    fn assert_all(&mut self, facts: &[Slot]) -> Result<(), Exhausted> {
        for &fact in facts {
            self.states[fact].asserted = true;
            self.asserted.push(fact);
            let lit = self.bits(fact)?[0];
            self.circuit.assert(lit);
        }
        Ok(())
    }

    /// Evaluates exactly with the model's symbols, and works out what the circuit believes of every term.
    fn evaluate(&mut self) {
        let (circuit, states) = (&self.circuit, &self.states);
        // Bits that the query did not depend on keep the value that they have.
        let read = |slot: Slot, mut value: Bits| {
            for (at, &lit) in (0..).zip(&states[slot].bits) {
                if circuit.value(lit).is_some_and(|bit| bit != value.bit(at)) {
                    value.flip(at);
                }
            }
            value
        };
        self.program.run(|program, slot| read(slot, program.values[slot].clone()));
        self.believed.clear();
        for (slot, state) in states.iter().enumerate() {
            let is_computed = state.open && !state.bits.is_empty();
            let exact = || self.program.values[slot].clone();
            self.believed.push(if is_computed {
                self.program.compute(slot, &self.believed)
            } else {
                read(slot, exact())
            });
        }
        self.ticks += 8 * states.len() as u64;
    }

    /// The cut terms and applications that misled the circuit about the roots.
    fn culprits(&self, roots: impl Iterator<Item = Slot>) -> Vec<Slot> {
        let is_wrong = |slot: &Slot| self.believed[*slot] != self.program.values[*slot];
        let mut seen = vec![false; self.believed.len()];
        let (mut stack, mut culprits): (Vec<Slot>, _) = (roots.collect(), Vec::new());
        while let Some(slot) = stack.pop() {
            if std::mem::replace(&mut seen[slot], true) || !is_wrong(&slot) {
                continue;
            }
            let operands = self.program.operands(slot);
            match self.program.steps[slot].op {
                _ if !self.states[slot].open => culprits.push(slot),
                Op::Ite => {
                    stack.extend([operands[0], operands[if self.believed[operands[0]].is_zero() { 2 } else { 1 }]])
                }
                _ => stack.extend(operands),
            }
        }
        culprits
    }

    /// Makes the circuit stricter. Returns false if it cannot with the effort that is left.
    fn refine(&mut self, goal: Slot, broken: &[Slot], effort: u64) -> Result<bool, Exhausted> {
        let is_included = |slot: &Slot| *slot == goal || self.states[*slot].asserted;
        let mut new_facts: Vec<Slot> = broken.iter().copied().filter(|slot| !is_included(slot)).collect();
        let (mut light, mut heavy, mut lemmas) = (Vec::new(), Vec::new(), Vec::new());
        let terms = self.program.terms;
        for slot in self.culprits(broken.iter().copied().filter(is_included)) {
            let term = self.program.steps[slot].term;
            if let Some(&twin) = self.program.twins.get(&slot) {
                lemmas.push(lemmas::congruence(terms, self.program.steps[twin].term, term));
            } else if !self.is_heavy(slot) {
                light.push(slot);
            } else {
                heavy.push(slot);
                lemmas.extend(self.lemmas_for_heavy(slot));
            }
        }
        for lemma in lemmas {
            let slot = self.add(lemma);
            if lemma != Term::TRUE && !self.states[slot].asserted && !new_facts.contains(&slot) {
                self.facts.push(slot);
                new_facts.push(slot);
            }
        }
        if light.is_empty() && new_facts.is_empty() {
            heavy.sort_by_key(|&slot| (self.cost(slot), std::cmp::Reverse(slot)));
            let mut gates = 0;
            let allowance = heavy.first().map_or(0, |&slot| self.cost(slot).max(self.circuit.cone_size() as u64));
            light.extend(heavy.iter().take_while(|&&slot| {
                gates += self.cost(slot);
                gates <= allowance.min(MAX_GATES).min(effort / 16)
            }));
            if light.is_empty() {
                return Ok(false);
            }
        }
        light.extend(&new_facts);
        self.open_around(&light)?;
        self.assert_all(&new_facts)?;
        Ok(true)
    }

    /// What can be said of a costly operator without its circuit.
    fn lemmas_for_heavy(&mut self, slot: Slot) -> Vec<Term> {
        let (program, terms) = (&*self.program, self.program.terms);
        let term = program.steps[slot].term;
        let is_twin = |&other: &Slot| {
            let differs = || self.believed[other] != self.believed[slot];
            other != slot
                && program.steps[other].op == program.steps[slot].op
                && !self.states[other].bits.is_empty()
                && differs()
        };
        let congruences = (0..self.believed.len())
            .filter(is_twin)
            .filter_map(|other| lemmas::congruence_by_value(program, other, slot));
        let mut found: Vec<Term> = congruences.take(2).collect();
        self.ticks += self.believed.len() as u64 / 4;
        if found.is_empty() && !std::mem::replace(&mut self.states[slot].has_lemmas, true) {
            found = lemmas::algebraic(terms, term);
        }
        found
    }
}
