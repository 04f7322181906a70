//! Accesses of the target that may break `noalias`, `!tbaa` or alias scopes.
//!
//! Two accesses that both have twins in the source break a promise only if the twins do. So each access starts as the
//! goal that it has no twin, and is compared with the others only once a model has met that goal.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_semantics::{AliasId, Assumption, Touch, conflict_with_call, may_conflict, provenance};
use tv_term::{Bias, Evaluator, Model, Term};

use super::consistency;
use super::obligations::{Builder, Goal, Why};
use crate::outcome::Side;

pub(super) fn compare(builder: &mut Builder) {
    let (t, src, tgt) = (builder.w.t, builder.src, builder.tgt);
    if !may_conflict(builder.w.env, &tgt.touches) {
        return;
    }
    let adds_noalias = adds_noalias(builder);
    let by_parameter = may_conflict(builder.w.env, &[]);
    let by_kind = src.touches.iter().into_group_map_by(|touch| touch.size);
    let mut seen = FxHashSet::default();
    let suspects = first_conflict(builder);
    for (index, touch) in tgt.touches.iter().enumerate() {
        if suspects.as_ref().is_some_and(|steps| !steps.contains(&touch.at.step)) {
            continue;
        }
        let tagged = touch.alias != AliasId::NONE;
        let key = (touch.guard, touch.address, touch.size, touch.provenance, touch.writes, touch.alias);
        if !(tagged || by_parameter) || !seen.insert(key) {
            continue;
        }
        let similar = by_kind.get(&touch.size).into_iter().flatten();
        let similar = similar
            .filter(|other| !adds_noalias && (other.alias == touch.alias || !tagged) && other.writes >= touch.writes);
        let (same, others): (Vec<&Touch>, Vec<&Touch>) =
            similar.partition(|other| (other.address, other.provenance) == (touch.address, touch.provenance));
        let is_excused = builder.w.setup.assumed.has(Assumption::SafeSpeculation)
            && !(touch.writes || tagged || adds_noalias)
            && (!same.is_empty() || is_dereferenceable(builder, touch));
        if is_excused || same.iter().any(|other| other.guard == touch.guard) {
            continue;
        }
        let twin = |other: &&Touch| {
            t.all([other.guard, t.eq(other.address, touch.address), t.eq(other.provenance, touch.provenance)])
        };
        let twins = t.any(if same.is_empty() { &others } else { &same }.iter().map(twin));
        builder.goal(t.and(touch.guard, t.not(twins)), Why::Conflict { touch: index, expanded: false });
        if twins == Term::FALSE && !builder.out.goals.is_empty() {
            expand(builder, builder.out.goals.len() - 1);
        }
    }
}

/// In a concrete run, the steps of the first two accesses that break a promise. A long run has too many pairs to make a
/// term for each.
fn first_conflict(builder: &mut Builder) -> Option<Vec<u32>> {
    let (t, tgt, defaults) = (builder.w.t, builder.tgt, Model::default());
    let terms = |touch: &Touch| [touch.guard, touch.address, touch.size, touch.provenance];
    if builder.w.setup.pins.is_none() || !tgt.touches.iter().flat_map(terms).all(|term| t.is_const(term)) {
        return None;
    }
    let pairs = consistency::overlapping(&mut Evaluator::new(t, &defaults), &tgt.touches, &tgt.touches);
    let broken = pairs.into_iter().filter(|(a, b)| builder.w.conflict(Side::Tgt, a, b).is_some());
    let first = broken.min_by_key(|(a, b)| a.at.step.max(b.at.step));
    Some(first.into_iter().flat_map(|(a, b)| [a.at.step, b.at.step]).collect())
}

fn adds_noalias(builder: &Builder) -> bool {
    let promises = |side| builder.w.pair.unit(side).function.params.iter().map(|param| param.attrs.has("noalias"));
    promises(Side::Tgt).zip(promises(Side::Src)).any(|(ours, theirs)| ours && !theirs)
}

/// Whether an access is to a global, or through a `dereferenceable` parameter, which is where LLVM speculates loads.
fn is_dereferenceable(builder: &Builder, touch: &Touch) -> bool {
    let (t, params) = (builder.w.t, &builder.w.pair.unit(Side::Src).function.params);
    let block = provenance::block(t, touch.provenance);
    t.is_const(block)
        || builder.src.arguments.iter().any(|(index, value, _)| {
            ["dereferenceable", "dereferenceable_or_null", "sret"].iter().any(|name| params[*index].attrs.has(name))
                && provenance::block(t, value[0].provenance) == block
        })
}

/// Narrows a [`Why::Conflict`] to the runs in which the access does overlap another.
pub(crate) fn expand(builder: &mut Builder, goal: usize) {
    let (t, tgt) = (builder.w.t, builder.tgt);
    let Goal { holds, why: Why::Conflict { touch, expanded: false } } = builder.out.goals[goal] else { return };
    let ours = &tgt.touches[touch];
    // Once a summarised loop has begun, the other access may be in a trip that the encoding does not show.
    let promised = ours.alias != AliasId::NONE || provenance::is_local(t, ours.provenance) != Term::TRUE;
    let mut any = vec![t.bool(promised && tgt.summaries.iter().any(|summary| summary.step < ours.at.step))];
    for other in &tgt.touches {
        if let Some(conflict) = builder.w.conflict(Side::Tgt, ours, other) {
            any.push(conflict.holds);
            if !conflict.own {
                builder.doubt(conflict.holds, Side::Tgt, ours.at, "an access that the source's `noalias` rules out");
            }
        }
    }
    let seen = t.any(any);
    if !ours.writes && ours.alias == AliasId::NONE && !adds_noalias(builder) && is_dereferenceable(builder, ours) {
        // The LangRef lets such a load be speculated "without a risk of trapping", and says no more.
        builder.doubt(t.and(holds, seen), Side::Tgt, ours.at, "whether `noalias` rules out a speculated load");
    }
    let unseen = t.all([holds, t.not(seen), beside_callees(builder, ours)]);
    builder.doubt(unseen, Side::Tgt, ours.at, "whether `noalias` lets a callee write what only the target reads");
    builder.out.goals[goal] =
        Goal { holds: t.or(t.and(holds, seen), unseen), why: Why::Conflict { touch, expanded: true } };
}

/// When a callee may write a byte that the source does not access as the target does.
fn beside_callees(builder: &mut Builder, read: &Touch) -> Term {
    let (t, function) = (builder.w.t, builder.w.pair.unit(Side::Tgt).function);
    let writes = builder.tgt.call_writes.iter().filter(|_| !read.writes);
    let written = t.any(writes.map(|write| conflict_with_call(builder.w, function, read, write)).collect_vec());
    if written == Term::FALSE {
        return written;
    }
    let offset = builder.w.probe("speculated", t.width(read.address), Bias::Small);
    let covers = |other: &Touch| {
        let inside = t.ult(t.sub(t.add(read.address, offset), other.address), other.size);
        t.all([other.guard, t.eq(other.provenance, read.provenance), inside])
    };
    t.all([written, t.ult(offset, read.size), t.not(t.any(builder.src.touches.iter().map(covers)))])
}
