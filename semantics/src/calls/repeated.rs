//! A call that cannot read what it writes does the same again if it is repeated at once, so the second does nothing.
//!
//! A run may leave it out, and does for the callees in [`Subject::merged_calls`].

use tv_parser::ir::Call;
use tv_term::Term;

use super::{Callee, Calls};
use crate::annotations::calls::argument_attribute;
use crate::annotations::effects::{Arg, Effects, May};
use crate::event::Operation;
use crate::run::paths::State;
use crate::value::{Scalar, Value};

pub(crate) struct Idempotent {
    operation: Operation,
    callee: Option<Scalar>,
    effects: Effects,
    args: Vec<Value>,
    result: Value,
    after: State,
}

impl Calls<'_, '_, '_> {
    pub(super) fn note_idempotent(
        &mut self,
        call: &Call,
        callee: Callee,
        effects: Effects,
        args: &[Value],
        result: &Value,
    ) {
        let reads = effects.allows(May::READ_OTHER | May::READ_ERRNO)
            || effects.any_arg(Arg::READ)
            || (0..args.len()).any(|index| argument_attribute(call, callee.function, index, "byval").is_some());
        let writes = effects.allows(May::WRITE_OTHER | May::WRITE_ERRNO) || effects.any_arg(Arg::WRITE);
        let is_plain = call.bundles.is_empty();
        let is_blind = !(reads && writes || effects.allows(May::READ_HIDDEN));
        if is_plain && is_blind && call.callee_name().is_some_and(|name| self.run.subject.merged_calls.contains(name)) {
            let (operation, after) = (self.operation(call, callee, false), self.run.state.clone());
            let (args, result) = (args.to_vec(), result.clone());
            self.made.idempotent = Some(Idempotent { operation, callee: callee.address, effects, args, result, after });
        }
    }

    /// The result of the latest call, if this one repeats it in the state that it left.
    pub(super) fn repeated_call(
        &self,
        call: &Call,
        callee: Callee,
        effects: &Effects,
        args: &[Value],
    ) -> Option<Value> {
        let earlier = self.made.idempotent.as_ref()?;
        let (before, now) = (&earlier.after, &self.run.state);
        let is_repeat = (earlier.callee, &earlier.effects, &earlier.args[..]) == (callee.address, effects, args)
            && (before.clock, before.hidden, before.sync, before.frees) == (now.clock, now.hidden, now.sync, now.frees)
            && before.regions == now.regions
            && (before.guard == Term::TRUE || self.run.paths.implies(now.path, before.guard))
            && call.bundles.is_empty()
            // In a loop, the call may be what makes progress.
            && self.run.frame.trips.is_empty()
            && self.run.frame.depth == 0
            && earlier.operation == self.operation(call, callee, false);
        is_repeat.then(|| earlier.result.clone())
    }
}
