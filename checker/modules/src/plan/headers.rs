//! Makes headers agree: calling conventions, whether addresses matter, and attributes.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, Function, Metadata, Name, Operand, Param, Value};
use tv_semantics::annotations::table::{Check, Class, Position, Row};
use tv_semantics::is_internal;

use super::{Plan, SRC, TGT};
use crate::facts::claims::{Claim, Judge, Place};
use crate::facts::indexed::{Indexed, has_word, is_copied, may_be_null};
use crate::facts::summaries::Summaries;
use crate::facts::values::{Fact, Shape, Values};
use crate::rewrite::edit::{attached, call_mut, edit_calls};

/// A helper and all its callers may take up another convention, where that only says which registers are used. They may
/// give up `sret` too.
pub(super) fn conventions(plan: &mut Plan) {
    let is_ordinary = |function: &Function| {
        matches!(function.convention.as_deref(), None | Some("fastcc" | "coldcc" | "x86_thiscallcc"))
    };
    for name in plan.shared() {
        let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.function(&name).cloned()) else {
            continue;
        };
        if ours.convention != theirs.convention
            && is_ordinary(&ours)
            && is_ordinary(&theirs)
            && plan.is_helper(SRC, &name)
        {
            let source = &mut plan.sides[SRC];
            source.function_mut(&name).convention.clone_from(&theirs.convention);
            for caller in &plan.usages[SRC].get(&name).users {
                edit_calls(source.function_mut(caller), &name, |call| call.convention.clone_from(&theirs.convention));
            }
            (plan.is_reshaped, plan.is_changed) = (true, true);
        }
        let loses_sret = |(a, b): (&Param, &Param)| a.attrs.has("sret") && !b.attrs.has("sret");
        if let Some(index) = ours.params.iter().zip(&theirs.params).position(loses_sret)
            && plan.is_helper(SRC, &name)
        {
            let (source, strip) = (&mut plan.sides[SRC], |all: &mut Attributes| *all = all.without("sret"));
            strip(&mut source.function_mut(&name).params[index].attrs);
            for caller in &plan.usages[SRC].get(&name).users {
                edit_calls(source.function_mut(caller), &name, |call| strip(&mut call.arg_attrs[index]));
            }
            (plan.is_reshaped, plan.is_changed) = (true, true);
        }
    }
}

/// `local_unnamed_addr` says nothing new of a symbol whose address the module ignores, nor does `unnamed_addr` of such
/// an internal one.
pub(super) fn addresses(plan: &mut Plan) {
    let is_mark = |word: &Name| word.ends_with("unnamed_addr");
    for name in plan.sides[SRC].names().filter(|name| plan.sides[TGT].has(name)).cloned().collect_vec() {
        let [ours, theirs] = plan.sides.each_ref().map(|side| side.keywords(&name).to_vec());
        let is_gained = |word| has_word(&theirs, word) && !has_word(&ours, word) && !has_word(&ours, "unnamed_addr");
        let is_true = plan.usages[TGT].ignores_address(&name) && (is_internal(&theirs) || !is_gained("unnamed_addr"));
        let [rest, others] = [&ours, &theirs].map(|words| words.iter().filter(|word| !is_mark(word)).collect_vec());
        if rest == others && is_true && (is_gained("unnamed_addr") || is_gained("local_unnamed_addr")) {
            let target = &mut plan.sides[TGT];
            match target.function(&name) {
                Some(_) => target.function_mut(&name).keywords = ours,
                None => target.global_mut(&name).keywords = ours,
            }
            plan.is_changed = true;
        }
    }
}

