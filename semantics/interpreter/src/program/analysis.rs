//! What some promises need to know of a whole function.

use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::ir::{BlockId, CastOp, Function, Inst, Metadata, Module, Op, Operand, Type, ValueId};

use crate::ops::intrinsics;

pub(super) fn attached<'a>(inst: &'a Inst, kind: &str) -> Option<&'a Metadata> {
    inst.metadata.iter().find(|attachment| &*attachment.kind == kind).map(|attachment| &attachment.node)
}

/// A loop with `llvm.loop.parallel_accesses`.
pub(super) struct Loop {
    pub header: BlockId,
    pub latches: Vec<BlockId>,
    body: FxHashSet<BlockId>,
    groups: Vec<u32>,
}

impl Loop {
    /// Whether the loop's promise is about this instruction of `block`.
    pub fn covers(&self, module: &Module, block: BlockId, inst: &Inst) -> bool {
        let Some(node) = attached(inst, "llvm.access.group") else { return false };
        let mut own = module.tuple(node).unwrap_or_default().iter().chain([node]).filter_map(reference);
        self.body.contains(&block) && own.any(|group| self.groups.contains(&group))
    }
}

fn reference(node: &Metadata) -> Option<u32> {
    if let Metadata::Ref(id) = node { Some(*id) } else { None }
}

pub(super) fn parallel_loops(module: &Module, function: &Function) -> Vec<Loop> {
    let (mut loops, mut predecessors) = (Vec::<Loop>::new(), None);
    for latch in function.block_ids() {
        let Some(branch) = function.block(latch).terminator() else { continue };
        let properties = attached(branch, "llvm.loop").and_then(|node| module.tuple(node)).unwrap_or_default();
        let listed = properties.iter().filter_map(|property| match module.tuple(property)? {
            [Metadata::String(name), groups @ ..] if &**name == "llvm.loop.parallel_accesses" => Some(groups),
            _ => None,
        });
        let groups: Vec<u32> = listed.flatten().filter_map(reference).collect();
        if groups.is_empty() {
            continue;
        }
        let predecessors = predecessors.get_or_insert_with(|| predecessors_of(function));
        let closed = branch.op.successors().into_iter().filter_map(|to| Some((to, body(predecessors, to, latch)?)));
        let Some((header, body)) = closed.min_by_key(|(_, body)| body.len()) else { continue };
        match loops.iter_mut().find(|other| other.header == header && other.groups == groups) {
            Some(same) => {
                same.latches.push(latch);
                same.body.extend(body);
            }
            None => loops.push(Loop { header, latches: vec![latch], body, groups }),
        }
    }
    loops
}

fn predecessors_of(function: &Function) -> Vec<Vec<BlockId>> {
    let mut all = vec![Vec::new(); function.blocks.len()];
    for from in function.block_ids() {
        let successors = function.block(from).terminator().into_iter().flat_map(|last| last.op.successors());
        successors.for_each(|to| all[to.0 as usize].push(from));
    }
    all
}

/// The blocks from `header` to `latch`. `None` if the entry reaches the latch by another way.
fn body(predecessors: &[Vec<BlockId>], header: BlockId, latch: BlockId) -> Option<FxHashSet<BlockId>> {
    let (mut body, mut pending) = (FxHashSet::from_iter([header]), vec![latch]);
    while let Some(block) = pending.pop() {
        if body.insert(block) {
            pending.extend(&predecessors[block.0 as usize]);
        }
    }
    (!body.contains(&BlockId(0))).then_some(body)
}

/// For `!invariant.group`: each pointer that is the same as another, with that one.
pub(super) fn same_pointers(function: &Function) -> FxHashMap<ValueId, ValueId> {
    let is_zero = |index: &Operand| index.as_u64() == Some(0);
    let same = function.insts().filter_map(|inst| match &inst.op {
        Op::Cast { op: CastOp::BitCast, value, .. } => inst.result.zip(value.as_local()),
        Op::GetElementPtr { base, indices, .. } if indices.iter().all(is_zero) => inst.result.zip(base.as_local()),
        _ => None,
    });
    same.collect()
}

/// The address space of each pointer that the function uses, unless it is 0.
pub(super) fn other_spaces(function: &Function) -> impl Iterator<Item = u32> {
    let operands = function.insts().flat_map(|inst| inst.op.operands());
    operands.filter_map(|operand| if let &Type::Ptr(space @ 1..) = operand.ty.scalar() { Some(space) } else { None })
}

/// If the function calls one that returns twice, the locals that are only loaded and stored, and never as volatile.
pub(super) fn promotable(function: &Function) -> Vec<u32> {
    if !function.insts().any(|inst| inst.op.call().is_some_and(|call| call.attrs.has("returns_twice"))) {
        return Vec::new();
    }
    let mut kept = FxHashSet::default();
    for inst in function.insts() {
        let intrinsic = inst.op.call().and_then(|call| intrinsics::base_name(call.callee_name()?));
        match &inst.op {
            Op::Load { access, .. } if !access.volatile => {}
            Op::Store { value, access, .. } if !access.volatile => kept.extend(value.as_local()),
            _ if intrinsic.is_some_and(|name| name.starts_with("lifetime.")) => {}
            other => kept.extend(other.operands().into_iter().filter_map(Operand::as_local)),
        }
    }
    let locals = function.insts().filter(|inst| matches!(inst.op, Op::Alloca { count: None, .. }));
    locals.filter_map(|inst| inst.result).filter(|id| !kept.contains(id)).map(|id| id.0).collect()
}
