//! The intrinsics that only compute a value, by name.

use std::cmp::Ordering::{Greater, Less};

use rustc_apfloat::Round;
use tv_parser::DataLayout;
use tv_parser::ir::{self, BinaryOp, Call, Metadata, Type};

use super::float::{FloatOp, NanRule};
use super::integer::{IntOp, Sign};
use super::x86::X86;
use super::{AddressUse, LaneOp, Lanewise, Operation};
use crate::value::{Value, mask, signed};

/// The name without `llvm.` and the types that end it. `None` if it is no intrinsic's.
pub(crate) fn base_name(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.")?;
    let is_type = |part: &str| {
        let letters = part.split(|c: char| c.is_ascii_digit()).next().unwrap_or(part);
        letters != part && ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a"].contains(&letters)
    };
    let end = name.match_indices('.').find(|(dot, _)| is_type(&name[dot + 1..]));
    Some(end.map_or(name, |(dot, _)| &name[..dot]))
}

/// The operands are the call's arguments. The parser has checked the signatures of those that are taken on trust here.
pub(crate) fn operation(name: &str, call: &Call, layout: &DataLayout) -> Option<Operation> {
    let inputs: Vec<&Type> = call.args.iter().map(|arg| &arg.ty).collect();
    let result = &call.ty.ret;
    let giving = |op, output: &Type| Lanewise::new(op, call.flags, &inputs, output, layout);
    let both = |first, second| {
        Some(Operation::Both(Box::new([giving(first, result.member(0)?), giving(second, result.member(1)?)])))
    };
    let len = |ty: &Type| if let Type::Vector(vector) = ty { Some(vector.len as usize) } else { None };
    let immediate = |index: usize| call.args.get(index)?.as_u64();
    let width = layout.bit_size(result.scalar()) as u32;
    let is_like_result = |count: usize| inputs.len() == 3 && inputs[..count].iter().all(|ty| *ty == result);

    if let Some((op, arity)) = lane_op(name) {
        return (arity == inputs.len()).then(|| Operation::Lanewise(giving(op, result)));
    }
    if let Some(name) = name.strip_prefix("x86.") {
        return X86::named(name, &inputs, result, layout).map(Operation::X86);
    }
    if let Some(name) = name.strip_prefix("experimental.constrained.") {
        return constrained(name, call, layout);
    }
    if let Some(combining) = name.strip_prefix("vector.reduce.") {
        let op = Lanewise::new(combiner(combining)?, call.flags, &[result, result], result, layout);
        return Some(Operation::Reduce(op));
    }
    if let Some((sign, op)) = name.strip_suffix(".with.overflow").and_then(signedness) {
        let op = BinaryOp::from_keyword(op).filter(|_| inputs.len() == 2)?;
        return both(LaneOp::Int(IntOp::Binary(op)), LaneOp::Int(IntOp::Overflows(op, sign)));
    }
    Some(match name {
        "frexp" => both(LaneOp::Float(FloatOp::Mantissa), LaneOp::Float(FloatOp::Exponent))?,
        "modf" => both(LaneOp::Float(FloatOp::Fraction), lane_op("trunc")?.0)?,
        "sincos" => both(lane_op("sin")?.0, lane_op("cos")?.0)?,
        "ptrmask" => Operation::Address(giving(LaneOp::Int(IntOp::Binary(BinaryOp::And)), result), AddressUse::Mask),
        "expect"
        | "expect.with.probability"
        | "ssa.copy"
        | "arithmetic.fence"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "threadlocal.address" => Operation::Identity,
        "annotation" | "ptr.annotation" if inputs.first() == Some(&result) => Operation::Identity,
        "is.constant" => Operation::Decided(Value::ZERO),
        "donothing" | "prefetch" | "var.annotation" | "fake.use" | "syncregion.start" => {
            Operation::Constant(Value::ZERO)
        }
        // A run is that of a single lane.
        "amdgcn.readfirstlane" if inputs == [result] => Operation::Identity,
        "amdgcn.ballot" if inputs.len() == 1 => Operation::Lanewise(giving(LaneOp::Int(IntOp::Resize), result)),
        "vscale" => Operation::Constant(Value::int(1)),
        // The size may always be reported as unknown.
        "objectsize" => Operation::Decided(Value::int(if immediate(1)? == 1 { 0 } else { mask(width) })),
        "stepvector" => Operation::Constant((0..len(result)? as u64).map(|at| Value::int(at & mask(width))).collect()),
        "get.active.lane.mask" if inputs.len() == 2 => Operation::ActiveLanes(len(result)? as u32),
        "vector.reverse" => Operation::Shuffle((0..len(result)?).rev().map(Some).collect()),
        "vector.extract" => {
            let (start, whole) = (immediate(1)? as usize, len(inputs[0])?);
            Operation::Shuffle((0..len(result)?).map(|at| at.checked_add(start).filter(|&at| at < whole)).collect())
        }
        "vector.insert" => {
            let (start, whole, part) = (immediate(2)? as usize, len(result)?, len(inputs[1])?);
            let from = |at: usize| at.checked_sub(start).filter(|&at| at < part).map_or(at, |at| whole + at);
            Operation::Shuffle((0..whole).map(|at| Some(from(at))).collect())
        }
        "vector.interleave2" if inputs.len() == 2 => {
            let half = len(inputs[0])?;
            Operation::Shuffle((0..len(result)?).map(|at| Some(at / 2 + at % 2 * half)).collect())
        }
        "vector.splice" if is_like_result(2) => {
            let (offset, whole) = (signed(immediate(2)?, 32), len(result)?);
            let start = usize::try_from(if offset < 0 { whole as i64 + offset } else { offset }).ok()?;
            Operation::Shuffle((start..start + whole).map(Some).collect())
        }
        "vector.splice.left" if is_like_result(2) => Operation::Splice { from_end: false },
        "vector.splice.right" if is_like_result(2) => Operation::Splice { from_end: true },
        "experimental.vector.compress" | "vector.compress" if is_like_result(1) && inputs[2] == result => {
            Operation::Compress
        }
        _ => return None,
    })
}

