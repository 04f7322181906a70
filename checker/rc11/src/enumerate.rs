//! Enumerates the consistent executions of a program.
//!
//! Events are added in an order that extends program order and reads-from, so that each process can be run. A read
//! takes a write that is in the graph, or is put off until another is added. Two things look ahead, and are learnt by
//! enumerating again until nothing is new:
//!
//! - A read that was seen to race with a later write may return undef at once. It may also keep the value that it
//!   had, since that refines undef.
//! - With load buffering, when every thread waits, a read may guess a value that some execution writes. A later
//!   write must then supply it. Values that only a cycle could create are not guessed, and a strand has at most
//!   two open guesses about one location, or else a retry loop could guess for ever.

mod access;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::action::{Access, Action, Call, End, Location, Order, Value};
use crate::graph::{Event, EventId, Graph, Kind, Set};
use crate::outcome::{Behaviours, Execution, Fault, Observer, Outcome};
use crate::program::{Forest, NodeId, Program};

/// The steps after which an enumeration gives up.
pub(crate) const FUEL: usize = 400_000;
/// How often guesses may feed on the values that other guesses led to.
const GUESS_ROUNDS: usize = 3;

/// Which way to err where the model is in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Only executions that RC11 surely has.
    Strict,
    /// Also undefined behaviour that follows from a race which it then prevents.
    Generous,
    /// As `Generous`, with cycles of program order and reads-from.
    LoadBuffering,
}

/// Stops at the first undefined execution unless the mode is `Strict`.
pub(crate) fn enumerate(forest: &mut Forest, program: &Program, mode: Mode) -> Behaviours {
    let fuel = forest.fuel.map_or(FUEL, |fuel| fuel.min(FUEL));
    let mut enumerator = Enumerator {
        forest,
        program,
        mode,
        found: Behaviours::default(),
        outcomes: FxHashSet::default(),
        races: FxHashMap::default(),
        written: FxHashSet::default(),
        guesses: Vec::new(),
        learnt: true,
        fuel,
    };
    let mut round = 0;
    while std::mem::take(&mut enumerator.learnt) && !enumerator.is_done() {
        enumerator.explore(State::new(program));
        if round < GUESS_ROUNDS && enumerator.written.len() > enumerator.guesses.len() {
            enumerator.guesses = enumerator.written.iter().cloned().collect();
            enumerator.learnt = true;
        }
        round += 1;
    }
    enumerator.found
}

struct Enumerator<'a, 'p> {
    forest: &'a mut Forest<'p>,
    program: &'a Program<'a>,
    mode: Mode,
    found: Behaviours,
    outcomes: FxHashSet<Outcome>,
    /// For each read, the bytes on which it has raced with a later write.
    races: FxHashMap<NodeId, Vec<Location>>,
    /// With load buffering, every atomic write so far with its strand, and those that this round may guess.
    written: FxHashSet<(usize, Location, Value)>,
    guesses: Vec<(usize, Location, Value)>,
    learnt: bool,
    fuel: usize,
}

#[derive(Clone)]
struct State {
    graph: Graph,
    /// The program's threads, then the forked children.
    strands: Vec<Strand>,
    observed: Vec<(Observer, Value)>,
    fault: Option<Fault>,
}

#[derive(Clone)]
struct Strand {
    status: Status,
    /// The next step, and the part of the thread that it is in.
    at: NodeId,
    part: usize,
    /// Inside one of the program's callees: which, and the call.
    callee: Option<(usize, NodeId)>,
    /// The parent and the sync region of a forked child.
    parent: Option<(usize, u32)>,
    events: Set,
    /// Events of other strands that precede the next one.
    joined: Set,
    /// The next step is a read that must take a write from this event on.
    put_off: Option<EventId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unborn,
    Running,
    Done,
    /// It has reached an end from which it does not go on.
    Stuck,
}

impl Strand {
    fn new(at: NodeId, status: Status) -> Strand {
        let (events, joined) = (Set::EMPTY, Set::EMPTY);
        Strand { status, at, part: 0, callee: None, parent: None, events, joined, put_off: None }
    }
}

