//! The search for a witness: a context in which the target has an outcome that the source lacks.
//!
//! Contexts are guessed, but a witness is exact. The source's executions are enumerated in full, with load buffering
//! and none of them undefined; the target's is one that RC11 has.

use std::rc::Rc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{Byte, Location, Process, Value};
use crate::context::{Context, Op, Script};
use crate::enumerate::{Mode, enumerate};
use crate::outcome::{Behaviours, Execution};
use crate::program::{Forest, NodeId, Program, Thread};
use crate::render::{self, Explanation};
use crate::scenario::Scout;

/// The memory that two functions run in, and the words for it.
pub trait World {
    fn initial(&self, address: u64) -> Byte;

    /// Values worth writing to a location, the plainest first. Empty if no one else may touch it.
    fn values(&self, location: Location) -> Vec<Value>;

    /// Whether the location is in one of the function's locals.
    fn is_local(&self, _: Location) -> bool {
        false
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn name(&self, location: Location) -> String;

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
pub struct Pair<'p> {
    pub(crate) forest: Forest<'p>,
    pub(crate) world: &'p dyn World,
    pub(crate) roots: [NodeId; 2],
    scripts: FxHashMap<Vec<Op>, NodeId>,
    /// The contexts still to try, the next last, each with the effort at which it is due.
    agenda: Option<Vec<(usize, Context)>>,
}

impl<'p> Pair<'p> {
    /// The effort at which [`search`](Self::search) has tried everything.
    pub const FULL_EFFORT: usize = 16;

    pub fn new(src: Rc<dyn Process + 'p>, tgt: Rc<dyn Process + 'p>, world: &'p dyn World) -> Pair<'p> {
        let mut forest = Forest::default();
        let roots = [forest.plant(src), forest.plant(tgt)];
        Pair { forest, world, roots, scripts: FxHashMap::default(), agenda: None }
    }

    /// Tries the contexts that are due at this effort and have not been tried. Effort is about a context's size.
    pub fn search(&mut self, effort: usize, deadline: Instant) -> Option<Witness> {
        let mut agenda = self.agenda.take().unwrap_or_else(|| self.plan());
        let mut witness = None;
        while witness.is_none() && Instant::now() < deadline {
            let Some((_, context)) = agenda.pop_if(|(due, _)| *due <= effort) else { break };
            if let Comparison::Differs(found) = self.compare(&context) {
                witness = Some(self.shrink(*found));
            }
        }
        self.agenda = Some(agenda);
        witness
    }

    fn plan(&mut self) -> Vec<(usize, Context)> {
        let scenarios = Scout { forest: &mut self.forest, world: self.world, roots: self.roots }.scenarios();
        let mut known = FxHashSet::default();
        let mut agenda = Vec::new();
        for (rank, scenario) in scenarios.iter().enumerate() {
            let contexts = scenario.contexts().into_iter().filter(|context| known.insert(context.clone()));
            agenda
                .extend(contexts.map(|context| ((context.size() + rank.div_ceil(2)).min(Self::FULL_EFFORT), context)));
        }
        agenda.sort_by_key(|(due, _)| *due);
        agenda.reverse();
        agenda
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
            function: Some(self.roots[side as usize]),
            distance: context.distance,
        };
        enumerate(&mut self.forest, &program, mode)
    }
}
