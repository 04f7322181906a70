//! `blockaddress`, `indirectbr` and `callbr`.
//!
//! A label's address is an input that runs share by the block's name. A pass may rename a block, so a run that
//! meets a label never refutes.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Call, Inst, Op, Value as Written};
use tv_parser::spelled;
use tv_term::{Bias, Term};

use super::Executor;
use crate::step::{Result, Unsupported};

impl<'t> Executor<'_, '_, 't> {
    /// <https://llvm.org/docs/LangRef.html#callbr-instruction>
    ///
    /// The assembly is an unknown call, and which label it goes on at is one more of its results. Its outputs hold at each.
    pub(super) fn call_and_branch(
        &mut self,
        inst: &'t Inst,
        call: &'t Call,
        block: BlockId,
        fallthrough: BlockId,
        indirect: &[BlockId],
    ) -> Result<()> {
        let (t, guard, at) = (self.run.t, self.run.state.guard, self.run.at);
        if !matches!(call.callee.value, Written::Asm(_)) {
            return Err(Unsupported("`callbr` of anything but inline assembly".into()));
        }
        let value = self.call(inst, call)?;
        self.run.at = at;
        self.run.out.trace.retain(|traced| traced.at.step != at.step);
        self.record(inst, block, guard, value);
        let label = self.run.w.input("label.taken", self.made.latest_key.as_slice(), u16::BITS, Bias::Small);
        for (number, &to) in (1..).zip(indirect) {
            let taken = t.eq(label, t.int(u16::BITS, number));
            self.branch(block, to, taken)?;
            self.run.narrow(t.not(taken));
        }
        self.branch(block, fallthrough, Term::TRUE)
    }

    /// <https://llvm.org/docs/LangRef.html#indirectbr-instruction>
    pub(super) fn indirect_branch(&mut self, op: &Op, block: BlockId) -> Result<()> {
        let (t, function) = (self.run.t, self.run.frame.plan.function);
        let address = self.memory.operand(self.run, op.operands()[0])?[0];
        let address = self.run.defined(address, Term::TRUE, "branches on").bits;
        for to in op.successors().into_iter().unique() {
            let label = spelled('%', &function.block(to).name);
            let taken = t.eq(address, self.memory.label_address(self.run, function, &label, t.width(address)));
            self.branch(block, to, taken)?;
            self.run.narrow(t.not(taken));
        }
        self.run.undefined_if(Term::TRUE, "branches to an address that it does not list");
        Ok(())
    }
}
