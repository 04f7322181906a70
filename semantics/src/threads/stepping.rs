//! Runs a function with pinned inputs as one thread of a witness.
//!
//! Each read of memory that another thread can reach becomes a question, whose answer is written into the region just
//! before the instruction reads it. What an instruction has written is read back before the next one begins. So every
//! instruction keeps its one meaning. A local is private until it escapes or the function forks.
//!
//! The source's choices stay open, and a byte that depends on one may be anything. The target's are fixed. Whatever is
//! approximated, and any branch on an open choice, ends the run with [`End::Unknown`].

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{self, Atomic, Inst, Name, Op, Ordering, Span};
use tv_rc11::{Access, Action, Call, End, Location, Order, Reach, Scope, Step, Value};
use tv_term::Term;

use super::spin::Trip;
use crate::behaviour::{EventOperand, ObjectId, ObjectKind, Touch};
use crate::calls::effects::{Effects, arg, may};
use crate::exec::Executor;
use crate::memory::{History, Node, Place, Pointer, Region, provenance};
use crate::pair::Side;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::World;

const MAX_STEPS: usize = 110;
/// The most bytes in one step.
pub(super) const MAX_BYTES: u64 = 1024;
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

/// What the runs of a pair on one input have in common.
#[derive(Default)]
pub struct Notebook {
    /// The provenance that each number in a pointer's bytes stands for.
    pub(super) provenances: Vec<u32>,
    /// The place of each site.
    pub sites: Vec<Span>,
    /// Each object that a step has touched, with its name.
    pub objects: FxHashMap<ObjectId, (Name, bool)>,
    /// Names for other memory.
    pub names: FxHashMap<Location, String>,
    /// What the source's attributes forbid other threads to touch.
    pub reserved: FxHashSet<Location>,
}

