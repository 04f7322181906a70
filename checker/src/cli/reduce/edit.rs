//! The edits that make a function smaller, and the tidying after them.
//!
//! An edit need not keep the meaning, nor even give well-formed IR: every candidate is verified and checked.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    Attribute, AttributeArg, Attributes, BinaryOp, Block, BlockId, Flags, Function, Inst, Op, Operand, Param, Type,
    Value, ValueId,
};

/// An instruction: its block, and its index there.
pub(super) type Site = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    /// Delete an instruction that has no result.
    Delete,
    /// Delete an instruction, and use this in place of its result.
    Replace(Filler),
    /// Make a branch always go to its Nth successor.
    Jump(usize),
    /// Return zero in place of a branch.
    Return,
    /// Return this instruction's result at once, whatever the function returned before.
    ReturnResult,
    /// Drop flags, metadata and a call's attributes.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filler {
    Zero,
    One,
    /// The instruction's Nth operand.
    Operand(usize),
    /// A new `noundef` parameter with the result's name.
    Parameter,
}

pub(super) fn sites(function: &Function) -> impl Iterator<Item = (Site, &Inst)> {
    let blocks = function.blocks.iter().enumerate();
    blocks.flat_map(|(b, block)| block.insts.iter().enumerate().map(move |(i, inst)| ((b, i), &**inst)))
}

pub(super) fn at(function: &Function, (block, index): Site) -> &Inst {
    &function.blocks[block].insts[index]
}

impl Edit {
    pub fn fits(self, inst: &Inst) -> bool {
        let is_data =
            inst.result.is_some() && !inst.op.is_terminator() && !matches!(inst.ty, Type::Token | Type::Other(_));
        match self {
            Edit::Delete => inst.result.is_none() && !inst.op.is_terminator(),
            Edit::Replace(Filler::One) => is_data && matches!(inst.ty, Type::Int(..=64)),
            Edit::Replace(Filler::Operand(n)) => {
                is_data && inst.op.operands().get(n).is_some_and(|operand| operand.ty == inst.ty)
            }
            Edit::Replace(_) | Edit::ReturnResult => is_data,
            Edit::Jump(n) => inst.result.is_none() && inst.op.successors().len() > n.max(1),
            Edit::Return => inst.result.is_none() && !inst.op.successors().is_empty(),
            Edit::Plain => plain(inst) != *inst,
        }
    }
}

/// A function while it is edited: values and blocks keep their ids until [`Draft::finish`].
pub(super) struct Draft {
    header: Function,
    params: Vec<(ValueId, Param)>,
    /// Empty for a block that has been removed.
    blocks: Vec<Vec<Inst>>,
    replacements: FxHashMap<ValueId, Value>,
}

impl Draft {
    /// `function` with `edit` made at each of `sites`, which are in order, and then tidied.
    pub fn new(function: &Function, edit: Edit, sites: &[Site]) -> Draft {
        let copy = |block: &Block| block.insts.iter().map(|inst| (**inst).clone()).collect();
        let mut draft = Draft {
            header: function.clone(),
            params: (0..).map(ValueId).zip(function.params.iter().cloned()).collect(),
            blocks: function.blocks.iter().map(copy).collect(),
            replacements: FxHashMap::default(),
        };
        sites.iter().rev().for_each(|&site| draft.edit(edit, site));
        draft.remove_unreachable_blocks();
        draft.repair_phis();
        draft.substitute();
        draft.merge_blocks();
        draft.remove_dead_code();
        draft
    }

    fn edit(&mut self, edit: Edit, (block, index): Site) {
        let insts = &mut self.blocks[block];
        match edit {
            Edit::Delete => drop(insts.remove(index)),
            Edit::Replace(filler) => {
                let inst = insts.remove(index);
                let Some(result) = inst.result else { return };
                let value = match filler {
                    Filler::Zero => zero(&inst.ty).value,
                    Filler::One => Value::Bits(1),
                    Filler::Operand(n) => inst.op.operands()[n].value.clone(),
                    Filler::Parameter => {
                        let noundef = Attribute { name: "noundef".into(), arg: AttributeArg::None };
                        let param = Param { ty: inst.ty, attrs: Attributes([noundef].into()), span: inst.span };
                        return self.params.push((result, param));
                    }
                };
                self.replacements.insert(result, value);
            }
            Edit::Jump(n) => insts[index] = terminator(Op::Br(insts[index].op.successors()[n])),
            Edit::Return => insts[index] = terminator(return_zero(&self.header.ret)),
            Edit::ReturnResult => {
                let Inst { result: Some(result), ty, .. } = insts[index].clone() else { return };
                insts.truncate(insts.iter().take_while(|inst| inst.op.is_phi()).count().max(index + 1));
                self.set_return_type(&ty);
                self.blocks[block].push(terminator(Op::Ret(Some(Operand { ty, value: Value::Local(result) }))));
            }
            Edit::Plain => insts[index] = plain(&insts[index]),
        }
    }

