//! The integer intrinsics of Arm's NEON that LLVM folds.

use super::bits::{self, Sign};
use super::element_width;
use super::intrinsic::{Entry, Site};
use crate::step::{Result, Step};
use crate::value::Value;

pub fn lookup(name: &str) -> Option<Entry> {
    Some(match name {
        "aarch64.neon.smull" | "arm.neon.vmulls" => ("J:II", |cx, site| long_product(cx, site, Sign::Signed)),
        "aarch64.neon.umull" | "arm.neon.vmullu" => ("J:II", |cx, site| long_product(cx, site, Sign::Unsigned)),
        _ => return None,
    })
}

fn long_product(cx: &mut dyn Step<'_>, site: &Site, sign: Sign) -> Result<Value> {
    let width = element_width(site.result_type())?;
    if width != 2 * element_width(site.arg_type(0))? {
        return Err(site.malformed());
    }
    bits::total(cx, site, |t, x| t.mul(sign.extend(t, x[0], width), sign.extend(t, x[1], width)))
}
