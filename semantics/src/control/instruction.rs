//! Dispatches each instruction that is neither a phi nor a terminator to its meaning.

use tv_parser::ir::{Inst, Op};

use super::Executor;
use crate::calls::intrinsics::Intrinsics;
use crate::step::{Result, Unsupported};
use crate::value::Value;

impl<'t> Executor<'_, '_, 't> {
    pub(super) fn instruction(&mut self, inst: &'t Inst) -> Result<Value> {
        let value = match &inst.op {
            Op::Alloca { ty, count, align, keywords } => {
                self.memory.alloca(self.run, inst, ty, count.as_ref(), *align, keywords)?
            }
            Op::Load { pointer, access } => self.accesses().load(inst, pointer, access)?,
            Op::Store { value, pointer, access } => self.accesses().store(inst, value, pointer, access)?,
            Op::AtomicRmw { op, pointer, value, access } => {
                self.accesses().atomic_rmw(inst, op, pointer, value, access)?
            }
            Op::CmpXchg { .. } => self.accesses().compare_exchange(inst)?,
            Op::Fence(atomic) => self.accesses().fence(atomic),
            Op::Call(call) => return self.call(inst, call),
            Op::VaArg { list } => Intrinsics::new(self.run, self.memory).next_argument(inst, list)?,
            Op::Other(_) => {
                return Err(Unsupported(format!("the `{}` instruction", inst.op.opcode())));
            }
            op => self.memory.operation(self.run, op, &inst.ty)?,
        };
        self.accesses().apply_metadata(inst, value)
    }
}
