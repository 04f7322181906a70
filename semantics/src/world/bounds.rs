//! Where the allocations lie that are not a function's own: globals, and what the environment has allocated.

use itertools::Itertools;
use tv_parser::ir::Name;
use tv_term::{Bias, Bits, Evaluator, Model, Term};

use super::nodes::Node;
use super::{World, provenance};
use crate::value::Scalar;
use crate::world::environment::Entity;

/// A global that has an address.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub pointer: Scalar,
    pub space: u32,
    pub size: Term,
    /// A size that it has at least.
    pub least: u64,
    pub align: u64,
    pub constant: bool,
    /// The content of a constant, once it has been read.
    pub image: Option<Node>,
}

/// A global's allocation.
#[derive(Clone)]
pub struct Block {
    pub id: u32,
    pub name: Name,
    pub low: Term,
    pub high: Term,
    /// The content of a constant, by offset, if it has been read.
    pub image: Option<Node>,
    /// The same for each of [`Linked::contents`](crate::Linked), if a run has been given them.
    pub contents: Vec<Node>,
}

impl<'t> World<'t> {
    /// Whether address 0 may be allocated.
    pub(crate) fn null_is_valid(&self) -> bool {
        self.env.declared.function.attrs.has("null_pointer_is_valid")
    }

    /// The flat address of the start and of the end of a block that is not a local.
    pub fn outside_bounds(&mut self, block: Term) -> (Term, Term) {
        let (t, width) = (self.t, self.env.address_bits());
        if let Some(id) = t.as_u64(block) {
            let index = (id as usize).wrapping_sub(provenance::GLOBAL as usize);
            if let Some(global) = self.memory.placed.get(&index) {
                let low = self.flat(global.space, global.pointer.bits);
                return (low, t.add(low, global.size));
            }
            if id == 0 {
                return (t.zero(width), t.zero(width));
            }
        }
        let (low, high) = self.unknown_bounds(block);
        let sane = t.all([
            t.ule(low, high),
            t.not(t.is_negative(t.sub(high, low))),
            t.or(t.bool(self.null_is_valid()), t.not(t.is_zero(low))),
        ]);
        self.assume(t.ite(t.is_zero(block), t.and(t.is_zero(low), t.is_zero(high)), sane));
        (low, high)
    }

    /// By default a block fills most of the lowest quarter of memory, below the globals and the locals.
    pub(crate) fn unknown_bounds(&self, block: Term) -> (Term, Term) {
        let (t, width) = (self.t, self.env.address_bits());
        let bound = |(name, default)| t.xor(self.common(name, &[block], width, Bias::Zero), t.int(width, default));
        self.window_bounds(block).unwrap_or_else(|| self.default_bounds().map(bound).into())
    }

    pub(super) fn default_bounds(&self) -> [(&'static str, u64); 2] {
        [("block.low", 16), ("block.high", (1 << (self.env.address_bits() - 2)) - 16)]
    }

    /// Gives the block of each global the bounds and the mutability that follow from its address in `model`.
    pub fn complete_globals(&self, model: &mut Model) {
        let (t, width) = (self.t, self.env.address_bits());
        let mut values = Evaluator::new(t, model);
        let mut entries = Vec::new();
        for (index, global) in &self.memory.placed {
            let block = Bits::new(provenance::BLOCK_BITS, u64::from(provenance::GLOBAL) + *index as u64);
            let low = self.flat(global.space, global.pointer.bits);
            for ((name, default), bound) in self.default_bounds().into_iter().zip([low, t.add(low, global.size)]) {
                entries.push((name, block.clone(), values.value(t.xor(bound, t.int(width, default)))));
            }
            entries.push(("block.constant", block, Bits::from_bool(global.constant)));
        }
        entries.into_iter().for_each(|(name, block, value)| model.set(name, &[block], value));
    }

    /// The flat address of `errno`, which has four bytes. By default it is at the top of memory.
    pub(crate) fn errno(&self) -> Term {
        let (t, width) = (self.t, self.env.address_bits());
        t.and(t.not(self.input("errno", &[], width, Bias::Zero)), t.signed(width, -8))
    }

    pub(crate) fn is_read_only(&self, block: Term) -> Term {
        self.common("block.constant", &[block], 1, Bias::Zero)
    }

    /// The globals that have addresses.
    pub fn global_blocks(&mut self) -> Vec<Block> {
        let indices = self.memory.placed.keys().copied().sorted().collect_vec();
        indices.into_iter().filter_map(|index| self.global_block(provenance::GLOBAL + index as u32)).collect()
    }

    /// The global that a constant block names. To a model, a global that no run mentions was any allocation.
    pub(crate) fn named_global(&self, block: u32) -> Option<(usize, Entity<'t>)> {
        let used = |index: usize| {
            self.setup.pins.as_ref().is_none_or(|pins| pins.get(&format!("global.{index}.used"), &[]).is_some())
        };
        self.env.with_block(block).filter(|&(index, _)| self.memory.placed.contains_key(&index) || used(index))
    }

    /// The global with this block, if it has an address.
    pub fn global_block(&mut self, id: u32) -> Option<Block> {
        let (index, entity) = self.env.with_block(id)?;
        let image = self.memory.placed.get(&index)?.image;
        let (low, high) = self.outside_bounds(self.t.int(provenance::BLOCK_BITS, id.into()));
        let contents = self.memory.contents.get(&index).cloned().unwrap_or_default();
        Some(Block { id, name: entity.name().clone(), low, high, image, contents })
    }

    /// An address with this alignment whose default depends on `number`, in the second or third quarter of memory.
    pub(crate) fn placed_address(
        &self,
        raw: impl FnOnce(u32) -> Term,
        space: u32,
        align: u64,
        default: (u64, u64),
    ) -> Term {
        let (t, (quarter, number)) = (self.t, default);
        let bits = self.usable_bits(space).min(64);
        let zeros = align.trailing_zeros().min(bits - 1);
        let stride = if bits == 64 { 32 } else { bits * 3 / 8 };
        let default = (quarter << (bits - 2)) | ((number << stride) % (1 << (bits - 2)));
        let high = t.xor(raw(bits - zeros), t.int(bits - zeros, default >> zeros));
        let address = if zeros == 0 { high } else { t.concat(high, t.zero(zeros)) };
        t.zext(address, self.env.layout.pointer_bits(space))
    }

    /// Whether an allocation of `size` bytes can be at `address`.
    pub(crate) fn fits(&self, space: u32, address: Term, size: Term) -> Term {
        let t = self.t;
        let low = self.flat(space, address);
        let start = t.zext_or_trunc(address, t.width(size));
        let limit = t.int(t.width(size), u64::MAX >> (64 - self.usable_bits(space).min(64)));
        t.all([
            t.or(t.bool(self.env.spaces.allocates_zero(space)), t.not(t.is_zero(address))),
            t.ule(size, t.sub(limit, start)),
            t.not(t.uadd_overflows(low, size)),
            t.not(t.is_negative(size)),
            self.spans_in(space, low, t.add(low, size)),
        ])
    }
}
