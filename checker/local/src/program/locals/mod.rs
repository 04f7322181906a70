//! Decides what becomes of each `alloca` of the entry block.
//!
//! One that is only loaded, stored and copied at constant offsets is *promoted*: each of its [parts] is a variable. Any other
//! stays in memory, and in the target it needs a counterpart in the source, which the source puts at the same address.

mod partners;
mod parts;

use rustc_hash::FxHashMap;
use tv_parser::DataLayout;
use tv_parser::ir::{Call, CastOp, Inst, Name, Op, Operand, Type, ValueId};

use self::parts::{Cargo, Traffic};
use super::operations::constant_offset;
use super::transfers::{self, Transfer};
use crate::context::Context;
use crate::metadata::is_hint;
use crate::tag::{Tag, Tags};
use crate::term::digest;
use crate::{Gap, Result, Side};

/// A local's index, and a distance into it.
type Place = (usize, u64);

/// The target's accesses to one local may have this many tags, each at its own bytes.
const MOST_TAGS: usize = 512;

pub(super) struct Local {
    pub value: ValueId,
    pub size: u64,
    pub align: u64,
    pub has_markers: bool,
    /// The text starts its life somewhere, if only in code that never runs.
    pub is_born_dead: bool,
    pub fate: Fate,
    name: Option<Name>,
    /// A digest of each way in which its address is handed on, in order of size.
    uses: Vec<u64>,
}

impl Local {
    /// Whether this local of the source may be put where the target's is, and is dead at first if that is.
    fn may_be(&self, tgt: &Local) -> bool {
        self.align <= tgt.align && (self.is_born_dead || !tgt.is_born_dead)
    }
}

pub(super) enum Fate {
    Promoted(Vec<Part>),
    /// Under this number, which its counterpart shares.
    Kept(u32),
}

pub(super) struct Part {
    pub start: u64,
    pub size: u64,
    /// `None` for raw bytes.
    pub ty: Option<Type>,
}

pub(super) struct Locals {
    pub all: Vec<Local>,
    /// The pointers that are a constant distance into a local.
    pub pointers: FxHashMap<ValueId, Place>,
    traffic: Traffic,
}

/// Whether a marker promises nothing that may fail on a local.
pub(super) fn is_bare_marker(call: &Call) -> bool {
    is_lifetime_marker(call)
        && call.convention.is_none()
        && call.attrs.iter().all(|one| &*one.name == "nounwind")
        && call.arg_attrs[0].iter().all(|one| ["nonnull", "noundef", "captures"].contains(&&*one.name))
}

pub(super) fn is_lifetime_marker(call: &Call) -> bool {
    call.callee_name().is_some_and(|name| name.starts_with("llvm.lifetime."))
        && call.bundles.is_empty()
        && call.args.len() == 1
}

/// The locals of both sides. Without `may_promote` all of them stay in memory.
pub(super) fn plan(context: &mut Context, may_promote: bool) -> Result<[Locals; 2]> {
    let [mut src, mut tgt] = [survey(context, Side::Src, may_promote)?, survey(context, Side::Tgt, may_promote)?];
    let divide = |side: &mut Locals| parts::divide(&mut side.all, &side.traffic);
    [&mut src, &mut tgt].into_iter().for_each(divide);
    let partners = partners::guess(&src.all, &tgt.all);
    let is_kept = |local: &Local| matches!(local.fate, Fate::Kept(_));
    loop {
        let mut has_changed = false;
        for (local, &partner) in tgt.all.iter_mut().zip(&partners) {
            match partner.map(|index| (index as u32, &mut src.all[index])) {
                Some((number, own)) if own.may_be(local) && (is_kept(own) || is_kept(local)) => {
                    has_changed |= is_kept(own) != is_kept(local);
                    (own.fate, local.fate, own.align) = (Fate::Kept(number), Fate::Kept(number), local.align);
                }
                _ if is_kept(local) => {
                    return Err(Gap::Construct("a local of the target that the source does not have"));
                }
                _ => {}
            }
        }
        if !has_changed {
            return Ok([src, tgt]);
        }
        [&mut src, &mut tgt].into_iter().for_each(divide);
    }
}

