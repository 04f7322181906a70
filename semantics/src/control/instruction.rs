//! Dispatches each instruction that is neither a phi nor a terminator to its meaning.

use tv_parser::ir::{Inst, Op};

use super::Executor;
use crate::access::Accesses;
use crate::calls::intrinsics::Intrinsics;
use crate::step::{Result, Unsupported};
use crate::value::Value;

impl<'t> Executor<'_, '_, 't> {
    pub(super) fn instruction(&mut self, inst: &'t Inst) -> Result<Value> {
        let value = match &inst.op {
            Op::Alloca { ty, count, align, keywords } => {
                self.memory.alloca(self.run, inst, ty, count.as_ref(), *align, keywords)?
            }
            Op::Load { pointer, access } => Accesses::new(self.run, self.memory).load(inst, pointer, access)?,
            Op::Store { value, pointer, access } => {
                Accesses::new(self.run, self.memory).store(inst, value, pointer, access)?
            }
            Op::AtomicRmw { op, pointer, value, access } => {
                Accesses::new(self.run, self.memory).atomic_rmw(inst, op, pointer, value, access)?
            }
            Op::CmpXchg { .. } => Accesses::new(self.run, self.memory).compare_exchange(inst)?,
            Op::Fence(atomic) => Accesses::new(self.run, self.memory).fence(atomic),
            Op::Call(call) => return self.call(inst, call),
            Op::VaArg { list } => Intrinsics::new(self.run, self.memory).next_argument(inst, list)?,
            Op::Other(_) => {
                return Err(Unsupported(format!("the `{}` instruction", inst.op.opcode())));
            }
            op => self.memory.operation(self.run, op, &inst.ty)?,
        };
        self.memory.apply_metadata(self.run, inst, value)
    }
}
