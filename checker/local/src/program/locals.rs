//! Decides what becomes of each `alloca` of the entry block.
//!
//! One that is only loaded and stored, in parts that never overlap, is *promoted*: each part is a variable. Any other
//! stays in memory, and in the target it needs a counterpart in the source, which the source puts at the same address.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tv_parser::DataLayout;
use tv_parser::ir::{Call, Function, Inst, Op, Operand, Type, ValueId};

use super::operations::constant_offset;
use crate::context::Context;
use crate::metadata::is_hint;
use crate::tag::{Tag, Tags};
use crate::{Gap, Result, Side};

pub(super) struct Local {
    pub value: ValueId,
    pub size: u64,
    pub align: u64,
    pub has_markers: bool,
    pub fate: Fate,
}

pub(super) enum Fate {
    /// Into these parts, by offset.
    Promoted(Vec<(u64, Type)>),
    /// Under this number, which its counterpart shares.
    Kept(u32),
}

pub(super) struct Locals {
    pub all: Vec<Local>,
    /// The pointers that are a constant distance into a local: its index, and the distance.
    pub pointers: FxHashMap<ValueId, (usize, u64)>,
}

pub(super) fn is_lifetime_marker(call: &Call) -> bool {
    call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime."))
        && call.bundles.is_empty()
        && call.args.len() == 1
}

/// The locals of both sides. Without `may_promote` all of them stay in memory.
pub(super) fn plan(context: &mut Context, may_promote: bool) -> Result<[Locals; 2]> {
    let [mut src, mut tgt] = [survey(context, Side::Src, may_promote)?, survey(context, Side::Tgt, may_promote)?];
    let [before, after] = context.units.map(|unit| unit.function);
    let name = |function: &Function, local: &Local| {
        Some(function.values[local.value.0 as usize].clone())
            .filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_kept = |local: &Local| matches!(local.fate, Fate::Kept(_));
    let is_same_list = src.all.iter().map(|one| one.size).eq(tgt.all.iter().map(|one| one.size));
    let by_name: FxHashMap<_, _> =
        src.all.iter().enumerate().filter_map(|(index, one)| Some((name(before, one)?, index))).collect();
    let named = |(index, local): (usize, &Local)| {
        name(after, local).and_then(|name| by_name.get(&name).copied()).or(is_same_list.then_some(index))
    };
    let mut partners = tgt.all.iter().enumerate().map(named).collect_vec();
    let mut taken: FxHashSet<usize> = FxHashSet::default();
    partners.iter_mut().for_each(|partner| *partner = partner.filter(|&index| taken.insert(index)));
    let mut spare =
        (0..src.all.len()).rev().filter(|index| is_kept(&src.all[*index]) && !taken.contains(index)).collect_vec();
    for (local, partner) in tgt.all.iter_mut().zip(partners) {
        let like = || Some(spare.remove(spare.iter().rposition(|&index| src.all[index].size == local.size)?));
        let partner =
            if is_kept(local) { partner.or_else(like) } else { partner.filter(|&index| is_kept(&src.all[index])) };
        match partner.map(|index| (index, &mut src.all[index])) {
            Some((index, own))
                if (own.size, own.has_markers) == (local.size, local.has_markers) && own.align <= local.align =>
            {
                (own.fate, local.fate, own.align) = (Fate::Kept(index as u32), Fate::Kept(index as u32), local.align);
            }
            _ if is_kept(local) => return Err(Gap::Construct("a local of the target that the source does not have")),
            _ => {}
        }
    }
    Ok([src, tgt])
}

fn survey(context: &mut Context, side: Side, may_promote: bool) -> Result<Locals> {
    let (function, layout) = (context.units[side].function, &context.layout);
    let mut locals = Locals { all: Vec::new(), pointers: FxHashMap::default() };
    for inst in &function.blocks[0].insts {
        if let (Some(value), Some((size, align))) = (inst.result, fixed_size(layout, inst)) {
            locals.pointers.insert(value, (locals.all.len(), 0));
            let fate = if may_promote { Fate::Promoted(Vec::new()) } else { Fate::Kept(locals.all.len() as u32) };
            locals.all.push(Local { value, size, align, has_markers: false, fate });
        }
    }
    // A pointer that is made further down the text than one of its uses is missed, and so counts as an escape.
    for inst in function.insts() {
        if let (Some(value), Op::GetElementPtr { base, .. }) = (inst.result, &inst.op)
            && let Some((local, start)) = locals.place(base)
            && let Some(end) = constant_offset(layout, &inst.op).and_then(|bytes| bytes.checked_add(start))
            && end <= locals.all[local].size
        {
            locals.pointers.insert(value, (local, end));
        }
    }
    let mut tags: FxHashMap<(usize, u64), Vec<Tag>> = FxHashMap::default();
    for inst in function.insts() {
        for (position, operand) in inst.op.operands().into_iter().enumerate() {
            let Some((index, offset)) = locals.place(operand.unwrapped()) else { continue };
            let part = match &inst.op {
                Op::GetElementPtr { .. } if inst.result.is_some_and(|value| locals.pointers.contains_key(&value)) => {
                    continue;
                }
                Op::Call(call) if call.callee_name().is_some_and(|name| name.starts_with("llvm.dbg.")) => continue,
                Op::Call(call) if is_lifetime_marker(call) && offset == 0 => {
                    locals.all[index].has_markers = true;
                    continue;
                }
                Op::Call(call) if call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime.")) => {
                    locals.all[index].has_markers = true;
                    None
                }
                Op::Load { .. } => Some(&inst.ty),
                Op::Store { value, .. } if position == 1 => Some(&value.ty),
                _ => None,
            };
            let local = &mut locals.all[index];
            let mut fits = part.is_some_and(|ty| local.fits(layout, inst, offset, ty));
            if fits && side == Side::Tgt {
                // Accesses to one part whose tags are disjoint would be undefined.
                let tag = context.tags.of(&mut context.nodes, side, &inst.metadata)?;
                let seen = tags.entry((index, offset)).or_default();
                fits = seen.iter().all(|&other| !context.tags.separated(tag, other, |_| true));
                seen.extend((!seen.contains(&tag)).then_some(tag));
            }
            match (&mut local.fate, part) {
                (Fate::Promoted(parts), Some(ty)) if fits => parts.push((offset, ty.clone())),
                _ => local.fate = Fate::Kept(index as u32),
            }
        }
    }
    for (index, local) in locals.all.iter_mut().enumerate() {
        if let Fate::Promoted(parts) = &mut local.fate {
            parts.sort_by_key(|&(offset, _)| offset);
            parts.dedup();
            if parts.iter().tuple_windows().any(|((start, ty), (next, _))| start + layout.store_size(ty) > *next) {
                local.fate = Fate::Kept(index as u32);
            }
        }
    }
    Ok(locals)
}

