//! Which loops are undefined if they run for ever without events.
//!
//! A mark binds a loop of the text. So an edge counts here even if no run takes it, such as one after a `noreturn` call.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Function, Metadata, Module, Op};
use tv_parser::{Cfg, Dominators};

use crate::metadata::is_hint;
use crate::{Gap, Result, Side};

/// Loop metadata that only steers passes, by the start of its name.
const HINTS: [&str; 11] = [
    "unroll",
    "vectorize.",
    "interleave.",
    "isvectorized",
    "distribute.",
    "peeled.",
    "licm",
    "unswitch.",
    "disable_nonforced",
    "estimated_trip_count",
    "pipeline.",
];

/// For each block, whether the function or some loop around the block must make progress.
pub(crate) fn must_progress(module: &Module, function: &Function, side: Side) -> Result<Vec<bool>> {
    let marks: Vec<bool> = function.block_ids().map(|block| is_marked(module, function, block, side)).try_collect()?;
    let is_all = function.attrs.has("mustprogress") || function.attrs.has("willreturn");
    let mut bound = vec![is_all; marks.len()];
    if is_all || !marks.contains(&true) {
        return Ok(bound);
    }
    let graph = Cfg::of(function);
    let (dominators, mut is_passed) = (Dominators::of(&graph), vec![false; marks.len()]);
    let entries = |block| graph.predecessors(block).iter().copied().filter(|&from| graph.is_reachable(from));
    for &header in graph.reverse_postorder() {
        let mut pending = entries(header).filter(|from| !is_passed[from.0 as usize]).collect_vec();
        is_passed[header.0 as usize] = true;
        // In a graph that is not reducible, it is unclear which cycles a mark binds.
        if !pending.iter().all(|&latch| dominators.dominates(header, latch)) {
            return Ok(vec![side == Side::Tgt; marks.len()]);
        }
        if !pending.is_empty() && pending.iter().all(|latch| marks[latch.0 as usize]) {
            bound[header.0 as usize] = true;
            while let Some(block) = pending.pop() {
                if !std::mem::replace(&mut bound[block.0 as usize], true) {
                    pending.extend(entries(block));
                }
            }
        }
    }
    Ok(bound)
}

/// Whether the block's terminator has `llvm.loop.mustprogress`. The target may promise nothing else there.
fn is_marked(module: &Module, function: &Function, block: BlockId, side: Side) -> Result<bool> {
    let Some(inst) = function.block(block).terminator() else { return Ok(false) };
    let mut is_marked = false;
    for attachment in inst.metadata.iter().filter(|one| !is_hint(one)) {
        let is_of_loop = &*attachment.kind == "llvm.loop";
        if !is_of_loop && matches!(inst.op, Op::Br(_) | Op::CondBr { .. } | Op::Switch { .. }) {
            return Err(Gap::Construct("metadata on a branch"));
        }
        for property in module.tuple(&attachment.node).filter(|_| is_of_loop).unwrap_or_default() {
            let Some([Metadata::String(name), ..]) = module.tuple(property) else { continue };
            match name.strip_prefix("llvm.loop.") {
                Some("mustprogress") => is_marked = true,
                Some(name) if HINTS.iter().any(|start| name.starts_with(start)) => {}
                _ if side == Side::Src => {}
                _ => return Err(Gap::Construct("a promise about a loop")),
            }
        }
    }
    Ok(is_marked)
}