fn survey(context: &mut Context, side: Side, may_promote: bool) -> Result<Locals> {
    let (function, insts) = (context.units[side].function, context.insts(side));
    let mut locals = Locals { all: Vec::new(), pointers: FxHashMap::default(), traffic: Traffic::default() };
    let calls =
        |inst: &Inst, start| inst.op.call().and_then(Call::callee_name).is_some_and(|name| name.starts_with(start));
    // What is allocated after the stack has been saved may be freed before the function returns.
    for inst in function.blocks[0].insts.iter().take_while(|inst| !calls(inst, "llvm.stacksave")) {
        if let (Some(value), Some((size, align))) = (inst.result, fixed_size(&context.layout, inst)) {
            locals.pointers.insert(value, (locals.all.len(), 0));
            let fate = if may_promote { Fate::Promoted(Vec::new()) } else { Fate::Kept(locals.all.len() as u32) };
            let name = Some(function.values[value.0 as usize].clone());
            let name = name.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
            locals.all.push(Local {
                value,
                size,
                align,
                has_markers: false,
                is_born_dead: false,
                fate,
                name,
                uses: Vec::new(),
            });
        }
    }
    if locals.all.is_empty() {
        return Ok(locals);
    }
    let triple = context.units[side].module.triple.as_deref().unwrap_or_default();
    let has_generic_pointers = ["amdgcn", "nvptx"].iter().any(|gpu| triple.starts_with(gpu));
    // A pointer that is made further down the text than one of its uses is missed, and so counts as an escape.
    for inst in &insts {
        if let (Some(value), Op::GetElementPtr { base, .. }) = (inst.result, &inst.op)
            && let Some((local, start)) = locals.place(base)
            && let Some(end) = constant_offset(&context.layout, &inst.op).and_then(|bytes| bytes.checked_add(start))
            && end <= locals.all[local].size
        {
            locals.pointers.insert(value, (local, end));
        }
        if let (Some(result), Op::Cast { op, value, to, .. }) = (inst.result, &inst.op)
            && (*to == value.ty || *op == CastOp::AddrSpaceCast && *to == Type::Ptr(0) && has_generic_pointers)
            && let Some(place) = locals.place(value)
        {
            locals.pointers.insert(result, place);
        }
    }
    for inst in function.insts().filter(|inst| calls(inst, "llvm.lifetime.start")) {
        let started: Vec<Place> = inst.op.operands().into_iter().filter_map(|operand| locals.place(operand)).collect();
        started.into_iter().for_each(|(index, _)| locals.all[index].is_born_dead = true);
    }
    let mut tagged: FxHashMap<usize, Vec<(u64, u64, Tag)>> = FxHashMap::default();
    for inst in insts {
        let transfer = Transfer::of(&context.layout, inst, context.null_is_valid());
        transfer.iter().for_each(|transfer| locals.note_transfer(transfer));
        for (position, operand) in inst.op.operands().into_iter().enumerate() {
            let Some(place @ (index, offset)) = locals.place(operand.unwrapped()) else { continue };
            let callee = inst.op.call().and_then(|call| call.callee_name());
            let size = match (&inst.op, &transfer) {
                (Op::GetElementPtr { .. } | Op::Cast { .. }, _)
                    if inst.result.is_some_and(|one| locals.pointers.contains_key(&one)) =>
                {
                    continue;
                }
                (Op::Call(_), _) if callee.is_some_and(|name| name.starts_with("llvm.dbg.")) => continue,
                (Op::Call(call), _) if callee.is_some_and(|name| name.starts_with("llvm.lifetime.")) => {
                    locals.all[index].has_markers = true;
                    if is_bare_marker(call) && offset == 0 {
                        continue;
                    }
                    None
                }
                (_, Some(transfer)) => locals.transferred(transfer, position),
                (Op::Load { .. }, _) => locals.note_access(&context.layout, inst, place, &inst.ty),
                (Op::Store { value, .. }, _) if position == 1 => {
                    locals.note_access(&context.layout, inst, place, &value.ty)
                }
                _ => {
                    locals.all[index].uses.push(digest((callee.unwrap_or(inst.op.opcode()), position, offset)));
                    None
                }
            };
            let mut fits = size.is_some();
            if let (Some(size), Side::Tgt) = (size, side) {
                // Accesses to the same bytes whose tags are disjoint would be undefined.
                let whole = (0, size, context.tags.of(&mut context.nodes, side, &inst.metadata)?);
                let seen = tagged.entry(index).or_default();
                for (start, size, tag) in transfers::typed_fields(context, side, inst)?.into_iter().chain([whole]) {
                    let own = (offset.saturating_add(start), offset.saturating_add(start).saturating_add(size), tag);
                    if context.tags.promises(tag) && !seen.contains(&own) {
                        let mut overlapping = seen.iter().filter(|other| other.0 < own.1 && own.0 < other.1);
                        fits &= seen.len() < MOST_TAGS
                            && overlapping.all(|other| !context.tags.separated(tag, other.2, |_| true));
                        seen.extend(fits.then_some(own));
                    }
                }
            }
            if !fits {
                locals.all[index].fate = Fate::Kept(index as u32);
            }
        }
    }
    locals.all.iter_mut().for_each(|local| local.uses.sort_unstable());
    Ok(locals)
}

