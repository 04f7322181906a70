//! The edits that make a function smaller, and the tidying after them.
//!
//! An edit need not keep the meaning, nor even give well-formed IR: every candidate is verified and checked.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{
    Attribute, AttributeArg, Attributes, BinaryOp, Flags, Function, Inst, Op, Operand, Param, Type, Value, ValueId,
};
use tv_parser::{Position, Uses};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edit {
    /// Delete an instruction that has no result.
    Delete,
    /// Delete an instruction, and use this in place of its result.
    Replace(Filler),
    /// Make a branch always go to its Nth successor.
    Jump(usize),
    /// Lead the edges into a block that only jumps straight to where it jumps.
    Bypass,
    /// Return zero in place of a branch.
    Return,
    /// Return zero right after this instruction.
    ReturnAfter,
    /// Return this instruction's result at once, whatever the function returned before.
    ReturnResult,
    /// Drop flags, metadata and a call's attributes.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Filler {
    Zero,
    One,
    /// The instruction's Nth operand.
    Operand(usize),
    /// A new `noundef` parameter with the result's name.
    Parameter,
}

impl Edit {
    pub fn fits(self, inst: &Inst) -> bool {
        let is_data =
            inst.result.is_some() && !inst.op.is_terminator() && !matches!(inst.ty, Type::Token | Type::Other(_));
        match self {
            Edit::Delete => inst.result.is_none() && !inst.op.is_terminator(),
            Edit::Replace(Filler::One) => is_data && matches!(inst.ty.scalar(), Type::Int(_)),
            Edit::Replace(Filler::Operand(n)) => {
                is_data && inst.op.operands().get(n).is_some_and(|operand| operand.ty == inst.ty)
            }
            Edit::Replace(_) | Edit::ReturnResult => is_data,
            Edit::Jump(n) => inst.result.is_none() && inst.op.successors().len() > n.max(1),
            Edit::Bypass => matches!(inst.op, Op::Br(_)),
            Edit::Return => inst.result.is_none() && !inst.op.successors().is_empty(),
            Edit::ReturnAfter => !inst.op.is_terminator() && !inst.op.is_phi(),
            Edit::Plain => plain(inst) != *inst,
        }
    }
}

/// A function while it is edited. Its values keep their ids until [`Draft::finish`].
pub(crate) struct Draft {
    function: Function,
    /// The old parameters, and the results that have become parameters.
    params: Vec<(ValueId, Param)>,
}

impl Draft {
    /// `function` with `edit` made at each of `places`.
    pub fn new(function: &Function, edit: Edit, places: &[Position]) -> Draft {
        Draft::with_each(function, &places.iter().map(|&at| (at, edit)).collect_vec())
    }

    /// `function` with each edit made at its own place.
    pub fn with_each(function: &Function, edits: &[(Position, Edit)]) -> Draft {
        let params = (0..).map(ValueId).zip(function.params.iter().cloned()).collect();
        let mut draft = Draft { function: function.clone(), params };
        // New parameters must come in the same order on both sides, wherever their instructions stood.
        let promoted = edits.iter().filter(|(_, edit)| *edit == Edit::Replace(Filler::Parameter));
        draft.params.extend(promoted.filter_map(|&(at, _)| parameter_for(function.inst(at))));
        // Terminators come last, wherever the other edits have left them.
        let in_order = edits.iter().sorted_by_key(|(at, _)| (!function.inst(*at).op.is_terminator(), *at)).rev();
        in_order.for_each(|&(at, edit)| match function.inst(at).op.is_terminator() {
            true => draft.edit(edit, draft.function.before_terminator(at.block)),
            false => draft.edit(edit, at),
        });
        draft.function.remove_unreachable_blocks();
        draft
    }

    /// Simplifies without changing the meaning. A pass may still behave differently on the result.
    pub fn tidy(&mut self) {
        self.remove_single_phis();
        self.merge_blocks();
        self.remove_dead_code();
    }

    fn edit(&mut self, edit: Edit, at: Position) {
        let function = &mut self.function;
        let inst = function.inst(at).clone();
        match edit {
            Edit::Delete | Edit::Replace(Filler::Parameter) => drop(function.remove(at)),
            Edit::Replace(Filler::Zero) => function.replace(at, &zero(&inst.ty)),
            Edit::Replace(Filler::One) => function.replace(at, &Operand::int(inst.ty.clone(), 1)),
            Edit::Replace(Filler::Operand(n)) => function.replace(at, inst.op.operands()[n]),
            Edit::Jump(n) => function.set_terminator(at.block, Op::Br(inst.op.successors()[n])),
            Edit::Bypass => {
                let next = inst.op.successors()[0];
                if at.index == 0 && function.after_phis(next).index == 0 {
                    for end in function.block_ids().map(|block| function.before_terminator(block)).collect_vec() {
                        function.inst_mut(end).op.map_blocks(|to| if to == at.block { next } else { to });
                    }
                }
            }
            Edit::Return => function.set_terminator(at.block, return_zero(&function.ret)),
            Edit::ReturnAfter => {
                function.split_block(Position { index: at.index + 1, ..at }, "");
                function.set_terminator(at.block, return_zero(&function.ret));
            }
            Edit::ReturnResult => {
                function.split_block(function.after_phis(at.block).max(Position { index: at.index + 1, ..at }), "");
                self.set_return_type(&inst.ty);
                self.function.set_terminator(at.block, Op::Ret(inst.as_operand()));
            }
            Edit::Plain => *function.inst_mut(at) = plain(&inst),
        }
    }

