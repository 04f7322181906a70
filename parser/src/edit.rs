//! Edits of functions and modules. Each copies only the path that it changes, so a clone made before is unaffected.
//!
//! An edit may leave the IR ill-formed; [`verify`](crate::verify()) says so. Inserting or removing an instruction
//! moves the [`Position`]s after it in its block. Only [`Function::remove_unreachable_blocks`] renumbers blocks, and
//! nothing renumbers values.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, Position};
use crate::ir::{Block, BlockId, Function, Inst, Module, Name, Op, Operand, Span, Type, ValueId};

impl Module {
    /// The function of this name, to be changed.
    pub fn function_mut(&mut self, name: &str) -> Option<&mut Function> {
        let index = self.functions.iter().position(|function| &*function.name == name)?;
        Some(Arc::make_mut(&mut self.functions[index]))
    }

    /// Puts `function` in the place of the one with its name, or else at the end.
    pub fn set_function(&mut self, function: Function) {
        match self.functions.iter().position(|old| old.name == function.name) {
            Some(index) => self.functions[index] = Arc::new(function),
            None => self.functions.push_back(Arc::new(function)),
        }
    }

    /// Declares each function that is called and has no declaration.
    pub fn declare_callees(&mut self) {
        let names = self.functions.iter().map(|function| &function.name).chain(self.globals.iter().map(|g| &g.name));
        let mut known: FxHashSet<&str> = names.map(|name| &**name).collect();
        let calls = self.functions.iter().flat_map(|function| function.insts()).filter_map(|inst| inst.op.call());
        let missing = calls.filter(|call| call.callee_name().is_some_and(|name| known.insert(name)));
        let declarations: Vec<_> = missing.filter_map(Function::declaration_for).map(Arc::new).collect();
        self.functions.extend(declarations);
    }
}

impl Inst {
    /// An instruction that has no result, such as a `store` or `br`.
    pub fn void(op: Op) -> Inst {
        Inst { result: None, ty: Type::Void, op, metadata: Vec::new(), span: Span::default() }
    }

    /// The result, as an operand of other instructions.
    pub fn as_operand(&self) -> Option<Operand> {
        Some(Operand::local(self.ty.clone(), self.result?))
    }
}

impl Function {
    /// Parameter `index`, as an operand.
    pub fn param(&self, index: usize) -> Operand {
        Operand::local(self.params[index].ty.clone(), ValueId(index as u32))
    }

    pub fn inst(&self, at: Position) -> &Arc<Inst> {
        &self.block(at.block).insts[at.index]
    }

