//! How much an encoding without a difference covers.
//!
//! Runs that go past a bound are cut off, and nothing is asked of them. If no run can be cut, the encoding is a proof.

use itertools::Itertools;
use tv_solver::{Answer, Solver};
use tv_term::{Term, work};

use crate::check::Check;
use crate::compare::encoding::Encoding;
use crate::outcome::Bound;

/// What one encoding shows, if it shows no difference.
pub(crate) struct Held {
    /// What is bounded, if some run goes past a bound.
    pub bounds: Vec<Bound>,
    /// Some defined run of the source stays within the bounds.
    pub meaningful: bool,
    pub uses_vscale: bool,
}

impl Held {
    /// The pair refines in every run.
    pub fn always(uses_vscale: bool) -> Held {
        Held { bounds: Vec::new(), meaningful: true, uses_vscale }
    }
}

pub(crate) fn extent<'t>(check: &mut Check, solver: &mut Solver<'t>, encoding: &Encoding<'t>) -> Held {
    let mut assumptions = encoding.assumptions();
    let cuts = encoding.src.cuts.iter().chain(&encoding.tgt.cuts).collect_vec();
    // Neither question is worth much more work than the proof took.
    let (done, deadline) = (check.work_done(), check.deadline);
    let spare = if cuts.is_empty() { done / 4 + work::millis(1) } else { done + work::millis(200) };
    let goals = cuts.iter().map(|cut| cut.holds).collect_vec();
    let mut never = |assumptions: &[Term], goals: &[Term]| {
        matches!(work::within(spare, || solver.check(assumptions, goals, deadline)), Answer::Unsat)
    };
    let mut bounds = Vec::new();
    if !cuts.is_empty() && !never(&assumptions, &goals) {
        let unroll = encoding.w.setup.unroll;
        let bound = |kind: &str| match kind {
            "loop" => Bound::Trips(unroll),
            "recursion" => Bound::RecursiveCalls(unroll),
            other => Bound::Other(other.to_owned()),
        };
        bounds = cuts.iter().map(|cut| bound(&cut.reason)).unique().collect();
    }
    assumptions.extend(encoding.within_bounds());
    let meaningful = match bounds.is_empty() {
        true => {
            encoding.src.undefined.is_empty()
                || !assumptions.contains(&Term::FALSE) && !never(&assumptions, &[Term::TRUE])
        }
        false => matches!(solver.check(&assumptions, &[Term::TRUE], deadline), Answer::Sat(_)),
    };
    if !meaningful && bounds.is_empty() && encoding.w.setup.argument_bits.is_none() {
        check.warn_always_undefined();
    }
    Held { bounds, meaningful, uses_vscale: encoding.w.uses_vscale }
}
