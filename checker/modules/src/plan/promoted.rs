//! A pointer parameter of a helper that the target has replaced by values, which each caller loads just before the call.
//!
//! The planned target gets the pointer back, and makes those loads as it begins. Whether they may be made so early is
//! then a question about one function.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_parser::ir::{
    Attachment, Attribute, AttributeArg, Attributes, BlockId, Flags, Function, Inst, Name, Op, Operand, Param, Type,
    Value, ValueId,
};
use tv_parser::{Position, Uses};
use tv_semantics::{Arg, Effects, May};

use super::{Plan, SRC, TGT};
use crate::facts::claims::{Claim, Judge, Place};
use crate::facts::conditions::FILTERS;
use crate::facts::indexed::{Indexed, is_hint, is_plain};
use crate::facts::pointers::{Origins, Pointers, holds_pointer};
use crate::facts::usage::Site;
use crate::rewrite::edit::{call_mut, edit_insts, new_inst, result_of};

#[derive(Clone)]
pub(super) struct Promotion {
    /// The source's parameter.
    param: Param,
    /// The target's first.
    first: usize,
    /// The offset and the type of each.
    parts: Vec<(i64, Type)>,
}

impl Promotion {
    pub fn count(&self) -> usize {
        self.parts.len()
    }
}

/// What a function accesses through a parameter, if it does nothing else with it but pass it to itself.
fn parts(indexed: &Indexed, function: &Function, index: usize) -> Option<Vec<(i64, Type)>> {
    let pointers = Pointers::of(indexed, function).filter(|_| matches!(function.params[index].ty, Type::Ptr(_)))?;
    let mut parts = Vec::new();
    for (_, inst) in &pointers.insts {
        match &inst.op {
            op if op.operands().iter().all(|one| !pointers.origins(one).meets(Origins::param(index))) => {}
            Op::GetElementPtr { .. } => {}
            Op::Load { pointer, .. } => parts.push((pointers.distance(pointer)?.1, inst.ty.clone())),
            Op::Store { pointer, value, .. } if function.params[index].attrs.has("byval") => {
                parts.push((pointers.distance(pointer)?.1, value.ty.clone()))
            }
            op => op.call().filter(|call| call.callee_name() == Some(&function.name)).map(drop)?,
        }
    }
    Some(parts.into_iter().sorted_by_key(|part| part.0).dedup().collect_vec()).filter(|parts| !parts.is_empty())
}

/// The promotion that makes the target's parameters from `first` on out of one of the source's, if there seems to be one.
pub(super) fn find(plan: &Plan, [ours, theirs]: [&Function; 2], index: usize, first: usize) -> Option<Promotion> {
    let parts = parts(&plan.sides[SRC], ours, index)?;
    let params = theirs.params.get(first..first + parts.len())?;
    let fits = params.iter().zip(&parts).all(|(param, part)| param.ty == part.1 && param.attrs.0.is_empty());
    let is_kept = self::parts(&plan.sides[TGT], theirs, first).as_ref() == Some(&parts);
    let promotion = Promotion { param: ours.params[index].clone(), first, parts };
    (fits && !is_kept && loads_at_all_sites(plan, &theirs.name, &promotion).is_some()).then_some(promotion)
}

/// One load before a call, with the flags of the address that it reads.
struct Load {
    at: Position,
    inst: Inst,
    flags: Flags,
}

