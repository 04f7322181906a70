//! Bit-blasting by counterexample-guided refinement.
//!
//! A term is *cut* (its bits are free) or *open* (they are its operator's circuit), and an assumption is left out until
//! it is needed. So the circuit allows more than the query does, and `Unsat` is final. A model of the circuit gives
//! values to the symbols; if exact evaluation then makes the query hold, it is a real model. Otherwise the terms
//! where the two disagree show what to open, which assumptions to add, and which congruences to state.

use std::collections::VecDeque;

use itertools::Itertools;
use smallvec::SmallVec;
use tv_term::{Bits, Op, Term};

use crate::budget::{Budget, Exhausted};
use crate::circuit::{Circuit, Word, gate_estimate};
use crate::lemmas;
use crate::program::{Program, Slot};
use crate::ranks::ranks;
use crate::sat::{Lit, Outcome};

/// An operator with more gates than this is opened only when nothing else explains a false model.
const HEAVY_GATES: u64 = 700;
/// No operator with more gates than this is ever opened.
const MAX_GATES: u64 = 1_500_000;
/// Each refinement may open at least this many gates beyond those that it must.
const MIN_ALLOWANCE: u64 = 1_000;
/// The most assumptions to include before a model has broken any.
const MAX_CLOSE_FACTS: usize = 24;
/// After this many refinements, every broken assumption is included at once.
const PATIENT_ROUNDS: u32 = 8;
/// The most congruences to state along with one that a model broke.
const MAX_NEIGHBOURS: usize = 16;

#[derive(Clone, Default)]
struct State {
    open: bool,
    /// Empty until the circuit uses the term.
    bits: Word,
    included: bool,
}

pub struct Blaster<'p, 't> {
    pub program: &'p mut Program<'t>,
    budget: &'p Budget,
    circuit: Circuit,
    states: Vec<State>,
    /// The present assumptions that are not in the circuit yet.
    waiting: Vec<Slot>,
    /// The present goal, and the assumptions and lemmas that are in the circuit.
    included: Vec<Slot>,
    /// No other query will follow, so what is included can be asserted for good.
    is_final: bool,
    /// The value of each term in the last model of the circuit.
    believed: Vec<Bits>,
    /// Work outside the present circuit.
    ticks: u64,
}

impl<'p, 't> Blaster<'p, 't> {
    /// The search starts from the program's values, and a model is left in them.
    pub fn new(program: &'p mut Program<'t>, budget: &'p Budget) -> Self {
        let (states, waiting, included, believed) = Default::default();
        let circuit = Circuit::new();
        Blaster { program, budget, circuit, states, waiting, included, is_final: false, believed, ticks: 0 }
    }

    pub fn ticks(&self) -> u64 {
        self.ticks + self.circuit.ticks()
    }

    pub fn solve(&mut self, facts: &[Term], goal: Term, effort: u64) -> Result<Outcome, Exhausted> {
        for slot in self.included.drain(..) {
            self.states[slot].included = false;
        }
        let goal = self.add(goal);
        self.program.extend(facts);
        self.states.resize(self.program.len(), State::default());
        self.waiting = facts.iter().map(|&fact| self.program.slot(fact)).collect();
        // Facts about nothing but the goal's own symbols are likely to be needed.
        let support = self.program.steps[goal].support;
        let close = self.waiting.iter().copied().filter(|&fact| self.program.steps[fact].support & !support == 0);
        let mut roots: Vec<Slot> = [goal].into_iter().chain(close).collect();
        if roots.len() > MAX_CLOSE_FACTS {
            roots.truncate(1);
        }
        self.include(&roots, &[])?;
        self.run(effort)
    }

    /// Goes on with the last query, for good, in a new circuit. Terms that were opened late can now share gates.
    pub fn persist(mut self, effort: u64) -> Result<Outcome, Exhausted> {
        self.circuit = Circuit::new();
        self.states.iter_mut().for_each(|state| state.bits.clear());
        self.is_final = true;
        self.run(effort)
    }

