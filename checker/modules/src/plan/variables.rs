//! Relates the source's private variables to what the target has made of them: parts, a constant, a flag, a local, or
//! nothing.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{
    Access, BlockId, Flags, Function, Global, GlobalKind, Inst, IntPredicate, Name, Op, Operand, Ordering, Type, Value,
};
use tv_parser::{Cfg, Dominators, Position};
use tv_semantics::{Effects, May};

use super::initialisers::part;
use super::{Plan, SRC, TGT};
use crate::facts::indexed::{Indexed, is_hint, is_plain};
use crate::facts::usage::{self, Site};
use crate::facts::values::Fact;
use crate::rewrite::edit::{attached, new_inst, result_of};
use crate::rewrite::scopes;

/// An address is followed back through so many offsets.
const MOST_OFFSETS: usize = 16;

/// A plain load or store at a known offset.
struct Part {
    site: Site,
    offset: u64,
    ty: Type,
    writes: bool,
}

fn private_variables(plan: &Plan, side: usize) -> Vec<Arc<Global>> {
    let all = plan.sides[side].module.globals.iter().filter(|global| global.kind == GlobalKind::Variable);
    all.filter(|global| plan.is_private(side, &global.name)).cloned().collect()
}

fn inst_at<'a>(indexed: &'a Indexed, site: &Site) -> Option<&'a Arc<Inst>> {
    Some(indexed.function(&site.function)?.inst(site.at))
}

/// Every access of a variable whose address is not looked at, if each is such a part.
fn parts(plan: &Plan, side: usize, name: &Name) -> Option<Vec<Part>> {
    let part = |access: &usage::Access| {
        let inst = inst_at(&plan.sides[side], &access.site).filter(|inst| is_plain(&inst.op))?;
        let ty = if let Op::Store { value, .. } = &inst.op { &value.ty } else { &inst.ty };
        plan.sides[side].size(ty)?;
        Some(Part {
            site: access.site.clone(),
            offset: access.offset?.try_into().ok()?,
            ty: ty.clone(),
            writes: access.writes,
        })
    };
    plan.usages[side].ignores_address(name).then(|| plan.usages[side].get(name).accesses.iter().map(part).collect())?
}

fn address(global: &Global) -> Operand {
    Operand { ty: Type::Ptr(global.address_space), value: Value::Global(global.name.clone()) }
}

fn pointer_and_access(inst: &mut Inst) -> Option<(&mut Operand, &mut Access)> {
    match &mut inst.op {
        Op::Load { pointer, access } | Op::Store { pointer, access, .. } => Some((pointer, access)),
        _ => None,
    }
}

/// An aggregate whose parts are only accessed one by one may be so many variables.
pub(super) fn split(plan: &mut Plan) {
    for global in private_variables(plan, SRC).iter().filter(|it| !plan.sides[TGT].has(&it.name)).cloned().collect_vec()
    {
        let (Some(all), Some(init)) = (parts(plan, SRC, &global.name), &global.init) else { continue };
        let (source, target) = (&plan.sides[SRC], &plan.sides[TGT]);
        let places =
            all.iter().map(|part| (part.offset, &part.ty)).sorted_by_key(|place| place.0).dedup().collect_vec();
        let are_apart = places.iter().tuple_windows().all(|(a, b)| a.0 + source.layout.store_size(a.1) <= b.0);
        let contents = places.iter().map(|&(offset, ty)| part(source, init, offset, ty)).collect::<Option<Vec<_>>>();
        let is_aggregate = matches!(global.ty, Type::Struct(_) | Type::Array(_) | Type::Vector(_));
        let Some(contents) = contents.filter(|_| are_apart && is_aggregate && !global.is_thread_local()) else {
            continue;
        };

        let number = |other: &Global| other.name.strip_prefix(&*global.name)?.strip_prefix('.')?.parse::<u32>().ok();
        let heirs = target.module.globals.iter().filter(|other| !source.has(&other.name) && number(other).is_some());
        let mut heirs = heirs.sorted_by_key(|other| number(other)).cloned().peekable();
        let mut made = Vec::new();
        for (&(offset, _), content) in places.iter().zip(contents) {
            let here = || all.iter().filter(|part| part.offset == offset);
            let stores_other = |part: &&Part| !matches!(inst_at(source, &part.site).map(|it| &it.op), Some(Op::Store { value, .. }) if *value == content);
            let lives =
                here().any(|part| !part.writes) && here().filter(|part| part.writes).any(|part| stores_other(&part));
            let heir = heirs.next_if(|heir| lives && (heir.ty == content.ty || heir.ty == Type::Int(1)));
            let mut own = Global::clone(&global);
            own.name = heir
                .as_ref()
                .map_or_else(|| format!("{}.part at {offset}", global.name).into(), |heir| heir.name.clone());
            (own.ty, own.init, own.metadata) = (content.ty.clone(), Some(content), Vec::new());
            own.align = heir.and_then(|heir| heir.align).or(Some(source.layout.abi_align(&own.ty)));
            made.push((offset, own));
        }
        if made.iter().any(|(_, own)| source.has(&own.name)) {
            continue;
        }
        let source = &mut plan.sides[SRC];
        for (offset, own) in made {
            for part in all.iter().filter(|part| part.offset == offset) {
                let Some((pointer, access)) =
                    pointer_and_access(source.function_mut(&part.site.function).inst_mut(part.site.at))
                else {
                    continue;
                };
                (*pointer, access.align) = (address(&own), access.align.or(Some(1)).min(own.align));
            }
            source.add_global(own);
        }
        plan.reshaped(SRC);
    }
    for global in private_variables(plan, SRC) {
        settle_undefined(plan, &global);
    }
}

