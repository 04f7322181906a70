//! What running calls have promised about all their accesses: `memory(...)`, `nofree`, `nosync` and `tail`.
//!
//! A promise does not cover what its call allocates, nor reads of constants. A read that it rules out gives poison,
//! since the LangRef asks only that such a read not be observed.

use super::allocation::{Action, Allocation, Kind, Touch, Veil};
use super::loans::{Loans, Rights};
use super::shadow::Shadow;
use crate::outcome::{Step, Stop};
use crate::value::{Site, Tag};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Effects {
    pub arguments: Rights,
    pub inaccessible: Rights,
    pub errno: Rights,
    pub other: Rights,
    pub nofree: bool,
    pub nosync: bool,
}

impl Effects {
    pub const ANY: Effects = Effects {
        arguments: Rights::ALL,
        inaccessible: Rights::ALL,
        errno: Rights::ALL,
        other: Rights::ALL,
        nofree: false,
        nosync: false,
    };
}

#[derive(Clone, Debug)]
struct Promise {
    effects: Effects,
    /// The time at which the call began, and its place.
    call: u64,
    site: Site,
    /// For a `tail` call, the time at which its caller began.
    tail_of: Option<u64>,
    /// By address.
    written: Shadow<bool>,
}

impl Promise {
    fn broken(&self, clause: String) -> Stop {
        Stop::undefined(clause).beside(self.site, "within this call")
    }
}

/// From the outermost call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Promises(Vec<Promise>);

impl Promises {
    pub fn begin(&mut self, effects: Effects, call: u64, site: Site, tail_of: Option<u64>) {
        if effects != Effects::ANY || tail_of.is_some() {
            self.0.push(Promise { effects, call, site, tail_of, written: Shadow::default() });
        }
    }

    /// Gives what the call was allowed to do with its arguments.
    pub(super) fn end(&mut self, call: u64) -> Rights {
        self.0.pop_if(|promise| promise.call == call).map_or(Rights::ALL, |promise| promise.effects.arguments)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Checks a use of state that the module cannot reach.
    pub fn use_inaccessible(&self, needed: Rights) -> Step<()> {
        match self.0.iter().find(|promise| promise.effects.inaccessible.and(needed) != needed) {
            Some(promise) => Err(promise.broken("uses state outside the program, against `memory(...)`".into())),
            None => Ok(()),
        }
    }

    pub fn synchronize(&self) -> Step<()> {
        match self.0.iter().find(|promise| promise.effects.nosync) {
            Some(promise) => Err(promise.broken("synchronises with another thread, against `nosync`".into())),
            None => Ok(()),
        }
    }

    pub(super) fn check(
        &mut self,
        (tag, loans): (Tag, &Loans),
        allocation: &Allocation,
        touch: &Touch,
        veil: &mut Veil,
        lenient: &mut bool,
    ) -> Step<()> {
        if allocation.kind == Kind::Constant {
            return Ok(());
        }
        let mut calls = loans.chain(tag).filter(|loan| loan.is_running()).map(|loan| loan.call).peekable();
        for promise in self.0.iter_mut().rev().take_while(|promise| allocation.born < promise.call) {
            let broken = |against| Err(promise.broken(format!("{}, {against}", touch.describe(allocation))));
            if allocation.kind == Kind::Stack && promise.tail_of.is_some_and(|caller| caller < allocation.born) {
                return broken("a local of a function that has made a `tail` call");
            }
            while calls.next_if(|&call| call > promise.call).is_some() {}
            let is_argument = calls.peek() == Some(&promise.call);
            let rights = match promise.effects {
                Effects { arguments, .. } if is_argument => arguments,
                Effects { errno, .. } if allocation.is_errno => errno,
                Effects { other, .. } => other,
            };
            let (base, offsets) = (allocation.base, touch.offsets.clone());
            match touch.action {
                Action::Read if rights.read => {}
                Action::Read => {
                    *lenient |= !rights.write;
                    let unwritten = offsets.filter(|offset| !promise.written.get(base + offset));
                    veil.cover(unwritten, "it reads memory that `memory(...)` rules out");
                }
                _ if !rights.write => return broken("against `memory(...)`"),
                Action::Free if promise.effects.nofree => return broken("against `nofree`"),
                Action::Write if !(promise.effects.arguments.read && promise.effects.other.read && rights.read) => {
                    offsets.for_each(|offset| *promise.written.at(base + offset) = true);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
