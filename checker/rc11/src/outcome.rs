//! What can be observed of an execution, and when a source's outcome allows a target's.

use std::collections::BTreeMap;

use crate::action::{Byte, Value};
use crate::graph::{EventId, Graph};
use crate::program::NodeId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Observer {
    /// The result of one part of a thread.
    Part { thread: usize, part: usize },
    /// The result of one of the program's callees.
    Callee(usize),
    /// The arguments of a call.
    Call(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outcome {
    /// A sorted set: how often and in which order calls are made is not observed. A part that never ends is absent.
    pub observed: Vec<(Observer, Value)>,
    /// The bytes that were written, at the end. Empty unless every thread ends.
    pub memory: BTreeMap<u64, Byte>,
    /// Whether some thread never ends.
    pub hangs: bool,
}

impl Outcome {
    pub fn allows(&self, tgt: &Outcome, initial: &dyn Fn(u64) -> Byte) -> bool {
        self.differences(tgt, initial).next().is_none()
    }

    /// What `tgt` shows that this outcome of the source does not allow.
    pub fn differences<'a>(
        &'a self,
        tgt: &'a Outcome,
        initial: &'a dyn Fn(u64) -> Byte,
    ) -> impl Iterator<Item = Difference<'a>> {
        let matches = |src: &(Observer, Value), tgt: &(Observer, Value)| src.0 == tgt.0 && src.1.allows(&tgt.1);
        let added = tgt.observed.iter().filter(move |tgt| !self.observed.iter().any(|src| matches(src, tgt)));
        let lost = self.observed.iter().filter(move |src| !tgt.observed.iter().any(|tgt| matches(src, tgt)));
        let byte =
            |outcome: &Outcome, address: u64| outcome.memory.get(&address).copied().unwrap_or_else(|| initial(address));
        let addresses = self.memory.keys().chain(tgt.memory.keys()).filter(|_| self.hangs == tgt.hangs);
        (self.hangs != tgt.hangs)
            .then_some(Difference::Termination)
            .into_iter()
            .chain(added.chain(lost).map(|(observer, _)| Difference::Observed(observer)))
            .chain(
                addresses.filter(move |at| !byte(self, **at).allows(byte(tgt, **at))).map(|at| Difference::Byte(*at)),
            )
    }
}

pub(crate) enum Difference<'a> {
    Termination,
    Observed(&'a Observer),
    Byte(u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Execution {
    pub graph: Graph,
    pub outcome: Outcome,
    pub fault: Option<Fault>,
}

/// Why an execution is undefined.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Race(EventId, EventId),
    /// A process ends so, at this event.
    Step(EventId),
}

/// What a program can do.
#[derive(Default)]
pub(crate) struct Behaviours {
    /// One execution for each defined outcome.
    pub executions: Vec<Execution>,
    pub undefined: Option<Execution>,
    /// Whether some execution could not be followed to its end.
    pub incomplete: bool,
    /// Whether any read races.
    pub racy: bool,
    /// The steps that a read's value has led to.
    pub visited: Vec<NodeId>,
}
