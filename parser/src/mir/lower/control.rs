//! Blocks, branches and phis.

use smallvec::SmallVec;

use super::registers::Physical;
use super::{Held, Lowered, Lowering, malformed};
use crate::ir::{BlockId, Flags, Op, Operand};
use crate::mir::target::{is_call, is_divergent_branch, is_return, is_tail_call};
use crate::mir::{MachineBlock, MachineInst, MachineOperand};
use crate::{Cfg, Position};

impl<'a> Lowering<'a> {
    pub(super) fn body(&mut self) -> Lowered<()> {
        let blocks = &self.subject.function.blocks;
        let successors = self.subject.function.successors();
        let ids = |indices: &Vec<usize>| indices.iter().map(|&index| BlockId(index as u32)).collect::<SmallVec<_>>();
        let cfg = Cfg::from_successors(successors.iter().map(ids).collect());
        self.b.span = blocks[0].span;
        if !cfg.predecessors(BlockId(0)).is_empty() {
            return Err("a branch to the entry block".into());
        }
        for (index, block) in blocks.iter().enumerate().filter(|(index, _)| cfg.is_reachable(BlockId(*index as u32))) {
            let id = if index == 0 { BlockId(0) } else { self.b.function.add_block("") };
            let contents = self.b.function.block_mut(id);
            (contents.name, contents.span) = (format!("bb.{}", block.number).into(), block.span);
            self.blocks.insert(block.number, id);
        }
        self.allocate_frame();
        self.receive_arguments();
        self.receive_launch()?;

        let mut exits = vec![Physical::default(); blocks.len()];
        let mut phis = Vec::new();
        for &id in cfg.reverse_postorder() {
            let index = id.0 as usize;
            // A physical register keeps its value only into a block that has no other way in.
            match cfg.predecessors(id) {
                [] => {}
                [only] => self.physical = exits[only.0 as usize].clone(),
                _ => self.physical = Physical::default(),
            }
            let next = blocks.get(index + 1).filter(|_| successors[index].contains(&(index + 1)));
            self.block(&blocks[index], next.map(|next| self.blocks[&next.number]), &mut phis)?;
            exits[index] = self.physical.clone();
        }
        let cfg = Cfg::of(self.b.function);
        phis.into_iter().try_for_each(|(position, phi)| self.complete_phi(&cfg, position, phi))
    }

    fn begin(&mut self, inst: &MachineInst) {
        self.b.span = inst.span;
        self.first_new_value = self.b.function.values.len();
    }

