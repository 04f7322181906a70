//! Refinement of memories.
//!
//! The two chains of stores are undone from the newest. Once a store of the target is matched with one of the source,
//! nothing more is asked of those bytes, so older stores to them are dead. A store of the source may be taken out of
//! turn if the newer ones miss it.

use std::collections::VecDeque;

use itertools::Itertools;
use smallvec::SmallVec;

use super::forward::Place;
use super::{At, Change, Doubt, Fact, Goal, Outcome, Past, Prover, outcome};
use crate::program::Use;
use crate::tag::{Object, Origin, Tag, Tags};
use crate::term::{Address, Head, Kind, Term, Terms};

/// How many stores of the source may wait for their match.
const MOST_WAITING: usize = 48;
/// How many matched stores are remembered.
const MOST_MATCHED: usize = 96;

/// The bytes that are compared. Locals that only the source has are among them only as those of a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    All,
    ButLocals,
    ButLocal(u32),
    /// Those of one load, with the tag that the source has for them.
    Only(Term, u64, Option<Tag>),
}

#[derive(Clone, Copy)]
struct Store {
    before: Term,
    pointer: Term,
    value: Term,
    size: u64,
    tag: Tag,
}

struct Comparison {
    scope: Scope,
    only: Option<Place>,
    matched: VecDeque<(Store, Place)>,
    /// Bytes that a load is known to miss, since the source writes them with a tag that is disjoint from the load's.
    missed: Vec<Place>,
    /// The stores on top of what is left of the source, newest first.
    waiting: Vec<Store>,
}

impl Comparison {
    /// Whether nothing more is asked of a store with this tag at `place`. A matched place with a tag excuses no other.
    fn covers(&self, place: &Place, tag: Tag) -> bool {
        let newer = self
            .matched
            .iter()
            .map(|one| &one.1)
            .filter(|newer| newer.tag.is_none_or(|own| own == tag))
            .chain(&self.missed);
        let tiles = newer.filter_map(|newer| Some((place.address.distance_to(&newer.address)?, newer.size)));
        are_tiled(tiles.collect(), place.size)
    }
}

/// Whether each of the first `size` bytes is in one of the `tiles`, which are starts and sizes.
pub(super) fn are_tiled(mut tiles: SmallVec<[(i64, u64); 8]>, size: u64) -> bool {
    tiles.sort_unstable();
    let reach = |end: i64, &(start, size): &(i64, u64)| {
        if start <= end { end.max(start.saturating_add(size as i64)) } else { end }
    };
    tiles.iter().fold(0, reach) as u64 >= size
}

/// What was found for a store of the target.
enum Partner {
    /// The source's store, by its place among those that are waiting.
    Waiting(usize),
    /// The target's memory, with that store cut where one of the source starts or ends.
    Cut(Term),
}

