//! The first stage of a check: a proof by `tv-local`, which executes neither function as a whole.

use std::time::Instant;

use tv_semantics::Assumption;

use crate::check::Check;
use crate::compare::bodies;
use crate::outcome::Side;

/// The most of the time that it may take from the stages after it.
const SHARE: f64 = 0.6;

pub(crate) fn holds(check: &mut Check) -> bool {
    let [src, tgt] = [Side::Src, Side::Tgt].map(|side| {
        let unit = check.pair.unit(side);
        tv_local::Unit { module: unit.module, function: unit.function }
    });
    let (config, now) = (check.config, Instant::now());
    let options = tv_local::Options {
        deadline: now + check.deadline.saturating_duration_since(now).mul_f64(SHARE),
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
            !bodies::names_changed_function(check.pair) && tv_local::prove(src, tgt, &options).is_ok()
        })
}
