//! Internal globals, of which a pass may know more than one function shows. Runs that it may rule out never refute.

use tv_parser::ir::GlobalKind;

use super::Executor;
use crate::annotations::calls::attribute;
use crate::annotations::linkage::is_internal;
use crate::world::pair::Side;
use crate::world::provenance;
use crate::world::uses::Uses;

impl Executor<'_, '_, '_> {
    /// Called when the source has run.
    pub(super) fn doubt_internal_globals(&mut self) {
        let (t, [src, tgt]) = (self.run.t, [Side::Src, Side::Tgt].map(|side| self.run.pair.unit(side)));
        for block in self.run.w.global_blocks() {
            let global = src.module.global(&block.name).filter(|global| global.kind == GlobalKind::Variable);
            if !global.is_some_and(|global| is_internal(&global.keywords)) {
                continue;
            }
            let [before, after] = [src, tgt].map(|unit| {
                let mut uses = Uses::default();
                uses.add(unit.function, &block.name);
                uses.count
            });
            let uses = Uses::of(src.module, &block.name);
            let is_gone = tgt.module.global(&block.name).is_none();
            let mut calls = src.function.insts().filter_map(|inst| inst.op.call());
            let stays_outside = calls.any(|call| {
                let callee = call.callee_name().filter(|name| !name.starts_with("llvm."));
                let callee = callee.and_then(|name| self.run.pair.function(Side::Src, name));
                callee.is_some() && attribute(call, callee, "nocallback").is_some()
            });
            let mut doubtful = t.bool(is_gone || !uses.leaks && (stays_outside || !uses.is_stored && after < before));
            if !uses.leaks {
                let id = t.int(provenance::BLOCK_BITS, block.id.into());
                let given = self.run.w.memory.given_blocks.iter().map(|&other| t.eq(t.zext(other, t.width(id)), id));
                doubtful = t.or(doubtful, t.any(given));
            }
            self.run.approximate_if(
                doubtful,
                format!("what the rest of the module does with the internal `@{}`", block.name),
            );
        }
    }
}
