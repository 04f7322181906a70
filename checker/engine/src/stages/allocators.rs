//! What an allocator does beside its job: whatever its attributes allow, like any unknown function.
//!
//! A call that is elided does nothing, and which ones are is only a guess. So counterexamples come from allocators that do no
//! more than their job, and a pair that holds with those is checked again with the others.

use itertools::Itertools;
use tv_semantics::At;
use tv_semantics::annotations::allocators::allocator_has_side_effects;
use tv_semantics::annotations::calls::as_made_in;
use tv_term::Term;

use super::threads;
use crate::check::Check;
use crate::compare::bodies;
use crate::compare::obligations::Doubt;
use crate::outcome::{Conclusion, Obstacle, Side};

pub(super) fn decide(check: &mut Check) -> Conclusion {
    let conclusion = threads::decide(check);
    let doubt = conclusion.bounds().and_then(|_| Side::BOTH.into_iter().rev().find_map(|side| doubt(check, side)));
    let Some(doubt) = doubt else { return conclusion };
    check.timed("allocators", |check| {
        let mut again = check.nested(check.pair, check.config);
        (again.is_lemma, again.allocator_effects) = (true, true);
        match threads::decide(&mut again) {
            Conclusion::Unknown(reason) if reason.exhausted().is_some() => reason.into(),
            Conclusion::Unknown(_) | Conclusion::Refuted(_) => {
                Obstacle::Approximation(check.describe_doubt(&doubt)).into()
            }
            conclusion => conclusion,
        }
    })
}

/// The first call that may have such effects. One through a pointer may turn out to be of any function that is named.
fn doubt(check: &Check, side: Side) -> Option<Doubt> {
    let subject = check.pair.subject(side);
    let calls = bodies::of(check.pair, side).into_iter().flat_map(|function| {
        function.insts().filter_map(move |inst| Some((inst.span, as_made_in(function, inst.op.call()?))))
    });
    let (span, _) = calls.sorted_by_key(|(span, _)| span.start).find(|(_, call)| {
        let acts = |name: &str| allocator_has_side_effects(call, subject.function(name));
        call.callee_name().map_or_else(|| subject.globals.keys().any(|name| acts(name)), acts)
    })?;
    let what = "the side effects of allocators".into();
    Some(Doubt { holds: Term::TRUE, side, at: At { span, step: 0 }, what, is_own_goal: true })
}
