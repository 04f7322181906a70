//! The first stage of a check: a proof by `tv-local`, which executes neither function as a whole.

use tv_local::Gap;
use tv_semantics::{Assumption, Unit};

use crate::check::Check;
use crate::compare::bodies;

/// The walk gets one part in this many of the plan, and this much more for each instruction.
const WALK_PARTS: u64 = 16;
const WORK_PER_INSTRUCTION: u64 = 15_000;
/// The proof by trips gets one part in this many.
const PARTS: u64 = 2;
/// It gets one in this many where nothing says that it is the right one.
const SPARE_PARTS: u64 = 8;

/// `sides` are the pair, or two functions that stand for it. If they `have_lanes`, these make some call together.
pub(crate) fn holds(check: &mut Check, sides: [Unit; 2], have_lanes: bool) -> bool {
    let [src, tgt] = sides.map(|unit| tv_local::Unit { module: unit.module, function: unit.function });
    let config = check.config;
    let options = tv_local::Options {
        deadline: check.deadline,
        is_single_threaded: config.single_threaded,
        has_lanes: have_lanes,
        sync_fns: config.sync_fns.clone(),
        has_racing_writes: !config.assume.has(Assumption::NoRacingWrites),
        has_concurrent_free: !config.assume.has(Assumption::NoConcurrentFree),
        solver: tv_solver::Options { max_memory: config.max_memory, confirm: config.confirm, ..Default::default() },
    };
    let size: u64 = [src, tgt].iter().map(|unit| unit.function.insts().count() as u64).sum();
    let walk = |check: &mut Check| {
        let share = check.plan / WALK_PARTS + size * WORK_PER_INSTRUCTION;
        let answer = check.within(share, |_| tv_local::prove(src, tgt, &options));
        is_proof(check, answer)
    };
    let trips = |check: &mut Check, parts: u64| {
        let answer = check.within(check.plan / parts, |_| tv_local::trips::prove(src, tgt, &options));
        is_proof(check, answer)
    };
    // Queries that are written out are meant to be those of the whole functions.
    let is_wanted = config.shortcuts && config.emit_smt.is_none() && !check.pair.is_machine_code();
    is_wanted
        && check.timed("local", |check| {
            !bodies::names_changed_function(check.pair)
                && match tv_local::trips::suits(src, tgt) {
                    true => trips(check, PARTS) || walk(check),
                    false => walk(check) || trips(check, SPARE_PARTS),
                }
        })
}

/// Whether `answer` proves the pair. What else it shows is noted in `check`.
fn is_proof(check: &mut Check, answer: Result<(), Gap>) -> bool {
    match answer {
        Ok(()) => true,
        Err(Gap::Vacuous) => {
            check.warn_always_undefined();
            true
        }
        Err(Gap::Unproved { blocks, .. }) => {
            check.suspects.get_or_insert(blocks);
            false
        }
        Err(_) => false,
    }
}
