//! Mutations of what surrounds an instruction: its other uses, what happens before it, and what is known of its inputs.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tv_parser::ir::{
    Access, Atomic, AttributeArg, Attributes, BinaryOp, Call, Flags, Function, IntPredicate, Op, Operand, Ordering,
    Type,
};
use tv_parser::{Builder, Position};

use super::edits::{any_operand, available};
use crate::edit::{Draft, Edit, Filler};
use crate::fuzz::constants::{Constants, Role};
use crate::fuzz::patterns::suffix;
use crate::fuzz::promises::{attribute_of, metadata_of};
use crate::fuzz::{Dialect, chance, pick};

/// Shows the result to the environment too, at once or at the end of its block.
pub(super) fn add_use(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let value = function.inst(at).as_operand().filter(|value| is_number(&value.ty) || value.ty == Type::Ptr(0))?;
    let end = function.before_terminator(at.block);
    let next = function.after_phis(at.block).max(Position { index: at.index + 1, ..at }).min(end);
    let callee = format!("use.{}", suffix(&value.ty));
    Builder::at(function, pick(rng, &[next, end])).call(&callee, Type::Void, vec![value]);
    Some(())
}

fn is_number(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(_) | Type::Float(_))
}

/// Puts an access, a fence or a call before the instruction, in a function that has pointers or calls.
pub(super) fn add_effect(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let (at, values) = (at.max(function.after_phis(at.block)), available(function, at));
    let pointers = values.into_iter().filter(|value| value.ty == Type::Ptr(0)).collect_vec();
    if pointers.is_empty() && function.blocks.len() == 1 && function.insts().all(|inst| inst.op.call().is_none()) {
        return None;
    }
    let mut builder = Builder::at(function, at);
    let is_new = pointers.is_empty() || chance(rng, 30);
    let mut pointer = if is_new { placeholder(&mut builder, Type::Ptr(0)) } else { pick(rng, &pointers) };
    if chance(rng, 20) {
        let offset = Operand::int(Type::Int(64), pick(rng, &[1, 2, 4, -1]));
        pointer = builder.named("near").getelementptr(Flags::NONE, Type::Int(8), pointer, vec![offset]);
    }
    let (ty, mut access) = (Type::Int(8 << rng.u32(..4)), Access::default());
    access.align = Some(1);
    match rng.u32(..10) {
        0..3 => builder.store(Constants::default().draw(rng, &ty, Role::Any), pointer, access),
        3..5 => {
            let loaded = builder.named("seen").load(ty.clone(), pointer, access);
            let end = function.before_terminator(at.block);
            Builder::at(function, end).call(&format!("use.{ty}"), Type::Void, vec![loaded]);
        }
        5 => {
            let ordering = pick(rng, &[Ordering::Acquire, Ordering::Release, Ordering::SeqCst]);
            builder.push(Op::Fence(Atomic { ordering, scope: None }));
        }
        _ => {
            let (name, args) = pick(rng, &[("clobber", Vec::new()), ("escape", vec![pointer])]);
            let mut call = Call::direct(name, Type::Void, args);
            (0..rng.u32(..4)).for_each(|_| call.attrs = other_effects(&call.attrs, rng));
            builder.push(Op::Call(Arc::new(call)));
        }
    }
    if is_new { promote(function, at) } else { Some(()) }
}

/// Puts a store just before an access or just after it, to some of the same bytes or to those beside them.
pub(super) fn add_overlap(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let inst = function.inst(at);
    let pointer =
        inst.op.access().and(inst.op.operands().into_iter().rfind(|it| matches!(it.ty, Type::Ptr(_))))?.clone();
    let (ty, offset) = (Type::Int(8 << pick(rng, &[0, 0, 1, 2])), pick(rng, &[1, 1, 1, -1, -1, 0, 2, 3, 4, 7]));
    let mut builder = Builder::at(function, Position { index: at.index + usize::from(chance(rng, 35)), ..at });
    let offset = Operand::int(Type::Int(64), offset);
    let near = builder.named("near").getelementptr(Flags::NONE, Type::Int(8), pointer, vec![offset]);
    let mut access = Access::default();
    access.align = Some(1);
    builder.store(Constants::default().draw(rng, &ty, Role::Any), near, access);
    Some(())
}

/// Passes an operand through one more operation, so that something is known of its bits.
pub(super) fn add_operation(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let mut inst = (**function.inst(at)).clone();
    let is_phi = inst.op.is_phi();
    let operand = any_operand(&mut inst, rng).filter(|it| !is_phi && it.as_local().is_some() && is_number(&it.ty))?;
    let is_float = matches!(operand.ty.scalar(), Type::Float(_));
    let op = *pick(rng, &BinaryOp::ALL.iter().filter(|op| op.is_float() == is_float).collect_vec());
    let role =
        if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) { Role::ShiftAmount } else { Role::Divisor };
    let constant = Constants::default().draw(rng, &operand.ty, role);
    let mut builder = Builder::at(function, at);
    *operand = builder.named("more").binary(op, Flags::NONE, operand.clone(), constant);
    let moved = builder.position;
    *function.inst_mut(moved) = inst;
    Some(())
}

/// Assumes a comparison of a value with a constant.
pub(super) fn add_assumption(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let integers = available(function, at).into_iter().filter(|value| matches!(value.ty, Type::Int(2..))).collect_vec();
    let value = (!integers.is_empty()).then(|| pick(rng, &integers))?;
    let constant = Constants::default().draw(rng, &value.ty, Role::Any);
    let at = at.max(function.after_phis(at.block));
    let mut builder = Builder::at(function, at);
    let holds = builder.named("holds").icmp(pick(rng, IntPredicate::ALL), value, constant);
    builder.call("llvm.assume", Type::Void, vec![holds]);
    Some(())
}

