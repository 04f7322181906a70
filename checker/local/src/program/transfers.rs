//! Accesses that move several values at once: `memcpy`, `memmove` and `memset` of a constant length, and loads and stores of
//! aggregates. Each becomes the need for all its bytes, and then a load and a store for each part.

use tv_parser::DataLayout;
use tv_parser::ir::{Attachment, AttributeArg, Attributes, Inst, Op, Operand, Tail, Type};

use super::calls::transfer;
use super::lower::Lowering;
use super::operations::is_intrinsic;
use super::{Access, Action, Arg, MEMORY, Need, Use};
use crate::context::Context;
use crate::metadata::is_hint;
use crate::tag::{Tag, Tags};
use crate::term::{Head, Kind, Promise, Terms, Ty, dense_size};
use crate::{Gap, Result, Side};

/// An aggregate with more members is moved whole, and no more fields of a `!tbaa.struct` are read.
const MOST_MEMBERS: usize = 32;

/// A transfer of constant length that has a meaning here.
pub(super) struct Transfer<'i> {
    /// The destination, and the source if it copies, each with its alignment and the bytes that can be read there.
    pub ends: Vec<(&'i Operand, u64, u64)>,
    /// What it fills with.
    pub byte: Option<&'i Operand>,
    pub size: u64,
    pub may_overlap: bool,
    pub is_tail: bool,
}

/// Where bytes are.
#[derive(Clone, Copy)]
pub(super) enum Spot {
    /// In a promoted local, from this offset on.
    Promoted(usize, u64),
    Memory(Arg, Access),
}

/// Whether the parts of an access can be addressed.
fn has_plain_pointers(layout: &DataLayout) -> bool {
    layout.pointer_bits(0) == 64 && layout.index_bits(0) == 64 && !layout.non_integral(0)
}

impl<'i> Transfer<'i> {
    /// `may_be_null` says that an access at null may be defined.
    pub fn of(layout: &DataLayout, inst: &'i Inst, may_be_null: bool) -> Option<Transfer<'i>> {
        let Op::Call(call) = &inst.op else { return None };
        let (pointers, Some(size @ 1..0x8000_0000)) = transfer(call)? else { return None };
        let is_implied = |index: usize, attributes: &Attributes| {
            attributes.iter().all(|one| match (&*one.name, &one.arg) {
                ("noundef", _) => index < pointers || call.args[index].as_u64().is_some(),
                ("nonnull", _) => !may_be_null,
                ("dereferenceable", _) => !may_be_null,
                ("dereferenceable_or_null", AttributeArg::Ints(bytes)) => bytes[0] <= size && !may_be_null,
                ("writeonly", _) => index == 0,
                ("readonly", _) => index == 1,
                (name, _) => ["align", "captures", "immarg"].contains(&name),
            })
        };
        let is_known = |kind: &str| Tags::KINDS.contains(&kind) || ["tbaa.struct", "llvm.access.group"].contains(&kind);
        let is_plain = has_plain_pointers(layout)
            && call.args[..pointers].iter().all(|arg| arg.ty == Type::Ptr(0))
            && call.arg_attrs.iter().enumerate().all(|(index, attributes)| is_implied(index, attributes))
            && call
                .attrs
                .iter()
                .all(|one| ["nounwind", "cold", "nosync", "nofree", "willreturn"].contains(&&*one.name))
            && inst.metadata.iter().all(|one| is_hint(one) || is_known(&one.kind))
            && call.convention.is_none()
            && matches!(call.tail, None | Some(Tail::Tail));
        let end = |index: usize| {
            let number = |name| call.arg_attrs[index].int(name);
            (&call.args[index], number("align").unwrap_or(1), number("dereferenceable").unwrap_or(0).max(size))
        };
        is_plain.then(|| Transfer {
            ends: (0..pointers).map(end).collect(),
            byte: (pointers == 1).then(|| &call.args[1]),
            size,
            may_overlap: call.callee_name().is_some_and(|name| !is_intrinsic(name, "memcpy")),
            is_tail: call.tail.is_some(),
        })
    }
}

/// The members of a small struct or array of dense types, each with its offset and size.
pub(super) fn members<'t>(layout: &DataLayout, ty: &'t Type) -> Option<Vec<(u64, u64, &'t Type)>> {
    let all: Vec<(u64, &Type)> = match ty {
        Type::Struct(record) if (1..=MOST_MEMBERS).contains(&record.fields.len()) => {
            record.fields.iter().try_for_each(|field| dense_size(field).map(drop))?;
            record.fields.iter().enumerate().map(|(index, field)| (layout.field_offset(record, index), field)).collect()
        }
        Type::Array(array) if (1..=MOST_MEMBERS as u64).contains(&array.len) => {
            dense_size(&array.element)?;
            (0..array.len).map(|index| (index * layout.alloc_size(&array.element), &array.element)).collect()
        }
        _ => return None,
    };
    let sized = all.into_iter().map(|(offset, ty)| Some((offset, dense_size(ty)?, ty)));
    sized.collect::<Option<_>>().filter(|_| has_plain_pointers(layout))
}

