//! What the target relies on beyond what its run shows: promises, the types of its accesses, what becomes of its
//! allocations, and unexposed pointers.
//!
//! The target may rely on a thing only in the runs in which the source relies on the same thing, of the same subject. No
//! run of the function alone shows a breach, so each of these goals can fail a proof but never refute.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_semantics::{Arg, At, Behaviour, ObjectKind, Promise, Promised, Request, SeenByte, Standing, Touch, provenance};
use tv_term::{Bias, Term};

use crate::compare::obligations::Builder;
use crate::outcome::Side;

pub(super) const LEAKED: &str = "memory that the target no longer frees";

pub(super) fn compare(builder: &mut Builder) {
    let (src, tgt) = (builder.src, builder.tgt);
    require_all(builder, Side::Tgt, tgt.promises.iter().filter(|one| one.standing != Standing::Granted), &src.promises);
    require_all(builder, Side::Src, src.promises.iter().filter(|one| one.standing == Standing::Kept), &tgt.promises);
    // A replay has no use for goals that no run shows, and these take long to state.
    match builder.w.setup.pins {
        Some(_) => copied_fields(builder),
        None => types(builder),
    }
    allocations(builder);
    exposures(builder);
}

/// Each of one side's promises must be among the other side's.
fn require_all<'a>(builder: &mut Builder, side: Side, needed: impl Iterator<Item = &'a Promised>, others: &[Promised]) {
    let t = builder.w.t;
    let others = others.iter().filter(|other| !other.promise.outlasts_its_callee());
    let same: FxHashSet<_> = others.clone().map(|other| (&other.promise, other.when, &other.subject)).collect();
    let by_kind = others.into_group_map_by(|other| &other.promise);
    for one in needed.filter(|one| !same.contains(&(&one.promise, one.when, &one.subject))) {
        let widths = |subject: &[Term]| subject.iter().map(|&term| t.width(term)).collect_vec();
        let alike = by_kind
            .get(&one.promise)
            .into_iter()
            .flatten()
            .filter(|other| widths(&other.subject) == widths(&one.subject));
        let made_too = alike
            .map(|other| t.and(other.when, t.all(other.subject.iter().zip(&one.subject).map(|(&a, &b)| t.eq(a, b)))));
        builder.unconfirmable(t.and(one.when, t.not(t.any(made_too))), (side, one.at), &one.promise.to_string());
    }
}

/// Others' accesses may be in conflict with a `!tbaa` type. So the target may give a byte a type only if, in the same run,
/// the source gives it one that is at least as specific, by a write if the target writes.
fn types(builder: &mut Builder) {
    let (t, src, tgt) = (builder.w.t, builder.src, builder.tgt);
    let typed = |side: &'_ Behaviour| {
        let all = side.touches.iter().chain(&side.fields).filter(|touch| builder.w.alias_tags().is_typed(touch.alias));
        let private: FxHashSet<Term> = side
            .objects
            .iter()
            .filter(|object| object.is_local() && !object.shared)
            .map(|object| object.pointer.provenance)
            .collect();
        all.filter(|touch| !private.contains(&touch.provenance)).copied().collect_vec()
    };
    let (ours, theirs) = (typed(src), typed(tgt));
    let by_address = ours.iter().into_group_map_by(|touch| (touch.address, touch.size));
    for touch in theirs.iter().unique_by(|touch| (touch.guard, touch.address, touch.size, touch.alias, touch.writes)) {
        let allows = |other: &&Touch| {
            other.writes >= touch.writes && builder.w.alias_tags().generalises(touch.alias, other.alias)
        };
        let twins = by_address.get(&(touch.address, touch.size)).into_iter().flatten().copied().filter(allows);
        let unmatched = t.and(touch.guard, t.not(t.any(twins.clone().map(|twin| twin.guard))));
        if unmatched == Term::FALSE || { twins }.any(|twin| twin.guard == touch.guard) {
            continue;
        }
        let offset = builder.w.probe("typed", t.width(touch.address), Bias::Small);
        let byte = t.add(touch.address, offset);
        let covered =
            ours.iter().filter(allows).map(|other| t.and(other.guard, t.ult(t.sub(byte, other.address), other.size)));
        let is_new = t.all([unmatched, t.ult(offset, touch.size), t.not(t.any(covered))]);
        builder.unconfirmable(is_new, (Side::Tgt, touch.at), "a `!tbaa` type that the source does not have");
    }
}