/// The size and alignment of an `alloca` that has nothing special about it.
fn fixed_size(layout: &DataLayout, inst: &Inst) -> Option<(u64, u64)> {
    let Op::Alloca { ty, count, align, keywords } = &inst.op else { return None };
    let count = count.as_ref().map_or(Some(1), Operand::as_u64)?;
    let is_plain = keywords.is_empty()
        && inst.ty == Type::Ptr(layout.alloca_space())
        && ty.has_fixed_size()
        && inst.metadata.iter().all(is_hint);
    let size = is_plain.then(|| layout.alloc_size(ty))?.checked_mul(count).filter(|&size| size < 1 << 31)?;
    Some((size, align.unwrap_or_else(|| layout.abi_align(ty))))
}

impl Locals {
    /// The local that `pointer` is a constant distance into, and the distance.
    pub fn place(&self, pointer: &Operand) -> Option<Place> {
        self.pointers.get(&pointer.as_local()?).copied()
    }

    /// Whether such an access is defined for as long as the local is alive.
    fn holds(&self, (index, offset): Place, size: u64, align: u64) -> bool {
        let local = &self.all[index];
        size > 0 && align <= local.align && offset.is_multiple_of(align) && offset.saturating_add(size) <= local.size
    }

    /// Gives the size of the load or store, if it is plain and defined.
    fn note_access(&mut self, layout: &DataLayout, inst: &Inst, place: Place, ty: &Type) -> Option<u64> {
        const UNDERSTOOD: [&str; 5] = ["noundef", "nonnull", "align", "range", "llvm.access.group"];
        let access =
            inst.op.access().filter(|access| ty.has_fixed_size() && !access.volatile && access.atomic.is_none())?;
        let size = layout.store_size(ty);
        let is_understood = |kind: &str| Tags::KINDS.contains(&kind) || UNDERSTOOD.contains(&kind);
        if !self.holds(place, size, access.align.unwrap_or_else(|| layout.abi_align(ty)))
            || !inst.metadata.iter().all(|one| is_hint(one) || is_understood(&one.kind))
        {
            return None;
        }
        let members = transfers::members(layout, ty).unwrap_or_else(|| vec![(0, size, ty)]);
        let at = |offset| (place.0, place.1 + offset);
        self.traffic.typed.extend(members.iter().map(|&(offset, size, ty)| (at(offset), size, ty.clone())));
        if let Op::Store { .. } = inst.op {
            let gaps = transfers::padding(&members, size).into_iter();
            self.traffic.moves.extend(gaps.map(|(offset, size)| (Some(at(offset)), Cargo::Undef, size)));
        }
        Some(size)
    }

    fn note_transfer(&mut self, transfer: &Transfer) {
        let place = |end: usize| self.place(transfer.ends[end].0);
        let cargo = transfer.byte.map_or_else(|| Cargo::From(place(1)), |byte| Cargo::Byte(byte.as_u64().unwrap_or(0)));
        self.traffic.moves.push((place(0), cargo, transfer.size));
    }

    /// The size of the transfer, if it is defined as far as the local at this position goes.
    fn transferred(&self, transfer: &Transfer, position: usize) -> Option<u64> {
        let &(pointer, align, extent) = transfer.ends.get(position)?;
        let place = self.place(pointer)?;
        let is_within_one = transfer.ends.len() == 2
            && transfer.ends.iter().all(|end| self.place(end.0).is_some_and(|own| own.0 == place.0));
        let is_plain = !transfer.is_tail && !is_within_one && transfer.byte.is_none_or(|byte| byte.as_u64().is_some());
        (is_plain && self.holds(place, extent, align)).then_some(transfer.size)
    }
}
