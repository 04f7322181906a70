//! The addresses and contents of globals, and the bounds of the allocations that are not locals.

use itertools::Itertools;
use tv_parser::ir::{Function, Global, GlobalKind, Module, Name};
use tv_term::{Bias, Bits, Evaluator, Model, Term};

use super::definitions::alignment;
use super::entities::{Entity, is_interposable, is_replaceable};
use super::{Node, provenance};
use crate::exec::Executor;
use crate::pair::Side;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::World;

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
}

/// The alignment of a function's address: <https://llvm.org/docs/LangRef.html#data-layout>, under `F`.
fn function_align(module: &Module, function: &Function) -> u64 {
    let Some(spec) =
        module.data_layout.iter().flat_map(|layout| layout.split('-')).find_map(|spec| spec.strip_prefix('F'))
    else {
        return 1;
    };
    let least = spec.get(1..).and_then(|bits| bits.parse::<u64>().ok()).map_or(1, |bits| (bits / 8).max(1));
    let own = function.properties.iter().find_map(|property| property.strip_prefix("align ")?.parse().ok());
    least.max(own.or(function.attrs.int("align")).filter(|_| spec.starts_with('n')).unwrap_or(1))
}

impl<'t> World<'t> {
    /// Whether address 0 may be allocated.
    pub(crate) fn null_is_valid(&self) -> bool {
        self.pair.unit(Side::Src).function.attrs.has("null_pointer_is_valid")
    }

