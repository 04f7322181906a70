//! Which callees' bodies a comparison needs, and which it may trust.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{Function, Name, Op, Value, ValueId};
use tv_semantics::{has_copies, is_internal};

use crate::outcome::Side;
use crate::pair::Pair;

/// The functions with bodies that a function names, once for each mention.
fn mentioned<'t>(pair: &Pair<'t>, side: Side, function: &'t Function) -> Vec<&'t Function> {
    let operands = function.insts().flat_map(|inst| inst.op.operands());
    let names = operands.filter_map(|operand| if let Value::Global(name) = &operand.value { Some(name) } else { None });
    names.filter_map(|name| pair.function(side, name)).filter(|callee| !callee.is_declaration()).collect()
}

fn reachable_from(pair: &Pair, side: Side) -> FxHashSet<Name> {
    let (mut seen, mut work) = (FxHashSet::default(), vec![pair.unit(side).function]);
    while let Some(function) = work.pop() {
        work.extend(mentioned(pair, side, function).into_iter().filter(|callee| seen.insert(callee.name.clone())));
    }
    seen
}

/// Every function with a body that either side may come to call.
pub(crate) fn reachable(pair: &Pair) -> FxHashSet<Name> {
    &reachable_from(pair, Side::Src) | &reachable_from(pair, Side::Tgt)
}

/// Those of them that a proof may rest on. For a call that the target keeps, a linker may pick another module's copy of
/// an inline function, which need not have been optimised in the same way.
pub(crate) fn trusted(pair: &Pair) -> FxHashSet<Name> {
    let is_copied = |name: &Name| pair.function(Side::Tgt, name).is_some_and(|function| has_copies(&function.keywords));
    let kept = reachable_from(pair, Side::Tgt);
    reachable(pair).into_iter().filter(|name| !kept.contains(name) || !is_copied(name)).collect()
}

/// The callees that cannot be taken for the same unknown function on both sides: those that one side calls more often,
/// and internal ones that have changed, since a pass may have changed their callers to suit.
pub(crate) fn differing(pair: &Pair) -> FxHashSet<Name> {
    let [ours, theirs] = [Side::Src, Side::Tgt].map(|side| {
        let own = pair.unit(side).function;
        mentioned(pair, side, own)
            .into_iter()
            .filter(|callee| callee.name != own.name)
            .counts_by(|callee| callee.name.clone())
    });
    let names =
        ours.keys().chain(theirs.keys()).filter(|name| ours.get(*name) != theirs.get(*name) || has_changed(pair, name));
    let differing: FxHashSet<Name> = names.cloned().collect();
    if differing.is_empty() { differing } else { &differing & &trusted(pair) }
}

/// Whether the source names a function that is not the same unknown function on both sides.
pub(crate) fn names_changed_function(pair: &Pair) -> bool {
    let own = pair.unit(Side::Src).function;
    let named = mentioned(pair, Side::Src, own).into_iter().map(|callee| &callee.name).unique();
    named.filter(|name| **name != own.name).any(|name| has_changed(pair, name))
}

fn has_changed(pair: &Pair, name: &Name) -> bool {
    match [Side::Src, Side::Tgt].map(|side| pair.function(side, name)) {
        [Some(before), Some(after)] => {
            is_internal(&before.keywords)
                && (before.ty() != after.ty() || before.convention != after.convention || returns_less(before, after))
        }
        _ => true,
    }
}

/// Whether an interprocedural pass may have dropped a function's result or the use of a parameter.
fn returns_less(before: &Function, after: &Function) -> bool {
    let dropped = |function: &Function| {
        let results = function.insts().filter(|inst| matches!(inst.op, Op::Ret(Some(_))));
        let undefined = results
            .flat_map(|inst| inst.op.operands())
            .any(|result| matches!(result.value, Value::Poison | Value::Undef));
        let used: FxHashSet<_> =
            function.insts().flat_map(|inst| inst.op.operands()).filter_map(|operand| operand.as_local()).collect();
        (undefined, (0..function.params.len() as u32).filter(|&index| !used.contains(&ValueId(index))).count())
    };
    dropped(before) != dropped(after)
}

/// Whether the function is internal and other functions of the module call it, so that a pass may know all its inputs.
pub(crate) fn has_only_known_callers(pair: &Pair) -> bool {
    let unit = pair.unit(Side::Src);
    let others = unit.module.functions.iter().filter(|function| function.name != unit.function.name);
    is_internal(&unit.function.keywords)
        && others.flat_map(|other| mentioned(pair, Side::Src, other)).any(|callee| callee.name == unit.function.name)
}

/// The functions that a side may run.
pub(crate) fn of<'t>(pair: &Pair<'t>, side: Side) -> Vec<&'t Function> {
    let callees = reachable(pair).into_iter().filter_map(|name| pair.function(side, &name));
    callees.chain([pair.unit(side).function]).collect()
}
