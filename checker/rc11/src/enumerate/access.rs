//! Adds reads and writes to an execution, in every way that is coherent.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::{Enumerator, Mode, State, Status};
use crate::action::{Access, Action, Byte, Order, Value};
use crate::graph::{Event, EventId, Kind, Set, Source};

const MAX_OPEN_GUESSES: usize = 2;

impl Enumerator<'_, '_> {
    pub(super) fn read(&mut self, mut state: State, strand: usize, access: Access, pending: &mut Vec<State>) {
        let event = self.event(&state, strand, Kind::Read, access);
        let is_update = matches!(self.forest[state.strands[strand].at].step.action, Action::Update(_));
        if !self.is_allowed(&state, &event, is_update) {
            return self.abandon_program();
        }
        let graph = &state.graph;
        let since = state.strands[strand].put_off;
        let racy = self.races.get(&state.strands[strand].at).map_or(&[][..], Vec::as_slice);
        let mut options: SmallVec<[SmallVec<[Source; 4]>; 1]> = SmallVec::new();
        for piece in graph.pieces(access.location, racy) {
            let writes = graph.writes_to(piece);
            let races = writes.without(event.hb).iter().any(|write| event.is_plain() || graph[write].is_plain());
            let mut sources: SmallVec<[Source; 4]> = match access.order {
                _ if races => SmallVec::new(),
                Order::Plain => smallvec![(piece, Some(graph.latest(writes)))],
                _ => {
                    let hidden = (writes & event.hb).iter().fold(Set::EMPTY, |set, write| set | graph[write].hb);
                    writes.without(hidden).iter().map(|write| (piece, Some(write))).collect()
                }
            };
            if races || racy.iter().any(|bytes| bytes.covers(piece)) {
                sources.push((piece, None));
            }
            options.push(sources);
        }
        let choices: Vec<SmallVec<[Source; 1]>> = match &options[..] {
            [only] => only.iter().map(|source| smallvec![*source]).collect(),
            _ => options.into_iter().multi_cartesian_product().map(SmallVec::from_vec).collect(),
        };
        let mut reads = Vec::new();
        for sources in choices {
            let is_new = |since| sources.iter().any(|(_, write)| write.is_none_or(|write| write >= since));
            if since.is_none_or(is_new) {
                let bytes =
                    sources.iter().flat_map(|&(piece, write)| (piece.start..piece.end).map(move |at| (at, write)));
                let read =
                    bytes.map(|(at, write)| write.map_or(Byte::Undef, |w| graph.byte(w, at, self.program.initial)));
                let is_open = event.is_plain() && self.mode != Mode::Strict && graph.has_rival_writes(&sources);
                let read = read.map(|byte| if is_open { Byte::Undef } else { byte });
                reads.push(Event { read: read.collect(), sources, ..event.clone() });
            }
        }
        let others_run = |(index, other): (usize, &super::Strand)| index != strand && other.status == Status::Running;
        if access.order != Order::Plain && state.strands.iter().enumerate().any(others_run) {
            reads.into_iter().for_each(|read| self.complete_read(state.clone(), read, pending));
            state.strands[strand].put_off = Some(state.graph.events.len());
            pending.push(state);
        } else {
            let states = itertools::repeat_n(state, reads.len());
            states.zip(reads).for_each(|(state, read)| self.complete_read(state, read, pending));
        }
    }

    /// Lets a read that was put off guess its value.
    pub(super) fn speculate(&mut self, state: &State, pending: &mut Vec<State>) {
        for (index, strand) in state.strands.iter().enumerate().filter(|(_, strand)| strand.put_off.is_some()) {
            let (Action::Read(access) | Action::Update(access)) = self.forest[strand.at].step.action else { continue };
            let others_wait = state.strands.iter().filter(|other| other.status == Status::Running).count() > 1;
            let open = state.graph.select(|read| read.is_speculative() && read.access.location == access.location);
            if !others_wait || (open & strand.events).iter().count() >= MAX_OPEN_GUESSES {
                continue;
            }
            let guesses = self.guesses.iter().filter(|(writer, at, _)| *writer != index && *at == access.location);
            for read in guesses.map(|(_, _, value)| value.clone()).unique().collect_vec() {
                let event = Event { read, ..self.event(state, index, Kind::Read, access) };
                self.complete_read(state.clone(), event, pending);
            }
        }
    }

    /// Adds a read whose value is chosen, with its write if it has one.
    fn complete_read(&mut self, mut state: State, mut event: Event, pending: &mut Vec<State>) {
        let at = state.strands[event.strand].at;
        let mut next = self.forest.answer(at, &event.read);
        self.found.visited.push(next);
        if let Action::Update(_) = self.forest[at].step.action {
            match &self.forest[next].step.action {
                Action::Write(access, value) => {
                    (event.kind, event.access, event.written) = (Kind::Update, *access, value.clone());
                    next = self.forest.next(next);
                }
                Action::Abandon(order) => (event.access.order, next) = (*order, self.forest.next(next)),
                _ => {}
            }
        }
        event.hb = state.graph.happens_before(&event, self.program.distance);
        let (writes, is_plain) = (event.writes(), event.is_plain());
        let id = Self::add(&mut state, event, next);
        if writes {
            self.place(state, id, pending);
        } else if is_plain || state.graph.is_coherent() {
            pending.push(state);
        }
    }

