//! Operands and constants.

use std::sync::Arc;

use num_bigint::BigUint;

use super::{Metadata, Name, Op, Type, ValueId};

/// A value with its type, as an instruction or an aggregate uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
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
pub struct InlineAsm {
    pub text: Vec<u8>,
    pub constraints: Vec<u8>,
    /// `sideeffect`, `alignstack`, `inteldialect`, `unwind`.
    pub keywords: Vec<Name>,
}
