//! A term's value on a few fixed inputs. Terms with equal samples are worth trying to prove equal; nothing rests on it.

use smallvec::SmallVec;

use super::concrete::{self, mask};
use super::{Head, Kind, Term, Terms, digest};

pub(crate) const LANES: usize = 6;

pub(crate) type Sample = [u64; LANES];

/// The finaliser of SplitMix64.
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Numbers are small and not negative, since many rewrites hold only where nothing wraps. Some are tiny, so that
/// comparisons and shifts come out in more than one way.
fn spread(lane: usize, seed: u64, width: Option<u32>) -> u64 {
    let bits = mix(seed.wrapping_add(lane as u64));
    width.map_or(bits, |width| bits & [0xf_ffff, 0x3fff, 0xff, 0xf, 3, 1][lane] & (mask(width) >> 1 | 1))
}

pub(super) fn of(terms: &Terms, head: Head, args: &[Term]) -> Sample {
    let (kind, args) = match head.kind {
        Kind::Int(value) => return [value; LANES],
        Kind::Store(..) => return [0; LANES],
        _ if head.ty == Terms::MEMORY => return [0; LANES],
        Kind::Reload | Kind::Frozen(_) => return *terms.sample(args[0]),
        Kind::Load => (Kind::Load, &args[1..]),
        kind => (kind, args),
    };
    let to = terms.width(head.ty);
    let widths = args.last().and_then(|&last| terms.width(terms.ty_of(last))).zip(to);
    let widths = widths.or((kind == Kind::Select).then_some((64, 64)));
    let name = digest((kind, head.ty));
    std::array::from_fn(|lane| {
        let mut values: SmallVec<[u64; 3]> = args.iter().map(|&arg| terms.sample(arg)[lane]).collect();
        let known = widths.and_then(|widths| concrete::evaluate(head, widths, &values));
        known.map(|known| known.bits).unwrap_or_else(|| {
            if head.commutes() {
                values.sort_unstable();
            }
            spread(lane, values.iter().fold(name, |sum, &value| mix(sum ^ value).wrapping_add(1)), to)
        })
    })
}
