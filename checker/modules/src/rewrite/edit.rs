//! Small edits, each a single pass over a function.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{
    Attachment, BlockId, Call, Function, Inst, Metadata, Module, Name, Op, Operand, Type, Value, ValueId,
};
use tv_semantics::annotations::known::as_known;

use crate::facts::indexed::{Indexed, each_symbol};
use crate::facts::values::Values;

/// Changes the instructions that `is_wanted` picks, and leaves the others shared.
pub(crate) fn edit_insts(function: &mut Function, is_wanted: impl Fn(&Inst) -> bool, mut edit: impl FnMut(&mut Inst)) {
    let wanted: Vec<_> = function.positions().filter(|(_, inst)| is_wanted(inst)).map(|(at, _)| at).collect();
    wanted.into_iter().for_each(|at| edit(function.inst_mut(at)));
}

/// The same, for the calls of one function.
pub(crate) fn edit_calls(function: &mut Function, callee: &str, mut edit: impl FnMut(&mut Call)) {
    let is_wanted = |inst: &Inst| inst.op.call().is_some_and(|call| call.callee_name() == Some(callee));
    edit_insts(function, is_wanted, |inst| call_mut(inst).into_iter().for_each(&mut edit));
}

pub(crate) fn call_mut(inst: &mut Inst) -> Option<&mut Call> {
    match &mut inst.op {
        Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => Some(Arc::make_mut(call)),
        _ => None,
    }
}

/// Replaces every use of some values. A replacement may be replaced in turn.
pub(crate) fn substitute(function: &mut Function, values: &FxHashMap<ValueId, Operand>) {
    let replacement = |operand: &Operand| values.get(&operand.unwrapped().as_local()?);
    let is_wanted = |inst: &Inst| inst.op.operands().into_iter().any(|operand| replacement(operand).is_some());
    edit_insts(function, is_wanted, |inst| {
        for operand in inst.op.operands_mut() {
            let chain = std::iter::successors(replacement(operand), |next| replacement(next));
            if let Some(last) = chain.take(values.len()).last() {
                *operand.unwrapped_mut() = last.clone();
            }
        }
    });
}

/// Replaces symbols by others, wherever a function or an initialiser names them.
pub(crate) fn rename_uses(indexed: &mut Indexed, names: &FxHashMap<Name, Name>) {
    fn rename(operand: &mut Operand, names: &FxHashMap<Name, Name>) {
        match &mut operand.value {
            Value::Global(name) => names.get(name).into_iter().for_each(|new| name.clone_from(new)),
            Value::Aggregate(elements) => Arc::make_mut(elements).iter_mut().for_each(|one| rename(one, names)),
            Value::Splat(element) => rename(Arc::make_mut(element), names),
            Value::Expr(op) => Arc::make_mut(op).operands_mut().into_iter().for_each(|one| rename(one, names)),
            _ => {}
        }
    }
    let names_one = |operand: &Operand| {
        let mut found = false;
        each_symbol(operand, |name| found |= names.contains_key(name));
        found
    };
    let is_wanted = |inst: &Inst| inst.op.operands().into_iter().any(names_one);
    for function in indexed.module.functions.iter_mut().filter(|function| function.insts().any(|inst| is_wanted(inst)))
    {
        edit_insts(Arc::make_mut(function), is_wanted, |inst| {
            inst.op.operands_mut().into_iter().for_each(|operand| rename(operand, names))
        });
    }
    for global in indexed.module.globals.iter_mut().filter(|global| global.init.iter().any(names_one)) {
        Arc::make_mut(global).init.iter_mut().for_each(|init| rename(init, names));
    }
}

/// Puts the blocks in this order, which begins with the entry.
pub(crate) fn reorder(function: &mut Function, order: &[BlockId]) {
    let mut places = vec![BlockId(0); order.len()];
    order.iter().zip(0..).for_each(|(old, new)| places[old.0 as usize] = BlockId(new));
    function.blocks = order.iter().map(|&block| function.block(block).clone()).collect();
    let names_blocks = |inst: &Inst| inst.op.is_phi() || inst.op.is_terminator();
    edit_insts(function, names_blocks, |inst| inst.op.map_blocks(|old| places[old.0 as usize]));
}

/// An instruction with a new value for its result.
pub(crate) fn new_inst(function: &mut Function, op: Op, ty: Type) -> Inst {
    let result = (ty != Type::Void).then(|| function.add_value(""));
    Inst { result, ty, ..Inst::void(op) }
}

/// A call of an intrinsic, which gets its declaration.
pub(crate) fn intrinsic(indexed: &mut Indexed, name: &str, ret: Type, args: Vec<Operand>) -> Call {
    let call = Call::direct(name, ret, args);
    if let Some(declaration) = Function::declaration_for(&call).filter(|one| !indexed.has(&one.name)) {
        let mut alone = Module::default();
        alone.set_function(declaration);
        indexed.set_function(as_known(&alone, "").functions[0].clone());
    }
    call
}

pub(crate) fn tuple(items: impl IntoIterator<Item = Metadata>) -> Metadata {
    Metadata::Tuple { distinct: false, items: items.into_iter().collect() }
}

pub(crate) fn attached<'a>(inst: &'a Inst, kind: &str) -> Option<&'a Metadata> {
    inst.metadata.iter().find(|attachment| &*attachment.kind == kind).map(|attachment| &attachment.node)
}

pub(crate) fn attach(inst: &mut Inst, kind: &str, node: Metadata) {
    inst.metadata.retain(|attachment| &*attachment.kind != kind);
    inst.metadata.push(Attachment { kind: kind.into(), node });
}

/// The node of `!range` for the numbers from `low` up to `high`.
pub(crate) fn range_node(ty: &Type, (low, high): (u64, u64)) -> Metadata {
    tuple([low, high].map(|bits| Metadata::Value(Operand { ty: ty.clone(), value: Value::Bits(bits) })))
}

/// Whether it is an `alloca` of a constant size.
pub(crate) fn is_fixed_alloca(inst: &Inst) -> bool {
    matches!(&inst.op, Op::Alloca { count, keywords, .. }
        if keywords.is_empty() && count.iter().all(|count| count.as_u64().is_some()))
}

/// Poison for an instruction without a result.
pub(crate) fn result_of(inst: &Inst) -> Operand {
    inst.as_operand().unwrap_or(Operand::poison(inst.ty.clone()))
}

/// Makes a jump of each branch that can go only one way, and removes the blocks that are then left out. `values` are of
/// a function with the same blocks.
pub(crate) fn drop_branches(values: &Values, function: &mut Function) {
    for (at, inst) in values.live().filter(|(_, inst)| matches!(inst.op, Op::CondBr { .. } | Op::Switch { .. })) {
        let taken = inst.op.successors().into_iter().filter(|&next| values.may_take(at.block, next));
        if let Ok(next) = taken.unique().exactly_one() {
            function.set_terminator(at.block, Op::Br(next));
            function
                .inst_mut(at)
                .metadata
                .extend(inst.metadata.iter().filter(|one| &*one.kind == "llvm.loop").cloned());
        }
    }
    function.remove_unreachable_blocks();
}