/// Replaces an operand by a new parameter.
pub(super) fn free_operand(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let mut inst = (**function.inst(at)).clone();
    let is_result = matches!(inst.op, Op::Ret(_));
    let operand = any_operand(&mut inst, rng).filter(|_| !is_result)?;
    let first = Position { index: 0, block: function.block_ids().next()? };
    *operand = placeholder(&mut Builder::at(function, first), operand.ty.clone());
    *function.inst_mut(Position { index: at.index + usize::from(at.block == first.block), ..at }) = inst;
    promote(function, first)
}

/// An instruction that [`promote`] turns into a parameter.
fn placeholder(builder: &mut Builder, ty: Type) -> Operand {
    builder.named("other").freeze(Operand::poison(ty))
}

fn promote(function: &mut Function, at: Position) -> Option<()> {
    let all = vec![true; function.params.len() + 1];
    *function = Draft::new(function, Edit::Replace(Filler::Parameter), &[at]).finish(&all)?;
    Some(())
}

pub(super) fn toggle_parameter_attribute(function: &mut Function, _: Position, rng: &mut Rng) -> Option<()> {
    let index = rng.u32(..function.params.len().max(1) as u32) as usize;
    let param = function.params.get_mut(index)?;
    param.attrs = other_conditions(&param.attrs, &param.ty, rng);
    Some(())
}

/// Gives a parameter one attribute in place of all its own, since a fold may take one promise for another.
pub(super) fn redraw_parameter(function: &mut Function, rng: &mut Rng) -> Option<()> {
    let index = rng.u32(..function.params.len().max(1) as u32) as usize;
    let param = function.params.get_mut(index).filter(|it| it.ty == Type::Ptr(0) || chance(rng, 30))?;
    let attribute = attribute_of(&param.ty, Dialect::Current, rng)?;
    param.attrs = Attributes::default().with(&attribute.name, attribute.arg);
    Some(())
}

pub(super) fn toggle_result_attribute(function: &mut Function, _: Position, rng: &mut Rng) -> Option<()> {
    (function.ret != Type::Void).then(|| function.ret_attrs = of_result(&function.ret_attrs, &function.ret, rng))
}

/// Makes null an address like any other, or an endless loop undefined, in a function where that may matter.
pub(super) fn toggle_function_attribute(function: &mut Function, at: Position, _: &mut Rng) -> Option<()> {
    let name = match &function.inst(at).op {
        Op::CondBr { .. } => "mustprogress",
        op if op.operands().iter().any(|it| it.ty == Type::Ptr(0)) => "null_pointer_is_valid",
        _ => return None,
    };
    function.attrs = toggled(&function.attrs, name, AttributeArg::None);
    Some(())
}

pub(super) fn toggle_metadata(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let inst = function.inst_mut(at);
    let new = matches!(inst.op, Op::Load { .. }).then(|| metadata_of(&inst.ty, rng))?;
    match inst.metadata.iter().position(|old| old.kind == new.kind) {
        Some(old) => drop(inst.metadata.remove(old)),
        None => inst.metadata.push(new),
    }
    Some(())
}

pub(super) fn toggle_call_attribute(function: &mut Function, at: Position, rng: &mut Rng) -> Option<()> {
    let Op::Call(call) = &mut function.inst_mut(at).op else { return None };
    let call = Arc::make_mut(call);
    let index = rng.u32(..call.args.len() as u32 + 3) as usize;
    match call.args.get(index) {
        None if index == call.args.len() && call.ty.ret != Type::Void => {
            call.ret_attrs = of_result(&call.ret_attrs, &call.ty.ret, rng);
        }
        _ if call.callee_name()?.starts_with("llvm.") => return None,
        Some(arg) => call.arg_attrs[index] = other_conditions(&call.arg_attrs[index], &arg.ty, rng),
        None => call.attrs = other_effects(&call.attrs, rng),
    }
    Some(())
}

fn toggled(attributes: &Attributes, name: &str, arg: AttributeArg) -> Attributes {
    if attributes.has(name) { attributes.without(name) } else { attributes.with(name, arg) }
}

fn other_conditions(attributes: &Attributes, ty: &Type, rng: &mut Rng) -> Attributes {
    match attribute_of(ty, Dialect::Current, rng).filter(|_| chance(rng, 65)) {
        Some(attribute) => toggled(attributes, &attribute.name, attribute.arg),
        None => toggled(attributes, "noundef", AttributeArg::None),
    }
}

/// A result gets no `noalias`, which would make its function an allocator.
fn of_result(attributes: &Attributes, ty: &Type, rng: &mut Rng) -> Attributes {
    let other = other_conditions(attributes, ty, rng);
    if attributes.has("noalias") { other } else { other.without("noalias") }
}

fn other_effects(attributes: &Attributes, rng: &mut Rng) -> Attributes {
    match pick(rng, &["nounwind", "willreturn", "nofree", "nosync", "memory", "memory", "memory"]) {
        "memory" => {
            let place = pick(rng, &[None, None, Some("argmem"), Some("inaccessiblemem")]).map(Into::into);
            let access = pick(rng, &["none", "read", "read", "write", "readwrite"]).into();
            attributes.with("memory", AttributeArg::Words(vec![(place, access)]))
        }
        name => toggled(attributes, name, AttributeArg::None),
    }
}
