//! One function of each planned module, made into a pair that stands alone: the calls that only one side makes are
//! expanded, what the source's module guarantees is written on both sides, and every other function is only declared.
//!
//! To write a condition that always holds changes nothing in the source. A target can only become less defined by it.

pub(crate) mod apart;
mod elsewhere;
mod locals;
mod sharpen;
mod sites;
mod summaries;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_engine::{Side, Unit};

use tv_parser::ir::{Attributes, Function, Module, Name, Op};
use tv_semantics::is_internal;

pub use self::elsewhere::Use;
use self::summaries::{state_facts, with_fact};
use crate::Extent;
use crate::facts::claims::Place;
use crate::facts::conditions::{clashes, gains_demand};
use crate::facts::indexed::{each_symbol, named_by, with_flag};
use crate::facts::summaries::Summaries;
use crate::plan::Plan;
use crate::plan::headers::align_attributes;
use crate::rewrite::edit::edit_calls;
use crate::rewrite::expand::Expansion;

/// Attributes that size something for the back end. A caller takes over those of the bodies that it takes in.
const SIZES: [&str; 4] = ["min-legal-vector-width", "stack-probe-size", "probe-stack", "no-jump-tables"];

pub(crate) struct View {
    pub modules: [Module; 2],
    name: Name,
    /// It has something that the planned functions do not.
    pub is_enriched: bool,
}

/// How much of what is known of values a view shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Conditions on parameters, results and variables.
    Summaries,
    /// Also what follows from them for each instruction.
    Instructions,
    /// Also which instructions can reach each private variable.
    Variables,
}

impl View {
    /// The view of a function that both sides define with one type. `None` if a call of one of `hidden` has to stay.
    pub fn of(plan: &Plan, name: &Name, hidden: &FxHashSet<Name>, detail: Detail) -> Option<View> {
        let functions = [plan.sides[0].definition(name)?, plan.sides[1].definition(name)?];
        let start = |side: Side| {
            let index = side as usize;
            let sharp = (detail == Detail::Instructions).then(|| sharpen::sharpened(plan, side, functions[index]));
            Expansion::new(side, &plan.sides[index], &plan.usages[index], sharp.as_ref().unwrap_or(functions[index]))
        };
        let mut sides = [start(Side::Src), start(Side::Tgt)];
        if detail == Detail::Variables {
            let Expansion { indexed, function, .. } = &mut sides[0];
            apart::tag(indexed, function).then_some(())?;
        }
        let is_forced = |callee: &Name| hidden.contains(callee) || plan.has_no_counterpart(callee);
        let is_same = plan.is_unchanged(name) && !named_by(functions[0]).into_iter().any(is_forced);
        if !is_same && plan.extent != Extent::Variables {
            sides[0].spells_out = named_by(functions[1]).into_iter().any(is_forced);
            let units = [0, 1].map(|side| Unit { module: &plan.sides[side].module, function: functions[side] });
            sites::even_out(&mut sides, units, &is_forced, plan.is_whole);
        }
        if sides.iter().flat_map(|side| named_by(&side.function)).any(|name| hidden.contains(name)) {
            return None;
        }
        let mut is_enriched = sides.iter().any(|side| !side.callees.is_empty());
        if is_enriched {
            let [ours, theirs] = &mut sides;
            theirs.function.remove_unreachable_blocks();
            locals::name_alike([&mut ours.function, &mut theirs.function]);
            take_header(ours, &mut theirs.function);
        }
        let with_facts =
            !is_same && plan.is_whole && Summaries::concern(&plan.sides[0], &plan.usages[0], &sides[0].function);
        if with_facts {
            is_enriched |= state_facts(plan, &mut sides);
        }
        let named = sides.iter().flat_map(|side| named_by(&side.function)).unique().cloned().collect_vec();
        let modules = sides.map(|side| cut(plan, side, named.clone(), with_facts, &mut is_enriched));
        Some(View { modules, name: name.clone(), is_enriched })
    }

    pub fn units(&self) -> Option<[Unit<'_>; 2]> {
        let [src, tgt] =
            self.modules.each_ref().map(|module| Some(Unit { module, function: module.function(&self.name)? }));
        Some([src?, tgt?])
    }
}

