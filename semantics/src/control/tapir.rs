//! Tapir's `detach`, `reattach` and `sync`, in serial order.

use tv_parser::ir::{BlockId, Inst, Op};
use tv_rc11::End;

use super::Executor;
use crate::step::{Result, Unsupported};
use crate::strands::{Marker, Tasks};

impl Executor<'_, '_, '_> {
    /// Executes a `detach`, `reattach` or `sync`, and gives the block that runs next.
    pub(super) fn tapir(&mut self, op: &Op, block: BlockId) -> Result<BlockId> {
        let (Op::Detach { region, continuation, .. }
        | Op::Reattach { region, continuation }
        | Op::Sync { region, continuation }) = op
        else {
            unreachable!("a Tapir instruction")
        };
        let function = self.run.frame.plan.function;
        let starts = |inst: &Inst| inst.op.call().and_then(|call| call.callee_name()) == Some("llvm.syncregion.start");
        let token =
            region.as_local().filter(|token| function.definition(*token).is_some_and(|at| starts(function.inst(at))));
        let (Some(token), 0) = (token, self.run.frame.depth) else {
            return Err(Unsupported(
                "a sync region that does not come from `llvm.syncregion.start` in the function itself".into(),
            ));
        };
        let strands = &mut self.run.out.strands;
        if strands.tasks.within.is_empty() {
            strands.tasks = Tasks::of(function).map_err(|(inst, what)| {
                self.run.at.span = inst.span;
                Unsupported(what.into())
            })?;
        }
        let marker = Marker {
            guard: self.run.state.guard,
            step: self.run.at.step,
            strand: strands.strand_at(self.run.at.step),
            region: token.0,
        };
        match op {
            Op::Detach { child, .. } => {
                strands.detaches.push(marker);
                strands.latest.insert(block, strands.detaches.len());
                if self.as_thread(|thread| thread.step_fork(token.0)).unwrap_or(Ok(true))? {
                    return Ok(*child);
                }
            }
            Op::Sync { .. } => {
                strands.syncs.push(marker);
                self.as_thread(|thread| thread.step_sync(token.0));
            }
            _ => self.as_thread(|thread| thread.end_steps(End::Exit)).unwrap_or(Ok(()))?,
        }
        Ok(*continuation)
    }
}
