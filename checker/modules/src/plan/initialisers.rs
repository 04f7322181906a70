//! Constants as the scalars that they are made of.

use tv_parser::ir::{Operand, Type, Value};

use crate::facts::indexed::Indexed;

/// No more scalars of one constant are looked at.
const MOST_SCALARS: u64 = 1 << 16;

/// The members of an aggregate type, each with its offset. `None` for any other type, or a very large one.
pub(super) fn members<'t>(indexed: &Indexed, ty: &'t Type) -> Option<Vec<(u64, &'t Type)>> {
    indexed.size(ty).filter(|&size| size <= MOST_SCALARS)?;
    match ty {
        Type::Struct(record) => Some(
            record
                .fields
                .iter()
                .enumerate()
                .map(|(index, field)| (indexed.layout.field_offset(record, index), field))
                .collect(),
        ),
        Type::Array(array) if array.len <= MOST_SCALARS => {
            let step = indexed.size(&array.element)?;
            Some((0..array.len).map(|index| (index * step, &array.element)).collect())
        }
        _ => None,
    }
}

/// The part of a constant that has this type and offset, spelled in one way.
pub(super) fn part(indexed: &Indexed, constant: &Operand, offset: u64, ty: &Type) -> Option<Operand> {
    let end = offset.checked_add(indexed.stored_size(ty)?)?;
    let value = match (&constant.value, ty) {
        _ if end > indexed.size(&constant.ty)? => return None,
        (Value::Zero, Type::Int(..=64)) => Value::Bits(0),
        (Value::Zero, Type::Float(float)) if float.bits() <= 64 => Value::Bits(0),
        (Value::Zero, Type::Ptr(0)) => Value::Null,
        (Value::Zero, Type::Ptr(_)) => return None,
        (uniform @ (Value::Zero | Value::Undef | Value::Poison), _) => uniform.clone(),
        (whole, _) if offset == 0 && constant.ty == *ty => whole.clone(),
        (Value::Bytes(bytes), Type::Int(8)) => Value::Bits(bytes[offset as usize].into()),
        (Value::Aggregate(elements), _) => {
            let (index, start) = match &constant.ty {
                Type::Array(array) => {
                    let step = indexed.size(&array.element)?;
                    (offset.checked_div(step)? as usize, offset - offset % step)
                }
                record => {
                    members(indexed, record)?.iter().map(|member| member.0).enumerate().rfind(|it| it.1 <= offset)?
                }
            };
            return part(indexed, elements.get(index)?, offset - start, ty);
        }
        _ => return None,
    };
    Some(Operand { ty: ty.clone(), value })
}
