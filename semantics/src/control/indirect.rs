//! `blockaddress` and `indirectbr`.
//!
//! A label's address is an input that the two sides share by the block's name. A pass may rename a block, so a run that
//! meets a label never refutes.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Op};
use tv_parser::spelled;
use tv_term::Term;

use super::Executor;
use crate::step::Result;

impl Executor<'_, '_, '_> {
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
