//! <https://llvm.org/docs/LangRef.html#constrained-floating-point-intrinsics>
//!
//! Only a call that ignores exceptions and names its rounding mode is a pure function. The rest are unknown calls.

use tv_parser::ir::{BinaryOp, FloatPredicate};
use tv_term::{FloatOp, Rounding};

use super::{Format, Math, arithmetic, convert, intrinsics};
use crate::ops::bits::Sign;
use crate::ops::elementwise;
use crate::ops::intrinsic::{Entry, Site};
use crate::step::{Result, Step};
use crate::value::{Scalar, Value};

const PREFIX: &str = "experimental.constrained.";

pub fn lookup(name: &str) -> Option<Entry> {
    let signature = match name.strip_prefix(PREFIX)? {
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => "F:FFmm",
        "fma" | "fmuladd" => "F:FFFmm",
        "sqrt" | "rint" | "nearbyint" => "F:Fmm",
        "floor" | "ceil" | "trunc" | "round" | "roundeven" => "F:Fm",
        "fptrunc" => "G:Fmm",
        "fpext" => "G:Fm",
        "sitofp" | "uitofp" => "F:Imm",
        "fcmp" | "fcmps" => "B:FFmm",
        _ => return None,
    };
    Some((signature, constrained))
}

pub fn rounding_mode(text: &str) -> Option<Rounding> {
    Some(match text {
        "round.tonearest" => Rounding::NearestEven,
        "round.tonearestaway" => Rounding::NearestAway,
        "round.downward" => Rounding::Down,
        "round.upward" => Rounding::Up,
        "round.towardzero" => Rounding::TowardZero,
        _ => return None,
    })
}

fn predicate(text: &str) -> Option<FloatPredicate> {
    use FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    let all = [Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Ugt, Uge, Ult, Ule, Une, Uno];
    all.into_iter().find(|predicate| format!("{predicate:?}").to_lowercase() == text)
}

/// Whether this is a constrained call that reads the rounding mode or may raise exceptions.
pub fn uses_environment(site: &Site) -> bool {
    let is_static =
        |text: &str| text == "fpexcept.ignore" || rounding_mode(text).is_some() || predicate(text).is_some();
    site.name.starts_with(PREFIX) && !site.strings().all(is_static)
}

fn constrained<'t>(cx: &mut dyn Step<'t>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let op = &site.name[PREFIX.len()..];
    let rounding = site.strings().find_map(rounding_mode).unwrap_or(Rounding::NearestEven);
    let (from, to) = (Format::of(t, site.arg_type(0)), Format::of(t, site.result_type()));
    let element = |x: &[Scalar]| {
        let mut math = Math::new(cx, site.flags);
        math.rounding = rounding;
        math.may_stay_signaling = false;
        let (from, to) = (from.clone(), to.clone());
        Ok(match op {
            "fadd" => arithmetic::binary(math, BinaryOp::FAdd, to?, x[0], x[1]),
            "fsub" => arithmetic::binary(math, BinaryOp::FSub, to?, x[0], x[1]),
            "fmul" => arithmetic::binary(math, BinaryOp::FMul, to?, x[0], x[1]),
            "fdiv" => arithmetic::binary(math, BinaryOp::FDiv, to?, x[0], x[1]),
            "frem" => arithmetic::binary(math, BinaryOp::FRem, to?, x[0], x[1]),
            "fma" => intrinsics::basic(math, FloatOp::Fma, to?, x),
            "sqrt" => intrinsics::basic(math, FloatOp::Sqrt, to?, x),
            "fmuladd" => intrinsics::multiply_add(math, to?, x),
            "fptrunc" | "fpext" => convert::convert(math, from?, to?, x[0]),
            "sitofp" | "uitofp" => convert::from_integer(math, Sign::of(op), to?, x[0]),
            "fcmp" | "fcmps" => {
                let predicate = site.strings().find_map(predicate).ok_or_else(|| site.malformed())?;
                arithmetic::compare(math, predicate, from?, x[0], x[1])
            }
            _ => intrinsics::round(math, op, to?, x[0]),
        })
    };
    elementwise(site.args, element)
}
