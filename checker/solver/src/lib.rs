//! Decides queries over terms: can some goal hold together with every assumption?
//!
//! `strategy` orders the stages, from rewriting and testing to SAT and Z3. Whatever finds a model, it is returned only
//! after plain evaluation has confirmed it.

// Only Z3 has its models read.
#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod bdd;
mod budget;
mod cases;
mod circuit;
mod integers;
mod lemmas;
mod polynomial;
mod program;
mod propagate;
mod ranges;
mod ranks;
mod sat;
mod search;
mod smtlib;
mod solver;
mod strategy;
mod sweep;
mod testing;
#[cfg(test)]
mod tests;
mod times;
#[cfg_attr(target_family = "wasm", path = "z3/absent.rs")]
mod z3;

pub use budget::Exhausted;
pub use smtlib::smt_lib;
pub use solver::{Answer, GaveUp, Options, Solver, confirms};
pub use times::Stopwatch;
pub use z3::z3_version;
