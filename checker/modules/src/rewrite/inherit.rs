//! What the attributes of a call say of the calls within its callee. All of it was true before, so the body with it
//! still refines the call.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Call, Function, Inst, Op, Operand, Tail};
use tv_parser::{Position, Uses};
use tv_semantics::May;

use super::edit::{call_mut, edit_insts};
use crate::facts::conditions::{DEMANDS, FILTERS, widens_writes};
use crate::facts::indexed::{Indexed, calls, is_copied, with_flag};
use crate::facts::ints::Ints;
use crate::facts::pointers::{Origins, Pointers};

fn among<'a>(sets: &'a [&Attributes], names: &'a [&str]) -> impl Iterator<Item = &'a Attribute> {
    sets.iter().flat_map(|set| set.iter()).filter(|one| names.contains(&&*one.name))
}

/// Attributes that say no more than these and that one do together.
fn joined(attributes: &Attributes, more: &Attribute) -> Attributes {
    let argument = match (attributes.get(&more.name), &more.arg) {
        (None, new) => new.clone(),
        (Some(AttributeArg::Ints(old)), AttributeArg::Ints(new)) => AttributeArg::Ints(old.max(new).clone()),
        (Some(AttributeArg::Words(old)), AttributeArg::Words(new)) => {
            AttributeArg::Words(old.iter().chain(new).unique().cloned().collect())
        }
        (Some(old), new) => {
            let both = Ints::of_attribute(old).zip(Ints::of_attribute(new));
            both.and_then(|(old, new)| old.intersection(&new).as_attribute()).unwrap_or(old.clone())
        }
    };
    attributes.with(&more.name, argument)
}

/// `tail` and `nounwind`.
pub(super) fn marks(indexed: &Indexed, body: &mut Function, call: &Call) {
    let never_unwinds = indexed.call_has(call, "nounwind");
    let stays_tail = call.tail == Some(Tail::Tail) && !call.arg_attrs.iter().any(is_copied);
    edit_insts(
        body,
        |inst| matches!(inst.op, Op::Call(_)),
        |inst| {
            let Some(inner) = call_mut(inst) else { return };
            inner.tail = inner.tail.filter(|&tail| tail != Tail::Tail || stays_tail);
            if never_unwinds {
                inner.attrs = with_flag(&inner.attrs, "nounwind");
            }
        },
    );
}

/// Conditions on the arguments go to the calls that are given them.
pub(super) fn arguments(indexed: &Indexed, body: &mut Function, call: &Call) {
    let before = body.clone();
    let Some(pointers) = Pointers::of(indexed, &before) else { return };
    let may_free = |inst: &Inst| {
        inst.op.call().is_some_and(|inner| indexed.effects(inner).allows(May::FREE)) || indexed.lets_threads_in(inst)
    };
    let mut has_freed = vec![false; before.blocks.len()];
    let freeing = pointers.insts.iter().filter(|(_, inst)| may_free(inst)).map(|(at, _)| *at).collect_vec();
    let mut pending = freeing.iter().flat_map(|at| pointers.cfg.successors(at.block)).collect_vec();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut has_freed[block.0 as usize], true) {
            pending.extend(pointers.cfg.successors(*block));
        }
    }
    for &(at, inst) in &pointers.insts {
        let Some(inner) = inst.op.call() else { continue };
        let is_stale = has_freed[at.block.0 as usize]
            || freeing.iter().any(|free| free.block == at.block && free.index < at.index);
        for ((index, arg), param) in inner.args.iter().enumerate().cartesian_product(0..before.params.len()) {
            let is_param = arg.as_local().is_some_and(|value| value.0 as usize == param);
            let is_based = pointers.origins(arg) == Origins::param(param) && arg.ty == before.params[param].ty;
            if !is_param && !is_based {
                continue;
            }
            let outer = indexed.argument_attributes(call, param).collect_vec();
            let own = indexed.argument_attributes(inner, index).collect_vec();
            if outer.iter().chain(&own).any(|set| is_copied(set) || set.has("immarg")) {
                continue;
            }
            let mut all = inner.arg_attrs[index].clone();
            if is_param {
                let is_demanded = among(&own, &DEMANDS).next().is_some();
                let stays_defined = among(&own, &FILTERS).all(|one| among(&outer, &FILTERS).contains(one));
                let demands = among(&outer, if is_stale { &DEMANDS[..1] } else { &DEMANDS });
                let demands =
                    demands.filter(|one| (is_demanded || stays_defined) && !widens_writes(one, own.iter().copied()));
                all = among(&outer, &FILTERS).chain(demands).fold(all, |all, one| joined(&all, one));
            }
            if is_based {
                all = among(&outer, &["readonly", "readnone"]).fold(all, |all, one| joined(&all, one));
            }
            call_mut(body.inst_mut(at)).into_iter().for_each(|inner| inner.arg_attrs[index] = all.clone());
        }
    }
}

