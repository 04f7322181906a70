//! Internal globals, of which a pass may know more than one function shows. Runs that it may rule out never refute.

use tv_parser::ir::{Call, Function, GlobalKind, Module, Name, Op, Operand};

use super::definitions::each_global;
use super::provenance;
use crate::calls::intrinsics::is;
use crate::exec::Executor;
use crate::pair::Side;

/// How the functions of a module use a global.
#[derive(Default)]
struct Uses {
    count: usize,
    is_stored: bool,
    /// Its address is used for more than accesses.
    leaks: bool,
    /// And for more than calling it and copying its bytes.
    shows_address: bool,
}

pub fn is_internal(keywords: &[Name]) -> bool {
    keywords.iter().any(|keyword| matches!(&**keyword, "internal" | "private"))
}

/// Whether a function may compare a global's address, or let others do so.
pub(super) fn shows_address(function: &Function, name: &str) -> bool {
    let mut uses = Uses::default();
    uses.add(function, name);
    uses.shows_address
}

fn mentions(operand: &Operand, name: &str) -> bool {
    let mut found = false;
    each_global(operand, &mut |other| found |= &**other == name);
    found
}

impl Uses {
    fn add(&mut self, function: &Function, name: &str) {
        let mut derived = Vec::new();
        for inst in function.insts() {
            let is_it = |operand: &Operand| {
                mentions(operand, name) || operand.as_local().is_some_and(|id| derived.contains(&id))
            };
            let count = inst.op.operands().into_iter().filter(|operand| is_it(operand)).count();
            self.count += count;
            match &inst.op {
                _ if count == 0 => {}
                Op::Load { .. } => {}
                Op::Store { value, .. } if !is_it(value) => self.is_stored = true,
                Op::GetElementPtr { .. } => derived.extend(inst.result),
                op => {
                    let copies = |callee: &str| ["memcpy", "memmove"].iter().any(|base| is(callee, base));
                    let only_runs =
                        |call: &Call| !call.args.iter().any(is_it) || call.callee_name().is_some_and(copies);
                    self.shows_address |= !op.call().is_some_and(only_runs);
                    self.leaks = true;
                }
            }
        }
    }

    fn of(module: &Module, name: &str) -> Uses {
        let mut initialisers = module.globals.iter().filter_map(|global| global.init.as_ref());
        let mut uses = Uses { leaks: initialisers.any(|init| mentions(init, name)), ..Uses::default() };
        module.functions.iter().for_each(|function| uses.add(function, name));
        uses
    }
}

impl Executor<'_, '_> {
    /// Called when the source has run.
    pub(crate) fn doubt_internal_globals(&mut self) {
        let (t, [src, tgt]) = (self.t, [Side::Src, Side::Tgt].map(|side| self.pair.unit(side)));
        for block in self.w.global_blocks() {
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
                let callee = callee.and_then(|name| self.pair.function(Side::Src, name));
                callee.is_some() && crate::calls::attribute(call, callee, "nocallback").is_some()
            });
            let mut doubtful = t.bool(is_gone || !uses.leaks && (stays_outside || !uses.is_stored && after < before));
            if !uses.leaks {
                let id = t.int(provenance::BLOCK_BITS, block.id.into());
                let given = self.w.memory.given_blocks.iter().map(|&other| t.eq(t.zext(other, t.width(id)), id));
                doubtful = t.or(doubtful, t.any(given));
            }
            self.approximate_if(
                doubtful,
                format!("what the rest of the module does with the internal `@{}`", block.name),
            );
        }
    }
}
