//! The search for a witness: a context in which the target has an outcome that the source lacks.
//!
//! Contexts are guessed, but a witness is exact. The source's executions are enumerated in full, with load buffering
//! and none of them undefined; the target's is one that RC11 has.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{Byte, Location, Process, Scope, Value};
use crate::context::{Context, Op, Script};
use crate::enumerate::{FUEL, Mode, enumerate};
use crate::graph::Kind;
use crate::outcome::{Behaviours, Execution};
use crate::program::{Forest, NodeId, Program, Thread};
use crate::render::{self, Explanation};
use crate::scenario::{Scenario, Scout, Survey};

/// A context with more executions than its fuel allows is put off by this much effort, and then gets more. So a few
/// costly ones do not keep the search from the many cheap ones.
const FIRST_FUEL: usize = 4_000;
const FUEL_GROWTH: usize = 10;
const POSTPONEMENT: usize = 3;

/// The memory that two functions run in, and the words for it.
pub trait World {
    fn initial(&self, address: u64) -> Byte;

    /// Values worth writing to a location, the plainest first. Empty if no one else may touch it.
    fn values(&self, location: Location) -> Vec<Value>;

    /// Whether the location is in one of the function's locals.
    fn is_local(&self, _: Location) -> bool {
        false
    }

    /// Whether a value is an address in the local that holds a location.
    fn points_to(&self, _: &Value, _: Location) -> bool {
        false
    }

    /// Whether another thread may free what holds a location.
    fn may_be_freed(&self, _: Location) -> bool {
        false
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn name(&self, location: Location) -> String;

    /// The name of a scope between a thread and the system, such as `workgroup`.
    fn scope_name(&self, scope: Scope) -> String {
        format!("scope {}", scope.0)
    }

    /// Words for a value that is not just a number, such as a pointer.
    fn describe(&self, _: &Value) -> Option<String> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Src,
    Tgt,
}

/// What one context shows.
pub enum Comparison {
    /// The source allows every outcome of the target, perhaps by being undefined.
    Refines,
    Differs(Box<Witness>),
    /// Some execution could not be followed, or the context is not allowed.
    Unknown,
}

pub struct Witness {
    pub context: Context,
    /// The target's execution.
    pub(crate) execution: Execution,
    pub(crate) source: Vec<Execution>,
}

/// A source and a target, on the same arguments.
pub struct Distinguisher<'p> {
    pub(crate) forest: Forest<'p>,
    pub(crate) world: &'p dyn World,
    pub(crate) roots: [NodeId; 2],
    scripts: FxHashMap<Vec<Op>, NodeId>,
    survey: Survey,
    /// How many scenarios have been found; the most there is once no more are to come.
    scenarios: usize,
    planned: FxHashSet<Context>,
    /// The contexts still to try, by the effort at which each is due, with the fuel that it gets.
    agenda: BTreeMap<(usize, usize), (Context, usize)>,
}

impl<'p> Distinguisher<'p> {
    /// The effort at which [`search`](Self::search) has tried everything.
    pub const FULL_EFFORT: usize = 16;

