//! The operations that only compute a value: instructions, constant expressions and intrinsics alike.
//!
//! An [`Operation`] is made once from the text and its types, and then applied to values.

mod address;
pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod intrinsics;
mod lanewise;
mod x86;

use num_bigint::BigInt;
use tv_parser::DataLayout;
use tv_parser::ir::{self, BinaryOp, CastOp, Flags, IntPredicate, Op, Operand, Type};

use self::address::Gep;
use self::float::FloatOp;
use self::integer::{IntOp, Sign};
pub(crate) use self::lanewise::{LaneOp, Lanewise};
use crate::choices::Choices;
use crate::memory::Memory;
use crate::outcome::{Step, Stop};
use crate::shape::Shape;
use crate::value::{Scalar, Tag, Value};

/// Where operations get their choices, and say what they could not do exactly.
#[derive(Default)]
pub(crate) struct Env {
    pub choices: Choices,
    pub inexact: Option<&'static str>,
    pub rough_undef: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Operation {
    Lanewise(Lanewise),
    /// An operation on the addresses of pointers.
    Address(Lanewise, AddressUse),
    /// A struct of two results.
    Both(Box<[Lanewise; 2]>),
    /// Folds the last operand, starting from the one before it if there is one.
    Reduce(Lanewise),
    Gep(Gep),
    X86(x86::X86),
    /// Takes only so many of the operands.
    Leading(usize, Lanewise),
    Select,
    Identity,
    Constant(Value),
    /// One of the answers that a compiler may give.
    Decided(Value),
    Reinterpret(Box<[Shape; 2]>),
    /// With the value that is undef in every bit.
    Freeze(Value),
    ExtractElement,
    InsertElement,
    /// Picks from the elements of all vector operands in a row; `None` gives poison.
    Shuffle(Vec<Option<usize>>),
    Splice {
        from_end: bool,
    },
    Compress,
    ActiveLanes(u32),
    ExtractValue(Vec<u32>),
    InsertValue(Vec<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AddressUse {
    Compare {
        is_equality: bool,
    },
    /// `ptrtoint` and `ptrtoaddr`.
    Expose,
    /// `inttoptr`.
    Invent,
    /// The result has the first operand's provenance.
    Keep,
    /// The same, with an address that is computed from the operand's.
    Mask,
}

impl Operation {
    /// The operands are those of [`Op::operands`]. `None` if `op` does more than compute.
    pub fn of(op: &Op, layout: &DataLayout) -> Step<Option<Operation>> {
        let Some(result) = op.result_type() else { return Ok(None) };
        let lanewise = |lane_op| {
            let inputs: Vec<&Type> = op.operands().iter().map(|operand| &operand.ty).collect();
            Lanewise::new(lane_op, op.flags(), &inputs, &result, layout)
        };
        let int = |op| Operation::Lanewise(lanewise(LaneOp::Int(op)));
        let float = |op| Operation::Lanewise(lanewise(LaneOp::Float(op)));
        let address = |op, usage| Operation::Address(lanewise(LaneOp::Int(op)), usage);
        let to_int = |sign| float(FloatOp::ToInt(sign, rustc_apfloat::Round::TowardZero, false));
        Ok(Some(match op {
            Op::Binary { op, .. } if op.is_float() => float(FloatOp::Binary(*op)),
            Op::Binary { op, .. } => int(IntOp::Binary(*op)),
            Op::FNeg { .. } => float(FloatOp::Negate),
            Op::ICmp { predicate, lhs, .. } if matches!(lhs.ty.scalar(), Type::Ptr(_)) => {
                let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                address(IntOp::Compare(*predicate), AddressUse::Compare { is_equality })
            }
            Op::ICmp { predicate, .. } => int(IntOp::Compare(*predicate)),
            Op::FCmp { predicate, .. } => float(FloatOp::Compare(*predicate)),
            Op::Cast { op, value, to, .. } => match (op, to.scalar()) {
                (CastOp::Trunc | CastOp::ZExt, _) => int(IntOp::Resize),
                (CastOp::SExt, _) => int(IntOp::SignExtend),
                (CastOp::FpTrunc | CastOp::FpExt, Type::Float(format)) => float(FloatOp::Convert(*format)),
                (CastOp::FpToUi, _) => to_int(Sign::Unsigned),
                (CastOp::FpToSi, _) => to_int(Sign::Signed),
                (CastOp::UiToFp, _) => float(FloatOp::FromInt(Sign::Unsigned)),
                (CastOp::SiToFp, _) => float(FloatOp::FromInt(Sign::Signed)),
                (CastOp::PtrToInt | CastOp::PtrToAddr, _) => address(IntOp::Resize, AddressUse::Expose),
                (CastOp::IntToPtr, _) => address(IntOp::Resize, AddressUse::Invent),
                (CastOp::AddrSpaceCast, _) => address(IntOp::Resize, AddressUse::Keep),
                (CastOp::BitCast, _) if value.ty == *value.ty.scalar() && to == to.scalar() => Operation::Identity,
                (CastOp::BitCast, _) => {
                    Operation::Reinterpret(Box::new([Shape::of(&value.ty, layout)?, Shape::of(to, layout)?]))
                }
                _ => return Ok(None),
            },
            Op::Select { .. } => Operation::Select,
            Op::Freeze(value) => Operation::Freeze(Shape::of(&value.ty, layout)?.undef()),
            Op::ExtractElement { .. } => Operation::ExtractElement,
            Op::InsertElement { .. } => Operation::InsertElement,
            Op::ShuffleVector { mask, .. } => Operation::Shuffle(shuffle_mask(mask, layout)?),
            Op::ExtractValue { indices, .. } => Operation::ExtractValue(indices.clone()),
            Op::InsertValue { indices, .. } => Operation::InsertValue(indices.clone()),
            Op::GetElementPtr { flags, source, base, indices, .. } => {
                Operation::Gep(Gep::new(*flags, source, base, indices, layout))
            }
            _ => return Ok(None),
        }))
    }

    /// What `atomicrmw NAME` makes of the old value and its operand. `None` for `xchg`.
    pub fn of_update(name: &str, ty: &Type, layout: &DataLayout) -> Step<Option<Lanewise>> {
        let op = match name {
            "xchg" => return Ok(None),
            "nand" => Some(LaneOp::Int(IntOp::Nand)),
            "uinc_wrap" => Some(LaneOp::Int(IntOp::IncrementWrap)),
            "udec_wrap" => Some(LaneOp::Int(IntOp::DecrementWrap)),
            "usub_cond" => Some(LaneOp::Int(IntOp::SubtractIfAble)),
            "usub_sat" => Some(LaneOp::Int(IntOp::Saturating(BinaryOp::Sub, Sign::Unsigned))),
            "min" => Some(LaneOp::Int(IntOp::Min(Sign::Signed))),
            "max" => Some(LaneOp::Int(IntOp::Max(Sign::Signed))),
            _ => intrinsics::combiner(name),
        };
        let op = op.ok_or_else(|| Stop::unsupported(format!("`atomicrmw {name}`")))?;
        Ok(Some(Lanewise::new(op, Flags::NONE, &[ty, ty], ty, layout)))
    }

    #[inline]
    pub fn apply(&self, args: &[&Value], memory: &mut Memory, env: &mut Env) -> Step<Value> {
        Ok(match self {
            Operation::Lanewise(op) => op.apply(args, env)?,
            Operation::Gep(gep) => gep.apply(args, memory, env),
            Operation::Select => select(args[0], args[1], args[2], env),
            Operation::Address(op, AddressUse::Compare { is_equality }) => {
                for (a, b) in args[0].members().iter().zip(args[1].members()) {
                    memory.compare(a.scalar(), b.scalar(), *is_equality);
                }
                op.apply(args, env)?
            }
            _ => self.apply_rare(args, memory, env)?,
        })
    }

    fn apply_rare(&self, args: &[&Value], memory: &mut Memory, env: &mut Env) -> Step<Value> {
        Ok(match self {
            Operation::Lanewise(_) | Operation::Gep(_) | Operation::Select => self.apply(args, memory, env)?,
            Operation::Address(op, usage) => {
                let result = op.apply(args, env)?;
                let retag = |value: &Value, tag| match value {
                    Value::Narrow(scalar) if scalar.is_defined() => Scalar { tag, ..*scalar }.into(),
                    other => other.clone(),
                };
                if *usage == AddressUse::Mask {
                    args[0].each_scalar(&mut |pointer| memory.use_address(pointer.provenance()));
                }
                match (usage, &result) {
                    (AddressUse::Expose, _) => {
                        args[0].each_scalar(&mut |pointer| memory.expose(pointer.provenance()));
                        result
                    }
                    (AddressUse::Compare { .. }, _) => self.apply(args, memory, env)?,
                    (AddressUse::Invent, _) => {
                        result.map(&mut |one| retag(one, if one.scalar().bits == 0 { Tag::NONE } else { Tag::WILD }))
                    }
                    (AddressUse::Keep | AddressUse::Mask, Value::Many(lanes)) => lanes
                        .iter()
                        .zip(args[0].members())
                        .map(|(new, old)| retag(new, old.scalar().provenance()))
                        .collect(),
                    (AddressUse::Keep | AddressUse::Mask, _) => retag(&result, args[0].scalar().provenance()),
                }
            }
            Operation::Both(ops) => ops.iter().map(|op| op.apply(args, env)).collect::<Step<_>>()?,
            Operation::Reduce(op) => {
                let mut all = args.iter().flat_map(|arg| arg.members());
                let first = all.next().cloned().unwrap_or(Value::ZERO);
                all.try_fold(first, |sum, next| op.apply(&[&sum, next], env))?
            }
            Operation::X86(op) => op.apply(args, env),
            Operation::Leading(count, op) => op.apply(&args[..*count], env)?,
            Operation::Identity => args[0].clone(),
            Operation::Constant(value) => value.clone(),
            Operation::Decided(value) => {
                memory.rests_on_build = true;
                value.clone()
            }
            Operation::Reinterpret(shapes) => shapes[0].reinterpret(args[0], &shapes[1]),
            Operation::Freeze(undef) => freeze(args[0], undef, env),
            Operation::ExtractElement => {
                at_index(args[1], args[0], env, |index| args[0].lane(index).clone()).unwrap_or(Value::POISON)
            }
            Operation::InsertElement => {
                at_index(args[2], args[0], env, |index| replaced(args[0], &[index as u32], args[1]))
                    .unwrap_or_else(|| poisoned(args[0]))
            }
            Operation::Shuffle(mask) => {
                let all: Vec<&Value> = args.iter().take(2).flat_map(|arg| arg.members()).collect();
                mask.iter().map(|at| at.and_then(|at| all.get(at)).map_or(Value::POISON, |&one| one.clone())).collect()
            }
            Operation::Splice { from_end } => {
                let len = args[0].members().len();
                match args[2].as_u64().map(|offset| offset as usize).filter(|&offset| offset <= len) {
                    Some(offset) => (args[0].members().iter().chain(args[1].members()))
                        .skip(if *from_end { len - offset } else { offset })
                        .take(len)
                        .cloned()
                        .collect(),
                    None => poisoned(args[0]),
                }
            }
            Operation::Compress if !args[1].is_defined() => poisoned(args[0]),
            Operation::Compress => {
                let lanes = args[0].members().iter().zip(args[1].members());
                let kept: Vec<_> = lanes.filter(|(_, on)| on.scalar().bits == 1).map(|(lane, _)| lane).collect();
                kept.iter().copied().chain(&args[2].members()[kept.len()..]).cloned().collect()
            }
            Operation::ActiveLanes(len) => {
                let lane = |index| match (args[0].as_u64(), args[1].as_u64()) {
                    (Some(base), Some(count)) => Value::int((base.saturating_add(index) < count).into()),
                    _ => Value::POISON,
                };
                (0..u64::from(*len)).map(lane).collect()
            }
            Operation::ExtractValue(path) => path.iter().fold(args[0], |value, &at| value.lane(at as usize)).clone(),
            Operation::InsertValue(path) => replaced(args[0], path, args[1]),
        })
    }
}

fn shuffle_mask(mask: &Operand, layout: &DataLayout) -> Step<Vec<Option<usize>>> {
    let len = Shape::of(&mask.ty, layout)?.zero().members().len();
    Ok(match &mask.value {
        ir::Value::Aggregate(elements) => elements.iter().map(|one| one.as_u64().map(|at| at as usize)).collect(),
        _ => vec![mask.as_uniform_u64().map(|at| at as usize); len],
    })
}

pub(crate) fn poisoned(value: &Value) -> Value {
    value.map(&mut |_| Value::POISON)
}

#[inline]
fn select(condition: &Value, then: &Value, otherwise: &Value, env: &mut Env) -> Value {
    match condition {
        Value::Many(lanes) => {
            (0..lanes.len()).map(|at| select(&lanes[at], then.lane(at), otherwise.lane(at), env)).collect()
        }
        _ if condition.is_poison() => then.map(&mut |_| condition.clone()),
        _ if !condition.is_defined() => either(then, otherwise, env),
        _ if condition.scalar().bits == 1 => then.clone(),
        _ => otherwise.clone(),
    }
}

/// The set that holds both values.
fn either(a: &Value, b: &Value, env: &mut Env) -> Value {
    if let Value::Many(members) = a {
        env.rough_undef |= a != b;
        return members.iter().zip(b.members()).map(|(a, b)| either(a, b, env)).collect();
    }
    let same_provenance = a.scalar().provenance() == b.scalar().provenance();
    if a.is_poison() || same_provenance && b.refines(a) {
        return a.clone();
    }
    if b.is_poison() || same_provenance && a.refines(b) {
        return b.clone();
    }
    let ((a_bits, a_undef), (b_bits, b_undef)) = (a.masks(), b.masks());
    let differing = &a_bits ^ b_bits;
    env.rough_undef |= a_undef != b_undef || differing.magnitude().count_ones() != 1;
    env.rough_undef |= !same_provenance;
    Value::from_masks(a_bits, a_undef | b_undef | differing)
}

/// What `pick` gives for the index, or for all that it may be. `None` if it is or may be beyond the vector.
fn at_index(index: &Value, vector: &Value, env: &mut Env, pick: impl Fn(usize) -> Value) -> Option<Value> {
    let Scalar { bits, undef, poison, .. } = index.scalar();
    if poison || bits | undef >= vector.members().len() as u64 {
        return None;
    }
    let indices = (bits..=bits | undef).filter(|at| at & !undef == bits);
    indices.map(|at| pick(at as usize)).reduce(|a, b| either(&a, &b, env))
}

fn replaced(whole: &Value, path: &[u32], part: &Value) -> Value {
    let Some((&first, rest)) = path.split_first() else { return part.clone() };
    let member = |(at, old): (u32, &Value)| if at == first { replaced(old, rest, part) } else { old.clone() };
    (0..).zip(whole.members()).map(member).collect()
}

fn freeze(value: &Value, all_undef: &Value, env: &mut Env) -> Value {
    if value.is_defined() {
        return value.clone();
    }
    if let Value::Many(members) = value {
        return members.iter().zip(all_undef.members()).map(|(one, undef)| freeze(one, undef, env)).collect();
    }
    let (mut bits, undef) = if value.is_poison() { all_undef.masks() } else { value.masks() };
    for bit in (0..undef.bits()).rev().filter(|&bit| undef.bit(bit)) {
        bits.set_bit(bit, env.choices.flip());
    }
    Value::from_masks(bits, BigInt::ZERO)
}
