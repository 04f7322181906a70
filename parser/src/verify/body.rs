//! The rules that tie a function's instructions together: blocks, definitions, dominance and phis.

use itertools::Itertools;

use super::{Check, Verifier, operations, require};
use crate::analysis::{Cfg, Dominators, Position};
use crate::error::{Fault, Res};
use crate::escape::spelled;
use crate::ir::{BlockId, Function, Inst, Op, Operand, Type, Value, ValueId};

#[derive(Clone, Copy)]
struct Definition<'a> {
    ty: &'a Type,
    /// `None` for a parameter.
    inst: Option<(Position, &'a Inst)>,
}

struct Body<'a> {
    verifier: &'a Verifier<'a>,
    function: &'a Function,
    definitions: Vec<Option<Definition<'a>>>,
    cfg: Cfg,
    dominators: Dominators,
}

pub(super) fn verify(verifier: &Verifier, function: &Function) -> Res<()> {
    if function.is_declaration() {
        return Ok(());
    }
    let insts = function.positions().map(|(position, inst)| (position, &**inst)).collect_vec();
    let mut definitions = vec![None; function.values.len()];
    for (slot, param) in definitions.iter_mut().zip(&function.params) {
        *slot = Some(Definition { ty: &param.ty, inst: None });
    }
    if let Some(block) = function.blocks.iter().find(|block| block.terminator().is_none()) {
        return Err(Fault::at(block.span, format!("block `{}` ends without a terminator", spelled('%', &block.name))));
    }
    for (index, &(position, inst)) in insts.iter().enumerate() {
        let previous = (position.index > 0).then(|| insts[index - 1].1);
        let placed = placement(function, previous, inst).and_then(|()| define(&mut definitions, position, inst));
        placed.map_err(|message| fault(function, inst, message))?;
    }
    let cfg = Cfg::of(function);
    let body = Body { verifier, function, definitions, dominators: Dominators::of(&cfg), cfg };
    for (position, inst) in insts {
        body.inst(position, inst).map_err(|message| fault(function, inst, message))?;
        body.dominance(position, inst)?;
    }
    Ok(())
}

fn fault(function: &Function, inst: &Inst, message: String) -> Fault {
    let fault = Fault::at(inst.span, message);
    // An instruction that was built has no text to point at.
    if inst.span.end > 0 {
        return fault;
    }
    fault.note(format!("in `{}`: {}", spelled('@', &function.name), function.display_inst(inst)))
}

fn placement(function: &Function, previous: Option<&Inst>, inst: &Inst) -> Check {
    require!(previous.is_none_or(|previous| !previous.op.is_terminator()), "this instruction follows a terminator");
    if matches!(inst.op, Op::Phi { .. } | Op::LandingPad { .. }) {
        let first = previous.is_none_or(|previous| previous.op.is_phi());
        require!(first, "only phis may come before a `{}` in its block", inst.op.opcode());
    }
    for successor in inst.op.successors() {
        require!(successor != BlockId(0), "nothing may branch to the entry block");
        require!((successor.0 as usize) < function.blocks.len(), "this branches to a block that does not exist");
    }
    Ok(())
}

fn define<'a>(definitions: &mut [Option<Definition<'a>>], position: Position, inst: &'a Inst) -> Check {
    require!(inst.result.is_some() == (inst.ty != Type::Void), "an instruction has a result unless it is `void`");
    if let Some(result) = inst.result {
        let slot = definitions.get_mut(result.0 as usize).ok_or("the result of this instruction has no name")?;
        let earlier = slot.replace(Definition { ty: &inst.ty, inst: Some((position, inst)) });
        require!(earlier.is_none(), "the result of this instruction is defined twice");
    }
    Ok(())
}

impl<'a> Body<'a> {
    fn value_name(&self, id: ValueId) -> String {
        spelled('%', self.function.values.get(id.0 as usize).map_or("?", |name| name))
    }

    fn block_name(&self, id: BlockId) -> String {
        spelled('%', self.function.blocks.get(id.0 as usize).map_or("?", |block| &block.name))
    }

