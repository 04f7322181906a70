//! The order of the methods for lanes that communicate: a proof for any lanes, the pair in one lane, and then a search
//! among a few.

use tv_semantics::Unit;

use super::{vscales, weaker};
use crate::check::Check;
use crate::config::Config;
use crate::induction::local;
use crate::lanes::{self, Effort, Proof};
use crate::outcome::{Bound, Conclusion, Side, Staged};

pub(super) fn decide(check: &mut Check) -> Conclusion {
    if check.config.single_threaded || !lanes::are_involved(check.pair) {
        return weaker::decide(check, vscales::decide);
    }
    among_lanes(check).unwrap_or_else(|conclusion| conclusion)
}

/// Whether the local stage, which follows one lane, gives a proof.
pub(super) fn holds_locally(check: &mut Check) -> bool {
    let own = Side::BOTH.map(|side| check.pair.unit(side));
    match lanes::instances::labelled(check.pair) {
        Some(sides) => local::holds(check, sides.each_ref().map(|(module, function)| Unit { module, function }), false),
        None => local::holds(check, own, lanes::are_involved(check.pair)),
    }
}

fn among_lanes(check: &mut Check) -> Staged<Conclusion> {
    let mut setup = check.setup();
    let proof = check
        .within(check.work_left() / 2, |check| check.timed("two lanes", |check| check.prove_for_lanes(&mut setup)));
    if matches!(&proof, Proof::Holds(bounds) if bounds.is_empty()) {
        return Ok(Conclusion::Proved);
    }
    // Fences about a barrier are for the lanes that meet there, and those are searched below.
    let alone = lanes::only_barriers_synchronise(check.pair);
    let one = check.within(check.work_left() / 2, |check| in_one_lane(check, alone));
    match (&one, proof) {
        (Conclusion::Refuted(_), _) => return Err(one),
        (_, Proof::Holds(bounds)) => return Ok(Conclusion::Bounded(bounds)),
        (Conclusion::Unsupported(_), _) => return Err(one),
        _ => {}
    }
    let few = match check.timed("lanes", |check| lanes::search(check, &setup, one.bounds().is_some())) {
        Err(refuted @ Conclusion::Refuted(_)) => return Err(refuted),
        few => few,
    };
    let decided_by = check.stats.decided_by.clone();
    let whole = |check: &mut Check| check.attempt(setup, Effort::WholeWave);
    let whole = check.within(check.work_left() / 8, |check| check.timed("two lanes", whole));
    if matches!(whole, Proof::Holds(bounds) if bounds.is_empty()) {
        return Ok(Conclusion::Proved);
    }
    check.stats.decided_by = decided_by;
    let covered = few?;
    let Some(of_one) = one.bounds() else { return Err(one) };
    let mut bounds = vec![Bound::Lanes { count: covered.count, beside_threads: !alone }];
    bounds.extend(covered.whole_wave.then_some(Bound::WholeWave));
    bounds.extend((!lanes::is_blind_to_order(check.pair, Side::Tgt)).then_some(Bound::AtomicsInLaneOrder));
    bounds.extend(if covered.trips.is_empty() { of_one } else { covered.trips });
    Ok(Conclusion::within(bounds))
}

/// The conclusion when one lane is active. If it is `alone`, there is no other thread either.
fn in_one_lane(check: &mut Check, alone: bool) -> Conclusion {
    let config = Config { single_threaded: alone, ..check.config.clone() };
    let mut inner = check.nested(check.pair, &config);
    inner.stats = std::mem::take(&mut check.stats);
    let conclusion = vscales::decide(&mut inner);
    check.stats = inner.stats;
    conclusion
}