/// The offset and size of each gap between the members, and after them up to `size`.
pub(super) fn padding(members: &[(u64, u64, &Type)], size: u64) -> Vec<(u64, u64)> {
    let starts = members.iter().skip(1).map(|member| member.0).chain([size]);
    let gaps = members.iter().zip(starts).map(|(&(offset, size, _), next)| (offset + size, next - offset - size));
    gaps.filter(|gap| gap.1 > 0).collect()
}

pub(super) fn lower(to: &mut Lowering, inst: &Inst, transfer: &Transfer) -> Result<()> {
    let (size, tag) = (transfer.size, to.context.tags.of(&mut to.context.nodes, to.side, &inst.metadata)?);
    let mut spots = Vec::new();
    for (&(pointer, align, extent), how) in transfer.ends.iter().zip([Use::Write, Use::Read]) {
        if extent > size {
            to.spot(pointer, Access { how: Use::Dereferenceable, size: extent, align, tag: Tags::NONE })?;
        }
        spots.push(to.spot(pointer, Access { how, size, align, tag })?);
    }
    let fields = make_promises(to, inst, transfer, &spots)?;
    // A part that is a field is accessed with the field's tag.
    let at = |spot, offset, size| match (spot, fields.iter().find(|field| (field.0, field.1) == (offset, size))) {
        (Spot::Memory(pointer, access), Some(&(.., tag))) => Spot::Memory(pointer, Access { tag, ..access }),
        _ => spot,
    };
    let promoted = spots.iter().find_map(|&spot| to.parts_at(spot, size));
    let parts = promoted.unwrap_or_else(|| vec![(0, size, to.terms.bytes(size))]);
    let mut values = Vec::new();
    for &(offset, size, ty) in &parts {
        values.push(match transfer.byte {
            None => read(to, at(spots[1], offset, size), offset, size, ty),
            Some(byte) => match to.operand(byte)? {
                Arg::Term(byte) if to.terms.is_literal(byte) => {
                    Arg::Term(to.terms.filled(ty, byte).ok_or(Gap::Construct("an odd access to a local"))?)
                }
                byte => to.apply(Head::plain(Kind::Fill, ty), &[byte]),
            },
        });
    }
    parts
        .iter()
        .zip(values)
        .for_each(|(&(offset, size, _), value)| write(to, at(spots[0], offset, size), offset, size, value));
    Ok(())
}

/// States what a transfer says beyond its accesses. Gives its [fields](typed_fields).
fn make_promises(to: &mut Lowering, inst: &Inst, transfer: &Transfer, spots: &[Spot]) -> Result<Vec<(u64, u64, Tag)>> {
    let in_memory =
        |spot: &Spot| if let Spot::Memory(pointer, access) = *spot { Some((pointer, access)) } else { None };
    let ends: Vec<(Arg, Access)> = spots.iter().filter_map(in_memory).collect();
    let promise = |to: &mut Lowering, promise, pointers: &[Arg]| {
        let made = to.apply(Head::plain(Kind::Promise(promise), Terms::BOOL), pointers);
        to.push(Action::Demand(Need::Made), &[made]);
    };
    if let (false, &[(first, _), (second, _)]) = (transfer.may_overlap, &ends[..]) {
        promise(to, Promise::Apart(transfer.size), &[first, second]);
    }
    let fields = inst.metadata.iter().find(|one| &*one.kind == "tbaa.struct");
    let mut typed = typed_fields(to.context, to.side, inst)?;
    typed.truncate(MOST_MEMBERS);
    for &(pointer, access) in &ends {
        if transfer.is_tail {
            promise(to, Promise::OffStack, &[pointer]);
        }
        if let Some(fields) = fields {
            let note = to.context.nodes.of(to.side, &fields.node)?;
            promise(
                to,
                Promise::Fields { note: note.0, size: transfer.size, are_written: access.how == Use::Write },
                &[pointer],
            );
            for &(offset, size, tag) in if to.side == Side::Src { &typed[..] } else { &[] } {
                if size > 0 && offset.saturating_add(size) <= access.size {
                    locate(to, pointer, Access { tag, ..access }, offset, size);
                }
            }
        }
    }
    Ok(typed)
}

