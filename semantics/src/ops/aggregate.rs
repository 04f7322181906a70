//! `extractvalue` and `insertvalue`: <https://llvm.org/docs/LangRef.html#aggregate-operations>.

use std::ops::Range;

use tv_parser::ir::Type;

use super::scalar_count;
use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

pub fn extract(cx: &mut dyn Step<'_>, ty: &Type, indices: &[u32], aggregate: &[Scalar]) -> Result<Value> {
    Ok(aggregate[member(cx, ty, indices)?].into())
}

pub fn insert(
    cx: &mut dyn Step<'_>,
    ty: &Type,
    indices: &[u32],
    aggregate: &[Scalar],
    new: &[Scalar],
) -> Result<Value> {
    let mut result = Value::from(aggregate);
    result[member(cx, ty, indices)?].copy_from_slice(new);
    Ok(result)
}

/// Where the scalars of the member at `indices` lie among those of a value of type `ty`.
fn member(cx: &mut dyn Step<'_>, mut ty: &Type, indices: &[u32]) -> Result<Range<usize>> {
    let mut start = 0;
    for &index in indices {
        let index = index as usize;
        match ty {
            Type::Array(array) if (index as u64) < array.len => {
                ty = &array.element;
                start += index * scalar_count(cx, ty)?;
            }
            Type::Struct(record) if index < record.fields.len() => {
                for field in &record.fields[..index] {
                    start += scalar_count(cx, field)?;
                }
                ty = &record.fields[index];
            }
            _ => return Err(Unsupported(format!("an aggregate index of {index}, which is out of range"))),
        }
    }
    Ok(start..start + scalar_count(cx, ty)?)
}