    /// The flat address of the start and of the end of a block that is not a local.
    pub fn outside_bounds(&mut self, block: Term) -> (Term, Term) {
        let (t, width) = (self.t, self.pair.address_bits());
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
    fn unknown_bounds(&self, block: Term) -> (Term, Term) {
        let (t, width) = (self.t, self.pair.address_bits());
        let bound = |(name, default)| t.xor(self.input(name, &[block], width, Bias::Zero), t.int(width, default));
        self.window_bounds(block).unwrap_or_else(|| self.default_bounds().map(bound).into())
    }

    fn default_bounds(&self) -> [(&'static str, u64); 2] {
        [("block.low", 16), ("block.high", (1 << (self.pair.address_bits() - 2)) - 16)]
    }

    /// Gives the block of each global the bounds and the mutability that follow from its address in `model`.
    pub fn complete_globals(&self, model: &mut Model) {
        let (t, width) = (self.t, self.pair.address_bits());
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

    pub(crate) fn is_read_only(&self, block: Term) -> Term {
        self.flag("block.constant", &[block])
    }

    /// The globals that have addresses.
    pub fn global_blocks(&mut self) -> Vec<Block> {
        let indices = self.memory.placed.keys().copied().sorted().collect_vec();
        indices.into_iter().filter_map(|index| self.global_block(provenance::GLOBAL + index as u32)).collect()
    }

    /// The global that a constant block names. To a model, a global that neither side mentions was any allocation.
    pub(crate) fn named_global(&self, side: Side, block: u32) -> Option<(usize, Entity<'t>)> {
        let used = |index: usize| {
            self.setup.pins.as_ref().is_none_or(|pins| pins.get(&format!("global.{index}.used"), &[]).is_some())
        };
        self.pair
            .globals
            .with_block(side, block)
            .filter(|&(index, _)| self.memory.placed.contains_key(&index) || used(index))
    }

    /// Whether a linker may give two blocks one address: one does not mind, and their contents may be the same.
    pub fn may_be_merged(&self, blocks: [Term; 2]) -> bool {
        let entity = |block| Some(self.pair.globals.with_block(Side::Src, self.t.as_u64(block)? as u32)?.1);
        let [Some(a), Some(b)] = blocks.map(entity) else { return false };
        let are_alike = match (a, b) {
            (Entity::Function(_), Entity::Function(_)) => true,
            (Entity::Variable(a), Entity::Variable(b)) => {
                let differ = a.init.as_ref().zip(b.init.as_ref()).is_some_and(|(a, b)| a != b);
                [a.kind, b.kind] == [GlobalKind::Constant; 2] && !differ
            }
            _ => false,
        };
        are_alike && a.keywords().iter().chain(b.keywords()).any(|word| &**word == "unnamed_addr")
    }

    /// The global with this block, if it has an address.
    pub fn global_block(&mut self, id: u32) -> Option<Block> {
        let (index, entity) = self.pair.globals.with_block(Side::Src, id)?;
        let image = self.memory.placed.get(&index)?.image;
        let (low, high) = self.outside_bounds(self.t.int(provenance::BLOCK_BITS, id.into()));
        Some(Block { id, name: entity.name().clone(), low, high, image })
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
        t.zext(address, self.pair.layout.pointer_bits(space))
    }

    /// Whether an allocation of `size` bytes can be at `address`.
    pub(crate) fn fits(&self, space: u32, address: Term, size: Term) -> Term {
        let t = self.t;
        let low = self.flat(space, address);
        let start = t.zext_or_trunc(address, t.width(size));
        let limit = t.int(t.width(size), u64::MAX >> (64 - self.usable_bits(space).min(64)));
        t.all([
            t.or(t.bool(self.pair.spaces.allocates_zero(space)), t.not(t.is_zero(address))),
            t.ule(size, t.sub(limit, start)),
            t.not(t.uadd_overflows(low, size)),
            t.not(t.is_negative(size)),
            self.spans_in(space, low, t.add(low, size)),
        ])
    }
}

impl<'t> Executor<'_, 't> {
    pub(crate) fn global_pointer(&mut self, name: &str) -> Result<Scalar> {
        let found = self.pair.globals.by_name[self.side as usize].get(name);
        let &(index, entity) = found.ok_or_else(|| Unsupported(format!("the undeclared global `@{name}`")))?;
        match entity {
            Entity::Variable(Global { kind: GlobalKind::Alias, init: Some(aliasee), keywords, .. })
                if !is_replaceable(keywords) && self.initialising.len() < 64 =>
            {
                self.initialising.push(index);
                let pointer = self.operand(aliasee)?[0];
                self.initialising.pop();
                Ok(pointer)
            }
            Entity::Variable(Global { kind: GlobalKind::Alias | GlobalKind::IFunc, .. }) => {
                Err(Unsupported(format!("`@{name}`, an ifunc or an alias that may be replaced")))
            }
            _ => {
                let global = self.place_global(index)?;
                if self.t.as_u64(global.size).is_none() && global.least > 0 {
                    let larger = self.t.ne(global.size, self.t.int(self.pair.address_bits(), global.least));
                    self.approximate_if(larger, "a global that is larger than its declaration says");
                }
                if entity.written_align() > Some(global.align) {
                    self.approximate_if(Term::TRUE, "equal strings with different alignments");
                }
                if self.pair.globals.entities[index][0].is_none() && !global.constant {
                    self.approximate_if(Term::TRUE, "a global that only the target has");
                }
                Ok(global.pointer)
            }
        }
    }

    pub(crate) fn place_global(&mut self, index: usize) -> Result<Placed> {
        if let Some(&placed) = self.w.memory.placed.get(&index) {
            return Ok(placed);
        }
        let (t, layout, width) = (self.t, &self.pair.layout, self.pair.address_bits());
        let sides = self.pair.globals.entities[index];
        let entity = sides[0].or(sides[1]).expect("an entry comes from one of the modules");
        if let Some(name) = self.pair.disagreement(index) {
            return Err(Unsupported(format!("`@{name}`, which the two modules define differently")));
        }
        let (space, least, exact, align, keywords) = match (entity, sides[1]) {
            (Entity::Function(function), _) => (
                function.address_space,
                1,
                true,
                function_align(self.pair.unit(Side::Src).module, function),
                &function.keywords,
            ),
            (Entity::Variable(ours), theirs) => {
                let theirs = if let Some(Entity::Variable(theirs)) = theirs { theirs } else { ours };
                if ours.metadata.iter().any(|attachment| &*attachment.kind == "absolute_symbol") {
                    return Err(Unsupported(format!("`@{}`, which has `!absolute_symbol`", ours.name)));
                }
                let exact = ours.init.is_some() && !is_replaceable(&ours.keywords);
                let align = alignment(layout, ours).max(alignment(layout, theirs));
                (ours.address_space, layout.alloc_size(&ours.ty), exact, align, &ours.keywords)
            }
        };
        self.check_space(space)?;
        let name = format!("global.{index}");
        let mut size = t.int(width, least);
        if !exact {
            size = t.add(size, t.zext(self.w.input(&format!("{name}.extra"), &[], width - 4, Bias::Zero), width));
        }
        let raw = |bits| self.w.input(&name, &[], bits, Bias::Zero);
        let mut address = self.w.placed_address(raw, space, align, (1, index as u64 + 1));
        self.w.assume(self.w.fits(space, address, size));
        let id = u64::from(provenance::GLOBAL) + index as u64;
        let mut pointer = t.int(provenance::BITS, id);
        let constant = !matches!(entity, Entity::Variable(Global { kind: GlobalKind::Variable, .. }));
        if self.w.setup.pins.is_none() {
            // A pointer from the environment may point here too.
            let block = t.int(provenance::BLOCK_BITS, id);
            let (start, (low, high)) = (self.w.flat(space, address), self.w.unknown_bounds(block));
            for fact in
                [t.eq(low, start), t.eq(high, t.add(start, size)), t.eq(self.w.is_read_only(block), t.bool(constant))]
            {
                self.w.assume(fact);
            }
        }
        if keywords.iter().any(|keyword| &**keyword == "extern_weak") {
            let absent = self.w.flag(&format!("{name}.absent"), &[]);
            address = t.ite(absent, t.zero(t.width(address)), address);
            pointer = t.ite(absent, provenance::none(t), pointer);
        }
        let pointer = Scalar { bits: address, poison: Term::FALSE, provenance: pointer };
        let placed = Placed { pointer, space, size, least, align, constant, image: None };
        self.w.memory.placed.insert(index, placed);
        Ok(placed)
    }

    /// The content of a constant global, by offset. `None` if it is not known.
    pub(crate) fn global_image(&mut self, index: usize) -> Result<Option<Node>> {
        let placed = self.place_global(index)?;
        let block = provenance::GLOBAL + index as u32;
        let Some((_, Entity::Variable(global))) = self.pair.globals.with_block(self.side, block) else {
            return Ok(None);
        };
        match &global.init {
            Some(init)
                if placed.image.is_none()
                    && placed.constant
                    && !is_replaceable(&global.keywords)
                    && !is_interposable(self.module, &global.keywords) =>
            {
                let image = Some(self.write_constant(Node::ZERO, 0, init)?);
                self.w.memory.placed.insert(index, Placed { image, ..placed });
                Ok(image)
            }
            _ => Ok(placed.image),
        }
    }

    /// The initial content of a variable, for a run that starts with the program.
    pub(crate) fn initial_image(&mut self) -> Result<Node> {
        let mut node = Node::INITIAL;
        for global in self.module.globals.iter().filter(|global| global.kind == GlobalKind::Variable) {
            let Some(init) = &global.init else { continue };
            let pointer = self.global_pointer(&global.name)?;
            let image = self.write_constant(Node::ZERO, 0, init)?;
            let (t, width) = (self.t, self.pair.address_bits());
            let at = super::Location { space: Some(global.address_space), ..super::Location::at(pointer.bits, 1) };
            let content = super::Content::Copy([(Term::TRUE, image, super::Location::at(t.zero(width), 1))].into());
            let size = t.int(width, self.pair.layout.alloc_size(&global.ty));
            node = self.w.changed(node, Term::TRUE, super::Change::Write { at, size, content });
        }
        Ok(node)
    }
}
