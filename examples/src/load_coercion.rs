//! Load coercion: a load that lies within the last store takes its bits from the stored value, whatever the two types.
//!
//! A stored vector is left alone: as one integer it is poison if any element is, even one that the load does not read.
//!
//! **The mistake** finds the bits as if every target were little-endian.

use tv::ir::{BinaryOp, CastOp, Flags, Function, Module, Op, Operand, Type};
use tv::{Builder, DataLayout, Position};

use crate::{Version, is_barrier, is_plain, rewrite};

pub fn run(module: &mut Module, version: Version) {
    let layout = DataLayout::of(module);
    rewrite(module, |function| {
        let found = function.positions().find_map(|(at, _)| Some((at, covering_store(function, &layout, at)?)));
        let (at, (stored, offset)) = found?;
        let ty = function.inst(at).ty.clone();
        let (stored_bits, loaded_bits) = (layout.bit_size(&stored.ty), layout.bit_size(&ty));
        let shift = match layout.big_endian() && version == Version::Right {
            true => stored_bits - loaded_bits - 8 * offset,
            false => 8 * offset,
        };

        let mut builder = Builder::at(function, at);
        let mut bits = builder.cast(CastOp::BitCast, stored, Type::Int(stored_bits as u32));
        if shift > 0 {
            let amount = Operand::int(bits.ty.clone(), shift as i64);
            bits = builder.binary(BinaryOp::LShr, Flags::NONE, bits, amount);
        }
        let bits = builder.cast(CastOp::Trunc, bits, Type::Int(loaded_bits as u32));
        let value = builder.cast(CastOp::BitCast, bits, ty);
        let load = builder.position;
        function.replace(load, &value);
        Some(())
    });
}

/// If the instruction at `at` loads from within the last store of its block: the stored value, and the offset into it.
fn covering_store(function: &Function, layout: &DataLayout, at: Position) -> Option<(Operand, u64)> {
    let load = function.inst(at);
    let Op::Load { pointer: from, .. } = &load.op else { return None };
    let mut earlier = (0..at.index).rev().map(|index| &function.inst(Position { index, ..at }).op);
    let store = earlier.find(|op| is_barrier(op)).filter(|op| is_plain(op) && is_plain(&load.op))?;
    let Op::Store { value, pointer: to, .. } = store else { return None };

    let is_whole_bytes =
        |ty: &Type| matches!(ty, Type::Int(_) | Type::Float(_)) && layout.bit_size(ty).is_multiple_of(8);
    let ((load_base, load_offset), (store_base, store_offset)) =
        (split(function, layout, from), split(function, layout, to));
    let offset = load_offset.checked_sub(store_offset)?;
    let fits = is_whole_bytes(&value.ty)
        && is_whole_bytes(load.ty.scalar())
        && load_base == store_base
        && offset + layout.store_size(&load.ty) <= layout.store_size(&value.ty);
    fits.then(|| (value.clone(), offset))
}

/// A pointer as a base and a small constant offset.
fn split<'f>(function: &'f Function, layout: &DataLayout, pointer: &'f Operand) -> (&'f Operand, u64) {
    let definition = pointer.as_local().and_then(|id| function.definition(id));
    if let Some(Op::GetElementPtr { source: source @ Type::Int(_), base, indices, .. }) =
        definition.map(|at| &function.inst(at).op)
        && let [index] = &indices[..]
        && let (Type::Int(8..), Some(index @ 0..128)) = (&index.ty, index.as_u64())
    {
        let (base, offset) = split(function, layout, base);
        return (base, offset + index * layout.alloc_size(source));
    }
    (pointer, 0)
}