impl Prover<'_> {
    pub(super) fn refine_memories(&mut self, at: At, mut src: Term, mut tgt: Term, scope: Scope) -> Outcome {
        let only = if let Scope::Only(pointer, size, tag) = scope {
            Some(Place::new(self.terms, pointer, size, tag))
        } else {
            None
        };
        let missed = only.as_ref().map(|only| self.missed_by(at, only)).unwrap_or_default();
        let mut state = Comparison { scope, only, missed, matched: VecDeque::new(), waiting: Vec::new() };
        let original = (src, tgt);
        let wider = match scope {
            Scope::Only(pointer, _, tag) if self.may_be_only_in_source(pointer, tag) => scope,
            _ => Scope::All,
        };
        loop {
            let waiting = std::mem::take(&mut state.waiting);
            state.waiting = waiting.into_iter().filter(|store| !self.is_ignored(&state, store)).collect();
            let is_done = |this: &Self, src, tgt| {
                [wider, scope].iter().any(|&scope| this.has_proved(at, Goal::Memory(src, tgt, scope)))
            };
            if state.waiting.is_empty() && is_done(self, src, tgt) {
                return Ok(());
            }
            // Nothing is asked of bytes that the source has just made poison.
            if let Some(store) = self
                .as_store(src)
                .filter(|store| state.waiting.is_empty() && self.terms.ty_of(store.value) == Terms::MEMORY)
            {
                let tag = self.excused_tag(&store);
                state.matched.push_front((store, Place::new(self.terms, store.pointer, store.size, tag)));
                src = store.before;
                continue;
            }
            let older = (self.without_ignored(&mut state, src), self.without_ignored(&mut state, tgt));
            if older != (src, tgt) {
                (src, tgt) = older;
                continue;
            }
            let Some(wanted) = self.as_store(tgt).filter(|_| src != tgt) else { break };
            let index = match self.partner(at, &mut state, &mut src, tgt, wanted) {
                Some(Partner::Waiting(index)) => index,
                Some(Partner::Cut(pieces)) => {
                    tgt = pieces;
                    continue;
                }
                None if self.makes_up(at, &state, src, wanted) => {
                    state.matched.push_front((wanted, Place::new(self.terms, wanted.pointer, wanted.size, None)));
                    tgt = wanted.before;
                    continue;
                }
                None => break,
            };
            let found = state.waiting.remove(index);
            outcome(self.refine_stored(at, found.value, wanted.value))?;
            for store in [found, wanted].into_iter().take(if found.pointer == wanted.pointer { 1 } else { 2 }) {
                let place = Place::new(self.terms, store.pointer, store.size, self.excused_tag(&found));
                if place.tag.is_none() && state.only.as_ref().is_some_and(|only| place.contains(only)) {
                    return Ok(());
                }
                state.matched.push_front((store, place));
            }
            state.matched.truncate(MOST_MATCHED);
            // What was looked at and need not wait goes back, so that equal chains are seen to be equal.
            while let Some(last) =
                state.waiting.last().filter(|last| state.waiting.len() > index && last.before == src).copied()
            {
                src = self.store(src, last.pointer, last.value, last.size, last.tag);
                state.waiting.pop();
            }
            tgt = wanted.before;
        }
        for store in std::mem::take(&mut state.waiting).into_iter().rev() {
            src = self.store(src, store.pointer, store.value, store.size, store.tag);
        }
        let simpler = self.without_idle_stores(at, src, tgt);
        let roots = [src, tgt].map(|memory| self.under_stores(memory));
        let join =
            roots.iter().filter(|_| roots[0] != roots[1]).filter_map(|root| self.joined.get(root).copied()).max();
        let [src, tgt] = [simpler.unwrap_or(src), tgt].map(|mut memory| {
            for (store, place) in state.matched.iter().rev() {
                let mark = if place.tag.is_some() { Prover::defer } else { Prover::blank };
                memory = mark(self, memory, store.pointer, store.size, store.tag);
            }
            memory
        });
        match join {
            _ if simpler.is_some() && (src, tgt) != original => outcome(self.prove(at, Goal::Memory(src, tgt, scope))),
            Some(join) => self.split(at, Goal::Memory(src, tgt, scope), join),
            None => Err(Doubt(self.latest_join_in([original.0, original.1]))),
        }
    }

    /// The latest join that a pointer of the newest stores depends on.
    fn latest_join_in(&self, memories: [Term; 2]) -> Option<usize> {
        let pointers = memories.into_iter().filter_map(|memory| Some(self.as_store(memory)?.pointer));
        self.latest_join(pointers.collect(), |_| false)
    }

    /// Whether the target's store puts what the source has there already in bytes that the target has lagged in.
    fn makes_up(&mut self, at: At, state: &Comparison, src: Term, wanted: Store) -> bool {
        let mut older =
            std::iter::successors(self.as_store(wanted.before), |store| self.as_store(store.before)).take(MOST_WAITING);
        let is_mark = |store: &Store| self.terms.ty_of(store.value) == Terms::MEMORY;
        let is_lagging = !is_mark(&wanted) && older.any(|store| is_mark(&store) && store.pointer == wanted.pointer);
        drop(older);
        let Some(theirs) = is_lagging.then(|| self.terms.bytes_of(wanted.value)).flatten() else { return false };
        let again = |memory, store: &Store| self.store(memory, store.pointer, store.value, store.size, store.tag);
        let memory = state.waiting.iter().rev().fold(src, again);
        let ours = self.load(memory, wanted.pointer, self.terms.ty_of(theirs), wanted.size, None);
        self.prove(at, Goal::Refines(ours, theirs))
    }

    fn missed_by(&self, at: At, load: &Place) -> Vec<Place> {
        let written = |point| match self.facts.fact(point) {
            Fact::Access(pointer, made)
                if made.how == Use::Write && self.tags.separated(made.tag, load.tag?, |_| false) =>
            {
                Some(Place::new(self.terms, pointer, made.size, None))
            }
            _ => None,
        };
        self.facts.history(at).take(4 * MOST_WAITING).filter_map(written).take(MOST_WAITING / 2).collect()
    }

    fn as_store(&self, memory: Term) -> Option<Store> {
        let (Kind::Store(tag, size), &[before, pointer, value]) =
            (self.terms.kind(memory), &self.terms.args(memory)[..])
        else {
            return None;
        };
        Some(Store { before, pointer, value, size, tag })
    }

    /// The tag of the stores that a [deferring](Self::defer) mark stands for.
    fn excused_tag(&self, store: &Store) -> Option<Tag> {
        (self.terms.head(store.value) == Head::plain(Kind::Undef, Terms::MEMORY)).then_some(store.tag)
    }

    fn is_out_of_scope(&self, scope: Scope, tag: Tag) -> bool {
        let (Origin::Private(Object::Local(local)) | Origin::Shared(Object::Local(local))) = self.tags.origin(tag)
        else {
            return false;
        };
        match scope {
            Scope::Only(..) => false,
            _ => scope == Scope::ButLocals || scope == Scope::ButLocal(*local) || self.is_only_in_source(tag),
        }
    }

    /// Whether the tag is of a local that the target lacks, and that no event can get at but through its operands.
    pub fn is_only_in_source(&self, tag: Tag) -> bool {
        matches!(self.tags.origin(tag), Origin::Private(Object::Local(local)) if self.setting.only_in_source.contains(local))
    }

    /// Whether a load through the pointer may see bytes that [`Scope::All`] leaves out.
    pub(super) fn may_be_only_in_source(&self, pointer: Term, tag: Option<Tag>) -> bool {
        match tag {
            _ if self.setting.only_in_source.is_empty() => false,
            Some(tag) if *self.tags.origin(tag) != Origin::Mixed => self.is_only_in_source(tag),
            _ => {
                let pointees = self.pointees(pointer);
                self.setting.only_in_source.iter().any(|&local| pointees & Object::bit(local) != 0)
            }
        }
    }

    fn is_ignored(&self, state: &Comparison, store: &Store) -> bool {
        let is_overwritten = || {
            let place = Place::new(self.terms, store.pointer, store.size, None);
            state.covers(&place, store.tag)
        };
        self.is_out_of_scope(state.scope, store.tag)
            || state.only.as_ref().is_some_and(|only| self.misses(store.tag, Some((store.pointer, store.size)), only))
            || state.matched.len() + state.missed.len() > 0 && is_overwritten()
    }

    /// The memory without its newest change, if nothing that is compared depends on that.
    fn without_ignored(&mut self, state: &mut Comparison, memory: Term) -> Term {
        if let Some(store) = self.as_store(memory) {
            return if self.is_ignored(state, &store) { store.before } else { memory };
        }
        if let Some(only) = &mut state.only {
            return self.skip(memory, only);
        }
        let is_unseen = |change: &Change| match *change {
            Change::Write(tag, _) if self.is_only_in_source(tag) => true,
            Change::Write(tag, _) if self.carried.contains(&memory) && self.is_out_of_scope(state.scope, tag) => true,
            Change::Write(tag, Some((pointer, size @ 1..))) if self.carried.contains(&memory) => {
                let place = Place::new(self.terms, pointer, size, None);
                state.covers(&place, tag)
            }
            _ => false,
        };
        match self.pasts.get(&memory) {
            Some(Past::Changed(before, changes)) if changes.iter().all(is_unseen) => *before,
            _ => memory,
        }
    }

    /// Finds the source's store for `wanted`.
    fn partner(&mut self, at: At, state: &mut Comparison, src: &mut Term, tgt: Term, wanted: Store) -> Option<Partner> {
        let is_mark = |this: &Self, store: Store| this.terms.ty_of(store.value) == Terms::MEMORY;
        let address = Address::of(self.terms, wanted.pointer);
        let fits = |this: &Self, waiting: &[Store], index: usize| {
            let store = waiting[index];
            let place = || Place::new(this.terms, store.pointer, store.size, Some(store.tag));
            store.size == wanted.size
                && is_mark(this, store) == is_mark(this, wanted)
                && this.excused_tag(&store).is_none_or(|tag| tag == wanted.tag)
                && waiting[..index]
                    .iter()
                    .all(|newer| this.misses(newer.tag, Some((newer.pointer, newer.size)), &place()))
        };
        let mut index = 0;
        while index < MOST_WAITING {
            if index == state.waiting.len() {
                let older = self.without_ignored(state, *src);
                if older != *src {
                    *src = older;
                    continue;
                }
                let Some(store) = self.as_store(*src).filter(|_| *src != tgt) else { break };
                state.waiting.push(store);
                *src = store.before;
            }
            let own = state.waiting[index];
            // Both stores are defined, so equal addresses need no proof that the pointers refine.
            let start = address.distance_to(&Address::of(self.terms, own.pointer));
            let start =
                start.filter(|start| start.unsigned_abs() < 1 << 40 && !is_mark(self, own) && !is_mark(self, wanted));
            if let Some(start) = start {
                let (first, end) = (start.max(0), (start + own.size as i64).min(wanted.size as i64));
                let shared = (end - first).max(0) as u64;
                if shared == wanted.size && shared == own.size && fits(self, &state.waiting, index) {
                    return Some(Partner::Waiting(index));
                }
                if (1..wanted.size).contains(&shared)
                    && let Some(pieces) = self.cut(tgt, first as u64, shared)
                {
                    return Some(Partner::Cut(pieces));
                }
                if (1..own.size).contains(&shared) && shared == wanted.size {
                    let whole = self.store(own.before, own.pointer, own.value, own.size, own.tag);
                    if let Some(pieces) = self.cut(whole, (first - start) as u64, shared) {
                        let pieces = std::iter::successors(Some(pieces), |&memory| Some(self.as_store(memory)?.before));
                        let pieces =
                            pieces.take_while(|&memory| memory != own.before).filter_map(|one| self.as_store(one));
                        state.waiting.splice(index..=index, pieces.collect::<Vec<_>>());
                        continue;
                    }
                }
            } else if self.terms.look_alike(own.pointer, wanted.pointer)
                && fits(self, &state.waiting, index)
                && self.prove(at, Goal::Refines(own.pointer, wanted.pointer))
            {
                return Some(Partner::Waiting(index));
            }
            index += 1;
        }
        let may_be_there = |&index: &usize| {
            let own = state.waiting[index];
            fits(self, &state.waiting, index)
                && !self.misses(
                    Tags::NONE,
                    Some((own.pointer, own.size)),
                    &Place::new(self.terms, wanted.pointer, wanted.size, None),
                )
        };
        let candidates: Vec<usize> = (0..state.waiting.len()).filter(may_be_there).take(2).collect();
        let is_there = |&index: &usize| self.prove(at, Goal::Refines(state.waiting[index].pointer, wanted.pointer));
        candidates.into_iter().find(is_there).map(Partner::Waiting)
    }

    /// The source's memory without one of its newest stores, if that stores poison or what is there already.
    fn without_idle_stores(&mut self, at: At, src: Term, tgt: Term) -> Option<Term> {
        if self.setting.must_write {
            return None;
        }
        let (mut newer, mut memory) = (Vec::<Store>::new(), src);
        while let Some(store) = self.as_store(memory).filter(|_| newer.len() < MOST_WAITING && memory != tgt) {
            let ty = self.terms.ty_of(store.value);
            if ty == Terms::MEMORY {
                newer.push(store);
                memory = store.before;
                continue;
            }
            let tag = Some(self.tags.without_scopes(store.tag, |_| true)).filter(|&tag| tag != Tags::NONE);
            let mut old = self.load(store.before, store.pointer, ty, store.size, tag);
            if self.terms.kind(old) == Kind::Reload && self.terms.kind(store.value) != Kind::Reload {
                old = self.terms.args(old)[0];
            }
            let is_whole = self.terms.dense_size(ty).is_some()
                || self.terms.int_width(ty).is_some_and(|width| u64::from(width) == 8 * store.size);
            let is_likely = self.terms.look_alike(store.value, old) || self.terms.kind(store.value) == Kind::Poison;
            if is_whole && is_likely && self.prove(at, Goal::Refines(store.value, old)) {
                let again =
                    |memory, store: &Store| self.store(memory, store.pointer, store.value, store.size, store.tag);
                return Some(newer.iter().rev().fold(store.before, again));
            }
            newer.push(store);
            memory = store.before;
        }
        None
    }
}

