//! The type that an operation yields.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Op, Operand, StructType, Type, Value};

impl Op {
    /// The type of the result, where the operands settle it. `None` for `load`, `alloca`, `va_arg`, `landingpad`,
    /// an empty `phi` and [`Op::Other`], and if the operands make no sense.
    pub fn result_type(&self) -> Option<Type> {
        Some(match self {
            Op::Binary { lhs: value, .. }
            | Op::FNeg { value, .. }
            | Op::Select { then: value, .. }
            | Op::Freeze(value)
            | Op::InsertElement { vector: value, .. }
            | Op::InsertValue { aggregate: value, .. }
            | Op::AtomicRmw { value, .. } => value.ty.clone(),
            Op::ICmp { lhs, .. } | Op::FCmp { lhs, .. } => lhs.ty.with_scalar(Type::Int(1)),
            Op::Cast { to, .. } => to.clone(),
            Op::Phi { incoming, .. } => incoming.first()?.0.ty.clone(),
            Op::ExtractElement { vector, .. } => vector.ty.scalar().clone(),
            Op::ShuffleVector { lhs, mask, .. } => mask.ty.with_scalar(lhs.ty.scalar().clone()),
            Op::ExtractValue { aggregate, indices } => aggregate.ty.nested_member(indices)?.clone(),
            Op::GetElementPtr { base, indices, .. } => {
                let vector = indices.iter().find(|index| matches!(index.ty, Type::Vector(_)));
                vector.map_or_else(|| base.ty.clone(), |index| index.ty.with_scalar(base.ty.scalar().clone()))
            }
            Op::CmpXchg { new, .. } => Type::structure(vec![new.ty.clone(), Type::Int(1)]),
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => call.ty.ret.clone(),
            Op::Alloca { .. } | Op::Load { .. } | Op::VaArg { .. } | Op::LandingPad { .. } | Op::Other(_) => {
                return None;
            }
            Op::Store { .. } | Op::Fence(_) | Op::Ret(_) | Op::Br(_) | Op::CondBr { .. } | Op::Switch { .. } => {
                Type::Void
            }
            Op::Resume(_) | Op::Unreachable | Op::Detach { .. } | Op::Reattach { .. } | Op::Sync { .. } => Type::Void,
        })
    }
}

impl Type {
    /// The type that `extractvalue` reaches by `indices`.
    pub fn nested_member(&self, indices: &[u32]) -> Option<&Type> {
        indices.iter().try_fold(self, |ty, &index| ty.member(index.into()))
    }

    /// Whether values of this type can lie in memory.
    pub fn is_sized(&self) -> bool {
        fn sized(ty: &Type, seen: &mut FxHashSet<*const StructType>) -> bool {
            match ty {
                Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) | Type::Vector(_) | Type::Other(_) => true,
                Type::Array(array) => sized(&array.element, seen),
                Type::Struct(structure) if !seen.insert(Arc::as_ptr(structure)) => true,
                Type::Struct(structure) => !structure.opaque && structure.fields.iter().all(|field| sized(field, seen)),
                Type::Void | Type::Function(_) | Type::Label | Type::Token | Type::Metadata => false,
            }
        }
        sized(self, &mut FxHashSet::default())
    }
}

impl Operand {
    /// The value of an integer constant, or of a vector that has the same one in every element.
    pub fn as_uniform_u64(&self) -> Option<u64> {
        match (&self.ty, &self.value) {
            (Type::Vector(_), Value::Zero) => matches!(self.ty.scalar(), Type::Int(_)).then_some(0),
            (Type::Vector(_), Value::Splat(element)) => element.as_u64(),
            (Type::Vector(_), Value::Aggregate(elements)) => {
                let first = elements.first()?.as_u64()?;
                elements.iter().all(|element| element.as_u64() == Some(first)).then_some(first)
            }
            _ => self.as_u64(),
        }
    }
}