impl State {
    fn new(program: &Program) -> State {
        let strands = program.threads.iter().map(|thread| {
            Strand::new(thread.parts[0], if thread.start.is_some() { Status::Unborn } else { Status::Running })
        });
        State { graph: Graph::new(), strands: strands.collect(), observed: Vec::new(), fault: None }
    }
}

impl Enumerator<'_, '_> {
    fn is_done(&self) -> bool {
        self.fuel == 0 || (self.mode != Mode::Strict && (self.found.undefined.is_some() || self.found.incomplete))
    }

    fn explore(&mut self, state: State) {
        let mut pending = vec![state];
        while let Some(state) = pending.pop() {
            if self.is_done() {
                return;
            }
            self.fuel -= 1;
            self.forest.steps += 1;
            if self.fuel == 0 || state.graph.events.len() == Set::CAPACITY {
                self.found.incomplete = true;
                continue;
            }
            match self.schedule(&state) {
                Some(strand) => self.step(state, strand, &mut pending),
                None if state.strands.iter().all(|strand| strand.put_off.is_none()) => self.finish(state),
                None => self.speculate(&state, &mut pending),
            }
        }
    }

    /// Any fixed choice finds every execution. Reads go late so that few are put off, and a strand that has guessed
    /// goes last so that it learns what it acquires before it uses that.
    fn schedule(&self, state: &State) -> Option<usize> {
        let guessed = match self.mode {
            Mode::LoadBuffering => state.graph.select(Event::is_speculative),
            _ => Set::EMPTY,
        };
        let ranks = state.strands.iter().enumerate().filter_map(|(index, strand)| {
            if strand.status != Status::Running {
                return None;
            }
            let reads = match &self.forest[strand.at].step.action {
                Action::Read(access) | Action::Update(access) => {
                    let is_new = |since| state.graph.writes_to(access.location).iter().any(|write| write >= since);
                    strand.put_off.is_none_or(is_new).then_some(true)?
                }
                Action::Sync(_) | Action::Call(_) => {
                    let is_over = |other: &usize| matches!(state.strands[*other].status, Status::Done | Status::Unborn);
                    self.awaited(state, index).iter().all(is_over).then_some(false)?
                }
                _ => false,
            };
            Some((!(strand.events & guessed).is_empty(), reads, index))
        });
        ranks.min().map(|(_, _, index)| index)
    }

    /// The strands that must end before this one takes its next step.
    fn awaited(&self, state: &State, strand: usize) -> SmallVec<[usize; 4]> {
        match &self.forest[state.strands[strand].at].step.action {
            Action::Sync(region) => (0..state.strands.len())
                .filter(|child| state.strands[*child].parent == Some((strand, *region)))
                .collect(),
            Action::Call(call) => {
                let nth = self.calls_so_far(state, call);
                let joins =
                    |thread: &usize| self.program.threads[*thread].join.as_ref().is_some_and(|at| at.is(call, nth));
                (0..self.program.threads.len()).filter(joins).collect()
            }
            _ => SmallVec::new(),
        }
    }

    fn calls_so_far(&self, state: &State, call: &Call) -> u32 {
        let actions =
            state.graph.events.iter().filter_map(|event| event.node).map(|node| &self.forest[node].step.action);
        actions.filter(|action| matches!(action, Action::Call(earlier) if earlier.callee == call.callee)).count() as u32
    }

    /// An event that would be the strand's next.
    fn event(&self, state: &State, strand: usize, kind: Kind, access: Access) -> Event {
        let Strand { at, events, joined, .. } = state.strands[strand];
        let mut event = Event { strand, node: Some(at), po: events, joined, ..Event::new(kind, access) };
        event.hb = state.graph.happens_before(&event, self.program.distance);
        event
    }

    fn add(state: &mut State, event: Event, next: NodeId) -> EventId {
        let id = state.graph.events.len();
        let strand = &mut state.strands[event.strand];
        strand.events |= Set::of(id);
        (strand.at, strand.joined, strand.put_off) = (next, Set::EMPTY, None);
        state.graph.events.push(event);
        id
    }

    fn mark(&self, state: &mut State, strand: usize, next: NodeId) -> EventId {
        for other in self.awaited(state, strand) {
            let events = state.strands[other].events;
            state.strands[strand].joined |= events;
        }
        let event = self.event(state, strand, Kind::Mark, Access::new(Location::NOWHERE, Order::Plain));
        Self::add(state, event, next)
    }

