//! Internal globals, of which a pass may know more than one function shows. Runs that it may rule out never refute.

use tv_parser::ir::GlobalKind;
use tv_semantics::annotations::calls::attribute;
use tv_semantics::{At, Condition, World, is_internal, provenance};
use tv_term::Term;

use crate::outcome::Side;
use crate::pair::Pair;
use crate::pair::uses::Uses;
use tv_semantics::Cause;

/// Called when both sides have run.
pub(super) fn doubts(w: &mut World, pair: &Pair) -> Vec<Condition> {
    let (t, [src, tgt]) = (w.t, Side::BOTH.map(|side| pair.unit(side)));
    let mut doubts = Vec::new();
    for block in w.global_blocks() {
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
        let stays_outside = src.function.insts().filter_map(|inst| inst.op.call()).any(|call| {
            let callee = call.callee_name().filter(|name| !name.starts_with("llvm."));
            let callee = callee.and_then(|name| pair.function(Side::Src, name));
            callee.is_some() && attribute(call, callee, "nocallback").is_some()
        });
        let mut holds = t.bool(is_gone || !uses.leaks && (stays_outside || !uses.is_stored && after < before));
        if !uses.leaks {
            let id = t.int(provenance::BLOCK_BITS, block.id.into());
            holds = t.or(holds, t.any(w.given_blocks().map(|other| t.eq(other, id))));
        }
        let reason = format!("what the rest of the module does with the internal `@{}`", block.name).into();
        let at = At { span: src.function.span, step: 0 };
        doubts.extend((holds != Term::FALSE).then_some(Condition { holds, at, reason, cause: Cause::Other }));
    }
    doubts
}
