//! `<math.h>`, in all of its precisions. It never sets `errno`.

use tv_parser::ir::{Flags, Type};

use super::{Builtin, Call};
use crate::machine::{Invocation, Machine};
use crate::ops::float::FloatOp;
use crate::ops::{LaneOp, Lanewise, intrinsics};
use crate::outcome::Step;
use crate::value::Value;

/// Those with a second result.
pub(super) fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "frexp" | "frexpf" | "frexpl" => ("fp", |c| split(c, FloatOp::Mantissa, FloatOp::Exponent, &Type::Int(32))),
        "modf" | "modff" | "modfl" => ("fp", |c| {
            split(c, FloatOp::Fraction, FloatOp::Integral(rustc_apfloat::Round::TowardZero), c.invocation.types[0])
        }),
        _ => return None,
    })
}

fn split(c: &mut Call, returned: FloatOp, stored: FloatOp, stored_type: &Type) -> Step<Value> {
    let (number, ty) = (c.arg(0), c.invocation.types[0]);
    let mut part = |op, result| {
        Lanewise::new(LaneOp::Float(op), Flags::NONE, &[ty], result, &c.machine.program.layout)
            .apply(&[&number], &mut c.machine.env)
    };
    let (first, second) = (part(returned, ty)?, part(stored, stored_type)?);
    c.store(&c.arg(1), stored_type, &second).and(Ok(first))
}

/// `None` if the call is not one of a function that only computes.
pub(super) fn compute(machine: &mut Machine, call: &Invocation) -> Option<Step<Value>> {
    let name = call.name;
    let (op, arity) = intrinsics::math_function(name)?;
    let (first, others) = call.types.split_first().filter(|_| call.types.len() == arity)?;
    let (scales, rounds) =
        (name.starts_with("ldexp") || name.starts_with("scalbn"), name.starts_with("ll") || name.starts_with("lr"));
    let fits = |ty: &Type, is_integer| if is_integer { matches!(ty, Type::Int(_)) } else { ty == *first };
    let is_prototype =
        matches!(first, Type::Float(_)) && others.iter().all(|ty| fits(ty, scales)) && fits(call.result, rounds);
    let op = Lanewise::new(LaneOp::Float(op), Flags::NONE, call.types, call.result, &machine.program.layout);
    is_prototype.then(|| op.apply(&call.args.iter().collect::<Vec<_>>(), &mut machine.env))
}
