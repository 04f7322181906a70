//! The first stage of a check: a proof by `tv-local`, which executes neither function as a whole.

use tv_semantics::{Assumption, Unit};

use crate::check::Check;
use crate::compare::bodies;

/// It gets one part in this many of the plan.
const PARTS: u64 = 2;
/// The proof by trips gets one in this many where nothing says that it is the right one.
const SPARE_PARTS: u64 = 8;

type Prove = fn(tv_local::Unit, tv_local::Unit, &tv_local::Options) -> Result<(), tv_local::Gap>;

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
    let (walk, trips): (Prove, Prove) = (tv_local::prove, tv_local::trips::prove);
    let provers = match tv_local::trips::suits(src, tgt) {
        true => [(trips, PARTS), (walk, PARTS)],
        false => [(walk, PARTS), (trips, SPARE_PARTS)],
    };
    // Queries that are written out are meant to be those of the whole functions.
    let is_wanted = config.shortcuts && config.emit_smt.is_none() && !check.pair.is_machine_code();
    is_wanted
        && check.timed("local", |check| {
            !bodies::names_changed_function(check.pair)
                && provers
                    .into_iter()
                    .any(|(prove, parts)| check.within(check.plan / parts, |_| prove(src, tgt, &options).is_ok()))
        })
}
