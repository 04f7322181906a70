//! Encodes a large pair while proving, value by value, that the target's refine the source's of the same name.

use tv_parser::ir::Function;
use tv_semantics::value::Scalar;
use tv_semantics::{Condition, Setup, Stop, World};
use tv_solver::{Answer, Solver};
use tv_term::{Term, Terms, work};

use crate::compare::encoding::Encoding;
use crate::compare::undef::Comparison;
use crate::joint::{Joint, Matching};
use crate::outcome::Side;
use crate::pair::Pair;

/// Smaller functions are quicker to decide in one query.
const LEAST_INSTRUCTIONS: usize = 80;
/// A name that has another meaning in the target changes all that follows, so failures are not worth many tries.
const MAX_FAILURES: u32 = 6;
/// The work that one value may take, and at most this part of what is left.
const VALUE_WORK: u64 = work::millis(300);
const VALUE_PARTS: u64 = 30;

pub(crate) fn is_worthwhile(function: &Function) -> bool {
    function.insts().nth(LEAST_INSTRUCTIONS).is_some()
}

pub(crate) fn encode<'t>(
    t: &'t Terms,
    pair: &'t Pair<'t>,
    solver: &mut Solver<'t>,
    setup: Setup,
    matching: Matching,
) -> Result<Encoding<'t>, Stop> {
    let mut w = Joint::matched(t, pair, setup, matching);
    let tgt = w.execute(Side::Tgt);
    let mut failures = 0;
    let mut refines = |w: &mut World<'t>, undefined: &[Condition], guard: Term, scalars: &[(Scalar, Scalar)]| {
        if failures >= MAX_FAILURES {
            return false;
        }
        let differs =
            t.any(scalars.iter().map(|&(src, tgt)| Comparison::new(w, src, tgt, false).instances).collect::<Vec<_>>());
        if differs == Term::FALSE {
            return true;
        }
        let assumptions: Vec<Term> =
            w.axioms.iter().copied().chain(undefined.iter().map(|one| t.not(one.holds))).collect();
        let share = work::left().map_or(VALUE_WORK, |left| left / VALUE_PARTS);
        let answer = work::within(share, || solver.check(&assumptions, &[t.and(guard, differs)], w.setup.deadline));
        let shown = matches!(answer, Answer::Unsat);
        failures += u32::from(!shown);
        shown
    };
    let src = w.execute_aligned(&mut refines)?;
    Encoding::of(w, src, tgt?)
}