    /// Goes on with the last query.
    pub fn run(&mut self, effort: u64) -> Result<Outcome, Exhausted> {
        let limit = self.ticks().saturating_add(effort);
        for round in 0.. {
            self.budget.check()?;
            let roots = (0..self.included.len()).map(|at| Ok(self.bits(self.included[at])?[0]));
            let roots = roots.collect::<Result<Vec<Lit>, Exhausted>>()?;
            if self.is_final {
                roots.iter().for_each(|&root| self.circuit.assert(root));
            }
            self.rank_inputs();
            match self.circuit.solve(&roots, limit.saturating_sub(self.ticks()), self.budget)? {
                Outcome::Sat => self.evaluate(),
                decided => return Ok(decided),
            }
            if self.included.iter().chain(&self.waiting).all(|&slot| self.program.holds(slot)) {
                return Ok(Outcome::Sat);
            }
            if self.ticks() >= limit || !self.refine(round, limit - self.ticks())? {
                break;
            }
        }
        Ok(Outcome::Undecided)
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
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => true,
            Op::Mul | Op::UMulOverflows | Op::SMulOverflows => !self.program.operands(slot).iter().any(is_constant),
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

    fn rank_inputs(&mut self) {
        for (leaf, lowest) in ranks(self.program, &self.included, |slot| self.states[slot].open) {
            for (rank, &bit) in (lowest..).zip(&self.states[leaf].bits) {
                self.circuit.set_rank(bit, rank);
            }
        }
    }

    /// Makes more terms roots of the circuit, and opens them and some others.
    fn include(&mut self, roots: &[Slot], others: &[Slot]) -> Result<(), Exhausted> {
        for &root in roots {
            if !std::mem::replace(&mut self.states[root].included, true) {
                self.included.push(root);
            }
        }
        self.waiting.retain(|&fact| !self.states[fact].included);
        self.open_around(&[others, roots].concat())
    }

    /// The waiting assumptions that the last run broke, by how many symbols they would bring into the circuit.
    fn broken_facts(&self) -> Vec<(u32, Slot)> {
        let support = |&slot: &Slot| self.program.steps[slot].support;
        let present = self.included.iter().map(support).fold(0, |all, own| all | own);
        let broken = self.waiting.iter().filter(|&&fact| !self.program.holds(fact));
        broken.map(|fact| ((support(fact) & !present).count_ones(), *fact)).sorted_unstable().collect()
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
        tv_term::work::spend(8 * states.len() as u64);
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
    fn refine(&mut self, round: u32, effort: u64) -> Result<bool, Exhausted> {
        let (mut light, mut heavy, mut new_facts) = (Vec::new(), Vec::new(), Vec::new());
        for slot in self.culprits(self.included.iter().copied().filter(|&root| !self.program.holds(root))) {
            if let Some(&twin) = self.program.twins.get(&slot) {
                let lemmas = self.congruences(twin, slot);
                new_facts.extend(self.unstated(lemmas));
            } else if self.is_heavy(slot) {
                heavy.push(slot);
            } else {
                light.push(slot);
            }
        }
        for &slot in &heavy {
            new_facts.extend(self.lemmas_for_heavy(slot));
        }
        // Lemmas bring in terms of their own, which may be what the circuit is wrong about.
        if let Some(&first) = heavy.iter().min().filter(|_| light.is_empty() && new_facts.is_empty()) {
            for slot in first..self.believed.len() {
                let is_cut = !self.states[slot].open && !matches!(self.program.steps[slot].op, Op::Apply(_));
                if is_cut && self.believed[slot] != self.program.values[slot] {
                    if self.is_heavy(slot) { new_facts.extend(self.lemmas_for_heavy(slot)) } else { light.push(slot) }
                }
            }
        }
        // Assumptions about other symbols are seldom needed for a proof, so they wait while there is more to try.
        let broken = self.broken_facts();
        let tolerated = match broken.first() {
            _ if round >= PATIENT_ROUNDS => u32::MAX,
            Some(&(fewest, _)) if light.is_empty() && new_facts.is_empty() => fewest,
            _ => 0,
        };
        new_facts.extend(broken.iter().filter(|fact| fact.0 <= tolerated).map(|fact| fact.1));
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
        self.include(&new_facts, &light)?;
        Ok(true)
    }

    /// The congruence of two applications. Those of each with the bytes next to the other would follow one by one,
    /// so they come along.
    fn congruences(&mut self, a: Slot, b: Slot) -> Vec<Term> {
        let (program, t) = (&*self.program, self.program.terms);
        let term = |slot: Slot| program.steps[slot].term;
        let base = |slot: Slot| program.operands(slot).last().map(|&address| t.split_offset(term(address)).0);
        let mut found = vec![lemmas::congruence(t, term(a), term(b))];
        let (base_a, base_b) = (base(a), base(b));
        let in_use = |&slot: &Slot| program.steps[slot].op == program.steps[a].op && !self.states[slot].bits.is_empty();
        for other in (0..self.states.len()).filter(in_use).filter(|&other| other != a && other != b) {
            match base(other) {
                _ if found.len() > MAX_NEIGHBOURS => break,
                own if own == base_a && own != Some(None) => found.push(lemmas::congruence(t, term(other), term(b))),
                own if own == base_b && own != Some(None) => found.push(lemmas::congruence(t, term(a), term(other))),
                _ => {}
            }
        }
        self.ticks += self.states.len() as u64 / 4;
        found
    }

    /// What can be said of a costly operator without its circuit.
    fn lemmas_for_heavy(&mut self, slot: Slot) -> Vec<Slot> {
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
        let congruences = congruences.take(2).collect();
        self.ticks += self.believed.len() as u64 / 4;
        let found = self.unstated(congruences);
        if found.is_empty() { self.unstated(lemmas::algebraic(terms, term)) } else { found }
    }

    /// The lemmas that the circuit does not have yet.
    fn unstated(&mut self, lemmas: Vec<Term>) -> Vec<Slot> {
        let slots = lemmas.into_iter().filter(|&lemma| lemma != Term::TRUE).map(|lemma| self.add(lemma)).collect_vec();
        slots.into_iter().filter(|&slot| !self.states[slot].included).collect()
    }
}
