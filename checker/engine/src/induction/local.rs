//! The first stage of a check: a proof by `tv-local`, which executes neither function as a whole.

use tv_semantics::{Assumption, Unit};

use crate::check::Check;
use crate::compare::bodies;

/// It gets one part in this many of the plan.
const PARTS: u64 = 2;

/// `sides` are the pair, or two functions that stand for it.
pub(crate) fn holds(check: &mut Check, sides: [Unit; 2]) -> bool {
    let [src, tgt] = sides.map(|unit| tv_local::Unit { module: unit.module, function: unit.function });
    let config = check.config;
    let options = tv_local::Options {
        deadline: check.deadline,
        is_single_threaded: config.single_threaded,
        sync_fns: config.sync_fns.clone(),
        has_racing_writes: !config.assume.has(Assumption::NoRacingWrites),
        has_concurrent_free: !config.assume.has(Assumption::NoConcurrentFree),
        solver: tv_solver::Options { max_memory: config.max_memory, confirm: config.confirm, ..Default::default() },
    };
    // Queries that are written out are meant to be those of the whole functions.
    let is_wanted = config.shortcuts && config.emit_smt.is_none() && !check.pair.is_machine_code();
    is_wanted
        && check.timed("local", |check| {
            !bodies::names_changed_function(check.pair)
                && check.within(check.plan / PARTS, |_| tv_local::prove(src, tgt, &options).is_ok())
        })
}
