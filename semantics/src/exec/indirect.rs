//! `blockaddress` and `indirectbr`.
//!
//! A label's address is an input that the two sides share by the block's name. A pass may rename a block, so a run that
//! meets a label never refutes.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Function, Op, Type};
use tv_parser::spelled;
use tv_term::{Bias, Term};

use super::Executor;
use crate::memory::provenance;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::stable_hash;

impl Executor<'_, '_> {
    /// <https://llvm.org/docs/LangRef.html#addresses-of-basic-blocks>
    pub(super) fn written_label(&mut self, text: &str, ty: &Type) -> Result<Scalar> {
        let unsupported = || Unsupported(format!("the constant `{text}`"));
        let within = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        let (owner, label) = within.and_then(|within| within.split_once(',')).ok_or_else(unsupported)?;
        let function = self.module.functions.iter().find(|function| spelled('@', &function.name) == owner.trim());
        let function = function.ok_or_else(unsupported)?;
        if !function.is_declaration() && function.blocks.iter().all(|block| spelled('%', &block.name) != label.trim()) {
            return Err(unsupported());
        }
        let bits = self.label_address(function, label.trim(), self.width_of(ty)?);
        Ok(Scalar { bits, poison: Term::FALSE, provenance: provenance::none(self.t) })
    }

    fn label_address(&mut self, function: &Function, label: &str, width: u32) -> Term {
        let t = self.t;
        let is_checked = function.name == self.pair.unit(self.side).function.name;
        let name = format!("label.{}{label}:{width}", if is_checked { "" } else { &function.name });
        let number = stable_hash(&name);
        let address = t.xor(self.w.input(&name, &[], width, Bias::Zero), t.int(width, number));
        // No label is null, and no two are equal, since each can be told from its address.
        let named =
            t.xor(self.w.input(&format!("label:{width}"), &[address], 64, Bias::Zero), t.zext_or_trunc(address, 64));
        self.w.assume(t.and(t.not(t.is_zero(address)), t.eq(named, t.int(64, number))));
        self.approximate_if(Term::TRUE, "the address of a label");
        address
    }

    /// <https://llvm.org/docs/LangRef.html#indirectbr-instruction>
    pub(super) fn indirect_branch(&mut self, op: &Op, block: BlockId) -> Result<()> {
        let (t, function) = (self.t, self.frame.plan.function);
        let address = self.operand(op.operands()[0])?[0];
        let address = self.defined(address, Term::TRUE, "branches on").bits;
        for to in op.successors().into_iter().unique() {
            let label = spelled('%', &function.block(to).name);
            let taken = t.eq(address, self.label_address(function, &label, t.width(address)));
            self.branch(block, to, taken)?;
            self.narrow(t.not(taken));
        }
        self.undefined_if(Term::TRUE, "branches to an address that it does not list");
        Ok(())
    }
}
