//! What a load reads: the value last stored there, or else the oldest memory that is sure to have the same bytes.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{At, Fact, Prover};
use crate::metadata::Meta;
use crate::program::Use;
use crate::tag::{Object, Origin, Tag, Tags};
use crate::term::{Address, Kind, Known, Term, Terms, Ty};

/// How many writes one load looks past.
const FARTHEST: u32 = 200;

/// One thing that may have happened to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    /// With its pointer, if that is known, and its size, which is 0 for any part of the object.
    Write(Tag, Option<(Term, u64)>),
    Declares(Meta),
    Anything,
}

#[derive(Clone)]
pub(crate) enum Past {
    /// This memory, and then any of these changes any number of times.
    Changed(Term, Rc<[Change]>),
    /// One of these memories.
    Joined(Rc<[Term]>),
}

/// Where a load has got to on its way back, and what is left of its tag.
type Position = (Term, Option<Tag>);

/// Bytes that are accessed.
#[derive(Clone)]
pub(super) struct Place {
    pub address: Address,
    pub size: u64,
    /// That of an access that the source makes there.
    pub tag: Option<Tag>,
}

impl Place {
    pub fn new(terms: &Terms, pointer: Term, size: u64, tag: Option<Tag>) -> Place {
        Place { address: Address::of(terms, pointer), size, tag }
    }

    pub fn contains(&self, other: &Place) -> bool {
        let start = self.address.distance_to(&other.address);
        start.is_some_and(|start| start >= 0 && (start as u64).saturating_add(other.size) <= self.size)
    }
}

