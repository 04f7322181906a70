//! Turns a finding of `tv-finder` into pins, and replays those like any others.

use rustc_hash::FxHashMap;
use tv_finder::Finding;
use tv_semantics::{Entity, Setup};
use tv_term::{Model, Terms};

use super::{Unconfirmed, confirm};
use crate::check::Check;
use crate::compare::bodies;
use crate::joint::script::pinned;
use crate::joint::{Joint, Matching};
use crate::outcome::{Counterexample, Side};

/// The size that the interpreter gives a global whose type has none.
const UNKNOWN_SIZE: u64 = 1 << 16;
/// How many ways to match the two sides' locals are followed up.
const MATCHINGS: usize = 2;

/// Where a replay has each global and function, so that the finder can put them there too.
pub(crate) fn global_addresses<'a>(check: &Check<'a>) -> FxHashMap<&'a str, u64> {
    let t = Terms::unsimplified();
    let w = Joint::new(&t, check.pair, check.setup());
    let globals = Side::BOTH.into_iter().flat_map(|side| &check.pair.subject(side).globals);
    let address = |index, entity| match entity {
        Entity::Variable(global) => w.default_global_address(index, global.address_space),
        Entity::Function(function) => w.default_global_address(index, function.address_space),
    };
    globals.filter_map(|(&name, &(index, entity))| Some((name, address(index, entity)?))).collect()
}

pub(crate) fn confirm_finding(
    check: &mut Check,
    setup: &Setup,
    finding: &Finding,
) -> Result<Counterexample, Unconfirmed> {
    let setup =
        Setup { threads: false, fuel: 4 * finding.steps, inline: bodies::reachable(check.pair), ..setup.clone() };
    let pins = pins(check, &setup, finding)?;
    let mut result = confirm(check, &setup, &FxHashMap::default(), pins.clone());
    for _ in 0..MATCHINGS {
        if let Err(Unconfirmed::Matching(slots)) = &result {
            result = confirm(check, &setup, slots, pins.clone());
        }
    }
    result
}

fn pins(check: &Check, setup: &Setup, finding: &Finding) -> Result<Model, Unconfirmed> {
    let (t, pair) = (Terms::unsimplified(), check.pair);
    let setup = Setup { pins: Some(Model::default()), deadline: check.deadline, ..setup.clone() };
    let mut w = Joint::matched(&t, pair, setup, Matching { scripts: finding.answers.clone(), ..Matching::default() });
    w.pin_sparing_callees();
    for (index, scalars) in finding.arguments.iter().enumerate() {
        scalars.iter().enumerate().for_each(|(element, &datum)| w.pin_argument(index, element, pinned(datum)));
    }
    finding.memory.iter().for_each(|&(address, stored)| w.pin_bytes(None, address, stored.size, pinned(stored.datum)));
    finding.blocks.iter().for_each(|(number, addresses)| w.pin_block(*number, addresses.clone()));
    for (index, entity) in pair.env.globals.iter().enumerate() {
        if matches!(entity, Entity::Variable(global) if global.init.is_none() && global.ty.is_sized() && pair.env.layout.alloc_size(&global.ty) == 0)
        {
            w.pin_global_extra(index, UNKNOWN_SIZE);
        }
    }
    // An open probe would be compared with every write.
    w.pin_probe("byte", finding.differs_at.unwrap_or(0));
    if !finding.differs_in_local {
        w.pin_probe("byte.offset", 0);
    }
    for side in [Side::Tgt, Side::Src].into_iter().filter(|&side| !finding.answers[side as usize].is_empty()) {
        w.execute(side)?;
    }
    Ok(w.setup.pins.take().unwrap_or_default())
}
