//! Finds out what the two functions touch, by running each alone on memories that steer it down different paths.
//!
//! Nothing here is trusted: it only decides which contexts are tried.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use crate::action::{Access, Action, Byte, Call, End, Location, Order, Scope, Value};
use crate::context::CallSite;
use crate::program::{Forest, NodeId};
use crate::search::World;

const SETTINGS: usize = 14;
const CELLS: usize = 6;
const CALLS: usize = 5;
/// The values that another thread may write to a cell, and those that it may wait for.
const VALUES: usize = 3;

/// An initial memory, and what the functions do from it.
pub(crate) struct Scenario {
    pub initial: Vec<(Location, Value)>,
    /// What another thread must write for the functions to end.
    pub needed: Vec<(Location, Value)>,
    /// Those on which the two sides differ come first.
    pub cells: Vec<Cell>,
    pub calls: Vec<(CallSite, Rc<Call>)>,
    /// The scopes that the source uses, other than the system.
    pub scopes: Vec<Scope>,
    /// Whether the source has an operation that is `seq_cst`.
    pub has_seq_cst: bool,
    /// Whether the source has a fence, or a call that may hold one.
    pub has_fence: bool,
}

/// A location that either function accesses.
pub(crate) struct Cell {
    pub location: Location,
    /// The ordering with which the context accesses it when it does not mean to synchronise.
    pub order: Order,
    pub is_read: bool,
    pub may_be_freed: bool,
    /// Values for another thread to write, the most telling first.
    pub news: Vec<Value>,
    /// Values that the functions write.
    pub written: Vec<Value>,
}

/// A write by another thread, seen by the function's `nth` read of the location.
#[derive(Clone)]
struct Feed {
    location: Location,
    value: Value,
    nth: usize,
}

#[derive(Clone, Default)]
struct Setting {
    initial: Vec<(Location, Value)>,
    feeds: Vec<Feed>,
}

/// What one function does alone.
#[derive(Default)]
struct Trace {
    steps: Vec<NodeId>,
    hangs: bool,
    undefined: bool,
}

pub(crate) struct Scout<'a, 'p> {
    pub forest: &'a mut Forest<'p>,
    pub world: &'a dyn World,
    /// The source and the target.
    pub roots: [NodeId; 2],
}

/// How far the exploration has come.
pub(crate) struct Survey {
    open: VecDeque<Setting>,
    shapes: FxHashSet<u64>,
    tried: usize,
}

impl Default for Survey {
    fn default() -> Survey {
        Survey { open: [Setting::default()].into(), shapes: FxHashSet::default(), tried: 0 }
    }
}

impl Scout<'_, '_> {
    /// The next scenario in which the source is defined, the plainest first.
    pub fn next(&mut self, survey: &mut Survey) -> Option<Scenario> {
        loop {
            let setting = survey.open.pop_front().filter(|_| survey.tried < SETTINGS)?;
            survey.tried += 1;
            let traces = self.run(&setting);
            survey.shapes.insert(self.shape(&traces));
            let (scenario, variations) = self.survey(&setting, &traces);
            let novel = variations.into_iter().filter(|(_, shape)| survey.shapes.insert(*shape));
            survey.open.extend(novel.map(|(setting, _)| setting));
            if survey.tried == 1 {
                survey.open.insert(survey.open.len().min(2), self.with_distinct_data(&scenario));
            }
            if !traces[0].undefined {
                return Some(scenario);
            }
        }
    }

    /// A setting in which no two cells hold the same, so that values which are mixed up show.
    fn with_distinct_data(&self, scenario: &Scenario) -> Setting {
        let cells =
            scenario.cells.iter().filter(|cell| !cell.order.is_coherent() && !self.world.is_local(cell.location));
        let values = cells.enumerate().filter_map(|(index, cell)| {
            Some((cell.location, self.world.values(cell.location).into_iter().rev().nth(index)?))
        });
        Setting { initial: values.collect(), feeds: Vec::new() }
    }

