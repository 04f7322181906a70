//! Generic pointers that are known to point into one address space.
//!
//! An access through one is defined only within that space, so it is made there. It then has the terms of the access
//! that `infer-address-spaces` puts in its place, and misses the other spaces without a query.

use rustc_hash::FxHashMap;
use tv_parser::ir::Type;
use tv_term::{Term, Terms};

use super::Memory;
use super::access::Pointer;
use super::objects::Allocation;
use crate::run::Run;
use crate::step::Result;
use crate::value::Scalar;

/// How many merges of pointers are looked through.
const MAX_MERGES: u32 = 4;

/// For each provenance that has been cast out of a specific space: that space, and the casts.
pub(crate) type Widenings = FxHashMap<Term, (u32, Vec<Widening>)>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Widening {
    result: Term,
    is_null: Term,
    /// The result, unless the pointer is null.
    moved: Term,
}

fn mentions(t: &Terms, term: Term, condition: Term) -> bool {
    !t.is_const(condition) && t.reachable(&[term], |part| part >= condition).contains(&condition)
}

impl Memory {
    /// Notes a cast from a specific space, whose result has no provenance outside it, and gives its simplest address.
    pub(super) fn widened(&mut self, run: &mut Run, pointer: Scalar, cast: Scalar, from: u32, to: u32) -> Result<Term> {
        let t = run.t;
        if !run.env.spaces.is_generic(to) {
            return Ok(cast.bits);
        }
        let moved = t.zext_or_trunc(run.w.flat(from, pointer.bits), t.width(cast.bits));
        let is_null = run.w.null_of(from).map_or(Term::FALSE, |null| t.eq(pointer.bits, null));
        // Nothing is allocated at the null address.
        let named =
            matches!(self.allocations(run, cast.provenance)?[..], [(_, Allocation::Local(_) | Allocation::Global(_))]);
        let inside = named && self.in_bounds(run, pointer, from, Some(t.one(run.env.address_bits())))? == Term::TRUE;
        let widening = Widening { result: if inside { moved } else { cast.bits }, is_null, moved };
        let (space, casts) = self.widenings.entry(cast.provenance).or_insert((from, Vec::new()));
        if *space == from && mentions(t, widening.result, is_null) && !casts.contains(&widening) {
            casts.push(widening);
        }
        Ok(widening.result)
    }

    fn space_behind(&self, run: &Run, provenance: Term, merges: u32) -> Option<u32> {
        if let Some((space, _)) = self.widenings.get(&provenance) {
            return Some(*space);
        }
        let (_, then, otherwise) = run.t.as_ite(provenance).filter(|_| merges > 0)?;
        self.space_behind(run, then, merges - 1)
            .filter(|&space| Some(space) == self.space_behind(run, otherwise, merges - 1))
    }

    /// Whether a generic pointer was cast out of a space that cannot be written.
    pub(super) fn was_constant(&self, run: &Run, pointer: Pointer) -> bool {
        let behind = self.space_behind(run, pointer.value.provenance, MAX_MERGES);
        run.env.spaces.is_generic(pointer.space) && behind.is_some_and(|space| run.env.spaces.is_constant(space))
    }

    /// Whether a pointer of this type is in such a space, or was cast out of one.
    pub(crate) fn is_in_constant_space(&self, run: &Run, ty: &Type, provenance: Term) -> bool {
        let own = if let &Type::Ptr(space) = ty.scalar() { Some(space) } else { None };
        own.into_iter()
            .chain(self.space_behind(run, provenance, MAX_MERGES))
            .any(|space| run.env.spaces.is_constant(space))
    }

    /// The pointer in its own space, for an access of at least one byte.
    pub(super) fn in_own_space(&mut self, run: &mut Run, pointer: Pointer) -> Pointer {
        let (t, spaces) = (run.t, &run.env.spaces);
        let provenance = pointer.value.provenance;
        let wanted = spaces.is_generic(pointer.space) && !pointer.volatile && run.w.setup.pins.is_none();
        let known = self.space_behind(run, provenance, if wanted { MAX_MERGES } else { 0 });
        let Some(space) = known.filter(|&space| wanted && !spaces.is_constant(space)) else { return pointer };
        let value = run.defined(pointer.value, Term::TRUE, "has an address that is");
        let mut bits = value.bits;
        let casts = self.widenings.get(&provenance).map(|(_, casts)| casts.clone());
        for cast in casts.into_iter().flatten().rev().take(16) {
            let offset = t.sub(bits, cast.result);
            if !mentions(t, offset, cast.is_null) {
                run.undefined_if(cast.is_null, "accesses memory through a null pointer that was cast");
                bits = t.add(cast.moved, offset);
                break;
            }
        }
        let flat = run.w.flat(pointer.space, bits);
        let bits = run.w.address_in(space, flat);
        let outside = t.ne(run.w.flat(space, bits), flat);
        run.undefined_if(outside, "is outside the bounds of its allocation");
        Pointer { space, value: Scalar { bits, ..value }, ..pointer }
    }
}