/// A variable that begins as undef may begin as what is stored in it.
fn settle_undefined(plan: &mut Plan, global: &Global) {
    let is_undef = |global: &Global| global.init.as_ref().is_some_and(|init| init.value == Value::Undef);
    if !is_undef(global) || plan.sides[TGT].global(&global.name).is_some_and(|theirs| is_undef(theirs)) {
        return;
    }
    let source = &plan.sides[SRC];
    let stored = plan.usages[SRC].get(&global.name).accesses.iter().find_map(|access| {
        match &inst_at(source, &access.site)?.op {
            Op::Store { value, .. } if value.ty == global.ty => Fact::of_constant(source, value).constant(&value.ty),
            _ => None,
        }
    });
    if let Some(stored) =
        stored.filter(|stored| matches!(stored.value, Value::Bits(_) | Value::Null | Value::Global(_)))
    {
        plan.sides[SRC].global_mut(&global.name).init = Some(stored);
        plan.reshaped(SRC);
    }
}

pub(super) fn simplify(plan: &mut Plan) {
    for global in private_variables(plan, SRC) {
        let theirs = plan.sides[TGT].global(&global.name).cloned();
        let does = |side: usize, what: fn(&usage::Access) -> bool| {
            plan.usages[side].get(&global.name).accesses.iter().any(what)
        };
        let (is_read, is_written) = (does(SRC, |it| it.reads), does(SRC, |it| it.writes));
        let is_fixed = theirs.as_ref().is_none_or(|theirs| theirs.kind == GlobalKind::Constant);
        if theirs.as_ref().is_some_and(|theirs| theirs.ty == Type::Int(1) && global.ty != theirs.ty) {
            shrink(plan, &global);
        } else if !is_written && is_fixed {
            plan.sides[SRC].global_mut(&global.name).kind = GlobalKind::Constant;
            (plan.is_reshaped, plan.is_changed) = (true, true);
        } else if is_written && !does(TGT, |it| it.writes) {
            let initial = global.init.as_ref().map(|init| Fact::of_constant(&plan.sides[SRC], init));
            let never_changes = || {
                plan.summaries()
                    .variable(&global.name)
                    .is_some_and(|it| it.constant(&global.ty).is_some() && Some(it) == initial.as_ref())
            };
            if (!is_read || never_changes()) && drop_writes(plan, &global.name) {
                plan.sides[SRC].global_mut(&global.name).kind =
                    if is_fixed { GlobalKind::Constant } else { global.kind };
            } else if theirs.is_none() {
                localise(plan, SRC, &global);
            }
        }
    }
    // Other threads could tell any other from a local.
    let is_new = |global: &&Arc<Global>| global.is_thread_local() && !plan.sides[SRC].has(&global.name);
    for global in private_variables(plan, TGT).iter().filter(is_new).cloned().collect_vec() {
        localise(plan, TGT, &global);
    }
}

/// Takes away every write of a variable, unless one does more than that.
fn drop_writes(plan: &mut Plan, name: &Name) -> bool {
    let writes = plan.usages[SRC].get(name).accesses.iter().filter(|access| access.writes).cloned().collect_vec();
    let is_mere = |access: &usage::Access| {
        let op = inst_at(&plan.sides[SRC], &access.site).map(|inst| &inst.op);
        let is_weak = |it: &Access| it.atomic.iter().all(|atomic| atomic.ordering == Ordering::Unordered);
        (access.offset.is_some() || goes_only_to(plan, access, name))
            && matches!(op, Some(op @ (Op::Store { .. } | Op::Call(_))) if op.access().is_none_or(is_weak))
    };
    if !writes.iter().all(is_mere) {
        return false;
    }
    for group in writes.chunk_by(|a, b| a.site.function == b.site.function) {
        let places: FxHashSet<Position> = group.iter().map(|access| access.site.at).collect();
        plan.sides[SRC].function_mut(&group[0].site.function).retain_insts(|at, _| !places.contains(&at));
    }
    plan.reshaped(SRC);
    true
}

