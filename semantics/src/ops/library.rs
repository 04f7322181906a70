//! Functions of the C library that touch no memory, or none but `errno`.

use tv_parser::ir::{Call, FloatType, Type};
use tv_term::Term;

use super::float::{self, Format};
use super::intrinsic::{self, Site};
use super::{bits, derived};
use crate::step::{Result, Step};
use crate::value::Value;

/// The result of calling the library function `name`, or `None` if it is unknown, has another prototype, or may set
/// `errno` although `no_errno` does not rule that out.
pub fn math_call<'t>(
    cx: &mut dyn Step<'t>,
    name: &str,
    call: &Call,
    args: &[Value],
    no_errno: bool,
) -> Option<Result<Value>> {
    if call.ty.varargs {
        return None;
    }
    let site = Site { name, call, flags: call.flags, args: args.get(..call.args.len())? };
    match call.args.first()?.ty {
        Type::Int(width) => integer(cx, &site, width).map(Ok),
        Type::Float(ty) => floating(cx, &site, ty, no_errno),
        _ => None,
    }
}

fn integer(cx: &mut dyn Step<'_>, site: &Site, width: u32) -> Option<Value> {
    let t = cx.terms();
    let (&Type::Int(result_width), [arg]) = (site.result_type(), site.args) else { return None };
    let x = arg[0].bits;
    let bits = match (site.name, width, result_width) {
        ("abs", 32, 32) | ("labs", 32, 32) | ("labs" | "llabs" | "imaxabs", 64, 64) => {
            return Some(Value::from_elem(bits::absolute(cx, arg[0], Term::TRUE), 1));
        }
        ("ffs" | "ffsl", 32, 32) | ("ffsl" | "ffsll", 64, 32) => {
            t.ite(t.is_zero(x), t.zero(32), t.trunc(t.add(t.cttz(x), t.one(width)), 32))
        }
        ("fls" | "flsl", 32, 32) | ("flsl" | "flsll", 64, 32) => {
            t.trunc(t.sub(t.int(width, width.into()), t.ctlz(x)), 32)
        }
        ("isdigit", 32, 32) => t.zext(t.ult(t.sub(x, t.int(32, b'0'.into())), t.int(32, 10)), 32),
        ("isascii", 32, 32) => t.zext(t.ult(x, t.int(32, 128)), 32),
        ("toascii", 32, 32) => t.and(x, t.int(32, 127)),
        _ => return None,
    };
    Some(Value::from_elem(derived(t, bits, arg), 1))
}

fn floating(cx: &mut dyn Step<'_>, site: &Site, ty: FloatType, no_errno: bool) -> Option<Result<Value>> {
    let stem = match ty {
        FloatType::Float => site.name.strip_suffix('f')?,
        FloatType::Double => site.name,
        FloatType::X86Fp80 | FloatType::Fp128 | FloatType::PpcFp128 => site.name.strip_suffix('l')?,
        FloatType::Half | FloatType::BFloat => return None,
    };
    let name = match stem {
        "fabs" | "copysign" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint" => stem,
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "fminimum_num" => "minimumnum",
        "fmaximum_num" => "maximumnum",
        _ if !no_errno => return None,
        "sqrt" | "fma" | "ldexp" | "pow" | "atan2" | "lround" | "llround" | "lrint" | "llrint" | "fmod" => stem,
        _ if float::is_elementary(stem) => stem,
        _ => return None,
    };
    let (signature, meaning) = if name == "fmod" { float::REMAINDER } else { intrinsic::lookup(name)? };
    let site = Site { name, ..*site };
    if !site.has_signature(signature) {
        return None;
    }
    if matches!(stem, "fmin" | "fmax") {
        // C does not order the two zeros, and LLVM goes further: it takes these calls to have `nsz`.
        let format = Format::new(cx.terms(), ty);
        let has_zero = cx.terms().any(site.args.iter().map(|x| format.is_zero(x[0].bits)));
        cx.approximate(has_zero, "the sign of a zero from `fmin` or `fmax`");
    }
    Some(meaning(cx, &site))
}