/// Nothing changes the rounding mode in a run, so a dynamic one is to nearest. Exceptions are not recorded.
fn constrained(name: &str, call: &Call, layout: &DataLayout) -> Option<Operation> {
    let is_directed = |arg: &ir::Operand| {
        let ir::Value::Metadata(node) = &arg.value else { return false };
        matches!(&**node, Metadata::String(mode) if mode.starts_with("round.") && !["round.dynamic", "round.tonearest"].contains(&&**mode))
    };
    let inputs: Vec<&Type> = call.args.iter().map(|arg| &arg.ty).take_while(|ty| **ty != Type::Metadata).collect();
    let (op, arity) = match (name, BinaryOp::from_keyword(name), call.ty.ret.scalar()) {
        (_, Some(op), _) => (FloatOp::Binary(op), 2),
        ("fpext" | "fptrunc", _, Type::Float(format)) => (FloatOp::Convert(*format), 1),
        ("sitofp" | "uitofp", ..) => (FloatOp::FromInt(signedness(name)?.0), 1),
        ("fptosi" | "fptoui", ..) => (FloatOp::ToInt(signedness(&name[4..])?.0, Round::TowardZero, false), 1),
        _ => float_op(name)?,
    };
    let op = Lanewise::new(LaneOp::Float(op), call.flags, &inputs, &call.ty.ret, layout);
    (inputs.len() == arity && !call.args.iter().any(is_directed)).then_some(Operation::Leading(arity, op))
}

/// The operation that a reduction or an `atomicrmw` of this name combines two values with.
pub(crate) fn combiner(name: &str) -> Option<LaneOp> {
    let named = |name| lane_op(name).filter(|(_, arity)| *arity == 2).map(|(op, _)| op);
    match (name, BinaryOp::from_keyword(name)) {
        (_, Some(op)) if op.is_float() => Some(LaneOp::Float(FloatOp::Binary(op))),
        (_, Some(op)) => Some(LaneOp::Int(IntOp::Binary(op))),
        ("fmin", _) => named("minnum"),
        ("fmax", _) => named("maxnum"),
        _ => named(name.strip_prefix('f').unwrap_or(name)),
    }
}

fn signedness(name: &str) -> Option<(Sign, &str)> {
    let signed = name.strip_prefix('s').map(|rest| (Sign::Signed, rest));
    signed.or_else(|| name.strip_prefix('u').map(|rest| (Sign::Unsigned, rest)))
}

/// With its number of operands.
pub(crate) fn lane_op(name: &str) -> Option<(LaneOp, usize)> {
    let int = integer_op(name).map(|(op, arity)| (LaneOp::Int(op), arity));
    int.or_else(|| float_op(name).map(|(op, arity)| (LaneOp::Float(op), arity)))
}

fn integer_op(name: &str) -> Option<(IntOp, usize)> {
    Some(match name {
        "abs" => (IntOp::Abs, 2),
        "ctpop" => (IntOp::CountOnes, 1),
        "ctlz" => (IntOp::LeadingZeros, 2),
        "cttz" => (IntOp::TrailingZeros, 2),
        "bswap" => (IntOp::Reverse(8), 1),
        "bitreverse" => (IntOp::Reverse(1), 1),
        "fshl" => (IntOp::FunnelLeft, 3),
        "fshr" => (IntOp::FunnelRight, 3),
        "clmul" => (IntOp::CarrylessMul, 2),
        _ => match signedness(name)? {
            (sign, "min") => (IntOp::Min(sign), 2),
            (sign, "max") => (IntOp::Max(sign), 2),
            (sign, "cmp") => (IntOp::ThreeWay(sign), 2),
            (sign, op @ ("add.sat" | "sub.sat" | "shl.sat")) => {
                (IntOp::Saturating(BinaryOp::from_keyword(&op[..3])?, sign), 2)
            }
            (sign, op @ ("mul.fix" | "mul.fix.sat")) => (IntOp::Fixed(BinaryOp::Mul, sign, op.ends_with("sat")), 3),
            (sign, op @ ("div.fix" | "div.fix.sat")) => (IntOp::Fixed(BinaryOp::SDiv, sign, op.ends_with("sat")), 3),
            _ => return None,
        },
    })
}

