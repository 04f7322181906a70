//! RC11's axioms, with LLVM's changes.
//!
//! - A release sequence is a write and the read-modify-writes that follow it, as in C++20 and the LangRef.
//! - `unordered` and plain reads obey happens-before alone. `unordered` accesses never synchronise.
//! - Operations synchronise, and count as `seq_cst`, only if their scope holds both threads.
//! - A race between a read and a write, one of them plain, makes those bytes of the read undef.
//! - A race between two writes, one of them plain, is undefined.
//! - Each byte of a read has its own source. Overlapping writes share a modification order, so atomics do not tear.
//!
//! The axiom against load buffering is not here: the enumerator builds such cycles only when asked to.

use smallvec::SmallVec;

use crate::action::{Order, Scope};
use crate::graph::{Event, EventId, Graph, INIT, Kind, Set, Source};

/// For each event, the events that are related to it: `relation[b].has(a)` is an edge from `a` to `b`.
type Relation = SmallVec<[Set; 24]>;

fn compose(first: &Relation, second: &Relation) -> Relation {
    second.iter().map(|middle| middle.iter().fold(Set::EMPTY, |set, event| set | first[event])).collect()
}

fn union(a: &Relation, b: &Relation) -> Relation {
    a.iter().zip(b).map(|(a, b)| *a | *b).collect()
}

fn closure(mut relation: Relation) -> Relation {
    for middle in 0..relation.len() {
        let before = relation[middle];
        if !before.is_empty() {
            relation.iter_mut().filter(|set| set.has(middle)).for_each(|set| *set |= before);
        }
    }
    relation
}

fn is_irreflexive(relation: &Relation) -> bool {
    relation.iter().enumerate().all(|(event, before)| !before.has(event))
}

impl Graph {
    fn relation(&self, before: impl Fn(&Event) -> Set) -> Relation {
        self.events.iter().map(before).collect()
    }

    /// The events that happen before `event`, given those that happen before its predecessors.
    pub fn happens_before(&self, event: &Event, distance: Scope) -> Set {
        let direct = event.po | event.joined | self.synchronises_with(event, distance);
        direct.iter().fold(direct | Set::of(INIT), |set, before| set | self[before].hb)
    }

