//! When undefined behaviour that the source reaches by a choice of its own excuses the target.
//!
//! Both sides share the environment's answers, which is right only while their events match. A choice that makes the
//! source part from the target at an event could be answered otherwise, or never. What follows it is no excuse.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_semantics::{Behaviour, Event, mark, may_conflict, provenance};
use tv_term::{Term, Terms};

use crate::joint::Joint;

#[derive(Default)]
pub(crate) struct Excuses {
    /// The step of each event at which a choice can make the source part from the target, and when it does.
    partings: Vec<(u32, Term)>,
    /// The first step at which the source has each condition for undefined behaviour that depends on a choice.
    steps: FxHashMap<Term, u32>,
}

impl Excuses {
    pub fn new(w: &mut Joint, src: &Behaviour, tgt: &Behaviour) -> Excuses {
        // A replay grants every excuse, since a callee that always returns would make it a good one.
        if !w.setup.free_choices || w.setup.pins.is_some() {
            return Excuses::default();
        }
        let t = w.t;
        let chosen = src.undefined.iter().filter(|one| is_chosen(t, one.holds));
        let steps: FxHashMap<Term, u32> = chosen.rev().map(|one| (one.holds, one.at.step)).collect();
        let last_promise = src.touches.last().filter(|_| may_conflict(w.env, &src.touches)).map(|touch| touch.at.step);
        let last = steps.values().copied().chain(last_promise).max().unwrap_or(0);
        let earlier = src.events.iter().filter(|event| event.at.step < last);
        let partings = earlier.map(|event| (event.at.step, parts(w, event, tgt)));
        Excuses { partings: partings.filter(|parting| is_chosen(t, parting.1)).collect(), steps }
    }

    /// The runs in which an `instance` of one of the source's conditions for undefined behaviour excuses the target.
    pub fn of(&self, t: &Terms, condition: Term, instance: Term) -> Term {
        self.steps.get(&condition).map_or(instance, |&step| self.at(t, step, instance))
    }

    /// The same, for a source that is undefined at this step where `undefined` holds.
    pub fn at(&self, t: &Terms, step: u32, undefined: Term) -> Term {
        let earlier = self.partings.iter().filter(|parting| parting.0 < step && is_chosen(t, undefined));
        t.and(undefined, t.not(t.any(earlier.map(|parting| parting.1))))
    }
}

fn is_chosen(t: &Terms, term: Term) -> bool {
    t.marks(term) & mark::CHOSEN != 0
}

/// When an event of the source happens and the target has none like it.
fn parts(w: &mut Joint, event: &Event, tgt: &Behaviour) -> Term {
    let t = w.t;
    let mut matches = Vec::new();
    for other in tgt.events.iter().filter(|other| other.operation == event.operation) {
        let same_place = t.and(other.guard, t.eq(other.clock, event.clock));
        if same_place == Term::FALSE {
            continue;
        }
        let operands = event.operands.iter().zip(&other.operands);
        let operands = operands.map(|(ours, theirs)| provenance::difference(t, ours.value, theirs.value, false).any);
        let memory = tv_semantics::compare_views(w, &event.sees, &other.sees, "byte").into_iter();
        let memory =
            memory.map(|byte| byte.shows(t, provenance::difference(t, byte.bytes[0], byte.bytes[1], true).any));
        matches.push(t.and(same_place, t.not(t.any(operands.chain(memory).collect_vec()))));
    }
    t.and(event.guard, t.not(t.any(matches)))
}
