//! Labels the steps of a run with their [strands](crate::strands).

use tv_parser::ir::{BlockId, Function};
use tv_term::Term;

use crate::annotations::effects::{Arg, Effects};
use crate::event::EventOperand;
use crate::run::Run;
use crate::strands::CallRecord;
use crate::value::Scalar;

impl Run<'_, '_> {
    /// Called as a block begins.
    pub(crate) fn enter_strand(&mut self, block: BlockId) {
        let strands = &mut self.out.strands;
        if strands.has_forked() && self.frame.depth == 0 {
            let task = strands.tasks.within.get(&block).copied().flatten();
            strands
                .changes
                .push((self.steps + 1, task.and_then(|task| strands.latest.get(&task).copied()).unwrap_or(0)));
        }
    }

    /// Called for each call to an unknown function.
    pub(crate) fn note_call(
        &mut self,
        callee: Option<&Function>,
        effects: &Effects,
        operands: &[EventOperand],
        passed: impl Iterator<Item = (Scalar, Arg)>,
        is_event: bool,
    ) {
        if self.is_stepping() || self.out.strands.has_forked() {
            self.out.strands.calls.push(CallRecord {
                guard: self.state.guard,
                at: self.at,
                callee: callee.map(|callee| callee.name.clone()),
                effects: effects.clone(),
                operands: operands.iter().map(|operand| operand.value).collect(),
                is_event,
                passed: passed.collect(),
            });
        }
    }

    /// Called for each `free` and lifetime marker.
    pub(crate) fn note_life(&mut self, pointer: Term, when: Term) {
        if self.out.strands.has_forked() {
            self.out.strands.lives.push((self.t.and(self.state.guard, when), self.at, pointer));
        }
    }
}
