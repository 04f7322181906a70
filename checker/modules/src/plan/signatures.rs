//! Maps the parameters and results of a function of the source to those of the target.
//!
//! A *slot* is a parameter or a result. One is dead if its value goes only into dead slots. The source may drop a dead
//! slot of a helper, and may put poison into any.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::Uses;
use tv_parser::ir::{Attributes, Function, FunctionType, Inst, Name, Op, Operand, Tail, Type, Value, ValueId};

use super::promoted::{self, Promotion};
use super::{Plan, SRC, TGT};
use crate::facts::claims::Place;
use crate::facts::indexed::{Indexed, calls, is_copied};
use crate::rewrite::edit::{call_mut, edit_calls, edit_insts, substitute};

/// So many ways of matching two lists of parameters are tried.
const MOST_TRIES: u32 = 10_000;

/// A function, with a parameter or else its result.
type Slot = (Name, Option<usize>);

#[derive(Clone)]
enum Fate {
    Kept,
    Dropped,
    Promoted(Promotion),
}

pub(super) fn map(plan: &mut Plan) {
    let changed = plan
        .shared()
        .into_iter()
        .filter(|name| plan.sides[SRC].definition(name).is_some_and(|it| plan.sides[SRC].is_exact(it)));
    let changed = changed.filter(|name| !plan.is_unchanged(name) || !blanked(plan, name).is_empty()).collect_vec();
    let candidates = changed.iter().flat_map(|name| slots(plan, name)).collect();
    let dead = dead_among(plan, candidates);

    let (mut dropped, mut blank, mut promotions) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for name in &changed {
        let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.function(name)) else { continue };
        let mut fates = Vec::new();
        let is_mapped = plan.is_helper(SRC, name)
            && Matching { plan, functions: [ours, theirs], dead: &dead, tries: 0 }.extend(&mut fates, 0);
        for (index, fate) in fates.iter().enumerate().filter(|_| is_mapped) {
            dropped.extend(matches!(fate, Fate::Dropped).then(|| (name.clone(), Some(index))));
        }
        if is_mapped {
            let each =
                fates.iter().filter_map(|fate| if let Fate::Promoted(one) = fate { Some(one.clone()) } else { None });
            promotions.extend(each.rev().map(|promotion| (name.clone(), promotion)));
        }
        dropped.extend((ours.ret != Type::Void && theirs.ret == Type::Void).then(|| (name.clone(), None)));
        blank.extend(blanked(plan, name));
    }
    let chosen = dead_among(plan, &(&dropped | &blank) & &dead);
    for slot in chosen.iter().sorted() {
        fill_with_poison(plan, slot);
    }
    for slot in chosen.intersection(&dropped).sorted().rev() {
        remove(plan, slot);
    }
    let has_cut = changed.iter().filter(|name| drop_further_arguments(plan, name)).count() > 0;
    if !chosen.is_empty() || has_cut {
        plan.reshaped(SRC);
    }
    for (name, promotion) in promotions {
        promoted::undo(plan, &name, &promotion);
    }
}

fn slots(plan: &Plan, name: &Name) -> Vec<Slot> {
    let Some(function) = plan.sides[SRC].function(name).filter(|it| !it.attrs.has("allocsize")) else {
        return Vec::new();
    };
    let is_bound = |set: &Attributes| {
        ["inalloca", "preallocated", "swifterror", "allocalign", "allocptr"].iter().any(|it| set.has(it))
    };
    let params = (0..function.params.len()).filter(|&index| !is_bound(&function.params[index].attrs)).map(Some);
    let result = (function.ret != Type::Void && plan.is_helper(SRC, name)).then_some(None);
    params.chain(result).map(|index| (name.clone(), index)).collect()
}

/// The slots that the target fills with poison or undef, and the source does not.
fn blanked(plan: &Plan, name: &Name) -> Vec<Slot> {
    let is_blank = |value: &Operand| matches!(value.value, Value::Poison | Value::Undef);
    let of = |side: usize| {
        let (indexed, mut found) = (&plan.sides[side], FxHashSet::default());
        for site in &plan.usages[side].get(name).calls {
            let call = indexed.function(&site.function).and_then(|caller| caller.inst(site.at).op.call());
            found.extend(call.into_iter().flat_map(|call| call.args.iter().positions(is_blank)).map(Some));
        }
        let mut insts = indexed.function(name).into_iter().flat_map(|function| function.insts());
        found.extend(insts.any(|inst| matches!(&inst.op, Op::Ret(Some(value)) if is_blank(value))).then_some(None));
        found
    };
    let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.function(name)) else { return Vec::new() };
    let is_plain = |index: &usize| {
        let attributes = ours.params.get(*index).map(|param| &param.attrs);
        ours.ty().params == theirs.ty().params
            && attributes.is_some_and(|it| !is_copied(it) && !it.has("sret") && !it.has("byref"))
    };
    (&of(TGT) - &of(SRC))
        .into_iter()
        .filter(|slot| slot.iter().all(is_plain))
        .map(|slot| (name.clone(), slot))
        .collect()
}

