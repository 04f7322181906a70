//! Symbols of the source that the target has deleted, or has merged with their like.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{Attachment, Attributes, Function, Global, GlobalKind, Name, Op, Tail, Value};
use tv_semantics::annotations::linkage::{is_discardable, is_interposable};
use tv_semantics::annotations::table::{Class, Position, Row};
use tv_semantics::{Entity, May, is_internal, is_replaceable};

use super::{Plan, SRC, TGT};
use crate::facts::indexed::{Indexed, has_word, is_copied, may_use_labels};
use crate::facts::likeness::{have_one_body, have_one_header};
use crate::rewrite::edit::{edit_calls, rename_uses};

/// An internal function that nothing names may lose its code, as it does in the target.
pub(super) fn empty_unused(plan: &mut Plan) {
    let [source, target] = &plan.sides;
    let is_emptied = |ours: &&Arc<Function>| {
        let is_empty = |function: &Function| function.insts().all(|inst| inst.op == Op::Unreachable);
        is_internal(&ours.keywords)
            && !is_empty(ours)
            && plan.versions(&ours.name).is_some_and(|[_, theirs]| is_empty(theirs))
    };
    let unused = unused_among(plan, source.definitions().filter(is_emptied).map(|function| &function.name));
    for theirs in unused.iter().filter_map(|name| target.definition(name)).cloned().collect_vec() {
        let ours = plan.sides[SRC].function_mut(&theirs.name);
        (ours.blocks, ours.values) = (theirs.blocks.clone(), theirs.values.clone());
    }
    if !unused.is_empty() {
        plan.rewritten(SRC);
    }
}

/// The most of these symbols of the source that only each other name.
fn unused_among<'a>(plan: &Plan, names: impl Iterator<Item = &'a Name>) -> FxHashSet<Name> {
    let usages = &plan.usages[SRC];
    let mut unused: FxHashSet<Name> = names.filter(|name| !usages.pinned.contains(*name)).cloned().collect();
    loop {
        let known = unused.clone();
        unused.retain(|name| usages.get(name).users.is_subset(&known));
        if unused.len() == known.len() {
            return unused;
        }
    }
}

/// What nothing leads to may go, and with it its uses of other symbols.
pub(super) fn drop_unused(plan: &mut Plan) {
    let [source, target] = &plan.sides;
    let variables = source.module.globals.iter().map(|global| Entity::Variable(global));
    let all = variables.chain(source.module.functions.iter().map(|function| Entity::Function(function)));
    let may_go = |entity: &Entity| {
        is_discardable(entity.keywords())
            && !target.has(entity.name())
            && !tv_engine::is_needed_by_comdat([&source.module, &target.module], *entity)
    };
    let unused = unused_among(plan, all.filter(may_go).map(Entity::name));
    if !unused.is_empty() {
        plan.sides[SRC].retain(|name| !unused.contains(name));
        plan.rewritten(SRC);
    }
}

fn has_no_identity(plan: &Plan, name: &Name) -> bool {
    let keywords = plan.sides[SRC].keywords(name);
    is_internal(keywords) && (has_word(keywords, "unnamed_addr") || plan.usages[SRC].ignores_address(name))
}

/// Whether one symbol's address passes every check, such as that of `!type` or `!kcfi_type`, that another's does.
fn stands_in(plan: &Plan, [from, to]: [&Name; 2]) -> bool {
    let [own, other] = [from, to].map(|name| {
        let of_global = plan.sides[SRC].global(name).map(|global| &global.metadata[..]);
        of_global.or(plan.sides[SRC].function(name).map(|function| &function.metadata[..])).unwrap_or_default()
    });
    let is_hint = |one: &Attachment| Row::of(Position::Definition, &one.kind).class == Class::Hint;
    plan.usages[SRC].ignores_address(from) || own.iter().all(|one| is_hint(one) || other.contains(one))
}

/// An internal constant whose address does not matter may be another with its content.
pub(super) fn constants(plan: &mut Plan) {
    let [source, target] = &plan.sides;
    let is_plain = |global: &&Arc<Global>| {
        global.kind == GlobalKind::Constant
            && global.init.is_some()
            && global.properties.is_empty()
            && global.attrs.0.is_empty()
            && !has_word(&global.keywords, "thread_local")
            && !is_replaceable(&global.keywords)
            && !is_interposable(&source.module, &global.keywords)
            && !has_word(&global.keywords, "available_externally")
    };
    let (kept, gone): (Vec<_>, Vec<_>) =
        source.module.globals.iter().filter(is_plain).partition(|it| target.has(&it.name));
    let mut names = FxHashMap::default();
    for global in gone
        .into_iter()
        .filter(|global| has_no_identity(plan, &global.name) && !plan.usages[SRC].pinned.contains(&global.name))
    {
        let users = |side: usize, name: &Name| &plan.usages[side].get(name).users;
        let serves = |other: &&&Arc<Global>| {
            (&other.init, other.address_space) == (&global.init, global.address_space)
                && (other.align == global.align || global.align.is_some() && other.align > global.align)
                && stands_in(plan, [&global.name, &other.name])
                && !users(SRC, &global.name).is_disjoint(users(TGT, &other.name))
        };
        names.extend(kept.iter().find(serves).map(|other| (global.name.clone(), other.name.clone())));
    }
    if !names.is_empty() {
        rename_uses(&mut plan.sides[SRC], &names);
        plan.reshaped(SRC);
    }
}

