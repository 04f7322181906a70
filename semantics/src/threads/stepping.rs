//! Runs a function with pinned inputs as one thread of a witness.
//!
//! Each read of memory that another thread can reach becomes a question, whose answer is written into the region just
//! before the instruction reads it. What an instruction has written is read back before the next one begins. So every
//! instruction keeps its one meaning. A local is private until it escapes or the function forks.
//!
//! Choices that the guide leaves open stay so, and a byte that depends on one may be anything. Whatever is
//! approximated, and any branch on an open choice, ends the run with [`End::Unknown`].

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir;
use tv_parser::ir::{Atomic, Inst, Name, Op, Ordering, Span};
use tv_rc11::{Access, Action, Call, End, Location, Order, Reach, Scope, Transition, Value};
use tv_term::Term;

use super::spin::Trip;
use crate::annotations::allocators::Allocator;
use crate::annotations::effects::{Arg, May};
use crate::behaviour::{Condition, Object, ObjectKind};
use crate::conflict::{conflict, may_conflict};
use crate::memory::access::Pointer;
use crate::memory::objects::Place;
use crate::memory::{Memory, Watcher};
use crate::run::Run;
use crate::run::paths::Region;
use crate::step::{Result, Unsupported};
use crate::strands::CallRecord;
use crate::value::Scalar;
use crate::world::history::History;
use crate::world::nodes::Node;
use crate::world::touch::Touch;
use crate::world::view::ObjectId;
use crate::world::{World, provenance};

const MAX_STEPS: usize = 110;
/// The most bytes in one step.
pub(crate) const MAX_BYTES: u64 = 1024;
/// The bytes of objects are numbered from here, by id and offset; other memory has its flat address.
const OBJECTS: u64 = 3 << 62;
/// The windows of address spaces lie above this.
const OBJECTS_END: u64 = 7 << 61;
/// The scopes of GPUs, from the narrowest.
const SCOPES: [&[&str]; 4] = [&["wavefront", "subgroup"], &["workgroup", "block"], &["cluster"], &["agent", "device"]];

/// The object that a step's address is in, and the offset.
pub fn object_at(address: u64) -> Option<(ObjectId, u32)> {
    address
        .checked_sub(OBJECTS)
        .filter(|_| address < OBJECTS_END)
        .map(|rest| (ObjectId((rest >> 32) as u32), rest as u32))
}

/// How far a `syncscope` reaches, if that is known.
pub fn scope_of(name: Option<&str>) -> Option<Scope> {
    match name {
        None => Some(Scope::SYSTEM),
        Some("singlethread") => Some(Scope::THREAD),
        Some(name) => Some(Scope(Scope::THREAD.0 + 1 + SCOPES.iter().position(|names| names.contains(&name))? as u8)),
    }
}

/// The usual name of a scope between a thread and the system.
pub fn scope_name(scope: Scope) -> Option<&'static str> {
    Some(SCOPES.get(usize::from(scope.0.checked_sub(Scope::THREAD.0 + 1)?))?[0])
}

/// What the runs of a pair on one input have in common.
#[derive(Default)]
pub struct Notebook {
    /// The provenance that each number in a pointer's bytes stands for.
    pub(crate) provenances: Vec<u32>,
    /// The place of each site.
    pub sites: Vec<Span>,
    /// Each object that a step has touched.
    pub objects: FxHashMap<ObjectId, Touched>,
    /// The locals that may escape. Their accesses are steps from the start, so that each keeps its place among the fences.
    pub escaping: FxHashSet<ObjectId>,
    pub globals: FxHashSet<Location>,
    /// Names for other memory.
    pub names: FxHashMap<Location, String>,
    /// What the function's known attributes forbid other threads to touch.
    pub reserved: FxHashSet<Location>,
}

/// What the steps show where it is open what a function does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// All that it may do.
    Possible,
    /// Only what it is sure to be able to do.
    Certain,
}

pub struct Touched {
    pub name: Name,
    pub is_local: bool,
    /// Its addresses as the function sees them.
    pub addresses: std::ops::Range<u64>,
}