/// The most of these slots that are dead together.
fn dead_among(plan: &Plan, mut slots: FxHashSet<Slot>) -> FxHashSet<Slot> {
    let source = &plan.sides[SRC];
    let mut uses = FxHashMap::<Name, Uses>::default();
    let mut goes_to = |function: &Function, value: ValueId| {
        let uses = uses.entry(function.name.clone()).or_insert_with(|| Uses::of(function));
        uses.users(value).iter().map(|&at| destinations(source, function, function.inst(at), value)).collect_vec()
    };
    let mut needs = FxHashMap::default();
    for slot @ (name, index) in &slots {
        let all = match index {
            Some(index) => source.function(name).map(|it| goes_to(it, ValueId(*index as u32))).unwrap_or_default(),
            None => {
                let sites = plan.usages[SRC].get(name).calls.iter();
                let results = sites.filter_map(|site| {
                    source.function(&site.function).and_then(|it| Some((it, it.inst(site.at).result?)))
                });
                results.flat_map(|(caller, value)| goes_to(caller, value)).collect()
            }
        };
        // A caller may take the argument for the result.
        let is_returned =
            index.is_some_and(|index| source.function(name).is_some_and(|it| it.params[index].attrs.has("returned")));
        let all = all.into_iter().chain(is_returned.then(|| Some(vec![(name.clone(), None)])));
        needs.insert(slot.clone(), all.collect::<Option<Vec<_>>>().map(|all| all.concat()));
    }
    loop {
        let known = slots.clone();
        slots.retain(|slot| needs[slot].as_ref().is_some_and(|all| all.iter().all(|other| known.contains(other))));
        if slots.len() == known.len() {
            return slots;
        }
    }
}

/// The slots that an instruction puts a value into. `None` if it does anything else with it.
fn destinations(indexed: &Indexed, function: &Function, inst: &Inst, value: ValueId) -> Option<Vec<Slot>> {
    if matches!(inst.op, Op::Ret(_)) {
        return Some(vec![(function.name.clone(), None)]);
    }
    let call = inst.op.call().filter(|call| call.tail != Some(Tail::MustTail))?;
    let places = inst.op.operands().into_iter().positions(|operand| operand.as_local() == Some(value));
    let slot =
        |index: usize| Some((indexed.callee(call)?.name.clone(), Some(index))).filter(|_| index < call.args.len());
    if calls(call, "dbg") { Some(Vec::new()) } else { places.map(slot).collect() }
}

/// One function on both sides, whose parameters are being matched.
struct Matching<'a> {
    plan: &'a Plan,
    functions: [&'a Function; 2],
    dead: &'a FxHashSet<Slot>,
    tries: u32,
}

impl Matching<'_> {
    /// Finds fates for the source's further parameters, so that they become the target's from `next` on.
    fn extend(&mut self, fates: &mut Vec<Fate>, next: usize) -> bool {
        let ([ours, theirs], index) = (self.functions, fates.len());
        self.tries += 1;
        let Some(param) = ours.params.get(index).filter(|_| self.tries < MOST_TRIES) else {
            return index == ours.params.len() && next == theirs.params.len();
        };
        let promotion = promoted::find(self.plan, self.functions, index, next);
        let promoted = promotion.map(|promotion| (promotion.count(), Fate::Promoted(promotion)));
        let kept = theirs.params.get(next).filter(|other| other.ty == param.ty).map(|_| (1, Fate::Kept));
        let dropped = self.dead.contains(&(ours.name.clone(), Some(index))).then_some((0, Fate::Dropped));
        let is_namesake = theirs.values.get(next) == ours.values.get(index);
        let options = if is_namesake { [promoted, kept, dropped] } else { [promoted, dropped, kept] };
        options.into_iter().flatten().any(|(count, fate)| {
            fates.push(fate);
            self.extend(fates, next + count) || fates.pop().is_none()
        })
    }
}

