//! The meaning of every instruction and intrinsic that neither touches memory nor needs provenance.
//!
//! Files follow the sections of the LangRef. Each meaning is written for one element and lifted over vectors by
//! [`elementwise`]. The same operands always give the same terms, so code that a pass left alone is equal for free.

mod aggregate;
mod binary;
mod bits;
mod conversion;
mod fixed_point;
mod float;
mod intrinsic;
mod library;
mod neon;
mod reduction;
mod vector;
mod x86;

#[cfg(test)]
mod tests;

use smallvec::SmallVec;
use tv_parser::ir::{BinaryOp, Flags, Op, Operand, Type};
use tv_term::{Bias, Term, Terms};

pub use float::{Format, fast_math, in_float_classes, rewrite_flags};
pub use intrinsic::{intrinsic, is_intrinsic};
pub use library::{is_math_call, math_call, math_errors};

use crate::step::{Result, Step, Unsupported};
use crate::value::{Scalar, Value};

/// The most scalars that one value may hold.
const MAX_SCALARS: usize = 1 << 20;
/// The most bits that one vector or array of integers may hold.
const MAX_BITS: usize = 1 << 26;

/// The result of `op`, whose type is `ty`, given its operands in the order of [`Op::operands`].
pub fn apply<'t>(cx: &mut dyn Step<'t>, op: &Op, ty: &Type, operands: &[Value]) -> Result<Value> {
    use BinaryOp::{FAdd, FDiv, FMul, FRem, FSub};
    let has_bytes = |operand: &&Operand| matches!(operand.ty.scalar(), Type::Byte(_));
    let takes_lanes = match op {
        Op::Select { condition, .. } => matches!(condition.ty, Type::Vector(_)),
        _ => matches!(op, Op::ExtractElement { .. } | Op::InsertElement { .. } | Op::ShuffleVector { .. }),
    };
    if takes_lanes && op.operands().iter().any(has_bytes) {
        return Err(Unsupported(format!("`{}` on a vector of bytes", op.opcode())));
    }
    match op {
        Op::Binary { op: op @ (FAdd | FSub | FMul | FDiv | FRem), flags, .. } => {
            let format = float::Format::of(cx.terms(), ty)?;
            Ok(elementwise(operands, |x| float::binary(float::Math::new(cx, *flags), *op, format, x[0], x[1])))
        }
        Op::Binary { op, flags, .. } => Ok(elementwise(operands, |x| binary::integer(cx, *op, *flags, x[0], x[1]))),
        Op::FNeg { flags, .. } => {
            let format = float::Format::of(cx.terms(), ty)?;
            Ok(elementwise(operands, |x| float::negate(cx, *flags, format, x[0])))
        }
        Op::ICmp { predicate, flags, .. } => {
            Ok(elementwise(operands, |x| binary::compare(cx, *predicate, *flags, x[0], x[1])))
        }
        Op::FCmp { predicate, flags, lhs, .. } => {
            let format = float::Format::of(cx.terms(), &lhs.ty)?;
            Ok(elementwise(operands, |x| float::compare(float::Math::new(cx, *flags), *predicate, format, x[0], x[1])))
        }
        Op::Cast { op, flags, value, to } => conversion::cast(cx, *op, *flags, &value.ty, to, &operands[0]),
        Op::Select { flags, .. } => {
            let value = select(cx.terms(), &operands[0], &operands[1], &operands[2]);
            fast_math(cx, flags.without(Flags::REWRITING), ty, value)
        }
        Op::ExtractElement { .. } => Ok(Value::from_elem(vector::extract_element(cx, &operands[0], operands[1][0]), 1)),
        Op::InsertElement { .. } => Ok(vector::insert_element(cx, &operands[0], operands[1][0], operands[2][0])),
        Op::ShuffleVector { mask, .. } => vector::shuffle(cx, &operands[0], &operands[1], mask),
        Op::ExtractValue { aggregate, indices } => aggregate::extract(cx, &aggregate.ty, indices, &operands[0]),
        Op::InsertValue { indices, .. } => aggregate::insert(cx, ty, indices, &operands[0], &operands[1]),
        _ => Err(Unsupported(format!("`{}` as a pure operation", op.opcode()))),
    }
}

