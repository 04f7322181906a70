//! What every operation has: an opcode, operands and successors.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{Access, BlockId, Call, Clause, Flags, Op, Operand, Piece, Value};

/// Lists the operands of `$op`, shared or mutable; `$open` looks inside an `Arc`.
macro_rules! operands {
    ($op:expr, $open:path, $iter:ident $(, $mut:tt)?) => {
        match $op {
            Op::Binary { lhs, rhs, .. } | Op::ICmp { lhs, rhs, .. } | Op::FCmp { lhs, rhs, .. } => smallvec![lhs, rhs],
            Op::FNeg { value, .. }
            | Op::Cast { value, .. }
            | Op::Freeze(value)
            | Op::ExtractValue { aggregate: value, .. }
            | Op::Load { pointer: value, .. }
            | Op::VaArg { list: value }
            | Op::CondBr { condition: value, .. }
            | Op::Resume(value)
            | Op::Detach { region: value, .. }
            | Op::Reattach { region: value, .. }
            | Op::Sync { region: value, .. } => smallvec![value],
            Op::Select { condition, then, otherwise, .. } => smallvec![condition, then, otherwise],
            Op::Phi { incoming, .. } => incoming.$iter().map(|(value, _)| value).collect(),
            Op::ExtractElement { vector, index } => smallvec![vector, index],
            Op::InsertElement { vector, element, index } => smallvec![vector, element, index],
            Op::ShuffleVector { lhs, rhs, mask } => smallvec![lhs, rhs, mask],
            Op::InsertValue { aggregate, element, .. } => smallvec![aggregate, element],
            Op::Alloca { count: value, .. } | Op::Ret(value) => value.$iter().collect(),
            Op::GetElementPtr { base, indices, .. } => [base].into_iter().chain(indices).collect(),
            Op::Store { value, pointer, .. } => smallvec![value, pointer],
            Op::AtomicRmw { pointer, value, .. } => smallvec![pointer, value],
            Op::CmpXchg { pointer, expected, new, .. } => smallvec![pointer, expected, new],
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let Call { args, bundles, callee, .. } = $open(call);
                let bundled = bundles.$iter().flat_map(|bundle| & $($mut)? bundle.operands);
                args.$iter().chain(bundled).chain([callee]).collect()
            }
            Op::LandingPad { clauses, .. } => {
                clauses.$iter().map(|(Clause::Catch(value) | Clause::Filter(value))| value).collect()
            }
            Op::Switch { value, cases, .. } => [value].into_iter().chain(cases.$iter().map(|(case, _)| case)).collect(),
            Op::Other(other) => ($open(other).pieces.$iter())
                .filter_map(|piece| if let Piece::Operand(value) = piece { Some(value) } else { None })
                .collect(),
            Op::Fence(_) | Op::Br(_) | Op::Unreachable => SmallVec::new(),
        }
    };
}

/// Lists references to the successors of `$op`, likewise.
macro_rules! successors {
    ($op:expr, $open:path, $iter:ident) => {
        match $op {
            Op::Br(to) | Op::Reattach { continuation: to, .. } | Op::Sync { continuation: to, .. } => smallvec![to],
            Op::CondBr { then, otherwise, .. } => smallvec![then, otherwise],
            Op::Switch { default, cases, .. } => [default].into_iter().chain(cases.$iter().map(|(_, to)| to)).collect(),
            Op::Invoke { normal, unwind, .. } => smallvec![normal, unwind],
            Op::CallBr { fallthrough, indirect, .. } => [fallthrough].into_iter().chain(indirect).collect(),
            Op::Detach { child, continuation, unwind, .. } => [child, continuation].into_iter().chain(unwind).collect(),
            Op::Other(other) => ($open(other).pieces.$iter())
                .filter_map(|piece| if let Piece::Block(to) = piece { Some(to) } else { None })
                .collect(),
            _ => SmallVec::new(),
        }
    };
}

impl Op {
    /// The operands in the order of the variant's fields. A call has its arguments, then its bundles' operands,
    /// then the callee.
    pub fn operands(&self) -> SmallVec<[&Operand; 4]> {
        operands!(self, Arc::as_ref, iter)
    }

    /// The same operands as [`Op::operands`], to be changed.
    pub fn operands_mut(&mut self) -> SmallVec<[&mut Operand; 4]> {
        operands!(self, Arc::make_mut, iter_mut, mut)
    }

