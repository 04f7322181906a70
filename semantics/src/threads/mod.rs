//! Concurrency beyond permissions: when the strands of Tapir race, and running a function as one thread of a witness.

pub(crate) mod bytes;
pub(crate) mod races;
pub(crate) mod spin;
pub(crate) mod stepping;
