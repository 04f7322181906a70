//! The addresses and contents of globals, and the bounds of the allocations that are not locals.

use tv_parser::ir::{Function, Global, GlobalKind, Metadata, Module, Name};
use tv_term::{Bias, Term};

use super::Memory;
use crate::annotations::linkage::{is_interposable, is_replaceable, may_be_displaced};
use crate::run::Run;
use crate::step::{Result, Unsupported};
use crate::value::Scalar;
use crate::world::bounds::Placed;
use crate::world::environment::Entity;
use crate::world::nodes::{Change, Content, Location, Node};
use crate::world::provenance;

/// The alignment of a function's address: <https://llvm.org/docs/LangRef.html#data-layout>, under `F`.
fn function_align(module: &Module, function: &Function) -> u64 {
    let Some(spec) =
        module.data_layout.iter().flat_map(|layout| layout.split('-')).find_map(|spec| spec.strip_prefix('F'))
    else {
        return 1;
    };
    let least = spec.get(1..).and_then(|bits| bits.parse::<u64>().ok()).map_or(1, |bits| (bits / 8).max(1));
    least.max(function.alignment().filter(|_| spec.starts_with('n')).unwrap_or(1))
}

/// Whether an address is one that a global's `!absolute_symbol` allows, if it has one.
fn absolute_range(run: &Run, global: &Global, address: Term) -> Option<Term> {
    let attachment = global.metadata.iter().find(|attachment| &*attachment.kind == "absolute_symbol")?;
    let [Metadata::Value(low), Metadata::Value(high)] = run.module.tuple(&attachment.node)? else { return None };
    let t = run.t;
    let [low, high] = [low.as_u64()?, high.as_u64()?].map(|bound| t.zext_or_trunc(t.int(64, bound), t.width(address)));
    Some(t.or(t.eq(low, high), t.ult(t.sub(address, low), t.sub(high, low))))
}

impl Memory {
    pub(super) fn global_pointer(&mut self, run: &mut Run, name: &str) -> Result<Scalar> {
        let found = run.subject.globals.get(name);
        let &(index, entity) = found.ok_or_else(|| Unsupported(format!("the undeclared global `@{name}`")))?;
        match entity {
            Entity::Variable(alias @ Global { kind: GlobalKind::Alias | GlobalKind::IFunc, .. }) => {
                let Some(aliasee) = run.subject.aliasee(alias).filter(|_| self.initialising.len() < 64) else {
                    let what = "an ifunc, or an alias that a linker may part from its aliasee";
                    return Err(Unsupported(format!("`@{name}`, {what}")));
                };
                self.initialising.push(index);
                let pointer = self.operand(run, aliasee)?[0];
                self.initialising.pop();
                Ok(pointer)
            }
            _ => {
                let global = self.place_global(run, index)?;
                if run.t.as_u64(global.size).is_none() && global.least > 0 {
                    let larger = run.t.ne(global.size, run.t.int(run.env.address_bits(), global.least));
                    run.approximate_if(larger, "a global that is larger than its declaration says");
                }
                let linked = run.guide.link(index)?;
                if let Some(doubt) = linked.doubt {
                    run.approximate_if(Term::TRUE, doubt);
                }
                if !linked.contents.is_empty() && !run.w.memory.contents.contains_key(&index) {
                    // A content may name the variable itself.
                    run.w.memory.contents.insert(index, Vec::new());
                    let images = linked.contents.iter().map(|content| self.write_constant(run, Node::ZERO, 0, content));
                    let images = images.collect::<Result<_>>().unwrap_or_default();
                    run.w.memory.contents.insert(index, images);
                }
                if let Some(allowed) =
                    entity.as_variable().and_then(|own| absolute_range(run, own, global.pointer.bits))
                {
                    run.undefined_if(run.t.not(allowed), "names a global that lies outside its `!absolute_symbol`");
                }
                Ok(global.pointer)
            }
        }
    }