fn edit_callers(plan: &mut Plan, name: &Name, mut edit: impl FnMut(&mut Function)) {
    for caller in plan.usages[SRC].get(name).calls.iter().map(|site| &site.function).dedup() {
        edit(plan.sides[SRC].function_mut(caller));
    }
}

fn without_promises(place: Place, attributes: &Attributes) -> Attributes {
    let is_promise =
        |one| place.is_promise(one) || ["writable", "dead_on_return", "dead_on_unwind"].contains(&&*one.name);
    Attributes(attributes.iter().filter(|one| !is_promise(one)).cloned().collect())
}

fn fill_with_poison(plan: &mut Plan, (name, index): &Slot) {
    let place = index.map_or(Place::Result, Place::Param);
    let function = plan.sides[SRC].function_mut(name);
    let ty = function.ty();
    *place.of_mut(function) = without_promises(place, place.of(function));
    if index.is_none() {
        function.params.iter_mut().for_each(|param| param.attrs = param.attrs.without("returned"));
        let is_return = |inst: &Inst| matches!(inst.op, Op::Ret(_));
        edit_insts(function, is_return, |inst| inst.op = Op::Ret(Some(Operand::poison(ty.ret.clone()))));
    }
    edit_callers(plan, name, |caller| {
        let is_call =
            |inst: &Inst| inst.op.call().is_some_and(|call| call.callee_name() == Some(name) && *call.ty == ty);
        edit_insts(caller, is_call, |inst| {
            if index.is_none() {
                inst.metadata.retain(|one| !["range", "nonnull", "noundef", "align"].contains(&&*one.kind));
            }
            let Some(call) = call_mut(inst) else { return };
            match *index {
                Some(index) => {
                    call.args[index].value = Value::Poison;
                    call.arg_attrs[index] = without_promises(place, &call.arg_attrs[index]);
                }
                None => {
                    call.ret_attrs = without_promises(place, &call.ret_attrs);
                    call.arg_attrs.iter_mut().for_each(|attributes| *attributes = attributes.without("returned"));
                }
            }
        });
    });
}

/// Takes away a slot that holds poison.
fn remove(plan: &mut Plan, (name, index): &Slot) {
    let function = plan.sides[SRC].function_mut(name);
    match *index {
        Some(index) => {
            let gone = [(ValueId(index as u32), Operand::poison(function.params[index].ty.clone()))];
            substitute(function, &gone.into_iter().collect());
            let others = (0..function.params.len()).filter(|&other| other != index);
            let params = others.map(|other| (ValueId(other as u32), function.params[other].clone())).collect();
            promoted::set_params(function, params);
        }
        None => {
            (function.ret, function.ret_attrs) = (Type::Void, Attributes::default());
            edit_insts(function, |inst| matches!(inst.op, Op::Ret(_)), |inst| inst.op = Op::Ret(None));
        }
    }
    let ty = Arc::new(function.ty());
    edit_callers(plan, name, |caller| {
        let mut results = FxHashMap::default();
        let is_call = |inst: &Inst| inst.op.call().is_some_and(|call| call.callee_name() == Some(name));
        edit_insts(caller, is_call, |inst| {
            if index.is_none() {
                results.extend(inst.result.take().map(|value| (value, Operand::poison(inst.ty.clone()))));
                inst.ty = Type::Void;
            }
            let Some(call) = call_mut(inst) else { return };
            call.ty = ty.clone();
            match *index {
                Some(index) => drop((call.args.remove(index), call.arg_attrs.remove(index))),
                None => (call.ret_attrs, call.flags) = Default::default(),
            }
        });
        substitute(caller, &results);
    });
}

/// A helper that never looks at its further arguments may do without them.
fn drop_further_arguments(plan: &mut Plan, name: &Name) -> bool {
    let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.function(name)) else { return false };
    let looks = ours.insts().filter_map(|inst| inst.op.call()).any(|call| calls(call, "va_start"));
    if !ours.varargs || theirs.varargs || !plan.is_helper(SRC, name) || looks {
        return false;
    }
    let ty = Arc::new(FunctionType { varargs: false, ..ours.ty() });
    plan.sides[SRC].function_mut(name).varargs = false;
    edit_callers(plan, name, |caller| {
        edit_calls(caller, name, |call| {
            call.args.truncate(ty.params.len());
            call.arg_attrs.truncate(ty.params.len());
            call.ty = ty.clone();
        })
    });
    true
}
