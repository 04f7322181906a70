//! Runs both functions in one world, and states as terms the ways in which the target can fail to refine the source.

pub(crate) mod align;
pub(crate) mod blocks;
pub(crate) mod bodies;
pub(crate) mod conflicts;
pub(crate) mod consistency;
pub(crate) mod encoding;
pub(crate) mod excuses;
pub(crate) mod obligations;
mod overlaps;
mod promises;
mod publication;
pub(crate) mod selects;
pub(crate) mod signature;
pub(crate) mod undef;