    /// Lowers a block that falls through to `next`, and leaves its phis without entries.
    fn block(
        &mut self,
        block: &'a MachineBlock,
        next: Option<BlockId>,
        phis: &mut Vec<(Position, &'a MachineInst)>,
    ) -> Lowered<()> {
        self.b.move_to_end(self.blocks[&block.number]);
        self.b.span = block.span;
        let is_terminator = |opcode: &str| {
            matches!(opcode, "G_BR" | "G_BRCOND" | "G_BRJT")
                || is_divergent_branch(opcode)
                || is_return(opcode)
                || is_tail_call(opcode)
        };
        let (body, terminators) =
            block.insts.split_at(block.insts.iter().take_while(|inst| !is_terminator(&inst.opcode)).count());
        for inst in body {
            self.begin(inst);
            match (&*inst.opcode, &inst.defs[..]) {
                ("G_PHI" | "PHI", [def]) => {
                    phis.push((self.b.position, inst));
                    let phi = self.b.phi(self.type_of(def)?, Vec::new());
                    if inst.flags.0 & Flags::FAST.0 != 0 {
                        return Err("a `G_PHI` with fast-math flags".into());
                    }
                    self.widening.pass_through(inst);
                    self.define(def, phi)?;
                }
                (opcode, _) if is_call(opcode) => self.instruction(inst)?,
                _ => self.instruction(inst).map(|()| self.clobber(inst))?,
            }
        }
        let terminators: Vec<_> = terminators.iter().filter(|inst| !inst.opcode.starts_with("DBG_")).collect();
        terminators.first().into_iter().for_each(|first| self.begin(first));
        let op = match terminators[..] {
            [] => next.map_or(Op::Unreachable, Op::Br),
            [only] if is_return(&only.opcode) => return self.ret(only),
            [only] if is_tail_call(&only.opcode) => return self.tail_call(only),
            [only] if &*only.opcode == "G_BR" => Op::Br(self.destination(only)?),
            [only] if &*only.opcode == "G_BRJT" => self.jump(only)?,
            [only] if is_divergent_branch(&only.opcode) => self.divergent_branch(only, next)?,
            [first, second] if is_divergent_branch(&first.opcode) && &*second.opcode == "G_BR" => {
                self.divergent_branch(first, Some(self.destination(second)?))?
            }
            [only] => self.branch(only, next)?,
            [first, second] if (&*first.opcode, &*second.opcode) == ("G_BRCOND", "G_BR") => {
                self.branch(first, Some(self.destination(second)?))?
            }
            _ => return Err("this sequence of terminators".into()),
        };
        self.b.push(op);
        Ok(())
    }

    pub(super) fn successor(&self, number: u32) -> Lowered<BlockId> {
        self.blocks
            .get(&number)
            .copied()
            .ok_or_else(|| format!("a branch to `%bb.{number}`, which is not a successor,"))
    }

    fn destination(&self, branch: &MachineInst) -> Lowered<BlockId> {
        match branch.operands.last() {
            Some(MachineOperand::Block(number)) => self.successor(*number),
            _ => malformed(branch),
        }
    }

    fn nowhere(&mut self) -> BlockId {
        let (block, position) = (self.b.function.add_block("unreachable"), self.b.position);
        self.b.move_to_end(block);
        self.b.push(Op::Unreachable);
        self.b.position = position;
        block
    }

    fn branch(&mut self, inst: &MachineInst, otherwise: Option<BlockId>) -> Lowered<Op> {
        let [MachineOperand::Register(condition), _] = &inst.operands[..] else { return malformed(inst) };
        let condition = self.read(condition)?;
        let otherwise = otherwise.unwrap_or_else(|| self.nowhere());
        Ok(Op::CondBr { condition: self.is_true(&condition), then: self.destination(inst)?, otherwise })
    }

    fn jump(&mut self, inst: &MachineInst) -> Lowered<Op> {
        let [MachineOperand::Register(address), MachineOperand::JumpTable(table), MachineOperand::Register(index)] =
            &inst.operands[..]
        else {
            return malformed(inst);
        };
        if !matches!(self.virtuals.get(&*address.name), Some(Held::Symbolic(MachineOperand::JumpTable(own))) if own == table)
        {
            return malformed(inst);
        }
        let value = self.read(index)?;
        let cases = self.subject.function.jump_tables[table].iter().zip(0..);
        let cases = cases.map(|(number, case)| Ok((Operand::int(value.ty.clone(), case), self.successor(*number)?)));
        Ok(Op::Switch { cases: cases.collect::<Lowered<_>>()?, value, default: self.nowhere() })
    }

    /// Gives a phi an entry for each edge into its block.
    fn complete_phi(&mut self, cfg: &Cfg, position: Position, phi: &MachineInst) -> Lowered<()> {
        self.begin(phi);
        let mut entries: Vec<(Operand, BlockId)> = Vec::new();
        for &from in cfg.predecessors(position.block) {
            if let Some(same) = entries.last().filter(|(_, last)| *last == from) {
                entries.push(same.clone());
                continue;
            }
            let register = phi.operands.chunks_exact(2).find_map(|entry| match entry {
                [MachineOperand::Register(register), MachineOperand::Block(number)] => {
                    (self.blocks.get(number) == Some(&from)).then_some(register)
                }
                _ => None,
            });
            let name = &self.b.function.block(from).name;
            let register = register.ok_or_else(|| format!("a `G_PHI` with no value for `%{name}`"))?;
            self.b.move_to_end(from);
            entries.push((self.read(register)?, from));
        }
        if let Op::Phi { incoming, .. } = &mut self.b.function.inst_mut(position).op {
            *incoming = entries;
        }
        Ok(())
    }
}
