//! Types. Named types are resolved in place, and typed pointers become opaque ones.

use std::sync::Arc;

use super::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatType),
    /// A pointer into this address space.
    Ptr(u32),
    Vector(Arc<VectorType>),
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    Function(Arc<FunctionType>),
    Label,
    Token,
    Metadata,
    /// `x86_amx` or `target(...)`, as it is printed.
    Other(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    /// The number of elements; times `vscale` if the vector is scalable.
    pub len: u32,
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub len: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub ret: Type,
    pub params: Vec<Type>,
    pub varargs: bool,
}

impl Type {
    /// The element type of a vector; any other type is its own.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector(vector) => &vector.element,
            other => other,
        }
    }

    /// `<len x element>`.
    pub fn vector(element: Type, len: u32) -> Type {
        Type::Vector(Arc::new(VectorType { element, len, scalable: false }))
    }

    /// `[len x element]`.
    pub fn array(element: Type, len: u64) -> Type {
        Type::Array(Arc::new(ArrayType { element, len }))
    }

    /// An unnamed struct that is not packed.
    pub fn structure(fields: Vec<Type>) -> Type {
        Type::Struct(Arc::new(StructType { name: None, fields, packed: false, opaque: false }))
    }

    /// `scalar`, or a vector of it as long as this one.
    pub fn with_scalar(&self, scalar: Type) -> Type {
        match self {
            Type::Vector(vector) => Type::Vector(Arc::new(VectorType { element: scalar, ..**vector })),
            _ => scalar,
        }
    }

    /// The type of member `index` of an array or struct.
    pub fn member(&self, index: u64) -> Option<&Type> {
        match self {
            Type::Array(array) => (index < array.len).then_some(&array.element),
            Type::Struct(structure) => structure.fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }
}

impl FloatType {
    pub fn bits(self) -> u32 {
        match self {
            FloatType::Half | FloatType::BFloat => 16,
            FloatType::Float => 32,
            FloatType::Double => 64,
            FloatType::X86Fp80 => 80,
            FloatType::Fp128 | FloatType::PpcFp128 => 128,
        }
    }
}
