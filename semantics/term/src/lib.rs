//! Hash-consed bit-vector terms, normalised as they are built.
//!
//! A [`Term`] is an index into an arena, [`Terms`]. Equal structure means an equal index, and children have smaller
//! indices than their parents. Every term is a bit-vector; a boolean is one bit wide. Operations are total, with the
//! meaning that SMT-LIB gives them, and always fold on constants. Nothing here recurses on the depth of a term.

mod arithmetic;
mod bits;
mod builders;
mod eval;
mod facts;
mod float;
mod inspect;
mod model;
mod op;
mod rules;
pub mod sample;
mod terms;
#[cfg(test)]
mod tests;
pub mod work;

pub use bits::Bits;
pub use eval::Evaluator;
pub use facts::Facts;
pub use float::{FloatFormat, FloatOp, Rounding};
pub use model::Model;
pub use op::Op;
pub use rules::{Firing, Rule};
pub use terms::{Args, Bias, Symbol, SymbolInfo, Term, Terms};