/// Conditions on the result go to a call whose result is returned at once.
pub(super) fn result(indexed: &Indexed, body: &mut Function, call: &Call) {
    if call.ret_attrs.0.is_empty() {
        return;
    }
    let (before, uses) = (body.clone(), Uses::of(body));
    let outer = [&call.ret_attrs];
    for (end, inst) in before.positions() {
        let Op::Ret(Some(value)) = &inst.op else { continue };
        let Some((value, at)) = value.as_local().and_then(|value| Some((value, uses.definition(value)?))) else {
            continue;
        };
        let Op::Call(inner) = &before.inst(at).op else { continue };
        let mut between = before.block(at.block).insts.iter().take(end.index).skip(at.index + 1);
        if at.block != end.block || !between.all(|inst| indexed.goes_on(inst)) {
            continue;
        }
        let own = [&inner.ret_attrs].into_iter().chain(indexed.callee(inner).map(|it| &it.ret_attrs)).collect_vec();
        let (is_alone, is_demanded) = (uses.users(value).len() == 1, among(&outer, &DEMANDS).next().is_some());
        let may_filter = is_demanded || is_alone && among(&own, &DEMANDS).next().is_none();
        let fresh = among(&outer, &["noalias"]).filter(|_| is_alone && is_only_way_in(indexed, &before, at));
        let all = among(&outer, &FILTERS).filter(|_| may_filter).chain(among(&outer, &DEMANDS)).chain(fresh);
        let all = all.fold(inner.ret_attrs.clone(), |all, one| joined(&all, one));
        call_mut(body.inst_mut(at)).into_iter().for_each(|inner| inner.ret_attrs = all.clone());
    }
}

/// Whether an object that is new as the body returns it was new already as this call gave it: the body cannot have
/// come by it before, nor have taken it from anyone since.
fn is_only_way_in(indexed: &Indexed, body: &Function, at: Position) -> bool {
    let Some(pointers) = Pointers::of(indexed, body) else { return false };
    let is_foreign = |value: Operand| pointers.origins(&value).meets(Origins::FRESH | Origins::UNKNOWN);
    let may_write = |inst: &Inst| match inst.op.call() {
        Some(call) => !calls(call, "lifetime") && !calls(call, "dbg"),
        None => inst.op.access().is_some() && !matches!(inst.op, Op::Load { .. }),
    };
    let (mut earlier, mut pending) = (FxHashSet::default(), vec![at.block]);
    while let Some(block) = pending.pop() {
        pending.extend(pointers.cfg.predecessors(block).iter().filter(|&&one| earlier.insert(one)));
    }
    pointers.insts.iter().all(|&(place, inst)| match place.block == at.block {
        true if place.index >= at.index => place == at || !may_write(inst),
        is_here => !(is_here || earlier.contains(&place.block)) || !inst.as_operand().is_some_and(is_foreign),
    })
}
