//! Replay: nothing is refuted until the interpreter has shown the difference.
//!
//! The inputs, the answers and the target's choices are pinned. If the source has choices, every one of them is first
//! ruled out. Then both sides run once more without the normaliser, which gives the trace.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::{Assumption, Setup, Stop};
use tv_term::{Evaluator, Model, Terms, work};

use crate::check::Check;
use crate::compare::consistency;
use crate::compare::encoding::Encoding;
use crate::explain;
use crate::joint::{Joint, Matching, Strict};
use crate::outcome::{Counterexample, Reason, Replay, Side};
use crate::search::Runs;

/// The most ways of matching the two sides' escaped locals that are tried.
const MAX_MATCHINGS: usize = 24;

pub(crate) const NOT_SHOWN: &str = "a difference that does not show in replay";

const REPLAY_FUEL: u64 = 20_000;
/// The work of showing that a difference does not rest on what is inexact.
const OPENED_WORK: u64 = work::millis(50);
const OPENED_WORK_PER_FUEL: u64 = 1_000;

/// Why a model is no counterexample.
#[derive(Clone)]
pub(crate) enum Unconfirmed {
    /// The source can match the target by choosing otherwise.
    Choices,
    /// It can with its locals matched like this.
    Matching(FxHashMap<String, String>),
    /// The two sides do not differ on these pins.
    NotShown,
    /// The run goes through something that is not modelled exactly.
    Inexact(String),
    /// The same, before it is known whether the difference rests on it. [`confirm`] never gives this.
    Doubted(String),
    /// Time ran out, or the like.
    Stopped(Reason),
}

impl From<Stop> for Unconfirmed {
    fn from(stop: Stop) -> Unconfirmed {
        match stop {
            Stop::Unsupported { what, .. } => Unconfirmed::Inexact(what),
            Stop::Exhausted(what) => Unconfirmed::Stopped(what.into()),
        }
    }
}

pub(crate) fn confirm(
    check: &mut Check,
    setup: &Setup,
    slots: &FxHashMap<String, String>,
    pins: Model,
) -> Result<Counterexample, Unconfirmed> {
    let work = OPENED_WORK + OPENED_WORK_PER_FUEL * setup.fuel.min(REPLAY_FUEL);
    let (setup, matching) = (pinned(check, setup, pins), Matching { slots: slots.clone(), ..Matching::default() });
    let what = match confirm_with(check, setup.clone(), matching.clone()) {
        Err(Unconfirmed::Doubted(what)) => what,
        result => return result,
    };
    // The difference may not rest on what is inexact.
    let opened = Matching { opens_inexact: true, ..matching };
    let what = match check.within(work, |check| confirm_with(check, setup.clone(), opened.clone())) {
        Ok(example) => return Ok(example),
        Err(Unconfirmed::Inexact(left) | Unconfirmed::Doubted(left)) => left,
        Err(_) => what,
    };
    let strictly = |check: &mut Check| {
        let strict = Some(Rc::new(strict_operations(check, &setup, &opened)?));
        confirm_with(check, setup, Matching { strict, ..opened }).ok()
    };
    check.within(work, strictly).ok_or(Unconfirmed::Inexact(what))
}

/// Whether the two sides differ on these pins if the source has undef where replay gives it poison.
pub(crate) fn rests_on_undef_bytes(check: &mut Check, setup: &Setup, pins: Model) -> bool {
    let t = Terms::unsimplified();
    Encoding::new(&t, check.pair, pinned(check, setup, pins))
        .is_ok_and(|mut encoding| shown_difference(check, &t, &mut encoding, Unconfirmed::Choices).is_ok())
}

fn pinned(check: &Check, setup: &Setup, pins: Model) -> Setup {
    // No trip of a single run is in doubt, so all of them spend fuel.
    let fuel = setup.fuel.saturating_add(REPLAY_FUEL);
    Setup { pins: Some(pins), free_choices: false, fuel, deadline: check.deadline, ..setup.clone() }
}

/// The operations of a pinned run that no fast-math flag reaches.
fn strict_operations(check: &Check, setup: &Setup, opened: &Matching) -> Option<Strict> {
    if !check.pair.env.focus.rewrites_floats || setup.assumed.has(Assumption::LooseFastMath) {
        return None;
    }
    let (t, surveyed) = (Terms::unsimplified(), Matching { strict: Some(Rc::default()), ..opened.clone() });
    let mut w = Joint::matched(&t, check.pair, setup.clone(), surveyed);
    w.execute(Side::Tgt).and_then(|_| w.execute(Side::Src)).ok()?;
    w.strict_operations()
}

