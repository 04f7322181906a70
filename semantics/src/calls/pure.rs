//! Calls that are not events: those that write nothing, or only their arguments' memory before they return.
//!
//! What such a call does depends on its arguments, on the memory that it may read, and on its own choices. It has no
//! place among the events, so the [`Guide`] gives it the key to its answers.

use tv_term::Term;

use crate::calls::Calls;
use crate::run::guide::PureCall;
use crate::world::nodes::Change;

impl Calls<'_, '_, '_> {
    /// Gives the key to the answers of a computation that is no event.
    pub(crate) fn pure_key(&mut self, mut call: PureCall) -> Term {
        call.inputs = self.run.independent(call.inputs);
        self.run.fix_undef(&mut call.inputs);
        call.inputs.iter_mut().for_each(|input| input.provenance = self.run.rooted(input.provenance));
        // No event fixes its place among releases, so what it reads may race.
        let may_race = self.run.w.has_atomics;
        for view in call.sees.iter_mut().filter(|_| may_race) {
            if let Some(race) = self.memory.racing(self.run, self.memory.objects[&view.object]) {
                view.node = self.run.w.changed(view.node, Term::TRUE, Change::Race(race));
            }
        }
        call.number = self.run.pure_calls;
        self.run.pure_calls += 1;
        let key = self.run.ask(|guide, w, here| guide.key(w, here, call));
        key.doubts.into_iter().for_each(|(when, why)| self.run.approximate_if(when, why));
        key.term
    }
}
