//! Verdicts that need more than permissions: rules for atomics, witnesses, and Tapir.
//!
//! Permissions alone can prove but never refute, since not every schedule of them is one that threads can produce.

mod advice;
mod inputs;
mod rules;
mod tapir;
mod witness;

use itertools::Itertools;
use tv_semantics::{Pair, Side, Unit};
use tv_term::Model;

use self::tapir::Schedules;
pub(crate) use self::witness::{Stored, replay};
use crate::check::Check;
use crate::outcome::Failure;
use crate::outcome::Verdict;

/// The verdict for a pair. `sequential` gives it for one without `detach`.
pub(crate) fn verdict(check: &mut Check, sequential: impl FnOnce(&mut Check) -> Verdict) -> Verdict {
    check.warnings.extend(advice::warnings(check));
    let forks = units(check).iter().any(|unit| tapir::forks(unit.function));
    let mut verdict = if forks { check.timed("strands", |check| with_strands(check)) } else { sequential(check) };
    // The flag means that the call waits for another thread, so that is the better story.
    if matches!(&verdict, Verdict::Refuted(example) if example.kind != Failure::Threads) && advice::calls_sync_fn(check)
    {
        let found = check.timed("witness", |check| witness::search(check, None, || Some(())));
        verdict = found.and_then(Result::ok).map_or(verdict, |example| Verdict::Refuted(Box::new(example)));
    }
    if let Verdict::Refuted(example) = &mut verdict {
        advice::teach(check, example);
    }
    verdict
}

/// The verdict for a pair that the permissions in `model` tell apart, and one thread alone does not.
pub(crate) fn beside_others(check: &mut Check, model: &Model) -> Verdict {
    if check.is_lemma {
        return Verdict::Unknown("the permissions differ".into());
    }
    let found = check.timed("witness", |check| witness::search(check, Some(model), || by_rules(check)));
    if matches!(found, Some(Err(_))) {
        check.stats.decided_by = "rules for atomics".into();
    }
    conclude(check, found, "the two may differ beside other threads")
}

fn conclude(check: &Check, found: Option<Result<crate::Counterexample, Verdict>>, doubt: &str) -> Verdict {
    match found {
        Some(Ok(example)) => Verdict::Refuted(Box::new(example)),
        Some(Err(verdict)) => verdict,
        None if std::time::Instant::now() > check.deadline => Verdict::Unknown(format!("timeout; {doubt}")),
        None => Verdict::Unknown(format!("{doubt}, but no context was found that shows it")),
    }
}

fn units<'a>(check: &Check<'a>) -> [Unit<'a>; 2] {
    [Side::Src, Side::Tgt].map(|side| check.pair.unit(side))
}

/// Checks a pair on the way to another's verdict, with other threads and in serial order.
fn lemma(check: &Check, [src, tgt]: [Unit; 2]) -> Verdict {
    let (pair, mut config) = (Pair::new(src, tgt), check.config.clone());
    config.single_threaded = false;
    config.timeout = check.deadline.saturating_duration_since(std::time::Instant::now());
    let mut inner = Check::new(&pair, &config, std::time::Instant::now());
    inner.is_lemma = true;
    crate::lanes::verdict(&mut inner)
}

fn lemma_on(check: &Check, functions: &[tv_parser::ir::Function; 2]) -> Verdict {
    let units = units(check);
    lemma(check, [0, 1].map(|side| Unit { function: &functions[side], ..units[side] }))
}

/// The bounds within which a verdict says that the target refines the source.
fn bounds(verdict: &Verdict) -> Option<Vec<String>> {
    match verdict {
        Verdict::Proved => Some(Vec::new()),
        Verdict::Bounded(bounds) => Some(bounds.clone()),
        _ => None,
    }
}

fn within(bounds: Vec<String>) -> Verdict {
    if bounds.is_empty() { Verdict::Proved } else { Verdict::Bounded(bounds.into_iter().unique().collect()) }
}

fn by_rules(check: &Check) -> Option<Verdict> {
    let [src, tgt] = units(check);
    rules::rewritten(src, tgt, &check.pair.layout, check.deadline)
        .iter()
        .find_map(|functions| bounds(&lemma_on(check, functions)))
        .map(within)
}

fn with_strands(check: &Check) -> Verdict {
    let units = units(check);
    let serial = lemma(check, units);
    if let Verdict::Unsupported(_) = serial {
        return serial;
    }
    let (mut proof, mut hint) = (None, None);
    match tapir::schedules(units, check.config, check.deadline) {
        Schedules::Serial { functions, trips } => {
            let is_unchanged = functions.iter().zip(units).all(|(function, unit)| function == unit.function);
            proof = if is_unchanged { bounds(&serial) } else { bounds(&lemma_on(check, &functions)) };
            // The smaller bound is the one that holds.
            if let Some((bounds, trips)) = proof.as_mut().zip(trips) {
                bounds.retain(|bound| !bound.contains("trips"));
                bounds.push(format!("{trips} trips of each loop"));
            }
        }
        Schedules::Differ(model) => hint = model,
    }
    if proof.as_ref().is_none_or(|bounds| !bounds.is_empty())
        && let Some((serial, lowered)) = bounds(&serial).zip(tapir::lowered(units))
        && let Some(apart) =
            bounds(&lemma(check, lowered.each_ref().map(|(module, function)| Unit { module, function })))
    {
        let both = serial.into_iter().chain(apart).collect_vec();
        proof = if both.is_empty() { Some(both) } else { proof.or(Some(both)) };
    }
    if let Some(bounds) = proof {
        return within(bounds);
    }
    // The target's serial run is one of its schedules, and may be the source's only behaviour.
    let refuted = Some(serial).filter(|serial| matches!(serial, Verdict::Refuted(_)));
    let refuted = refuted.filter(|_| tapir::is_determinate(units[0], check.config, check.deadline));
    match refuted {
        Some(refuted) => refuted,
        None => {
            conclude(check, witness::search(check, hint.as_ref(), || None), "the two may differ under some schedule")
        }
    }
}
