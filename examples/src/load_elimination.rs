//! Redundant load elimination in Tapir: a load gives way to the value last stored to, or loaded from, its address.
//!
//! The search goes back along the strand. From the continuation of a `detach` it steps to the `detach` itself, past the
//! task: if the task writes the address, the load races with it and may give any value.
//!
//! **The mistake** believes that a `sync` touches no memory. But that is where the writes of the tasks arrive.

use tv::ir::{Function, Module, Op, Operand, Type, Value};
use tv::{Cfg, Position};

use crate::{Version, is_barrier, is_plain, rewrite};

pub fn run(module: &mut Module, version: Version) {
    rewrite(module, |function| {
        let cfg = Cfg::of(function);
        let (at, value) = function.positions().find_map(|(at, inst)| match &inst.op {
            Op::Load { pointer, .. } if is_plain(&inst.op) && cfg.is_reachable(at.block) => {
                Some((at, available(function, &cfg, at, pointer, &inst.ty, version)?))
            }
            _ => None,
        })?;
        function.replace(at, &value);
        Some(())
    });
}

/// The value of type `ty` that `address` is known to hold at `at`.
fn available(
    function: &Function,
    cfg: &Cfg,
    mut at: Position,
    address: &Operand,
    ty: &Type,
    version: Version,
) -> Option<Operand> {
    loop {
        at = previous(function, cfg, at)?;
        let inst = function.inst(at);
        match &inst.op {
            Op::Sync { .. } if version == Version::Right => return None,
            Op::Load { pointer, .. } if is_plain(&inst.op) && pointer == address && inst.ty == *ty => {
                return inst.as_operand();
            }
            Op::Store { value, pointer, .. } if is_plain(&inst.op) && pointer == address => {
                return (value.ty == *ty).then(|| value.clone());
            }
            Op::Store { pointer, .. } if is_plain(&inst.op) && are_distinct(function, pointer, address) => {}
            Op::Call(call) if call.callee_name() == Some("llvm.syncregion.start") => {}
            op if is_barrier(op) => return None,
            _ => {}
        }
    }
}

/// The instruction that runs just before `at` in its strand, if there is only one.
fn previous(function: &Function, cfg: &Cfg, at: Position) -> Option<Position> {
    if at.index > 0 {
        return Some(Position { index: at.index - 1, ..at });
    }
    let ends = cfg.predecessors(at.block).iter().map(|&block| function.before_terminator(block));
    let mut in_strand = ends.filter(|&end| !matches!(function.inst(end).op, Op::Reattach { .. }));
    in_strand.next().filter(|_| in_strand.next().is_none())
}

/// Whether two different pointers are each a global or a stack slot.
fn are_distinct(function: &Function, a: &Operand, b: &Operand) -> bool {
    let is_object = |pointer: &Operand| match pointer.value {
        Value::Global(_) => true,
        Value::Local(id) => function.definition(id).is_some_and(|at| matches!(function.inst(at).op, Op::Alloca { .. })),
        _ => false,
    };
    a != b && is_object(a) && is_object(b)
}
