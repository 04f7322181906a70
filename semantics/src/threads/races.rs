//! Which steps of a serial run are logically parallel, and which of those do not commute.
//!
//! A run without races has the same result under every schedule (Feng and Leiserson, "Efficient Detection of
//! Determinacy Races in Cilk Programs", 1997). Footprints are overstated, which may lose a proof.

use itertools::Itertools;
use tv_parser::ir::Function;
use tv_term::Term;

use crate::annotations::effects::{Arg, May};
use crate::behaviour::{Behaviour, ObjectKind};
use crate::conflict::conflict;
use crate::event::EventKind;
use crate::step::At;
use crate::strands::{CallRecord, Strands};
use crate::world::nodes::overlap;
use crate::world::touch::Touch;
use crate::world::{World, provenance};

/// One of the two sides of a race.
#[derive(Clone, Copy)]
pub struct Party {
    pub at: At,
    pub writes: bool,
    /// The bytes, unless it is a call or an operation that synchronises.
    pub touch: Option<Touch>,
}

pub struct Race {
    pub holds: Term,
    pub parties: [Party; 2],
}

/// A step that may touch memory.
enum Actor<'a> {
    Access(&'a Touch),
    Call(&'a CallRecord),
    /// An acquire or a release, through which another thread's accesses may come to be ordered with the strand.
    Ordering(Term, At),
    /// The life of the allocation with this provenance begins or ends.
    Life(Term, At, Term),
    /// The function returns or unwinds, after which its caller may do anything.
    Return(Term, At),
}

impl Strands {
    /// Whether two steps are logically parallel, given that both are executed.
    pub fn parallel(&self, t: &tv_term::Terms, a: u32, b: u32) -> Term {
        let (first, second) = (a.min(b), a.max(b));
        let ancestors = |step| {
            let parent = |strand: &usize| Some(self.detaches[strand.checked_sub(1)?].strand);
            std::iter::successors(Some(self.strand_at(step)), parent).collect_vec()
        };
        let around_second = ancestors(second);
        let unjoined =
            ancestors(first).into_iter().take_while(|strand| !around_second.contains(strand)).map(|strand| {
                let detach = &self.detaches[strand - 1];
                let joins = self.syncs.iter().filter(|sync| {
                    (sync.strand, sync.region) == (detach.strand, detach.region)
                        && detach.step < sync.step
                        && sync.step < second
                });
                t.not(t.any(joins.map(|sync| sync.guard)))
            });
        t.any(unjoined)
    }

    /// Whether a step is in a detached task.
    pub fn is_detached(&self, step: u32) -> bool {
        self.strand_at(step) != 0
    }
}

/// Finds the races between the strands of a run.
pub struct Races<'a, 't> {
    pub w: &'a mut World<'t>,
}

impl Races<'_, '_> {
    /// The pairs of parallel steps that may not commute. Two events on memory that nothing else touches do not race:
    /// the environment answers them in any order. `twin` is the run that it is compared with.
    pub fn find(&mut self, function: &Function, run: &Behaviour, twin: &Behaviour) -> Vec<Race> {
        let t = self.w.t;
        let plain = [run, twin].into_iter().flat_map(|run| {
            let fork = run.strands.detaches.first().map_or(0, |detach| detach.step);
            let later = run.touches.iter().filter(move |touch| touch.at.step > fork);
            later.map(move |touch| (t.and(touch.guard, t.not(is_event_in(t, run, touch.at))), touch))
        });
        let plain = plain.filter(|(happens, _)| *happens != Term::FALSE).collect_vec();
        let orders = run.events.iter().filter_map(|event| match &event.kind {
            EventKind::Atomic(atomic) if atomic.ordering != tv_parser::ir::Ordering::Monotonic => {
                Some(Actor::Ordering(event.guard, event.at))
            }
            _ => None,
        });
        let actors = run
            .touches
            .iter()
            .map(Actor::Access)
            .chain(run.strands.calls.iter().map(Actor::Call))
            .chain(orders)
            .chain(run.strands.lives.iter().map(|&(guard, at, pointer)| Actor::Life(guard, at, pointer)))
            .chain(
                run.returns
                    .iter()
                    .chain(&run.unwinds)
                    .flat_map(|exit| &exit.places)
                    .map(|&(guard, at)| Actor::Return(guard, at)),
            )
            .collect_vec();
        let is_event = |at: At| is_event_in(t, run, at);
        let mut races = Vec::new();
        for (a, b) in actors.iter().tuple_combinations() {
            let ((guard_a, mut party_a), (guard_b, mut party_b)) = (a.party(), b.party());
            if self.w.tick() {
                break;
            }
            let parallel = t.all([guard_a, guard_b, run.strands.parallel(t, party_a.at.step, party_b.at.step)]);
            if parallel == Term::FALSE {
                continue;
            }
            let mut excused = t.and(is_event(party_a.at), is_event(party_b.at));
            // An access that is no event, of either run, would rely on the order in which the two were run.
            for touch in
                [party_a.touch, party_b.touch].into_iter().flatten().filter(|_| excused != Term::FALSE).collect_vec()
            {
                let relies = plain.iter().map(|(happens, other)| t.and(*happens, self.overlap_of(&touch, other)));
                excused = t.and(excused, t.not(t.any(relies)));
            }
            let same_block = |a, b| t.eq(provenance::block(t, a), provenance::block(t, b));
            if [a, b].iter().any(|actor| matches!(actor, Actor::Life(..) | Actor::Return(..))) {
                // More is at stake for a load than its result.
                (party_a.writes, party_b.writes) = (true, true);
            }
            let conflict = match (a, b) {
                (Actor::Return(..), _) | (_, Actor::Return(..)) => Term::TRUE,
                (&Actor::Life(.., pointer), other) | (other, &Actor::Life(.., pointer)) => match other {
                    Actor::Access(touch) => same_block(pointer, touch.provenance),
                    Actor::Call(call) => self.reaches(run, call, pointer, true),
                    &Actor::Life(.., other) => same_block(pointer, other),
                    _ => is_reachable(self.w, run, pointer),
                },
                (Actor::Access(a), Actor::Access(b)) if a.writes || b.writes => {
                    let promised = conflict(self.w, function, a, b).map_or(Term::FALSE, |conflict| conflict.holds);
                    t.and(self.overlap_of(a, b), t.not(promised))
                }
                (Actor::Access(_), Actor::Access(_)) | (Actor::Ordering(..), Actor::Ordering(..)) => Term::FALSE,
                (Actor::Access(touch), Actor::Call(call)) | (Actor::Call(call), Actor::Access(touch)) => {
                    self.reaches(run, call, touch.provenance, touch.writes)
                }
                (Actor::Access(touch), _) | (_, Actor::Access(touch)) => is_reachable(self.w, run, touch.provenance),
                (Actor::Call(a), Actor::Call(b)) => t.or(self.disturbs(run, a, b), self.disturbs(run, b, a)),
                _ => Term::TRUE,
            };
            let holds = t.all([parallel, conflict, t.not(excused)]);
            races.extend((holds != Term::FALSE).then_some(Race { holds, parties: [party_a, party_b] }));
        }
        races
    }

    /// Whether two accesses have a byte in common.
    pub fn overlap_of(&self, a: &Touch, b: &Touch) -> Term {
        let t = self.w.t;
        let near = overlap(t, (a.address, a.size), (b.address, b.size));
        let is_named = |touch: &Touch| {
            let named = t.or(provenance::is_local(t, touch.provenance), provenance::is_global(t, touch.provenance));
            t.and(named, t.bool(!touch.volatile))
        };
        let is_local = |touch: &Touch| provenance::is_local(t, touch.provenance);
        let apart = t.any([t.and(is_named(a), is_named(b)), is_local(a), is_local(b)]);
        t.and(near, t.implies(apart, t.eq(provenance::block(t, a.provenance), provenance::block(t, b.provenance))))
    }

    /// Whether a call may write the allocation behind a pointer, or read it if `is_written`.
    fn reaches(&self, run: &Behaviour, call: &CallRecord, pointer: Term, is_written: bool) -> Term {
        let t = self.w.t;
        let (other, through) = match is_written {
            true => (May::READ_OTHER | May::WRITE_OTHER, Arg::READ | Arg::WRITE),
            false => (May::WRITE_OTHER, Arg::WRITE),
        };
        let given = call.passed.iter().filter(|(_, allowed)| allowed.intersects(through));
        let same = given.map(|(given, _)| t.eq(provenance::block(t, given.provenance), provenance::block(t, pointer)));
        let is_named = t.or(provenance::is_local(t, pointer), provenance::is_global(t, pointer));
        let errno = t.and(t.bool(call.effects.allows(May::WRITE_ERRNO)), t.not(is_named));
        t.any(same.chain([errno, t.and(t.bool(call.effects.allows(other)), is_reachable(self.w, run, pointer))]))
    }

    /// Whether `writer` may write what `other` touches.
    fn disturbs(&self, run: &Behaviour, writer: &CallRecord, other: &CallRecord) -> Term {
        let t = self.w.t;
        let meets = |writes: May, touches: May| writer.effects.allows(writes) && other.effects.allows(touches);
        let unseen = meets(May::WRITE_OTHER | May::WRITE_ERRNO, May::READ_OTHER | May::WRITE_OTHER | May::WRITE_ERRNO)
            || meets(May::WRITE_HIDDEN, May::READ_HIDDEN | May::WRITE_HIDDEN);
        let given = other.passed.iter().filter(|(_, allowed)| allowed.intersects(Arg::READ | Arg::WRITE));
        t.any(
            given
                .map(|(pointer, allowed)| self.reaches(run, writer, pointer.provenance, allowed.intersects(Arg::WRITE)))
                .chain([t.bool(unseen)]),
        )
    }
}

fn is_event_in(t: &tv_term::Terms, run: &Behaviour, at: At) -> Term {
    t.any(run.events.iter().filter(|event| event.at.step == at.step).map(|event| event.guard))
}

/// Whether the environment gets a pointer to the allocation at any time.
fn is_reachable(w: &World, run: &Behaviour, pointer: Term) -> Term {
    let t = w.t;
    let private = run.objects.iter().filter(|object| !object.shared).map(|object| match object.kind {
        ObjectKind::Stack | ObjectKind::Heap => {
            t.eq(provenance::block(t, pointer), t.int(provenance::BLOCK_BITS, object.id.0.into()))
        }
        ObjectKind::Parameter { apart: true, .. } => {
            t.eq(provenance::tag(t, pointer), provenance::tag(t, object.pointer.provenance))
        }
        _ => Term::FALSE,
    });
    t.not(t.any(private))
}

impl Actor<'_> {
    fn party(&self) -> (Term, Party) {
        match *self {
            Actor::Access(touch) => (touch.guard, Party { at: touch.at, writes: touch.writes, touch: Some(*touch) }),
            Actor::Call(&CallRecord { guard, at, .. })
            | Actor::Ordering(guard, at)
            | Actor::Life(guard, at, _)
            | Actor::Return(guard, at) => (guard, Party { at, writes: true, touch: None }),
        }
    }
}
