//! `!alias.scope` and `!noalias`: two accesses to one byte, of which one writes, must not be separated by them.
//!
//! Scopes relate the accesses of one run of a function. Those of a call cover all that the callee does. A
//! `noalias.scope.decl` begins a new instance of its scope, which says nothing about earlier accesses.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::allocation::{Allocation, Touch};
use super::trips::{ParallelLoop, Trips};
use crate::outcome::{Step, Stop};
use crate::value::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub id: u32,
    pub domain: u32,
}

/// The two lists of one instruction, and the parallel loops of its function that it is independent in.
#[derive(Debug)]
pub(crate) struct ScopeLists {
    pub within: Vec<Scope>,
    pub apart: Vec<Scope>,
    pub loops: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Record {
    lists: Rc<ScopeLists>,
    /// The instruction with the lists, and the time at which it began.
    site: Site,
    time: u64,
    changes: bool,
}

/// The scoped accesses of one run of a function.
#[derive(Clone, Debug, Default)]
struct Log {
    /// The instruction that is running, if it has scopes.
    current: Option<Record>,
    /// By the birth of the allocation, and the offset.
    bytes: FxHashMap<(u64, u64), SmallVec<[Record; 1]>>,
    declared: FxHashMap<Scope, u64>,
    trips: Trips,
}

/// A log for each running function that has scopes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scopes(Vec<Log>);

impl Scopes {
    pub fn enter_function(&mut self, time: u64) {
        self.0.push(Log { trips: Trips::since(time), ..Log::default() });
    }

    pub fn leave_function(&mut self) {
        self.0.pop();
    }

    pub fn begin_instruction(&mut self, lists: Option<&Rc<ScopeLists>>, site: Site, time: u64) {
        if let Some(log) = self.0.last_mut() {
            log.current = lists.map(|lists| Record { lists: lists.clone(), site, time, changes: false });
        }
    }

    /// `at` is the index of the instruction that begins.
    pub fn count_trips(&mut self, loops: &[ParallelLoop], at: u32, time: u64) {
        if let Some(log) = self.0.last_mut() {
            log.trips.reach(loops, at, time);
        }
    }

    pub fn declare(&mut self, scope: Scope, time: u64) {
        if let Some(log) = self.0.last_mut() {
            log.declared.insert(scope, time);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn check(&mut self, allocation: &Allocation, touch: &Touch) -> Step<()> {
        for Log { current, bytes, declared, trips } in &mut self.0 {
            let Some(own) = current.as_ref().filter(|own| allocation.born < own.time) else { continue };
            own.lists.loops.iter().try_for_each(|&number| trips.check(number, allocation, touch))?;
            if own.lists.within.is_empty() && own.lists.apart.is_empty() {
                continue;
            }
            let own = Record { changes: touch.changes(), ..own.clone() };
            for offset in touch.offsets.clone() {
                let records = bytes.entry((allocation.born, offset)).or_default();
                let clashes = |other: &&Record| {
                    let holds = |scope: &Scope| declared.get(scope).is_none_or(|&time| time < other.time);
                    (own.changes || other.changes)
                        && other.time != own.time
                        && (separates(&own.lists, &other.lists, holds) || separates(&other.lists, &own.lists, holds))
                };
                if let Some(other) = records.iter().find(clashes) {
                    let what = touch.describe(allocation);
                    let clause = format!("{what}, against the `restrict` that `!alias.scope` and `!noalias` stand for");
                    let verb = if other.changes { "written" } else { "read" };
                    return Err(Stop::undefined(clause).beside(other.site, format!("it is {verb} here")));
                }
                records.retain(|other| (other.site, other.changes) != (own.site, own.changes));
                records.push(own.clone());
            }
        }
        Ok(())
    }
}

/// Whether, in some domain, all the scopes that `a` is within are among those that `b` is apart from.
fn separates(a: &ScopeLists, b: &ScopeLists, holds: impl Fn(&Scope) -> bool) -> bool {
    a.within.iter().any(|first| {
        a.within
            .iter()
            .filter(|scope| scope.domain == first.domain)
            .all(|scope| b.apart.contains(scope) && holds(scope))
    })
}
