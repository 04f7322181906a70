//! Boolean circuits with structural hashing, and their satisfiability.
//!
//! A gate is a SAT variable. Its clauses are written when a query first depends on it. An input can later be defined
//! as another literal, which is how an abstraction is refined without starting again.

mod diagram;
mod enumerate;
mod float;
mod operations;
mod words;

use rustc_hash::FxHashMap;

pub use self::operations::gate_estimate;
pub use self::words::Word;
use crate::budget::{Budget, Exhausted};
use crate::sat::{Lit, Outcome, Sat, Var};

/// The ticks that SAT gets before another method is tried.
const FIRST_SHARE: u64 = 10_000;
/// Beyond this, diagrams would only run into their limit on memory again.
const MAX_DIAGRAM_SHARE: u64 = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Input,
    Alias(Lit),
    And(Lit, Lit),
    Xor(Lit, Lit),
    /// Condition, then, else.
    Mux(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

impl Gate {
    /// Padded with constants.
    fn operands(self) -> [Lit; 3] {
        match self {
            Gate::Input => [Lit::FALSE; 3],
            Gate::Alias(a) => [a, Lit::FALSE, Lit::FALSE],
            Gate::And(a, b) | Gate::Xor(a, b) => [a, b, Lit::FALSE],
            Gate::Mux(a, b, c) | Gate::Majority(a, b, c) => [a, b, c],
        }
    }

    /// The output for 64 sets of operands at once.
    #[inline]
    fn apply(self, a: u64, b: u64, c: u64) -> u64 {
        match self {
            Gate::Input | Gate::Alias(_) => a,
            Gate::And(..) => a & b,
            Gate::Xor(..) => a ^ b,
            Gate::Mux(..) => a & b | !a & c,
            Gate::Majority(..) => a & b | c & (a | b),
        }
    }
}

#[derive(Clone, Copy)]
struct Node {
    gate: Gate,
    has_clauses: bool,
    /// The last query whose cone held this node.
    visit: u32,
    /// An input of higher rank stands nearer the root of a decision diagram.
    rank: i64,
}

pub struct Circuit {
    nodes: Vec<Node>,
    table: FxHashMap<Gate, Var>,
    sat: Sat,
    /// What the last query asked to be true, the goal first.
    roots: Vec<Lit>,
    /// What the last query depended on, operands first.
    cone: Vec<Var>,
    visit: u32,
}

impl Circuit {
    pub fn new() -> Circuit {
        let constant = Node { gate: Gate::Input, has_clauses: true, visit: u32::MAX, rank: 0 };
        let (table, sat) = (FxHashMap::default(), Sat::new());
        Circuit { nodes: vec![constant], table, sat, roots: Vec::new(), cone: Vec::new(), visit: 0 }
    }

    /// The work done so far, in the SAT solver's ticks.
    pub fn ticks(&self) -> u64 {
        self.sat.ticks
    }

    pub fn cone_size(&self) -> usize {
        self.cone.len()
    }

    /// A free bit. The search tries the hint first.
    pub fn input(&mut self, hint: bool) -> Lit {
        self.push(Gate::Input, hint)
    }

    /// Says how significant an input is in the arithmetic that it feeds.
    pub fn set_rank(&mut self, input: Lit, rank: i64) {
        self.nodes[input.var() as usize].rank = rank;
    }

    /// Makes an input equal to a literal that does not depend on it.
    pub fn define(&mut self, input: Lit, value: Lit) {
        self.nodes[input.var() as usize] = Node { gate: Gate::Alias(value), has_clauses: false, visit: 0, rank: 0 };
    }

    /// Restricts all later queries, which must have the fact among their roots.
    pub fn assert(&mut self, fact: Lit) {
        self.sat.add_clause(&[fact]);
    }

    /// The literal's value in the last model, if the query depended on it.
    pub fn value(&self, lit: Lit) -> Option<bool> {
        (lit.var() == 0 || self.sat.is_active(lit.var())).then(|| self.sat.phase(lit))
    }

    /// Can the roots, of which the first is the goal, all be true?
    pub fn solve(&mut self, roots: &[Lit], effort: u64, budget: &Budget) -> Result<Outcome, Exhausted> {
        self.roots = roots.to_vec();
        if roots.contains(&Lit::FALSE) {
            return Ok(Outcome::Unsat);
        }
        self.collect_cone(budget)?;
        self.sat.set_active(&self.cone);
        // The three methods take turns, with growing shares, so the cost is within a factor of that of the best.
        let limit = self.ticks().saturating_add(effort);
        let enumeration = self.enumeration_ticks();
        let mut share = FIRST_SHARE + 12 * self.cone.len() as u64;
        loop {
            let mut outcome = self.sat.solve(roots, share.min(enumeration / 4), budget)?;
            if outcome == Outcome::Undecided && enumeration > 16 * share && share < MAX_DIAGRAM_SHARE {
                outcome = self.decide_by_diagrams(2 * share, budget)?;
            }
            if outcome == Outcome::Undecided && enumeration <= 16 * share {
                outcome = self.enumerate(budget)?;
            }
            if outcome != Outcome::Undecided || self.ticks() >= limit {
                return Ok(outcome);
            }
            share = (4 * share).min(limit - self.ticks()).max(share);
        }
    }

    fn collect_cone(&mut self, budget: &Budget) -> Result<(), Exhausted> {
        self.visit += 1;
        self.cone.clear();
        let mut stack: Vec<(Var, bool)> = self.roots.iter().map(|root| (root.var(), false)).collect();
        while let Some((var, operands_done)) = stack.pop() {
            let node = &mut self.nodes[var as usize];
            if operands_done {
                self.cone.push(var);
                if !std::mem::replace(&mut node.has_clauses, true) {
                    self.write_clauses(var);
                }
                if self.cone.len().is_multiple_of(1 << 14) {
                    budget.check()?;
                }
            } else if node.visit < self.visit {
                node.visit = self.visit;
                stack.push((var, true));
                stack.extend(node.gate.operands().iter().filter(|lit| lit.var() != 0).map(|lit| (lit.var(), false)));
            }
        }
        self.sat.ticks += 4 * self.cone.len() as u64;
        Ok(())
    }

    fn write_clauses(&mut self, var: Var) {
        let out = Lit::of(var);
        let mut add = |clauses: &[&[Lit]]| clauses.iter().for_each(|clause| self.sat.add_clause(clause));
        match self.nodes[var as usize].gate {
            Gate::Input => {}
            Gate::Alias(a) => add(&[&[!out, a], &[out, !a]]),
            Gate::And(a, b) => add(&[&[!out, a], &[!out, b], &[out, !a, !b]]),
            Gate::Xor(a, b) => add(&[&[!out, a, b], &[!a, !b, !out], &[out, !a, b], &[a, !b, out]]),
            Gate::Mux(c, a, b) => {
                add(&[&[!out, a, !c], &[out, !a, !c], &[!out, b, c], &[out, !b, c]]);
                if a != !b {
                    add(&[&[a, b, !out], &[!a, !b, out]]);
                }
            }
            Gate::Majority(a, b, c) => {
                add(&[&[a, b, !out], &[c, !out, a], &[b, c, !out], &[!a, !b, out], &[!c, out, !a], &[!b, !c, out]]);
            }
        }
    }

    fn push(&mut self, gate: Gate, phase: bool) -> Lit {
        self.nodes.push(Node { gate, has_clauses: false, visit: 0, rank: 0 });
        self.sat.ticks += 16;
        Lit::of(self.sat.new_var(phase))
    }

    fn gate(&mut self, gate: Gate) -> Lit {
        let fresh = self.nodes.len() as Var;
        let var = *self.table.entry(gate).or_insert(fresh);
        if var != fresh {
            return Lit::of(var);
        }
        self.push(gate, self.phase_of(gate))
    }

    fn phase_of(&self, gate: Gate) -> bool {
        let [a, b, c] = gate.operands().map(|lit| u64::from(self.sat.phase(lit)));
        gate.apply(a, b, c) & 1 == 1
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        if let Gate::And(x, y) = self.nodes[b.var() as usize].gate {
            match (b.is_negated(), a) {
                (false, _) if a == x || a == y => return b,
                (false, _) if a == !x || a == !y => return Lit::FALSE,
                (true, _) if a == !x || a == !y => return a,
                (true, _) if a == x => return self.gate_and(a, !y),
                (true, _) if a == y => return self.gate_and(a, !x),
                _ => {}
            }
        }
        self.gate(Gate::And(a, b))
    }

    fn gate_and(&mut self, a: Lit, b: Lit) -> Lit {
        self.gate(Gate::And(a.min(b), a.max(b)))
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.min(b).positive(), a.max(b).positive());
        let positive = match self.nodes[b.var() as usize].gate {
            _ if a == b => Lit::FALSE,
            _ if a == Lit::FALSE => b,
            Gate::Xor(x, y) if x == a => y,
            Gate::Xor(x, y) if y == a => x,
            _ => self.gate(Gate::Xor(a, b)),
        };
        positive.negated_if(negate)
    }

    pub fn mux(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let (c, a, b) =
            if condition.is_negated() { (!condition, otherwise, then) } else { (condition, then, otherwise) };
        match () {
            () if c == Lit::FALSE || a == b => b,
            () if a == Lit::TRUE || a == c => self.or(c, b),
            () if a == Lit::FALSE || a == !c => self.and(!c, b),
            () if b == Lit::TRUE || b == !c => self.or(!c, a),
            () if b == Lit::FALSE || b == c => self.and(c, a),
            () if a == !b => self.xor(c, b),
            () => self.gate(Gate::Mux(c, a.positive(), b.negated_if(a.is_negated()))).negated_if(a.is_negated()),
        }
    }

    pub fn majority(&mut self, a: Lit, b: Lit, c: Lit) -> Lit {
        let mut sorted = [a, b, c];
        sorted.sort_unstable();
        match sorted {
            [Lit::FALSE, b, c] => self.and(b, c),
            [Lit::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [a, ..] => {
                let [x, y, z] = sorted.map(|lit| lit.negated_if(a.is_negated()));
                self.gate(Gate::Majority(x, y, z)).negated_if(a.is_negated())
            }
        }
    }
}
