//! Instructions.

use std::sync::Arc;

use super::{Attachment, Attributes, BlockId, FunctionType, Name, Operand, Span, Type, ValueId};

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// Present exactly if `ty` is not `void`.
    pub result: Option<ValueId>,
    pub ty: Type,
    pub op: Op,
    pub metadata: Vec<Attachment>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Op {
    Binary {
        op: BinaryOp,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    FNeg {
        flags: Flags,
        value: Operand,
    },
    ICmp {
        predicate: IntPredicate,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    FCmp {
        predicate: FloatPredicate,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    Cast {
        op: CastOp,
        flags: Flags,
        value: Operand,
        to: Type,
    },
    Select {
        flags: Flags,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    Freeze(Operand),
    Phi {
        flags: Flags,
        incoming: Vec<(Operand, BlockId)>,
    },

    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    ShuffleVector {
        lhs: Operand,
        rhs: Operand,
        mask: Operand,
    },
    ExtractValue {
        aggregate: Operand,
        indices: Vec<u32>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: Vec<u32>,
    },

    /// `keywords` holds `inalloca` and `swifterror`.
    Alloca {
        ty: Type,
        count: Option<Operand>,
        align: Option<u64>,
        keywords: Vec<Name>,
    },
    /// `inrange` occurs only in constant expressions.
    GetElementPtr {
        flags: Flags,
        source: Type,
        base: Operand,
        indices: Vec<Operand>,
        inrange: Option<(i64, i64)>,
    },
    Load {
        pointer: Operand,
        access: Access,
    },
    Store {
        value: Operand,
        pointer: Operand,
        access: Access,
    },
    /// `op` is the keyword: `xchg`, `add`, `uinc_wrap`, ...
    AtomicRmw {
        op: Name,
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    /// `access` has the ordering on success.
    CmpXchg {
        pointer: Operand,
        expected: Operand,
        new: Operand,
        weak: bool,
        access: Access,
        failure: Ordering,
    },
    Fence(Atomic),

    Call(Arc<Call>),
    VaArg {
        list: Operand,
    },
    LandingPad {
        cleanup: bool,
        clauses: Vec<Clause>,
    },

    Ret(Option<Operand>),
    Br(BlockId),
    CondBr {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(Operand, BlockId)>,
    },
    /// Inline assembly that goes on at `fallthrough`, or jumps to one of `indirect`.
    CallBr {
        call: Arc<Call>,
        fallthrough: BlockId,
        indirect: Vec<BlockId>,
    },
    Invoke {
        call: Arc<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    Resume(Operand),
    Unreachable,

    /// Tapir.
    Detach {
        region: Operand,
        child: BlockId,
        continuation: BlockId,
        unwind: Option<BlockId>,
    },
    Reattach {
        region: Operand,
        continuation: BlockId,
    },
    Sync {
        region: Operand,
        continuation: BlockId,
    },

    /// `indirectbr`, the funclet instructions, `bitextract`, `bitinsert`, and Machine IR opcodes that have no lowering.
    Other(Arc<OtherOp>),
}

/// An instruction that is kept only so that it can be named, verified and printed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OtherOp {
    pub opcode: Name,
    pub terminator: bool,
    pub pieces: Vec<Piece>,
}

/// A part of the text of an [`OtherOp`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Piece {
    Text(Name),
    Type(Type),
    /// Printed without its type.
    Operand(Operand),
    Block(BlockId),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call {
    pub callee: Operand,
    pub ty: Arc<FunctionType>,
    pub args: Vec<Operand>,
    /// One entry for each argument.
    pub arg_attrs: Vec<Attributes>,
    pub ret_attrs: Attributes,
    pub attrs: Attributes,
    /// `None` for the C convention.
    pub convention: Option<Name>,
    pub tail: Option<Tail>,
    pub flags: Flags,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub tag: Name,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    Tail,
    MustTail,
    NoTail,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    Catch(Operand),
    Filter(Operand),
}

/// How memory is accessed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Access {
    /// In bytes; `None` if the text gives none.
    pub align: Option<u64>,
    pub volatile: bool,
    pub atomic: Option<Atomic>,
    /// Each element of a vector is an atomic access of its own.
    pub elementwise: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: Ordering,
    /// The `syncscope`; `None` is the whole system.
    pub scope: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

/// A set of instruction flags. `inbounds` is stored together with the `nusw` that it implies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const NUW: Flags = Flags(1);
    pub const NSW: Flags = Flags(1 << 1);
    pub const EXACT: Flags = Flags(1 << 2);
    pub const DISJOINT: Flags = Flags(1 << 3);
    pub const NNEG: Flags = Flags(1 << 4);
    pub const SAMESIGN: Flags = Flags(1 << 5);
    pub const INBOUNDS: Flags = Flags(1 << 6);
    pub const NUSW: Flags = Flags(1 << 7);
    pub const NNAN: Flags = Flags(1 << 8);
    pub const NINF: Flags = Flags(1 << 9);
    pub const NSZ: Flags = Flags(1 << 10);
    pub const ARCP: Flags = Flags(1 << 11);
    pub const CONTRACT: Flags = Flags(1 << 12);
    pub const AFN: Flags = Flags(1 << 13);
    pub const REASSOC: Flags = Flags(1 << 14);
    pub const NONNULL: Flags = Flags(1 << 15);
    pub const FAST: Flags = Flags(0x7f << 8);

    /// The fast-math flags that permit rewrites, and say nothing of values.
    pub const REWRITING: Flags = Flags(0xf << 11);

    #[must_use]
    pub fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// Whether every flag of `other` is set.
    pub fn has(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    True,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        matches!(self, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
    }
}
