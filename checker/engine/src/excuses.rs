//! When undefined behaviour that the source reaches by a choice of its own excuses the target.
//!
//! Both sides share the environment's answers, which is right only while their events match. A choice that makes the
//! source part from the target at an event could be answered otherwise, or never. What follows it is no excuse.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::{Behaviour, Event, World, mark, provenance};
use tv_term::Term;

/// For each condition of the source's undefined behaviour, the runs in which it excuses nothing, if there are any.
pub(crate) fn forfeited(w: &mut World, src: &Behaviour, tgt: &Behaviour) -> FxHashMap<Term, Term> {
    let t = w.t;
    let is_chosen = |term: Term| t.marks(term) & mark::SOURCE != 0;
    // A replay grants every excuse, since a callee that always returns would make it a good one.
    let applies = w.setup.free_choices && w.setup.pins.is_none();
    let chosen = src.undefined.iter().filter(|one| applies && is_chosen(one.holds)).collect_vec();
    let last = chosen.iter().map(|one| one.at.step).max().unwrap_or(0);
    let earlier = src.events.iter().filter(|event| event.at.step < last);
    let partings =
        earlier.map(|event| (event.at.step, parts(w, event, tgt))).filter(|one| is_chosen(one.1)).collect_vec();
    let mut forfeited = FxHashMap::default();
    for one in chosen {
        let parted = t.any(partings.iter().filter(|parting| parting.0 < one.at.step).map(|parting| parting.1));
        // Of two places with one condition, the first counts.
        forfeited.entry(one.holds).or_insert(parted);
    }
    forfeited
}

/// When an event of the source happens and the target has none like it.
fn parts(w: &mut World, event: &Event, tgt: &Behaviour) -> Term {
    let t = w.t;
    let mut matches = Vec::new();
    for other in tgt.events.iter().filter(|other| other.shape == event.shape) {
        let same_place = t.and(other.guard, t.eq(other.clock, event.clock));
        if same_place == Term::FALSE {
            continue;
        }
        let operands = event.operands.iter().zip(&other.operands);
        let operands = operands.map(|(ours, theirs)| provenance::difference(t, ours.value, theirs.value, false).any);
        let memory = w.compare_views(&event.sees, &other.sees, "byte").into_iter().map(|byte| {
            t.and(byte.seen, t.or(byte.missing, provenance::difference(t, byte.bytes[0], byte.bytes[1], true).any))
        });
        matches.push(t.and(same_place, t.not(t.any(operands.chain(memory).collect_vec()))));
    }
    t.and(event.guard, t.not(t.any(matches)))
}