    pub(super) fn write(
        &mut self,
        mut state: State,
        strand: usize,
        access: Access,
        written: Value,
        pending: &mut Vec<State>,
    ) {
        let event = Event { written, ..self.event(&state, strand, Kind::Write, access) };
        if !self.is_allowed(&state, &event, true) {
            return self.abandon_program();
        }
        let next = self.forest.next(state.strands[strand].at);
        let id = Self::add(&mut state, event, next);
        self.place(state, id, pending);
    }

    /// Puts a new write at each place in modification order.
    fn place(&mut self, state: State, id: EventId, pending: &mut Vec<State>) {
        let (graph, write) = (&state.graph, &state.graph[id]);
        if self.mode == Mode::LoadBuffering && !write.is_plain() {
            self.written.insert((write.strand, write.access.location, write.written.clone()));
        }
        let with_earlier = |writes: Set| writes.iter().fold(writes, |set, write| set | graph[write].mo);
        let others = graph.writes_to(write.access.location).without(Set::of(id));
        let earlier = with_earlier((others & write.hb) | write.rf());
        let free = others.without(earlier);
        // An update follows its source at once. A race with a plain write is undefined in any order.
        let places: SmallVec<[Set; 4]> = if write.is_plain() || write.sources.iter().any(|(_, source)| source.is_none())
        {
            smallvec![with_earlier(others)]
        } else if !write.sources.is_empty() {
            smallvec![earlier]
        } else if free.iter().all(|other| graph[other].access.location == write.access.location) {
            free.iter().map(|other| earlier | with_earlier(Set::of(other))).chain([earlier]).collect()
        } else {
            free.subsets()
                .filter(|set| with_earlier(*set) & free == *set)
                .map(|set| earlier | with_earlier(set))
                .collect()
        };
        let is_forced = free.is_empty() && write.kind == Kind::Write;
        for (mut state, before) in itertools::repeat_n(state, places.len()).zip(places) {
            let later = others.without(before);
            for (other, event) in state.graph.events.iter_mut().enumerate() {
                if other == id {
                    event.mo = before;
                } else if later.has(other) || !(event.mo & later).is_empty() {
                    event.mo |= before | Set::of(id);
                }
            }
            if is_forced || state.graph.is_coherent() {
                self.supply(state, id, pending);
            }
        }
    }

    /// Lets a new write be the source of any of the reads that guessed its value.
    fn supply(&self, state: State, id: EventId, pending: &mut Vec<State>) {
        if self.mode == Mode::LoadBuffering {
            let write = &state.graph[id];
            let location = write.access.location;
            let wants =
                |read: &Event| read.is_speculative() && read.access.location == location && read.read == write.written;
            for reads in state.graph.select(wants).without(Set::of(id)).subsets().filter(|reads| !reads.is_empty()) {
                let mut state = state.clone();
                reads.iter().for_each(|read| state.graph.events[read].sources.push((location, Some(id))));
                state.graph.refresh(self.program.distance);
                if state.graph.is_coherent() {
                    pending.push(state);
                }
            }
        }
        pending.push(state);
    }

    /// A callee keeps to its declaration, and the context touches only those locals that it has been given.
    fn is_allowed(&self, state: &State, event: &Event, writes: bool) -> bool {
        let strand = &state.strands[event.strand];
        let location = event.access.location;
        if let Some(Action::Call(call)) = strand.callee.map(|(_, call)| &self.forest[call].step.action) {
            let keeps_to_memory =
                (!event.reads() || call.reads.covers(location)) && (!writes || call.writes.covers(location));
            if !keeps_to_memory || (event.access.order > Order::Monotonic && !call.synchronises) {
                return false;
            }
            if call.reads.is_given(location) || call.writes.is_given(location) {
                return true;
            }
        }
        let graph = &state.graph;
        let is_shared_by = |events: Set| {
            events.iter().any(|id| graph[id].kind == Kind::Share && graph[id].access.location.covers(location))
        };
        // A relaxed store can pass a pointer on without ordering anything. The caller could store it in place of a flag.
        let passes_pointer = |write: &Event| {
            let is_callers = write.node.map(|node| self.forest[node].root) != self.program.function;
            is_shared_by(write.po) && (is_callers || (self.program.points_to)(&write.written, location))
        };
        Some(self.forest[strand.at].root) == self.program.function
            || !(self.program.is_local)(location)
            || is_shared_by(event.hb)
            || event.po.iter().flat_map(|read| graph[read].rf().iter()).any(|write| passes_pointer(&graph[write]))
    }
}