    pub fn inst_mut(&mut self, at: Position) -> &mut Inst {
        Arc::make_mut(&mut self.block_mut(at.block).insts[at.index])
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0 as usize]
    }

    /// The instruction that defines `value`; `None` for a parameter. For many look-ups, use [`Uses`](crate::Uses).
    pub fn definition(&self, value: ValueId) -> Option<Position> {
        self.positions().find(|(_, inst)| inst.result == Some(value)).map(|(at, _)| at)
    }

    /// The place after the phis of `block`, and after its `landingpad` if it has one.
    pub fn after_phis(&self, block: BlockId) -> Position {
        let leads = |inst: &&Arc<Inst>| matches!(inst.op, Op::Phi { .. } | Op::LandingPad { .. });
        Position { block, index: self.block(block).insts.iter().take_while(leads).count() }
    }

    /// The place of the terminator of `block`, or its end if it has none yet.
    pub fn before_terminator(&self, block: BlockId) -> Position {
        let contents = self.block(block);
        Position { block, index: contents.insts.len() - usize::from(contents.terminator().is_some()) }
    }

    /// A new value, for an instruction to define. The printer numbers an empty name, and tells equal names apart.
    pub fn add_value(&mut self, name: &str) -> ValueId {
        self.values.push_back(name.into());
        ValueId(self.values.len() as u32 - 1)
    }

    /// A new, empty block at the end. The first one is the entry.
    pub fn add_block(&mut self, name: &str) -> BlockId {
        self.blocks.push_back(Block { name: Name::from(name), insts: im::Vector::new(), span: Span::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Puts `inst` before the instruction at `at`.
    pub fn insert(&mut self, at: Position, inst: impl Into<Arc<Inst>>) {
        self.block_mut(at.block).insts.insert(at.index, inst.into());
    }

    /// Takes an instruction out, and leaves its uses as they are. Insert it elsewhere to move it.
    pub fn remove(&mut self, at: Position) -> Arc<Inst> {
        self.block_mut(at.block).insts.remove(at.index)
    }

    /// Removes an instruction, and makes its uses use `with`.
    pub fn replace(&mut self, at: Position, with: &Operand) {
        if let Some(result) = self.remove(at).result {
            self.replace_all_uses(result, with);
        }
    }

    /// Removes the instructions that `keep` rejects.
    pub fn retain_insts(&mut self, mut keep: impl FnMut(Position, &Inst) -> bool) {
        let rejected: Vec<_> = self.positions().filter(|(at, inst)| !keep(*at, inst)).map(|(at, _)| at).collect();
        rejected.into_iter().rev().for_each(|at| drop(self.remove(at)));
    }

    pub fn replace_all_uses(&mut self, value: ValueId, with: &Operand) {
        let is_use = |operand: &Operand| operand.unwrapped().as_local() == Some(value);
        let users = self.positions().filter(|(_, inst)| inst.op.operands().into_iter().any(is_use));
        for at in users.map(|(at, _)| at).collect::<Vec<_>>() {
            for operand in self.inst_mut(at).op.operands_mut().into_iter().filter(|operand| is_use(operand)) {
                *operand.unwrapped_mut() = with.clone();
            }
        }
    }

    /// Gives `block` the terminator `op`, which must have no result, and mends the phis beyond it: they lose the
    /// entries of edges that are gone, and get `poison` for a block that was no predecessor.
    pub fn set_terminator(&mut self, block: BlockId, op: Op) {
        let at = self.before_terminator(block);
        let old = self.block(block).terminator().is_some().then(|| self.remove(at));
        let targets = op.successors();
        self.insert(at, Inst::void(op));
        for successor in old.iter().flat_map(|old| old.op.successors()).chain(targets.iter().copied()) {
            let edges = targets.iter().filter(|&&target| target == successor).count();
            self.edit_phis(successor, |ty, incoming| {
                let mut entries = incoming.iter().filter(|(_, from)| *from == block);
                if entries.clone().count() != edges {
                    let entry = entries.next().cloned().unwrap_or((Operand::poison(ty.clone()), block));
                    incoming.retain(|(_, from)| *from != block);
                    incoming.extend(std::iter::repeat_n(entry, edges));
                }
            });
        }
    }

    /// Moves the instructions from `at` on, of which none may be a phi, into a new block that the old one branches to.
    pub fn split_block(&mut self, at: Position, name: &str) -> BlockId {
        let tail = self.add_block(name);
        self.block_mut(tail).insts = self.block_mut(at.block).insts.split_off(at.index);
        self.insert(at, Inst::void(Op::Br(tail)));
        for successor in self.block(tail).terminator().map(|last| last.op.successors()).unwrap_or_default() {
            self.edit_phis(successor, |_, incoming| {
                incoming.iter_mut().filter(|(_, from)| *from == at.block).for_each(|(_, from)| *from = tail);
            });
        }
        tail
    }

    /// Leads every edge from `from` to `to` through one new block.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId, name: &str) -> BlockId {
        let middle = self.add_block(name);
        self.block_mut(middle).insts.push_back(Arc::new(Inst::void(Op::Br(to))));
        let last = self.before_terminator(from);
        self.inst_mut(last).op.map_blocks(|target| if target == to { middle } else { target });
        self.edit_phis(to, |_, incoming| {
            if let Some(first) = incoming.iter_mut().find(|(_, block)| *block == from) {
                first.1 = middle;
            }
            incoming.retain(|(_, block)| *block != from);
        });
        middle
    }

    /// Removes the blocks that the entry does not lead to, and their entries in phis. The rest keep their order, and
    /// are renumbered. Says whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let cfg = Cfg::of(self);
        let kept: Vec<BlockId> = self.block_ids().filter(|&block| cfg.is_reachable(block)).collect();
        if kept.len() == self.blocks.len() {
            return false;
        }
        for &block in &kept {
            self.edit_phis(block, |_, incoming| incoming.retain(|(_, from)| cfg.is_reachable(*from)));
            for inst in
                self.block_mut(block).insts.iter_mut().filter(|inst| inst.op.is_phi() || inst.op.is_terminator())
            {
                Arc::make_mut(inst).op.map_blocks(|old| BlockId(kept.partition_point(|&other| other < old) as u32));
            }
        }
        self.blocks = kept.iter().map(|&block| self.block(block).clone()).collect();
        true
    }

    fn edit_phis(&mut self, block: BlockId, mut edit: impl FnMut(&Type, &mut Vec<(Operand, BlockId)>)) {
        for phi in self.block_mut(block).insts.iter_mut().take_while(|inst| inst.op.is_phi()) {
            if let Inst { ty, op: Op::Phi { incoming, .. }, .. } = Arc::make_mut(phi) {
                edit(ty, incoming);
            }
        }
    }
}