    pub fn new(src: Rc<dyn Process + 'p>, tgt: Rc<dyn Process + 'p>, world: &'p dyn World) -> Distinguisher<'p> {
        let mut forest = Forest::default();
        let roots = [forest.plant(src), forest.plant(tgt)];
        let (scripts, survey, planned, agenda) = Default::default();
        Distinguisher { forest, world, roots, scripts, survey, scenarios: 0, planned, agenda }
    }

    /// Tries the contexts that are due at this effort and have not been tried. Effort is about a context's size.
    ///
    /// Before each, `goes_on` is told how many steps of enumeration the last one took, and may end the search.
    pub fn search(&mut self, effort: usize, goes_on: &dyn Fn(u64) -> bool) -> Option<Witness> {
        self.search_among(effort, goes_on, |_| true)
    }

    /// The same, among the contexts that have no other thread.
    pub fn search_alone(&mut self, effort: usize, goes_on: &dyn Fn(u64) -> bool) -> Option<Witness> {
        self.search_among(effort, goes_on, |context| context.others.is_empty())
    }

    fn search_among(
        &mut self,
        effort: usize,
        goes_on: &dyn Fn(u64) -> bool,
        wanted: fn(&Context) -> bool,
    ) -> Option<Witness> {
        loop {
            if !goes_on(std::mem::take(&mut self.forest.steps)) {
                return None;
            }
            // A later scenario's contexts are due later, so it need not be found until then.
            let delay = self.scenarios.div_ceil(2);
            let due = self.agenda.first_key_value().map(|((due, _), _)| *due).filter(|due| *due <= effort);
            if delay < due.unwrap_or(effort + 1) {
                let scenario =
                    Scout { forest: &mut self.forest, world: self.world, roots: self.roots }.next(&mut self.survey);
                self.scenarios = if scenario.is_some() { self.scenarios + 1 } else { usize::MAX };
                for context in scenario.iter().flat_map(Scenario::contexts).filter(wanted) {
                    if self.planned.insert(context.clone()) {
                        self.agenda.insert(
                            ((context.size() + delay).min(Self::FULL_EFFORT), self.planned.len()),
                            (context, FIRST_FUEL),
                        );
                    }
                }
                continue;
            }
            let ((due, place), (context, fuel)) = due.and_then(|_| self.agenda.pop_first())?;
            self.forest.fuel = Some(fuel);
            let comparison = self.compare(&context);
            self.forest.fuel = None;
            match comparison {
                Comparison::Differs(found) => return Some(self.shrink(*found)),
                Comparison::Unknown if fuel < FUEL && self.forest.steps >= fuel as u64 => {
                    let later = (due + POSTPONEMENT).min(Self::FULL_EFFORT);
                    self.agenda.insert((later, place), (context, fuel * FUEL_GROWTH));
                }
                _ => {}
            }
        }
    }

    /// Drops whatever the witness does not need.
    fn shrink(&mut self, witness: Witness) -> Witness {
        let mut smaller = Vec::new();
        let mut context = witness.context.clone();
        let lengths: Vec<usize> = context.scripts_mut().map(|ops| ops.len()).collect();
        for (script, length) in lengths.into_iter().enumerate() {
            for index in 0..length {
                let mut context = context.clone();
                context.scripts_mut().nth(script).map(|ops| ops.remove(index));
                context.others.retain(|other| !other.ops.is_empty());
                context.callees.retain(|(_, ops)| !ops.is_empty());
                smaller.push(context);
            }
        }
        for index in 0..context.initial.len() {
            smaller.push(context.clone());
            smaller.last_mut().map(|context| context.initial.remove(index));
        }
        let found = smaller.iter().find_map(|context| match self.compare(context) {
            Comparison::Differs(found) => Some(*found),
            _ => None,
        });
        found.map_or(witness, |found| self.shrink(found))
    }

    /// Runs both sides in one context.
    pub fn compare(&mut self, context: &Context) -> Comparison {
        let mut ops = context.others.iter().flat_map(|other| &other.ops);
        if ops.any(|op| matches!(op, Op::Free(location) if !self.world.may_be_freed(*location))) {
            return Comparison::Unknown;
        }
        let source = self.behaviours(Side::Src, context, Mode::Generous);
        if source.undefined.is_some() {
            return Comparison::Refines;
        } else if source.incomplete {
            return Comparison::Unknown;
        }
        let target = self.behaviours(Side::Tgt, context, Mode::Strict);
        let initial = self.initial(context);
        let is_new = |source: &Behaviours, tgt: &Execution| {
            tgt.fault.is_some() || !source.executions.iter().any(|src| src.outcome.allows(&tgt.outcome, &initial))
        };
        let mut suspects: Vec<Execution> = target.executions.into_iter().chain(target.undefined).collect();
        suspects.retain(|tgt| is_new(&source, tgt));
        if suspects.is_empty() {
            return if target.incomplete { Comparison::Unknown } else { Comparison::Refines };
        }
        let source = self.behaviours(Side::Src, context, Mode::LoadBuffering);
        // With this many outcomes the source might have every value of a byte that is undef in the target.
        if source.incomplete || source.executions.len() > usize::from(u8::MAX) {
            return Comparison::Unknown;
        }
        // The context names a local by its address, which must mean the same local on both sides.
        let shares = |run: &Execution| {
            let shares = run.graph.events.iter().filter(|event| event.kind == Kind::Share);
            shares.map(|event| event.access.location.start).collect::<Vec<_>>()
        };
        let agree = |src: &Execution, tgt: &Execution| shares(src).iter().zip(shares(tgt)).all(|(a, b)| *a == b);
        if !source.executions.iter().all(|src| suspects.iter().all(|tgt| agree(src, tgt))) {
            return Comparison::Unknown;
        }
        suspects.retain(|tgt| source.undefined.is_none() && is_new(&source, tgt));
        match suspects.into_iter().min_by_key(|tgt| (tgt.outcome.hangs, tgt.fault.is_some(), tgt.graph.events.len())) {
            Some(execution) => Comparison::Differs(Box::new(Witness {
                context: context.clone(),
                execution,
                source: source.executions,
            })),
            None => Comparison::Refines,
        }
    }

    pub fn explain(&mut self, witness: &Witness) -> Explanation {
        render::explain(self, witness)
    }

    pub(crate) fn initial(&self, context: &Context) -> impl Fn(u64) -> Byte + use<'p> {
        let (bytes, world) = (context.initial_bytes(), self.world);
        move |address| match bytes.get(&address) {
            Some(byte) => *byte,
            None if address >= Context::OWN => Byte::Data(0),
            None => world.initial(address),
        }
    }

    pub(crate) fn script(&mut self, ops: &[Op]) -> NodeId {
        if let Some(root) = self.scripts.get(ops) {
            return *root;
        }
        let root = self.forest.plant(Rc::new(Script(ops.to_vec())));
        self.scripts.insert(ops.to_vec(), root);
        root
    }

    /// The caller's thread has three parts, of which the function is the second.
    pub(crate) fn threads(&mut self, side: Side, context: &Context) -> Vec<Thread> {
        let parts = vec![self.script(&context.before), self.roots[side as usize], self.script(&context.after)];
        let others = context.others.iter().map(|other| Thread {
            parts: vec![self.script(&other.ops)],
            start: other.start.clone(),
            join: other.join.clone(),
        });
        std::iter::once(Thread { parts, ..Thread::default() }).chain(others).collect()
    }

    pub(crate) fn behaviours(&mut self, side: Side, context: &Context, mode: Mode) -> Behaviours {
        let world = self.world;
        let program = Program {
            threads: self.threads(side, context),
            callees: context.callees.iter().map(|(site, ops)| (site.clone(), self.script(ops))).collect(),
            initial: &self.initial(context),
            is_local: &|location| location.start < Context::OWN && world.is_local(location),
            points_to: &|value, location| world.points_to(value, location),
            function: Some(self.roots[side as usize]),
            distance: context.distance,
        };
        enumerate(&mut self.forest, &program, mode)
    }
}