pub(crate) struct Stepper {
    pub(super) coverage: Coverage,
    answers: std::vec::IntoIter<Value>,
    pub(crate) notebook: Notebook,
    pub(crate) steps: Vec<Transition>,
    /// What each step was answered.
    pub(crate) answered: Vec<Value>,
    pub(crate) trips: Vec<Trip>,
    /// The variables that stand for any value of a phi.
    pub(crate) forgotten: FxHashSet<Term>,
    /// The locals whose accesses are steps, those that the context can reach, and those that are gone.
    pub(crate) public: FxHashSet<usize>,
    shared: FxHashSet<usize>,
    freed: FxHashSet<usize>,
    /// The current weak `cmpxchg` fails for no reason.
    pub fails: bool,
    current: Current,
}

/// The instruction that is running, and the state before it.
#[derive(Default)]
struct Current {
    span: Span,
    atomic: Option<Atomic>,
    is_update: bool,
    /// For a `cmpxchg`, its ordering on failure and the register of its result.
    failure: Option<(Ordering, ir::ValueId)>,
    calls: Vec<Call>,
    freeing: Option<Scalar>,
    regions: Vec<Option<Region>>,
    frees: Option<History>,
    writes: Vec<(Pointer, Term)>,
    undefined: usize,
}

impl Stepper {
    pub fn new(answers: &[Value], notebook: Notebook, coverage: Coverage) -> Stepper {
        Stepper {
            coverage,
            answers: Vec::from(answers).into_iter(),
            notebook,
            steps: Vec::new(),
            answered: Vec::new(),
            trips: Vec::new(),
            forgotten: FxHashSet::default(),
            public: FxHashSet::default(),
            shared: FxHashSet::default(),
            freed: FxHashSet::default(),
            fails: false,
            current: Current::default(),
        }
    }

    pub fn finish(&mut self) -> (Vec<Transition>, Notebook) {
        (std::mem::take(&mut self.steps), std::mem::take(&mut self.notebook))
    }
}

impl Notebook {
    /// Names the globals that the last run has used.
    pub fn name_globals(&mut self, w: &mut World) {
        for block in w.global_blocks() {
            if let Some((start, end)) = w.t.as_u64(block.low).zip(w.t.as_u64(block.high)) {
                self.globals.insert(Location { start, end });
                self.names.insert(Location { start, end }, format!("@{}", block.name));
            }
        }
    }
}

fn stopped<T>() -> Result<T> {
    Err(Unsupported("the end of a run of steps".into()))
}

fn order(ordering: Ordering) -> Order {
    match ordering {
        Ordering::Unordered => Order::Unordered,
        Ordering::Monotonic => Order::Monotonic,
        Ordering::Acquire => Order::Acquire,
        Ordering::Release => Order::Release,
        Ordering::AcqRel => Order::AcqRel,
        Ordering::SeqCst => Order::SeqCst,
    }
}

/// A run, seen as one thread of a witness.
pub(crate) struct Thread<'a, 'w, 't> {
    pub run: &'a mut Run<'w, 't>,
    pub memory: &'a mut Memory,
    pub stepper: &'a mut Stepper,
}

impl Watcher for Stepper {
    fn access(&mut self, run: &mut Run, memory: &mut Memory, pointer: Pointer, touch: Touch) -> Result<()> {
        Thread { run, memory, stepper: self }.step_access(pointer, touch)
    }

    fn fails_spuriously(&self) -> bool {
        self.fails
    }
}

