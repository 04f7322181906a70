//! Reads off the two functions what their environment must model, and what is known of their callees.

use std::cmp::Ordering;
use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::DataLayout;
use tv_parser::ir::{Call, CastOp, Flags, Function, Name, Op};
use tv_semantics::annotations::allocators::family_of;
use tv_semantics::annotations::attributes::binds_derived_pointers;
use tv_semantics::annotations::calls::{as_made_in, is, launders};
use tv_semantics::annotations::metadata::{accuracy, has_metadata};
use tv_semantics::{Binding, Effects, Focus, May, Subject};

use super::entities::named;

fn calls<'t>(subject: &Subject<'t>) -> impl Iterator<Item = &'t Call> + use<'t> {
    subject.unit.function.insts().filter_map(|inst| inst.op.call())
}

fn casts(subject: &Subject, wanted: CastOp) -> bool {
    subject.unit.function.insts().any(|inst| matches!(inst.op, Op::Cast { op, .. } if op == wanted))
}

/// All but what depends on the allocation sites or on [`callees`].
pub(super) fn focus(subjects: &[Subject; 2], layout: &DataLayout) -> Focus {
    let ([src, tgt], [before, after]) = (subjects, subjects.each_ref().map(|subject| subject.unit.function));
    let tells_apart = [before, after].iter().any(|function| Effects::of_function(function).tells_arguments_apart());
    let params = || before.params.iter().zip(&after.params).map(|(ours, theirs)| [&ours.attrs, &theirs.attrs]);
    let families = subjects.iter().flat_map(|subject| {
        calls(subject).filter_map(move |call| family_of(call, subject.function(call.callee_name()?)))
    });
    let may_expose = |subject: &Subject| {
        let has_body = |call: &Call| {
            call.callee_name().and_then(|name| subject.function(name)).is_some_and(|callee| !callee.is_declaration())
        };
        casts(subject, CastOp::PtrToInt) || calls(subject).any(has_body)
    };
    Focus {
        tracked: params().map(|both| tells_apart || both.into_iter().any(binds_derived_pointers)).collect(),
        has_exclusive_parameters: params().flatten().any(|attrs| attrs.has("noalias")),
        finest_write: before.insts().chain(after.insts()).map(|inst| grain(&inst.op, layout)).min().unwrap_or(1),
        has_invariants: before.insts().any(|inst| {
            let callee = inst.op.call().and_then(|call| call.callee_name());
            has_metadata(inst, "invariant.load") || callee.is_some_and(|name| is(name, "invariant.start"))
        }),
        bindings: calls(src).flat_map(Binding::of).unique().collect(),
        gains_convergence: gains_convergence(subjects),
        mixes_families: !{ families }.all_equal(),
        has_parallel_strands: after.insts().any(|inst| matches!(inst.op, Op::Detach { .. })),
        launders: before.insts().any(|inst| launders(inst)),
        all_expose: subjects.iter().all(may_expose),
        takes_addresses: casts(tgt, CastOp::PtrToAddr),
        rewrites_floats: before.insts().any(|inst| inst.op.flags().0 & Flags::REWRITING.0 != 0),
        casts_spaces: subjects.iter().any(|subject| casts(subject, CastOp::AddrSpaceCast)),
        expands_volatile: expands_volatile(subjects),
        trends: trends(subjects),
        accuracies: after.insts().filter_map(|inst| accuracy(tgt.unit.module, inst)).unique().collect(),
        ..Focus::default()
    }
}

/// Whether the target marks a call of a callee of which the source leaves one unmarked.
fn gains_convergence([src, tgt]: &[Subject; 2]) -> bool {
    let is_declared = |name: &str| src.function(name).is_some_and(|callee| callee.attrs.has("convergent"));
    let unmarked =
        calls(src).filter(|call| !call.attrs.has("convergent") && !call.callee_name().is_some_and(is_declared));
    let unmarked: FxHashSet<_> = unmarked.map(Call::callee_name).collect();
    calls(tgt).any(|call| call.attrs.has("convergent") && unmarked.contains(&call.callee_name()))
}

