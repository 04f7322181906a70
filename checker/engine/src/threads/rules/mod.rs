//! Rules that bring the atomic operations of two functions into step, so that they can be matched one to one.
//!
//! The source is rewritten into one that refines it, and the target into one that it refines. If the new target
//! refines the new source, then so does the old the old. Rules compose by a best-first search that is steered by how
//! far the two lists of operations are apart; that distance is only a guide, and is not trusted.

mod effect;
mod moves;
mod retry;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{Function, Op, Ordering};
use tv_parser::{DataLayout, Position};
use tv_semantics::Unit;

use self::effect::{Base, Effect, Reader, strongest};
use self::moves::Moves;

/// The most pairs whose neighbours are looked at, and the most that are handed on.
const EXPANSIONS: usize = 60;
const CANDIDATES: usize = 5;
/// Functions with more atomic and volatile operations are left alone.
const MAX_EVENTS: usize = 64;

/// An operation, and whether it is in a loop.
type Skeleton = Vec<(Effect, bool)>;

struct Version {
    function: Function,
    skeleton: Skeleton,
    places: Vec<Position>,
}

/// Pairs of a source and a target, the most promising first. A proof of any of them is a proof of the given pair.
pub(crate) fn rewritten(src: Unit, tgt: Unit, layout: &DataLayout, deadline: Instant) -> Vec<[Function; 2]> {
    let modules = [src.module, tgt.module];
    let version = |side: usize, function: Function| {
        let moves = Moves::new(&Reader::new(modules[side], layout, &function), &function);
        let places = moves.events();
        let skeleton =
            places.iter().map(|at| (moves.effect(*at).clone(), moves.loop_around(at.block).is_some())).collect();
        std::rc::Rc::new(Version { function, skeleton, places })
    };
    let mut pairs = vec![[version(0, src.function.clone()), version(1, tgt.function.clone())]];
    if pairs[0].iter().any(|version| version.skeleton.len() > MAX_EVENTS) {
        return Vec::new();
    }
    let updates = src
        .function
        .insts()
        .filter_map(|inst| if let Op::AtomicRmw { op, .. } = &inst.op { Some(op.clone()) } else { None });
    let updates = updates.unique().collect_vec();
    let first = distance(&pairs[0][0].skeleton, &pairs[0][1].skeleton);
    let mut open = BinaryHeap::from([Reverse((first, 0))]);
    let (mut seen, mut ranked) = (FxHashSet::default(), Vec::new());
    for _ in 0..EXPANSIONS {
        let Some(Reverse((1.., index))) = open.pop().filter(|_| Instant::now() < deadline) else { break };
        for side in 0..2 {
            let pair = pairs[index].clone();
            let function = &pair[side].function;
            let moves = Moves::new(&Reader::new(modules[side], layout, function), function);
            let steps = match side {
                0 => moves.refinements(),
                _ => [moves.relaxations(), retry::as_updates(&moves, function, &updates)].concat(),
            };
            for next in steps {
                let mut pair = pair.clone();
                pair[side] = version(side, next);
                let spans = pair.each_ref().map(|version| {
                    let insts = version.function.insts();
                    insts
                        .map(|inst| {
                            let update = matches!(inst.op, Op::AtomicRmw { .. }).then(|| format!("{:?}", inst.op));
                            (inst.span.start, inst.op.access().is_some_and(|access| access.atomic.is_some()), update)
                        })
                        .collect::<Vec<_>>()
                });
                let orderings =
                    pair.iter().flat_map(|version| &version.skeleton).map(|(effect, _)| effect.atomic.clone());
                if seen.insert((spans, orderings.collect::<Vec<_>>())) {
                    let rank = (distance(&pair[0].skeleton, &pair[1].skeleton), pairs.len());
                    open.push(Reverse(rank));
                    ranked.push(rank);
                    pairs.push(pair);
                }
            }
        }
    }
    ranked.sort_unstable();
    let best = ranked.first().map_or(0, |(distance, _)| *distance);
    let chosen = ranked.into_iter().filter(|(distance, _)| *distance < first && *distance == best).take(CANDIDATES);
    // A stronger release in the target alone would lose permissions that the source keeps, so the source follows suit.
    let candidates = chosen.map(|(_, index)| index).chain([0]).flat_map(|index| {
        let [src, tgt] = &pairs[index];
        let moves = Moves::new(&Reader::new(modules[0], layout, &src.function), &src.function);
        let in_order = matching(&src.skeleton, &tgt.skeleton);
        // Where the target has merged two arms, several operations have one twin.
        let left_over = (0..src.skeleton.len()).filter(|ours| in_order.iter().all(|twins| twins.0 != *ours));
        let shared = left_over.filter_map(|ours| {
            Some((ours, tgt.skeleton.iter().position(|theirs| matches(&src.skeleton[ours], theirs))?))
        });
        let with_shared = in_order.iter().copied().chain(shared).collect_vec();
        let stronger = [in_order, with_shared].into_iter().dedup().filter_map(|twins| {
            let twins =
                twins.into_iter().map(|(ours, theirs)| (src.places[ours], &tgt.function.inst(tgt.places[theirs]).op));
            moves.strengthened(&twins.collect_vec())
        });
        let atomic = moves.made_atomic(&tgt.skeleton.iter().map(|(effect, _)| effect.clone()).collect::<Vec<_>>());
        let sources = stronger.chain((index != 0).then(|| src.function.clone())).chain(atomic);
        sources.map(|source| [source, tgt.function.clone()]).collect::<Vec<_>>()
    });
    candidates.collect()
}

/// How many operations are left over when as many as possible are matched in order.
fn distance(src: &Skeleton, tgt: &Skeleton) -> usize {
    src.len() + tgt.len() - 2 * matching(src, tgt).len()
}

/// The indices of a longest common subsequence.
fn matching(src: &Skeleton, tgt: &Skeleton) -> Vec<(usize, usize)> {
    let mut longest = vec![vec![0; tgt.len() + 1]; src.len() + 1];
    for (i, a) in src.iter().enumerate().rev() {
        for (j, b) in tgt.iter().enumerate().rev() {
            let together = longest[i + 1][j + 1] + usize::from(matches(a, b));
            longest[i][j] = together.max(longest[i + 1][j]).max(longest[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < src.len() && j < tgt.len() {
        if matches(&src[i], &tgt[j]) {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if longest[i + 1][j] >= longest[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// Whether an operation of the target can stand for one of the source.
fn matches((a, a_loops): &(Effect, bool), (b, b_loops): &(Effect, bool)) -> bool {
    let place = |effect: &Effect| {
        let address = effect.address.as_ref()?;
        matches!(address.base, Base::Global(_) | Base::Parameter { .. }).then(|| (address.base.clone(), address.offset))
    };
    let ordering = |effect: &Effect| effect.atomic.as_ref().map_or(Ordering::Unordered, |atomic| atomic.ordering);
    let same_place = match (place(a), place(b)) {
        (Some((x, Some(i))), Some((y, Some(j)))) => x == y && i == j,
        (Some((x, _)), Some((y, _))) => x == y,
        _ => true,
    };
    (a.kind, a.volatile, a_loops) == (b.kind, b.volatile, b_loops)
        && same_place
        && strongest(ordering(a), ordering(b)) == ordering(b)
}
