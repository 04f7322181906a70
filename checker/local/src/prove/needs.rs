//! That what the target does is defined, because of what the source does.

use itertools::Itertools;

use super::{At, Barrier, Doubt, Fact, Goal, Outcome, Prover, outcome};
use crate::program::{Access, Use};
use crate::tag::{Object, Origin};
use crate::term::{Address, Kind, Promise, Term, Terms};

/// How far back facts are searched whose terms do not look like the wanted one.
const RECENT: usize = 128;
/// How many of them are tried.
const TRIED: usize = 3;

impl Prover<'_> {
    /// Whether the source has needed the very same.
    pub fn is_evident(&mut self, at: At, goal: Goal) -> bool {
        match goal {
        Goal::Access(pointer, wanted) => self.facts.like(at, self.terms.key(pointer)).any(|point| {
            matches!(self.facts.fact(point), Fact::Access(known, made) if known == pointer && made.align >= wanted.align && self.covers(point, at, made, wanted))
        }),
        Goal::Defined(term) => self.is_evidently_defined(at, term),
 Goal::Made(call) => self.facts.like(at, self.terms.key(call)).any(|point| self.facts.fact(point) == Fact::Made(call)),
        Goal::Refines(Terms::TRUE, condition) => self.evident(at, condition) == Some(true),
        _ => false,
    }
    }

    /// Whether the source has needed something that looks the same.
    pub fn has_counterpart(&self, at: At, goal: Goal) -> bool {
        let Goal::Access(pointer, wanted) = goal else { return false };
        let is_usable =
            |point| matches!(self.facts.fact(point), Fact::Access(_, made) if self.covers(point, at, made, wanted));
        self.facts.like(at, self.terms.key(pointer)).any(is_usable)
    }

    pub(super) fn define(&mut self, at: At, term: Term) -> Outcome {
        if self.is_evidently_defined(at, term) {
            return Ok(());
        }
        let defined = |point| Some(self.facts.fact(point)).filter(|fact| fact.says_defined()).and_then(Fact::subject);
        let alike = self.facts.like(at, self.terms.key(term)).filter_map(defined).unique().take(16);
        let alike = alike.sorted_by_key(|&known| self.terms.age_gap(known, term)).take(2).collect_vec();
        let is_other = |&known: &Term| self.terms.ty_of(known) == self.terms.ty_of(term) && !alike.contains(&known);
        let others = self.facts.history(at).take(RECENT).filter_map(defined).filter(is_other).take(TRIED).collect_vec();
        if alike.iter().any(|&known| self.prove(at, Goal::Refines(known, term))) {
            return Ok(());
        }
        let is_number = self.terms.width(self.terms.ty_of(term)).is_some();
        let doubt =
            if is_number { self.lemma(at, Goal::Defined(term)) } else { Err(Doubt(self.joined.get(&term).copied())) };
        doubt.or_else(|doubt| {
            outcome(others.into_iter().any(|known| self.prove(at, Goal::Refines(known, term)))).or(Err(doubt))
        })
    }

    pub(super) fn find_call(&mut self, at: At, call: Term) -> Outcome {
        if let (Kind::Promise(Promise::Apart(size)), &[to, from]) = (self.terms.kind(call), &self.terms.args(call)[..])
        {
            let [to, from] = [to, from].map(|pointer| Address::of(self.terms, pointer));
            let is_far = to.distance_to(&from).is_some_and(|bytes| (size..1 << 40).contains(&bytes.unsigned_abs()));
            if is_far || self.are_apart(to.root, from.root) || self.are_apart(from.root, to.root) {
                return Ok(());
            }
        }
        let made = |point| if let Fact::Made(own) = self.facts.fact(point) { Some(own) } else { None };
        let points = self.facts.like(at, self.terms.key(call)).chain(self.facts.history(at).take(RECENT));
        let calls = points
            .filter_map(made)
            .filter(|&own| self.terms.head(own) == self.terms.head(call))
            .unique()
            .take(TRIED)
            .collect_vec();
        let is_made = calls.into_iter().any(|own| own == call || self.refine_operands(at, own, call));
        outcome(is_made).map_err(|_| self.last_join(at))
    }

    pub(super) fn allow(&mut self, at: At, pointer: Term, wanted: Access) -> Outcome {
        let usable = |this: &Self, point| match this.facts.fact(point) {
            Fact::Access(known, made) if this.covers(point, at, made, wanted) => Some((known, made)),
            _ => None,
        };
        let alike = self.facts.like(at, self.terms.key(pointer)).filter_map(|point| usable(self, point));
        let mut alike = alike.take(48).collect_vec();
        if alike.iter().any(|&(known, made)| known == pointer && made.align >= wanted.align) {
            return Ok(());
        }
        alike.sort_by_key(|&(known, made)| {
            (self.terms.age_gap(known, pointer), made.align < wanted.align, known != pointer)
        });
        for &(known, made) in alike.iter().unique_by(|one| one.0).take(TRIED) {
            if self.prove(at, Goal::Refines(known, pointer)) {
                return outcome(made.align >= wanted.align || self.is_aligned(at, pointer, wanted.align));
            }
        }

        let root = Address::of(self.terms, pointer).root;
        if let Some(join) = self.only_in_target(root)
            && self.split(at, Goal::Access(pointer, wanted), join).is_ok()
        {
            return Ok(());
        }
        let recent = self.facts.history(at).take(RECENT).filter_map(|point| usable(self, point)).collect_vec();
        let address = Address::of(self.terms, pointer);
        let distance = |this: &Self, known| Address::of(this.terms, known).distance_to(&address);
        if let Some(&(known, made)) = recent.iter().find(|one| distance(self, one.0) == Some(0) && !alike.contains(one))
            && self.prove(at, Goal::Refines(known, pointer))
        {
            return outcome(made.align >= wanted.align || self.is_aligned(at, pointer, wanted.align));
        }
        let is_within = |start: Option<i64>, size: u64| {
            start.is_some_and(|start| start >= 0 && (start as u64).saturating_add(wanted.size) <= size)
        };
        let of_root = self.facts.like(at, self.terms.key(address.root)).filter_map(|point| usable(self, point));
        let mut around = of_root.chain(recent.iter().copied());
        let is_inside =
            around.any(|(known, made)| is_within(Address::of(self.terms, known).distance_to(&address), made.size));
        drop(around);
        let is_inside = is_inside || self.is_tiled(at, &address, wanted);
        let extent = self.terms.known(address.root).filter(|known| self.may_read_ahead(wanted, known.object.as_ref()));
        let start = address.indices.is_empty().then_some(address.offset as i64);
        if is_inside || extent.and_then(|known| known.size).is_some_and(|size| is_within(start, size)) {
            return outcome(self.is_aligned(at, pointer, wanted.align));
        }
        let mut others = recent
            .iter()
            .filter(|one| one.1.size == wanted.size && !alike.contains(one) && distance(self, one.0).is_none())
            .filter(|one| !self.are_apart(Address::of(self.terms, one.0).root, address.root))
            .unique_by(|one| one.0)
            .collect_vec();
        others.sort_by_key(|(known, made)| {
            (
                made.tag != wanted.tag,
                Address::of(self.terms, *known).root != address.root,
                self.terms.age_gap(*known, pointer),
            )
        });
        for (rank, &(known, made)) in others.into_iter().take(TRIED).enumerate() {
            let doubted = self.doubted.len();
            if self.prove(at, Goal::Refines(known, pointer)) {
                return outcome(made.align >= wanted.align || self.is_aligned(at, pointer, wanted.align));
            }
            if rank > 0 || !alike.is_empty() {
                self.asides.extend(self.doubted.drain(doubted..));
            }
        }
        if wanted.how == Use::Read && self.carried.contains(&pointer) {
            // Its origin is that of some variable, which may turn out to differ from the slot.
            let tag = self.tags.with_origin(wanted.tag, Origin::Mixed);
            self.unallowed.push((pointer, Access { tag, ..wanted }));
        }
        Err(self.last_join(at))
    }

    /// That each way into the latest join may have what is missing here.
    fn last_join(&self, at: At) -> Doubt {
        let mut points = self
            .facts
            .conditions(at)
            .take(8)
            .filter(|&point| self.facts.barrier_since(point, at) != Some(Barrier::Frees));
        Doubt(points.find_map(|point| if let Fact::Join(join) = self.facts.fact(point) { Some(join) } else { None }))
    }

    /// Whether several accesses of the source together allow the `wanted` one.
    fn is_tiled(&self, at: At, address: &Address, wanted: Access) -> bool {
        let tiles = self.facts.history(at).take(4 * RECENT).filter_map(|point| match self.facts.fact(point) {
            Fact::Access(known, made) if self.covers(point, at, made, Access { size: 1, ..wanted }) => {
                Some((address.distance_to(&Address::of(self.terms, known))?, made.size))
            }
            _ => None,
        });
        wanted.size > 1 && super::memory::are_tiled(tiles.collect(), wanted.size)
    }

    /// Whether an access that the source `made` at `point` allows the `wanted` one at `at`, if their pointers agree.
    fn covers(&self, point: At, at: At, made: Access, wanted: Access) -> bool {
        let barrier = self.facts.barrier_since(point, at);
        made.size >= wanted.size
            && self.tags.implies(made.tag, wanted.tag)
            && match (wanted.how, made.how) {
                (Use::Write, Use::Write) => barrier.is_none(),
                (Use::Write, _) => false,
                (Use::Read, Use::Dereferenceable) if !self.may_read_ahead(wanted, None) => false,
                _ => barrier < Some(if self.tags.has_scopes(wanted.tag) { Barrier::Declares } else { Barrier::Frees }),
            }
    }

    /// Whether the target may make the access to readable bytes that the source does not touch.
    fn may_read_ahead(&self, wanted: Access, object: Option<&Object>) -> bool {
        let is_harmless = self.setting.may_read_ahead || matches!(object, Some(Object::Local(_) | Object::Constant));
        match wanted.how {
            Use::Dereferenceable => true,
            Use::Read => !self.tags.promises(wanted.tag) && is_harmless,
            Use::Write => false,
        }
    }

    /// Whether the pointer is well defined, with this alignment.
    fn is_aligned(&mut self, at: At, pointer: Term, align: u64) -> bool {
        let ty = self.terms.ty_of(pointer);
        let aligned = if align > 1 { self.terms.make(Kind::Aligned(align), ty, &[pointer]) } else { pointer };
        self.prove(at, Goal::Defined(aligned))
    }
}
