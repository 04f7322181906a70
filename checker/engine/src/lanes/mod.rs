//! Functions whose lanes communicate: first a proof for any lanes, and failing that a search among a few.

mod proof;
mod search;
mod trace;

use std::time::Instant;

use itertools::Itertools;
use tv_parser::ir::{Function, Op};
use tv_semantics::{Pair, Setup, Side, communicates, is_barrier};

use self::proof::{Effort, Proof};
use crate::Config;
use crate::check::{Check, Stage};
use crate::compare::bodies;
use crate::outcome::Verdict;

/// The functions that a side may run.
fn bodies<'t>(pair: &Pair<'t>, side: Side) -> Vec<&'t Function> {
    let callees = bodies::reachable(pair).into_iter().filter_map(|name| pair.function(side, &name));
    callees.chain([pair.unit(side).function]).collect()
}

fn count_ops(pair: &Pair, side: Side, wanted: impl Fn(&Op) -> bool) -> usize {
    bodies(pair, side).iter().flat_map(|function| function.insts()).filter(|inst| wanted(&inst.op)).count()
}

/// The verdict for a pair, with all its lanes if they communicate.
pub(crate) fn verdict(check: &mut Check) -> Verdict {
    let among_lanes = !check.config.single_threaded && are_involved(check.pair);
    let verdict = if among_lanes { check.verdict_for_lanes() } else { check.verdict() };
    verdict.unwrap_or_else(|verdict| verdict)
}

/// Whether either side has an operation that depends on other lanes.
fn are_involved(pair: &Pair) -> bool {
    let among = |side| count_ops(pair, side, |op| op.call().is_some_and(|call| communicates(pair, side, call)));
    among(Side::Src) + among(Side::Tgt) > 0
}

fn has_atomic_accesses(pair: &Pair) -> bool {
    let atomic = |op: &Op| op.access().is_some_and(|access| access.atomic.is_some());
    [Side::Src, Side::Tgt].into_iter().any(|side| count_ops(pair, side, atomic) > 0)
}

/// Whether the only synchronisation is by barriers, with as many fences about them on each side.
fn only_barriers_synchronise(pair: &Pair) -> bool {
    let fences = [Side::Src, Side::Tgt].map(|side| count_ops(pair, side, |op| matches!(op, Op::Fence(_))));
    let barriers = count_ops(pair, Side::Src, |op| op.call().is_some_and(|call| is_barrier(pair, Side::Src, call)));
    barriers > 0 && fences[0] == fences[1] && !has_atomic_accesses(pair)
}

impl Check<'_> {
    fn verdict_for_lanes(&mut self) -> Stage<Verdict> {
        let mut setup = self.setup();
        let proof = self.within_share(2, |this| this.timed("two lanes", |this| this.prove_for_lanes(&mut setup)));
        if matches!(&proof, Proof::Holds(bounds) if bounds.is_empty()) {
            return Ok(Verdict::Proved);
        }
        // Fences about a barrier are for the lanes that meet there, and those are searched below.
        let alone = only_barriers_synchronise(self.pair);
        let one = self.within_share(2, |this| this.verdict_for_one_lane(alone));
        let mut bounds = match (&one, proof) {
            (Verdict::Refuted(_), _) => return Err(one),
            (_, Proof::Holds(bounds)) => return Ok(Verdict::Bounded(bounds)),
            (Verdict::Unsupported(_), _) => return Err(one),
            (Verdict::Bounded(bounds), _) => bounds.clone(),
            _ => Vec::new(),
        };
        let one_holds = matches!(one, Verdict::Proved | Verdict::Bounded(_));
        let few = match self.within_share(1, |this| this.timed("lanes", |this| this.search_lanes(&setup, one_holds))) {
            Err(refuted @ Verdict::Refuted(_)) => return Err(refuted),
            few => few,
        };
        let decided_by = self.stats.decided_by.clone();
        let whole = |this: &mut Self| this.attempt(Setup { deadline: this.deadline, ..setup }, Effort::WholeWave);
        if matches!(self.within_share(8, |this| this.timed("whole wave", whole)), Proof::Holds(none) if none.is_empty())
        {
            return Ok(Verdict::Proved);
        }
        self.stats.decided_by = decided_by;
        let trips = few?;
        if !one_holds {
            return Err(one);
        }
        if !trips.is_empty() {
            bounds = trips;
        }
        let lanes = format!("{} lane{}", self.config.lanes.max(1), if self.config.lanes > 1 { "s" } else { "" });
        bounds.insert(0, if alone { format!("{lanes} and no other thread") } else { lanes });
        Ok(Verdict::Bounded(bounds.into_iter().unique().collect_vec()))
    }

    /// The verdict when one lane is active. If it is `alone`, there is no other thread either.
    fn verdict_for_one_lane(&mut self, alone: bool) -> Verdict {
        let config = Config { single_threaded: alone, ..self.config.clone() };
        let mut check = Check::new(self.pair, &config, self.started);
        (check.deadline, check.stats) = (self.deadline, std::mem::take(&mut self.stats));
        check.is_lemma = self.is_lemma;
        let verdict = check.verdict().unwrap_or_else(|verdict| verdict);
        self.stats = check.stats;
        verdict
    }

    /// Runs a stage with one part in `parts` of the time that is left.
    fn within_share<T>(&mut self, parts: u32, stage: impl FnOnce(&mut Self) -> T) -> T {
        let (deadline, now) = (self.deadline, Instant::now());
        self.deadline = now + deadline.saturating_duration_since(now) / parts;
        let result = stage(self);
        self.deadline = deadline;
        result
    }
}
