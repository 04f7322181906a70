//! The order of the methods for loops: induction, unrolling, and deep runs.
//!
//! Most rewrites are right and keep their loops, so the likeliest proof comes first. Each later method gets a share of
//! the time, so that one that cannot succeed does not starve the others.

use std::time::{Duration, Instant};

use tv_semantics::{Setup, Side, World};

use crate::check::{Check, Held, Stage};
use crate::induction::Induction;
use crate::outcome::Verdict;

/// Loops are unrolled further than was asked while that has taken less than this.
const SPARE_TIME: Duration = Duration::from_millis(15);
const MAX_UNROLL: u32 = 1 << 10;
/// The time for a first look for a counterexample, once the likeliest proof has failed.
const GLANCE_TIME: Duration = Duration::from_millis(20);
/// The time for the less likely proofs, before the loops are unrolled in earnest.
const EARLY_TIME: Duration = Duration::from_millis(500);
/// Once there is a bounded answer, they get one part in this many of the timeout.
const LATE_PARTS: u32 = 10;
/// A search without fuel is worth making first if it has this many times fewer steps.
const FUELLED_SHARE: u32 = 8;

impl Check<'_> {
    /// Checks every number of trips, or else as many as it can.
    pub(crate) fn all_trips(&mut self, setup: Setup) -> Stage<Held> {
        if !self.pair.has_loops(Side::Src) && !self.pair.has_loops(Side::Tgt) {
            return self.unrolled(setup);
        }
        if self.config.shortcuts && self.timed("identity", |this| this.is_unchanged(&setup)) {
            return Ok(Held { bounds: Vec::new(), meaningful: true, uses_vscale: false });
        }
        let mut induction = Induction::new(self.pair, &setup);
        let left = |this: &Self| this.deadline.saturating_duration_since(Instant::now());
        if let Some(held) = induction.attempt(self, &setup, 1, left(self) / 3) {
            return Ok(held);
        }
        if !induction.is_spent() {
            let time = (GLANCE_TIME + self.started.elapsed()).min(left(self) / 10);
            match self.within(time, |this| this.refines(&Setup { deadline: this.deadline, ..setup.clone() })) {
                Ok(held) if held.bounds.is_empty() => return Ok(held),
                Err(refuted @ Verdict::Refuted(_)) => return Err(refuted),
                _ => {}
            }
            let time = (EARLY_TIME + 2 * self.started.elapsed()).min(left(self) / 4);
            if let Some(held) = induction.attempt(self, &setup, usize::MAX, time) {
                return Ok(held);
            }
        }
        let share = if induction.is_spent() { left(self) } else { left(self) / 3 * 2 };
        let bounded = self.within(share, |this| this.unrolled_or_shallow(&setup));
        let time = match &bounded {
            Ok(held) if !held.bounds.is_empty() => (self.config.timeout / LATE_PARTS).min(left(self) / 2),
            Err(Verdict::Unknown(_)) => left(self),
            _ => return bounded,
        };
        let decided_by = self.stats.decided_by.clone();
        if let Some(held) = induction.attempt(self, &setup, usize::MAX, time) {
            return Ok(held);
        }
        if let Some(counterexample) = self.timed("deep runs", |this| this.run_deep(&setup)) {
            return Err(Verdict::Refuted(Box::new(counterexample)));
        }
        self.stats.decided_by = decided_by;
        bounded
    }

    /// Runs a stage with an earlier deadline.
    pub(crate) fn within<T>(&mut self, time: Duration, stage: impl FnOnce(&mut Self) -> T) -> T {
        let deadline = self.deadline;
        self.deadline = deadline.min(Instant::now() + time);
        let result = stage(self);
        self.deadline = deadline;
        result
    }

    /// Whether the two functions, and all that they refer to, are the same and have a meaning.
    fn is_unchanged(&self, setup: &Setup) -> bool {
        let [src, tgt] = [Side::Src, Side::Tgt].map(|side| self.pair.unit(side));
        if src.function != tgt.function
            || src.module.extract(&src.function.name) != tgt.module.extract(&tgt.function.name)
        {
            return false;
        }
        let t = self.terms();
        let executed = World::new(&t, self.pair, Setup { unroll: 1, fuel: 0, ..setup.clone() }).execute(Side::Src);
        executed.is_ok()
    }

    /// Where most of the work would go into trips that are not in doubt, a bounded answer without them is kept at hand.
    fn unrolled_or_shallow(&mut self, setup: &Setup) -> Stage<Held> {
        let setup = Setup { deadline: self.deadline, ..setup.clone() };
        let shallow = Setup { fuel: 0, ..setup.clone() };
        let steps = |setup: &Setup| {
            let t = self.terms();
            World::new(&t, self.pair, setup.clone()).execute(Side::Src).map_or(0, |run| run.steps)
        };
        if self.started.elapsed() < SPARE_TIME || steps(&setup) < FUELLED_SHARE * steps(&shallow) {
            return self.unrolled(setup);
        }
        let left = |this: &Self| this.deadline.saturating_duration_since(Instant::now());
        match self.within(left(self) / 4, |this| this.refines(&Setup { deadline: this.deadline, ..shallow })) {
            Ok(held) if held.meaningful => {
                match self.within(left(self) / 2, |this| this.unrolled(Setup { deadline: this.deadline, ..setup })) {
                    Err(Verdict::Unknown(why)) if why.starts_with("timeout") => Ok(held),
                    deeper => deeper,
                }
            }
            Err(refuted @ Verdict::Refuted(_)) => Err(refuted),
            _ => self.unrolled(setup),
        }
    }

    /// Unrolls further until that is complete or no longer cheap.
    fn unrolled(&mut self, mut setup: Setup) -> Stage<Held> {
        let started = Instant::now();
        let mut held = self.refines(&setup)?;
        while !held.bounds.is_empty()
            && setup.unroll < MAX_UNROLL
            && (!held.meaningful || started.elapsed() < SPARE_TIME)
        {
            setup.unroll *= 2;
            setup.fuel *= 4;
            let time = if held.meaningful { 2 * SPARE_TIME } else { self.deadline - started.min(self.deadline) };
            match self.within(time, |this| this.refines(&Setup { deadline: this.deadline, ..setup.clone() })) {
                Ok(deeper) => held = deeper,
                Err(refuted @ Verdict::Refuted(_)) => return Err(refuted),
                Err(_) => break,
            }
        }
        if !held.meaningful && !held.bounds.is_empty() {
            return Err(Verdict::Unknown(format!("the source never ends within {}", held.bounds.join(" and "))));
        }
        Ok(held)
    }
}
