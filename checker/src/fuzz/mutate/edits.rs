//! Mutations of one instruction.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{
    Atomic, BinaryOp, CastOp, Flags, FloatPredicate, Function, Inst, IntPredicate, Op, Operand, Ordering, Type, Value,
};
use tv_parser::{Cfg, Dominators, Position};

use crate::fuzz::constants::{Constants, Role, alike, sign_extended, uniform};
use crate::fuzz::{chance, pick};

/// Intrinsics that have one signature.
const PEERS: [&[&str]; 7] = [
    &["umin", "umax", "smin", "smax"],
    &["uadd", "usub", "sadd", "ssub"],
    &["abs", "ctlz", "cttz"],
    &["fshl", "fshr"],
    &["memcpy", "memmove"],
    &["minnum", "maxnum", "minimum", "maximum", "copysign"],
    &["fabs", "sqrt", "floor", "ceil", "trunc", "round"],
];

/// An operand that may be any value. An intrinsic's constants may have to stay as they are, and so does a callee.
pub(super) fn any_operand<'a>(inst: &'a mut Inst, rng: &mut Rng) -> Option<&'a mut Operand> {
    let is_call = inst.op.call().is_some();
    let is_free = |operand: &&mut Operand| {
        !(matches!(operand.ty, Type::Token | Type::Metadata) || is_call && matches!(operand.value, Value::Global(_)))
    };
    let mut operands = inst.op.operands_mut().into_iter().filter(is_free).collect_vec();
    (!operands.is_empty()).then(|| operands.swap_remove(rng.u32(..operands.len() as u32) as usize))
}

/// The values that an instruction at `at` may use.
pub(super) fn available(function: &Function, at: Position) -> Vec<Operand> {
    let dominators = Dominators::of(&Cfg::of(function));
    let earlier = function.positions().filter(|(other, _)| dominators.precedes(*other, at));
    let params = (0..function.params.len()).map(|index| function.param(index));
    params.chain(earlier.filter_map(|(_, inst)| inst.as_operand())).collect()
}

/// An integer constant or splat, sign-extended, and its width.
fn number(operand: &Operand) -> Option<(i64, u32)> {
    let &Type::Int(bits) = operand.ty.scalar() else { return None };
    Some((sign_extended(operand.as_uniform_u64()? as i64, bits), bits))
}

/// Draws a constant anew, often with all that equal it. Less often it takes the place of a variable.
pub(super) fn change_constant(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let others = function.insts().flat_map(|inst| inst.op.operands()).filter_map(|it| Some(number(it)?.0)).collect();
    let inst = function.inst_mut(at);
    let role = match inst.op {
        Op::Binary { op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, .. } if chance(rng, 80) => Role::ShiftAmount,
        Op::Ret(_) => return None,
        _ => Role::Any,
    };
    let operand = any_operand(inst, rng).filter(|it| it.as_local().is_none() || chance(rng, 20))?;
    let new = match (number(operand), operand.ty.scalar()) {
        (Some((old, bits)), _) if chance(rng, 25) => uniform(&operand.ty, alike(rng, old, bits)),
        (_, Type::Int(_) | Type::Float(_)) => Constants::beside(others).draw(rng, &operand.ty, role),
        _ => return None,
    };
    let old = std::mem::replace(operand, new.clone());
    if old.as_local().is_none() && rng.bool() {
        for at in function.positions().map(|(at, _)| at).collect_vec() {
            let operands = function.inst_mut(at).op.operands_mut();
            operands.into_iter().filter(|it| **it == old).for_each(|it| *it = new.clone());
        }
    }
    Some(())
}

/// Changes one lane of a constant vector, or an index into a vector.
pub(super) fn change_lane(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let length =
        |ty: &Type| if let Type::Vector(vector) = ty { Some(vector.len).filter(|_| !vector.scalable) } else { None };
    let op = &mut function.inst_mut(at).op;
    let (vector, limit) = match op {
        Op::ExtractElement { vector, index } | Op::InsertElement { vector, index, .. } => {
            *index = Operand::int(index.ty.clone(), rng.u32(..=length(&vector.ty)?).into());
            return Some(());
        }
        Op::ShuffleVector { lhs, mask, .. } => (mask, Some(2 * length(&lhs.ty)?)),
        _ => (op.operands_mut().into_iter().find(|it| it.as_local().is_none() && length(&it.ty).is_some())?, None),
    };
    let (element, count) = (vector.ty.scalar().clone(), length(&vector.ty)?);
    let mut lanes = match &vector.value {
        Value::Aggregate(lanes) => lanes.to_vec(),
        Value::Splat(lane) => vec![Operand::clone(lane); count as usize],
        _ => vec![uniform(&element, 0); count as usize],
    };
    lanes[rng.u32(..count) as usize] = match limit {
        _ if chance(rng, 30) => Operand::poison(element),
        Some(limit) => Operand::int(element, rng.u32(..limit).into()),
        None => Constants::default().draw(rng, &element, Role::Any),
    };
    vector.value = Value::Aggregate(lanes.into());
    Some(())
}

