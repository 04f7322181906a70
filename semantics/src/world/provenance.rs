//! Provenance: which allocation a pointer may access, and which parameter it is based on.
//!
//! | Bits | Field |
//! |---|---|
//! | 0 to 23 | The *block*: 0 for none, else an allocation of the environment's, a global or a local |
//! | 24 to 30 | The *tag*: the parameter's number plus one, if its attributes make that matter |
//! | 31 | The pointer was made from an integer. With no block, the byte is data |

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tv_term::{Bias, Term, Terms};

use super::World;
use crate::assumption::Assumption;
use crate::value::Scalar;
use crate::world::symbols::Owner;

pub const BITS: u32 = 32;
pub const BLOCK_BITS: u32 = 24;
const TAG_BITS: u32 = 7;
/// Solvers favour values with few bits set. This keeps those clear of the globals that neither side mentions.
pub const DEFAULT_BLOCK: u32 = 0x2a_5001;
const GLOBAL_BIT: u32 = 22;
const LOCAL_BIT: u32 = 23;
pub(crate) const GLOBAL: u32 = 1 << GLOBAL_BIT;
pub const LOCAL: u32 = 1 << LOCAL_BIT;
const FROM_INTEGER: u32 = 1 << 31;
/// One more than the highest tag.
pub(crate) const TAGS: u32 = (1 << TAG_BITS) - 1;
/// The first byte of a value whose width is not a whole number of bytes.
const PADDED: u32 = FROM_INTEGER | TAGS << BLOCK_BITS;

/// The low bits that are zero in the default of an address of this width.
pub(super) fn page_bits(width: u32) -> u32 {
    if width >= 32 { 16 } else { width / 2 }
}

pub fn none(t: &Terms) -> Term {
    t.zero(BITS)
}

pub(crate) fn data(t: &Terms) -> Term {
    t.int(BITS, FROM_INTEGER.into())
}

pub(crate) fn padded(t: &Terms) -> Term {
    t.int(BITS, PADDED.into())
}

pub fn block(t: &Terms, provenance: Term) -> Term {
    t.extract(provenance, 0, BLOCK_BITS)
}

pub fn tag(t: &Terms, provenance: Term) -> Term {
    t.extract(provenance, BLOCK_BITS, TAG_BITS)
}

pub fn is_global(t: &Terms, block: Term) -> Term {
    t.bit(block, GLOBAL_BIT)
}

pub fn is_local(t: &Terms, provenance: Term) -> Term {
    t.bit(provenance, LOCAL_BIT)
}

pub fn is_from_integer(t: &Terms, provenance: Term) -> Term {
    t.bit(provenance, BITS - 1)
}

pub fn is_data(t: &Terms, provenance: Term) -> Term {
    t.and(is_from_integer(t, provenance), t.is_zero(block(t, provenance)))
}

/// How a scalar, `tgt`, may fail to refine another, `src`.
#[derive(Clone, Copy)]
pub struct Difference {
    pub any: Term,
    /// The two differ only in provenance that comes from an integer, for which LLVM has no settled rule.
    pub doubtful: Term,
    /// `tgt` has as data what `src` has as part of a pointer.
    pub stripped: Term,
    /// Beyond `any`: `tgt` is the null of a space in which that may be valid, and so has lost the provenance of `src`.
    pub nulled: Term,
}

/// Compares two scalars without undef. No provenance is refined by any; a null pointer's does not count.
pub fn difference(t: &Terms, src: Scalar, tgt: Scalar, is_byte: bool) -> Difference {
    let plain = t.or(tgt.poison, t.ne(src.bits, tgt.bits));
    let [mut access, mut doubtful, mut stripped, mut nulled] = [Term::FALSE; 4];
    if src.provenance != tgt.provenance {
        let (ours, theirs) = (block(t, src.provenance), block(t, tgt.provenance));
        let null = t.and(t.is_zero(tgt.bits), if is_byte { t.is_zero(tgt.provenance) } else { Term::TRUE });
        let is_other = t.and(t.ne(ours, theirs), t.not(t.is_zero(ours)));
        access = t.and(is_other, t.not(null));
        nulled = t.all([is_other, null, t.not(plain), is_from_integer(t, tgt.provenance)]);
        let made = |provenance| t.and(is_from_integer(t, provenance), t.not(is_data(t, provenance)));
        doubtful = t.all([access, t.not(plain), t.or(made(src.provenance), made(tgt.provenance))]);
        stripped = t.all([access, t.not(plain), is_data(t, tgt.provenance)]);
        if is_byte {
            access = t.or(access, t.and(t.eq(src.provenance, padded(t)), t.eq(tgt.provenance, data(t))));
        }
    }
    let defined = t.not(src.poison);
    Difference {
        any: t.and(defined, t.or(plain, access)),
        doubtful: t.and(defined, doubtful),
        stripped: t.and(defined, stripped),
        nulled: t.and(defined, nulled),
    }
}

