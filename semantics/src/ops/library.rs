//! Functions of the C library that touch no memory, or none but `errno`.

use tv_parser::ir::{Call, FloatType, Type};
use tv_term::{FloatOp, Rounding, Term, Terms};

use super::float::{self, Format};
use super::intrinsic::{self, Meaning, Site};
use super::{bits, derived};
use crate::step::{Choice, Result, Step};
use crate::value::Value;

/// The value that the library function `name` returns, or `None` if it is unknown or has another prototype.
pub fn math_call<'t>(cx: &mut dyn Step<'t>, name: &str, call: &Call, args: &[Value]) -> Option<Result<Value>> {
    let (stem, meaning) = find(name, call)?;
    if let ("minnum" | "maxnum", &Type::Float(ty)) = (stem, &call.ty.ret) {
        // C does not order the two zeros, and LLVM goes further: it takes these calls to have `nsz`.
        let format = Format::new(cx.terms(), ty);
        let has_zero = cx.terms().any(args.iter().map(|x| format.is_zero(x[0].bits)));
        cx.approximate(has_zero, "the sign of a zero from `fmin` or `fmax`");
    }
    Some(meaning(cx, &Site { name: stem, call, flags: call.flags, args }))
}

/// Whether [`math_call`] gives this call a value.
pub fn is_math_call(name: &str, call: &Call) -> bool {
    find(name, call).is_some()
}

/// Where a call must set `errno` for a domain error or a pole, where it must for an overflow, and where it may for an
/// underflow or an integer that does not fit. `values` are its arguments and result. `None` if the function never does.
pub fn math_errors(t: &Terms, name: &str, call: &Call, values: &[Term]) -> Option<[Term; 3]> {
    let (Some((stem, _)), &Type::Float(ty)) = (find(name, call), &call.args[0].ty) else { return None };
    let (f, x, result) = (Format::new(t, ty), values[0], values[values.len() - 1]);
    let floats = || call.args.iter().zip(values).filter(|(arg, _)| arg.ty == call.args[0].ty).map(|(_, &value)| value);
    let of_numbers = t.not(t.any(floats().map(|x| f.is_nan(x))));
    let is_negative = t.and(f.sign(x), t.not(f.is_zero(x)));
    let domain = match stem {
        "sqrt" => is_negative,
        "log" | "log2" | "log10" => t.or(f.sign(x), f.is_zero(x)),
        "sin" | "cos" | "tan" => f.is_infinite(x),
        "fmod" => t.or(f.is_infinite(x), f.is_zero(values[1])),
        "asin" | "acos" | "acosh" | "atanh" | "log1p" | "pow" | "fma" => f.is_nan(result),
        "exp" | "exp2" | "exp10" | "expm1" | "sinh" | "cosh" | "ldexp" | "atan2" | "erf" => Term::FALSE,
        "atan" | "asinh" | "tanh" => Term::FALSE,
        "lround" | "llround" | "lrint" | "llrint" => {
            let limit = f.power_of_two(t.width(result) - 1);
            let rounded =
                f.ieee().map_or(x, |ieee| t.float(FloatOp::RoundToIntegral, ieee, Rounding::NearestAway, &[x]));
            let is_large = t.and(t.uge(f.magnitude(rounded), f.magnitude(limit)), t.ne(rounded, f.negated(limit)));
            return Some([Term::FALSE, Term::FALSE, is_large]);
        }
        _ => return None,
    };
    let may_leave_range = t.bool(!matches!(stem, "sqrt" | "log" | "log2" | "log10" | "sin" | "cos" | "tan" | "fmod"));
    let of_finite = t.all([may_leave_range, of_numbers, t.not(t.any(floats().map(|x| f.is_infinite(x))))]);
    let is_tiny = t.and(t.is_zero(f.exponent(result)), t.not(f.is_zero(x)));
    Some([t.and(of_numbers, domain), t.and(of_finite, f.is_infinite(result)), t.and(of_finite, is_tiny)])
}

/// The name of the intrinsic that means the same, and that meaning.
fn find<'a>(name: &'a str, call: &Call) -> Option<(&'a str, Meaning)> {
    let stem = match (&call.ty.params[..], &call.ty.ret) {
        _ if call.ty.varargs => return None,
        ([Type::Int(from)], Type::Int(to)) => {
            let fits = matches!(
                (name, from, to),
                ("abs" | "labs" | "ffs" | "ffsl" | "fls" | "flsl" | "isdigit" | "isascii" | "toascii", 32, 32)
                    | ("labs" | "llabs" | "imaxabs", 64, 64)
                    | ("ffsl" | "ffsll" | "flsl" | "flsll", 64, 32)
            );
            return fits.then_some((name, integer));
        }
        ([Type::Float(FloatType::Float), ..], _) => name.strip_suffix('f')?,
        // On many targets `long double` is `double`.
        ([Type::Float(FloatType::Double), ..], _) if name != "ceil" => name.strip_suffix('l').unwrap_or(name),
        ([Type::Float(FloatType::Double), ..], _) => name,
        ([Type::Float(FloatType::X86Fp80 | FloatType::Fp128 | FloatType::PpcFp128), ..], _) => {
            name.strip_suffix('l')?
        }
        _ => return None,
    };
    let stem = match stem {
        "fabs" | "copysign" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint" => stem,
        "sqrt" | "fma" | "ldexp" | "pow" | "atan2" | "lround" | "llround" | "lrint" | "llrint" | "fmod" => stem,
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "fminimum_num" => "minimumnum",
        "fmaximum_num" => "maximumnum",
        _ if float::is_elementary(stem) => stem,
        _ => return None,
    };
    let (signature, meaning) = if stem == "fmod" { float::REMAINDER } else { intrinsic::lookup(stem)? };
    Site { name: stem, call, flags: call.flags, args: &[] }.has_signature(signature).then_some((stem, meaning))
}

fn integer(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, arg) = (cx.terms(), site.args[0][0]);
    let (x, width) = (arg.bits, t.width(arg.bits));
    let bits = match site.name {
        "ffs" | "ffsl" | "ffsll" => t.ite(t.is_zero(x), t.zero(32), t.trunc(t.add(t.cttz(x), t.one(width)), 32)),
        "fls" | "flsl" | "flsll" => t.trunc(t.sub(t.int(width, width.into()), t.ctlz(x)), 32),
        "isdigit" => {
            let is_character = t.ule(t.add(x, t.one(32)), t.int(32, 256));
            cx.ub_if(t.or(t.not(is_character), arg.poison), "classifies what is neither a character nor `EOF`");
            truth(cx, t.ult(t.sub(x, t.int(32, b'0'.into())), t.int(32, 10)))
        }
        "isascii" => truth(cx, t.ult(x, t.int(32, 128))),
        "toascii" => t.and(x, t.int(32, 127)),
        _ => return Ok(Value::from_elem(bits::absolute(cx, arg, Term::TRUE), 1)),
    };
    Ok(Value::from_elem(derived(t, bits, &[arg]), 1))
}

/// C's truth: any `int` but zero.
fn truth(cx: &mut dyn Step<'_>, holds: Term) -> Term {
    let (t, any) = (cx.terms(), cx.choice(Choice::Other, 32, holds));
    t.ite(holds, t.ite(t.is_zero(any), t.one(32), any), t.zero(32))
}
