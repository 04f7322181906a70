//! Attributes as obligations on bodies. One that holds can be added to a module, or taken from it, with no change in
//! what the module does.
//!
//! An attribute that a run can only break at some moment may be assumed of recursive calls, since the first breach
//! would be the body's own. `willreturn`, `mustprogress` and `norecurse` are not of that kind: each is added only once
//! it follows from those before it.

use itertools::Itertools;
use tv_parser::ir::{Attribute, AttributeArg, Attributes, BlockId, Call, Function, Name, Op, Operand, ValueId};
use tv_semantics::{Arg, Effects, May};

use super::conditions::{is_filter, widens_writes};
use super::footprint::Footprint;
use super::indexed::{Indexed, is_copied};
use super::pointers::{Origins, Pointers};
use super::summaries::Summaries;
use super::usage::Usages;
use super::{initialised, passed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Function,
    Result,
    Param(usize),
}

impl Place {
    pub fn all(function: &Function) -> impl Iterator<Item = Place> + use<> {
        [Place::Function, Place::Result].into_iter().chain((0..function.params.len()).map(Place::Param))
    }

    pub fn of(self, function: &Function) -> &Attributes {
        match self {
            Place::Function => &function.attrs,
            Place::Result => &function.ret_attrs,
            Place::Param(index) => &function.params[index].attrs,
        }
    }

    pub fn of_mut(self, function: &mut Function) -> &mut Attributes {
        match self {
            Place::Function => &mut function.attrs,
            Place::Result => &mut function.ret_attrs,
            Place::Param(index) => &mut function.params[index].attrs,
        }
    }

    pub fn of_call(self, call: &Call) -> &Attributes {
        match self {
            Place::Function => &call.attrs,
            Place::Result => &call.ret_attrs,
            Place::Param(index) => &call.arg_attrs[index],
        }
    }

    pub fn of_call_mut(self, call: &mut Call) -> &mut Attributes {
        match self {
            Place::Function => &mut call.attrs,
            Place::Result => &mut call.ret_attrs,
            Place::Param(index) => &mut call.arg_attrs[index],
        }
    }

    /// Whether an attribute here only promises something, so that a function without it refines one with it.
    pub fn is_promise(self, attribute: &Attribute) -> bool {
        let names: &[&str] = match self {
            Place::Function => {
                &["memory", "nofree", "nosync", "nounwind", "noreturn", "willreturn", "mustprogress", "norecurse"]
            }
            _ => &[
                "noundef",
                "nonnull",
                "range",
                "nofpclass",
                "align",
                "dereferenceable",
                "dereferenceable_or_null",
                "noalias",
                "captures",
                "readnone",
                "readonly",
                "writeonly",
                "nofree",
                "returned",
                "initializes",
            ],
        };
        names.contains(&&*attribute.name) && !matches!(attribute.arg, AttributeArg::String(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    pub function: Name,
    pub place: Place,
    pub attribute: Attribute,
}

impl Claim {
    pub fn add_to(&self, function: &mut Function) {
        let attributes = self.place.of_mut(function);
        *attributes = attributes.with(&self.attribute.name, self.attribute.arg.clone());
    }

    fn is_inductive(&self) -> bool {
        !["willreturn", "mustprogress", "norecurse"].contains(&&*self.attribute.name)
    }
}

/// What the claims about one module are checked against.
pub(crate) struct Judge<'a> {
    /// The module without them.
    pub base: &'a Indexed,
    pub usages: &'a Usages,
    pub summaries: Option<&'a Summaries>,
}

impl Judge<'_> {
    /// The module with the claims that hold, and the claims that are not shown to.
    pub fn establish(&self, claims: &[Claim]) -> (Indexed, Vec<Claim>) {
        let (mut kept, mut waiting): (Vec<&Claim>, Vec<&Claim>) = claims.iter().partition(|one| one.is_inductive());
        let mut failed = Vec::new();
        let mut module = loop {
            let mut module = self.base.clone();
            kept.iter().for_each(|claim| claim.add_to(module.function_mut(&claim.function)));
            let (holding, failing) = self.sort(&module, &kept);
            if failing.is_empty() {
                break module;
            }
            failed.extend(failing);
            kept = holding;
        };
        loop {
            let (holding, failing) = self.sort(&module, &waiting);
            if holding.is_empty() {
                return (module, failed.into_iter().chain(failing).cloned().collect());
            }
            holding.iter().for_each(|claim| claim.add_to(module.function_mut(&claim.function)));
            waiting = failing;
        }
    }

    /// Those that hold and the others, given all attributes of `module`.
    pub fn sort<'c>(&self, module: &Indexed, claims: &[&'c Claim]) -> (Vec<&'c Claim>, Vec<&'c Claim>) {
        let (mut holding, mut failing) = (Vec::new(), Vec::new());
        for group in claims.chunk_by(|a, b| a.function == b.function) {
            let function = module.function(&group[0].function).filter(|function| module.is_exact(function));
            let body = function.and_then(|function| Pointers::of(module, function));
            let body = body.map(|pointers| (Footprint::of(&pointers), pointers));
            for &claim in group {
                let holds = body.as_ref().is_some_and(|(footprint, pointers)| self.holds(claim, pointers, footprint));
                if holds { &mut holding } else { &mut failing }.push(claim);
            }
        }
        (holding, failing)
    }

    /// The attributes of a parameter, and those of each call's argument for it.
    fn said_of<'f>(&'f self, function: &'f Function, index: usize) -> impl Iterator<Item = &'f Attributes> {
        let calls = self.usages.get(&function.name).calls.iter();
        let calls = calls.filter_map(|site| self.base.function(&site.function)?.inst(site.at).op.call());
        calls.filter_map(move |call| call.arg_attrs.get(index)).chain([&function.params[index].attrs])
    }

    fn holds(&self, claim: &Claim, pointers: &Pointers, footprint: &Footprint) -> bool {
        let (module, function, attribute) = (pointers.indexed, pointers.function, &claim.attribute);
        let Some(before) = self.base.function(&claim.function) else { return false };
        let is_ranged = |fact: Option<&super::values::Fact>| fact.is_some_and(|fact| fact.implies(module, attribute));
        match (claim.place, &*attribute.name, &attribute.arg) {
            (Place::Function, "willreturn" | "mustprogress", _) => will_return(pointers, footprint),
            (Place::Function, "norecurse", _) => {
                let is_flat = |name: &Name| module.function(name).is_some_and(|one| one.attrs.has("norecurse"));
                let mut callers = self.usages.get(&function.name).calls.iter().map(|site| &site.function);
                !footprint.whole.contains(May::REENTER)
                    || self.usages.is_helper(module, &function.name)
                        && callers.all(|caller| *caller != function.name && is_flat(caller))
            }
            (Place::Function, "memory", _) if footprint.has_fence => false,
            (Place::Function, "noreturn", _) => !may_return(pointers),
            (Place::Function, "memory" | "nofree" | "nosync" | "nounwind", _)
            | (Place::Param(_), "captures" | "readnone" | "readonly" | "writeonly" | "nofree", _) => {
                let params = function.params.iter().map(|param| ("", param.ty.clone()));
                let mut alone = Function::new("", function.ret.clone(), params);
                claim.add_to(&mut alone);
                footprint.keeps(before, &Effects::of_function(&alone))
            }
            (Place::Param(index), "initializes", AttributeArg::Intervals(bytes)) => {
                initialised::initialises(pointers, index, bytes)
            }
            (Place::Param(index), "returned", _) => returns_param(pointers, index),
            (Place::Param(index), ..) if widens_writes(attribute, self.said_of(function, index)) => false,
            (Place::Param(index), ..) => {
                is_ranged(self.summaries.and_then(|summaries| summaries.param(&function.name, index)))
                    || passed::is_demanded(self.base, before, index, attribute)
                    || passed::is_met(module, self.usages, function, index, attribute)
            }
            (Place::Result, "noalias", _) => {
                results(pointers).all(|value| pointers.origins(value).is_within(Origins::FRESH))
                    && !pointers.captured(Origins::FRESH).intersects(Arg::KEEP)
            }
            (Place::Result, ..) => is_ranged(self.summaries.and_then(|summaries| summaries.result(&function.name))),
            (Place::Function, ..) => false,
        }
    }
}