fn confirm_with(check: &mut Check, mut setup: Setup, matching: Matching) -> Result<Counterexample, Unconfirmed> {
    let t = Terms::unsimplified();
    let pair = check.pair;
    let traced = |setup: &Setup| Encoding::matched(&t, pair, Setup { trace: true, ..setup.clone() }, matching.clone());
    let mut encoding = traced(&setup)?;
    let mut model = shown_difference(check, &t, &mut encoding, Unconfirmed::NotShown)?;
    let observed = encoding.src.objects.iter().filter(|object| consistency::is_observed(object)).collect_vec();
    // An address that the environment is given as a pointer must be the target's; the source is free in the others.
    let free = observed.iter().filter(|object| !object.placed_by_callee && (object.exposed || !object.shared));
    let free_addresses: rustc_hash::FxHashSet<String> = free.map(|object| object.slot.clone()).collect();
    let matchings = matchings(&encoding);
    if encoding.w.choices.source_chooses || !free_addresses.is_empty() {
        let chosen =
            exclude_choices(check, &setup, Matching { free_addresses, ..matching.clone() }, Unconfirmed::Choices)?;
        if !encoding.w.choices.target.is_empty() {
            let pins = setup.pins.as_mut().expect("set above");
            for name in chosen.names() {
                chosen.entries(name).for_each(|(key, value)| pins.set(name, key, value.clone()));
            }
            encoding = traced(&setup)?;
            model = shown_difference(check, &t, &mut encoding, Unconfirmed::Choices)?;
        }
    }
    for slots in matchings {
        exclude_choices(
            check,
            &setup,
            Matching { slots: slots.clone(), ..matching.clone() },
            Unconfirmed::Matching(slots),
        )?;
    }
    let mut counterexample = explain::counterexample(&mut encoding, &model);
    counterexample.replay = Replay::of(&setup, &encoding.w.choices.of_target(&model));
    Ok(counterexample)
}

/// Choices of the target for which no choice of the source's will do.
fn exclude_choices(
    check: &mut Check,
    setup: &Setup,
    matching: Matching,
    otherwise: Unconfirmed,
) -> Result<Model, Unconfirmed> {
    let t = check.terms();
    let mut encoding = Encoding::matched(&t, check.pair, Setup { free_choices: true, ..setup.clone() }, matching)?;
    shown_difference(check, &t, &mut encoding, otherwise).map(|model| encoding.w.choices.of_target(&model))
}

/// Values for what the pins leave open, under which the two sides differ.
fn shown_difference<'t>(
    check: &mut Check,
    t: &'t Terms,
    encoding: &mut Encoding<'t>,
    otherwise: Unconfirmed,
) -> Result<Model, Unconfirmed> {
    let mut solver = check.solver(t);
    match check.difference(encoding, &mut solver, Runs::Exact).map_err(Unconfirmed::Stopped)? {
        Some(model) => Ok(model),
        None if matches!(otherwise, Unconfirmed::NotShown) => {
            let defaults = Model::default();
            let mut values = Evaluator::new(t, &defaults);
            let doubts = encoding.obligations.doubts.iter().filter(|doubt| values.holds(doubt.holds));
            Err(match doubts.min_by_key(|doubt| doubt.is_own_goal) {
                Some(doubt) if doubt.is_own_goal => Unconfirmed::Inexact(check.describe_doubt(doubt)),
                Some(doubt) => Unconfirmed::Doubted(check.describe_doubt(doubt)),
                None => otherwise,
            })
        }
        None => Err(otherwise),
    }
}

/// The other ways to match the source's escaped locals with the target's.
fn matchings(encoding: &Encoding) -> Vec<FxHashMap<String, String>> {
    let observed = |behaviour: &'_ tv_semantics::Behaviour| {
        behaviour.objects.iter().filter(|object| object.is_local() && object.shared).cloned().collect_vec()
    };
    let (ours, theirs) = (observed(&encoding.src), observed(&encoding.tgt));
    if ours.is_empty() || theirs.is_empty() {
        return Vec::new();
    }
    // With many locals, only the matching by order of escape is tried: the others fail at an earlier event.
    let order = |objects: &[tv_semantics::Object]| {
        objects.iter().sorted_by_key(|object| object.first_shared).map(|object| object.slot.clone()).collect_vec()
    };
    let (ours, theirs) = (order(&ours), order(&theirs));
    let current = |slot: &String| encoding.w.matching.slots.get(slot).unwrap_or(slot).clone();
    let assign = |targets: Vec<&String>| -> FxHashMap<String, String> {
        let mut slots: FxHashMap<String, String> = ours.iter().cloned().zip(targets.into_iter().cloned()).collect();
        let taken = slots.values().cloned().collect_vec();
        let displaced = encoding.src.objects.iter().filter(|object| taken.contains(&object.slot));
        for object in displaced {
            slots.entry(object.slot.clone()).or_insert_with(|| format!("{}'", object.slot));
        }
        slots
    };
    let count = ours.len().min(theirs.len());
    let orders = theirs.iter().permutations(count).take(if theirs.len() <= 4 { MAX_MATCHINGS } else { 1 });
    orders
        .filter(|targets| ours.iter().zip(targets).any(|(slot, &target)| current(slot) != *target))
        .map(assign)
        .collect()
}