    fn run(&mut self, setting: &Setting) -> [Trace; 2] {
        self.roots.map(|root| {
            let bytes = setting.initial.iter().flat_map(|(location, value)| (location.start..).zip(value.0.clone()));
            let mut trace = Trace::default();
            self.follow(root, setting, &mut bytes.collect(), &mut trace);
            trace
        })
    }

    /// Runs a strand to its end, and each child where it is forked.
    fn follow(&mut self, mut at: NodeId, setting: &Setting, memory: &mut BTreeMap<u64, Byte>, trace: &mut Trace) {
        loop {
            trace.steps.push(at);
            at = match &self.forest[at].step.action {
                Action::Read(Access { location, .. }) | Action::Update(Access { location, .. }) => {
                    let nth = self.reads(trace).filter(|read| read.location == *location).count() - 1;
                    for feed in setting.feeds.iter().filter(|feed| feed.location == *location && feed.nth == nth) {
                        memory.extend((location.start..).zip(feed.value.0.clone()));
                    }
                    let byte = |address| memory.get(&address).copied().unwrap_or_else(|| self.world.initial(address));
                    let value = (location.start..location.end).map(byte).collect();
                    self.forest.answer(at, &value)
                }
                Action::Write(access, value) => {
                    memory.extend((access.location.start..).zip(value.0.clone()));
                    self.forest.next(at)
                }
                Action::Choose => self.forest.answer(at, &Value::flag(false)),
                Action::Fork(_) => {
                    let child = self.forest.answer(at, &Value::flag(true));
                    self.follow(child, setting, memory, trace);
                    self.forest.answer(at, &Value::flag(false))
                }
                Action::End(end) => {
                    trace.hangs |= matches!(end, End::Repeats(_));
                    trace.undefined |= matches!(end, End::Undefined(_) | End::Unknown);
                    return;
                }
                _ => self.forest.next(at),
            };
        }
    }

