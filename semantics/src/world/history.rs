//! What the environment has done so far to this thread's permissions, and to the lives of its own allocations.
//!
//! Permissions follow Cho et al., "Sequential Reasoning for Optimizing Compilers under Weak Memory Concurrency"
//! (PLDI 2022): each byte may be neither read nor written, only read, or written. An acquire may raise a permission, a
//! release may lower it, and a call that synchronises may do both.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tv_term::{Bias, Term};

use super::{World, provenance};
use crate::assumption::Assumption;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct History(u32);

impl History {
    pub const START: History = History(0);
}

/// Each `Term` that is not a condition or a block selects the environment's answer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Happening {
    Acquire(Term),
    Release(Term),
    Synchronise(Term),
    /// This block is freed.
    Free(Term),
    /// A call may free any block, or any of these.
    MayFree(Term, Option<Rc<[Term]>>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Entry {
    After(History, Happening),
    Merge(Term, History, History),
}

/// What may not be done to a byte. `no_read` implies `no_write`.
#[derive(Clone, Copy)]
pub struct Permission {
    pub no_read: Term,
    pub no_write: Term,
    /// Another thread writes it although this one does too. That is no undefined behaviour, but a read may see both.
    pub contended: Term,
}

impl Permission {
    fn combine(self, other: Permission, f: impl Fn(Term, Term) -> Term) -> Permission {
        let [no_read, no_write, contended] =
            [(self.no_read, other.no_read), (self.no_write, other.no_write), (self.contended, other.contended)]
                .map(|(ours, theirs)| f(ours, theirs));
        Permission { no_read, no_write, contended }
    }
}

#[derive(Default)]
pub(crate) struct Histories {
    entries: Vec<Entry>,
    interned: FxHashMap<Entry, History>,
    permissions: FxHashMap<(History, Term), Permission>,
    alive: FxHashMap<(History, Term), Term>,
}

impl Histories {
    fn intern(&mut self, entry: Entry) -> History {
        *self.interned.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            History(self.entries.len() as u32)
        })
    }

    fn get(&self, history: History) -> Option<Entry> {
        self.entries.get(history.0.checked_sub(1)? as usize).cloned()
    }
}

impl World<'_> {
    pub(crate) fn happened(&mut self, before: History, when: Term, happening: Happening) -> History {
        let after = self.memory.histories.intern(Entry::After(before, happening));
        self.merge_histories(when, after, before)
    }

    pub(crate) fn merge_histories(&mut self, pick: Term, then: History, otherwise: History) -> History {
        match pick {
            Term::TRUE => then,
            Term::FALSE => otherwise,
            _ if then == otherwise => then,
            _ if self.t.not(pick) < pick => {
                self.memory.histories.intern(Entry::Merge(self.t.not(pick), otherwise, then))
            }
            _ => self.memory.histories.intern(Entry::Merge(pick, then, otherwise)),
        }
    }

    /// Whether writes may race. What a read then gives is undef, so it goes with the other undef in memory.
    pub(crate) fn has_contention(&self) -> bool {
        self.setup.threads && self.setup.undef_answers && !self.assumes(Assumption::NoRacingWrites)
    }

    /// The permission for the byte at a flat address.
    pub fn permission(&mut self, history: History, address: Term) -> Permission {
        if let Some(&known) = self.memory.histories.permissions.get(&(history, address)) {
            return known;
        }
        let t = self.t;
        let answer = |w: &World, name: &str, key: &[Term]| {
            let no_read = w.flag(&format!("permission.{name}.read"), key);
            let no_write = t.or(no_read, w.flag(&format!("permission.{name}.write"), key));
            let contended =
                if w.has_contention() { w.flag(&format!("permission.{name}.contended"), key) } else { Term::FALSE };
            Permission { no_read, no_write, contended }
        };
        let permission = match self.memory.histories.get(history) {
            None => answer(self, "entry", &[address]),
            Some(Entry::Merge(pick, then, otherwise)) => {
                let (a, b) = (self.permission(then, address), self.permission(otherwise, address));
                a.combine(b, |a, b| t.ite(pick, a, b))
            }
            Some(Entry::After(_, Happening::Synchronise(key))) => answer(self, "call", &[key, address]),
            Some(Entry::After(before, Happening::Acquire(key))) => {
                let (old, new) = (self.permission(before, address), answer(self, "acquire", &[key, address]));
                old.combine(new, |old, new| t.and(old, new))
            }
            Some(Entry::After(before, Happening::Release(key))) => {
                let (old, new) = (self.permission(before, address), answer(self, "release", &[key, address]));
                old.combine(new, |old, new| t.or(old, new))
            }
            Some(Entry::After(before, _)) => self.permission(before, address),
        };
        self.memory.histories.permissions.insert((history, address), permission);
        permission
    }

    /// Whether a call frees a block, if it may.
    pub(crate) fn frees(&self, key: Term, block: Term) -> Term {
        self.flag("frees", &[key, block])
    }

    /// Whether a block that is not a local is allocated.
    pub fn alive(&mut self, history: History, block: Term) -> Term {
        let t = self.t;
        let global = provenance::is_global(t, block);
        if global == Term::TRUE { global } else { t.or(global, self.survives(history, block)) }
    }

    fn survives(&mut self, history: History, block: Term) -> Term {
        if let Some(&known) = self.memory.histories.alive.get(&(history, block)) {
            return known;
        }
        let t = self.t;
        let alive = match self.memory.histories.get(history) {
            None => t.not(self.common("block.dead", &[block], 1, Bias::Zero)),
            Some(Entry::Merge(pick, then, otherwise)) => {
                t.ite(pick, self.survives(then, block), self.survives(otherwise, block))
            }
            Some(Entry::After(before, happening)) => {
                let freed = match happening {
                    Happening::Free(freed) => t.eq(freed, block),
                    Happening::MayFree(key, only) => {
                        let reached = only.map_or(Term::TRUE, |only| t.any(only.iter().map(|&one| t.eq(one, block))));
                        t.and(reached, self.frees(key, block))
                    }
                    _ => Term::FALSE,
                };
                t.and(self.survives(before, block), t.not(freed))
            }
        };
        self.memory.histories.alive.insert((history, block), alive);
        alive
    }
}