impl Prover<'_> {
    /// The value of a load that is defined, and whose tag the source has too.
    pub fn load(&mut self, memory: Term, pointer: Term, ty: Ty, size: u64, tag: Option<Tag>) -> Term {
        self.sizes.insert(ty, size);
        let mut place = self.place(pointer, size, tag);
        let origin = place.tag.map(|tag| self.tags.origin(tag).clone());
        if origin == Some(Origin::Shared(Object::Constant)) {
            let content = self.terms.content(&self.setting.layout, pointer, ty);
            return content.unwrap_or_else(|| self.terms.make(Kind::Load, ty, &[self.first_memory, pointer]));
        }
        let memory = self.skip(memory, &mut place);
        let is_alone = !self.setting.has_racing_writes || matches!(origin, Some(Origin::Private(_)));
        match self.stored(memory, &place, ty) {
            Some(value) if is_alone || self.terms.kind(value) == Kind::Undef => value,
            Some(value) => self.terms.reload(value, pointer, self.under_stores(memory)),
            None => self
                .load_in_parts(memory, pointer, ty, place.tag)
                .unwrap_or_else(|| self.terms.make(Kind::Load, ty, &[memory, pointer])),
        }
    }

    /// The place of an access, with what its pointer shows of its origin.
    fn place(&mut self, pointer: Term, size: u64, tag: Option<Tag>) -> Place {
        let mut place = Place::new(self.terms, pointer, size, tag);
        if tag.is_none_or(|tag| matches!(self.tags.origin(tag), Origin::Mixed | Origin::Unknown)) {
            let origin = match self.terms.known(place.address.root).and_then(|known| known.object.clone()) {
                Some(Object::Local(local)) if self.setting.private.contains(&local) => {
                    Origin::Private(Object::Local(local))
                }
                Some(object @ (Object::Local(_) | Object::Constant)) => Origin::Shared(object),
                _ => return place,
            };
            place.tag = Some(self.tags.with_origin(tag.unwrap_or(Tags::NONE), origin));
        }
        place
    }

    /// What the newest change of `memory` has put in the place, if it has written all of it.
    fn stored(&mut self, memory: Term, place: &Place, ty: Ty) -> Option<Term> {
        if let (Kind::Store(_, size), &[_, pointer, value]) = (self.terms.kind(memory), &self.terms.args(memory)[..]) {
            let whole = Place::new(self.terms, pointer, size, None);
            let offset = whole.address.distance_to(&place.address).filter(|_| whole.contains(place))?;
            return self.part(value, offset as u64, ty);
        }
        match (self.births.get(&memory), self.terms.kind(place.address.root)) {
            (Some(&(object, byte)), _) if object == place.address.root => self.terms.filled(ty, byte),
            (_, Kind::Local(local)) if memory == self.first_memory && self.setting.unmarked.contains(&local) => {
                self.terms.dense_size(ty).map(|_| self.terms.leaf(Kind::Undef, ty))
            }
            _ => None,
        }
    }

    /// The value that the target has brought through a join in place of the source's load, or else the load.
    pub fn available(&mut self, at: At, load: Term) -> Term {
        let (Kind::Load, &[memory, pointer]) = (self.terms.kind(load), &self.terms.args(load)[..]) else { return load };
        let root = Address::of(self.terms, pointer).root;
        let Some(&join) = [memory, root].iter().filter_map(|term| self.joined.get(term)).max() else { return load };
        let (join, doubts) = (self.joins[join].clone(), (self.doubted.len(), self.wishes.len()));
        let ty = self.terms.ty_of(load);
        let candidates: Vec<Term> =
            join.symbols[join.shared..].iter().copied().filter(|&one| self.terms.ty_of(one) == ty).take(12).collect();
        let found = candidates.into_iter().find(|&symbol| {
            self.resembles(&join, load, symbol, at) && self.suspects(at, super::Goal::Refines(load, symbol))
        });
        self.doubted.truncate(doubts.0);
        self.wishes.truncate(doubts.1);
        found.unwrap_or(load)
    }

    /// The value that the source has loaded before a join in place of the target's load, or else the load.
    pub fn anticipated(&mut self, at: At, load: Term) -> Term {
        let (Kind::Load, &[_, pointer]) = (self.terms.kind(load), &self.terms.args(load)[..]) else { return load };
        let Some(join) = self.only_in_target(Address::of(self.terms, pointer).root) else { return load };
        let join = self.joins[join].clone();
        let ty = self.terms.ty_of(load);
        let candidates: Vec<Term> =
            join.symbols[..join.shared].iter().copied().filter(|&one| self.terms.ty_of(one) == ty).take(12).collect();
        let found = candidates.into_iter().find(|&symbol| {
            self.resembles(&join, load, symbol, at) && self.suspects(at, super::Goal::Refines(symbol, load))
        });
        found.unwrap_or(load)
    }

    /// Whether the load and the symbol look the same on some way into the join.
    fn resembles(&mut self, join: &super::Join, load: Term, symbol: Term, at: At) -> bool {
        let (tag, least) = (self.tag_at(at, load), self.terms.level(join.symbols[0]));
        join.ways.iter().take(4).any(|(_, values)| {
            let mut map = join.symbols.iter().copied().zip(values.iter().copied()).collect();
            let [memory, pointer] =
                [0, 1].map(|index| self.terms.substitute(self.terms.args(load)[index], &mut map, least));
            let value = self.load(memory, pointer, self.terms.ty_of(load), self.size_of(load), tag);
            self.terms.look_alike(value, map[&symbol])
        })
    }

    pub fn store(&mut self, memory: Term, pointer: Term, value: Term, size: u64, tag: Tag) -> Term {
        let value = if self.terms.kind(value) == Kind::Bytes { self.terms.args(value)[0] } else { value };
        let (stored, root) = (
            self.terms.make(Kind::Store(tag, size), Terms::MEMORY, &[memory, pointer, value]),
            self.under_stores(memory),
        );
        self.roots.insert(stored, root);
        if let Some(object) = self.named_object(tag) {
            let age = self.terms.age(stored);
            self.first_writes.entry(object).and_modify(|first| *first = age.min(*first)).or_insert(age);
            self.floors.insert(stored, *self.floors.get(&memory).unwrap_or(&memory));
        }
        stored
    }

    /// The local or global variable that an access with this tag is to, if that is known.
    fn named_object(&self, tag: Tag) -> Option<Object> {
        let (Origin::Shared(object) | Origin::Private(object)) = self.tags.origin(tag) else { return None };
        matches!(object, Object::Local(_) | Object::Variable(_)).then(|| object.clone())
    }

    /// The memory under a run of stores to named objects, if the object of `place` is named and has not been stored to by then.
    fn under_other_objects(&self, memory: Term, place: &Place) -> Option<Term> {
        let (floor, object) = (*self.floors.get(&memory)?, self.named_object(place.tag?)?);
        self.first_writes.get(&object).is_none_or(|&first| first > self.terms.age(memory)).then_some(floor)
    }

    /// The memory with poison in these bytes.
    pub fn blank(&mut self, memory: Term, pointer: Term, size: u64, tag: Tag) -> Term {
        let nothing = self.terms.leaf(Kind::Poison, Terms::MEMORY);
        self.store(memory, pointer, nothing, size, tag)
    }

    /// The memory, except that it may lack stores with this tag to these bytes.
    pub fn defer(&mut self, memory: Term, pointer: Term, size: u64, tag: Tag) -> Term {
        let pending = self.terms.leaf(Kind::Undef, Terms::MEMORY);
        self.store(memory, pointer, pending, size, tag)
    }

    pub fn defer_all(&mut self, memory: Term, places: &[(Tag, Term, u64)]) -> Term {
        places.iter().fold(memory, |memory, &(tag, pointer, size)| self.defer(memory, pointer, size, tag))
    }

    /// The symbol that a chain of stores starts from.
    pub(super) fn under_stores(&self, mut memory: Term) -> Term {
        while let Kind::Store(..) = self.terms.kind(memory) {
            memory = self.roots.get(&memory).copied().unwrap_or_else(|| self.terms.args(memory)[0]);
        }
        memory
    }

    pub(super) fn size_of(&self, load: Term) -> u64 {
        self.sizes[&self.terms.ty_of(load)]
    }

    /// The tag of an access that the source has made to the bytes of `load`. Its scopes may have ended, so they are left out.
    pub(super) fn tag_at(&mut self, at: At, load: Term) -> Option<Tag> {
        let (pointer, size) = (self.terms.args(load)[1], self.size_of(load));
        let is_there = |known| known == pointer || self.has_proved(at, super::Goal::Refines(known, pointer));
        let tags = self.facts.like(at, self.terms.key(pointer)).filter_map(|point| match self.facts.fact(point) {
            Fact::Access(known, made) if made.how != Use::Dereferenceable && made.size >= size && is_there(known) => {
                Some(made.tag)
            }
            _ => None,
        });
        let tag = tags.take(4).max_by_key(|&tag| self.tags.promises(tag))?;
        Some(self.tags.without_scopes(tag, |_| true))
    }

    /// A load, with what is known by now. Any other term is left as it is. The result refines the load, and is the same
    /// if the pointer is well defined.
    pub(super) fn forward_again(&mut self, at: At, term: Term, must_be_same: bool) -> Term {
        let (Kind::Load, &[memory, pointer]) = (self.terms.kind(term), &self.terms.args(term)[..]) else { return term };
        let (tag, ty, size) = (self.tag_at(at, term), self.terms.ty_of(term), self.size_of(term));
        if tag.is_none() && must_be_same && !self.is_evidently_defined(at, pointer) {
            return term;
        }
        self.load(memory, pointer, ty, size, tag)
    }

    /// A load through a `select`, as a `select` of loads. That refines it, and is the same if the pointer is well defined.
    pub(super) fn load_either(&mut self, at: At, term: Term) -> Option<Term> {
        let (Kind::Load, &[memory, pointer]) = (self.terms.kind(term), &self.terms.args(term)[..]) else { return None };
        let root = Address::of(self.terms, pointer).root;
        let (Kind::Select, &[condition, then, otherwise]) = (self.terms.kind(root), &self.terms.args(root)[..]) else {
            return None;
        };
        let (tag, ty, size) = (self.tag_at(at, term), self.terms.ty_of(term), self.size_of(term));
        let [then, otherwise] = [then, otherwise].map(|arm| {
            let pointer = self.terms.rerooted(pointer, root, arm);
            self.load(memory, pointer, ty, size, tag)
        });
        Some(self.terms.make(Kind::Select, ty, &[condition, then, otherwise]))
    }

    /// Whether a write with this tag, at these bytes if they are known, leaves `place` alone.
    pub(super) fn misses(&self, tag: Tag, bytes: Option<(Term, u64)>, place: &Place) -> bool {
        let by_distance = |(pointer, size): (Term, u64)| {
            let address = Address::of(self.terms, pointer);
            match address.distance_to(&place.address) {
                Some(start) => {
                    size > 0 && (if start < 0 { place.size } else { size }..1 << 40).contains(&start.unsigned_abs())
                }
                None => {
                    self.are_apart(address.root, place.address.root) || self.are_apart(place.address.root, address.root)
                }
            }
        };
        place.tag.is_some_and(|own| self.tags.are_disjoint(own, tag)) || bytes.is_some_and(by_distance)
    }

    /// Whether `root` is known to point into another object than `other` does.
    pub(super) fn are_apart(&self, root: Term, other: Term) -> bool {
        match [root, other].map(|root| self.terms.known(root).and_then(|known| known.object.clone())) {
            [Some(Object::Fresh(level)), _] if self.terms.level(other) < level && !self.may_be_forged(other, 6) => true,
            [Some(Object::Local(local)), None] => self.pointees(other) & Object::bit(local) == 0,
            [Some(own), Some(other)] => Origin::Shared(own).is_apart_from(&Origin::Shared(other)),
            _ => false,
        }
    }

    /// The memory before the writes that leave `place` alone. The place loses the scopes that began since.
    pub(super) fn skip(&mut self, memory: Term, place: &mut Place) -> Term {
        self.skip_within(memory, place, &mut { FARTHEST }, &mut FxHashMap::default())
    }

    fn skip_within(
        &mut self,
        mut memory: Term,
        place: &mut Place,
        steps: &mut u32,
        joins: &mut FxHashMap<Position, Position>,
    ) -> Term {
        while *steps > 0 {
            *steps -= 1;
            memory = self.under_other_objects(memory, place).unwrap_or(memory);
            if let (Kind::Store(tag, size), &[before, pointer, _]) =
                (self.terms.kind(memory), &self.terms.args(memory)[..])
            {
                if !self.misses(tag, Some((pointer, size)), place) {
                    break;
                }
                memory = before;
                continue;
            }
            if self.births.get(&memory).is_some_and(|birth| birth.0 == place.address.root) {
                break;
            }
            let original = place.tag;
            match self.pasts.get(&memory).cloned() {
                Some(Past::Changed(before, changes)) => {
                    let is_declared = |scope| changes.contains(&Change::Declares(scope));
                    place.tag = original.map(|tag| self.tags.without_scopes(tag, is_declared));
                    let is_harmless = |change: &Change| match *change {
                        Change::Write(tag, bytes) => self.misses(tag, bytes, place),
                        Change::Declares(_) => true,
                        Change::Anything => false,
                    };
                    if !changes.iter().all(is_harmless) {
                        break;
                    }
                    memory = before;
                }
                Some(Past::Joined(ways)) => {
                    if let Some(&(found, tag)) = joins.get(&(memory, original)) {
                        place.tag = tag;
                        return found;
                    }
                    let mut found = None;
                    for &way in ways.iter() {
                        // A scope that began on one way is lost on the later ones too, which is only weaker.
                        let end = self.skip_within(way, place, steps, joins);
                        if *found.get_or_insert(end) != end {
                            found = None;
                            break;
                        }
                    }
                    joins.insert((memory, original), (found.unwrap_or(memory), place.tag));
                    return found.unwrap_or(memory);
                }
                None => break,
            }
        }
        memory
    }

    /// All that may have happened between `start` and `end`. Pointers with symbols from `level` on are not kept.
    pub fn changes(&self, start: Term, end: Term, level: u32, with_blanks: bool) -> Vec<Change> {
        let (mut changes, mut pending, mut seen) = (Vec::new(), vec![end], FxHashSet::from_iter([start]));
        while let Some(memory) = pending.pop() {
            match (self.terms.kind(memory), self.pasts.get(&memory)) {
                _ if !seen.insert(memory) => {}
                _ if self.terms.level(memory) < self.terms.level(start) => changes.push(Change::Anything),
                (Kind::Store(..), _)
                    if !with_blanks && self.terms.ty_of(self.terms.args(memory)[2]) == Terms::MEMORY =>
                {
                    pending.push(self.terms.args(memory)[0])
                }
                (Kind::Store(tag, size), _) => {
                    changes.push(Change::Write(tag, Some((self.terms.args(memory)[1], size))));
                    pending.push(self.terms.args(memory)[0]);
                }
                (_, Some(Past::Changed(before, more))) => {
                    changes.extend(more.iter());
                    pending.push(*before);
                }
                (_, Some(Past::Joined(ways))) => pending.extend(ways.iter()),
                (_, None) => changes.push(Change::Anything),
            }
        }
        for change in &mut changes {
            if let Change::Write(_, bytes) = change {
                let object = bytes.map(|(pointer, _)| (Address::of(self.terms, pointer).root, 0));
                let object = object.filter(|&(root, _)| {
                    self.pointees(root) != u64::MAX && self.terms.known(root).is_none()
                        || matches!(self.terms.known(root), Some(Known { object: Some(Object::Fresh(_)), .. }))
                });
                *bytes = bytes.iter().copied().chain(object).find(|&(pointer, _)| self.terms.level(pointer) < level);
            }
        }
        changes
    }
}
