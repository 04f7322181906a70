//! The order in which blocks are executed: reverse postorder, with the blocks of each loop kept together.
//!
//! A loop is the target of a retreating edge with those of its descendants that reach the edge (Havlak, "Nesting of
//! Reducible and Irreducible Loops", 1997). An irreducible loop may also be entered in the middle of its first trip.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tv_parser::ir::{BlockId, Call, Function, Inst, Metadata, Module, Op, ValueId};

pub(crate) struct Plan<'t> {
    pub function: &'t Function,
    pub blocks: Vec<Vec<&'t Inst>>,
    /// Where each value is defined; `None` for a parameter.
    pub definitions: Vec<Option<(BlockId, &'t Inst)>>,
    pub order: Vec<Item>,
    pub loops: Vec<Loop>,
    /// The allocas that are dead until a `llvm.lifetime.start`.
    pub starts_dead: FxHashSet<ValueId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Item {
    Block(BlockId),
    /// An index into [`Plan::loops`].
    Loop(usize),
}

pub(crate) struct Loop {
    pub header: BlockId,
    /// One trip, the header first.
    pub body: Vec<Item>,
    /// All its blocks, those of inner loops too.
    pub blocks: FxHashSet<BlockId>,
    pub latches: Vec<BlockId>,
    /// The blocks outside that it branches to.
    pub exits: Vec<BlockId>,
    /// Values that it defines and later blocks use.
    pub live_out: Vec<ValueId>,
    /// The values on which its branches, its undefined behaviour and its effects depend.
    pub steering: FxHashSet<ValueId>,
    /// One of those values comes from memory or a call.
    pub steered_by_memory: bool,
    pub reducible: bool,
}

impl<'t> Plan<'t> {
    pub fn new(function: &'t Function) -> Plan<'t> {
        let blocks: Vec<Vec<&Inst>> =
            function.blocks.iter().map(|block| block.insts.iter().map(|inst| &**inst).collect()).collect();
        let search = DepthFirst::new(&blocks);
        let starts_dead = started_allocas(&blocks);
        let mut definitions = vec![None; function.values.len()];
        for (block, insts) in (0..).map(BlockId).zip(&blocks) {
            for &inst in insts {
                inst.result.into_iter().for_each(|value| definitions[value.0 as usize] = Some((block, inst)));
            }
        }
        let mut plan = Plan { function, blocks, definitions, order: Vec::new(), loops: Vec::new(), starts_dead };
        // Outer headers come first in reverse postorder, so the last loop to claim a block is its innermost.
        let mut innermost: Vec<Option<usize>> = vec![None; plan.blocks.len()];
        let mut parents = Vec::new();
        for &block in &search.reverse_postorder {
            if let Some(found) = search.loop_at(block) {
                let index = plan.loops.len();
                let parent = innermost[block.0 as usize];
                plan.items(parent).push(Item::Loop(index));
                parents.push(parent);
                found.blocks.iter().for_each(|member| innermost[member.0 as usize] = Some(index));
                plan.loops.push(found);
            }
            plan.items(innermost[block.0 as usize]).push(Item::Block(block));
        }
        if !plan.loops.is_empty() {
            plan.analyse_values(&innermost, &parents);
        }
        plan
    }

    fn items(&mut self, within: Option<usize>) -> &mut Vec<Item> {
        match within {
            Some(index) => &mut self.loops[index].body,
            None => &mut self.order,
        }
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = &'t Inst> {
        self.blocks[block.0 as usize].iter().copied().take_while(|inst| inst.op.is_phi())
    }

    pub fn first_block(&self, item: Item) -> BlockId {
        match item {
            Item::Block(block) => block,
            Item::Loop(index) => self.loops[index].header,
        }
    }

    pub fn terminator(&self, block: BlockId) -> &'t Inst {
        self.blocks[block.0 as usize].last().expect("a verified block has a terminator")
    }

    fn analyse_values(&mut self, innermost: &[Option<usize>], parents: &[Option<usize>]) {
        let insts = || (0..).map(BlockId).zip(&self.blocks).flat_map(|(id, insts)| insts.iter().map(move |&i| (id, i)));
        let definitions = &self.definitions;
        for (block, inst) in insts() {
            // A phi reads its operand at the end of the predecessor.
            let uses = match &inst.op {
                Op::Phi { incoming, .. } => incoming.iter().map(|(operand, from)| (operand, *from)).collect_vec(),
                op => op.operands().into_iter().map(|operand| (operand, block)).collect(),
            };
            for (value, user) in uses.into_iter().filter_map(|(operand, user)| Some((operand.as_local()?, user))) {
                let mut within = definitions[value.0 as usize].and_then(|(home, _)| innermost[home.0 as usize]);
                while let Some(index) = within.filter(|&index| !self.loops[index].blocks.contains(&user)) {
                    self.loops[index].live_out.push(value);
                    within = parents[index];
                }
            }
        }
        for found in &mut self.loops {
            found.live_out.sort_unstable();
            found.live_out.dedup();
            let ends = found.blocks.iter().filter_map(|block| self.blocks[block.0 as usize].last());
            let successors = ends.flat_map(|inst| inst.op.successors());
            found.exits = successors.filter(|block| !found.blocks.contains(block)).sorted().dedup().collect();
            let members = found.blocks.iter().flat_map(|block| &self.blocks[block.0 as usize]);
            let mut work = members.flat_map(|inst| steering_operands(&inst.op)).collect_vec();
            while let Some(value) = work.pop() {
                let inside = definitions[value.0 as usize].filter(|(home, _)| found.blocks.contains(home));
                if let Some((_, inst)) = inside.filter(|_| found.steering.insert(value)) {
                    found.steered_by_memory |= inst.op.access().is_some() || inst.op.call().is_some();
                    work.extend(inst.op.operands().into_iter().filter_map(|operand| operand.as_local()));
                }
            }
        }
    }
}

/// What `llvm.lifetime.start` is called on, seen through the casts of older IR.
fn started_allocas(blocks: &[Vec<&Inst>]) -> FxHashSet<ValueId> {
    let starts = |call: &&Call| call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime.start"));
    let calls = blocks.iter().flatten().filter_map(|inst| inst.op.call()).filter(starts);
    let mut started: FxHashSet<ValueId> = calls.filter_map(|call| call.args.last()?.as_local()).collect();
    if !started.is_empty() {
        for inst in blocks.iter().flatten().rev().filter(|inst| inst.result.is_some()) {
            let source = match &inst.op {
                Op::Cast { value, .. } => value,
                Op::GetElementPtr { base, indices, .. } if indices.iter().all(|index| index.as_u64() == Some(0)) => {
                    base
                }
                _ => continue,
            };
            if inst.result.is_some_and(|result| started.contains(&result)) {
                started.extend(source.as_local());
            }
        }
    }
    let allocas = blocks.iter().flatten().filter(|inst| matches!(inst.op, Op::Alloca { .. }));
    allocas.filter_map(|inst| inst.result).filter(|result| started.contains(result)).collect()
}

/// The operands that decide where control goes and whether behaviour is defined.
fn steering_operands(op: &Op) -> Vec<ValueId> {
    use tv_parser::ir::BinaryOp::{SDiv, SRem, UDiv, URem};
    let operands = match op {
        Op::Store { pointer, access, .. } if !access.volatile && access.atomic.is_none() => vec![pointer],
        Op::Binary { op: SDiv | SRem | UDiv | URem, .. } | Op::Alloca { .. } => op.operands().into_vec(),
        _ if op.is_terminator() || op.access().is_some() || op.call().is_some() => op.operands().into_vec(),
        _ => Vec::new(),
    };
    operands.into_iter().filter_map(|operand| operand.as_local()).collect()
}

impl Loop {
    /// Whether the loop is undefined if it runs for ever without effects, which keeps the loops around it from ending too.
    pub fn must_progress(&self, plan: &Plan, module: &Module) -> bool {
        let says_so = |property: &Metadata| matches!(module.tuple(property), Some([Metadata::String(name), ..]) if &**name == "llvm.loop.mustprogress");
        let is_marked = |this: &Loop| {
            this.latches.iter().all(|&latch| {
                let mut nodes = plan.terminator(latch).metadata.iter().filter(|node| &*node.kind == "llvm.loop");
                nodes.any(|node| module.tuple(&node.node).is_some_and(|items| items.iter().any(says_so)))
            })
        };
        plan.function.attrs.has("mustprogress")
            || plan.function.attrs.has("willreturn")
            || plan.loops.iter().filter(|outer| outer.blocks.contains(&self.header)).any(is_marked)
    }
}

/// A depth-first search from the entry.
struct DepthFirst {
    predecessors: Vec<Vec<BlockId>>,
    /// When the search entered and left each block.
    times: Vec<(usize, usize)>,
    reverse_postorder: Vec<BlockId>,
}

impl DepthFirst {
    fn new(blocks: &[Vec<&Inst>]) -> DepthFirst {
        let successors = |block: BlockId| {
            blocks[block.0 as usize].last().map(|inst| inst.op.successors()).unwrap_or_default().into_iter()
        };
        let mut search = DepthFirst {
            predecessors: vec![Vec::new(); blocks.len()],
            times: vec![(0, 0); blocks.len()],
            reverse_postorder: Vec::new(),
        };
        let mut time = 1;
        search.times[0].0 = time;
        let mut stack = vec![(BlockId(0), successors(BlockId(0)))];
        while let Some((block, rest)) = stack.last_mut() {
            let block = *block;
            time += 1;
            // Visiting the last successor first puts the first one first in reverse postorder.
            match rest.next_back() {
                Some(next) => {
                    search.predecessors[next.0 as usize].push(block);
                    if search.times[next.0 as usize].0 == 0 {
                        search.times[next.0 as usize].0 = time;
                        stack.push((next, successors(next)));
                    }
                }
                None => {
                    search.times[block.0 as usize].1 = time;
                    search.reverse_postorder.push(block);
                    stack.pop();
                }
            }
        }
        search.reverse_postorder.reverse();
        search
    }

    fn loop_at(&self, header: BlockId) -> Option<Loop> {
        let (entered, left) = self.times[header.0 as usize];
        let descends = |block: &BlockId| (entered..=left).contains(&self.times[block.0 as usize].0);
        let latches = self.predecessors[header.0 as usize].iter().copied().filter(descends).dedup().collect_vec();
        if latches.is_empty() {
            return None;
        }
        let mut blocks = FxHashSet::from_iter([header]);
        let mut reducible = true;
        let mut work = latches.clone();
        while let Some(block) = work.pop() {
            if blocks.insert(block) {
                let predecessors = &self.predecessors[block.0 as usize];
                reducible &= predecessors.iter().all(descends);
                work.extend(predecessors.iter().copied().filter(descends));
            }
        }
        Some(Loop {
            header,
            body: Vec::new(),
            blocks,
            latches,
            exits: Vec::new(),
            live_out: Vec::new(),
            steering: FxHashSet::default(),
            steered_by_memory: false,
            reducible,
        })
    }
}