fn results<'a>(pointers: &'a Pointers) -> impl Iterator<Item = &'a Operand> {
    pointers.insts.iter().filter_map(|(_, inst)| if let Op::Ret(value) = &inst.op { value.as_ref() } else { None })
}

fn will_return(pointers: &Pointers, footprint: &Footprint) -> bool {
    let (module, function) = (pointers.indexed, pointers.function);
    if function.attrs.has("willreturn") || !footprint.whole.contains(May::STALL) && !pointers.has_cycle() {
        return true;
    }
    // With nothing that counts as progress, to go on for ever is undefined. A callee's own endless loop is not.
    let mut calls = pointers.insts.iter().filter_map(|(_, inst)| inst.op.call());
    function.attrs.has("mustprogress")
        && !footprint.writes()
        && pointers.insts.iter().all(|(_, inst)| inst.op.access().is_none_or(|access| access.atomic.is_none()))
        && !footprint.whole.contains(May::SYNC)
        && calls.all(|call| call.callee_name() == Some(&function.name) || !module.effects(call).allows(May::STALL))
}

fn may_return(pointers: &Pointers) -> bool {
    let (mut is_seen, mut pending) = (vec![false; pointers.function.blocks.len()], vec![BlockId(0)]);
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_seen[block.0 as usize], true) {
            continue;
        }
        for inst in &pointers.function.block(block).insts {
            let ends = inst.op.call().is_some_and(|call| pointers.indexed.call_has(call, "noreturn"));
            match &inst.op {
                Op::Ret(_) => return true,
                Op::Invoke { unwind, .. } if ends => pending.push(*unwind),
                Op::Call(_) if ends => break,
                op => pending.extend(op.successors()),
            }
        }
    }
    false
}

fn returns_param(pointers: &Pointers, index: usize) -> bool {
    let (module, function) = (pointers.indexed, pointers.function);
    let own = &function.params[index].attrs;
    let is_neutral = |attributes: &Attributes| attributes.iter().filter(is_filter).all(|one| own.iter().contains(one));
    let source = |value: ValueId| {
        let call = function.inst(function.definition(value)?).op.call()?;
        let passed = (0..call.args.len()).find(|&index| module.argument_has(call, index, "returned"))?;
        let results = [&call.ret_attrs].into_iter().chain(module.callee(call).map(|callee| &callee.ret_attrs));
        module.argument_attributes(call, passed).chain(results).all(is_neutral).then(|| call.args[passed].as_local())?
    };
    let is_param = |value: &Operand| {
        std::iter::successors(value.as_local(), |&value| source(value)).take(16).contains(&ValueId(index as u32))
    };
    !is_copied(own) && is_neutral(&function.ret_attrs) && results(pointers).all(is_param)
}
