//! What a load from a constant global gives.

use tv_parser::DataLayout;
use tv_parser::ir::{Operand, Type, Value};

use super::{Address, Kind, Term, Terms, Ty};

impl Terms {
    /// The number or null pointer that is at `pointer`, if that is a fixed place in a constant.
    pub fn content(&mut self, layout: &DataLayout, pointer: Term, ty: Ty) -> Option<Term> {
        let (address, width) = (Address::of(self, pointer), self.width(ty).filter(|width| width % 8 == 0)?);
        let whole = self
            .known(address.root)?
            .content
            .as_ref()
            .filter(|_| address.indices.is_empty() && !layout.big_endian())?;
        let bytes: Vec<_> = (0..u64::from(width / 8))
            .rev()
            .map(|index| byte(layout, whole, address.offset.checked_add(index)?))
            .collect::<Option<_>>()?;
        if bytes.iter().all(Option::is_none) {
            return Some(self.leaf(Kind::Undef, ty));
        }
        let value = bytes.into_iter().try_fold(0, |high: u64, low| Some(high << 8 | u64::from(low?)))?;
        (value == 0 || !self.is_pointer(ty)).then(|| self.int(ty, value))
    }
}

/// The byte at `offset`, or `None` for undef, if it is plain data and no padding.
fn byte(layout: &DataLayout, constant: &Operand, offset: u64) -> Option<Option<u8>> {
    let member = |index: usize, ty: &Type| match &constant.value {
        Value::Aggregate(members) => members.get(index).cloned(),
        Value::Zero | Value::Undef => Some(Operand { ty: ty.clone(), value: constant.value.clone() }),
        _ => None,
    };
    match (&constant.ty, &constant.value) {
        (_, Value::Bytes(bytes)) => bytes.get(usize::try_from(offset).ok()?).copied().map(Some),
        (Type::Int(8), Value::Undef) if offset == 0 => Some(None),
        (Type::Int(width @ ..=64), _) if width % 8 == 0 && offset < u64::from(width / 8) => {
            Some(Some((constant.as_u64()? >> (8 * offset)) as u8))
        }
        (Type::Ptr(0), Value::Null | Value::Zero) if offset < layout.store_size(&constant.ty) => Some(Some(0)),
        (Type::Array(array), _) => {
            let stride = layout.alloc_size(&array.element);
            let index = offset.checked_div(stride).filter(|&index| index < array.len)?;
            byte(layout, &member(index as usize, &array.element)?, offset % stride)
        }
        (Type::Struct(record), _) => {
            let index = (0..record.fields.len()).rfind(|&index| layout.field_offset(record, index) <= offset)?;
            byte(layout, &member(index, &record.fields[index])?, offset - layout.field_offset(record, index))
        }
        _ => None,
    }
}
