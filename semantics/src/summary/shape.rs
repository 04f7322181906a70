//! What can be told of a loop from its text.

use itertools::Itertools;
use tv_parser::ir::{BlockId, Inst, Op};

use crate::plan::{Item, Loop, Plan};
use crate::world::environment::Subject;

pub struct Shape<'t> {
    pub parent: Option<usize>,
    pub header: BlockId,
    /// All its blocks, those of inner loops too.
    pub blocks: Vec<BlockId>,
    pub insts: Vec<&'t Inst>,
    /// The other places at which it can be cut: after how many blocks of the body, and at which block.
    pub rotations: Vec<(usize, BlockId)>,
    /// It is tested at the end of a trip.
    pub exits_at_latch: bool,
    /// It has one entry, and no constant condition keeps it from going round.
    pub summarisable: bool,
    pub must_progress: bool,
}

impl<'t> Subject<'t> {
    /// Its loops, outer ones before those within them.
    pub fn shapes(&self) -> Vec<Shape<'t>> {
        let plan = self.plan.clone();
        let shape = |(index, this): (usize, &Loop)| {
            let blocks = this.blocks.iter().copied().sorted().collect_vec();
            let leaves = |block: &BlockId| successors(&plan, *block).iter().any(|to| !this.blocks.contains(to));
            let spins = |latch: &BlockId| successors(&plan, *latch).contains(&this.header);
            Shape {
                parent: plan.loops[..index].iter().rposition(|outer| outer.blocks.contains(&this.header)),
                header: this.header,
                insts: blocks.iter().flat_map(|block| &plan.blocks[block.0 as usize]).copied().collect(),
                blocks,
                rotations: rotations(&plan, this),
                exits_at_latch: this.latches.iter().any(leaves),
                summarisable: this.reducible && this.latches.iter().any(spins),
                must_progress: this.must_progress(&plan, self.unit.module),
            }
        };
        plan.loops.iter().enumerate().map(shape).collect()
    }
}

/// Where a block may go, given that a constant condition goes one way.
fn successors(plan: &Plan, block: BlockId) -> Vec<BlockId> {
    match &plan.terminator(block).op {
        Op::CondBr { condition, then, otherwise } if condition.as_u64().is_some() => {
            vec![if condition.as_u64() == Some(0) { *otherwise } else { *then }]
        }
        op => op.successors().to_vec(),
    }
}

/// The blocks that every trip goes through, with no inner loop before them.
fn rotations(plan: &Plan, this: &Loop) -> Vec<(usize, BlockId)> {
    let (mut found, mut waiting) = (Vec::new(), Vec::new());
    for (count, (item, next)) in (1..).zip(this.body.iter().tuple_windows()) {
        let &Item::Block(block) = item else { break };
        waiting.retain(|&other| other != block);
        waiting.extend(plan.terminator(block).op.successors().into_iter().filter(|to| this.blocks.contains(to)));
        if waiting.contains(&this.header) {
            break;
        }
        let next = plan.first_block(*next);
        if waiting.iter().all(|&other| other == next) {
            found.push((count, next));
        }
    }
    found
}