    fn definition(&self, id: ValueId) -> Option<Definition<'a>> {
        *self.definitions.get(id.0 as usize)?
    }

    fn inst(&self, position: Position, inst: &Inst) -> Check {
        inst.op.operands().into_iter().try_for_each(|operand| self.operand(operand.unwrapped()))?;
        operations::check(&inst.op, &inst.ty)?;
        inst.metadata.iter().try_for_each(|attachment| self.verifier.attachment(inst, attachment))?;
        match &inst.op {
            Op::Phi { incoming, .. } => self.phi(position.block, incoming),
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => self.verifier.call(call),
            Op::Ret(value) => {
                let (given, ret) = (value.as_ref().map_or(&Type::Void, |value| &value.ty), &self.function.ret);
                require!(given == ret, "this returns `{given}`, but the function returns `{ret}`");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn operand(&self, operand: &Operand) -> Check {
        let Value::Local(id) = operand.value else { return self.verifier.constant(operand) };
        let ty = self.definition(id).ok_or_else(|| format!("`{}` is used but not defined", self.value_name(id)))?.ty;
        require!(*ty == operand.ty, "`{}` has type `{ty}`, but is used as `{}`", self.value_name(id), operand.ty);
        Ok(())
    }

    fn phi(&self, block: BlockId, incoming: &[(Operand, BlockId)]) -> Check {
        let predecessors = self.cfg.predecessors(block);
        let entries = incoming.iter().sorted_by_key(|(_, from)| *from).collect_vec();
        for ((a, from), (b, other)) in entries.iter().tuple_windows() {
            require!(from != other || a == b, "this `phi` has different values for `{}`", self.block_name(*from));
        }
        if entries.iter().map(|(_, from)| from).eq(predecessors) {
            return Ok(());
        }
        let (listed, edges) = (entries.iter().map(|(_, from)| from).counts(), predecessors.iter().counts());
        for from in predecessors.iter().chain(entries.iter().map(|(_, from)| from)) {
            match (listed.get(from), edges.get(from)) {
                (None, _) => {
                    return Err(format!("this `phi` has no value for predecessor `{}`", self.block_name(*from)));
                }
                (_, None) => return Err(format!("`{}` is not a predecessor of this `phi`", self.block_name(*from))),
                (listed, edges) => {
                    require!(
                        listed == edges,
                        "this `phi` needs one entry for each edge from `{}`",
                        self.block_name(*from)
                    );
                }
            }
        }
        Ok(())
    }

    fn dominance(&self, position: Position, inst: &Inst) -> Res<()> {
        let check = |operand: &Operand, at: Position, edge_to: Option<BlockId>| {
            let Some(id) = operand.unwrapped().as_local() else { return Ok(()) };
            let Some((defined_at, definer)) = self.definition(id).and_then(|definition| definition.inst) else {
                return Ok(());
            };
            if !self.cfg.is_reachable(at.block) || self.is_available(defined_at, definer, at, edge_to) {
                return Ok(());
            }
            let message = format!("`{}` is not defined on every path to this use", self.value_name(id));
            Err(fault(self.function, inst, message).label(definer.span, "defined here"))
        };
        match &inst.op {
            Op::Phi { incoming, .. } => incoming.iter().try_for_each(|(value, from)| {
                check(value, Position { block: *from, index: usize::MAX }, Some(position.block))
            }),
            op => op.operands().into_iter().try_for_each(|operand| check(operand, position, None)),
        }
    }

    /// Whether the result of `definer` exists at `at`, or for a phi on the edge from there to `edge_to`.
    fn is_available(&self, defined_at: Position, definer: &Inst, at: Position, edge_to: Option<BlockId>) -> bool {
        let Op::Invoke { normal, unwind, .. } = definer.op else { return self.dominators.precedes(defined_at, at) };
        // The result of an `invoke` exists only beyond its normal edge.
        let is_only_way_in = |&from: &BlockId| from == defined_at.block || self.dominators.dominates(normal, from);
        normal != unwind
            && (at.block == defined_at.block && edge_to == Some(normal)
                || self.dominators.dominates(normal, at.block)
                    && self.cfg.predecessors(normal).iter().all(is_only_way_in))
    }
}
