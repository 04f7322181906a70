//! Loads that take part of a store or parts of several, and stores that are cut to meet those of the other side.

use tv_parser::ir::{CastOp, Type};

use super::{At, Goal, Prover};
use crate::tag::Tag;
use crate::term::{Address, Kind, Term, Terms, Ty};

/// A vector with more lanes is not loaded lane by lane.
const MOST_LANES: u32 = 64;

impl Prover<'_> {
    /// What a load of `ty` gives at `offset` in a stored value.
    pub(super) fn part(&mut self, value: Term, offset: u64, ty: Ty) -> Option<Term> {
        if self.terms.ty_of(value) == ty && offset == 0 {
            return Some(value);
        }
        let size = self.terms.dense_size(ty).filter(|_| !self.setting.layout.big_endian())?;
        let is_raw = self.terms.is_bytes(self.terms.ty_of(value));
        match (self.terms.kind(value), &self.terms.args(value)[..]) {
            (Kind::Load, &[memory, pointer]) if is_raw => {
                let pointer = self.terms.later(pointer, offset);
                Some(self.load(memory, pointer, ty, size, None))
            }
            (Kind::Reload, &[stored, pointer, epoch]) if is_raw => {
                let (part, pointer) = (self.part(stored, offset, ty)?, self.terms.later(pointer, offset));
                Some(self.terms.reload(part, pointer, epoch))
            }
            _ => self.terms.part(value, offset, ty),
        }
    }

    /// A load as several smaller ones, if the newest store of `memory` has some of its bytes.
    pub(super) fn load_in_parts(&mut self, memory: Term, pointer: Term, ty: Ty, tag: Option<Tag>) -> Option<Term> {
        let (Kind::Store(_, length), &[_, at, _]) = (self.terms.kind(memory), &self.terms.args(memory)[..]) else {
            return None;
        };
        let start = Address::of(self.terms, pointer).distance_to(&Address::of(self.terms, at))?;
        let size = self.terms.dense_size(ty)? as i64;
        let edge = [start, start.saturating_add(length as i64)].into_iter().find(|edge| (1..size).contains(edge))?;
        self.load_around(memory, pointer, ty, edge as u64, tag)
    }

    /// A load as smaller ones, with an end of one at the `edge` if it is an integer.
    pub(super) fn load_around(&mut self, memory: Term, at: Term, ty: Ty, edge: u64, tag: Option<Tag>) -> Option<Term> {
        let size = self.terms.dense_size(ty).filter(|_| !self.setting.layout.big_endian())?;
        let load = |this: &mut Self, offset, ty: &Type, size| {
            let (pointer, ty) = (this.terms.later(at, offset), this.terms.ty(ty));
            this.load(memory, pointer, ty, size, tag)
        };
        match self.terms.spelled(ty).clone() {
            Type::Int(..=64) => {
                let [low, high] = [(0, edge), (edge, size - edge)]
                    .map(|(offset, size)| load(self, offset, &Type::Int(8 * size as u32), size));
                Some(self.terms.joined(ty, low, high))
            }
            Type::Vector(vector) if vector.len <= MOST_LANES => {
                let (stride, empty) = (size / u64::from(vector.len), self.terms.leaf(Kind::Poison, ty));
                Some((0..vector.len).fold(empty, |whole, lane| {
                    let value = load(self, u64::from(lane) * stride, &vector.element, stride);
                    self.terms.make(Kind::Insert(lane), ty, &[whole, value])
                }))
            }
            _ => None,
        }
    }

    /// A term that the target's load of an integer refines, made of wider or narrower loads among `ours`.
    pub(super) fn in_terms_of(&mut self, at: At, ours: &[Term], load: Term) -> Option<Term> {
        let place = |terms: &Terms, term| {
            let is_number = terms.kind(term) == Kind::Load && terms.int_width(terms.ty_of(term)).is_some();
            Some((
                Address::of(terms, *terms.args(term).get(1)?),
                terms.dense_size(terms.ty_of(term)).filter(|_| is_number)? as i64,
            ))
        };
        let ((address, size), ty) = (place(self.terms, load)?, self.terms.ty_of(load));
        let (memory, pointer) = (self.terms.args(load)[0], self.terms.args(load)[1]);
        for &own in ours.iter().filter(|_| !self.setting.layout.big_endian()) {
            let Some((start, length)) =
                place(self.terms, own).and_then(|(at, size)| Some((address.distance_to(&at)?, size)))
            else {
                continue;
            };
            if length > size && (size - length..=0).contains(&start) {
                let within = self.terms.later(self.terms.args(own)[1], -start as u64);
                let narrow = self.terms.make(Kind::Load, ty, &[self.terms.args(own)[0], within]);
                return self.prove(at, Goal::Refines(narrow, load)).then(|| self.terms.part(own, -start as u64, ty))?;
            }
            if length < size && start == 0 {
                let (low, high) = (self.terms.ty_of(own), self.terms.ty(&Type::Int(8 * (size - length) as u32)));
                let (first, rest) =
                    (self.terms.make(Kind::Load, low, &[memory, pointer]), self.terms.later(pointer, length as u64));
                let rest = self.load(memory, rest, high, (size - length) as u64, None);
                let is_next = |other: &&Term| {
                    self.terms.ty_of(**other) == high
                        && place(self.terms, **other).is_some_and(|at| address.distance_to(&at.0) == Some(length))
                };
                let rest = match ours.iter().find(is_next) {
                    Some(&other) => self.prove(at, Goal::Refines(other, rest)).then_some(other),
                    None => self.in_terms_of(at, ours, rest),
                }?;
                return self.prove(at, Goal::Refines(own, first)).then(|| self.terms.joined(ty, own, rest));
            }
        }
        None
    }

    /// The same memory, with its newest store made as several: the `size` bytes at `offset` last, and the rest before them.
    /// A vector is cut into all its lanes.
    pub(super) fn cut(&mut self, memory: Term, offset: u64, size: u64) -> Option<Term> {
        let (Kind::Store(tag, whole), &[before, pointer, value]) =
            (self.terms.kind(memory), &self.terms.args(memory)[..])
        else {
            return None;
        };
        let mut pieces = vec![(0, offset), (offset + size, whole - offset - size), (offset, size)];
        if let Type::Vector(vector) = self.terms.spelled(self.terms.ty_of(value)) {
            let stride = (2..=MOST_LANES).contains(&vector.len).then(|| (whole / u64::from(vector.len)).max(1))?;
            pieces = (0..whole / stride).map(|lane| (lane * stride, stride)).collect();
            pieces.sort_by_key(|&(start, _)| (offset..offset + size).contains(&start));
        }
        pieces.into_iter().filter(|piece| piece.1 > 0).try_fold(before, |memory, (start, size)| {
            let ty = self.terms.bytes(size);
            let (bytes, pointer) = (self.part(value, start, ty)?, self.terms.later(pointer, start));
            Some(self.store(memory, pointer, bytes, size, tag))
        })
    }

    /// Whether a store of `tgt` leaves bytes that refine those which a store of `src` leaves.
    pub(super) fn refine_stored(&mut self, at: At, src: Term, tgt: Term) -> bool {
        let both = match self.terms.ty_of(src) == self.terms.ty_of(tgt) {
            true => Some((src, tgt)),
            false => self.terms.bytes_of(src).zip(self.terms.bytes_of(tgt)),
        };
        both.is_some_and(|(src, tgt)| self.prove(at, Goal::Refines(src, tgt)))
    }

    /// Two values of one type that stand for these raw bytes, and of which the second refines the first only if the bytes do.
    pub(super) fn typed_alike(&mut self, src: Term, tgt: Term) -> Option<(Term, Term)> {
        let inner = |terms: &Terms, bytes| (terms.kind(bytes) == Kind::Bytes).then(|| terms.args(bytes)[0]);
        let ty = inner(self.terms, tgt).or(inner(self.terms, src)).map(|value| self.terms.ty_of(value))?;
        // A cast spreads poison over a lane or a scalar, so a vector of the source could gain some.
        let spreads = |value| {
            let own = self.terms.ty_of(value);
            own != ty && [own, ty].iter().any(|&ty| matches!(self.terms.spelled(ty), Type::Vector(_)))
        };
        let is_exact = |bytes| match self.terms.kind(bytes) {
            Kind::Bytes => !spreads(self.terms.args(bytes)[0]),
            kind => matches!(kind, Kind::Fill | Kind::Undef),
        };
        let is_cast = |terms: &Terms, value| {
            let ([from], Kind::Cast(CastOp::BitCast)) = (&terms.args(value)[..], terms.kind(value)) else {
                return None;
            };
            Some(*from).filter(|&from| inner(terms, src).is_some_and(|own| terms.ty_of(own) == terms.ty_of(from)))
        };
        if let Some(from) = inner(self.terms, tgt).and_then(|value| is_cast(self.terms, value))
            && !spreads(from)
        {
            return inner(self.terms, src).zip(Some(from));
        }
        (is_exact(src) && is_exact(tgt)).then(|| self.terms.part(src, 0, ty).zip(self.terms.part(tgt, 0, ty)))?
    }
}
