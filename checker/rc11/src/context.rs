//! Contexts: what the caller, the callees and the other threads do around a function.
//!
//! A context is a few straight lines of loads, stores and waits. All that it reads is observed, so two functions differ
//! if some context can read something with one and not with the other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::action::{Access, Action, Byte, Call, End, Location, Order, Process, Scope, Transition, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    /// The bytes that differ from what the world holds.
    pub initial: Vec<(Location, Value)>,
    /// What the caller does before and after the call.
    pub before: Vec<Op>,
    pub after: Vec<Op>,
    pub callees: Vec<(CallSite, Vec<Op>)>,
    pub others: Vec<Other>,
    /// The smallest scope that holds the function's thread and another.
    pub distance: Scope,
}

impl Default for Context {
    fn default() -> Context {
        let (initial, before, after, callees, others) = Default::default();
        Context { initial, before, after, callees, others, distance: Scope::SYSTEM }
    }
}

/// Another thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Other {
    pub ops: Vec<Op>,
    /// The call that starts it, unless it runs from the beginning.
    pub start: Option<CallSite>,
    /// The call that waits for it.
    pub join: Option<CallSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallSite {
    pub callee: String,
    /// Which of the calls to it, from 0; `None` for each of them.
    pub nth: Option<u32>,
}

impl CallSite {
    pub(crate) fn is(&self, call: &Call, nth: u32) -> bool {
        self.callee == call.callee && self.nth.is_none_or(|wanted| wanted == nth)
    }
}

/// One step of the context. Whatever it reads is observed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Load(Location, Order),
    /// Loads until it gets this value.
    Await(Location, Order, Value),
    Store(Location, Order, Value),
    /// An exchange. If it does not get `expected`, the steps after it are skipped.
    Swap {
        location: Location,
        order: Order,
        value: Value,
        expected: Option<Value>,
    },
    Fence(Order),
    /// Frees the allocation that holds these bytes.
    Free(Location),
}

impl Context {
    /// Addresses from here up are the context's own variables. A function must not use them.
    pub const OWN: u64 = u64::MAX << 8;

    /// Whether each value has the size of its location, which is small. A context that was stored may have been edited.
    pub fn is_well_formed(&self) -> bool {
        let is_small =
            |location: &Location| location.end.checked_sub(location.start).is_some_and(|size| (1..=64).contains(&size));
        let fits = |location: &Location, value: &Value| is_small(location) && value.0.len() == location.size();
        let is_sound = |op: &Op| match op {
            Op::Load(location, _) | Op::Free(location) => is_small(location),
            Op::Await(location, _, value) | Op::Store(location, _, value) => fits(location, value),
            Op::Swap { location, value, expected, .. } => {
                expected.iter().chain([value]).all(|value| fits(location, value))
            }
            Op::Fence(_) => true,
        };
        self.initial.iter().all(|(location, value)| fits(location, value))
            && self.clone().scripts_mut().all(|ops| ops.iter().all(is_sound))
    }

    pub(crate) fn scripts_mut(&mut self) -> impl Iterator<Item = &mut Vec<Op>> {
        let callees = self.callees.iter_mut().map(|(_, ops)| ops);
        [&mut self.before, &mut self.after]
            .into_iter()
            .chain(callees)
            .chain(self.others.iter_mut().map(|other| &mut other.ops))
    }

    /// How many things the context does.
    pub(crate) fn size(&self) -> usize {
        let others = self.others.iter().map(|other| other.ops.len() + other.start.iter().chain(&other.join).count());
        let callees = self.callees.iter().map(|(_, ops)| ops.len());
        self.before.len() + self.after.len() + others.chain(callees).sum::<usize>()
    }

    pub(crate) fn initial_bytes(&self) -> BTreeMap<u64, Byte> {
        self.initial.iter().flat_map(|(location, value)| (location.start..).zip(value.0.iter().copied())).collect()
    }
}

/// Steps of the context as a process that returns what it has read. A step's site is its index.
pub(crate) struct Script(pub Vec<Op>);

impl Process for Script {
    fn run(&self, answers: &[Value]) -> Vec<Transition> {
        let mut steps = Vec::new();
        let mut answers = answers.iter();
        let mut seen = Value::default();
        for (site, op) in (0..).zip(&self.0) {
            let mut take = |action| steps.push(Transition { action, site });
            let (question, expected) = match op {
                Op::Store(location, order, value) => {
                    take(Action::Write(Access::new(*location, *order), value.clone()));
                    continue;
                }
                Op::Fence(order) => {
                    take(Action::Fence(*order, Scope::SYSTEM));
                    continue;
                }
                Op::Free(location) => {
                    take(Action::Free(*location));
                    continue;
                }
                Op::Load(location, order) => (Action::Read(Access::new(*location, *order)), None),
                Op::Await(location, order, value) => (Action::Read(Access::new(*location, *order)), Some(value)),
                Op::Swap { location, order, expected, .. } => {
                    (Action::Update(Access::new(*location, *order)), expected.as_ref())
                }
            };
            take(question);
            let Some(answer) = answers.next() else { return steps };
            seen.0.extend_from_slice(&answer.0);
            if let Op::Swap { location, order, value, .. } = op {
                take(Action::Write(Access::new(*location, *order), value.clone()));
            }
            let differs = |expected: &Value| expected.0.iter().zip(&answer.0).any(|(a, b)| a.bits() != b.bits());
            let end = match expected {
                Some(_) if !answer.is_defined() => End::Undefined("branches on undef".into()),
                Some(expected) if differs(expected) && matches!(op, Op::Await(..)) => End::Repeats(1),
                Some(expected) if differs(expected) => End::Return(seen.clone()),
                _ => continue,
            };
            take(Action::End(end));
            return steps;
        }
        steps.push(Transition { action: Action::End(End::Return(seen)), site: self.0.len() as u32 });
        steps
    }
}