/// Whether the target has other volatile accesses in place of a volatile copy or fill.
fn expands_volatile(subjects: &[Subject; 2]) -> bool {
    let [before, after] = subjects.each_ref().map(|subject| {
        let (mut transfers, mut reads, mut writes) = (Vec::new(), 0, 0);
        for inst in subject.unit.function.insts() {
            let call = inst.op.call().filter(|call| call.args.get(3).and_then(|flag| flag.as_u64()) == Some(1));
            let name = call.and_then(Call::callee_name).unwrap_or_default();
            let (copies, fills) = (is(name, "memcpy") || is(name, "memmove"), is(name, "memset"));
            let is_volatile = inst.op.access().is_some_and(|access| access.volatile);
            transfers.extend(call.filter(|_| copies || fills).map(|call| (copies, call.args[2].as_u64())));
            reads += usize::from(is_volatile && matches!(inst.op, Op::Load { .. }));
            writes += usize::from(is_volatile && matches!(inst.op, Op::Store { .. }));
        }
        (transfers, reads, writes)
    });
    before.0.iter().any(|transfer @ &(copies, _)| {
        let count = |all: &[(bool, Option<u64>)]| all.iter().filter(|one| *one == transfer).count();
        let is_split = after.0.len() > before.0.len();
        count(&after.0) < count(&before.0) && (is_split || after.2 > before.2 && (!copies || after.1 > before.1))
    })
}

fn trends(subjects: &[Subject; 2]) -> FxHashMap<Name, Ordering> {
    let [before, after] = subjects.each_ref().map(|subject| calls(subject).filter_map(Call::callee_name).counts());
    let trend = |name: &&str| ((*name).into(), after.get(name).cmp(&before.get(name)));
    before.keys().chain(after.keys()).map(trend).filter(|(_, trend): &(Name, Ordering)| trend.is_ne()).collect()
}

/// The function that a call names, if it has the call's type.
fn named_callee<'t>(subject: &Subject<'t>, call: &Call) -> Option<&'t Function> {
    subject.function(call.callee_name()?).filter(|callee| callee.ty() == *call.ty)
}

/// The callee of a call, and what the call lets it do.
fn describe(subject: &Subject, call: &Call) -> (Option<Name>, Effects) {
    let callee = named_callee(subject, call);
    (callee.map(|callee| callee.name.clone()), Effects::of_call(&as_made_in(subject.unit.function, call), callee))
}

/// The kinds of call of which the target has fewer, while it has more that let the same callee do more. What all of the
/// source's calls of a callee promise is left out: `all`, from [`callees`], holds the target's to that.
pub(super) fn loosened(
    subjects: &[Subject; 2],
    all: &FxHashMap<Option<Name>, Effects>,
) -> FxHashSet<(Option<Name>, Effects)> {
    let [before, after] =
        subjects.each_ref().map(|subject| calls(subject).map(|call| describe(subject, call)).counts());
    let gained = after.keys().filter(|kind| after.get(kind) > before.get(kind)).collect_vec();
    let is_loosened = |kind @ (callee, effects): &(Option<Name>, Effects)| {
        after.get(kind) < before.get(kind)
            && effects.promises_more_than(&all[callee])
            && gained.iter().any(|(other, wider)| other == callee && effects.promises_more_than(wider))
    };
    before.keys().filter(|kind| is_loosened(kind)).cloned().collect()
}

