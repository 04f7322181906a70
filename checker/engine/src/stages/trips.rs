//! The order of the methods for loops: induction, unrolling, and the directed search between them.
//!
//! Most rewrites are right and keep their loops, so the likeliest proof comes first. Each later method gets a share of
//! the work, so that one that cannot succeed does not starve the others.

use tv_semantics::Setup;
use tv_term::work;
use tv_term::work::Exhausted;

use super::hunt::{self, Share};
use super::{aimed, inputs};
use crate::check::Check;
use crate::extent::Held;
use crate::induction::Induction;
use crate::joint::Joint;
use crate::outcome::{Conclusion, Gap, Obstacle, Side, Staged};

/// Loops are unrolled further than was asked while that has taken less than this.
const SPARE_WORK: u64 = work::millis(15);
const MAX_UNROLL: u32 = 1 << 10;
/// The instructions for which a target may go on after its source has ended.
const PATIENCE: u64 = 30_000;
/// The work for a first look for a counterexample, once the likeliest proof has failed.
const GLANCE_WORK: u64 = work::millis(20);
/// The work for the less likely proofs, before the loops are unrolled in earnest.
const EARLY_WORK: u64 = work::millis(500);
/// Once there is a bounded answer, they get one part in this many of the plan.
const LATE_PARTS: u64 = 10;
/// Without loops, the solver alone is quick on a pair of so many instructions.
const SMALL_PAIR: usize = 60;
/// With more than this, unrolling is less likely to find a counterexample than the search is.
const LARGE_PAIR: usize = 200;
/// A search without fuel is worth making first if it has this many times fewer steps.
const FUELLED_SHARE: u32 = 8;

/// Checks every number of trips, or else as many as it can.
pub(super) fn refines(check: &mut Check, setup: Setup) -> Staged<Held> {
    if !check.pair.has_loops(Side::Src) && !check.pair.has_loops(Side::Tgt) {
        return straight(check, setup);
    }
    if check.config.shortcuts && check.timed("identity", |check| is_unchanged(check, &setup)) {
        return Ok(Held::always(false));
    }
    hunt::run(check, &setup, Share::Glance)?;
    let mut induction = Induction::new(check.pair, &setup);
    if let Some(held) = induction.attempt(check, &setup, 1, check.work_left() / 3) {
        return Ok(held);
    }
    hunt::run(check, &setup, Share::Earnest)?;
    if !induction.is_spent() {
        let glance = (GLANCE_WORK + check.work_done()).min(check.work_left() / 10);
        match check.within(glance, |check| inputs::refines(check, &setup)) {
            Ok(held) if held.bounds.is_empty() => return Ok(held),
            Err(refuted @ Conclusion::Refuted(_)) => return Err(refuted),
            _ => {}
        }
        let early = (EARLY_WORK + 2 * check.work_done()).min(check.work_left() / 4);
        if let Some(held) = induction.attempt(check, &setup, usize::MAX, early) {
            return Ok(held);
        }
    }
    if hunt::size(check) > LARGE_PAIR {
        hunt::run(check, &setup, Share::Last)?;
    }
    let bounded = match induction.is_spent() {
        true => unrolled_or_shallow(check, &setup),
        false => check.within(check.work_left() / 3 * 2, |check| unrolled_or_shallow(check, &setup)),
    };
    let late = match &bounded {
        Ok(held) if !held.bounds.is_empty() => (check.plan / LATE_PARTS).min(check.work_left() / 2),
        Err(Conclusion::Unknown(_)) => check.work_left(),
        _ => return bounded,
    };
    let decided_by = check.stats.decided_by.clone();
    hunt::run(check, &setup, Share::Last)?;
    if let Some(held) = induction.attempt(check, &setup, usize::MAX, late) {
        return Ok(held);
    }
    check.stats.decided_by = decided_by;
    bounded
}

