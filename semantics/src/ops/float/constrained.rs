//! <https://llvm.org/docs/LangRef.html#constrained-floating-point-intrinsics>
//!
//! The rounding mode is part of the state that only calls can change. Unless exceptions are ignored, an operation is
//! an event wherever it may raise one: where it rounds, or meets a NaN, an infinity or a denormal.

use std::cell::Cell;

use itertools::Itertools;
use tv_parser::ir::{BinaryOp, FloatPredicate};
use tv_term::{FloatOp, Rounding, Term};

use super::{Format, Math, arithmetic, convert, intrinsics};
use crate::ops::bits::Sign;
use crate::ops::elementwise;
use crate::ops::intrinsic::{Entry, Site};
use crate::step::{ROUNDING_MODES, Result, Step};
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

fn constrained<'t>(cx: &mut dyn Step<'t>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let mode = cx.rounding_mode();
    let in_force = |rounding| {
        let index = ROUNDING_MODES.iter().position(|&other| other == rounding).expect("all modes are listed");
        t.eq(mode, t.int(t.width(mode), index as u64))
    };
    let raises = Cell::new(Term::FALSE);
    let watched = site.strings().all(|text| text != "fpexcept.ignore").then_some(&raises);
    let named = site.strings().find_map(rounding_mode);
    if let Some(named) = named {
        cx.ub_if(t.not(in_force(named)), "names another rounding mode than the one in force");
    }
    let mut value = rounded(cx, site, named.unwrap_or(ROUNDING_MODES[0]), watched)?;
    if site.strings().any(|text| text == "round.dynamic") {
        for &rounding in &ROUNDING_MODES[1..] {
            let other = rounded(cx, site, rounding, watched)?;
            value = other.into_iter().zip(value).map(|(a, b)| Scalar::select(t, in_force(rounding), a, b)).collect();
        }
    }
    let what = format!("`llvm.{}` of {} with {}", site.name, site.arg_type(0), site.strings().join(" "));
    cx.may_raise(raises.get(), what, site.call, site.args)?;
    Ok(value)
}

/// The result in one rounding mode.
fn rounded<'t>(cx: &mut dyn Step<'t>, site: &Site, rounding: Rounding, raises: Option<&Cell<Term>>) -> Result<Value> {
    let t = cx.terms();
    let op = &site.name[PREFIX.len()..];
    let (from, to) = (Format::of(t, site.arg_type(0)), Format::of(t, site.result_type()));
    let element = |x: &[Scalar]| {
        let mut math = Math::new(cx, site.flags);
        math.rounding = rounding;
        math.raises = raises;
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