pub(super) fn change_operand(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let mut available = available(function, at);
    let operand = any_operand(function.inst_mut(at), rng)?;
    available.retain(|value| value.ty == operand.ty);
    (!available.is_empty()).then(|| *operand = pick(rng, &available))
}

pub(super) fn swap_operands(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    match &mut function.inst_mut(at).op {
        Op::Binary { lhs, rhs, .. }
        | Op::ICmp { lhs, rhs, .. }
        | Op::FCmp { lhs, rhs, .. }
        | Op::ShuffleVector { lhs, rhs, .. } => std::mem::swap(lhs, rhs),
        Op::Select { then, otherwise, .. } => std::mem::swap(then, otherwise),
        Op::CondBr { then, otherwise, .. } => std::mem::swap(then, otherwise),
        _ => return None,
    }
    Some(())
}

/// A pattern that shares an operand may match only if several instructions are mirrored at once.
pub(super) fn swap_many(function: &mut Function, _: Position, rng: &mut Rng) -> Option<()> {
    for at in function.positions().map(|(at, _)| at).collect_vec() {
        if rng.bool() && function.inst(at).op.operands().iter().all(|operand| operand.as_local().is_some()) {
            swap_operands(function, at, rng);
        }
    }
    Some(())
}

pub(super) fn change_operator(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    match &mut function.inst_mut(at).op {
        Op::Binary { op, flags, .. } => {
            *op = *pick(rng, &BinaryOp::ALL.iter().filter(|other| other.is_float() == op.is_float()).collect_vec());
            flags.0 &= op.allowed_flags().0;
        }
        Op::ICmp { predicate, .. } => *predicate = pick(rng, IntPredicate::ALL),
        Op::FCmp { predicate, .. } => *predicate = pick(rng, FloatPredicate::ALL),
        Op::Cast { op, flags, .. } => {
            let twins =
                [[CastOp::ZExt, CastOp::SExt], [CastOp::FpToUi, CastOp::FpToSi], [CastOp::UiToFp, CastOp::SiToFp]];
            *op = twins.into_iter().find(|twins| twins.contains(op))?.into_iter().find(|twin| twin != op)?;
            *flags = Flags::NONE;
        }
        Op::Call(call) => {
            let (name, rest) = call.callee_name()?.strip_prefix("llvm.")?.split_once('.')?;
            let peer = pick(rng, PEERS.iter().find(|peers| peers.contains(&name))?);
            let callee = Value::Global(format!("llvm.{peer}.{rest}").into());
            Arc::make_mut(call).callee.value = callee;
        }
        _ => return None,
    }
    Some(())
}

fn allowed_flags(inst: &Inst) -> Flags {
    match &inst.op {
        Op::Binary { op, .. } => op.allowed_flags(),
        Op::Cast { op, .. } => op.allowed_flags(),
        Op::ICmp { .. } => Flags::SAMESIGN,
        Op::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        Op::FCmp { .. } => Flags::FAST,
        _ if matches!(inst.ty.scalar(), Type::Float(_)) => Flags::FAST,
        _ => Flags::NONE,
    }
}

/// One of the flags that the instruction may carry.
fn any_flag(inst: &Inst, rng: &mut Rng) -> Option<Flags> {
    let choices = Flags::KEYWORDS.iter().map(|(_, flag)| *flag).filter(|flag| allowed_flags(inst).has(*flag));
    let choices = choices.collect_vec();
    (!choices.is_empty()).then(|| pick(rng, &choices))
}

pub(super) fn toggle_flag(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let flag = any_flag(function.inst(at), rng)?;
    let flags = function.inst_mut(at).op.flags_mut()?;
    *flags = if flags.has(flag) { flags.without(flag) } else { *flags | flag };
    if flags.has(Flags::INBOUNDS) {
        *flags = *flags | Flags::NUSW;
    }
    Some(())
}