/// How many scalars a value of type `ty` holds.
pub fn scalar_count<'t>(cx: &mut dyn Step<'t>, ty: &Type) -> Result<usize> {
    let count = match ty {
        Type::Void | Type::Metadata | Type::Label => 0,
        Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Token => 1,
        Type::Byte(width) if width.is_multiple_of(8) => *width as usize / 8,
        Type::Vector(vector) => {
            let scale = if vector.scalable { cx.vscale() as usize } else { 1 };
            let each = if let Type::Byte(_) = vector.element { scalar_count(cx, &vector.element)? } else { 1 };
            (vector.len as usize).saturating_mul(scale).saturating_mul(each)
        }
        Type::Array(array) => {
            scalar_count(cx, &array.element)?.saturating_mul(usize::try_from(array.len).unwrap_or(usize::MAX))
        }
        Type::Struct(record) => record.fields.iter().map(|field| scalar_count(cx, field)).sum::<Result<usize>>()?,
        Type::Function(_) => return Err(Unsupported("a value of function type".into())),
        _ => return Err(Unsupported(format!("a value of type `{ty}`"))),
    };
    if count > MAX_SCALARS {
        return Err(Unsupported(format!("a value of more than {MAX_SCALARS} elements")));
    }
    let element =
        std::iter::successors(Some(ty), |ty| if let Type::Array(array) = ty { Some(&array.element) } else { None });
    if matches!(element.last().map(Type::scalar), Some(&Type::Int(width)) if count * width as usize > MAX_BITS) {
        return Err(Unsupported(format!("a value of more than {MAX_BITS} bits")));
    }
    Ok(count)
}

/// <https://llvm.org/docs/LangRef.html#select-instruction>
fn select(t: &Terms, condition: &[Scalar], then: &[Scalar], otherwise: &[Scalar]) -> Value {
    let arms = then.iter().zip(otherwise);
    (arms.zip(condition.iter().cycle()))
        .map(|((&a, &b), c)| Scalar::select(t, c.bits, a, b).poison_if(t, c.poison))
        .collect()
}

/// Applies `f` to the operands' elements at each position of the first. A scalar operand stands at every position.
fn elementwise<R, C: FromIterator<R>>(operands: &[Value], mut f: impl FnMut(&[Scalar]) -> R) -> C {
    let at = |position: usize| -> SmallVec<[Scalar; 4]> {
        operands.iter().filter(|value| !value.is_empty()).map(|value| value[position % value.len()]).collect()
    };
    (0..operands[0].len()).map(|position| f(&at(position))).collect()
}

/// `bits`, poison if any of `operands` is.
fn derived(t: &Terms, bits: Term, operands: &[Scalar]) -> Scalar {
    Scalar::new(bits).poison_if(t, t.any(operands.iter().map(|operand| operand.poison)))
}

/// The width of an integer or float, or of the elements of a vector of them.
fn element_width(ty: &Type) -> Result<u32> {
    match ty.scalar() {
        Type::Int(width) => Ok(*width),
        Type::Float(float) => Ok(float.bits()),
        _ => Err(Unsupported("the bits of a value that is neither an integer nor a float".into())),
    }
}

/// A function of which nothing is known but that both sides share it.
pub(crate) fn uninterpreted(t: &Terms, name: &str, width: u32, args: &[Term]) -> Term {
    let widths: Vec<u32> = args.iter().map(|&arg| t.width(arg)).collect();
    let bias = if width == 1 { Bias::Zero } else { Bias::Edge };
    t.apply(t.symbol(&format!("op.{name}{widths:?}{width}"), width, bias, 0), args)
}
