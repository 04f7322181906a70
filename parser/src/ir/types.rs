//! Types. Named types are resolved in place, and typed pointers become opaque ones.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    Void,
    Int(u32),
    /// `bN`: this many bits of raw memory.
    Byte(u32),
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

/// Named structs share their parts, and written out they can be astronomically large. Whatever walks a type must
/// visit each struct once, or give up in time.
#[derive(Clone, Debug, Eq)]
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

    /// Whether the size of the type is known, and soon worked out.
    pub fn has_fixed_size(&self) -> bool {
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
        within(self, &mut 0)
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

impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        type Compared = FxHashSet<[*const StructType; 2]>;
        fn structs(a: &StructType, b: &StructType, compared: &mut Compared) -> bool {
            (&a.name, a.packed, a.opaque, a.fields.len()) == (&b.name, b.packed, b.opaque, b.fields.len())
                && a.fields.iter().zip(&b.fields).all(|(a, b)| types(a, b, compared))
        }
        fn types(a: &Type, b: &Type, compared: &mut Compared) -> bool {
            match (a, b) {
                (Type::Struct(a), Type::Struct(b)) => {
                    Arc::ptr_eq(a, b) || !compared.insert([a, b].map(Arc::as_ptr)) || structs(a, b, compared)
                }
                (Type::Array(a), Type::Array(b)) => a.len == b.len && types(&a.element, &b.element, compared),
                _ => a == b,
            }
        }
        structs(self, other, &mut Compared::default())
    }
}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, self.fields.len(), self.packed).hash(state);
    }
}
