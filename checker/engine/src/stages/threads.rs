//! The order of the methods for tasks, and for differences that only another thread can see.
//!
//! Permissions alone can prove but never refute, since not every schedule of them is one that threads can produce. So a
//! difference in permissions goes to a quick search for a witness, then to the rules for atomics, and then to the rest
//! of the search.

use itertools::Itertools;
use tv_parser::ir::Function;
use tv_semantics::{Setup, Unit};
use tv_term::Model;

use super::hunt::{self, Share};
use super::{lanes, vscales};
use crate::check::Check;
use crate::compare::bodies;
use crate::config::Config;
use crate::outcome::{Bound, Conclusion, Counterexample, Failure, Obstacle, Side, Staged};
use crate::pair::Pair;
use crate::threads::tapir::Schedules;
use crate::threads::{advice, rules, tapir, thread_locals, witness};

pub(super) fn decide(check: &mut Check) -> Conclusion {
    let warnings =
        advice::warnings(check).into_iter().filter(|warning| !check.warnings.contains(warning)).collect_vec();
    check.warnings.extend(warnings);
    let forks = units(check).iter().any(|unit| tapir::forks(unit.function));
    let mut conclusion = if forks { check.timed("strands", |check| with_strands(check)) } else { lanes::decide(check) };
    // The flag means that the call waits for another thread, so that is the better story.
    if matches!(&conclusion, Conclusion::Refuted(example) if example.kind != Failure::Threads)
        && advice::calls_sync_fn(check)
    {
        let found = check.timed("witness", |check| witness::search(check, None, || Some(())));
        conclusion = found.and_then(Result::ok).map_or(conclusion, Conclusion::from);
    }
    if let Conclusion::Refuted(example) = &mut conclusion {
        advice::teach(check, example);
    }
    conclusion
}

/// A share of the directed search, unless one that is told with threads or lanes would be the better story.
pub(super) fn search(check: &mut Check, share: Share) -> Staged<()> {
    let forks = units(check).iter().any(|unit| tapir::forks(unit.function));
    if forks || advice::calls_sync_fn(check) || crate::lanes::are_involved(check.pair) {
        return Ok(());
    }
    hunt::run(check, &Setup { vscale: vscales::least(check), ..check.setup() }, share)
}

/// The conclusion for a pair that the permissions in `model` tell apart, and one thread alone does not.
pub(super) fn beside_others(check: &mut Check, model: &Model) -> Conclusion {
    if check.is_lemma {
        return Obstacle::OtherThreads.into();
    }
    let found = check.timed("witness", |check| witness::search(check, Some(model), || by_rules(check)));
    if matches!(found, Some(Err(_))) {
        check.stats.decided_by = "rules for atomics".into();
    }
    conclude(check, found, Obstacle::OtherThreads)
}

fn conclude(check: &Check, found: Option<Result<Counterexample, Conclusion>>, doubt: Obstacle) -> Conclusion {
    match found {
        Some(Ok(example)) => example.into(),
        Some(Err(conclusion)) => conclusion,
        None => check.exhausted().map_or(doubt, Obstacle::Exhausted).into(),
    }
}

fn units<'a>(check: &Check<'a>) -> [Unit<'a>; 2] {
    [Side::Src, Side::Tgt].map(|side| check.pair.unit(side))
}

/// Checks a pair on the way to another's conclusion, with other threads and in serial order.
fn lemma(check: &Check, [src, tgt]: [Unit; 2]) -> Conclusion {
    let (pair, config) = (Pair::new(src, tgt), Config { single_threaded: false, ..check.config.clone() });
    let mut inner = check.nested(&pair, &config);
    inner.is_lemma = true;
    lanes::decide(&mut inner)
}

fn lemma_on(check: &Check, functions: &[Function; 2]) -> Conclusion {
    let units = units(check);
    lemma(check, [0, 1].map(|side| Unit { function: &functions[side], ..units[side] }))
}

fn by_rules(check: &Check) -> Option<Conclusion> {
    let [src, tgt] = units(check);
    rules::rewritten(src, tgt, &check.pair.env.layout, check.deadline)
        .iter()
        .find_map(|functions| lemma_on(check, functions).bounds())
        .map(Conclusion::within)
}

fn with_strands(check: &Check) -> Conclusion {
    let units = units(check);
    let serial = lemma(check, units);
    if let Conclusion::Unsupported(_) = serial {
        return serial;
    }
    let uses_thread_locals = |side| {
        let module = check.pair.unit(side).module;
        bodies::of(check.pair, side).iter().any(|function| thread_locals::are_used(module, function))
    };
    if Side::BOTH.into_iter().any(uses_thread_locals) {
        // Neither the serial runs nor a witness have an instance for each thread.
        return serial
            .bounds()
            .and_then(|serial| strand_by_strand(check, serial))
            .map_or(Obstacle::ThreadLocals.into(), Conclusion::within);
    }
    let (mut proof, mut hint) = (None, None);
    match tapir::schedules(units, check.config, check.deadline) {
        Schedules::Serial { functions, trips } => {
            let is_unchanged = functions.iter().zip(units).all(|(function, unit)| function == unit.function);
            proof = if is_unchanged { serial.bounds() } else { lemma_on(check, &functions).bounds() };
            // The smaller bound is the one that holds.
            if let Some((bounds, trips)) = proof.as_mut().zip(trips) {
                bounds.retain(|bound| !matches!(bound, Bound::Trips(_)));
                bounds.push(Bound::Trips(trips));
            }
        }
        Schedules::Differ(model) => hint = model,
    }
    if proof.as_ref().is_none_or(|bounds| !bounds.is_empty())
        && let Some(both) = serial.bounds().and_then(|serial| strand_by_strand(check, serial))
    {
        proof = if both.is_empty() { Some(both) } else { proof.or(Some(both)) };
    }
    if let Some(bounds) = proof {
        return Conclusion::within(bounds);
    }
    // The target's serial run is one of its schedules, and may be the source's only behaviour.
    if serial.is_refuted() && tapir::is_determinate(units[0], check.config, check.deadline) {
        return serial;
    }
    conclude(check, witness::search(check, hint.as_ref(), || None), Obstacle::Schedules)
}

/// The bounds within which each strand refines its twin, added to those of the serial runs.
fn strand_by_strand(check: &Check, serial: Vec<Bound>) -> Option<Vec<Bound>> {
    let lowered = tapir::lowered(units(check))?;
    let apart = lemma(check, lowered.each_ref().map(|(module, function)| Unit { module, function })).bounds()?;
    Some([serial, apart].concat())
}