/// What a caller's header gains from its callees.
fn take_header(ours: &mut Expansion, theirs: &mut Function) {
    for name in SIZES {
        let is_inherited = |arg: &&_| {
            let mut callees = ours.callees.iter().filter_map(|callee| ours.indexed.function(callee));
            callees.any(|callee| callee.attrs.get(name) == Some(*arg))
        };
        match theirs.attrs.get(name) {
            Some(_) => theirs.attrs.get(name).filter(is_inherited).cloned().into_iter().for_each(|arg| {
                ours.function.attrs = ours.function.attrs.with(name, arg);
            }),
            // Without a width, any may be needed.
            None if name == SIZES[0] => {
                ours.function.attrs =
                    Attributes(ours.function.attrs.iter().filter(|it| &*it.name != name).cloned().collect())
            }
            None => {}
        }
    }
    // A personality means nothing to a function without landing pads or funclets.
    if !ours.function.insts().any(|inst| matches!(inst.op, Op::LandingPad { .. } | Op::Other(_))) {
        ours.function.personality.clone_from(&theirs.personality);
    }
    align_attributes(&mut ours.function, theirs);
}

/// The function with these symbols, and those that they lead to.
fn cut(plan: &Plan, side: Expansion, mut pending: Vec<Name>, with_facts: bool, is_enriched: &mut bool) -> Module {
    let Expansion { indexed, mut function, .. } = side;
    let (mut seen, mut globals, mut functions) =
        (FxHashSet::from_iter([function.name.clone()]), Vec::new(), Vec::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        if let Some(global) = indexed.global(&name) {
            global.init.iter().for_each(|init| each_symbol(init, |name| pending.push(name.clone())));
            globals.push(global.clone());
        } else if let Some(callee) = indexed.function(&name) {
            let is_declared = plan.sides.iter().all(|side| side.definition(&name).is_none());
            if is_declared {
                functions.push(callee.clone());
                continue;
            }
            functions.push(declared(plan, callee, &function, with_facts, is_enriched).into());
            // It says nothing of a definition, and would of the declaration.
            if function.insts().filter_map(|inst| inst.op.call()).any(|call| call.attrs.has("nocallback")) {
                edit_calls(&mut function, &name, |call| call.attrs = call.attrs.without("nocallback"));
            }
        }
    }
    let mut module = indexed.module;
    (module.globals, module.functions) =
        (globals.clone().into(), functions.into_iter().chain([Arc::new(function)]).collect());
    for name in globals.iter().filter(|global| elsewhere::is_at_stake(global)).map(|global| &global.name) {
        let is_private =
            |side: usize| !plan.sides[side].has(name) || plan.usages[side].is_private(&plan.sides[side], name);
        if is_private(0) && is_private(1) { Use::Writes } else { Use::LetsEscape }.add_to(&mut module, name);
    }
    module
}

/// A function as `caller` may take it. Its own pair is what shows the target's conditions on its result.
fn declared(plan: &Plan, callee: &Function, caller: &Function, with_facts: bool, is_enriched: &mut bool) -> Function {
    let mut declaration = callee.declaration();
    declaration.keywords = callee.keywords.iter().filter(|word| word.ends_with("unnamed_addr")).cloned().collect();
    // These are trusted of a declaration, and not of a definition.
    declaration.attrs = declaration.attrs.without("nocallback").without("speculatable");
    if is_internal(&callee.keywords) {
        declaration.attrs = with_flag(&declaration.attrs, "nobuiltin");
    }
    let [Some(ours), Some(theirs)] = plan.sides.each_ref().map(|side| side.definition(&callee.name)) else {
        return declaration;
    };
    let mut sites =
        caller.insts().filter(|inst| inst.op.call().is_some_and(|it| it.callee_name() == Some(&callee.name)));
    let is_unproved = ours.ret_attrs != theirs.ret_attrs && plan.never_runs(&callee.name);
    if is_unproved || sites.any(|site| clashes(site, [ours, theirs], Place::Result)) {
        return declaration;
    }
    let is_condition = |one: &&tv_parser::ir::Attribute| Place::Result.is_promise(one) && &*one.name != "noalias";
    let rest = |function: &Function| function.ret_attrs.iter().filter(|one| !is_condition(one)).cloned().collect_vec();
    if ours.ret == theirs.ret && plan.sides[0].is_exact(ours) && rest(ours) == rest(theirs) {
        declaration.ret_attrs = theirs.ret_attrs.clone();
        // Where the source gives poison, the target may give anything. The fact would clash with its demand.
        let with_facts = with_facts && !gains_demand([ours, theirs], Place::Result);
        if let Some(fact) = with_facts.then(|| plan.summaries().result(&callee.name)).flatten() {
            declaration.ret_attrs = with_fact(&plan.sides[0], &declaration.ret_attrs, &ours.ret, fact);
        }
        *is_enriched |= declaration.ret_attrs != callee.ret_attrs;
    }
    declaration
}