    /// Brings happens-before up to date after a speculative read has got its source.
    pub fn refresh(&mut self, distance: Scope) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for id in 1..self.events.len() {
                let hb = self.happens_before(&self[id], distance);
                changed |= std::mem::replace(&mut self.events[id].hb, hb) != hb;
            }
        }
    }

    /// The releases that `event` acquires.
    pub fn synchronises_with(&self, event: &Event, distance: Scope) -> Set {
        let counts = |event: &Event| event.access.order.is_coherent() && event.access.scope >= distance;
        if !event.access.order.acquires() || !counts(event) {
            return Set::EMPTY;
        }
        let mut sequence = event.rf();
        if event.kind == Kind::Fence {
            event.po.iter().filter(|read| counts(&self[*read])).for_each(|read| sequence |= self[read].rf());
        }
        loop {
            let longer = sequence.iter().fold(sequence, |set, write| set | self[write].rf());
            if std::mem::replace(&mut sequence, longer) == longer {
                break;
            }
        }
        let fences = self.select(|event| event.kind == Kind::Fence);
        let heads = sequence.iter().filter(|write| counts(&self[*write]));
        let candidates = heads.fold(Set::EMPTY, |set, write| set | Set::of(write) | (self[write].po & fences));
        candidates.iter().filter(|head| self[*head].access.order.releases() && counts(&self[*head])).collect()
    }

    /// Modification order and from-reads.
    fn overwrites(&self) -> Relation {
        let mut relation = self.relation(|event| event.mo);
        for read in self.select(|event| event.reads() && event.access.order.is_coherent()).iter() {
            self.missed_by(read).iter().for_each(|write| relation[write] |= Set::of(read));
        }
        relation
    }

    /// RC11's `eco`.
    fn extended_coherence(&self, overwrites: &Relation) -> Relation {
        let rf = self.relation(|event| if event.access.order.is_coherent() { event.rf() } else { Set::EMPTY });
        closure(union(overwrites, &rf))
    }

    /// Coherence and atomicity. A graph that fails has no extension that passes.
    pub fn is_coherent(&self) -> bool {
        let eco = self.extended_coherence(&self.overwrites());
        self.events.iter().enumerate().all(|(id, event)| {
            !eco[id].has(id)
                && !event.hb.has(id)
                && event.hb.iter().all(|before| !eco[before].has(id))
                && (event.access.order.is_coherent() || self.sees_visible_writes(id))
        })
    }

    /// The LangRef's rule for a read that is outside modification order.
    fn sees_visible_writes(&self, read: EventId) -> bool {
        let event = &self[read];
        event.sources.iter().all(|(piece, source)| {
            let Some(source) = *source else { return true };
            let others = self.writes_to(*piece);
            let hidden = (others & event.hb).iter().any(|other| self[other].hb.has(source));
            let torn = (others & event.rf()).iter().any(|other| self[other].mo.has(source));
            !hidden && !torn && !self[source].hb.has(read)
        })
    }

    /// Whether RC11's `psc` is acyclic.
    pub fn is_sequentially_consistent(&self, distance: Scope) -> bool {
        let sc = self.select(|event| event.access.order == Order::SeqCst && event.access.scope >= distance);
        if sc.iter().count() < 2 {
            return true;
        }
        let fences = sc & self.select(|event| event.kind == Kind::Fence);
        let real = self.select(|event| matches!(event.kind, Kind::Read | Kind::Write | Kind::Update | Kind::Fence));
        let same_location = |event: &Event| self.select(|other| other.access.location.overlaps(event.access.location));
        let hb = self.relation(|event| event.hb);
        let only_real = |relation: Relation| -> Relation {
            relation.iter().enumerate().map(|(id, set)| if real.has(id) { *set & real } else { Set::EMPTY }).collect()
        };
        // Forking and joining order events as program order does.
        let po = only_real(closure(self.relation(|event| event.po | event.joined)));
        let po_elsewhere: Relation = po.iter().zip(&self.events).map(|(po, e)| po.without(same_location(e))).collect();
        let overwrites = self.overwrites();

        let through = compose(&compose(&po_elsewhere, &hb), &po_elsewhere);
        let hb_here = self.relation(|event| event.hb & same_location(event));
        let scb = union(&union(&po, &through), &union(&hb_here, &overwrites));
        let ids = || 0..self.events.len();
        let enter: Relation = ids().map(|id| (Set::of(id) & sc) | (hb[id] & fences)).collect();
        let leave: Relation =
            ids().map(|id| (Set::of(id) & sc) | if fences.has(id) { hb[id] } else { Set::EMPTY }).collect();
        let base = compose(&compose(&enter, &scb), &leave);

        let around = union(&hb, &compose(&compose(&hb, &self.extended_coherence(&overwrites)), &hb));
        let between_fences = ids().map(|id| if fences.has(id) { around[id] & fences } else { Set::EMPTY }).collect();
        is_irreflexive(&closure(union(&base, &between_fences)))
    }

    /// Whether a source is a store that another write does not happen before. The LangRef lets a plain read of it be
    /// undef, where C++ takes the later one.
    pub fn has_rival_writes(&self, sources: &[Source]) -> bool {
        sources.iter().any(|(piece, source)| {
            source.is_some_and(|write| {
                let others = self.writes_to(*piece).without(self[write].hb | Set::of(write));
                self[write].kind == Kind::Write && !others.is_empty()
            })
        })
    }

    /// The writes that race with an access.
    pub fn racing_writes(&self, id: EventId) -> Set {
        let event = &self[id];
        let races =
            |write: &EventId| *write != id && !self[*write].hb.has(id) && (event.is_plain() || self[*write].is_plain());
        self.writes_to(event.access.location).without(event.hb).iter().filter(races).collect()
    }

    /// Two events that make the execution undefined: racing writes, or an access and a free that it does not precede.
    pub fn fatal_race(&self) -> Option<(EventId, EventId)> {
        self.events.iter().enumerate().skip(1).find_map(|(id, event)| {
            let rivals = match event.kind {
                Kind::Write | Kind::Update => self.racing_writes(id),
                Kind::Free => self
                    .select(|other| {
                        (other.reads() || other.writes()) && other.access.location.overlaps(event.access.location)
                    })
                    .without(event.hb),
                _ => Set::EMPTY,
            };
            rivals.iter().next().map(|rival| (id, rival))
        })
    }
}
