//! The order in which the methods are tried. The other folders hold the methods, and know nothing of it.
//!
//! Each file deals with one thing that a pair may have, and hands the rest to the next:
//!
//! | File | Deals with |
//! |---|---|
//! | this one | The local proof, which comes first; a larger plan if the first was too small, and no `bounded` after the deadline |
//! | [`assumptions`] | After a failure, what it owes to the exotic parts of the LangRef |
//! | [`allocators`] | What an allocator does beside its job |
//! | [`threads`] | `detach`, and differences that only another thread can see |
//! | [`lanes`] | Operations among the lanes of a wave |
//! | [`weaker`] | A check that is about to time out |
//! | [`vscales`] | Scalable vectors |
//! | [`trips`] | Loops |
//! | [`hunt`] | Inputs that show a difference when both sides are simply run |
//! | [`aimed`] | Changed blocks that a few trips do not reach |
//! | [`inputs`] | Undef among the inputs |
//! | [`settle`] | One encoding, from its first difference to a counterexample or a proof |

mod aimed;
mod allocators;
pub(crate) mod assumptions;
mod hunt;
mod inputs;
mod lanes;
mod settle;
pub(crate) mod stored;
mod threads;
mod trips;
mod vscales;
mod weaker;

use tv_semantics::Assumptions;
use tv_term::work::{self, Exhausted};

use self::hunt::Share;
use crate::check::Check;
use crate::compare::bodies;

use crate::outcome::{Conclusion, Findings, Obstacle, Reason, Staged};

/// Each plan is this many times the one that proved too small.
const PLAN_GROWTH: u64 = 4;
/// A local proof that takes more than so much work is begun again after this share of the search.
const TURNS: [(u64, Share); 2] = [(work::millis(100), Share::Glance), (work::millis(800), Share::Earnest)];
/// And so much more for each instruction, so that a proof whose cost is linear is never begun again.
const TURN_PER_INSTRUCTION: u64 = 1_500;

pub(crate) fn decide(mut check: Check) -> Findings {
    let conclusion = check.measured(|check| {
        let mut conclusion = first_attempt(check);
        while wants_more_work(&conclusion) && check.exhausted().is_none() {
            check.replan(check.plan.saturating_mul(PLAN_GROWTH));
            conclusion = first_attempt(check);
        }
        conclusion = unless_late(check, conclusion);
        conclusion = assumptions::qualify(check, conclusion);
        if conclusion.is_refuted() && bodies::has_only_known_callers(check.pair) {
            conclusion = Obstacle::InternalFunction.into();
        }
        conclusion
    });
    Findings { conclusion, warnings: check.warnings, stats: check.stats }
}

pub(crate) fn decide_locally(mut check: Check) -> Option<Findings> {
    let holds = check.measured(lanes::holds_locally);
    holds.then_some(Findings { conclusion: Conclusion::Proved, warnings: check.warnings, stats: check.stats })
}

fn first_attempt(check: &mut Check) -> Conclusion {
    match holds_locally(check) {
        Ok(true) => Conclusion::Proved,
        Ok(false) => allocators::decide(check),
        Err(refuted) => refuted,
    }
}

/// A local proof of a wrong pair may take long to fail, so it takes turns with the search.
fn holds_locally(check: &mut Check) -> Staged<bool> {
    for (limit, share) in TURNS {
        let limit = limit + TURN_PER_INSTRUCTION * hunt::size(check) as u64;
        let (holds, is_cut) = check.within(limit, |check| (lanes::holds_locally(check), work::is_spent()));
        if holds || !is_cut {
            return Ok(holds);
        }
        threads::search(check, share)?;
    }
    Ok(lanes::holds_locally(check))
}

fn wants_more_work(conclusion: &Conclusion) -> bool {
    matches!(conclusion, Conclusion::Unknown(reason) if reason.exhausted() == Some(Exhausted::Work))
}

/// Once the deadline has passed, some stage may have been cut short. That leaves only a proof or a refutation standing.
fn unless_late(check: &Check, conclusion: Conclusion) -> Conclusion {
    let timeout = Reason::from(Exhausted::Time);
    match conclusion {
        _ if check.exhausted() != Some(Exhausted::Time) => conclusion,
        Conclusion::Bounded(bounds) => timeout.though_holding(Assumptions::NONE, bounds).into(),
        Conclusion::Unknown(Reason { shown, .. }) => Reason { shown, ..timeout }.into(),
        decided => decided,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tv_semantics::Unit;

    use super::*;
    use crate::config::Config;
    use crate::outcome::{Bound, ReasonCode};
    use crate::pair::Pair;

    fn with_check<T>(timeout: Duration, then: impl FnOnce(Check) -> T) -> T {
        let text = include_str!("../../../../examples/cases/loops/wide_path_wrong.ll");
        let module = tv_parser::parse_module("pair.ll", text).unwrap();
        let unit = |name| Unit { module: &module, function: module.function(name).unwrap() };
        then(Check::new(&Pair::new(unit("src"), unit("tgt")), &Config { timeout, ..Config::default() }))
    }

    #[test]
    fn the_timeout_does_not_steer_the_stages() {
        let [short, long] = [60, 6_000].map(|seconds| with_check(Duration::from_secs(seconds), decide));
        assert!(short.conclusion.is_refuted() && long.conclusion.is_refuted());
        assert_eq!(short.stats.work, long.stats.work);
    }

    #[test]
    fn a_bounded_answer_after_the_deadline_is_a_timeout() {
        let late = with_check(Duration::ZERO, |check| unless_late(&check, Conclusion::within([Bound::Trips(2)])));
        let Conclusion::Unknown(reason) = late else { panic!("{late:?}") };
        assert_eq!(reason.code(), ReasonCode::Timeout);
        assert_eq!(reason.to_string(), "timeout; there is no counterexample within 2 trips of each loop");
    }
}
