//! Operations that change at most the sign bit. They keep a NaN's payload and ignore the denormal mode.
//!
//! They round nothing, so the rewrite flags allow them no other value.

use tv_parser::ir::{Flags, Release, Type};
use tv_term::Term;

use super::Format;
use super::math::{REWRITES, any_zero_sign, excluded, rewrite_flags};
use crate::step::{Result, Step};
use crate::value::{Scalar, Value};

/// Applies `nnan`, `ninf` and `nsz` to the result of a `phi`, `select` or call.
pub fn fast_math<'t>(cx: &mut dyn Step<'t>, flags: Flags, ty: &Type, value: Value) -> Result<Value> {
    if flags.0 & Flags::FAST.0 == 0 {
        return Ok(value);
    }
    cx.approximate(cx.terms().bool(rewrite_flags(flags).next().is_some()), REWRITES);
    // The verifier allows flags only on types whose scalars are all of one floating-point type.
    let mut element = ty;
    loop {
        element = match element {
            Type::Array(array) => &array.element,
            Type::Struct(record) if !record.fields.is_empty() => &record.fields[0],
            _ => break,
        };
    }
    let format = Format::of(cx.terms(), element)?;
    Ok(value.into_iter().map(|x| flagged(cx, flags, format, x)).collect())
}

fn flagged(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Scalar) -> Scalar {
    let poison = excluded(cx, flags, format, x.bits);
    Scalar { bits: any_zero_sign(cx, flags, format, x.bits), ..x }.poison_if(format.t, poison)
}

pub fn negate(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Scalar) -> Scalar {
    flagged(cx, flags, format, Scalar { bits: format.negated(x.bits), ..x })
}

pub fn absolute(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Scalar) -> Scalar {
    let flags = of_new_sign(cx, flags);
    flagged(cx, flags, format, Scalar { bits: format.with_sign(x.bits, Term::FALSE), ..x })
}

pub fn copy_sign(cx: &mut dyn Step<'_>, flags: Flags, format: Format, x: Scalar, sign: Scalar) -> Scalar {
    let sign = flagged(cx, flags, format, sign);
    let copied = Scalar { bits: format.with_sign(x.bits, format.sign(sign.bits)), ..x };
    let flags = of_new_sign(cx, flags);
    flagged(cx, flags, format, copied.poison_if(format.t, sign.poison))
}

/// The flags that bear on a result whose sign was replaced. Since LLVM 23, `nsz` acts on operands only.
fn of_new_sign(cx: &dyn Step<'_>, flags: Flags) -> Flags {
    if cx.release() < Release::LLVM_23 { flags } else { Flags(flags.0 & !Flags::NSZ.0) }
}
