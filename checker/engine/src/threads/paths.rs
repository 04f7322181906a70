//! The instructions that lie on paths through a function.

use rustc_hash::FxHashSet;
use tv_parser::ir::{Function, Inst};
use tv_parser::{Cfg, Position};

/// The instructions on the paths from `first` to `second`. `second` is among them if it can repeat without `first`.
pub(super) fn between(function: &Function, cfg: &Cfg, first: Position, second: Position) -> Vec<Position> {
    let (mut found, mut entered, mut work) = (Vec::new(), FxHashSet::default(), vec![second]);
    while let Some(Position { block, index: end }) = work.pop() {
        let stops = block == first.block && first.index < end;
        found.extend((if stops { first.index + 1 } else { 0 }..end).map(|index| Position { block, index }));
        for &block in cfg.predecessors(block).iter().filter(|block| !stops && entered.insert(**block)) {
            work.push(Position { block, index: function.block(block).insts.len() });
        }
    }
    found
}

/// The instructions that can run from `start` on, before one that `stops`.
pub(super) fn after(function: &Function, cfg: &Cfg, start: Position, stops: impl Fn(&Inst) -> bool) -> Vec<Position> {
    let (mut found, mut entered, mut work) = (Vec::new(), FxHashSet::default(), vec![start]);
    while let Some(Position { block, index }) = work.pop() {
        let insts = &function.block(block).insts;
        let end = (index..insts.len()).find(|&index| stops(&insts[index]));
        found.extend((index..end.unwrap_or(insts.len())).map(|index| Position { block, index }));
        let next = cfg.successors(block).iter().filter(|&&next| end.is_none() && entered.insert(next));
        work.extend(next.map(|&block| Position { block, index: 0 }));
    }
    found
}
