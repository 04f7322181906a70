//! Folds loads into their users, as an instruction selector does for a machine with memory operands: an arithmetic
//! instruction gets a load of its own, just before it. The first load stays if anything else still uses it.
//!
//! **The mistake** does so for a volatile load that has other users, and so reads the device twice.

use tv::ir::{Function, Inst, Module, Op};
use tv::{Position, Uses};

use crate::{Version, is_barrier, rewrite};

pub fn run(module: &mut Module, version: Version) {
    rewrite(module, |function| {
        let uses = Uses::of(function);
        let (at, user, is_only_use) = function.positions().find_map(|(at, inst)| {
            let Op::Load { access, .. } = &inst.op else { return None };
            let users = uses.users(inst.result?);
            let may_repeat = !access.volatile || version == Version::Mistaken;
            let user = users.iter().find(|&&user| can_fold(function, at, user))?;
            (access.atomic.is_none() && (may_repeat || users.len() == 1)).then_some((at, *user, users.len() == 1))
        })?;

        let load = function.inst(at).clone();
        let copy = Inst { result: Some(function.add_value("folded")), ..(*load).clone() };
        let mut operands = function.inst_mut(user).op.operands_mut().into_iter();
        *operands.find(|operand| operand.as_local() == load.result)? = copy.as_operand()?;
        drop(operands);
        function.insert(user, copy);
        if is_only_use {
            function.remove(at);
        }
        Some(())
    });
}

/// Whether `user` takes a memory operand, has none yet, and sees the same memory as the load.
fn can_fold(function: &Function, load: Position, user: Position) -> bool {
    let before = |index| function.inst(Position { index, ..user });
    let operands = function.inst(user).op.operands();
    let has_one = || {
        let last = before(user.index - 1);
        matches!(last.op, Op::Load { .. }) && operands.iter().any(|operand| operand.as_local() == last.result)
    };
    matches!(function.inst(user).op, Op::Binary { .. } | Op::ICmp { .. })
        && user.block == load.block
        && user.index > load.index
        && !has_one()
        && !(load.index + 1..user.index).any(|index| is_barrier(&before(index).op))
}
