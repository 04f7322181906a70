//! Decides whether one function refines another.

mod config;
mod counterexample;
mod verdict;

pub use config::Config;
pub use counterexample::*;
pub use verdict::*;