/// What the target newly promises goes into the source if it holds there, or else out of the target if it holds there.
/// What it no longer promises goes out of the source.
pub(super) fn attributes(plan: &mut Plan) {
    let differs = |name: &Name| {
        let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.function(name)) else { return false };
        ours.ty() == theirs.ty() && Place::all(ours).any(|place| place.of(ours) != place.of(theirs))
    };
    let names = plan.shared().into_iter().filter(differs).collect_vec();
    if plan.is_whole {
        drop_repeated(plan);
    }
    if names.is_empty() {
        return;
    }
    let claims = names.iter().flat_map(|name| surplus(plan, TGT, name)).collect_vec();
    let needs_values =
        |claims: &[Claim]| claims.iter().any(|claim| ["range", "nonnull"].contains(&&*claim.attribute.name));
    let summaries = needs_values(&claims).then(|| plan.summaries());
    let (source, mut left) = Judge { base: &plan.sides[SRC], usages: &plan.usages[SRC], summaries }.establish(&claims);
    plan.sides[SRC] = source;

    let restore = |target: &mut Indexed, claim: &Claim| {
        let old =
            plan.sides[SRC].function(&claim.function).and_then(|it| claim.place.of(it).get(&claim.attribute.name));
        let own = claim.place.of_mut(target.function_mut(&claim.function));
        *own =
            old.map_or_else(|| own.without(&claim.attribute.name), |old| own.with(&claim.attribute.name, old.clone()));
    };
    // One that fails stays in the target, so the others are tried again without what stood in its place.
    while !left.is_empty() {
        let mut base = plan.sides[TGT].clone();
        left.iter().for_each(|claim| restore(&mut base, claim));
        let summaries = needs_values(&left).then(|| Summaries::of(&base, &plan.usages[TGT]));
        let (_, open) =
            Judge { base: &base, usages: &plan.usages[TGT], summaries: summaries.as_ref() }.establish(&left);
        if open.is_empty() {
            plan.sides[TGT] = base;
            break;
        }
        left.retain(|claim| !open.contains(claim));
    }
    for name in &names {
        let lost = surplus(plan, SRC, name);
        let [source, target] = &mut plan.sides;
        let (ours, theirs) = (source.function_mut(name), target.function_mut(name));
        for Claim { place, attribute, .. } in
            lost.iter().filter(|it| it.place.of(theirs).get(&it.attribute.name).is_none())
        {
            *place.of_mut(ours) = place.of(ours).without(&attribute.name);
        }
        align_attributes(ours, theirs);
    }
    plan.is_changed = true;
}

/// The promises of a function on one side that it lacks on the other.
fn surplus(plan: &Plan, side: usize, name: &Name) -> Vec<Claim> {
    let (Some(own), Some(other)) = (plan.sides[side].function(name), plan.sides[1 - side].function(name)) else {
        return Vec::new();
    };
    let at = |place: Place| {
        let is_passing =
            move |one: &Attribute| &*one.name == "align" && (is_copied(place.of(own)) || place.of(own).has("byref"));
        let is_new =
            move |one: &&Attribute| place.is_promise(one) && !is_passing(one) && !place.of(other).iter().contains(one);
        place.of(own).iter().filter(is_new).map(move |one| Claim {
            function: name.clone(),
            place,
            attribute: one.clone(),
        })
    };
    Place::all(own).flat_map(at).collect()
}

/// Gives the source the target's hints and its further demands on the machine code, and its order where all else agrees.
pub(crate) fn align_attributes(ours: &mut Function, theirs: &Function) {
    let row = |one: &Attribute| Row::of_attribute(Position::Function, one);
    let is_demand = |one: &Attribute| (row(one).class, row(one).check) == (Class::Guarantee, Check::Site);
    let gained = theirs
        .attrs
        .iter()
        .filter(|one| row(one).class == Class::Hint || is_demand(one) && ours.attrs.get(&one.name).is_none());
    // The strongest stack protector stands for the others.
    let strength = |name: &str| ["ssp", "sspstrong", "sspreq"].iter().position(|one| *one == name);
    let strongest = theirs.attrs.iter().filter_map(|one| strength(&one.name)).max();
    let is_kept = |one: &&Attribute| {
        row(one).class != Class::Hint && strength(&one.name).is_none_or(|own| Some(own) >= strongest)
    };
    ours.attrs = Attributes(ours.attrs.iter().filter(is_kept).chain(gained).cloned().collect());
    for place in Place::all(theirs) {
        let [a, b] = [place.of(ours), place.of(theirs)];
        if a.iter().all(|one| b.iter().contains(one)) && b.iter().all(|one| a.iter().contains(one)) {
            *place.of_mut(ours) = place.of(theirs).clone();
        }
    }
}