pub(crate) struct Stepper {
    answers: std::vec::IntoIter<Value>,
    pub(super) notebook: Notebook,
    pub(super) steps: Vec<Step>,
    /// What each step was answered.
    pub(super) answered: Vec<Value>,
    pub(super) trips: Vec<Trip>,
    /// The locals whose accesses are steps, those that the context can reach, and those that are gone.
    pub(super) public: FxHashSet<usize>,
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

impl World<'_> {
    /// The steps of one side, given the answers to its questions. The setup must pin the inputs and have no threads.
    pub fn step(&mut self, side: Side, answers: &[Value], notebook: &mut Notebook) -> Vec<Step> {
        self.stepper = Some(Box::new(Stepper {
            answers: Vec::from(answers).into_iter(),
            notebook: std::mem::take(notebook),
            steps: Vec::new(),
            answered: Vec::new(),
            trips: Vec::new(),
            public: FxHashSet::default(),
            shared: FxHashSet::default(),
            freed: FxHashSet::default(),
            fails: false,
            current: Current::default(),
        }));
        // Every run stops with an error. Steps that end in neither a question nor an end mean "unknown".
        let _ = self.execute(side);
        let stepper = self.stepper.take().expect("set above");
        *notebook = stepper.notebook;
        if self.finished().is_ok() { stepper.steps } else { Vec::new() }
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

impl Executor<'_, '_> {
    pub(crate) fn is_stepping(&self) -> bool {
        self.w.stepper.is_some()
    }

    pub(super) fn stepper(&mut self) -> &mut Stepper {
        self.w.stepper.as_mut().expect("only called while stepping")
    }

    fn take_step(&mut self, action: Action) {
        let stepper = self.stepper();
        let (sites, span) = (&mut stepper.notebook.sites, stepper.current.span);
        let site = sites.iter().position(|known| known.range() == span.range()).unwrap_or_else(|| {
            sites.push(span);
            sites.len() - 1
        });
        stepper.steps.push(Step { action, site: site as u32 });
        stepper.answered.push(Value::default());
    }

    pub(super) fn end_steps<T>(&mut self, end: End) -> Result<T> {
        self.take_step(Action::End(end));
        stopped()
    }

    fn ask(&mut self, question: Action) -> Result<Value> {
        if self.stepper().steps.len() > MAX_STEPS {
            return self.end_steps(End::Unknown);
        }
        self.take_step(question);
        let stepper = self.stepper();
        let Some(answer) = stepper.answers.next() else { return stopped() };
        stepper.answered.last_mut().into_iter().for_each(|slot| slot.clone_from(&answer));
        Ok(answer)
    }

    pub(super) fn number(&mut self, term: Term) -> Result<u64> {
        self.t.as_u64(term).map_or_else(|| self.end_steps(End::Unknown), Ok)
    }

    /// Completes the previous instruction, and notes what `inst` is about to do.
    pub(crate) fn before_step(&mut self, inst: &Inst) -> Result<()> {
        self.complete_step()?;
        if self.steps == 0 {
            self.first_step()?;
        }
        if self.state.guard != Term::TRUE {
            return self.end_steps(End::Unknown);
        }
        let (regions, frees, undefined) =
            (self.state.regions.clone(), Some(self.state.frees), self.out.undefined.len());
        let atomic = inst.op.access().and_then(|access| access.atomic.clone());
        let is_update = matches!(inst.op, Op::AtomicRmw { .. } | Op::CmpXchg { .. });
        self.stepper().current =
            Current { span: inst.span, atomic, is_update, regions, frees, undefined, ..Current::default() };
        match &inst.op {
            Op::Fence(atomic) => {
                let access = self.atomic_access(Location::new(0, 0), atomic)?;
                self.take_step(Action::Fence(access.order, access.scope));
            }
            // No step may come between the two halves of an update.
            Op::AtomicRmw { value, .. } | Op::CmpXchg { new: value, .. } => {
                for scalar in self.operand(value)?.into_iter().filter(|scalar| scalar.provenance != Term::FALSE) {
                    for (_, object) in self.referents(scalar.provenance)? {
                        self.hand_over(object)?;
                    }
                }
                if let (Op::CmpXchg { weak, failure, .. }, Some(result)) = (&inst.op, inst.result) {
                    self.stepper().current.failure = Some((*failure, result));
                    self.stepper().fails = *weak && self.ask(Action::Choose)?.is_set();
                }
            }
            Op::Call(call) | Op::Invoke { call, .. } => {
                let callee = call.callee_name().and_then(|name| self.pair.function(self.side, name));
                if let Some(index) = crate::memory::allocator::Allocator::of(call, callee).and_then(|found| found.frees)
                {
                    self.stepper().current.freeing = Some(self.operand(&call.args[index])?[0]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn atomic_access(&mut self, location: Location, atomic: &Atomic) -> Result<Access> {
        // Such an operation breaks a promise, with consequences that a run cannot follow.
        if order(atomic.ordering) > Order::Monotonic && self.frame.plan.function.attrs.has("nosync") {
            return self.end_steps(End::Unknown);
        }
        let doubtful = if self.side == Side::Src { Scope::NONE } else { Scope::SYSTEM };
        let scope = scope_of(atomic.scope.as_deref()).unwrap_or(doubtful);
        Ok(Access { location, order: order(atomic.ordering), scope })
    }

    /// The access through a pointer, unless its bytes are private or constant.
    fn public_access(&mut self, pointer: Pointer, size: Term, writes: bool) -> Result<Option<Access>> {
        let [(_, place)] = self.places(pointer.value.provenance)?[..] else { return self.end_steps(End::Unknown) };
        let Place::Region(object) = place else { return Ok(None) };
        if self.out.objects[object].is_local() && !self.stepper().public.contains(&object) {
            return Ok(None);
        }
        let flat = self.w.flat(pointer.space, pointer.value.bits);
        let (address, size) = (self.number(flat)?, self.number(size)?);
        let location = self.located(object, address, size)?;
        if size > MAX_BYTES {
            return self.end_steps(End::Unknown);
        }
        Ok(Some(match self.stepper().current.atomic.clone() {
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
        let info = self.out.objects[object].clone();
        let start = if info.kind == ObjectKind::External {
            Some(address)
                .filter(|address| address.checked_add(size).is_some_and(|end| end < OBJECTS || *address >= OBJECTS_END))
        } else {
            self.stepper().notebook.objects.insert(info.id, (info.name.clone(), info.is_local()));
            let offset = u32::try_from(address.wrapping_sub(self.number(info.base)?)).ok().filter(|_| size < 1 << 31);
            offset.map(|offset| OBJECTS + (u64::from(info.id.0) << 32) + u64::from(offset))
        };
        start.map_or_else(|| self.end_steps(End::Unknown), |start| Ok(Location::new(start, size)))
    }

    fn whole(&mut self, object: usize) -> Result<Location> {
        let (base, size) = (self.out.objects[object].base, self.out.objects[object].size);
        let (base, size) = (self.number(base)?, self.number(size)?);
        self.located(object, base, size)
    }

    /// Called for each access once it has been checked.
    pub(crate) fn step_access(&mut self, pointer: Pointer, touch: Touch) -> Result<()> {
        self.check_step()?;
        match touch.guard {
            Term::FALSE => return Ok(()),
            Term::TRUE => {}
            _ => return self.end_steps(End::Unknown),
        }
        if self.w.makes_promises(&self.out.touches) {
            for earlier in self.out.touches.clone() {
                if self.w.conflict(self.side, &earlier, &touch).is_some() {
                    return self.end_steps(End::Unknown);
                }
            }
        }
        if touch.writes {
            self.stepper().current.writes.push((pointer, touch.size));
        } else if let Some(access) = self.public_access(pointer, touch.size, false)? {
            let question = if self.stepper().current.is_update { Action::Update(access) } else { Action::Read(access) };
            let answer = self.ask(question)?;
            self.put_bytes(pointer, &answer)?;
        }
        Ok(())
    }

    /// Called for each call to an unknown function.
    pub(crate) fn step_call(
        &mut self,
        callee: Option<&Name>,
        effects: &Effects,
        operands: &[EventOperand],
        passed: &[(Scalar, u8)],
        is_event: bool,
    ) -> Result<()> {
        let forks = !self.stepper().public.is_empty() || self.out.strands.has_forked();
        if !is_event && !forks {
            return Ok(());
        }
        let (own, bound) = (&self.frame.plan.function.name, self.pair.source_bound.clone());
        let name = callee.map(|name| if name == own { &self.pair.unit(Side::Src).function.name } else { name });
        let mut reach = |other: u16, through: u8| -> Result<Reach> {
            let mut given = Vec::new();
            for (pointer, _) in passed.iter().filter(|(_, allowed)| allowed & through != 0 && bound.allows(other)) {
                given.extend(self.allocation_of(*pointer)?);
            }
            Ok(Reach { shared: effects.allows(other) && bound.allows(other), given })
        };
        let (mut reads, mut writes) = (reach(may::READ_OTHER, arg::READ)?, reach(may::WRITE_OTHER, arg::WRITE)?);
        // What a call that is no event reads cannot be observed, and a runtime's sync does nothing but wait.
        let only_waits = callee.is_some_and(|name| self.w.setup.sync_fns.iter().any(|one| **one == **name));
        if !is_event || only_waits {
            reads = Reach::default();
        }
        if only_waits {
            writes = Reach::default();
        }
        let args = is_event.then(|| self.bytes_of_all(operands.iter().map(|operand| operand.value)));
        let synchronises = effects.allows(may::SYNC) && bound.allows(may::SYNC);
        let callee = name.map_or("an unknown function".into(), |name| format!("@{name}"));
        self.stepper().current.calls.push(Call { callee, args, reads, writes, synchronises });
        Ok(())
    }

    /// The public allocation that a pointer is into.
    fn allocation_of(&mut self, pointer: Scalar) -> Result<Option<Location>> {
        match self.places(pointer.provenance)?[..] {
            [(_, Place::EXTERNAL)] if pointer.poison == Term::FALSE => {
                let (low, high) = self.bounds(pointer.provenance)?;
                let (start, end) = (self.number(low)?, self.number(high)?);
                Ok(Some(Location { start, end: if start < OBJECTS_END { end.min(OBJECTS) } else { end } }))
            }
            [(_, Place::Region(object))] if self.stepper().public.contains(&object) => self.whole(object).map(Some),
            _ => Ok(None),
        }
    }

    /// Ends the run if the current instruction is undefined or inexact.
    fn check_step(&mut self) -> Result<()> {
        let is_placed = |object: &crate::Object| object.is_local() && (object.exposed || object.compared);
        if !self.out.approximations.is_empty() || (self.side == Side::Src && self.out.objects.iter().any(is_placed)) {
            return self.end_steps(End::Unknown);
        }
        let first = std::mem::replace(
            &mut self.w.stepper.as_mut().expect("stepping").current.undefined,
            self.out.undefined.len(),
        );
        let happens = |condition: &&crate::Condition| self.side == Side::Src || self.may_hold(condition.holds);
        let reason = self.out.undefined[first..].iter().find(happens).map(|condition| Rc::from(&*condition.reason));
        reason.map_or(Ok(()), |reason| self.end_steps(End::Undefined(reason)))
    }

    /// Makes a local's accesses steps, beginning with what it held before the current instruction.
    fn make_public(&mut self, object: usize) -> Result<()> {
        if self.out.objects[object].is_local() && self.stepper().public.insert(object) {
            let before = self.stepper().current.regions.get(object).copied().flatten();
            let (location, region) = (self.whole(object)?, before.unwrap_or(self.region(object)));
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
        if self.out.objects[object].is_local() && self.stepper().shared.insert(object) {
            self.make_public(object)?;
            let location = self.whole(object)?;
            self.take_step(Action::Share(location));
        }
        Ok(())
    }

    /// Takes the steps for what the current instruction has done.
    pub(super) fn complete_step(&mut self) -> Result<()> {
        self.check_step()?;
        let writes = std::mem::take(&mut self.stepper().current.writes);
        let mut actions = Vec::new();
        let is_halfway = matches!(self.stepper().steps.last(), Some(Step { action: Action::Update(_), .. }));
        if !is_halfway {
            for object in
                self.present().into_iter().filter(|&object| self.region(object).escaped != Term::FALSE).collect_vec()
            {
                self.hand_over(object)?;
            }
        }
        if let Some((failure, result)) = self.stepper().current.failure.take().filter(|_| is_halfway) {
            let succeeds = self.frame.values[result.0 as usize][1].bits;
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
        actions.extend(self.stepper().current.calls.drain(..).map(|call| Action::Call(Rc::new(call))));
        if let Some(pointer) = self.stepper().current.freeing.take()
            && Some(self.state.frees) != self.stepper().current.frees
        {
            actions.extend(self.allocation_of(pointer)?.map(Action::Free));
        }
        for object in self.stepper().public.iter().copied().sorted().collect_vec() {
            let is_alive = self.region(object).alive == Term::TRUE;
            if !is_alive && self.stepper().freed.insert(object) {
                actions.push(Action::Free(self.whole(object)?));
            } else if is_alive && self.stepper().freed.contains(&object) {
                return self.end_steps(End::Unknown);
            }
        }
        actions.into_iter().for_each(|action| self.take_step(action));
        if self.stepper().steps.len() > MAX_STEPS { self.end_steps(End::Unknown) } else { Ok(()) }
    }

    /// Asks whether this run is the child's.
    pub(super) fn step_fork(&mut self, region: u32) -> Result<bool> {
        for object in self.present().into_iter().filter(|&object| self.region(object).alive == Term::TRUE).collect_vec()
        {
            self.make_public(object)?;
        }
        Ok(self.ask(Action::Fork(region))?.is_set())
    }

    pub(super) fn step_sync(&mut self, region: u32) {
        self.take_step(Action::Sync(region));
    }

    /// Called once the arguments are in place.
    fn first_step(&mut self) -> Result<()> {
        let (function, source) = (self.frame.plan.function, self.pair.unit(Side::Src).function);
        self.stepper().current.span = function.span;
        for (index, param) in source.params.iter().enumerate().filter(|(_, param)| matches!(param.ty, ir::Type::Ptr(_)))
        {
            if ["dead_on_return", "initializes"].iter().any(|name| param.attrs.get(name).is_some()) {
                return self.end_steps(End::Unknown);
            }
            let pointer = self.frame.values[index][0];
            let is_local = provenance::is_local(self.t, pointer.provenance) != Term::FALSE;
            let space = if let ir::Type::Ptr(space) = param.ty { space } else { 0 };
            let start = self.t.as_u64(self.w.flat(space, pointer.bits));
            if let Some(start) = start.filter(|start| object_at(*start).is_none() && !is_local) {
                let notebook = &mut self.stepper().notebook;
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
        let end = match self.out.returns.clone() {
            Some(exit) if exit.guard == Term::TRUE => End::Return(self.bytes_of_all(exit.value)),
            _ if self.out.stalls.iter().any(|stall| stall.stalls.holds == Term::TRUE) => End::Repeats(0),
            _ => End::Unknown,
        };
        self.end_steps(end)
    }
}

impl World<'_> {
    /// Names the globals that the last run has used.
    pub fn name_globals(&mut self, notebook: &mut Notebook) {
        for block in self.global_blocks() {
            if let Some((start, end)) = self.t.as_u64(block.low).zip(self.t.as_u64(block.high)) {
                notebook.names.insert(Location { start, end }, format!("@{}", block.name));
            }
        }
    }
}