    /// Makes every `ret` return zero of this type.
    pub fn set_return_type(&mut self, ty: &Type) {
        (self.header.ret, self.header.ret_attrs) = (ty.clone(), Attributes::default());
        for inst in self.blocks.iter_mut().flatten().filter(|inst| matches!(inst.op, Op::Ret(_))) {
            inst.op = return_zero(ty);
        }
    }

    fn successors(&self, block: usize) -> Vec<usize> {
        self.blocks[block].last().iter().flat_map(|inst| inst.op.successors()).map(|to| to.0 as usize).collect()
    }

    /// One entry for each edge.
    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for from in 0..self.blocks.len() {
            self.successors(from).into_iter().for_each(|to| predecessors[to].push(from));
        }
        predecessors
    }

    fn remove_unreachable_blocks(&mut self) {
        let (mut reached, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(self.successors(block));
            }
        }
        self.blocks.iter_mut().zip(reached).filter(|(_, reached)| !reached).for_each(|(block, _)| block.clear());
    }

    /// Drops the entries of edges that have gone, and replaces a phi that has one entry left.
    fn repair_phis(&mut self) {
        for (predecessors, insts) in self.predecessors().into_iter().zip(&mut self.blocks) {
            insts.retain_mut(|inst| {
                let Op::Phi { incoming, .. } = &mut inst.op else { return true };
                let mut edges = predecessors.clone();
                incoming.retain(|(_, from)| {
                    edges.iter().position(|edge| *edge == from.0 as usize).map(|edge| edges.swap_remove(edge)).is_some()
                });
                let ([(only, _)], Some(result)) = (&incoming[..], inst.result) else { return true };
                self.replacements.insert(result, only.value.clone());
                false
            });
        }
    }

    fn substitute(&mut self) {
        for operand in self.blocks.iter_mut().flatten().flat_map(|inst| inst.op.operands_mut()) {
            // Phis can replace each other in a circle, so the chain is cut off.
            for _ in 0..self.replacements.len() {
                let Some(value) = local(operand).and_then(|id| self.replacements.get(&id)) else { break };
                operand.value = value.clone();
            }
        }
    }

    /// Joins each block to its only predecessor, if that has no other successor.
    fn merge_blocks(&mut self) {
        let edges_into = self.predecessors().iter().map(Vec::len).collect_vec();
        for block in 0..self.blocks.len() {
            while let Some(Op::Br(next)) = self.blocks[block].last().map(|inst| inst.op.clone()) {
                if edges_into[next.0 as usize] != 1 || next.0 as usize == block {
                    break;
                }
                let moved = std::mem::take(&mut self.blocks[next.0 as usize]);
                self.blocks[block].pop();
                self.blocks[block].extend(moved);
                for successor in self.successors(block) {
                    let entries = self.blocks[successor].iter_mut().flat_map(incoming_blocks);
                    entries.filter(|from| **from == next).for_each(|from| *from = BlockId(block as u32));
                }
            }
        }
    }

    /// Removes what has no effect, cannot be undefined, and feeds nothing that has or can.
    fn remove_dead_code(&mut self) {
        let definitions: FxHashMap<_, _> =
            self.blocks.iter().flatten().filter_map(|inst| Some((inst.result?, inst))).collect();
        let mut pending = self.blocks.iter().flatten().filter(|inst| !is_harmless(&inst.op)).collect_vec();
        let mut live = FxHashSet::default();
        while let Some(inst) = pending.pop() {
            let operands = inst.op.operands().into_iter().filter_map(local).filter(|id| live.insert(*id));
            pending.extend(operands.filter_map(|id| definitions.get(&id)));
        }
        for insts in &mut self.blocks {
            insts.retain(|inst| !is_harmless(&inst.op) || inst.result.is_some_and(|id| live.contains(&id)));
        }
    }

    /// For each parameter, whether anything uses it.
    pub fn used_params(&self) -> Vec<bool> {
        let used: FxHashSet<_> =
            self.blocks.iter().flatten().flat_map(|inst| inst.op.operands()).filter_map(local).collect();
        self.params.iter().map(|(id, _)| used.contains(id)).collect()
    }

    /// The function with the parameters that `keep` marks, or `None` if it uses a value that has gone.
    pub fn finish(self, keep: &[bool]) -> Option<Function> {
        let Draft { header, params, blocks, .. } = self;
        let params = params.into_iter().zip(keep).filter(|(_, keep)| **keep).map(|(param, _)| param).collect_vec();
        let values = params
            .iter()
            .map(|(id, _)| *id)
            .chain(blocks.iter().flatten().filter_map(|inst| inst.result))
            .collect_vec();
        let value_ids: FxHashMap<_, _> = values.iter().copied().zip((0..).map(ValueId)).collect();
        let kept_blocks = blocks.iter().positions(|insts| !insts.is_empty()).map(|old| BlockId(old as u32));
        let block_ids: FxHashMap<_, _> = kept_blocks.zip((0..).map(BlockId)).collect();

        let renumber = |mut inst: Inst| {
            inst.result = inst.result.map(|id| value_ids[&id]);
            for operand in inst.op.operands_mut() {
                if let Value::Local(id) = &mut operand.value {
                    *id = *value_ids.get(id)?;
                }
            }
            inst.op.successors_mut().into_iter().for_each(|to| *to = block_ids[to]);
            incoming_blocks(&mut inst).for_each(|from| *from = block_ids[from]);
            Some(Arc::new(inst))
        };
        let rebuild = |(insts, old): (Vec<Inst>, &Block)| {
            Some(Block { insts: insts.into_iter().map(renumber).collect::<Option<_>>()?, ..old.clone() })
        };
        Some(Function {
            blocks: blocks
                .into_iter()
                .zip(&header.blocks)
                .filter(|(insts, _)| !insts.is_empty())
                .map(rebuild)
                .collect::<Option<_>>()?,
            values: values.iter().map(|id| header.values[id.0 as usize].clone()).collect(),
            params: params.into_iter().map(|(_, param)| param).collect(),
            ..header
        })
    }
}

