//! <https://llvm.org/docs/LangRef.html#vector-reduction-intrinsics>
//!
//! A reduction is the scalar operation applied from the first element to the last.

use tv_parser::ir::{BinaryOp, Type};

use super::float::{self, Format, Math};
use super::intrinsic::{Entry, Site};
use super::{bits, derived};
use crate::step::{Result, Step};
use crate::value::{Scalar, Value};

pub fn lookup(name: &str) -> Option<Entry> {
    Some(match name.strip_prefix("experimental.").unwrap_or(name).strip_prefix("vector.reduce.")? {
        "add" | "mul" | "and" | "or" | "xor" | "smin" | "smax" | "umin" | "umax" => ("E:V", integer),
        "fadd" | "fmul" => ("E:EV", floating),
        "fmin" | "fmax" | "fminimum" | "fmaximum" | "fminimumnum" | "fmaximumnum" => ("E:V", floating),
        _ => return None,
    })
}

fn reduce(site: &Site, mut step: impl FnMut(&str, Scalar, Scalar) -> Scalar) -> Result<Value> {
    let op = site.name.rsplit('.').next().unwrap_or_default();
    Ok(site.args.iter().flatten().copied().reduce(|a, b| step(op, a, b)).into_iter().collect())
}

fn integer(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let Type::Int(_) = site.result_type() else { return Err(site.malformed()) };
    reduce(site, |op, a, b| {
        let bits = match op {
            "add" => t.add(a.bits, b.bits),
            "mul" => t.mul(a.bits, b.bits),
            "and" => t.and(a.bits, b.bits),
            "or" => t.or(a.bits, b.bits),
            "xor" => t.xor(a.bits, b.bits),
            _ => bits::extremum(t, op, a.bits, b.bits),
        };
        derived(t, bits, &[a, b])
    })
}

fn floating(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let format = Format::of(cx.terms(), site.result_type())?;
    if site.name.ends_with(".fmin") || site.name.ends_with(".fmax") {
        let signaling = cx.terms().any(site.args[0].iter().map(|x| format.is_signaling(x.bits)));
        cx.approximate(signaling, "the order in which a reduction meets a signaling NaN");
    }
    let value = reduce(site, |op, a, b| {
        let math = Math::new(cx, site.flags);
        match op {
            "fadd" => float::binary(math, BinaryOp::FAdd, format, a, b),
            "fmul" => float::binary(math, BinaryOp::FMul, format, a, b),
            "fmin" => float::extremum(math, "minnum", format, a, b),
            "fmax" => float::extremum(math, "maxnum", format, a, b),
            _ => float::extremum(math, &op[1..], format, a, b),
        }
    })?;
    // One element alone takes no step, but the flags still apply to it.
    let single = site.args.iter().flatten().count() == 1;
    if single { float::fast_math(cx, site.flags, site.result_type(), value) } else { Ok(value) }
}
