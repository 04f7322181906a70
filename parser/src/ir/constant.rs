//! Operands and constants.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Metadata, Name, Op, Type, ValueId};

/// A value with its type, as an instruction or an aggregate uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A parameter or the result of an instruction.
    Local(ValueId),
    /// The address of a global variable, function or alias.
    Global(Name),
    /// An integer of at most 64 bits, or the bit pattern of such a float; zero-extended.
    Bits(u64),
    /// The same, for every type wider than 64 bits.
    WideBits(Arc<BigUint>),
    Null,
    /// `zeroinitializer`.
    Zero,
    Undef,
    Poison,
    /// The token `none`.
    None,
    /// The elements of a vector, array or struct.
    Aggregate(Arc<[Operand]>),
    /// `c"..."`.
    Bytes(Arc<[u8]>),
    Splat(Arc<Operand>),
    /// A constant expression: an operation whose operands are all constants.
    Expr(Arc<Op>),
    Metadata(Arc<Metadata>),
    Asm(Arc<InlineAsm>),
    /// `blockaddress`, `dso_local_equivalent`, `no_cfi` or `ptrauth`, as it is printed.
    Other(Name),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InlineAsm {
    pub text: Vec<u8>,
    pub constraints: Vec<u8>,
    /// `sideeffect`, `alignstack`, `inteldialect`, `unwind`.
    pub keywords: Vec<Name>,
}

impl Operand {
    pub fn local(ty: Type, id: ValueId) -> Operand {
        Operand { ty, value: Value::Local(id) }
    }

    /// The integer `value`, wrapped to `ty`; for a vector type, in every element.
    pub fn int(ty: Type, value: i64) -> Operand {
        let value = match &ty {
            Type::Vector(vector) => Value::Splat(Arc::new(Operand::int(vector.element.clone(), value))),
            Type::Int(width @ 1..=64) => Value::Bits(value as u64 & (u64::MAX >> (64 - width))),
            Type::Int(width) => Value::wrapped(*width, &value.into()),
            _ => Value::Bits(value as u64),
        };
        Operand { ty, value }
    }

    pub fn poison(ty: Type) -> Operand {
        Operand { ty, value: Value::Poison }
    }

    /// The value inside `metadata i32 %x`; any other operand is its own.
    pub fn unwrapped(&self) -> &Operand {
        match &self.value {
            Value::Metadata(node) => match &**node {
                Metadata::Value(inner) => inner.unwrapped(),
                _ => self,
            },
            _ => self,
        }
    }

    /// [`Operand::unwrapped`], to be changed.
    pub fn unwrapped_mut(&mut self) -> &mut Operand {
        if !matches!(&self.value, Value::Metadata(node) if matches!(**node, Metadata::Value(_))) {
            return self;
        }
        let Value::Metadata(node) = &mut self.value else { unreachable!() };
        let Metadata::Value(inner) = Arc::make_mut(node) else { unreachable!() };
        inner.unwrapped_mut()
    }

    pub fn as_local(&self) -> Option<ValueId> {
        match self.value {
            Value::Local(id) => Some(id),
            _ => None,
        }
    }

    /// The value of an integer constant, zero-extended, if it fits.
    pub fn as_u64(&self) -> Option<u64> {
        match (&self.ty, &self.value) {
            (Type::Int(_), Value::Bits(bits)) => Some(*bits),
            (Type::Int(_), Value::WideBits(bits)) => bits.to_u64(),
            (Type::Int(_), Value::Zero) => Some(0),
            _ => None,
        }
    }
}

impl Value {
    /// The low `width` bits of `number`, in two's complement.
    pub fn wrapped(width: u32, number: &BigInt) -> Value {
        let bits = (number & ((BigInt::from(1) << width) - 1u8)).into_parts().1;
        match bits.to_u64() {
            Some(bits) if width <= 64 => Value::Bits(bits),
            _ => Value::WideBits(Arc::new(bits)),
        }
    }
}
