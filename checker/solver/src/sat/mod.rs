//! An incremental SAT solver: conflict-driven clause learning with a move-to-front decision queue.
//!
//! It differs from a general solver in one way, which is why it is here: each call names the *active* variables, and
//! no other is decided or propagated. The cost of a call thus follows the part of a circuit that it is about. A model
//! satisfies every clause whose variables are all active.

mod analyse;
mod clauses;
mod queue;

use std::ops::Not;

use self::clauses::{ClauseRef, Clauses, Watch};
use self::queue::Queue;
use crate::budget::{Budget, Exhausted};

pub type Var = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(u32);

impl Lit {
    /// Variable 0 is always false.
    pub const FALSE: Lit = Lit(0);
    pub const TRUE: Lit = Lit(1);

    pub fn of(var: Var) -> Lit {
        Lit(var << 1)
    }

    pub fn var(self) -> Var {
        self.0 >> 1
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, negate: bool) -> Lit {
        Lit(self.0 ^ u32::from(negate))
    }

    pub fn positive(self) -> Lit {
        Lit(self.0 & !1)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Lit;

    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Sat,
    Unsat,
    /// The allowed effort is spent.
    Undecided,
}

/// The clock is read after this many steps of propagation.
const POLL_TICKS: u64 = 100_000;

#[derive(Clone, Copy)]
struct VarState {
    level: u32,
    reason: Option<ClauseRef>,
    /// The value to try first: the last one that it had.
    phase: bool,
    active: bool,
    mark: analyse::Mark,
}

#[derive(Default)]
pub struct Sat {
    /// For each literal: 1 if true, -1 if false, 0 if unassigned.
    values: Vec<i8>,
    vars: Vec<VarState>,
    clauses: Clauses,
    queue: Queue,
    active: Vec<Var>,
    trail: Vec<Lit>,
    /// Where each decision level starts in the trail.
    levels: Vec<usize>,
    propagated: usize,
    inconsistent: bool,
    scratch: analyse::Scratch,
    conflicts: u64,
    next_reduction: u64,
    /// Moving averages of the glue of learned clauses.
    recent_glue: f32,
    overall_glue: f32,
    /// A measure of work done that does not depend on the machine.
    pub ticks: u64,
    /// How many of the ticks have been added to the thread's count of work.
    reported: u64,
}

impl Sat {
    pub fn new() -> Sat {
        let mut sat = Sat { next_reduction: 1000, ..Sat::default() };
        sat.new_var(false);
        sat.add_clause(&[Lit::TRUE]);
        sat
    }

    pub fn new_var(&mut self, phase: bool) -> Var {
        self.values.extend([0, 0]);
        self.vars.push(VarState { level: 0, reason: None, phase, active: false, mark: analyse::Mark::None });
        self.clauses.add_var();
        self.queue.add_var();
        self.vars.len() as Var - 1
    }

    /// The literal's value in the last model, or else the one that the search would try first.
    pub fn phase(&self, lit: Lit) -> bool {
        self.vars[lit.var() as usize].phase != lit.is_negated()
    }

    pub fn set_phase(&mut self, var: Var, phase: bool) {
        self.vars[var as usize].phase = phase;
    }

    pub fn is_active(&self, var: Var) -> bool {
        self.vars[var as usize].active
    }

    /// The clause must not name a variable twice.
    pub fn add_clause(&mut self, lits: &[Lit]) {
        let mut open = smallvec::SmallVec::<[Lit; 4]>::new();
        for &lit in lits {
            match self.values[lit.index()] {
                0 => open.push(lit),
                1 => return,
                _ => {}
            }
        }
        match open[..] {
            [] => self.inconsistent = true,
            [unit] => self.assign(unit, None),
            _ => drop(self.clauses.add(&open, None)),
        }
    }

    pub fn set_active(&mut self, vars: &[Var]) {
        for &var in &self.active {
            self.vars[var as usize].active = false;
        }
        for &var in vars {
            self.vars[var as usize].active = true;
        }
        self.active = vars.to_vec();
        self.queue.restrict(vars);
    }

    /// Searches for a model in which the assumptions hold, for about `effort` ticks.
    pub fn solve(&mut self, assumptions: &[Lit], effort: u64, budget: &Budget) -> Result<Outcome, Exhausted> {
        let outcome = self.search(assumptions, self.ticks.saturating_add(effort), budget);
        self.report_work();
        if outcome == Ok(Outcome::Sat) {
            for &var in &self.active {
                self.vars[var as usize].phase = self.values[Lit::of(var).index()] > 0;
            }
        }
        self.backtrack(0);
        outcome
    }

