//! Decides queries over terms: can some goal hold together with every assumption?

mod budget;
mod smtlib;
mod solver;
mod z3;

pub use smtlib::smt_lib;
pub use solver::{Answer, Options, Solver};
pub use z3::z3_version;
