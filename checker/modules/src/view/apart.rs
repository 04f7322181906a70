//! Says with alias scopes what a module shows of its private variables: only the accesses that name one reach it, and only
//! the calls that may lead to those, in this thread or in another.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Function, GlobalKind, Inst, Name, Op, Value};
use tv_semantics::May;

use crate::facts::indexed::{Indexed, named_by};
use crate::facts::pointers::{Origins, Pointers};
use crate::facts::usage::{Usages, passes_on};
use crate::rewrite::scopes;

/// So many variables of one function get a scope.
const MOST_VARIABLES: usize = 16;

/// The internal variables that a function names.
pub(crate) fn internal_variables<'a>(indexed: &Indexed, function: &'a Function) -> Vec<&'a Name> {
    let is_variable = |name: &&Name| {
        indexed
            .global(name)
            .is_some_and(|it| it.kind == GlobalKind::Variable && tv_semantics::is_internal(&it.keywords))
    };
    named_by(function).into_iter().unique().filter(is_variable).take(MOST_VARIABLES).collect()
}

/// Tags a function of a module that shows every kind of use of its internal variables. Says whether it has any to tag.
pub(super) fn tag(indexed: &mut Indexed, function: &mut Function) -> bool {
    let (whole, before) = (indexed.clone(), function.clone());
    let (usages, Some(pointers)) = (Usages::of(&whole, true), Pointers::of(&whole, &before)) else { return false };
    let mut reached = FxHashMap::<_, Vec<&Name>>::default();
    for name in whole.names() {
        let own = usages.get(name).accesses.iter().filter(|access| access.site.function == before.name);
        own.for_each(|access| reached.entry(access.site.at).or_default().push(name));
    }
    let private =
        internal_variables(&whole, &before).into_iter().filter(|name| usages.is_private(&whole, name)).collect_vec();
    for &name in &private {
        let (scope, touching) = ([scopes::new_scope(&mut indexed.module, name)], touching(&whole, &usages, name));
        for &(at, inst) in &pointers.insts {
            let kind = match (reached.get(&at).filter(|names| names.contains(&name)), inst.op.call()) {
                (Some(_), None) if goes_only_to(&pointers, inst, name) => scopes::KINDS[0],
                (None, call)
                    if (call.is_some() || inst.op.access().is_some()) && !may_touch(&whole, &touching, inst) =>
                {
                    scopes::KINDS[1]
                }
                _ => continue,
            };
            scopes::extend(&indexed.module, function.inst_mut(at), kind, &scope);
        }
    }
    !private.is_empty()
}

/// Whether an access can go to no other object than this variable.
fn goes_only_to(pointers: &Pointers, inst: &Inst, variable: &Name) -> bool {
    let function = pointers.function;
    let mut pending = vec![inst.op.operands()[usize::from(matches!(inst.op, Op::Store { .. }))]];
    let mut seen = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        let op = match &pointer.value {
            _ if pointers.origins(pointer) == Origins::NONE => continue,
            Value::Global(name) if name == variable => continue,
            Value::Local(value) if !seen.insert(*value) => continue,
            Value::Local(value) => function.definition(*value).map(|at| &function.inst(at).op),
            Value::Expr(op) => Some(&**op),
            _ => None,
        };
        match op.filter(|op| passes_on(op)) {
            Some(Op::Call(call)) => pending.extend(&call.args),
            Some(op) => pending.extend(op.operands()),
            None => return false,
        }
    }
    true
}

/// The definitions that may access a variable, themselves or through their calls.
fn touching<'a>(indexed: &'a Indexed, usages: &'a Usages, variable: &str) -> FxHashSet<&'a Name> {
    let mut all: FxHashSet<&Name> = usages.get(variable).accesses.iter().map(|access| &access.site.function).collect();
    loop {
        let leads_on = |function: &Function| function.insts().any(|inst| may_touch(indexed, &all, inst));
        let more =
            indexed.definitions().filter(|it| !all.contains(&it.name) && leads_on(it)).map(|it| &it.name).collect_vec();
        if more.is_empty() {
            return all;
        }
        all.extend(more);
    }
}

/// Whether an instruction that does not name a variable may lead to an access of it.
fn may_touch(indexed: &Indexed, touching: &FxHashSet<&Name>, inst: &Inst) -> bool {
    let Some(call) = inst.op.call() else { return indexed.lets_threads_in(inst) };
    let by_body = match indexed.callee(call) {
        Some(callee) if callee.is_declaration() => !callee.attrs.has("nocallback") || indexed.lets_threads_in(inst),
        Some(callee) => !indexed.is_exact(callee) || touching.contains(&callee.name),
        None => true,
    };
    by_body && (indexed.effects(call).allows(May::READ_OTHER | May::WRITE_OTHER) || indexed.lets_threads_in(inst))
}