/// The pointer that a call's arguments are loaded from, and those loads.
fn loads_at(target: &Indexed, site: &Site, promotion: &Promotion) -> Option<(Operand, Vec<Load>)> {
    let caller = target.function(&site.function)?;
    let (call, uses) = (caller.inst(site.at).op.call()?, Uses::of(caller));
    let takes_null = |function: &Function| function.attrs.has("null_pointer_is_valid");
    target.callee(call).filter(|callee| takes_null(caller) || !takes_null(callee))?;
    // A pointer that the callee loads for itself is no argument, and so escapes what `memory` says of those.
    let passes_pointer = promotion.parts.iter().any(|part| holds_pointer(&part.1));
    if passes_pointer && [&call.attrs, &target.callee(call)?.attrs].into_iter().any(is_stricter_on_arguments) {
        return None;
    }
    let mut found = Vec::new();
    for (index, (offset, _)) in (promotion.first..).zip(&promotion.parts) {
        let value = call.args[index].as_local().filter(|_| call.arg_attrs[index].0.is_empty())?;
        let at = uses.definition(value).filter(|at| at.block == site.at.block && uses.users(value).len() == 1)?;
        let inst = caller.inst(at);
        let Op::Load { pointer, .. } = &inst.op else { return None };
        let is_quiet = |inst: &Arc<Inst>| {
            matches!(inst.op, Op::GetElementPtr { .. }) || matches!(inst.op, Op::Load { .. }) && is_plain(&inst.op)
        };
        let address = match &pointer.value {
            Value::Expr(op) => Some(&**op),
            _ => pointer.as_local().and_then(|value| uses.definition(value)).map(|at| &caller.inst(at).op),
        };
        let (base, flags) = match address {
            _ if *offset == 0 => (pointer, Flags::NONE),
            Some(op @ Op::GetElementPtr { base, flags, indices, inrange: None, .. })
                if indices.len() == 1 && target.offset(op) == Some(*offset) =>
            {
                (base, *flags)
            }
            _ => return None,
        };
        // Scopes and groups speak of the function that they are in.
        let is_portable = |one: &Attachment| !["alias.scope", "noalias", "llvm.access.group"].contains(&&*one.kind);
        // A load of a `byval` copy says nothing of the original, beyond the alignment that the call promises.
        let says_no_more = || {
            let promised =
                promotion.param.attrs.int("align").map(|align| align.min(1 << offset.trailing_zeros().min(32)));
            let is_about_value =
                |one: &Attachment| FILTERS.contains(&&*one.kind) || &*one.kind == "noundef" || is_hint(one);
            let own = inst.op.access().and_then(|access| access.align).unwrap_or(target.layout.abi_align(&inst.ty));
            promised.is_some_and(|promised| own <= promised) && inst.metadata.iter().all(is_about_value)
        };
        if promotion.param.attrs.has("byval") && !says_no_more() {
            return None;
        }
        let mut between = caller.block(at.block).insts.iter().take(site.at.index).skip(at.index);
        if !between.all(is_quiet) || !inst.metadata.iter().all(is_portable) || base.ty != promotion.param.ty {
            return None;
        }
        let mut inst = Inst::clone(inst);
        inst.metadata.retain(|one| !is_hint(one));
        found.push((base.clone(), Load { at, inst, flags }));
    }
    let (bases, loads): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    Some((bases.into_iter().all_equal_value().ok()?, loads))
}

/// Whether `memory` rules out an access through an argument that it allows through other pointers.
fn is_stricter_on_arguments(attributes: &Attributes) -> bool {
    let mut function = Function::new("", Type::Void, [("", Type::Ptr(0))]);
    function.attrs = attributes.clone();
    let effects = Effects::of_function(&function);
    [(May::READ_OTHER, Arg::READ), (May::WRITE_OTHER, Arg::WRITE)]
        .into_iter()
        .any(|(other, through)| effects.allows(other) && !effects.lets(0, through))
}

fn loads_at_all_sites(plan: &Plan, name: &Name, promotion: &Promotion) -> Option<Vec<(Site, Operand, Vec<Load>)>> {
    let sites = plan.usages[TGT].get(name).calls.iter();
    let all =
        sites.map(|site| loads_at(&plan.sides[TGT], site, promotion).map(|(base, loads)| (site.clone(), base, loads)));
    let all = all.collect::<Option<Vec<_>>>().filter(|_| plan.is_helper(TGT, name))?;
    let form = |load: &'_ Load| (load.flags, load.inst.op.access().cloned(), load.inst.metadata.clone());
    all.iter().map(|(_, _, loads)| loads.iter().map(form).collect_vec()).all_equal().then_some(all)
}

