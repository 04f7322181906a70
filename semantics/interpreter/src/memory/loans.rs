//! What the attributes of a pointer parameter promise about the accesses that are *based on* it.
//!
//! Such a parameter gets a provenance of its own, a *loan*, whose parent is the argument's. An access is based on the
//! parameter if the loan is among the ancestors of its pointer's provenance. A loan outlives its call, since `captures`
//! says what may be done with it afterwards.

use std::ops::Range;
use std::rc::Rc;

use super::allocation::{Action, Allocation, Kind, Touch, Veil};
use super::shadow::Shadow;
use crate::outcome::{Step, Stop};
use crate::value::{Site, Tag};

/// The kinds of access that are allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rights {
    pub read: bool,
    pub write: bool,
}

impl Rights {
    pub const ALL: Rights = Rights { read: true, write: true };
    pub const NONE: Rights = Rights { read: false, write: false };

    pub fn and(self, other: Rights) -> Rights {
        Rights { read: self.read && other.read, write: self.write && other.write }
    }
}

/// The promises of one parameter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Terms {
    /// The parameter for people, and the header or the call that has its attributes.
    pub name: String,
    pub site: Site,
    pub during: Rights,
    /// After the call; and then through its result.
    pub after: Rights,
    pub after_if_returned: Rights,
    pub may_learn_address: bool,
    pub may_test_for_null: bool,
    pub noalias: bool,
    pub nofree: bool,
    pub initializes: Vec<(i64, i64)>,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
}

/// The name of a loan that a store with `!captures` makes.
const STORED: &str = "a stored pointer";

impl Terms {
    pub const FREE: Terms = Terms {
        name: String::new(),
        site: Site::NONE,
        during: Rights::ALL,
        after: Rights::ALL,
        after_if_returned: Rights::ALL,
        may_learn_address: true,
        may_test_for_null: true,
        noalias: false,
        nofree: false,
        initializes: Vec::new(),
        dead_on_return: false,
        dead_on_unwind: false,
    };

    pub fn of_store(site: Site) -> Terms {
        Terms { name: STORED.into(), site, ..Terms::FREE }
    }

    /// Whether accesses through other pointers matter to it.
    pub(super) fn is_guard(&self) -> bool {
        self.noalias || self.is_write_only()
    }

    fn is_write_only(&self) -> bool {
        self.during.write && !self.during.read
    }

    fn tracks_writes(&self) -> bool {
        !self.initializes.is_empty() || self.dead_on_unwind
    }
}

#[derive(Clone, Debug)]
pub(super) struct Loan {
    pub allocation: Tag,
    pub parent: Tag,
    pub terms: Rc<Terms>,
    /// The time at which its call began.
    pub call: u64,
    /// The offset that the parameter points at.
    offset: u64,
    /// What is allowed once the call is over; `None` while it runs.
    left: Option<Rights>,
    pub written: Shadow<bool>,
    /// For `writeonly`: what has been written during the call, through any pointer.
    filled: Shadow<bool>,
    /// For `noalias`: a read and a write that are not based on the loan, then two that are.
    accesses: Shadow<[[Option<Site>; 2]; 2]>,
}

impl Loan {
    pub fn is_running(&self) -> bool {
        self.left.is_none()
    }

    /// The offsets that `initializes` names.
    pub fn to_initialize(&self) -> impl Iterator<Item = Range<u64>> {
        let at = |relative: i64| self.offset.wrapping_add(relative as u64);
        self.terms.initializes.iter().map(move |&(start, end)| at(start)..at(end))
    }

    fn broken(&self, what: String, promise: &str) -> Stop {
        let Terms { name, site, .. } = &*self.terms;
        Stop::undefined(format!("{what} through {name}, {promise}")).beside(*site, "the promise is made here")
    }

