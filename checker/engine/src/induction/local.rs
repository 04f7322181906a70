//! The first stage of a check: a proof by `tv-local`, which executes neither function as a whole.

use crate::check::Check;
use crate::compare::bodies;
use crate::outcome::Side;

pub(crate) fn holds(check: &mut Check) -> bool {
    let [src, tgt] = [Side::Src, Side::Tgt].map(|side| {
        let unit = check.pair.unit(side);
        tv_local::Unit { module: unit.module, function: unit.function }
    });
    check.config.shortcuts
        && !check.pair.is_machine_code()
        && check
            .timed("local", |check| !bodies::names_changed_function(check.pair) && tv_local::prove(src, tgt).is_ok())
}
