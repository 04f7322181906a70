//! <https://llvm.org/docs/LangRef.html#fixed-point-arithmetic-intrinsics>
//!
//! The direction of rounding is unspecified, so it is a choice.

use tv_term::Term;

use super::binary::check_divisor;
use super::bits::Sign;
use super::intrinsic::{Entry, Site};
use super::{derived, element_width, elementwise};
use crate::step::{Choice, Result, Step};
use crate::value::Value;

pub fn lookup(name: &str) -> Option<Entry> {
    let name = name.strip_suffix(".sat").unwrap_or(name);
    matches!(name, "smul.fix" | "umul.fix" | "sdiv.fix" | "udiv.fix").then_some(("I:IIi", fixed_point))
}

fn fixed_point(cx: &mut dyn Step<'_>, site: &Site) -> Result<Value> {
    let (t, sign) = (cx.terms(), Sign::of(site.name));
    let (width, scale) = (element_width(site.result_type())?, site.immediate(2)?);
    if scale > width.into() {
        return Err(site.malformed());
    }
    // Wide enough that every intermediate value is exact as a signed number.
    let wide = 2 * width + 2;
    let scale = t.int(wide, scale);
    Ok(elementwise(&site.args[..2], |x| {
        let (a, b) = (sign.extend(t, x[0].bits, wide), sign.extend(t, x[1].bits, wide));
        let (floor, inexact) = if site.name.contains("mul") {
            let product = t.mul(a, b);
            let floor = t.ashr(product, scale);
            (floor, t.ne(t.shl(floor, scale), product))
        } else {
            check_divisor(cx, x[1]);
            let dividend = t.shl(a, scale);
            let inexact = t.not(t.is_zero(t.srem(dividend, b)));
            let rounded_up = t.and(inexact, t.xor(t.is_negative(a), t.is_negative(b)));
            (t.sub(t.sdiv(dividend, b), t.zext(rounded_up, wide)), inexact)
        };
        let mut rounded = floor;
        if inexact != Term::FALSE {
            let ceiling = t.add(floor, t.zext(inexact, wide));
            let wish = cx.choice(Choice::Other, width, floor);
            rounded = t.ite(t.eq(wish, t.trunc(ceiling, width)), ceiling, floor);
        }
        if site.name.ends_with(".sat") {
            return derived(t, sign.clamp(t, rounded, width), x);
        }
        let result = derived(t, t.trunc(rounded, width), x);
        cx.ub_if(t.and(t.not(result.poison), t.ne(sign.extend(t, result.bits, wide), rounded)), "overflows");
        result
    }))
}