    fn admit(&mut self, allocation: &Allocation, touch: &Touch, veil: &mut Veil) -> Step<()> {
        let broken = |promise| Err(self.broken(touch.describe(allocation), promise));
        let (terms, offsets) = (&*self.terms, touch.offsets.clone());
        let is_unwritten = |offset: &u64| !self.written.get(*offset);
        let is_awaited =
            |offset: &u64| self.to_initialize().any(|range| range.contains(offset)) && is_unwritten(offset);
        match (self.left, touch.action) {
            (Some(Rights::ALL), _) | (Some(Rights { read: true, .. }), Action::Read) => {}
            (Some(_), _) if terms.name == STORED => return broken("which `!captures` does not allow"),
            (Some(_), _) => return broken("which `captures` does not allow after the call"),
            (None, Action::Read) if !terms.during.read && allocation.kind == Kind::Constant => {}
            (None, _) if terms.during == Rights::NONE => return broken("which is `readnone`"),
            (None, Action::Read) if !terms.during.read => {
                let is_early = |offset: &u64| !self.filled.get(*offset) || is_awaited(offset);
                veil.cover(offsets.filter(is_early), "it reads through a `writeonly` parameter");
            }
            (None, Action::Read) if terms.initializes.is_empty() => {}
            (None, Action::Read) => veil.cover(offsets.filter(is_awaited), "it reads what it `initializes` too early"),
            (None, _) if !terms.during.write => return broken("which is `readonly`"),
            (None, Action::Free) if terms.nofree => return broken("which is `nofree`"),
            (None, Action::Write) if terms.tracks_writes() => {
                if touch.manner.is_volatile_or_atomic && offsets.clone().any(|offset| is_awaited(&offset)) {
                    return broken("which `initializes` it, but not by a plain store");
                }
                offsets.for_each(|offset| *self.written.at(offset) = true);
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn guard(&mut self, is_based: bool, allocation: &Allocation, touch: &Touch) -> Step<()> {
        if self.terms.is_write_only() && touch.changes() {
            touch.offsets.clone().for_each(|offset| *self.filled.at(offset) = true);
        }
        for offset in touch.offsets.clone().filter(|_| self.terms.noalias) {
            let marks = self.accesses.at(offset);
            let [read, write] = marks[usize::from(!is_based)];
            let Some(other) = write.or(read.filter(|_| touch.changes())) else {
                marks[usize::from(is_based)][usize::from(touch.changes())] = Some(touch.manner.site);
                continue;
            };
            let (name, verb) = (&self.terms.name, if write.is_some() { "written" } else { "read" });
            let [own, others] = [is_based, !is_based].map(|based| if based { &**name } else { "another pointer" });
            let what = touch.describe(allocation);
            let clause = format!("{what} through {own} after it was {verb} through {others}, against `restrict`");
            return Err(Stop::undefined(clause)
                .beside(other, format!("it is {verb} through {others} here"))
                .beside(self.terms.site, format!("{name} is `noalias`")));
        }
        Ok(())
    }
}

/// Set in the tags of loans, and clear in those of allocations.
const LOAN: u32 = 1 << 31;

#[inline]
pub(super) fn index_of(tag: Tag) -> Option<usize> {
    (tag.0 & LOAN != 0).then_some((tag.0 & !LOAN) as usize)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Loans {
    pub all: Vec<Loan>,
    pub vacant: Vec<usize>,
    /// Those whose calls are under way, from the outermost.
    pub running: Vec<usize>,
}

impl Loans {
    #[inline]
    pub fn allocation_of(&self, tag: Tag) -> Tag {
        index_of(tag).map_or(tag, |index| self.all[index].allocation)
    }

    /// The loans that `tag` is based on, from the youngest.
    pub fn chain(&self, tag: Tag) -> impl Iterator<Item = &Loan> {
        let loan = |tag| index_of(tag).map(|index| &self.all[index]);
        std::iter::successors(loan(tag), move |child| loan(child.parent))
    }

    /// `tag` without the ended loans on top of it, and what those still allow.
    fn settled(&self, mut tag: Tag, rights_of: impl Fn(&Loan) -> Option<Rights>) -> (Tag, Rights, Option<&Loan>) {
        let (mut rights, mut strictest) = (Rights::ALL, None);
        for loan in self.chain(tag) {
            let Some(left) = rights_of(loan) else { break };
            if rights.and(left) != rights {
                (rights, strictest) = (rights.and(left), Some(loan));
            }
            tag = loan.parent;
        }
        (tag, rights, strictest)
    }

    fn add(&mut self, loan: Loan) -> Tag {
        let index = self.vacant.pop().unwrap_or(self.all.len());
        if loan.is_running() {
            self.running.push(index);
        }
        if index == self.all.len() {
            self.all.push(loan)
        } else {
            self.all[index] = loan
        }
        Tag(index as u32 | LOAN)
    }

    pub fn lend(&mut self, tag: Tag, offset: u64, terms: &Rc<Terms>, call: u64) -> Tag {
        let parent = self.settled(tag, |loan| loan.left.filter(|&left| left == Rights::ALL)).0;
        let (allocation, terms) = (self.allocation_of(tag), terms.clone());
        let (written, filled, accesses) = Default::default();
        self.add(Loan { allocation, parent, terms, call, offset, left: None, written, filled, accesses })
    }

    /// Ends the youngest running loan if it is of `call`, and gives it with its records.
    pub fn end(&mut self, call: u64) -> Option<Loan> {
        let index = self.running.pop_if(|index| self.all[*index].call == call)?;
        let loan = &mut self.all[index];
        loan.left = Some(loan.terms.after);
        (loan.filled, loan.accesses) = Default::default();
        let written = std::mem::take(&mut loan.written);
        Some(Loan { written, ..loan.clone() })
    }

    /// The provenance that `tag` has as the result of `call`, whose loans have ended.
    pub fn returned(&mut self, tag: Tag, call: u64) -> Tag {
        let rights_of = |loan: &Loan| if loan.call == call { Some(loan.terms.after_if_returned) } else { loan.left };
        match self.settled(tag, rights_of) {
            (parent, rights, Some(strictest)) => self.add(Loan { parent, left: Some(rights), ..strictest.clone() }),
            (parent, _, None) => parent,
        }
    }

    /// Checks an access against the loans that it is based on.
    pub fn admit(&mut self, mut tag: Tag, allocation: &Allocation, touch: &Touch, veil: &mut Veil) -> Step<()> {
        while let Some(index) = index_of(tag) {
            self.all[index].admit(allocation, touch, veil)?;
            tag = self.all[index].parent;
        }
        Ok(())
    }

    /// Checks an access against every running guard of its allocation.
    pub fn guard(&mut self, tag: Tag, allocation: &Allocation, touch: &Touch) -> Step<()> {
        let (root, mut left) = (self.allocation_of(tag), allocation.guards);
        for &index in self.running.iter().rev() {
            let loan = &self.all[index];
            if loan.allocation == root && loan.terms.is_guard() {
                let is_based = self.chain(tag).any(|ancestor| std::ptr::eq(ancestor, loan));
                self.all[index].guard(is_based, allocation, touch)?;
                left -= 1;
                if left == 0 {
                    break;
                }
            }
        }
        Ok(())
    }
}