/// The size and alignment of an `alloca` that has nothing special about it.
fn fixed_size(layout: &DataLayout, inst: &Inst) -> Option<(u64, u64)> {
    let Op::Alloca { ty, count, align, keywords } = &inst.op else { return None };
    let count = count.as_ref().map_or(Some(1), Operand::as_u64)?;
    let is_plain = keywords.is_empty() && has_fixed_size(ty) && inst.metadata.iter().all(is_hint);
    let size = is_plain.then(|| layout.alloc_size(ty))?.checked_mul(count).filter(|&size| size < 1 << 31)?;
    Some((size, align.unwrap_or_else(|| layout.abi_align(ty))))
}

/// Whether the size of the type is known, and soon worked out.
pub(crate) fn has_fixed_size(ty: &Type) -> bool {
    fn within(ty: &Type, steps: &mut u32) -> bool {
        *steps += 1;
        match ty {
            _ if *steps > 10_000 => false,
            Type::Int(_) | Type::Float(_) | Type::Ptr(_) => true,
            Type::Vector(vector) => !vector.scalable,
            Type::Array(array) => within(&array.element, steps),
            Type::Struct(record) => !record.opaque && record.fields.iter().all(|field| within(field, steps)),
            _ => false,
        }
    }
    within(ty, &mut 0)
}

impl Local {
    /// Whether the load or store is plain, and defined for as long as the local is alive.
    fn fits(&self, layout: &DataLayout, inst: &Inst, offset: u64, ty: &Type) -> bool {
        const UNDERSTOOD: [&str; 4] = ["noundef", "nonnull", "align", "range"];
        let Some(access) = inst.op.access().filter(|_| has_fixed_size(ty)) else { return false };
        let align = access.align.unwrap_or_else(|| layout.abi_align(ty));
        let is_understood = |kind: &str| Tags::KINDS.contains(&kind) || UNDERSTOOD.contains(&kind);
        !access.volatile
            && access.atomic.is_none()
            && align <= self.align
            && offset.is_multiple_of(align)
            && offset.saturating_add(layout.store_size(ty)) <= self.size
            && inst.metadata.iter().all(|one| is_hint(one) || is_understood(&one.kind))
    }
}

impl Locals {
    /// The local that `pointer` is a constant distance into, and the distance.
    pub fn place(&self, pointer: &Operand) -> Option<(usize, u64)> {
        self.pointers.get(&pointer.as_local()?).copied()
    }
}