pub(super) fn undo(plan: &mut Plan, name: &Name, promotion: &Promotion) {
    let Some(sites) = loads_at_all_sites(plan, name, promotion) else { return };
    allow_reads(plan, name);
    let range = promotion.first..promotion.first + promotion.count();
    let is_passing = |name: &str| name == "byval" || name == "align" && promotion.param.attrs.has("byval");
    let passing = Attributes(promotion.param.attrs.iter().filter(|one| is_passing(&one.name)).cloned().collect());
    let target = &mut plan.sides[TGT];
    let mut ty = target.function_mut(name).ty();
    ty.params.splice(range.clone(), [promotion.param.ty.clone()]);
    for group in sites.chunk_by(|a, b| a.0.function == b.0.function) {
        let caller = target.function_mut(&group[0].0.function);
        for (site, base, _) in group {
            let Some(call) = call_mut(caller.inst_mut(site.at)) else { continue };
            call.args.splice(range.clone(), [base.clone()]);
            call.arg_attrs.splice(range.clone(), [passing.clone()]);
            call.ty = Arc::new(ty.clone());
        }
        caller.retain_insts(|at, _| group.iter().flat_map(|site| &site.2).all(|load| load.at != at));
    }

    let function = target.function_mut(name);
    let pointer = function.add_value("");
    for ((index, (offset, _)), load) in range.clone().zip(&promotion.parts).zip(&sites[0].2).rev() {
        let base = Operand::local(promotion.param.ty.clone(), pointer);
        let indices = vec![Operand::int(Type::Int(64), *offset)];
        let address = Op::GetElementPtr { flags: load.flags, source: Type::Int(8), base, indices, inrange: None };
        let address = new_inst(function, address, promotion.param.ty.clone());
        let mut inst = Inst { result: Some(ValueId(index as u32)), ..load.inst.clone() };
        *inst.op.operands_mut()[0] = result_of(&address);
        [inst, address].into_iter().for_each(|inst| function.block_mut(BlockId(0)).insts.push_front(Arc::new(inst)));
    }
    let mut params = (0..).map(ValueId).zip(function.params.iter().cloned()).collect_vec();
    let attrs = promotion.param.attrs.with("captures", AttributeArg::Words(vec![(None, "none".into())]));
    params.splice(range, [(pointer, Param { attrs, ..promotion.param.clone() })]);
    set_params(function, params);
    plan.reshaped(TGT);
}

/// Lets the target's function read its arguments' memory, if its `memory` says nothing that its body does not.
fn allow_reads(plan: &mut Plan, name: &Name) {
    let own = plan.sides[TGT].function(name).and_then(|it| it.attrs.iter().find(|it| &*it.name == "memory")).cloned();
    let Some(ref attribute @ Attribute { arg: AttributeArg::Words(ref words), .. }) = own else { return };
    let under = |label: Option<&str>| words.iter().rfind(|word| word.0.as_deref() == label);
    let kind = match under(Some("argmem")).or(under(None)).map_or("none", |word| &word.1) {
        "none" => "read",
        "write" => "readwrite",
        _ => return,
    };
    let others = words.iter().filter(|word| word.0.as_deref() != Some("argmem")).cloned();
    let wider = AttributeArg::Words(others.chain([(Some("argmem".into()), kind.into())]).collect());
    let mut base = plan.sides[TGT].clone();
    let attributes = &mut base.function_mut(name).attrs;
    *attributes = attributes.with("memory", wider);
    let claim = Claim { function: name.clone(), place: Place::Function, attribute: attribute.clone() };
    if (Judge { base: &base, usages: &plan.usages[TGT], summaries: None }).establish(&[claim]).1.is_empty() {
        plan.sides[TGT] = base;
    }
}

/// Makes these values the parameters. A former parameter that is not among them must be unused, or have a definition.
pub(super) fn set_params(function: &mut Function, params: Vec<(ValueId, Param)>) {
    let (first, params): (Vec<ValueId>, Vec<Param>) = params.into_iter().unzip();
    let rest = (0..function.values.len() as u32).map(ValueId).filter(|value| !first.contains(value));
    let order = first.iter().copied().chain(rest).collect_vec();
    let numbers: FxHashMap<ValueId, ValueId> = order.iter().copied().zip((0..).map(ValueId)).collect();
    function.values = order.iter().map(|value| function.values[value.0 as usize].clone()).collect();
    function.params = params;
    edit_insts(
        function,
        |_| true,
        |inst| {
            inst.result = inst.result.map(|value| numbers[&value]);
            for operand in inst.op.operands_mut().into_iter().map(Operand::unwrapped_mut) {
                operand.as_local().into_iter().for_each(|value| operand.value = Value::Local(numbers[&value]));
            }
        },
    );
}
