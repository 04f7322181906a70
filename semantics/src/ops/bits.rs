//! Integer intrinsics: bit manipulation, arithmetic with overflow, saturation, and the hints that return an operand.

use tv_parser::ir;
use tv_term::{Term, Terms};

use super::binary::{self, oversized_shift};
use super::intrinsic::{Entry, Site};
use super::{derived, element_width, elementwise};
use crate::step::{Result, Step};
use crate::value::{Scalar, Value};

pub fn lookup(name: &str) -> Option<Entry> {
    Some(match name {
        "smin" | "smax" | "umin" | "umax" => {
            ("I:II", |cx, site| total(cx, site, |t, x| extremum(t, site.name, x[0], x[1])))
        }
        "scmp" | "ucmp" => ("J:II", three_way),
        "abs" => ("I:Ii", abs),
        "bitreverse" => ("I:I", |cx, site| total(cx, site, |t, x| reverse(t, x[0], 1))),
        "bswap" => ("I:I", swap_bytes),
        "ctpop" => ("I:I", |cx, site| total(cx, site, |t, x| t.ctpop(x[0]))),
        "ctlz" | "cttz" => ("I:Ii", count_zeros),
        "fshl" | "fshr" => ("I:III", |cx, site| total(cx, site, |t, x| funnel_shift(t, site.name, x[0], x[1], x[2]))),
        "clmul" => ("I:II", |cx, site| total(cx, site, |t, x| carryless_product(t, x[0], x[1]))),
        "umulh" | "smulh" => {
            ("I:II", |cx, site| total(cx, site, |t, x| high_product(t, Sign::of(site.name), x[0], x[1])))
        }
        "pext" => ("I:II", |cx, site| total(cx, site, |t, x| gather_bits(t, x[0], x[1]))),
        "pdep" => ("I:II", |cx, site| total(cx, site, |t, x| scatter_bits(t, x[0], x[1]))),
        "masked.udiv" | "masked.sdiv" | "masked.urem" | "masked.srem" => ("I:IIB", masked_division),
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => ("IB:II", with_overflow),
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            ("I:II", |cx, site| total(cx, site, |t, x| saturating(t, &site.name[..4], x[0], x[1])))
        }
        "sshl.sat" | "ushl.sat" => ("I:II", saturating_shift),
        "expect" => ("I:II", first_argument),
        "expect.with.probability" => ("I:IIZ", first_argument),
        "ssa.copy" | "arithmetic.fence" => ("A:A", first_argument),
        _ => return None,
    })
}

/// How the bits of an integer are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    /// By the first letter of a name such as `smax` or `umax`.
    pub fn of(name: &str) -> Sign {
        if name.starts_with('s') { Sign::Signed } else { Sign::Unsigned }
    }

    pub fn extend(self, t: &Terms, x: Term, width: u32) -> Term {
        if self == Sign::Signed { t.sext(x, width) } else { t.zext(x, width) }
    }

    pub fn less(self, t: &Terms, a: Term, b: Term) -> Term {
        if self == Sign::Signed { t.slt(a, b) } else { t.ult(a, b) }
    }

    /// The least and greatest integers of `width` bits.
    pub fn limits(self, t: &Terms, width: u32) -> (Term, Term) {
        if self == Sign::Signed { (t.signed_min(width), t.signed_max(width)) } else { (t.zero(width), t.ones(width)) }
    }

    /// The integer of `width` bits that is nearest to the wider, signed `x`.
    pub fn clamp(self, t: &Terms, x: Term, width: u32) -> Term {
        let (least, greatest) = self.limits(t, width);
        let widen = |limit| self.extend(t, limit, t.width(x));
        t.ite(t.slt(x, widen(least)), least, t.ite(t.sgt(x, widen(greatest)), greatest, t.trunc(x, width)))
    }
}

/// An elementwise operation that passes poison on and creates none.
pub fn total(cx: &mut dyn Step<'_>, site: &Site, f: impl Fn(&Terms, &[Term]) -> Term) -> Result<Value> {
    let t = cx.terms();
    Ok(elementwise(site.args, |x| derived(t, f(t, &x.iter().map(|x| x.bits).collect::<Vec<_>>()), x)))
}

fn first_argument(_: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    Ok(site.args[0].clone())
}

/// `smin`, `smax`, `umin` or `umax`.
pub fn extremum(t: &Terms, name: &str, a: Term, b: Term) -> Term {
    let (a, b) = (a.min(b), a.max(b));
    let less = Sign::of(name).less(t, a, b);
    if name.ends_with("min") { t.ite(less, a, b) } else { t.ite(less, b, a) }
}

fn three_way(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (sign, width) = (Sign::of(site.name), element_width(site.result_type())?);
    total(cx, site, |t, x| t.ite(sign.less(t, x[0], x[1]), t.ones(width), t.zext_or_trunc(t.ne(x[0], x[1]), width)))
}

fn abs(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let min_is_poison = cx.terms().bool(site.immediate(1)? != 0);
    Ok(elementwise(site.args, |x| absolute(cx, x[0], min_is_poison)))
}

pub fn absolute(cx: &mut dyn Step<'_>, x: Scalar, min_is_poison: Term) -> Scalar {
    let t = cx.terms();
    let overflows = t.and(min_is_poison, t.eq(x.bits, t.signed_min(t.width(x.bits))));
    Scalar { bits: t.ite(t.is_negative(x.bits), t.neg(x.bits), x.bits), ..x }
        .poison_if(t, cx.poison_when(overflows, "is given the least signed number"))
}

fn swap_bytes(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    if !element_width(site.result_type())?.is_multiple_of(16) {
        return Err(site.malformed());
    }
    total(cx, site, |t, x| reverse(t, x[0], 8))
}

