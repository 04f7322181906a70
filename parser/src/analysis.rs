//! Facts about one function: its control-flow graph, dominators, definitions and uses.
//!
//! Each is computed from the function as it is, and is stale after an edit.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function, ValueId};

/// The place of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub block: BlockId,
    pub index: usize,
}

type Blocks = SmallVec<[BlockId; 2]>;

/// The control-flow graph.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Vec<Blocks>,
    predecessors: Vec<Blocks>,
    order: Vec<BlockId>,
    /// Each block's place in `order`.
    rank: Vec<Option<u32>>,
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        let successors = function.blocks.iter().map(|block| block.terminator().map(|last| last.op.successors()));
        Cfg::from_successors(successors.map(Option::unwrap_or_default).collect())
    }

    /// The graph in which block `i` leads to `successors[i]`, and block 0 is the entry.
    #[doc(hidden)]
    pub fn from_successors(successors: Vec<SmallVec<[BlockId; 2]>>) -> Cfg {
        let mut predecessors = vec![Blocks::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|to| predecessors[to.0 as usize].push(BlockId(from as u32)));
        }
        let mut order = Vec::with_capacity(successors.len());
        let mut rank = vec![None; successors.len()];
        let mut stack = Vec::new();
        if let Some(entry) = rank.first_mut() {
            *entry = Some(0);
            stack.push((0, successors[0].iter().rev()));
        }
        while let Some((block, rest)) = stack.last_mut() {
            match rest.next().map(|next| next.0 as usize) {
                Some(next) if rank[next].is_some() => {}
                Some(next) => {
                    rank[next] = Some(0);
                    stack.push((next, successors[next].iter().rev()));
                }
                None => {
                    order.push(BlockId(*block as u32));
                    stack.pop();
                }
            }
        }
        order.reverse();
        order.iter().zip(0..).for_each(|(block, place)| rank[block.0 as usize] = Some(place));
        Cfg { successors, predecessors, order, rank }
    }

    /// One block for each edge out of `block`.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[block.0 as usize]
    }

    /// One block for each edge into `block`, reachable or not, in ascending order.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.0 as usize]
    }

    /// The reachable blocks, each after all that dominate it.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.order
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block.0 as usize].is_some()
    }
}

/// The dominator tree, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#[derive(Clone, Debug)]
pub struct Dominators {
    /// `None` for a block that cannot be reached.
    nodes: Vec<Option<Node>>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: BlockId,
    /// The subtree is `first..first + size` in a preorder walk.
    first: u32,
    size: u32,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Dominators {
        let parents = parent_ranks(cfg);
        let mut sizes = vec![1; parents.len()];
        (1..parents.len()).rev().for_each(|rank| sizes[parents[rank]] += sizes[rank]);
        let mut nodes = vec![None; cfg.rank.len()];
        let mut next_free = vec![0; parents.len()];
        for (rank, &parent) in parents.iter().enumerate() {
            let first = next_free[parent];
            next_free[parent] += sizes[rank];
            next_free[rank] = first + 1;
            nodes[cfg.order[rank].0 as usize] = Some(Node { parent: cfg.order[parent], first, size: sizes[rank] });
        }
        Dominators { nodes }
    }

    /// The nearest other block that dominates `block`; `None` for the entry and for a block that cannot be reached.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.0 as usize].map(|node| node.parent).filter(|&parent| parent != block)
    }

    /// Whether every path from the entry to `block` meets `dominator`. So a block dominates itself, and every block
    /// dominates one that cannot be reached.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        match (self.nodes[dominator.0 as usize], self.nodes[block.0 as usize]) {
            (_, None) => true,
            (None, _) => false,
            (Some(outer), Some(inner)) => (outer.first..outer.first + outer.size).contains(&inner.first),
        }
    }

    /// Whether the instruction at `earlier` has run whenever the one at `later` is about to.
    pub fn precedes(&self, earlier: Position, later: Position) -> bool {
        if earlier.block == later.block {
            earlier.index < later.index
        } else {
            self.dominates(earlier.block, later.block)
        }
    }
}

/// For each reachable block, by rank, the rank of its immediate dominator.
fn parent_ranks(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents: Vec<usize> = (0..cfg.order.len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let ranks = cfg.predecessors(block).iter().rev().filter_map(|from| cfg.rank[from.0 as usize]);
            let common =
                ranks.map(|from| from as usize).filter(|&from| parents[from] != UNKNOWN).reduce(|mut a, mut b| {
                    while a != b {
                        if a > b { a = parents[a] } else { b = parents[b] }
                    }
                    a
                });
            let parent = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}

/// Where each value is defined and used.
#[derive(Clone, Debug)]
pub struct Uses {
    definitions: Vec<Option<Position>>,
    users: Vec<Vec<Position>>,
}

impl Uses {
    pub fn of(function: &Function) -> Uses {
        let count = function.values.len();
        let mut uses = Uses { definitions: vec![None; count], users: vec![Vec::new(); count] };
        for (position, inst) in function.positions() {
            if let Some(result) = inst.result {
                uses.definitions[result.0 as usize] = Some(position);
            }
            for used in inst.op.operands().into_iter().filter_map(|operand| operand.unwrapped().as_local()) {
                uses.users[used.0 as usize].push(position);
            }
        }
        uses
    }

    /// The instruction that defines `value`; `None` for a parameter.
    pub fn definition(&self, value: ValueId) -> Option<Position> {
        self.definitions[value.0 as usize]
    }

    /// The instructions that use `value`, once for each use, in the order of the text.
    pub fn users(&self, value: ValueId) -> &[Position] {
        &self.users[value.0 as usize]
    }
}

impl Function {
    /// Every instruction with its place, in the order of the text.
    pub fn positions(&self) -> impl Iterator<Item = (Position, &std::sync::Arc<crate::ir::Inst>)> {
        self.block_ids().zip(&self.blocks).flat_map(|(block, contents)| {
            contents.insts.iter().enumerate().map(move |(index, inst)| (Position { block, index }, inst))
        })
    }
}