/// The offset, size and tag of each field of the instruction's `!tbaa.struct`.
pub(super) fn typed_fields(context: &mut Context, side: Side, inst: &Inst) -> Result<Vec<(u64, u64, Tag)>> {
    let (module, mut typed) = (context.units[side].module, Vec::new());
    let fields = inst.metadata.iter().find(|one| &*one.kind == "tbaa.struct").and_then(|one| module.tuple(&one.node));
    for field in fields.unwrap_or_default().chunks_exact(3) {
        let nodes = &mut context.nodes;
        let [offset, size] = [nodes.of(side, &field[0])?, nodes.of(side, &field[1])?].map(|one| nodes.int(one));
        let scopes = inst.metadata.iter().filter(|one| &*one.kind != "tbaa").cloned();
        let metadata: Vec<_> = scopes.chain([Attachment { kind: "tbaa".into(), node: field[2].clone() }]).collect();
        let tag = context.tags.of(nodes, side, &metadata).ok();
        typed.extend(offset.zip(size).zip(tag).map(|((offset, size), tag)| (offset, size, tag)));
    }
    Ok(typed)
}

/// The pointer to a part of an access that has been demanded, and the access of that part.
fn locate(to: &mut Lowering, pointer: Arg, whole: Access, offset: u64, size: u64) -> (Arg, Access) {
    let access = Access { size, align: 1 << (whole.align | offset).trailing_zeros(), ..whole };
    let pointer = match offset {
        0 => pointer,
        _ => {
            let bytes = Arg::Term(to.terms.int(Terms::INDEX, offset));
            to.apply(Terms::step_within(), &[pointer, bytes])
        }
    };
    if to.side == Side::Src {
        to.push(Action::Demand(Need::Access(access)), &[pointer]);
    }
    (pointer, access)
}

pub(super) fn read(to: &mut Lowering, spot: Spot, offset: u64, size: u64, ty: Ty) -> Arg {
    let value = to.fresh();
    match spot {
        Spot::Promoted(local, start) => to.push(Action::Copy(value), &[Arg::Var(to.part(local, start + offset))]),
        Spot::Memory(pointer, whole) => {
            let (pointer, access) = locate(to, pointer, whole, offset, size);
            to.push(Action::Load(value, Head::plain(Kind::Load, ty), access), &[Arg::Var(MEMORY), pointer]);
        }
    }
    Arg::Var(value)
}

pub(super) fn write(to: &mut Lowering, spot: Spot, offset: u64, size: u64, value: Arg) {
    match spot {
        Spot::Promoted(local, start) => to.push(Action::Copy(to.part(local, start + offset)), &[value]),
        Spot::Memory(pointer, whole) => {
            let (pointer, access) = locate(to, pointer, whole, offset, size);
            to.push(Action::Store(access), &[Arg::Var(MEMORY), pointer, value]);
        }
    }
}

/// Reads a value of any type.
pub(super) fn load(to: &mut Lowering, spot: Spot, size: u64, ty: &Type) -> Arg {
    let whole = to.terms.ty(ty);
    let Some(members) = members(&to.context.layout, ty) else { return read(to, spot, 0, size, whole) };
    let empty = Arg::Term(to.terms.leaf(Kind::Poison, whole));
    (0..).zip(members).fold(empty, |so_far, (index, (offset, size, ty))| {
        let ty = to.terms.ty(ty);
        let member = read(to, spot, offset, size, ty);
        to.apply(Head::plain(Kind::Insert(index), whole), &[so_far, member])
    })
}

/// Writes a value of any type. Padding becomes undef.
pub(super) fn store(to: &mut Lowering, spot: Spot, size: u64, ty: &Type, value: Arg) {
    let Some(members) = members(&to.context.layout, ty) else { return write(to, spot, 0, size, value) };
    for (offset, size) in padding(&members, size) {
        let gap = match spot {
            Spot::Promoted(local, start) => to.parts_at(Spot::Promoted(local, start + offset), size),
            Spot::Memory(..) => None,
        };
        for (within, size, ty) in gap.unwrap_or_else(|| vec![(0, size, to.terms.bytes(size))]) {
            let undef = Arg::Term(to.terms.leaf(Kind::Undef, ty));
            write(to, spot, offset + within, size, undef);
        }
    }
    for (index, (offset, size, ty)) in (0..).zip(members) {
        let ty = to.terms.ty(ty);
        let member = to.apply(Head::plain(Kind::Extract(index), ty), &[value]);
        write(to, spot, offset, size, member);
    }
}