/// For each callee of the source, all that any of its calls lets it do. A call of the target that has its like in the
/// source can do no more. One with a new operand bundle has none, since a bundle has effects of its own.
pub(super) fn callees([src, tgt]: &[Subject; 2]) -> FxHashMap<Option<Name>, Effects> {
    let tags = |call: &Call| {
        (call.callee_name().map(Name::from), call.bundles.iter().map(|bundle| bundle.tag.clone()).collect_vec())
    };
    let is_bundled = |call: &&Call| !call.bundles.is_empty();
    let bundled: FxHashSet<_> = calls(src).filter(is_bundled).map(tags).collect();
    let mut known: FxHashMap<Option<Name>, Effects> = FxHashMap::default();
    // Of all memory, only the inaccessible is the same to a function and to its callees. An intrinsic's is a fiction.
    let bound = Effects::of_function(src.unit.function).with_unseen();
    let barred = bound.barred_to_callees() & (May::READ_HIDDEN | May::WRITE_HIDDEN | May::STALL);
    let bounded = |host: &Function, call: &Call, callee: Option<&Function>| {
        let mut effects = Effects::of_call(&as_made_in(host, call), callee);
        if !callee.is_some_and(|callee| callee.name.starts_with("llvm.")) {
            effects.forbid(barred);
        }
        effects
    };
    let name = |callee: Option<&Function>| callee.map(|callee| callee.name.clone());
    for call in calls(src) {
        let callee = named_callee(src, call);
        known.entry(name(callee)).or_insert_with(|| bounded(src.unit.function, call, callee));
    }
    // A call may have its like in a callee's body. And a pointer on one side may be a name on the other.
    let typed = |side| calls(side).map(move |call| (&call.ty, name(named_callee(side, call))));
    let by_type: HashMap<_, FxHashSet<_>> = typed(src).chain(typed(tgt)).into_grouping_map().collect();
    let reached =
        [src, tgt].into_iter().flat_map(|side| named(side.unit, |name| Some(side.globals.get(name)?.1), true));
    let hosts =
        reached.map(|entity| entity.name()).unique().filter_map(|name| src.function(name)).chain([src.unit.function]);
    for (host, call) in hosts.flat_map(|host| host.insts().filter_map(move |inst| Some((host, inst.op.call()?)))) {
        let Some(alike) = by_type.get(&call.ty) else { continue };
        let own = named_callee(src, call);
        let likes = match own {
            Some(_) => [name(own), None].into_iter().filter(|like| alike.contains(like)).collect_vec(),
            None => alike.iter().cloned().collect(),
        };
        for like in likes {
            let callee = own.or_else(|| src.function(like.as_ref()?));
            known.entry(like).and_modify(|all| *all = all.join(&bounded(host, call, callee)));
        }
    }
    for call in calls(tgt).filter(is_bundled).filter(|call| !bundled.contains(&tags(call))) {
        let (name, effects) = describe(tgt, call);
        known.entry(name).and_modify(|all| *all = all.join(&effects));
    }
    known
}

/// The callees of which a declaration says that they are convergent, and those whose calls have all lost the mark.
pub(super) fn convergent(subjects: &[Subject; 2]) -> FxHashMap<Name, bool> {
    // LLVM drops the mark from a call whose callee does not have it.
    let marks = calls(&subjects[1]).filter_map(|call| Some((call.callee_name()?, call.attrs.has("convergent"))));
    let marks = marks.into_grouping_map().max().into_iter();
    let dropped = marks
        .filter(|(name, is_marked)| !is_marked && !name.starts_with("llvm."))
        .map(|(name, _)| (name.into(), false));
    let declared = subjects.iter().flat_map(|subject| &subject.unit.module.functions);
    let declared = declared.filter(|function| function.attrs.has("convergent"));
    dropped.chain(declared.map(|function| (function.name.clone(), true))).collect()
}

fn grain(op: &Op, layout: &DataLayout) -> u64 {
    let is_marker = |call: &Call| call.callee_name().is_some_and(|name| is(name, "lifetime"));
    match (op, op.call()) {
        (Op::Store { value, access, .. }, _) if access.atomic.is_none() => {
            let align = access.align.unwrap_or_else(|| layout.abi_align(&value.ty));
            1 << (layout.store_size(&value.ty) | align).trailing_zeros().min(u32::BITS)
        }
        (_, Some(call)) if !is_marker(call) => 1,
        _ => u64::MAX,
    }
}

pub(super) fn has_atomics(function: &Function) -> bool {
    function.insts().any(|inst| {
        matches!(inst.op, Op::Fence(_))
            || inst.op.access().is_some_and(|access| access.atomic.is_some())
            || inst.op.call().and_then(|call| call.callee_name()).is_some_and(|name| name.contains(".unordered.atomic"))
    })
}
