//! What can be read off one function's text: its loops, and the role of each instruction.

mod flow;
mod roles;

use tv_parser::ir::{BlockId, Function, Inst, Op, Operand, Type, ValueId};

pub(super) use self::flow::{Flow, Loop};
pub(super) use self::roles::{Conditions, Math, Operation, Recipe, Role, Transfer, recipe};
use crate::context::Context;
use crate::{Gap, Result, Side};

/// Where an instruction is: its block, and its place there.
pub(super) type Site = (BlockId, usize);

pub(super) struct Text<'a> {
    pub function: &'a Function,
    pub flow: Flow,
    blocks: Vec<Vec<(&'a Inst, Role)>>,
    sites: Vec<Option<Site>>,
}

impl<'a> Text<'a> {
    pub fn of(context: &mut Context<'a>, side: Side) -> Result<Text<'a>> {
        let crate::Unit { module, function } = context.units[side];
        let is_odd = |name| function.attrs.has(name);
        if is_odd("presplitcoroutine")
            || is_odd("naked")
            || function.properties.iter().any(|one| one.starts_with("gc "))
        {
            return Err(Gap::Construct("a coroutine, a naked function or a collector"));
        }
        let (mut blocks, mut sites) = (Vec::new(), vec![None; function.values.len()]);
        let has_frame = function.insts().any(|inst| matches!(inst.op, Op::Alloca { .. }))
            || function.varargs
            || function
                .params
                .iter()
                .any(|one| ["byval", "inalloca", "preallocated"].iter().any(|name| one.attrs.has(name)));
        for block in function.block_ids() {
            let mut insts = Vec::new();
            for (index, inst) in function.block(block).insts.iter().enumerate() {
                inst.result.into_iter().for_each(|value| sites[value.0 as usize] = Some((block, index)));
                insts.push((&**inst, roles::of(context, side, inst, has_frame)?));
            }
            blocks.push(insts);
        }
        Ok(Text { function, flow: Flow::of(module, function, side)?, blocks, sites })
    }

    pub fn block(&self, block: BlockId) -> &[(&'a Inst, Role)] {
        &self.blocks[block.0 as usize]
    }

    pub fn at(&self, (block, index): Site) -> &(&'a Inst, Role) {
        &self.block(block)[index]
    }

    /// Where the value is made, unless it is a parameter.
    pub fn site(&self, value: ValueId) -> Option<Site> {
        self.sites[value.0 as usize]
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Phi<'a>> + use<'_, 'a> {
        self.block(block).iter().map_while(|(inst, _)| match (&inst.op, inst.result) {
            (Op::Phi { incoming, .. }, Some(value)) => Some(Phi { value, ty: &inst.ty, incoming }),
            _ => None,
        })
    }

    /// The instructions of a loop, and of those within it.
    pub fn body<'s>(&'s self, cycle: &'s Loop) -> impl Iterator<Item = (Site, &'a Inst, &'s Role)> {
        let insts = move |&block: &BlockId| {
            self.block(block).iter().enumerate().map(move |(index, (inst, role))| ((block, index), *inst, role))
        };
        cycle.blocks.iter().flat_map(insts)
    }

    /// Whether some `llvm.lifetime.start` names the local, even one that never runs. Nothing if that is unclear.
    pub fn is_born_dead(&self, local: &Inst) -> Option<bool> {
        let calls = self.function.insts().filter_map(|inst| inst.op.call());
        let starts =
            calls.filter(|call| call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime.start")));
        let started: Vec<ValueId> = starts.filter_map(|call| call.args.last()?.as_local()).collect();
        let is_local =
            |&value: &ValueId| self.site(value).is_some_and(|site| matches!(self.at(site).0.op, Op::Alloca { .. }));
        let is_named = local.result.is_some_and(|value| started.contains(&value));
        (is_named || started.iter().all(is_local)).then_some(is_named)
    }

    pub fn has_events(&self, cycle: &Loop) -> bool {
        self.body(cycle).any(|(.., role)| matches!(role, Role::Event))
    }

    pub fn exposes(&self, cycle: &Loop) -> bool {
        self.body(cycle).any(|(_, inst, _)| matches!(inst.op, Op::Cast { op: tv_parser::ir::CastOp::PtrToInt, .. }))
    }

    /// Whether a loop may change memory, other than by the stores at the `excepted` sites.
    pub fn writes(&self, cycle: &Loop, excepted: &[Site]) -> bool {
        self.body(cycle).any(|(site, _, role)| match role {
            Role::Transfer(transfer) => transfer.value.is_some() && !excepted.contains(&site),
            role => matches!(role, Role::Event),
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Phi<'a> {
    pub value: ValueId,
    pub ty: &'a Type,
    pub incoming: &'a [(Operand, BlockId)],
}

impl<'a> Phi<'a> {
    pub fn from(self, block: BlockId) -> Option<&'a Operand> {
        self.incoming.iter().find(|one| one.1 == block).map(|one| &one.0)
    }
}
