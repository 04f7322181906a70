//! Facts about pairs of allocations and pairs of accesses. There are too many to state, so each is added when a model
//! breaks it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_semantics::{AliasId, At, Behaviour, History, Object, Touch, mark, may_conflict, provenance};
use tv_term::{Evaluator, Model, Term, Terms};

use crate::compare::excuses::Excuses;
use crate::compare::overlaps::Overlap;
use crate::joint::Joint;
use crate::outcome::Side;

/// With no more pairs than this, one broken fact brings in all the others.
const FEW_PAIRS: usize = 200;
/// The most pairs of accesses whose facts are stated before any model calls for them.
const MAX_CHOSEN_PAIRS: usize = 20 * FEW_PAIRS;

/// An allocation that is not a local, where it is in use.
struct Outside {
    when: Term,
    block: Term,
    low: Term,
    high: Term,
    frees: Option<History>,
}

fn apart(t: &Terms, (low, high): (Term, Term), (other_low, other_high): (Term, Term)) -> Term {
    t.any([t.ule(high, other_low), t.ule(other_high, low), t.eq(low, high), t.eq(other_low, other_high)])
}

fn extent(t: &Terms, object: &Object) -> (Term, Term) {
    (object.base, t.add(object.base, object.size))
}

/// Whether anything can depend on where a local is.
pub(crate) fn is_observed(object: &Object) -> bool {
    object.is_local() && (object.shared || object.exposed || object.compared)
}

fn outside(w: &mut Joint, sides: [&Behaviour; 2]) -> Vec<Outside> {
    let t = w.t;
    let id = |id: u32| t.int(provenance::BLOCK_BITS, id.into());
    let globals = w.global_blocks().into_iter();
    let mut all = globals
        .map(|global| Outside {
            when: Term::TRUE,
            block: id(global.id),
            low: global.low,
            high: global.high,
            frees: None,
        })
        .collect_vec();
    let named: FxHashSet<Term> = all.iter().map(|global| global.block).collect();
    let mut used: FxHashMap<(Term, History), usize> = FxHashMap::default();
    for touch in sides.iter().flat_map(|side| &side.touches).filter(|touch| !touch.volatile) {
        let (block, when) = (
            provenance::block(t, touch.provenance),
            t.and(touch.guard, t.not(provenance::is_local(t, touch.provenance))),
        );
        if when == Term::FALSE || named.contains(&block) {
            continue;
        }
        let index = *used.entry((block, touch.frees)).or_insert_with(|| {
            let (low, high) = w.outside_bounds(block);
            all.push(Outside { when: Term::FALSE, block, low, high, frees: Some(touch.frees) });
            all.len() - 1
        });
        all[index].when = t.or(all[index].when, when);
    }
    all
}

/// That allocations which are alive together do not overlap, for the pairs that `wanted` accepts by their bounds.
pub(crate) fn disjointness(
    w: &mut Joint,
    sides: [&Behaviour; 2],
    mut wanted: impl FnMut([Term; 4], usize) -> bool,
) -> Vec<Term> {
    let t = w.t;
    let outside = outside(w, sides);
    let locals = sides.iter().flat_map(|side| &side.objects).filter(|object| is_observed(object)).collect_vec();
    let pairs = (outside.len() + locals.len()).pow(2) / 2;
    let mut facts = Vec::new();
    for (a, b) in outside.iter().tuple_combinations().filter(|(a, b)| a.block != b.block) {
        if wanted([a.low, a.high, b.low, b.high], pairs) {
            let alive =
                [(a, b), (b, a)].map(|(one, other)| other.frees.map_or(Term::TRUE, |frees| w.alive(frees, one.block)));
            let ids = t.as_u64(a.block).zip(t.as_u64(b.block));
            let overlap = ids.and_then(|(a, b)| Overlap::of(w.env, [a as u32, b as u32]));
            let merged = overlap.map_or(Term::FALSE, |overlap| overlap.holds(t, (a.low, a.high), (b.low, b.high)));
            let together = t.all([a.when, b.when, alive[0], alive[1], t.ne(a.block, b.block), t.not(merged)]);
            facts.push(t.implies(together, apart(t, (a.low, a.high), (b.low, b.high))));
        }
    }
    for (local, other) in locals.iter().cartesian_product(&outside) {
        let (low, high) = extent(t, local);
        if wanted([low, high, other.low, other.high], pairs) {
            facts.push(t.implies(t.and(local.created, other.when), apart(t, (low, high), (other.low, other.high))));
        }
    }
    for side in sides {
        for birth in side.births.iter().filter(|birth| is_observed(&side.objects[birth.object])) {
            let born = &side.objects[birth.object];
            for &(other, alive) in birth.beside.iter().filter(|other| is_observed(&side.objects[other.0])) {
                let (a, b) = (extent(t, born), extent(t, &side.objects[other]));
                if wanted([a.0, a.1, b.0, b.1], pairs) {
                    facts.push(t.implies(t.all([birth.guard, born.created, alive]), apart(t, a, b)));
                }
            }
        }
    }
    facts
}

