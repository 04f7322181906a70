//! What steers the search: what the runs so far have covered, and what would make one of them go another way.

pub(crate) mod code;
pub(crate) mod coverage;
pub(crate) mod graph;
pub(crate) mod invert;
pub(crate) mod solve;

use fastrand::Rng;

/// One of some options, each as likely. It draws the same on machines of any word size.
pub(crate) fn any_of<'a, T>(rng: &mut Rng, options: &'a [T]) -> Option<&'a T> {
    options.get(rng.u32(..options.len().max(1) as u32) as usize)
}

pub(crate) fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}
