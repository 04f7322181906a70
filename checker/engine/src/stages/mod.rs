//! The order in which the methods are tried. The other folders hold the methods, and know nothing of it.
//!
//! Each file deals with one thing that a pair may have, and hands the rest to the next:
//!
//! | File | Deals with |
//! |---|---|
//! | this one | The limits: a larger plan if the first was too small, and no `bounded` after the deadline |
//! | [`assumptions`] | After a failure, what it owes to the exotic parts of the LangRef |
//! | [`threads`] | `detach`, and differences that only another thread can see |
//! | [`lanes`] | Operations among the lanes of a wave |
//! | [`weaker`] | A check that is about to time out |
//! | [`vscales`] | Scalable vectors |
//! | [`trips`] | Loops |
//! | [`aimed`] | Changed blocks that a few trips do not reach |
//! | [`inputs`] | Undef among the inputs |
//! | [`settle`] | One encoding, from its first difference to a counterexample or a proof |

mod aimed;
pub(crate) mod assumptions;
mod inputs;
mod lanes;
mod settle;
pub(crate) mod stored;
mod threads;
mod trips;
mod vscales;
mod weaker;

use std::time::Instant;

use tv_semantics::Assumptions;
use tv_term::work::{self, Exhausted};

use crate::check::Check;
use crate::compare::bodies;
use crate::induction::local;
use crate::outcome::{Conclusion, Findings, Obstacle, Reason};

/// Each plan is this many times the one that proved too small.
const PLAN_GROWTH: u64 = 4;

pub(crate) fn decide(mut check: Check) -> Findings {
    let (started, work_before) = (Instant::now(), work::done());
    let mut conclusion = if local::holds(&mut check) { Conclusion::Proved } else { threads::decide(&mut check) };
    while wants_more_work(&conclusion) && check.exhausted().is_none() {
        check.replan(check.plan.saturating_mul(PLAN_GROWTH));
        conclusion = threads::decide(&mut check);
    }
    conclusion = unless_late(&check, conclusion);
    conclusion = assumptions::qualify(&mut check, conclusion);
    if conclusion.is_refuted() && bodies::has_only_known_callers(check.pair) {
        conclusion = Obstacle::InternalFunction.into();
    }
    (check.stats.total, check.stats.work) = (started.elapsed(), work::done() - work_before);
    Findings { conclusion, warnings: check.warnings, stats: check.stats }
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
