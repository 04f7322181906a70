//! Splits a load through a phi of casted pointers into a phi of loads, each in its own address space, where it is
//! cheaper than a generic one.
//!
//! **The mistake** puts each load beside its cast, not on the edge. That may be above a store, or outside a loop.

use tv::ir::{BlockId, CastOp, Function, Module, Op, Operand};
use tv::{Builder, Cfg, Position};

use crate::{Version, is_barrier, is_plain, rewrite};

/// An edge into the phi's block, and the pointer that it brings, before and after its cast.
struct Source {
    from: BlockId,
    specific: Operand,
    generic: Operand,
}

pub fn run(module: &mut Module, version: Version) {
    rewrite(module, |function| {
        let (at, sources) = function.positions().find_map(|(at, _)| Some((at, sources(function, at)?)))?;
        let load = function.remove(at);
        let mut incoming = Vec::new();
        for Source { mut from, specific, generic } in sources {
            if Cfg::of(function).successors(from).len() > 1 {
                from = function.split_edge(from, at.block, "edge");
            }
            let place = match version {
                Version::Right => function.before_terminator(from),
                Version::Mistaken => function.definition(generic.as_local()?)?,
            };
            let access = load.op.access()?.clone();
            incoming.push((Builder::at(function, place).named("split").load(load.ty.clone(), specific, access), from));
        }
        let merged = Builder::at(function, Position { index: 0, ..at }).named("merged").phi(load.ty.clone(), incoming);
        function.replace_all_uses(load.result?, &merged);
        Some(())
    });
}

/// The edges of the phi that the instruction at `at` loads through, if that load can be split.
fn sources(function: &Function, at: Position) -> Option<Vec<Source>> {
    let load = &function.inst(at).op;
    let Op::Load { pointer, .. } = load else { return None };
    let phi = function.definition(pointer.as_local()?).filter(|phi| phi.block == at.block)?;
    let Op::Phi { incoming, .. } = &function.inst(phi).op else { return None };
    if !is_plain(load) || function.block(at.block).insts.iter().take(at.index).any(|inst| is_barrier(&inst.op)) {
        return None;
    }
    let source = |(generic, from): &(Operand, BlockId)| {
        let is_branch = matches!(function.inst(function.before_terminator(*from)).op, Op::Br(_) | Op::CondBr { .. });
        let is_only_edge = incoming.iter().filter(|(_, other)| other == from).count() == 1;
        match &function.inst(function.definition(generic.as_local()?)?).op {
            Op::Cast { op: CastOp::AddrSpaceCast, value, .. } if is_branch && is_only_edge => {
                Some(Source { from: *from, specific: value.clone(), generic: generic.clone() })
            }
            _ => None,
        }
    };
    incoming.iter().map(source).collect()
}
