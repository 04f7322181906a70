//! One depth of unrolling, for all inputs: first with no undef among them, which finds the simplest counterexamples,
//! and then with.

use rustc_hash::FxHashSet;
use tv_semantics::{Assumption, Assumptions, Setup};
use tv_solver::Solver;
use tv_term::{Term, Terms};

use super::settle::settle;
use crate::check::Check;
use crate::compare::{align, selects};
use crate::extent::{Held, extent, partial_extent};
use crate::joint::{Joint, Matching};
use crate::outcome::{Conclusion, Side, Staged};

pub(super) fn refines(check: &mut Check, setup: &Setup) -> Staged<Held> {
    refines_and(check, setup, |_, _| Ok(()))
}

/// The same. `meanwhile` may look for a plain counterexample in other ways before any work goes into undef.
pub(super) fn refines_and(
    check: &mut Check,
    setup: &Setup,
    meanwhile: impl FnOnce(&mut Check, &Held) -> Staged<()>,
) -> Staged<Held> {
    let t = check.terms();
    let mut solver = check.solver(&t);
    refines_with(check, &t, &mut solver, Setup { deadline: check.deadline, ..setup.clone() }, meanwhile)
}

fn refines_with<'a: 't, 't>(
    check: &mut Check<'a>,
    t: &'t Terms,
    solver: &mut Solver<'t>,
    setup: Setup,
    meanwhile: impl FnOnce(&mut Check, &Held) -> Staged<()>,
) -> Staged<Held> {
    let pair = check.pair;
    let encoding = check.timed("defined inputs", |check| {
        let branched_on = branches_made_selects(check, t, &setup);
        let aligned = check.config.shortcuts && align::is_worthwhile(pair.unit(Side::Src).function);
        settle(check, t, solver, setup, Matching { branched_on, aligned, ..Matching::default() })
    })?;
    let setup = encoding.w.setup.clone();
    if setup.argument_bits.is_some() || !setup.argument_values.is_empty() {
        return Ok(partial_extent(check, solver, &encoding));
    }
    let held = check.aside(|check| check.timed("bounds", |check| extent(check, solver, &encoding)));
    meanwhile(check, &held)?;
    let reads =
        |side| pair.unit(side).function.insts().any(|inst| inst.op.access().is_some() || inst.op.call().is_some());
    let undef_input = check.config.undef_input
        && pair.unit(Side::Src).function.params.iter().any(|param| !param.attrs.has("noundef"));
    let undef_answers = !pair.is_machine_code() && (reads(Side::Src) || reads(Side::Tgt));
    if !(undef_input || undef_answers) || !check.allows_undef() {
        return Ok(held);
    }
    let with_undef = Setup { undef_input, undef_answers, free_choices: false, ..setup };
    // So far such a variable has held only what is stored in it, but a load that races with a store may give anything.
    let may_race = with_undef.threads && !with_undef.assumed.has(Assumption::NoRacingWrites);
    let holds_without_undef = !(may_race && pair.names_variable_with_few_contents());
    let matching = Matching { holds_without_undef, ..encoding.w.matching.clone() };
    match check.timed("undef inputs", |check| settle(check, t, solver, with_undef, matching)) {
        Ok(_) => Ok(held),
        Err(Conclusion::Unknown(reason)) if held.is_meaningful() && !held.uses_vscale => {
            Err(reason.though_holding(Assumptions::NONE.with(Assumption::NoUndef), held.bounds).into())
        }
        Err(conclusion) => Err(conclusion),
    }
}

/// The conditions that the source only ever branches on, if the target seems to have turned branches into selects.
fn branches_made_selects(check: &Check, t: &Terms, setup: &Setup) -> FxHashSet<Term> {
    if !selects::makes_selects(check.pair) {
        return FxHashSet::default();
    }
    selects::only_branched_on(t, &Joint::new(t, check.pair, setup.clone()).execute(Side::Src).unwrap_or_default())
}
