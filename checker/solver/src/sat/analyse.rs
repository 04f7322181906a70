//! Learning from a conflict: the clause at the first unique implication point, minimised.

use super::clauses::ClauseRef;
use super::{Lit, Sat, Var};

const MAX_MINIMISE_DEPTH: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    /// In the clause, resolved on, or implied by literals of the clause.
    Seen,
    /// Not implied by the literals of the clause.
    Needed,
}

#[derive(Default)]
pub struct Scratch {
    clause: Vec<Lit>,
    marked: Vec<Var>,
    /// For each decision level, the last conflict whose clause had a literal at it.
    level_stamps: Vec<u64>,
}

impl Sat {
    /// Adds the learned clause, jumps back and asserts it.
    pub(super) fn learn(&mut self, conflict: ClauseRef) {
        let mut clause = std::mem::take(&mut self.scratch.clause);
        self.resolve(conflict, &mut clause);

        self.scratch.marked.sort_unstable_by_key(|&var| self.queue.position(var));
        for &var in &self.scratch.marked {
            self.queue.move_to_front(var);
        }

        self.scratch.level_stamps.resize(self.scratch.level_stamps.len().max(self.levels.len() + 1), 0);
        let mut glue = 0;
        for lit in &clause[1..] {
            let stamp = &mut self.scratch.level_stamps[self.vars[lit.var() as usize].level as usize];
            glue += u32::from(std::mem::replace(stamp, self.conflicts) != self.conflicts);
        }
        let asserted = clause[0];
        clause.retain(|&lit| lit == asserted || !self.follows(lit.var(), 0));
        for var in self.scratch.marked.drain(..) {
            self.vars[var as usize].mark = Mark::None;
        }

        self.recent_glue += (glue as f32 - self.recent_glue) / self.conflicts.min(32) as f32;
        self.overall_glue += (glue as f32 - self.overall_glue) / self.conflicts.min(10_000) as f32;

        if let Some(second) = (1..clause.len()).max_by_key(|&at| self.vars[clause[at].var() as usize].level) {
            clause.swap(1, second);
            self.backtrack(self.vars[clause[1].var() as usize].level as usize);
            let reason = self.clauses.add(&clause, Some(glue));
            self.assign(asserted, Some(reason));
        } else {
            self.backtrack(0);
            self.assign(asserted, None);
        }
        self.scratch.clause = clause;
    }

    /// Resolves until one literal of the current level is left, and puts that one first.
    fn resolve(&mut self, conflict: ClauseRef, clause: &mut Vec<Lit>) {
        clause.clear();
        clause.push(Lit::FALSE);
        let (mut reason, mut open, mut at) = (conflict, 0, self.trail.len());
        loop {
            self.ticks += 2;
            self.clauses.note_use(reason);
            for &lit in self.clauses.lits(reason) {
                let state = &mut self.vars[lit.var() as usize];
                if state.mark == Mark::None && state.level > 0 {
                    state.mark = Mark::Seen;
                    self.scratch.marked.push(lit.var());
                    if state.level as usize == self.levels.len() { open += 1 } else { clause.push(lit) }
                }
            }
            let is_seen = |lit: &Lit| self.vars[lit.var() as usize].mark == Mark::Seen;
            at = self.trail[..at].iter().rposition(is_seen).expect("a conflict involves the current level");
            open -= 1;
            if open == 0 {
                clause[0] = !self.trail[at];
                return;
            }
            reason = self.vars[self.trail[at].var() as usize].reason.expect("only the first of a level is a decision");
        }
    }

    /// Whether the variable's value follows from the other literals of the clause.
    fn follows(&mut self, var: Var, depth: u32) -> bool {
        let state = self.vars[var as usize];
        if state.level == 0 || (depth > 0 && state.mark == Mark::Seen) {
            return true;
        }
        let level_in_clause = self.scratch.level_stamps[state.level as usize] == self.conflicts;
        let may_follow = state.mark != Mark::Needed && level_in_clause && depth < MAX_MINIMISE_DEPTH;
        let Some(reason) = state.reason.filter(|_| may_follow) else { return false };
        self.ticks += 1;
        let follows = (0..self.clauses.lits(reason).len()).all(|at| {
            let other = self.clauses.lits(reason)[at].var();
            other == var || self.follows(other, depth + 1)
        });
        if depth > 0 {
            self.vars[var as usize].mark = if follows { Mark::Seen } else { Mark::Needed };
            self.scratch.marked.push(var);
        }
        follows
    }
}