    fn step(&mut self, mut state: State, strand: usize, pending: &mut Vec<State>) {
        let at = state.strands[strand].at;
        let simple = |this: &Self, state: &mut State, kind, access| {
            let event = this.event(state, strand, kind, access);
            Self::add(state, event, this.forest.next(at));
        };
        match self.forest[at].step.action.clone() {
            Action::Read(access) | Action::Update(access) => return self.read(state, strand, access, pending),
            Action::Write(access, value) => return self.write(state, strand, access, value, pending),
            Action::Fence(order, scope) => {
                simple(self, &mut state, Kind::Fence, Access { location: Location::NOWHERE, order, scope });
            }
            Action::Share(location) => simple(self, &mut state, Kind::Share, Access::new(location, Order::Plain)),
            Action::Free(location) => simple(self, &mut state, Kind::Free, Access::new(location, Order::Plain)),
            Action::Choose => {
                let mut other = state.clone();
                other.strands[strand].at = self.forest.answer(at, &Value::flag(true));
                pending.push(other);
                state.strands[strand].at = self.forest.answer(at, &Value::flag(false));
            }
            Action::Fork(region) => {
                let [next, child] = [false, true].map(|is_child| self.forest.answer(at, &Value::flag(is_child)));
                let joined = Set::of(self.mark(&mut state, strand, next));
                state.strands.push(Strand {
                    parent: Some((strand, region)),
                    joined,
                    ..Strand::new(child, Status::Running)
                });
            }
            Action::Sync(_) => drop(self.mark(&mut state, strand, self.forest.next(at))),
            Action::Call(call) => self.call(&mut state, strand, &call),
            Action::End(End::Return(value)) => self.leave(&mut state, strand, value),
            Action::End(End::Exit) => {
                self.mark(&mut state, strand, at);
                state.strands[strand].status = Status::Done;
            }
            Action::End(end @ (End::Undefined(_) | End::Repeats(_))) => {
                let event = self.mark(&mut state, strand, at);
                state.strands[strand].status = Status::Stuck;
                if matches!(end, End::Undefined(_)) {
                    state.fault.get_or_insert(Fault::Step(event));
                }
            }
            Action::End(End::Unknown) | Action::Abandon(_) => return self.found.incomplete = true,
        }
        pending.push(state);
    }

    fn call(&mut self, state: &mut State, strand: usize, call: &Rc<Call>) {
        let at = state.strands[strand].at;
        let nth = self.calls_so_far(state, call);
        let mut synchronises = !self.awaited(state, strand).is_empty();
        let event = self.mark(state, strand, self.forest.next(at));
        state.observed.extend(call.args.clone().map(|args| (Observer::Call(call.callee.clone()), args)));
        for (thread, born) in self.program.threads.iter().zip(&mut state.strands) {
            if born.status == Status::Unborn && thread.start.as_ref().is_some_and(|start| start.is(call, nth)) {
                (born.status, born.joined) = (Status::Running, Set::of(event));
                synchronises = true;
            }
        }
        if synchronises && !call.synchronises {
            self.abandon_program();
        }
        if let Some(index) = self.program.callees.iter().position(|(site, _)| site.is(call, nth)) {
            state.strands[strand].callee = Some((index, at));
            state.strands[strand].at = self.program.callees[index].1;
        }
    }

    /// The context does something that it is not allowed to.
    fn abandon_program(&mut self) {
        self.found = Behaviours { incomplete: true, ..Behaviours::default() };
        self.fuel = 0;
    }

    fn leave(&self, state: &mut State, index: usize, value: Value) {
        if let Some((callee, call)) = state.strands[index].callee.take() {
            // A call that is no event shows only in what it writes.
            let is_event = matches!(&self.forest[call].step.action, Action::Call(call) if call.args.is_some());
            state.observed.extend(is_event.then_some((Observer::Callee(callee), value)));
            state.strands[index].at = self.forest.next(call);
            return;
        }
        let Strand { at, part, .. } = state.strands[index];
        state.observed.push((Observer::Part { thread: index, part }, value));
        let next = self.program.threads.get(index).and_then(|thread| thread.parts.get(part + 1));
        if next.is_none() || Some(self.forest[at].root) == self.program.function {
            self.mark(state, index, at);
        }
        let strand = &mut state.strands[index];
        match next {
            Some(next) => (strand.at, strand.part) = (*next, part + 1),
            None => strand.status = Status::Done,
        }
    }

