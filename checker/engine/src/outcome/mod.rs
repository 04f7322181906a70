//! What a check gives back: a verdict, and with a refutation its counterexample. Plain data, with no terms in it.

mod calls;
mod conclusion;
mod counterexample;
mod reason;
mod verdict;

pub(crate) use conclusion::{Conclusion, Findings, Staged};
pub use counterexample::*;
pub use reason::ReasonCode;
pub(crate) use reason::{Bound, Gap, Obstacle, Reason};
pub use verdict::*;

pub use calls::*;