fn local(operand: &Operand) -> Option<ValueId> {
    if let Value::Local(id) = operand.value { Some(id) } else { None }
}

fn incoming_blocks(inst: &mut Inst) -> impl Iterator<Item = &mut BlockId> {
    let incoming = if let Op::Phi { incoming, .. } = &mut inst.op { &mut incoming[..] } else { &mut [] };
    incoming.iter_mut().map(|(_, from)| from)
}

fn zero(ty: &Type) -> Operand {
    let value = match ty {
        Type::Int(..=64) => Value::Bits(0),
        Type::Ptr(_) => Value::Null,
        _ => Value::Zero,
    };
    Operand { ty: ty.clone(), value }
}

fn return_zero(ty: &Type) -> Op {
    Op::Ret((*ty != Type::Void).then(|| zero(ty)))
}

fn terminator(op: Op) -> Inst {
    Inst { result: None, ty: Type::Void, op, metadata: Vec::new(), span: Default::default() }
}

fn plain(inst: &Inst) -> Inst {
    let mut inst = Inst { metadata: Vec::new(), ..inst.clone() };
    match &mut inst.op {
        Op::Binary { flags, .. } | Op::FNeg { flags, .. } | Op::ICmp { flags, .. } | Op::FCmp { flags, .. } => {
            *flags = Flags::NONE;
        }
        Op::Cast { flags, .. } | Op::Select { flags, .. } | Op::Phi { flags, .. } | Op::GetElementPtr { flags, .. } => {
            *flags = Flags::NONE;
        }
        Op::Call(call) | Op::Invoke { call, .. } => {
            let call = Arc::make_mut(call);
            call.arg_attrs.fill(Attributes::default());
            (call.attrs, call.ret_attrs, call.tail, call.flags) = Default::default();
        }
        _ => {}
    }
    inst
}

fn is_harmless(op: &Op) -> bool {
    match op {
        Op::Binary { op, .. } => !matches!(op, BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem),
        Op::FNeg { .. } | Op::ICmp { .. } | Op::FCmp { .. } | Op::Cast { .. } | Op::Select { .. } => true,
        Op::Freeze(_) | Op::Phi { .. } | Op::GetElementPtr { .. } | Op::Alloca { count: None, .. } => true,
        Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::ShuffleVector { .. } => true,
        Op::ExtractValue { .. } | Op::InsertValue { .. } => true,
        Op::Call(call) => call.callee_name().is_some_and(|name| name.starts_with("llvm.dbg.")),
        _ => false,
    }
}