impl World<'_> {
    /// When a scalar of one run fails to refine another's, given what is assumed.
    pub fn differs(&self, src: Scalar, tgt: Scalar, is_byte: bool) -> Term {
        let (t, Difference { any, stripped, nulled, .. }) = (self.t, difference(self.t, src, tgt, is_byte));
        if self.assumes(Assumption::IntegerProvenance) { t.and(any, t.not(stripped)) } else { t.or(any, nulled) }
    }
}

/// A pointer that the environment holds, and so may hand back, where `when` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Known {
    pub when: Term,
    pub id: u32,
    pub provenance: Term,
}

/// One of the things that a provenance term may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// `None` for any block but a local.
    pub block: Option<u32>,
    pub tag: u32,
    pub from_integer: bool,
}

impl Origin {
    /// Stands for a term that cannot be looked into.
    pub const ANY: Origin = Origin { block: Some(u32::MAX), tag: u32::MAX, from_integer: true };

    pub fn is_data(self) -> bool {
        self.from_integer && self.block == Some(0)
    }
}

impl World<'_> {
    /// A superset of what a provenance may be.
    pub fn origins(&mut self, provenance: Term) -> Rc<[Origin]> {
        if let Some(known) = self.memory.origins.get(&provenance) {
            return known.clone();
        }
        let t = self.t;
        let origins: Rc<[Origin]> = if let Some(value) = t.as_u64(provenance) {
            let value = value as u32;
            let tag = (value >> BLOCK_BITS & TAGS) % TAGS;
            [Origin { block: Some(value % (1 << BLOCK_BITS)), tag, from_integer: value & FROM_INTEGER != 0 }].into()
        } else if let Some((_, then, otherwise)) = t.as_ite(provenance) {
            self.origins(then).iter().merge(self.origins(otherwise).iter()).dedup().copied().collect()
        } else {
            let zeros = t.known_bits(provenance).0;
            let untagged = (LOCAL_BIT..BITS - 1).all(|bit| zeros.bit(bit));
            let from_integer = !zeros.bit(BITS - 1);
            let outside = Origin { block: None, tag: 0, from_integer };
            let data = Origin { block: Some(0), ..outside };
            if untagged {
                [outside].into_iter().chain(from_integer.then_some(data)).collect()
            } else {
                [Origin::ANY].into()
            }
        };
        self.memory.origins.insert(provenance, origins.clone());
        origins
    }

    /// A provenance of a block that is no local.
    fn compose(&mut self, block: Term, tag: u32, from_integer: bool) -> Term {
        let t = self.t;
        let high = u64::from(from_integer) << (TAG_BITS + 1) | u64::from(tag) << 1;
        let provenance = t.concat(t.int(BITS - LOCAL_BIT, high), block);
        if !t.is_const(provenance) {
            self.memory.origins.entry(provenance).or_insert_with(|| [Origin { block: None, tag, from_integer }].into());
        }
        provenance
    }

    /// By default all of the environment's pointers are into one large block.
    fn outside_block(&mut self, owner: Owner, name: &str, key: &[Term]) -> Term {
        let block = self
            .t
            .xor(self.symbol(owner, name, key, LOCAL_BIT, Bias::Zero, 0), self.t.int(LOCAL_BIT, DEFAULT_BLOCK.into()));
        self.memory.given_blocks.insert(block);
        block
    }

    /// The provenance of a pointer from the environment into its own memory or a global.
    pub(crate) fn outside_provenance(&mut self, name: &str, key: &[Term]) -> Term {
        let block = self.outside_block(self.symbols.owner.get(), name, key);
        self.compose(block, 0, false)
    }

    /// An unknown provenance of the given origin.
    pub(crate) fn any_of_origin(&mut self, origin: Origin, name: &str, key: &[Term]) -> Term {
        let Some(block) = origin.block else {
            let block = self.outside_block(self.symbols.owner.get(), name, key);
            return self.compose(block, origin.tag, origin.from_integer);
        };
        let made = if origin.from_integer { FROM_INTEGER } else { 0 };
        self.t.int(BITS, (block | origin.tag << BLOCK_BITS | made).into())
    }

    /// The provenance of a pointer from the environment, which may be one that it was given.
    pub(crate) fn given_provenance(&mut self, name: &str, key: &[Term], known: &[Known]) -> Term {
        let t = self.t;
        let outside = self.outside_provenance(&format!("{name}.block"), key);
        if known.is_empty() {
            return outside;
        }
        let pick = self.input(&format!("{name}.pick"), key, BITS, Bias::Zero);
        known.iter().fold(outside, |rest, known| {
            t.ite(t.and(known.when, t.eq(pick, t.int(BITS, known.id.into()))), known.provenance, rest)
        })
    }

    /// An address from the environment. By default each `number` gets a page of its own.
    pub(crate) fn outside_address(&self, name: &str, key: &[Term], width: u32, number: u64) -> Term {
        self.t.xor(self.input(name, key, width, Bias::Address), self.t.int(width, number << page_bits(width)))
    }

    /// The provenance of whatever of the environment's is at a flat address.
    pub(crate) fn owner(&mut self, address: Term) -> Term {
        let block = self.window_block_at(address).map(|block| self.t.int(LOCAL_BIT, block.into()));
        let block = block.unwrap_or_else(|| self.outside_block(Owner::Group, "owner", &[address]));
        self.compose(block, 0, true)
    }

    /// The provenance of a pointer argument in this address space.
    pub(super) fn argument_provenance(&mut self, name: &str, space: u32) -> Term {
        let block = self.window_block(space).map(|block| self.t.int(LOCAL_BIT, block.into()));
        let block = block.unwrap_or_else(|| self.outside_block(self.symbols.owner.get(), name, &[]));
        self.compose(block, 0, false)
    }

    /// The same block, based on the parameter with this tag.
    pub(crate) fn tagged(&mut self, provenance: Term, tag: u32) -> Term {
        self.compose(self.t.trunc(provenance, LOCAL_BIT), tag, false)
    }

    /// The same for any provenance, of a local too. One that allows no access stays as it is.
    pub(crate) fn retagged(&mut self, provenance: Term, tag: u32) -> Term {
        let t = self.t;
        self.map_choices(provenance, &mut |w, leaf| match (t.as_u64(leaf), &w.origins(leaf)[..]) {
            (Some(0), _) => leaf,
            (Some(value), _) => t.int(BITS, (value as u32 & !(TAGS << BLOCK_BITS) | tag << BLOCK_BITS).into()),
            (_, &[Origin { block: None, from_integer, .. }]) => w.compose(t.trunc(leaf, LOCAL_BIT), tag, from_integer),
            _ => t.concat_all(&[is_from_integer(t, leaf), t.int(TAG_BITS, tag.into()), block(t, leaf)]),
        })
    }

    /// Replaces each of the provenances that a term chooses between.
    pub(crate) fn map_choices(&mut self, provenance: Term, image: &mut dyn FnMut(&mut Self, Term) -> Term) -> Term {
        let t = self.t;
        let mut images = FxHashMap::default();
        let mut of = |w: &mut Self, images: &FxHashMap<Term, Term>, term| {
            images.get(&term).copied().unwrap_or_else(|| image(w, term))
        };
        for node in t.reachable(&[provenance], |term| t.width(term) == BITS && t.as_ite(term).is_some()) {
            let (pick, then, otherwise) = t.as_ite(node).expect("only these were collected");
            let rebuilt = t.ite(pick, of(self, &images, then), of(self, &images, otherwise));
            images.insert(node, rebuilt);
        }
        of(self, &images, provenance)
    }

    /// The blocks of the pointers that the environment has given.
    pub fn given_blocks(&self) -> impl Iterator<Item = Term> {
        self.memory.given_blocks.iter().map(|&block| self.t.zext(block, BLOCK_BITS))
    }
}