impl Thread<'_, '_, '_> {
    fn take_step(&mut self, action: Action) {
        let stepper = &mut *self.stepper;
        let (sites, span) = (&mut stepper.notebook.sites, stepper.current.span);
        let site = sites.iter().position(|known| known.range() == span.range()).unwrap_or_else(|| {
            sites.push(span);
            sites.len() - 1
        });
        stepper.steps.push(Transition { action, site: site as u32 });
        stepper.answered.push(Value::default());
    }

    pub(crate) fn end_steps<T>(&mut self, end: End) -> Result<T> {
        self.take_step(Action::End(end));
        stopped()
    }

    fn ask(&mut self, question: Action) -> Result<Value> {
        if self.stepper.steps.len() > MAX_STEPS {
            return self.end_steps(End::Unknown);
        }
        self.take_step(question);
        let stepper = &mut *self.stepper;
        let Some(answer) = stepper.answers.next() else { return stopped() };
        stepper.answered.last_mut().into_iter().for_each(|slot| slot.clone_from(&answer));
        Ok(answer)
    }

    pub(crate) fn number(&mut self, term: Term) -> Result<u64> {
        self.run.t.as_u64(term).map_or_else(|| self.end_steps(End::Unknown), Ok)
    }

    /// Completes the previous instruction, and notes what `inst` is about to do.
    pub(crate) fn before_step(&mut self, inst: &Inst) -> Result<()> {
        self.complete_step()?;
        if self.run.steps == 0 {
            self.first_step()?;
        }
        if self.run.state.guard != Term::TRUE {
            return self.end_steps(End::Unknown);
        }
        let (regions, frees, undefined) =
            (self.run.state.regions.clone(), Some(self.run.state.frees), self.run.out.undefined.len());
        let atomic = inst.op.access().and_then(|access| access.atomic.clone());
        let is_update = matches!(inst.op, Op::AtomicRmw { .. } | Op::CmpXchg { .. });
        self.stepper.current =
            Current { span: inst.span, atomic, is_update, regions, frees, undefined, ..Current::default() };
        match &inst.op {
            Op::Fence(atomic) => {
                let access = self.atomic_access(Location::new(0, 0), atomic)?;
                self.take_step(Action::Fence(access.order, access.scope));
            }
            // No step may come between the two halves of an update.
            Op::AtomicRmw { value, .. } | Op::CmpXchg { new: value, .. } => {
                for scalar in
                    self.memory.operand(self.run, value)?.into_iter().filter(|scalar| scalar.provenance != Term::FALSE)
                {
                    for (_, object) in self.memory.referents(self.run, scalar.provenance)? {
                        self.hand_over(object)?;
                    }
                }
                if let (Op::CmpXchg { weak, failure, .. }, Some(result)) = (&inst.op, inst.result) {
                    self.stepper.current.failure = Some((*failure, result));
                    self.stepper.fails = *weak && self.ask(Action::Choose)?.is_set();
                }
            }
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let callee = call.callee_name().and_then(|name| self.run.subject.function(name));
                if let Some(index) = Allocator::of(call, callee).and_then(|found| found.frees) {
                    self.stepper.current.freeing = Some(self.memory.operand(self.run, &call.args[index])?[0]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn atomic_access(&mut self, location: Location, atomic: &Atomic) -> Result<Access> {
        // Such an operation breaks a promise, with consequences that a run cannot follow.
        if order(atomic.ordering) > Order::Monotonic && self.run.frame.plan.function.attrs.has("nosync") {
            return self.end_steps(End::Unknown);
        }
        let doubtful = if self.stepper.coverage == Coverage::Possible { Scope::NONE } else { Scope::SYSTEM };
        let scope = scope_of(atomic.scope.as_deref()).unwrap_or(doubtful);
        Ok(Access { location, order: order(atomic.ordering), scope })
    }

    /// The access through a pointer, unless its bytes are private or constant.
    fn public_access(&mut self, pointer: Pointer, size: Term, writes: bool) -> Result<Option<Access>> {
        let [(_, place)] = self.memory.places(self.run, pointer.value.provenance)?[..] else {
            return self.end_steps(End::Unknown);
        };
        let Place::Region(object) = place else { return Ok(None) };
        if self.run.out.objects[object].is_local() && !self.stepper.public.contains(&object) {
            return Ok(None);
        }
        let flat = self.run.w.flat(pointer.space, pointer.value.bits);
        let (address, size) = (self.number(flat)?, self.number(size)?);
        let location = self.located(object, address, size)?;
        if size > MAX_BYTES {
            return self.end_steps(End::Unknown);
        }
        Ok(Some(match self.stepper.current.atomic.clone() {
            Some(atomic) => self.atomic_access(location, &atomic)?,
            // The LangRef leaves a volatile race to the machine. On this one a racing load may give anything, as it
            // may be overtaken by a later store, and racing stores are harmless.
            None if pointer.volatile && writes => Access { location, order: Order::Monotonic, scope: Scope::NONE },
            None if pointer.atomic => return self.end_steps(End::Unknown),
            None => Access::new(location, Order::Plain),
        }))
    }

    /// The place of some bytes of an object, in the numbering of steps.
    fn located(&mut self, object: usize, address: u64, size: u64) -> Result<Location> {
        let info = self.run.out.objects[object].clone();
        let start = if info.kind == ObjectKind::External {
            Some(address)
                .filter(|address| address.checked_add(size).is_some_and(|end| end < OBJECTS || *address >= OBJECTS_END))
        } else {
            let base = self.number(info.base)?;
            let addresses = base..base.saturating_add(self.run.t.as_u64(info.size).unwrap_or(0));
            let touched = Touched { name: info.name.clone(), is_local: info.is_local(), addresses };
            self.stepper.notebook.objects.insert(info.id, touched);
            let offset = u32::try_from(address.wrapping_sub(base)).ok().filter(|_| size < 1 << 31);
            offset.map(|offset| OBJECTS + (u64::from(info.id.0) << 32) + u64::from(offset))
        };
        start.map_or_else(|| self.end_steps(End::Unknown), |start| Ok(Location::new(start, size)))
    }

    fn whole(&mut self, object: usize) -> Result<Location> {
        let (base, size) = (self.run.out.objects[object].base, self.run.out.objects[object].size);
        let (base, size) = (self.number(base)?, self.number(size)?);
        self.located(object, base, size)
    }

    /// Called for each access once it has been checked.
    fn step_access(&mut self, pointer: Pointer, touch: Touch) -> Result<()> {
        self.check_step()?;
        match touch.guard {
            Term::FALSE => return Ok(()),
            Term::TRUE => {}
            _ => return self.end_steps(End::Unknown),
        }
        if may_conflict(self.run.env, &self.run.out.touches) {
            for earlier in self.run.out.touches.clone() {
                if conflict(self.run.w, self.run.subject.unit.function, &earlier, &touch).is_some() {
                    return self.end_steps(End::Unknown);
                }
            }
        }
        if touch.writes {
            self.stepper.current.writes.push((pointer, touch.size));
        } else if let Some(access) = self.public_access(pointer, touch.size, false)? {
            let question = if self.stepper.current.is_update { Action::Update(access) } else { Action::Read(access) };
            let answer = self.ask(question)?;
            self.put_bytes(pointer, &answer)?;
        }
        Ok(())
    }

    /// Called for each call to an unknown function.
    fn step_call(&mut self, call: &CallRecord) -> Result<()> {
        let &CallRecord { ref callee, ref effects, ref operands, ref passed, is_event, .. } = call;
        let callee = callee.as_ref();
        let forks = !self.stepper.public.is_empty() || self.run.out.strands.has_forked();
        if !is_event && !forks {
            return Ok(());
        }
        let (own, bound) = (&self.run.frame.plan.function.name, self.run.env.bound.clone());
        let name = callee.map(|name| if name == own { &self.run.env.declared.function.name } else { name });
        let mut reach = |other: May, through: Arg| -> Result<Reach> {
            let mut given = Vec::new();
            for (pointer, _) in passed.iter().filter(|(_, allowed)| allowed.intersects(through) && bound.allows(other))
            {
                given.extend(self.allocation_of(*pointer)?);
            }
            Ok(Reach { shared: effects.allows(other) && bound.allows(other), given })
        };
        let (mut reads, mut writes) = (reach(May::READ_OTHER, Arg::READ)?, reach(May::WRITE_OTHER, Arg::WRITE)?);
        // What a call that is no event reads cannot be observed, and a runtime's sync does nothing but wait.
        let only_waits = callee.is_some_and(|name| self.run.w.setup.sync_fns.iter().any(|one| **one == **name));
        if !is_event || only_waits {
            reads = Reach::default();
        }
        if only_waits {
            writes = Reach::default();
        }
        let args = is_event.then(|| self.bytes_of_all(operands.iter().copied()));
        // A thread that it started or waited for would show that the call is made.
        let synchronises = is_event && effects.allows(May::SYNC) && bound.allows(May::SYNC);
        let callee = name.map_or("an unknown function".into(), |name| format!("@{name}"));
        self.stepper.current.calls.push(Call { callee, args, reads, writes, synchronises });
        Ok(())
    }

    /// The public allocation that a pointer is into.
    fn allocation_of(&mut self, pointer: Scalar) -> Result<Option<Location>> {
        match self.memory.places(self.run, pointer.provenance)?[..] {
            [(_, Place::EXTERNAL)] if pointer.poison == Term::FALSE => {
                let (low, high) = self.memory.bounds(self.run, pointer.provenance)?;
                let (start, end) = (self.number(low)?, self.number(high)?);
                Ok(Some(Location { start, end: if start < OBJECTS_END { end.min(OBJECTS) } else { end } }))
            }
            [(_, Place::Region(object))] if self.stepper.public.contains(&object) => self.whole(object).map(Some),
            _ => Ok(None),
        }
    }

    /// Ends the run if the current instruction is undefined or inexact.
    fn check_step(&mut self) -> Result<()> {
        let out = &self.run.out;
        // Where a function puts its locals is its choice, but a lone heap allocation is where the allocator says.
        let on_heap = out.objects.iter().filter(|object| object.kind == ObjectKind::Heap).count();
        let is_chosen = |object: &Object| object.kind == ObjectKind::Stack || on_heap > 1;
        let is_placed = |object: &Object| object.is_local() && (object.exposed && is_chosen(object) || object.compared);
        let one_way = if self.stepper.coverage == Coverage::Possible { &out.omissions } else { &out.excesses };
        if !out.approximations.is_empty()
            || !one_way.is_empty()
            || (self.stepper.coverage == Coverage::Possible && self.run.out.objects.iter().any(is_placed))
        {
            return self.end_steps(End::Unknown);
        }
        let first = std::mem::replace(&mut self.stepper.current.undefined, self.run.out.undefined.len());
        let happens =
            |condition: &&Condition| self.stepper.coverage == Coverage::Possible || self.may_hold(condition.holds);
        let reason = self.run.out.undefined[first..].iter().find(happens).map(|condition| Rc::from(&*condition.reason));
        reason.map_or(Ok(()), |reason| self.end_steps(End::Undefined(reason)))
    }

    /// Makes a local's accesses steps, beginning with what it held before the current instruction.
    fn make_public(&mut self, object: usize) -> Result<()> {
        if self.run.out.objects[object].is_local() && self.stepper.public.insert(object) {
            let before = self.stepper.current.regions.get(object).copied().flatten();
            let (location, region) = (self.whole(object)?, before.unwrap_or(self.run.region(object)));
            if region.alive != Term::TRUE || (region.node != Node::UNDEF && location.size() as u64 > MAX_BYTES) {
                return self.end_steps(End::Unknown);
            } else if region.node != Node::UNDEF {
                let bytes = self.local_bytes(region.node, location.size() as u64);
                self.take_step(Action::Write(Access::new(location, Order::Plain), bytes));
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, object: usize) -> Result<()> {
        if self.run.out.objects[object].is_local() && self.stepper.shared.insert(object) {
            self.make_public(object)?;
            let location = self.whole(object)?;
            self.take_step(Action::Share(location));
        }
        Ok(())
    }

    /// Takes the steps for what the current instruction has done.
    pub(super) fn complete_step(&mut self) -> Result<()> {
        for call in std::mem::take(&mut self.run.out.strands.calls) {
            self.step_call(&call)?;
        }
        self.check_step()?;
        let writes = std::mem::take(&mut self.stepper.current.writes);
        let mut actions = Vec::new();
        let is_halfway = matches!(self.stepper.steps.last(), Some(Transition { action: Action::Update(_), .. }));
        if !is_halfway {
            for object in self.run.present() {
                let is_escaping = self.stepper.notebook.escaping.contains(&self.run.out.objects[object].id);
                if is_escaping && self.run.region(object).alive == Term::TRUE {
                    self.make_public(object)?;
                }
            }
            for object in self
                .run
                .present()
                .into_iter()
                .filter(|&object| self.run.region(object).escaped != Term::FALSE)
                .collect_vec()
            {
                self.hand_over(object)?;
            }
        }
        if let Some((failure, result)) = self.stepper.current.failure.take().filter(|_| is_halfway) {
            let succeeds = self.run.frame.values[result.0 as usize][1].bits;
            if self.number(succeeds)? == 0 {
                actions.push(Action::Abandon(order(failure)));
            }
        }
        let is_abandoned = !actions.is_empty();
        for (pointer, size) in writes.into_iter().filter(|_| !is_abandoned) {
            if let Some(access) = self.public_access(pointer, size, true)? {
                actions.push(Action::Write(access, self.get_bytes(pointer, access.location.size() as u64)?));
            }
        }
        actions.extend(self.stepper.current.calls.drain(..).map(|call| Action::Call(Rc::new(call))));
        if let Some(pointer) = self.stepper.current.freeing.take()
            && Some(self.run.state.frees) != self.stepper.current.frees
        {
            actions.extend(self.allocation_of(pointer)?.map(Action::Free));
        }
        for object in self.stepper.public.iter().copied().sorted().collect_vec() {
            let is_alive = self.run.region(object).alive == Term::TRUE;
            if !is_alive && self.stepper.freed.insert(object) {
                actions.push(Action::Free(self.whole(object)?));
            } else if is_alive && self.stepper.freed.contains(&object) {
                return self.end_steps(End::Unknown);
            }
        }
        actions.into_iter().for_each(|action| self.take_step(action));
        if self.stepper.steps.len() > MAX_STEPS { self.end_steps(End::Unknown) } else { Ok(()) }
    }

    /// Asks whether this run is the child's.
    pub(crate) fn step_fork(&mut self, region: u32) -> Result<bool> {
        for object in
            self.run.present().into_iter().filter(|&object| self.run.region(object).alive == Term::TRUE).collect_vec()
        {
            self.make_public(object)?;
        }
        Ok(self.ask(Action::Fork(region))?.is_set())
    }

    pub(crate) fn step_sync(&mut self, region: u32) {
        self.take_step(Action::Sync(region));
    }

    /// Called once the arguments are in place.
    fn first_step(&mut self) -> Result<()> {
        let (function, source) = (self.run.frame.plan.function, self.run.env.declared.function);
        self.stepper.current.span = function.span;
        for (index, param) in source.params.iter().enumerate().filter(|(_, param)| matches!(param.ty, ir::Type::Ptr(_)))
        {
            if ["dead_on_return", "initializes"].iter().any(|name| param.attrs.get(name).is_some()) {
                return self.end_steps(End::Unknown);
            }
            let pointer = self.run.frame.values[index][0];
            let is_local = provenance::is_local(self.run.t, pointer.provenance) != Term::FALSE;
            let space = if let ir::Type::Ptr(space) = param.ty { space } else { 0 };
            let start = self.run.t.as_u64(self.run.w.flat(space, pointer.bits));
            if let Some(start) = start.filter(|start| object_at(*start).is_none() && !is_local) {
                let notebook = &mut self.stepper.notebook;
                notebook
                    .names
                    .entry(Location::new(start, 1 << 12))
                    .or_insert_with(|| format!("*%{}", source.values[index]));
                if param.attrs.has("writable") {
                    let size = param.attrs.int("dereferenceable").or(param.attrs.int("dereferenceable_or_null"));
                    notebook.reserved.insert(Location { start, end: start.saturating_add(size.unwrap_or(u64::MAX)) });
                }
            }
        }
        Ok(())
    }

    /// Called once the function has ended, or can go no further.
    pub(crate) fn last_step(&mut self) -> Result<()> {
        self.complete_step()?;
        let end = match self.run.out.returns.clone() {
            Some(exit) if exit.guard == Term::TRUE => {
                for scalar in exit.value.iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                    for (_, object) in self.memory.referents(self.run, scalar.provenance)? {
                        if self.run.out.objects[object].kind == ObjectKind::Heap
                            && !self.stepper.freed.contains(&object)
                        {
                            self.hand_over(object)?;
                        }
                    }
                }
                End::Return(self.bytes_of_all(exit.value))
            }
            _ if self.run.out.stalls.iter().any(|stall| stall.stalls.holds == Term::TRUE) => End::Repeats(0),
            _ => End::Unknown,
        };
        self.end_steps(end)
    }
}