/// `x` with its pieces of `unit` bits in the opposite order.
fn reverse(t: &Terms, x: Term, unit: u32) -> Term {
    (1..t.width(x) / unit).fold(t.extract(x, 0, unit), |high, index| t.concat(high, t.extract(x, index * unit, unit)))
}

fn count_zeros(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let zero_is_poison = t.bool(site.immediate(1)? != 0);
    Ok(elementwise(site.args, |x| {
        let x = x[0];
        let bits = if site.name == "ctlz" { t.ctlz(x.bits) } else { t.cttz(x.bits) };
        Scalar { bits, ..x }.poison_if(t, cx.poison_when(t.and(zero_is_poison, t.is_zero(x.bits)), "is given zero"))
    }))
}

fn funnel_shift(t: &Terms, name: &str, high: Term, low: Term, amount: Term) -> Term {
    let width = t.width(high);
    let full = t.int(width, width.into());
    let amount = t.urem(amount, full);
    // A shift by the whole width gives zero, which is what an amount of zero needs.
    let rest = t.sub(full, amount);
    let (left, right) = if name == "fshl" { (amount, rest) } else { (rest, amount) };
    t.or(t.shl(high, left), t.lshr(low, right))
}

pub fn carryless_product(t: &Terms, a: Term, b: Term) -> Term {
    let width = t.width(a);
    let zero = t.zero(width);
    (0..width).fold(zero, |sum, i| t.xor(sum, t.ite(t.bit(b, i), t.shl(a, t.int(width, i.into())), zero)))
}

fn high_product(t: &Terms, sign: Sign, a: Term, b: Term) -> Term {
    let width = t.width(a);
    t.extract(t.mul(sign.extend(t, a, 2 * width), sign.extend(t, b, 2 * width)), width, width)
}

/// `pext`: the bits of `x` that `mask` selects, packed at the low end.
fn gather_bits(t: &Terms, x: Term, mask: Term) -> Term {
    let width = t.width(x);
    (0..width)
        .rev()
        .fold(t.zero(width), |packed, i| t.ite(t.bit(mask, i), t.trunc(t.concat(packed, t.bit(x, i)), width), packed))
}

/// `pdep`: the low bits of `x`, spread to the places that `mask` selects.
fn scatter_bits(t: &Terms, x: Term, mask: Term) -> Term {
    let (width, mut rest) = (t.width(x), x);
    let bits = (0..width).map(|i| {
        let bit = t.and(t.bit(mask, i), t.bit(rest, 0));
        rest = t.ite(t.bit(mask, i), t.lshr(rest, t.one(width)), rest);
        bit
    });
    bits.reduce(|low, high| t.concat(high, low)).expect("an integer has a bit")
}

/// A lane that is off divides nothing, and is poison. One whose mask is poison may be on.
fn masked_division(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let t = cx.terms();
    let op = ir::BinaryOp::from_keyword(&site.name["masked.".len()..]).ok_or_else(|| site.malformed())?;
    Ok(elementwise(site.args, |x| {
        let (mask, one) = (x[2], Scalar::new(t.one(t.width(x[1].bits))));
        let divisor = Scalar::select(t, t.or(mask.bits, mask.poison), x[1], one);
        let off = cx.poison_when(t.not(mask.bits), "has this lane masked off");
        binary::integer(cx, op, ir::Flags::NONE, x[0], divisor).poison_if(t, t.or(mask.poison, off))
    }))
}

/// The wrapped result of an operation such as `sadd`, and whether it overflows.
fn overflowing(t: &Terms, op: &str, a: Term, b: Term) -> (Term, Term) {
    match op {
        "sadd" => (t.add(a, b), t.sadd_overflows(a, b)),
        "uadd" => (t.add(a, b), t.uadd_overflows(a, b)),
        "ssub" => (t.sub(a, b), t.ssub_overflows(a, b)),
        "usub" => (t.sub(a, b), t.usub_overflows(a, b)),
        "smul" => (t.mul(a, b), t.smul_overflows(a, b)),
        _ => (t.mul(a, b), t.umul_overflows(a, b)),
    }
}

fn with_overflow(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let mut result = total(cx, site, |t, x| overflowing(t, &site.name[..4], x[0], x[1]).0)?;
    result.extend(total(cx, site, |t, x| overflowing(t, &site.name[..4], x[0], x[1]).1)?);
    Ok(result)
}

/// `sadd`, `uadd`, `ssub` or `usub`, clamped to the range of the type.
pub fn saturating(t: &Terms, op: &str, a: Term, b: Term) -> Term {
    let (wrapped, overflows) = overflowing(t, op, a, b);
    let limit = if op == "usub" { t.zero(t.width(a)) } else { limit_beyond(t, Sign::of(op), a) };
    t.ite(overflows, limit, wrapped)
}

/// The limit that is reached by moving from `x` away from zero.
fn limit_beyond(t: &Terms, sign: Sign, x: Term) -> Term {
    let (least, greatest) = sign.limits(t, t.width(x));
    if sign == Sign::Signed { t.ite(t.is_negative(x), least, greatest) } else { greatest }
}

fn saturating_shift(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, sign) = (cx.terms(), Sign::of(site.name));
    Ok(elementwise(site.args, |x| {
        let (a, amount) = (x[0].bits, x[1].bits);
        let shifted = t.shl(a, amount);
        let restored = if sign == Sign::Signed { t.ashr(shifted, amount) } else { t.lshr(shifted, amount) };
        derived(t, t.ite(t.eq(restored, a), shifted, limit_beyond(t, sign, a)), x)
            .poison_if(t, oversized_shift(cx, amount))
    }))
}
