//! What a check gives back: a verdict, and with a refutation its counterexample. Plain data, with no terms in it.

mod counterexample;
mod verdict;

pub use counterexample::*;
pub use verdict::*;
