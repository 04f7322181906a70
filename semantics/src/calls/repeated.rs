//! A call that cannot read what it writes does the same again if it is repeated at once, so the second does nothing.
//!
//! The source may leave it out, and does where the target has fewer calls of that function.

use tv_parser::ir::Call;
use tv_term::Term;

use super::{Callee, Calls};
use crate::annotations::calls::argument_attribute;
use crate::annotations::effects::{Effects, arg, may};
use crate::run::paths::State;
use crate::value::{Scalar, Value};
use crate::world::pair::Side;

pub(crate) struct Idempotent {
    shape: String,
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
        let reads = effects.allows(may::READ_OTHER)
            || effects.any_arg(arg::READ)
            || (0..args.len()).any(|index| argument_attribute(call, callee.function, index, "byval").is_some());
        let writes = effects.allows(may::WRITE_OTHER | may::WRITE_ERRNO) || effects.any_arg(arg::WRITE);
        let is_plain = call.bundles.is_empty();
        let is_blind = !(reads && writes || effects.allows(may::READ_HIDDEN));
        if self.run.side == Side::Src && is_plain && is_blind && self.is_called_less(call) {
            let (shape, after) = (self.call_shape(call, callee), self.run.state.clone());
            let (args, result) = (args.to_vec(), result.clone());
            self.made.idempotent = Some(Idempotent { shape, callee: callee.address, effects, args, result, after });
        }
    }

    fn is_called_less(&self, call: &Call) -> bool {
        let count = |side| {
            let calls = self.run.pair.unit(side).function.insts().filter_map(|inst| inst.op.call());
            calls.filter(|other| other.callee == call.callee).count()
        };
        call.callee_name().is_some() && count(Side::Tgt) < count(Side::Src)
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
            && earlier.shape == self.call_shape(call, callee);
        is_repeat.then(|| earlier.result.clone())
    }
}
