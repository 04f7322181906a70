//! Puts constants in the place of the source's parameters, results and loads, where the target has done without them.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::Uses;
use tv_parser::ir::{Function, Inst, Name, Op, ValueId};

use super::{Plan, SRC, TGT};
use crate::facts::indexed::{Indexed, calls, each_symbol};
use crate::rewrite::edit::substitute;

/// A callee's result, or one field of it.
type Part = (Name, Option<u32>);

/// The part of a result that an instruction gives.
fn part(indexed: &Indexed, function: &Function, uses: &Uses, inst: &Inst) -> Option<Part> {
    let (call, field) = match &inst.op {
        Op::ExtractValue { aggregate, indices } if indices.len() == 1 => {
            (function.inst(uses.definition(aggregate.as_local()?)?).op.call()?, Some(indices[0]))
        }
        op => (op.call()?, None),
    };
    Some((indexed.callee(call).filter(|callee| !callee.is_declaration())?.name.clone(), field))
}

fn used_parts(indexed: &Indexed) -> FxHashSet<Part> {
    let mut all = FxHashSet::default();
    for function in indexed.definitions() {
        let uses = Uses::of(function);
        let used = function.insts().filter(|inst| inst.result.is_some_and(|value| !uses.users(value).is_empty()));
        all.extend(used.filter_map(|inst| part(indexed, function, &uses, inst)));
    }
    all
}

/// Says whether it has replaced a load.
pub(super) fn propagate(plan: &mut Plan) -> bool {
    let [source, target] = &plan.sides;
    let unused = &used_parts(source) - &used_parts(target);
    let is_unread = |name: &Name| !plan.usages[TGT].get(name).accesses.iter().any(|access| access.reads);
    let (mut edited, mut has_fewer_loads) = (Vec::new(), false);
    for function in source.definitions() {
        let (uses, mut values) = (Uses::of(function), FxHashMap::default());
        if let Some(theirs) = target.definition(&function.name).filter(|_| plan.is_helper(SRC, &function.name)) {
            let others = Uses::of(theirs);
            for (index, param) in function.params.iter().enumerate() {
                let value = ValueId(index as u32);
                if !uses.users(value).is_empty() && (function.ty() != theirs.ty() || others.users(value).is_empty()) {
                    let constant = plan.summaries().param(&function.name, index).and_then(|it| it.constant(&param.ty));
                    values.extend(constant.map(|constant| (value, constant)));
                }
            }
        }
        let mut loads = FxHashSet::default();
        for (at, inst) in function.positions() {
            let fact = match (&inst.op, part(source, function, &uses, inst)) {
                (Op::Load { pointer, .. }, _) => {
                    let mut is_lost = false;
                    each_symbol(pointer, |name| is_lost |= plan.is_private(SRC, name) && is_unread(name));
                    let is_local = || {
                        pointer.as_local().and_then(|it| uses.definition(it)).is_some_and(|it| {
                            function.inst(it).op.call().is_some_and(|call| calls(call, "threadlocal.address"))
                        })
                    };
                    let summaries = (is_lost || is_local()).then(|| plan.summaries());
                    let variable =
                        summaries.and_then(|all| all.variable_at(&function.name, at)).filter(|it| is_unread(it));
                    variable.and_then(|name| summaries?.variable(name)).cloned()
                }
                (_, Some(part)) if unused.contains(&part) && target.definition(&part.0).is_some() => {
                    plan.summaries().result(&part.0).map(|fact| part.1.map_or(fact.clone(), |field| fact.field(field)))
                }
                _ => None,
            };
            if let Some((value, constant)) = inst.result.zip(fact.and_then(|fact| fact.constant(&inst.ty))) {
                values.insert(value, constant);
                loads.extend(inst.op.call().is_none().then_some(at));
            }
        }
        if !values.is_empty() {
            let mut function = Function::clone(function);
            substitute(&mut function, &values);
            function.retain_insts(|at, _| !loads.contains(&at));
            edited.push(function);
            has_fewer_loads |= !loads.is_empty();
        }
    }
    if !edited.is_empty() {
        edited.into_iter().for_each(|function| plan.sides[SRC].set_function(function));
        plan.rewritten(SRC);
    }
    has_fewer_loads
}