    /// One block for each edge, so a block may occur twice. A `switch` has its default first.
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        let blocks: SmallVec<[&BlockId; 2]> = successors!(self, Arc::as_ref, iter);
        blocks.into_iter().copied().collect()
    }

    /// The same blocks as [`Op::successors`], to be changed.
    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 2]> {
        successors!(self, Arc::make_mut, iter_mut)
    }

    /// Replaces each block that this mentions: its successors, or a `phi`'s predecessors.
    pub fn map_blocks(&mut self, mut map: impl FnMut(BlockId) -> BlockId) {
        match self {
            Op::Phi { incoming, .. } => incoming.iter_mut().for_each(|(_, block)| *block = map(*block)),
            _ => self.successors_mut().into_iter().for_each(|block| *block = map(*block)),
        }
    }

    pub fn is_terminator(&self) -> bool {
        match self {
            Op::Ret(_) | Op::Br(_) | Op::CondBr { .. } | Op::Switch { .. } | Op::Invoke { .. } | Op::CallBr { .. } => {
                true
            }
            Op::Resume(_) | Op::Unreachable | Op::Detach { .. } | Op::Reattach { .. } | Op::Sync { .. } => true,
            Op::Other(other) => other.terminator,
            _ => false,
        }
    }

    pub fn is_phi(&self) -> bool {
        matches!(self, Op::Phi { .. })
    }

    pub fn opcode(&self) -> &str {
        match self {
            Op::Binary { op, .. } => op.keyword(),
            Op::FNeg { .. } => "fneg",
            Op::ICmp { .. } => "icmp",
            Op::FCmp { .. } => "fcmp",
            Op::Cast { op, .. } => op.keyword(),
            Op::Select { .. } => "select",
            Op::Freeze(_) => "freeze",
            Op::Phi { .. } => "phi",
            Op::ExtractElement { .. } => "extractelement",
            Op::InsertElement { .. } => "insertelement",
            Op::ShuffleVector { .. } => "shufflevector",
            Op::ExtractValue { .. } => "extractvalue",
            Op::InsertValue { .. } => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::GetElementPtr { .. } => "getelementptr",
            Op::Load { .. } => "load",
            Op::Store { .. } => "store",
            Op::AtomicRmw { .. } => "atomicrmw",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::Fence(_) => "fence",
            Op::Call(_) => "call",
            Op::VaArg { .. } => "va_arg",
            Op::LandingPad { .. } => "landingpad",
            Op::Ret(_) => "ret",
            Op::Br(_) | Op::CondBr { .. } => "br",
            Op::Switch { .. } => "switch",
            Op::Invoke { .. } => "invoke",
            Op::CallBr { .. } => "callbr",
            Op::Resume(_) => "resume",
            Op::Unreachable => "unreachable",
            Op::Detach { .. } => "detach",
            Op::Reattach { .. } => "reattach",
            Op::Sync { .. } => "sync",
            Op::Other(other) => &other.opcode,
        }
    }

    /// The call of a `call` or `invoke`.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The access of a `load`, `store`, `atomicrmw` or `cmpxchg`.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Op::Load { access, .. } | Op::Store { access, .. } => Some(access),
            Op::AtomicRmw { access, .. } | Op::CmpXchg { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The flags; none for an operation that can carry none.
    pub fn flags(&self) -> Flags {
        match self {
            Op::Binary { flags, .. } | Op::FNeg { flags, .. } | Op::ICmp { flags, .. } | Op::FCmp { flags, .. } => {
                *flags
            }
            Op::Cast { flags, .. } | Op::Select { flags, .. } | Op::Phi { flags, .. } => *flags,
            Op::GetElementPtr { flags, .. } => *flags,
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => call.flags,
            _ => Flags::NONE,
        }
    }

    /// The flags, to be changed, if the operation can carry any.
    pub fn flags_mut(&mut self) -> Option<&mut Flags> {
        match self {
            Op::Binary { flags, .. } | Op::FNeg { flags, .. } | Op::ICmp { flags, .. } => Some(flags),
            Op::FCmp { flags, .. } | Op::Cast { flags, .. } | Op::Select { flags, .. } => Some(flags),
            Op::Phi { flags, .. } | Op::GetElementPtr { flags, .. } => Some(flags),
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => Some(&mut Arc::make_mut(call).flags),
            _ => None,
        }
    }
}

impl Call {
    /// The name of the function, if the call is direct.
    pub fn callee_name(&self) -> Option<&str> {
        match &self.callee.value {
            Value::Global(name) => Some(name),
            _ => None,
        }
    }
}
