//! Refinement of memories.
//!
//! The two chains of stores are undone from the newest. Once a store of the target is matched with one of the source,
//! nothing more is asked of those bytes, so older stores to them are dead. A store of the source may be taken out of
//! turn if the newer ones miss it.

use std::collections::VecDeque;

use super::forward::Place;
use super::{At, Change, Doubt, Goal, Outcome, Past, Prover, outcome};
use crate::tag::{Object, Origin, Tag, Tags};
use crate::term::{Kind, Term, Terms};

/// How many stores of the source may wait for their match.
const MOST_WAITING: usize = 24;
/// How many matched stores are remembered.
const MOST_MATCHED: usize = 48;

/// The bytes that are compared. Locals that only the source has never are.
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
    /// The stores on top of what is left of the source, newest first.
    waiting: Vec<Store>,
}

impl Comparison {
    /// Whether nothing more is asked of a store with this tag at `place`. A matched place with a tag excuses no other.
    fn covers(&self, place: &Place, tag: Tag) -> bool {
        self.matched.iter().any(|(_, newer)| newer.contains(place) && newer.tag.is_none_or(|own| own == tag))
    }
}

impl Prover<'_> {
    pub(super) fn refine_memories(&mut self, at: At, mut src: Term, mut tgt: Term, scope: Scope) -> Outcome {
        let only = if let Scope::Only(pointer, size, tag) = scope {
            Some(Place::new(self.terms, pointer, size, tag))
        } else {
            None
        };
        let mut state = Comparison { scope, only, matched: VecDeque::new(), waiting: Vec::new() };
        let original = (src, tgt);
        loop {
            let waiting = std::mem::take(&mut state.waiting);
            state.waiting = waiting.into_iter().filter(|store| !self.is_ignored(&state, store)).collect();
            let is_done = |this: &Self, src, tgt| {
                [Scope::All, scope].iter().any(|&scope| this.has_proved(at, Goal::Memory(src, tgt, scope)))
            };
            if state.waiting.is_empty() && is_done(self, src, tgt) {
                return Ok(());
            }
            // Nothing is asked of bytes that the source has just made poison.
            if let Some(store) = self
                .as_store(src)
                .filter(|store| state.waiting.is_empty() && self.terms.ty_of(store.value) == Terms::MEMORY)
            {
                let tag = (self.terms.kind(store.value) == Kind::Undef).then_some(store.tag);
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
            let Some(index) = self.partner(at, &mut state, &mut src, tgt, wanted) else { break };
            let found = state.waiting.remove(index);
            outcome(self.prove(at, Goal::Refines(found.value, wanted.value)))?;
            for store in [found, wanted].into_iter().take(if found.pointer == wanted.pointer { 1 } else { 2 }) {
                let place = Place::new(self.terms, store.pointer, store.size, None);
                if state.only.as_ref().is_some_and(|only| place.contains(only)) {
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

    fn as_store(&self, memory: Term) -> Option<Store> {
        let (Kind::Store(tag, size), &[before, pointer, value]) =
            (self.terms.kind(memory), &self.terms.args(memory)[..])
        else {
            return None;
        };
        Some(Store { before, pointer, value, size, tag })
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

    fn is_ignored(&self, state: &Comparison, store: &Store) -> bool {
        let is_overwritten = || {
            let place = Place::new(self.terms, store.pointer, store.size, None);
            state.covers(&place, store.tag)
        };
        self.is_out_of_scope(state.scope, store.tag)
            || state.only.as_ref().is_some_and(|only| self.misses(store.tag, Some((store.pointer, store.size)), only))
            || !state.matched.is_empty() && is_overwritten()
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

    /// Finds the source's store for `wanted`, and gives its place among those that are waiting.
    fn partner(&mut self, at: At, state: &mut Comparison, src: &mut Term, tgt: Term, wanted: Store) -> Option<usize> {
        let fits = |this: &Self, waiting: &[Store], index: usize| {
            let store = waiting[index];
            let place = || Place::new(this.terms, store.pointer, store.size, Some(store.tag));
            this.terms.ty_of(store.value) == this.terms.ty_of(wanted.value)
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
            let pointer = state.waiting[index].pointer;
            if self.terms.look_alike(pointer, wanted.pointer)
                && fits(self, &state.waiting, index)
                && self.prove(at, Goal::Refines(pointer, wanted.pointer))
            {
                return Some(index);
            }
            index += 1;
        }
        let candidates: Vec<usize> =
            (0..state.waiting.len()).filter(|&index| fits(self, &state.waiting, index)).take(2).collect();
        candidates
            .into_iter()
            .find(|&index| self.prove(at, Goal::Refines(state.waiting[index].pointer, wanted.pointer)))
    }

    /// The source's memory without one of its newest stores, if that stores poison or what is there already.
    fn without_idle_stores(&mut self, at: At, src: Term, tgt: Term) -> Option<Term> {
        if self.setting.must_write {
            return None;
        }
        let (mut newer, mut memory) = (Vec::<Store>::new(), src);
        while let Some(store) = self.as_store(memory).filter(|_| newer.len() < MOST_WAITING && memory != tgt) {
            let ty = self.terms.ty_of(store.value);
            let tag = Some(self.tags.without_scopes(store.tag, |_| true)).filter(|&tag| tag != Tags::NONE);
            let mut old = self.load(store.before, store.pointer, ty, store.size, tag);
            if self.terms.kind(old) == Kind::Reload && self.terms.kind(store.value) != Kind::Reload {
                old = self.terms.args(old)[0];
            }
            let is_whole = self.terms.width(ty).is_some_and(|width| u64::from(width) == 8 * store.size);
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