    fn finish(&mut self, state: State) {
        let graph = &state.graph;
        if !graph.select(Event::is_speculative).is_empty() || !graph.is_sequentially_consistent(self.program.distance) {
            return;
        }
        let justified = self.check_races(graph);
        let fault = graph.fatal_race().map(|(a, b)| Fault::Race(a, b)).or(state.fault);
        if fault.is_some() {
            if (justified || self.mode != Mode::Strict) && self.found.undefined.is_none() {
                self.found.undefined = Some(Execution { graph: state.graph, outcome: Outcome::default(), fault });
            }
            return;
        }
        if !justified || !state.strands.iter().all(|strand| self.is_fair(graph, strand)) {
            return;
        }
        let mut outcome = Outcome { observed: state.observed, ..Outcome::default() };
        outcome.observed.sort();
        outcome.observed.dedup();
        outcome.hangs = state.strands.iter().any(|strand| matches!(strand.status, Status::Running | Status::Stuck));
        for write in graph.events.iter().skip(1).filter(|event| event.writes() && !outcome.hangs) {
            let location = write.access.location;
            if !(self.program.is_local)(location) {
                for piece in graph.pieces(location, &[]) {
                    let last = graph.latest(graph.writes_to(piece));
                    outcome
                        .memory
                        .extend((piece.start..piece.end).map(|at| (at, graph.byte(last, at, self.program.initial))));
                }
            }
        }
        for free in graph.events.iter().filter(|event| event.kind == Kind::Free && !outcome.hangs) {
            let freed = outcome.memory.range_mut(free.access.location.start..free.access.location.end);
            freed.for_each(|(_, byte)| *byte = crate::Byte::Undef);
        }
        if self.outcomes.insert(outcome.clone()) {
            self.found.executions.push(Execution { graph: state.graph, outcome, fault: None });
        }
    }

    /// Learns which reads race, and says whether every read that returned undef does.
    fn check_races(&mut self, graph: &Graph) -> bool {
        let mut justified = true;
        for id in graph.select(|event| event.kind == Kind::Read).iter() {
            let (read, rivals) = (&graph[id], graph.racing_writes(id));
            self.found.racy |= !rivals.is_empty();
            for (piece, source) in &read.sources {
                let mut rivals =
                    rivals.iter().map(|write| graph[write].access.location).filter(|at| at.overlaps(*piece));
                match (source, read.node) {
                    (Some(_), Some(node)) => rivals.for_each(|rival| {
                        let (known, bytes) =
                            (self.races.entry(node).or_default(), rival.intersection(read.access.location));
                        if !known.contains(&bytes) {
                            known.push(bytes);
                            self.learnt = true;
                        }
                    }),
                    _ => justified &= rivals.any(|rival| rival.covers(*piece)),
                }
            }
        }
        justified
    }

    /// A strand spins forever only if what it reads stays as it is: a monotonic write is seen in the end.
    fn is_fair(&mut self, graph: &Graph, strand: &Strand) -> bool {
        let (Status::Stuck, Action::End(End::Repeats(steps))) = (strand.status, &self.forest[strand.at].step.action)
        else {
            return true;
        };
        let mut fair = true;
        for (node, answer) in self.forest.history(strand.at, *steps) {
            match &self.forest[*node].step.action {
                Action::Choose => fair &= !answer.is_set(),
                Action::Read(access) | Action::Update(access) if access.order.is_coherent() => {
                    let missed =
                        (graph.select(|event| event.node == Some(*node)).iter()).map(|read| graph.missed_by(read));
                    fair &= missed.flat_map(Set::iter).all(|write| graph[write].written == *answer);
                }
                // A call that the context gives a part to makes the repetition matter.
                Action::Call(call) => {
                    let threads =
                        self.program.threads.iter().flat_map(|thread| thread.start.iter().chain(&thread.join));
                    let mut sites = threads.chain(self.program.callees.iter().map(|(site, _)| site));
                    self.found.incomplete |= sites.any(|site| site.callee == call.callee);
                }
                _ => {}
            }
        }
        fair
    }
}