/// Draws anew all flags that make poison or bear on a value, since a fold may take one for another.
pub(super) fn redraw_flags(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let open = allowed_flags(function.inst(at)).without(Flags::REWRITING);
    let flags = function.inst_mut(at).op.flags_mut()?;
    *flags = flags.without(open) | Flags(open.0 & rng.u16(..));
    if flags.has(Flags::INBOUNDS) {
        *flags = *flags | Flags::NUSW;
    }
    Some(())
}

/// Sets one of this instruction's flags wherever it may stand.
pub(super) fn set_flags(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let flag = any_flag(function.inst(at), rng)?;
    set_everywhere(function, flag);
    Some(())
}

/// Gives each instruction those of the `wanted` flags that it may carry.
pub(super) fn set_everywhere(function: &mut Function, wanted: Flags) {
    let wanted = if wanted.has(Flags::INBOUNDS) { wanted | Flags::NUSW } else { wanted };
    for (at, new) in function.positions().map(|(at, inst)| (at, allowed_flags(inst).0 & wanted.0)).collect_vec() {
        function.inst_mut(at).op.flags_mut().into_iter().for_each(|flags| flags.0 |= new);
    }
}

/// Makes an access volatile or atomic, or no longer so, or changes its alignment or the width of a constant stored.
pub(super) fn change_access(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let inst = function.inst_mut(at);
    let (access, value, strong) = match &mut inst.op {
        Op::Load { access, .. } => (access, None, Ordering::Acquire),
        Op::Store { access, value, .. } => (access, Some(value), Ordering::Release),
        _ => return None,
    };
    let can_be_atomic =
        matches!(value.as_ref().map_or(&inst.ty, |it| &it.ty), Type::Int(8 | 16 | 32 | 64) | Type::Ptr(_));
    match rng.u32(..6) {
        0 | 1 => access.volatile ^= true,
        2 if access.atomic.is_some() => access.atomic = None,
        2 | 3 if can_be_atomic => {
            let ordering = pick(rng, &[Ordering::Unordered, Ordering::Monotonic, strong, Ordering::SeqCst]);
            (access.atomic, access.align) = (Some(Atomic { ordering, scope: None }), Some(8));
        }
        4 => access.align = Some(1 << rng.u32(..5)),
        _ => {
            let ty = Type::Int(8 << rng.u32(..4));
            *value? = Constants::default().draw(rng, &ty, Role::Any);
        }
    }
    Some(())
}

/// Changes the ordering or the scope of a fence or a read-modify-write, or makes the latter volatile or weak.
pub(super) fn change_atomic(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let atomic = match &mut function.inst_mut(at).op {
        Op::Fence(atomic) => atomic,
        Op::CmpXchg { weak, .. } if chance(rng, 25) => {
            *weak ^= true;
            return Some(());
        }
        Op::AtomicRmw { access, .. } | Op::CmpXchg { access, .. } => {
            access.volatile ^= chance(rng, 30);
            access.atomic.as_mut()?
        }
        _ => return None,
    };
    match chance(rng, 25) {
        true => atomic.scope = atomic.scope.is_none().then(|| "singlethread".into()),
        false => {
            atomic.ordering = pick(rng, &[Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst])
        }
    }
    Some(())
}

/// Does an instruction again later in its block, for the uses from there on.
pub(super) fn repeat(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let (original, to) = (function.inst(at).clone(), later_in_block(function, at, rng)?);
    let result = original.result.map(|_| function.add_value("again"));
    let copy = Inst { result, ..(*original).clone() };
    if let Some(new) = copy.as_operand() {
        for index in to.index..function.block(at.block).insts.len() {
            let operands = function.inst_mut(Position { index, ..at }).op.operands_mut();
            operands.into_iter().filter(|it| it.as_local() == original.result).for_each(|it| *it = new.clone());
        }
    }
    function.insert(to, copy);
    Some(())
}

pub(super) fn sink(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let to = later_in_block(function, at, rng)?;
    function.insert(to, function.inst(at).clone());
    function.remove(at);
    Some(())
}

pub(super) fn delete(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    let inst = function.inst(at);
    (inst.result.is_none() && !inst.op.is_terminator()).then(|| drop(function.remove(at)))
}

fn later_in_block(function: &Function, at: Position, rng: &mut Rng) -> Option<Position> {
    let last = function.before_terminator(at.block).index as u32;
    let first = at.index as u32 + 1;
    (first <= last).then(|| Position { index: rng.u32(first..=last) as usize, ..at })
}