/// The facts about allocations that are worth adding because of a model. Empty if it breaks none.
pub(crate) fn broken_disjointness(w: &mut Joint, sides: [&Behaviour; 2], model: &Model) -> Vec<Term> {
    let t = w.t;
    let mut values = Evaluator::new(t, model);
    let facts = disjointness(w, sides, |bounds, pairs| {
        let [low, high, other_low, other_high] = bounds.map(|bound| values.value(bound).to_u64());
        pairs <= FEW_PAIRS || (low < other_high && other_low < high)
    });
    if facts.iter().all(|&fact| values.holds(fact)) { Vec::new() } else { facts }
}

/// The pairs of accesses, one from each list, that overlap in a model.
pub(crate) fn overlapping<'a>(
    values: &mut Evaluator,
    first: &'a [Touch],
    second: &'a [Touch],
) -> Vec<(&'a Touch, &'a Touch)> {
    let mut made = |touches: &'a [Touch]| {
        let mut made = Vec::new();
        for touch in touches {
            if values.holds(touch.guard) {
                let [address, size, provenance] =
                    [touch.address, touch.size, touch.provenance].map(|term| values.value(term).to_u64().unwrap_or(0));
                made.push(((address, size, provenance, touch.writes, touch.alias, touch.frees), touch));
            }
        }
        let distinct = made.into_iter().unique_by(|(key, _)| *key);
        distinct
            .map(|((address, size, ..), touch)| (address, address.saturating_add(size), touch))
            .sorted_by_key(|made| made.0)
            .collect_vec()
    };
    let (first, second) = (made(first), made(second));
    let longest = second.iter().map(|(low, high, _)| high - low).max().unwrap_or(0);
    let mut pairs = Vec::new();
    for &(low, high, touch) in &first {
        let near = second[second.partition_point(|other| other.0 < low.saturating_sub(longest))..].iter();
        let near =
            near.take_while(|other| other.0 < high).filter(|other| low < other.1 && (touch.writes || other.2.writes));
        pairs.extend(near.map(|other| (touch, other.2)));
    }
    pairs
}

/// For some pairs of the source's accesses, when they break a promise in a way that excuses the target.
fn conflicts(w: &mut Joint, excuses: &Excuses, pairs: Vec<(&Touch, &Touch)>) -> Vec<Term> {
    let t = w.t;
    let excuse =
        |(a, b): (&Touch, &Touch)| Some(excuses.at(t, a.at.step.max(b.at.step), w.conflict(Side::Src, a, b)?.holds));
    pairs.into_iter().filter_map(excuse).unique().collect()
}

/// That the source keeps its promises about aliasing where that depends on its choices. A model shows one choice only,
/// so it cannot call for these. The error is an access that has too many others beside it.
pub(crate) fn chosen_promises(w: &mut Joint, src: &Behaviour, excuses: &Excuses) -> Result<Vec<Term>, At> {
    let t = w.t;
    if !w.setup.free_choices || !may_conflict(w.env, &src.touches) {
        return Ok(Vec::new());
    }
    let is_chosen = |touch: &&Touch| {
        let place = [touch.guard, touch.address, touch.size, touch.provenance];
        place.iter().any(|&term| t.marks(term) & mark::CHOSEN != 0)
            && (touch.alias != AliasId::NONE || provenance::is_local(t, touch.provenance) != Term::TRUE)
    };
    let chosen = src.touches.iter().filter(is_chosen).collect_vec();
    if chosen.len() * src.touches.len() > MAX_CHOSEN_PAIRS {
        return Err(chosen[0].at);
    }
    let pairs = chosen.into_iter().cartesian_product(&src.touches).collect();
    Ok(conflicts(w, excuses, pairs).into_iter().map(|conflict| t.not(conflict)).collect())
}

/// That the source keeps its promises about aliasing, for the pairs that are worth adding because of a model.
pub(crate) fn broken_promises(w: &mut Joint, src: &Behaviour, excuses: &Excuses, model: &Model) -> Vec<Term> {
    let t = w.t;
    if !may_conflict(w.env, &src.touches) {
        return Vec::new();
    }
    let mut values = Evaluator::new(t, model);
    let mut broken = conflicts(w, excuses, overlapping(&mut values, &src.touches, &src.touches));
    broken.retain(|&conflict| values.holds(conflict));
    let writes = src.touches.iter().filter(|touch| touch.writes).count();
    if !broken.is_empty() && writes * src.touches.len() <= 20 * FEW_PAIRS {
        broken.extend(conflicts(w, excuses, src.touches.iter().tuple_combinations().collect()));
    }
    broken.into_iter().map(|conflict| t.not(conflict)).collect()
}

/// That the two sides do not reach one byte through different regions, which would hide their writes from each other.
pub(crate) fn mixed_regions(w: &mut Joint, [src, tgt]: [&Behaviour; 2], model: &Model) -> Vec<Term> {
    let t = w.t;
    if !may_conflict(w.env, &[]) {
        return Vec::new();
    }
    let mut values = Evaluator::new(t, model);
    let untagged = |touch: &Touch| Touch { alias: AliasId::NONE, ..*touch };
    let pairs = overlapping(&mut values, &src.touches, &tgt.touches);
    let conflicts = pairs.into_iter().filter_map(|(a, b)| w.conflict(Side::Src, &untagged(a), &untagged(b)));
    conflicts.filter(|conflict| values.holds(conflict.holds)).map(|conflict| t.not(conflict.holds)).collect()
}