/// The types that `!tbaa.struct` gives may make the source undefined, but only beside an access of another type.
fn copied_fields(builder: &mut Builder) {
    let src = builder.src;
    for (field, other) in src.fields.iter().cartesian_product(src.touches.iter().chain(&src.fields)) {
        if builder.w.alias_tags().are_disjoint(field.alias, other.alias).is_some()
            && let Some(conflict) = builder.w.conflict(Side::Src, field, other)
        {
            builder.doubt(conflict.holds, Side::Src, field.at, "`!tbaa.struct`");
        }
    }
}

/// A block that both sides allocate may not leak from the target alone. And whoever frees it may have to say what size and
/// alignment were asked for, as with a sized `delete`: the function, if it gives an allocator further arguments, or anyone
/// that the block reaches.
fn allocations(builder: &mut Builder) {
    let (t, src, tgt) = (builder.w.t, builder.src, builder.tgt);
    let describes =
        tgt.promises.iter().any(|one| matches!(one.promise, Promise::Allocation(Request::OtherArguments(_))));
    let ends = t.any(tgt.returns.iter().chain(&tgt.unwinds).map(|exit| exit.guard));
    let originals: FxHashMap<_, _> = src.objects.iter().map(|object| (object.id, object)).collect();
    let place = (Side::Tgt, At { span: builder.w.pair.unit(Side::Tgt).function.span, step: 0 });
    for theirs in tgt.objects.iter().filter(|object| object.kind == ObjectKind::Heap) {
        let Some(ours) = originals.get(&theirs.id) else { continue };
        let both = t.and(ours.created, theirs.created);
        builder.unconfirmable(t.all([both, ends, ours.freed, t.not(theirs.freed)]), place, LEAKED);
        let differs = t.or(t.ne(ours.size, theirs.size), t.bool(ours.align != theirs.align));
        let what = "an allocation of another size or alignment, which whoever frees it may have to name";
        builder.unconfirmable(t.all([both, t.bool(theirs.shared || describes), differs]), place, what);
    }
}

/// Whoever gets an address from `ptrtoint` may access the memory there; not so from `ptrtoaddr`.
fn exposures(builder: &mut Builder) {
    let (t, src, tgt) = (builder.w.t, builder.src, builder.tgt);
    let exposes = |side: &Behaviour, pointer: Term| {
        side.exposes(t, |one| t.eq(provenance::block(t, one.provenance), provenance::block(t, pointer)))
    };
    for one in tgt.exposures.iter().filter(|one| !one.with_provenance) {
        let is_lost = t.all([one.guard, exposes(src, one.provenance), t.not(exposes(tgt, one.provenance))]);
        builder.unconfirmable(is_lost, (Side::Tgt, one.at), "a `ptrtoaddr` in place of a `ptrtoint`");
    }
}

/// Poison is refined by any pointer, but not by one that the function must not leave behind.
pub(super) fn kept_parameter(builder: &mut Builder, byte: &SeenByte, (when, at): (Term, At)) {
    let (t, env) = (builder.w.t, builder.w.env);
    let [ours, theirs] = byte.bytes.map(|byte| builder.w.first_member(byte));
    let (tag, tracked) =
        (provenance::tag(t, theirs.provenance), env.focus.tracked.iter().positions(|&tracked| tracked));
    let uncaptured = tracked.filter(|&index| !env.bound.lets(index, Arg::KEEP));
    let is_kept = t.any(uncaptured.map(|index| t.eq(tag, t.int(t.width(tag), index as u64 + 1))));
    let is_new = t.or(ours.poison, t.ne(provenance::tag(t, ours.provenance), tag));
    let holds = t.all([when, byte.seen, is_kept, t.not(theirs.poison), is_new]);
    builder.unconfirmable(holds, (Side::Tgt, at), "a parameter that must not be captured, and is left in memory");
}