    pub fn report_work(&mut self) {
        tv_term::work::spend(self.ticks - std::mem::replace(&mut self.reported, self.ticks));
    }

    fn search(&mut self, assumptions: &[Lit], limit: u64, budget: &Budget) -> Result<Outcome, Exhausted> {
        let mut next_poll = self.ticks + POLL_TICKS;
        let mut last_restart = self.conflicts;
        while !self.inconsistent {
            if self.ticks >= next_poll {
                self.report_work();
                budget.check()?;
                next_poll = self.ticks + POLL_TICKS;
            }
            if let Some(conflict) = self.propagate() {
                self.conflicts += 1;
                self.inconsistent = self.levels.is_empty();
                if self.levels.len() <= 1 {
                    break;
                }
                self.learn(conflict);
                continue;
            }
            // All the assumptions share the first level.
            if self.levels.is_empty() {
                self.levels.push(self.trail.len());
                for &lit in assumptions {
                    match self.values[lit.index()] {
                        0 => self.assign(lit, None),
                        1 => {}
                        _ => return Ok(Outcome::Unsat),
                    }
                }
                continue;
            }
            let decision = match () {
                _ if self.ticks >= limit => return Ok(Outcome::Undecided),
                _ if self.conflicts >= self.next_reduction => {
                    self.backtrack(0);
                    self.clauses.reduce(&self.values);
                    self.next_reduction = self.conflicts + 1000 + 12 * self.conflicts.isqrt();
                    continue;
                }
                _ if self.conflicts >= last_restart + 10 && self.recent_glue > 1.1 * self.overall_glue => {
                    last_restart = self.conflicts;
                    self.backtrack(1);
                    continue;
                }
                _ => match self.queue.next(|var| self.values[Lit::of(var).index()] == 0) {
                    Some(var) => Lit::of(var).negated_if(!self.vars[var as usize].phase),
                    None => return Ok(Outcome::Sat),
                },
            };
            self.levels.push(self.trail.len());
            self.assign(decision, None);
        }
        Ok(Outcome::Unsat)
    }

    #[inline]
    fn assign(&mut self, lit: Lit, reason: Option<ClauseRef>) {
        self.values[lit.index()] = 1;
        self.values[(!lit).index()] = -1;
        let state = &mut self.vars[lit.var() as usize];
        state.level = self.levels.len() as u32;
        state.reason = reason;
        state.phase = !lit.is_negated();
        self.trail.push(lit);
    }

    #[inline]
    fn imply(&mut self, lit: Lit, reason: ClauseRef) {
        if self.vars[lit.var() as usize].active || self.levels.is_empty() {
            self.assign(lit, Some(reason));
        }
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.levels.get(level) else { return };
        for lit in self.trail.drain(start..) {
            self.values[lit.index()] = 0;
            self.values[(!lit).index()] = 0;
            self.queue.unassigned(lit.var());
        }
        self.levels.truncate(level);
        self.propagated = start;
    }

    /// Assigns what the trail implies, and returns a clause that it falsifies, if any.
    fn propagate(&mut self) -> Option<ClauseRef> {
        while let Some(&lit) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let falsified = !lit;
            let range = self.clauses.watch_range(falsified);
            self.ticks += 2 + range.len() as u64;
            let (mut kept, mut conflict) = (range.start, None);
            for at in range {
                let watch = self.clauses.watches[at];
                self.clauses.watches[kept] = watch;
                kept += 1;
                if self.values[watch.blocker.index()] > 0 || conflict.is_some() {
                    continue;
                }
                let mut other = watch.blocker;
                if !watch.clause.is_binary() {
                    self.ticks += 1;
                    let lits = self.clauses.lits_mut(watch.clause);
                    other = Lit(lits[0].0 ^ lits[1].0 ^ falsified.0);
                    if self.values[other.index()] > 0 {
                        self.clauses.watches[kept - 1].blocker = other;
                        continue;
                    }
                    if let Some(found) = lits[2..].iter().position(|lit| self.values[lit.index()] >= 0) {
                        let replacement = lits[found + 2];
                        (lits[0], lits[1], lits[found + 2]) = (other, replacement, falsified);
                        self.clauses.watch(replacement, Watch { blocker: other, clause: watch.clause });
                        kept -= 1;
                        continue;
                    }
                }
                if self.values[other.index()] < 0 {
                    conflict = Some(watch.clause);
                } else {
                    self.imply(other, watch.clause);
                }
            }
            self.clauses.end_watches_at(falsified, kept);
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }
}