impl Prover<'_> {
    /// The tags and places of the source's newest stores that the target seems to lack, and of those that it is known to.
    pub fn lagging(&self, src: Term, tgt: Term) -> Vec<(Tag, Term, u64)> {
        let [ours, theirs] = [src, tgt].map(|memory| {
            let chain = std::iter::successors(Some(memory), |&memory| Some(self.as_store(memory)?.before));
            chain.take(MOST_WAITING).filter_map(|memory| self.as_store(memory)).collect::<Vec<_>>()
        });
        let is_mark = |store: &&Store| self.terms.ty_of(store.value) == Terms::MEMORY;
        let newest =
            |all: &[Store], pointer| all.iter().find(|one| self.terms.look_alike(one.pointer, pointer)).copied();
        let is_lacked = |store: &&Store| {
            newest(&ours, store.pointer).is_some_and(|own| own.before == store.before)
                && !self.is_only_in_source(store.tag)
                && newest(&theirs, store.pointer).is_none_or(|other| !self.terms.look_alike(other.value, store.value))
        };
        let is_open = |mark: &&Store| newest(&theirs, mark.pointer).is_some_and(|own| is_mark(&&own));
        let all = ours.iter().filter(is_lacked).chain(theirs.iter().filter(is_mark).filter(is_open));
        all.map(|store| (store.tag, store.pointer, store.size)).unique().collect()
    }

    /// Takes off a memory its newest stores that are `hidden`, and that the newer ones miss. Gives what is left, and for each of
    /// those stores, oldest first, a memory that ends with it.
    pub fn lift(&mut self, mut memory: Term, hidden: impl Fn(&Self, Term, u64, Tag) -> bool) -> (Term, Vec<Term>) {
        let (mut stay, mut lifted) = (Vec::<Store>::new(), Vec::new());
        while let Some(store) = self.as_store(memory).filter(|_| stay.len() + lifted.len() < MOST_WAITING) {
            let place = Place::new(self.terms, store.pointer, store.size, Some(store.tag));
            let is_free = hidden(self, store.pointer, store.size, store.tag)
                && stay.iter().all(|newer| self.misses(newer.tag, Some((newer.pointer, newer.size)), &place));
            if is_free {
                lifted.push(memory)
            } else {
                stay.push(store)
            }
            memory = store.before;
        }
        lifted.reverse();
        let again = |memory, store: &Store| self.store(memory, store.pointer, store.value, store.size, store.tag);
        (stay.iter().rev().fold(memory, again), lifted)
    }

    /// Makes on `memory` the stores that were [lifted](Self::lift). Their scopes may have ended, so they are left out.
    pub fn replay(&mut self, memory: Term, lifted: &[Term]) -> Term {
        lifted.iter().fold(memory, |memory, &one| {
            let Some(store) = self.as_store(one) else { return memory };
            let tag = self.tags.without_scopes(store.tag, |_| true);
            self.store(memory, store.pointer, store.value, store.size, tag)
        })
    }

    /// Whether an access with this tag, at the first bytes if they are known, leaves the second alone.
    pub fn keeps_off(&self, (tag, bytes): (Tag, Option<(Term, u64)>), (own, size, own_tag): (Term, u64, Tag)) -> bool {
        let origins = [tag, own_tag].map(|tag| self.tags.origin(tag));
        let place = Place::new(self.terms, own, size, None);
        origins[0].is_apart_from(origins[1]) || self.misses(tag, bytes, &place)
    }
}
