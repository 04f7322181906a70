//! The funclet instructions of Windows and WebAssembly exception handling.
//!
//! The token of a pad stands for the exception in flight. Which handler takes it is the personality function's to say,
//! given the handler's arguments. Entering and leaving a handler run that function's code, so each is an unknown call.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Call, Inst, Op, Operand, Type};
use tv_term::Term;

use super::Executor;
use crate::calls::Callee;
use crate::run::paths::Edge;
use crate::step::{Result, Unsupported};
use crate::value::Value;

impl Executor<'_, '_, '_> {
    /// `cleanuppad`, which gets the exception from the edge that it is entered by, and `catchpad`.
    pub(super) fn funclet_pad(&mut self, inst: &Inst, carried: Option<Value>) -> Result<Value> {
        let exception = carried.ok_or_else(|| Unsupported("a funclet that is entered without an exception".into()))?;
        let operands = inst.op.operands();
        if inst.op.opcode() == "catchpad" || operands.len() > 1 {
            self.call_personality(inst, &operands[1..])?;
        }
        Ok(exception)
    }

    /// <https://llvm.org/docs/LangRef.html#catchswitch-instruction>
    pub(super) fn catch_switch(&mut self, inst: &Inst, block: BlockId) -> Result<()> {
        let (t, plan) = (self.run.t, self.run.frame.plan.clone());
        let exception = inst.result.map(|token| self.run.frame.values[token.0 as usize].clone()).unwrap_or_default();
        let [thrown] = exception[..] else { return Err(Unsupported("a `catchswitch` without an exception".into())) };
        self.run.approximate_if(Term::TRUE, "which handler takes an exception");
        let mut otherwise = None;
        for to in inst.op.successors() {
            let pad = plan.blocks[to.0 as usize].iter().find(|inst| inst.op.opcode() == "catchpad");
            let Some(pad) = pad else {
                otherwise = Some(to);
                continue;
            };
            let mut key = vec![thrown.bits];
            for argument in pad.op.operands().into_iter().skip(1) {
                let value = self.memory.operand(self.run, argument)?;
                key.extend(value.into_iter().map(|scalar| self.run.w.first_member(scalar).bits));
            }
            let widths = key.iter().map(|&term| t.width(term)).join(",");
            let taken = self.run.w.flag(&format!("catches:{widths}"), &key);
            let state = self.run.narrowed(self.run.state.clone(), taken);
            self.send(block, to, state, vec![exception.clone()])?;
            self.run.narrow(t.not(taken));
        }
        self.pass_exception(exception, block, otherwise)
    }

    /// <https://llvm.org/docs/LangRef.html#catchret-instruction>
    pub(super) fn catch_return(&mut self, inst: &Inst, block: BlockId) -> Result<()> {
        self.call_personality(inst, &[])?;
        self.branch(block, inst.op.successors()[0], Term::TRUE)
    }

    /// <https://llvm.org/docs/LangRef.html#cleanupret-instruction>
    pub(super) fn cleanup_return(&mut self, op: &Op, block: BlockId) -> Result<()> {
        let exception = self.memory.operand(self.run, op.operands()[0])?;
        self.pass_exception(exception, block, op.successors().first().copied())
    }

    /// Unwinds to a block, or else to the caller.
    fn pass_exception(&mut self, exception: Value, from: BlockId, to: Option<BlockId>) -> Result<()> {
        if self.run.state.guard != Term::FALSE
            && exception.iter().map(|x| self.run.t.width(x.bits)).ne([self.run.env.address_bits()])
        {
            return Err(Unsupported("unwinding from a token that is no pad's".into()));
        }
        match to {
            Some(to) => self.send(from, to, self.run.state.clone(), vec![exception])?,
            None if self.run.state.guard == Term::FALSE => {}
            None => self
                .run
                .frame
                .unwinds
                .push((Edge { state: self.run.state.clone(), values: vec![exception] }, self.run.at)),
        }
        Ok(())
    }

    fn call_personality(&mut self, inst: &Inst, operands: &[&Operand]) -> Result<()> {
        let call = Call::direct(inst.op.opcode(), Type::Void, operands.iter().copied().cloned().collect());
        let args = operands.iter().map(|operand| self.memory.operand(self.run, operand)).collect::<Result<Vec<_>>>()?;
        self.run.approximate_if(Term::TRUE, "what a personality function does");
        let silent = Inst { ty: Type::Void, ..inst.clone() };
        self.calls().unknown_call(&silent, &call, Callee::UNNAMED, &args)?;
        // No exception comes out of these instructions, so every run ends at that answer.
        self.run.thrown.clear();
        Ok(())
    }
}