/// Whether the address of a write is the variable's, with nothing but offsets added.
fn goes_only_to(plan: &Plan, access: &usage::Access, name: &Name) -> bool {
    let Some(function) = plan.sides[SRC].function(&access.site.function) else { return false };
    let op = &function.inst(access.site.at).op;
    let mut pointer = op.operands()[usize::from(matches!(op, Op::Store { .. }))];
    for _ in 0..MOST_OFFSETS {
        let op = match &pointer.value {
            Value::Expr(op) => Some(&**op),
            _ => pointer.as_local().and_then(|value| function.definition(value)).map(|at| &function.inst(at).op),
        };
        let Some(Op::GetElementPtr { base, .. }) = op else { break };
        pointer = base;
    }
    pointer.value == Value::Global(name.clone())
}

/// An integer with two values may be a flag that says whether it has left its first.
fn shrink(plan: &mut Plan, global: &Global) {
    let Some(Fact::Ints(values)) = plan.summaries().variable(&global.name) else { return };
    let (Some(both), Some(first)) = (values.members::<2>(), global.init.as_ref().and_then(Operand::as_u64)) else {
        return;
    };
    let Some(all) = parts(plan, SRC, &global.name) else { return };
    let [first, other] = [first, both[usize::from(both[0] == first)]]
        .map(|bits| Operand { ty: global.ty.clone(), value: Value::Bits(bits) });
    let (flag, align) = (Type::Int(1), plan.sides[TGT].global(&global.name).and_then(|theirs| theirs.align));
    let source = &mut plan.sides[SRC];
    for Part { site, .. } in all.iter().rev() {
        let function = source.function_mut(&site.function);
        let mut inst = Arc::unwrap_or_clone(function.remove(site.at));
        inst.metadata.clear();
        pointer_and_access(&mut inst).into_iter().for_each(|(_, access)| access.align = Some(1));
        let insts = match &mut inst.op {
            Op::Store { value, .. } => {
                let (lhs, rhs) = (value.clone(), first.clone());
                let test = new_inst(
                    function,
                    Op::ICmp { predicate: IntPredicate::Ne, flags: Flags::NONE, lhs, rhs },
                    flag.clone(),
                );
                *value = result_of(&test);
                [test, inst]
            }
            op => {
                let load = new_inst(function, op.clone(), flag.clone());
                *op = Op::Select {
                    flags: Flags::NONE,
                    condition: result_of(&load),
                    then: other.clone(),
                    otherwise: first.clone(),
                };
                [load, inst]
            }
        };
        insts.into_iter().rev().for_each(|inst| function.insert(site.at, inst));
    }
    let own = source.global_mut(&global.name);
    (own.init, own.ty, own.align) = (Some(Operand::int(flag.clone(), 0)), flag, align);
    plan.reshaped(SRC);
}

/// A variable of one function may be a local, if each load finds what the same call has stored.
fn localise(plan: &mut Plan, side: usize, global: &Global) {
    let Some(all) = parts(plan, side, &global.name) else { return };
    let indexed = &plan.sides[side];
    let Some(function) =
        all.iter().map(|part| &part.site.function).all_equal_value().ok().and_then(|it| indexed.function(it))
    else {
        return;
    };
    let dominators = Dominators::of(&Cfg::of(function));
    let end = |part: &Part| part.offset + indexed.layout.store_size(&part.ty);
    let covers = |store: &Part, load: &Part| {
        store.writes
            && store.offset <= load.offset
            && end(load) <= end(store)
            && dominators.precedes(store.site.at, load.site.at)
            && (global.is_thread_local() || !may_let_threads_in(indexed, function, [store.site.at, load.site.at]))
    };
    let is_alone = function.attrs.has("norecurse")
        || function.insts().filter_map(|inst| inst.op.call()).all(|call| {
            call.callee_name() != Some(&function.name)
                && [May::REENTER, May::WRITE_OTHER].iter().any(|&one| !indexed.effects(call).allows(one))
        });
    let may_jump =
        function.insts().filter_map(|inst| inst.op.call()).any(|call| indexed.call_has(call, "returns_twice"));
    let is_fresh = all.iter().all(|load| load.writes || all.iter().any(|store| covers(store, load)));
    if !is_alone
        || may_jump
        || !is_fresh
        || side == TGT
            && !(may_use_variables(plan, &function.name)
                && all.iter().all(|part| has_sound_address(indexed, global, &part.site)))
        || !indexed.is_binding(function)
        || global.address_space != indexed.layout.alloca_space()
    {
        return;
    }
    let align = Some(global.align.unwrap_or_else(|| indexed.layout.preferred_align(&global.ty)));
    let function = plan.sides[side].function_mut(&all[0].site.function);
    let alloca = Op::Alloca { ty: global.ty.clone(), count: None, align, keywords: Vec::new() };
    let alloca = new_inst(function, alloca, address(global).ty);
    for Part { site, offset, .. } in all.iter().rev() {
        let (base, indices) = (result_of(&alloca), vec![Operand::int(Type::Int(64), *offset as i64)]);
        let place = Op::GetElementPtr { flags: Flags::NONE, source: Type::Int(8), base, indices, inrange: None };
        let place = new_inst(function, place, alloca.ty.clone());
        pointer_and_access(function.inst_mut(site.at))
            .into_iter()
            .for_each(|(pointer, _)| *pointer = result_of(&place));
        function.insert(site.at, place);
    }
    function.block_mut(BlockId(0)).insts.push_front(Arc::new(alloca));
    plan.reshaped(side);
}

