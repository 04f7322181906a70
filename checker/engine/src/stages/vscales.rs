//! Scalable vectors: the pair is checked for a few values of `vscale`, or for all if `vscale_range` allows no others.

use itertools::Itertools;
use tv_parser::ir::AttributeArg;
use tv_semantics::Setup;

use super::{hunt, trips};
use crate::check::Check;
use crate::outcome::{Bound, Conclusion, Side};

/// The values that are searched, as multiples of the least.
const VSCALES: [u32; 3] = [1, 2, 4];

/// The least value that the source allows, and the greatest.
fn range(check: &Check) -> (u32, u64) {
    match check.pair.unit(Side::Src).function.attrs.get("vscale_range") {
        Some(AttributeArg::Ints(range)) => {
            (range[0].clamp(1, 1024) as u32, range.get(1).unwrap_or(&range[0]).wrapping_sub(1).saturating_add(1))
        }
        _ => (1, u64::MAX),
    }
}

pub(super) fn least(check: &Check) -> u32 {
    range(check).0
}

pub(super) fn decide(check: &mut Check) -> Conclusion {
    let (least, most) = range(check);
    let vscales =
        VSCALES.map(|factor| factor * least).into_iter().filter(|&vscale| u64::from(vscale) <= most).collect_vec();
    let mut bounds = Vec::new();
    for &vscale in &vscales {
        let setup = Setup { vscale, ..check.setup() };
        let held = match trips::refines(check, setup.clone()) {
            Ok(held) => held,
            Err(conclusion) => return hunt::plainer(check, &setup, conclusion),
        };
        bounds.extend(held.bounds);
        if !held.uses_vscale {
            break;
        }
        if most > u64::from(least * VSCALES[VSCALES.len() - 1]) {
            bounds.push(Bound::Vscales(vscales.clone()));
        }
    }
    Conclusion::within(bounds)
}
