//! The order of a function's blocks, their dominators, and its loops. A branch on a constant has one way out.

use itertools::Itertools;
use smallvec::SmallVec;
use tv_parser::ir::{BlockId, Function, Module, Op};

use crate::program::must_progress;
use crate::{Gap, Result, Side};

const UNREACHED: usize = usize::MAX;

pub(crate) struct Loop {
    pub header: BlockId,
    /// In order.
    pub blocks: Vec<BlockId>,
    pub latches: Vec<BlockId>,
    /// The edges that leave it.
    pub exits: Vec<(BlockId, BlockId)>,
    pub is_innermost: bool,
    /// It is undefined if it runs for ever without events.
    pub must_progress: bool,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.contains(&block)
    }
}

pub(crate) struct Flow {
    /// Each block's place in an order in which only the edges to a loop's header go back.
    ranks: Vec<usize>,
    dominators: Vec<BlockId>,
    /// Outer ones first.
    pub loops: Vec<Loop>,
}

fn successors(function: &Function, block: BlockId) -> SmallVec<[BlockId; 2]> {
    match function.block(block).terminator().map(|inst| &inst.op) {
        Some(Op::CondBr { condition, then, otherwise }) if condition.as_u64().is_some() => {
            [if condition.as_u64() == Some(0) { *otherwise } else { *then }][..].into()
        }
        op => op.map(Op::successors).unwrap_or_default(),
    }
}

impl Flow {
    pub fn of(module: &Module, function: &Function, side: Side) -> Result<Flow> {
        let count = function.blocks.len();
        let edges = function.block_ids().map(|block| successors(function, block)).collect_vec();
        let (mut order, mut stack, mut is_seen) = (Vec::new(), vec![(BlockId(0), 0)], vec![false; count]);
        let mut entries = vec![Vec::new(); count];
        while let Some((block, next)) = stack.pop() {
            let Some(&to) = edges[block.0 as usize].get(next) else {
                order.push(block);
                continue;
            };
            stack.push((block, next + 1));
            entries[to.0 as usize].push(block);
            stack.extend((!std::mem::replace(&mut is_seen[to.0 as usize], true)).then_some((to, 0)));
        }
        order.reverse();
        let mut flow = Flow { ranks: vec![UNREACHED; count], dominators: vec![BlockId(0); count], loops: Vec::new() };
        order.iter().enumerate().for_each(|(rank, block)| flow.ranks[block.0 as usize] = rank);
        // Edges that go back change no dominator of a graph that is reducible.
        for &block in &order {
            let before = entries[block.0 as usize].iter().copied().filter(|&from| flow.rank(from) < flow.rank(block));
            flow.dominators[block.0 as usize] = before.reduce(|a, b| flow.common_dominator(a, b)).unwrap_or(block);
        }
        let bound = must_progress(module, function, side)?;
        for &header in &order {
            let back = entries[header.0 as usize].iter().copied().filter(|&from| flow.rank(from) >= flow.rank(header));
            let latches = back.unique().collect_vec();
            if latches.is_empty() {
                continue;
            }
            if !latches.iter().all(|&latch| flow.dominates(header, latch)) {
                return Err(Gap::Construct("an irreducible loop"));
            }
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if !blocks.contains(&block) {
                    blocks.push(block);
                    pending.extend(&entries[block.0 as usize]);
                }
            }
            blocks.sort_by_key(|&block| flow.rank(block));
            let edges = blocks.iter().flat_map(|&from| edges[from.0 as usize].iter().map(move |&to| (from, to)));
            let exits = edges.filter(|edge| !blocks.contains(&edge.1)).unique().collect();
            flow.loops.iter_mut().filter(|outer| outer.contains(header)).for_each(|outer| outer.is_innermost = false);
            let must_progress = bound[header.0 as usize];
            flow.loops.push(Loop { header, blocks, latches, exits, is_innermost: true, must_progress });
        }
        Ok(flow)
    }

    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.0 as usize]
    }

    /// The loop that `block` is the header of.
    pub fn loop_at(&self, block: BlockId) -> Option<&Loop> {
        self.loops.iter().find(|one| one.header == block)
    }

    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        self.common_dominator(above, block) == above
    }

    /// The blocks that dominate `block`, from the entry to itself.
    pub fn chain(&self, block: BlockId) -> Vec<BlockId> {
        let up = |block: &BlockId| Some(self.dominators[block.0 as usize]).filter(|above| above != block);
        std::iter::successors(Some(block), up).collect_vec().into_iter().rev().collect()
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.dominators[later.0 as usize];
        }
        a
    }
}