    fn actions<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = &'a Action> + Clone {
        trace.steps.iter().map(|node| &self.forest[*node].step.action)
    }

    fn reads<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = &'a Access> {
        self.actions(trace).filter_map(|action| match action {
            Action::Read(access) | Action::Update(access) => Some(access),
            _ => None,
        })
    }

    /// Stands for the paths that the two sides take.
    fn shape(&self, traces: &[Trace; 2]) -> u64 {
        let steps = traces.iter().flat_map(|trace| &trace.steps).map(|node| &self.forest[*node].step);
        FxBuildHasher.hash_one(steps.map(|step| (step.site, std::mem::discriminant(&step.action))).collect_vec())
    }

    /// Stands for everything that the two sides do.
    fn effect(&self, traces: &[Trace; 2]) -> u64 {
        FxBuildHasher.hash_one(traces.iter().flat_map(|trace| self.actions(trace)).collect_vec())
    }

    /// The scenario for a setting, and the settings one change away, each with its shape.
    fn survey(&mut self, setting: &Setting, traces: &[Trace; 2]) -> (Scenario, Vec<(Setting, u64)>) {
        let mut cells = Vec::new();
        let mut variations = Vec::new();
        let mut seen = traces.each_ref().map(|trace| Trace { steps: trace.steps.clone(), ..Trace::default() });
        let locations = self.locations(traces);
        for &location in &locations {
            let tried = self.try_values(setting, traces, location);
            for (feed, fed) in &tried {
                seen.iter_mut().zip(fed).for_each(|(seen, fed)| seen.steps.extend(&fed.steps));
                let mut varied = setting.clone();
                let is_written_first = matches!(self.accesses(&traces[0], location).next(), Some(Action::Write(..)));
                if feed.nth == 0 && !is_written_first && !self.world.is_local(location) {
                    varied.initial.retain(|(other, _)| *other != location);
                    varied.initial.push((location, feed.value.clone()));
                } else if traces[0].hangs {
                    varied.feeds.push(feed.clone());
                } else {
                    continue;
                }
                variations.push((varied, self.shape(fed)));
            }
            cells.push((location, tried.into_iter().map(|(feed, _)| feed.value).unique().take(VALUES).collect_vec()));
        }
        // What only another thread's write brings a function to touch is the likeliest to be protected by it.
        let later = self.locations(&seen).into_iter().filter(|location| !locations.contains(location));
        let mut cells = later.map(|location| (location, Vec::new())).chain(cells).collect_vec();
        cells.truncate(CELLS + 2);

        let source = self.actions(&seen[0]);
        let orders = source.clone().filter_map(|action| match action {
            Action::Fence(order, scope) => Some((*order, *scope)),
            _ => access_of(action).map(|access| (access.order, access.scope)),
        });
        let forks = seen.iter().flat_map(|trace| self.actions(trace)).any(|action| matches!(action, Action::Fork(_)));
        let scopes =
            orders.clone().map(|(_, scope)| scope).filter(|scope| ![Scope::NONE, Scope::SYSTEM].contains(scope));
        let scenario = Scenario {
            initial: setting.initial.clone(),
            needed: setting.feeds.iter().map(|feed| (feed.location, feed.value.clone())).collect(),
            cells: cells.into_iter().map(|(location, news)| self.cell(setting, &seen, location, news)).collect(),
            calls: self.calls(traces, &seen, forks),
            scopes: scopes.filter(|_| !forks).unique().collect(),
            has_seq_cst: orders.clone().any(|(order, _)| order == Order::SeqCst),
            has_fence: source.clone().any(|action| matches!(action, Action::Fence(..) | Action::Call(_))),
        };
        (scenario, variations)
    }

    fn accesses<'a>(&'a self, trace: &'a Trace, location: Location) -> impl Iterator<Item = &'a Action> + Clone {
        self.actions(trace)
            .filter(move |action| access_of(action).is_some_and(|access| access.location.overlaps(location)))
    }

    /// The locations that the context may touch: first those that the sides treat differently, then the atomic ones.
    fn locations(&self, traces: &[Trace; 2]) -> Vec<Location> {
        let history = |trace: &Trace, location: Location| {
            let (mut barriers, mut history) = (FxHasher::default(), Vec::new());
            for action in self.actions(trace) {
                let access = access_of(action);
                if access.is_some_and(|access| access.location.overlaps(location)) {
                    history.push((access.copied(), std::mem::discriminant(action), barriers.finish()));
                }
                if access.is_none_or(|access| access.order.is_coherent()) {
                    (access, std::mem::discriminant(action)).hash(&mut barriers);
                }
            }
            history
        };
        let accesses = traces.iter().flat_map(|trace| self.actions(trace)).filter_map(access_of);
        let (atomic, plain): (Vec<&Access>, Vec<_>) = accesses
            .filter(|access| !self.world.values(access.location).is_empty())
            .partition(|access| access.order.is_coherent());
        let rank = |accesses: Vec<&Access>| {
            let locations = accesses.into_iter().map(|access| access.location).unique();
            locations.sorted_by_cached_key(|location| history(&traces[0], *location) == history(&traces[1], *location))
        };
        rank(plain).interleave(rank(atomic)).unique().take(CELLS).collect()
    }

    /// Feeds each value to the reads of a location. Those that open a new path come first, then those that change
    /// a result.
    fn try_values(&mut self, setting: &Setting, traces: &[Trace; 2], location: Location) -> Vec<(Feed, [Trace; 2])> {
        let reads = traces.iter().map(|trace| self.reads(trace).filter(|read| read.location == location).count());
        let reads = reads.max().unwrap_or(0);
        let held = self.held(setting, location);
        let own = traces.iter().flat_map(|trace| self.actions(trace)).filter_map(|action| match action {
            Action::Write(_, value) if value.0.len() == location.size() && value.is_defined() => Some(value.clone()),
            _ => None,
        });
        let values = self.world.values(location).into_iter().chain(own).unique().collect_vec();
        let mut shapes = FxHashSet::from_iter([self.shape(traces)]);
        let mut effects = FxHashSet::from_iter([self.effect(traces)]);
        let mut tried = Vec::new();
        for (nth, value) in [0, reads.saturating_sub(1)].into_iter().dedup().take(reads).cartesian_product(values) {
            let feed = Feed { location, value, nth };
            let mut fed = setting.clone();
            fed.feeds.push(feed.clone());
            let fed = self.run(&fed);
            let (new_path, new_effect) = (shapes.insert(self.shape(&fed)), effects.insert(self.effect(&fed)));
            if new_path || (new_effect && feed.value != held) {
                tried.push((fed[0].undefined, !new_path, feed, fed));
            }
        }
        tried.sort_by_key(|(undefined, old_path, ..)| (*undefined, *old_path));
        let mut results = 0;
        tried.retain(|(_, old_path, ..)| {
            results += usize::from(*old_path);
            !old_path || results < VALUES
        });
        tried.into_iter().map(|(_, _, feed, fed)| (feed, fed)).collect()
    }

    fn held(&self, setting: &Setting, location: Location) -> Value {
        match setting.initial.iter().find(|(other, _)| *other == location) {
            Some((_, value)) => value.clone(),
            None => (location.start..location.end).map(|address| self.world.initial(address)).collect(),
        }
    }

    fn cell(&self, setting: &Setting, seen: &[Trace; 2], location: Location, mut news: Vec<Value>) -> Cell {
        let both = seen.iter().flat_map(|trace| self.accesses(trace, location));
        let written = both.clone().filter_map(|action| match action {
            Action::Write(access, value) if access.location == location && value.is_defined() => Some(value.clone()),
            _ => None,
        });
        let written = written.unique().take(VALUES).collect_vec();
        let held = self.held(setting, location);
        let is_fresh = |value: &Value| *value != held && !written.contains(value);
        if !news.iter().any(is_fresh) {
            news.extend(self.world.values(location).into_iter().find(is_fresh));
        }
        let source = self.accesses(&seen[0], location);
        let is_loose = |action: &Action| matches!(action, Action::Write(access, _) if access.order == Order::Unordered);
        let strongest = source.clone().filter_map(access_of).map(|access| access.order).max();
        let order = match strongest {
            None | Some(Order::Plain) => Order::Plain,
            _ if source.clone().any(is_loose) => Order::Unordered,
            _ => Order::Monotonic,
        };
        Cell {
            location,
            order,
            is_read: both.clone().any(|action| !matches!(action, Action::Write(..))),
            may_be_freed: self.world.may_be_freed(location),
            news,
            written,
        }
    }

    fn calls(&self, traces: &[Trace; 2], seen: &[Trace; 2], forks: bool) -> Vec<(CallSite, Rc<Call>)> {
        let calls = |trace| {
            self.actions(trace)
                .filter_map(|action| if let Action::Call(call) = action { Some(call.clone()) } else { None })
        };
        let made = calls(&traces[0]).collect_vec();
        let numbered = made.iter().enumerate().map(|(index, call)| {
            (made[..index].iter().filter(|earlier| earlier.callee == call.callee).count() as u32, call.clone())
        });
        // Calls by parallel strands have no order to be counted in.
        let sites = numbered
            .chain(calls(&seen[0]).map(|call| (0, call)))
            .map(|(nth, call)| (CallSite { callee: call.callee.clone(), nth: (!forks).then_some(nth) }, call));
        sites.unique_by(|(site, _)| site.clone()).take(CALLS).collect()
    }
}

fn access_of(action: &Action) -> Option<&Access> {
    match action {
        Action::Read(access) | Action::Update(access) | Action::Write(access, _) => Some(access),
        _ => None,
    }
}