/// A call of a function may be a call of another with the same text.
pub(super) fn functions(plan: &mut Plan) {
    let mut tried = FxHashSet::default();
    while let Some((from, to)) = next_merge(plan, &tried) {
        let [own, other] = [&from, &to].map(|name| plan.sides[SRC].function(name).and_then(|it| it.alignment()));
        let is_replaced = has_no_identity(plan, &from)
            && stands_in(plan, [&from, &to])
            && (own <= other || plan.usages[SRC].ignores_address(&from))
            && !plan.sides[TGT].has(&from)
            && !plan.usages[SRC].pinned.contains(&from);
        let is_called = !plan.usages[TGT].get(&from).calls.is_empty();
        let forwarder =
            plan.sides[TGT].definition(&from).filter(|theirs| forwards(&plan.sides[TGT], theirs) == Some(&to)).cloned();
        let source = &mut plan.sides[SRC];
        if is_replaced {
            rename_uses(source, &[(from.clone(), to.clone())].into_iter().collect());
        } else if !is_called {
            for caller in plan.usages[SRC].get(&from).calls.iter().map(|site| &site.function).dedup() {
                edit_calls(source.function_mut(caller), &from, |call| call.callee.value = Value::Global(to.clone()));
            }
        }
        if let Some(theirs) =
            forwarder.filter(|theirs| source.function(&to).is_some_and(|callee| adds_nothing(source, theirs, callee)))
        {
            let ours = source.function_mut(&from);
            (ours.blocks, ours.values) = (theirs.blocks.clone(), theirs.values.clone());
        }
        tried.insert(from);
        plan.reshaped(SRC);
    }
}

fn next_merge(plan: &Plan, tried: &FxHashSet<Name>) -> Option<(Name, Name)> {
    let [source, target] = &plan.sides;
    let bare = |function: &Function| {
        let mut bare = function.declaration();
        bare.properties = function
            .properties
            .iter()
            .filter(|it| !it.starts_with("align") && !it.starts_with("comdat"))
            .cloned()
            .collect();
        bare
    };
    let is_exact = |function: &&Arc<Function>| source.is_exact(function) && !tried.contains(&function.name);
    source.definitions().filter(is_exact).find_map(|ours| {
        let forwarded = target.definition(&ours.name).and_then(|theirs| forwards(target, theirs));
        let calls = |side: usize, name: &Name| plan.usages[side].get(name).calls.len();
        let may_be_merged = !target.has(&ours.name)
            || forwarded.is_some() && !plan.has_one_body(&ours.name)
            || calls(TGT, &ours.name) == 0 && calls(SRC, &ours.name) > 0;
        if !may_be_merged {
            return None;
        }
        let takes_over = |other: &Name| {
            let users = |side: usize, name: &Name| &plan.usages[side].get(name).users;
            forwarded == Some(other)
                || calls(TGT, other) > calls(SRC, other)
                || !users(TGT, other).is_subset(users(SRC, other))
        };
        let other = source.definitions().filter(is_exact).find(|other| {
            other.name != ours.name
                && target.definition(&other.name).is_some_and(|theirs| forwards(target, theirs) != Some(&ours.name))
                && takes_over(&other.name)
                && have_one_body([&source.module; 2], [ours, other])
                && have_one_header(&bare(ours), &bare(other))
                && !ours.insts().any(|inst| may_use_labels(inst))
                // Together they could be part of a cycle that neither was in.
                && !(ours.attrs.has("norecurse") && may_call_unknown(source, ours))
        })?;
        Some((ours.name.clone(), other.name.clone()))
    })
}

fn may_call_unknown(indexed: &Indexed, function: &Function) -> bool {
    function.insts().filter_map(|inst| inst.op.call()).any(|call| indexed.effects(call).allows(May::REENTER))
}

/// The function that this one passes its arguments to, if it only does that and returns the result.
fn forwards<'a>(indexed: &'a Indexed, function: &Function) -> Option<&'a Name> {
    let (first, last) = function.insts().collect_tuple()?;
    let Op::Call(call) = &first.op else { return None };
    let callee = indexed.callee(call).filter(|callee| callee.ty() == function.ty() && !callee.varargs)?;
    let passes = call.args.iter().cloned().eq((0..function.params.len()).map(|index| function.param(index)));
    (passes && last.op == Op::Ret(first.as_operand())).then_some(&callee.name)
}

/// Whether the call in a forwarder promises nothing that its callee does not.
fn adds_nothing(indexed: &Indexed, forwarder: &Function, callee: &Function) -> bool {
    let Some((inst, call)) = forwarder.insts().next().and_then(|inst| Some((inst, inst.op.call()?))) else {
        return false;
    };
    let written = [&call.attrs, &call.ret_attrs].into_iter().chain(&call.arg_attrs);
    let declared = [&callee.attrs, &callee.ret_attrs].into_iter().chain(callee.params.iter().map(|param| &param.attrs));
    let is_repeated = |(written, declared): (&Attributes, &Attributes)| {
        !is_copied(declared) && written.iter().all(|one| declared.iter().contains(one))
    };
    written.zip(declared).all(is_repeated)
        && forwarder.ty() == callee.ty()
        && indexed.agrees(call, callee)
        && call.tail != Some(Tail::MustTail)
        && call.bundles.is_empty()
        && call.flags == Default::default()
        && inst.metadata.is_empty()
}