/// As [`float_op`], also with the suffix of another precision.
pub(crate) fn math_function(name: &str) -> Option<(FloatOp, usize)> {
    float_op(name).or_else(|| float_op(name.strip_suffix(['f', 'l'])?))
}

/// Also the functions of `<math.h>` that have no intrinsic.
fn float_op(name: &str) -> Option<(FloatOp, usize)> {
    let unary = |function| (FloatOp::Host(function), 1);
    Some(match name {
        "fabs" => (FloatOp::Abs, 1),
        "copysign" => (FloatOp::CopySign, 2),
        "canonicalize" => (FloatOp::Canonicalize, 1),
        "floor" => (FloatOp::Integral(Round::TowardNegative), 1),
        "ceil" => (FloatOp::Integral(Round::TowardPositive), 1),
        "trunc" => (FloatOp::Integral(Round::TowardZero), 1),
        "round" => (FloatOp::Integral(Round::NearestTiesToAway), 1),
        "rint" | "nearbyint" | "roundeven" => (FloatOp::Integral(Round::NearestTiesToEven), 1),
        "lround" | "llround" => (FloatOp::ToInt(Sign::Signed, Round::NearestTiesToAway, true), 1),
        "lrint" | "llrint" => (FloatOp::ToInt(Sign::Signed, Round::NearestTiesToEven, true), 1),
        "fptosi.sat" => (FloatOp::ToInt(Sign::Signed, Round::TowardZero, true), 1),
        "fptoui.sat" => (FloatOp::ToInt(Sign::Unsigned, Round::TowardZero, true), 1),
        "fma" => (FloatOp::Fma, 3),
        "fmuladd" => (FloatOp::MulAdd, 3),
        "fmod" => (FloatOp::Binary(BinaryOp::FRem), 2),
        "minnum" | "fmin" => (FloatOp::Extreme(Less, NanRule::IgnoreQuiet), 2),
        "maxnum" | "fmax" => (FloatOp::Extreme(Greater, NanRule::IgnoreQuiet), 2),
        "minimum" => (FloatOp::Extreme(Less, NanRule::Propagate), 2),
        "maximum" => (FloatOp::Extreme(Greater, NanRule::Propagate), 2),
        "minimumnum" => (FloatOp::Extreme(Less, NanRule::Ignore), 2),
        "maximumnum" => (FloatOp::Extreme(Greater, NanRule::Ignore), 2),
        "ldexp" | "scalbn" => (FloatOp::Scale, 2),
        "powi" => (FloatOp::PowerOfInt, 2),
        "is.fpclass" => (FloatOp::IsClass, 2),
        "pow" => (FloatOp::Host(f64::powf), 2),
        "atan2" => (FloatOp::Host(f64::atan2), 2),
        "hypot" => (FloatOp::Host(f64::hypot), 2),
        "sqrt" => unary(|x, _| x.sqrt()),
        "cbrt" => unary(|x, _| x.cbrt()),
        "sin" => unary(|x, _| x.sin()),
        "cos" => unary(|x, _| x.cos()),
        "tan" => unary(|x, _| x.tan()),
        "asin" => unary(|x, _| x.asin()),
        "acos" => unary(|x, _| x.acos()),
        "atan" => unary(|x, _| x.atan()),
        "sinh" => unary(|x, _| x.sinh()),
        "cosh" => unary(|x, _| x.cosh()),
        "tanh" => unary(|x, _| x.tanh()),
        "asinh" => unary(|x, _| x.asinh()),
        "acosh" => unary(|x, _| x.acosh()),
        "atanh" => unary(|x, _| x.atanh()),
        "exp" => unary(|x, _| x.exp()),
        "exp2" => unary(|x, _| x.exp2()),
        "exp10" => unary(|x, _| 10f64.powf(x)),
        "expm1" => unary(|x, _| x.exp_m1()),
        "log" => unary(|x, _| x.ln()),
        "log2" => unary(|x, _| x.log2()),
        "log10" => unary(|x, _| x.log10()),
        "log1p" => unary(|x, _| x.ln_1p()),
        _ => return None,
    })
}
