//! Where a function leaves its values to the compiler or the machine. A run takes one way, and another build may take another.

use rustc_hash::FxHashMap;
use tv_parser::ir::{Flags, Function, Inst, IntPredicate, Op, Type};

use super::analysis::attached;
use crate::ops::float::FloatOp;
use crate::ops::intrinsics;

/// How much of a function's result is the same in every library, if not all of it is.
#[derive(Clone, Copy)]
pub(crate) enum Fixed {
    Nothing,
    WhetherZero,
    Sign,
}

impl Fixed {
    pub fn of(name: &str) -> Option<Fixed> {
        let name = intrinsics::base_name(name).unwrap_or(name);
        match name {
            "sqrt" | "sqrtf" | "sqrtl" => None,
            "vscale" => Some(Fixed::Nothing),
            "memcmp" | "strcmp" | "strncmp" | "strcasecmp" | "strncasecmp" | "strcoll" => Some(Fixed::Sign),
            _ if name == "bcmp" || crate::library::is_character_class(name) => Some(Fixed::WhetherZero),
            _ => matches!(intrinsics::math_function(name), Some((FloatOp::Host(_) | FloatOp::PowerOfInt, _)))
                .then_some(Fixed::Nothing),
        }
    }

    /// Whether `user` needs no more of the result than this.
    fn suffices_for(self, user: &Inst) -> bool {
        use IntPredicate::*;
        let Op::ICmp { predicate, rhs, .. } = &user.op else { return false };
        match (self, predicate, rhs.as_u64()) {
            (Fixed::WhetherZero | Fixed::Sign, Eq | Ne, Some(0)) => true,
            (Fixed::Sign, Slt | Sle | Sgt | Sge, Some(0)) => true,
            (Fixed::Sign, Slt | Sge, Some(1)) => true,
            (Fixed::Sign, Sgt | Sle, Some(bits)) => rhs.ty == Type::Int(32) && bits == u64::from(u32::MAX),
            _ => false,
        }
    }
}

pub(super) fn rests_on_build(function: &Function) -> bool {
    let is_relaxed = function.attrs.iter().any(|attribute| {
        let is_strict = |value: &str| value.split(',').all(|word| matches!(word, "false" | "ieee"));
        ["fp-math", "fpmad", "fpenv"].iter().any(|part| attribute.name.contains(part))
            && !function.attrs.string(&attribute.name).is_some_and(is_strict)
    });
    let loose: FxHashMap<_, _> =
        function.insts().filter_map(|inst| inst.result.zip(Fixed::of(inst.op.call()?.callee_name()?))).collect();
    function.insts().any(|inst| {
        let (operands, computes) = (inst.op.operands(), is_relaxed && inst.op.access().is_none());
        let mut types = operands.iter().map(|operand| &operand.ty).chain([&inst.ty]);
        inst.op.flags().0 & Flags::REWRITING.0 != 0
            || attached(inst, "fpmath").is_some()
            || types.any(|ty| is_scalable(ty) || computes && matches!(ty.scalar(), Type::Float(_)))
            || matches!(&inst.op, Op::Alloca { ty, .. } | Op::GetElementPtr { source: ty, .. } if has_scalable(ty))
            || operands.iter().filter_map(|operand| loose.get(&operand.as_local()?)).any(|it| !it.suffices_for(inst))
    })
}

pub(super) fn is_scalable(ty: &Type) -> bool {
    matches!(ty, Type::Vector(vector) if vector.scalable)
}

/// The members of a scalable aggregate are all scalable.
fn has_scalable(ty: &Type) -> bool {
    match ty {
        Type::Vector(vector) => vector.scalable,
        _ => ty.member(0).is_some_and(has_scalable),
    }
}