    pub(crate) fn place_global(&mut self, run: &mut Run, index: usize) -> Result<Placed> {
        if let Some(&placed) = run.w.memory.placed.get(&index) {
            return Ok(placed);
        }
        let (t, layout, width) = (run.t, &run.env.layout, run.env.address_bits());
        let (entity, linked) = (run.env.globals[index], run.guide.link(index)?);
        let (space, least, exact, align, keywords) = match entity {
            Entity::Function(function) => {
                (function.address_space, 1, true, function_align(run.env.declared.module, function), &function.keywords)
            }
            Entity::Variable(ours) => {
                if ours.metadata.iter().any(|attachment| &*attachment.kind == "absolute_symbol") {
                    return Err(Unsupported(format!("`@{}`, which has `!absolute_symbol`", ours.name)));
                }
                let exact = ours.init.is_some() && !may_be_displaced(run.env.declared.module, &ours.keywords);
                (ours.address_space, layout.alloc_size(&ours.ty), exact, linked.align, &ours.keywords)
            }
        };
        run.check_space(space)?;
        let name = format!("global.{index}");
        let mut size = t.int(width, least);
        if !exact {
            size = t.add(size, t.zext(run.w.common(&format!("{name}.extra"), &[], width - 4, Bias::Zero), width));
        }
        let raw = |bits| run.w.common(&name, &[], bits, Bias::Zero);
        let mut address = run.w.placed_address(raw, space, align, (1, index as u64 + 1));
        run.w.assume(run.w.fits(space, address, size));
        let id = u64::from(provenance::GLOBAL) + index as u64;
        let mut pointer = t.int(provenance::BITS, id);
        let constant = !matches!(entity, Entity::Variable(Global { kind: GlobalKind::Variable, .. }));
        if run.w.setup.pins.is_none() {
            // A pointer from the environment may point here too.
            let block = t.int(provenance::BLOCK_BITS, id);
            let (start, (low, high)) = (run.w.flat(space, address), run.w.unknown_bounds(block));
            for fact in
                [t.eq(low, start), t.eq(high, t.add(start, size)), t.eq(run.w.is_read_only(block), t.bool(constant))]
            {
                run.w.assume(fact);
            }
        }
        if keywords.iter().any(|keyword| &**keyword == "extern_weak") {
            let absent = run.w.common(&format!("{name}.absent"), &[], 1, Bias::Zero);
            address = t.ite(absent, t.zero(t.width(address)), address);
            pointer = t.ite(absent, provenance::none(t), pointer);
        }
        let pointer = Scalar { bits: address, poison: Term::FALSE, provenance: pointer };
        let placed = Placed { pointer, space, size, least, align, constant, image: None };
        run.w.memory.placed.insert(index, placed);
        Ok(placed)
    }

    /// The content of a constant global, by offset. `None` if it is not known.
    pub(super) fn global_image(&mut self, run: &mut Run, index: usize) -> Result<Option<Node>> {
        let placed = self.place_global(run, index)?;
        let shared = run.env.globals[index];
        let is_fixed =
            |keywords: &[Name]| !is_replaceable(keywords) && !is_interposable(run.module, keywords) && placed.constant;
        let entity = Some(run.subject.own(index, shared)).filter(|own| own.is_defined()).unwrap_or(shared);
        let init = entity.as_variable().and_then(|global| global.init.as_ref());
        let (Some(init), is_shared) = (init.filter(|_| is_fixed(entity.keywords())), is_fixed(shared.keywords()))
        else {
            return Ok(None);
        };
        if placed.image.is_some() {
            return Ok(placed.image);
        }
        let image = Some(self.write_constant(run, Node::ZERO, 0, init)?);
        if is_shared {
            run.w.memory.placed.insert(index, Placed { image, ..placed });
        }
        Ok(image)
    }

    /// The initial content of a variable, for a run that starts with the program.
    pub(super) fn initial_image(&mut self, run: &mut Run) -> Result<Node> {
        let mut node = Node::INITIAL;
        for global in run.module.globals.iter().filter(|global| global.kind == GlobalKind::Variable) {
            let Some(init) = &global.init else { continue };
            let pointer = self.global_pointer(run, &global.name)?;
            let image = self.write_constant(run, Node::ZERO, 0, init)?;
            let (t, width) = (run.t, run.env.address_bits());
            let at = Location { space: Some(global.address_space), ..Location::at(pointer.bits, 1) };
            let content = Content::Copy([(Term::TRUE, image, Location::at(t.zero(width), 1))].into());
            let size = t.int(width, run.env.layout.alloc_size(&global.ty));
            node = run.w.changed(node, Term::TRUE, Change::Write { at, size, content });
        }
        Ok(node)
    }
}