/// Takes from the target's calls what is new and follows from their callees.
fn drop_repeated(plan: &mut Plan) {
    let (target, summaries) = (plan.sides[TGT].clone(), std::cell::OnceCell::new());
    let summaries = || summaries.get_or_init(|| Summaries::of(&target, &plan.usages[TGT]));
    let mut edited = Vec::new();
    for name in plan.shared().iter().filter(|name| !plan.has_one_body(name)) {
        let (Some(ours), Some(before)) = (plan.sides[SRC].function(name), target.function(name)) else { continue };
        let mut known = FxHashSet::default();
        for call in ours.insts().filter_map(|inst| inst.op.call()) {
            let all = [&call.attrs, &call.ret_attrs].into_iter().chain(&call.arg_attrs).flat_map(Attributes::iter);
            known.extend(all.map(|attribute| (call.callee_name(), &attribute.name)));
        }
        let mut function = Function::clone(before);
        for (at, inst) in before.positions() {
            let Some(call) = inst.op.call() else { continue };
            if let Some(listed) = attached(inst, "callees").and_then(|list| target.module.tuple(list)) {
                let (shape, within) = (Shape::of(&target, before), summaries().within(&target, before));
                let is_listed = |one: &_| listed.iter().any(|item| matches!(item, Metadata::Value(it) if it == one));
                let is_null = |one: &Operand| one.value == Value::Null && !may_be_null(before, &one.ty);
                if matches!(Values::of(&shape, &within).at(at, &call.callee), Fact::Among(all) if all.iter().all(|one| is_listed(one) || is_null(one)))
                {
                    function.inst_mut(at).metadata.retain(|one| &*one.kind != "callees");
                }
            }
            let Some(callee) = target.callee(call).filter(|callee| !callee.is_declaration()) else { continue };
            let mut plain = call.clone();
            for place in Place::all(callee) {
                let written = place.of_call(&plain).clone();
                let is_new =
                    |one: &&Attribute| place.is_promise(one) && !known.contains(&(call.callee_name(), &one.name));
                for attribute in written.iter().filter(is_new).filter(|_| !is_copied(&written)) {
                    let mut less = plain.clone();
                    *place.of_call_mut(&mut less) = place.of_call(&plain).without(&attribute.name);
                    let follows = match (&*attribute.name, &attribute.arg, place.of(callee).get(&attribute.name)) {
                        (_, AttributeArg::Ints(own), Some(AttributeArg::Ints(declared))) => own <= declared,
                        // An operand bundle overrides the callee's effects, but not the call's.
                        (_, own, Some(declared)) if own == declared => {
                            place != Place::Function
                                || call.bundles.is_empty()
                                || target.effects(&less) == target.effects(&plain)
                        }
                        ("memory" | "captures" | "readonly" | "nofree", ..) => {
                            target.effects(&less) == target.effects(&plain)
                        }
                        ("range" | "nonnull", ..) if place == Place::Result => {
                            summaries().result(&callee.name).is_some_and(|fact| fact.implies(&target, attribute))
                        }
                        _ => false,
                    };
                    plain = if follows { less } else { plain };
                }
            }
            if plain != *call {
                call_mut(function.inst_mut(at)).into_iter().for_each(|call| *call = plain.clone());
            }
        }
        edited.extend((function != **before).then_some(function));
    }
    plan.is_changed |= !edited.is_empty();
    edited.into_iter().for_each(|function| plan.sides[TGT].set_function(function));
}