/// Whether the address of an access is surely no poison, as that of a local would not be.
fn has_sound_address(indexed: &Indexed, global: &Global, site: &Site) -> bool {
    let Some(function) = indexed.function(&site.function) else { return false };
    let op = &function.inst(site.at).op;
    let (mut pointer, mut room) =
        (op.operands()[usize::from(matches!(op, Op::Store { .. }))], indexed.size(&global.ty));
    for _ in 0..MOST_OFFSETS {
        let inst = pointer.as_local().and_then(|value| function.definition(value)).map(|at| function.inst(at));
        let op = if let Value::Expr(op) = &pointer.value { Some(&**op) } else { inst.map(|inst| &inst.op) };
        match op {
            None => return room.is_some(),
            Some(op @ Op::GetElementPtr { base, indices, inrange: None, .. }) => {
                let is_natural = |index: &Operand| match index.ty {
                    Type::Int(width @ ..=64) => index.as_u64().is_some_and(|it| it >> (width - 1) == 0),
                    _ => false,
                };
                let is_forward = indices.iter().all(is_natural);
                let step = indexed.offset(op).filter(|_| is_forward).and_then(|step| u64::try_from(step).ok());
                (pointer, room) = (base, room.zip(step).and_then(|(room, step)| room.checked_sub(step)));
            }
            Some(Op::Call(call)) if inst.is_some_and(|inst| inst.metadata.iter().all(is_hint)) => {
                let mut aligns = call.arg_attrs.iter().chain([&call.ret_attrs]).filter_map(|set| set.int("align"));
                room = room.filter(|_| aligns.all(|align| Some(align) <= global.align));
                pointer = &call.args[0];
            }
            Some(_) => return false,
        }
    }
    false
}

/// Whether another thread may have its turn between an instruction and one that it dominates.
fn may_let_threads_in(indexed: &Indexed, function: &Function, [from, to]: [Position; 2]) -> bool {
    let is_between =
        |at: &Position| from.block != to.block || at.block == to.block && (from.index..to.index).contains(&at.index);
    function.positions().any(|(at, inst)| is_between(&at) && indexed.lets_threads_in(inst))
}

/// Whether nothing in the target forbids a function to access variables: no attribute of it, of a call of it, or of
/// what leads to those. A local would be free of all that.
fn may_use_variables(plan: &Plan, function: &Name) -> bool {
    let (target, mut seen, mut pending) = (&plan.sides[TGT], FxHashSet::default(), vec![function]);
    let allows = |effects: Effects| effects.allows(May::READ_OTHER) && effects.allows(May::WRITE_OTHER);
    while let Some(name) = pending.pop() {
        let usage = plan.usages[TGT].get(name);
        let is_free = |site: &Site| {
            inst_at(target, site).is_some_and(|inst| {
                inst.op.call().is_some_and(|call| allows(target.effects(call)))
                    && scopes::KINDS.iter().all(|kind| attached(inst, kind).is_none())
            })
        };
        let own = target.function(name).is_some_and(|function| allows(Effects::of_function(function)));
        if !own || usage.escapes || usage.is_called_oddly || !usage.calls.iter().all(is_free) {
            return false;
        }
        pending.extend(usage.calls.iter().map(|site| &site.function).filter(|caller| seen.insert(*caller)));
    }
    true
}
