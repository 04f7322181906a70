//! Loops, by unrolling.
//!
//! A trip counts towards the bound only if some run may leave the loop during it, or the loop has no exit; the others
//! spend fuel. A run that is still in the loop at the bound is *cut*, unless its state provably repeats, in which case it never ends.

use std::mem::take;

use itertools::Itertools;
use tv_term::Term;

use super::Executor;
use crate::behaviour::Cause;
use crate::plan::Loop;
use crate::run::guide::Latitude;
use crate::run::paths::{Edge, select};
use crate::step::Result;
use crate::value::Value;

impl Executor<'_, '_, '_> {
    pub(super) fn run_loop(&mut self, index: usize) -> Result<()> {
        match self.run.guide.outline(index).filter(|_| self.run.frame.depth == 0 && !self.run.progress.suspended) {
            Some(outline) => self.summarise_loop(&outline, index),
            None => self.unroll_loop(index),
        }
    }

    fn unroll_loop(&mut self, index: usize) -> Result<()> {
        let t = self.run.t;
        let plan = self.run.frame.plan.clone();
        let this = &plan.loops[index];
        let header = this.header.0 as usize;
        if this.reducible && self.run.frame.incoming[header].is_empty() {
            return Ok(());
        }
        // For each trip that may be the last: its live-out values, and the condition for going round again.
        let mut last_trips: Vec<(Vec<Value>, Term)> = Vec::new();
        let mut counted = 0;
        self.run.frame.trips.push(0);
        let entering = take(&mut self.run.frame.incoming[header]);
        let mut start = self.run.merge(entering);
        loop {
            if let Some(start) = &mut start {
                self.as_thread(|thread| thread.step_trip(this, start)).transpose()?;
            }
            let before = (self.run.steps, self.run.choices, self.waiting_outside(this));
            let exchanges = self.run.w.wave.exchanges;
            self.run.frame.incoming[header].extend(start.clone());
            self.run_items(&this.body)?;
            let back = take(&mut self.run.frame.incoming[header]);
            let mut back = self.run.merge(back);
            if self.waiting_outside(this) != before.2 {
                counted += 1;
                let again = match (&start, &back) {
                    (_, None) => Term::FALSE,
                    (Some(start), Some(back)) if this.reducible => {
                        self.run.paths.since(t, start.state.path, back.state.path)
                    }
                    (_, Some(back)) => back.state.guard,
                };
                let values = this.live_out.iter().map(|value| self.run.frame.values[value.0 as usize].clone());
                last_trips.push((values.collect(), again));
            } else if this.exits.is_empty() && self.run.w.setup.pins.is_none() && self.run.w.setup.arguments.is_none() {
                counted += 1;
            } else {
                self.fuel -= i64::from(self.run.steps - before.0);
            }
            let trip = self.run.frame.trips.last().copied().unwrap_or(0);
            let unroll = self.run.w.setup.unroll;
            let at_bound = counted > unroll || (self.fuel < 0 && trip >= unroll) || self.is_past_undefined();
            // Other lanes may do otherwise on a later trip. So may a choice, but the run can go on making the same one.
            let may_repeat = (self.run.choices == before.1 || self.run.guide.takes(Latitude::RepeatChoices))
                && self.run.w.wave.exchanges == exchanges
                && self.as_thread(|thread| thread.has_stepped(this)) != Some(true);
            if let (Some(start), Some(edge), true) = (&start, &back, may_repeat) {
                let repeats = self.repeats(this, start, edge);
                if at_bound || repeats == Term::TRUE {
                    back = back.and_then(|edge| self.never_ends(this, edge, repeats));
                }
            }
            match back {
                None => break,
                Some(edge) if at_bound => {
                    self.run.state = edge.state;
                    self.run.at.span = plan.terminator(this.latches[0]).span;
                    self.run.cut(Cause::Trips, "loop");
                    break;
                }
                Some(edge) => start = Some(edge),
            }
            *self.run.frame.trips.last_mut().expect("pushed above") += 1;
        }
        self.run.frame.trips.pop();
        for (position, value) in this.live_out.iter().enumerate() {
            self.run.frame.values[value.0 as usize] = (last_trips.iter().rev())
                .fold(Value::new(), |later, (values, again)| select(t, *again, &later, &values[position]));
        }
        Ok(())
    }

    /// Whether a replay is already undefined, so that further trips would show nothing.
    fn is_past_undefined(&self) -> bool {
        let setup = &self.run.w.setup;
        let is_replay = setup.pins.is_some() && setup.lanes == crate::Lanes::One && !self.run.w.is_stepping;
        is_replay && self.run.out.undefined.iter().any(|one| one.holds == Term::TRUE)
    }

    /// How many edges wait at the blocks that the loop exits to.
    fn waiting_outside(&self, this: &Loop) -> usize {
        this.exits.iter().map(|exit| self.run.frame.incoming[exit.0 as usize].len()).sum()
    }

    /// Whether the next trip must go exactly as the last one did.
    fn repeats(&mut self, this: &Loop, start: &Edge, back: &Edge) -> Term {
        let t = self.run.t;
        let (before, after) = (&start.state, &back.state);
        let same_memory = before.regions == after.regions || !this.steered_by_memory;
        if !same_memory || before.frees != after.frees || before.regions.len() != after.regions.len() {
            return Term::FALSE;
        }
        let plan = self.run.frame.plan.clone();
        let phis = plan.phis(this.header).zip(start.values.iter().zip(&back.values));
        let steering = phis.filter(|(phi, _)| phi.result.is_some_and(|result| this.steering.contains(&result)));
        let scalars = steering.flat_map(|(_, (a, b))| a.iter().zip(b)).collect_vec();
        let mut same = t.eq(before.clock, after.clock);
        for (&a, &b) in scalars {
            let (a, b) = (self.run.w.first_member(a), self.run.w.first_member(b));
            same = t.all(a.terms().into_iter().zip(b.terms()).map(|(x, y)| t.eq(x, y)).chain([same]));
        }
        same
    }

    /// Ends the runs in which the loop repeats for ever, and gives the others.
    fn never_ends(&mut self, this: &Loop, edge: Edge, repeats: Term) -> Option<Edge> {
        let plan = self.run.frame.plan.clone();
        self.run.state = edge.state;
        self.run.at.span = plan.terminator(this.latches[0]).span;
        if this.must_progress(&plan, self.run.module) {
            self.run.undefined_if(repeats, "loops for ever without effects, but must make progress");
        } else {
            self.run.stall(repeats, "loops for ever", false);
        }
        self.run.narrow(self.run.t.not(repeats));
        (self.run.state.guard != Term::FALSE).then(|| Edge { state: self.run.state.clone(), values: edge.values })
    }
}