/// The same for a pair whose only loops are in callees.
fn straight(check: &mut Check, setup: Setup) -> Staged<Held> {
    if hunt::size(check) > SMALL_PAIR {
        hunt::run(check, &setup, if hunt::size(check) > LARGE_PAIR { Share::Earnest } else { Share::Glance })?;
    }
    let result = unrolled(check, setup.clone());
    let is_open =
        result.as_ref().map_or_else(|end| matches!(end, Conclusion::Unknown(_)), |held| !held.bounds.is_empty());
    if is_open {
        hunt::run(check, &setup, Share::Earnest)?;
    }
    result
}

/// Whether the two functions, and all that they refer to, are the same and have a meaning.
fn is_unchanged(check: &Check, setup: &Setup) -> bool {
    let [src, tgt] = [Side::Src, Side::Tgt].map(|side| check.pair.unit(side));
    if src.function != tgt.function || src.module.extract(&src.function.name) != tgt.module.extract(&tgt.function.name)
    {
        return false;
    }
    let t = check.terms();
    let executed = Joint::new(&t, check.pair, Setup { unroll: 1, fuel: 0, ..setup.clone() }).execute(Side::Src);
    executed.is_ok()
}

/// Where most of the work would go into trips that are not in doubt, a bounded answer without them is kept at hand.
fn unrolled_or_shallow(check: &mut Check, setup: &Setup) -> Staged<Held> {
    let shallow = Setup { fuel: 0, ..setup.clone() };
    let steps = |setup: &Setup| {
        let t = check.terms();
        Joint::new(&t, check.pair, setup.clone()).execute(Side::Src).map_or(0, |run| run.steps)
    };
    if check.work_done() < SPARE_WORK || steps(setup) < FUELLED_SHARE * steps(&shallow) {
        return unrolled(check, setup.clone());
    }
    match check.within(check.work_left() / 4, |check| inputs::refines(check, &shallow)) {
        Ok(held) if held.is_meaningful() => {
            match check.within(check.work_left() / 2, |check| unrolled(check, setup.clone())) {
                Err(Conclusion::Unknown(reason)) if reason.exhausted() == Some(Exhausted::Work) => Ok(held),
                deeper => deeper,
            }
        }
        Err(refuted @ Conclusion::Refuted(_)) => Err(refuted),
        _ => unrolled(check, setup.clone()),
    }
}

/// Unrolls further until that is complete, or else meaningful and no longer cheap.
fn unrolled(check: &mut Check, mut setup: Setup) -> Staged<Held> {
    let spare_until = work::done() + SPARE_WORK;
    let mut aimed = None;
    let mut held = inputs::refines_and(check, &setup, |check, held| {
        if !held.missed.is_empty() {
            aimed = Some(check.within(check.work_left() / 2, |check| aimed::widened(check, &setup, held.clone()))?);
        }
        Ok(())
    })?;
    let is_enough = |held: &Held| held.is_meaningful() || aimed.as_ref().is_some_and(Held::is_meaningful);
    let needed_until = work::done() + check.work_left() / 2;
    while !held.bounds.is_empty() && setup.unroll < MAX_UNROLL && (!is_enough(&held) || work::done() < spare_until) {
        if matches!(held.no_run, Some(Gap::TargetNeverEnds)) && setup.fuel > PATIENCE {
            break;
        }
        setup.unroll *= 2;
        setup.fuel *= 4;
        let share = if is_enough(&held) { 2 * SPARE_WORK } else { needed_until.saturating_sub(work::done()) };
        match check.within(share, |check| inputs::refines(check, &setup)) {
            Ok(deeper) => held = deeper,
            Err(refuted @ Conclusion::Refuted(_)) => return Err(refuted),
            Err(_) => break,
        }
    }
    let best = aimed.filter(|aimed| !held.is_meaningful() && aimed.is_meaningful()).unwrap_or(held);
    match best.gap(check) {
        Some(gap) => Err(Obstacle::Gap(gap, best.bounds).into()),
        None => Ok(best),
    }
}