    /// Makes every `ret` return zero of this type.
    pub fn set_return_type(&mut self, ty: &Type) {
        (self.function.ret, self.function.ret_attrs) = (ty.clone(), Attributes::default());
        for at in self.find(|op| matches!(op, Op::Ret(_))) {
            self.function.inst_mut(at).op = return_zero(ty);
        }
    }

    fn find(&self, wanted: impl Fn(&Op) -> bool) -> Vec<Position> {
        self.function.positions().filter(|(_, inst)| wanted(&inst.op)).map(|(at, _)| at).collect()
    }

    fn remove_single_phis(&mut self) {
        for at in self.find(|op| matches!(op, Op::Phi { incoming, .. } if incoming.len() == 1)).into_iter().rev() {
            let only = self.function.inst(at).op.operands()[0].clone();
            self.function.replace(at, &only);
        }
    }

    /// Joins each block to its only predecessor, if that has no other successor.
    fn merge_blocks(&mut self) {
        let function = &mut self.function;
        let edges_into = function.insts().flat_map(|inst| inst.op.successors()).counts();
        for block in function.block_ids() {
            while let Some(&Op::Br(next)) = function.block(block).terminator().map(|inst| &inst.op)
                && edges_into[&next] == 1
            {
                let stump = [Arc::new(Inst::void(Op::Unreachable))].into_iter().collect();
                let moved = std::mem::replace(&mut function.block_mut(next).insts, stump);
                function.remove(function.before_terminator(block));
                function.block_mut(block).insts.extend(moved);
                for successor in function.inst(function.before_terminator(block)).op.successors() {
                    for phi in function.block_mut(successor).insts.iter_mut().take_while(|inst| inst.op.is_phi()) {
                        Arc::make_mut(phi).op.map_blocks(|from| if from == next { block } else { from });
                    }
                }
            }
        }
        function.remove_unreachable_blocks();
    }

    /// Removes what has no effect, cannot be undefined, and feeds nothing that has or can.
    fn remove_dead_code(&mut self) {
        let uses = Uses::of(&self.function);
        let (mut pending, mut live) = (self.find(|op| !is_harmless(op)), FxHashSet::default());
        while let Some(at) = pending.pop() {
            if live.insert(at) {
                pending.extend(locals(self.function.inst(at)).filter_map(|id| uses.definition(id)));
            }
        }
        self.function.retain_insts(|at, _| live.contains(&at));
    }

    /// For each parameter, whether anything uses it.
    pub fn used_params(&self) -> Vec<bool> {
        let used: FxHashSet<_> = self.function.insts().flat_map(|inst| locals(inst)).collect();
        self.params.iter().map(|(id, _)| used.contains(id)).collect()
    }

    /// The function with the parameters that `keep` marks, or `None` if it uses a value that has gone.
    pub fn finish(self, keep: &[bool]) -> Option<Function> {
        let mut function = self.function;
        let kept = self.params.into_iter().zip(keep).filter_map(|(param, keep)| keep.then_some(param));
        let (mut values, params): (Vec<_>, _) = kept.unzip();
        values.extend(function.insts().filter_map(|inst| inst.result));
        let new_ids: FxHashMap<_, _> = values.iter().copied().zip((0..).map(ValueId)).collect();

        function.params = params;
        function.values = values.iter().map(|id| function.values[id.0 as usize].clone()).collect();
        for inst in function.blocks.iter_mut().flat_map(|block| block.insts.iter_mut()).map(Arc::make_mut) {
            inst.result = inst.result.map(|id| new_ids[&id]);
            for operand in inst.op.operands_mut() {
                if let Value::Local(id) = &mut operand.unwrapped_mut().value {
                    *id = *new_ids.get(id)?;
                }
            }
        }
        Some(function)
    }
}

fn locals(inst: &Inst) -> impl Iterator<Item = ValueId> {
    inst.op.operands().into_iter().filter_map(|operand| operand.unwrapped().as_local())
}

fn parameter_for(inst: &Inst) -> Option<(ValueId, Param)> {
    let noundef = Attribute { name: "noundef".into(), arg: AttributeArg::None };
    Some((inst.result?, Param { ty: inst.ty.clone(), attrs: Attributes([noundef].into()), span: inst.span }))
}

fn zero(ty: &Type) -> Operand {
    match ty {
        Type::Int(_) => Operand::int(ty.clone(), 0),
        Type::Ptr(_) => Operand { ty: ty.clone(), value: Value::Null },
        _ => Operand { ty: ty.clone(), value: Value::Zero },
    }
}

fn return_zero(ty: &Type) -> Op {
    Op::Ret((*ty != Type::Void).then(|| zero(ty)))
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
        Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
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
